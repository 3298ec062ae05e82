//! What a `git push` adds to the base branch.

use std::collections::BTreeMap;
use std::path::PathBuf;

use tenter::git::{Push, Repo};
use tenter::prelude::*;
use tenter::review::{Diff, Versions};
use tenter::shell::{Call, Flags};

use super::{Subject, versions};

/// A branch as it will be when the line reaches the push.
#[derive(Clone, Default)]
struct Tip {
    branch: Option<String>,
    /// `None` before the first commit.
    commit: Option<String>,
    /// The text that commits earlier on the line give each file, or `None` where they delete it.
    pending: BTreeMap<PathBuf, Option<String>>,
}

/// One subject for each branch that the call sends something to. An empty `base` is detected.
pub fn subjects(
    ctx: &Context,
    call: &Call,
    repo: &Repo,
    push: &Push,
    base: &str,
) -> Result<Vec<Subject>> {
    // Git refuses a push to no remote, unless the line first adds one.
    let adds_remote = ctx.line().git_calls().any(|(_, git)| git.subcommand == "remote");
    if push.remote == "origin" && repo.remote_urls().is_empty() && !adds_remote {
        return Ok(Vec::new());
    }
    let tips = tips_before(ctx, call, repo)?;
    let mut refs: Vec<_> = push
        .refs
        .iter()
        .filter_map(|it| Some((it.source.clone()?, it.destination.clone())))
        .collect();
    if push.sends_all {
        let branches = repo.refs_in("refs/heads/")?;
        refs.extend(branches.into_iter().map(|branch| (branch.clone(), branch)));
    }
    let mut subjects = Vec::new();
    for (source, destination) in refs {
        let is_head = matches!(&*source, "HEAD" | "@");
        let name = source.trim_start_matches("refs/heads/");
        let on_line = tips.iter().rev().find(|tip| is_head || tip.branch.as_deref() == Some(name));
        let tip = on_line
            .cloned()
            .unwrap_or_else(|| Tip { commit: repo.commit(&source), ..Tip::default() });
        let is_tag = destination.starts_with("refs/tags/")
            || destination == source && repo.commit(&format!("refs/tags/{source}")).is_some();
        let branch = match tip.branch.clone() {
            Some(branch) if is_head && Some(&destination) == repo.branch().as_ref() => branch,
            _ => destination,
        };
        let after = repo.commit(&format!("refs/remotes/{}/{branch}", push.remote));
        if is_tag || tip.pending.is_empty() && (tip.commit.is_none() || tip.commit == after) {
            continue;
        }
        let start =
            tip.commit.as_ref().and_then(|tip| start(repo, &push.remote, &branch, tip, base));
        let diff = difference(repo, start.as_deref(), tip)?;
        if diff.lines() > 0 {
            subjects.push(Subject { root: repo.root.clone(), branch, after, diff });
        }
    }
    Ok(subjects)
}

/// The branches that the line has been on by the time of the push, the current one last.
fn tips_before(ctx: &Context, push: &Call, repo: &Repo) -> Result<Vec<Tip>> {
    const CREATES: &str = "-b -B -c -C --create --force-create";
    let commits = ctx.commits()?;
    let (mut left, mut tip) = (
        Vec::<Tip>::new(),
        Tip { branch: repo.branch(), commit: repo.commit("HEAD"), ..Tip::default() },
    );
    for (call, git) in ctx.line().git_calls().take_while(|(call, _)| !std::ptr::eq(*call, push)) {
        if git.repo().is_none_or(|it| it.root != repo.root) {
            continue;
        }
        let made = commits.iter().filter(|commit| std::ptr::eq(commit.call, call));
        let changes = made.flat_map(|commit| &commit.changes).filter_map(versions);
        tip.pending.extend(changes.map(|file| (file.path, file.new)));

        let flags = Flags::parse(git.args, CREATES);
        if !matches!(git.subcommand, "checkout" | "switch")
            || flags.separator.is_some()
            || flags.operands.len() > 1
        {
            continue;
        }
        let (created, named) = (flags.value(CREATES).map(|it| it.as_str()), flags.operand(0));
        let visited = |name| {
            left.iter().chain([&tip]).rfind(|it| it.branch.as_deref() == Some(name)).cloned()
        };
        let stored = |name| Some(Tip { commit: Some(repo.commit(name)?), ..Tip::default() });
        if let Some(next) =
            named.map_or(Some(tip.clone()), |name| visited(name).or_else(|| stored(name)))
        {
            let branch = created.or(named).map(Into::into).or(next.branch);
            left.push(std::mem::replace(&mut tip, Tip { branch, ..next }));
        }
    }
    left.push(tip);
    Ok(left)
}

/// Where the tip leaves the base branch. `None` when all of its history is new.
fn start(repo: &Repo, remote: &str, destination: &str, tip: &str, base: &str) -> Option<String> {
    let remote_refs = repo.refs_in("refs/remotes/").ok()?;
    let merge_base = |is_wanted: &dyn Fn(&str, &str) -> bool| {
        let is_wanted = |name: &&String| {
            let parts = name.split_once('/');
            parts.is_some_and(|(remote, branch)| branch != "HEAD" && is_wanted(remote, branch))
        };
        let others: Vec<_> =
            remote_refs.iter().filter(is_wanted).map(|it| format!("refs/remotes/{it}")).collect();
        let args = ["merge-base", tip].into_iter().chain(others.iter().map(String::as_str));
        (!others.is_empty()).then(|| repo.git(args).ok())?
    };
    let named = Some(base.to_owned()).filter(|base| !base.is_empty());
    let base = named
        .or_else(|| repo.default_branch(remote))
        .or_else(|| repo.base_branch())
        .unwrap_or_default();
    let is_base =
        |remote: &str, branch: &str| branch == base || format!("{remote}/{branch}") == base;
    let is_destination = |its: &str, branch: &str| its == remote && branch == destination;
    let local = || repo.git(["merge-base", tip, &repo.commit(&base)?]).ok();

    let pushes_base = is_base(remote, destination);
    (pushes_base.then(|| merge_base(&is_destination)).flatten())
        .or_else(|| merge_base(&is_base))
        .or_else(|| (!pushes_base && !base.is_empty()).then(local)?)
        // With no base by name, it is whatever else the remotes have.
        .or_else(|| merge_base(&|remote, branch| !is_destination(remote, branch)))
        .or_else(|| merge_base(&is_destination))
}

fn difference(repo: &Repo, start: Option<&str>, tip: Tip) -> Result<Diff> {
    let Tip { commit, mut pending, .. } = tip;
    let mut paths = match (start, commit.as_deref()) {
        (Some(start), Some(tip)) => {
            repo.paths(["diff-tree", "-r", "-z", "--name-only", start, tip])?
        }
        (None, Some(tip)) => repo.paths(["ls-tree", "-r", "-z", "--name-only", tip])?,
        (_, None) => Vec::new(),
    };
    paths.extend(pending.keys().cloned());
    paths.sort();
    paths.dedup();
    let [mut before, mut after] = [start, commit.as_deref()].map(|it| Some(repo.files_at(it?)));
    Diff::of(paths.into_iter().filter_map(|path| {
        let new = pending
            .remove(&path)
            .map_or_else(|| after.as_mut()?(&path), |text| text.map(Into::into));
        Versions::of_bytes(path.clone(), before.as_mut().and_then(|read| read(&path)), new)
    }))
}
