//! What has been said in the session, as a hook's [`Context`] gives it.

use crate::context::Context;
use crate::prose::Prompt;
use crate::transcript::Transcript;
use crate::verdict::Verdict;

impl Context {
    /// The session's transcript as it is now. `None` when it cannot be read.
    pub fn transcript(&self) -> Option<Transcript> {
        Transcript::open(self.event.transcript()?)
    }

    /// The event's prompt, if a person typed it.
    pub fn typed_prompt(&self) -> Option<Prompt> {
        Prompt::typed(self.event.prompt()?)
    }

    /// The newest typed prompt in the transcript.
    pub fn last_prompt(&self) -> Option<Prompt> {
        self.transcript()?.prompts().next()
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
