//! Hex under a name that only sounds secret, as in a lockfile's `FirebaseAuth: 3a70…`.

use std::ops::Range;

use super::bytes::*;
use super::name::Sense;
use super::reader::Value;

/// Whether the value is an id or a digest.
pub fn is_digest(text: &[u8], name: Range<usize>, sense: Sense, value: &Value) -> bool {
    let (gap, drawn) = (&text[name.end..value.span.start], &text[value.span.clone()]);
    if !UUID.spells(drawn.strip_prefix(b"0x").unwrap_or(drawn)) {
        return false;
    }
    let (line, name) = (line_before(text, name.start), &text[name]);
    let is_key_id = matches!(drawn.len(), 16 | 40)
        && UPPER.spells(drawn)
        && ["signingkey", "signing_key", "signing-key", "default-key", "sign_key"]
            .iter()
            .any(|it| ends_with(name, it));

    let is_given = value.is_assigned || value.is_quoted || name[0] == b'-';
    // Many providers' keys are 32 hex digits, and few ids are.
    let is_label = sense == Sense::Mentioned && (drawn.len() != 32 || !is_given);
    // A package and its checksum.
    let is_pinned = gap == b": " && drawn.len() == 40 && is_among_checksums(text, value.span.end);
    // A changelog's entry and its commit.
    let entry = line.strip_prefix(b"- ").or(line.strip_prefix(b"* "));
    let is_typed = |entry| ["fix", "feat", "chore"].iter().any(|it| starts_with(entry, it));
    let is_cited = drawn.len() == 40
        && entry.is_some_and(|entry| gap == b" (" || gap == b": " && is_typed(entry));
    // A test runner's verdict, or a listing of secrets with a short digest of each.
    let is_listed = !is_given && (name == b"PASS" || drawn.len() == 16);
    is_key_id || is_label || is_pinned || is_cited || is_listed
}

/// Whether the place is in the list that ends a CocoaPods lockfile.
fn is_among_checksums(text: &[u8], at: usize) -> bool {
    memchr::memmem::find(&text[at.saturating_sub(16 << 10)..at], b"SPEC CHECKSUMS:").is_some()
}
