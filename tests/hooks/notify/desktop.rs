use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};
use tenter_testkit::{Answer, Program, Sandbox, skip, tool, workspace};

use super::{alone, calls, stand_in, token};

const HOOK: &str = "desktop-notify";

fn request(hook: &Program, message: &str) -> Answer {
    hook.event(
        "Notification",
        json!({"notification_type": "permission_prompt", "message": message}),
    )
}

fn sequence(answer: &Answer) -> String {
    answer.json()["terminalSequence"].as_str().unwrap_or_default().into()
}

#[test]
fn each_occasion_reaches_the_terminal_when_there_is_no_notifier() {
    let sandbox = Sandbox::new();
    let hook = alone(&sandbox, HOOK);
    let prompted =
        |time: &str| json!({"type": "user", "timestamp": time, "message": {"content": "Go."}});
    sandbox.transcript().title("login").row(prompted("2020-01-01T00:00:00Z"));
    let answers = [
        request(&hook, "Claude needs your permission"),
        hook.stop("## Done\nI **fixed** `a.rs`. It was hard."),
        hook.event("StopFailure", json!({"error": "rate_limit"})),
        hook.event("SessionEnd", json!({"reason": "other"})),
    ];
    let bodies = [
        "Claude needs your permission",
        "I fixed a.rs.",
        "The turn failed: rate_limit",
        "The session has ended.",
    ];
    assert_eq!(
        answers.each_ref().map(sequence),
        bodies.map(|it| format!("\x1b]9;project: login: {it}\x07"))
    );

    hook.event("Notification", json!({"notification_type": "auth_success", "message": "In"}))
        .assert_silent();
    hook.event("SessionEnd", json!({"reason": "clear"})).assert_silent();
    request(&hook.clone().headless(), "Allow?").assert_silent();
    sandbox.transcript().row(prompted("2999-01-01T00:00:00Z"));
    hook.stop("A short turn.").assert_silent();
    for config in ["events = ['Stop']", "shadow = true"] {
        sandbox.write("~/.claude/tenter.toml", format!("[desktop-notify]\n{config}"));
        request(&hook, "Allow?").assert_silent();
    }
}

#[test]
fn text_cannot_break_out_of_the_sequence_and_is_redacted() {
    let sandbox = Sandbox::new();
    let sent = |term| {
        sequence(&request(&alone(&sandbox, HOOK).env("TERM", term), "a;b\x07\x1b]52\u{9c}\nc"))
    };
    assert_eq!(sent("xterm-ghostty"), "\x1b]777;notify;project;a,b]52 c\x07");
    assert_eq!(sent("xterm-kitty"), "\x1b]99;;project: a,b]52 c\x07");
    assert!(!request(&alone(&sandbox, HOOK), &token()).stdout.contains(&token()[4..]));
}

#[test]
fn a_slow_notifier_is_not_waited_for_and_gets_its_text_as_operands() {
    let sandbox =
        Sandbox::new().file("~/.claude/tenter.toml", "[desktop-notify]\ncommand = ['own', '-x']");
    stand_in(
        &sandbox,
        "own",
        "for n in {1..600}; do [ -e ~/go ] || sleep 0.1; done; echo end >> ~/calls",
    );
    request(&alone(&sandbox, HOOK), "-rf $(touch pwned)").assert_silent();
    assert_eq!(calls(&sandbox, 1), ["own <-x><project><\u{2010}rf $(touch pwned)>"]);
    sandbox.write("~/go", "");
    calls(&sandbox, 2);
}

struct Service(Child);

impl Service {
    fn start(program: Program) -> (Self, impl Iterator<Item = String> + use<>) {
        let mut child = program.command().stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        (Self(child), lines)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn the_real_notifiers_deliver_the_text_unchanged_on_a_private_bus() {
    let [Some(daemon), Some(notify_send), Some(gdbus)] =
        ["dbus-daemon", "notify-send", "gdbus"].map(tool)
    else {
        return;
    };
    let sandbox = Sandbox::new();
    let address = format!("unix:path={}", sandbox.path("~/bus").display());
    let policy = r#"<policy context="default"><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy>"#;
    sandbox.write("bus.conf", format!("<busconfig><listen>{address}</listen>{policy}</busconfig>"));
    let (_bus, mut started) =
        Service::start(sandbox.program(daemon).args(["--config-file=bus.conf", "--print-address"]));
    started.next().unwrap();
    let script = workspace().join("tests/hooks/notify/notifications.py");
    let python = sandbox
        .program("/usr/bin/python3")
        .args([script])
        .env("DBUS_SESSION_BUS_ADDRESS", &address);
    let (_service, mut shown) = Service::start(python);
    if shown.next().is_none() {
        return skip("python3-gi is not installed");
    }

    sandbox.transcript().title("-u <b>");
    let hook = alone(&sandbox, HOOK).env("DBUS_SESSION_BUS_ADDRESS", &address);
    std::fs::create_dir(sandbox.path("~/bin")).unwrap();
    for notifier in [gdbus, notify_send] {
        std::os::unix::fs::symlink(
            &notifier,
            sandbox.path("~/bin").join(notifier.file_name().unwrap()),
        )
        .unwrap();
        request(&hook, r#"--icon <a href="x">é</a> & C:\new 'q'"#).assert_silent();
        let call: Value = serde_json::from_str(&shown.next().unwrap()).unwrap();
        assert_eq!(
            call,
            json!(["project: -u <b>", r#"--icon &lt;a href="x"&gt;é&lt;/a&gt; &amp; C:\new 'q'"#])
        );
    }
    assert!(sequence(&request(&hook.env("SSH_CONNECTION", "a"), "Allow?")).contains("Allow?"));
}

#[test]
fn a_broken_setting_is_not_reported_where_nobody_would_see_it() {
    let sandbox = Sandbox::new().file("~/.claude/tenter.toml", "[desktop-notify]\nevnts = []");
    let hook = alone(&sandbox, HOOK);
    assert!(hook.event("StopFailure", json!({})).json()["systemMessage"].is_null());
    hook.stop("Done.").assert_says("Did you mean `events`?");
}
