mod findings;
mod report;
mod session;
mod sources;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use console::Term;
use findings::Findings;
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
    bytes_read: AtomicU64,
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
            bytes_read: AtomicU64::new(0),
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
        // Nothing is sent: the channel closes when the last thread ends.
        let (working, is_done) = mpsc::channel::<()>();
        thread::scope(|scope| {
            for working in vec![working; threads] {
                let work = move || {
                    while let Some(source) = sources.get(next.fetch_add(1, Relaxed)) {
                        match Transcript::open(&source.path) {
                            Some(transcript) => session::replay(self, &transcript),
                            None => ui::warn(format_args!("cannot read {}", source.path.display())),
                        }
                    }
                    drop(working);
                };
                // As much stack as a hook has in its own process.
                let started = thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, work);
                started.expect("a thread can be started");
            }
            self.show_progress(sources.iter().map(|source| source.size).sum(), &is_done);
        });
    }

    fn show_progress(&self, total: u64, is_done: &mpsc::Receiver<()>) {
        let terminal = Term::stderr();
        if !terminal.is_term() {
            return;
        }
        while is_done.recv_timeout(Duration::from_millis(100))
            == Err(mpsc::RecvTimeoutError::Timeout)
        {
            let percent = (100 * self.bytes_read.load(Relaxed) / total.max(1)).min(100);
            let line =
                format!("\rReading {} MB of transcripts: {percent}%", total.div_ceil(1_000_000));
            let _ = terminal.write_str(&line);
        }
        let _ = terminal.clear_line();
    }
}
