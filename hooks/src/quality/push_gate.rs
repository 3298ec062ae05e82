use std::collections::BTreeSet;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::gate::StopGate;
use tenter::git::Repo;
use tenter::prelude::*;
use tenter::text;
use tenter::transcript::{Bookmarks, Row, Transcript};

hook! {
    /// Asks the model to push what it has committed, or to say why not.
    ///
    /// At the end of a turn it looks at each repository in which the session ran `git commit`, for
    /// commits made since the session began that no remote is known to hold. It blocks once for each
    /// head, and never fetches or pushes. It is silent in headless sessions, without a remote, and
    /// when the upstream branch has been deleted.
    name: "push-gate",
    on: &[Stop.always()],
    settings: &[Settings::TABLE],
    example: r#"{"last_assistant_message":"Committed."}"#,
    run: check,
}

settings! {
    pub struct Settings in "push-gate" {
        /// Repositories whose commits may stay local: folder names, or globs of whole paths.
        #[project(Sets)]
        allow: Vec<String> = Vec::new(),
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Commits {
    read: Bookmarks,
    began: Option<Timestamp>,
    /// The checkouts that were committed in.
    roots: BTreeSet<String>,
    /// Heads that were raised, or found to be pushed.
    settled: BTreeSet<String>,
}
session_state!(Commits in "push-gate", version 1);

fn check(ctx: &Context) -> Result<Verdict> {
    let gate = StopGate::once(ctx, &HOOK).filter(|_| !ctx.session().is_headless());
    let Some((gate, transcript)) = gate.and_then(|gate| Some((gate, ctx.transcript()?))) else {
        return Ok(Verdict::PASS);
    };
    let (began, roots, settled) = ctx.session().update(|known: &mut Commits| {
        known.began = known.began.or_else(|| beginning(&transcript));
        known.read.read_on(transcript, "\"command\"", |_, row| {
            known.roots.extend(committed_in(ctx, row))
        });
        (known.began, known.roots.clone(), known.settled.clone())
    })?;

    let (Settings { allow }, mut pushed, mut raised, mut lines) =
        (ctx.settings(), vec![], vec![], vec![]);
    for repo in roots.iter().filter_map(|root| Repo::at(Path::new(root))) {
        if repo.is_listed(&allow, &ctx.dirs) || repo.is_mid_operation() {
            continue;
        }
        for branch in branches_committed_on(&repo, began) {
            let head = branch.as_ref().map_or_else(|| repo.commit("HEAD"), |it| repo.tip(it));
            let Some(head) = head.filter(|it| !settled.contains(it) && !raised.contains(it)) else {
                continue;
            };
            let count = match &branch {
                Some(branch) => repo.unpushed(branch, began),
                None => repo.unpushed_from(&head, began),
            };
            match count {
                Some(0) => pushed.push(head),
                Some(count) => {
                    lines.push(describe(ctx, &repo, branch.as_deref(), count));
                    raised.push(head);
                }
                None => {}
            }
        }
    }
    let reason = format!(
        "This session's commits are not on any remote:\n{}\n\
         Push them, or say in one line why they stay local (for one, that the user did not ask for a push).",
        lines.join("\n")
    );
    let verdict = if lines.is_empty() { Verdict::PASS } else { gate.block(reason)? };
    pushed.extend(raised.into_iter().filter(|_| verdict.stop.is_some()));
    if !pushed.is_empty() {
        ctx.session().update(|known: &mut Commits| known.settled.extend(pushed))?;
    }
    Ok(verdict)
}

/// Whether it may be about to send the model back over this branch.
pub fn may_raise(ctx: &Context, repo: &Repo, branch: &str) -> bool {
    let began = || beginning(&ctx.transcript()?);
    StopGate::once(ctx, &HOOK).is_some()
        && tenter::runner::is_at_work(ctx, &HOOK)
        && repo.unpushed(branch, began()).is_some_and(|count| count > 0)
}

fn beginning(transcript: &Transcript) -> Option<Timestamp> {
    let created = || transcript.path.metadata().and_then(|it| it.created()).ok()?.try_into().ok();
    let first = transcript.after(&mut 0).take(20).find_map(|row| row.time);
    first.or_else(created)
}

fn committed_in(ctx: &Context, row: Row) -> Vec<String> {
    let (cwd, mut roots) = (row.cwd.clone().unwrap_or_else(|| ctx.cwd().into()), Vec::new());
    for call in row.into_part().into_iter().flat_map(|part| part.calls) {
        let call = Context::new(call.into_event(Some(&cwd)));
        if call.event.command().is_some_and(|command| command.contains("git")) {
            let commits = call.line().git_calls().filter(|(_, git)| git.subcommand == "commit");
            roots
                .extend(commits.filter_map(|(_, git)| Some(git.repo()?.root.to_str()?.to_owned())));
        }
    }
    roots
}

fn describe(ctx: &Context, repo: &Repo, branch: Option<&str>, count: usize) -> String {
    let found = format!("- {}: {} on", ctx.dirs.show(&repo.root), text::count(count, "commit"));
    let Some(branch) = branch else {
        return format!("{found} a detached HEAD. Put them on a new branch, and push that.");
    };
    let upstream = repo.upstream(branch).filter(|upstream| upstream.behind > 0);
    let diverged = upstream.as_ref().map(|it| {
        format!(", which has diverged from {} ({} ahead, {} behind)", it.name, it.ahead, it.behind)
    });
    let remote = repo.push_remote(branch);
    let is_base = [repo.base_branch(), repo.default_branch(&remote)]
        .iter()
        .flatten()
        .any(|base| base == branch);
    let push = format!("`git push -u {} {}`", text::quote(&remote), text::quote(branch));
    let advice = match upstream {
        _ if is_base => "That is the base branch: put them on a new branch, and push that.".into(),
        Some(it) if it.name == format!("{remote}/{branch}") => {
            format!("Merge or rebase first, then {push}.")
        }
        _ => format!("Use {push}."),
    };
    format!("{found} {branch}{}. {advice}", diverged.unwrap_or_default())
}

/// The branch that is checked out, which is `None` for a detached head, and then those that
/// this checkout has committed on and left after `since`.
fn branches_committed_on(repo: &Repo, since: Option<Timestamp>) -> Vec<Option<String>> {
    let (mut branches, mut left) = (vec![repo.branch()], None);
    // Read as text, since most turns end with nothing new and need not open the repository.
    let from_reftable = || {
        let format = "--format=%gd\t%gs";
        repo.git_dir.join("reftable").exists().then_some(())?;
        let log = repo.git(["reflog", "--date=raw", "-1000", format, "HEAD", "--"]).ok()?;
        Some(log.lines().rev().collect::<Vec<_>>().join("\n").replace("HEAD@{", " ").into_bytes())
    };
    let log = std::fs::read(repo.git_dir.join("logs/HEAD")).ok().or_else(from_reftable);
    for line in log.unwrap_or_default().rsplit(|byte| *byte == b'\n').map(String::from_utf8_lossy) {
        // It ends in `SECONDS ZONE`, a tab and the message.
        let Some((entry, message)) = line.split_once('\t') else { continue };
        let time = entry.rsplit(' ').nth(1).and_then(|it| it.parse::<i64>().ok());
        if time.is_some_and(|time| time < since.map_or(0, Timestamp::as_second)) {
            break;
        }
        if let Some(moved) = message.strip_prefix("checkout: moving from ") {
            left = moved.split(' ').next().map(String::from);
        } else if message.starts_with("commit") && left.is_some() && !branches.contains(&left) {
            branches.push(left.clone());
        }
    }
    branches
}
