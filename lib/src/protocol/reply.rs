//! A verdict in the form that its reader understands.

use serde_json::{Map, Value};

use super::EventKind;
use crate::verdict::{Level, Verdict};

/// What a hook's process prints, and its exit code.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reply {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
}

impl Reply {
    /// For the client, which discards an answer that has a null or a wrong event name in it.
    pub fn to_client(verdict: &Verdict, event: EventKind) -> Self {
        let mut reply = Self::default();
        let (mut answer, mut specific) = (Map::new(), Map::new());
        let set =
            |object: &mut Map<_, _>, key: &str, value: Value| object.insert(key.to_owned(), value);

        if let Some(stop) = &verdict.stop {
            let asks = stop.level != Level::Block;
            if event.precedes_call() {
                // The client shows this copy of the reason without the hook's command line before it.
                set(&mut specific, "permissionDecision", if asks { "ask" } else { "deny" }.into());
                set(&mut specific, "permissionDecisionReason", stop.reason.as_str().into());
            } else if event == EventKind::UserPromptSubmit {
                set(&mut answer, "decision", "block".into());
                set(&mut answer, "reason", stop.reason.as_str().into());
                set(&mut specific, "suppressOriginalPrompt", true.into());
            }
            if verdict.ends_turn {
                set(&mut answer, "continue", false.into());
                set(&mut answer, "stopReason", stop.reason.as_str().into());
            }
            if !asks {
                reply.stderr = format!("{}\n", stop.reason);
                reply.code = 2;
            }
        }
        if let Some(note) = verdict.note.as_deref().filter(|_| event.takes_note()) {
            set(&mut specific, "additionalContext", note.into());
        }
        if let Some(notice) = verdict.notice.as_deref().filter(|_| event.takes_notice()) {
            set(&mut answer, "systemMessage", notice.into());
        }
        if let Some(sequence) = verdict.terminal.as_deref() {
            set(&mut answer, "terminalSequence", sequence.into());
        }
        if let Some(output) = &verdict.output {
            set(&mut specific, "updatedToolOutput", output.clone());
        }

        if !specific.is_empty() {
            set(&mut specific, "hookEventName", event.name().into());
            set(&mut answer, "hookSpecificOutput", specific.into());
        }
        if !answer.is_empty() {
            reply.stdout = format!("{}\n", Value::Object(answer));
        }
        reply
    }

    /// For a person: plain text, and exit 0 to pass, 1 for a note or notice, 2 for an ask or block.
    pub fn to_person(verdict: &Verdict) -> Self {
        let stdout: String = [&verdict.note, &verdict.notice]
            .into_iter()
            .flatten()
            .map(|text| format!("{text}\n"))
            .collect();
        let stderr =
            verdict.stop.as_ref().map(|stop| format!("{}\n", stop.reason)).unwrap_or_default();
        let code = if verdict.stop.is_some() || verdict.output.is_some() {
            2
        } else {
            u8::from(!stdout.is_empty())
        };
        Self { stdout, stderr, code }
    }
}
