//! The nudges in the real client, as `tenter install` wires them.

use serde_json::{Value, json};
use tenter_testkit::{Client, Sandbox};

use super::auto_mode::question;

/// Types each line and waits for its text.
pub fn keys(steps: &[(&str, &str)]) -> Vec<Value> {
    let typed = steps.iter().flat_map(|(line, text)| {
        [json!({"type": line}), json!({"wait": text}), json!({"sleep": 0.7})]
    });
    [json!({"wait": "❯"}), json!({"sleep": 1})]
        .into_iter()
        .chain(typed)
        .chain([json!({"screen": true})])
        .collect()
}

fn shown(report: &Value) -> Vec<String> {
    let requests = report["requests"].as_array().unwrap().iter();
    requests.filter(|it| it["script"] == "main").map(|it| it["shown"].to_string()).collect()
}

#[test]
fn notes_arrive_a_reply_is_rewritten_and_tldr_latches() {
    let Some(client) = Client::find() else { return };
    let sandbox = Sandbox::new().installed(&[
        "factual-guardrail-nudge",
        "search-first-nudge",
        "register-gate",
        "tldr-mode",
    ]);
    let scenario = json!({
        "args": ["--allowedTools", "Bash"],
        "keys": keys(&[("Who wrote make?", "Feldman did."), ("/tldr", "In short."), ("And then?", "The end.")]),
        "turns": [
            {"tool": "Bash", "input": {"command": "touch tool.py"}},
            {"text": "Feldman \u{2014} in 1976."},
            {"text": "Feldman did."},
            {"text": "In short."},
            {"text": "The end."},
        ],
    });
    let report = client.play(&sandbox, &scenario, &[]);
    let shown = shown(&report);
    let notes = [
        "Support each claim",
        "starts something new",
        "em or en dash",
        "three plain sentences",
        "Keep this reply short",
    ];
    assert_eq!(shown.len(), notes.len(), "{report:#}");
    for (request, note) in shown.iter().zip(notes) {
        assert!(request.contains(note), "{note}: {report:#}");
    }
    assert!(!shown[3].contains(notes[4]));
}

#[test]
fn auto_mode_withholds_a_routine_question_and_passes_a_serious_one() {
    let Some(client) = Client::find() else { return };
    let scenario = json!({
        "keys": keys(&[("auto on", "Deploy to production?")]),
        "turns": [
            {"tool": "AskUserQuestion", "input": question("Tabs or spaces?")},
            {"text": "I chose tabs."},
            {"tool": "AskUserQuestion", "input": question("Deploy to production?")},
        ],
    });
    let report = client.play(&Sandbox::new().installed(&["auto-mode"]), &scenario, &[]);
    let (shown, screen) = (shown(&report), report["runs"][0]["screens"].to_string());
    assert!(
        shown[1].contains("Settle it yourself") && shown[2].contains("Do not invent work"),
        "{report:#}"
    );
    assert!(
        screen.contains("Auto mode is on for the next") && screen.contains("Leave it"),
        "{screen}"
    );
}
