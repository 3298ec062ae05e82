//! What a reviewer is shown.
//!
//! Each file is redacted whole before it is compared, because a hunk from the middle of a private
//! key does not look like one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use similar::{ChangeTag, TextDiff};

use crate::git::{Listing, Repo};
use crate::{files, text};

/// The most text that is compared, and the most for each line that a diff may have.
const MAX_TEXT: usize = 64 << 20;
const BYTES_PER_LINE: usize = 400;
/// After this, files are compared roughly.
const PATIENCE: Duration = Duration::from_secs(3);

/// One file's text before and after. `None` where it does not exist.
pub struct Versions {
    pub path: PathBuf,
    pub old: Option<String>,
    pub new: Option<String>,
}

impl Versions {
    /// `None` if either is binary.
    pub fn of_bytes(path: PathBuf, old: Option<Vec<u8>>, new: Option<Vec<u8>>) -> Option<Self> {
        let text = |bytes: Option<_>| bytes.map_or(Some(None), |it| files::text_of(it).map(Some));
        Some(Self { path, old: text(old)?, new: text(new)? })
    }
}

#[derive(Debug, Default)]
pub struct Diff {
    /// In the unified format.
    pub text: String,
    pub added: usize,
    pub removed: usize,
}

impl Diff {
    /// Leaves out lockfiles, env files and other files that exist to hold credentials.
    pub fn of(changes: impl IntoIterator<Item = Versions>) -> Result<Self> {
        let (mut kept, mut size) = (Vec::new(), 0);
        for file in changes.into_iter().filter(|it| is_shown(&it.path) && it.old != it.new) {
            size += file.old.iter().chain(&file.new).map(String::len).sum::<usize>();
            ensure!(size <= MAX_TEXT, "the changed files hold over {} MB", MAX_TEXT >> 20);
            kept.push(file);
        }
        let (origins, deadline) = (origins(&kept), Instant::now() + PATIENCE);
        let mut is_moved = vec![false; kept.len()];
        origins.values().for_each(|origin| is_moved[*origin] = true);
        let mut diff = Self::default();
        for (index, file) in kept.iter().enumerate().filter(|(index, _)| !is_moved[*index]) {
            diff.add(origins.get(&index).map_or(file, |origin| &kept[*origin]), file, deadline);
        }
        Ok(diff)
    }

    /// The work tree against the last commit, with the untracked source files.
    pub fn uncommitted(repo: &Repo) -> Result<Self> {
        let mut entries = repo.status(Listing::UntrackedFiles)?;
        entries.retain(|entry| !entry.is_untracked() || files::is_source(&entry.path));
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        let mut committed = repo.files_at("HEAD");
        Self::of(entries.into_iter().filter_map(|entry| {
            let file = repo.root.join(&entry.path);
            let new = match file.symlink_metadata() {
                // A link may lead to anything.
                Ok(meta) if meta.is_symlink() => return None,
                Ok(_) => Some(files::read_text(&file)?.into_bytes()),
                Err(_) => None,
            };
            let old = (!entry.is_untracked()).then(|| committed(&entry.path)).flatten();
            Versions::of_bytes(entry.path, old, new)
        }))
    }

    pub fn lines(&self) -> usize {
        self.added + self.removed
    }

    /// Fails, and says why, if it has more changed lines than that or weighs as much.
    pub fn check_size(&self, max_lines: usize) -> Result<()> {
        let (lines, bytes) = (self.lines(), self.text.len());
        ensure!(lines <= max_lines, "{lines} changed lines are over `max_lines` ({max_lines})");
        ensure!(
            bytes <= max_lines.max(1000).saturating_mul(BYTES_PER_LINE),
            "a diff of {} KB is too large to review",
            bytes >> 10
        );
        Ok(())
    }

    pub fn hash(&self) -> String {
        text::digest(&self.text)
    }

    fn add(&mut self, before: &Versions, after: &Versions, deadline: Instant) {
        let [old, new] =
            [&before.old, &after.new].map(|it| text::clean(it.as_deref().unwrap_or_default()));
        let lines = TextDiff::configure().deadline(deadline).diff_lines(&old, &new);
        let count = |tag| lines.iter_all_changes().filter(|change| change.tag() == tag).count();
        self.added += count(ChangeTag::Insert);
        self.removed += count(ChangeTag::Delete);

        let [from, to] = [before, after].map(|it| files::one_line(&it.path.to_string_lossy()));
        if from != to {
            self.text += &format!("rename from {from}\nrename to {to}\n");
        }
        let from = before.old.as_ref().map_or("/dev/null".into(), |_| format!("a/{from}"));
        let to = after.new.as_ref().map_or("/dev/null".into(), |_| format!("b/{to}"));
        self.text += &lines.unified_diff().header(&from, &to).to_string();
    }
}

fn is_shown(path: &Path) -> bool {
    let name = files::folded_name(path);
    let is_private = files::PRIVATE_NAMES.split(' ').any(|glob| fast_glob::glob_match(glob, &name));
    !(is_private
        || files::is_env(path)
        || files::is_lockfile(path)
        || files::extension(path) == "lock")
}

/// For each new file that is mostly a deleted one, the index of that one.
fn origins(files: &[Versions]) -> HashMap<usize, usize> {
    fn filled(text: &Option<String>) -> impl Iterator<Item = &str> {
        text.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty())
    }
    let deleted = files.iter().enumerate().filter(|(_, file)| file.new.is_none());
    // A line that several of them have tells nothing.
    let mut owners = HashMap::new();
    for (index, line) in
        deleted.clone().flat_map(|(at, it)| filled(&it.old).map(move |line| (at, line)))
    {
        let owner = owners.entry(line).or_insert(Some(index));
        *owner = owner.filter(|owner| *owner == index);
    }
    let mut free: HashMap<_, _> =
        deleted.map(|(index, file)| (index, filled(&file.old).count())).collect();
    let mut origins = HashMap::new();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.old.is_none()) {
        let (mut votes, mut shared) = (HashMap::<usize, usize>::new(), 0);
        for owner in filled(&file.new).filter_map(|line| owners.get(line)) {
            shared += 1;
            owner.iter().for_each(|owner| *votes.entry(*owner).or_default() += 1);
        }
        let best = votes.into_iter().max_by_key(|(origin, votes)| (*votes, *origin));
        if let Some((origin, _)) = best
            && free
                .get(&origin)
                .is_some_and(|size| 2 * shared >= filled(&file.new).count().max(*size))
        {
            free.remove(&origin);
            origins.insert(index, origin);
        }
    }
    origins
}

#[cfg(test)]
mod tests {
    use sha2::{Digest, Sha384};

    use super::*;

    fn file(path: &str, old: Option<&str>, new: Option<&str>) -> Versions {
        Versions { path: path.into(), old: old.map(Into::into), new: new.map(Into::into) }
    }

    #[test]
    fn a_moved_file_counts_for_what_changed_in_it() {
        let diff = Diff::of([
            file("gone.rs", Some("x\ny\n"), None),
            file("new.rs", None, Some("a\r\nb\r\nc\r\nD\r\n")),
            file("old.rs", Some("a\nb\nc\nd\n"), None),
        ])
        .unwrap();
        assert_eq!((diff.added, diff.removed), (1, 3));
        assert!(diff.text.contains("--- a/gone.rs\n+++ /dev/null\n"), "{}", diff.text);
        assert!(diff.text.contains("--- a/old.rs\n+++ b/new.rs\n"), "{}", diff.text);
    }

    #[test]
    fn the_tail_of_a_key_is_not_shown_as_context_and_lines_keep_their_numbers() {
        let line = |n| data_encoding::BASE64.encode(&Sha384::digest([n]));
        let body: Vec<_> = (0..12).map(line).collect();
        let fence = |word| format!("-----{word} RSA {} KEY-----", "PRIVATE");
        let key = format!("{}\n{}\n{}\n", fence("BEGIN"), body.join("\n"), fence("END"));
        let diff = Diff::of([file("a.py", Some(&key), Some(&format!("{key}new()\n")))]).unwrap();
        assert!(body.iter().all(|line| !diff.text.contains(line)), "{}", diff.text);
        assert!(diff.text.contains("@@ -12,3 +12,4 @@"), "{}", diff.text);
    }

    #[test]
    fn one_huge_line_is_too_large() {
        let diff = Diff::of([file("a.js", None, Some(&"x = 1; ".repeat(200_000)))]).unwrap();
        assert!(diff.check_size(3000).is_err() && diff.check_size(9000).is_ok());
    }
}
