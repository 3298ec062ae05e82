//! The lines that one text has and another does not.

use std::collections::HashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Added<'a> {
    /// From 1.
    pub number: usize,
    /// The byte at which it starts.
    pub offset: usize,
    /// Without its line break.
    pub text: &'a str,
}

/// A line that only moved or changed its line break is not new. One more copy of an old line is.
/// Swap the texts for the lines that were removed. It takes linear time, which a diff does not.
pub fn added_lines<'a>(old: &str, new: &'a str) -> Vec<Added<'a>> {
    let (mut old, mut new) = (numbered(old).peekable(), numbered(new).peekable());
    while old.peek().zip(new.peek()).is_some_and(|(old, new)| old.text == new.text) {
        (_, _) = (old.next(), new.next());
    }
    let (mut old, mut new): (Vec<_>, Vec<_>) = (old.map(|it| it.text).collect(), new.collect());
    while old.last().zip(new.last()).is_some_and(|(old, new)| *old == new.text) {
        (_, _) = (old.pop(), new.pop());
    }
    let mut spare: HashMap<&str, usize> = HashMap::new();
    old.into_iter().for_each(|text| *spare.entry(text).or_default() += 1);
    new.retain(|line| {
        spare.get_mut(line.text).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    });
    new
}

fn numbered(text: &str) -> impl Iterator<Item = Added<'_>> {
    let body = text.trim_start_matches('\u{feff}');
    let mut end = text.len() - body.len();
    body.split_inclusive('\n').zip(1..).map(move |(line, number)| {
        end += line.len();
        Added { number, offset: end - line.len(), text: line.trim_end_matches(['\n', '\r']) }
    })
}
