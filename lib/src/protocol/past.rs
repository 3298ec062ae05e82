//! The events that a transcript's rows once were. They belong to no session, so they touch no state.

use std::path::Path;

use serde_json::{Map, Value};

use super::row::{Outcome, ToolCall, ToolResult};
use super::{Event, EventKind};

impl Event {
    pub fn past_prompt(text: &str, cwd: &Path) -> Self {
        Self::default().becomes(EventKind::UserPromptSubmit, cwd, Some(("prompt", text.into())))
    }

    pub fn past_call(call: ToolCall, cwd: &Path) -> Self {
        call.into_event(None).becomes(EventKind::PreToolUse, cwd, None)
    }

    /// The response is the text that the model was shown. `None` for a call that never ran.
    pub fn past_result(call: Option<Self>, result: ToolResult, cwd: &Path) -> Option<Self> {
        let (kind, field) = match result.outcome {
            Outcome::Succeeded => (EventKind::PostToolUse, "tool_response"),
            Outcome::Failed => (EventKind::PostToolUseFailure, "error"),
            Outcome::Refused => return None,
        };
        Some(call.unwrap_or_default().becomes(kind, cwd, Some((field, result.text.into()))))
    }

    /// What such an event brought into the conversation: the prompt, the result or the call's input.
    pub fn past_texts(&self) -> Vec<&str> {
        fn texts(value: &Value) -> Vec<&str> {
            match value {
                Value::Array(items) => items.iter().flat_map(texts).collect(),
                Value::Object(fields) => fields.values().flat_map(texts).collect(),
                other => other.as_str().into_iter().collect(),
            }
        }
        let fields = ["prompt", "tool_response", "error", "tool_input"];
        fields.iter().find_map(|field| self.fields.get(*field)).map(texts).unwrap_or_default()
    }

    fn becomes(self, kind: EventKind, cwd: &Path, own: Option<(&str, Value)>) -> Self {
        let mut fields: Map<_, _> = self.fields;
        let common =
            [("hook_event_name", kind.name().into()), ("cwd", cwd.to_string_lossy().into())];
        fields.extend(common.into_iter().chain(own).map(|(key, value)| (key.into(), value)));
        fields.into()
    }
}
