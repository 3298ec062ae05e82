//! Whole lives in the real client: work, a compaction, `/clear`, tmux and a second session.

use tenter_testkit::Client;

use super::*;

const HOOKS: &[&str] = &[
    "goal-pin",
    "restate-gate",
    "leg-scope",
    "open-question",
    "stop-handoff",
    "precompact-handoff",
    "reboot-stamp",
    "sessionstart-handoff",
];

#[test]
fn work_survives_compaction_and_clear_and_stays_out_of_a_second_session() {
    let Some(client) = Client::find() else { return };
    let sandbox = Sandbox::new().committed().installed(HOOKS);
    sandbox.write(SETTINGS, format!("[handoff]\ndir = {:?}", sandbox.path("~/handoffs")));
    let bash = |command: &str| json!({"tool": "Bash", "input": {"command": command}});
    let write = |file, content| json!({"tool": "Write", "input": {"file_path": sandbox.path(file), "content": content}});
    let list_sessions = format!(
        "{} sessions --json > {}/sessions.json",
        binary("tenter").display(),
        sandbox.home.display()
    );
    let scenario = json!({
        "args": ["--allowedTools", "Bash,Write,Edit"],
        "env": {"CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"},
        "side": {"BYSTANDER": [bash(&list_sessions), {"text": "Standing by."}]},
        "turns": [
            write("a.rs", "early"),
            bash("echo 'asked-for: the importer speaks v2'"),
            write("importer.rs", "v2"),
            {"tool": "TaskCreate", "input": {"subject": "Port the reader", "description": "First"}},
            {"tool": "TaskCreate", "input": {"subject": "Port the writer", "description": "Second"}},
            {"tool": "TaskUpdate", "input": {"taskId": "1", "status": "completed"}},
            {"text": "Ported."},
            {"text": "Answer: v1 is being retired."},
            {"text": "<summary>A summary that has lost everything.</summary>"},
            write("~/handoffs/reboot-2026-03-01-port.md", "Next: delete the v1 client."),
            {"text": "Handed off."},
            {"text": "Carrying on."},
        ],
        "keys": [
            {"wait": "❯"}, {"sleep": 1},
            {"type": "Port the importer to the v2 API. Why is that needed?"},
            {"wait": "being retired"}, {"wait": "Goal: the importer speaks v2"}, {"sleep": 1},
            {"type": "/compact"}, {"wait": "Compacted"}, {"sleep": 1},
            {"type": "Write a handoff"}, {"wait": "Handed off."}, {"sleep": 1},
            {"beside": {"args": ["--allowedTools", "Bash"], "keys": [{"wait": "❯"}, {"sleep": 1}, {"type": "BYSTANDER"}, {"wait": "Standing by."}]}},
            {"type": "/clear"}, {"wait": "Loaded the reboot handoff"},
            {"type": "go on"}, {"wait": "Carrying on."},
        ],
    });
    let kept = sandbox.path("~/kept");
    client.play(&sandbox, &scenario, &["--keep", kept.to_str().unwrap()]);
    // Whole requests, since a compaction puts its context before the messages that it keeps.
    let requests = sandbox.read(kept.join("requests.jsonl"));
    let shown = |text: &str| {
        requests
            .lines()
            .rfind(|it| it.contains(text))
            .unwrap_or_else(|| panic!("no request has {text}"))
    };
    let has_all = |prompt, expected: &[&str]| {
        let shown = shown(prompt);
        expected.iter().for_each(|it| assert!(shown.contains(it), "no {it} beside {prompt}"));
    };
    assert!(!sandbox.path("a.rs").exists() && sandbox.path("importer.rs").exists());
    has_all("lost everything", &[r"### Open to-do items\n- Port the writer\n\n"]);
    has_all("question is still open", &["Why is that needed?"]);
    has_all("lost everything", &["## Snapshot", "- importer.rs", "Goal: the importer speaks v2"]);
    has_all(
        "From the reboot handoff",
        &["Next: delete the v1 client.", "live handoff", "Handed off.", "## Snapshot", "leg-done:"],
    );

    assert!(!shown("sessions --json").contains("sessionstart-handoff"), "in the second session");
    let live: Value = serde_json::from_str(&sandbox.read("~/sessions.json")).unwrap();
    assert_eq!(
        [&live[0]["goal"], &live[1]["headless"]],
        [&json!("the importer speaks v2"), &json!(false)]
    );
}

#[test]
fn the_manuals_handoff_keeps_the_goal_and_the_session_is_found_in_tmux() {
    let Some(client) = Client::find() else { return };
    // The manual's four, without `goal-pin`.
    let hooks = [&HOOKS[4..], &["tmux-map", "tmux-name-sync"]].concat();
    let sandbox = Sandbox::new().committed().installed(&hooks);
    sandbox.write(SETTINGS, format!("[handoff]\ndir = {:?}", sandbox.path("~/handoffs")));
    let file = sandbox.tenter(&["handoff", "path", "importer"]).stdout;
    let focus = format!(
        "tmux new-window cat; {} sessions focus importer; tmux list-windows -F '#S #D #F'",
        binary("tenter").display()
    );
    let scenario = json!({
        "args": ["--allowedTools", "Bash,Write"],
        "turns": [
            {"tool": "Write", "input": {"file_path": file.trim(), "content": "Next: the CSV reader."}},
            {"text": "Handed off."},
            {"text": "Carrying on."},
            {"text": "<summary>Nothing.</summary>"},
            {"tool": "Bash", "input": {"command": focus}},
            {"text": "Found."},
        ],
        "keys": [
            {"wait": "❯"}, {"sleep": 1},
            {"type": "Port the importer"}, {"wait": "Handed off."}, {"sleep": 1},
            {"type": "/rename importer"}, {"wait": "renamed"},
            {"type": "/clear"}, {"wait": "Loaded the reboot handoff"},
            {"type": "go on"}, {"wait": "Carrying on."}, {"sleep": 1},
            {"type": "/compact"}, {"wait": "Loaded the last snapshot"},
            {"type": "Find the pane"}, {"wait": "Found."},
        ],
    });
    let report = client.play(&sandbox, &scenario, &[]);
    let shown = report["requests"].to_string();
    for text in ["Next: the CSV reader.", r"### Goal\n- Carry on from "] {
        assert!(shown.contains(text), "no {text} in {report:#}");
    }
    let focused = report["tools"][1]["result"].as_str().unwrap();
    assert!(focused.contains("attach -t %0") && focused.contains("importer %0 *"), "{focused}");
}
