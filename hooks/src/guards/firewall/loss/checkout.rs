//! A repository as the firewall asks about it, with its answers kept for the rest of the line.

use std::cell::Cell;
use std::collections::HashSet;
use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use once_cell::unsync::OnceCell;
use tenter::git::index::{self, Hidden, Index, Marked};
use tenter::git::{self, Entry, Listing, Pathspecs, Repo, git2};
use tenter::shell::Arg;

use super::{AtRisk, Scene};

pub struct Checkout {
    repo: Repo,
    statuses: Cell<usize>,
    whole_status: OnceCell<Vec<Entry>>,
    index: OnceCell<Index>,
    marked: OnceCell<Vec<Marked>>,
}

impl Deref for Checkout {
    type Target = Repo;

    fn deref(&self) -> &Repo {
        &self.repo
    }
}

impl Scene<'_> {
    /// The work tree that a resolved path is in, where git may be consulted.
    pub(super) fn checkout(&self, path: &Path) -> Option<Rc<Checkout>> {
        // A link belongs to the folder that holds it.
        path.ancestors().skip(usize::from(path.is_symlink())).find_map(|dir| self.checkout_at(dir))
    }

    pub(super) fn checkout_at(&self, root: &Path) -> Option<Rc<Checkout>> {
        let mut known = self.checkouts.borrow_mut();
        if let Some(checkout) = known.iter().find(|it| it.root == root) {
            return Some(checkout.clone());
        }
        let mut repo = Repo::at(root).filter(|_| self.around.consults_git)?;
        repo.deadline = Some(self.deadline);
        known.push(Rc::new(Checkout::new(repo)));
        known.last().cloned()
    }
}

impl Checkout {
    fn new(repo: Repo) -> Self {
        Self {
            repo,
            statuses: Cell::new(0),
            whole_status: OnceCell::new(),
            index: OnceCell::new(),
            marked: OnceCell::new(),
        }
    }

    /// At least what is asked for. After a few questions, one whole status answers all the rest.
    pub fn entries(&self, specs: &Specs, listing: Listing) -> Result<Vec<Entry>> {
        if self.statuses.replace(self.statuses.get() + 1) >= 3 {
            return self.whole_status.get_or_try_init(|| self.status(Listing::Ignored)).cloned();
        }
        self.status_of(&specs.for_git(), listing)
    }

    /// The edits that no status shows, by their whole paths, to files that are marked in these ways.
    pub fn hidden_edits(&self, specs: &Specs, ways: &[Hidden]) -> Result<Vec<PathBuf>> {
        let marked = self.marked.get_or_try_init(|| self.index().marked(self))?.iter();
        index::edited(self, marked.filter(|it| ways.contains(&it.how) && specs.covers(&it.path)))
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::open(self))
    }

    /// What is staged of these entries.
    pub fn staged(&self, entries: &[Entry]) -> Result<Option<AtRisk>> {
        let paths: HashSet<_> =
            entries.iter().filter(|it| it.has_staged_text()).map(|it| &*it.path).collect();
        let files = if paths.is_empty() { Vec::new() } else { self.index().files(self, &paths)? };
        Ok((!files.is_empty()).then(|| AtRisk::Staged { repo: self.root.clone(), files }))
    }

    pub fn tracks(&self, path: &Path) -> bool {
        path.strip_prefix(&self.root).is_ok_and(|path| self.is_in_head(path))
    }

    /// Without starting git, and so not always right.
    pub fn seems_ignored(&self, path: &Path) -> bool {
        self.objects().is_ok_and(|it| {
            it.is_path_ignored(path.strip_prefix(&self.root).unwrap_or(path)).unwrap_or(true)
        })
    }

    /// Whether a file is byte for byte what the last commit has. No process is started for this.
    pub fn holds(&self, file: &Path) -> bool {
        let is_same = || {
            let tree = self.head_tree()?;
            let committed = tree.get_path(file.strip_prefix(&self.root).ok()?).ok()?.id();
            file.symlink_metadata().ok().filter(|it| it.is_file() && it.len() < 4 << 20)?;
            Some(git2::Oid::hash_file(git2::ObjectType::Blob, file).ok()? == committed)
        };
        is_same().unwrap_or(false)
    }

    /// Whether a remote has every commit, and there is no stash.
    pub fn is_all_pushed(&self) -> bool {
        let local =
            self.git(["rev-list", "-1", "--branches", "--glob=refs/stas[h]", "--not", "--remotes"]);
        local.is_ok_and(|commit| commit.is_empty())
    }

    /// Those that are checked out, of the ones that the pathspecs cover.
    pub fn submodules(&self, specs: &Specs) -> Vec<Checkout> {
        let listed = || self.objects().ok()?.submodules().ok();
        let all = self.root.join(".gitmodules").exists().then(listed).flatten().unwrap_or_default();
        let paths = all.iter().map(|it| it.path()).filter(|path| specs.covers(path));
        paths.filter_map(|path| Repo::at(&self.root.join(path))).map(Self::new).collect()
    }
}

/// Pathspecs as the firewall needs them. With none, everything is covered.
pub struct Specs {
    read: Pathspecs,
    /// Some could not be read, so they are taken to cover everything.
    pub is_vague: bool,
}

impl Default for Specs {
    fn default() -> Self {
        Self { read: Pathspecs::of(""), is_vague: false }
    }
}

impl Specs {
    pub fn of_paths<'a>(checkout: &Checkout, paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let paths = paths.into_iter().filter_map(|path| path.strip_prefix(&checkout.root).ok());
        Self { read: paths.collect(), is_vague: false }
    }

    /// As git reads them when it runs in `dir`.
    pub fn of_words(checkout: &Checkout, dir: &Path, words: &[Arg]) -> Self {
        let is_vague = words.iter().any(|word| word.known().is_none());
        match is_vague || words.is_empty() {
            true => Self { is_vague, ..Self::default() },
            false => Self { read: Pathspecs::read(words, dir, &checkout.root), is_vague },
        }
    }

    fn for_git(&self) -> Vec<OsString> {
        let is_everything =
            self.folders().nth(64).is_some() || self.folders().any(|it| it == Path::new(""));
        self.folders().filter(|_| !is_everything).map(git::literal).collect()
    }
}

impl Deref for Specs {
    type Target = Pathspecs;

    fn deref(&self) -> &Pathspecs {
        &self.read
    }
}
