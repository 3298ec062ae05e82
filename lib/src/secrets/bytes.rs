//! Alphabets, and where a word begins.

use std::ops::Range;

/// A set of ASCII characters.
#[derive(Clone, Copy)]
pub struct Alphabet([u64; 4]);

pub const DIGIT: Alphabet = Alphabet::of("0123456789");
pub const HEX: Alphabet = DIGIT.and("abcdefABCDEF");
pub const UUID: Alphabet = HEX.and("-");
pub const UPPER: Alphabet = DIGIT.and("ABCDEFGHIJKLMNOPQRSTUVWXYZ");
pub const LOWER: Alphabet = DIGIT.and("abcdefghijklmnopqrstuvwxyz");
pub const ALNUM: Alphabet = UPPER.and("abcdefghijklmnopqrstuvwxyz");
pub const WORD: Alphabet = ALNUM.and("_");
/// URL-safe base64.
pub const URL: Alphabet = ALNUM.and("-_");
pub const DOTTED: Alphabet = URL.and(".");
pub const BASE64: Alphabet = ALNUM.and("+/=");
/// Either kind of base64.
pub const BLOB: Alphabet = URL.and("+/=");
/// What any provider's token is made of.
pub const TOKEN: Alphabet = BLOB.and(".~:");

impl Alphabet {
    #[inline(always)]
    pub const fn of(characters: &str) -> Self {
        Self([0; 4]).and(characters)
    }

    #[inline(always)]
    pub const fn and(mut self, more: &str) -> Self {
        let mut at = 0;
        while at < more.len() {
            let byte = more.as_bytes()[at];
            self.0[byte as usize / 64] |= 1 << (byte % 64);
            at += 1;
        }
        self
    }

    #[inline(always)]
    pub const fn has(&self, byte: u8) -> bool {
        self.0[byte as usize / 64] >> (byte % 64) & 1 == 1
    }

    pub fn spells(&self, text: &[u8]) -> bool {
        text.iter().all(|&byte| self.has(byte))
    }

    /// How many of the first `most` bytes belong to it, unbroken.
    pub fn leading(&self, text: &[u8], most: usize) -> usize {
        let text = &text[..text.len().min(most)];
        text.iter().position(|&byte| !self.has(byte)).unwrap_or(text.len())
    }

    /// The same, from the end.
    pub fn trailing(&self, text: &[u8], most: usize) -> usize {
        text.iter().rev().take(most).take_while(|&&byte| self.has(byte)).count()
    }
}

/// Whether a word can begin after this text. An escape ends in a letter or digit but is no word.
pub fn ends_at_boundary(before: &[u8]) -> bool {
    match before {
        [.., last] if !last.is_ascii_alphanumeric() => true,
        [] | [.., b'\\', b'n' | b'r' | b't'] => true,
        [.., b'%', a, b] | [.., b'\\', b'x', a, b] | [.., b'\\', b'u', b'0', b'0', a, b] => {
            HEX.spells(&[*a, *b])
        }
        // A colour code that is spelled out, as in a script or in JSON.
        [rest @ .., b'm' | b'K'] => {
            rest[..rest.len() - DIGIT.and(";").trailing(rest, 16)].ends_with(b"[")
        }
        _ => false,
    }
}

pub fn contains(text: &[u8], part: &str) -> bool {
    let first = part.as_bytes()[0];
    let starts = memchr::memchr2_iter(first.to_ascii_lowercase(), first.to_ascii_uppercase(), text);
    starts.into_iter().any(|at| starts_with(&text[at..], part))
}

pub fn starts_with(text: &[u8], start: &str) -> bool {
    text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start.as_bytes()))
}

pub fn ends_with(text: &[u8], end: &str) -> bool {
    text.len().checked_sub(end.len()).is_some_and(|at| starts_with(&text[at..], end))
}

pub fn is_mixed_case(text: &[u8]) -> bool {
    text.iter().any(u8::is_ascii_lowercase) && text.iter().any(u8::is_ascii_uppercase)
}

pub fn is_one_of(word: &[u8], list: &[&str]) -> bool {
    list.iter().any(|it| word.len() == it.len() && word.eq_ignore_ascii_case(it.as_bytes()))
}

/// A place with up to `reach` bytes on either side.
pub fn around(text: &[u8], place: Range<usize>, reach: usize) -> &[u8] {
    &text[place.start.saturating_sub(reach)..text.len().min(place.end + reach)]
}

/// The whole groups of either kind of base64, decoded.
pub fn decode(text: &[u8]) -> Vec<u8> {
    let standard = text.iter().take_while(|byte| **byte != b'=').map(|byte| match byte {
        b'-' => b'+',
        b'_' => b'/',
        other => *other,
    });
    let mut standard: Vec<u8> = standard.collect();
    let length = standard.len() * 3 / 4;
    standard.resize(standard.len().next_multiple_of(4), b'A');
    let mut decoded = data_encoding::BASE64_NOPAD.decode(&standard).unwrap_or_default();
    decoded.truncate(length);
    decoded
}

/// The start of the line that leads up to a place, or its last 120 bytes.
pub fn line_before(text: &[u8], at: usize) -> &[u8] {
    let near = &text[at.saturating_sub(120)..at];
    &near[memchr::memrchr(b'\n', near).map_or(0, |it| it + 1)..]
}
