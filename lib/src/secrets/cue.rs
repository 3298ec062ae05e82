//! Secrets that only the text around them gives away.

use super::{Finding, key, login, named};

#[derive(Clone, Copy)]
enum Cue {
    Name,
    /// A short word that is a name only where a word ends with it.
    Word(usize),
    WebKey,
    Reader(fn(&[u8], usize) -> Option<Finding>),
}

/// Matched in any case, and tried in order.
#[rustfmt::skip]
const CUES: &[(&[u8], Cue)] = &[
    (b"key", Cue::Reader(key::armoured)), (b"auth", Cue::Reader(login::pair)), (b"login(", Cue::Reader(login::pair)),
    (b"credential", Cue::Reader(login::pair)), (b"identified ", Cue::Reader(login::identified)),
    (b"session=", Cue::Name), (b"key", Cue::Name), (b"secret", Cue::Name), (b"token", Cue::Name), (b"pass", Cue::Name),
    (b"pwd", Cue::Name), (b"_pw", Cue::Word(3)), (b"psk", Cue::Name), (b"auth", Cue::Name),
    (b"cred", Cue::Name), (b"bearer", Cue::Name), (b"pat", Cue::Word(3)), (b"cookie", Cue::Name),
    (b"sessid", Cue::Name), (b"sessionid", Cue::Name), (b"pepper", Cue::Name), (b"kty", Cue::WebKey),
    (b"://", Cue::Reader(login::password)), (b"@tcp", Cue::Reader(login::go_address)),
    (b"thin:", Cue::Reader(login::oracle_address)),
    (b"sig=", Cue::Reader(login::signature)), (b"private-l", Cue::Reader(key::putty)),
    (b" -u", Cue::Reader(login::flag)), (b" --u", Cue::Reader(login::flag)), (b" -p", Cue::Reader(login::flag)),
    (b" -a", Cue::Reader(login::flag)), (b" -w", Cue::Reader(login::flag)),
];

/// The low five bits of three bytes, which are the same in either case.
#[inline(always)]
pub const fn roll(hash: usize, byte: u8) -> usize {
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

/// Whether a cue may begin with the three bytes that [`roll`] made this of.
#[inline(always)]
pub fn may_open(hash: usize) -> bool {
    OPENINGS[hash / 8 % OPENINGS.len()] >> (hash % 8) & 1 == 1
}

/// Returns the place before which no other cue counts.
pub fn follow(text: &[u8], at: usize, found: &mut Vec<Finding>) -> usize {
    let first = text[at].to_ascii_lowercase();
    let is_here = |cue: &[u8]| {
        cue[0] == first
            && text.get(at..at + cue.len()).is_some_and(|it| it.eq_ignore_ascii_case(cue))
    };
    for (_, cue) in CUES.iter().filter(|(cue, _)| is_here(cue)) {
        match *cue {
            Cue::Word(length) if text.get(at + length).is_some_and(u8::is_ascii_alphabetic) => {}
            Cue::Name | Cue::Word(_) => return named::read(text, at, found),
            Cue::WebKey => key::web_key(text, at, found),
            Cue::Reader(read) => {
                if let Some(finding) = read(text, at) {
                    let end = finding.span.end;
                    found.push(finding);
                    return end;
                }
            }
        }
    }
    at
}
