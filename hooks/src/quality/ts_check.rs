use tenter::prelude::*;

use super::after_edit;
use super::checks::{self, Job, Project, check_settings};
use super::compiler::{self, Memory};

hook! {
    /// Shows type errors right after the edit that caused them.
    ///
    /// Checks the project nearest the edited file with `tsc`, `cargo check`, mypy or pyright, or
    /// `go vet`. The edited file's errors come first. Errors in other files, and those that the session
    /// found there, are reported once and after that only counted. It is silent where the project has
    /// no type checker.
    name: "ts-check",
    settings: &[Settings::TABLE, checks::CHECKS],
    run: check,
    ..after_edit::CHECK
}

check_settings! {
    pub struct Settings in "ts-check", timeout = 60 {
        /// The most lines in a report.
        #[project(Sets)]
        max_lines: usize = 20,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    after_edit::judge(ctx, &settings.languages, "The type check", |project| {
        check_types(project, &settings)
    })
}

fn check_types(project: &Project, settings: &Settings) -> Result<Verdict> {
    let Some(mut check) = project.check(Job::Types, &[&project.file])? else {
        return Ok(Verdict::PASS);
    };
    check.heap_mb = Memory::of(project.ctx, &check, super::build_check::HOOK.name).heap_mb;
    let outcome = check.run(checks::deadline(settings.timeout))?;
    Ok(compiler::verdict(&HOOK, project, &check, outcome, settings.max_lines))
}
