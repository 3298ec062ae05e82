use tenter::mailbox::Mailbox;
use tenter::prelude::*;

use super::daydream::{Digest, MAILBOX};

hook! {
    /// Shows you what `daydream` came up with.
    ///
    /// When a session starts, you get the best idea of each of the last three passes, with its score,
    /// its notes and the path of any brief. The model gets the same, as musings and not as tasks. Each
    /// is shown in one session only.
    name: "daydream-surface",
    on: &[SessionStart.of("startup|clear")],
    settings: &[Settings::TABLE],
    run: show,
}

settings! {
    pub struct Settings in "daydream-surface" {
        /// The most characters that are shown.
        #[project(Sets)]
        max_chars: usize = 2000,
    }
}

const MAX_SHOWN: usize = 3;

fn show(ctx: &Context) -> Result<Verdict> {
    let is_seen = ctx.has_audience() && !ctx.config().switches(&HOOK).shadow;
    if !is_seen || ctx.event.session_id().is_none() {
        return Ok(Verdict::PASS);
    }
    let digests = Mailbox::shared(&ctx.dirs, MAILBOX)?.claim(|_: &Digest| true);
    if digests.is_empty() {
        return Ok(Verdict::PASS);
    }
    let shown = digests.iter().rev().take(MAX_SHOWN);
    let room = ctx.settings::<Settings>().max_chars / shown.len();
    let list: String =
        shown.map(|digest| describe(digest).chars().take(room).collect::<String>()).collect();
    let note = format!(
        "Optional musings from the user's notes. They are not tasks: act on none unless asked.{list}"
    );
    Ok(Verdict::note(note).with_notice(format!("While you were away:{list}")))
}

/// The idea's own text comes last, where a cut costs least.
fn describe(Digest { notes, best, brief, failure }: &Digest) -> String {
    let lines = [
        best.as_ref().map(|best| format!("\n- {} (score {:.2})", best.title, best.score())),
        brief.as_ref().map(|file| format!("\n  Brief: {}", file.display())),
        best.as_ref().map(|best| format!("\n  From: {}\n  {}", notes.join(", "), best.idea)),
        failure.as_ref().map(|why| format!("\n- A pass failed: {why}")),
    ];
    lines.into_iter().flatten().collect()
}
