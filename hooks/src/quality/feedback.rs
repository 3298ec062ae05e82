//! What the hooks that run after an edit share: their start, and what they have told the model.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::text;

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

/// The problems that hooks have reported for the latest calls: the call, the hook and the problems.
#[derive(Default, Serialize, Deserialize)]
struct Told {
    reports: Vec<(String, String, Tally)>,
}
session_state!(Told in "told-problems", version 1);

/// Removes the problems that another hook has reported for this same call, and claims the others.
pub fn claim(ctx: &Context, hook: &Hook, problems: &mut Vec<&Problem>) {
    const MOST_REPORTS: usize = 12;
    let Some(call) = ctx.event.call_id().filter(|_| !problems.is_empty()) else { return };
    if ctx.config().switches(hook).shadow {
        return;
    }
    // At worst, a problem is reported twice.
    let _ = ctx.session().update(|told: &mut Told| {
        for (.., tally) in
            told.reports.iter().filter(|(id, name, _)| id == call && name != hook.name)
        {
            let mut tally = tally.clone();
            problems.retain(|problem| !tally.take(problem));
        }
        told.reports.drain(..told.reports.len().saturating_sub(MOST_REPORTS));
        told.reports.push((call.into(), hook.name.into(), Tally::of(problems.iter().copied())));
    });
}

/// Blocks with a compiler's errors. Those outside the edited file that it reported before are only counted.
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

    // Output that could not be read may be about the edited file.
    let names_file = || outcome.output.contains(tenter::files::name(&project.file));
    let is_here = |it: &Problem| it.is_in(&project.file) || it.file.is_none() && names_file();
    let is_first_run = known == Tally::default();
    let (mut due, mut old): (Vec<_>, Vec<_>) =
        errors.iter().partition(|it| !known.take(it) || is_here(it));
    if due.is_empty() && outcome.is_partial {
        // What was cut may be what matters.
        due = std::mem::take(&mut old);
    }
    claim(ctx, hook, &mut due);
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
        reason +=
            &format!("\nAlso {} in other files, reported before.", text::count(old.len(), "error"));
    }
    let may_be_old = is_first_run && !due.iter().all(|it| is_here(it));
    Verdict::block(
        reason
            + if may_be_old {
                "\nFix what your edit caused. Errors in other files may be older."
            } else {
                "\nFix this before you go on."
            },
    )
}
