//! Proves a test by running it against a deliberate fault.

mod fault;

use std::fs;
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
pub use fault::recover;
use fault::{Fault, Saved, overwrite};
use memchr::memmem;
use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use tenter::ledger::Outcome;
use tenter::prelude::*;
use tenter::runs::Kind;
use tenter::state;

use super::names::is_named;
use super::run::{Ran, Site};

pub struct Mutation<'a> {
    pub tests: &'a [String],
    pub file: &'a Path,
    pub old: &'a str,
    pub new: &'a str,
    pub command: &'a [String],
    /// How long each of the two runs may take. A fault can make a loop endless.
    pub limit: Duration,
}

/// What the run with the fault showed.
pub struct Trial {
    pub ran: Ran,
    pub survivors: Vec<String>,
}

impl Mutation<'_> {
    pub fn prove(&self, site: &Site, mut shown: impl Write + Send) -> Result<Trial> {
        let file = self
            .file
            .canonicalize()
            .with_context(|| format!("cannot read {}", self.file.display()))?;
        let saved = Saved::of(&site.ctx.dirs, &file)?;
        let _lock =
            state::try_lock(&saved.note)?.context("another `tenter mutate` has that file")?;
        ensure!(!saved.note.exists(), "{} is not restored yet", file.display());
        self.fault(&file)?;
        let is_signalled = Arc::new(AtomicBool::new(false));
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            signal_hook::flag::register(signal, is_signalled.clone())?;
        }

        let mut sound = self.run(site, &mut shown, &is_signalled)?;
        site.record(&mut sound.record)?;
        ensure!(
            sound.status.success(),
            "the command fails as it is. It must pass before a fault can show anything"
        );

        let (original, fault) = self.fault(&file)?;
        state::write_bytes(&saved.original, &original)?;
        state::write(&saved.note, &fault)?;
        let faulty = overwrite(&file, &fault.applied(&original));
        let ran = faulty.and_then(|()| self.run(site, &mut shown, &is_signalled));
        saved.restore(&site.ctx.dirs)?;

        let mut ran = ran?;
        let failed = &ran.record.failed;
        let survives =
            |test: &&String| ran.status.success() || !failed.iter().any(|it| is_named(it, test));
        let survivors: Vec<_> = self.tests.iter().filter(survives).cloned().collect();
        if ran.record.outcome == Outcome::Failed && !failed.is_empty() {
            ran.record.is_mutation = true;
            site.ledger.add(&ran.record)?;
        }
        Ok(Trial { ran, survivors })
    }

    fn fault(&self, file: &Path) -> Result<(Vec<u8>, Fault)> {
        ensure!(file.is_file(), "{} is not a file", self.file.display());
        ensure!(
            !self.old.is_empty() && self.old != self.new,
            "the old text must be some text, and not the new one"
        );
        let original = fs::read(file)?;
        let has_crlf = memmem::find(&original, b"\r\n").is_some() && !self.old.contains('\r');
        let [old, new] =
            [self.old, self.new].map(|it| it.replace('\n', if has_crlf { "\r\n" } else { "\n" }));
        let found: Vec<_> = memmem::find_iter(&original, &old).collect();
        match found[..] {
            [at] => Ok((original, Fault { file: file.into(), place: at..at + old.len(), new })),
            [] => bail!("{} does not hold `{}`", self.file.display(), self.old),
            _ => bail!(
                "{} holds `{}` {} times. Give more of the text around it",
                self.file.display(),
                self.old,
                found.len()
            ),
        }
    }

    fn run(&self, site: &Site, shown: impl Write + Send, is_signalled: &AtomicBool) -> Result<Ran> {
        let (program, args) = self.command.split_first().context("there is no command")?;
        let mut command = Command::new(program);
        command.args(args).stdin(Stdio::null()).process_group(0);
        let deadline = Instant::now() + self.limit;
        let is_over = || is_signalled.load(Ordering::Relaxed) || Instant::now() >= deadline;
        let wait = |child: &mut Child| {
            while child.try_wait()?.is_none() && !is_over() {
                std::thread::sleep(Duration::from_millis(10));
            }
            // Nothing that it started may go on with the fault in place. Often nothing is left.
            let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
            child.wait()
        };
        let ran = site.run(command, Some(Kind::Test), shown, wait)?;
        ensure!(!is_signalled.load(Ordering::Relaxed), "interrupted. The file is as it was");
        ensure!(!is_over(), "the command did not end in {:?}. The file is as it was", self.limit);
        Ok(ran)
    }
}
