//! What the hooks that run after an edit share: their start, and what they have told the model.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::text;

use super::blame::Blame;
use super::checks::{Check, LanguageName, Outcome, Problem, Project, Tally, report};

/// Judges the project of the file that was just edited. An error is the cause that `check` could not run.
pub fn after_edit(
    ctx: &Context,
    languages: &[LanguageName],
    check: &str,
    judge: impl FnOnce(&Project) -> Result<Verdict>,
) -> Result<Verdict> {
    let project = ctx.event.file().and_then(|file| Project::of(ctx, file));
    let is_due = |it: &Project| {
        it.language.is_among(languages) && (it.file.is_file() || ctx.event.is_by_hand())
    };
    let Some(project) = project.filter(is_due) else { return Ok(Verdict::PASS) };
    Ok(judge(&project).unwrap_or_else(|cause| ctx.could_not_run(check, cause)))
}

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
        Ok(ctx.dirs.state()?.join("checks").join(format!("{}.{owner}.json", check.id())))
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

/// What hooks have reported for the latest calls.
#[derive(Default, Serialize, Deserialize)]
struct Told {
    reports: Vec<Report>,
}
session_state!(Told in "told-problems", version 2);

#[derive(Serialize, Deserialize)]
struct Report {
    call: String,
    hook: String,
    problems: Tally,
    /// If it has errors in the edited file, whether one is a syntax error.
    is_syntax: Option<bool>,
}

/// Removes the problems that another hook has reported for this same call, and claims the others.
pub fn claim(project: &Project, hook: &Hook, problems: &mut Vec<&Problem>) {
    const MOST_REPORTS: usize = 12;
    let ctx = project.ctx;
    let Some(call) = ctx.event.call_id().filter(|_| !problems.is_empty()) else { return };
    if ctx.config().switches(hook).shadow {
        return;
    }
    let errors = problems.iter().filter(|it| it.is_in(&project.file) && !it.is_warning);
    let is_syntax = errors.map(|it| it.is_syntax()).max();
    // Each tool has its own words for a file that does not parse. Pyright and `go vet` do not even
    // call it a syntax error, so there the other tool's word is taken for it.
    let is_unlabelled = matches!(&*project.language.name, "python" | "go");
    let is_same_fault = |(a, b)| if is_unlabelled { a || b } else { a && b };
    // At worst, a problem is reported twice.
    let _ = ctx.session().update(|told: &mut Told| {
        for other in told.reports.iter().filter(|it| it.call == call && it.hook != hook.name) {
            let mut tally = other.problems.clone();
            let covers_file = other.is_syntax.zip(is_syntax).is_some_and(is_same_fault);
            problems.retain(|it| !(tally.take(it) || covers_file && it.is_in(&project.file)));
        }
        told.reports.drain(..told.reports.len().saturating_sub(MOST_REPORTS));
        told.reports.push(Report {
            call: call.into(),
            hook: hook.name.into(),
            problems: Tally::of(problems.iter().copied()),
            is_syntax,
        });
    });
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
pub fn compiler_verdict(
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
    reason += &match due[0].file {
        Some(_) => report(&ctx.dirs, &due, Some(&project.file), max_lines),
        None => text::tail(&outcome.readable(), max_lines),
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
