//! One file of a prediction, and where its content is read from.

use std::collections::HashSet;

use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use once_cell::unsync::OnceCell;
use tempfile::TempDir;

use crate::files;
use crate::git::Repo;
use crate::protocol::MAX_PAYLOAD;
use crate::writes::{Added, added_lines};

/// Listing a large work tree on a cold disk takes longer than other questions do.
pub const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Source {
    /// A blob or a submodule's commit, by its id.
    Object(String),
    /// A file as it is before the line runs.
    Disk(PathBuf),
    /// What the line writes, after what another source holds.
    Text(Option<Box<Source>>, String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Version {
    pub source: Rc<Source>,
    pub doubt: Doubt,
}

/// What only running the line would tell. Later is worse.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    None,
    /// What the file holds, as after `sed -i`.
    Content,
    /// Whether it is taken in at all, as for `git add $FILES`.
    Presence,
}

impl From<Source> for Version {
    fn from(source: Source) -> Self {
        Self { source: source.into(), doubt: Doubt::None }
    }
}

pub struct Store {
    pub repo: Repo,
    /// Stands in for a git folder that the line has yet to make.
    stand_in: Option<TempDir>,
}

impl Store {
    pub fn open(root: &Path) -> Result<Self> {
        if let Some(repo) = Repo::at(root) {
            return Ok(Self { repo, stand_in: None });
        }
        let folder = TempDir::new()?;
        git2::Repository::init(&folder)?;
        let repo = Repo::with_git_dir(root, folder.path().join(".git"));
        Ok(Self { repo, stand_in: Some(folder) })
    }

    pub fn git(&self) -> Command {
        let mut git = self.repo.command();
        if self.stand_in.is_some() {
            git.env("GIT_DIR", &self.repo.git_dir).env("GIT_WORK_TREE", &self.repo.root);
        }
        git
    }

    /// `None` for a submodule, and past the limit of size.
    pub fn bytes(&self, source: &Source) -> Option<Vec<u8>> {
        match source {
            Source::Object(id) => self.repo.blob(id.as_ref()),
            Source::Disk(path) => match path.symlink_metadata().ok()? {
                meta if meta.is_symlink() => {
                    Some(path.read_link().ok()?.into_os_string().into_vec())
                }
                meta => {
                    (meta.is_file() && meta.len() <= MAX_PAYLOAD).then(|| fs::read(path).ok())?
                }
            },
            Source::Text(start, text) => {
                let mut bytes = start.as_ref().and_then(|it| self.bytes(it)).unwrap_or_default();
                bytes.extend(text.bytes());
                Some(bytes)
            }
        }
    }

    pub fn text(&self, source: &Source) -> Option<String> {
        files::text_of(self.bytes(source)?)
    }
}

/// What the changes of one prediction share.
pub struct Siblings {
    pub store: Rc<Store>,
    pub is_merge: bool,
    pub deleted: Vec<Version>,
    pub deleted_lines: OnceCell<HashSet<String>>,
}

pub struct Change {
    /// From the top of the work tree.
    pub path: PathBuf,
    old: Option<Version>,
    new: Option<Version>,
    siblings: Rc<Siblings>,
    text: OnceCell<Option<String>>,
}

impl Change {
    pub(super) fn new(
        path: PathBuf,
        [old, new]: [Option<Version>; 2],
        siblings: Rc<Siblings>,
    ) -> Self {
        Self { path, old, new, siblings, text: OnceCell::new() }
    }

    /// Neither the commit before nor one that is being merged has the path.
    pub fn is_new(&self) -> bool {
        self.old.is_none() && self.merged().is_none()
    }

    pub fn is_deleted(&self) -> bool {
        self.new.is_none()
    }

    /// The content is in the index already. Otherwise the line takes it from the work tree.
    pub fn is_staged(&self) -> bool {
        self.new.as_ref().is_none_or(|new| matches!(*new.source, Source::Object(_)))
    }

    /// With any doubt, the content is the best guess.
    pub fn doubt(&self) -> Doubt {
        self.new.as_ref().map_or(Doubt::None, |new| new.doubt)
    }

    pub fn is_certain(&self) -> bool {
        self.doubt() == Doubt::None
    }

    /// The path for a message.
    pub fn show(&self) -> String {
        files::one_line(&self.path.to_string_lossy())
    }

    /// The version being committed, before git's own conversion of line endings.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        self.siblings.store.bytes(&self.new.as_ref()?.source)
    }

    /// The same, unless it is binary. Unlike [`bytes`](Self::bytes), it is kept once read.
    pub fn text(&self) -> Option<&str> {
        self.text.get_or_init(|| files::text_of(self.bytes()?)).as_deref()
    }

    /// The text in the commit before.
    pub fn old_text(&self) -> Option<String> {
        self.siblings.store.text(&self.old.as_ref()?.source)
    }

    /// The lines of [`text`](Self::text) that are new. Those that a rename or a merge brings are not.
    pub fn added(&self) -> Vec<Added<'_>> {
        let Some(text) = self.text() else { return Vec::new() };
        let mut added = added_lines(&self.old_text().unwrap_or_default(), text);
        if let Some(theirs) = self.merged().and_then(files::text_of) {
            let theirs: HashSet<_> = theirs.lines().collect();
            added.retain(|line| !theirs.contains(line.text));
        }
        if self.old.is_none() {
            let Siblings { store, deleted, deleted_lines, .. } = &*self.siblings;
            let moved = deleted_lines.get_or_init(|| {
                let texts = deleted.iter().filter_map(|version| store.text(&version.source));
                texts.flat_map(|text| text.lines().map(String::from).collect::<Vec<_>>()).collect()
            });
            // As for git, it is a rename if half of it is old.
            if 2 * added.iter().filter(|line| moved.contains(line.text)).count() >= added.len() {
                added.retain(|line| !moved.contains(line.text));
            }
        }
        added
    }

    fn merged(&self) -> Option<Vec<u8>> {
        self.siblings
            .is_merge
            .then(|| self.siblings.store.repo.file_at("MERGE_HEAD", &self.path))?
    }
}
