//! Secrets that only the text around them gives away. One pass looks for three-letter cues.

use super::{Finding, key, named, url};

#[derive(Clone, Copy)]
enum Cue {
    Name,
    /// A short word that is a name only where a word ends with it.
    Word(usize),
    Key,
    WebKey,
    Reader(fn(&[u8], usize) -> Option<Finding>),
}

/// Matched in any case.
#[rustfmt::skip]
const CUES: &[(&[u8], Cue)] = &[
    (b"key", Cue::Key), (b"secret", Cue::Name), (b"token", Cue::Name), (b"pass", Cue::Name),
    (b"pwd", Cue::Name), (b"_pw", Cue::Word(3)), (b"psk", Cue::Name), (b"auth", Cue::Name),
    (b"cred", Cue::Name), (b"bearer", Cue::Name), (b"_pat", Cue::Word(4)), (b"cookie", Cue::Name),
    (b"sessid", Cue::Name), (b"sessionid", Cue::Name), (b"pepper", Cue::Name), (b"kty", Cue::WebKey),
    (b"://", Cue::Reader(url::password)), (b"@tcp", Cue::Reader(url::go_address)),
    (b"sig=", Cue::Reader(url::signature)), (b"private-l", Cue::Reader(key::putty)),
    (b" -u", Cue::Reader(url::flag)), (b" --u", Cue::Reader(url::flag)), (b" -p", Cue::Reader(url::flag)),
    (b" -a", Cue::Reader(url::flag)), (b" -w", Cue::Reader(url::flag)),
];

/// The low five bits of three bytes, which are the same in either case.
const fn roll(hash: usize, byte: u8) -> usize {
    (hash << 5 | (byte & 31) as usize) & 0x7fff
}

static OPENINGS: [u8; 0x1000] = {
    let (mut bits, mut each) = ([0; _], 0);
    while each < CUES.len() {
        let cue = CUES[each].0;
        let hash = roll(roll(roll(0, cue[0]), cue[1]), cue[2]);
        bits[hash / 8] |= 1 << (hash % 8);
        each += 1;
    }
    bits
};

pub fn find(text: &[u8], found: &mut Vec<Finding>) {
    let (mut hash, mut read_to) = (0, 0);
    for (last, &byte) in text.iter().enumerate() {
        hash = roll(hash, byte);
        if OPENINGS[hash / 8] >> (hash % 8) & 1 == 1 && last >= read_to + 2 {
            read_to = follow(text, last - 2, found);
        }
    }
}

/// Returns the place before which no other cue counts.
fn follow(text: &[u8], at: usize, found: &mut Vec<Finding>) -> usize {
    let first = text[at].to_ascii_lowercase();
    let is_here = |cue: &[u8]| {
        cue[0] == first
            && text.get(at..at + cue.len()).is_some_and(|it| it.eq_ignore_ascii_case(cue))
    };
    let finding = match CUES.iter().find(|(cue, _)| is_here(cue)).map(|(_, cue)| *cue) {
        None => None,
        Some(Cue::Word(length)) if text.get(at + length).is_some_and(u8::is_ascii_alphabetic) => {
            None
        }
        Some(Cue::Key) if let Some(finding) = key::armoured(text, at) => Some(finding),
        Some(Cue::Name | Cue::Word(_) | Cue::Key) => return named::read(text, at, found),
        Some(Cue::WebKey) => {
            key::web_key(text, at, found);
            None
        }
        Some(Cue::Reader(read)) => read(text, at),
    };
    let end = finding.as_ref().map_or(at, |finding| finding.span.end);
    found.extend(finding);
    end
}
