use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::gate::StopGate;
use tenter::git::Repo;
use tenter::prelude::*;
use tenter::runs::{self, Kind, Run};
use tenter::transcript::{Bookmarks, Exchange, Outcome};
use tenter::web::Url;
use tenter::writes::Write;
use tenter::{files, text};

hook! {
    /// Catches "done" said about code that never ran.
    ///
    /// If source files have changed since the last test, build, type check, run of a changed or
    /// test file, or request to a local server, the model is sent back once to run something or to
    /// say that it cannot. A failing test is a run; reading and linting are not. What subagents did
    /// counts too. Headless sessions are left alone.
    name: "test-gate",
    on: &[Stop.always()],
    settings: &[Settings::TABLE, runs::Settings::TABLE],
    example: r#"{"transcript_path":"session.jsonl","last_assistant_message":"Done."}"#,
    run: check,
}

settings! {
    pub struct Settings in "test-gate" {
        /// How often it blocks in one session.
        #[project(Sets)]
        max_blocks: u32 = 1,
    }
}

const MAX_SHOWN: usize = 5;
const MAX_FILES: usize = 2000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Work {
    blocks: u32,
    read: Bookmarks,
    changes: BTreeMap<PathBuf, Change>,
    last_run: Option<Timestamp>,
}
session_state!(Work in "test-gate", version 1);

#[derive(Serialize, Deserialize)]
struct Change {
    time: Option<Timestamp>,
    is_run: bool,
    is_gone: bool,
}

fn check(ctx: &Context) -> Result<Verdict> {
    let gate = StopGate::once(ctx, &HOOK).filter(|_| !ctx.session().is_headless());
    let Some((gate, transcript)) = gate.and_then(|gate| Some((gate, ctx.transcript()?))) else {
        return Ok(Verdict::PASS);
    };
    let (max_blocks, extra) =
        (ctx.settings::<Settings>().max_blocks, ctx.settings::<runs::Settings>().extra);
    // Each answer costs a run of git, and the second look asks again.
    let mut sources = BTreeMap::new();
    let mut untested_in = |transcript| {
        ctx.session().update(|work: &mut Work| {
            if work.blocks >= max_blocks {
                return Vec::new();
            }
            let mut read = std::mem::take(&mut work.read);
            read.exchanges(transcript, is_of_interest, |it| work.take(&it, &extra));
            work.read = read;
            let changes = work.changes.iter().filter(|(_, change)| !change.is_run);
            let untested = changes.filter(|&(path, change)| {
                let known = sources.entry((path.clone(), change.is_gone));
                *known.or_insert_with(|| is_source(ctx, path, change))
            });
            untested.take(MAX_SHOWN + 1).map(|(path, _)| ctx.dirs.show(path)).collect()
        })
    };
    let mut untested: Vec<String> = untested_in(transcript)?;
    // The run may be among the rows that the client has yet to write.
    if !untested.is_empty()
        && let Some(whole) = ctx.whole_transcript()
    {
        untested = untested_in(whole)?;
    }
    if untested.is_empty() {
        return Ok(Verdict::PASS);
    }
    let names: Vec<_> = untested.iter().take(MAX_SHOWN).map(|it| text::excerpt(it, 200)).collect();
    let verdict = gate.block(format!(
        "You have run nothing since the last change to {}{}.\n\
         Run the tests, a build, a type check or the code itself, and report what happened. \
         If none of that is possible here, say plainly that the change is untested, and why.",
        names.join(", "),
        if untested.len() > MAX_SHOWN { " and more" } else { "" },
    ))?;
    ctx.session().update(|work: &mut Work| work.blocks += u32::from(!verdict.is_pass()))?;
    Ok(verdict)
}

fn is_of_interest(tool: &str) -> bool {
    Tools::WRITERS.split('|').any(|name| name == tool) || tool.starts_with("mcp__")
}

impl Work {
    fn take(&mut self, Exchange { ctx, result, time }: &Exchange, extra: &[String]) {
        let outcome = result.as_ref().map(|result| result.outcome);
        if outcome == Some(Outcome::Refused) {
            return;
        }
        let mut writes = ctx.writes();
        writes.retain(|write| outcome == Some(Outcome::Succeeded) && write.is_known());
        let (line, mut writes) = (ctx.line(), writes.into_iter().peekable());
        for run in runs::of(line, extra) {
            let is_earlier =
                |write: &Write| write.call.is_none_or(|it| line.index_of(it) <= run.index);
            while let Some(write) = writes.next_if(is_earlier) {
                self.changed(&write, *time);
            }
            if self.exercises_code(&run) {
                self.ran(*time);
            }
        }
        // What a build or a test script writes for itself is no change that awaits a run.
        let is_own = |write: &Write| write.call.is_none_or(|call| !call.is_from_disk);
        writes.filter(is_own).for_each(|write| self.changed(&write, *time));
        if ctx.event.visited().iter().any(Url::is_loopback) {
            self.ran(*time);
        }
    }

    fn exercises_code(&self, run: &Run) -> bool {
        let is_telling = |file: &PathBuf| {
            let from_here = files::relative(file, &run.call.dir);
            self.changes.contains_key(file)
                || files::is_named_as_test(file)
                || from_here.is_some_and(|it| files::is_test(&it))
        };
        run.kind != Kind::Lint && run.file.as_ref().is_none_or(is_telling)
    }

    // Transcripts are read one after another, so only the time tells what came first among them.
    fn changed(&mut self, write: &Write, time: Option<Timestamp>) {
        let is_stale = |known: &Change| known.time > time;
        if self.changes.get(&write.path).map_or(self.changes.len() < MAX_FILES, |it| !is_stale(it))
        {
            let is_run = time.is_some() && self.last_run > time;
            self.changes
                .insert(write.path.clone(), Change { time, is_run, is_gone: write.removes() });
        }
    }

    fn ran(&mut self, time: Option<Timestamp>) {
        self.last_run = self.last_run.max(time);
        for change in self.changes.values_mut() {
            change.is_run |= time.is_none() || change.time <= time;
        }
    }
}

/// Scratch files are not: those outside any project, those that git ignores, and those that came and went.
fn is_source(ctx: &Context, path: &Path, change: &Change) -> bool {
    let had_it =
        |repo: Repo| files::relative(path, &repo.root).is_some_and(|it| repo.is_in_head(&it));
    ctx.is_source(path) && (!change.is_gone || Repo::discover(path).is_some_and(had_it))
}
