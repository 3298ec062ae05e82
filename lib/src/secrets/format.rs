//! Matches the rows of the provider table. Its index is built at compile time.

use super::bytes::*;
use super::providers::FORMATS;
use super::{Finding, public, random};

pub struct Format {
    pub kind: &'static str,
    pub prefixes: &'static [&'static str],
    pub body: Part,
    /// What precedes the prefix, in a token that has its mark in the middle.
    pub lead: Option<Part>,
    /// A body that passes is a secret however it reads. One that fails may be a real token with a
    /// slip in it, so it is judged like any other.
    checksum: Option<fn(&[u8]) -> bool>,
}

#[derive(Clone, Copy)]
pub struct Part {
    pub alphabet: Alphabet,
    pub least: usize,
    pub most: usize,
}

pub const fn row(
    kind: &'static str,
    prefixes: &'static [&'static str],
    alphabet: Alphabet,
    least: usize,
    most: usize,
) -> Format {
    Format { kind, prefixes, body: Part { alphabet, least, most }, lead: None, checksum: None }
}

impl Format {
    pub const fn after(self, alphabet: Alphabet, least: usize, most: usize) -> Self {
        Self { lead: Some(Part { alphabet, least, most }), ..self }
    }

    pub const fn checked(self, checksum: fn(&[u8]) -> bool) -> Self {
        Self { checksum: Some(checksum), ..self }
    }

    fn read(&self, text: &[u8], at: usize) -> Option<Finding> {
        let prefixes = self.prefixes.iter().filter(|it| text[at..].starts_with(it.as_bytes()));
        let prefix = prefixes.max_by_key(|it| it.len())?;
        let start = match self.lead {
            Some(Part { alphabet, least, most }) => {
                Some(alphabet.trailing(&text[..at], most)).filter(|it| *it >= least)
            }
            None => Some(0),
        }
        .map(|lead| at - lead)?;
        // Telegram's URLs put the token directly after `bot`.
        let before = &text[..start];
        if !(ends_at_boundary(before) || before.ends_with(b"/bot")) || is_in_blob(before, prefix) {
            return None;
        }

        let (from, Part { alphabet, least, most }) = (at + prefix.len(), self.body);
        // The start of a body is judged before the rest is read, which keeps near-misses cheap.
        let head = &text[from..from + alphabet.leading(&text[from..], most.min(96))];
        if head.len() < least.min(96) {
            return None;
        }
        if head.get(..48).is_some_and(random::is_patterned) {
            return None;
        }
        let drawn = if at - start > head.len() { &text[start..at] } else { head };
        let bits = if prefix.len() > 4 { -2 } else { 8 };
        if !self.checksum.is_some_and(|holds| holds(head)) && !random::has_random_part(drawn, bits)
        {
            return None;
        }
        let mut end = from + alphabet.leading(&text[from..], most);
        // A prefix that is a short word also turns up inside names, as in `cache-key-`.
        if prefix.len() <= 4
            && matches!(before, [.., word, b'-' | b'_'] if ALNUM.has(*word))
            && self.lead.is_none()
            && HEX.and("-").spells(head)
        {
            return None;
        }
        let goes_on = text.get(end).is_some_and(|&next| {
            ALNUM.has(next)
                || alphabet.has(next) && text.get(end + 1).is_some_and(|it| ALNUM.has(*it))
        });
        end -= usize::from(text[end - 1] == b'.');
        let is_secret = !goes_on
            && end >= from + least
            && !random::is_placeholder(&text[(start + prefix.len()).min(from)..end])
            && !public::is_published(text, start..end);
        is_secret.then(|| Finding::new(self.kind, start..end))
    }
}

/// Whether the text so far ends inside encoded data that could spell this prefix by chance.
pub fn is_in_blob(before: &[u8], prefix: &str) -> bool {
    let line = before.trim_ascii_end();
    let (data, alphabet, least) = match before.last() {
        Some(b'+' | b'/') if BASE64.spells(prefix.as_bytes()) => (before, BASE64, 40),
        Some(b'-' | b'_') if URL.spells(prefix.as_bytes()) => (before, URL, 24),
        Some(b'\n') if ALNUM.spells(prefix.as_bytes()) => (line, BASE64, 60),
        _ => return false,
    };
    let run = &data[data.len() - alphabet.trailing(data, 64)..];
    // Padding ends a blob, so a line with `=` in it is an assignment.
    run.len() >= least && BLOB.spells(run) && !run.contains(&b'=') && !random::is_words(run)
}

/// One bit for each row.
type Rows = [u64; FORMATS.len().div_ceil(64)];

/// For each of a prefix's first three places, the rows that have a given byte there.
static INDEX: [[Rows; 128]; 3] = {
    let mut index = [[[0; _]; 128]; 3];
    let mut row = 0;
    while row < FORMATS.len() {
        let mut each = 0;
        while each < FORMATS[row].prefixes.len() {
            let prefix = FORMATS[row].prefixes[each].as_bytes();
            index[0][prefix[0] as usize][row / 64] |= 1 << (row % 64);
            index[1][prefix[1] as usize][row / 64] |= 1 << (row % 64);
            let mut third = 0;
            while third < 128 {
                if prefix.len() == 2 || prefix[2] as usize == third {
                    index[2][third][row / 64] |= 1 << (row % 64);
                }
                third += 1;
            }
            each += 1;
        }
        row += 1;
    }
    index
};

/// For each byte, the bytes that follow it at the start of a mark in the middle of a token.
static MIDDLE_MARKS: [Alphabet; 256] = {
    let (mut table, mut row) = ([Alphabet::of(""); 256], 0);
    while row < FORMATS.len() {
        let mut each = 0;
        while FORMATS[row].lead.is_some() && each < FORMATS[row].prefixes.len() {
            let mark = FORMATS[row].prefixes[each];
            let first = mark.as_bytes()[0] as usize;
            table[first] = table[first].and(mark.split_at(2).0.split_at(1).1);
            each += 1;
        }
        row += 1;
    }
    table
};

/// Whether such a mark may be at `at`. No other can be in the middle of a word.
#[inline(always)]
pub fn may_follow_lead(text: &[u8], at: usize) -> bool {
    text.get(at + 1).is_some_and(|next| MIDDLE_MARKS[usize::from(text[at])].has(*next))
}

/// The token whose prefix is at `at`.
pub fn at(text: &[u8], at: usize) -> Option<Finding> {
    let first = INDEX[0].get(usize::from(text[at]))?;
    let second = INDEX[1].get(usize::from(*text.get(at + 1)?))?;
    let third = INDEX[2].get(usize::from(*text.get(at + 2)?))?;
    for word in 0..first.len() {
        let mut rows = first[word] & second[word] & third[word];
        while rows != 0 {
            let format = &FORMATS[word * 64 + rows.trailing_zeros() as usize];
            if let Some(finding) = format.read(text, at) {
                return Some(finding);
            }
            rows &= rows - 1;
        }
    }
    None
}

/// GitHub's and npm's: the last six characters are the CRC32 of the rest.
pub fn crc_in_base62(body: &[u8]) -> bool {
    const DIGITS: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    let Some((drawn, check)) = body.split_last_chunk::<6>() else { return false };
    let digit = |byte| DIGITS.iter().position(|it| it == byte).unwrap_or_default() as u64;
    check.iter().fold(0, |sum, byte| sum * 62 + digit(byte)) == u64::from(crc32fast::hash(drawn))
}
