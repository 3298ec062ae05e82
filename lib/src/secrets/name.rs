//! What a name says about the value that it is given.

use super::bytes::{DIGIT, ends_with, is_mixed_case, is_one_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sense {
    /// `key`, which is a secret far less often than not.
    Faint,
    /// `stripeKey`, but also `deviceKey`, `secret-rotation` and `ResetPassword`.
    Mentioned,
    /// `STRIPE_KEY`, `TOKEN_GITHUB`.
    Likely,
    /// `API_KEY`, `client_secret`.
    Secret,
    /// It may be short and hold any character.
    Password,
}

const PASSWORDS: &[&str] = &["password", "passwd", "passphrase", "passcode", "passwort", "pwd"];
/// These count only as whole words: `bypass` is none.
const SHORT_PASSWORDS: &[&str] = &[
    "pass",
    "pw",
    "psk",
    "dbpass",
    "sshpass",
    "storepass",
    "keypass",
    "requirepass",
    "masterauth",
];
const SECRETS: &[&str] = &["secret", "token", "credential", "authorization", "bearer"];
const LIKELY: &[&str] = &[
    "auth",
    "pat",
    "cred",
    "creds",
    "credentials",
    "secrets",
    "tokens",
    "passwords",
    "cookie",
    "sessionid",
    "phpsessid",
    "jsessionid",
    "pepper",
    "session",
];

/// The kinds of key that are secret.
#[rustfmt::skip]
const SECRET_KEYS: &[&str] = &[
    "api", "secret", "private", "priv", "access", "auth", "signing", "encryption", "encrypt", "crypto",
    "cipher", "master", "license", "licence", "app", "application", "account", "subscription", "admin",
    "service", "role", "hmac", "jwt", "aes", "fernet", "deploy", "shared", "preshared", "server", "webhook",
    "integration", "routing", "ingest", "ingestion", "functions", "unseal", "root", "developer", "pass",
    "enc", "consumer", "wallet", "deployer", "signer", "decryption", "decrypt", "validation",
];

const SECRET_SEEDS: &[&str] = &["otp", "totp", "mfa", "wallet", "master", "nkey", "signing"];

/// Anywhere in a name, these say that its value is meant to be seen.
const PUBLIC: &[&str] = &["public", "pub", "publishable", "anon", "publickey", "pubkey", "sitekey"];

/// And these that it is not the real thing, or lasts for one request.
#[rustfmt::skip]
const OPEN: &[&str] = &[
    "example", "sample", "fake", "dummy", "mock", "invalid",
    "hashed", "encrypted", "sealed", "masked", "redacted", "csrf", "xsrf", "csrftoken", "csrfmiddlewaretoken",
    "authenticity", "idempotency", "idempotence", "expected",
];

/// The kinds of key that only point at something.
#[rustfmt::skip]
const POINTING_KEYS: &[&str] = &[
    "cache", "partition", "sort", "row", "object", "foreign", "hash", "range", "lookup", "index", "dedup",
    "dedupe", "unique", "map", "item", "node", "entity", "message", "translation", "i18n", "s3", "file",
    "gpg", "pgp", "host", "verify", "verifying", "search", "project", "issue", "instrumentation", "kms",
    "shard", "query", "asset", "build", "site", "socket", "group", "tag", "resource", "component", "block",
    "event", "primary", "storage", "data", "style", "theme", "layer", "frame", "column", "field", "cell",
    "tab", "view", "route", "menu", "form", "list", "parent", "child", "document", "doc", "image", "blob",
    "thread", "job", "run", "order", "version", "flag", "feature", "variant", "experiment", "rule",
    "template", "collection", "folder", "entry", "element", "surrogate", "business", "sheet", "spreadsheet",
    "pool", "board", "report", "chart", "widget", "playlist", "video", "photo", "album", "post", "article",
    "comment", "category", "cart", "slot", "step", "section", "scene", "track", "trace", "metric", "chunk",
    "grouping", "incident", "alert", "aggregation", "join", "match", "by", "inchi", "date", "locale", "preference", "sku",
];

/// The same for tokens, and for keys too.
#[rustfmt::skip]
const POINTING_TOKENS: &[&str] = &[
    "page", "next", "prev", "continuation", "pagination", "paging", "cursor", "sync", "resume", "lock", "cancel",
    "cancellation", "change", "request", "task", "state", "correlation", "verification", "action", "delta",
    "card", "fencing", "design", "color", "colour",
];

/// After the telling word, these make the value a fact about a secret.
#[rustfmt::skip]
const ABOUT: &[&str] = &[
    "id", "ids", "sid", "uuid", "guid", "name", "names", "url", "uri", "endpoint", "path", "file", "dir",
    "arn", "ref", "hash", "digest", "sha", "sha1", "sha256", "md5", "checksum", "fingerprint", "thumbprint",
    "salt", "type", "kind", "format", "pattern", "regex", "re", "chars", "characters", "charset", "alphabet",
    "length", "len", "size", "count", "version", "prefix", "suffix", "hint", "label", "field", "param", "env",
    "var", "address", "addr", "contract", "mint", "program", "expiry", "expires", "ttl", "time", "at",
    "algorithm", "alg", "iv", "nonce", "ciphertext", "enc", "identifier", "alias", "class", "icon", "commit",
    "rev", "revision", "etag", "user", "username", "host", "domain", "tenant", "signature", "cert",
    "certificate", "policy", "error", "message", "text", "placeholder", "mask", "accessor", "pair", "serial",
    "location", "image", "logo", "symbol", "owner", "holder", "authority", "account", "index", "source",
    "reference", "subject", "issuer", "audience", "jti", "kid", "family", "group", "scope", "template",
    "form", "input", "page", "typehash", "slot", "html", "selector",
];

/// After the telling word, these change nothing.
#[rustfmt::skip]
const VARIANTS: &[&str] = &[
    "value", "val", "str", "string", "base", "b64", "base64", "hex", "bytes", "raw", "plain", "data", "old",
    "new", "prod", "production", "live", "dev", "staging", "test", "primary", "secondary", "default", "v",
];

/// A name that begins with one of these is of an operation, a branch or a test.
#[rustfmt::skip]
const ACTIONS: &[&str] = &[
    "get", "create", "update", "delete", "remove", "reset", "forgot", "list", "fetch", "revoke", "rotate",
    "validate", "generate", "add", "fix", "use", "has", "is", "show", "hide", "parse", "check", "change",
];

/// The words of a name in any style, each with the digits that follow it.
fn words(name: &[u8]) -> Vec<&[u8]> {
    let (mut words, mut start) = (Vec::new(), 0);
    for (at, byte) in name.iter().enumerate() {
        let is_hump = byte.is_ascii_uppercase()
            && at > start
            && (!name[at - 1].is_ascii_uppercase()
                || name.get(at + 1).is_some_and(u8::is_ascii_lowercase));
        if is_hump || !byte.is_ascii_alphanumeric() {
            words.push(&name[start..at]);
            start = at + usize::from(!is_hump);
        }
    }
    words.push(&name[start..]);
    words.retain(|word| !word.is_empty());
    words
}

fn stem(word: &[u8]) -> &[u8] {
    &word[..word.len() - DIGIT.trailing(word, 8)]
}

pub fn sense(name: &[u8]) -> Option<Sense> {
    // A header that takes an API key and does not say so.
    if ends_with(name, "honeycomb-team") {
        return Some(Sense::Secret);
    }
    let words = words(name);
    let (at, sense) = (0..words.len()).rev().find_map(|at| {
        let before = at.checked_sub(1).map(|at| words[at]);
        Some((at, word_sense(stem(words[at]), before)?))
    })?;
    let (before, after) = (&words[..at], &words[at + 1..]);
    // A framework's `NEXT_PUBLIC_` is such a word too: what it marks is sent to every browser.
    if words.iter().any(|word| is_one_of(word, PUBLIC) || is_one_of(word, OPEN))
        || after.iter().any(|word| is_one_of(word, ABOUT))
        || before.last().is_some_and(|kind| points(kind, words[at]))
        || matches!(before, [first, _] if is_one_of(first, &["next", "prev"]) && is_one_of(words[at], &["token"]) && is_mixed_case(name))
    {
        return None;
    }
    let is_variant = |word: &&[u8]| {
        stem(word).is_empty() || is_one_of(word, VARIANTS) || is_one_of(stem(word), VARIANTS)
    };
    let sense = match after {
        _ if after.iter().all(is_variant) => sense,
        [_] | [_, _] if sense >= Sense::Secret => Sense::Likely,
        _ => return None,
    };
    // An environment variable holds what it says. A name in code or data need not.
    let is_loose = is_one_of(words[at], &["session"])
        || name.iter().any(u8::is_ascii_lowercase)
            && (sense == Sense::Likely && !is_one_of(words[at], &["pat", "pepper"])
                || before
                    .iter()
                    .find(|word| !DIGIT.spells(word))
                    .is_some_and(|word| is_one_of(word, ACTIONS))
                || matches!(before, [kind] if is_one_of(kind, &["client"]) && ends_with(name, "token")));
    Some(if is_loose { Sense::Mentioned } else { sense })
}

/// Whether a name says that its value is an id, a digest or for anyone to see.
pub fn is_public(name: &[u8]) -> bool {
    const LAST: &[&str] =
        &["id", "hash", "digest", "sha256", "sha512", "checksum", "etag", "nonce", "cursor"];
    let words = words(name);
    words.last().is_some_and(|word| is_one_of(word, LAST))
        || matches!(words[..], [.., kind, word] if is_one_of(kind, &["project", "cache"]) && points(kind, word))
        || words.iter().any(|word| is_one_of(word, PUBLIC))
}

fn points(kind: &[u8], word: &[u8]) -> bool {
    let is_key = ends_with(word, "key");
    is_key && is_one_of(kind, POINTING_KEYS)
        || (is_key || ends_with(word, "token")) && is_one_of(kind, POINTING_TOKENS)
}

fn word_sense(word: &[u8], before: Option<&[u8]>) -> Option<Sense> {
    let ends_in = |list: &[&str]| list.iter().any(|end| ends_with(word, end));
    if ends_in(PASSWORDS) || is_one_of(word, SHORT_PASSWORDS) {
        return Some(Sense::Password);
    }
    if ends_in(SECRETS) {
        return Some(Sense::Secret);
    }
    if is_one_of(word, &["seed"]) && before.is_some_and(|kind| is_one_of(kind, SECRET_SEEDS)) {
        return Some(Sense::Secret);
    }
    if is_one_of(word, LIKELY) {
        return Some(Sense::Likely);
    }
    let is_plural = ends_with(word, "keys");
    let kind =
        ends_in(&["key", "keys"]).then(|| &word[..word.len() - 3 - usize::from(is_plural)])?;
    match (kind, before) {
        ([], Some(kind)) if is_one_of(kind, SECRET_KEYS) || ends_with(kind, "api") => {
            Some(Sense::Secret)
        }
        ([], _) if is_plural => None,
        ([], Some(_)) => Some(Sense::Likely),
        ([], None) => Some(Sense::Faint),
        _ => SECRET_KEYS.iter().any(|it| ends_with(kind, it)).then_some(Sense::Secret),
    }
}
