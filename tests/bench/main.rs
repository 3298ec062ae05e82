//! Times every hook and the manager against an empty process, and against peers that are on `PATH`.

#![allow(
    clippy::unwrap_used,
    clippy::print_stdout,
    reason = "a benchmark prints, and fails by panicking"
)]

mod client;
mod order;
mod race;

use std::fs;

use race::{Entrant, Track, race};
use serde_json::{Value, json};
use tenter::hook::{Hook, Trigger};
use tenter::protocol::Event;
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
    let track = Track::new();
    if std::env::args().any(|it| it == "--order") {
        return order::print(&track);
    }
    println!("| Work | ms | Ratio | To | MB |\n|---|--:|--:|---|--:|");
    firewall(&track);
    secrets(&track);
    transcripts(&track);
    ledger(&track);
    manager(&track);
    client::profiles(&track);
    println!("\n| Hook | Event | Ordinary | Its example |\n|---|---|--:|--:|");
    tenter_hooks::all()
        .filter(|hook| track.wants(hook.name))
        .for_each(|hook| one_hook(&track, hook));
}

/// Prints how the first compares with each of the others.
fn row(work: &str, ours: Entrant, others: Vec<(&str, Entrant)>) {
    let memory = ours.memory().map(|it| format!("{it:.1}")).unwrap_or_default();
    let (names, others): (Vec<_>, Vec<_>) = others.into_iter().unzip();
    let times = race(&mut [ours].into_iter().chain(others).collect::<Vec<_>>());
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
        row(&format!("firewall: `{command}`"), ours(command), others.collect());
    }
    track.sandbox.write("notes.txt", "ideas\n".repeat(300));
    row(
        "firewall: `rm notes.txt`, keeping a copy",
        ours("rm notes.txt"),
        vec![("a committed file", ours("rm README.md"))],
    );

    for count in [5_000, 50_000] {
        let dir = track.sandbox.path(format!("~/files-{count}"));
        (0..count).for_each(|it| track.sandbox.write(dir.join(format!("{}/{it}", it % 500)), ""));
        // Git takes a file that is no older than the index for changed, and reads it.
        track.sandbox.sh(&format!(
            "cd ~/files-{count}; git init -q; sleep 1; git add .; git commit -qm Save; echo 1 > 0/0"
        ));
        let input = payload(
            track,
            "PreToolUse.Bash",
            json!({"cwd": dir, "tool_input": {"command": "git checkout -- ."}}),
        );
        let status = track.any("git".into()).dir(&dir).args([
            "--no-optional-locks",
            "status",
            "--porcelain",
            "-uno",
        ]);
        let ours = track.enter(&track.ours("firewall").headless(), input);
        row(
            &format!("firewall: a discard among {count} files"),
            ours,
            vec![("`git status`", track.enter(&status, ""))],
        );
    }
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
        "run-referee-guard: a 200 MB transcript",
        large,
        vec![("2 MB", small), ("floor", track.floor())],
    );
}

/// The gates have to go through all of it: every run is of other code, and of another test.
fn ledger(track: &Track) {
    let gates = ["pr-claim-gate", "mutation-proof-gate"];
    if !gates.iter().any(|gate| track.wants(gate)) {
        return;
    }
    let bash = |name: &str, dir: &str, command: &str, output: &str| {
        let fields = json!({"cwd": track.sandbox.path(dir), "tool_input": {"command": command}, "tool_response": {"stdout": output}});
        payload(track, name, fields)
    };
    let output = format!("{}\n", "a line of output ".repeat(4)).repeat(40) + "9 passed in 1s";
    let dirs = [1, 10_000].map(|count| {
        let dir = format!("~/runs-{count}");
        track.sandbox.sh(&format!(
            "git clone -q . {dir}; cd {dir}; git checkout -qb topic
echo 'def test_new(): pass' > test_new.py; git add .; git commit -qm Test
for it in a b c; do echo 1 > src/$it.py; done; echo 2 > src/app.py"
        ));
        track.ours("evidence-recorder").stdin(bash("PostToolUse.Bash", &dir, "pytest", &output));
        let file = track.sandbox.sh("ls -t ~/.local/state/tenter/ledgers/*.jsonl | head -1");
        let line = track.sandbox.read(file.trim());
        let blob = track.sandbox.sh("echo 2 | git hash-object --stdin");
        let other = |it: usize| line.replace(blob.trim(), &format!("{it:040}"));
        track.sandbox.write(file.trim(), (0..count).map(other).collect::<String>());
        dir
    });
    for gate in gates {
        let [few, many] = dirs.each_ref().map(|dir| {
            let create = "gh pr create --title Change --body 'All 9 tests pass.'";
            track.enter(&track.ours(gate), bash("PreToolUse.Bash", dir, create, ""))
        });
        row(&format!("{gate}: a ledger of 10,000 runs"), many, vec![("one run", few)]);
    }
}

fn manager(track: &Track) {
    if !track.wants("tenter") {
        return;
    }
    let time = |args: &[&str], note: &str| {
        let ours = track.enter(&track.ours("tenter").args(args), "");
        row(&format!("`tenter {}`{note}", args.join(" ")), ours, vec![("floor", track.floor())]);
    };
    track.sandbox.tenter(&["install", "safe", "--yes"]);
    for args in [
        &["list"][..],
        &["explain", "firewall"],
        &["check", "git reset --hard"],
        &["config"],
        &["settings"],
        &["sessions"],
        &["undo", "--list"],
        &["scan"],
        &["doctor"],
        &["install", "safe", "--yes"],
    ] {
        time(args, "");
    }
    track.ours("firewall").bash("git push --force");
    let log = track.sandbox.path("~/.local/state/tenter/decisions.jsonl");
    let verdict = fs::read_to_string(&log).unwrap().lines().last().unwrap().to_owned() + "\n";
    for count in [10_000, 100_000] {
        fs::write(&log, verdict.repeat(count)).unwrap();
        ["log", "stats"]
            .iter()
            .for_each(|command| time(&[command], &format!(", {count} verdicts")));
    }
    fs::remove_file(log).unwrap();
}

/// Its slowest event with nothing unusual in it, and its own example, as multiples of the floor.
fn one_hook(track: &Track, hook: &Hook) {
    if hook.on.is_empty() {
        return;
    }
    let enter = |trigger: &Trigger, subject: &str, mut fields: Value| {
        fields["session_id"] =
            json!(format!("{}-{}", hook.name, fields.as_object().unwrap().len()));
        let input = payload(track, &format!("{}.{subject}", trigger.event.name()), fields);
        track.enter(&track.ours(hook.name).args(trigger.args), input)
    };
    let mut example = Event::read(hook.example.as_bytes()).unwrap();
    example.infer(hook.on);
    let trigger = hook.on.iter().find(|it| Some(it.event) == example.kind()).unwrap_or(&hook.on[0]);
    let working = enter(
        trigger,
        example.tool().unwrap_or_default(),
        serde_json::from_str(hook.example).unwrap(),
    );
    let subject = |trigger: &Trigger| {
        trigger
            .matcher
            .split('|')
            .find(|it| *it == "Bash")
            .or(trigger.matcher.split('|').next())
            .unwrap_or_default()
    };
    let ordinary = hook.on.iter().map(|it| enter(it, subject(it), json!({})));
    let times = race(&mut [track.floor(), working].into_iter().chain(ordinary).collect::<Vec<_>>());
    let (slowest, time) =
        hook.on.iter().zip(&times[2..]).max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
    println!(
        "| {} | {} | {:.2} | {:.2} |",
        hook.name,
        slowest.event.name(),
        time / times[0],
        times[1] / times[0]
    );
}
