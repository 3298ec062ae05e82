//! What a file would do if it were run, found by reading it.

pub mod code;
pub mod recipes;

/// Stands for text that cannot be known.
pub const UNKNOWN: char = '\u{100000}';

/// Whether `c` stands for unknown text. The whole of the last private-use plane does, so that a
/// caller can tell its unknowns apart.
pub fn is_unknown(c: char) -> bool {
    (UNKNOWN..='\u{10FFFD}').contains(&c)
}
