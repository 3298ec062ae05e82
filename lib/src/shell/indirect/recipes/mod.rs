//! The shell texts that `make` and `just` would run: in order, each in a shell of its own.
//!
//! Every target is taken to be out of date, and both sides of a condition that cannot be decided
//! are taken to run. The home folder and the file's own folder are written `${HOME}` and `${PWD}`.
//! Past the limits of depth and size, text is unknown.

mod just;
mod just_values;
mod make;
mod make_values;
#[cfg(test)]
mod tests;

pub use just::just;
pub use make::make;

use crate::shell::UNKNOWN;

const MAX_DEPTH: usize = 64;
const HOME: &str = "${HOME}";
const HERE: &str = "${PWD}";

/// How many more bytes may be read or built.
struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(16 << 20)
    }
}

impl Budget {
    /// Pays for one step over this many bytes, and says whether that was possible.
    fn spend(&mut self, bytes: usize) -> bool {
        self.0 = self.0.saturating_sub(bytes.saturating_add(32));
        self.0 > 0
    }
}

fn unknown() -> String {
    UNKNOWN.into()
}

/// The file's lines, where one that ends in a backslash keeps it and takes in the next.
fn logical_lines(text: &str) -> Vec<String> {
    let (mut lines, mut open) = (Vec::new(), String::new());
    for line in text.trim_start_matches('\u{feff}').lines() {
        open += line;
        if (line.len() - line.trim_end_matches('\\').len()) % 2 == 1 {
            open.push('\n');
        } else {
            lines.push(std::mem::take(&mut open));
        }
    }
    lines.extend(Some(open).filter(|line| !line.is_empty()));
    lines
}
