//! A deliberate fault in one file, which is undone however the process ends.
//!
//! The original is saved before the file is touched and dropped only once it is back. The process
//! holds a lock meanwhile, so a backup with a free lock is that of a process that was killed.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::ops::Range;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{bail, ensure};
use memchr::memmem;
use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use tenter::dirs::Dirs;
use tenter::ledger::Outcome;
use tenter::prelude::*;
use tenter::runs::Kind;
use tenter::state::{self, Stored};
use tenter::text;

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

#[derive(Serialize, Deserialize)]
struct Fault {
    file: PathBuf,
    /// Where the replaced text is in the original.
    place: Range<usize>,
    new: String,
}

impl Stored for Fault {
    const VERSION: u32 = 1;
}

impl Fault {
    fn applied(&self, original: &[u8]) -> Vec<u8> {
        [&original[..self.place.start], self.new.as_bytes(), &original[self.place.end..]].concat()
    }

    /// What the file should hold, given what it does. Work that was done on it since is kept.
    fn undone(&self, original: &[u8], now: &[u8]) -> Option<Vec<u8>> {
        let faulty = self.applied(original);
        let is_of_either =
            |(at, byte)| [original, &faulty].iter().any(|it| it.get(at) == Some(byte));
        // A write that was cut short leaves some of each.
        if now.len() >= original.len().min(faulty.len()) && now.iter().enumerate().all(is_of_either)
        {
            return Some(original.into());
        }
        let start = memchr::memrchr(b'\n', &original[..self.place.start]).unwrap_or(0);
        let rest = &original[self.place.end..];
        let left = rest.len() - memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1);
        let [good, bad] = [original, &faulty].map(|text| &text[start..text.len() - left]);
        match (memmem::find(now, good), &memmem::find_iter(now, bad).collect::<Vec<_>>()[..]) {
            (None, &[at]) => Some([&now[..at], good, &now[at + bad.len()..]].concat()),
            (Some(_), []) => Some(now.into()),
            _ => None,
        }
    }
}

struct Saved {
    note: PathBuf,
    original: PathBuf,
}

impl Saved {
    fn folder(dirs: &Dirs) -> Result<PathBuf> {
        Ok(dirs.state()?.join("mutations"))
    }

    fn of(dirs: &Dirs, file: &Path) -> Result<Self> {
        let name = text::digest(file.as_os_str().as_encoded_bytes());
        Ok(Self::at(Self::folder(dirs)?.join(name).with_extension("json")))
    }

    fn at(note: PathBuf) -> Self {
        Self { original: note.with_extension("original"), note }
    }

    /// Returns the file, if there was anything to do.
    fn restore(&self, dirs: &Dirs) -> Result<Option<PathBuf>> {
        let Some(fault) = state::read::<Fault>(&self.note)? else { return Ok(None) };
        let original = fs::read(&self.original)?;
        ensure!(
            original.get(fault.place.clone()).is_some(),
            "{} is damaged",
            self.original.display()
        );
        let now = fs::read(&fault.file).ok();
        let Some(wanted) = now.as_ref().and_then(|now| fault.undone(&original, now)) else {
            let kept = self
                .original
                .with_extension(format!("kept-{}", jiff::Timestamp::now().as_second()));
            fs::rename(&self.original, &kept)?;
            fs::remove_file(&self.note)?;
            bail!(
                "{} has changed since `{}` was put in it as a fault, and is left as it is. Look for that text. The original is {}",
                dirs.show(&fault.file),
                text::excerpt(&fault.new, 100),
                dirs.show(&kept)
            );
        };
        let is_faulty = now.as_ref() != Some(&wanted);
        if is_faulty {
            overwrite(&fault.file, &wanted)?;
        }
        fs::remove_file(&self.note)?;
        fs::remove_file(&self.original)?;
        Ok(is_faulty.then_some(fault.file))
    }
}

/// Restores each file that a killed run left with its fault.
pub fn recover(dirs: &Dirs) -> Result<Vec<Result<PathBuf>>> {
    let paths =
        fs::read_dir(Saved::folder(dirs)?).into_iter().flatten().flatten().map(|it| it.path());
    let restore = |note: PathBuf| {
        // A child that the killed process was just starting holds the lock for a moment longer.
        for _ in 0..50 {
            match state::try_lock(&note)? {
                Some(_lock) => return Saved::at(note).restore(dirs),
                None => std::thread::sleep(Duration::from_millis(10)),
            }
        }
        Ok(None)
    };
    let notes = paths.filter(|path| path.extension().is_some_and(|it| it == "json"));
    Ok(notes.map(restore).filter_map(Result::transpose).collect())
}

/// Writes in place, so that mode, owner and links stay.
fn overwrite(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = |mut file: File| {
        // Python trusts its cache of a file that has the same size in the same second.
        let later = file.metadata()?.modified()? + Duration::from_secs(1);
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        // Only the owner may set the time.
        let _ = file.set_modified(later.max(SystemTime::now()));
        file.sync_all()
    };
    let written = OpenOptions::new().write(true).open(path).and_then(write);
    written.with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_undone_from_any_half_write_and_around_later_work() {
        let original = b"a\nreturn x + y\nb\n";
        for new in ["-", "* 2 +", ""] {
            let fault = Fault { file: PathBuf::new(), place: 11..12, new: new.into() };
            let faulty = fault.applied(original);
            for (from, to) in [(&original[..], &faulty[..]), (&faulty, original)] {
                for written in 0..=to.len() {
                    let torn = [&to[..written], from.get(written..).unwrap_or_default()].concat();
                    assert_eq!(fault.undone(original, &torn).unwrap(), original);
                }
            }
            let edited = fault.undone(original, &[b"new\n", &faulty[..]].concat());
            assert_eq!(edited.unwrap(), b"new\na\nreturn x + y\nb\n");
            assert_eq!(fault.undone(original, b"rewritten\n"), None);
        }
    }
}
