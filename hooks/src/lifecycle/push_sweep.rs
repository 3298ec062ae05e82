use std::time::Duration;

use tenter::git::Repo;
use tenter::prelude::*;
use tenter::{files, state, text};

use crate::quality::push_gate;

hook! {
    /// Tells you about commits that exist only on this machine.
    ///
    /// At the end of a turn, if the branch has commits that no remote ref holds, whoever made them, you
    /// get one notice for that head. It never blocks, fetches or pushes. It is silent with no remote,
    /// on a detached HEAD, during a rebase, and when the upstream branch has been deleted. With
    /// `push-gate`, it waits until the model has had its chance to push.
    name: "push-sweep",
    on: &[Stop.always()],
    settings: &[Settings::TABLE],
    run: check,
}

settings! {
    pub struct Settings in "push-sweep" {
        /// Repositories to leave alone, by folder name or path glob.
        #[project(Adds)]
        allow: Vec<String> = Vec::new(),
        /// Looks at every local branch, and not only the one that is checked out.
        #[project(Sets)]
        all_branches: bool = false,
    }
}

const REMEMBERED_FOR: Duration = Duration::from_hours(7 * 24);
const MAX_LISTED: usize = 8;

fn check(ctx: &Context) -> Result<Verdict> {
    let Some(repo) = ctx.has_audience().then(|| ctx.repo()).flatten() else {
        return Ok(Verdict::PASS);
    };
    let Settings { allow, all_branches } = ctx.settings();
    let Some(current) = repo.branch() else { return Ok(Verdict::PASS) };
    if repo.operation() == Some("rebase") || repo.is_listed(&allow, &ctx.dirs) {
        return Ok(Verdict::PASS);
    }
    let mut branches = vec![current];
    if all_branches {
        let mut others = repo.refs_in("refs/heads/")?;
        others.retain(|it| *it != branches[0]);
        branches.extend(others);
    }
    let mut found = Vec::new();
    for branch in &branches {
        if let Some(count) = newly_unpushed(ctx, repo, branch)? {
            found.push(format!("{} on {branch}", text::count(count, "commit")));
        }
    }
    if found.is_empty() {
        return Ok(Verdict::PASS);
    }
    if found.len() > MAX_LISTED {
        let rest = found.split_off(MAX_LISTED).len();
        found.push(format!("and more on {rest} other branches"));
    }
    let name = files::name(&repo.root);
    Ok(Verdict::notice(format!("Only on this machine, in {name}: {}.", found.join(", "))))
}

/// The count, the first time that it is asked for at this head.
fn newly_unpushed(ctx: &Context, repo: &Repo, branch: &str) -> Result<Option<usize>> {
    let Some(head) = repo.tip(branch) else { return Ok(None) };
    // This is how most turns end, and it takes no walk through history to see it.
    if repo.loose_ref(&format!("refs/remotes/origin/{branch}")).as_ref() == Some(&head) {
        return Ok(None);
    }
    let marks = ctx.dirs.state()?.join("push-sweep");
    let mark = marks.join(text::digest(format!("{}{head}", repo.common_dir.display())));
    let is_remembered = ctx.event.session_id().is_some();
    if is_remembered && state::idle_time(&mark).is_some_and(|idle| idle <= REMEMBERED_FOR) {
        return Ok(None);
    }
    let count = repo.unpushed(branch, None).filter(|count| *count > 0);
    if count.is_none() || !is_remembered {
        return Ok(count);
    }
    if push_gate::may_raise(ctx, repo, branch)
        && ctx.session().first_time(&format!("unpushed {head}"))
    {
        return Ok(None);
    }
    state::remove_older(&marks, REMEMBERED_FOR);
    Ok(if state::claim(&mark)? { count } else { None })
}
