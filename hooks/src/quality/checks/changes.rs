//! Tells whether a project's source has changed, at the cost of one `git status`.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use tenter::files;
use tenter::git::index::Index;
use tenter::git::{self, Listing, Repo};

use super::{Project, tree};

/// More files than this that git overlooks mean a sparse checkout, where a walk is quicker.
const MOST_MARKED: usize = 1000;

/// The source files and markers that may differ from those of some commit. All others are as in
/// that commit, so only these need a look, and committing them changes nothing.
pub struct Changes(BTreeSet<PathBuf>);

impl Changes {
    /// The commit to count from, if git holds the project.
    pub fn origin(project: &Project) -> Option<String> {
        let repo = Repo::at(project.tree())?;
        let is_held = repo.is_in_head(project.root.strip_prefix(&repo.root).ok()?);
        repo.commit("HEAD").filter(|_| is_held)
    }

    /// With no origin, or no answer from git, every file may differ.
    pub fn since(origin: Option<&str>, project: &Project) -> Self {
        let (root, markers) = (&project.root, project.language.markers());
        let places = origin.and_then(|it| places(root, &Repo::at(project.tree())?, it));
        let mut paths = Vec::new();
        for place in places.unwrap_or_else(|| BTreeSet::from([root.clone()])) {
            let Ok(inside) = place.strip_prefix(root) else { continue };
            let is_dir = place.symlink_metadata().is_ok_and(|it| it.is_dir());
            if inside.iter().rev().skip(usize::from(!is_dir)).any(tree::is_foreign) {
                continue;
            }
            match is_dir {
                true => paths.extend(tree::walk(&place).map(|it| it.into_path())),
                false => paths.push(place),
            }
        }
        let counts = |path: &PathBuf| {
            let is_source = || path.strip_prefix(root).is_ok_and(files::is_source);
            project.language.has_file(path) || markers.contains(&files::name(path)) || is_source()
        };
        Self(paths.into_iter().filter(counts).collect())
    }

    /// It differs once one of them has been written to.
    pub fn fingerprint(&self) -> String {
        let hashes = self.0.iter().map(|path| {
            let stamp = path.symlink_metadata().ok().map(|meta| (tree::stamp(&meta), meta.len()));
            BuildHasherDefault::<DefaultHasher>::new().hash_one((path.as_os_str(), stamp))
        });
        hashes.fold(0, u64::wrapping_add).to_string()
    }
}

/// The files and folders for which git cannot vouch that they are as in `origin`.
fn places(root: &Path, repo: &Repo, origin: &str) -> Option<BTreeSet<PathBuf>> {
    let inside = root.strip_prefix(&repo.root).ok()?;
    let specs = Vec::from_iter((root != repo.root).then(|| git::literal(inside)));
    let status = repo.status_of(&specs, Listing::Untracked).ok()?;
    let mut paths: Vec<_> = status.into_iter().map(|it| it.path).collect();
    let head = repo.commit("HEAD")?;
    if head != origin {
        paths.extend(repo.paths(["diff-tree", "-r", "-z", "--name-only", origin, &head]).ok()?);
    }
    // A status sees neither into these nor into submodules.
    let index = Index::open(repo);
    let marked = index.marked(repo).ok().filter(|it| it.len() <= MOST_MARKED)?;
    paths.extend(marked.into_iter().map(|it| it.path));
    paths.extend(index.submodules(repo).ok()?);
    Some(paths.iter().map(|path| repo.root.join(path)).collect())
}
