//! What wrecks a system without deleting anything: moving its parts, or changing who may use them.

use std::path::PathBuf;

use tenter::shell::Arg;

use super::targets::{Target, swept_folder};
use super::zones::{Zone, is_account_file};
use super::{Loss, Moment, Weight, regenerable};

impl Moment<'_> {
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
}
