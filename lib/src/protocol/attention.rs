//! The ways in which the client asks for the user's attention.

use serde_json::Value;

use super::Event;
use super::row::{PLAN_TOOL, ToolCall};

/// One of the questions of an `AskUserQuestion` call.
#[derive(Debug, Clone)]
pub struct Question {
    pub text: String,
    /// Its heading, and the label and description of each choice, a line each.
    pub choices: String,
}

/// What a Notification event wants of the user.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    Permission,
    /// A plan to approve, a question or a form.
    Choice,
    /// A reminder that the session is idle.
    Prompt,
}

impl ToolCall {
    /// Whether its dialog is a [`Need::Choice`]. The notification may call it a permission request.
    pub fn offers_choice(&self) -> bool {
        matches!(&*self.tool, "AskUserQuestion" | PLAN_TOOL)
    }
}

impl Event {
    pub fn questions(&self) -> Vec<Question> {
        let read = |question: &Value| {
            let options = question["options"].as_array().into_iter().flatten();
            let texts = options.flat_map(|it| [&it["label"], &it["description"]]);
            let texts = [&question["header"]].into_iter().chain(texts).filter_map(Value::as_str);
            let choices = texts.collect::<Vec<_>>().join("\n");
            Some(Question { text: question["question"].as_str()?.into(), choices })
        };
        self.input()["questions"].as_array().into_iter().flatten().filter_map(read).collect()
    }

    /// The text of a Notification event.
    pub fn notification(&self) -> Option<&str> {
        self.filled("message")
    }

    /// `None` for a notification that asks for nothing, such as that of a login.
    pub fn need(&self) -> Option<Need> {
        let message = self.notification().unwrap_or_default().to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| message.contains(phrase));
        // Every dialog has the type of a permission request, and only some have a text of their own.
        let is_choice =
            says(&["the plan", "plan mode", "exitplanmode", "askuserquestion", "a question"])
                || says(&["needs your attention", "needs your input", "needs your answer"]);
        match self.filled("notification_type") {
            Some("permission_prompt" | "worker_permission_prompt") | None if is_choice => {
                Some(Need::Choice)
            }
            Some("permission_prompt" | "worker_permission_prompt") => Some(Need::Permission),
            Some("elicitation_dialog" | "elicitation_url_dialog" | "agent_needs_input") => {
                Some(Need::Choice)
            }
            // After a usage limit, these two say that the work does not go on by itself.
            Some("idle_prompt" | "quota_auto_resume_stale" | "quota_auto_resume_disabled") => {
                Some(Need::Prompt)
            }
            None if says(&["permission", "approval"]) => Some(Need::Permission),
            None if says(&["waiting for"]) => Some(Need::Prompt),
            _ => None,
        }
    }

    /// The kind of error that ended a turn.
    pub fn turn_error(&self) -> Option<&str> {
        self.filled("error")
    }

    /// Whether a SessionEnd only makes way for another session in the same client.
    pub fn is_switching_session(&self) -> bool {
        matches!(self.text("reason"), Some("clear" | "resume"))
    }
}
