//! What the hooks that run after an edit share: their wiring, and saying each thing once between them.

use serde::{Deserialize, Serialize};
use tenter::prelude::*;

use super::checks::{self, LanguageName, Problem, Project, Tally};

/// The base of each one's declaration.
pub const CHECK: Hook = Hook {
    on: &[PostToolUse.of(Tools::EDITORS)],
    example: r#"{"tool_input":{"file_path":"test.ts"}}"#,
    self_check: checks::self_check,
    timeout: checks::HOOK_TIMEOUT,
    ..Hook::DEFAULTS
};

/// Judges the project of the file that was just edited. An error is the cause that `check` could not run.
pub fn judge(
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
