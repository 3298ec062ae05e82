use tenter::model::Reviewer;
use tenter::prelude::*;

use super::review::{Gate, pushed};

hook! {
    /// Gets a second opinion on a branch before it is pushed.
    ///
    /// `[reviewer]` is shown what the pushed ref adds to the base branch, with any commit made earlier
    /// on the same line. A push of the base branch is compared with what the remote was last seen to
    /// have. Blocks and their release are as for `auto-simplify`. Dry runs, deletions and tags pass.
    name: "codex-prepush-review",
    on: &[PreToolUse.of(Tools::SHELL)],
    settings: &[Settings::TABLE, Reviewer::TABLE],
    example: r#"{"tool_input":{"command":"git push"}}"#,
    timeout: super::checks::HOOK_TIMEOUT,
    run: check,
}

settings! {
    pub struct Settings in "codex-prepush-review" {
        /// The base branch. Empty is the remote's default branch, else `main`, else `master`.
        #[project(Sets)]
        base: String = String::new(),
        /// A push that changes more lines is skipped, with a notice.
        #[project(Sets)]
        max_lines: usize = 3000,
        /// Seconds that the reviewer may take, at most 600.
        #[project(Sets)]
        timeout: u32 = 180,
        /// Blocks in a row on one branch, after which you are asked.
        #[project(Sets)]
        max_blocks: usize = 2,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let mut pushes = ctx.line().git_calls().filter(|(_, git)| git.subcommand == "push").peekable();
    if pushes.peek().is_none() {
        return Ok(Verdict::PASS);
    }
    let Settings { base, max_lines, timeout, max_blocks } = ctx.settings();
    let mut subjects = Vec::new();
    for (call, git) in pushes {
        let Some(repo) = git.repo() else { continue };
        let Some(push) = git.push(Some(&repo)).filter(|push| !push.is_dry_run) else { continue };
        match pushed::subjects(ctx, call, &repo, &push, &base) {
            Ok(found) => subjects.extend(found.into_iter().map(Ok)),
            Err(cause) => subjects.push(Err(cause)),
        }
    }
    Gate { what: "push", max_lines, timeout, max_blocks }.judge(ctx, subjects)
}
