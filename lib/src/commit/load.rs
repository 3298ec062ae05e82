//! Asks git about the files that a line's steps can touch, and about no others.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};

use super::change::{PATIENCE, Source, Store, Version};
use super::checkout::File;
use super::ignore;
use super::steps::{Step, Takes};
use crate::git::{literal, records, within};
use crate::process;
use crate::shell::effects::Mode;

/// More paths than this are asked about as "everything".
const MAX_PATHS: usize = 200;

#[derive(Default)]
struct Scope(BTreeSet<PathBuf>);

impl Scope {
    fn add(&mut self, paths: impl IntoIterator<Item: Into<PathBuf>>) {
        self.0.extend(paths.into_iter().map(Into::into));
    }

    fn is_everything(&self) -> bool {
        self.0.len() > MAX_PATHS || self.0.contains(Path::new(""))
    }
}

/// Where each question needs an answer.
#[derive(Default)]
struct Needs {
    changed: Scope,
    unchanged: Scope,
    ignored: Scope,
    untracked: bool,
    staged: bool,
}

impl Needs {
    fn of<'a>(root: &Path, steps: impl Iterator<Item = &'a Step>) -> Self {
        let (mut needs, mut rewrites_ignores) = (Self::default(), false);
        for step in steps {
            match step {
                Step::Write { path, mode, .. } => {
                    rewrites_ignores |= ignore::is_ignore_file(path) && *mode != Mode::Append;
                    needs.unchanged.add([path]);
                }
                Step::Copy { from, to } => {
                    rewrites_ignores |= ignore::is_ignore_file(to);
                    needs.unchanged.add(within(root, from).iter().chain([to]));
                }
                Step::Move { from, to } => needs.unchanged.add([from, to]),
                Step::Delete(specs) | Step::Remove { specs, .. } => {
                    rewrites_ignores |= specs.folders().any(ignore::is_ignore_file);
                    needs.unchanged.add(specs.folders());
                }
                Step::Add { specs, takes, .. } => {
                    needs.changed.add(specs.folders());
                    needs.untracked |= *takes > Takes::Tracked;
                    if *takes == Takes::Ignored || rewrites_ignores {
                        needs.ignored.add(specs.folders());
                    }
                }
                Step::Restore { specs, .. } => needs.changed.add(specs.folders()),
                Step::Commit { takes, only } => {
                    needs.changed.add(takes.folders());
                    needs.staged |= !only;
                }
                Step::Merge => {}
            }
        }
        needs.changed.add(&needs.unchanged.0);
        needs
    }
}

pub fn files<'a>(
    store: &Store,
    steps: impl Iterator<Item = &'a Step>,
) -> Result<BTreeMap<PathBuf, File>> {
    let (root, mut files) = (&store.repo.root, BTreeMap::new());
    let needs = Needs::of(root, steps);
    let deadline = Instant::now() + PATIENCE;
    let ask = |question: &str, scope: &Scope| {
        if scope.0.is_empty() || !root.exists() {
            return Ok(Vec::new());
        }
        let paths = scope.0.iter().filter(|_| !scope.is_everything());
        let mut git = store.git();
        git.args(question.split(' ')).args(["-z", "--"]).args(paths.map(literal));
        process::stdout_by(deadline, &mut git).context("git could not list the changed files")
    };
    let on_disk = |path: &Path| Some(Version::from(Source::Disk(root.join(path))));

    let untracked = if needs.untracked { "-uall" } else { "-uno" };
    let status =
        format!("status --porcelain=v2 --no-renames --ignore-submodules=dirty {untracked}");
    for record in records(&ask(&status, &needs.changed)?) {
        let (fields, path) = match record[0] {
            b'1' => split(record, 8),
            b'u' => split(record, 10),
            _ => split(record, 1),
        };
        let file: &mut File = files.entry(path.clone()).or_default();
        let disk = || on_disk(&path).filter(|_| root.join(&path).symlink_metadata().is_ok());
        match fields[..] {
            ["1", letters, _, _, _, _, head, index] => {
                // `git add -N` lists a path without content.
                let is_intended = matches!(letters, ".A" | "DA" | "DD")
                    || letters == ".D" && object(head).is_none();
                (file.head, file.index) = (object(head), object(index).filter(|_| !is_intended));
                let is_as_staged = letters.ends_with('.') && file.index.is_some();
                file.disk = if is_as_staged { file.index.clone() } else { disk() };
                file.is_listed = is_intended;
                file.is_modified = letters.starts_with('.');
            }
            ["u", .., ours, _] => {
                *file = File {
                    head: object(ours),
                    index: object(ours),
                    disk: disk(),
                    is_listed: true,
                    ..File::default()
                };
            }
            _ => (file.disk, file.is_ignored) = (on_disk(&path), Some(false)),
        }
    }
    for record in records(&ask("ls-files --stage", &needs.unchanged)?) {
        let (fields, path) = split(record, 3);
        let version = fields.get(1).and_then(|id| object(id));
        let (head, index, disk) = (version.clone(), version.clone(), version);
        files.entry(path).or_insert(File { head, index, disk, ..File::default() });
    }
    for record in records(&ask("ls-files --others --ignored --exclude-standard", &needs.ignored)?) {
        let path = split(record, 0).1;
        let file = files.entry(path.clone()).or_default();
        (file.disk, file.is_ignored) = (on_disk(&path), Some(true));
    }
    if needs.staged && !needs.changed.is_everything() {
        let question = "diff --cached --raw --no-abbrev --no-renames --no-relative --no-ext-diff";
        let output = ask(question, &Scope([PathBuf::new()].into()))?;
        let mut records = records(&output);
        while let Some((fields, path)) = records.next().zip(records.next()) {
            if let [_, _, head, index] = split(fields, 4).0[..] {
                let file = File { head: object(head), index: object(index), ..File::default() };
                files.entry(split(path, 0).1).or_insert(file);
            }
        }
    }
    Ok(files)
}

/// A record's first fields, and the path after them.
fn split(record: &[u8], count: usize) -> (Vec<&str>, PathBuf) {
    let mut parts = record.splitn(count + 1, |byte| matches!(byte, b' ' | b'\t'));
    let fields = parts.by_ref().take(count).map(|it| str::from_utf8(it).unwrap_or_default());
    (fields.collect(), OsStr::from_bytes(parts.next().unwrap_or_default()).into())
}

fn object(id: &str) -> Option<Version> {
    id.bytes().any(|digit| digit != b'0').then(|| Source::Object(id.into()).into())
}
