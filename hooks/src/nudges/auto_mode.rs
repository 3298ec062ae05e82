mod serious;

use std::collections::VecDeque;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serious::is_serious;
use tenter::gate::StopGate;
use tenter::prelude::*;
use tenter::prose::{self, Prose};
use tenter::session::AutoMode;
use tenter::text;

hook! {
    /// Lets you hand routine decisions to the model.
    ///
    /// It does nothing until you type `auto on`, or `auto away` for a longer leash. `auto off` ends
    /// it, and so does `max_hours`. While it is on, the model settles its own routine questions and
    /// is sent back to look for remaining work, until a reply has a line that starts `STOPPED:`.
    ///
    /// Serious matters still reach you: deployment, production, deleting data, migrations, force
    /// pushes, merging to the base branch, credentials, money and contacting someone. So does a
    /// question that is asked twice. It never answers a permission prompt or lifts a block.
    name: "auto-mode",
    on: &[
        UserPromptSubmit.always().with(&["--prompt"]),
        PreToolUse.of("AskUserQuestion").with(&["--gate"]),
        Stop.always().with(&["--stop"]),
    ],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"auto on"}"#,
    run: check,
    manual: &[
        Manual { usage: "--on [away]", help: "Switches it on for the session.", run: switch_on },
        Manual { usage: "--off", help: "Switches it off.", run: |ctx, _| switch(ctx, None) },
        Manual { usage: "--show", help: "Prints the switch and the questions that were withheld.", run: show },
    ],
}

settings! {
    pub struct Settings in "auto-mode" {
        /// How often in a row the model is sent back to work.
        #[project(Sets)]
        max_pushes: u32 = 3,
        /// The same under `auto away`.
        #[project(Sets)]
        max_pushes_away: u32 = 12,
        /// Hours after which it switches itself off.
        #[project(Sets)]
        max_hours: f64 = 8.0,
        /// Further phrases that make a matter serious.
        #[project(Adds)]
        serious: Vec<String> = Vec::new(),
    }
}

const KEPT: usize = 40;
const MOST_IN_A_TURN: usize = 5;
/// The characters of a reply that count as its ending.
const ENDING: usize = 600;

const REMINDER: &str = "Auto mode is on. Settle routine decisions yourself, favouring what is usual \
    and easy to undo, and report what you chose. Still ask about anything serious. When nothing is \
    left to do, end with a line that starts `STOPPED:` and says why.";

const PUSH: &str = "Auto mode is on. Before you stop, look for these, in order:\n\
    1. something that is broken\n2. someone who is waiting\n3. unfinished work\n\
    4. claims that you have not verified\n5. the next planned item\n\
    Do the first that you find. Do not invent work. If there is none, or you need the user, end with \
    a line that starts `STOPPED:` and says why.";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    withheld: VecDeque<String>,
    turn: Option<String>,
    withheld_in_turn: usize,
    /// The digest of the last ending that was pushed on from.
    ending: Option<String>,
}
session_state!(Record in "auto-mode", version 1);

fn check(ctx: &Context) -> Result<Verdict> {
    let mode: AutoMode = ctx.session().peek();
    match ctx.event.kind() {
        Some(UserPromptSubmit) => prompted(ctx, &mode),
        Some(PreToolUse) if mode.is_on() => withhold(ctx),
        Some(Stop) if mode.is_on() => push(ctx, &mode),
        _ => Ok(Verdict::PASS),
    }
}

fn prompted(ctx: &Context, mode: &AutoMode) -> Result<Verdict> {
    let Some(prompt) = ctx.typed_prompt() else { return Ok(Verdict::PASS) };
    let text = prompt.text();
    let may_switch = text.len() < 24 && !text.contains(['`', '?']) && !text.starts_with('/');
    let says = |word| may_switch && prompt.prose().is(&[format!("auto [mode] {word}")]);
    if says("on") || says("away") {
        return Ok(Verdict::note(REMINDER).with_notice(switch(ctx, Some(says("away")))?));
    }
    if !mode.is_on() {
        return Ok(Verdict::PASS);
    }
    if says("off") {
        return Ok(Verdict::note("Auto mode is off. Ask as you usually would.")
            .with_notice(switch(ctx, None)?));
    }
    ctx.session().update(|it: &mut Record| (it.withheld_in_turn, it.ending) = (0, None))?;
    Ok(Verdict::note(REMINDER))
}

fn withhold(ctx: &Context) -> Result<Verdict> {
    let (questions, own) = (ctx.event.questions(), ctx.settings::<Settings>().serious);
    if questions.is_empty()
        || questions.iter().any(|it| is_serious(&it.text, &own) || is_serious(&it.choices, &own))
    {
        return Ok(Verdict::PASS);
    }
    let asked: Vec<_> = questions.iter().map(|it| text::excerpt(&it.text, 300)).collect();
    let is_same = |a: &str, b: &str| {
        Prose::of(&a.replace('`', "")).words() == Prose::of(&b.replace('`', "")).words()
    };
    ctx.session().update(|record: &mut Record| {
        if record.turn.as_deref() != ctx.event.turn_id() {
            (record.turn, record.withheld_in_turn) = (ctx.event.turn_id().map(Into::into), 0);
        }
        let is_repeated = asked.iter().any(|new| record.withheld.iter().any(|old| is_same(old, new)));
        if is_repeated || record.withheld_in_turn + asked.len() > MOST_IN_A_TURN {
            return Verdict::PASS;
        }
        record.withheld_in_turn += asked.len();
        record.withheld.extend(asked);
        record.withheld.drain(..record.withheld.len().saturating_sub(KEPT));
        Verdict::block(
            "Auto mode is on, so this question was not shown. Settle it yourself, favouring what is \
            usual and easy to undo, and report what you chose. If only the user can answer it, ask \
            the same question again and it will reach them.",
        )
    })
}

fn push(ctx: &Context, mode: &AutoMode) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let cap = if mode.is_away { settings.max_pushes_away } else { settings.max_pushes };
    let gate = StopGate::up_to(ctx, &HOOK, cap)?.filter(|gate| !gate.is_at_cap());
    let Some((gate, reply)) = gate.zip(ctx.reply()) else { return Ok(Verdict::PASS) };
    let ending = text::last(reply.trim(), ENDING);
    if !prose::labelled(&reply, "STOPPED").is_empty()
        || is_serious(ending, &settings.serious)
        || ctx.session().peek::<crate::guards::run_referee_guard::Record>().ruling.is_some()
    {
        return Ok(Verdict::PASS);
    }
    let digest = Some(text::digest(ending.split_whitespace().collect::<String>()));
    let is_new = ctx
        .session()
        .update(|it: &mut Record| std::mem::replace(&mut it.ending, digest.clone()) != digest)?;
    if is_new { gate.off_budget().block(PUSH) } else { Ok(Verdict::PASS) }
}

fn switch_on(ctx: &Context, words: &str) -> Result<String> {
    anyhow::ensure!(matches!(words, "" | "away"), "usage: --on [away]");
    switch(ctx, Some(words == "away"))
}

/// `away` is `None` for off. Returns what to tell the user.
fn switch(ctx: &Context, away: Option<bool>) -> Result<String> {
    let hours = ctx.settings::<Settings>().max_hours;
    let length = SignedDuration::try_from_secs_f64(hours * 3600.0).ok();
    let end = length.and_then(|it| Timestamp::now().checked_add(it).ok()).filter(|_| hours > 0.0);
    let until =
        away.map(|_| end.context("`max_hours` must be a number of hours above 0")).transpose()?;
    let mode = AutoMode { until, is_away: away == Some(true) };
    let said = describe(&mode);
    ctx.session().update(|known| *known = mode)?;
    ctx.session().update(|it: &mut Record| (it.withheld_in_turn, it.ending) = (0, None))?;
    Ok(said)
}

fn describe(mode: &AutoMode) -> String {
    let Some(until) = mode.until.filter(|_| mode.is_on()) else {
        return "Auto mode is off.".into();
    };
    let hours = until.duration_since(Timestamp::now()).as_secs_f64() / 3600.0;
    let away = if mode.is_away { " (away)" } else { "" };
    format!("Auto mode is on{away} for the next {hours:.1} hours, or until you type `auto off`.")
}

fn show(ctx: &Context, _: &str) -> Result<String> {
    let withheld = ctx.session().read::<Record>()?.withheld;
    let list: String = withheld.iter().map(|question| format!("\n  {question}")).collect();
    let count = text::count(withheld.len(), "question");
    let colon = if withheld.is_empty() { "." } else { ":" };
    Ok(format!("{}\n{count} withheld{colon}{list}", describe(&ctx.session().read()?)))
}
