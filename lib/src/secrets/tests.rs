use proptest::prelude::*;

use super::format::Part;
use super::providers::FORMATS;
use super::*;
use crate::text;

fn draw(seed: &str, part: Part) -> String {
    let letters: Vec<u8> = (0..128).filter(|byte| part.alphabet.has(*byte)).collect();
    let letters: Vec<_> = letters.into_iter().filter(u8::is_ascii_alphanumeric).collect();
    let pick = |pair: &[u8]| (usize::from(pair[0]) * 127 + usize::from(pair[1])) % letters.len();
    let source = sample(seed, part.least * 2);
    source.as_bytes().chunks(2).map(|pair| char::from(letters[pick(pair)])).collect()
}

fn github() -> String {
    format!("ghp_{}", sample("github", 36))
}

#[test]
fn every_format_is_found_bare_and_whole_but_not_inside_a_word() {
    for format in FORMATS {
        for prefix in format.prefixes {
            let lead = format.lead.map(|lead| draw(format.kind, lead)).unwrap_or_default();
            let token = format!("{lead}{prefix}{}", draw(prefix, format.body));
            let found = find(format!("try `{token}` now"));
            assert_eq!(found, [Finding::new(format.kind, 5..5 + token.len())], "{token}");
            let inside = find(format!("try `Qx7w{token}` now"));
            assert!(
                inside.iter().all(|it| it.kind != format.kind)
                    || format.lead.is_some()
                    || prefix.contains(".xox"),
                "{token}"
            );
        }
    }
    let kinds: std::collections::BTreeSet<_> = FORMATS.iter().map(|it| it.kind).collect();
    assert!(kinds.len() >= 150, "{}", kinds.len());
}

#[test]
fn a_k3s_token_may_end_in_a_bootstrap_token() {
    let part = |seed, alphabet, least| draw(seed, Part { alphabet, least, most: least });
    let hash = part("hash", bytes::HEX, 64);
    let token =
        format!("K10{hash}::{}.{}", part("id", bytes::LOWER, 6), part("key", bytes::LOWER, 16));
    assert_eq!(find(format!("try {token}.")), [Finding::new("k3s-token", 4..4 + token.len())]);
    assert_eq!(find(format!("try K10{hash}.")), []);
}

/// A token that happens to have few digits, or one case, must not be taken for a name.
#[test]
fn nearly_every_draw_of_every_format_is_found() {
    const DRAWS: usize = 100;
    let mut weak = Vec::new();
    for format in FORMATS {
        let is_missed = |seed: &usize| {
            let (seed, prefix) = (seed.to_string(), format.prefixes[seed % format.prefixes.len()]);
            let lead = format.lead.map(|lead| draw(&format!("{seed}."), lead)).unwrap_or_default();
            find(format!("try {lead}{prefix}{} now", draw(&seed, format.body))).is_empty()
        };
        let missed = (0..DRAWS).filter(is_missed).count();
        // A dozen drawn characters now and then read as words.
        let percent = if format.body.least < 16 { 15 } else { 3 };
        weak.extend((missed * 100 > DRAWS * percent).then_some((format.kind, missed)));
    }
    assert_eq!(weak, []);
}

#[test]
fn cleaned_text_holds_no_secret_even_when_colours_or_controls_split_it() {
    let token = github();
    let (prefix, rest) = token.split_at(4);
    for text in [
        format!("a {token} b"),
        format!("a \x1b[01;31m\x1b[K{prefix}\x1b[m\x1b[K{rest} b"),
        format!("A\x1b[1m{token} b"),
        format!("a {prefix}\0{rest} b"),
    ] {
        let clean = text::clean(&text);
        assert!(clean.contains(&label("github-token")) && !clean.contains(&rest[..8]), "{clean}");
    }
}

#[test]
fn a_secret_is_found_wherever_it_falls_in_a_block_or_a_long_text() {
    let (token, password) = (github(), sample("password", 20));
    let coloured = format!("{}\x1b[1m{}", &token[..4], &token[4..]);
    for (lead, secret) in [("", &token), ("", &coloured), ("PWD=", &password)] {
        for before in (0..40).chain([40_000]) {
            let line = format!("{}{lead}{secret}", "\n".repeat(before));
            let found = find(format!("{line}\n{line}")).into_iter().map(|it| it.span);
            let ends = [line.len(), 2 * line.len() + 1];
            assert_eq!(found.collect::<Vec<_>>(), ends.map(|end| end - secret.len()..end));
        }
    }
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "token", "API_KEY", "password", "key", "=", ": ", "\"", "'", "\\", "\\n", "\n", " ", ",", "(", "://", "@",
    "ghp_", "eyJ", ".", "é", "\x1b[0m", "-----BEGIN ", "-----END ", "PRIVATE KEY-----", "kty", "\"d\":", "curl -u ",
    "${", "value", "Basic ", "%3D", "</", "sig=", "&", ":", "x7Qp2LmZ9vKd", "R4tWb8NcY3hJs6Fg1Ue5",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn findings_are_in_order_and_redaction_keeps_every_line(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..24),
    ) {
        let text = pieces.concat();
        let found = find(&text);
        prop_assert!(found.iter().all(|it| !it.span.is_empty() && text.get(it.span.clone()).is_some()));
        prop_assert!(found.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        prop_assert_eq!(redact(&text).matches('\n').count(), text.matches('\n').count());
    }
}
