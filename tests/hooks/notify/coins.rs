use serde_json::{Value, json};
use tenter_testkit::{Answer, Program, Sandbox, wait_until};

use super::{alone, calls, real, stand_in};

const BANK: &str = "~/.local/state/tenter/coins.json";

fn message(id: &str, output: u64) -> Value {
    let usage =
        json!({"input_tokens": 10, "cache_read_input_tokens": 1000, "output_tokens": output});
    json!({"type": "assistant", "message": {"id": id, "content": "Done.", "usage": usage}})
}

fn turn(sandbox: &Sandbox, hook: &Program, session: &str, output: u64) -> Answer {
    sandbox.transcript_of(session).prompt("Go.").row(message(&output.to_string(), output));
    hook.clone().session(session).stop("Done.")
}

fn lifetime(sandbox: &Sandbox) -> Value {
    serde_json::from_str::<Value>(&sandbox.read(BANK)).unwrap()["lifetime"]["coins"].clone()
}

#[test]
fn each_message_of_the_turn_pays_once() {
    let sandbox = Sandbox::new();
    let (hook, transcript) = (alone(&sandbox, "coin-rain"), sandbox.transcript());
    transcript.prompt("Before the hook.").row(message("old", 999)).prompt("Go.");
    transcript
        .row(message("a", 5))
        .row(message("a", 100))
        .result("t", "", false)
        .row(message("b", 1200));
    hook.clone().headless().stop("Done.").assert_silent();
    hook.stop("Done.").assert_says("notice [coin-rain] To see the coins fall, run: ");
    hook.stop("Done.").assert_silent();
    assert_eq!(lifetime(&sandbox), 1300);
    transcript.row(message("b", 1200));
    turn(&sandbox, &hook, "session-1", 7).assert_silent();
    insta::assert_snapshot!(sandbox.tenter(&["coins"]).stdout, @r"
    Last turn (project)
                  7 coins
              1,010 tokens in
    Lifetime
              1,307 coins
              3,030 tokens in
    ");
}

#[test]
fn concurrent_sessions_lose_nothing_and_open_one_window() {
    let config = "[coin-rain]\nwindow_command = ['term', '-e']";
    let sandbox = &Sandbox::new().file("~/.claude/tenter.toml", config);
    stand_in(sandbox, "term", "");
    let hook = &alone(sandbox, "coin-rain");
    std::thread::scope(|scope| {
        for session in 1..=12 {
            scope.spawn(move || turn(sandbox, hook, &session.to_string(), session).assert_silent());
        }
    });
    assert_eq!(lifetime(sandbox), 78);
    assert!(matches!(&*calls(sandbox, 1), [only] if only.ends_with("/tenter><coins><--watch>")));
}

#[test]
fn a_corrupt_bank_is_set_aside_and_the_turn_is_paid_later() {
    let config = "[coin-rain]\nwindow = false\nsounds_dir = '~/sounds'";
    let sandbox = Sandbox::new().file(BANK, "{torn").file("~/.claude/tenter.toml", config);
    let sandbox = sandbox.file("~/sounds/notes.txt", "").file("~/sounds/clink.ogg", "");
    stand_in(&sandbox, "pw-play", "");
    let hook = alone(&sandbox, "coin-rain");
    turn(&sandbox, &hook, "s", 40).assert_says("set aside");
    turn(&sandbox, &hook, "s", 2).assert_silent();
    assert_eq!(
        (lifetime(&sandbox), sandbox.read(format!("{BANK}.corrupt"))),
        (json!(42), "{torn".into())
    );
    assert!(calls(&sandbox, 1)[0].ends_with("/clink.ogg>"));
}

/// A server of its own, which ends with the test.
struct Tmux<'a>(Program<'a>);

impl Tmux<'_> {
    fn run(&self, args: &str) -> String {
        self.0.clone().args(args.split(' ')).run().stdout
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.run("kill-server");
    }
}

#[test]
fn the_watcher_opens_beside_the_session_redraws_and_stays_closed() {
    let Some(program) = real("tmux") else { return };
    let sandbox = Sandbox::new();
    let socket = sandbox.path("~/tmux").display().to_string();
    let tmux = Tmux(sandbox.program(program).args(["-u", "-f", "/dev/null", "-S", &socket]));
    tmux.run("new-session -d -x 100 -y 20 sleep 300");
    let hook =
        sandbox.hook("coin-rain").env("TMUX", format!("{socket},0,0")).env("TMUX_PANE", "%0");
    let (panes, screen) =
        (|| tmux.run("list-panes -F #{pane_active}"), || tmux.run("capture-pane -p -t %1"));

    turn(&sandbox, &hook, "first", 144).assert_silent();
    wait_until(|| screen().contains("144 coins") && screen().matches('●').count() == 4);
    // With the time of the opening forgotten, only the lock can show that there is a watcher.
    let mut bank: Value = serde_json::from_str(&sandbox.read(BANK)).unwrap();
    bank["opened"] = "2020-01-01T00:00:00Z".into();
    sandbox.write("~/bank", bank.to_string());
    std::fs::rename(sandbox.path("~/bank"), sandbox.path(BANK)).unwrap();
    turn(&sandbox, &hook, "second", 50_000).assert_silent();
    wait_until(|| screen().contains("50,144 coins") && screen().matches('●').count() == 30);
    assert_eq!(panes(), "1\n0\n");

    tmux.run("kill-pane -t %1");
    for session in ["first", "second"] {
        turn(&sandbox, &hook, session, 1).assert_silent();
    }
    assert_eq!(panes(), "1\n");
}
