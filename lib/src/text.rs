//! Text on its way to a screen, a model or a log.

use std::borrow::Cow;

use jiff::tz::TimeZone;
use sha2::{Digest, Sha256};

use crate::secrets;

/// Makes text from a prompt, a command or a file safe to store and show: secrets become labels
/// and control characters go. Line breaks and tabs stay.
pub fn clean(text: &str) -> String {
    let redacted = secrets::redact(text);
    let printable = printable(&redacted);
    // Taking characters out can put the halves of a secret together.
    if printable.len() == redacted.len() { printable } else { secrets::redact(&printable).into() }
}

/// Without the characters that move a terminal's cursor or reorder its text.
fn printable(text: &str) -> String {
    let reorders = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars().filter(|&c| matches!(c, '\n' | '\t') || !(c.is_control() || reorders(c))).collect()
}

/// The user's time zone. `TimeZone::system` first lists every zone, which takes a millisecond.
pub fn local_zone() -> TimeZone {
    let machine = || TimeZone::tzif("local", &std::fs::read("/etc/localtime").ok()?).ok();
    std::env::var_os("TZ").is_none().then(machine).flatten().unwrap_or_else(TimeZone::system)
}

/// Cleans text and fits it on one line of at most `limit` characters.
pub fn excerpt(text: &str, limit: usize) -> String {
    // Cleaned before the final cut, which could leave too little of a secret to recognise.
    let head = &text[..text.floor_char_boundary(4 * limit + 8192)];
    let line = clean(head).split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// A line of a program's output without its terminal codes.
pub fn without_colours(line: &str) -> Cow<'_, str> {
    if line.contains('\x1b') {
        anstream::adapter::strip_str(line).to_string().into()
    } else {
        line.into()
    }
}

/// The last lines of a program's output, each of a readable length and without its colours.
pub fn tail(output: &str, lines: usize) -> String {
    let shorten =
        |line: &str| without_colours(&line[..line.floor_char_boundary(8192)]).into_owned();
    // Cleaned before the cut, which could remove the line that marks a secret as one.
    let filled = output.lines().rev().filter(|line| !line.trim().is_empty());
    let mut end: Vec<_> = filled.take(lines + 200).map(shorten).collect();
    end.reverse();
    let end = clean(&end.join("\n"));
    let kept = end.lines().skip(end.lines().count().saturating_sub(lines));
    kept.map(|line| unruled(&line[..line.floor_char_boundary(400)])).collect::<Vec<_>>().join("\n")
}

/// A line without the padding that draws it out to the width of a terminal, as in `==== FAILURES ====`.
fn unruled(line: &str) -> String {
    let is_rule = |word: &str| {
        word.len() > 20 && ['=', '_', '⎯'].iter().any(|mark| word.trim_matches(*mark).is_empty())
    };
    let shorten = |word| if is_rule(word) { "---" } else { word };
    line.split(' ').map(shorten).collect::<Vec<_>>().join(" ")
}

/// Each item indented on a line of its own, with a count in place of those past the limit.
pub fn listing(items: impl IntoIterator<Item = String>, limit: usize) -> String {
    let mut items = items.into_iter();
    let shown: String = items.by_ref().take(limit).map(|item| format!("\n  {item}")).collect();
    match items.count() {
        0 => shown,
        more => format!("{shown}\n  and {more} more"),
    }
}

/// The last `limit` characters.
pub fn last(text: &str, limit: usize) -> &str {
    text.char_indices().rev().take(limit).last().map_or("", |(start, _)| &text[start..])
}

/// "1 commit", "2 commits".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The time since a moment, in its largest unit: "40s", "4m", "26h", "3d".
pub fn since(time: jiff::Timestamp) -> String {
    match jiff::Timestamp::now().duration_since(time).as_secs().max(0) {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// The name that a mistyped one was probably meant to be.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let scored =
        known.into_iter().map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    scored
        .filter(|(score, _)| *score > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// Whether a word differs from a known one by no more than its case and a slip of the finger.
pub fn is_slip(typed: &str, known: &str) -> bool {
    let most = ((known.len() + 1) / 4).min(2);
    typed.len().abs_diff(known.len()) <= 3 * most
        && strsim::damerau_levenshtein(&typed.to_lowercase(), &known.to_lowercase()) <= most
}

/// " Did you mean `name`?", or nothing.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, known).map(|name| format!(" Did you mean `{name}`?")).unwrap_or_default()
}

/// Quotes text as one word for a POSIX shell.
pub fn quote(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_alphanumeric() || "-_./:=@%+,".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

/// An id from outside as a file name, which cannot lead out of its folder.
pub fn file_name(id: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    if (1..=64).contains(&id.len()) && id.bytes().all(is_plain) {
        id.into()
    } else {
        digest(id).into()
    }
}

/// SHA-256, in lower-case letters and digits.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    data_encoding::BASE32_DNSSEC.encode(&Sha256::digest(bytes))
}

/// The same for a stream of any length, each chunk of which is also handed on.
pub fn digest_of(
    mut stream: impl std::io::Read,
    mut hand_on: impl FnMut(&[u8]) -> std::io::Result<()>,
) -> std::io::Result<String> {
    let (mut hasher, mut chunk) = (Sha256::new(), [0; 32 << 10]);
    while let read @ 1.. = stream.read(&mut chunk)? {
        hasher.update(&chunk[..read]);
        hand_on(&chunk[..read])?;
    }
    Ok(data_encoding::BASE32_DNSSEC.encode(&hasher.finalize()))
}
