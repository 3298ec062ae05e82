use tenter::prelude::*;

use super::checks::{self, Job, LanguageName, Project};
use super::feedback::{self, Memory};

hook! {
    /// Shows type errors right after the edit that caused them.
    ///
    /// Checks the project nearest the edited file with `tsc`, `cargo check`, mypy or pyright, or
    /// `go vet`. The edited file's errors come first. Errors in other files, and those that the session
    /// found there, are reported once and after that only counted. It is silent where the project has
    /// no type checker.
    name: "ts-check",
    on: &[PostToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE, checks::CHECKS],
    example: r#"{"tool_input":{"file_path":"test.ts"}}"#,
    self_check: checks::self_check,
    timeout: checks::HOOK_TIMEOUT,
    run: check,
}

settings! {
    pub struct Settings in "ts-check" {
        /// The languages to check, such as ["typescript", "rust", "python", "go"]. Empty is all.
        #[project(Sets)]
        languages: Vec<LanguageName> = Vec::new(),
        /// Seconds that the check may take, at most 600.
        #[project(Sets)]
        timeout: u64 = 60,
        /// The most lines in a report.
        #[project(Sets)]
        max_lines: usize = 20,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    feedback::after_edit(ctx, &settings.languages, "The type check", |project| {
        check_types(project, &settings)
    })
}

fn check_types(project: &Project, settings: &Settings) -> Result<Verdict> {
    let Some(mut check) = project.check(Job::Types, &[&project.file])? else {
        return Ok(Verdict::PASS);
    };
    check.heap_mb = Memory::of(project.ctx, &check, super::build_check::HOOK.name).heap_mb;
    let outcome = check.run(checks::deadline(settings.timeout))?;
    Ok(feedback::compiler_verdict(&HOOK, project, &check, outcome, settings.max_lines))
}
