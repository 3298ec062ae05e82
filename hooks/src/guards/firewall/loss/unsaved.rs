//! The files under a path that neither git nor a tool could give back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tenter::files;
use tenter::git::index::Hidden;
use tenter::git::{Entry, Listing};
use walkdir::WalkDir;

use super::checkout::{Checkout, Specs};
use super::regenerable::{self, Kind};
use super::zones::Zone;
use super::{Loss, Moment, Weight};

impl Moment<'_> {
    /// The loss of paths that exist, in the project or in another repository.
    pub(super) fn by_content(
        &self,
        paths: &[PathBuf],
        verb: &str,
        is_named: bool,
    ) -> Result<Vec<Loss>> {
        let (mut ordinary, mut doubtful) = (Vec::new(), Vec::new());
        for path in paths {
            let is_dir = path.symlink_metadata().is_ok_and(|it| it.is_dir());
            let is_everyday = is_named && matches!(self.zones.of(path), Zone::Project(_));
            if self.is_regenerable(path, false) && !self.holds_precious(path) {
                self.prove(path, "can be made again");
                // Where git does not ignore it, only its name says so.
                let is_doubtful = !regenerable::is_always(self.below_home(path))
                    && self.checkout(path).is_some_and(|it| !it.seems_ignored(path));
                self.precautions.borrow_mut().extend(is_doubtful.then(|| path.clone()));
                continue;
            }
            self.touched.borrow_mut().push(path.clone());
            if !is_dir && paths.len() < 32 && self.checkout(path).is_some_and(|it| it.holds(path)) {
                self.prove(path, "is committed");
            } else if !is_everyday || is_dir && !(self.around.made)(path) || self.is_precious(path)
            {
                doubtful.push(path.clone());
            } else if is_dir || path.metadata().is_ok_and(|it| it.len() > 1 << 20) {
                let (dear, plain): (Vec<_>, _) = self
                    .unsaved(std::slice::from_ref(path))?
                    .into_iter()
                    .partition(|it| self.is_precious(it));
                doubtful.extend(dear);
                ordinary.extend::<Vec<_>>(plain);
            } else {
                // Copying a small file costs less than asking git whether that is needed.
                ordinary.push(path.clone());
            }
        }
        let grave = self.unsaved(&doubtful)?;
        if grave.is_empty() {
            doubtful.iter().for_each(|path| self.prove(path, "holds nothing that is not saved"));
        }
        let loss = |(weight, paths): (Weight, Vec<PathBuf>)| {
            let what = format!("{verb} work that is not committed: {}", self.show_some(&paths));
            let instead = paths
                .iter()
                .any(|it| self.is_precious(it))
                .then_some("Copy it aside first, or leave this to the user.");
            (!paths.is_empty()).then(|| Loss { instead, ..Loss::new(weight, what).of(paths) })
        };
        Ok([(Weight::Grave, grave), (Weight::Ordinary, ordinary)]
            .into_iter()
            .filter_map(loss)
            .collect())
    }

    pub(super) fn unsaved(&self, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let (mut lost, mut by_checkout) = (Vec::new(), BTreeMap::new());
        for path in paths {
            match self.checkout(path) {
                Some(checkout) if checkout.root == *path => {
                    lost.extend(self.unsaved_in_whole(&checkout)?)
                }
                Some(checkout) => by_checkout
                    .entry(checkout.root.clone())
                    .or_insert((checkout, Vec::new()))
                    .1
                    .push(path),
                None => lost.extend(self.files_under(path, false)?),
            }
        }
        for (checkout, paths) in by_checkout.into_values() {
            let specs = Specs::of_paths(&checkout, paths);
            lost.extend(
                self.unsaved_among(&checkout, self.changes(&checkout, &specs, Listing::Ignored)?)?,
            );
            lost.extend(checkout.hidden_edits(&specs, Hidden::ALL)?);
            for submodule in checkout.submodules(&specs) {
                lost.extend(self.unsaved_in_whole(&submodule)?);
            }
        }
        self.drop_copied(&mut lost);
        Ok(lost)
    }

    /// A work tree, with its history if that lies inside it.
    pub(super) fn unsaved_in_whole(&self, checkout: &Checkout) -> Result<Vec<PathBuf>> {
        let mut lost = self.unsaved_among(
            checkout,
            self.changes(checkout, &Specs::default(), Listing::Ignored)?,
        )?;
        lost.extend(checkout.hidden_edits(&Specs::default(), Hidden::ALL)?);
        if checkout.common_dir.starts_with(&checkout.root) && !checkout.is_all_pushed() {
            lost.push(checkout.common_dir.clone());
        }
        Ok(lost)
    }

    pub(super) fn unsaved_among(
        &self,
        checkout: &Checkout,
        entries: Vec<Entry>,
    ) -> Result<Vec<PathBuf>> {
        let mut lost = Vec::new();
        for entry in entries {
            let path = checkout.root.join(&entry.path);
            if !entry.is_untracked() && !entry.is_ignored() {
                lost.extend((entry.has_staged_text() || entry.has_unstaged_text()).then_some(path));
            } else if !self.is_regenerable(&path, entry.is_ignored()) || self.holds_precious(&path)
            {
                lost.extend(self.files_under(&path, entry.is_ignored())?);
            }
        }
        Ok(lost)
    }

    /// Every file under a path that git does not track, but for what can be made again.
    fn files_under(&self, path: &Path, is_ignored: bool) -> Result<Vec<PathBuf>> {
        let (mut files, mut walk) = (
            Vec::new(),
            WalkDir::new(path).follow_root_links(false).sort_by_file_name().into_iter(),
        );
        while let Some(entry) = walk.next() {
            self.is_in_time()?;
            let entry = entry?;
            let is_dir = entry.file_type().is_dir();
            let nested = is_dir.then(|| self.checkout_at(entry.path())).flatten();
            let is_spare =
                self.is_regenerable(entry.path(), is_ignored) && !self.holds_precious(entry.path());
            match nested {
                Some(nested) if !is_spare => files.extend(self.unsaved_in_whole(&nested)?),
                _ if is_spare => {}
                _ if is_dir => continue,
                _ => files.push(entry.into_path()),
            }
            if is_dir {
                walk.skip_current_dir();
            }
        }
        Ok(files)
    }

    /// `is_ignored` is what git is known to think of the path.
    pub(super) fn is_regenerable(&self, path: &Path, is_ignored: bool) -> bool {
        let settings = self.around.settings;
        let root = match self.zones.of(path) {
            Zone::Project(root) => root.into(),
            _ => self.checkout(path).map_or_else(|| path.into(), |it| it.root.clone()),
        };
        let is_database = regenerable::is_database(path)
            && path.ancestors().any(regenerable::is_scratch)
            && !regenerable::is_always(self.below_home(path));
        if is_database || files::matches_from(&root, &settings.precious, path) {
            return false;
        }
        // A repository above the project, as for dotfiles, may well ignore everything.
        let is_ignored =
            is_ignored && self.checkout(path).is_some_and(|it| it.root.starts_with(&root));
        let is_tracked = |it: &Path| self.checkout(it).is_some_and(|checkout| checkout.tracks(it));
        let is_top =
            |it: &Path| it.parent().is_some_and(|up| up == root || regenerable::is_package(up));
        let is_output = |part: &Path| match regenerable::kind(files::name(part)) {
            Some(Kind::Always) => true,
            Some(Kind::Litter) => part == path && !path.is_dir() && !is_tracked(part),
            Some(Kind::Usually) => is_ignored || is_top(part) && !is_tracked(part),
            Some(Kind::IfIgnored) => {
                is_ignored
                    && !is_tracked(part)
                    && !regenerable::is_precious(path)
                    && (part.is_dir() || is_beside_source(part))
            }
            None => false,
        };
        let mut parts = path.ancestors().take_while(|it| *it != root);
        parts.any(is_output)
            || path.is_dir() && regenerable::is_tagged(path) && !is_tracked(path)
            || files::matches_from(&root, &settings.disposable, path) && !is_tracked(path)
    }

    fn is_precious(&self, path: &Path) -> bool {
        let root = self.zones.dirs.project();
        regenerable::is_precious(path)
            || files::matches_from(root, &self.around.settings.precious, path)
    }

    /// Whether a folder that can be made again must still be looked through.
    pub(super) fn holds_precious(&self, path: &Path) -> bool {
        let has_database = || {
            std::fs::read_dir(path)
                .into_iter()
                .flatten()
                .flatten()
                .any(|it| regenerable::is_database(&it.path()))
        };
        !self.around.settings.precious.is_empty() && path.is_dir()
            || regenerable::is_scratch(path) && has_database()
    }
}

/// An ignored script or style sheet may be somebody's local settings, unless its source lies beside it.
fn is_beside_source(file: &Path) -> bool {
    !matches!(&*files::extension(file), "js" | "mjs" | "cjs" | "css")
        || ["ts", "tsx", "mts", "scss", "sass", "less"]
            .iter()
            .any(|source| file.with_extension(source).exists())
}
