mod phrases;

use phrases::*;
use tenter::prelude::*;
use tenter::prose::{Prompt, Prose};
use tenter::transcript::Item;

use super::feedback::{self, Source, Thumb};
use super::feedback_marker;
use super::keyword::{Nudge, Rule, Tuning, When, nudge_settings};

hook! {
    /// Turns an ordinary correction into a lasting lesson.
    ///
    /// It notices a prompt that opens with a rejection and, in a short prompt, a restated request,
    /// a fix that did not work or a complaint about length or jargon. The model is asked to find
    /// the cause, mend it, and save a memory only if the lesson will apply again. The kind of
    /// correction, never the prompt, goes to the log that `tenter feedback` shows. A session's
    /// first prompt and a "no" that answers a question are not corrections.
    name: "correction-detect",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"That's not what I asked for."}"#,
    run: check,
}

nudge_settings!("correction-detect", cooldown = 0, {
    /// The longest prompt in which more than an opening rejection counts.
    #[project(Sets)]
    short_chars: usize = 140,
});

const MEND: Rule = Rule {
    text: "This looks like a correction ({kind}); if it is not, ignore this note. Find the cause and \
        fix it, without apology. Save or update a memory only if the lesson will apply again.",
    ..Rule::ALWAYS
};

const REWRITE: Rule = Rule {
    is_for_short: true,
    text: "This looks like a correction ({kind}); if it is not, ignore this note. Rewrite your last \
        reply, short and in plain words, without apology. Save or update a memory only if the \
        lesson will apply again.",
    ..Rule::ALWAYS
};

const RULES: &[Rule] = &[
    Rule { id: "rejection", when: &[When::Opening(REJECTIONS)], not_counting: NO_FAULT, ..MEND },
    Rule { id: "length", when: &[When::Anywhere(LENGTH)], not_counting: LONG_THINGS, ..REWRITE },
    Rule { id: "jargon", when: &[When::Anywhere(JARGON)], ..REWRITE },
    Rule {
        id: "restated request",
        when: &[When::Anywhere(RESTATED)],
        not_counting: NO_FAULT,
        is_for_short: true,
        ..MEND
    },
    Rule {
        id: "failed fix",
        when: &[When::Anywhere(FAILED_FIX)],
        not_counting: STILL_FINE,
        is_for_short: true,
        ..MEND
    },
    Rule {
        id: "rejection",
        when: &[When::Opening(BARE_NO)],
        unless: CONTENT,
        provided: is_no_answer,
        ..MEND
    },
];

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let tuning = Tuning { short_chars: settings.short_chars, ..settings.tuning() };
    let Some(nudge) = Nudge::of(ctx, tuning)? else { return Ok(Verdict::PASS) };
    let is_first_seen = ctx.event.transcript().is_some() && ctx.session().first_time(HOOK.name);
    let is_first = || is_first_seen && !has_replied(ctx);
    let is_marked = feedback_marker::marked(&nudge.prompt).is_some();
    let Some(rule) = nudge.first(RULES).filter(|_| !is_marked && !is_first()) else {
        return Ok(Verdict::PASS);
    };
    feedback::record(ctx, Thumb::Down, Source::Auto, rule.id)?;
    nudge.say_with(rule, &[("{kind}", rule.id)])
}

fn has_replied(ctx: &Context) -> bool {
    let is_reply = |item| matches!(item, Item::Assistant(_) | Item::Compaction);
    ctx.transcript().is_some_and(|it| it.newest_first().any(|row| is_reply(row.item)))
}

/// Whether an opening "no" is something else than the answer to a question.
fn is_no_answer(ctx: &Context, prompt: &Prompt) -> bool {
    let said = ctx.transcript().and_then(|transcript| {
        let rows = transcript.newest_first().filter(|row| !row.is_sidechain);
        rows.filter_map(|row| row.into_part()).next()
    });
    let Some(said) = said else { return prompt.request().words().len() > 1 };
    let closing: Vec<_> = Prose::of(&said.text).sentences().collect();
    let asks = |sentence: &Prose| {
        sentence.text().trim_end_matches(['*', '_', ')']).ends_with(['?', '？'])
            || sentence.has(OFFERS)
    };
    !closing.iter().rev().take(3).any(asks)
}
