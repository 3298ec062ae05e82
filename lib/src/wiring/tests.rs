use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;
use serde_json::json;

use super::*;

/// Each mistake in a file, as "fault LINE: ..." or "doubt LINE: ...". `script` is at `./hook`.
fn found(text: &str, script: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let (path, hook) = (folder.path().join("settings.json"), folder.path().join("hook"));
    fs::write(&path, text.replace("./hook", &hook.to_string_lossy())).unwrap();
    fs::write(&hook, script).unwrap();
    fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();
    let dirs = Dirs::new(Some(folder.path()));
    let describe = |(line, Mistake { is_fault, what, fix })| {
        format!("{} {line}: {what} {fix}\n", if is_fault { "fault" } else { "doubt" })
    };
    Wiring::read(&path, None, &dirs).mistakes(&dirs).into_iter().map(describe).collect()
}

fn wired(event: &str, matcher: &str, mut handler: Value) -> String {
    let fields = handler.as_object_mut().unwrap();
    fields.entry("type").or_insert("command".into());
    fields.entry("command").or_insert("true".into());
    json!({"hooks": {event: [{"matcher": matcher, "hooks": [handler]}]}}).to_string()
}

/// `expected` is empty, or a severity and words from the message.
#[track_caller]
fn assert_finds(found: &str, expected: &str, case: &str) {
    let matches = expected.split_once(' ').map_or(found.is_empty(), |(severity, words)| {
        found.starts_with(severity) && found.contains(words) && found.lines().count() == 1
    });
    assert!(matches, "{case}: expected {expected:?}, found {found:?}");
}

#[test]
fn matchers() {
    for (matcher, expected) in [
        ("Bash(git commit:*)", r#"fault "if": "Bash(git commit:*)""#),
        ("Edit(*.ts)|Write(*.ts)", "fault only the tool's name"),
        ("Edit Write", "fault `Edit|Write`"),
        ("bash", "fault Write `Bash`"),
        ("Edit|Wirte", "fault Write `Write`"),
        ("MultiEdit", "fault no longer exists"),
        ("*.ts", "fault not a regular expression"),
        ("(Edit|Write", "fault unclosed group"),
        ("mcp__memory", "fault Write `mcp__memory__.*`"),
        ("Bash|mcp__memory__", "fault Write `mcp__memory__.*`"),
        ("mcp__memory__read", ""),
        ("Edit, Write", ""),
        ("Edit|MultiEdit|Task", ""),
        ("bash|Bash", ""),
        ("Bash(Output)?", ""),
        ("^(?!Read).*", ""),
        ("(Edit|Write)", ""),
        ("mcp__my-server__.*", ""),
        ("SomeNewTool", ""),
        ("*", ""),
    ] {
        assert_finds(&found(&wired("PreToolUse", matcher, json!({})), ""), expected, matcher);
    }
}

#[test]
fn matchers_of_events_without_a_tool() {
    for (event, matcher, expected) in [
        ("PostToolBatch", "Bash", "doubt narrows nothing"),
        ("Notification", "idle-prompt", "fault Write `idle_prompt`"),
        ("Notification", "idle_prompt|elicitation_url_dialog|elicitation_complete", ""),
        ("SessionEnd", "Clear", "fault Write `clear`"),
        ("SubagentStop", "mcp__reviewer", ""),
    ] {
        assert_finds(&found(&wired(event, matcher, json!({})), ""), expected, matcher);
    }
}

#[test]
fn handlers() {
    let command = |line: &str| json!({"command": line});
    for (event, handler, expected) in [
        ("PreToolUse", json!({"timeout": "5"}), "fault drop this whole file"),
        ("PreToolUse", json!({"timeout": 0}), "fault above 0"),
        ("PermissionRequest", json!({"type": "comand"}), "fault drop this whole file"),
        ("Stop", json!({"type": "prompt"}), "fault The client skips it"),
        ("Stop", json!({"type": "prompt", "prompt": "Done?", "timeout": 0.5}), ""),
        ("Stop", json!({"workingDirectory": "web"}), "fault is ignored"),
        ("Stop", json!({"timeout": 30000}), "doubt milliseconds"),
        ("Stop", json!({"timout": 3}), "doubt Write `timeout`"),
        ("Stop", json!({"once": true}), "doubt every time"),
        ("Stop", json!({"if": "Bash(git *)"}), "fault never runs"),
        ("PostToolUse", json!({"if": "Bash(git *)"}), ""),
        ("preToolUse", json!({}), "fault Write `PreToolUse`"),
        ("OnLunch", json!({}), "doubt unless your client is newer"),
        ("Stop", json!({"command": "~/x", "args": []}), "fault no shell"),
        ("Stop", command("no-such-program --now"), "fault not on PATH"),
        ("Stop", command("no-such-program || true"), "doubt not on PATH"),
        ("Stop", command("A=1 sh /no/such.sh"), "fault /no/such.sh does not exist"),
        ("Stop", command("if [ -f x ]; then no-such-program; fi"), ""),
        ("Stop", command("f=$(cat | head -1); $MY_HOOKS/x"), ""),
        ("Stop", command("(cd web && ls)"), ""),
        (
            "PreToolUse",
            command("echo \"$TOOL_INPUT_command\" | grep x"),
            "fault .tool_input.command",
        ),
        ("PostToolUse", command("echo ${CLAUDE_FILE_PATHS}"), "fault never sets"),
        ("PreToolUse", command("TOOL_NAME=$(jq -r .tool_name); echo $TOOL_NAME"), ""),
        ("PreToolUse", command("echo $CLAUDE_PROJECT_DIR $TOOL_NAMES $CLAUDE_CODE_SESSION_ID"), ""),
        ("PreToolUse", command("test -f ok || exit 1"), "doubt Exit 2"),
        ("PreToolUse", command("test -f ok || exit 2"), ""),
        ("PreToolUse", json!({"command": "exit 2", "async": true}), "fault Remove `async`"),
        ("PostToolUse", command("echo BLOCKED >&2; exit 2"), "doubt move the hook"),
        ("PostToolUse", command("test -f ok || exit 2"), ""),
        ("SessionStart", command("exit 2"), "doubt blocks nothing"),
        ("SessionStart", command("source nvm.sh && nvm use"), "fault --export"),
        ("SessionStart", command("source nvm.sh && nvm use && npm ci"), ""),
        ("SessionStart", command("echo export A=1 >> \"$CLAUDE_ENV_FILE\""), ""),
    ] {
        let text = wired(event, "", handler);
        assert_finds(&found(&text, ""), expected, &text);
    }
}

#[test]
fn scripts() {
    for (script, expected) in [
        ("#!/bin/sh\ncase $TOOL_INPUT in *x*) exit 2;; esac\n", "fault hook reads $TOOL_INPUT"),
        ("#!/bin/sh\n# $TOOL_INPUT is never set.\nread -r A TOOL_NAME\necho $TOOL_NAME\n", ""),
        ("#!/bin/sh\nx=${TOOL_INPUT:-$(cat)}\n", "doubt never sets"),
        ("#!/bin/sh\nprocess.env.TOOL_NAME\n", "fault $TOOL_NAME"),
        ("#!/bin/sh\nos.environ.get('SESSION_ID')\n", "fault .session_id"),
        ("#!/bin/sh\necho '{\"permissionDecision\": \"allow\"}'\n", "doubt permission prompt"),
        ("#!/bin/sh\r\ntrue\r\n", "fault Windows line endings"),
        ("\u{feff}#!/bin/sh\n", "fault byte order mark"),
        ("#!/usr/bin/env -S no-such-language -x\n", "fault `no-such-language`"),
        ("true\n", "doubt are not `#!`"),
        ("", "fault is empty"),
    ] {
        let text = wired("PreToolUse", "Bash", json!({"command": "./hook"}));
        assert_finds(&found(&text, script), expected, script);
    }
}

#[test]
fn files() {
    for (text, expected) in [
        ("\u{feff}{\r\n\"hooks\": {}\r\n}\r\n", ""),
        (" \n", ""),
        ("{\n// note\n}", "fault 2: The file is not valid JSON"),
        ("[]", "fault not a JSON object"),
        ("{\"hooks\": {\n\"Stop\": [],\n\"Stop\": []}}", "fault 2: `Stop` appears again"),
        (r#"{"Stop": []}"#, "fault inside \"hooks\""),
        (r#"{"hooks": {"PreToolUse": [{"command": "true"}]}}"#, "fault no `hooks` list"),
        (r#"{"hooks": {"Stop": [{"matchers": "x", "hooks": []}]}}"#, "fault Write `matcher`"),
        (r#"{"env": {"CLAUDE_VERBOSE": "1"}}"#, "doubt --debug-file"),
    ] {
        assert_finds(&found(text, ""), expected, text);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_matcher_and_command_leave_the_file_in_use(matcher in "[ -~é]{0,20}", line in "[ -~é\n]{0,40}") {
        let found = found(&wired("PreToolUse", &matcher, json!({"command": line})), "");
        prop_assert!(!found.contains("whole file"), "{found}");
    }
}
