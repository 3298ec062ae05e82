//! What gives each command of the manager something to do, and what shows that it did it.

use std::fs;

use serde_json::json;

use crate::hooks::{MODELS, SPEAKER};
use crate::race::Track;
use crate::site::Site;
use crate::table::Proof::{self, Runs, Says, Writes};

/// As an argument, this stands for what the set-up returned. That is also the standard input.
pub const MADE: &str = "ID";

/// The arguments, what they work on at the usual size, the proof and the set-up.
type Row = (&'static [&'static str], &'static str, Proof, fn(&Site) -> String);

pub fn assert_complete(track: &Track) {
    let help = track.sandbox.tenter(&["--help"]).stdout;
    let listed = help.lines().skip_while(|it| *it != "Commands:").skip(1);
    for command in listed.map_while(|it| it.split_whitespace().next()).filter(|it| *it != "help") {
        assert!(ROWS.iter().any(|row| row.0[0] == command), "{command} has no row in {}", file!());
    }
}

/// Ends a set-up that has no input to give.
fn done(_: &Site) -> String {
    String::new()
}

/// The client's settings, with 100 permissions at the usual size.
fn client_settings(site: &Site) -> String {
    let rules = site.lines(100, "Bash(make step-N)");
    let settings = json!({"permissions": {"allow": rules.lines().collect::<Vec<_>>()}});
    site.sandbox().write("~/.claude/settings.json", format!("{settings:#}"));
    String::new()
}

/// The same with 4 hooks installed, or 40.
fn installed(site: &Site) -> String {
    client_settings(site);
    let others = tenter_hooks::all().filter(|it| !it.on.is_empty() && it.name != "firewall");
    let mut args = vec!["install", "--yes", "firewall"];
    args.extend(others.map(|it| it.name).take(4 * site.scale - 1));
    site.tenter(&args, "");
    String::new()
}

/// A log of 10,000 verdicts at the usual size. Returns the id of the last.
fn verdicts(site: &Site) -> String {
    site.after("firewall", site.bash("git push --force origin main"));
    let log = site.sandbox().read("~/.local/state/tenter/decisions.jsonl");
    site.repeat("decisions.jsonl", 10_000);
    serde_json::from_str::<serde_json::Value>(&log).unwrap()["id"].as_str().unwrap().into()
}

fn project_settings(site: &Site) -> String {
    let allowed = site.lines(20, "'make step-N',");
    done(site.file(".claude/tenter.toml", format!("firewall.allow = [\n{allowed}]\n")))
}

/// 5 kept copies at the usual size, of files that are gone.
fn copies(site: &Site) -> String {
    for file in site.lines(5, ".claude/notes-N.txt").lines() {
        site.sandbox().write(file, site.code());
        site.after("firewall", site.bash(&format!("rm {file}")));
        fs::remove_file(site.sandbox().path(file)).unwrap();
    }
    String::new()
}

fn waiting(site: &Site) -> String {
    for session in site.neighbours().lines(3, "other-N").lines() {
        site.after("voice-queue", site.event("Stop", json!({"session_id": session})));
    }
    String::new()
}

#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    (&["install", "safe", "--yes"], "100 permissions", Writes("hooks/firewall"), client_settings),
    (&["uninstall", "firewall", "--yes"], "4 hooks", Writes("settings.json"), installed),
    (&["list"], "4 hooks", Says("firewall"), installed),
    (&["explain", "firewall"], "4 hooks", Says("tenter undo"), installed),
    (&["add", "Stop", "true", "--yes"], "4 hooks", Writes("settings.json"), installed),
    (&["settings"], "4 hooks", Says("PreToolUse"), installed),
    (&["plugin", "../out"], "the `safe` profile", Writes("hooks.json"), done),
    (&["completions", "bash"], "nothing", Says("complete"), done),
    (&["run", "protect-paths"], "2 KB of code", Says("uv.lock"), |s| s.write("uv.lock", "")),
    (&["scan"], "5,000 files", Says("files"), done),
    (&["check", "git reset --hard"], "5,000 files", Says("src/app.py"), done),
    (&["undo", "--list"], "5 copies", Says("notes-0"), copies),
    (&["undo"], "5 copies", Writes("project/.claude/notes"), copies),
    (&["doctor"], "4 hooks", Says("hooks"), installed),
    (&["replay", "../transcript.jsonl"], "a 2 MB transcript", Says("calls"), done),
    (&["log"], "10,000 verdicts", Says("firewall"), verdicts),
    (&["stats"], "10,000 verdicts", Says("firewall"), verdicts),
    (&["allow", MADE], "10,000 verdicts", Writes("allow"), verdicts),
    (&["snooze", "canary", "1h"], "nothing", Writes("snooze"), done),
    (&["trust", "--yes"], "20 settings", Writes("trust"), project_settings),
    (&["config"], "20 settings", Says("firewall"), project_settings),
    (&["feedback"], "100 verdicts", Says("too many"), |s| {
        done(s.after("feedback-marker", s.prompt(":( too many files")).repeat("feedback.jsonl", 100))
    }),
    (&["say", "--wait"], "a reply", Runs("speak"), |s| s.settings(SPEAKER).reply()),
    (&["coins"], "one turn", Says("coins"), |s| {
        done(s.settings("coin-rain.window = false").after("coin-rain", s.stop()))
    }),
    (&["voice", "list"], "3 sessions", Says("project"), waiting),
    (&["evidence", "run", "--", "cargo", "test"], "1,000 runs", Writes("ledgers"), |s| done(s.ledger())),
    (&["evidence", "list"], "1,000 runs", Says("pytest"), |s| done(s.ledger())),
    (
        &["mutate", "--test", "test_0", "--file", ".claude/sum.py", "--replace", "+", "-", "--", "prove"],
        "1,000 runs", Writes("ledgers"), |s| done(s.ledger().file(".claude/sum.py", "a + b\n")),
    ),
    (&["sessions"], "3 sessions", Says("other-0"), |s| done(s.neighbours())),
    (&["handoff", "list"], "20 handoffs", Says("earlier"), |s| done(s.handoffs())),
    (&["statusline"], "a session with a goal", Says("Rename"), |s| {
        s.after("goal-pin", s.ran("echo 'goal: Rename the counter'", "")).near_limit().status()
    }),
    (&["referee", "pause", "other-0"], "3 sessions", Writes("other-0"), |s| done(s.neighbours())),
    (&["research", "on"], "nothing", Writes("research-only.flag"), done),
    (&["offload"], "a request", Says("[P2]"), |s| s.settings(MODELS).request()),
];
