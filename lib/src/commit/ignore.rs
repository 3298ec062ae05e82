//! What git will ignore once the line has written its files, `.gitignore` among them.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, ensure};

use super::change::{PATIENCE, Store};
use crate::git::{Repo, records};
use crate::process;

const EXCLUDES: &str = ".git/info/exclude";

pub fn is_ignore_file(path: &Path) -> bool {
    path.ends_with(".gitignore") || path == Path::new(EXCLUDES)
}

/// Git is asked in a scratch work tree that holds nothing but the rules, as `read` gives them.
pub fn among(
    store: &Store,
    paths: &[PathBuf],
    read: impl Fn(&Path) -> Option<Vec<u8>>,
) -> Result<HashSet<PathBuf>> {
    if paths.is_empty() {
        return Ok(HashSet::new());
    }
    let scratch = tempfile::tempdir()?;
    let folders: BTreeSet<_> = paths.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    for folder in folders {
        let first = (folder == Path::new("")).then(|| read(EXCLUDES.as_ref())).flatten();
        let rules: Vec<_> = first.into_iter().chain(read(&folder.join(".gitignore"))).collect();
        if !rules.is_empty() {
            fs::create_dir_all(scratch.path().join(folder))?;
            fs::write(scratch.path().join(folder).join(".gitignore"), rules.join(&b'\n'))?;
        }
    }
    // `./` keeps a name that starts with a colon from being read as a pathspec's magic.
    let input = paths.iter().flat_map(|path| [b"./", path.as_os_str().as_bytes(), b"\0"]);
    let mut git = Repo::with_git_dir(scratch.path(), store.repo.git_dir.clone()).command();
    git.env("GIT_DIR", &store.repo.git_dir).env("GIT_WORK_TREE", scratch.path());
    git.args(["check-ignore", "--no-index", "--stdin", "-z"]);
    let input = input.collect::<Vec<_>>().concat();
    let (status, output) = process::filter_by(Instant::now() + PATIENCE, &mut git, &input)?;
    ensure!(matches!(status.code(), Some(0 | 1)), "git could not tell which files it ignores");
    Ok(records(&output).map(|path| OsStr::from_bytes(&path[2..]).into()).collect())
}
