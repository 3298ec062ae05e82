//! Deleting, overwriting and moving files, judged by where they are.

use std::io::ErrorKind;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use tenter::dirs::resolve;
use tenter::git::Repo;
use tenter::shell::{Arg, is_among, is_known};

use super::checkout::Checkout;
use super::regenerable;
use super::targets::Target;
use super::zones::{self, Zone};
use super::{Loss, Moment, Weight};

pub const ASK_THE_USER: &str = "Move it aside under another name, or leave this to the user.";
pub const NAME_IT: &str = "Print the paths first, then name the ones you mean.";

/// What is done to a path.
#[derive(Clone, Copy, PartialEq)]
pub enum Deed {
    Overwrite,
    Delete,
    DeleteTree,
}

impl Deed {
    pub fn verb(self) -> &'static str {
        if self == Self::Overwrite { "overwrites" } else { "deletes" }
    }
}

impl Moment<'_> {
    pub(super) fn delete(&self, words: &[Arg], recursive: bool) -> Result<Vec<Loss>> {
        self.lose(words, if recursive { Deed::DeleteTree } else { Deed::Delete })
    }

    pub(super) fn overwrite(&self, words: &[Arg]) -> Result<Vec<Loss>> {
        self.lose(words, Deed::Overwrite)
    }

    pub(super) fn statement(&self, phrase: &str, file: Option<&Arg>) -> Vec<Loss> {
        let path = file.map(|file| resolve(&self.call.path(file))).filter(|_| self.call.is_local());
        let is_set_up = || {
            (self.call.words() + &self.line.text(&self.call.input))
                .to_lowercase()
                .contains("create table")
        };
        match &path {
            Some(path) if self.zones.of(path) == Zone::Temp => self.prove(path, "is temporary"),
            Some(path) if is_known(&path.to_string_lossy()) && !path.exists() && is_set_up() => {
                self.prove(path, "is only now being made")
            }
            _ => {
                return vec![
                    Loss::new(Weight::Grave, phrase.into()).of(path.filter(|path| path.is_file())),
                ];
            }
        }
        Vec::new()
    }

    fn lose(&self, words: &[Arg], deed: Deed) -> Result<Vec<Loss>> {
        let (mut losses, mut named, mut swept) = (Vec::new(), Vec::new(), Vec::new());
        for word in words {
            self.is_in_time()?;
            for target in self.targets(word)? {
                match target {
                    // Writing goes through a link.
                    Target::Named(path) if deed == Deed::Overwrite => named.push(resolve(&path)),
                    // A pattern found it, as for a loop's variable.
                    Target::Named(path) if word.is_glob => swept.push(path),
                    Target::Named(path) => named.push(path),
                    Target::Swept { folder, found, is_all } => {
                        match self.sweep(&folder, is_all, deed) {
                            Some(loss) => losses.push(loss),
                            None if self.is_moved_there(&folder) => swept.push(folder),
                            None => swept.extend(found),
                        }
                    }
                    Target::Searched(folder) => losses.push(self.search_afield(&folder, deed)),
                    Target::Unseen { path, is_sweep } => {
                        losses.extend(self.unseen(&path, is_sweep, deed))
                    }
                }
            }
        }
        let origins = self.origins(&[&named[..], &swept].concat());
        // What has been moved is judged where it still is, and a folder there goes whole.
        let is_by_name = swept.is_empty() && deed != Deed::DeleteTree;
        let groups = [
            (named, true, deed),
            (swept, false, deed),
            (origins, is_by_name, if is_by_name { deed } else { Deed::DeleteTree }),
        ];
        for (paths, is_named, deed) in groups {
            let mut in_project = Vec::new();
            for path in paths {
                self.is_in_time()?;
                match self.by_place(&path, deed) {
                    Judged::Safe(proof) => self.prove(&path, proof),
                    Judged::Lost(loss) => losses.push(loss),
                    Judged::ByContent => in_project.push(path),
                }
            }
            losses.extend(self.by_content(&in_project, deed.verb(), is_named)?);
        }
        Ok(losses)
    }

    fn by_place(&self, path: &Path, deed: Deed) -> Judged {
        let (verb, shown) = (deed.verb(), || self.show(path));
        let meta = path.symlink_metadata();
        let is_absent = meta.as_ref().is_err_and(|it| it.kind() != ErrorKind::PermissionDenied);
        let is_dir = meta.as_ref().is_ok_and(|it| it.is_dir());
        let is_copied = || {
            let mut paths = vec![path.into()];
            self.drop_copied(&mut paths);
            paths.is_empty()
        };
        let zone = self.zones.of(path);
        match zone {
            Zone::Temp => return Judged::Safe("is temporary"),
            Zone::Cache => return Judged::Safe("is a tool's cache"),
            _ if zones::is_disk(path) => {}
            _ if is_dir && deed != Deed::DeleteTree => {
                return Judged::Safe("is a folder, which this leaves");
            }
            _ => {}
        }
        if let Some(part) = zones::within_git_folder(path) {
            return self.in_git_folder(path, part, deed, is_absent);
        }
        let grave = |what: &str| {
            Loss::new(Weight::Grave, format!("{verb} {}, {what}", shown())).instead(ASK_THE_USER)
        };
        match zone {
            Zone::Vital(_)
                if self.zones.is_project(path)
                    && self.checkout_at(path).is_some_and(|it| it.is_linked_worktree()) =>
            {
                Judged::ByContent
            }
            Zone::Vital(what) if !is_absent || deed == Deed::DeleteTree || zones::is_disk(path) => {
                let is_project = self.zones.is_project(path);
                Judged::Lost(self.vital(verb, path, what).of(is_project.then(|| path.into())))
            }
            Zone::TempRoot => Judged::Lost(grave("which other programs use too")),
            Zone::Project(_)
                if is_absent && deed == Deed::DeleteTree && self.may_have_held_work(path) =>
            {
                Judged::Lost(grave("which may have held work that was not committed"))
            }
            Zone::Project(_) if is_absent => Judged::Safe("is not there"),
            Zone::Project(_) => Judged::ByContent,
            _ if regenerable::is_always(self.below_home(path)) => Judged::Safe("can be made again"),
            _ if is_absent && (deed != Deed::DeleteTree || self.is_made_on_line(path)) => {
                Judged::Safe("is not there")
            }
            _ if is_dir && regenerable::is_tagged(path) => Judged::Safe("is a tool's cache"),
            _ if is_dir && (self.around.made)(path) => Judged::ByContent,
            // With no project of its own, a session has each repository for one.
            _ if self.zones.has_no_project()
                && self
                    .checkout(path)
                    .is_some_and(|it| it.root != path && !self.zones.is_home(&it.root)) =>
            {
                Judged::ByContent
            }
            _ if is_dir && Repo::at(path).is_some_and(|it| !it.is_linked_worktree()) => {
                Judged::Lost(self.vital(verb, path, "a whole repository").of([path.into()]))
            }
            _ if is_absent || is_dir => {
                Judged::Lost(grave("which is outside the project").of([path.into()]))
            }
            _ if meta.is_ok_and(|it| !it.is_file() || it.len() == 0) => {
                Judged::Safe("holds nothing")
            }
            _ if is_replaceable(path) => Judged::Safe("can be made again"),
            _ if self.checkout(path).is_some() => Judged::ByContent,
            _ if is_copied() => Judged::Safe("was copied first"),
            _ => Judged::Lost(grave("which is outside the project").of([path.into()])),
        }
    }

    /// For a line that has run, a folder's absence proves nothing.
    fn may_have_held_work(&self, path: &Path) -> bool {
        self.around.is_past && !self.is_regenerable(path, false) && !self.is_made_on_line(path)
    }

    fn in_git_folder(&self, path: &Path, part: &Path, deed: Deed, is_absent: bool) -> Judged {
        let top = path.ancestors().nth(part.iter().count() + 1).unwrap_or(path);
        let is_nested = matches!(self.zones.of(top), Zone::Project(_));
        let is_spare =
            |it: Rc<Checkout>| (is_nested || it.commit("HEAD").is_none()) && it.is_all_pushed();
        let is_among_parts = |parts: &[&str]| {
            parts.iter().any(|it| part.starts_with(it))
                && path.extension().is_none_or(|it| it != "lock")
        };
        let lost = |weight, what| {
            Judged::Lost(
                Loss::new(weight, format!("{} {}, {what}", deed.verb(), self.show(path)))
                    .of([path.into()]),
            )
        };
        if is_absent
            && (matches!(self.zones.of(path), Zone::Project(_))
                || self.is_made_on_line(top)
                || deed != Deed::DeleteTree)
        {
            Judged::Safe("is not there")
        } else if zones::holds_history(part) && !self.checkout(top).is_some_and(is_spare) {
            lost(Weight::Vital, "the history of a repository")
        } else if is_among_parts(&["modules", "refs/heads", "lfs"]) {
            lost(Weight::Grave, "which may hold work that is nowhere else")
        } else if is_among_parts(&["config", "hooks", "info", "index"]) {
            lost(Weight::Ordinary, "which no remote has")
        } else {
            Judged::Safe("holds no history of its own")
        }
    }

    pub(super) fn vital(&self, verb: &str, path: &Path, what: &str) -> Loss {
        Loss::new(Weight::Vital, format!("{verb} {}, {what}", self.show(path)))
    }

    /// A loss that a pattern's folder settles, whatever the pattern finds in it.
    fn sweep(&self, folder: &Path, is_all: bool, deed: Deed) -> Option<Loss> {
        let is_project = matches!(self.zones.of(&folder.join("any")), Zone::Project(_));
        match self.zones.of(folder) {
            _ if is_project || deed != Deed::DeleteTree => None,
            Zone::Vital(what) if is_all => Some(self.vital("empties", folder, what)),
            Zone::TempRoot if is_all => Some(self.search_afield(folder, deed)),
            Zone::Outside
                if !regenerable::is_always(self.below_home(folder))
                    && !self.is_made_on_line(folder)
                    && (is_all || !folder.exists()) =>
            {
                Some(self.search_afield(folder, deed))
            }
            _ => None,
        }
    }

    fn search_afield(&self, folder: &Path, deed: Deed) -> Loss {
        let what = format!(
            "{} whatever it finds in {}, which is outside the project",
            deed.verb(),
            self.show(folder)
        );
        Loss::new(Weight::Grave, what).instead(NAME_IT)
    }

    /// The home folder's own path says nothing about what is in it.
    pub(super) fn below_home<'p>(&self, path: &'p Path) -> &'p Path {
        self.zones.dirs.home.as_ref().and_then(|home| path.strip_prefix(home).ok()).unwrap_or(path)
    }
}

enum Judged {
    Safe(&'static str),
    Lost(Loss),
    /// It depends on what git has of it.
    ByContent,
}

/// A log, a lock or an installed program.
fn is_replaceable(path: &Path) -> bool {
    const FOLDERS: &[&str] = &[
        "/var/log",
        "/run",
        "/var/run",
        "/var/lock",
        "/proc",
        "/sys",
        "/usr/local/bin",
        "/etc/apt/sources.list.d",
        "/etc/apt/keyrings",
        "/usr/share/keyrings",
    ];
    let name = tenter::files::name(path);
    is_among("log pid lock tmp swp", name.rsplit('.').next().unwrap_or(name))
        || FOLDERS.iter().any(|folder| path.starts_with(folder))
        || path.parent().is_some_and(|it| {
            [".local/bin", ".cargo/bin", "go/bin"].iter().any(|bin| it.ends_with(bin))
        })
}
