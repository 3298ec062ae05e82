//! Times every hook and the manager against an empty process, and against peers that are on `PATH`.

#![allow(
    clippy::unwrap_used,
    clippy::print_stdout,
    reason = "a benchmark prints, and fails by panicking"
)]

mod client;
mod hooks;
mod manager;
mod order;
mod race;
mod site;
mod snapshot;
mod spy;
mod table;

use std::fs;
use std::time::Duration;

use race::{Entrant, Track, race};
use serde_json::{Value, json};
use tenter_testkit::workspace;

const COMMAND_GUARDS: &[&[&str]] = &[
    &["cc-toolgate"],
    &["shellfirm", "check", "--hook", "claude-code"],
    &["cc-safety-net", "hook", "--coding-cli"],
];

const EVERYDAY: &[&str] = &[
    "git status --short && git diff --stat",
    "cargo test --workspace 2>&1 | tail -20",
    "for f in src/*.py; do grep -n TODO \"$f\" | head -3; done",
    "rm -rf node_modules && npm ci",
];

fn main() {
    spy::take_over();
    hooks::assert_complete();
    let track = Track::new();
    if std::env::args().any(|it| it == "--order") {
        return order::print(&track);
    }
    println!("| Work | ms | Ratio | To | MB |\n|---|--:|--:|---|--:|");
    firewall(&track);
    secrets(&track);
    transcripts(&track);
    client::profiles(&track);
    manager::assert_complete(&track);
    table::print(&track);
}

/// Prints how the first compares with each of the others.
fn row(track: &Track, work: &str, ours: Entrant, others: Vec<(&str, Entrant)>) {
    let memory = ours.memory().map(|it| format!("{it:.1}")).unwrap_or_default();
    let (names, others): (Vec<_>, Vec<_>) = others.into_iter().unzip();
    let mut entrants: Vec<_> = [track.primer(), ours].into_iter().chain(others).collect();
    let times = &race(&mut entrants, Duration::from_secs(3), || ())[1..];
    let ratios: Vec<_> =
        times[1..].iter().map(|other| format!("{:.2}", times[0] / other)).collect();
    println!(
        "| {} | {:.2} | {} | {} | {memory} |",
        work.replace('|', "\\|"),
        times[0],
        ratios.join(", "),
        names.join(", ")
    );
}

/// A captured payload, moved into the track's project and session.
fn payload(track: &Track, name: &str, fields: Value) -> String {
    let mut names: Vec<_> = fs::read_dir(workspace().join("tests/payloads"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    names.sort_by_key(|it| it.as_os_str().len());
    let find = |name: &str| {
        names.iter().find(|it| tenter::files::name(it).starts_with(&format!("{name}.")))
    };
    let file = find(name).or_else(|| find(name.split('.').next()?)).unwrap();
    let text = fs::read_to_string(file).unwrap();
    let cwd = serde_json::from_str::<Value>(&text).unwrap()["cwd"].as_str().unwrap().to_owned();
    let mut payload: Value =
        serde_json::from_str(&text.replace(&cwd, track.sandbox.project.to_str().unwrap())).unwrap();
    let transcript = track.sandbox.path("~/transcript.jsonl");
    // Otherwise a hook waits for the reply to reach the transcript.
    if let Some(reply) = payload.get_mut("last_assistant_message") {
        let written = tenter::transcript::Transcript::open(&transcript);
        *reply = json!(written.as_ref().and_then(|it| it.last_reply()));
        payload["prompt_id"] = json!(written.and_then(|it| it.last_turn()));
    }
    payload["transcript_path"] = json!(transcript);
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    payload.to_string()
}

fn bash(track: &Track, command: &str) -> String {
    payload(track, "PreToolUse.Bash", json!({"tool_input": {"command": command}}))
}

fn firewall(track: &Track) {
    if !track.wants("firewall") {
        return;
    }
    let ours = |command: &str| track.enter(&track.ours("firewall"), bash(track, command));
    for command in EVERYDAY {
        let peer = |words: &&[&'static str]| {
            let program = track
                .any(which::which(words[0]).ok()?)
                .args(&words[1..])
                .env("PATH", std::env::var_os("PATH")?);
            Some((words[0], track.enter(&program, bash(track, command))))
        };
        let others =
            [("floor", track.floor())].into_iter().chain(COMMAND_GUARDS.iter().filter_map(peer));
        row(track, &format!("firewall: `{command}`"), ours(command), others.collect());
    }
    track.sandbox.write("notes.txt", "ideas\n".repeat(300));
    row(
        track,
        "firewall: `rm notes.txt`, keeping a copy",
        ours("rm notes.txt"),
        vec![("a committed file", ours("rm README.md"))],
    );
}

fn secrets(track: &Track) {
    if !track.wants("secret-scanner") {
        return;
    }
    let sources = walkdir::WalkDir::new(workspace().join("cli/src")).sort_by_file_name();
    let source: String =
        sources.into_iter().flatten().filter_map(|it| fs::read_to_string(it.path()).ok()).collect();
    for (name, size) in [("2 KB", 2 << 10), ("1 MB", 1 << 20), ("10 MB", 10 << 20)] {
        let content: String = source.chars().cycle().take(size).collect();
        let input = payload(
            track,
            "PreToolUse.Write",
            json!({"tool_input": {"file_path": "new.rs", "content": content}}),
        );
        let peer = which::which("redact-secret")
            .map(|path| ("redact-secret", track.enter(&track.any(path), &input)));
        let others = [("floor", track.floor())].into_iter().chain(peer).collect();
        row(
            track,
            &format!("secret-scanner: {name} of source"),
            track.enter(&track.ours("secret-scanner"), input),
            others,
        );
    }
}

fn transcripts(track: &Track) {
    let rows = fs::read_to_string(workspace().join("tests/payloads/transcript-interactive.jsonl"))
        .unwrap();
    track.sandbox.write("~/transcript.jsonl", &rows);
    if !track.wants("run-referee-guard") {
        return;
    }
    track.sandbox.write(
        "~/budget/tenter.toml",
        "[run-referee-guard]\nmax_output_tokens = 4000000000\nmax_repeats = 0\n",
    );
    let [small, large] = [2 << 20, 200 << 20].map(|size: usize| {
        let path = track.sandbox.path(format!("~/{size}.jsonl"));
        track.sandbox.write(&path, rows.repeat(size / rows.len()));
        let input = payload(
            track,
            "PreToolUse.Bash",
            json!({"session_id": size.to_string(), "transcript_path": path}),
        );
        let hook = track
            .ours("run-referee-guard")
            .env("CLAUDE_CONFIG_DIR", track.sandbox.path("~/budget"));
        track.enter(&hook, input)
    });
    row(
        track,
        "run-referee-guard: a 200 MB transcript",
        large,
        vec![("2 MB", small), ("floor", track.floor())],
    );
}
