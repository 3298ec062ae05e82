//! One program that a line would run.

use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Mounts;
use super::unknown::is_known;

/// A word after expansion. It may hold [unknown](super::unknown) text.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Arg {
    pub text: String,
    /// It is a pattern, or a name that a pattern found. See [`glob::expand`](super::glob::expand).
    pub is_glob: bool,
}

impl Arg {
    /// Other text of the same origin, such as a part of this word.
    pub fn with_text(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), is_glob: self.is_glob }
    }

    /// The text, if all of it is known.
    pub fn known(&self) -> Option<&str> {
        is_known(self).then_some(self)
    }

    pub fn as_str(&self) -> &str {
        self
    }
}

impl Deref for Arg {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl<T: Into<String>> From<T> for Arg {
    fn from(text: T) -> Self {
        Self { text: text.into(), is_glob: false }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    #[default]
    Local,
    /// In a new container that has nothing mounted, so its files are nobody's.
    Throwaway,
    /// On another machine or in a running container. No local state vouches for it.
    Remote,
}

/// Output that goes to a file. Copies of a descriptor, such as `2>&1`, are left out.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redirect {
    pub path: Arg,
    pub appends: bool,
    pub is_stdout: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Call {
    /// The first word, as written. Empty for bare assignments and for a block's redirects.
    pub command: String,
    pub args: Vec<Arg>,
    /// Absolute, unless it starts with unknown text.
    pub dir: PathBuf,
    /// The variables that the line exported to it.
    pub env: Rc<[(String, String)]>,
    pub redirects: Vec<Redirect>,
    /// Its standard input, from a heredoc, a pipe or a file. See [`Line::text`](super::Line::text).
    pub input: Rc<str>,
    /// What it prints, kept only where that is redirected.
    pub output: Rc<str>,
    /// Its standard output goes to a pipe, a substitution or a file.
    pub is_captured: bool,
    pub in_background: bool,
    /// The line may succeed though this call fails or never runs, as after `| cat` or `|| true`.
    pub is_status_lost: bool,
    pub place: Place,
    /// What it sees of this machine, if it is in a new container.
    pub mounts: Option<Rc<Mounts>>,
    /// The call that led to it, as an index into [`Line::calls`](super::Line::calls).
    pub parent: Option<usize>,
    /// It is a wrapper, a function or a script, and its work is done by the calls that it leads to.
    pub delegates: bool,
    /// It names a shell function, and not a program.
    pub is_function: bool,
    /// Nobody wrote it: it stands for what its parent does, such as `find -delete` or a line of Python.
    pub is_implied: bool,
    /// It was read from a file that is on disk, not from the line itself.
    pub is_from_disk: bool,
    /// The later calls that cannot run unless this one has.
    pub precedes: Range<usize>,
}

impl Call {
    /// The program's name, without its folder or a package's `@version`.
    pub fn program(&self) -> &str {
        // Each row of each table asks, and on a short name `str`'s searchers are slow to start.
        let slash = self.command.bytes().rposition(|byte| byte == b'/');
        let name = &self.command[slash.map_or(0, |at| at + 1)..];
        &name[..name.bytes().position(|byte| byte == b'@').unwrap_or(name.len())]
    }

    pub fn is_local(&self) -> bool {
        self.place == Place::Local
    }

    pub fn variable(&self, name: &str) -> Option<&str> {
        self.env.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// A path from the call's directory. Links and `..` are left for the caller to resolve.
    pub fn path(&self, path: &str) -> PathBuf {
        join(&self.dir, path)
    }

    /// All its words, with a space between them.
    pub fn words(&self) -> String {
        self.args.iter().fold(self.command.clone(), |words, arg| words + " " + arg)
    }
}

/// A path that starts with unknown text may be absolute, so it is not put under `dir`.
pub fn join(dir: &Path, path: &str) -> PathBuf {
    if super::unknown::may_be_absolute(path) { path.into() } else { dir.join(path) }
}
