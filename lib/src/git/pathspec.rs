//! Git's pathspecs, matched against paths from the top of the work tree.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::dirs;
use crate::shell::unknown::{is_unknown, may_be_absolute};
use crate::shell::{Arg, glob, is_known};

#[derive(Debug, Clone, Default)]
pub struct Pathspecs {
    /// Each stands for a file, or a folder and all that is in it.
    plain: BTreeSet<PathBuf>,
    patterns: Vec<Pattern>,
    excluded: Vec<Pattern>,
}

#[derive(Debug, Clone, Default)]
struct Pattern {
    /// The part before the first wildcard's folder, which is never read as a pattern.
    folder: PathBuf,
    rest: String,
    /// `*` stops at a slash.
    is_glob: bool,
    /// The shell expands it, so `*` also skips names that start with a dot.
    is_shells: bool,
    ignores_case: bool,
    /// A `*` stands in for what cannot be known.
    is_guess: bool,
}

impl Pathspecs {
    /// A file, or a folder and all that is in it. The empty path is everything.
    pub fn of(path: impl Into<PathBuf>) -> Self {
        Self::from_iter([path])
    }

    /// Words as given in `dir`, which like `root` has its links resolved.
    pub fn read<'a>(words: impl IntoIterator<Item = &'a Arg>, dir: &Path, root: &Path) -> Self {
        let mut specs = Self::default();
        for word in words {
            let (magic, text) = split_magic(word);
            let has = |name| magic.contains(&name);
            let start = if has("top") || may_be_absolute(text) { root } else { dir };
            let text = text.replace(is_unknown, "*");
            let is_literal =
                |part: &&str| has("literal") || !(glob::is_pattern(part) || has("icase"));
            let parts = text.split_inclusive('/').take_while(is_literal);
            let (folder, rest) = text.split_at(parts.map(str::len).sum());
            let is_shells = word.is_glob && is_known(word) && magic.is_empty();
            let Some(folder) = within(root, &start.join(folder)) else { continue };
            let pattern = Pattern {
                folder,
                rest: rest.trim_end_matches('/').into(),
                is_glob: has("glob"),
                // A pattern that the shell cannot expand reaches git as it is.
                is_shells: is_shells
                    && glob::expand(&start.join(&text)).is_some_and(|it| !it.is_empty()),
                ignores_case: has("icase"),
                is_guess: !is_known(word),
            };
            match (has("exclude"), rest.is_empty()) {
                (true, _) => specs.excluded.extend(Some(pattern).filter(|it| !it.is_guess)),
                (false, true) => drop(specs.plain.insert(pattern.folder)),
                (false, false) => specs.patterns.push(pattern),
            }
        }
        if specs.folders().next().is_none() && !specs.excluded.is_empty() {
            specs.plain.insert(PathBuf::new());
        }
        specs
    }

    /// Paths that hold everything it can match.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        self.plain.iter().chain(self.patterns.iter().map(|it| &it.folder)).map(PathBuf::as_path)
    }

    /// If it matches, whether that is certain. The shell finds only files that are on disk.
    pub fn matches(&self, path: &Path, is_on_disk: bool) -> Option<bool> {
        if self.excluded.iter().any(|pattern| pattern.matches(path, is_on_disk)) {
            return None;
        }
        if path.ancestors().any(|it| self.plain.contains(it)) {
            return Some(true);
        }
        self.patterns.iter().filter(|it| it.matches(path, is_on_disk)).map(|it| !it.is_guess).max()
    }

    /// Whether it takes a path, by itself or with a folder above it, as `git clean` would.
    pub fn covers(&self, path: &Path) -> bool {
        let is_excluded = self.excluded.iter().any(|pattern| pattern.matches(path, true));
        let is_matched = |folder| self.patterns.iter().any(|it| it.matches(folder, true));
        !is_excluded
            && path
                .ancestors()
                .any(|it| self.plain.contains(it) || it != Path::new("") && is_matched(it))
    }

    /// The paths that it names outright inside a folder.
    pub fn inside<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a PathBuf> {
        self.plain.range(folder.to_path_buf()..).take_while(move |it| it.starts_with(folder))
    }
}

impl<P: Into<PathBuf>> FromIterator<P> for Pathspecs {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        Self { plain: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }
}

/// The pathspec for exactly this path, whatever characters it has.
pub fn literal(path: impl AsRef<Path>) -> OsString {
    OsString::from_iter([":(literal)".as_ref(), path.as_ref().as_os_str()])
}

impl Pattern {
    fn matches(&self, path: &Path, is_on_disk: bool) -> bool {
        let Ok(below) = path.strip_prefix(&self.folder) else { return false };
        let fold = |text: &str| if self.ignores_case { text.to_lowercase() } else { text.into() };
        let (pattern, path) = (fold(&self.rest), fold(&below.to_string_lossy()));
        if pattern.is_empty() || Path::new(&path).starts_with(&pattern) {
            return true;
        }
        if self.is_shells {
            let mut names = path.split('/');
            let fits = pattern.split('/').all(|part| {
                let is_seen = |name: &&str| !name.starts_with('.') || part.starts_with('.');
                names.next().filter(is_seen).is_some_and(|name| glob::matches(part, name))
            });
            return fits && (is_on_disk || names.next().is_some());
        }
        if self.is_glob {
            fast_glob::glob_match(pattern, path)
        } else {
            glob::matches(&pattern, &path)
        }
    }
}

/// `:(top,exclude)path` and its short form, `:/!path`.
fn split_magic(word: &str) -> (Vec<&str>, &str) {
    let Some(rest) = word.strip_prefix(':') else { return (Vec::new(), word) };
    if let Some((magic, path)) = rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
        return (magic.split(',').collect(), path);
    }
    let path = rest.trim_start_matches(['/', '!', '^']);
    let signs = rest[..rest.len() - path.len()].chars();
    (
        signs.map(|sign| if sign == '/' { "top" } else { "exclude" }).collect(),
        path.strip_prefix(':').unwrap_or(path),
    )
}

/// The path from `root`, if it lies there. Links are looked at only if it seems not to.
pub fn within(root: &Path, path: &Path) -> Option<PathBuf> {
    let inside = |path: PathBuf| Some(path.strip_prefix(root).ok()?.into());
    inside(dirs::normalize(path)).or_else(|| inside(dirs::resolve(path)))
}
