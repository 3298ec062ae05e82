use serde_json::{Value, json};
use tenter_testkit::{Program, Sandbox};

fn project(settings: &str) -> Sandbox {
    Sandbox::new().file(".claude/tenter.toml", format!("[run-referee-guard]\n{settings}"))
}

#[track_caller]
fn referee(project: &Sandbox, args: &[&str]) -> String {
    let answer = project.tenter(&[&["referee"], args].concat());
    assert_eq!(answer.code, 0, "{answer}");
    answer.stdout
}

/// What each of a series of different calls gets: `.` a pass, `n` a note and `B` a block.
fn outcomes(hook: &Program, calls: usize) -> String {
    let outcome = |n| match hook.bash(&format!("echo {n}")) {
        answer if answer.blocks() => 'B',
        answer if answer.to_string().starts_with("note") => 'n',
        answer => (answer.assert_silent(), '.').1,
    };
    (0..calls).map(outcome).collect()
}

#[test]
fn a_pause_stops_one_session_until_the_user_resumes_it() {
    let project = project("");
    let hook = project.hook("run-referee-guard");
    hook.bash("ls").assert_silent();
    referee(&project, &["pause", "session-1", "--reason", "Wrong branch."]);
    hook.call("Read", json!({"file_path": "a"}))
        .assert_says("block [run-referee-guard] This session is paused: Wrong branch. One call")
        .assert_says("notice [run-referee-guard] This session is paused: Wrong branch. To let it go on, run: tenter referee resume session-1");
    assert!(hook.bash("tenter referee resume session-1").blocks());
    assert!(hook.bash("ls").json()["continue"].is_null());
    hook.event("PreToolUse", json!({"tool_name": "Read", "agent_id": "a1"}))
        .assert_says("Report what");
    hook.clone().session("other").bash("ls").assert_silent();
    assert!(
        referee(&project, &["status"]).contains("session-1 in ~/project  paused: Wrong branch.")
    );
    referee(&project, &["resume", "session-1"]);
    assert_eq!(project.tenter(&["referee", "resume", "session-1"]).stderr, "");
    project.tenter(&["referee", "resume", "sesion-1"]).assert_says("has seen no call");
    hook.bash("ls").assert_silent();
}

#[test]
fn a_paused_session_may_write_its_handoff_and_a_killed_one_nothing() {
    let project = project("");
    let hook = project.hook("run-referee-guard");
    referee(&project, &["pause", "session-1"]);
    let block = hook.bash("ls").stderr;
    let path = block.split_once(") as ").unwrap().1.split_once(". Then").unwrap().0;
    let write = |path: &str| hook.call("Write", json!({"file_path": path, "content": "Goal"}));
    write(path).assert_silent();

    let folder = path.rsplit_once('/').unwrap().0;
    project.sh(&format!(
        "touch real.md; cd {folder}; ln -s ~/project/real.md reboot-link.md
        ln -s ~/project/missing.md reboot-dangling.md; ln -s ~/project sub"
    ));
    for name in [
        "../reboot-x.md",
        "sub/reboot-x.md",
        "reboot-link.md",
        "reboot-dangling.md",
        "reboot-x.sh",
        "live-x.md",
    ] {
        assert!(write(&format!("{folder}/{name}")).blocks(), "{name}");
    }
    assert!(hook.bash(&format!("make > {path}")).blocks());

    referee(&project, &["kill", "--session", "session-1"]);
    let answer = write(path);
    assert_eq!((answer.code, &answer.json()["continue"]), (2, &json!(false)));
}

#[test]
fn a_budget_warns_once_then_pauses_and_resuming_restarts_it() {
    let project = project("max_tool_calls = 5");
    let hook = project.hook("run-referee-guard");
    assert_eq!(outcomes(&hook, 7), "...n.BB");
    hook.bash("ls").assert_says("it passed its budget of 5 tool calls");
    referee(&project, &["resume", "session-1"]);
    assert_eq!(outcomes(&hook, 6), "...n.B");
}

#[test]
fn only_an_unbroken_run_of_identical_calls_is_a_loop() {
    let project = project("max_repeats = 3");
    let hook = project.hook("run-referee-guard");
    let blocks =
        ["a", "a", "a", "b", "a", "a", "a", "a"].map(|command| hook.bash(command).blocks());
    assert_eq!(blocks.iter().position(|blocks| *blocks), Some(7));
}

#[test]
fn a_long_gap_is_not_active_time() {
    let project = project("max_active_minutes = 3");
    let (hook, file) = (
        project.hook("run-referee-guard"),
        "~/.local/state/tenter/sessions/session-1/referee.jsonl",
    );
    let after = |minutes| {
        let then = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes);
        let mut record: Value = serde_json::from_str(&project.read(file)).unwrap();
        record["last_time"] = json!(then);
        project.write(file, record.to_string());
        hook.bash("ls")
    };
    hook.bash("ls").assert_silent();
    after(6).assert_silent();
    after(2).assert_silent();
    after(2).assert_says("budget of 3 active minutes");
}

#[test]
fn tokens_are_counted_once_for_each_message_with_the_subagents_and_from_new_bytes_only() {
    let project = project("max_output_tokens = 1000");
    let hook = project.hook("run-referee-guard").env("PATH", "");
    let row = |id, tokens| json!({"type": "assistant", "message": {"id": id, "usage": {"output_tokens": tokens}}});
    project.transcript().row(row("m1", 100)).row(row("m1", 400));
    assert_eq!(outcomes(&hook, 1), ".");
    project.write("~/transcript.jsonl", project.read("~/transcript.jsonl").replace("400", "999"));
    project.transcript().row(row("m1", 400));
    assert_eq!(outcomes(&hook, 1), ".");
    project.write("~/transcript/subagents/agent-a.jsonl", format!("{}\n", row("s1", 450)));
    hook.bash("ls").assert_says("850 of 1000 output tokens");
    project.transcript().row(row("m2", 200));
    assert_eq!(outcomes(&hook, 1), "B");
    referee(&project, &["resume", "session-1"]);
    assert_eq!(outcomes(&hook, 1), ".");
}

#[test]
fn parallel_calls_are_all_counted() {
    let project = project("max_tool_calls = 100");
    let hook = &project.hook("run-referee-guard");
    std::thread::scope(|scope| {
        (0..32).for_each(|n| {
            drop(scope.spawn(move || hook.bash(&format!("echo {n}")).assert_silent()))
        });
    });
    assert!(referee(&project, &["status", "session-1"]).contains("32 of 100"));
}

#[test]
fn the_usual_call_starts_no_process_and_has_the_default_budgets() {
    let project = Sandbox::new().committed();
    for program in ["git", "ps", "sh"] {
        project.write(format!("~/bin/{program}"), "#!/bin/sh\n: > ~/started\n");
    }
    let hook = project.hook("run-referee-guard").env("PATH", project.path("~/bin"));
    assert_eq!(outcomes(&hook, 2), "..");
    assert!(!project.path("~/started").exists());
    let status = referee(&project, &["status", "session-1"]);
    assert!(status.contains("0 of 240") && status.contains("1 of 30"), "{status}");
}
