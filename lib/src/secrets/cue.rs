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
    (b"key", Cue::Reader(key::armoured)), (b"key", Cue::Reader(key::enclosed)),
    (b"auth", Cue::Reader(login::pair)), (b"login(", Cue::Reader(login::pair)),
    (b"credential", Cue::Reader(login::pair)), (b"identified ", Cue::Reader(login::identified)),
    (b"jwt.", Cue::Reader(login::argument)), (b"hmac", Cue::Reader(login::argument)), (b"connection(", Cue::Reader(login::argument)),
    (b"mysqli", Cue::Reader(login::argument)), (b"securestring ", Cue::Reader(login::argument)), (b":5432:", Cue::Reader(login::pgpass)), (b"passwd", Cue::Reader(login::chpasswd)),
    (b"session=", Cue::Name), (b"key", Cue::Name), (b"secret", Cue::Name), (b"token", Cue::Name), (b"pass", Cue::Name),
    (b"pwd", Cue::Name), (b"_pw", Cue::Word(3)), (b"psk", Cue::Name), (b"auth", Cue::Name),
    (b"cred", Cue::Name), (b"bearer", Cue::Name), (b"pat", Cue::Word(3)), (b"cookie", Cue::Name),
    (b"sessid", Cue::Name), (b"sessionid", Cue::Name), (b"pepper", Cue::Name), (b"seed", Cue::Word(4)), (b"kty", Cue::WebKey),
    (b"honeycomb-", Cue::Name),
    (b"://", Cue::Reader(login::password)), (b"@tcp", Cue::Reader(login::go_address)),
    (b"thin:", Cue::Reader(login::oracle_address)), (b"sqlplus ", Cue::Reader(login::oracle_client)),
    (b"sig=", Cue::Reader(login::signature)), (b"private-l", Cue::Reader(key::putty)),
    (b" --u", Cue::Reader(login::flag)), (b" -u", Cue::Reader(login::flag)), (b" -p", Cue::Reader(login::flag)),
    (b" -a", Cue::Reader(login::flag)), (b" -w", Cue::Reader(login::flag)),
];

/// Follows the last four bytes against the start of every cue at once, by the shift-or method.
///
/// It has a lane for each of the four places, and in each lane a bit for each of 16 groups of
/// cues. The bit is clear if some cue of the group fits so far.
#[derive(Clone, Copy)]
pub struct Window(u64);

impl Window {
    pub const LENGTH: usize = 4;
    pub const EMPTY: Self = Self(!0);

    /// Whether a cue may begin at the first of the window's bytes.
    #[inline(always)]
    pub fn push(&mut self, byte: u8) -> bool {
        self.0 = self.0 << 16 | MISFITS[usize::from(byte)];
        self.0 < 0xffff << 48
    }
}

/// For each byte and place, the groups in which no cue has that byte there.
static MISFITS: [u64; 256] = {
    let (mut table, mut groups, mut each) = ([!0; 256], [None; CUES.len()], 0);
    while each < CUES.len() {
        let (cue, is_word) = (CUES[each].0, matches!(CUES[each].1, Cue::Word(_)));
        // Cues that begin and end alike share a group, which lets few other words through.
        let first = if cue[0].is_ascii_alphabetic() { cue[0] as usize } else { 0 };
        let (kind, mut group) = (first * 4 + (cue.len() < 4) as usize + is_word as usize, 0);
        while matches!(groups[group], Some(other) if other != kind) {
            group += 1;
        }
        groups[group] = Some(kind);
        let mut pair = 0;
        while pair < Window::LENGTH * 256 {
            let (place, byte) = (pair / 256, pair as u8);
            let fits = match place < cue.len() {
                true => byte.to_ascii_lowercase() == cue[place],
                false => !(is_word && byte.is_ascii_alphabetic()),
            };
            table[byte as usize] &= !((fits as u64) << (16 * place + group % 16));
            pair += 1;
        }
        each += 1;
    }
    table
};

static INITIALS: [u8; CUES.len()] = {
    let (mut initials, mut each) = ([0; _], 0);
    while each < CUES.len() {
        initials[each] = CUES[each].0[0];
        each += 1;
    }
    initials
};

/// Returns the place before which no other cue counts.
pub fn follow(text: &[u8], at: usize, found: &mut Vec<Finding>) -> usize {
    for each in memchr::memchr_iter(text[at].to_ascii_lowercase(), &INITIALS) {
        let (spelling, cue) = CUES[each];
        if !text.get(at..at + spelling.len()).is_some_and(|it| it.eq_ignore_ascii_case(spelling)) {
            continue;
        }
        match cue {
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
