//! What a work tree held, in a form that can be compared with any commit later.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use git2::{ObjectType, Oid, Tree};
use serde::{Deserialize, Serialize};

use crate::files;
use crate::git::{Entry, Listing, Repo};

/// Untracked files beyond these limits are output or dependencies that nobody has ignored yet.
const MAX_UNTRACKED: usize = 300;
const MAX_UNTRACKED_SIZE: u64 = 8 << 20;

/// HEAD, and the files that differ from it. Prose is left out, since no check depends on it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// Empty before the first commit.
    pub head: String,
    /// The blob id of each. A deleted file has an empty one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub changed: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub untracked: BTreeMap<String, String>,
}

impl Fingerprint {
    pub fn take(repo: &Repo) -> Result<Self> {
        let mut entries = repo.status(Listing::UntrackedFiles)?;
        entries.retain(|entry| !entry.is_dir && !files::is_prose(&entry.path));
        let (mut untracked, changed): (Vec<_>, _) =
            entries.into_iter().partition(Entry::is_untracked);
        untracked.sort_by_cached_key(|entry| !files::is_source(&entry.path));
        untracked.truncate(MAX_UNTRACKED);
        untracked.retain(|entry| {
            let meta = repo.root.join(&entry.path).symlink_metadata();
            meta.is_ok_and(|meta| meta.len() <= MAX_UNTRACKED_SIZE)
        });
        let paths = |entries: Vec<Entry>| Vec::from_iter(entries.into_iter().map(|it| it.path));
        Ok(Self {
            head: repo.commit("HEAD").unwrap_or_default(),
            changed: blob_ids(repo, paths(changed))?,
            untracked: blob_ids(repo, paths(untracked))?,
        })
    }

    /// Whether the work tree held the same files both times, whatever was committed in between.
    pub fn is_same_content(&self, other: &Self, repo: &Repo) -> bool {
        let holds = |one, other| Content::of(repo, one).is_ok_and(|mut it| it.matches(other));
        self == other || holds(self, other) && holds(other, self)
    }

    fn blob(&self, path: &str) -> Option<&str> {
        self.changed.get(path).or_else(|| self.untracked.get(path)).map(String::as_str)
    }
}

/// The ids that the files would have in a commit. Git works them out, as it may convert line ends.
fn blob_ids(repo: &Repo, paths: Vec<PathBuf>) -> Result<BTreeMap<String, String>> {
    let is_file =
        |path: &PathBuf| repo.root.join(path).symlink_metadata().is_ok_and(|it| it.is_file());
    let (files, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_file);
    let name = |path: &PathBuf| path.to_string_lossy().into_owned();
    let mut ids = BTreeMap::new();
    for chunk in files.chunks(500) {
        let output = repo.output(repo.command().args(["hash-object", "--"]).args(chunk))?;
        ids.extend(chunk.iter().map(name).zip(String::from_utf8(output)?.lines().map(Into::into)));
    }
    for path in &others {
        let whole = repo.root.join(path);
        let link = whole.read_link().ok();
        let link =
            link.and_then(|to| Oid::hash_object(ObjectType::Blob, to.as_os_str().as_bytes()).ok());
        let submodule = || Repo::at(&whole)?.commit("HEAD");
        ids.insert(
            name(path),
            link.map(|id| id.to_string()).or_else(submodule).unwrap_or_default(),
        );
    }
    Ok(ids)
}

/// The content that evidence is wanted for.
pub struct Content<'a> {
    objects: &'a git2::Repository,
    tree: Tree<'a>,
    /// What a commit that is yet to be made adds to the tree.
    pending: BTreeMap<String, String>,
    blobs: BTreeMap<String, String>,
    verdicts: HashMap<Fingerprint, bool>,
}

impl<'a> Content<'a> {
    pub fn of_commit(repo: &'a Repo, commit: &str) -> Result<Self> {
        let objects = repo.objects()?;
        let tree = objects.revparse_single(commit)?.peel_to_tree()?;
        Ok(Self {
            objects,
            tree,
            pending: BTreeMap::new(),
            blobs: BTreeMap::new(),
            verdicts: HashMap::new(),
        })
    }

    /// What HEAD will hold once the work tree is committed. Untracked files count if they are source.
    pub fn of_work_tree(repo: &'a Repo) -> Result<Self> {
        let mut now = Fingerprint::take(repo)?;
        now.untracked.retain(|path, _| files::is_source(path.as_ref()));
        Self::of(repo, &now)
    }

    fn of(repo: &'a Repo, seen: &Fingerprint) -> Result<Self> {
        let pending = seen.changed.clone().into_iter().chain(seen.untracked.clone()).collect();
        Ok(Self { pending, ..Self::of_commit(repo, &seen.head)? })
    }

    /// Whether each of its files was, prose aside, the same when the fingerprint was taken.
    pub fn matches(&mut self, seen: &Fingerprint) -> bool {
        let is_same = seen.changed.iter().all(|(path, id)| self.blob(path) == id)
            && seen.untracked.iter().all(|(path, id)| ["", id].contains(&self.blob(path)));
        if !is_same {
            return false;
        }
        let verdict =
            self.verdicts.get(seen).copied().unwrap_or_else(|| self.matches_elsewhere(seen));
        self.verdicts.insert(seen.clone(), verdict);
        verdict
    }

    /// Whether a fingerprint's JSON shows, unparsed, a changed file that was not the same.
    pub(super) fn rules_out(&mut self, json: &[u8]) -> bool {
        const LIST: &[u8] = br#"","changed":{""#;
        let head = json.strip_prefix(br#"{"head":""#);
        let Some((_, mut rest)) = head.and_then(|it| plain_text(it, LIST)) else { return false };
        // A name with an escape in it ends the search.
        while let Some((path, after)) = plain_text(rest, br#"":""#)
            && let Some((id, after)) = plain_text(after, br#"""#)
            && let Ok(path) = str::from_utf8(path)
        {
            if self.blob(path).as_bytes() != id {
                return true;
            }
            rest = after.strip_prefix(br#",""#).unwrap_or_default();
        }
        false
    }

    /// Whether the files that the fingerprint does not list were the same.
    fn matches_elsewhere(&self, seen: &Fingerprint) -> bool {
        let head = self.objects.revparse_single(&seen.head).and_then(|it| it.peel_to_tree()).ok();
        let was_held = |(path, id): (&String, &String)| {
            seen.blob(path).is_some() || blob_in(head.as_ref(), path) == *id
        };
        let is_explained = |path: &str| {
            seen.blob(path).is_some()
                || self.pending.contains_key(path)
                || files::is_prose(path.as_ref())
        };
        self.pending.iter().all(was_held)
            && self.differs_only_in(head.as_ref(), Some(&self.tree), "", &is_explained)
    }

    fn blob(&mut self, path: &str) -> &str {
        if !self.blobs.contains_key(path) {
            let id = self.pending.get(path).cloned();
            self.blobs.insert(path.into(), id.unwrap_or_else(|| blob_in(Some(&self.tree), path)));
        }
        &self.blobs[path]
    }

    /// Unlike a diff, this skips equal folders and stops at the first difference that matters.
    fn differs_only_in(
        &self,
        old: Option<&Tree>,
        new: Option<&Tree>,
        prefix: &str,
        is_explained: &dyn Fn(&str) -> bool,
    ) -> bool {
        if old.map(Tree::id) == new.map(Tree::id) {
            return true;
        }
        let entries = |tree: Option<&Tree>| {
            tree.into_iter().flatten().map(|it| it.to_owned()).collect::<Vec<_>>()
        };
        let is_in_old = |name: &[u8]| old.is_some_and(|old| old.get_name_bytes(name).is_some());
        let added = entries(new).into_iter().filter(|it| !is_in_old(it.name_bytes()));
        entries(old).into_iter().chain(added).all(|entry| {
            let sides = [old, new].map(|tree| tree?.get_name_bytes(entry.name_bytes()));
            let [before, after] = sides.each_ref().map(|it| it.as_ref().map(|it| it.id()));
            if before == after {
                return true;
            }
            let path = format!("{prefix}{}", String::from_utf8_lossy(entry.name_bytes()));
            let is_file = sides.iter().flatten().any(|it| it.kind() != Some(ObjectType::Tree));
            (!is_file || is_explained(&path)) && {
                let [old, new] = [before, after].map(|id| self.objects.find_tree(id?).ok());
                self.differs_only_in(old.as_ref(), new.as_ref(), &(path + "/"), is_explained)
            }
        })
    }
}

/// The rest of a JSON string that has no escapes, and what comes after `closing`.
fn plain_text<'a>(json: &'a [u8], closing: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let (text, rest) = json.split_at(memchr::memchr2(b'"', b'\\', json)?);
    Some((text, rest.strip_prefix(closing)?))
}

/// Empty where there is no such file.
fn blob_in(tree: Option<&Tree>, path: &str) -> String {
    let entry = tree.and_then(|tree| tree.get_path(Path::new(path)).ok());
    let file = entry.filter(|entry| entry.kind() != Some(ObjectType::Tree));
    file.map(|entry| entry.id().to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_not_match_is_ruled_out_unparsed() {
        let dir = tempfile::tempdir().unwrap();
        let objects = git2::Repository::init(dir.path()).unwrap();
        let tree = objects.treebuilder(None).unwrap().write().unwrap().to_string();
        let repo = Repo::at(dir.path()).unwrap();
        let of = |ids: [&str; 3]| Fingerprint {
            head: tree.clone(),
            changed: ["a", "b", "c\"d"]
                .map(Into::into)
                .into_iter()
                .zip(ids.map(Into::into))
                .collect(),
            untracked: BTreeMap::from([("e".into(), "5".into())]),
        };
        let mut content = Content::of(&repo, &of(["1", "", "3"])).unwrap();
        for (ids, is_ruled_out, matches) in [
            (["1", "", "3"], false, true),
            (["9", "", "3"], true, false),
            (["1", "9", "3"], true, false),
            (["1", "", "9"], false, false),
        ] {
            let json = serde_json::to_vec(&of(ids)).unwrap();
            assert_eq!(
                (content.rules_out(&json), content.matches(&of(ids))),
                (is_ruled_out, matches)
            );
        }
    }
}
