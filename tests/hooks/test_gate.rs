use insta::assert_snapshot;
use serde_json::{Value, json};
use tenter_testkit::{Client, Sandbox, binary};

/// Steps are commands, `edit PATH` or `visit URL`. After `!` a step fails, and after `?` it is refused.
fn play(project: &Sandbox, steps: &[&str]) {
    let transcript = project.transcript();
    for step in steps {
        let id = transcript.path.metadata().map_or(0, |it| it.len()).to_string();
        let (tool, input) = call(project, step.trim_start_matches(['!', '?']));
        let text = if step.starts_with('?') { "Permission to use it was denied" } else { "" };
        transcript.call(&id, &id, tool, input).result(&id, text, step.starts_with(['!', '?']));
    }
}

fn call(project: &Sandbox, step: &str) -> (&'static str, Value) {
    match step.split_once(' ') {
        Some(("edit", file)) => ("Write", json!({"file_path": project.path(file), "content": "x"})),
        Some(("visit", url)) => ("mcp__playwright__browser_navigate", json!({"url": url})),
        _ => ("Bash", json!({"command": step})),
    }
}

fn blocks(steps: &[&str]) -> bool {
    let project = Sandbox::new().file(".gitignore", "tmp\n").file("old.py", "").committed();
    play(&project, steps);
    let answer = project.hook("test-gate").stop("Done.");
    assert!(answer.blocks() || answer.code == 0, "{answer}");
    answer.blocks()
}

#[test]
fn untested_changes_block_once_and_are_named() {
    let project = Sandbox::new();
    let gate = project.hook("test-gate");
    gate.stop("Done.").assert_silent();
    play(&project, &["edit a.py", "pytest"]);
    gate.stop("Done.").assert_silent();
    play(&project, &["edit b.py", "for f in c d e f g; do echo x > $f.py; done"]);
    gate.clone().headless().stop("Done.").assert_silent();
    gate.stop_again("Done.").assert_silent();
    assert_snapshot!(gate.stop("Done."), @r"
    exit 2
    [test-gate] You have run nothing since the last change to b.py, c.py, d.py, e.py, f.py and more.
    Run the tests, a build, a type check or the code itself, and report what happened. If none of that is possible here, say plainly that the change is untested, and why.
    ");
    gate.stop("Done again.").assert_silent();
}

#[test]
fn only_a_real_run_after_the_last_real_change_counts() {
    for untested in [
        &["pytest", "edit a.py"][..],
        &["edit a.py", "?pytest"],
        &["edit a.py", "cat a.py; ruff check .; git diff; pip install pytest"],
        &["edit a.py", "python other.py", "visit https://docs.python.org"],
        &["pytest && sed -i s/a/b/ old.py"],
        &["rm old.py"],
    ] {
        assert!(blocks(untested), "{untested:?}");
    }
    for fine in [
        &["!edit a.py", "?edit b.py"][..],
        &["edit README.md", "edit tmp/a.py", "edit ~/scratch.py", "edit c.py", "rm c.py"],
        &["edit a.py", "!pytest"],
        &["echo x > a.py && pytest"],
        &["edit ~/try.py", "edit a.py", "python3 ~/try.py"],
        &["edit a.js", "node tests/all.js"],
        &["edit a.py", "curl localhost:8000/health"],
        &["edit a.css", "visit http://localhost:3000"],
    ] {
        assert!(!blocks(fine), "{fine:?}");
    }
}

#[test]
fn a_subagents_work_takes_its_place_in_time() {
    let blocks = |own: (&str, u8), agents: (&str, u8)| {
        let project = Sandbox::new();
        for (file, (step, second)) in
            [("~/transcript.jsonl", own), ("~/transcript/subagents/agent-1.jsonl", agents)]
        {
            let (name, input) = call(&project, step);
            let row = |kind, block| json!({"type": kind, "timestamp": format!("2026-01-01T00:00:0{second}Z"), "cwd": project.project, "message": {"content": [block]}});
            let call = row(
                "assistant",
                json!({"type": "tool_use", "id": "1", "name": name, "input": input}),
            );
            let result = row("user", json!({"type": "tool_result", "tool_use_id": "1"}));
            project.write(file, format!("{call}\n{result}\n"));
        }
        project.hook("test-gate").stop("Done.").blocks()
    };
    assert!(blocks(("pytest", 1), ("edit a.py", 2)) && blocks(("edit a.py", 2), ("pytest", 1)));
    assert!(!blocks(("pytest", 2), ("edit a.py", 1)) && !blocks(("edit a.py", 1), ("pytest", 2)));
}

#[test]
fn in_the_real_client_an_untested_done_is_sent_back_once() {
    let Some(client) = Client::find() else { return };
    let scenario = json!({
        "settings": {
            "permissions": {"allow": ["Write"]},
            "hooks": {"Stop": [{"hooks": [{"type": "command", "command": binary("test-gate")}]}]},
        },
        "turns": [
            {"tool": "Write", "input": {"file_path": "{{PROJECT}}/app.py", "content": "x = 1\n"}},
            {"text": "Done."}, {"text": "It is untested."}, {"text": "Still done."}, {"text": "Unused."},
        ],
        "keys": [
            {"wait": "❯"}, {"sleep": 1}, {"type": "write it"}, {"wait": "It is untested."}, {"sleep": 1},
            {"type": "well?"}, {"wait": "Still done."}, {"sleep": 1},
        ],
    });
    let report = client.play(&Sandbox::new(), &scenario, &[]);
    let requests = report["requests"].as_array().unwrap();
    let blocks =
        requests.iter().filter(|it| it["shown"].to_string().contains("last change to app.py"));
    assert_eq!((blocks.count(), &report["turns_left"]), (1, &json!(1)), "{report:#}");
}
