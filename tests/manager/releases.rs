//! `allow`, `snooze` and `trust`: the person's ways past a block.

use serde_json::json;
use tenter_testkit::Sandbox;

const DISCARD: &str = "git reset --hard";

fn edited() -> Sandbox {
    Sandbox::new().file("app.js", "1").file("web/app.js", "1").committed().file("app.js", "2")
}

#[test]
fn allow_passes_that_call_in_that_directory_once() {
    let sandbox = edited();
    let firewall = sandbox.hook("firewall").headless();
    let block = firewall.bash(DISCARD);
    sandbox.tenter(&["allow", block.allow_id()]).assert_says("Allowed once: git reset --hard\n");

    assert!(firewall.clone().dir("web").bash(DISCARD).blocks());
    assert!(!firewall.call("Bash", json!({"command": DISCARD, "description": "Again"})).stops());
    assert!(firewall.bash(DISCARD).blocks());
    sandbox.tenter(&["log", "--verdict", "allowed"]).assert_says(block.allow_id());
}

#[test]
fn one_allowance_covers_two_guards_and_the_model_cannot_grant_it() {
    let sandbox = edited().file(".env", "PORT=1\n");
    let answers = |call: &str| {
        let input = json!({"command": format!("{DISCARD} && git add -f .env")});
        let fields = json!({"tool_name": "Bash", "tool_input": input, "tool_use_id": call});
        ["firewall", "env-guard"]
            .map(|it| sandbox.hook(it).headless().event("PreToolUse", fields.clone()))
    };
    let [first, second] = answers("one");
    let id = first.allow_id();
    assert_eq!(id, second.allow_id());
    for release in [&format!("allow {id}"), "snooze firewall 1h", "trust --yes"] {
        for line in
            [format!("tenter {release}"), format!("sh -c '~/.claude/hooks/tenter {release}'")]
        {
            assert!(sandbox.hook("firewall").headless().bash(&line).blocks(), "{line}");
        }
    }
    sandbox.hook("firewall").bash("tenter log; tenter doctor").assert_silent();

    sandbox.tenter(&["allow", id]).assert_says("[firewall]").assert_says("[env-guard]");
    assert!(answers("two").iter().all(|answer| !answer.stops()));
    assert!(answers("three").iter().all(|answer| answer.blocks()));
}

#[test]
fn an_allowance_can_be_taken_back_and_needs_a_real_id() {
    let sandbox = edited();
    let firewall = sandbox.hook("firewall").headless();
    let id = firewall.bash(DISCARD).allow_id().to_owned();
    for wrong in [&id[..9], "../../x"] {
        assert_eq!(sandbox.tenter(&["allow", wrong]).assert_says("no call with the id").code, 1);
    }
    sandbox.tenter(&["allow", &id[..9]]).assert_says(&format!("Did you mean `{id}`?"));
    assert_eq!(sandbox.tenter(&["allow", &id.to_uppercase()]).code, 0);
    sandbox.tenter(&["allow", "--revoke", &id]).assert_says("No longer allowed");
    assert!(firewall.bash(DISCARD).blocks());
}

#[test]
fn a_snoozed_hook_is_silent_until_it_is_woken() {
    let sandbox = edited();
    for (duration, error) in [
        ("30", "with its unit"),
        ("soon", "with its unit"),
        ("0m", "with its unit"),
        ("31d", "at most 30 days"),
    ] {
        assert_eq!(sandbox.tenter(&["snooze", "firewall", duration]).assert_says(error).code, 1);
    }
    sandbox.tenter(&["snooze", "firewal", "1h"]).assert_says("Did you mean `firewall`?");
    assert!(sandbox.hook("firewall").bash(DISCARD).stops());

    sandbox.tenter(&["snooze", "firewall", "1h 30m"]).assert_says("Snoozed firewall");
    sandbox.tenter(&["snooze"]).assert_says("\nfirewall ");
    sandbox.hook("firewall").bash(DISCARD).assert_silent();
    sandbox.tenter(&["snooze", "firewall", "off"]);
    assert!(sandbox.hook("firewall").bash(DISCARD).stops());
}

#[test]
fn trust_shows_what_it_grants_and_ends_with_an_edit() {
    for (file, text, change) in [
        (
            ".claude/tenter.toml",
            "[firewall]\nallow = ['git reset --hard']\n",
            "+ allow = [\"git reset --hard\"]",
        ),
        (
            ".claude/tenter.local.md",
            "---\nhooks:\n  firewall: false\n---\n",
            "- enabled = true\n  + enabled = false",
        ),
    ] {
        let sandbox = edited().file(file, text);
        let stops = || sandbox.hook("firewall").bash(DISCARD).stops();
        assert!(stops());
        sandbox.tenter(&["trust"]).assert_says(change).assert_says("Trusted");
        assert!(!stops());
        sandbox.tenter(&["trust", "--yes"]).assert_says("Already trusting");
        sandbox.tenter(&["trust", "--revoke"]);
        assert!(stops());
        sandbox.tenter(&["trust"]);
        sandbox.write(file, format!("{text}\n"));
        assert!(stops());
    }
}

#[test]
fn a_file_that_only_tightens_needs_no_trust() {
    let sandbox = edited();
    sandbox.tenter(&["trust"]).assert_says("Nothing to trust");
    sandbox.write(".claude/tenter.toml", "[firewall]\nprecious = ['data/**']\n");
    sandbox.tenter(&["trust"]).assert_says("Nothing in .claude/tenter.toml needs trust");
}
