//! A random value under a name that says it is secret.

use std::ops::Range;

use super::bytes::*;
use super::digest::is_digest;
use super::name::{self, Sense};
use super::reader::{Reader, Value};
use super::{Finding, public, random};

const LONGEST_NAME: usize = 64;

/// Reads the name that has `at` in it. Returns the place from which to look for the next.
pub fn read(text: &[u8], at: usize, found: &mut Vec<Finding>) -> usize {
    let mut end = at + URL.leading(&text[at..], LONGEST_NAME);
    if end == at + LONGEST_NAME {
        return end;
    }
    let mut start = at - URL.trailing(&text[..at], LONGEST_NAME);
    start += usize::from(start < at && text[..start].ends_with(b"\\"));
    // Most names are followed by nothing that could be a value, and that is the cheaper test.
    let (name, mut known) = (start..end, None);
    for mut value in Reader::new(text, name.clone()).take(6) {
        // A long run of code is not read again for each name in it.
        if value.span.len() > 256 {
            end = value.span.end - LONGEST_NAME;
        }
        if !could_be_drawn(&text[value.span.clone()], value.is_quoted) {
            continue;
        }
        let Some(sense) = *known.get_or_insert_with(|| sense(text, name.clone())) else { break };
        if is_digest(text, name.clone(), sense, &value) {
            break;
        }
        // A flag needs no sign before its value. `--secret` as often takes a secret's name.
        let flag = text[name.clone()].strip_prefix(b"--");
        value.is_assigned |= sense == Sense::Secret && flag.is_some_and(|it| it != b"secret");
        if let Some(kind) = judge(text, &value, sense)
            && !public::is_explained(text, name.clone(), value.span.clone())
            && (sense >= Sense::Likely || !public::is_likely_open(text, value.span.clone()))
        {
            found.push(Finding::new(kind, value.span.clone()));
            return value.span.end;
        }
    }
    end
}

fn could_be_drawn(value: &[u8], is_quoted: bool) -> bool {
    if value.len() < 8
        || !is_quoted && value.iter().any(|it| const { Alphabet::of("()[]{}") }.has(*it))
    {
        return false;
    }
    let value = &value[..value.len().min(64)];
    value.len() >= 24 && value.iter().any(u8::is_ascii_digit) || !random::is_words(value)
}

/// What a name says where it stands.
fn sense(text: &[u8], name: Range<usize>) -> Option<Sense> {
    let before = &text[..name.start];
    // A secret store names its entries by paths, and takes the value in a flag.
    let is_in_path = matches!(before, [.., b'<', b'/'])
        || matches!(before, [.., it, b'/' | b'+'] if ALNUM.has(*it))
            && !text[name.end..].starts_with(b" --");
    let is_in_blob = BLOB.trailing(&text[..name.end], 64) == 64
        && !random::is_words(&text[name.end - 64..name.end])
        && !text[name.end - 64..name.end].contains(&b'=');
    let sense = name::sense(&text[name.clone()]).filter(|_| !is_in_path && !is_in_blob)?;
    if sense != Sense::Faint {
        return Some(sense);
    }
    // `api.key`, `API key` and a `key` under `api:` are one name.
    let parent = before[before.len().saturating_sub(40)..].trim_ascii_end().strip_suffix(b":");
    let lead = parent.unwrap_or(before);
    let lead = &lead[lead.len() - URL.and(". ").trailing(lead, 24)..];
    match name::sense(&[lead, b" key"].concat())? {
        Sense::Secret => Some(Sense::Secret),
        _ if parent.is_some() || before.ends_with(b".") => Some(Sense::Mentioned),
        _ if matches!(before.last(), Some(b'?' | b'&')) => Some(Sense::Likely),
        // Kaggle's file of credentials.
        _ if line_before(text, name.start).starts_with(b"{\"username\"")
            && text.get(name.end + 3..).is_some_and(|it| HEX.leading(it, 33) == 32) =>
        {
            Some(Sense::Mentioned)
        }
        _ => Some(Sense::Faint),
    }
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

        Sense::Secret | Sense::Likely | Sense::Mentioned => (20, 20),
        Sense::Faint if value.is_assigned && drawn.len() <= 64 && has_mixed_run(drawn) => (32, 40),
        Sense::Faint => return None,
    };
    let is_wordpress_key =
        drawn.len() == 64 && value.is_quoted && text[value.span.end..].starts_with(b"' )");

    let is_secret = drawn.len() >= shortest
        && random::has_random_part(drawn, bits)
        && (is_literal(drawn, value.is_quoted, sense) || is_wordpress_key)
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
    let longest_run = longest_run(value);
    let is_code = !is_quoted
        && (contains(value, "&&")
            || contains(value, "||")
            || contains(value, "=0x")
            || value.starts_with(b"0x") && value.len() <= "0x0123456789abcdefULL".len()
            || has(b".:=|") && longest_run < 12 && (digits == 0 || sense != Sense::Password)
            || value.len() < 16 && digits == 0 && is_plain
            || has(b"_")
                && (longest_run < 12 && UPPER.and("_").spells(value) || value.starts_with(b"0x")));
    let is_pattern = has(b"\\")
        || ["[a-z", "[A-Z", "[0-9", "[^", "(?", ".*"].iter().any(|it| contains(value, it));
    let extension = value.rsplit(|it| *it == b'.').next().filter(|it| it.len() < value.len());
    let is_file = is_plain && extension.is_some_and(|it| it.len() <= 4 && LOWER.spells(it));
    let is_path = value.starts_with(b"/")
        && !(BASE64.spells(value) && longest_run >= 8 && is_mixed_case(value));
    // A resource's name, such as `prod-db-creds-7f9c8d6b5`.
    let words = value.split(|it| b"-_".contains(it));
    let words = words.filter(|it| it.len() >= 4 && it.iter().all(u8::is_ascii_lowercase));
    let is_name = longest_run < 12
        && words.count() > usize::from(sense == Sense::Password)
        && LOWER.and("-_").spells(value)
        && !UUID.spells(value);
    value.iter().all(u8::is_ascii_graphic)
        && !is_name
        && letters >= 2
        // A list of numbers, such as an icon's outline.
        && count(|it| *it == b',') < 6
        && (letters + digits) * 2 > value.len()
        && (is_plain || sense >= Sense::Secret)
        && !(is_code || is_pattern || is_file || is_path || is_reference(value))
        && !contains(value, "://")
        && !contains(value, "...")
        && !contains(value, "***")
}

/// A cache's key or a test vector is in hex, and `pk_` marks a publishable key.
fn has_mixed_run(value: &[u8]) -> bool {
    let mut runs = value.split(|it| !ALNUM.has(*it));
    !value.starts_with(b"pk_")
        && runs.any(|run| run.len() >= 24 && is_mixed_case(run) && !HEX.spells(run))
}

fn longest_run(value: &[u8]) -> usize {
    value.split(|it| !it.is_ascii_alphanumeric()).map(<[u8]>::len).max().unwrap_or(0)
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
    let digits = plain.iter().filter(|it| it.is_ascii_digit()).count();
    // LDIF keeps a password's hash in base64.
    let is_hash = plain.starts_with(b"{") && public::is_harmless(plain);
    is_hash
        || plain.len() >= 4
            && (digits <= 6 || random::is_placeholder(plain))
            && DOTTED.and(" :!@").spells(plain)
            && !random::is_random(plain, 4)
}
