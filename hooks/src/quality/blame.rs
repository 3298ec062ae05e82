//! Which of a file's problems an edit can have caused, as far as the two texts tell.

use std::collections::{HashMap, HashSet};

use tenter::files;
use tenter::writes::added_lines;

use super::checks::{Problem, Project};

pub struct Blame<'a> {
    pub before: &'a str,
    lines: Vec<String>,
    new_lines: HashSet<usize>,
    /// The names of which the file now has fewer.
    dropped: HashSet<&'a str>,
}

impl<'a> Blame<'a> {
    /// `None` for a new file, and where the text before the edit is not known.
    pub fn of(project: &Project<'a>) -> Option<Self> {
        let before = project.ctx.event.text_before_edit().filter(|it| !it.trim().is_empty())?;
        Some(Self::between(before, &files::read_text(&project.file)?))
    }

    fn between(before: &'a str, after: &str) -> Self {
        let mut counts: HashMap<_, i64> = HashMap::new();
        names(before).for_each(|name| *counts.entry(name).or_default() += 1);
        names(after).for_each(|name| counts.get_mut(name).into_iter().for_each(|it| *it -= 1));
        Self {
            before,
            lines: after.lines().map(Into::into).collect(),
            new_lines: added_lines(before, after).iter().map(|line| line.number).collect(),
            dropped: counts.into_iter().filter(|it| it.1 > 0).map(|it| it.0).collect(),
        }
    }

    /// Whether a problem in the file is on a new line, or is about a name that the edit took out
    /// elsewhere, as an unused import is.
    pub fn points_to(&self, problem: &Problem) -> bool {
        let number = problem.line as usize;
        let line = self.lines.get(number.wrapping_sub(1)).map_or("", String::as_str);
        let is_its_subject = |name| names(&problem.message).any(|it| it == name);
        self.new_lines.contains(&number)
            || names(line).any(|name| self.dropped.contains(name) && is_its_subject(name))
    }
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty())
}
