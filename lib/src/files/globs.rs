//! The globs in a user's settings.

use std::path::Path;

use super::relative;
use crate::dirs;

/// Whether a user's list of globs covers a path, which is given from the root if it lies within.
///
/// As in `.gitignore`: a glob with no slash matches at any depth, one that matches a folder covers
/// what is in it, and a later `!glob` takes a match back. `/` and `~/` also start absolute paths.
pub fn matches(globs: &[impl AsRef<str>], path: &Path) -> bool {
    let verdict = |glob: &str| match glob.strip_prefix('!') {
        Some(glob) => covers(glob, path).then_some(false),
        None => covers(glob, path).then_some(true),
    };
    globs.iter().rev().find_map(|glob| verdict(glob.as_ref().trim())).unwrap_or(false)
}

/// Like [`matches`], for an absolute path. Globs may start from `root` or be absolute.
pub fn matches_from(root: &Path, globs: &[impl AsRef<str>], path: &Path) -> bool {
    if globs.is_empty() {
        return false;
    }
    let is_absolute = |glob: &&str| glob.trim_start_matches('!').starts_with(['/', '~']);
    let absolute: Vec<_> = globs.iter().map(AsRef::as_ref).filter(is_absolute).collect();
    matches(globs, relative(path, root).as_deref().unwrap_or(path)) || matches(&absolute, path)
}

fn covers(glob: &str, path: &Path) -> bool {
    let in_home = glob
        .strip_prefix("~/")
        .and_then(|rest| Some((rest, path.strip_prefix(dirs::from_env("HOME")?).ok()?)));
    let glob = glob.trim_end_matches('/');
    let is_anchored = glob.contains('/');
    let (glob, path) = in_home.unwrap_or((glob, path));
    let glob = glob.trim_start_matches("./").trim_matches('/');
    let mut paths = path.strip_prefix("/").unwrap_or(path).ancestors();
    paths.any(|path| {
        let subject = if is_anchored { Some(path.as_os_str()) } else { path.file_name() };
        subject
            .is_some_and(|it| !it.is_empty() && fast_glob::glob_match(glob, it.as_encoded_bytes()))
    })
}
