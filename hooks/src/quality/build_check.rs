use anyhow::{bail, ensure};
use tenter::prelude::*;

use super::after_edit;
use super::checks::{self, Job, Project, check_settings};
use super::compiler::{self, Memory};

hook! {
    /// Confirms after each edit that the project still builds, even a large one.
    ///
    /// Runs `tsc`, `cargo build`, a syntax check of a Python file, or `go build`, and reports as
    /// `ts-check` does. With both installed, `tsc` runs once and each error appears once. If Node
    /// runs out of heap, it tries the next size and remembers the one that worked.
    name: "build-check",
    settings: &[Settings::TABLE, checks::CHECKS],
    run: check,
    ..after_edit::CHECK
}

check_settings! {
    pub struct Settings in "build-check", timeout = 180 {
        /// Sizes of Node's heap to try, in megabytes.
        #[project(Sets)]
        heap_mb: Vec<u32> = vec![4096, 8192],
        /// The most lines in a report.
        #[project(Sets)]
        max_lines: usize = 20,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    after_edit::judge(ctx, &settings.languages, "The build check", |project| {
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
        ensure!(check.heap_mb.is_some(), "`{}` was aborted", check.name());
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
    Ok(compiler::verdict(&HOOK, project, &check, outcome, settings.max_lines))
}
