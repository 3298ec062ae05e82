//! A repository as the firewall asks about it, with its answers kept for the rest of the line.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use once_cell::unsync::OnceCell;
use tenter::dirs::normalize;
use tenter::git::{Entry, Listing, Repo, git2};
use tenter::shell::{Arg, glob};

use super::Scene;

pub struct Checkout {
    repo: Repo,
    statuses: Cell<usize>,
    whole_status: OnceCell<Vec<Entry>>,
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
        Self { repo, statuses: Cell::new(0), whole_status: OnceCell::new() }
    }

    /// At least what is asked for. After a few questions, one whole status answers all the rest.
    pub fn entries(&self, specs: &Specs, listing: Listing) -> Result<Vec<Entry>> {
        if self.statuses.replace(self.statuses.get() + 1) >= 3 {
            return self.whole_status.get_or_try_init(|| self.status(Listing::Ignored)).cloned();
        }
        self.status_of(&specs.for_git(), listing)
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
            let tree = self.objects().ok()?.head().ok()?.peel_to_tree().ok()?;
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

/// Pathspecs, from the top of a work tree. With none, everything is covered.
#[derive(Default)]
pub struct Specs {
    paths: BTreeSet<PathBuf>,
    patterns: Vec<String>,
    excluded: Vec<String>,
    /// Some could not be read, so they are taken to cover everything.
    pub is_vague: bool,
}

impl Specs {
    pub fn of_paths<'a>(checkout: &Checkout, paths: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let paths = paths.into_iter().filter_map(|path| path.strip_prefix(&checkout.root).ok());
        Self { paths: paths.map(PathBuf::from).collect(), ..Self::default() }
    }

    /// As git reads them when it runs in `dir`.
    pub fn of_words(checkout: &Checkout, dir: &Path, words: &[Arg]) -> Self {
        let mut specs = Self::default();
        for word in words {
            let without = |magic: &[&str]| magic.iter().find_map(|it| word.strip_prefix(it));
            let excluded = without(&[":!", ":^", ":(exclude)"]);
            let path = match without(&[":/", ":(top)"]) {
                Some(rest) => checkout.root.join(rest),
                None => dir.join(excluded.unwrap_or(word)),
            };
            let is_magic = word.starts_with(":(") && excluded.is_none();
            match checkout
                .relative(&normalize(&path))
                .filter(|_| word.known().is_some() && !is_magic)
            {
                None => specs.is_vague = true,
                Some(path) if excluded.is_some() => {
                    specs.excluded.push(path.to_string_lossy().into())
                }
                Some(path) => {
                    specs
                        .patterns
                        .extend(glob::is_pattern(word).then(|| path.to_string_lossy().into()));
                    specs.paths.insert(path);
                }
            }
        }
        specs
    }

    fn is_everything(&self) -> bool {
        self.is_vague || self.paths.is_empty() || self.paths.contains(Path::new(""))
    }

    pub fn covers(&self, path: &Path) -> bool {
        let is_matched = |patterns: &[String]| {
            patterns.iter().any(|pattern| {
                path.ancestors().any(|it| glob::matches(pattern, &it.to_string_lossy()))
            })
        };
        let is_named = path.ancestors().any(|it| self.paths.contains(it));
        (self.is_everything() || is_named || is_matched(&self.patterns))
            && !is_matched(&self.excluded)
    }

    /// Those of its paths that lie inside a folder.
    pub fn inside<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        self.paths.range(folder.to_path_buf()..).take_while(move |it| it.starts_with(folder))
    }

    fn for_git(&self) -> Vec<OsString> {
        if self.is_everything() || self.paths.len() > 64 {
            return Vec::new();
        }
        let literal =
            |path: &PathBuf| OsString::from_iter([":(literal)".as_ref(), path.as_os_str()]);
        self.paths.iter().map(literal).chain(self.patterns.iter().map(Into::into)).collect()
    }
}
