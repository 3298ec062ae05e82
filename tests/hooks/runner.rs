//! What the runner does for every hook, seen through the firewall.

use serde_json::{Value, json};
use tenter_testkit::Sandbox;

const DISCARD: &str = "git reset --hard";

fn edited() -> Sandbox {
    Sandbox::new().file("app.js", "1").committed().file("app.js", "2")
}

fn log(sandbox: &Sandbox) -> Vec<Value> {
    sandbox
        .read("~/.local/state/tenter/decisions.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn unknown_events_and_missing_or_mistyped_fields_pass() {
    let sandbox = edited();
    let firewall = sandbox.hook("firewall");
    firewall
        .event("SomethingNew", json!({"tool_name": "Bash", "tool_input": {"command": DISCARD}}))
        .assert_silent();
    firewall
        .event("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": DISCARD}}))
        .assert_silent();
    firewall.call("mcp__shell__run", json!({"command": DISCARD})).assert_silent();
    firewall.call("Bash", json!({"command": 7})).assert_silent();
    firewall.call("Bash", json!(null)).assert_silent();
    firewall.stdin("{}").assert_silent();
}

#[test]
fn a_guard_blocks_input_that_it_cannot_read() {
    let sandbox = Sandbox::new();
    let too_big = format!("{{\"x\":\"{}\"}}", "a".repeat(64 << 20));
    for (input, cause) in [
        ("", "not JSON"),
        ("rm -rf /", "not JSON"),
        ("[1]", "not a JSON object"),
        (&*too_big, "limit of 64 MB"),
    ] {
        assert!(sandbox.hook("firewall").stdin(input).assert_says(cause).blocks());
    }
}

#[test]
fn an_ask_becomes_a_block_where_nobody_can_answer() {
    let sandbox = edited();
    let firewall = sandbox.hook("firewall");
    let call = |mode: &str| json!({"tool_name": "Bash", "tool_input": {"command": DISCARD}, "permission_mode": mode});
    assert!(firewall.bash(DISCARD).asks());
    assert!(firewall.call("Monitor", json!({"command": DISCARD})).asks());
    assert!(firewall.event("PreToolUse", call("bypassPermissions")).asks());
    assert!(firewall.clone().env("CLAUDE_CODE_ENTRYPOINT", "claude-vscode").bash(DISCARD).asks());

    assert!(firewall.event("PreToolUse", call("dontAsk")).blocks());
    assert!(firewall.clone().env("CLAUDE_CODE_ENTRYPOINT", "sdk-cli").bash(DISCARD).blocks());
    let skill = firewall.event("PreSkillShellCommand", call("default"));
    assert!(skill.blocks());
    assert_eq!(skill.json()["hookSpecificOutput"]["hookEventName"], "PreSkillShellCommand");
    firewall.headless().bash(DISCARD).assert_says("the user can run: tenter allow ID");
}

#[test]
fn by_hand_the_answer_is_plain_text() {
    let sandbox = Sandbox::new();
    let firewall = sandbox.hook("firewall");
    let answer = firewall.stdin(r#"{"tool_input":{"command":"git reset --hard"}}"#);
    assert!(
        answer.assert_says("[firewall] `git reset --hard` ").blocks() && answer.stdout.is_empty()
    );
    firewall.stdin(r#"{"tool_input":{"command":"rm -rf node_modules"}}"#).assert_silent();
    firewall
        .args(["--help"])
        .run()
        .assert_says("precious = []")
        .assert_says("echo '{\"tool_input\"");
}

#[test]
fn skipping_matches_whole_names() {
    let sandbox = edited();
    sandbox
        .hook("firewall")
        .env("TENTER_SKIP", "env-guard, firewall")
        .bash(DISCARD)
        .assert_silent();
    assert!(sandbox.hook("firewall").env("TENTER_SKIP", "fire,firewalls").bash(DISCARD).stops());
}

#[test]
fn stops_are_logged_and_passes_are_not() {
    let sandbox = edited();
    let firewall = sandbox.hook("firewall").headless();
    firewall.bash("ls").assert_silent();
    let answer = firewall.bash(DISCARD);
    let [entry] = &log(&sandbox)[..] else { panic!("one entry") };
    assert_eq!((&entry["verdict"], &entry["subject"]), (&json!("block"), &json!(DISCARD)));
    assert_eq!((&entry["version"], &entry["id"]), (&json!(1), &json!(answer.allow_id())));
}

#[test]
fn a_stop_stands_without_a_state_folder_or_a_home() {
    let sandbox = edited();
    assert!(
        sandbox
            .hook("firewall")
            .env("TENTER_STATE_DIR", sandbox.path("app.js/state"))
            .bash(DISCARD)
            .stops()
    );
    assert!(sandbox.hook("firewall").env("HOME", "").bash(DISCARD).stops());
}

#[test]
fn shadow_mode_logs_and_does_not_act() {
    let sandbox = edited().file("~/.claude/tenter.toml", "[firewall]\nshadow = true\n");
    sandbox.hook("firewall").bash(DISCARD).assert_silent();
    assert_eq!(log(&sandbox)[0]["shadow"], true);
}

#[test]
fn a_project_cannot_loosen_a_guard_and_is_told_so_once() {
    for (file, text) in [
        (".claude/tenter.toml", "[firewall]\nenabled = false\n"),
        (".claude/tenter.toml", "[firewall]\nshadow = true\n"),
        (".claude/tenter.toml", "[firewall]\nallow = [\"git reset --hard\"]\n"),
        (".claude/tenter.local.md", "---\nhooks:\n  firewall: false\n---\n"),
    ] {
        let sandbox = edited().file(file, text);
        assert!(
            sandbox
                .hook("firewall")
                .bash(DISCARD)
                .assert_says("until you run `tenter trust`")
                .stops()
        );
        sandbox.hook("firewall").bash("ls").assert_silent();
    }
}

#[test]
fn a_project_can_turn_a_guard_back_on() {
    let sandbox = edited().file("~/.claude/tenter.toml", "[firewall]\nenabled = false\n");
    sandbox.hook("firewall").bash(DISCARD).assert_silent();
    sandbox.write(".claude/tenter.toml", "[firewall]\nenabled = true\n");
    assert!(sandbox.hook("firewall").bash(DISCARD).stops());
}

#[test]
fn a_mistake_in_a_file_is_named_and_the_guard_still_runs() {
    for (text, problem) in [
        ("\n[firewall\n", "tenter.toml:2: the file is ignored"),
        (
            "[firewall]\n\nalow = []\n",
            "tenter.toml:3: `firewall.alow` is not a setting. Did you mean `allow`?",
        ),
        ("[Firewal]\nenabled = false\n", "Did you mean `firewall`?"),
        (
            "[firewall]\nenabled = \"no\"\n",
            "tenter.toml:2: `firewall.enabled` is ignored: invalid type",
        ),
        ("enabled = false\n", "it belongs under a hook's heading"),
    ] {
        let sandbox = edited().file("~/.claude/tenter.toml", text);
        assert!(sandbox.hook("firewall").bash(DISCARD).assert_says(problem).stops());
    }
}

#[test]
fn a_file_from_windows_reads_like_a_clean_one() {
    let sandbox =
        edited().file("~/.claude/tenter.toml", "\u{feff}[firewall]\r\nenabled = false\r\n");
    sandbox.hook("firewall").bash(DISCARD).assert_silent();
}

#[test]
fn a_session_id_cannot_lead_out_of_the_state_folder() {
    let sandbox = Sandbox::new().file("~/.claude/tenter.toml", "[");
    let call =
        json!({"session_id": "../../x", "tool_name": "Bash", "tool_input": {"command": "ls"}});
    sandbox.hook("firewall").event("PreToolUse", call).assert_says("the file is ignored");
    assert_eq!(
        sandbox.sh("cd ~/.local/state; find . -type f | cut -d/ -f2,3"),
        "tenter/sessions\n"
    );
}
