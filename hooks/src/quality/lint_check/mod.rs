mod fresh;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::text;

use super::after_edit;
use super::checks::{self, Job, Project, check_settings};

hook! {
    /// Lints the file that was just edited.
    ///
    /// Uses the project's own ESLint or Biome, Clippy, Ruff or flake8, or golangci-lint or `go vet`,
    /// and keeps only the findings that the edit brought to this file. Errors block and warnings give
    /// a note. It never applies a fix. A linter that crashes or is badly configured gives you a
    /// notice, and the model nothing.
    ///
    /// Biome, Clippy and Go's linters read only files. To know what was there already, they also
    /// run before an edit to a text that they have not seen.
    name: "lint-check",
    on: &[PostToolUse.of(Tools::EDITORS), PreToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE, checks::CHECKS],
    run: check,
    ..after_edit::CHECK
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Warnings {
    Ignore,
    Note,
    Block,
}

check_settings! {
    pub struct Settings in "lint-check", timeout = 60 {
        /// What warnings alone lead to: "ignore", "note" or "block".
        #[project(Sets)]
        warnings: Warnings = Warnings::Note,
        /// The most lines in a report.
        #[project(Sets)]
        max_lines: usize = 20,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let is_before = ctx.event.kind() == Some(PreToolUse) && !ctx.event.is_by_hand();
    after_edit::judge(ctx, &settings.languages, "The linter", |project| {
        if !is_before {
            return lint(project, &settings);
        }
        fresh::look_before(project, checks::deadline(settings.timeout));
        Ok(Verdict::PASS)
    })
}

fn lint(project: &Project, settings: &Settings) -> Result<Verdict> {
    let Some(check) = project.check(Job::Lint, &[&project.file])? else { return Ok(Verdict::PASS) };
    let deadline = checks::deadline(settings.timeout);
    let outcome = check.run(deadline)?;
    if !outcome.passed && outcome.problems.is_empty() {
        let end = text::tail(&outcome.readable(), settings.max_lines);
        return Ok(Verdict::block(format!(
            "`{}` fails for {}:\n{end}\nFix this before you go on.",
            check.name(),
            project.show()
        )));
    }
    let is_in_code =
        |it: &checks::Problem| it.file.as_deref().is_some_and(|it| project.language.has_file(it));
    if !outcome.passed && !outcome.problems.iter().any(is_in_code) {
        return Err(check.fault(&outcome));
    }
    let mut findings = fresh::findings(project, &check, &outcome, deadline);
    // Whatever a linter calls its findings, they are errors only if it fails.
    let is_error = |it: &checks::Problem| !outcome.passed && !it.is_warning;
    findings.retain(|it| is_error(it) || settings.warnings != Warnings::Ignore);
    after_edit::claim(project, &HOOK, &mut findings);
    if findings.is_empty() || project.is_ignored() {
        return Ok(Verdict::PASS);
    }

    let errors = findings.iter().filter(|it| is_error(it)).count();
    let counts = [(errors, "error"), (findings.len() - errors, "warning")];
    let counts: Vec<_> =
        counts.iter().filter(|it| it.0 > 0).map(|it| text::count(it.0, it.1)).collect();
    let list =
        checks::report(&project.ctx.dirs, &findings, Some(&project.file), settings.max_lines);
    let report =
        format!("`{}` found {} in {}:\n{list}", check.name(), counts.join(" and "), project.show());
    Ok(match errors > 0 || settings.warnings == Warnings::Block {
        true => Verdict::block(report + "\nFix this before you go on."),
        false => Verdict::note(report),
    })
}
