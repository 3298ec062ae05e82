//! Tokens that a terminal or a mail program broke across lines.

use std::ops::Range;

use super::bytes::*;
use super::splice::Spliced;
use super::{Finding, merge, random};

/// What `find` finds in the text as it is, and with its broken lines put together.
pub fn find(text: &[u8], find: impl Fn(&[u8]) -> Vec<Finding>) -> Vec<Finding> {
    let mut found = find(text);
    // What reads as a word is taken for a token's tail only where there is no token without it.
    for takes_words in [false, true] {
        let ends_finding = |at| found.binary_search_by_key(&at, |it| it.span.end).is_ok();
        let starts_finding = |at| found.binary_search_by_key(&at, |it| it.span.start).is_ok();
        let breaks = memchr::memchr_iter(b'\n', text).map(|at| gap(text, at)).filter(|gap| {
            let (before, after) = (&text[..gap.start], &text[gap.end..]);
            let head = &before[before.len() - TOKEN.trailing(before, 64)..];
            let tail = &after[..TOKEN.leading(after, 64)];
            !head.is_empty()
                && !tail.is_empty()
                && !is_word(head)
                && !is_assignment(tail)
                && !starts_finding(gap.end)
                && (!is_word(tail) || takes_words && !ends_finding(gap.start))
        });
        let joined = Spliced::without(text, breaks);
        if joined.text.len() < text.len() {
            let more = find(&joined.text).into_iter().map(|finding| joined.restore(finding));
            found = merge(more.filter(|it| is_sure(text, it)).chain(found).collect());
        }
    }
    found
}

/// Lines that were never one can pass for a random value, though not for a provider's token.
fn is_sure(text: &[u8], finding: &Finding) -> bool {
    let first = text[finding.span.clone()].split(u8::is_ascii_whitespace).next();
    !matches!(&*finding.kind, "secret" | "password" | "api-token")
        || first.is_some_and(|first| first.len() >= 8 && random::is_random(first, 8))
}

/// A line break with its indentation, quoting and continuation sign.
fn gap(text: &[u8], at: usize) -> Range<usize> {
    at - Alphabet::of(" \r\\").trailing(&text[..at], 4)
        ..at + 1 + Alphabet::of(" \t>").leading(&text[at + 1..], 32)
}

fn is_word(run: &[u8]) -> bool {
    let word = &run[..run.len() - Alphabet::of(".:!").trailing(run, 3)];
    word.iter().skip(1).all(u8::is_ascii_lowercase)
        || word.len() >= 8 && !word.iter().any(|it| b"_-=".contains(it)) && random::is_words(word)
}

fn is_assignment(run: &[u8]) -> bool {
    let name = WORD.leading(run, 64);
    match run[name..] {
        [b'=', next, ..] => next != b'=',
        [b':'] => true,
        _ => false,
    }
}
