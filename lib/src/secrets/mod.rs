//! The secret detector, behind every guard and all redaction.
//!
//! [`find`] and [`redact`] need no settings. A [`Scanner`] adds the user's own rules and
//! exceptions, and gives each finding its line and fingerprint. Nothing is built at start-up.

mod bytes;
mod cue;
mod digest;
mod env;
mod format;
mod key;
mod login;
mod name;
mod named;
mod pass;
mod providers;
mod public;
mod random;
mod reader;
mod scanner;
mod splice;
#[cfg(test)]
mod tests;
mod token;
mod wrapped;

use std::borrow::Cow;
use std::ops::Range;

pub use env::{env_values, is_distinctive};
pub use random::sample;
pub use scanner::{Leak, Output, Rule, Scanner, Settings, has_mark};
use splice::Spliced;

/// How every label begins. It is in two pieces so that this file holds no label.
const LABEL: &str = concat!("[tenter-", "redacted:");

/// A secret's kind and place. The value itself is never kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// Such as `github-token`.
    pub kind: Cow<'static, str>,
    /// In bytes.
    pub span: Range<usize>,
}

impl Finding {
    pub fn new(kind: impl Into<Cow<'static, str>>, span: Range<usize>) -> Self {
        Self { kind: kind.into(), span }
    }
}

/// Every secret in a text, in order and apart.
pub fn find(text: impl AsRef<[u8]>) -> Vec<Finding> {
    let text = text.as_ref();
    let mut found = pass::over(text);
    // A colour code may split a token, or be all that parts it from the word before.
    for part in splice::coloured_parts(text) {
        let codes = splice::colours(&text[part.clone()])
            .map(|it| part.start + it.start..part.start + it.end);
        let plain =
            Spliced::without(&text[..part.end], std::iter::once(0..part.start).chain(codes));
        found.extend(pass::over(&plain.text).into_iter().map(|it| plain.restore(it)));
    }
    merge(found)
}

/// Puts findings in order and joins those that overlap, under the kind of the one listed first.
pub fn merge(found: Vec<Finding>) -> Vec<Finding> {
    let mut ranked: Vec<_> = found.into_iter().enumerate().collect();
    ranked.sort_by_key(|(_, finding)| finding.span.start);
    ranked.dedup_by(|(rank, next), (best, kept)| {
        let overlaps = next.span.start < kept.span.end;
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
            if rank < best && kept.kind != "private-key" {
                (*best, kept.kind) = (*rank, next.kind.clone());
            }
        }
        overlaps
    });
    ranked.into_iter().map(|(_, finding)| finding).collect()
}

/// The text with a label in place of each secret.
pub fn redact(text: &str) -> Cow<'_, str> {
    replace(text, &find(text))
}

/// Puts a label in place of each finding. Lines keep their numbers.
pub fn replace<'a>(text: &'a str, found: &[Finding]) -> Cow<'a, str> {
    if found.is_empty() {
        return text.into();
    }
    let (mut result, mut kept) = (String::with_capacity(text.len()), 0);
    for Finding { kind, span } in found {
        let start = text.floor_char_boundary(span.start).max(kept);
        result.extend([&text[kept..start], &label(kind)]);
        kept = text.ceil_char_boundary(span.end);
        result.extend(text[start..kept].matches('\n'));
    }
    (result + &text[kept..]).into()
}

/// "2 github-token, 1 password".
pub fn tally<'a>(found: impl IntoIterator<Item = &'a Finding>) -> String {
    let mut counts = std::collections::BTreeMap::new();
    found.into_iter().for_each(|it| *counts.entry(&it.kind).or_insert(0) += 1);
    let each = counts.iter().map(|(kind, count)| format!("{count} {kind}"));
    each.collect::<Vec<_>>().join(", ")
}

pub fn label(kind: &str) -> String {
    format!("{LABEL}{kind}]")
}

/// Where the text has a label.
pub fn labels(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr::memmem::find_iter(text, LABEL).filter_map(|at| {
        let kind = bytes::URL.leading(&text[at + LABEL.len()..], 64);
        let end = at + LABEL.len() + kind;
        (kind > 0 && text.get(end) == Some(&b']')).then_some(at..end + 1)
    })
}
