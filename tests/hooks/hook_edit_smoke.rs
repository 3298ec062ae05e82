use serde_json::json;
use tenter_testkit::{Answer, Sandbox};

fn write(sandbox: &Sandbox, path: &str, content: &str) -> Answer {
    sandbox.write(path, content);
    let input = json!({"file_path": sandbox.path(path), "content": content});
    let call = json!({"tool_name": "Write", "tool_input": input});
    sandbox.hook("hook-edit-smoke").event("PostToolUse", call)
}

fn wiring(command: &str) -> String {
    json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}}).to_string()
}

#[test]
fn a_script_is_checked_by_its_own_language_and_never_run() {
    let sandbox = Sandbox::new();
    for (path, sound, broken) in [
        (".claude/hooks/a.sh", "[[ -n x ]] && touch ran\n", "if true; then\n"),
        ("~/.claude/hooks/lib/b.py", "open('ran', 'w')\n", "def f(:\n"),
        (
            ".claude/hooks/c.mjs",
            "import fs from 'fs'; fs.writeFileSync('ran', '')\n",
            "let = = 1\n",
        ),
        (
            ".claude/hooks/d",
            "#!/usr/bin/env python3\nprint(f'{1}')\n",
            "#!/usr/bin/env python3\nfi fi\n",
        ),
    ] {
        write(&sandbox, path, sound).assert_silent();
        assert!(write(&sandbox, path, broken).assert_says("fails its check").blocks());
    }
    assert_eq!(sandbox.sh("find ~ -name ran -o -name __pycache__"), "");
    write(&sandbox, "src/hooks/use.sh", "if true; then\n").assert_silent();
    write(&sandbox, ".claude/hooks/README.md", "if true; then\n").assert_silent();
}

#[test]
fn a_script_that_is_run_directly_must_be_able_to_start() {
    let sandbox = Sandbox::new()
        .file(".claude/settings.json", wiring("\"$CLAUDE_PROJECT_DIR\"/tools/stop.py"));
    assert!(write(&sandbox, "tools/stop.py", "pass\n").assert_says("chmod +x").blocks());
    write(&sandbox, "tools/stop.py", "#!/usr/bin/env python3\npass\n").assert_silent();
    write(&sandbox, "tools/stop.py", "#!/usr/bin/env python3\r\npass\r\n")
        .assert_says("line endings");
    write(&sandbox, "tools/stop.py", "pass\n").assert_says("are not `#!`");
    write(&sandbox, "other/stop.py", "def f(:\n").assert_silent();

    sandbox.write("plugin/hooks/hooks.json", wiring("python3 ${CLAUDE_PLUGIN_ROOT}/go"));
    write(&sandbox, "plugin/go", "pass\n").assert_silent();
    write(&sandbox, "plugin/go", "def f(:\n").assert_says("SyntaxError");
}

#[test]
fn its_test_is_run_and_any_failure_is_shown() {
    let sandbox = Sandbox::new()
        .file(".claude/hooks/tests/test-a.sh", "grep -q good ../a.py || { seq 100; exit 9; }");
    write(&sandbox, ".claude/hooks/a.py", "good = 1\n").assert_silent();
    let answer = write(&sandbox, ".claude/hooks/a.py", "bad = 1\n");
    answer.assert_says("\n100\n(bash: exit status: 9)");
    assert!(answer.blocks() && answer.stderr.lines().count() <= 30);
    write(&sandbox, ".claude/hooks/ab.py", "bad = 1\n").assert_silent();
    sandbox.write(".claude/hooks/test-ab.py", "raise SystemExit('beside it')\n");
    assert!(write(&sandbox, ".claude/hooks/ab.py", "").assert_says("beside it").blocks());
}

#[test]
fn configuration_must_parse_and_resolve() {
    let sandbox = Sandbox::new();
    for (path, sound, broken, message) in [
        (".claude/settings.json", wiring("true"), "{,}".into(), "not valid JSON"),
        (
            "~/.claude/settings.json",
            wiring("true"),
            wiring("true").replace("Stop", "stop"),
            "Write `Stop`",
        ),
        (
            ".claude/settings.local.json",
            wiring("true").replace("\"Stop\":[{", "\"PreToolUse\":[{\"matcher\":\"Ba(sh)\","),
            wiring("true").replace("\"Stop\":[{", "\"PreToolUse\":[{\"matcher\":\"Ba(sh\","),
            "Ba(sh",
        ),
        (
            "p/hooks/hooks.json",
            wiring("true"),
            wiring("${CLAUDE_PLUGIN_ROOT}/gone"),
            "p/gone does not exist",
        ),
        (
            ".claude/tenter.toml",
            "[firewall]\nenabled = false".into(),
            "[firewall]\nalow = []".into(),
            "line 2",
        ),
    ] {
        write(&sandbox, path, &sound).assert_silent();
        assert!(write(&sandbox, path, &broken).assert_says(message).blocks());
    }
    write(&sandbox, ".vscode/settings.json", "// theirs\n{}").assert_silent();
    write(&sandbox, ".cursor/hooks.json", r#"{"hooks": {"stop": [{"command": "x"}]}}"#)
        .assert_silent();
}

#[test]
fn a_command_of_the_users_replaces_the_checks() {
    let settings = |rest: &str| format!("[hook-edit-smoke]\npaths = ['ci/**']\n{rest}");
    let sandbox = Sandbox::new()
        .file("~/.claude/tenter.toml", settings("command = ['grep', '-q', 'ok', '{file}']"));
    write(&sandbox, "ci/a b.sh", "if ok").assert_silent();
    assert!(write(&sandbox, "ci/a b.sh", "true").assert_says("grep: exit status: 1").blocks());

    for (rest, why) in [
        ("command = ['no-such-checker']", "not installed"),
        ("command = ['sleep', '99']\ntimeout = 1", "in time"),
    ] {
        sandbox.write("~/.claude/tenter.toml", settings(rest));
        assert!(!write(&sandbox, "ci/a.sh", "true").assert_says(why).stops());
        write(&sandbox, "ci/a.sh", "true").assert_silent();
    }
}
