//! The shell reader: from a command line to the calls that it would make. Nothing is ever run.
//!
//! ```text
//! text -> parse -> syntax -> walk -> Line { calls } -> effects, GitCall, Flags
//! ```
//!
//! The walk expands words as bash does, takes every branch that it cannot rule out, and follows
//! wrappers, scripts, recipes and aliases. What it cannot know stays [`unknown`].

mod call;
pub mod effects;
mod escape;
mod flags;
mod git;
pub mod glob;
mod indirect;
mod mounts;
mod parse;
mod patch;
mod syntax;
#[cfg(test)]
mod tests;
pub mod unknown;
mod walk;

use std::path::Path;

pub use call::{Arg, Call, Place, Redirect, join};
pub use flags::{Flags, beginning_like, is_among};
pub use git::GitCall;
pub use mounts::Mounts;
use unknown::{Origin, Unknowns, is_unknown};
pub use unknown::{UNKNOWN, is_known};

use crate::dirs::Dirs;

/// The longest line that is read, and the longest script.
pub const MAX_LENGTH: usize = 1 << 20;
pub const MAX_DEPTH: usize = 64;
/// The most calls that a line may come to, with its loops unrolled.
pub const MAX_CALLS: usize = 50_000;
/// The programs whose language this reads.
const SHELLS: &str = "sh bash zsh dash ksh ash mksh";

#[derive(Debug, Default)]
pub struct Line {
    /// In the order that they start. A wrapper comes before what it runs.
    pub calls: Vec<Call>,
    /// Whatever could not be read. While there is any, `calls` is incomplete.
    pub gaps: Vec<Gap>,
    /// A function starts copies of itself side by side.
    pub is_fork_bomb: bool,
    pub unknowns: Unknowns,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Gap {
    TooLong,
    TooDeep,
    /// It comes to more than [`MAX_CALLS`], or to words that weigh as much.
    TooMuchWork,
    /// This text is not valid shell.
    Unparsed(String),
}

/// For a program that the reader does not know, the argument at which a call of its own starts.
pub type Unwrap<'a> = &'a dyn Fn(&Call) -> Option<usize>;

impl Line {
    pub fn read(text: &str, dirs: &Dirs) -> Self {
        Self::read_with(text, dirs, &|_| None)
    }

    pub fn read_with(text: &str, dirs: &Dirs, unwrap: Unwrap) -> Self {
        if text.len() > MAX_LENGTH {
            return Self { gaps: vec![Gap::TooLong], ..Self::default() };
        }
        walk::line(text, dirs, unwrap)
    }

    /// For a safety guard, which must not pass what it had no room to read.
    pub fn ensure_within_limits(&self) -> anyhow::Result<()> {
        let limit = self.gaps.iter().find_map(|gap| match gap {
            Gap::TooLong => Some(format!("{} MB", MAX_LENGTH >> 20)),
            Gap::TooDeep => Some(format!("{MAX_DEPTH} levels of nesting")),
            Gap::TooMuchWork => Some(format!("{MAX_CALLS} calls")),
            Gap::Unparsed(_) => None,
        });
        limit.map_or(Ok(()), |limit| {
            anyhow::bail!("the command is over the limit of {limit}. Split it up.")
        })
    }

    /// The calls of git that run on this machine.
    pub fn git_calls(&self) -> impl Iterator<Item = (&Call, GitCall<'_>)> {
        let local = self.calls.iter().filter(|call| call.is_local());
        local.filter_map(|call| Some((call, GitCall::of(call)?)))
    }

    /// Where one of its own calls stands in the line.
    pub fn index_of(&self, call: &Call) -> usize {
        self.calls.element_offset(call).unwrap_or(self.calls.len())
    }

    /// The calls that led to this one, the nearest first.
    pub fn parents<'a>(&'a self, call: &Call) -> impl Iterator<Item = &'a Call> + use<'a> {
        let parent = |call: &Call| self.calls.get(call.parent?);
        std::iter::successors(parent(call), move |call| self.calls.get(call.parent?))
    }

    /// The call that printed an unknown stretch of text.
    pub fn producer(&self, text: &str) -> Option<&Call> {
        self.unknowns.within(text).find_map(|(_, origin)| match origin {
            Origin::Output(index) => self.calls.get(*index),
            _ => None,
        })
    }

    /// The file on disk whose content this text is, as for `cat f` and `< f`.
    pub fn file(&self, text: &str) -> Option<&Path> {
        match self.unknowns.origin(text.parse().ok()?)? {
            Origin::File(path) => Some(path),
            _ => None,
        }
    }

    /// An input or an argument with the files that it came from read in, as for `cat f` and `< f`.
    pub fn text(&self, text: &str) -> String {
        let mut room = MAX_LENGTH;
        self.fill(text, |origin| match origin {
            Some(Origin::File(path)) if room > 0 => {
                read_script(path).inspect(|text| room = room.saturating_sub(text.len().max(4096)))
            }
            _ => None,
        })
    }

    /// Text for a message, with what is unknown written as the shell would have it.
    pub fn show(&self, text: &str) -> String {
        self.fill(text, |origin| {
            Some(match origin {
                Some(Origin::Variable(name)) if name == "HOME" => "~".into(),
                Some(Origin::Variable(name)) => format!("${name}"),
                Some(Origin::Output(index)) => {
                    format!("$({} …)", self.calls[*index].program().replace(is_unknown, "…"))
                }
                _ => "…".into(),
            })
        })
    }

    fn fill(&self, text: &str, mut with: impl FnMut(Option<&Origin>) -> Option<String>) -> String {
        let mut filled = String::with_capacity(text.len());
        for c in text.chars() {
            match is_unknown(c).then(|| with(self.unknowns.origin(c))).flatten() {
                Some(text) => filled += &text,
                None => filled.push(c),
            }
        }
        filled
    }
}

/// The text of a regular file of at most [`MAX_LENGTH`] that is not binary.
pub fn read_script(path: &Path) -> Option<String> {
    let text = crate::files::read_text_up_to(path, MAX_LENGTH as u64)?;
    (!text.contains('\0')).then(|| text.trim_start_matches('\u{feff}').into())
}
