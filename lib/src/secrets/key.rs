//! Private keys: PEM, OpenSSH, PGP, PuTTY and JWK.

use memchr::memmem;

use super::bytes::*;
use super::{Finding, random};

/// Less than this is an illustration.
const LEAST_BODY: usize = 48;

/// A block of text, at the `KEY` of its first or last line. Either may have been cut off.
pub fn armoured(text: &[u8], at: usize) -> Option<Finding> {
    let after = text[at..].strip_prefix(b"KEY")?;
    let after = after.strip_prefix(b" BLOCK").unwrap_or(after).trim_ascii_start();
    if !text[..at].ends_with(b"PRIVATE ") || !after.starts_with(b"----") {
        return None;
    }
    let line_end = text.len() - after.len() + dashes(after);
    let title = at - UPPER.and(" ").trailing(&text[..at], 40);
    let line_start = title - Alphabet::of("-").trailing(&text[..title], 5);
    let span = if contains(&text[title..at], "BEGIN") {
        line_start..body_end(text, line_end)?
    } else {
        body_start(text, line_start)?..line_end
    };
    Some(Finding::new("private-key", span))
}

/// Keys of other formats: how one opens, what only a private one has, and how it closes.
const ENCLOSED: &[(&str, &str, &str)] = &[
    ("<RSAKeyValue>", "<D>", "</RSAKeyValue>"),
    ("-----BEGIN OpenVPN Static key", "V1", "-----END OpenVPN Static key V1-----"),
];

/// At the `key` in the opening of one of those.
pub fn enclosed(text: &[u8], at: usize) -> Option<Finding> {
    ENCLOSED.iter().find_map(|(opening, mark, closing)| {
        let start = at.checked_sub(
            opening.len() - opening.bytes().rev().position(|it| it | 0x20 == b'k')? - 1,
        )?;
        let rest = text[start..].strip_prefix(opening.as_bytes())?;
        let rest = &rest[..rest.len().min(8192)];
        // Stopping at the next opening keeps a text full of them linear.
        let rest = &rest[..memmem::find(rest, opening.as_bytes()).unwrap_or(rest.len())];
        let body = &rest[..memmem::find(rest, closing.as_bytes())?];
        let rest = &body[memmem::find(body, mark.as_bytes())?..];
        let drawn = rest.split(|it| !BASE64.has(*it)).find(|it| it.len() >= 32)?;
        let end = start + opening.len() + body.len() + closing.len();
        random::is_random(drawn, 8).then(|| Finding::new("private-key", start..end))
    })
}

/// At PuTTY's `Private-Lines: 14`.
pub fn putty(text: &[u8], at: usize) -> Option<Finding> {
    let header = b"Private-Lines: ";
    text[at..].starts_with(header).then_some(())?;
    Some(Finding::new("private-key", at..body_end(text, at + header.len())?))
}

/// Reads lines of base64, however they are quoted, escaped, numbered or commented out.
fn body_end(text: &[u8], from: usize) -> Option<usize> {
    let (mut at, mut end, mut size, mut is_drawn) = (from, from, 0, false);
    // Headers such as `Proc-Type` or `Comment` may precede the first line.
    while at < text.len() && at - end < if size == 0 { 200 } else { 80 } {
        let rest = &text[at..];
        if rest.starts_with(b"----") {
            let closing = rest[dashes(rest)..].trim_ascii_start();
            if closing.starts_with(b"END") {
                let title = UPPER.and(" ").leading(closing, 40);
                end = text.len() - closing.len() + title + dashes(&closing[title..]);
            }
            break;
        }
        let run = &rest[..BASE64.leading(rest, usize::MAX)];
        let is_last_line = size > 0 && at - end <= 2 && text[at - 1] != b' ' && !run.is_empty();
        let is_salt = text[at - 1] == b',' && HEX.spells(run);
        if run.len() >= 20 && !is_salt && !random::is_words(&run[..run.len().min(64)]) {
            is_drawn |= random::is_random(run, 8);
            (size, end) = (size + run.len(), at + run.len());
        } else if is_last_line && text.get(at + run.len()).is_none_or(|it| b"\r\n\\\"".contains(it))
        {
            end = at + run.len();
        }
        at += if matches!(rest, [b'\\', b'n' | b'r' | b't', ..]) { 2 } else { run.len().max(1) };
    }
    (size >= LEAST_BODY && is_drawn).then_some(end)
}

fn dashes(text: &[u8]) -> usize {
    Alphabet::of("-").leading(text, 5)
}

/// The plain lines of base64 before a last line, as `tail` prints them.
fn body_start(text: &[u8], mut start: usize) -> Option<usize> {
    let end = start;
    loop {
        let before = text[..start].trim_ascii_end();
        let line = before.len() - BASE64.trailing(before, 80);
        let is_whole = before[..line].last().is_none_or(u8::is_ascii_whitespace);
        if !is_whole || before.len() - line < if start == end { 1 } else { 60 } {
            break;
        }
        start = line;
    }
    (end - start >= LEAST_BODY && random::is_random(&text[start..end], 8)).then_some(start)
}

/// The private members of a JSON web key, at its `kty`.
pub fn web_key(text: &[u8], at: usize, found: &mut Vec<Finding>) {
    const REACH: usize = 4096;
    let is_brace = |byte: &&u8| !matches!(byte, b'{' | b'}');
    let is_member = text[at..].starts_with(b"kty") && ends_at_boundary(&text[..at]);
    if !is_member || !text[at + 3..].iter().take(3).any(|byte| *byte == b':') {
        return;
    }
    // Stopping at the next `kty` keeps a text full of them linear.
    let before = text[..at].iter().rev().take(REACH).take_while(is_brace);
    let start =
        at - before.zip(1..).take_while(|(_, back)| !text[at - back..].starts_with(b"kty")).count();
    let after = text[at + 3..].iter().take(REACH).take_while(is_brace);
    let end =
        at + 3 + after.zip(at + 3..).take_while(|(_, at)| !text[*at..].starts_with(b"kty")).count();
    let quoting = Alphabet::of("\\\"' ");
    for colon in memchr::memchr_iter(b':', &text[start..end]).map(|colon| start + colon) {
        let name = &text[..colon - quoting.trailing(&text[..colon], 3)];
        let name = &name[name.len() - WORD.trailing(name, 3)..];
        let from = colon + 1 + quoting.leading(&text[colon + 1..], 4);
        let value = from..from + URL.leading(&text[from..], REACH);
        if is_one_of(name, &["d", "p", "q", "dp", "dq", "qi", "k"])
            && value.len() >= 22
            && random::is_random(&text[value.clone()], 8)
        {
            found.push(Finding::new("private-key", value));
        }
    }
}
