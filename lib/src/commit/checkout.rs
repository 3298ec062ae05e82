//! A model of the last commit, the index and the work tree, on which a line's steps are played.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use super::change::{Change, Doubt, Siblings, Source, Store, Version};
use super::ignore;
use super::steps::{Step, Takes};
use crate::git::{Pathspecs, within};
use crate::shell::effects::Mode;
use crate::shell::is_known;
use crate::shell::unknown::is_unknown;

#[derive(Debug, Clone, Default)]
pub struct File {
    pub head: Option<Version>,
    pub index: Option<Version>,
    pub disk: Option<Version>,
    /// The index names it, perhaps without content, as after `git add -N` or in a conflict.
    pub is_listed: bool,
    /// Git says that the file on disk differs from the last commit.
    pub is_modified: bool,
    /// `None` until git has been asked.
    pub is_ignored: Option<bool>,
}

impl File {
    fn is_tracked(&self) -> bool {
        self.index.is_some() || self.is_listed
    }

    fn stage(&mut self, is_certain: bool) {
        if self.index != self.disk && (is_certain || self.disk.is_some()) {
            let weigh = |it: Version| {
                if is_certain { it } else { Version { doubt: Doubt::Presence, ..it } }
            };
            self.index = self.disk.clone().map(weigh);
        }
        self.is_listed = false;
    }
}

pub struct Checkout {
    store: Rc<Store>,
    files: BTreeMap<PathBuf, File>,
    pub is_merging: bool,
}

impl Checkout {
    pub fn new(store: Rc<Store>, files: BTreeMap<PathBuf, File>) -> Self {
        Self { is_merging: store.repo.git_dir.join("MERGE_HEAD").exists(), store, files }
    }

    /// For an add or a commit, returns what that takes in.
    pub fn play(&mut self, step: Step) -> Result<Option<Vec<Change>>> {
        match step {
            Step::Add { specs, takes, only_intends } => {
                return self.add(&specs, takes, only_intends).map(Some);
            }
            Step::Commit { takes, only } => return Ok(Some(self.commit(&takes, only))),
            Step::Write { path, mode, text } => self.write(&path, mode, &text),
            Step::Copy { from, to } => self.copy(&from, &to),
            Step::Delete(specs) => {
                self.matching(&specs).into_iter().for_each(|(path, _)| self.put(&path, None));
            }
            Step::Remove { specs, from_disk } => {
                for (path, is_certain) in self.matching(&specs) {
                    if is_certain && self.file(&path).is_tracked() {
                        (self.file(&path).index, self.file(&path).is_listed) = (None, false);
                        if from_disk {
                            self.put(&path, None);
                        }
                    }
                }
            }
            Step::Move { from, to } => {
                for (path, _) in self.matching(&Pathspecs::of(&from)) {
                    let old = self.file(&path);
                    let (index, is_listed, disk) =
                        (old.index.take(), std::mem::take(&mut old.is_listed), old.disk.take());
                    let moved = rebase(&path, &from, &to);
                    (self.file(&moved).index, self.file(&moved).is_listed) = (index, is_listed);
                    self.put(&moved, disk);
                }
            }
            Step::Restore { specs, index, disk } => {
                for (path, is_certain) in self.matching(&specs) {
                    self.restore(&path, index, disk, is_certain);
                }
            }
            Step::Merge => self.is_merging = true,
        }
        Ok(None)
    }

    pub fn is_staged(&self, path: &Path) -> bool {
        self.files.get(path).is_some_and(|file| file.index != file.head)
    }

    fn file(&mut self, path: &Path) -> &mut File {
        self.files.entry(path.into()).or_insert_with(|| {
            let path = self.store.repo.root.join(path);
            File { disk: path.is_file().then(|| Source::Disk(path).into()), ..File::default() }
        })
    }

    /// Each path that matches, and whether that is certain.
    fn matching(&self, specs: &Pathspecs) -> Vec<(PathBuf, bool)> {
        let below = |folder| {
            let from_there = self
                .files
                .range::<Path, _>((std::ops::Bound::Included(folder), std::ops::Bound::Unbounded));
            from_there.map(|(path, _)| path).take_while(move |path| path.starts_with(folder))
        };
        let paths: BTreeSet<_> = specs.folders().flat_map(below).collect();
        let is_certain = |path: &PathBuf| specs.matches(path, self.files[path].disk.is_some());
        paths.into_iter().filter_map(|path| Some((path.clone(), is_certain(path)?))).collect()
    }

    fn put(&mut self, path: &Path, version: Option<Version>) {
        self.file(path).disk = version;
        if ignore::is_ignore_file(path) {
            self.files.values_mut().for_each(|file| file.is_ignored = None);
        }
    }

    fn write(&mut self, path: &Path, mode: Mode, text: &str) {
        let old = self.file(path).disk.take().filter(|_| mode != Mode::Replace);
        let own = if is_known(text) { Doubt::None } else { Doubt::Content };
        let doubt = old.as_ref().map_or(own, |old| old.doubt.max(own));
        let text = if mode == Mode::Edit { String::new() } else { text.replace(is_unknown, "") };
        let source = match old.map(|old| Rc::unwrap_or_clone(old.source)) {
            Some(Source::Text(start, earlier)) => Source::Text(start, earlier + &text),
            start => Source::Text(start.map(Box::new), text),
        };
        self.put(path, Some(Version { source: source.into(), doubt }));
    }

    fn copy(&mut self, from: &Path, to: &Path) {
        let inside = within(&self.store.repo.root, from);
        let on_disk =
            walkdir::WalkDir::new(from).into_iter().filter_entry(|it| it.file_name() != ".git");
        let mut copies: BTreeMap<_, _> = on_disk
            .flatten()
            .filter(|entry| !entry.file_type().is_dir())
            .map(|entry| {
                (rebase(entry.path(), from, to), Some(Source::Disk(entry.into_path()).into()))
            })
            .collect();
        if let Some(from) = inside {
            for (path, _) in self.matching(&Pathspecs::of(&from)) {
                copies.insert(rebase(&path, &from, to), self.files[&path].disk.clone());
            }
        }
        for (path, version) in copies.into_iter().filter(|(_, version)| version.is_some()) {
            self.put(&path, version);
        }
    }

    fn restore(&mut self, path: &Path, index: bool, disk: bool, is_certain: bool) {
        let file = self.file(path);
        let was_tracked = file.is_tracked();
        if !is_certain {
            return file
                .index
                .iter_mut()
                .chain(&mut file.disk)
                .for_each(|it| it.doubt = Doubt::Presence);
        }
        if index {
            (file.index, file.is_listed) = (file.head.clone(), false);
        }
        if disk && (was_tracked || file.is_tracked()) {
            let version = file.index.clone();
            self.put(path, version);
        }
    }

    fn add(&mut self, specs: &Pathspecs, takes: Takes, only_intends: bool) -> Result<Vec<Change>> {
        let mut matched = self.matching(specs);
        if takes == Takes::Untracked {
            self.learn_ignored(matched.iter().map(|(path, _)| path))?;
        }
        matched.retain(|(path, _)| match &self.files[path] {
            _ if path.starts_with(".git") => false,
            file if file.is_tracked() => !only_intends || file.disk.is_none(),
            file if takes == Takes::Untracked => {
                file.disk.is_some() && file.is_ignored == Some(false)
            }
            file => file.disk.is_some() && takes == Takes::Ignored,
        });
        let mut staged = Vec::new();
        for (path, is_certain) in matched {
            let file = self.file(&path);
            if only_intends && file.disk.is_some() {
                file.is_listed = true;
            } else if file.index != file.disk || file.is_listed {
                file.stage(is_certain);
                staged.push(path);
            }
        }
        Ok(self.changes(&staged))
    }

    fn learn_ignored<'a>(&mut self, paths: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
        let is_open =
            |file: &File| file.is_ignored.is_none() && !file.is_tracked() && file.disk.is_some();
        let open: Vec<_> = paths.filter(|path| is_open(&self.files[*path])).cloned().collect();
        let read = |path: &Path| match self.files.get(path) {
            Some(file) => self.store.bytes(&file.disk.as_ref()?.source),
            None => self.store.bytes(&Source::Disk(self.store.repo.root.join(path))),
        };
        let ignored = ignore::among(&self.store, &open, read)?;
        open.iter().for_each(|path| self.file(path).is_ignored = Some(ignored.contains(path)));
        Ok(())
    }

    fn commit(&mut self, takes: &Pathspecs, only: bool) -> Vec<Change> {
        let mut paths = Vec::new();
        for (path, is_certain) in self.matching(takes) {
            let file = self.file(&path);
            if file.is_tracked() || only && file.head.is_some() {
                file.stage(is_certain);
                paths.push(path);
            }
        }
        if !only {
            paths = self.files.keys().cloned().collect();
        }
        let changes = self.changes(&paths);
        for path in paths {
            let file = self.file(&path);
            file.is_modified &= file.head == file.index;
            file.head = file.index.clone();
        }
        self.is_merging = false;
        changes
    }

    /// How the index differs from the last commit at these paths.
    fn changes(&self, paths: &[PathBuf]) -> Vec<Change> {
        let differs = |(path, file): &(&PathBuf, &File)| match (&file.head, &file.index) {
            (Some(old), Some(new)) => match (&*old.source, &*new.source) {
                _ if new.doubt != Doubt::None => true,
                (Source::Object(old), Source::Object(new)) => old != new,
                (_, Source::Disk(disk))
                    if file.is_modified && *disk == self.store.repo.root.join(path) =>
                {
                    true
                }
                (old, new) => old != new && self.store.bytes(old) != self.store.bytes(new),
            },
            (old, new) => old != new,
        };
        let changed: Vec<_> =
            paths.iter().map(|path| (path, &self.files[path])).filter(differs).collect();
        let deleted = self.files.values().filter(|file| file.index.is_none());
        let siblings = Rc::new(Siblings {
            store: self.store.clone(),
            is_merge: self.is_merging,
            deleted: deleted.filter_map(|file| file.head.clone()).collect(),
            deleted_lines: Default::default(),
        });
        let change = |(path, file): (&PathBuf, &File)| {
            Change::new(path.clone(), [file.head.clone(), file.index.clone()], siblings.clone())
        };
        changed.into_iter().map(change).collect()
    }
}

/// Where a path ends up when `from` becomes `to`.
fn rebase(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.iter().chain(path.strip_prefix(from).unwrap_or(path)).collect()
}
