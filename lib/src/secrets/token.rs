//! Secrets that give themselves away by their shape, with nothing around them.

use std::ops::Range;

use super::bytes::*;
use super::public::OPEN_WORDS;
use super::{Finding, format, name, public, random};

/// Returns where it stopped, which a token with unusual characters puts past the run.
pub fn search(text: &[u8], run: Range<usize>, found: &mut Vec<Finding>) -> usize {
    // The tail of an escape such as `%20` may open the run.
    let may_be_escaped = matches!(text[..run.start].last(), Some(b'\\' | b'%' | b'[' | b';'));
    let mut at = run.start;
    while at < run.end {
        let may_start =
            at == run.start || !ALNUM.has(text[at - 1]) || at < run.start + 8 && may_be_escaped;
        if !may_start && !format::may_follow_lead(text, at) {
            at += 1;
            continue;
        }
        let unlisted = || {
            let is_start = may_start
                && run.end - at >= 20
                && text[at].is_ascii_alphabetic()
                && ends_at_boundary(&text[..at]);
            let readers = [signed_token, discord_token, encoded_key, unlisted_token];
            is_start.then(|| readers.iter().find_map(|read| read(text, at)))?
        };
        match format::at(text, at).or_else(unlisted) {
            Some(finding) => {
                at = finding.span.end;
                found.push(finding);
            }
            None => at += 1,
        }
    }
    at
}

/// The three parts of `header.claims.signature`.
fn dotted(text: &[u8], at: usize, longest: usize) -> Option<[&[u8]; 3]> {
    let mut rest = &text[at..];
    let mut part = |dot: &[u8]| {
        let (part, after) = rest.split_at(URL.leading(rest, longest));
        rest = after.strip_prefix(dot)?;
        Some(part)
    };
    Some([part(b".")?, part(b".")?, part(b"")?])
}

fn signed_token(text: &[u8], at: usize) -> Option<Finding> {
    // Mapbox's public tokens end in the same shape.
    // After a short prefix it is a provider's token, and after a long one a part of some blob.
    let is_inside = || text[..at].ends_with(b".") || URL.trailing(&text[..at], 17) > 16;
    if !text[at..].starts_with(b"eyJ") || is_inside() {
        return None;
    }
    let [header, claims, signature] = dotted(text, at, 16384)?;
    let span = at..at + header.len() + claims.len() + signature.len() + 2;
    let is_secret = claims.starts_with(b"ey")
        && signature.len() >= 20
        && random::is_random(signature, 8)
        && !public::is_published(text, span.clone());
    is_secret.then(|| Finding::new("signed-token", span))
}

/// It begins with the bot's numeric id, in base64.
fn discord_token(text: &[u8], at: usize) -> Option<Finding> {
    let [id, time, signature] = matches!(text[at], b'M'..=b'O').then(|| dotted(text, at, 40))??;
    let is_token = (23..=28).contains(&id.len())
        && (6..=7).contains(&time.len())
        && signature.len() >= 27
        && DIGIT.spells(&decode(id))
        && random::is_random(signature, 8);
    let end = at + id.len() + time.len() + signature.len() + 2;
    is_token.then(|| Finding::new("discord-bot-token", at..end))
}

/// A key file or a JSON credential in base64, as in a kubeconfig or a CI variable.
fn encoded_key(text: &[u8], at: usize) -> Option<Finding> {
    let is_candidate = matches!(text[at], b'L' | b'e')
        && [&b"LS0tLS1CRUdJTi"[..], b"ewog", b"eyJ0eXBlIjo", b"eyJhdXRocyI"]
            .iter()
            .any(|start| text[at..].starts_with(start));
    if !is_candidate || matches!(text[..at].last(), Some(b'+' | b'/' | b'.')) {
        return None;
    }
    let end = at + ALNUM.and("+/").leading(&text[at..], 16384);
    let inner = super::find(decode(&text[at..end])).into_iter().next()?;
    Some(Finding::new(inner.kind, at..end + BASE64.leading(&text[end..], 2)))
}

/// Words in a prefix that say that the rest is a credential.
#[rustfmt::skip]
const SECRET_WORDS: &[&str] = &[
    "sk", "rk", "ak", "pat", "key", "apikey", "api", "token", "tkn", "secret", "sec", "live", "prod",
    "access", "refresh", "auth", "oauth", "priv", "private", "admin", "sat", "oat", "uat",
];

/// Whether the text ends in the likes of `sha256=` or `"uploadId": "`.
fn is_named_as_public(before: &[u8]) -> bool {
    let name = &before[..before.len() - Alphabet::of("\\\"':= ").trailing(before, 6)];
    let gap = &before[name.len()..];
    gap.iter().any(|it| b":=".contains(it))
        && name::is_public(&name[name.len() - URL.trailing(name, 64)..])
}

/// The shape that most providers have settled on: a short prefix, then one long random run.
fn unlisted_token(text: &[u8], at: usize) -> Option<Finding> {
    if matches!(text[..at].last(), Some(b'-' | b'_' | b'.' | b'+' | b'/'))
        || !matches!(text.get(at + ALNUM.leading(&text[at..], 13)), Some(b'_' | b'-' | b'.'))
    {
        return None;
    }
    let (mut from, mut is_telling, mut last) = (at, false, &b""[..]);
    for _ in 0..4 {
        let word = &text[from..from + ALNUM.leading(&text[from..], 13)];
        let is_word = !word.is_empty() && (LOWER.spells(word) || UPPER.spells(word));
        if !is_word || !matches!(text.get(from + word.len()), Some(b'_' | b'-' | b'.')) {
            break;
        }
        // The test of length is the cheaper one, and most names fail it.
        if DOTTED.leading(&text[from + word.len()..], 21) < 21 || is_one_of(word, OPEN_WORDS) {
            return None;
        }
        // Before a dot, such a word is as often an object in code.
        let tells = text[from + word.len()] != b'.'
            && (is_one_of(word, SECRET_WORDS)
                || ["pat", "key", "token"].iter().any(|end| ends_with(word, end)));
        // `secret_store_` and `api-gateway-` name a thing, where `sk_acme_` opens a key.
        let names_thing = is_one_of(
            last,
            &["secret", "token", "key", "api", "auth", "admin", "access", "private"],
        ) && word.len() >= 5
            && !is_one_of(word, &["sandbox", "staging", "production"]);
        (is_telling, last) = (tells || is_telling && !names_thing, word);
        from += word.len() + 1;
    }
    if from < at + 2 || URL.leading(&text[from..], 20) < 20 {
        return None;
    }
    let mut end = from + URL.leading(&text[from..], 257);
    // What follows a dot is another part of the token if it is too long for an extension.
    while end < from + 257
        && text.get(end) == Some(&b'.')
        && ALNUM.leading(&text[end + 1..], 16) == 16
    {
        end += 1 + URL.leading(&text[end + 1..], 257);
    }
    let body = &text[from..end];
    let is_file_or_blob = match text[end..] {
        [b'.', next, ..] => next.is_ascii_alphanumeric(),
        [next, ..] => matches!(next, b'/' | b'+' | b'(') || body.len() > 256,
        [] => false,
    };
    let prefix = &text[at..from];
    let is_long_enough = if is_telling {
        suits_telling_prefix(prefix, body)
    } else {
        suits_any_prefix(prefix, body)
    };
    let is_secret = is_long_enough
        && !is_file_or_blob
        && !is_named_as_public(&text[..at])
        && !random::is_placeholder(&text[at..end])
        && random::is_random(body, if is_telling { 20 } else { 40 })
        && !public::is_harmless(&text[at..end])
        && !public::is_published(text, at..end);
    is_secret.then(|| Finding::new("api-token", at..end))
}

/// After the likes of `sk_`, any body will do that is not an id.
fn suits_telling_prefix(prefix: &[u8], body: &[u8]) -> bool {
    const SERVICES: &[&str] = &["auth-", "api-", "admin-", "prod-", "live-", "access-"];
    let sorts_by_time = body.starts_with(b"01") && body.len() <= 26;
    let is_uuid = UUID.spells(body) && body.contains(&b'-');
    // A service's name and a commit, as in a tag or an archive.
    let is_build = matches!(body.len(), 40 | 64)
        && HEX.spells(body)
        && SERVICES.iter().any(|it| prefix.ends_with(it.as_bytes()));
    body.len() >= if is_mixed_case(body) { 20 } else { 24 }
        && !(sorts_by_time || is_uuid || is_build)
}

/// After a prefix that says nothing, the body must be longer than ids are, and no digest.
fn suits_any_prefix(prefix: &[u8], body: &[u8]) -> bool {
    // Now and then a digest in base64url, of 43 or 86 characters, begins like a prefix.
    let is_digest = matches!(prefix.len() + body.len(), 43 | 86);
    let is_deliberate =
        random::is_words(prefix) && prefix.len() > 4 || matches!(body.len(), 43 | 64 | 86);
    let mut parts = body.split(|it| b"_.".contains(it));
    let has_long_parts = is_mixed_case(body) && parts.all(|it| it.len() >= 16 && ALNUM.spells(it));
    let least = if is_mixed_case(body) { 29 } else { 32 };
    let lengths = if prefix.contains(&b'.') { 2..=4 } else { 3..=16 };
    LOWER.and("_-.").spells(prefix)
        && lengths.contains(&prefix.len())
        && body.len() >= least
        && !UUID.spells(body)
        && !body.last_chunk::<36>().is_some_and(|end| UUID.spells(end) && end.contains(&b'-'))
        && (ALNUM.spells(body) || (is_deliberate || has_long_parts) && !is_digest)
}
