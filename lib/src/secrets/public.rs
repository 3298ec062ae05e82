//! Values that look random and are no secret: hashes, ciphertext, ids and published keys.

use std::ops::Range;

use super::bytes::{HEX, around, contains, decode, starts_with};

#[rustfmt::skip]
const STARTS: &[&str] = &[
    // Hashes
    "$1$", "$2a$", "$2b$", "$2y$", "$5$", "$6$", "$7$", "$y$", "$P$", "$H$", "$S$", "$apr1$", "$argon2",
    "$scrypt", "$pbkdf2", "$bcrypt", "$sha1$", "$md5", "pbkdf2", "argon2", "bcrypt", "scrypt", "md5$", "md5:",
    "sha1$", "sha1:", "sha1-", "sha256:", "sha256-", "sha256$", "sha256=", "sha384-", "sha512-", "sha512:",
    "SHA256:", "SCRAM-SHA-", "{SHA", "{SSHA", "{MD5", "{CRYPT", "{bcrypt", "{pbkdf2", "h1:", "AQAAAA",
    // Ciphertext
    "ENC[", "ENC(", "enc:", "encrypted:", "{cipher}", "vault:v", "$ANSIBLE_VAULT", "AQICAH", "AQECAH",
    "gAAAAA", "U2FsdGVkX1", "EJ[", "{AQAAAB",
    // Public and publishable keys
    "pk_live_", "pk_test_", "pk_prod_", "pk.ey", "pk-lf-", "pub_", "pub-", "pubkey-", "public_", "public-", "phc_",
    "sb_publishable_", "rzp_live_", "rzp_test_", "FLWPUBK", "NRJS-", "ssh-", "ecdsa-", "AAAAB3Nza", "AAAAC3Nza",
    "AAAAE2Vj", "age1", "z6Mk", "MIIBIjAN", "MIICIjAN", "MIGfMA0", "MFkwEw", "MCowBQ", "xpub", "LS0tLS1CRUdJTi",
    // References
    "arn:", "urn:", "projects/", "data:", "file:", "env:", "ref+", "vault:", "secrets/", "alias/", "./", "../", "~/",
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
    "6LeIxAcTAAAA",
    "-e29b-41d4-a716-",
    "-e89b-12d3-",
    "-5717-4562-b3fc-",
];

/// By its shape alone.
pub fn is_harmless(value: &[u8]) -> bool {
    let is_address = value.len() == 42 && starts_with(value, "0x") && HEX.spells(&value[2..]);
    // A sealed secret begins with the length of its RSA block.
    let is_sealed = value.len() > 200 && value.starts_with(b"Ag");

    let is_datadog_client = value.strip_prefix(b"pub").is_some_and(|rest| HEX.spells(rest));
    is_address
        || is_datadog_client
        || is_sealed
        || STARTS.iter().any(|start| value.starts_with(start.as_bytes()))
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
    DOCUMENTED.iter().any(|part| contains(value, part))
        || is_firebase_app()
        || value.starts_with(b"eyJ") && is_open_token()
}
