//! Where a session stands, as the lines of a handoff.

use std::thread;

use serde::{Deserialize, Serialize};
use tenter::git::{Listing, Repo};
use tenter::handoff::{Handoff, Kind};
use tenter::ledger::Ledger;
use tenter::prelude::*;
use tenter::prose::{COURTESY, GO_AHEADS, Prompt};
use tenter::text;
use tenter::transcript::Row;

use super::goal_pin::Goal;

const MAX_REQUEST: usize = 200;
/// How many requests are remembered, and so the most that a handoff can list.
const KEPT: usize = 50;

/// The session's typed prompts. The transcript is read only from where it was left.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Requests {
    offset: u64,
    pub first: Option<String>,
    recent: Vec<String>,
}
session_state!(Requests in "requests", version 1);

impl Requests {
    pub fn of(ctx: &Context) -> Result<Self> {
        let mut requests = ctx.session().update(|known: &mut Self| {
            known.catch_up(ctx);
            known.clone()
        })?;
        // The client writes late, so after a very short turn only `goal-pin` may have seen the prompt.
        let newest = ctx.session().peek::<Goal>().last_request;
        let is_listed = |new: &String| {
            requests.recent.iter().any(|it| it.starts_with(new.trim_end_matches('…')))
        };
        requests.recent.extend(newest.filter(|new| !is_listed(new)));
        requests.first = requests.first.or_else(|| requests.recent.first().cloned());
        Ok(requests)
    }

    fn catch_up(&mut self, ctx: &Context) {
        let Some(transcript) = ctx.transcript() else { return };
        if self.offset > transcript.end() {
            *self = Self::default();
        }
        for prompt in transcript.after(&mut self.offset).filter_map(Row::into_prompt) {
            let request = prompt.excerpt(MAX_REQUEST);
            self.first.get_or_insert_with(|| request.clone());
            self.recent.push(request);
            self.recent.drain(..self.recent.len().saturating_sub(KEPT));
        }
    }

    /// The last few, oldest first.
    pub fn last(&self, count: usize) -> Vec<String> {
        self.recent[self.recent.len().saturating_sub(count)..].to_vec()
    }
}

/// The goal in the handoff that the session began with.
#[derive(Default, Serialize, Deserialize)]
struct Inherited {
    goal: Option<String>,
}
session_state!(Inherited in "inherited", version 1);

/// Remembers the goal of a handoff that the session is given. A reboot handoff has none, and may be
/// about other work than its writer's, so the goal is to follow it.
pub fn inherit_goal(ctx: &Context, handoff: &Handoff, text: &str) -> Result<()> {
    let mut lines = text.lines().skip_while(|line| !matches!(*line, "## Goal" | "### Goal"));
    let goal = match handoff.identity.kind {
        Kind::Reboot => Some(format!("Carry on from {}", ctx.dirs.show_whole(&handoff.file))),
        _ => lines.nth(1).and_then(|line| line.strip_prefix("- ")).map(Into::into),
    };
    ctx.session().update(|it: &mut Inherited| it.goal = goal)
}

/// The pinned goal and detours. Until one is pinned, the first request stands for the goal, unless
/// it only says to carry on with an inherited one.
pub fn goal(ctx: &Context, requests: &Requests) -> Vec<String> {
    let Goal { text, detours, .. } = ctx.session().peek();
    let detours = detours.iter().map(|detour| format!("Detour: {detour}"));
    let inherited = || {
        let Inherited { goal } = ctx.session().peek();
        let is_continued = |first| {
            Prompt::typed(first).is_some_and(|it| it.prose().is_wholly(GO_AHEADS, COURTESY))
        };
        goal.filter(|_| requests.first.as_deref().is_none_or(is_continued))
    };
    text.or_else(inherited).or(requests.first.clone()).into_iter().chain(detours).collect()
}

/// The branch, the last commit, what is unpushed, and up to `files` uncommitted files.
pub fn git(repo: &Repo, files: usize) -> Vec<String> {
    let root = repo.root.clone();
    let status =
        thread::Builder::new().spawn(move || Repo::at(&root)?.status(Listing::UntrackedFiles).ok());
    let mut lines = vec![branch(repo)];
    lines.extend(last_commit(repo).map(|commit| format!("Last commit: {commit}")));
    let unpushed = repo.branch().and_then(|branch| repo.unpushed(&branch, None));
    lines.extend(unpushed.map(|count| format!("Unpushed: {}", text::count(count, "commit"))));
    lines.push(match status.ok().and_then(|it| it.join().ok()?) {
        Some(entries) => {
            let listed = entries.iter().take(files).map(|it| {
                format!(
                    "\n  - `{}{}` {}",
                    it.index,
                    it.tree,
                    text::excerpt(&it.path.to_string_lossy(), 200)
                )
            });
            format!(
                "Uncommitted: {}{}",
                text::count(entries.len(), "file"),
                listed.collect::<String>()
            )
        }
        None => "Uncommitted: unknown".into(),
    });
    lines
}

pub fn branch(repo: &Repo) -> String {
    let branch = repo.branch().unwrap_or_else(|| "none (detached HEAD)".into());
    let operation = repo.operation().map(|it| format!(", with a {it} in progress"));
    format!("Branch: {branch}{}", operation.unwrap_or_default())
}

fn last_commit(repo: &Repo) -> Option<String> {
    let commit = match repo.objects() {
        Ok(objects) => {
            let commit = objects.head().ok()?.peel_to_commit().ok()?;
            format!(
                "{:.7} {}",
                commit.id().to_string(),
                String::from_utf8_lossy(commit.summary_bytes()?)
            )
        }
        Err(_) => repo.git(["log", "-1", "--format=%h %s"]).ok()?,
    };
    Some(text::excerpt(&commit, 120))
}

/// The session's last test, build or lint run in the ledger.
pub fn verification(ctx: &Context) -> Option<String> {
    let ledger = Ledger::of(ctx, ctx.repo()?).ok()?;
    let run = ledger.newest_first().find(|it| it.session.as_deref() == ctx.event.session_id())?;
    let failed: String = run
        .failed
        .iter()
        .take(5)
        .map(|name| format!("\n  - failed: {}", text::excerpt(name, 200)))
        .collect();
    Some(format!(
        "`{}`: {}, at {:.0}{failed}",
        text::excerpt(&run.command, 200),
        run.result(),
        run.time
    ))
}

/// A heading over a list, or nothing if the list is empty.
pub fn section(heading: &str, items: impl IntoIterator<Item: AsRef<str>>) -> String {
    let list: String = items.into_iter().map(|item| format!("- {}\n", item.as_ref())).collect();
    if list.is_empty() { list } else { format!("{heading}\n{list}\n") }
}

/// Text of several lines, none of which can be taken for a heading of the handoff.
pub fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("> {line}").trim_end().to_owned() + "\n").collect()
}
