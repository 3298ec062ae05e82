mod references;

use serde::{Deserialize, Serialize};
use tenter::gate::StopGate;
use tenter::prelude::*;
use tenter::prose::{self, Prompt};
use tenter::transcript::Row;
use tenter::{dashes, runner, text};

use super::keyword::Phrases;
use super::{canary, tldr_mode};

hook! {
    /// Holds replies to a short, plain register.
    ///
    /// The closing reply is sent back for a rewrite if it has an em or en dash, is over the hard
    /// limit, or is over the soft limit and full of technical references: paths, dotted symbols,
    /// flags, exit codes, test counts and commands. One that is only over the soft limit passes,
    /// and the model is told with the next prompt. Words are counted outside code blocks, and a
    /// reply that is mostly code is checked for dashes only.
    ///
    /// A prompt that asks for depth ("explain", "in detail", "root cause") leaves only
    /// `depth_words`, unless it also asks for plain language. A rewrite, the same reply again or
    /// `max_blocks` releases the turn.
    name: "register-gate",
    on: &[Stop.always(), UserPromptSubmit.always().with(&["--prompt"])],
    settings: &[Settings::TABLE],
    example: r#"{"last_assistant_message":"It works \u2014 mostly."}"#,
    run: check,
}

settings! {
    pub struct Settings in "register-gate" {
        /// Above this many words, a reply may have few technical references.
        #[project(Sets)]
        soft_words: usize = 80,
        /// The most words that a reply may have.
        #[project(Sets)]
        hard_words: usize = 250,
        /// The most when the prompt asks for depth.
        #[project(Sets)]
        depth_words: usize = 700,
        /// The soft and hard limits under `tldr-mode`.
        #[project(Sets)]
        tldr_words: [usize; 2] = [40, 150],
        /// This many different technical references are too many above the soft limit. 0 is off.
        #[project(Sets)]
        max_internals: usize = 3,
        /// `false` allows em and en dashes.
        #[project(Sets)]
        dashes: bool = true,
        /// How often in a row a reply is sent back.
        #[project(Sets)]
        max_blocks: u32 = 2,
    }
}

const DEPTH: Phrases = &[
    "explain|explaining|explanation|elaborate|detailed|thorough|thoroughly|comprehensive|exhaustive|walkthrough",
    "in [more|full|great|some] detail|depth",
    "more|full|all [the] detail|details",
    "root cause|causes",
    "deep dive",
    "dig|go deep|deeper",
    "walk|talk|take me|us through",
    "step by step",
    "full|complete|long report|analysis|breakdown|story|picture|version|answer",
    "break it|this|that down",
    "tell me everything|more",
    "help me understand",
    "teach me",
];

const NO_DEPTH: Phrases = &[
    "dont|no|without|not|skip|stop * explain|explaining|explanation|elaborate|detail|detailed|details",
    "explain analyze|plan|query|output",
    "detailed error|errors|logging|logs|view|page|message|messages",
];

const PLAINNESS: Phrases = &[
    "plain|simple|simpler|everyday|normal|laymans|layman english|language|words|terms",
    "plainly|simply|briefly|concisely|eli5|tldr",
    "no|without|avoid|less [the] jargon",
    "non technical",
    "like im 5|five",
    "keep it short|simple|brief|plain",
    "in [a] one|two|few sentence|sentences|line|lines|words",
    "short|brief|quick explanation",
];

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Register {
    /// Of the last typed prompt, if this hook saw it.
    wants_depth: Option<bool>,
    /// The digest of the last reply that was sent back.
    blocked: Option<String>,
    /// The length of a reply that passed although it was long.
    overran: Option<usize>,
}
session_state!(Register in "register", version 1);

pub fn asks_for_depth(prompt: &Prompt) -> bool {
    let said = prompt.request();
    said.has(DEPTH) && said.except(NO_DEPTH).has(DEPTH) && !said.has(PLAINNESS)
}

/// A length that another hook asks for, cut to what this one would let through if it is in use.
pub fn allowed_of(ctx: &Context, words: usize) -> usize {
    let [_, hard] = limits(ctx, &ctx.settings());
    let has_run = || ctx.session().peek::<Register>().wants_depth.is_some();
    if words > hard && (has_run() || runner::is_at_work(ctx, &HOOK)) { hard } else { words }
}

fn limits(ctx: &Context, settings: &Settings) -> [usize; 2] {
    if tldr_mode::is_on(ctx) {
        settings.tldr_words
    } else {
        [settings.soft_words, settings.hard_words]
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    match ctx.event.prompt() {
        _ if !ctx.has_audience() => Ok(Verdict::PASS),
        Some(prompt) => remind(ctx, prompt),
        None if ctx.event.kind() == Some(Stop) => judge(ctx),
        None => Ok(Verdict::PASS),
    }
}

fn remind(ctx: &Context, text: &str) -> Result<Verdict> {
    let prompt = ctx.typed_prompt();
    // A bare slash command starts a turn of its own, which asks for no depth. A notification does not.
    if prompt.is_none() && !text.starts_with('/') {
        return Ok(Verdict::PASS);
    }
    let (known, wants_depth) =
        (ctx.session().peek::<Register>(), prompt.as_ref().is_some_and(asks_for_depth));
    if known.wants_depth == Some(wants_depth) && known.overran.is_none() {
        return Ok(Verdict::PASS);
    }
    let overran = ctx.session().update(|register: &mut Register| {
        register.wants_depth = Some(wants_depth);
        register.overran.take()
    })?;
    Ok(overran.filter(|_| !wants_depth).map_or(Verdict::PASS, |words| {
        let [soft, _] = limits(ctx, &ctx.settings());
        Verdict::note(format!("Your last reply ran to {words} words. Aim for {soft} or fewer."))
    }))
}

fn judge(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let gate = StopGate::up_to(ctx, &HOOK, settings.max_blocks)?;
    let Some((gate, reply)) = gate.zip(ctx.reply()) else { return Ok(Verdict::PASS) };
    let known: Register = ctx.session().peek();
    let (faults, overran) = faults(ctx, &settings, &known, canary::without_prefix(ctx, &reply));
    let blocked = (!faults.is_empty()).then(|| text::digest(reply.trim()));
    let is_repeated = ctx.event.is_continued() && blocked == known.blocked;
    if (&blocked, overran) != (&known.blocked, known.overran) {
        ctx.session().update(|it: &mut Register| (it.blocked, it.overran) = (blocked, overran))?;
    }
    if faults.is_empty() || is_repeated {
        return Ok(Verdict::PASS);
    }
    gate.block(format!(
        "Rewrite your reply.\n- {}\nGive the answer, any decision that you need and the next step, in \
        plain words. Keep errors and warnings whole. If it must stand as it is, send it again unchanged.",
        faults.join("\n- ")
    ))
}

/// The broken rules, and the length of a reply that is long but breaks none.
fn faults(
    ctx: &Context,
    settings: &Settings,
    known: &Register,
    reply: &str,
) -> (Vec<String>, Option<usize>) {
    let mut faults = Vec::new();
    let wanted = if settings.dashes { dashes::DASHES } else { &[] };
    let dashes = dashes::find(reply, wanted, dashes::Markup::Markdown).len();
    if dashes > 0 {
        let found = if dashes == 1 {
            "an em or en dash".into()
        } else {
            format!("{dashes} em or en dashes")
        };
        faults.push(format!("It has {found}. Use other punctuation."));
    }
    let outside = prose::without_code_blocks(reply);
    let size = |text: &str| text.chars().filter(|c| !c.is_whitespace()).count();
    let (words, [soft, hard]) = (prose::word_count(&outside), limits(ctx, settings));
    if words <= soft.min(hard) || size(&outside) * 10 < size(reply) * 4 {
        return (faults, None);
    }
    let asked =
        || ctx.last_prompt().and_then(Row::into_prompt).as_ref().is_some_and(asks_for_depth);
    let wants_depth = known.wants_depth.unwrap_or_else(asked);
    let most = if wants_depth { settings.depth_words.max(hard) } else { hard };
    if words > most {
        faults.push(format!("It has {words} words, and the limit is {most}."));
    }
    let found = if wants_depth { Vec::new() } else { references::within(&outside) };
    if (1..=found.len()).contains(&settings.max_internals) {
        let shown: Vec<_> = found.iter().take(5).map(|it| text::excerpt(it, 50)).collect();
        faults.push(format!(
            "It has {} ({}) in {words} words. Above {soft} words, keep to fewer than {}.",
            text::count(found.len(), "technical reference"),
            shown.join(", "),
            settings.max_internals
        ));
    }
    let overran = (faults.is_empty() && !wants_depth).then_some(words);
    (faults, overran)
}
