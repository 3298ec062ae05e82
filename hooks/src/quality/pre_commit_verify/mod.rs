mod steps;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tenter::commit::Prediction;
use tenter::ledger::{self, Fingerprint, Ledger, Outcome, Record};
use tenter::prelude::*;
use tenter::shell::{Call, is_among};
use tenter::{files, runner, text};

use super::checks::{self, check_settings};
use super::precommit_format;
use crate::evidence::observe::rewrites_tree;
use steps::{Step, steps};

hook! {
    /// Refuses a commit that fails the project's own checks.
    ///
    /// For each project that the commit touches it runs `command`, else the `ci:local` package
    /// script, else the type check and then the linter. It checks the work tree, and says so if that
    /// differs from the commit. Prose, and code that has passed already, are not checked. From the
    /// third refusal in a row you are asked, so that you can accept a tree that was broken before.
    name: "pre-commit-verify",
    on: &[PreToolUse.of(Tools::SHELL)],
    settings: &[Settings::TABLE, checks::CHECKS, ledger::Settings::TABLE],
    example: r#"{"tool_input":{"command":"git commit --dry-run"}}"#,
    self_check: checks::self_check,
    timeout: checks::HOOK_TIMEOUT,
    run: check,
}

check_settings! {
    pub struct Settings in "pre-commit-verify", timeout = 600 {
        /// A program and its arguments to run in each project, in place of the built-in checks.
        #[project(IfTrusted)]
        command: Vec<String> = Vec::new(),
        /// Whether the built-in checks end with the tests.
        #[project(Sets)]
        tests: bool = false,
        /// Text, such as "[wip]", that turns it off for a commit whose message holds it.
        #[project(Sets)]
        skip_markers: Vec<String> = Vec::new(),
    }
}

const SHOWN_LINES: usize = 30;
const BLOCKS_BEFORE_ASKING: u32 = 2;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct History {
    work_trees: BTreeMap<PathBuf, Progress>,
}
session_state!(History in "pre-commit-verify", version 1);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Progress {
    /// The steps that have passed, and on what.
    passed: BTreeSet<String>,
    content: Fingerprint,
    blocks: u32,
}

fn check(ctx: &Context) -> Result<Verdict> {
    let mut commits = ctx.commits()?;
    let is_skipped = |commit: &Prediction| {
        precommit_format::has_marker(ctx, commit, &ctx.settings::<Settings>().skip_markers)
    };
    commits.retain(|it| it.changes.iter().any(|it| !files::is_prose(&it.path)) && !is_skipped(it));
    if commits.is_empty() {
        return Ok(Verdict::PASS);
    }
    let mut verdict = Verdict::PASS;
    if runner::is_at_work(ctx, &precommit_format::HOOK) {
        verdict = precommit_format::tidy(ctx, &commits)?;
    }
    let settings: Settings = ctx.settings();
    let deadline = checks::deadline(settings.timeout);
    for commit in &commits {
        verdict = verdict.and(verify(ctx, commit, &settings, deadline)?);
        if verdict.stop.is_some() {
            break;
        }
    }
    Ok(verdict)
}

fn verify(
    ctx: &Context,
    commit: &Prediction,
    settings: &Settings,
    deadline: Instant,
) -> Result<Verdict> {
    let (repo, mut faults) = (commit.repo(), Vec::new());
    let mut steps = steps(ctx, commit, settings, &mut faults);
    if !steps.is_empty() && follows_edit(ctx, commit) {
        return Ok(Verdict::note(
            "Nothing was verified before this commit, because the same line first changes the code. \
             To have a commit checked, make it in a call of its own.",
        ));
    }
    let _lock = commit.lock_to_read(ctx);
    let before = Fingerprint::take(repo)?;
    let known = ctx.session().read::<History>()?.work_trees.remove(&repo.root).unwrap_or_default();
    let mut passed =
        if before.is_same_content(&known.content, repo) { known.passed } else { BTreeSet::new() };
    steps.retain(|step| !passed.contains(&step.id()));

    let (mut failure, mut content) = (None, before.clone());
    for step in &steps {
        let started = Instant::now();
        let Ok((has_passed, output)) = step.run(ctx, deadline).map_err(|cause| faults.push(cause))
        else {
            continue;
        };
        // A check may write files of its own, such as a lockfile.
        content = Fingerprint::take(repo)?;
        let dir = files::relative(step.dir(), &repo.root).unwrap_or_default();
        for kind in step.kinds(ctx, has_passed) {
            let mut record = Record::new(ctx, kind, &step.name(), &dir, &output);
            (record.outcome, record.fingerprint) =
                (Outcome::of(Some(has_passed)), Some(content.clone()));
            record.millis = Some(started.elapsed().as_millis() as u64);
            // The verdict stands whether or not it can be recorded.
            let _ = Ledger::of(ctx, repo).and_then(|ledger| ledger.add(&record));
        }
        if !has_passed {
            failure = Some((step, output));
            break;
        }
        passed.insert(step.id());
    }
    let blocks = if failure.is_some() { known.blocks + 1 } else { 0 };
    let progress = Progress { passed, content, blocks };
    ctx.session()
        .update(|all: &mut History| drop(all.work_trees.insert(repo.root.clone(), progress)))?;

    let caveat = left_out(commit, &before).map(|file| {
        format!(
            "It is the work tree that was checked, which differs from the commit in {}.",
            files::one_line(file)
        )
    });
    let verdict = match failure {
        Some((step, output)) => refusal(ctx, commit, step, &output, caveat, blocks),
        None => Verdict { note: caveat.filter(|_| steps.len() > faults.len()), ..Verdict::PASS },
    };
    let notices = faults.iter().map(|cause| ctx.could_not_run("A check of this commit", cause));
    Ok(notices.fold(verdict, Verdict::and))
}

fn refusal(
    ctx: &Context,
    commit: &Prediction,
    step: &Step,
    output: &str,
    caveat: Option<String>,
    blocks: u32,
) -> Verdict {
    let branch = commit.repo().branch().unwrap_or_else(|| "a detached HEAD".into());
    let heading = format!("`{}` fails in {}, on {branch}:", step.name(), ctx.dirs.show(step.dir()));
    let lines = [heading, text::tail(output, SHOWN_LINES)].into_iter().chain(caveat);
    let found = lines.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n");
    if blocks <= BLOCKS_BEFORE_ASKING {
        Verdict::block(format!("{found}\nFix that, then commit again."))
    } else if ctx.session().is_attended() {
        Verdict::ask(format!(
            "{found}\nThis is failure {blocks} in a row. Approve to commit anyway."
        ))
    } else {
        Verdict::notice(format!(
            "The commit was let through after {blocks} failures in a row. {found}"
        ))
    }
}

/// A file whose content in the work tree is not that in the commit.
fn left_out<'a>(commit: &Prediction, tree: &'a Fingerprint) -> Option<&'a str> {
    let is_taken_whole = |path: &Path| {
        let change = commit.changes.binary_search_by(|it| it.path.as_path().cmp(path)).ok();
        let lines = |text: Option<&str>| text.map(|it| it.replace("\r\n", "\n"));
        let on_disk = || files::read_text(&commit.repo().root.join(path));
        change.is_some_and(|at| lines(commit.changes[at].text()) == lines(on_disk().as_deref()))
    };
    let untracked = tree.untracked.keys().filter(|path| files::is_source(path.as_ref()));
    tree.changed
        .keys()
        .chain(untracked)
        .map(String::as_str)
        .find(|path| !is_taken_whole(path.as_ref()))
}

/// Whether the code will have changed by the time that the line gets to the commit.
fn follows_edit(ctx: &Context, commit: &Prediction) -> bool {
    let (line, repo) = (ctx.line(), commit.repo());
    let is_earlier = |call: &Call| line.index_of(call) < line.index_of(commit.call);
    let is_fixer = |call: &Call| {
        let has = |words| call.args.iter().any(|arg| is_among(words, arg));
        let is_formatter =
            is_among("black isort rustfmt", call.program()) || has("fmt format fix --fix --write");
        let only_names_it = is_among("git gh echo printf grep rg cat ls cd", call.program());
        is_formatter && !only_names_it && !has("--check --diff --dry-run")
    };
    let is_code = |path: &Path| {
        repo.relative(path).is_some_and(|path| {
            files::is_source(&path)
                || !files::is_prose(&path) && commit.changes.iter().any(|it| it.path == path)
        })
    };
    line.calls
        .iter()
        .take_while(|call| is_earlier(call))
        .any(|call| rewrites_tree(call) || is_fixer(call))
        || ctx
            .writes()
            .iter()
            .any(|write| write.call.is_some_and(is_earlier) && is_code(&write.path))
}
