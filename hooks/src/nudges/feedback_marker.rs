use tenter::prelude::*;
use tenter::prose::Prompt;

use super::feedback::{self, Source, Thumb};
use super::keyword::{self, Rule, When, nudge_settings};

hook! {
    /// Gives you a two-key verdict on the last reply.
    ///
    /// Open a prompt with `:)` or `:(`, with a nose or without; the rest is a comment, and may be
    /// a new request. The model is asked to keep what worked, or to find and mend what did not.
    /// `tenter feedback` shows the log of verdicts. Your own `phrases` count as approval.
    name: "feedback-marker",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":":( too many files changed"}"#,
    run: check,
}

nudge_settings!("feedback-marker", cooldown = 0, {});

const MARKERS: [(&str, Thumb); 4] =
    [(":)", Thumb::Up), (":-)", Thumb::Up), (":(", Thumb::Down), (":-(", Thumb::Down)];

const RULES: &[Rule] = &[
    Rule {
        id: "up",
        when: &[When::Test(|prompt| matches!(marked(prompt), Some((Thumb::Up, _))))],
        text: "The user approves of your last reply. If what worked is reusable, save it to memory. \
            Do not redo the work. If the rest of the prompt is a new request, carry it out.",
        ..Rule::ALWAYS
    },
    Rule {
        id: "down",
        when: &[When::Test(|prompt| matches!(marked(prompt), Some((Thumb::Down, _))))],
        text: "The user disapproves of your last reply. Find the cause, and ask one question if it \
            is unclear. Save the lesson to memory and fix the reply. If the rest of the prompt is a \
            new request, carry it out too.",
        ..Rule::ALWAYS
    },
];

/// The verdict that a prompt opens with, and the comment after it.
pub fn marked(prompt: &Prompt) -> Option<(Thumb, &str)> {
    MARKERS.into_iter().find_map(|(marker, thumb)| {
        let comment = prompt.text().strip_prefix(marker)?;
        comment.chars().next().is_none_or(char::is_whitespace).then_some((thumb, comment))
    })
}

fn check(ctx: &Context) -> Result<Verdict> {
    keyword::run(ctx, ctx.settings::<Settings>().tuning(), RULES, |nudge, rule| {
        let prompt = &nudge.prompt;
        let (thumb, comment) = marked(prompt).unwrap_or((Thumb::Up, prompt.text()));
        feedback::record(ctx, thumb, Source::Marker, comment)?;
        nudge.say(RULES.get(usize::from(thumb == Thumb::Down)).unwrap_or(rule))
    })
}
