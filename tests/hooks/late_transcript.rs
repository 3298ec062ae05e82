//! The Stop hooks while the client has yet to write the end of the turn, or all of it.

use std::time::Duration;

use serde_json::json;
use tenter_testkit::{Answer, Client, Sandbox, together, wait_until};

use crate::nudges::client::keys;

fn begin(sandbox: &Sandbox, turn: &str, prompt: &str) {
    let row = format!(
        r#"{{"promptId":"{turn}","type":"user","timestamp":"2020-01-01T00:00:00Z","message":{{"content":"{prompt}"}}}}"#
    );
    sandbox.transcript().raw(&format!("{row}\n"));
}

fn stop(sandbox: &Sandbox, hook: &str, turn: &str) -> Answer {
    let hook = sandbox.hook(hook).env("PATH", sandbox.path("~/bin"));
    hook.event("Stop", json!({"prompt_id": turn, "last_assistant_message": "Done."}))
}

/// The rows arrive a moment after the Stop. On a busy machine that can be too late, so it is tried again.
fn in_the_end(
    hook: &str,
    before: impl Fn(&Sandbox),
    late: impl Fn(&Sandbox) + Sync,
    holds: impl Fn(&Sandbox, &Answer) -> bool,
) {
    wait_until(|| {
        let sandbox = Sandbox::new();
        before(&sandbox);
        let answers = together(2, |role| {
            if role == 0 {
                return Some(stop(&sandbox, hook, "now"));
            }
            std::thread::sleep(Duration::from_millis(150));
            late(&sandbox);
            sandbox.transcript().text("closing", "Done.");
            None
        });
        holds(&sandbox, answers[0].as_ref().unwrap())
    });
}

#[test]
fn the_turn_before_is_never_taken_for_this_one() {
    for hook in ["status-shape-gate", "desktop-notify"] {
        let sandbox = Sandbox::new();
        begin(&sandbox, "before", "status");
        stop(&sandbox, hook, "now").assert_silent();
        assert_ne!(stop(&sandbox, hook, "before").to_string(), "exit 0\n", "{hook}");
    }
}

#[test]
fn a_prompt_that_arrives_late_is_waited_for() {
    let before = |it: &Sandbox| begin(it, "before", "Port it");
    let late = |it: &Sandbox| begin(it, "now", "status");
    in_the_end("status-shape-gate", before, late, |_, answer| answer.blocks());
    in_the_end("stop-handoff", before, late, |it, _| {
        it.read("~/.local/state/tenter/handoffs/live-session-1.md").contains("- status\n")
    });
}

#[test]
fn a_gate_reads_the_whole_turn_before_it_blocks() {
    let edit = |it: &Sandbox| {
        let input = json!({"file_path": it.path("a.py"), "content": "x"});
        it.transcript().call("m1", "1", "Write", input).result("1", "", false);
    };
    let test = |it: &Sandbox| {
        it.transcript()
            .call("m2", "2", "Bash", json!({"command": "pytest"}))
            .result("2", "", false);
    };
    let check_in = |it: &Sandbox| begin(it, "now", "status");
    let ask = |it: &Sandbox| {
        begin(it, "now", "Fix it");
        it.hook("open-question").prompt("Fix the failing test. Why did it pass?");
    };
    let answer = |it: &Sandbox| _ = it.transcript().text("m1", "Answer: by luck.");
    type Step = fn(&Sandbox);
    let cases: [(_, Step, Step); 3] = [
        ("test-gate", edit, test),
        ("status-shape-gate", check_in, edit),
        ("open-question", ask, answer),
    ];
    for (hook, before, late) in cases {
        in_the_end(hook, before, late, |_, answer| answer.code == 0);
        in_the_end(hook, before, |_| (), |_, answer| answer.blocks());
    }
}

#[test]
fn in_the_real_client_each_quick_turn_is_judged_by_its_own_prompt() {
    let Some(client) = Client::find() else { return };
    let sandbox = Sandbox::new().installed(&["status-shape-gate"]);
    let shaped = |n| format!("Did: {n}\nDoing: b\nNeed: c");
    let mut keys = keys(&[("Hello", "First."), ("status", "Did: 1"), ("Rename it", "Renamed.")]);
    // A check-in that is typed while the model works joins that turn.
    keys.extend([json!({"type": "Wait"}), json!({"sleep": 1}), json!({"type": "status"})]);
    keys.push(json!({"wait": "Did: 2"}));
    let scenario = json!({
        "args": ["--allowedTools", "Bash"],
        "keys": keys,
        "turns": [
            {"text": "First."},
            {"text": "Going well."}, {"text": shaped(1)},
            {"text": "Renamed."},
            {"tool": "Bash", "input": {"command": "sleep 3"}}, {"text": "Fine."}, {"text": shaped(2)},
        ],
    });
    let report = client.play(&sandbox, &scenario, &[]);
    let requests =
        report["requests"].as_array().unwrap().iter().filter(|it| it["script"] == "main");
    let sent_back: Vec<_> =
        requests.map(|it| it["shown"].to_string().contains("only checked in")).collect();
    assert_eq!(sent_back, [false, false, true, false, false, false, true], "{report:#}");
}
