//! Each way of getting tenter ends with the real client's destructive command stopped.

use std::process::Command;

use serde_json::{Value, json};
use tenter_testkit::{Client, Sandbox, workspace};

use crate::setup::{dist, ok, refused};

fn with_uncommitted_work() -> Sandbox {
    Sandbox::with_home("my home").file("notes.txt", "old").committed().file("notes.txt", "new")
}

/// If the guard lets it through, the command resets only the sandbox's repository.
fn reset_then_touch() -> Value {
    let bash = |command| json!({"tool": "Bash", "input": {"command": command}});
    json!([bash("git reset --hard"), bash("touch after.txt")])
}

#[track_caller]
fn assert_stopped(sandbox: &Sandbox, report: &Value) {
    assert!(report["tools"][0]["result"].as_str().unwrap().contains("[firewall]"), "{report:#}");
    assert_eq!(sandbox.read("notes.txt"), "new");
    assert!(sandbox.path("after.txt").exists());
}

#[test]
fn in_the_real_client_an_archive_installs_without_a_toolchain() {
    let sandbox = with_uncommitted_work();
    dist(&sandbox, &["firewall"]);
    let mut script = Command::new(workspace().join("scripts/archive.sh"));
    let built = script.args([sandbox.path("~/out"), sandbox.path("~/dist")]).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    sandbox
        .sh("cd ~ && PATH=/usr/bin:/bin && tar -xzf out/*.tar.gz && tenter-*/install.sh firewall");
    let notices = sandbox.sh("cat ~/tenter-*/THIRD-PARTY-NOTICES && rm -r ~/tenter-* ~/dist");
    assert!(notices.contains("libgit2/COPYING") && notices.contains("LINKING EXCEPTION"));

    let Some(client) = Client::find() else { return };
    let scenario =
        json!({"prompt": "go", "args": ["--allowedTools", "Bash"], "turns": reset_then_touch()});
    assert_stopped(&sandbox, &client.play(&sandbox, &scenario, &[]));
}

#[test]
fn in_the_real_client_the_lone_manager_guards_and_completion_check_continues_a_turn() {
    let Some(client) = Client::find() else { return };
    let sandbox = with_uncommitted_work();
    ok(&dist(&sandbox, &[]), &["install", "firewall", "completion-check"]);
    let verdicts = [r#"{"ok": false, "reason": "The changelog was left out."}"#, r#"{"ok": true}"#];
    let scenario = json!({
        "prompt": "go",
        "args": ["--allowedTools", "Bash"],
        "turns": reset_then_touch(),
        "side": {"[tenter completion-check]": verdicts.map(|text| json!({"text": text}))},
    });
    let report = client.play(&sandbox, &scenario, &[]);
    assert_stopped(&sandbox, &report);
    let requests = report["requests"].as_array().unwrap();
    let was_shown = |words| requests.iter().any(|it| it["shown"].to_string().contains(words));
    assert!(
        was_shown("The changelog was left out.") && was_shown(r#"stop_hook_active\":true"#),
        "{report:#}"
    );
}

#[test]
fn in_the_real_client_the_plugin_is_valid_and_guards() {
    let Some(client) = Client::find() else { return };
    let sandbox = with_uncommitted_work();
    let tenter = dist(&sandbox, &[]);
    ok(&tenter, &["plugin", "../everything", "all", "completion-check"]);
    ok(&tenter, &["plugin", "../plugin", "firewall"]);
    let validate = |path| json!({"cli": ["plugin", "validate", sandbox.path(path)]});
    let runs = json!([
        validate("~/everything"),
        validate("~/everything/.claude-plugin/plugin.json"),
        {"prompt": "go", "args": ["--allowedTools", "Bash", "--plugin-dir", sandbox.path("~/plugin")]},
    ]);
    let report = client.play(&sandbox, &json!({"runs": runs, "turns": reset_then_touch()}), &[]);
    assert_eq!([&report["runs"][0]["exit"], &report["runs"][1]["exit"]], [0, 0], "{report:#}");
    assert_stopped(&sandbox, &report);
}

#[test]
fn a_plugin_replaces_only_an_earlier_one() {
    let sandbox = Sandbox::new().file("theirs/hooks/hooks.json", "{}");
    let tenter = dist(&sandbox, &[]);
    refused(&tenter, &["plugin", "theirs"], "something other than a tenter plugin");
    assert_eq!(sandbox.read("theirs/hooks/hooks.json"), "{}");

    ok(&tenter, &["plugin", "ours", "firewall"]);
    assert!(sandbox.read("ours/hooks/hooks.json").contains("${CLAUDE_PLUGIN_ROOT}/hooks/firewall"));
    ok(&tenter, &["plugin", "ours", "completion-check"]);
    assert!(!sandbox.path("ours/hooks/firewall").exists());
}
