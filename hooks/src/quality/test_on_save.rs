use std::collections::HashSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::text;

use super::checks::{self, Job, Project, check_settings};
use super::{after_edit, finder};

hook! {
    /// Runs the tests of the file that was just edited.
    ///
    /// A file's tests share its stem and lie beside it or in a folder of tests; a test file runs
    /// itself. Go runs the package, and Rust the module or the `--test` target. The whole suite is
    /// never run. A failure gives the names of the failing tests and the end of the output.
    name: "test-on-save",
    settings: &[Settings::TABLE, checks::CHECKS],
    run: check,
    ..after_edit::CHECK
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnFailure {
    Note,
    Block,
}

check_settings! {
    pub struct Settings in "test-on-save", timeout = 60 {
        /// What a failure leads to: "note" or "block".
        #[project(Sets)]
        verdict: OnFailure = OnFailure::Note,
        /// The most lines in a report.
        #[project(Sets)]
        max_lines: usize = 20,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    after_edit::judge(ctx, &settings.languages, "The tests", |project| test(project, &settings))
}

fn test(project: &Project, settings: &Settings) -> Result<Verdict> {
    let deadline = checks::deadline(settings.timeout);
    let mut seen = HashSet::new();
    for test in finder::tests_of(project) {
        // A runner's configuration may lie among the tests.
        let Some(home) = Project::of(project.ctx, &test) else { continue };
        let Some(mut check) = home.check(Job::Test, &[&test])?.filter(|it| seen.insert(it.id()))
        else {
            continue;
        };
        check.trigger = project.file.clone();
        let outcome = check.run(deadline)?;
        if outcome.passed {
            continue;
        }
        let failures: Vec<_> = outcome.problems.iter().collect();
        let names = checks::report(&project.ctx.dirs, &failures, None, settings.max_lines / 3);
        let end = text::tail(
            &outcome.readable(),
            settings.max_lines.saturating_sub(names.lines().count() + 1),
        );
        let names = if names.is_empty() { names } else { names + "\nThe output ends:\n" };
        let report =
            format!("`{}` fails after the edit to {}:\n{names}{end}", check.name(), project.show());
        return Ok(match settings.verdict {
            OnFailure::Note => Verdict::note(report),
            OnFailure::Block => Verdict::block(report + "\nMake the tests pass before you go on."),
        });
    }
    Ok(Verdict::PASS)
}
