//! Files that outlive a call: private to their owner, versioned, and never seen half written.
//!
//! A value is one line of JSON. Of several in a file, the last counts.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A type that is kept on disk, as a JSON object with a `version` field.
pub trait Stored: Serialize + DeserializeOwned {
    const VERSION: u32;
}

#[derive(Serialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    value: T,
}

/// One line of JSON.
pub fn encode<T: Stored>(value: &T) -> Result<Vec<u8>> {
    let mut line = serde_json::to_vec(&Versioned { version: T::VERSION, value })?;
    line.push(b'\n');
    Ok(line)
}

/// Reads a value. A corrupt file is set aside and reported once; one from a later release is left alone.
pub fn read<T: Stored>(path: &Path) -> Result<Option<T>> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        bytes => decode(path, &bytes.with_context(|| format!("cannot read {}", path.display()))?),
    }
}

/// The same for a passing glance, which finds no fault.
pub fn peek<T: Stored>(path: &Path) -> Option<T> {
    serde_json::from_slice(last_line(&fs::read(path).ok()?)).ok()
}

fn decode<T: Stored>(path: &Path, bytes: &[u8]) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Version {
        version: u32,
    }
    if bytes.is_empty() {
        return Ok(None);
    }
    let line = last_line(bytes);
    if let Ok(Version { version }) = serde_json::from_slice(line) {
        ensure!(version <= T::VERSION, "{} was written by a later tenter", path.display());
        if let Ok(value) = serde_json::from_slice(line) {
            return Ok(Some(value));
        }
    }
    crate::inert::forbid()?;
    let aside = path.with_added_extension("corrupt");
    fs::rename(path, &aside)?;
    bail!("a corrupt state file was set aside as {}", aside.display())
}

/// What follows the last line break is still being written, or never will be.
fn last_line(bytes: &[u8]) -> &[u8] {
    let mut lines = bytes.rsplit(|&byte| byte == b'\n');
    let unfinished = lines.next().unwrap_or_default();
    lines.next().unwrap_or(unfinished)
}

/// Replaces a value in one step.
pub fn write<T: Stored>(path: &Path, value: &T) -> Result<()> {
    write_bytes(path, &encode(value)?)
}

/// Replaces a file in one step.
pub fn write_bytes(path: &Path, bytes: &[u8]) -> Result<()> {
    let dir = path.parent().unwrap_or(path);
    let replace = || -> io::Result<()> {
        let mut file = in_private_dir(dir, || tempfile::NamedTempFile::new_in(dir))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// Changes a value while no other process can. One that stays the same is not written again.
///
/// The new value is added as a line, which is as safe as replacing the file and many times quicker.
pub fn update<T: Stored + Default, R>(path: &Path, change: impl FnOnce(&mut T) -> R) -> Result<R> {
    /// A reader could find only a part of a first line that is longer than a page.
    const LONGEST_LINE: usize = 4 << 10;
    const FULL: usize = 16 << 10;
    let failed = |verb| move || format!("cannot {verb} {}", path.display());
    let (mut file, mut bytes) = (lock_itself(path).with_context(failed("lock"))?, Vec::new());
    file.read_to_end(&mut bytes).with_context(failed("read"))?;
    let mut value = decode(path, &bytes)?.unwrap_or_default();
    let before = encode(&value)?;
    let outcome = change(&mut value);
    let line = encode(&value)?;
    let is_torn = bytes.last().is_some_and(|&last| last != b'\n');
    match line.len() {
        _ if line == before => {}
        size if is_torn || size > LONGEST_LINE || bytes.len() > FULL => write_bytes(path, &line)?,
        _ => file.write_all(&line).with_context(failed("write"))?,
    }
    Ok(outcome)
}

/// Locks the file that is at `path`, which the lock's last holder may have replaced.
fn lock_itself(path: &Path) -> io::Result<File> {
    for _ in 0..1000 {
        let file = open(path, OpenOptions::new().create(true).read(true).append(true))?;
        file.lock()?;
        let locked = file.metadata()?.ino();
        if path.metadata().is_ok_and(|now| now.ino() == locked) {
            return Ok(file);
        }
    }
    Err(io::Error::other("it is replaced again and again"))
}

/// Waits for the lock that goes with `path`, and holds it until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let file =
        open(&path.with_added_extension("lock"), OpenOptions::new().create(true).write(true));
    file.and_then(|file| file.lock().map(|()| file))
        .with_context(|| format!("cannot lock {}", path.display()))
}

/// Takes the same lock if it is free. It ends with the last process that holds it, however that ends.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let take = || -> io::Result<_> {
        let file =
            open(&path.with_added_extension("lock"), OpenOptions::new().create(true).write(true))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            taken => Ok(taken.map(|()| Some(file))?),
        }
    };
    take().with_context(|| format!("cannot lock {}", path.display()))
}

/// How long a file has lain unchanged.
pub fn idle_time(path: &Path) -> Option<Duration> {
    Some(path.symlink_metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

/// Removes what has lain unchanged in a folder for longer than `age`. A folder in it is as new as
/// its newest file.
pub fn remove_older(dir: &Path, age: Duration) {
    let paths = |dir: &Path| {
        let entries = crate::inert::forbid().and_then(|()| fs::read_dir(dir));
        entries.into_iter().flatten().flatten().map(|entry| entry.path())
    };
    let is_old = |path: &Path| idle_time(path).is_some_and(|idle| idle > age);
    for path in paths(dir).filter(|path| is_old(path) && paths(path).all(|it| is_old(&it))) {
        // Whatever cannot be removed now is tried again next time.
        let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
    }
}

/// Adds a record to a JSON Lines file, and returns the file's size. Records never interleave.
pub fn append<T: Stored>(path: &Path, record: &T) -> Result<u64> {
    let mut line = encode(record)?;
    let mut add = || -> io::Result<u64> {
        let mut file = lock_itself(path)?;
        let (size, mut last) = (file.metadata()?.len(), [b'\n']);
        if size > 0 {
            file.read_exact_at(&mut last, size - 1)?;
        }
        // A writer that was killed may have left half a line.
        if last != [b'\n'] {
            line.insert(0, b'\n');
        }
        file.write_all(&line)?;
        Ok(size + line.len() as u64)
    };
    add().with_context(|| format!("cannot write {}", path.display()))
}

/// The same for a log, which takes the place of its [`rotated`] predecessor when it is full.
pub fn append_rotating<T: Stored>(path: &Path, record: &T) -> Result<()> {
    const FULL: u64 = 32 << 20;
    if append(path, record)? > FULL {
        let _lock = lock(path)?;
        // Another process may have rotated it while this one waited.
        if fs::metadata(path).is_ok_and(|meta| meta.len() > FULL) {
            fs::rename(path, rotated(path))?;
        }
    }
    Ok(())
}

pub fn rotated(log: &Path) -> PathBuf {
    log.with_extension("1.jsonl")
}

/// Leaves an empty file as a mark. Of all the processes that try, one gets `true`.
pub fn claim(path: &Path) -> io::Result<bool> {
    match open(path, OpenOptions::new().create_new(true).write(true)) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.exists() => Ok(false),
        opened => opened.map(|_| true),
    }
}

fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.mode(0o600);
    in_private_dir(path.parent().unwrap_or(path), || options.open(path))
}

/// The folder nearly always exists, so it is made only after a first try has missed it.
pub fn in_private_dir<T>(dir: &Path, create: impl Fn() -> io::Result<T>) -> io::Result<T> {
    crate::inert::forbid()?;
    match create() {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
            create()
        }
        created => created,
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Counter {
        count: u32,
    }

    impl Stored for Counter {
        const VERSION: u32 = 1;
    }

    #[test]
    fn concurrent_updates_are_all_kept_and_private() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("a/counter.jsonl");
        std::thread::scope(|scope| {
            for _ in 0..32 {
                // Enough to fill the file, and have it replaced, several times.
                scope.spawn(|| {
                    for seen in 1..=100 {
                        update(&path, |counter: &mut Counter| counter.count += 1).unwrap();
                        assert!(read::<Counter>(&path).unwrap().unwrap().count >= seen);
                    }
                });
            }
        });
        assert_eq!(read(&path).unwrap(), Some(Counter { count: 3200 }));
        assert!(path.metadata().unwrap().len() < 20 << 10);
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!((mode(&path), mode(&dir.path().join("a"))), (0o600, 0o700));
    }

    #[test]
    fn a_corrupt_file_is_set_aside_and_a_newer_one_is_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("counter.jsonl");
        fs::write(&path, "{\"version\":1,\"cou").unwrap();
        assert!(read::<Counter>(&path).unwrap_err().to_string().contains("counter.jsonl.corrupt"));
        assert_eq!(read::<Counter>(&path).unwrap(), None);

        fs::write(&path, r#"{"version":2,"total":1}"#).unwrap();
        assert!(
            update(&path, |_: &mut Counter| ()).unwrap_err().to_string().contains("a later tenter")
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), r#"{"version":2,"total":1}"#);
    }

    #[test]
    fn an_update_that_was_cut_short_leaves_the_value_before_it() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("counter.jsonl");
        let lines = [1, 2].map(|count| encode(&Counter { count }).unwrap());
        for written in 0..lines[1].len() {
            fs::write(&path, [&lines[0], &lines[1][..written]].concat()).unwrap();
            assert_eq!(peek(&path), Some(Counter { count: 1 }));
            update(&path, |counter: &mut Counter| counter.count += 10).unwrap();
            assert_eq!(read(&path).unwrap(), Some(Counter { count: 11 }));
        }
    }

    #[test]
    fn an_old_folder_stays_while_a_file_in_it_is_new() {
        let dir = tempfile::tempdir().unwrap();
        let (folder, file) = (dir.path().join("a"), dir.path().join("a/counter.jsonl"));
        update(&file, |counter: &mut Counter| counter.count += 1).unwrap();
        let stays_after_ageing = |path: &Path| {
            File::open(path).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
            remove_older(dir.path(), Duration::from_hours(1));
            folder.exists()
        };
        assert_eq!([&folder, &file].map(|it| stays_after_ageing(it)), [true, false]);
    }

    #[test]
    fn a_torn_line_does_not_take_the_next_record_with_it() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("log.jsonl");
        fs::write(&path, "{\"vers").unwrap();
        append(&path, &Counter { count: 1 }).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "{\"vers\n{\"version\":1,\"count\":1}\n");
    }
}
