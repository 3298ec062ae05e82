use serde_json::{Value, json};
use tenter_testkit::{ClientProcess, Program, Sandbox};

use super::{alone, calls, stand_in, token};

const QUEUE: &str = "~/.local/state/tenter/voice-queue";

fn entry(sandbox: &Sandbox) -> Value {
    let text = std::fs::read_to_string(sandbox.path(format!("{QUEUE}/session-1.json")));
    text.map_or(Value::Null, |text| serde_json::from_str(&text).unwrap())
}

fn notify(hook: &Program, kind: Option<&str>, message: &str) {
    hook.event("Notification", json!({"notification_type": kind, "message": message}))
        .assert_silent();
}

#[test]
fn a_finished_turn_is_published_until_the_next_prompt() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("voice-queue");
    hook.clone().headless().stop("Done.").assert_silent();
    assert!(entry(&sandbox).is_null());
    hook.clone()
        .args(["stop"])
        .stop(&format!("{}\n{}\n\nAll done.", "é".repeat(500), token()))
        .assert_silent();
    let published = entry(&sandbox);
    let text = published["text"].as_str().unwrap();
    assert!(
        text.chars().count() == 400
            && text.ends_with(" All done.")
            && !text.contains(&token()[4..])
    );
    let ts = published["ts"].as_u64().unwrap();
    let expected = json!({"version": 1, "session": "session-1", "project": "project", "kind": "finished", "text": text, "ts": ts});
    assert_eq!(published, expected);

    notify(&hook, Some("idle_prompt"), "Claude is waiting for your input");
    assert_eq!(entry(&sandbox), expected);
    hook.args(["prompt"]).prompt("Next.").assert_silent();
    assert!(entry(&sandbox).is_null());
}

#[test]
fn the_kind_comes_from_the_type_and_else_from_the_text() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("voice-queue");
    for (kind, message, published) in [
        (Some("permission_prompt"), "Claude is waiting for your input", Some("permission")),
        (Some("permission_prompt"), "Claude Code needs your approval for the plan", Some("menu")),
        (Some("elicitation_dialog"), "Pick one", Some("menu")),
        (Some("idle_prompt"), "permission", Some("waiting")),
        (Some("quota_auto_resume_stale"), "Press Enter", Some("waiting")),
        (Some("quota_auto_resume_fired"), "Going on", None),
        (Some("auth_success"), "You have permission", None),
        (None, "Claude needs your permission to use Bash", Some("permission")),
        (None, "Claude is waiting for your input", Some("waiting")),
        (None, "An update is ready", None),
    ] {
        hook.prompt("Next.");
        notify(&hook, kind, message);
        assert_eq!(entry(&sandbox)["kind"].as_str(), published, "{kind:?} {message}");
    }
}

#[test]
fn a_question_is_a_menu_although_the_client_calls_it_a_permission() {
    let sandbox = Sandbox::new();
    let kind = || {
        notify(
            &sandbox.hook("voice-queue"),
            Some("permission_prompt"),
            "Claude needs your permission",
        );
        entry(&sandbox)["kind"].clone()
    };
    let transcript = sandbox.transcript();
    transcript.call("m", "1", "Bash", json!({})).call("m", "2", "AskUserQuestion", json!({}));
    assert_eq!(kind(), "permission");
    transcript.result("1", "", false);
    assert_eq!(kind(), "menu");
    transcript.result("2", "", false);
    assert_eq!(kind(), "permission");
    transcript.call("next", "3", "ExitPlanMode", json!({}));
    assert_eq!(kind(), "menu");
}

#[test]
fn files_appear_whole_and_only_in_the_folder() {
    let sandbox = Sandbox::new()
        .file("~/.claude/tenter.toml", "[voice-queue]\ndir = '~/a/queue'\nmax_chars = 99999");
    let hook = sandbox.hook("voice-queue").session("../escape");
    hook.stop("Done.");
    let file = sandbox.sh("find ~/a -type f");
    assert!(file.lines().count() == 1 && file.contains("/a/queue/"), "{file}");
    std::thread::scope(|scope| {
        let writer =
            scope.spawn(|| (0..10).for_each(|_| hook.stop(&"word ".repeat(9000)).assert_silent()));
        while !writer.is_finished() {
            serde_json::from_str::<Value>(&sandbox.read(file.trim())).unwrap();
        }
    });
}

#[test]
fn the_queue_has_permissions_first_and_drops_what_has_ended_or_moved_on() {
    let sandbox = Sandbox::new().file(format!("{QUEUE}/other.json"), "not ours");
    let [a, b, c, d] = [(); 4].map(|()| ClientProcess::start());
    let of = |session, client| sandbox.hook("voice-queue").session(session).client(client);
    of("a-done", &a).stop("It is `x` ready. Merge it?");
    notify(&of("b-asks", &b), Some("permission_prompt"), "Allow Bash?");
    notify(&of("c-answered", &c), Some("permission_prompt"), "Allow Edit?");
    of("d-ended", &d).stop("Bye.");
    drop(d);
    let later =
        json!({"type": "assistant", "timestamp": "2999-01-01T00:00:00Z", "message": {"id": "m"}});
    sandbox.transcript_of("c-answered").row(later);

    let queue = sandbox.tenter(&["voice", "list", "--json"]).json();
    assert_eq!(
        queue.as_array().unwrap().iter().map(|it| &it["session"]).collect::<Vec<_>>(),
        ["b-asks", "a-done"]
    );
    assert_eq!(sandbox.sh(&format!("ls {QUEUE}")), "a-done.json\nb-asks.json\nother.json\n");
    sandbox.tenter(&["voice", "list"]).assert_says("\npermission  project");
    stand_in(&sandbox, "espeak-ng", "");
    alone(&sandbox, "tenter").args(["voice", "speak"]).run().assert_silent();
    assert!(
        calls(&sandbox, 1)[0]
            .ends_with("> project needs permission. project has finished. It is ready. Merge it?")
    );
}
