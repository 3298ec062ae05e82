//! The folders of this machine that a new container sees.

use std::path::{Path, PathBuf};

use super::{Call, Flags, is_among, is_known};
use crate::dirs::normalize;

/// Each place in the container, with the folder that is there. A volume is no folder.
#[derive(Debug)]
pub struct Mounts(Vec<(PathBuf, Option<PathBuf>)>);

impl Mounts {
    /// Those of a `docker run`. `None` if it may have others, or run on another machine.
    pub(super) fn of(call: &Call, flags: &Flags) -> Option<Self> {
        let is_elsewhere = flags.has("-H --host -c --context -r --remote --url --connection")
            || call.env.iter().any(|(name, _)| name.ends_with("_HOST") || name == "DOCKER_CONTEXT");
        if !call.is_local() || is_elsewhere || flags.has("--volumes-from") {
            return None;
        }
        let mount = |source: Option<&str>, place: &str| {
            let folder = source.filter(|it| it.starts_with(['/', '.'])).map(|it| call.path(it));
            (is_known(place) && source.is_none_or(is_known))
                .then(|| (normalize(place.as_ref()), folder))
        };
        let short = flags.values("-v --volume").map(|it| match it.split_once(':') {
            Some((source, rest)) => mount(Some(source), rest.split(':').next()?),
            None => mount(None, it),
        });
        let long = flags.values("--mount").map(|it| {
            let fields = it.split(',').filter_map(|field| field.split_once('='));
            let field = |names| Some(fields.clone().find(|(name, _)| is_among(names, name))?.1);
            mount(field("source src"), field("target destination dst")?)
        });
        short.chain(long).collect::<Option<_>>().map(Self)
    }

    /// Where on this machine a path of the container lies, if all that is under it lies there too.
    pub fn on_host(&self, path: &Path) -> Option<PathBuf> {
        let around = self.0.iter().filter(|(place, _)| path.starts_with(place));
        let (place, folder) = around.max_by_key(|(place, _)| place.as_os_str().len())?;
        let holds_another = self.0.iter().any(|(it, _)| it != place && it.starts_with(path));
        let rest = path.strip_prefix(place).ok().filter(|_| !holds_another)?;
        Some(folder.as_ref()?.iter().chain(rest).collect())
    }
}
