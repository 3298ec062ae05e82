//! How the work tree differs from the last commit.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use anyhow::Result;

use super::{Repo, records};

/// How much a status lists. Each step costs more.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listing {
    Tracked,
    /// A wholly untracked folder is one entry.
    Untracked,
    UntrackedFiles,
    /// Untracked files, and ignored paths at the level that a pattern names.
    Ignored,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// From the top of the work tree.
    pub path: PathBuf,
    pub is_dir: bool,
    /// The first letter of `git status --short`.
    pub index: char,
    /// The second.
    pub tree: char,
}

impl Entry {
    pub fn is_untracked(&self) -> bool {
        self.index == '?'
    }

    pub fn is_ignored(&self) -> bool {
        self.index == '!'
    }

    pub fn is_conflicted(&self) -> bool {
        matches!((self.index, self.tree), ('U', _) | (_, 'U') | ('A', 'A') | ('D', 'D'))
    }

    /// The file holds text that the index does not.
    pub fn has_unstaged_text(&self) -> bool {
        matches!(self.tree, 'M' | 'T' | 'A' | 'U')
    }

    /// The index holds text that the last commit does not.
    pub fn has_staged_text(&self) -> bool {
        matches!(self.index, 'M' | 'T' | 'A' | 'U')
    }
}

impl Repo {
    /// The status of everything. A rename is a deletion and an addition.
    pub fn status(&self, listing: Listing) -> Result<Vec<Entry>> {
        self.status_of::<&str>(&[], listing)
    }

    /// The status of what these pathspecs match, from the top of the work tree.
    pub fn status_of<P: AsRef<OsStr>>(&self, specs: &[P], listing: Listing) -> Result<Vec<Entry>> {
        let mut git = self.command();
        // Looking into a submodule would run it under its own configuration.
        git.args(["status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"]);
        git.args(match listing {
            Listing::Tracked => &["-uno"][..],
            Listing::Untracked => &["-unormal"],
            Listing::UntrackedFiles => &["-uall"],
            Listing::Ignored => &["-uall", "--ignored=matching"],
        });
        let output = self.output(git.arg("--").args(specs))?;
        let entry = |record: &[u8]| {
            let ([index, tree, _], path) = record.split_first_chunk()?;
            let folder = path.strip_suffix(b"/");
            Some(Entry {
                path: OsStr::from_bytes(folder.unwrap_or(path)).into(),
                is_dir: folder.is_some(),
                index: char::from(*index),
                tree: char::from(*tree),
            })
        };
        Ok(records(&output).filter_map(entry).collect())
    }
}
