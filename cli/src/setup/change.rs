//! One change to one file. Each takes effect by a rename, so it is never seen half made.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::fs::{self as unix, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

/// Changes are made under a lock, so one name serves, and a killed run's draft is reused.
pub const DRAFT: &str = ".tenter-draft";

pub struct Change {
    pub path: PathBuf,
    pub action: Action,
}

pub enum Action {
    /// `None` is no file.
    Edit {
        old: Option<String>,
        new: Option<String>,
    },
    Copy(PathBuf),
    /// Unlike a symbolic link, it lets a hook start itself again under its own name.
    HardLink(PathBuf),
    Symlink(PathBuf),
    Remove,
}

pub fn read(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        text => Ok(Some(text.with_context(|| format!("cannot read {}", path.display()))?)),
    }
}

/// Whether anything has that name, even a link to nothing.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The file that a path leads to, which need not exist.
pub fn behind_links(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let follow = |path: &PathBuf| Some(path.parent()?.join(path.read_link().ok()?));
    let last = std::iter::successors(Some(path.into()), follow).take(MOST_LINKS).last();
    last.unwrap_or_default()
}

impl Change {
    /// Nothing if the text is the same. A symbolic link stays one.
    pub fn edit(path: &Path, old: Option<String>, new: Option<String>) -> Option<Self> {
        (old != new).then(|| Self { path: behind_links(path), action: Action::Edit { old, new } })
    }

    pub fn removes(&self) -> bool {
        matches!(self.action, Action::Remove | Action::Edit { new: None, .. })
    }

    pub fn apply(&self) -> Result<()> {
        let draft = self.path.with_file_name(DRAFT);
        let make = || -> Result<()> {
            let _ = fs::remove_file(&draft);
            if !self.removes() {
                fs::create_dir_all(self.path.parent().unwrap_or(&self.path))?;
                self.write(&draft)?;
            }
            if let Action::Edit { old, .. } = &self.action {
                // The client and editors know nothing of our lock.
                ensure!(read(&self.path)? == *old, "another program just changed it. Try again.");
            }
            Ok(if self.removes() {
                fs::remove_file(&self.path)
            } else {
                fs::rename(&draft, &self.path)
            }?)
        };
        let made = make();
        let _ = fs::remove_file(&draft);
        made.with_context(|| format!("cannot change {}", self.path.display()))
    }

    fn write(&self, draft: &Path) -> io::Result<()> {
        let create = |mode| OpenOptions::new().write(true).create_new(true).mode(mode).open(draft);
        let copy = |from| io::copy(&mut File::open(from)?, &mut create(0o755)?).map(drop);
        match &self.action {
            Action::Edit { new: Some(text), .. } => {
                let before = self.path.metadata().ok();
                let mut file = create(if before.is_some() { 0o600 } else { 0o666 })?;
                file.write_all(text.as_bytes())?;
                if let Some(before) = before {
                    // Only root can give a file away, and only root needs to.
                    let _ = unix::fchown(&file, Some(before.uid()), Some(before.gid()));
                    file.set_permissions(before.permissions())?;
                }
                file.sync_all()
            }
            Action::Copy(from) => copy(from),
            Action::HardLink(from) => fs::hard_link(from, draft).or_else(|_| copy(from)),
            Action::Symlink(target) => unix::symlink(target, draft),
            Action::Edit { new: None, .. } | Action::Remove => Ok(()),
        }
    }
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.permissions().mode() & 0o100 != 0)
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|file| (file.dev(), file.ino()));
    identity(a).is_some_and(|a| Some(a) == identity(b))
}

pub fn has_same_bytes(a: &Path, b: &Path) -> bool {
    let size = |path: &Path| path.metadata().ok().map(|file| file.len());
    is_same_file(a, b) || size(a) == size(b) && read_alike(a, b).unwrap_or(false)
}

/// Piece by piece, since finding memory for a whole binary takes longer than reading it.
fn read_alike(a: &Path, b: &Path) -> io::Result<bool> {
    const PIECE: usize = 64 << 10;
    let (mut a, mut b) = (BufReader::with_capacity(PIECE, File::open(a)?), File::open(b)?);
    let mut other = vec![0; PIECE];
    while let piece @ [_, ..] = a.fill_buf()? {
        let size = piece.len();
        b.read_exact(&mut other[..size])?;
        if *piece != other[..size] {
            return Ok(false);
        }
        a.consume(size);
    }
    Ok(true)
}
