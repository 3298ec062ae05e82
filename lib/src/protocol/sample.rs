//! Payloads that no client sent.

use std::path::Path;

use serde_json::json;

use super::{Event, EventKind};

impl Event {
    /// An event that the matcher takes, that belongs to no session, and that no guard objects to.
    pub fn harmless(kind: EventKind, matcher: &str, cwd: &Path) -> Self {
        let mut fields = json!({"hook_event_name": kind.name(), "cwd": cwd.to_string_lossy()});
        let subject = matcher.split(['|', ',']).next().filter(|it| !matches!(*it, "" | "*" | ".*"));
        if kind.name().contains("ToolUse") || kind.precedes_call() {
            let tool = subject.unwrap_or("Bash");
            let file = cwd.join("notes.txt").to_string_lossy().into_owned();
            fields["tool_name"] = tool.into();
            fields["tool_input"] = match tool {
                "Bash" | "Monitor" => json!({"command": "pwd"}),
                "Read" => json!({"file_path": file}),
                "Write" => json!({"file_path": file, "content": "Hello.\n"}),
                "Edit" => json!({"file_path": file, "old_string": "", "new_string": "Hello.\n"}),
                _ => json!({}),
            };
        } else if kind == EventKind::UserPromptSubmit {
            fields["prompt"] = "Hello.".into();
        }
        fields.as_object().cloned().unwrap_or_default().into()
    }
}
