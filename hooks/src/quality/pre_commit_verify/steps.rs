//! The commands that verify a commit.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use tenter::commit::Prediction;
use tenter::prelude::*;
use tenter::runs::{self, Kind};
use tenter::shell::Line;
use tenter::{files, process, text};

use super::{SHOWN_LINES, Settings};
use crate::quality::checks::{self, Check, Job, Language, Project};

pub enum Step<'a> {
    BuiltIn(Kind, Box<Check<'a>>),
    Own { words: Vec<String>, dir: PathBuf },
}

pub fn steps<'a>(
    ctx: &'a Context,
    commit: &Prediction,
    settings: &Settings,
    faults: &mut Vec<anyhow::Error>,
) -> Vec<Step<'a>> {
    let root = &commit.repo().root;
    let (mut projects, mut seen) = (BTreeMap::new(), BTreeSet::new());
    for change in commit.changes.iter().filter(|it| !files::is_prose(&it.path)) {
        if seen.insert((change.path.parent(), change.path.extension()))
            && let Some(project) = project_of(ctx, &root.join(&change.path))
        {
            projects
                .entry((project.root.clone(), project.language.name.clone()))
                .or_insert(project);
        }
    }
    let own = |words: &[String], dir: &Path| Step::Own { words: words.into(), dir: dir.into() };
    if projects.is_empty() && !settings.command.is_empty() {
        return vec![own(&settings.command, root)];
    }
    let jobs = [(Job::Types, Kind::Types), (Job::Lint, Kind::Lint), (Job::Test, Kind::Test)];
    let mut steps = Vec::new();
    for project in projects.values().filter(|it| it.language.is_among(&settings.languages)) {
        if !settings.command.is_empty() {
            steps.push(own(&settings.command, &project.root));
        } else if let Some(script) = local_ci(project) {
            steps.push(script);
        } else {
            for (job, kind) in
                jobs.into_iter().filter(|(job, _)| settings.tests || *job != Job::Test)
            {
                let check = project.check(job, &[]).map_err(|cause| faults.push(cause));
                steps.extend(check.ok().flatten().map(|it| Step::BuiltIn(kind, it.into())));
            }
        }
    }
    let mut ids = BTreeSet::new();
    steps.retain(|step| ids.insert(step.id()));
    steps
}

/// A manifest, a style sheet or a fixture belongs to the nearest project of any language.
fn project_of<'a>(ctx: &'a Context, file: &Path) -> Option<Project<'a>> {
    if Language::of(ctx, file).is_some() {
        return Project::of(ctx, file);
    }
    let all =
        ["ts", "rs", "py", "go"].map(|extension| Project::of(ctx, &file.with_extension(extension)));
    let is_its_marker = |it: &Project| it.language.markers().contains(&files::name(file));
    all.into_iter().flatten().max_by_key(|it| (is_its_marker(it), it.root.as_os_str().len()))
}

/// The `ci:local` script of the project, or of a workspace that it is in.
fn local_ci<'a>(project: &Project) -> Option<Step<'a>> {
    let folders = || project.root.ancestors().take_while(|dir| dir.starts_with(project.tree()));
    let has_script = |dir: &&Path| checks::script(&dir.join("package.json"), "ci:local").is_some();
    let locks = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
    ];
    let is_used = |(lock, name): &(&str, &str)| {
        folders().any(|dir| dir.join(lock).exists()) && which::which(name).is_ok()
    };
    let dir = folders().find(has_script)?.into();
    let manager = locks.into_iter().find(is_used).map_or("npm", |(_, name)| name);
    Some(Step::Own { words: [manager, "run", "ci:local"].map(Into::into).into(), dir })
}

impl Step<'_> {
    pub fn id(&self) -> String {
        match self {
            Self::BuiltIn(_, check) => check.id(),
            Self::Own { words, dir } => text::digest(format!("{:?}", (words, dir))),
        }
    }

    pub fn name(&self) -> String {
        match self {
            Self::BuiltIn(_, check) => check.name(),
            Self::Own { words, .. } => {
                words.iter().map(|it| text::quote(it)).collect::<Vec<_>>().join(" ")
            }
        }
    }

    pub fn dir(&self) -> &Path {
        match self {
            Self::BuiltIn(_, check) => check.dir(),
            Self::Own { dir, .. } => dir,
        }
    }

    /// What its outcome speaks for. When a script of several checks fails, any of them may have.
    pub fn kinds(&self, ctx: &Context, has_passed: bool) -> Vec<Kind> {
        if let Self::BuiltIn(kind, _) = self {
            return vec![*kind];
        }
        let line = Line::read(&self.name(), &tenter::dirs::Dirs::new(Some(self.dir())));
        let runs = runs::of(&line, &ctx.settings::<runs::Settings>().extra);
        let kinds = runs
            .iter()
            .filter(|it| it.kind.is_check() && !it.call.is_status_lost)
            .map(|it| it.kind);
        let kinds = Vec::from_iter(BTreeSet::from_iter(kinds));
        if kinds.len() == 1 || has_passed && kinds.len() > 1 { kinds } else { vec![Kind::Script] }
    }

    /// Whether it passed, and what it said. An error is no verdict on the code.
    pub fn run(&self, ctx: &Context, deadline: Instant) -> Result<(bool, String)> {
        match self {
            Self::BuiltIn(kind, check) => {
                let outcome = check.run(deadline)?;
                let errors: Vec<_> = outcome.problems.iter().filter(|it| !it.is_warning).collect();
                Ok((
                    outcome.passed,
                    match kind {
                        Kind::Test => outcome.output,
                        _ if errors.is_empty() => outcome.readable(),
                        _ => checks::report(&ctx.dirs, &errors, None, SHOWN_LINES),
                    },
                ))
            }
            Self::Own { words, dir } => {
                let program =
                    if words[0].contains('/') { dir.join(&words[0]) } else { (&words[0]).into() };
                let mut command = Command::new(program);
                command.args(&words[1..]).current_dir(dir).envs([("CI", "1"), ("NO_COLOR", "1")]);
                let finished = process::run_by(deadline, command, &[])?;
                Ok((finished.status.success(), finished.output))
            }
        }
    }
}
