//! What has been said in the session, as a hook's [`Context`] gives it.

use std::time::{Duration, Instant};

use crate::context::Context;
use crate::prose::Prompt;
use crate::protocol::EventKind;
use crate::transcript::{Row, Transcript};
use crate::verdict::Verdict;

/// How long the end of a turn is given to reach the transcript.
const PATIENCE: Duration = Duration::from_millis(300);
const PAUSE: Duration = Duration::from_millis(10);

impl Context {
    /// The session's transcript as it is now. `None` when it cannot be read.
    ///
    /// The client writes late, so a quick turn can end before even its prompt is there. That is
    /// waited for, or a Stop hook would take the turn before for this one.
    pub fn transcript(&self) -> Option<Transcript> {
        let is_stop = self.event.kind() == Some(EventKind::Stop);
        let waits = is_stop && !self.has_awaited_turn.replace(true);
        self.transcript_once(PATIENCE, |it| !waits || !self.is_ahead_of(it))
    }

    /// At Stop, the transcript once it has the closing message or has had a moment to. That nearly
    /// always means a wait, so a gate asks only when it is about to block.
    pub fn whole_transcript(&self) -> Option<Transcript> {
        // Only the client's own events name their turn, and only its transcript is still growing.
        let closing = self.event.turn_id().and(self.event.closing_message()).unwrap_or_default();
        let is_closing = |reply: String| {
            closing.trim().ends_with(reply.trim().lines().last().unwrap_or_default())
        };
        self.has_awaited_turn.set(true);
        self.transcript_once(PATIENCE, |it| {
            closing.trim().is_empty()
                || !self.is_ahead_of(it) && it.last_reply().is_some_and(is_closing)
        })
    }

    /// The transcript as soon as it is ready, or as it is when patience runs out.
    pub(crate) fn transcript_once(
        &self,
        patience: Duration,
        mut is_ready: impl FnMut(&Transcript) -> bool,
    ) -> Option<Transcript> {
        let (deadline, mut seen) = (Instant::now() + patience, None);
        loop {
            let transcript = Transcript::open(self.event.transcript()?)?;
            let has_grown = seen.replace(transcript.end()) != Some(transcript.end());
            if has_grown && is_ready(&transcript) || Instant::now() >= deadline {
                return Some(transcript);
            }
            std::thread::sleep(PAUSE);
        }
    }

    fn is_ahead_of(&self, transcript: &Transcript) -> bool {
        self.event.turn_id().is_some_and(|own| transcript.last_turn().is_some_and(|it| it != own))
    }

    /// The event's prompt, if a person typed it.
    pub fn typed_prompt(&self) -> Option<Prompt> {
        Prompt::typed(self.event.prompt()?)
    }

    /// The row of the newest typed prompt. `None` if the transcript has not reached this turn.
    pub fn last_prompt(&self) -> Option<Row> {
        self.transcript().filter(|it| !self.is_ahead_of(it))?.last_prompt(0)
    }

    /// The message that closed the turn. The transcript may not have it yet, so it is only a fallback.
    pub fn reply(&self) -> Option<String> {
        self.event.closing_message().map(Into::into).or_else(|| self.transcript()?.last_reply())
    }

    /// Whether a person is following this conversation: it is neither headless nor a subagent's.
    pub fn has_audience(&self) -> bool {
        !self.event.in_subagent() && !self.session().is_headless()
    }

    /// Passes, and tells the user once for each session and cause that a check was due and not made.
    pub fn could_not_run(&self, check: &str, cause: impl std::fmt::Display) -> Verdict {
        let notice =
            format!("{check} could not run: {}.", format!("{cause:#}").trim_end_matches('.'));
        if self.session().first_time(&notice) { Verdict::notice(notice) } else { Verdict::PASS }
    }
}
