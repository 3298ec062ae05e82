mod pass;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};
pub use pass::Digest;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenter::mailbox::Mailbox;
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::transcript::{Item, Row};
use tenter::usage::Limits;
use tenter::{text, worker};

use super::notes;

hook! {
    /// Uses idle time to look for ideas in your own notes.
    ///
    /// At most once a day, after a session has been idle for a while, two or three notes are redacted
    /// and sent to a model that has no tools, under your normal login. Its ideas go to a monthly journal
    /// in `daydream/` in the state folder, a strong one gets a one-page brief, and `daydream-surface`
    /// shows the best at your next start.
    ///
    /// A pass costs one model call, or two with a brief. None is made from 80% of your usage limit.
    name: "daydream",
    on: &[Stop.always()],
    settings: &[Settings::TABLE],
    partners: &["daydream-surface"],
    worker: Some(dream),
    run: start,
}

settings! {
    pub struct Settings in "daydream" {
        /// Folders of Markdown notes. Empty means the client's memory folders.
        #[project(Never)]
        notes: Vec<String> = Vec::new(),
        /// The least time between two passes.
        #[project(Never)]
        every_hours: f64 = 24.0,
        /// How long the session must stay idle first.
        #[project(Never)]
        idle_minutes: f64 = 10.0,
        /// The model to ask.
        #[project(Never)]
        model: String = "sonnet".into(),
        /// The product of an idea's three scores from which it gets a brief.
        #[project(Never)]
        brief_at: f64 = 0.7,
        /// Seconds that one model call may take.
        #[project(Never)]
        timeout: u64 = 300,
        /// A file to use in place of the built-in prompt. The notes follow it.
        #[project(Never)]
        prompt_file: String = String::new(),
        /// A program and its arguments, in place of `claude -p`. `{model}` stands for `model`.
        #[project(Never)]
        command: Vec<String> = Vec::new(),
    }
}

pub const MAILBOX: &str = "daydream";
const MAX_USAGE: f64 = 80.0;
const MAX_REMEMBERED: usize = 2000;
const POLL: Duration = Duration::from_secs(1);
/// The other hooks of the same Stop are not new activity.
const SAME_STOP: SignedDuration = SignedDuration::from_secs(2);

#[derive(Default, Serialize, Deserialize)]
struct Passes {
    last: Option<Timestamp>,
    /// Digests of the combinations of notes.
    used: Vec<String>,
}

impl Stored for Passes {
    const VERSION: u32 = 1;
}

impl Passes {
    fn file(ctx: &Context) -> Result<PathBuf> {
        Ok(ctx.dirs.state()?.join("daydream/passes.jsonl"))
    }

    fn is_due(&self, ctx: &Context, settings: &Settings) -> bool {
        let hours_since = |last| Timestamp::now().duration_since(last).as_secs_f64() / 3600.0;
        self.last.is_none_or(|last| hours_since(last) >= settings.every_hours)
            && Limits::fresh(&ctx.dirs)
                .is_none_or(|it| it.reaching(MAX_USAGE, MAX_USAGE).count() == 0)
    }
}

/// When the turn ended, and where its transcript did.
#[derive(Serialize, Deserialize)]
struct Idle {
    since: Timestamp,
    offset: u64,
}

impl Idle {
    /// Ends at the first sign of work, so that the next Stop can start a wait of its own.
    fn lasts(mut self, ctx: &Context, minutes: f64) -> bool {
        let started = Instant::now();
        loop {
            // The closing message is written late, and has no calls.
            let is_work = |row: Row| match row.item {
                Item::Prompt(_) | Item::Notification => true,
                Item::Assistant(part) => !part.calls.is_empty(),
                _ => false,
            };
            if ctx
                .session()
                .entry()
                .is_some_and(|it| it.last_active.duration_since(self.since) > SAME_STOP)
                || ctx.transcript().is_some_and(|it| it.after(&mut self.offset).any(is_work))
            {
                return false;
            }
            if started.elapsed().as_secs_f64() >= minutes * 60.0 {
                return true;
            }
            std::thread::sleep(POLL);
        }
    }
}

fn start(ctx: &Context) -> Result<Verdict> {
    if !ctx.has_audience() || ctx.event.is_by_hand() || ctx.event.session_id().is_none() {
        return Ok(Verdict::PASS);
    }
    ctx.session().register();
    let (settings, file) = (ctx.settings(), Passes::file(ctx)?);
    if state::read::<Passes>(&file)?.unwrap_or_default().is_due(ctx, &settings)
        && let Some(lock) = state::try_lock(&file.with_file_name("worker"))?
        && find_notes(ctx, &settings, 2).len() == 2
    {
        let idle =
            Idle { since: Timestamp::now(), offset: ctx.transcript().map_or(0, |it| it.end()) };
        worker::spawn(ctx, &idle, Some(lock))?;
    }
    Ok(Verdict::PASS)
}

fn dream(ctx: &Context, job: Value) -> Result<()> {
    let (settings, file): (Settings, _) = (ctx.settings(), Passes::file(ctx)?);
    if !Idle::deserialize(job)?.lasts(ctx, settings.idle_minutes) {
        return Ok(());
    }
    let key = |notes: &[PathBuf]| format!("{:.16}", text::digest(format!("{notes:?}")));
    let picked = state::update(&file, |passes: &mut Passes| {
        passes.last = passes.is_due(ctx, &settings).then(|| Some(Timestamp::now()))?;
        let picked = pass::pick(find_notes(ctx, &settings, usize::MAX), |it| {
            !passes.used.contains(&key(it))
        })?;
        passes.used.push(key(&picked));
        passes.used.drain(..passes.used.len().saturating_sub(MAX_REMEMBERED));
        Some(picked)
    })?;
    let Some(picked) = picked else { return Ok(()) };
    let mut digest = Digest::default();
    let outcome = pass::run(ctx, file.parent().unwrap_or(&file), &picked, &mut digest);
    digest.failure = outcome.err().map(|error| text::excerpt(&format!("{error:#}"), 300));
    if digest.best.is_some() || digest.failure.is_some() {
        Mailbox::shared(&ctx.dirs, MAILBOX)?.post(&digest)?;
    }
    Ok(())
}

fn find_notes(ctx: &Context, settings: &Settings, most: usize) -> Vec<PathBuf> {
    let mut folders: Vec<_> =
        settings.notes.iter().map(|folder| ctx.dirs.of_user(folder)).collect();
    if folders.is_empty() {
        let projects =
            ctx.dirs.config().ok().and_then(|config| fs::read_dir(config.join("projects")).ok());
        folders.extend(projects.into_iter().flatten().flatten().map(|it| it.path().join("memory")));
    }
    // `MEMORY.md` only lists the others, and a link could lead to a file that is no note.
    let exclude = [".*", "MEMORY.md"].map(String::from);
    let found = folders.iter().flat_map(|folder| notes::under(folder, &exclude));
    let mut found: Vec<_> =
        found.filter(|it| !it.path_is_symlink()).take(most).map(|it| it.into_path()).collect();
    found.sort();
    found.dedup();
    found
}
