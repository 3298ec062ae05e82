use serde_json::json;
use tenter_testkit::Sandbox;

use crate::setup::{SETTINGS, dist, handlers, json, ok, refused};

#[test]
fn a_prompt_is_wired_once_and_only_added_ones_are_removed() {
    let theirs = r#"{"hooks":{"Stop":[{"hooks":[{"type":"prompt","prompt":"Mine"}]}]}}"#;
    let sandbox = Sandbox::new().file(SETTINGS, theirs);
    let tenter = dist(&sandbox, &[]);
    let text = "Say \"ok\"\n\tif $ARGUMENTS is fine";
    ok(&tenter, &["add", "Stop", "--prompt", text]);
    ok(&tenter, &["add", "Stop", "--prompt", text]).assert_says("already wired");
    ok(&tenter, &["add", "Stop", "--prompt", "Mine"]).assert_says("already wired");
    ok(&tenter, &["add", "Stop", "--prompt", text, "--timeout", "9"]);
    let added = json!({"type": "prompt", "prompt": text, "timeout": 9});
    assert_eq!(handlers(&json(&sandbox, SETTINGS), "Stop")[1..], [added]);
    ok(&tenter, &["uninstall"]);
    assert_eq!(sandbox.read(SETTINGS), theirs);
}

#[test]
fn wiring_that_would_never_fire_is_refused() {
    let sandbox = Sandbox::new();
    let tenter = dist(&sandbox, &[]);
    for (args, words) in [
        (["PreToolUse", "--matcher", "Bash(git commit:*)"], "Use --on-command"),
        (["PreToolUse", "--matcher", "Edit Write"], "Write `Edit|Write`"),
        (["PreToolUse", "--matcher", "bash"], "Write `Bash`"),
        (["Stop", "--on-command", "git commit"], "needs an event with a tool call"),
        (["Stop", "--export", "--yes"], "only at SessionStart"),
    ] {
        refused(&tenter, &[&["add"][..], &args, &["true"]].concat(), words);
    }
    assert!(!sandbox.path("~/.claude").exists());
}

#[test]
fn a_command_is_wired_once_whatever_its_time_limit() {
    let sandbox = Sandbox::new().file(SETTINGS, "{}\n");
    let tenter = dist(&sandbox, &[]);
    let add = ["add", "PreToolUse", "--on-command", "git commit", "--block", "npm test"];
    ok(&tenter, &add);
    ok(&tenter, &add).assert_says("already wired");
    ok(&tenter, &[&add[..], &["--timeout", "20"]].concat());
    let expected = json!({
        "type": "command",
        "command": sandbox.path("~/.claude/hooks/shell-hook"),
        "args": ["--timeout", "20", "--on-command", "git commit", "--block", "npm test"],
        "timeout": 30,
        "onFailure": "block",
    });
    assert_eq!(handlers(&json(&sandbox, SETTINGS), "PreToolUse"), [expected]);
    ok(&tenter, &["uninstall"]);
    assert_eq!(sandbox.read(SETTINGS), "{}\n");
}
