//! Paths on another machine, or with unknown text in them.

use std::path::Path;

use tenter::dirs::{normalize, resolve};
use tenter::shell::unknown::is_unknown;
use tenter::shell::{is_among, is_known};

use super::files::{ASK_THE_USER, Deed, NAME_IT};
use super::regenerable::{self, Kind};
use super::targets::swept_folder;
use super::zones::{self, Zone, is_account_file};
use super::{Loss, Moment, Weight};

impl Moment<'_> {
    /// Whether a container's path is, on this machine, something that the project ignores and makes again.
    fn is_mounted_output(&self, path: &Path) -> bool {
        let on_host = self.call.mounts.as_ref().and_then(|it| it.on_host(path));
        on_host.map(|it| resolve(&it)).is_some_and(|path| {
            matches!(self.zones.of(&path), Zone::Project(_))
                && self.is_regenerable(&path, false)
                && self.checkout(&path).is_some_and(|it| it.seems_ignored(&path))
                && !self.holds_precious(&path)
                && self.line.calls.iter().all(|it| it.program() != "mv")
        })
    }

    /// A path that cannot be looked at is judged by what is known of its name.
    pub(super) fn unseen(&self, path: &Path, is_sweep: bool, deed: Deed) -> Option<Loss> {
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
                && self.is_regenerable(&resolve(folder), false)
            || self.is_mounted_output(folder);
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
}
