//! What a hook has to say.

use serde_json::Value;

use crate::protocol::Reply;

/// How firmly a call is stopped. Later is stricter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// The user decides. Where nobody can be asked, this is a block.
    Ask,
    Block,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stop {
    pub level: Level,
    /// What was found, and what releases it.
    pub reason: String,
}

/// A stop, a note and a notice can go out together. None of them grants a permission.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[must_use]
pub struct Verdict {
    pub stop: Option<Stop>,
    /// For the model.
    pub note: Option<String>,
    /// For the user.
    pub notice: Option<String>,
    /// Replaces what a tool returned, and must have its shape.
    pub output: Option<Value>,
    /// An escape sequence that the client writes to its terminal, such as a notification.
    pub terminal: Option<String>,
    /// The model gets no further turn.
    pub ends_turn: bool,
    /// The rule that decided, for the decision log.
    pub rule: Option<String>,
    /// Another program's answer, which goes out as it is and in place of all the above.
    pub relayed: Option<Reply>,
    /// In a replay: it depends on state that is gone, so the call may well have passed.
    pub is_unsure: bool,
}

impl Verdict {
    /// No opinion and no output.
    pub const PASS: Self = Self {
        stop: None,
        note: None,
        notice: None,
        output: None,
        terminal: None,
        ends_turn: false,
        rule: None,
        relayed: None,
        is_unsure: false,
    };

    pub fn stop(level: Level, reason: impl Into<String>) -> Self {
        Self { stop: Some(Stop { level, reason: reason.into() }), ..Self::PASS }
    }

    pub fn block(reason: impl Into<String>) -> Self {
        Self::stop(Level::Block, reason)
    }

    pub fn ask(reason: impl Into<String>) -> Self {
        Self::stop(Level::Ask, reason)
    }

    pub fn note(text: impl Into<String>) -> Self {
        Self { note: Some(text.into()), ..Self::PASS }
    }

    pub fn notice(text: impl Into<String>) -> Self {
        Self::PASS.with_notice(text)
    }

    /// Ends a stop's reason with a safe way to the same goal.
    pub fn instead(mut self, advice: impl AsRef<str>) -> Self {
        if let Some(stop) = self.stop.as_mut().filter(|_| !advice.as_ref().is_empty()) {
            stop.reason = format!("{}\nInstead: {}", stop.reason, advice.as_ref());
        }
        self
    }

    pub fn with_notice(mut self, text: impl Into<String>) -> Self {
        let text = text.into();
        self.notice =
            Some(self.notice.map_or(text.clone(), |earlier| format!("{earlier}\n{text}")));
        self
    }

    /// All that two verdicts say. Of two stops, the first stands.
    pub fn and(self, other: Self) -> Self {
        let both = |a: Option<String>, b| a.into_iter().chain(b).reduce(|a, b| a + "\n" + &b);
        Self {
            stop: self.stop.or(other.stop),
            note: both(self.note, other.note),
            notice: both(self.notice, other.notice),
            ..self
        }
    }

    pub fn by_rule(self, id: impl Into<String>) -> Self {
        Self { rule: Some(id.into()), ..self }
    }

    /// Marks a replayed stop that files or a repository, as they were then, might have lifted.
    pub fn unsure(self) -> Self {
        Self { is_unsure: true, ..self }
    }

    pub fn is_pass(&self) -> bool {
        self.texts().next().is_none() && self.output.is_none()
    }

    /// Everything that the verdict says, the most important first.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.stop.iter().map(|stop| &stop.reason).chain(&self.note).chain(&self.notice)
    }

    pub(crate) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        self.stop
            .iter_mut()
            .map(|stop| &mut stop.reason)
            .chain(&mut self.note)
            .chain(&mut self.notice)
    }
}
