//! Session state under contention, crashes and odd input, through the hooks that use it.

use std::io::{Seek, SeekFrom, Write};
use std::process::Stdio;

use super::*;

fn goal(sandbox: &Sandbox) -> Value {
    sandbox.stored(state_file("session-1", "goal"))
}

#[test]
fn thirty_two_hooks_at_once_lose_no_update() {
    let sandbox = Sandbox::new();
    together(32, |n| {
        sandbox.hook("goal-pin").ran(&format!("echo goal: number {n}")).assert_silent()
    });
    assert_eq!(goal(&sandbox)["revision"], 32);
}

#[test]
fn a_writer_that_is_killed_leaves_state_that_reads() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("goal-pin");
    let started = std::time::Instant::now();
    hook.ran("echo goal: first");
    let life = started.elapsed();
    for step in 0..100 {
        let input = json!({"command": format!("echo goal: number {step}")});
        let call = json!({"session_id": "session-1", "hook_event_name": "PostToolUse", "tool_input": input});
        let mut writer = hook.command().stdin(Stdio::piped()).spawn().unwrap();
        writer.stdin.take().unwrap().write_all(call.to_string().as_bytes()).unwrap();
        std::thread::sleep(life.min(Duration::from_millis(50)) * step / 100);
        writer.kill().unwrap();
        writer.wait().unwrap();
        assert!(goal(&sandbox)["text"].is_string());
    }
    hook.ran("echo goal: last").assert_silent();
    assert_eq!(goal(&sandbox)["text"], "last");
}

#[test]
fn a_corrupt_file_is_set_aside_and_reported_once() {
    let sandbox = Sandbox::new().file(state_file("session-1", "goal"), "{\"version\":1,\"te");
    let hook = sandbox.hook("goal-pin");
    assert_eq!(hook.ran("echo goal: one").assert_says("goal.jsonl.corrupt").code, 1);
    hook.ran("echo goal: two").assert_silent();
    assert_eq!(sandbox.read(state_file("session-1", "goal") + ".corrupt"), "{\"version\":1,\"te");
}

#[test]
fn a_session_id_reaches_nothing_outside_the_state_folder() {
    let sandbox = Sandbox::new();
    sandbox.transcript().prompt("Move the importer to v2");
    let others = || {
        sandbox.sh("cd ~/..; find . -type f ! -path '*/tenter/sessions/*/*' ! -path '*/tenter/handoffs/*.md' | sort")
    };
    let before = others();
    let absolute = sandbox.home.join("x");
    for id in [
        "../x",
        "../../../../x",
        "..",
        ".",
        "a/b",
        "a\0b",
        absolute.to_str().unwrap(),
        &"x".repeat(5000),
    ] {
        let event = json!({"session_id": id, "tool_input": {"command": "echo goal: x"}});
        for (hook, name) in [
            ("goal-pin", "PostToolUse"),
            ("stop-handoff", "Stop"),
            ("precompact-handoff", "PreCompact"),
        ] {
            sandbox.hook(hook).event(name, event.clone()).assert_silent();
        }
    }
    assert_eq!(others(), before);
    assert_eq!(sandbox.path(HANDOFFS).read_dir().unwrap().count(), 16);
}

#[test]
fn a_gate_that_cannot_save_its_counter_stops_nothing() {
    let sandbox = Sandbox::new();
    let gate = sandbox.hook("restate-gate");
    gate.prompt("Add retries to all three importers");
    sandbox.write(state_file("session-1", "edit-gates") + "/in-the-way", "");
    assert!(!gate.call("Write", json!({"file_path": "a.rs"})).stops());
}

#[test]
fn a_huge_transcript_is_read_once_and_its_torn_rows_are_skipped() {
    let sandbox = Sandbox::new();
    let transcript = sandbox.transcript();
    transcript
        .prompt("The first request")
        .raw("{\"type\":\"user\",\"mess\n{\"type\":\"new-kind\"}\n");
    // One row of 200 MB, which takes no room on the disk.
    let mut file = File::options().write(true).open(&transcript.path).unwrap();
    file.set_len(200 << 20).unwrap();
    transcript.raw("\n").prompt("The second request");
    let hooks = [("stop-handoff", "Stop", "live"), ("precompact-handoff", "PreCompact", "compact")];
    let saved = |(hook, event, kind)| {
        sandbox.hook(hook).event(event, json!({"last_assistant_message": "Done."})).assert_silent();
        sandbox.read(format!("{HANDOFFS}/{kind}-session-1.md"))
    };
    assert!(
        hooks.map(saved).iter().all(|it| it.contains("- The first request\n- The second request"))
    );

    // Only a hook that went back over what it had read would find this.
    file.seek(SeekFrom::Start(100 << 20)).unwrap();
    writeln!(file, "\n{}", json!({"type": "user", "message": {"content": "Planted"}})).unwrap();
    transcript.prompt("The third request");
    assert!(
        hooks
            .map(saved)
            .iter()
            .all(|it| it.contains("The third request") && !it.contains("Planted"))
    );
}

#[test]
fn a_command_finds_its_session_or_lists_those_that_fit() {
    let (sandbox, clients) =
        (Sandbox::new(), [(); 2].map(|()| tenter_testkit::ClientProcess::start()));
    let pin = |id, client| {
        sandbox.hook("goal-pin").session(id).client(client).ran(&format!("echo goal: of {id}"))
    };
    let show = sandbox.hook("goal-pin").args(["--show"]);
    assert_eq!(show.run().assert_says("no session is live").code, 1);
    pin("cleared", &clients[0]);
    pin("first", &clients[0]);
    show.run().assert_says("Goal: of first");
    pin("second", &clients[1]);
    assert_eq!(show.run().assert_says("several sessions fit").assert_says("second").code, 1);
    show.clone().env("CLAUDE_CODE_SESSION_ID", "second").run().assert_says("Goal: of second");
    sandbox.transcript_of("second").title("old").title("billing");
    show.args(["--session", "billing"]).run().assert_says("Goal: of second");
}

#[test]
fn the_state_of_a_session_expires_after_two_weeks() {
    let sandbox = Sandbox::new();
    let folder = |id| sandbox.path("~/.local/state/tenter/sessions").join(id);
    for (id, days) in [("recent", 13), ("old", 15), ("new", 0)] {
        sandbox.hook("goal-pin").session(id).ran("echo goal: one").assert_silent();
        folder(id).read_dir().unwrap().for_each(|it| age_file(&it.unwrap().path(), days));
        age_file(&folder(id), days);
    }
    assert_eq!(["recent", "old"].map(|id| folder(id).exists()), [true, false]);
}

#[test]
fn a_manual_flag_does_not_wait_on_stdin() {
    let sandbox = Sandbox::new();
    for name in ["goal-pin", "open-question", "auto-mode"] {
        let mut show = sandbox.hook(name).args(["--show", "--session", "a"]).command();
        let mut child = show.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        let _held_open = child.stdin.take();
        assert!(child.wait().unwrap().success(), "{name}");
    }
}
