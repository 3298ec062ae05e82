//! What puts each hook on its working path, and what shows that it was there.

use serde_json::json;

use crate::site::{Site, without_past};
use crate::table::Proof::{Runs, Says, Writes};
use crate::table::{IDLE, Row, Target, WITH_STATE};

pub const MODELS: &str = "reviewer.command = ['model']\ngateway.command = ['model']\n";
pub const SPEAKER: &str = "audio.command = ['speak']\n";
const APP: &str = "src/app.py";
const COMMIT: &str = "git commit -m 'feat: add the steps'";
const MOCKUP: &str = "Does the settings page match the mockup?";

pub fn rows() -> impl Iterator<Item = &'static Row> {
    [GUARDS, LIFECYCLE, QUALITY, EVIDENCE, NUDGES, NOTIFY].into_iter().flatten()
}

pub fn assert_complete() {
    for hook in tenter_hooks::all() {
        assert!(rows().any(|row| row.0 == hook.name), "{} has no row in {}", hook.name, file!());
    }
}

/// The arguments of a hook that the user wires.
pub fn args(hook: &str) -> &'static [&'static str] {
    if hook == "shell-hook" { &["--on-command", "git commit", "echo \"$TOOL_NAME\""] } else { &[] }
}

/// For a hook that is idle and for one at work, where what it is seen to do does not decide.
pub fn targets(hook: &str) -> (Target, Target) {
    match hook {
        // It looks every prompt up in its index.
        "vault-recall" => (WITH_STATE, WITH_STATE),
        // Keeping a copy may add a millisecond.
        "firewall" => (IDLE, Target::Git(1.0)),
        "plan-gate" => (IDLE, Target::Like(&["ls-files", "--cached", "--others", "*.md"])),
        "pr-claim-gate" => (IDLE, Target::Adds(20.0)),
        _ => (IDLE, WITH_STATE),
    }
}

fn pull_request(site: &Site, opening: &str) -> String {
    site.bash(&format!("gh pr create --title Steps --body '{opening}\n\n{}'", site.reply()))
}

/// A turn of 10 calls at the usual size, after one that the hook has seen.
fn worked(site: &Site, hook: &str, command: &str) -> String {
    site.after(hook, site.stop());
    let edit =
        json!({"file_path": site.sandbox().path(APP), "old_string": "80", "new_string": "81"});
    let mut calls = vec![("Edit", edit); 10 * site.scale];
    calls.push(("Bash", json!({"command": command})));
    site.turn_with(&site.request(), &calls, &site.reply()).stop()
}

fn first_prompt(site: &Site, opening: &str) -> String {
    without_past(&site.long_prompt(opening))
}

fn daydreaming(site: &Site) -> &Site {
    site.notes().settings("[daydream]\nnotes = ['~/notes']\nidle_minutes = 0\ncommand = ['model']")
}

#[rustfmt::skip]
const GUARDS: &[Row] = &[
    ("branch-guard", "a first edit, beside other sessions", Says("topic"), |s| s.neighbours().write(APP, "")),
    ("explainer-gate", "blocks a first edit", Says("Explainer:"), |s| s.announced().write(APP, "")),
    ("firewall", "a discard, keeping a copy", Runs("status"), |s| {
        s.file("notes.txt", "Ideas\n").after("firewall", s.bash("rm notes.txt")).bash("git reset --hard")
    }),
    ("secret-scanner", "blocks a write", Says("block"), |s| {
        let token = tenter::text::digest("one") + &tenter::text::digest("two") + &tenter::text::digest("3");
        s.write("src/pay.py", &format!("token = 'ghp_{token:.36}'"))
    }),
    ("paste-guard", "stops a card number", Says("card"), |s| s.long_prompt("Refund 4012 8888 8888 1881.")),
    ("audit-log", "records a prompt", Writes("audit"), |s| {
        s.after("audit-log", s.prompt("Hello")).prompt(&s.request())
    }),
    ("env-guard", "blocks a commit of `.env`", Says(".env"), |s| {
        s.file(".env", "PORT=80\n").bash(&format!("git add . && {COMMIT}"))
    }),
    ("pre-commit-guard", "blocks a breakpoint", Says("breakpoint"), |s| {
        s.file("src/new.py", s.code() + "breakpoint()\n").bash(&format!("git add . && {COMMIT}"))
    }),
    ("commit-message-check", "blocks a subject", Says("block"), |s| {
        s.bash(&format!("git commit -m 'Fixed things\n\n{}'", s.reply()))
    }),
    ("prose-guard", "finds a dash", Says("dash"), |s| {
        s.file("notes.md", s.reply().repeat(5) + "Fast \u{2014} and small.\n").wrote("notes.md")
    }),
    ("protect-paths", "blocks a lockfile's edit", Says("uv.lock"), |s| s.write("uv.lock", "")),
    ("no-new-dep", "names a new package", Says("requests"), |s| {
        let (file, old) = ("requirements.txt", s.lines(30, "package-N==1.0"));
        s.file(file, &old).call("Write", json!({"file_path": file, "content": old + "requests\n"}))
    }),
    ("research-only-guard", "blocks a command", Says("block"), |s| {
        s.tenter(&["research", "on"], "");
        s.bash(&(s.lines(1, "grep -n step_N src/app.py | head") + "touch notes.txt"))
    }),
    ("hook-edit-smoke", "checks a script", Runs("-n"), |s| {
        let file = "~/.claude/hooks/check.sh";
        s.file(file, format!("#!/usr/bin/env bash\n{}", s.lines(50, "echo step N"))).wrote(file)
    }),
    ("require-agent-model", "blocks a spawn", Says("model"), |s| {
        s.call("Agent", json!({"prompt": s.request(), "subagent_type": "Explore"}))
    }),
    ("run-referee-guard", "counts a call", Writes("referee"), |s| {
        s.after("run-referee-guard", s.bash("ls")).write(APP, "")
    }),
    ("worktree-gate", "blocks a second file", Says("worktree"), |s| {
        s.after("worktree-gate", s.ordinary("PreToolUse.Edit")).write(APP, "")
    }),
];

#[rustfmt::skip]
const LIFECYCLE: &[Row] = &[
    ("sessionstart-handoff", "loads one of 20 handoffs", Says("Rename the counter"), |s| s.handoffs().start()),
    ("stop-handoff", "saves a turn", Writes("live-"), |s| worked(s, "stop-handoff", "ls")),
    ("precompact-handoff", "a first snapshot", Writes("compact-"), |s| {
        s.after("stop-handoff", s.stop()).ordinary("PreCompact")
    }),
    ("reboot-stamp", "stamps a handoff", Says("identity block"), |s| {
        let file = "~/.local/state/tenter/handoffs/reboot-steps.md";
        s.after("stop-handoff", s.stop()).file(file, s.reply().repeat(5)).wrote(file)
    }),
    ("goal-pin", "pins a goal", Writes("goal"), |s| first_prompt(s, "Move the importer.")),
    ("restate-gate", "asks for a restatement", Says("asked-for"), |s| first_prompt(s, "Add retries.")),
    ("open-question", "pins a question", Says("Answer:"), |s| s.long_prompt("Why was it passing before?")),
    ("push-sweep", "finds a commit", Says("Only on this machine"), Site::stop),
    ("session-load-guard", "lists the sessions", Says("sessions are open"), |s| s.neighbours().start()),
    ("tmux-map", "finds the pane", Runs("list-panes"), |s| s.neighbours().start()),
    ("tmux-name-sync", "renames a session", Runs("rename-session"), |s| {
        s.neighbours().after("tmux-name-sync", s.prompt("Hello")).sandbox().transcript().title("steps");
        s.prompt(&s.request())
    }),
    ("session-start-check", "describes the project", Says("python3 3.13"), Site::start),
    ("daydream", "starts a pass", Runs("model"), |s| daydreaming(s).stop()),
    ("daydream-surface", "shows a pass", Says("While you were away"), |s| {
        daydreaming(s).after("daydream", s.stop()).start()
    }),
    ("vault-recall", "finds one of 100 notes", Says("postgres-replica"), |s| {
        s.notes().settings("vault-recall.dirs = ['~/notes']").after("vault-recall", s.prompt(&s.request()));
        s.long_prompt("How did we set up the Postgres replica?")
    }),
];

#[rustfmt::skip]
const QUALITY: &[Row] = &[
    ("auto-simplify", "reviews a commit", Says("[P2]"), |s| s.settings(MODELS).bash(COMMIT)),
    ("codex-prepush-review", "reviews a push", Says("[P2]"), |s| s.settings(MODELS).bash("git push origin topic")),
    ("matcha-offload-gate", "sends a task elsewhere", Says("offload"), |s| {
        s.settings(MODELS).near_limit().call("Agent", json!({"prompt": s.request(), "model": "haiku"}))
    }),
    ("matcha-review", "starts a review", Runs("model"), |s| s.settings(MODELS).stop()),
    ("plan-gate", "looks for a plan", Says("No plan"), |s| s.announced().write(APP, "")),
    ("push-gate", "finds a commit", Says("not on any remote"), |s| worked(s, "push-gate", COMMIT)),
    ("ts-check", "reports an error", Says("name-defined"), |s| s.wrote(APP)),
    ("build-check", "builds", Runs("python3"), |s| s.wrote(APP)),
    ("lint-check", "reports a finding", Says("F821"), |s| s.wrote(APP)),
    ("lint-check", "lints before an edit", Runs("clippy"), |s| {
        s.file("Cargo.toml", "[package]\nname = 'app'\n").file("src/lib.rs", s.lines(100, "fn step_N() {}"));
        s.write("src/lib.rs", "")
    }),
    ("format-check", "checks a file", Runs("ruff format"), |s| s.wrote(APP)),
    ("test-on-save", "reports a failure", Says("test_0"), |s| s.wrote(APP)),
    ("tdd-gate", "finds no test", Says("test_price"), |s| s.write("src/price.py", "")),
    ("precommit-format", "checks a commit", Runs("ruff format"), |s| s.bash(COMMIT)),
    ("verify-gate", "takes a baseline", Runs("pytest"), |s| s.write(APP, "")),
    ("verify-gate", "compares with it", Runs("pytest"), |s| {
        s.after("verify-gate", s.write(APP, "")).file("src/new.py", s.code()).stop()
    }),
    ("shell-hook", "runs a command", Says("Bash"), |s| s.bash(COMMIT)),
    ("test-gate", "finds that nothing ran", Says("run nothing"), |s| worked(s, "test-gate", "ls")),
    ("pre-commit-verify", "refuses a commit", Says("name-defined"), |s| s.ledger().bash(COMMIT)),
];

#[rustfmt::skip]
const EVIDENCE: &[Row] = &[
    ("evidence-recorder", "adds to 1,000 runs", Writes("ledgers"), |s| s.ledger().ran("pytest", "9 passed in 1s")),
    ("leg-scope", "asks for an end", Says("leg-done"), |s| first_prompt(s, "Pick up where we left off.")),
    ("mutation-proof-gate", "searches 1,000 runs", Says("never been seen"), |s| pull_request(s.ledger(), "")),
    ("probe-recorder", "records a probe", Writes("probe"), |s| s.ran("gh api user", "{}")),
    ("probe-gate", "holds an import back", Says("block"), |s| {
        s.after("probe-recorder", s.ran("gh api user", "{}")).write("src/pay.py", "import stripe")
    }),
    ("ui-state-recorder", "records a reading", Writes("ui-state"), |s| {
        let input = json!({"function": "() => document.documentElement.dataset.theme"});
        let tool = "mcp__playwright__browser_evaluate";
        s.event("PostToolUse.mcp", json!({"tool_name": tool, "tool_input": input, "tool_response": "dark"}))
    }),
    ("ui-state-gate", "holds a style back", Says("block"), |s| {
        s.turn(MOCKUP, &s.reply()).after("ui-state-nudge", s.prompt(MOCKUP)).write("theme.css", "")
    }),
    ("pr-claim-gate", "searches 1,000 runs", Says("nothing bears out"), |s| pull_request(s.ledger(), "All 9 tests pass.")),
    ("pr-closing-keyword-guard", "finds an open task", Says("#4"), |s| pull_request(s, "Closes #4")),
    ("pr-prior-round-gate", "finds 5 open findings", Says("with no answer"), |s| {
        let body = s.lines(5, "- H1N: the counter can overflow");
        let review = json!([{"id": 1, "user": {"login": "lee"}, "state": "CHANGES_REQUESTED", "body": body}]);
        s.file("~/reviews.json", format!("{review}\n")).bash("gh pr comment --body 'Ready again.'")
    }),
    ("pr-gate-ack-promote", "remembers an approval", Writes("approved"), |s| {
        let create = "gh pr create --title Steps --body 'All 9 tests pass.'";
        s.after("pr-claim-gate", s.bash(create)).ran(create, "")
    }),
];

#[rustfmt::skip]
const NUDGES: &[Row] = &[
    ("matcha-surface", "delivers a review", Says("[P2]"), |s| {
        s.settings(MODELS).after("matcha-review", s.stop()).prompt(&s.request())
    }),
    ("ui-state-nudge", "gives its note", Says("note"), |s| s.long_prompt(MOCKUP)),
    ("answer-shape-nudge", "gives its note", Says("note"), |s| s.prompt(&s.request())),
    ("auto-mode", "sends the model back", Says("STOPPED"), |s| s.after("auto-mode", s.prompt("auto on")).stop()),
    ("babysitting-nudge", "a third go-ahead", Says("note"), |s| {
        s.after("babysitting-nudge", s.prompt("continue")).after("babysitting-nudge", s.prompt("next"));
        s.prompt("keep going")
    }),
    ("canary", "gives its note", Says("note"), |s| s.prompt(&s.request())),
    ("chrome-ref-first", "a click on a pixel", Says("note"), |s| {
        s.call("mcp__claude-in-chrome__computer", json!({"action": "left_click", "coordinate": [80, 40]}))
    }),
    ("context-threshold-nudge", "passes a threshold", Says("handoff"), |s| s.prompt(&s.request())),
    ("correction-detect", "gives its note", Says("note"), |s| s.long_prompt("That's not what I asked for.")),
    ("factual-guardrail-nudge", "gives its note", Says("note"), |s| s.long_prompt("Fact-check this and cite sources.")),
    ("feedback-marker", "records a verdict", Says("note"), |s| s.long_prompt(":( too many files changed")),
    ("register-gate", "sends a reply back", Says("Rewrite"), |s| {
        s.turn(&s.request(), &(s.reply() + "It works \u{2014} mostly.")).stop()
    }),
    ("search-first-nudge", "gives its note", Says("note"), |s| s.bash("cargo new parser")),
    ("shadcn-nudge", "lists 15 components", Says("dialog"), |s| {
        s.file("components.json", r#"{"style":"default","tailwind":{},"aliases":{"components":"@/components"}}"#);
        s.lines(15, "components/ui/dialog-N.tsx").lines().for_each(|it| _ = s.file(it, ""));
        s.long_prompt("Add a confirmation dialog to the delete button.")
    }),
    ("sofa-nudge", "gives its note", Says("note"), |s| {
        s.file(".mcp.json", r#"{"mcpServers":{"sofa":{"command":"sofa"}}}"#).long_prompt("Why does this crash on start?")
    }),
    ("status-shape-gate", "sends a reply back", Says("Doing"), |s| s.turn("any update?", &s.reply()).stop()),
    ("tldr-mode", "gives its note", Says("note"), |s| s.after("tldr-mode", s.prompt("tldr")).prompt(&s.request())),
];

#[rustfmt::skip]
const NOTIFY: &[Row] = &[
    ("coin-rain", "pays for a turn", Writes("coin"), |s| worked(s.settings("coin-rain.window = false"), "coin-rain", "ls")),
    ("desktop-notify", "notifies", Runs("notify-send"), |s| {
        s.settings("desktop-notify.command = ['notify-send']").after("stop-handoff", s.stop()).ordinary("Notification")
    }),
    ("notify-local-tts", "speaks", Runs("speak"), |s| s.settings(SPEAKER).stop()),
    ("voice-queue", "queues a reply", Writes("voice-queue"), Site::stop),
];
