//! The runs of a session in which `evidence-recorder` has not been at work, from its transcript.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::files;
use tenter::git::Repo;
use tenter::ledger::Record;
use tenter::prelude::*;
use tenter::transcript::{Bookmarks, Exchange};

use super::evidence_recorder::MARK;
use super::observe::{Observed, observe, rewrites_tree};

const MAX_RUNS: usize = 200;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct History {
    read: Bookmarks,
    runs: Vec<PastRun>,
    last_change: Option<Timestamp>,
}
session_state!(History in "unrecorded-runs", version 1);

#[derive(Clone, Serialize, Deserialize)]
pub struct PastRun {
    root: PathBuf,
    pub record: Record,
    /// The transcript shows no change to the code since.
    pub is_current: bool,
}

/// Oldest first.
pub fn runs(ctx: &Context, repo: &Repo) -> Result<Vec<PastRun>> {
    let is_recorded = ctx.session().file(MARK).is_some_and(|mark| mark.exists());
    let Some(transcript) = ctx.transcript().filter(|_| !is_recorded) else { return Ok(Vec::new()) };
    ctx.session().update(|history: &mut History| {
        let mut read = std::mem::take(&mut history.read);
        let is_writer = |tool: &str| Tools::WRITERS.split('|').any(|name| name == tool);
        read.exchanges(transcript, is_writer, |exchange| history.take(ctx, &exchange));
        history.read = read;
        history.runs.iter().filter(|run| run.root == repo.root).cloned().collect()
    })
}

impl History {
    fn take(&mut self, own: &Context, Exchange { ctx, result, time }: &Exchange) {
        let Some(returned) = result.as_ref().and_then(|it| it.returned()) else { return };
        let is_code = |path: &PathBuf| {
            let is_input =
                ctx.event.file().is_some() || files::is_source(files::name(path).as_ref());
            is_input && !files::is_prose(path) && Repo::discover(path).is_some()
        };
        if ctx.writes().iter().any(|it| is_code(&it.path))
            || ctx.line().calls.iter().any(rewrites_tree)
        {
            self.last_change = self.last_change.max(*time);
            for run in &mut self.runs {
                run.is_current &= time.is_some_and(|time| time < run.record.time);
            }
        }
        for Observed { repo, mut record, is_tree_as_checked } in observe(own, ctx, &returned) {
            record.time = time.unwrap_or(record.time);
            let is_current = is_tree_as_checked && self.last_change <= Some(record.time);
            self.runs.push(PastRun { root: repo.root, record, is_current });
        }
        self.runs.drain(..self.runs.len().saturating_sub(MAX_RUNS));
    }
}
