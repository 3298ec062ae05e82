//! Turns a compiler's errors into a block, and remembers which of them the model has been told.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::text;

use super::after_edit::claim;
use super::blame::Blame;
use super::checks::{Check, DID_NOT_RUN, Outcome, Problem, Project, Tally, report};

/// One check's memory of one project, which outlives sessions.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Memory {
    /// What its last run found.
    problems: Tally,
    /// The heap that Node turned out to need.
    pub heap_mb: Option<u32>,
}

impl Stored for Memory {
    const VERSION: u32 = 1;
}

impl Memory {
    fn path(ctx: &Context, check: &Check, owner: &str) -> Result<PathBuf> {
        Ok(ctx.dirs.state()?.join("checks").join(format!("{}.{owner}.jsonl", check.id())))
    }

    pub fn of(ctx: &Context, check: &Check, owner: &str) -> Self {
        Self::path(ctx, check, owner)
            .and_then(|path| state::read(&path))
            .ok()
            .flatten()
            .unwrap_or_default()
    }

    /// A memory that cannot be kept only makes the next report longer.
    pub fn update<R: Default>(
        ctx: &Context,
        check: &Check,
        owner: &str,
        change: impl FnOnce(&mut Self) -> R,
    ) -> R {
        Self::path(ctx, check, owner)
            .and_then(|path| state::update(&path, change))
            .unwrap_or_default()
    }
}

/// By hook and check, the errors of the session's first run that its edit does not account for.
#[derive(Default, Serialize, Deserialize)]
struct Inherited {
    errors: BTreeMap<String, Tally>,
}
session_state!(Inherited in "inherited-errors", version 1);

/// The errors that the session found there and that remain, and whether this is its first run.
fn inherited(
    hook: &Hook,
    project: &Project,
    check: &Check,
    errors: &[Problem],
    is_edits: impl Fn(&Problem) -> bool,
) -> (Tally, bool) {
    let (session, key) = (project.ctx.session(), format!("{} {}", hook.name, check.id()));
    let earlier = session.peek::<Inherited>().errors.remove(&key);
    let is_among = |mut tally: Tally| errors.iter().all(|it| tally.take(it));
    let now = match earlier.clone() {
        Some(earlier) if is_among(earlier.clone()) => Tally::of(errors),
        // A new error can hide old ones, which must still be old when they show again.
        Some(earlier) => earlier,
        None => Tally::of(
            errors.iter().filter(|it| it.file.is_some() && !it.is_syntax() && !is_edits(it)),
        ),
    };
    if earlier.as_ref() != Some(&now) {
        // Without it, the next run counts as the first.
        let _ = session.update(|all: &mut Inherited| all.errors.insert(key, now.clone()));
    }
    (now, earlier.is_none())
}

/// Blocks with a compiler's errors. Those that it reported before are only counted, unless they are
/// in the edited file and the session's own.
pub fn verdict(
    hook: &Hook,
    project: &Project,
    check: &Check,
    outcome: Outcome,
    max_lines: usize,
) -> Verdict {
    let ctx = project.ctx;
    let errors = outcome.errors();
    let tally = Tally::of(&errors);
    let is_news = !outcome.passed || Memory::of(ctx, check, hook.name).problems != tally;
    let mut known = match is_news && !ctx.event.is_by_hand() {
        true => {
            Memory::update(ctx, check, hook.name, |it| std::mem::replace(&mut it.problems, tally))
        }
        false => Tally::default(),
    };
    let blame = LazyCell::new(|| Blame::of(project));
    let is_edits = |it: &Problem| {
        it.is_in(&project.file) && (*blame).as_ref().is_none_or(|edit| edit.points_to(it))
    };
    let (mut inherited, is_first_run) = match ctx.event.is_by_hand() {
        true => (Tally::default(), true),
        false => inherited(hook, project, check, &errors, is_edits),
    };

    // Output that could not be read may be about the edited file.
    let names_file = || outcome.output.contains(tenter::files::name(&project.file));
    let is_here = |it: &Problem| it.is_in(&project.file) || it.file.is_none() && names_file();
    let (mut due, mut old, mut doubt) = (Vec::new(), Vec::new(), None);
    for error in &errors {
        let (is_known, is_inherited) = (known.take(error), inherited.take(error));
        let is_due = match is_inherited {
            true => !is_known && (is_first_run || is_edits(error)),
            false => !is_known || is_here(error),
        };
        if is_due && is_first_run && (is_inherited || !is_here(error)) {
            doubt = doubt.max(Some(is_here(error)));
        }
        if is_due { &mut due } else { &mut old }.push(error);
    }
    if due.is_empty() && outcome.is_partial {
        // What was cut may be what matters.
        due = std::mem::take(&mut old);
    }
    claim(project, hook, &mut due);
    if due.is_empty() {
        return Verdict::PASS;
    }

    let (name, file) = (check.name(), project.show());
    let mut reason = format!("`{name}` fails after the edit to {file}:\n");
    reason += &match &*due[0].code {
        DID_NOT_RUN => text::tail(&outcome.readable(), max_lines),
        _ => report(&ctx.dirs, &due, Some(&project.file), max_lines),
    };
    if !old.is_empty() {
        let place = if old.iter().any(|it| is_here(it)) { "" } else { " in other files" };
        reason += &format!("\nAlso {}{place}, reported before.", text::count(old.len(), "error"));
    }
    let advice = match doubt {
        Some(true) => "Fix what your edit caused. Errors on lines that it left alone may be older.",
        Some(false) => "Fix what your edit caused. Errors in other files may be older.",
        None => "Fix this before you go on.",
    };
    Verdict::block(format!("{reason}\n{advice}"))
}
