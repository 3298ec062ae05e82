//! Values that look random and are no secret: hashes, ciphertext, ids and published keys.

use std::ops::Range;

use super::bytes::*;
use super::random;

#[rustfmt::skip]
const STARTS: &[&str] = &[
    // Hashes
    "$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$7$", "$y$", "$P$", "$H$", "$S$", "$apr1$", "$argon2",
    "$scrypt", "$pbkdf2", "$bcrypt", "$sha1$", "$md5", "pbkdf2", "argon2", "bcrypt", "scrypt", "md5$", "md5:",
    "sha1$", "sha1:", "sha1-", "sha256:", "sha256-", "sha256$", "sha256=", "sha384-", "sha512-", "sha512:",
    "SHA256:", "SCRAM-SHA-", "{SHA", "{SSHA", "{MD5", "{CRYPT", "{bcrypt", "{pbkdf2", "hmac-sha", "h1:", "AQAAAA",
    // Ciphertext
    "ENC[", "ENC(", "enc:", "encrypted:", "{cipher}", "vault:v", "$ANSIBLE_VAULT", "AQICAH", "AQECAH",
    "gAAAAA", "U2FsdGVkX1", "EJ[", "![", "{AQAAAB", "AQAAANCMnd8", "01000000d08c9ddf",
    // Public and publishable keys
    "pk_live_", "pk_test_", "pk_prod_", "pk.ey", "pk-lf-", "pub_", "pub-", "pubkey-", "public_", "public-", "phc_",
    "sb_publishable_", "rzp_live_", "rzp_test_", "FLWPUBK", "NRJS-", "ssh-", "ecdsa-", "AAAAB3Nza", "AAAAC3Nza",
    "AAAAE2Vj", "age1", "z6Mk", "MIIBIjAN", "MIICIjAN", "MIGfMA0", "MFkwEw", "MCowBQ", "xpub", "LS0tLS1CRUdJTi",
    "nodekey:", "discokey:", "mkey:", "ed25519:", "did:", "ibc/", "npub1", "bafy", "bafk",
    "polar_ci_", "sqb_", "mob-", "dvc_client_", "dvc_mobile_", "sq0idp-", "mdb_sa_id_", "ramp_id_", "AIK_CLIENT_", "3MVG",
    // Files in base64: PNG, JPEG, GIF, WebP, SVG, PDF, WebAssembly
    "iVBORw0KGgo", "/9j/", "R0lGOD", "UklGR", "PHN2Zy", "JVBERi",  "AGFzbQ",
    // Ids
    "price_", "cus_", "acct_", "pm_1", "ch_3", "iauth_", "txn_", "evt_", "GHSA-",
    // References
    "ocid1.", "crn:", "arn:", "urn:", "projects/", "data:", "file:", "credentialsJSON:", "github:", "git+", "npm:", "env:", "ref+", "vault:", "secrets/", "alias/", "./", "../", "~/",
];

/// Keys that their providers print in their documentation, by a part that no other key has.
const DOCUMENTED: &[&str] = &[
    "4eC39HqLyjWD",
    "BQokikJOvBiI",
    "Eby8vdM02xNO",
    "C2y6yDjf5/R+",
    "16C7e42F292c",
    "QWxhZGRpbjpv",
    "dGhlIHNhbXBs",
    "2YotnFZFEjr1",
    "tGzv3JOkF0XG",
    "mF_9.B5f-4.1",
    "czZCaGRSa3F0",
    "7Fjfp0ZBr1Kt",
    "DaGmWKa4JsXZ",
    "SflKxwRJSMeK",
    "JBSWY3DPEHPK",
    "bAqhcVzrhy5c",
    "6LeIxAcTAAAA",
    "-e29b-41d4-a716-",
    "-e89b-12d3-",
    "-5717-4562-b3fc-",
];

/// Words in a prefix that say that the rest is an id, a digest or public.
#[rustfmt::skip]
pub const OPEN_WORDS: &[&str] = &[
    "pk", "pub", "public", "publishable", "anon", "client", "site", "verification", "id", "uid", "uuid",
    "guid", "sha", "sha1", "sha256", "sha384", "sha512", "md5", "hash", "digest", "commit", "blob", "rev",
    "etag", "nonce", "cache", "tmp", "temp", "file", "img", "image", "chunk", "build", "trace", "span", "req",
    "request", "resp", "msg", "call", "chatcmpl", "cmpl", "toolu", "run", "job", "task", "thread", "batch",
    "user", "org", "team", "prj", "proj", "project", "dpl", "evt", "event", "order", "txn", "cs", "price",
    "cus", "acct", "sub", "pi", "seti", "session", "sess", "page", "cursor", "next", "boundary", "phc",
    "idempotency", "idem", "example", "fake", "dummy", "mock", "sample", "sig", "csrf", "doc", "node", "diff",
];

/// By its shape alone.
pub fn is_harmless(value: &[u8]) -> bool {
    let is_address = value.len() == 42 && starts_with(value, "0x") && HEX.spells(&value[2..]);
    // A sealed secret begins with the length of its RSA block.
    let is_sealed = value.len() > 200 && value.starts_with(b"Ag");

    // A P-256 point, as in web push, is 65 bytes of which the first is 4.
    let is_point = value.starts_with(b"B") && value.strip_suffix(b"=").unwrap_or(value).len() == 87;
    let is_database_hash = [("*", 40), ("md5", 32)].iter().any(|(mark, length)| {
        value.strip_prefix(mark.as_bytes()).is_some_and(|it| it.len() == *length && HEX.spells(it))
    });
    let is_minisign = value.len() == 56 && matches!(value, [b'R', b'W', b'Q'..=b'T', ..]);
    let is_datadog_client = value.strip_prefix(b"pub").is_some_and(|rest| HEX.spells(rest));
    let is_stellar_account =
        value.len() == 56 && matches!(value, [b'G', b'A'..=b'D', ..]) && UPPER.spells(value);
    // How Java prints an object, as in `[C@1b6d3586`.
    let is_identity = memchr::memchr(b'@', value).is_some_and(|at| {
        let (class, hash) = (&value[..at], &value[at + 1..]);
        (matches!(class, b"[C" | b"C" | b"[B" | b"B")
            || class.iter().filter(|it| **it == b'.').count() >= 2)
            && (6..=8).contains(&hash.len())
            && HEX.spells(hash)
    });
    // The name of a cookie, a stored item or a type.
    let is_name = ["-auth-token", "-tls"].iter().any(|end| ends_with(value, end))
        || value.starts_with(b"0x") && contains(value, "::");
    is_address
        || is_stellar_account
        || is_identity
        || is_name
        || is_datadog_client
        || is_sealed
        || is_point
        || is_minisign
        || is_database_hash
        || is_bech32_address(value)
        || STARTS.iter().any(|start| value.starts_with(start.as_bytes()))
}

/// Weaker signs, which settle it under a name that is vague.
pub fn is_likely_open(text: &[u8], place: Range<usize>) -> bool {
    let value = &text[place.clone()];
    let prefix = &value[..LOWER.leading(value, 12)];
    let is_id =
        matches!(value.get(prefix.len()), Some(b'_' | b'-')) && is_one_of(prefix, OPEN_WORDS);
    let is_base58_address = matches!(value.len(), 43 | 44)
        && ALNUM.spells(value)
        && !HEX.spells(value)
        && !value.iter().any(|it| b"0OIl".contains(it));
    let is_path = value.iter().filter(|it| **it == b'/').count() >= 2
        && value
            .split(|it| *it == b'/')
            .next()
            .is_some_and(|it| it.len() > 3 && LOWER.and("-_.").spells(it));
    // GitHub's key for sealing a repository's secrets comes with its id.
    let is_sealing_key = contains(around(text, place, 60), "\"key_id\"") && value.ends_with(b"=");
    let is_archive = value.starts_with(b"H4sI") || value.starts_with(b"UEsDB");
    is_id || is_base58_address || is_path || is_sealing_key || is_archive
}

/// A chain's name, a `1`, and 20 or 32 bytes with their checksum.
fn is_bech32_address(value: &[u8]) -> bool {
    let mut parts = value.splitn(2, |byte| *byte == b'1');
    let (chain, data) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    matches!(data.len(), 38 | 39 | 58)
        && (2..=10).contains(&chain.len())
        && chain.iter().all(u8::is_ascii_lowercase)
        && chain != b"nsec"
        && Alphabet::of("qpzry9x8gf2tvdw0s3jn54khce6mua7l").spells(data)
        && !HEX.spells(data)
}

/// Words that, beside a value with a plain name, show it to be for anyone to see.
#[rustfmt::skip]
const COMPANY: &[(&str, &[&str])] = &[
    // A coin's address, a challenge for a certificate, a form's guard against forgery
    ("token", &["decimals", "chainId", "chain_id", "mint authority", "http-01", "dns-01"]),
    ("_token", &["type=\"hidden\" name=\"_token"]),
    // A file in Rails' storage, a validator of a Cosmos chain
    ("key", &["\n  service_name: ", ".PubKey\""]),
    // A Solana transaction
    ("accountKeys", &["blockhash", "signatures"]),
    // A documentation site's search box
    ("apiKey", &["docsearch", "algolia: {"]),
];

/// Whether the text around a value shows that its name does not mean a credential here.
pub fn is_explained(text: &[u8], name: Range<usize>, value: Range<usize>) -> bool {
    let (before, after) = (&text[..value.start], &text[value.end..]);
    // A Windows GUID or Maven's ciphertext.
    let is_braced = before.ends_with(b"{") && after.starts_with(b"}");
    // `cache:token:3f9a…` is the name of an entry.
    let gap = &text[name.end..value.start];
    let next = &text[value.start..value.start + LOWER.leading(&text[value.clone()], 12)];
    let is_segment = gap == b":"
        && (matches!(text[..name.start], [.., last, b':'] if last.is_ascii_alphabetic())
            || text.get(value.start + next.len()) == Some(&b':') && random::is_words(next))
        || gap == b"::";
    // In `dkim=pass header.b=…` the word is itself a value.
    let is_result = text[..name.start].ends_with(b"=") && gap == b" ";
    // Documentation shows a signed token's header, which is the same for all.
    let is_cut_short = after.starts_with(b"...")
        && text[value.clone()].starts_with(b"eyJ")
        && !text[value.clone()].contains(&b'.');
    let near = around(text, name.start..value.end, 120);
    let is_vouched_for = |(plain, words): &(&str, &[&str])| {
        is_one_of(&text[name.clone()], &[plain]) && words.iter().any(|word| contains(near, word))
    };
    is_braced && (UUID.spells(&text[value.clone()]) || before.ends_with(b">{"))
        || is_segment
        || is_result
        || is_cut_short
        || is_in_snippet(before)
        || contains(&before[before.len().saturating_sub(80)..], "encryptedData:")
        || COMPANY.iter().any(is_vouched_for)
}

/// Whether the text ends among the attributes of a tag that loads a vendor's script. What such a
/// snippet holds goes to every visitor.
fn is_in_snippet(before: &[u8]) -> bool {
    let near = &before[before.len().saturating_sub(300)..];
    let tag = &near[memchr::memrchr2(b'<', b'>', near).unwrap_or(near.len())..];
    starts_with(tag, "<script") && contains(tag, " data-")
}

/// A real credential's shape, but one that is meant for everyone to see.
pub fn is_published(text: &[u8], place: Range<usize>) -> bool {
    let value = &text[place.start..place.end.min(place.start + 1024)];
    let is_firebase_app =
        || value.starts_with(b"AIza") && contains(around(text, place.clone(), 200), "authDomain");
    let is_open_token = || {
        let claims = decode(value.split(|byte| *byte == b'.').nth(1).unwrap_or_default());
        [r#":"anon""#, r#": "anon""#, "supabase-demo", "John Doe", r#""iss":"joe""#]
            .iter()
            .any(|it| contains(&claims, it))
    };
    // Only Klaviyo means "private" by it.
    let is_publishable = || {
        let name = &text[place.start.saturating_sub(24)..place.start];
        value.starts_with(b"pk_") && contains(name, "publi")
    };
    DOCUMENTED.iter().any(|part| contains(value, part))
        || is_publishable()
        || is_firebase_app()
        || value.starts_with(b"eyJ") && is_open_token()
}
