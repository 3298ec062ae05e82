//! What git's index holds that a status does not show.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tenter::git::{self, Repo};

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

/// The files whose edits git has been told to overlook, and which have some.
pub fn hidden_edits(repo: &Repo, specs: &[OsString]) -> Result<Vec<(PathBuf, Hidden)>> {
    let index = fs::read(repo.git_dir.join("index"));
    if index.ok().is_none_or(|index| hides_nothing(&index) == Some(true)) {
        return Ok(Vec::new());
    }
    let is_edited = |file: &Indexed| {
        let path = repo.root.join(&*file.path);
        path.symlink_metadata().is_ok_and(|it| it.is_file())
            && fs::read(path).ok() != repo.blob(file.blob.as_ref())
    };
    let hidden = list(repo, specs)?.into_iter().filter_map(|(file, how)| Some((file, how?)));
    Ok(hidden
        .filter(|(file, _)| is_edited(file))
        .map(|(file, how)| (file.path.to_path_buf(), how))
        .collect())
}

/// Spares the usual repository a second run of git. In version 2 of gitformat-index(5), an entry
/// has 60 bytes, then 4 bits of flags with 12 of length, then its name, padded to 8 bytes.
fn hides_nothing(index: &[u8]) -> Option<bool> {
    let (count, mut rest) = index.strip_prefix(b"DIRC\0\0\0\x02")?.split_first_chunk()?;
    for _ in 0..u32::from_be_bytes(*count) {
        let length = usize::from(u16::from_be_bytes(*rest.get(60..)?.first_chunk()?));
        (length < 0xfff && *rest.get(62 + length)? == 0).then_some(())?;
        rest = rest.get((62 + length + 8) & !7..)?;
    }
    // A split index has most of its entries in another file.
    Some(!rest.windows(4).any(|extension| extension == b"link"))
}
