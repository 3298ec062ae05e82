//! Brace expansion: `{a,b}` and `{1..3}`.

use std::borrow::Cow;

use crate::shell::syntax::{Part, Word};
use crate::shell::unknown::SOME_NAME;

/// A longer sequence is read as one unknown number.
const LONGEST_SEQUENCE: u64 = 40;
/// How many parts one word's readings may have between them.
const MOST_PARTS: usize = 50_000;

/// The words that a word stands for, or `None` if they are too many.
pub fn expand(word: &Word) -> Option<Vec<Cow<'_, [Part]>>> {
    if !word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{'))) {
        return Some(vec![word.into()]);
    }
    let (mut pending, mut done, mut room) = (vec![split_at_marks(word)], Vec::new(), MOST_PARTS);
    while let Some(word) = pending.pop() {
        let Some((open, close, items)) = first_group(&word) else {
            done.push(join_bare(word).into());
            continue;
        };
        for item in items.into_iter().rev() {
            room = room.checked_sub(word.iter().map(weight).sum())?;
            pending.push([&word[..open], &item, &word[close + 1..]].concat());
        }
    }
    Some(done)
}

fn weight(part: &Part) -> usize {
    1 + if let Part::Bare(text) | Part::Quoted(text) = part { text.len() / 64 } else { 0 }
}

/// Gives each unquoted brace and comma a part of its own.
fn split_at_marks(word: &Word) -> Word {
    const MARKS: [char; 3] = ['{', ',', '}'];
    let mut parts = Word::new();
    for part in word {
        let Part::Bare(text) = part else {
            parts.push(part.clone());
            continue;
        };
        for piece in text.split_inclusive(MARKS) {
            let (text, mark) = piece.split_at(piece.trim_end_matches(MARKS).len());
            parts.extend(
                [text, mark]
                    .into_iter()
                    .filter(|it| !it.is_empty())
                    .map(|it| Part::Bare(it.into())),
            );
        }
    }
    parts
}

fn join_bare(mut word: Word) -> Word {
    word.dedup_by(|next, last| match (last, next) {
        (Part::Bare(last), Part::Bare(next)) => {
            last.push_str(next);
            true
        }
        _ => false,
    });
    word
}

/// The leftmost group that expands: where it opens and closes, and what it stands for.
fn first_group(word: &Word) -> Option<(usize, usize, Vec<Word>)> {
    // For each brace that is still open, where it and its commas are.
    let (mut open, mut first) = (Vec::<Vec<usize>>::new(), None::<Vec<usize>>);
    for (at, part) in word.iter().enumerate() {
        let Part::Bare(text) = part else { continue };
        match (text.as_str(), open.last_mut()) {
            ("{", _) => open.push(vec![at]),
            (",", Some(marks)) => marks.push(at),
            ("}", Some(marks)) => {
                marks.push(at);
                let marks = open.pop()?;
                let expands = marks.len() > 2 || sequence(&word[marks[0] + 1..at]).is_some();
                if expands && first.as_ref().is_none_or(|first| marks[0] < first[0]) {
                    first = Some(marks);
                }
            }
            _ => {}
        }
    }
    let marks = first?;
    let items: Vec<Word> =
        marks.windows(2).map(|pair| word[pair[0] + 1..pair[1]].to_vec()).collect();
    let items = if let [only] = &items[..] { sequence(only)? } else { items };
    Some((marks[0], *marks.last()?, items))
}

fn sequence(parts: &[Part]) -> Option<Vec<Word>> {
    let [Part::Bare(text)] = parts else { return None };
    let (from, to) = text.split_once("..")?;
    let items = match (from.parse::<i64>(), to.parse::<i64>(), from.as_bytes(), to.as_bytes()) {
        (Ok(first), Ok(last), ..) if first <= last && first.abs_diff(last) < LONGEST_SEQUENCE => {
            let width =
                if from.len() > 1 && from.starts_with('0') { from.len().max(to.len()) } else { 0 };
            (first..=last)
                .map(|number| format!("{number:0width$}", width = width.min(20)))
                .collect()
        }
        (Ok(_), ..) => vec![SOME_NAME.to_string()],
        (.., &[first @ b'A'..=b'z'], &[last @ b'A'..=b'z']) => {
            (first.min(last)..=first.max(last)).map(|letter| char::from(letter).into()).collect()
        }
        _ => return None,
    };
    Some(items.into_iter().map(|item| vec![Part::Bare(item)]).collect())
}
