//! One payload from the client. Every field is optional, and one of the wrong type counts as absent.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};

use super::EventKind;
use crate::hook::Trigger;

pub const MAX_PAYLOAD: u64 = 64 << 20;

#[derive(Debug, Clone, Default)]
pub struct Event {
    pub(super) fields: Map<String, Value>,
    kind: Option<EventKind>,
}

impl From<Map<String, Value>> for Event {
    fn from(fields: Map<String, Value>) -> Self {
        let kind =
            fields.get("hook_event_name").and_then(Value::as_str).and_then(EventKind::from_name);
        Self { fields, kind }
    }
}

impl Event {
    pub fn read(input: impl Read) -> Result<Self> {
        let mut bytes = Vec::with_capacity(4096);
        input.take(MAX_PAYLOAD + 1).read_to_end(&mut bytes).context("the input cannot be read")?;
        ensure!(
            bytes.len() as u64 <= MAX_PAYLOAD,
            "the input is over the limit of {} MB",
            MAX_PAYLOAD >> 20
        );
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        match serde_json::from_slice(json).context("the input is not JSON")? {
            Value::Object(fields) => Ok(fields.into()),
            _ => anyhow::bail!("the input is not a JSON object"),
        }
    }

    /// `None` for an event that this version does not know.
    pub fn kind(&self) -> Option<EventKind> {
        self.kind
    }

    /// A payload that names no event comes from a person who is trying the hook out.
    pub fn is_by_hand(&self) -> bool {
        !self.fields.contains_key("hook_event_name")
    }

    /// Completes a payload typed by hand with the tool and the event that its fields suggest.
    pub fn infer(&mut self, wiring: &[Trigger]) {
        const TOOL_BY_FIELD: &[(&str, &str)] = &[
            ("command", "Bash"),
            ("new_string", "Edit"),
            ("edits", "MultiEdit"),
            ("notebook_path", "NotebookEdit"),
            ("file_path", "Write"),
            ("content", "Write"),
            ("url", "WebFetch"),
            ("questions", "AskUserQuestion"),
            ("prompt", "Agent"),
        ];
        const EVENT_BY_FIELD: &[(&str, EventKind)] = &[
            ("tool_response", EventKind::PostToolUse),
            ("error", EventKind::PostToolUseFailure),
            ("tool_input", EventKind::PreToolUse),
            ("tool_input", EventKind::PostToolUse),
            ("prompt", EventKind::UserPromptSubmit),
            ("last_assistant_message", EventKind::Stop),
            ("file_path", EventKind::ConfigChange),
        ];
        if self.tool().is_none()
            && let Some((_, tool)) =
                TOOL_BY_FIELD.iter().find(|(field, _)| self.input().get(field).is_some())
        {
            self.fields.insert("tool_name".into(), (*tool).into());
        }
        let mut wired = wiring.iter().map(|trigger| trigger.event);
        self.kind = EVENT_BY_FIELD
            .iter()
            .find(|(field, kind)| {
                self.fields.contains_key(*field) && wired.clone().any(|wired| wired == *kind)
            })
            .map(|(_, kind)| *kind)
            .or_else(|| wired.next());
    }

    pub(super) fn text(&self, field: &str) -> Option<&str> {
        self.fields.get(field)?.as_str()
    }

    pub(super) fn filled(&self, field: &str) -> Option<&str> {
        self.text(field).filter(|text| !text.is_empty())
    }

    pub fn session_id(&self) -> Option<&str> {
        self.filled("session_id")
    }

    pub fn cwd(&self) -> Option<&Path> {
        self.filled("cwd").map(Path::new)
    }

    /// Whether the client's permission mode refuses whatever it would have asked about.
    pub fn refuses_dialogs(&self) -> bool {
        self.text("permission_mode") == Some("dontAsk")
    }

    pub fn in_subagent(&self) -> bool {
        self.filled("agent_id").is_some()
    }

    /// What a matcher is tested against: the tool, or else what set the event off.
    pub fn subject(&self) -> Option<&str> {
        ["tool_name", "source", "trigger", "notification_type"]
            .into_iter()
            .find_map(|field| self.filled(field))
    }

    pub fn tool(&self) -> Option<&str> {
        self.filled("tool_name")
    }

    pub fn call_id(&self) -> Option<&str> {
        self.filled("tool_use_id")
    }

    /// The tool's arguments, or null.
    pub fn input(&self) -> &Value {
        self.fields.get("tool_input").unwrap_or(&Value::Null)
    }

    /// The line that a shell tool is about to run, or has run.
    pub fn command(&self) -> Option<&str> {
        matches!(self.tool(), None | Some("Bash" | "Monitor"))
            .then(|| self.input()["command"].as_str())?
    }

    /// The file of a file tool.
    pub fn file(&self) -> Option<&Path> {
        ["file_path", "notebook_path"]
            .into_iter()
            .find_map(|field| self.input()[field].as_str())
            .map(Path::new)
    }

    pub fn prompt(&self) -> Option<&str> {
        self.text("prompt")
    }
}
