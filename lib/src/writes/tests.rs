use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::protocol::Event;

fn folder(files: &[(&str, &str)]) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(dir.path().join(name), text).unwrap());
    dir
}

/// Each write as `path number:text ...`, with a `-` before one that removes.
fn told(dir: &TempDir, tool: &str, input: Value, response: Option<Value>) -> Vec<String> {
    let event = if response.is_some() { "PostToolUse" } else { "PreToolUse" };
    let payload = json!({"hook_event_name": event, "cwd": dir.path().canonicalize().unwrap(),
        "tool_name": tool, "tool_input": input, "tool_response": response});
    let ctx = Context::new(Event::from(payload.as_object().unwrap().clone()));
    let tell = |write: &Write| {
        let head = format!("{}{}", if write.removes() { "-" } else { "" }, write.show());
        write.added().iter().fold(head, |all, it| format!("{all} {}:{}", it.number, it.text.trim()))
    };
    ctx.writes().iter().map(tell).collect()
}

#[test]
fn edits_are_applied_in_order_and_to_crlf_files() {
    let dir = folder(&[("f", "a\r\nb\r\na\r\n")]);
    let edit =
        |edits: Value| told(&dir, "MultiEdit", json!({"file_path": "f", "edits": edits}), None);
    assert_eq!(edit(json!([{"old_string": "a\nb", "new_string": "a\nx\nb"}])), ["f 2:x"]);
    let all = json!({"old_string": "a", "new_string": "c", "replace_all": true});
    assert_eq!(edit(json!([all, {"old_string": "c", "new_string": "d"}])), ["f 1:d 3:c"]);
    assert_eq!(edit(json!([{"old_string": "absent", "new_string": "n"}])), ["f 1:n"]);
    assert!(told(&dir, "Read", json!({"file_path": "f"}), None).is_empty());
}

#[test]
fn a_finished_edit_is_compared_with_what_it_found() {
    let dir = folder(&[("f", "a\nb\n")]);
    let input = json!({"file_path": "f", "content": "a\nb\n"});
    assert_eq!(told(&dir, "Write", input.clone(), Some(json!({"originalFile": "a\n"}))), ["f 2:b"]);
    assert_eq!(told(&dir, "Write", input, Some(json!({"type": "create"}))), ["f 1:a 2:b"]);
    assert_eq!(told(&dir, "Bash", json!({"command": "echo b >> f"}), Some(json!({}))), ["f 2:b"]);
}

#[test]
fn a_notebook_cell_is_compared_with_its_old_source() {
    let dir = folder(&[("n", r#"{"cells": [{"id": "c", "source": ["a\n", "b"]}]}"#)]);
    let input = json!({"notebook_path": "n", "cell_id": "c", "new_source": "a\nc\nb"});
    assert_eq!(told(&dir, "NotebookEdit", input, None), ["n 2:c"]);
}

#[test]
fn the_shell_writes_moves_and_deletes() {
    let dir = folder(&[("a.txt", "one\n"), ("b.txt", "two\n")]);
    for (command, expected) in [
        ("echo x >> a.txt; echo y >> a.txt", &["a.txt 2:x 3:y"][..]),
        ("cat > c <<E\nx\nE\nmv c d", &["c 1:x", "-c", "d 1:x"]),
        ("cp *.txt out/", &["out/a.txt 1:one", "out/b.txt 1:two"]),
        ("cat a.txt b.txt > b.txt", &["b.txt 1:one"]),
        ("sed -i s/one/1/ a.txt", &["a.txt 1:s/one/1/"]),
        ("echo \"k=$V\" > $F", &["$F 1:k="]),
        ("rm *.txt", &["-a.txt", "-b.txt"]),
        ("git rm a.txt; git rm --cached b.txt", &["-a.txt"]),
        ("cat a.txt 2>/dev/null; ssh host rm a.txt", &[]),
    ] {
        assert_eq!(told(&dir, "Bash", json!({"command": command}), None), expected, "{command}");
    }
}

proptest! {
    #[test]
    fn added_and_removed_lines_account_for_the_difference(old in "([abc]\r?\n){0,12}", new in "([abc]\n){0,12}") {
        let (added, removed) = (added_lines(&old, &new), added_lines(&new, &old));
        prop_assert_eq!(old.lines().count() + added.len(), new.lines().count() + removed.len());
        for line in added {
            prop_assert_eq!(new.lines().nth(line.number - 1), Some(line.text));
            prop_assert!(new[line.offset..].starts_with(line.text));
            prop_assert!(removed.iter().all(|it| it.text != line.text));
        }
    }
}
