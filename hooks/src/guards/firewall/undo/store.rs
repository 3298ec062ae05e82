//! The private folder of copies. One lock covers saving and pruning, so neither undoes the other.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tenter::dirs::Dirs;
use tenter::git::{Repo, git2};
use tenter::state::{self, Stored};
use tenter::text;

use super::super::Settings;
use super::super::loss::AtRisk;
use super::entry::{Entry, Item};
use super::survey::{Limits, Survey};

pub struct Kept {
    /// The new entry, unless there was nothing to keep.
    pub id: Option<String>,
    /// Why something that is at risk is not in it.
    pub left_out: Option<anyhow::Error>,
}

pub struct Store {
    dir: PathBuf,
    keep: SignedDuration,
    max_store: u64,
    pub(super) limits: Limits,
}

#[derive(Default, Serialize, Deserialize)]
struct Usage {
    bytes: u64,
    pruned: Timestamp,
}

impl Stored for Usage {
    const VERSION: u32 = 1;
}

impl Store {
    pub fn new(dirs: &Dirs, settings: &Settings) -> Result<Self> {
        Ok(Self {
            dir: dirs.state()?.join("undo"),
            keep: SignedDuration::from_hours(24 * i64::from(settings.keep_days)),
            max_store: u64::from(settings.max_store_mb) << 20,
            limits: Limits {
                bytes: u64::from(settings.max_copy_mb.min(settings.max_store_mb)) << 20,
                paths: 20_000,
                time: Duration::from_secs(10),
            },
        })
    }

    /// The newest first.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::<Entry>::new();
        for file in
            self.files("entries")?.filter(|it| it.extension().is_some_and(|it| it == "json"))
        {
            entries.extend(state::read(&file)?);
        }
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.time));
        Ok(entries)
    }

    pub(super) fn content(&self, digest: &str) -> PathBuf {
        self.dir.join("contents").join(&*text::file_name(digest))
    }

    fn entry(&self, id: &str) -> PathBuf {
        self.dir.join("entries").join(format!("{}.json", text::file_name(id)))
    }

    pub(super) fn write(&self, entry: &Entry) -> Result<()> {
        state::write(&self.entry(&entry.id), entry)
    }

    /// Keeps all that is at risk and fits, and with it the other paths that are `touched` if there is room.
    pub(super) fn save(
        &self,
        entry: Entry,
        at_risk: &[&AtRisk],
        touched: &[PathBuf],
    ) -> Result<Kept> {
        self.locked(|usage| {
            let kept = self.add(usage, entry, at_risk, touched)?;
            let is_due =
                Timestamp::now().duration_since(usage.pruned) > SignedDuration::from_hours(1);
            // The copy is safe, and pruning is tried again with the next.
            if (is_due || usage.bytes > self.max_store)
                && let Ok(bytes) = self.prune()
            {
                *usage = Usage { bytes, pruned: Timestamp::now() };
            }
            Ok(kept)
        })
    }

    /// Runs a restore, during which nothing is pruned. It is handed a way to save what it replaces.
    pub(super) fn hold<T>(
        &self,
        restore: impl FnOnce(&mut dyn FnMut(Entry, &[&AtRisk]) -> Result<Kept>) -> Result<T>,
    ) -> Result<T> {
        self.locked(|usage| restore(&mut |entry, at_risk| self.add(usage, entry, at_risk, &[])))
    }

    fn locked<T>(&self, work: impl FnOnce(&mut Usage) -> Result<T>) -> Result<T> {
        state::update(&self.dir.join("usage.jsonl"), work)?
    }

    fn add(
        &self,
        usage: &mut Usage,
        mut entry: Entry,
        at_risk: &[&AtRisk],
        touched: &[PathBuf],
    ) -> Result<Kept> {
        let mut survey = Survey::new(self.limits, &self.dir);
        let (mut left_out, mut dropped) = (None, Vec::new());
        for item in at_risk {
            match item {
                AtRisk::Path(path) => left_out = survey.add(path, false).err().or(left_out),
                AtRisk::Ref { name, .. } => dropped.push(&**name),
                AtRisk::Stash { .. } | AtRisk::Staged { .. } => {}
            }
        }
        // Git has these, so no harm is done if they do not fit.
        touched.iter().for_each(|path| _ = survey.add(path, true));

        let mut room = self.limits.bytes;
        let mut keep = |from_git: &[u8]| match room.checked_sub(from_git.len() as u64) {
            Some(rest) => {
                room = rest;
                self.put(usage, from_git).map(Some)
            }
            None => {
                let most = self.limits.bytes >> 20;
                left_out = Some(anyhow!("what it drops from git is more than {most} MB"));
                Ok(None)
            }
        };
        for item in at_risk {
            entry.items.push(match item {
                AtRisk::Path(_) => continue,
                AtRisk::Ref { repo, name, target } => Item::Ref {
                    repo: repo.clone().into(),
                    name: name.clone(),
                    target: target.clone(),
                    pack: pack(repo, target, &dropped).map_or(Ok(None), |it| keep(&it))?,
                },
                AtRisk::Stash { repo, commit } => Item::Stash {
                    repo: repo.clone().into(),
                    commit: commit.clone(),
                    pack: pack(repo, commit, &dropped).map_or(Ok(None), |it| keep(&it))?,
                },
                AtRisk::Staged { repo, files } => {
                    let (source, mut blobs) = (Repo::at(repo), BTreeMap::new());
                    for id in files.iter().map(|it| &it.blob).collect::<BTreeSet<_>>() {
                        let blob = source.as_ref().and_then(|it| it.blob(id.as_ref()));
                        let copy = blob.map_or(Ok(None), |it| keep(&it))?;
                        blobs.extend(copy.map(|digest| (id.clone(), digest)));
                    }
                    Item::Staged { repo: repo.clone().into(), files: files.clone(), blobs }
                }
            });
        }
        let started = Instant::now();
        for (path, (meta, is_spare)) in survey.paths {
            if started.elapsed() > self.limits.time {
                left_out = Some(anyhow!("there was too much to copy in time"));
                break;
            }
            let mode = meta.permissions().mode() & 0o7777;
            entry.items.push(if meta.is_dir() {
                Item::Folder { path: path.into(), mode }
            } else if meta.is_symlink() {
                Item::Link { target: path.read_link()?.into(), path: path.into() }
            } else {
                let file =
                    File::open(&path).with_context(|| format!("cannot read {}", path.display()))?;
                Item::File { content: self.put(usage, file)?, path: path.into(), mode, is_spare }
            });
        }
        // The index goes back last, since moving a branch resets it.
        entry.items.sort_by_key(|item| matches!(item, Item::Staged { .. }));
        let id =
            (!entry.items.is_empty()).then(|| self.write(&entry).map(|()| entry.id)).transpose()?;
        Ok(Kept { id, left_out })
    }

    /// Stores content under its digest, without holding it in memory.
    fn put(&self, usage: &mut Usage, content: impl Read) -> Result<String> {
        let dir = self.dir.join("contents");
        let copy = || -> io::Result<String> {
            let mut file = state::in_private_dir(&dir, || tempfile::NamedTempFile::new_in(&dir))?;
            let digest = text::digest_of(content, |chunk| file.write_all(chunk))?;
            let size = file.as_file().metadata()?.len();
            match file.persist_noclobber(self.content(&digest)).map_err(|it| it.error) {
                Ok(_) => usage.bytes += size,
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error),
            }
            Ok(digest)
        };
        copy().with_context(|| format!("cannot write to {}", dir.display()))
    }

    /// Removes the entries that are too old or too much, and returns the size of the rest.
    fn prune(&self) -> Result<u64> {
        let (mut needed, mut size, mut is_full) = (BTreeSet::new(), 0, false);
        for (index, entry) in self.entries()?.iter().enumerate() {
            let contents = entry.items.iter().flat_map(Item::contents).map(|it| self.content(it));
            let more: BTreeSet<_> = contents.filter(|it| !needed.contains(it)).collect();
            let added: u64 =
                more.iter().filter_map(|it| it.metadata().ok()).map(|it| it.len()).sum();
            // Some room is left, so that the next save need not prune again.
            is_full |= size + added > self.max_store / 10 * 9;
            if index > 0 && (is_full || Timestamp::now().duration_since(entry.time) > self.keep) {
                fs::remove_file(self.entry(&entry.id))?;
            } else {
                size += added;
                needed.extend(more);
            }
        }
        self.files("contents")?.filter(|it| !needed.contains(it)).try_for_each(fs::remove_file)?;
        Ok(size)
    }

    fn files(&self, folder: &str) -> Result<impl Iterator<Item = PathBuf>> {
        let dir = self.dir.join(folder);
        let listed = dir.exists().then(|| fs::read_dir(&dir)).transpose();
        let listed = listed.with_context(|| format!("cannot read {}", dir.display()))?;
        Ok(listed.into_iter().flatten().flatten().map(|it| it.path()))
    }
}

/// A pack of what only this commit reaches once the `dropped` refs are gone, for `git gc` may take it.
fn pack(repo: &Path, commit: &str, dropped: &[&str]) -> Option<git2::Buf> {
    let repo = Repo::at(repo)?;
    let objects = repo.objects().ok()?;
    let (mut builder, mut pack) = (objects.packbuilder().ok()?, git2::Buf::new());
    let mut walk = objects.revwalk().ok()?;
    let tip = objects.revparse_single(commit).ok()?;
    walk.push(tip.id()).ok()?;
    for other in objects.references().ok()?.flatten() {
        let stays = other.name().is_ok_and(|name| name != "refs/stash" && !dropped.contains(&name));
        if let Some(kept) = other.peel_to_commit().ok().filter(|_| stays) {
            walk.hide(kept.id()).ok()?;
        }
    }
    builder.insert_walk(&mut walk).ok()?;
    if tip.as_tag().is_some() {
        builder.insert_object(tip.id(), None).ok()?;
    }
    (builder.object_count() > 0).then(|| builder.write_buf(&mut pack).ok())??;
    Some(pack)
}
