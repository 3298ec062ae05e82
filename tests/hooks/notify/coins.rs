use serde_json::{Value, json};
use tenter_testkit::{Answer, Program, Sandbox, Tmux, together, wait_until};

use super::{alone, calls, stand_in};

const BANK: &str = "~/.local/state/tenter/coins.jsonl";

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
    sandbox.stored(BANK)["lifetime"]["coins"].clone()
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
    together(12, |n| turn(sandbox, hook, &n.to_string(), n as u64 + 1).assert_silent());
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

#[test]
fn the_watcher_opens_beside_the_session_redraws_and_stays_closed() {
    let sandbox = Sandbox::new();
    let Some(tmux) = Tmux::start(&sandbox, "tmux", "cat") else { return };
    // tmux must take the folder's name as it is: no format, and no end of its command.
    sandbox.sh("mkdir -p ~/.local/state/tenter; ln -s .local/state/tenter ~/'#S x;'");
    let hook = tmux
        .inside("%0", sandbox.hook("coin-rain"))
        .env("TENTER_STATE_DIR", sandbox.path("~/#S x;"));
    let (panes, screen) =
        (|| tmux.run("list-panes -F #{pane_active}"), || tmux.run("capture-pane -p -t %1"));

    turn(&sandbox, &hook, "first", 144).assert_silent();
    wait_until(|| screen().contains("144 coins") && screen().matches('●').count() == 4);
    // With the time of the opening forgotten, only the lock can show that there is a watcher.
    let mut bank = sandbox.stored(BANK);
    bank["opened"] = "2020-01-01T00:00:00Z".into();
    sandbox.write("~/bank", bank.to_string());
    std::fs::rename(sandbox.path("~/bank"), sandbox.path(BANK)).unwrap();
    turn(&sandbox, &hook, "second", 50_000).assert_silent();
    wait_until(|| screen().contains("50,144 coins") && screen().matches('●').count() == 30);
    assert_eq!(panes(), "1\n0");

    tmux.run("kill-pane -t %1");
    for session in ["first", "second"] {
        turn(&sandbox, &hook, session, 1).assert_silent();
    }
    assert_eq!(panes(), "1");
}

#[test]
fn a_terminal_is_opened_only_with_a_display_and_in_its_own_syntax() {
    for (terminal, flag) in [("xterm", "-e"), ("xfce4-terminal", "-x"), ("gnome-terminal", "--")] {
        let sandbox = Sandbox::new();
        stand_in(&sandbox, terminal, "");
        let hook = alone(&sandbox, "coin-rain").env("TERMINAL", terminal);
        turn(&sandbox, &hook.clone().env("DISPLAY", ":9"), "a", 5).assert_silent();
        assert!(calls(&sandbox, 1)[0].starts_with(&format!("{terminal} <{flag}><env>")));
        sandbox.sh(&format!("rm {BANK}"));
        turn(&sandbox, &hook, "b", 5).assert_says("To see the coins fall");
    }
}

#[test]
fn the_mute_switch_covers_the_coins_and_pw_play_reads_its_volume_in_any_locale() {
    let config = "[coin-rain]\nwindow = false\nsounds_dir = '~/sounds'";
    let sandbox =
        Sandbox::new().file("~/.claude/tenter.toml", config).file("~/sounds/muted.ogg", "");
    stand_in(&sandbox, "pw-play", "echo $LC_ALL >> ~/calls");
    let hook = alone(&sandbox, "coin-rain").env("LC_ALL", "de_DE.UTF-8");
    sandbox.tenter(&["say", "--mute"]);
    turn(&sandbox, &hook, "s", 1).assert_silent();
    sandbox.sh("mv ~/sounds/muted.ogg ~/sounds/heard.ogg; tenter say --unmute");
    turn(&sandbox, &hook, "s", 2).assert_silent();
    let calls = calls(&sandbox, 2);
    assert!(
        calls[0].contains("<--volume=0.5>") && calls[0].ends_with("heard.ogg>") && calls[1] == "C",
        "{calls:?}"
    );
}
