use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::{Answer, Sandbox};

const LINE: &str =
    "This folder parses orders; total() sums them, billing calls it, and a slip would overcharge.";

fn project() -> Sandbox {
    let files = ["src/a.rs", "src/b.rs", "lib/c.py", "src/notes.md", "vendor/d.go", "tmp/e.rs"];
    let project = files.iter().fold(Sandbox::new(), |it, file| it.file(file, "x"));
    project.transcript().prompt("Fix the total.");
    project.file(".gitignore", "tmp/").committed()
}

/// An edit in a message of its own, which the transcript already has.
fn edit(project: &Sandbox, id: &str, file: &str) -> Answer {
    project.transcript().call(id, id, "Edit", json!({}));
    lagging_edit(project, id, file)
}

fn lagging_edit(project: &Sandbox, id: &str, file: &str) -> Answer {
    let call = json!({"tool_name": "Edit", "tool_use_id": id, "tool_input": {"file_path": file}});
    project.hook("explainer-gate").event("PreToolUse", call)
}

#[test]
fn one_line_clears_one_folder() {
    let project = project();
    assert_snapshot!(edit(&project, "1", "src/a.rs"), @"block [explainer-gate] This is the session's first change to existing code in src/. In your reply, write one line that starts with `Explainer:` and says, in at least 60 characters, what this folder is for, what the code you are changing does, what depends on it, and what a wrong edit would break. Then make the edit again.");
    project.transcript().text("2", &format!("Right.\n**Explainer:** {LINE}"));
    edit(&project, "2", "src/a.rs").assert_silent();
    edit(&project, "3", "src/b.rs").assert_silent();
    assert!(edit(&project, "4", "lib/c.py").blocks());
}

#[test]
fn only_existing_source_is_gated() {
    let project = project().file("~/outside.rs", "x");
    for file in ["src/new.rs", "src/notes.md", "vendor/d.go", "tmp/e.rs", "../outside.rs"] {
        edit(&project, file, file).assert_silent();
    }
    let call =
        json!({"tool_name": "Edit", "agent_id": "a1", "tool_input": {"file_path": "src/a.rs"}});
    project.hook("explainer-gate").event("PreToolUse", call).assert_silent();
}

#[test]
fn only_the_models_own_words_count_and_the_third_attempt_passes() {
    let (project, line) = (project(), format!("Explainer: {LINE}"));
    project.transcript().text("0", &line).prompt(&line).result("0", &line, false);
    let block = edit(&project, "1", "src/a.rs");
    assert!(block.blocks());
    project.transcript().result("1", &block.stderr, true).text("2", "Explainer: it adds.");
    project.transcript().text("2", &format!("I will write an {line}"));
    assert!(edit(&project, "2", "src/a.rs").blocks());
    edit(&project, "3", "src/a.rs").assert_silent();
}

#[test]
fn an_explainer_that_is_offered_first_counts() {
    let project = project();
    project.transcript().text("1", &format!("Explainer: {LINE}"));
    edit(&project, "1", "src/a.rs").assert_silent();
}

#[test]
fn a_transcript_that_lags_costs_one_block_and_one_that_cannot_be_read_none() {
    let project = project();
    assert!(lagging_edit(&project, "1", "src/a.rs").blocks());
    lagging_edit(&project, "2", "src/a.rs").assert_silent();
    std::fs::remove_file(project.transcript().path).unwrap();
    lagging_edit(&project, "3", "lib/c.py").assert_silent();
}
