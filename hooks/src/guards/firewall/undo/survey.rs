//! Chooses what is copied for one command, within the limits.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::super::loss;

#[derive(Clone, Copy)]
pub struct Limits {
    pub bytes: u64,
    pub paths: usize,
    pub time: Duration,
}

impl Limits {
    pub const NONE: Self = Self { bytes: u64::MAX, paths: usize::MAX, time: Duration::MAX };
}

pub struct Survey<'a> {
    /// Each with whether git has it too. In this order, a folder comes before what it holds.
    pub paths: BTreeMap<PathBuf, (Metadata, bool)>,
    bytes: u64,
    limits: Limits,
    store: &'a Path,
}

impl<'a> Survey<'a> {
    pub fn new(limits: Limits, store: &'a Path) -> Self {
        Self { paths: BTreeMap::new(), bytes: 0, limits, store }
    }

    /// Takes in all of a path, or else none of it.
    pub fn add(&mut self, root: &Path, is_spare: bool) -> Result<()> {
        let (mut more, mut bytes, name) = (Vec::new(), self.bytes, tenter::files::name(root));
        let is_junk = |it: &DirEntry| {
            loss::is_junk(it.file_name().as_ref()) && !it.path().iter().any(|part| part == ".git")
        };
        let walk = WalkDir::new(root).follow_root_links(false).into_iter();
        let walk =
            walk.filter_entry(|it| it.depth() == 0 || !is_junk(it) && it.path() != self.store);
        for found in root.symlink_metadata().is_ok().then_some(walk).into_iter().flatten() {
            let found = found?;
            let meta = found.metadata()?;
            if !self.paths.contains_key(found.path())
                && (meta.is_file() || meta.is_dir() || meta.is_symlink())
            {
                bytes += if meta.is_file() { meta.len() } else { 0 };
                more.push((found.into_path(), (meta, is_spare)));
            }
            ensure!(
                bytes <= self.limits.bytes,
                "with {name} it is larger than {} MB",
                self.limits.bytes >> 20
            );
            ensure!(
                self.paths.len() + more.len() <= self.limits.paths,
                "with {name} it is more than {} files",
                self.limits.paths
            );
        }
        self.paths.extend(more);
        self.bytes = bytes;
        Ok(())
    }
}
