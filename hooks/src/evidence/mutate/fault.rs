//! A deliberate fault in one file, which is undone however the process ends.
//!
//! The original is saved before the file is touched and dropped only once it is back. The process
//! holds a lock meanwhile, so a backup with a free lock is that of a process that was killed.

use std::fs::{self, File, OpenOptions};
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{bail, ensure};
use memchr::memmem;
use serde::{Deserialize, Serialize};
use tenter::dirs::Dirs;
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::text;

#[derive(Serialize, Deserialize)]
pub struct Fault {
    pub file: PathBuf,
    /// Where the replaced text is in the original.
    pub place: Range<usize>,
    pub new: String,
}

impl Stored for Fault {
    const VERSION: u32 = 1;
}

impl Fault {
    pub fn applied(&self, original: &[u8]) -> Vec<u8> {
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

pub struct Saved {
    pub note: PathBuf,
    pub original: PathBuf,
}

impl Saved {
    fn folder(dirs: &Dirs) -> Result<PathBuf> {
        Ok(dirs.state()?.join("mutations"))
    }

    pub fn of(dirs: &Dirs, file: &Path) -> Result<Self> {
        let name = text::digest(file.as_os_str().as_encoded_bytes());
        Ok(Self::at(Self::folder(dirs)?.join(name).with_extension("json")))
    }

    fn at(note: PathBuf) -> Self {
        Self { original: note.with_extension("original"), note }
    }

    /// Returns the file, if there was anything to do.
    pub fn restore(&self, dirs: &Dirs) -> Result<Option<PathBuf>> {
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
pub fn overwrite(path: &Path, bytes: &[u8]) -> Result<()> {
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
