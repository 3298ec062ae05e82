//! From a word that names files to the paths themselves.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tenter::dirs::{normalize, resolve, resolve_parent};
use tenter::shell::unknown::{SOME_NAME, is_unknown};
use tenter::shell::{Arg, glob, is_known};

use super::Moment;

pub enum Target {
    /// A path on this machine, with the links above it resolved.
    Named(PathBuf),
    /// What a pattern or a search finds in a folder. `is_all` where it takes whatever is there.
    Swept { folder: PathBuf, found: Vec<PathBuf>, is_all: bool },
    /// A search through a folder that is too far afield to be repeated here.
    Searched(PathBuf),
    /// On another machine, or with unknown text in it.
    Unseen { path: PathBuf, is_sweep: bool },
}

impl Moment<'_> {
    pub(super) fn targets(&self, word: &Arg) -> Result<Vec<Target>> {
        if let Some(listed) = self.listed(word)? {
            return Ok(listed);
        }
        // As in `rm $(cat list)`.
        let names = self.line.text(word);
        if names != word.text && is_known(&names) {
            let found = names.split_whitespace().map(|name| real(&self.call.path(name))).collect();
            return Ok(vec![self.found(found)]);
        }
        // A date or a number in a name may be any of those that are there.
        let is_pattern = word.is_glob && glob::is_pattern(word) || word.contains(SOME_NAME);
        let path = self.call.path(&word.replace(SOME_NAME, "*"));
        if !self.call.is_local() || !is_known(&path.to_string_lossy()) {
            let is_output = word.chars().all(is_unknown) && self.line.producer(word).is_some();
            let is_sweep = is_pattern || is_output || word.is_glob && !is_known(word);
            return Ok(vec![Target::Unseen { path: self.with_home(&normalize(&path)), is_sweep }]);
        }
        if !is_pattern {
            return Ok(vec![Target::Named(real(&path))]);
        }
        let found = glob::expand(&path).context("the pattern has too much to look through")?;
        let (folder, is_all) = swept_folder(&path);
        Ok(vec![Target::Swept {
            folder: resolve(folder),
            found: found.iter().map(|it| real(it)).collect(),
            is_all,
        }])
    }

    /// What a list names, wherever that is.
    pub(super) fn found(&self, found: Vec<PathBuf>) -> Target {
        Target::Swept { folder: self.zones.dirs.cwd.join("any"), found, is_all: false }
    }

    /// Another machine's home folder is judged like the one here.
    fn with_home(&self, path: &Path) -> PathBuf {
        let shown = self.line.show(&path.to_string_lossy());
        match &self.zones.dirs.home {
            Some(home) if shown == "~" || shown.starts_with("~/") => {
                home.iter().chain(path.iter().skip(1)).collect()
            }
            _ => path.into(),
        }
    }
}

/// A link at the end is followed only before a slash, as in `rm -r link/`.
pub fn real(path: &Path) -> PathBuf {
    let bytes = path.as_os_str().as_encoded_bytes();
    if bytes.ends_with(b"/") || bytes.ends_with(b"/.") {
        resolve(path)
    } else {
        resolve_parent(path)
    }
}

/// The folder before a path's first pattern or unknown part, and whether that part is a last `*`.
pub fn swept_folder(path: &Path) -> (&Path, bool) {
    let is_open =
        |it: &Path| it.to_str().is_some_and(|it| glob::is_pattern(it) || it.contains(is_unknown));
    let folder = path.ancestors().find(|it| !is_open(it)).unwrap_or(path);
    let rest = path.strip_prefix(folder).ok().and_then(Path::to_str);
    (folder, matches!(rest, Some("*" | "**" | ".*" | "**/*")))
}
