//! A text with parts taken out, whose places lead back to the original.

use std::ops::Range;

use super::Finding;
use super::bytes::DIGIT;

pub struct Spliced {
    pub text: Vec<u8>,
    /// Where each cut is in `text`, and how much was taken out up to and including it.
    cuts: Vec<(usize, usize)>,
}

impl Spliced {
    /// The parts must be in order and apart.
    pub fn without(original: &[u8], parts: impl IntoIterator<Item = Range<usize>>) -> Self {
        let (mut text, mut cuts, mut kept) = (Vec::new(), Vec::new(), 0);
        for part in parts {
            text.extend(&original[kept..part.start]);
            cuts.push((text.len(), part.end - text.len()));
            kept = part.end;
        }
        text.extend(&original[kept..]);
        Self { text, cuts }
    }

    /// Moves a finding in `text` to its place in the original.
    pub fn restore(&self, finding: Finding) -> Finding {
        let original = |at: usize| {
            let cuts = &self.cuts[..self.cuts.partition_point(|(cut, _)| *cut <= at)];
            at + cuts.last().map_or(0, |(_, taken)| *taken)
        };
        let span = original(finding.span.start)..original(finding.span.end - 1) + 1;
        Finding { span, ..finding }
    }
}

/// Whole lines around the colour codes, with room for the longest secret on either side.
pub fn coloured_parts(text: &[u8]) -> Vec<Range<usize>> {
    const ROOM: usize = 16 << 10;
    let mut parts: Vec<Range<usize>> = Vec::new();
    for code in colours(text) {
        let covered = parts.last().map_or(0, |part| part.end);
        let (from, to) = (code.start.saturating_sub(ROOM), text.len().min(code.end + ROOM));
        if to <= covered {
            continue;
        }
        let end = memchr::memchr(b'\n', &text[to..]).map_or(text.len(), |at| to + at + 1);
        match parts.last_mut() {
            Some(part) if from <= part.end => part.end = end,
            _ => parts.push(memchr::memrchr(b'\n', &text[..from]).map_or(0, |at| at + 1)..end),
        }
    }
    parts
}

/// A terminal's colour codes, which `grep --color` puts in the middle of a token.
pub fn colours(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr_iter(0x1b, text).filter_map(|at| {
        let rest = text[at + 1..].strip_prefix(b"[")?;
        let length = DIGIT.and(";:").leading(rest, 32);
        rest.get(length)?.is_ascii_alphabetic().then_some(at..at + length + 3)
    })
}
