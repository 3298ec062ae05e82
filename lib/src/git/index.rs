//! What git's index holds that a status does not show.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::File;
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

/// Goes through gitformat-index(5), with each entry's name and its bytes from its start. `None` for
/// a split index and for SHA-256.
fn each_entry(file: &File, mut visit: impl FnMut(&[u8], &[u8]) -> Option<()>) -> Option<()> {
    let mut index = Window { file, size: file.metadata().ok()?.len(), bytes: Vec::new(), start: 0 };
    let head = index.at(0).filter(|it| it.starts_with(b"DIRC"))?;
    let (version, count) = (number(head, 4).filter(|it| (2..=4).contains(it))?, number(head, 8)?);
    let (mut joined, mut offset) = (Vec::new(), 12);
    for _ in 0..count {
        // 40 bytes of `stat`, the blob's id, 16 bits of flags and length, and perhaps 16 more of flags.
        let entry = index.at(offset)?;
        let flags = number(entry, 60)?;
        let mut at = if flags & EXTENDED != 0 { 64 } else { 62 };
        if version == 4 {
            // A name starts with how much to take off the one before.
            joined.truncate(joined.len().checked_sub(varint(entry, &mut at)?)?);
        }
        let end = match (flags >> 16 & LONGEST) as usize {
            length if length < LONGEST as usize => at + length.checked_sub(joined.len())?,
            _ => at + memchr::memchr(0, entry.get(at..)?)?,
        };
        let (0, mut name) = (*entry.get(end)?, &entry[at..end]) else { return None };
        if version == 4 {
            joined.extend_from_slice(name);
            name = &joined;
        }
        offset += if version == 4 { end + 1 } else { (end + 1).next_multiple_of(8) } as u64;
        visit(name, entry)?;
    }
    // Extensions follow, and then a checksum of 20 bytes.
    while offset + 20 < index.size {
        let extension = index.at(offset).filter(|it| !it.starts_with(b"link"))?;
        offset += 8 + u64::from(number(extension, 4)?);
    }
    (offset + 20 == index.size).then_some(())
}

/// The part of a file that is in memory. A large repository's index is many megabytes.
struct Window<'a> {
    file: &'a File,
    size: u64,
    bytes: Vec<u8>,
    start: u64,
}

impl Window<'_> {
    /// Enough for any entry, from an offset that is no less than the last.
    #[inline]
    fn at(&mut self, offset: u64) -> Option<&[u8]> {
        if self.start + (self.bytes.len() as u64) < self.size.min(offset + (8 << 10)) {
            self.bytes.resize(self.size.checked_sub(offset)?.min(64 << 10) as usize, 0);
            self.file.read_exact_at(&mut self.bytes, offset).ok()?;
            self.start = offset;
        }
        self.bytes.get((offset - self.start) as usize..)
    }
}

#[inline]
fn number(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn blob(entry: &[u8]) -> Option<String> {
    Some(git2::Oid::from_bytes(entry.get(40..60)?).ok()?.to_string())
}

/// Git's number of varying width, as in a pack's offsets.
fn varint(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0_usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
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

    fn sh(dir: &Path, script: &str) {
        let mut shell = Command::new("sh");
        shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        assert!(shell.args(["-ec", script]).current_dir(dir).output().unwrap().status.success());
    }

    #[test]
    fn an_index_of_many_windows_is_read_to_its_end() {
        let dir = tempfile::tempdir().unwrap();
        sh(dir.path(), "git init -q; seq 3000 | xargs touch; git add .; git write-tree");
        for version in [2, 4] {
            sh(
                dir.path(),
                &format!("git update-index --index-version {version} --assume-unchanged 999"),
            );
            let marked = Index::open(&Repo::at(dir.path()).unwrap()).read_marked().unwrap();
            assert!(marked.iter().map(|it| &it.path).eq(["999"]));
        }
    }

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
            sh(dir.path(), change);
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
