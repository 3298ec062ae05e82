use tenter::files;
use tenter::gate::StopGate;
use tenter::prelude::*;
use tenter::prose::{self, Prompt};
use tenter::transcript::{Item, Outcome, Row, ToolCall, Transcript};

use super::canary;
use super::keyword::Phrases;

hook! {
    /// Keeps the answer to a check-in scannable.
    ///
    /// After a prompt of at most 8 words such as "status", "any update" or "where are we", the
    /// reply must be a few lines labelled `Did`, `Doing` and `Need`. It is sent back once. A turn
    /// that edited files passes, since its reply is a work report.
    name: "status-shape-gate",
    on: &[Stop.always()],
    settings: &[Settings::TABLE],
    example: r#"{"transcript_path":"session.jsonl","last_assistant_message":"Going well."}"#,
    run: check,
}

settings! {
    pub struct Settings in "status-shape-gate" {
        /// The most words in the reply.
        #[project(Sets)]
        max_words: usize = 70,
        /// The most lines, not counting empty ones.
        #[project(Sets)]
        max_lines: usize = 8,
        /// Each must open a line.
        #[project(Sets)]
        labels: Vec<String> = ["Did", "Doing", "Need"].map(Into::into).into(),
        /// Further check-ins.
        #[project(Adds)]
        phrases: Vec<String> = Vec::new(),
    }
}

const LONGEST_CHECK_IN: usize = 8;

const CHECK_INS: Phrases = &[
    "[current] status|progress [update|report|check]",
    "sitrep|eta",
    "any update|updates|news|progress|luck",
    "an|quick|little update",
    "^ updates $",
    "update|catch|fill me [up|in]",
    "where [are|were] we|you|things [at]",
    "where do|does we|things|it|this stand",
    "where we|you are [at]",
    "wheres it|this|that at",
    "how|hows [is|are|s] [it|we|you|things|that|this|everything] going|doing|coming|looking|progressing [along|on]",
    "how|hows [is] the * going|coming [along]",
    "how goes [it]",
    "how far [along] are|did|have we|you [get|got]",
    "how much [is] left|longer",
    "what|whats [is] happening|left|remaining",
    "what|whats [is] going on",
    "whats|what [is] the latest",
    "what are you doing|working|up [on|to]",
    "[just] checking in",
    "check in $",
    "[are] [you|we] still working|going|there|alive|running [on] [it]",
    "are you|we done|finished|close|stuck [yet]",
    "you done|stuck",
    "done|finished yet",
];

const FILLERS: Phrases = &[
    "so|ok|okay|hey|hi|hello|yo|claude|please|pls|now|then|and|well|quick|just|the|a|whats|hows|there|\
     here|yet|thanks|currently|today|overall",
    "what is",
    "so far",
    "right now",
    "on|with this|that|it|things",
    "for me",
    "[can|could] [you] give me",
    "can|could i get|have",
    "got|have any",
];

fn is_check_in(prompt: &Prompt, own: &[String]) -> bool {
    let said = prompt.prose();
    let asks_about = || {
        said.has(&["any update|updates|news|progress on|with", "where are we on|with|at"])
            || prompt.text().ends_with('?')
                && said.opens_with(&["[whats] [the] status|progress on|with"])
    };
    prompt.text().split_whitespace().nth(LONGEST_CHECK_IN).is_none()
        && !prompt.text().contains('`')
        && (said.is_wholly(CHECK_INS, FILLERS)
            || said.is_wholly(own, FILLERS)
            || asks_about()
            || said.is(&["update"]) && prompt.text().ends_with('?'))
}

fn check(ctx: &Context) -> Result<Verdict> {
    let gate = StopGate::once(ctx, &HOOK).filter(|_| ctx.has_audience());
    let settings: Settings = ctx.settings();
    let is_due = |_: &StopGate| {
        let prompt = ctx.last_prompt().and_then(Row::into_prompt);
        prompt.is_some_and(|it| is_check_in(&it, &settings.phrases))
    };
    let Some(gate) = gate.filter(is_due) else { return Ok(Verdict::PASS) };
    let Some(closing) = ctx.reply().filter(|it| !it.trim().is_empty()) else {
        return Ok(Verdict::PASS);
    };
    let reply = canary::without_prefix(ctx, &closing);
    let Settings { max_words, max_lines, labels, .. } = &settings;

    let missing: Vec<_> =
        labels.iter().filter(|it| !has_label(reply, it)).map(String::as_str).collect();
    let words = prose::word_count(reply);
    let lines = reply.lines().filter(|line| !line.trim().is_empty()).count();
    let faults = [
        (!missing.is_empty()).then(|| format!("has no line labelled {}", missing.join(" or "))),
        (words > *max_words).then(|| format!("has {words} words")),
        (lines > *max_lines).then(|| format!("has {lines} lines")),
    ];
    let faults: Vec<_> = faults.into_iter().flatten().collect();
    let is_excused = |it: Transcript| has_moved_on(ctx, &it) || was_answered(&it, &closing);
    if faults.is_empty() || ctx.whole_transcript().is_some_and(is_excused) {
        return Ok(Verdict::PASS);
    }
    let form: String = labels.iter().map(|label| format!("\n{label}: ...")).collect();
    gate.block(format!(
        "The user only checked in, and your reply {}. Answer again in this form, in at most \
        {max_words} words and {max_lines} lines. \"Nothing\" is a valid entry.{form}",
        faults.join(" and ")
    ))
}

/// With a colon, or set off as a heading, in bold or as a table's cell.
fn has_label(reply: &str, label: &str) -> bool {
    let sets_off = |line: &str| {
        let mut pieces =
            line.split(['#', '*', '|', '_']).filter(|it| it.contains(char::is_alphabetic));
        pieces.next().is_some_and(|first| first.trim().eq_ignore_ascii_case(label))
    };
    !prose::labelled(reply, label).is_empty()
        || prose::without_code_blocks(reply).lines().any(sets_off)
}

/// Whether an earlier reply closed the check-in's turn. This one is then for a bare slash command.
fn was_answered(transcript: &Transcript, reply: &str) -> bool {
    let mut working = Vec::new();
    transcript.turn().filter_map(Row::into_part).any(|part| {
        working.extend((!part.calls.is_empty()).then(|| part.message.clone()));
        !working.contains(&part.message) && !reply.contains(part.text.trim())
    })
}

/// Whether the turn edited files, or the check-in was answered before a finished task began this one.
fn has_moved_on(ctx: &Context, transcript: &Transcript) -> bool {
    let (mut undone, mut is_notified) = (Vec::new(), false);
    let shows_it = |row: Row| match row.item {
        Item::Notification => {
            is_notified = true;
            false
        }
        Item::Results(results) => {
            undone.extend(
                results.into_iter().filter(|it| it.outcome == Outcome::Refused).map(|it| it.call),
            );
            false
        }
        Item::Assistant(part) if is_notified && !part.text.is_empty() => true,
        Item::Assistant(part) => {
            let edits = |call: ToolCall| {
                let past = Context::new(call.into_event(row.cwd.as_deref().or(Some(ctx.cwd()))));
                let is_ours = |path| files::relative(path, ctx.dirs.project()).is_some();
                past.writes().iter().any(|write| write.call.is_none() || is_ours(&write.path))
            };
            part.calls.into_iter().filter(|call| !undone.contains(&call.id)).any(edits)
        }
        _ => false,
    };
    transcript.turn().any(shows_it)
}
