//! What a tool found: how new problems are told from old, and how they are reported.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use tenter::dirs::Dirs;
use tenter::shell::is_among;
use tenter::{files, text};

/// The `code` of a failure that hides the tests behind it, such as a file that does not compile.
pub const DID_NOT_RUN: &str = "did not run";

/// A diagnostic, or a failing test, which has only a message: its name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Problem {
    /// Absolute.
    pub file: Option<Rc<Path>>,
    pub line: u32,
    /// The error's number or the rule's name.
    pub code: String,
    pub message: String,
    pub is_warning: bool,
}

impl Problem {
    pub fn is_in(&self, file: &Path) -> bool {
        self.file.as_deref() == Some(file)
    }

    /// Whether its tool says that the file does not parse.
    pub fn is_syntax(&self) -> bool {
        const CODES: &str = "syntax parse E999 TS1002 TS1003 TS1005 TS1109 TS1128";
        const STARTS: [&str; 4] =
            ["invalid-syntax", "SyntaxError", "syntax error", "Parsing error"];
        is_among(CODES, &self.code)
            || self.message.ends_with("[syntax]")
            || STARTS.iter().any(|start| self.message.starts_with(start))
    }

    /// Its file, code and message. A problem that has only moved is the same problem.
    pub fn identity(&self) -> String {
        let mut parts = self.message.split("line ");
        let start = parts.next();
        let rest = parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
        let message: String = start.into_iter().chain(rest).collect();
        text::digest(format!("{:?}", (&self.file, &self.code, message)))[..12].into()
    }

    pub(super) fn show(&self, dirs: &Dirs) -> String {
        let mut line = String::new();
        if let Some(file) = &self.file {
            let _ = write!(line, "{}:{}: ", files::one_line(&dirs.show(file)), self.line);
        }
        line += &self.message;
        if !self.code.is_empty() {
            let _ = write!(line, " [{}]", self.code);
        }
        line
    }
}

/// How many times each problem occurs.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally(BTreeMap<String, u32>);

impl Tally {
    pub fn of<'a>(problems: impl IntoIterator<Item = &'a Problem>) -> Self {
        let mut tally = Self::default();
        problems.into_iter().for_each(|it| *tally.0.entry(it.identity()).or_default() += 1);
        tally
    }

    pub fn total(&self) -> usize {
        self.0.values().sum::<u32>() as usize
    }

    /// Adds what it lacks of another.
    pub fn absorb(&mut self, other: Self) {
        for (identity, count) in other.0 {
            let own = self.0.entry(identity).or_default();
            *own = count.max(*own);
        }
    }

    /// Uses up one occurrence of a problem. `false` if it is new.
    pub fn take(&mut self, problem: &Problem) -> bool {
        self.0
            .get_mut(&problem.identity())
            .filter(|count| **count > 0)
            .map(|count| *count -= 1)
            .is_some()
    }
}

/// At most `max_lines` lines: the problems, those in `first` before the others, then a count of the rest.
pub fn report(
    dirs: &Dirs,
    problems: &[&Problem],
    first: Option<&Path>,
    max_lines: usize,
) -> String {
    let mut problems = problems.to_vec();
    problems.sort_by_key(|it| (it.file.as_deref() != first, it.is_warning));
    let shown = if problems.len() > max_lines { max_lines.max(2) - 1 } else { max_lines };
    let mut lines: Vec<_> = problems.iter().take(shown).map(|it| it.show(dirs)).collect();
    if problems.len() > shown {
        lines.push(format!("… and {} more.", problems.len() - shown));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_problem_is_old_and_a_second_copy_is_new() {
        let at = |line| Problem {
            line,
            message: format!("already defined on line {line}"),
            ..Problem::default()
        };
        let mut known = Tally::of(&[at(3)]);
        assert_eq!([known.take(&at(9)), known.take(&at(12))], [true, false]);
    }
}
