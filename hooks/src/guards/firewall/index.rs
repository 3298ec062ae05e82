//! What git's index holds that a status does not show.

use std::ffi::{CStr, OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tenter::git::{self, Repo, git2};

use super::undo::ExactPath;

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
        (mode != "160000").then(|| (Indexed { path, mode: mode.into(), blob: blob.into() }, hidden))
    };
    Ok(git::records(&output).filter_map(read).collect())
}

pub fn marked(repo: &Repo) -> Result<Vec<Marked>> {
    let file = repo.git_dir.join("index");
    let (Ok(meta), Ok(index)) = (file.metadata(), fs::read(file)) else { return Ok(Vec::new()) };
    if let Some(marked) = marked_in(&index, meta.mtime() as u32) {
        return Ok(marked);
    }
    let read = |(file, how): (Indexed, Option<Hidden>)| {
        Some(Marked { how: how?, path: file.path.to_path_buf(), blob: file.blob, stamp: None })
    };
    Ok(list(repo, &[])?.into_iter().filter_map(read).collect())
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

/// Reads gitformat-index(5), which spares a second run of git. `None` for a split index and for SHA-256.
fn marked_in(index: &[u8], written_at: u32) -> Option<Vec<Marked>> {
    let number =
        |bytes: &[u8], at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    let version =
        number(index, 4).filter(|it| index.starts_with(b"DIRC") && (2..=4).contains(it))?;
    let (mut marked, mut name, mut rest) = (Vec::new(), Vec::new(), index.get(12..)?);
    for _ in 0..number(index, 8)? {
        // 40 bytes of `stat`, the blob's id, 16 bits of flags and length, and perhaps 16 more of flags.
        let (entry, flags) = (rest, number(rest, 60)?);
        let is_extended = flags & 0x4000_0000 != 0;
        let mut at = if is_extended { 64 } else { 62 };
        // In version 4, a name starts with how much to take off the one before.
        let dropped = if version == 4 { varint(entry, &mut at)? } else { name.len() };
        name.truncate(name.len().checked_sub(dropped)?);
        let ending = CStr::from_bytes_until_nul(entry.get(at..)?).ok()?.to_bytes();
        name.extend_from_slice(ending);
        (name.len().min(0xfff) == (flags >> 16 & 0xfff) as usize).then_some(())?;
        let end = at + ending.len() + 1;
        rest = entry.get(if version == 4 { end } else { end.next_multiple_of(8) }..)?;

        let how = match flags {
            _ if is_extended && flags & 0x4000 != 0 => Hidden::Skipped,
            0x8000_0000.. => Hidden::Assumed,
            _ => continue,
        };
        let stamp = [number(entry, 8)?, number(entry, 12)?, number(entry, 36)?];
        marked.push(Marked {
            path: OsStr::from_bytes(&name).into(),
            how,
            blob: git2::Oid::from_bytes(&entry[40..60]).ok()?.to_string(),
            // A file as new as the index may have changed again within the clock's tick.
            stamp: (stamp[0] < written_at).then_some(stamp),
        });
    }
    // Extensions follow, and then a checksum of 20 bytes.
    while rest.len() > 20 && !rest.starts_with(b"link") {
        rest = rest.get(8 + number(rest, 4)? as usize..)?;
    }
    (rest.len() == 20).then_some(marked)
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

    #[test]
    fn each_version_of_the_index_is_read_as_git_lists_it() {
        let dir = tempfile::tempdir().unwrap();
        let long = "l".repeat(200);
        for change in [
            &format!(
                "git init -q; mkdir link; touch a link/{long} link/m z; git add .; git write-tree"
            )[..],
            "git update-index --assume-unchanged a link/m",
            "git update-index --skip-worktree z",
            "git update-index --index-version 4",
        ] {
            let mut shell = Command::new("sh");
            shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
            assert!(
                shell.args(["-ec", change]).current_dir(&dir).output().unwrap().status.success()
            );
            let listed = list(&Repo::at(dir.path()).unwrap(), &[]).unwrap().into_iter();
            let listed =
                listed.filter_map(|(it, how)| Some((it.path.to_path_buf(), it.blob, how?)));
            let index = fs::read(dir.path().join(".git/index")).unwrap();
            let read = marked_in(&index, 0).unwrap().into_iter();
            assert!(read.map(|it| (it.path, it.blob, it.how)).eq(listed), "{change}");
            // Cut short, it is left to git, and never taken for one with fewer marks.
            let count = |index| marked_in(index, 0).map(|it| it.len());
            let whole = count(&index);
            assert!((0..index.len()).all(|end| [None, whole].contains(&count(&index[..end]))));
        }
    }
}
