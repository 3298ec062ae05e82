//! The session guards in the real client.

use serde_json::{Value, json};
use tenter_testkit::{Client, Sandbox, binary};

fn settings(event: &str, hooks: &[&str]) -> Value {
    let hooks: Vec<_> = hooks
        .iter()
        .map(|it| json!({"type": "command", "command": binary(it), "args": []}))
        .collect();
    json!({"permissions": {"allow": ["Read", "Edit", "Write", "Bash"]}, "hooks": {event: [{"hooks": hooks}]}})
}

fn write(file: &str) -> Value {
    json!({"tool": "Write", "input": {"file_path": format!("{{{{PROJECT}}}}/{file}"), "content": "new\n"}})
}

fn keys(steps: &[(&str, &str)]) -> Vec<Value> {
    let step = |(line, until): &(&str, &str)| {
        [json!({"sleep": 1}), json!({"type": line}), json!({"wait": until})]
    };
    [json!({"wait": "❯"})].into_iter().chain(steps.iter().flat_map(step)).collect()
}

/// For each call, the hook that stopped it, or "ok".
fn outcomes(report: &Value) -> Vec<&str> {
    let tools = report["tools"].as_array().unwrap().iter();
    let results =
        tools.map(|call| (call["is_error"] == true, call["result"].as_str().unwrap_or_default()));
    results
        .map(
            |(failed, text)| {
                if failed { text.split(['[', ']']).nth(1).unwrap_or(text) } else { "ok" }
            },
        )
        .collect()
}

#[test]
fn an_edit_waits_for_its_explainer_and_a_second_file_for_a_worktree() {
    let Some(client) = Client::find() else { return };
    // With this many blocks allowed, only the line can be what releases the edit.
    let project = Sandbox::new()
        .file("src/a.rs", "old\n")
        .file(".gitignore", "linked/")
        .file("~/.claude/tenter.toml", "explainer-gate.max_blocks = 9")
        .committed();
    // The reply goes on streaming after the call, so the transcript has neither when the hook runs.
    let mut explained = write("src/a.rs");
    explained["text"] = "Explainer: src holds the parser; a.rs reads orders, billing needs it, and a slip overcharges.".into();
    explained["pause"] = 1.into();
    let scenario = json!({
        "settings": settings("PreToolUse", &["explainer-gate", "worktree-gate", "branch-guard", "plan-gate"]),
        "turns": [
            {"tool": "Read", "input": {"file_path": "{{PROJECT}}/src/a.rs"}},
            write("src/a.rs"), explained, write("b.rs"),
            {"tool": "Bash", "input": {"command": "git worktree add -q linked"}},
            write("linked/b.rs"), write("linked/c.rs"), {"text": "All finished."},
        ],
        "keys": keys(&[("go", "All finished.")]),
    });
    let report = client.play(&project, &scenario, &[]);
    assert_eq!(
        outcomes(&report),
        ["ok", "explainer-gate", "ok", "worktree-gate", "ok", "ok", "ok"],
        "{report:#}"
    );
    assert_eq!(project.sh("cat src/a.rs; ls . linked | grep rs"), "new\nb.rs\nc.rs\n");
    for note in [
        "on branch main, in the main checkout",
        "on branch linked, in a linked worktree",
        "No plan in",
    ] {
        assert!(report["requests"].to_string().contains(note), "{note}: {report:#}");
    }
}

#[test]
fn a_paused_session_stops_a_resumed_one_goes_on_and_a_killed_one_gets_no_more_turns() {
    let Some(client) = Client::find() else { return };
    let (project, tenter) = (Sandbox::new(), binary("tenter").display().to_string());
    let mut settings = settings("PreToolUse", &["run-referee-guard"]);
    // Each prompt is the user's ruling, made from outside the model's reach.
    let rule =
        format!(r#"{tenter} referee "$(sed 's/.*"prompt":"\([a-z]*\)".*/\1/')" > /dev/null"#);
    settings["hooks"]["UserPromptSubmit"] =
        json!([{"hooks": [{"type": "command", "command": rule}]}]);
    let scenario = json!({
        "settings": settings,
        "turns": [
            write("paused.txt"), {"tool": "Bash", "input": {"command": format!("{tenter} referee resume")}}, {"text": "Stopped."},
            write("resumed.txt"), {"text": "Went on."},
            write("killed.txt"), {"text": "Never said."},
        ],
        "runs": [
            {"prompt": "pause"},
            {"prompt": "resume", "args": ["--continue"]},
            {"prompt": "kill", "args": ["--continue"]},
        ],
    });
    let report = client.play(&project, &scenario, &[]);
    assert_eq!(
        outcomes(&report)[..3],
        ["run-referee-guard", "run-referee-guard", "ok"],
        "{report:#}"
    );
    assert_eq!(
        (project.sh("ls"), &report["turns_left"]),
        ("resumed.txt\n".into(), &json!(1)),
        "{report:#}"
    );
    assert!(report["runs"][0]["notices"].to_string().contains("referee resume "), "{report:#}");
}
