//! Text that cannot be known without running something.
//!
//! Each such stretch is one character of Unicode's last private-use plane. It survives quoting,
//! joining and being parsed again like any other, and it indexes a table of where it came from.

use std::path::PathBuf;

/// Unknown, with nothing recorded of where it came from.
pub const UNKNOWN: char = '\u{100000}';

/// Unknown, but a number, a date or the like: never empty, never a path.
pub const SOME_NAME: char = '\u{100001}';
const FIRST_LISTED: u32 = SOME_NAME as u32 + 1;
const LAST: char = '\u{10fffd}';

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Origin {
    /// A variable that the line did not set.
    Variable(String),
    /// What the call with this index prints, or one line of that.
    Output(usize),
    /// What a file on disk holds. It is read only if someone asks.
    File(PathBuf),
    /// One of these, by which way the line went.
    OneOf(Vec<String>),
}

pub fn is_unknown(c: char) -> bool {
    (UNKNOWN..=LAST).contains(&c)
}

pub fn is_known(text: &str) -> bool {
    // No other character starts with this byte.
    !text.as_bytes().contains(&0xf4)
}

pub fn may_be_absolute(path: &str) -> bool {
    path.starts_with(|c| is_unknown(c) && c != SOME_NAME)
}

#[derive(Debug, Default)]
pub struct Unknowns(Vec<Origin>);

impl Unknowns {
    pub(super) fn add(&mut self, origin: Origin) -> char {
        let next = char::from_u32(FIRST_LISTED + self.0.len() as u32).filter(|&c| is_unknown(c));
        next.inspect(|_| self.0.push(origin)).unwrap_or(UNKNOWN)
    }

    pub fn origin(&self, c: char) -> Option<&Origin> {
        self.0.get((c as u32).checked_sub(FIRST_LISTED)? as usize)
    }

    /// Each unknown stretch of the text whose origin is listed.
    pub fn within<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (char, &'a Origin)> {
        let text = if is_known(text) { "" } else { text };
        text.chars().filter_map(|c| Some((c, self.origin(c)?)))
    }
}
