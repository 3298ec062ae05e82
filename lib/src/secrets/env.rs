//! The text of an env file, where a name is enough to make its value a secret.

use std::ops::Range;

use super::bytes::*;
use super::name::{self, Sense};
use super::{Finding, labels, random};

/// The values of secret-sounding names, and the passwords in URLs, whatever their shape.
///
/// A line may have a number, a file's name or a diff's sign before it. `applies` is given that
/// margin and the value.
pub fn env_values(text: &str, applies: impl Fn(&str, &str) -> bool) -> Vec<Finding> {
    let (mut found, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let mut end = text[start..].find('\n').map_or(text.len(), |it| start + it);
        if let Some((name, value)) = assignment(text, start..end)
            && applies(&text[start..name.start], &text[value.clone()])
            && let Some(finding) = secret(text.as_bytes(), name, value)
        {
            end = end.max(finding.span.end);
            found.push(finding);
        }
        start = text.ceil_char_boundary(end + 1);
    }
    found
}

fn assignment(text: &str, line: Range<usize>) -> Option<(Range<usize>, Range<usize>)> {
    let (before, after) = text[line.clone()].split_once('=')?;
    let name_end = line.start + before.trim_end().len();
    let name = name_end - DOTTED.trailing(before.trim_end().as_bytes(), 128)..name_end;
    let start = line.end - after.trim_start().len();
    let quote = text[start..line.end].bytes().next().filter(|byte| b"\"'`".contains(byte));
    // A quoted value may go on for several lines.
    let closing = quote.and_then(|quote| {
        let inside = &text.as_bytes()[start..];
        memchr::memchr_iter(quote, inside).skip(1).find(|at| inside[at - 1] != b'\\')
    });
    let value = match closing {
        Some(closing) => start + 1..start + closing,
        None => start..start + text[start..line.end].split(" #").next()?.trim_end().len(),
    };
    let is_comment = text[start..].starts_with("# ");
    (!value.is_empty() && !is_comment).then_some((name, value))
}

fn secret(text: &[u8], name: Range<usize>, place: Range<usize>) -> Option<Finding> {
    let (name, value) = (&text[name], &text[place.clone()]);
    let is_switch = is_one_of(value, &["true", "false", "yes", "no", "on", "off"])
        || value.len() <= 6 && DIGIT.spells(value);
    let is_folder = is_one_of(name, &["PWD", "OLDPWD", "SSH_AUTH_SOCK"]);
    let sense = name::sense(name).or(ends_with(name, "salt").then_some(Sense::Likely));
    if labels(value).next().is_some() || is_folder {
        return None;
    }
    if sense.is_some_and(|sense| sense >= Sense::Secret || !is_switch) {
        return Some(Finding::new("secret", place));
    }
    let authority = memchr::memmem::find(value, b"://")? + 3;
    let length = value[authority..].iter().take_while(|byte| **byte != b'/').count();
    let sign = value[..authority + length].iter().rposition(|byte| *byte == b'@')?;
    let colon = authority + value.get(authority..sign)?.iter().position(|byte| *byte == b':')?;
    (colon + 1 < sign)
        .then(|| Finding::new("url-password", place.start + colon + 1..place.start + sign))
}

/// Whether a value that is known to be secret can be told from the ordinary words of other text.
pub fn is_distinctive(value: &str) -> bool {
    let value = value.as_bytes();
    let has = |class: fn(&u8) -> bool| value.iter().any(class);
    value.len() >= 8
        && has(u8::is_ascii_alphabetic)
        && (has(u8::is_ascii_digit) || !random::is_words(value))
}
