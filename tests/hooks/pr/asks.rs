use serde_json::{Value, json};
use tenter_testkit::{Program, Sandbox};

use super::clone;

const COMMAND: &str = "gh pr create -t A -b 'All tests pass.'";

fn send(
    hook: &Program,
    event: &str,
    id: Option<&str>,
    mut fields: Value,
) -> tenter_testkit::Answer {
    (fields["tool_name"], fields["tool_use_id"]) = ("Bash".into(), id.into());
    fields["tool_input"] = json!({"command": COMMAND});
    hook.event(event, fields)
}

#[test]
fn an_approval_lasts_until_a_new_commit_another_finding_or_a_week() {
    for (id, event, fields) in [
        (Some("a"), "PostToolUse", json!({})),
        (None, "PostToolUseFailure", json!({"error": "Exit code 1\nno network"})),
    ] {
        let project = clone(Sandbox::new());
        let gate = project.hook("pr-claim-gate");
        assert!(send(&gate, "PreToolUse", id, json!({})).asks());
        send(&project.hook("pr-gate-ack-promote"), event, id, fields).assert_silent();
        gate.bash(COMMAND).assert_silent();
        gate.clone().session("later").bash(COMMAND).assert_silent();
        assert!(gate.bash("gh pr create -t A -b 'All 9 tests pass.'").asks());
        project.sh("git commit -q --allow-empty -m More");
        assert!(gate.bash(COMMAND).asks());
        project
            .sh("git reset -q HEAD~; touch -t 202001010000 ~/.local/state/tenter/asks/approved/*");
        assert!(gate.bash(COMMAND).asks());
        assert_eq!(project.sh("ls ~/.local/state/tenter/asks/approved"), "");
    }
}

#[test]
fn a_declined_ask_never_becomes_consent() {
    let project = clone(Sandbox::new());
    project.sh("git clone -q . ../other");
    let (gate, promote) = (project.hook("pr-claim-gate"), project.hook("pr-gate-ack-promote"));
    let asks = |id| send(&gate, "PreToolUse", id, json!({})).asks();
    for id in [Some("a"), None] {
        assert!(asks(id));
        send(&promote.clone().session("other"), "PostToolUse", id, json!({}));
        send(&promote.clone().dir("../other"), "PostToolUse", id.map(|_| "b"), json!({}));
        send(
            &promote,
            "PostToolUseFailure",
            id,
            json!({"error": "Exit code 130", "is_interrupt": true}),
        );
        assert!(asks(id));
        send(&promote, "PostToolUseFailure", id, json!({"error": "The user declined"}));
        assert!(asks(id));
    }
    project.write(".claude/tenter.toml", "[pr-claim-gate]\nshadow = true\n");
    assert!(!asks(None));
    send(&promote, "PostToolUse", None, json!({}));
    project.write(".claude/tenter.toml", "");
    assert!(asks(None));
}

#[test]
fn with_nobody_to_ask_it_blocks_once_and_approves_nothing() {
    let project = clone(Sandbox::new());
    let (gate, promote) = (project.hook("pr-claim-gate"), project.hook("pr-gate-ack-promote"));
    promote.ran("ls").assert_silent();
    assert!(!project.path("~/.local").exists());
    assert!(gate.clone().headless().bash(COMMAND).assert_says("run the command again").blocks());
    let retry = send(&gate.clone().headless(), "PreToolUse", Some("a"), json!({}));
    assert!(!retry.assert_says("notice [pr-claim-gate] Let through").stops());
    send(&promote, "PostToolUse", Some("a"), json!({}));
    assert!(gate.bash(COMMAND).asks());
}
