//! A random value under a name that says it is secret, in any syntax.
//!
//! No language is parsed. From the name, the reader steps over punctuation and a few words that
//! syntaxes put between a name and its value, and judges what it comes to.

use std::ops::Range;

use super::bytes::*;
use super::name::{self, Sense};
use super::{Finding, public, random};

/// How far from its name a value may begin.
const REACH: usize = 160;
const LONGEST: usize = 4096;

/// Words that may stand between a name and its value.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "value", "default", "defaultvalue", "string", "str", "static", "const", "char", "byte", "bytes", "key",
    "b", "r", "u", "f", "l", "u8", "new", "some", "from", "or", "is", "was", "to", "as", "now", "content",
    "secretstr", "secretstring", "secret", "cdata", "bearer", "token", "basic", "bot", "apikey", "ssws",
];

/// The words that may open a later line and still lead to the value.
const LATER: &[&str] = &["value", "default", "string"];

/// Reads the name that has `at` in it. Returns where that name ends.
pub fn read(text: &[u8], at: usize, found: &mut Vec<Finding>) -> usize {
    let end = at + URL.leading(&text[at..], 64);
    let mut start = at - URL.trailing(&text[..at], 64);
    start += usize::from(start < at && text[..start].ends_with(b"\\"));
    // Most names are followed by nothing that could be a value, and that is the cheaper test.
    let mut reader =
        Reader { text, name: start..end, at: end, is_assigned: false, is_typed: false };
    let mut sense = None;
    while let Some(value) = reader.next() {
        let drawn = &text[value.span.clone()];
        if drawn.len() < 8 || !could_be_drawn(drawn) {
            continue;
        }
        let Some(sense) = *sense.get_or_insert_with(|| reader.sense()) else { break };
        if let Some(kind) = judge(text, &value, sense) {
            found.push(Finding::new(kind, value.span.clone()));
            return value.span.end;
        }
    }
    end
}

fn could_be_drawn(value: &[u8]) -> bool {
    let value = &value[..value.len().min(64)];
    value.iter().all(u8::is_ascii_graphic) && !random::is_words(value)
        || value.starts_with(b"ey")
        || value.iter().any(u8::is_ascii_digit) && value.len() >= 24
}

struct Value {
    span: Range<usize>,
    is_quoted: bool,
    /// There is more than a space between the name and it.
    is_assigned: bool,
}

struct Reader<'a> {
    text: &'a [u8],
    name: Range<usize>,
    at: usize,
    is_assigned: bool,
    /// A colon was the last sign, so a word may be a type that the value follows.
    is_typed: bool,
}

impl Reader<'_> {
    fn sense(&self) -> Option<Sense> {
        let Self { text, name, .. } = self;
        let before = &text[..name.start];
        if before.ends_with(b"</") && !text[name.clone()].eq_ignore_ascii_case(b"key") {
            return None;
        }
        let sense = name::sense(&text[name.clone()])?;
        if sense != Sense::Faint {
            return Some(sense);
        }
        // `api.key` and `API key` are one name.
        let whole = before.len() - URL.and(". ").trailing(before, 24);
        let is_parameter = matches!(before.last(), Some(b'?' | b'&'));
        match name::sense(&text[whole..name.end])? {
            Sense::Secret => Some(Sense::Secret),
            _ if is_parameter || before.ends_with(b".") => Some(Sense::Likely),
            _ => Some(Sense::Faint),
        }
    }

    /// The next thing that could be the value.
    fn next(&mut self) -> Option<Value> {
        let text = self.text;
        let mut only_later_words = false;
        while self.at < self.name.end + REACH {
            let rest = text.get(self.at..)?;
            let is_attached = self.at == self.name.end
                || self.at == self.name.end + 1 && text[self.name.end] == b'\\';
            match *rest {
                [] | [b';', ..] => return None,
                [b'"' | b'\'' | b'`', ..] if is_attached && self.is_name_quoted() => {}
                [b'"' | b'\'' | b'`', next, ..] if next == rest[0] => {}
                [b'"' | b'\'' | b'`', b':' | b'=' | b',', b' ' | b'"', ..] => {}
                [b'"' | b'\'' | b'`', ..] => return self.quoted(only_later_words),
                [b'\n', ..] | [b'\\', b'n', ..] => {
                    let line = text[self.name.end..self.at].trim_ascii_end();
                    only_later_words |= !line.last().is_some_and(|it| b"=:([|>-\\+".contains(it));
                    self.at += usize::from(rest[0] == b'\\');
                }
                // A name in a list of arguments is not being given the next one.
                [b',' | b')', ..] if is_attached => return None,
                [b',', ..] if !self.is_name_quoted() => return None,
                [b'=' | b':' | b'>' | b',' | b'(', ..] => {
                    self.is_assigned = true;
                    self.is_typed = rest[0] == b':';
                }
                [b'<', b'/', ..] | [b'<', b'-', ..] => self.at += 1,
                [b'%', b'3', b'D' | b'd', ..] => (self.at, self.is_assigned) = (self.at + 2, true),
                [b'.', ..] if is_attached => return None,
                [
                    b'&' | b'*' | b'-' | b'+' | b'?' | b'@' | b'#' | b'!' | b'%' | b'^' | b'~',
                    ..,
                ] if self.is_assigned && self.opens_password(rest) => {
                    return self.bare(only_later_words);
                }
                [byte, ..] if byte.is_ascii_alphanumeric() || b"_/$.".contains(&byte) => {
                    return self.bare(only_later_words);
                }
                _ => {}
            }
            self.at += 1;
        }
        None
    }

    fn is_name_quoted(&self) -> bool {
        let before = &self.text[..self.name.start];
        let start = before.len() - DOTTED.and(":/").trailing(before, 64);
        matches!(before[..start].last(), Some(b'"' | b'\'' | b'`' | b':')) || before.ends_with(b":")
    }

    /// A sign that is the first character of a value, and no operator.
    fn opens_password(&self, rest: &[u8]) -> bool {
        !self.text[..self.at].ends_with(b":") && bare_length(rest, 12) == 12
    }

    fn quoted(&mut self, only_later_words: bool) -> Option<Value> {
        let (text, start) = (self.text, self.at + 1);
        let quote = text[self.at];
        let inside = text[start..].iter().take(LONGEST);
        let length = inside.take_while(|it| **it != quote && it.is_ascii_graphic()).count();
        let mut end = start + length;
        let is_closed = text.get(end).is_none_or(|it| *it == quote || matches!(it, b'\n' | b'\r'));
        if text[start..end].ends_with(b"\\n") {
            end -= 2;
        }
        end -= usize::from(end > start && text[end - 1] == b'\\');
        let word = &text[start..end];
        if !is_closed || word.starts_with(b"${") {
            // `"Bearer …"` and `"${TOKEN:-…}"` are read on, word by word.
            self.at = start;
            return (!only_later_words).then(|| self.bare(false))?;
        }
        if only_later_words && !is_one_of(word, LATER) {
            return None;
        }
        let goes_on = is_one_of(word, FILLERS);
        self.at = if goes_on { start + length + 1 } else { usize::MAX };
        Some(Value { span: start..end, is_quoted: true, is_assigned: self.is_assigned })
    }

    fn bare(&mut self, only_later_words: bool) -> Option<Value> {
        let (text, start) = (self.text, self.at);
        let rest = &text[start..];
        let word = &rest[..WORD.leading(rest, 32)];
        if only_later_words && !is_one_of(word, LATER) {
            return None;
        }
        let is_filler = is_one_of(word, FILLERS)
            && !matches!(rest.get(word.len()), Some(b'-' | b'+' | b'/' | b'.'));
        let mut length = if is_filler { word.len() } else { bare_length(rest, LONGEST) };
        if self.is_in_query() {
            length = rest[..length].iter().take_while(|it| !matches!(it, b'&' | b'#')).count();
        }
        length -= Alphabet::of(".:)]}").trailing(&rest[..length], 3);
        let call = DOTTED.and(":!").leading(rest, 64);
        let after = rest[length..].trim_ascii_start();
        self.at = if is_filler {
            start + length
        } else if self.is_assigned && rest.get(call) == Some(&b'(') && wraps(&rest[..call]) {
            start + call
        } else if self.is_typed && matches!(after, [b'=' | b'|', ..])
            || ["||", "??", "?:", "or "].iter().any(|fallback| starts_with(after, fallback))
        {
            text.len() - after.len()
        } else {
            usize::MAX
        };
        self.at = self.at.max(start + 1);
        Some(Value { span: start..start + length, is_quoted: false, is_assigned: self.is_assigned })
    }

    fn is_in_query(&self) -> bool {
        matches!(self.text[..self.name.start].last(), Some(b'?' | b'&'))
            || self.text[self.name.end..self.at] == *b"="
                && self.text[self.at..]
                    .iter()
                    .take(200)
                    .take_while(|it| it.is_ascii_graphic())
                    .skip_while(|it| **it != b'&')
                    .any(|it| *it == b'=')
    }
}

/// A call that returns its argument in another type.
fn wraps(function: &[u8]) -> bool {
    [
        "from",
        "new",
        "decode",
        "decodestring",
        "fromhex",
        "unhexlify",
        "getbytes",
        "encode",
        "string",
        "of",
    ]
    .iter()
    .any(|end| ends_with(function, end))
}

fn bare_length(text: &[u8], most: usize) -> usize {
    let is_part = |byte: &&u8| byte.is_ascii_graphic() && !b"\"'`,;<>\\".contains(byte);
    text.iter().take(most).take_while(is_part).count()
}

fn judge(text: &[u8], value: &Value, sense: Sense) -> Option<&'static str> {
    let drawn = &text[value.span.clone()];
    let before = text[..value.span.start].trim_ascii_end();
    if ends_with(before, "basic") || ends_with(before, "auth\": \"") || ends_with(before, "_auth=")
    {
        let pair = decode(drawn);
        if let Some(colon) = pair.iter().position(|it| *it == b':').filter(|_| pair.is_ascii()) {
            let (user, password) = (&pair[..colon], &pair[colon + 1..]);
            let is_real = is_chosen(password) || user.len() >= 20 && random::is_random(user, 12);
            return is_real.then_some("basic-auth");
        }
    }
    let (shortest, bits) = match sense {
        Sense::Password if value.is_assigned || value.is_quoted => (8, 9),
        Sense::Password => (12, 14),
        Sense::Secret if value.is_assigned || value.is_quoted => (16, 12),
        Sense::Secret | Sense::Likely => (20, 20),
        Sense::Faint if value.is_assigned && !UUID.spells(drawn) && drawn.len() <= 64 => (32, 40),
        Sense::Faint => return None,
    };
    // A prefix such as `acme_live_` reads as words, and must not hide what follows it.
    let longest = drawn.split(|it| b"_-.:".contains(it)).max_by_key(|part| part.len())?;
    let is_secret = drawn.len() >= shortest
        && (random::is_random(drawn, bits)
            || longest.len() >= 20
                && random::is_random(longest, 20)
                && !random::is_placeholder(drawn))
        && is_literal(drawn, value.is_quoted, sense)
        && !public::is_harmless(drawn)
        && !public::is_published(text, value.span.clone())
        && !encodes_words(drawn);
    is_secret.then_some(if sense == Sense::Password { "password" } else { "secret" })
}

/// A password that somebody uses, whether drawn or thought up.
pub fn is_chosen(password: &[u8]) -> bool {
    password.len() >= 8 && random::is_random(password, 4) && !is_reference(password)
}

/// Not code, a pattern, a path or a number.
fn is_literal(value: &[u8], is_quoted: bool, sense: Sense) -> bool {
    let has = |signs: &[u8]| value.iter().any(|byte| signs.contains(byte));
    let count = |test: fn(&u8) -> bool| value.iter().filter(|byte| test(byte)).count();
    let (letters, digits) = (count(u8::is_ascii_alphabetic), count(u8::is_ascii_digit));
    let is_plain = TOKEN.and("%|").spells(value);
    // Minified code reads as random, but its words are short.
    let longest_run = value.split(|it| !it.is_ascii_alphanumeric()).map(<[u8]>::len).max();
    let is_code = !is_quoted
        && (has(b"()[]{}")
            || contains(value, "&&")
            || contains(value, "||")
            || has(b".:=|") && longest_run < Some(12) && (digits == 0 || sense != Sense::Password)
            || value.len() < 16 && digits == 0 && is_plain);
    let is_pattern = has(b"\\") || ["a-z", "0-9", "(?", ".*"].iter().any(|it| contains(value, it));
    let extension = value.rsplit(|it| *it == b'.').next().filter(|it| it.len() < value.len());
    let is_file = is_plain && extension.is_some_and(|it| it.len() <= 4 && LOWER.spells(it));
    let is_path = value.starts_with(b"/") && !(BASE64.spells(value) && longest_run >= Some(12));
    value.iter().all(u8::is_ascii_graphic)
        && letters >= 2
        && (letters + digits) * 2 > value.len()
        && (is_plain || sense >= Sense::Secret)
        && !(is_code || is_pattern || is_file || is_path || is_reference(value))
        && !contains(value, "://")
        && !contains(value, "...")
        && !contains(value, "***")
}

/// It stands for a value that is filled in later.
pub fn is_reference(value: &[u8]) -> bool {
    let encloses_name = |open: u8, close: u8| {
        value.split(|it| *it == open).skip(1).any(|rest| {
            let name = &rest[..DOTTED.leading(rest, 64)];
            rest.get(name.len()) == Some(&close) && (name.len() < 2 || random::is_words(name))
        })
    };
    let is_variable = |name: &[u8]| {
        WORD.and(":").spells(name) && (UPPER.and("_").spells(name) || random::is_words(name))
    };
    ["${", "$(", "{{", "#{", "%(", "<%"].iter().any(|mark| contains(value, mark))
        || value.strip_prefix(b"$").is_some_and(is_variable)
        || [(b'{', b'}'), (b'<', b'>'), (b'[', b']'), (b'%', b'%')]
            .into_iter()
            .any(|(open, close)| encloses_name(open, close))
}

/// `cGFzc3dvcmQ=` is only the word "password".
fn encodes_words(value: &[u8]) -> bool {
    let plain = if value.len() <= 128 { decode(value) } else { Vec::new() };
    let plain = plain.trim_ascii_end();
    plain.len() >= 4 && DOTTED.and(" :!@").spells(plain) && !random::is_random(plain, 4)
}
