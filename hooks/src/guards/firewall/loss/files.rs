//! Deleting, overwriting and moving files, judged by where they are.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tenter::dirs::{normalize, resolve};
use tenter::git::Repo;
use tenter::shell::unknown::is_unknown;
use tenter::shell::{Arg, is_among, is_known};

use super::history::Past;
use super::regenerable::{self, Kind};
use super::targets::{Target, swept_folder};
use super::zones::{self, Zone};
use super::{Loss, Moment, Weight};

const ASK_THE_USER: &str = "Move it aside under another name, or leave this to the user.";
const NAME_IT: &str = "Print the paths first, then name the ones you mean.";

/// What is done to a path.
#[derive(Clone, Copy, PartialEq)]
enum Deed {
    Overwrite,
    Delete,
    DeleteTree,
}

impl Deed {
    fn verb(self) -> &'static str {
        if self == Self::Overwrite { "overwrites" } else { "deletes" }
    }
}

impl Moment<'_> {
    pub(super) fn delete(&self, words: &[Arg], recursive: bool) -> Result<Vec<Loss>> {
        self.lose(words, if recursive { Deed::DeleteTree } else { Deed::Delete })
    }

    pub(super) fn overwrite(&self, word: &Arg) -> Result<Vec<Loss>> {
        self.lose(std::slice::from_ref(word), Deed::Overwrite)
    }

    fn lose(&self, words: &[Arg], deed: Deed) -> Result<Vec<Loss>> {
        let (mut losses, mut named, mut swept) = (Vec::new(), Vec::new(), Vec::new());
        for word in words {
            self.is_in_time()?;
            for target in self.targets(word)? {
                match target {
                    // Writing goes through a link.
                    Target::Named(path) if deed == Deed::Overwrite => named.push(resolve(&path)),
                    Target::Named(path) => named.push(path),
                    Target::Swept { folder, found, is_all } => {
                        match self.sweep(&folder, is_all, deed) {
                            Some(loss) => losses.push(loss),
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
        if deed != Deed::Overwrite {
            swept.extend(
                self.moved_into(|to| named.iter().chain(&swept).any(|it| to.starts_with(it))),
            );
        }
        for (paths, is_named) in [(named, true), (swept, false)] {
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

    /// Where the things were that earlier calls have moved to such a place.
    pub(super) fn moved_into(&self, is_doomed: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let moved = self.past().filter_map(|(past, _)| match past {
            Past::Moved { from, to } if is_doomed(to) => Some(from.clone()),
            _ => None,
        });
        moved.collect()
    }

    fn by_place(&self, path: &Path, deed: Deed) -> Judged {
        let (verb, shown) = (deed.verb(), || self.show(path));
        let meta = path.symlink_metadata();
        let is_absent = meta.as_ref().is_err_and(|it| it.kind() != ErrorKind::PermissionDenied);
        let is_dir = meta.as_ref().is_ok_and(|it| it.is_dir());
        let was_moved = || {
            self.past().any(|(past, _)| matches!(past, Past::Moved { from, .. } if from == path))
        };
        let zone = self.zones.of(path);
        match zone {
            Zone::Temp => return Judged::Safe("is temporary"),
            Zone::Cache => return Judged::Safe("is a tool's cache"),
            _ if zones::is_disk(path) => {}
            _ if is_dir && deed != Deed::DeleteTree && !was_moved() => {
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
            _ if self.has_copy(path) => Judged::Safe("was copied first"),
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
        if is_absent
            && (matches!(self.zones.of(path), Zone::Project(_))
                || self.is_made_on_line(top)
                || deed != Deed::DeleteTree)
        {
            Judged::Safe("is not there")
        } else if zones::holds_history(part)
            && !(is_nested && self.checkout(top).is_some_and(|it| it.is_all_pushed()))
        {
            Judged::Lost(
                self.vital(deed.verb(), path, "the history of a repository").of([path.into()]),
            )
        } else if part.starts_with("modules")
            || part.starts_with("refs/heads") && path.extension().is_none_or(|it| it != "lock")
        {
            let what = format!(
                "{} {}, which may hold commits that are nowhere else",
                deed.verb(),
                self.show(path)
            );
            Judged::Lost(Loss::new(Weight::Grave, what).instead(ASK_THE_USER).of([path.into()]))
        } else {
            Judged::Safe("holds no history of its own")
        }
    }

    fn vital(&self, verb: &str, path: &Path, what: &str) -> Loss {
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

    /// A path that cannot be looked at is judged by what is known of its name.
    fn unseen(&self, path: &Path, is_sweep: bool, deed: Deed) -> Option<Loss> {
        let (folder, is_all) = swept_folder(path);
        let is_whole = folder == path || is_all;
        let text = path.to_string_lossy();
        let zone = match self.call.is_local() {
            true if folder.has_root() => self.zones.of(&resolve(folder).join("any")),
            _ => self.zones.of_remote(if is_whole { folder } else { path }),
        };
        // With its variable empty, `$DIR/*` or `$PREFIX/usr` starts at the root.
        let if_empty = normalize(text.replace(is_unknown, "").as_ref());
        let (top, takes_all) = swept_folder(&if_empty);
        let may_be_vital = text.starts_with(is_unknown)
            && (takes_all || top == if_empty && top.parent().is_some())
            && matches!(self.zones.of_remote(top), Zone::Vital(_))
            && !is_among("bin lib run", tenter::files::name(top));

        let is_litter = regenerable::kind(tenter::files::name(path)) == Some(Kind::Litter);
        let is_spare = matches!(zone, Zone::Temp | Zone::Cache)
            || regenerable::is_always(self.below_home(path))
            || is_litter && deed != Deed::DeleteTree
            || self.call.is_local()
                && matches!(zone, Zone::Project(_))
                && self.is_regenerable(&resolve(folder), false);
        let is_broad = deed == Deed::DeleteTree || is_sweep && deed == Deed::Delete;
        let is_dear =
            !self.call.is_local() && (regenerable::is_precious(path) || is_account_file(path));
        let verb = deed.verb();
        match zone {
            _ if zones::is_disk(path) => Some(self.vital(verb, path, "a disk")),
            Zone::Vital(what) if is_whole && is_broad => {
                Some(self.vital(if is_all { "empties" } else { verb }, folder, what))
            }
            _ if is_spare || !is_broad && !is_dear => None,
            // Scripts are full of variables that only their callers know, and were written with care.
            _ if self.call.is_from_disk && !is_known(&text) && !may_be_vital => None,
            _ if self.call.is_local() => {
                let what = format!("{verb} {text}, and there is no telling from here what that is");
                Some(Loss::new(Weight::Grave, what).instead(NAME_IT))
            }
            _ => Some(
                Loss::new(
                    Weight::Grave,
                    format!("{verb} {} where nothing can vouch for it", self.show(path)),
                )
                .instead(ASK_THE_USER),
            ),
        }
    }

    /// Moving loses nothing, but a system does not work with its parts elsewhere.
    pub(super) fn displace(&self, word: &Arg) -> Vec<Loss> {
        let vital = |(path, is_all): (PathBuf, bool)| match self.zones.of_remote(&path) {
            Zone::Vital(what) => {
                Some(self.vital(if is_all { "empties" } else { "moves" }, &path, what))
            }
            _ => None,
        };
        let whole = self.whole(word);
        let file =
            whole.iter().map(|(path, _)| path).filter(|it| self.call.is_local() && it.is_file());
        self.touched.borrow_mut().extend(file.cloned());
        Vec::from_iter(whole.and_then(vital))
    }

    pub(super) fn set_access(&self, words: &[Arg], recursive: bool) -> Vec<Loss> {
        const SYSTEM_TREES: &[&str] = &[
            "/etc",
            "/bin",
            "/sbin",
            "/lib",
            "/boot",
            "/usr/bin",
            "/usr/sbin",
            "/usr/lib",
            "/var/lib",
            "/System",
        ];
        let loss = |(path, _): (PathBuf, bool)| match self.zones.of_remote(&path) {
            Zone::Vital(what) if recursive || path.iter().count() <= 2 => {
                Some(self.vital("changes access throughout", &path, what))
            }
            Zone::Outside
                if is_account_file(&path) && path.starts_with("/etc")
                    || recursive
                        && SYSTEM_TREES.iter().any(|it| path.starts_with(it))
                        && !regenerable::is_always(&path) =>
            {
                Some(Loss::new(
                    Weight::Grave,
                    format!("changes access to {}, on which the system depends", self.show(&path)),
                ))
            }
            _ => None,
        };
        words.iter().filter_map(|word| self.whole(word)).filter_map(loss).collect()
    }

    /// The path that a word names, or the folder that it takes everything in.
    fn whole(&self, word: &Arg) -> Option<(PathBuf, bool)> {
        match self.targets(word).ok()?.pop()? {
            Target::Named(path) => Some((path, false)),
            Target::Swept { folder, is_all, .. } => is_all.then_some((folder, true)),
            Target::Searched(folder) => Some((folder, true)),
            Target::Unseen { path, .. } => {
                let (folder, is_all) = swept_folder(&path);
                (is_all || folder == path).then(|| (folder.into(), is_all))
            }
        }
    }

    pub(super) fn statement(&self, phrase: &str, file: Option<&Arg>) -> Vec<Loss> {
        let path = file.map(|file| resolve(&self.call.path(file))).filter(|_| self.call.is_local());
        if let Some(path) = path.as_ref().filter(|path| self.zones.of(path) == Zone::Temp) {
            self.prove(path, "is temporary");
            return Vec::new();
        }
        vec![Loss::new(Weight::Grave, phrase.into()).of(path.filter(|path| path.is_file()))]
    }

    pub(super) fn is_made_on_line(&self, path: &Path) -> bool {
        self.past().any(|(past, _)| matches!(past, Past::Made(made) if path.starts_with(made) && !made.exists()))
    }

    /// Whether an earlier call has put the path's content somewhere that is still there.
    pub(super) fn has_copy(&self, path: &Path) -> bool {
        self.past().any(|(past, is_sure)| match past {
            Past::Copied { from, to } | Past::Moved { from, to } => {
                is_sure && path.starts_with(from) && !self.is_taken_too(to)
            }
            _ => false,
        })
    }

    fn is_taken_too(&self, copy: &Path) -> bool {
        use tenter::shell::effects::{self, Effect};
        self.line.calls[..=self.index].iter().filter(|call| call.is_local()).any(|call| {
            let cleans = call.program() == "git" && call.args.iter().any(|it| it.as_str() == "clean");
            let deletes = |effect| matches!(effect, Effect::Delete { path, .. } if copy.starts_with(resolve(swept_folder(&call.path(&path)).0)));
            cleans && copy.starts_with(resolve(&call.dir)) || effects::of(call).into_iter().any(deletes)
        })
    }

    /// The home folder's own path says nothing about what is in it.
    fn below_home<'p>(&self, path: &'p Path) -> &'p Path {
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

/// A file without which nobody logs in, or not as before.
fn is_account_file(path: &Path) -> bool {
    let name = tenter::files::name(path);
    path.starts_with("/etc") && is_among("passwd shadow group sudoers fstab sshd_config", name)
        || is_among(".bashrc .zshrc .profile .bash_profile", name)
}
