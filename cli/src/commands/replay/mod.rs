mod findings;
mod report;
mod session;
mod sources;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use anyhow::{Result, ensure};
use findings::Findings;
use indicatif::ProgressBar;
use jiff::Timestamp;
use tenter::dirs::Dirs;
use tenter::hook::Hook;
use tenter::transcript::Transcript;

use crate::ui::{self, println};
use crate::{catalog, when};

const DEFAULT_PERIOD: &str = "30d";

/// Each thread may hold a few copies of a long row.
const MOST_THREADS: usize = 4;

/// Show what the safety guards would have said in your past sessions
///
/// It reads the client's transcripts, those of subagents included. It runs no command, changes
/// nothing and needs no hook installed. Secrets are reported by kind and place, never by value.
#[derive(clap::Args)]
pub struct Args {
    /// Transcripts, or folders of them [default: those of every project]
    #[arg(value_name = "TRANSCRIPT")]
    paths: Vec<PathBuf>,
    /// Only the last 12h, 7d... [default: 30d, or all of a transcript that is named]
    #[arg(long, value_parser = when::ago, value_name = "DURATION")]
    since: Option<Timestamp>,
    /// Only this safety guard; may be repeated
    #[arg(long = "hook", value_name = "HOOK", value_parser = safety_guard)]
    guards: Vec<&'static Hook>,
    /// How many examples to show of each rule and each kind of secret
    #[arg(short = 'n', long, default_value_t = 3, value_name = "COUNT")]
    examples: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

fn safety_guard(name: &str) -> Result<&'static Hook> {
    let hook = catalog::program(name)?;
    ensure!(hook.is_safety_guard(), "only safety guards can be replayed, and `{name}` is not one.");
    Ok(hook)
}

/// What the threads of one replay share.
struct Replay {
    guards: Vec<&'static Hook>,
    since: Option<Timestamp>,
    findings: Mutex<Findings>,
    /// In bytes.
    progress: ProgressBar,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        tenter::inert::begin();
        let dirs = Dirs::new(None);
        let default = self.paths.is_empty().then(|| when::ago(DEFAULT_PERIOD)).transpose()?;
        let since = self.since.or(default);
        let sources = sources::find(&self.paths, since, &dirs)?;
        let is_chosen =
            |hook: &Hook| self.guards.is_empty() || catalog::contains(&self.guards, hook);
        let replay = Replay {
            guards: catalog::those(|hook| hook.is_safety_guard() && is_chosen(hook)),
            since,
            findings: Mutex::new(Findings::new(self.examples)),
            progress: ui::progress(
                "Reading {decimal_total_bytes} of transcripts: {percent}%",
                Some(sources.iter().map(|source| source.size).sum()),
            ),
        };
        replay.read_all(&sources);

        let findings = replay.findings();
        if self.json {
            println!("{:#}", report::json(&findings, since));
        } else {
            report::print(&findings, since, &dirs);
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Replay {
    fn findings(&self) -> std::sync::MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn read_all(&self, sources: &[sources::Source]) {
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        let next = &AtomicUsize::new(0);
        thread::scope(|scope| {
            for _ in 0..threads {
                let work = move || {
                    while let Some(source) = sources.get(next.fetch_add(1, Relaxed)) {
                        match Transcript::open(&source.path) {
                            Some(transcript) => session::replay(self, &transcript),
                            None => ui::warn(format_args!("cannot read {}", source.path.display())),
                        }
                    }
                };
                // As much stack as a hook has in its own process.
                let started = thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work);
                started.expect("a thread can be started");
            }
        });
        self.progress.finish_and_clear();
    }
}
