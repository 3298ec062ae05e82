//! What git's index holds that a status does not show.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Repo, records};
use crate::files::ExactPath;

/// Parts of the 32 bits that follow an entry's blob id.
const ASSUMED: u32 = 0x8000_0000;
const EXTENDED: u32 = 0x4000_0000;
const STAGE: u32 = 0x3000_0000;
const SKIPPED: u32 = 0x4000;
/// The length that stands for any longer name too.
const LONGEST: u32 = 0xfff;

const SUBMODULE: &str = "160000";

/// One file as the index has it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Indexed {
    /// From the top of the work tree.
    pub path: ExactPath,
    pub mode: String,
    pub blob: String,
}

/// How git has been told to overlook the edits to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    /// `--assume-unchanged`, which protects nothing.
    Assumed,
    /// `--skip-worktree`. Git leaves the file alone until it has another version to put there.
    Skipped,
}

impl Hidden {
    pub const ALL: &[Self] = &[Self::Assumed, Self::Skipped];
}

/// A file whose edits git has been told to overlook.
pub struct Marked {
    /// From the top of the work tree.
    pub path: PathBuf,
    pub how: Hidden,
    blob: String,
    /// Its time of change in seconds and nanoseconds, and its size, when git last looked.
    stamp: Option<[u32; 3]>,
}

/// The files that the pathspecs match, but for submodules and the sides of a conflict.
pub fn list(repo: &Repo, specs: &[OsString]) -> Result<Vec<(Indexed, Option<Hidden>)>> {
    let output =
        repo.output(repo.command().args(["ls-files", "-v", "--stage", "-z", "--"]).args(specs))?;
    let read = |record: &[u8]| {
        let (fields, path) = record.split_at(record.iter().position(|&byte| byte == b'\t')?);
        let fields: Vec<_> = str::from_utf8(fields).ok()?.split(' ').collect();
        let [tag, mode, blob, "0"] = fields[..] else { return None };
        let hidden = match tag {
            "h" => Some(Hidden::Assumed),
            "S" | "s" => Some(Hidden::Skipped),
            _ => None,
        };
        let path = PathBuf::from(OsStr::from_bytes(&path[1..])).into();
        (mode != SUBMODULE)
            .then(|| (Indexed { path, mode: mode.into(), blob: blob.into() }, hidden))
    };
    Ok(records(&output).filter_map(read).collect())
}

/// The index file, read directly to spare a run of git. What cannot be read so is left to git.
pub struct Index(Option<File>);

impl Index {
    pub fn open(repo: &Repo) -> Self {
        Self(File::open(repo.git_dir.join("index")).ok())
    }

    pub fn marked(&self, repo: &Repo) -> Result<Vec<Marked>> {
        if let Some(marked) = self.0.is_none().then(Vec::new).or_else(|| self.read_marked()) {
            return Ok(marked);
        }
        let read = |(file, how): (Indexed, Option<Hidden>)| {
            Some(Marked { how: how?, path: file.path.to_path_buf(), blob: file.blob, stamp: None })
        };
        Ok(list(repo, &[])?.into_iter().filter_map(read).collect())
    }

    /// What [`list`] has of these paths.
    pub fn files(&self, repo: &Repo, paths: &HashSet<&Path>) -> Result<Vec<Indexed>> {
        if let Some(files) = self.read_files(paths) {
            return Ok(files);
        }
        let listed = list(repo, &[])?.into_iter().map(|(file, _)| file);
        Ok(listed.filter(|it| paths.contains(&*it.path)).collect())
    }

    /// The repositories inside it, whether or not `.gitmodules` names them.
    pub fn submodules(&self, repo: &Repo) -> Result<Vec<PathBuf>> {
        let mut paths = Vec::new();
        let note = |name: &[u8], entry: &[u8]| {
            paths.extend((number(entry, 24)? == 0o160000).then(|| OsStr::from_bytes(name).into()));
            Some(())
        };
        if self.0.as_ref().and_then(|file| each_entry(file, note)).is_some() {
            return Ok(paths);
        }
        let listed = repo.output(repo.command().args(["ls-files", "--stage", "-z"]))?;
        let links = records(&listed).filter(|it| it.starts_with(SUBMODULE.as_bytes()));
        let names = links.filter_map(|it| it.splitn(2, |byte| *byte == b'\t').nth(1));
        Ok(names.map(|name| OsStr::from_bytes(name).into()).collect())
    }

    fn read_marked(&self) -> Option<Vec<Marked>> {
        let (file, mut marked) = (self.0.as_ref()?, Vec::new());
        let written_at = file.metadata().ok()?.mtime() as u32;
        each_entry(file, |name, entry| {
            let how = match number(entry, 60)? {
                flags if flags & EXTENDED != 0 && flags & SKIPPED != 0 => Hidden::Skipped,
                flags if flags & ASSUMED != 0 => Hidden::Assumed,
                _ => return Some(()),
            };
            let stamp = [number(entry, 8)?, number(entry, 12)?, number(entry, 36)?];
            marked.push(Marked {
                path: OsStr::from_bytes(name).into(),
                how,
                blob: blob(entry)?,
                // A file as new as the index may have changed again within the clock's tick.
                stamp: (stamp[0] < written_at).then_some(stamp),
            });
            Some(())
        })?;
        Some(marked)
    }

    /// `None` also if one is not there, as when a sparse index has only its folder.
    fn read_files(&self, paths: &HashSet<&Path>) -> Option<Vec<Indexed>> {
        let mut wanted: Vec<_> = paths.iter().map(|it| it.as_os_str().as_bytes()).collect();
        // The index is sorted by name, so the next one to come is the last of these.
        wanted.sort_by(|a, b| b.cmp(a));
        let mut files = Vec::new();
        each_entry(self.0.as_ref()?, |name, entry| {
            if wanted.pop_if(|next| *next == name).is_some() {
                let mode = format!("{:06o}", number(entry, 24)?);
                if number(entry, 60)? & STAGE == 0 && mode != SUBMODULE {
                    let path = PathBuf::from(OsStr::from_bytes(name)).into();
                    files.push(Indexed { path, mode, blob: blob(entry)? });
                }
            }
            Some(())
        })?;
        wanted.is_empty().then_some(files)
    }
}

/// The whole paths of those that differ from what the index has.
pub fn edited<'a>(repo: &Repo, files: impl Iterator<Item = &'a Marked>) -> Result<Vec<PathBuf>> {
    let differs = |file: &&Marked| {
        let path = repo.root.join(&file.path);
        let is_touched = path.symlink_metadata().is_ok_and(|it| {
            let stamp = [it.mtime() as u32, it.mtime_nsec() as u32, it.len() as u32];
            it.is_file() && file.stamp != Some(stamp)
        });
        is_touched
            && !git2::Oid::hash_file(git2::ObjectType::Blob, path)
                .is_ok_and(|id| id.to_string() == file.blob)
    };
    let mut edited = Vec::new();
    // Only git knows whether other bytes are just other line endings, or what an LFS pointer stands for.
    for batch in files.filter(differs).collect::<Vec<_>>().chunks(500) {
        let paths = batch.iter().map(|file| &file.path);
        let ids = repo.output(repo.command().args(["hash-object", "--"]).args(paths))?;
        let pairs = batch.iter().zip(ids.split(|&byte| byte == b'\n'));
        edited.extend(
            pairs
                .filter(|(file, id)| file.blob.as_bytes() != *id)
                .map(|(file, _)| repo.root.join(&file.path)),
        );
    }
    Ok(edited)
}

/// Goes through gitformat-index(5), with each entry's name and the fields before it. `None` for
/// a split index and for SHA-256.
fn each_entry(mut file: &File, mut visit: impl FnMut(&[u8], &[u8]) -> Option<()>) -> Option<()> {
    file.rewind().ok()?;
    let (mut index, mut head) = (BufReader::with_capacity(32 << 10, file), [0; 12]);
    index.read_exact(&mut head).ok()?;
    let version =
        number(&head, 4).filter(|it| head.starts_with(b"DIRC") && (2..=4).contains(it))?;
    let mut name = Vec::new();
    for _ in 0..number(&head, 8)? {
        // 40 bytes of `stat`, the blob's id, 16 bits of flags and length, and perhaps 16 more of flags.
        let (mut entry, mut size) = ([0; 64], 62);
        index.read_exact(&mut entry[..62]).ok()?;
        let flags = number(&entry, 60)?;
        if flags & EXTENDED != 0 {
            index.read_exact(&mut entry[62..]).ok()?;
            size = 64;
        }
        // In version 4, a name starts with how much to take off the one before.
        let kept = if version == 4 { name.len().checked_sub(varint(&mut index)?)? } else { 0 };
        name.truncate(kept);
        index.read_until(0, &mut name).ok()?;
        if version < 4 {
            size += name.len();
            index.seek_relative((size.next_multiple_of(8) - size) as i64).ok()?;
        }
        name.pop().filter(|&end| end == 0)?;
        (name.len().min(LONGEST as usize) == (flags >> 16 & LONGEST) as usize).then_some(())?;
        visit(&name, &entry)?;
    }
    // Extensions follow, and then a checksum of 20 bytes.
    let (mut at, end) = (index.stream_position().ok()?, file.metadata().ok()?.len());
    while at + 20 < end {
        file.read_exact_at(&mut head, at).ok().filter(|()| !head.starts_with(b"link"))?;
        at += 8 + u64::from(number(&head, 4)?);
    }
    (at + 20 == end).then_some(())
}

#[inline]
fn number(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn blob(entry: &[u8]) -> Option<String> {
    Some(git2::Oid::from_bytes(entry.get(40..60)?).ok()?.to_string())
}

/// Git's number of varying width, as in a pack's offsets.
fn varint(bytes: &mut impl BufRead) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = bytes.bytes().next()?.ok()?;
        value |= usize::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn each_version_of_the_index_is_read_as_git_lists_it() {
        let dir = tempfile::tempdir().unwrap();
        let long = "l".repeat(200);
        for change in [
            &format!(
                "git init -q; mkdir link; touch a link/{long} link/m z; git add .; git write-tree"
            )[..],
            "chmod +x z; ln -s a y; git add .",
            "git update-index --assume-unchanged a link/m",
            "git update-index --skip-worktree z",
            "git update-index --index-version 4",
        ] {
            let mut shell = Command::new("sh");
            shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
            assert!(
                shell.args(["-ec", change]).current_dir(&dir).output().unwrap().status.success()
            );
            let repo = Repo::at(dir.path()).unwrap();
            let (listed, index) = (list(&repo, &[]).unwrap(), Index::open(&repo));
            let marked = listed
                .iter()
                .filter_map(|(it, how)| Some((it.path.to_path_buf(), it.blob.clone(), (*how)?)));
            let read = index.read_marked().unwrap().into_iter();
            assert!(read.map(|it| (it.path, it.blob, it.how)).eq(marked), "{change}");

            let some: Vec<_> = listed.into_iter().skip(1).map(|(file, _)| file).collect();
            let mut paths: HashSet<_> = some.iter().map(|it| &*it.path).collect();
            assert_eq!(index.read_files(&paths).as_ref(), Some(&some), "{change}");
            paths.insert(Path::new("b"));
            assert_eq!(index.files(&repo, &paths).unwrap(), some, "{change}");

            // Cut short, it is left to git, and never taken for one with fewer marks.
            let bytes = std::fs::read(repo.git_dir.join("index")).unwrap();
            let count = |end: usize| {
                let cut = Index(crate::process::file_holding(&bytes[..end]).ok());
                cut.read_marked().map(|it| it.len())
            };
            let whole = count(bytes.len());
            assert!((0..bytes.len()).all(|end| [None, whole].contains(&count(end))));
        }
    }
}
