//! What the model declares by echoing it, as in `echo "goal: ship the importer"`.
//!
//! A command reaches a hook at once, where the model's own text reaches the transcript late.

use crate::context::Context;
use crate::protocol::EventKind;
use crate::shell::Call;
use crate::text;

const MAX_TEXT: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Label {
    Goal,
    Detour,
    DetourDone,
    LegDone,
    AskedFor,
    ProbeOk,
}

impl Label {
    const ALL: [Self; 6] =
        [Self::Goal, Self::Detour, Self::DetourDone, Self::LegDone, Self::AskedFor, Self::ProbeOk];

    /// Without its colon.
    pub fn word(self) -> &'static str {
        match self {
            Self::Goal => "goal",
            Self::Detour => "detour",
            Self::DetourDone => "detour-done",
            Self::LegDone => "leg-done",
            Self::AskedFor => "asked-for",
            Self::ProbeOk => "probe-ok",
        }
    }

    /// The text after it, if it opens `printed`.
    fn opening(self, printed: &str) -> Option<&str> {
        let rest = printed.trim_start().strip_prefix(self.word())?;
        let is_bare = self == Self::DetourDone && !rest.starts_with(|c: char| !c.is_whitespace());
        if is_bare { Some(rest) } else { rest.strip_prefix(':').filter(|it| !is_placeholder(it)) }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Marker {
    pub label: Label,
    /// One clean line. Only that of `detour-done` can be empty.
    pub text: String,
}

/// Whether the text is still the `<blank to fill in>` of the message that asked for it.
pub fn is_placeholder(text: &str) -> bool {
    let text = text.trim().trim_end_matches(['.', '"', '`']);
    text.starts_with('<') && text.find('>') == Some(text.len() - 1)
}

impl Context {
    /// The markers in the event's command, in order: those that open the text of an `echo` or
    /// `printf` of the line itself, which is neither piped nor redirected.
    pub fn markers(&self) -> Vec<Marker> {
        let command = self.event.command().unwrap_or_default();
        if !Label::ALL.iter().any(|label| command.contains(label.word())) {
            return Vec::new();
        }
        let line = self.line();
        let is_shown = |call: &&Call| {
            !call.is_captured && line.parents(call).all(|it| it.program() == "command")
        };
        let marker = |call: &Call| {
            let printed = call.echoed()?;
            let found = |label: Label| Some((label, label.opening(&printed)?));
            let (label, text) = Label::ALL.into_iter().find_map(found)?;
            let text = text::excerpt(&line.show(text), MAX_TEXT);
            (label == Label::DetourDone || !text.is_empty()).then_some(Marker { label, text })
        };
        // A line that had reached its closing `echo` would have succeeded.
        let has_failed = self.event.kind() == Some(EventKind::PostToolUseFailure);
        let last_run = line.calls.iter().rposition(|call| has_failed && call.echoed().is_none());
        let reached = last_run.map_or(&line.calls[..], |last| &line.calls[..last]);
        let mut calls: Vec<_> = reached.iter().filter(is_shown).collect();
        // After a `cd` that may fail, the reader has each call once for every directory.
        calls.dedup_by(|later, first| later.args == first.args && later.dir != first.dir);
        calls.into_iter().filter_map(marker).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::protocol::Event;

    fn markers(command: &str) -> Vec<String> {
        let payload = json!({"cwd": "/nowhere", "tool_input": {"command": command}}).to_string();
        let ctx = Context::new(Event::read(payload.as_bytes()).unwrap());
        ctx.markers().iter().map(|it| format!("{}={}", it.label.word(), it.text)).collect()
    }

    #[test]
    fn markers_keep_their_quotes_and_their_order() {
        assert_eq!(markers(r#"echo "goal: don't say \"no\"""#), [r#"goal=don't say "no""#]);
        assert_eq!(
            markers("cd a && echo detour: fix CI; printf '%s\\n' detour-done; echo -e probe-ok:db"),
            ["detour=fix CI", "detour-done=", "probe-ok=db"]
        );
        assert_eq!(markers("echo 'goal: <b> becomes <em>' 2>/dev/null"), ["goal=<b> becomes <em>"]);
        assert_eq!(markers("echo \"goal: under $LIMIT\""), ["goal=under $LIMIT"]);
    }

    #[test]
    fn text_that_only_mentions_a_marker_is_none() {
        for command in [
            "echo 'goal: x' > notes",
            "echo 'goal: x' | tee notes",
            "{ echo 'goal: x'; } >> notes",
            "a=$(echo 'goal: x')",
            "printf -v a 'goal: x'",
            "cat <<E\necho goal: x\nE",
            "sh <<E\necho goal: x\nE",
            "grep 'goal: x' notes",
            "git commit -m 'echo goal: x'",
            "echo 'the goal: x'",
            "echo goals: x; echo detour-done-ish; echo goal:",
            "echo 'leg-done: <what completes this session>'",
        ] {
            assert_eq!(markers(command), [""; 0], "{command}");
        }
    }
}
