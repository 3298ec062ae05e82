use tenter::commit::Prediction;
use tenter::model::Reviewer;
use tenter::prelude::*;
use tenter::review::Diff;

use super::review::{self, Gate, Subject};

hook! {
    /// Gets a second opinion on a commit, for defects and needless complexity.
    ///
    /// What the commit will contain goes to `[reviewer]`, without secrets, env files, lockfiles or
    /// binaries. A `[P1]` finding blocks, and lesser ones are passed to the model. If the same diff is
    /// sent again, or after `max_blocks` in a row, you are asked instead. A reviewer that is missing,
    /// fails or is late stops nothing.
    name: "auto-simplify",
    on: &[PreToolUse.of(Tools::SHELL)],
    settings: &[Settings::TABLE, Reviewer::TABLE],
    example: r#"{"tool_input":{"command":"git commit -am 'Add retries'"}}"#,
    timeout: super::checks::HOOK_TIMEOUT,
    run: check,
}

settings! {
    pub struct Settings in "auto-simplify" {
        /// A commit that adds fewer lines is not reviewed.
        #[project(Sets)]
        min_lines: usize = 50,
        /// One that changes more is skipped, with a notice.
        #[project(Sets)]
        max_lines: usize = 3000,
        /// Seconds that the reviewer may take, at most 600.
        #[project(Sets)]
        timeout: u32 = 150,
        /// Blocks in a row on one branch, after which you are asked.
        #[project(Sets)]
        max_blocks: usize = 2,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let commits = ctx.commits()?;
    if commits.is_empty() {
        return Ok(Verdict::PASS);
    }
    let Settings { min_lines, max_lines, timeout, max_blocks } = ctx.settings();
    let subjects = commits.iter().map(|commit| subject(ctx, commit));
    let is_small = |it: &Subject| it.diff.added < min_lines || it.diff.lines() == 0;
    let gate = Gate { what: "commit", max_lines, timeout, max_blocks };
    gate.judge(ctx, subjects.filter(|subject| !subject.as_ref().is_ok_and(is_small)))
}

fn subject(ctx: &Context, commit: &Prediction) -> Result<Subject> {
    let (_lock, repo) = (commit.lock_to_read(ctx), commit.repo());
    // Of a merge, only what neither side had is new work.
    let changes = commit.changes.iter().filter(|it| !commit.is_merge || !it.added().is_empty());
    Ok(Subject {
        root: repo.root.clone(),
        branch: repo.branch().unwrap_or_default(),
        after: repo.commit("HEAD"),
        diff: Diff::of(changes.filter_map(review::versions))?,
    })
}
