//! Finding the user's Markdown notes.

use std::path::Path;

use tenter::handoff::is_markdown;
use walkdir::{DirEntry, WalkDir};

/// The notes under a folder. `exclude` has globs for a name or a path within it, in any case.
/// Links are followed; loops, and whatever cannot be read, are passed over.
pub fn under<'a>(folder: &'a Path, exclude: &'a [String]) -> impl Iterator<Item = DirEntry> + 'a {
    let globs = exclude.iter().map(|it| it.trim_end_matches('/'));
    let globs: Vec<_> = globs.map(|it| (it.to_lowercase(), it.contains('/'))).collect();
    let is_wanted = move |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let path = || entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy();
        let is_excluded = |(glob, is_of_path): &(String, bool)| match is_of_path {
            true => fast_glob::glob_match(glob, path().to_lowercase()),
            false => fast_glob::glob_match(glob, &name),
        };
        entry.depth() == 0 || !globs.iter().any(is_excluded)
    };
    let entries = WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_wanted);
    entries.flatten().filter(|entry| entry.file_type().is_file() && is_markdown(entry.path()))
}
