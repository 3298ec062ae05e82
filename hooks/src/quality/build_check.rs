use anyhow::bail;
use tenter::prelude::*;

use super::checks::{self, Job, LanguageName, Project};
use super::feedback::{self, Memory};

hook! {
    /// Confirms after each edit that the project still builds, even a large one.
    ///
    /// Runs `tsc`, `cargo build`, a syntax check of a Python file, or `go build`, and reports as
    /// `ts-check` does. With both installed, `tsc` runs once and each error appears once. If Node
    /// runs out of heap, it tries the next size and remembers the one that worked.
    name: "build-check",
    on: &[PostToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE, checks::CHECKS],
    example: r#"{"tool_input":{"file_path":"test.ts"}}"#,
    self_check: checks::self_check,
    timeout: checks::HOOK_TIMEOUT,
    run: check,
}

settings! {
    pub struct Settings in "build-check" {
        /// Sizes of Node's heap to try, in megabytes.
        #[project(Sets)]
        heap_mb: Vec<u32> = vec![4096, 8192],
        /// The languages to check, such as ["typescript", "rust", "python", "go"]. Empty is all.
        #[project(Sets)]
        languages: Vec<LanguageName> = Vec::new(),
        /// Seconds that all attempts together may take, at most 600.
        #[project(Sets)]
        timeout: u64 = 180,
        /// The most lines in a report.
        #[project(Sets)]
        max_lines: usize = 20,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    feedback::after_edit(ctx, &settings.languages, "The build check", |project| {
        build(project, &settings)
    })
}

fn build(project: &Project, settings: &Settings) -> Result<Verdict> {
    let Some(mut check) = project.check(Job::Build, &[&project.file])? else {
        return Ok(Verdict::PASS);
    };
    let (ctx, deadline) = (project.ctx, checks::deadline(settings.timeout));
    let heaps = if project.language.name == "javascript" { &*settings.heap_mb } else { &[] };
    let remembered = Memory::of(ctx, &check, HOOK.name).heap_mb;
    let mut heaps =
        heaps.iter().skip(heaps.iter().position(|it| Some(*it) == remembered).unwrap_or(0));

    check.heap_mb = heaps.next().copied();
    let mut outcome = check.attempt(deadline)?;
    while outcome.is_out_of_memory {
        let Some(&larger) = heaps.next() else {
            bail!(
                "`{}` ran out of memory. Add a larger size to `heap_mb` under [build-check]",
                check.name()
            );
        };
        check.heap_mb = Some(larger);
        outcome = check.attempt(deadline)?;
        if !outcome.is_out_of_memory {
            Memory::update(ctx, &check, HOOK.name, |it| it.heap_mb = Some(larger));
        }
    }
    Ok(feedback::compiler_verdict(&HOOK, project, &check, outcome, settings.max_lines))
}
