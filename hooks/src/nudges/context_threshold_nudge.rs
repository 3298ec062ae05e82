use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::handoff;
use tenter::prelude::*;
use tenter::transcript::{Item, Row};
use tenter::usage::ContextUse;

hook! {
    /// Suggests a handoff before a compaction forces a worse one.
    ///
    /// At the first threshold of context use, and whenever the session's age passes a multiple of
    /// `max_hours`, the model is asked to propose a handoff at the next pause. At the last it is
    /// asked to write the reboot handoff now, which `/clear` then loads. Use is the client's own
    /// figure if `tenter statusline` stored it in the last turn, and else the last message's input
    /// tokens over the window, whose size the client gives at the end of each turn.
    name: "context-threshold-nudge",
    on: &[UserPromptSubmit.always(), Stop.always()],
    settings: &[Settings::TABLE, handoff::Settings::TABLE],
    status_line: true,
    example: r#"{"prompt":"Now the tests.","transcript_path":"session.jsonl"}"#,
    run: check,
}

settings! {
    pub struct Settings in "context-threshold-nudge" {
        /// Percentages of the context window, each of which fires once.
        #[project(Sets)]
        thresholds: Vec<u8> = vec![50, 75],
        /// The window in tokens. 0 is the client's figure, else 200,000. Use above it means a window of a million.
#[project(Sets)]
        window: u64 = 0,
        /// Hours of the session's age between reminders. 0 is off.
        #[project(Sets)]
        max_hours: f64 = 4.0,
    }
}

const USUAL_WINDOW: u64 = 200_000;
const LARGE_WINDOW: u64 = 1_000_000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Announced {
    /// The highest threshold that use has reached since it last dropped.
    threshold: Option<u8>,
    /// How many times `max_hours` had passed.
    periods: u64,
    has_large_window: bool,
    /// The window's size as the client last gave it, which it does not do with a prompt.
    size: Option<u64>,
}
session_state!(Announced in "context-threshold", version 1);

enum Use {
    Percent(f64),
    Tokens(u64),
    /// Nothing has been measured since.
    Compacted,
}

fn check(ctx: &Context) -> Result<Verdict> {
    if let Some(size) = ctx.event.window_size().filter(|_| ctx.has_audience())
        && ctx.session().peek::<Announced>().size != Some(size)
    {
        ctx.session()
            .update(|it: &mut Announced| (it.size, it.has_large_window) = (Some(size), false))?;
    }
    let is_due = ctx.has_audience() && ctx.typed_prompt().is_some();
    let Some(reading) = is_due.then(|| read_use(ctx)).flatten() else { return Ok(Verdict::PASS) };
    let (Settings { thresholds, window, max_hours }, session) = (ctx.settings(), ctx.session());
    let known: Announced = session.peek();
    let window = if window > 0 { window } else { known.size.unwrap_or(USUAL_WINDOW) };
    let has_large_window =
        known.has_large_window || matches!(reading, Use::Tokens(it) if it > window);
    let window = if has_large_window { window.max(LARGE_WINDOW) } else { window.max(1) };
    let percent = match reading {
        Use::Percent(percent) => percent.min(100.0),
        Use::Tokens(tokens) => (100.0 * tokens as f64 / window as f64).min(100.0),
        Use::Compacted => 0.0,
    };
    let threshold = thresholds.iter().copied().filter(|it| f64::from(*it) <= percent).max();
    let age = session.entry().map(|entry| Timestamp::now().duration_since(entry.started));
    let hours = age.map_or(0.0, |age| age.as_secs_f64() / 3600.0);
    let periods = if max_hours > 0.0 { (hours / max_hours) as u64 } else { 0 };

    let now = Announced { threshold, periods, has_large_window, size: known.size };
    let replace = |known: &mut Announced| Some(std::mem::replace(known, now.clone()));
    let before = if now == known { None } else { session.update(replace)? };
    let Some(before) = before else { return Ok(Verdict::PASS) };
    let (has_risen, percent) = (threshold > before.threshold, percent.floor());
    let propose = "At the next natural pause, propose a handoff to a fresh session.";
    Ok(if has_risen && threshold == thresholds.iter().copied().max() {
        let path = handoff::Store::open(ctx)?.reboot_path(ctx, None)?;
        Verdict::note(format!(
            "The context is {percent}% full. Write the reboot handoff now, to {}: the goal, what is \
            done, decisions, the next step and how to verify it. Then answer the prompt.",
            path.display()
        ))
        .with_notice(format!("The context is {percent}% full. Once the handoff is written, /clear will load it."))
    } else if has_risen {
        Verdict::note(format!("The context is {percent}% full. {propose}"))
    } else if periods > before.periods {
        Verdict::note(format!("This session is {hours:.1} hours old. {propose}"))
    } else {
        Verdict::PASS
    })
}

fn read_use(ctx: &Context) -> Option<Use> {
    let transcript = ctx.transcript();
    let measure = |row: Row| match row.item {
        _ if row.is_sidechain => None,
        Item::Compaction => Some((row.time, Use::Compacted)),
        Item::Assistant(part) if part.tokens.input > 0 => {
            Some((row.time, Use::Tokens(part.tokens.input)))
        }
        _ => None,
    };
    let newest = transcript.as_ref().and_then(|it| it.newest_first().find_map(measure));
    let written = || transcript.as_ref()?.path.metadata().ok()?.modified().ok()?.try_into().ok();
    let is_current = |stored: &ContextUse| {
        newest.as_ref().is_none_or(|(time, _)| time.or_else(written) <= Some(stored.time))
    };
    let stored = ContextUse::last(&ctx.session()).filter(is_current);
    stored.map(|it| Use::Percent(it.percent)).or(newest.map(|(_, reading)| reading))
}
