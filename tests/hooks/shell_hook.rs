//! The commands given as arguments really run, in the sandbox. Those in payloads are only text.

use serde_json::json;
use tenter_testkit::{Client, Program, Sandbox, wait_until};

fn wired<'a>(sandbox: &'a Sandbox, args: &[&str]) -> Program<'a> {
    sandbox.hook("shell-hook").args(args)
}

#[test]
fn a_command_gets_the_variables_and_the_payload_and_answers_for_itself() {
    let sandbox = Sandbox::new();
    let command = r#"echo "$TOOL_NAME|$TOOL_INPUT_file_path|$TOOL_OUTPUT_PATH|$TOOL_INPUT_n|$TOOL_OUTPUT"
        echo "$SESSION_ID|$TOOL_INPUT|${TOOL_INPUT_stale-unset}|$#"; grep -c PostToolUse; echo oops >&2; exit 3"#;
    let answer = wired(&sandbox, &[command]).env("TOOL_INPUT_stale", "x").event(
        "PostToolUse",
        json!({"tool_name": "Write", "tool_input": {"file_path": "/a b", "n": 2}, "tool_response": "ok"}),
    );
    let lines = "Write|/a b|/a b|2|ok\nsession-1|{\"file_path\":\"/a b\",\"n\":2}|unset|0\n1\n";
    assert_eq!((answer.code, &*answer.stdout, &*answer.stderr), (3, lines, "oops\n"));
}

#[test]
fn a_value_stays_text() {
    let sandbox = Sandbox::new();
    let value = "$(touch a); `touch b` ' \" \n touch c";
    let answer = wired(&sandbox, &["printf %s \"$TOOL_INPUT_command\""]).bash(value);
    assert_eq!(answer.stdout, value);
    assert_eq!(sandbox.sh("ls"), "");
}

#[test]
fn on_command_goes_by_the_parse() {
    let sandbox = Sandbox::new();
    for (call, line, runs) in [
        ("git commit", "cd a && git -C commit -c x=y commit -m hi", true),
        ("git commit", "sh -c '/usr/bin/git commit'", true),
        ("git commit", "git commit -m 'unclosed", true),
        ("git commit", "echo git commit", false),
        ("git commit", "git --no-pager log commit", false),
        ("git commit", "git commit-tree x", false),
        ("git push --force", "git push origin main --force", true),
        ("git push --force", "git push origin main", false),
        ("npm publish", "npm --prefix web publish", true),
        ("npm publish", "npm run publish", false),
        ("tar -xz", "tar -zvx", true),
    ] {
        let answer = wired(&sandbox, &["--on-command", call, "echo ran"]).bash(line);
        assert_eq!(answer.stdout == "ran\n", runs, "{call}: {line}: {answer}");
    }
    let hook = wired(&sandbox, &["--on-command=git commit", "echo ran"]);
    hook.call("Write", json!({"content": "git commit"})).assert_silent();
}

#[test]
fn block_turns_any_failure_into_a_block() {
    let sandbox = Sandbox::new().file("web/name", "in web\n");
    let blocked = |args: &[&str], words| {
        let answer = wired(&sandbox, &[&["--block"], args].concat()).bash("ls");
        assert!(answer.assert_says(words).blocks(), "{answer}");
    };
    blocked(&["--dir", "web", "seq 500; cat name; false"], "500\nin web\n");
    blocked(&["no-such-tool"], "not found");
    blocked(&["--dir", "gone", "true"], "there is no folder gone");
    blocked(&["--timeout", "1", "sleep 600 & echo $! >pid; wait"], "did not finish within 1 s");
    let state = "ps -o stat= -p $(cat pid) | grep -v Z || true";
    wait_until(|| sandbox.sh(state).is_empty());

    wired(&sandbox, &["--block", "true"]).bash("ls").assert_silent();
    assert_eq!(wired(&sandbox, &["--dir", "gone", "true"]).bash("ls").code, 1);
    assert_eq!(wired(&sandbox, &["npm", "test"]).bash("ls").assert_says("in quotes").code, 1);
}

#[test]
fn a_failing_command_cannot_keep_a_turn_going_for_ever() {
    let sandbox = Sandbox::new();
    let hook = wired(&sandbox, &["--block", "false"]);
    assert!(
        hook.stop("1").blocks() && hook.stop_again("2").blocks() && hook.stop_again("3").blocks()
    );
    assert_eq!(hook.stop_again("4").assert_says("notice [shell-hook] `false` failed").code, 0);
}

#[test]
fn a_value_that_does_not_fit_is_cut_and_named_or_blocks() {
    let sandbox = Sandbox::new();
    let input = json!({"file_path": "/a", "content": "é".repeat(1 << 20), "odd": "a\0b"});
    let report =
        "echo $TOOL_TRUNCATED $TOOL_INPUT_file_path $TOOL_INPUT_odd ${#TOOL_INPUT_content}";
    let answer = wired(&sandbox, &[report]).call("Write", input.clone());
    assert_eq!(answer.stdout, "TOOL_INPUT TOOL_INPUT_content TOOL_INPUT_odd /a a 50000\n");

    let gate = wired(&sandbox, &["--block", "true"]);
    assert!(gate.call("Write", input.clone()).assert_says("does not fit").blocks());
    gate.event("PostToolUse", json!({"tool_name": "Write", "tool_input": input})).assert_silent();
}

#[test]
fn it_does_not_trigger_itself_but_lets_other_commands_run() {
    let sandbox = Sandbox::new().file(
        "nested",
        "#!/bin/sh\necho outer\necho {} | shell-hook ./nested\necho {} | shell-hook 'echo other'\n",
    );
    assert_eq!(wired(&sandbox, &["./nested"]).bash("ls").stdout, "outer\nother\n");
}

#[test]
fn export_keeps_only_what_a_successful_command_changed() {
    let sandbox = Sandbox::new().file("env", "export EARLIER=1\n");
    let start = |command| {
        let hook = wired(&sandbox, &["--export", command]).env("GONE", "1");
        hook.env("CLAUDE_ENV_FILE", sandbox.path("env")).session_start("startup")
    };
    start("export A=$'it\\'s\\n$x' PATH=/first:$PATH; unset GONE; cd /; exit 0").assert_silent();
    start("export PATH=$PATH:/last").assert_silent();
    assert_eq!(start("export B=1; false").code, 1);
    let script = "GONE=1 PATH=/bin; . ./env; echo \"$EARLIER|$A|$PATH|${GONE-}${B-}\"";
    assert_eq!(sandbox.sh(script), "1|it's\n$x|/first:/bin:/last|\n");
    assert!(!sandbox.read("env").contains("SESSION_ID") && !sandbox.read("env").contains("PWD"));
    wired(&sandbox, &["--export", "true"]).bash("ls").assert_says("only at SessionStart");
}

#[test]
fn published_recipes_work_in_the_real_client() {
    let Some(client) = Client::find() else { return };
    let sandbox = Sandbox::new()
        .file("format", "#!/bin/sh\ntr a-z A-Z <\"$1\" >\"$1.new\" && mv \"$1.new\" \"$1\"\n")
        .file("test", "#!/bin/sh\n[ -f fixed ] || { echo 1 test failed; exit 1; }\n")
        .file("versions.sh", "use() { export TOOLCHAIN=$1; }\n")
        .committed();
    for recipe in [
        &["PostToolUse", "--matcher", "Edit|Write", "./format \"$TOOL_INPUT_file_path\""][..],
        &["PreToolUse", "--on-command", "git commit", "--block", "./test"],
        &["SessionStart", "--export", "source versions.sh && use 22"],
    ] {
        assert_eq!(sandbox.tenter(&[&["add"], recipe].concat()).code, 0);
    }
    let bash = |command| json!({"tool": "Bash", "input": {"command": command}});
    let commit = "git -c user.name=Dev -c user.email=dev@example.com commit --allow-empty -m New";
    let turns = json!([
        {"tool": "Write", "input": {"file_path": "{{PROJECT}}/my notes.txt", "content": "quiet\n"}},
        bash(commit),
        bash("printenv TOOLCHAIN >fixed"),
        bash(commit),
    ]);
    let scenario =
        json!({"prompt": "go", "args": ["--allowedTools", "Bash,Write"], "turns": turns});
    let report = client.play(&sandbox, &scenario, &[]);
    assert!(report["tools"][1]["result"].to_string().contains("1 test failed"), "{report:#}");
    assert_eq!([sandbox.read("my notes.txt"), sandbox.read("fixed")], ["QUIET\n", "22\n"]);
    assert_eq!(sandbox.sh("git log --format=%s"), "New\nSave\n");
    assert_eq!(sandbox.tenter(&["doctor"]).assert_says("No faults.").code, 0);
}
