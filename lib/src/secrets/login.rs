//! Passwords that have no name: in URLs, on command lines and beside a user's name.

use std::ops::Range;

use super::bytes::*;
use super::{Finding, named, public, random};

/// What a password between colons and spaces is made of.
const UNQUOTED: Alphabet = BLOB.and("!#$%&*?@^~.");

/// At the `://` of `scheme://user:password@host`.
pub fn password(text: &[u8], at: usize) -> Option<Finding> {
    let start = at + 3;
    let is_part = |byte: &&u8| byte.is_ascii_graphic() && !b"/\"'`\\".contains(byte);
    let authority =
        &text[start..start + text[start..].iter().take(512).take_while(is_part).count()];
    let sign = authority.iter().rposition(|byte| *byte == b'@')?;
    let host = &authority[sign + 1..];
    let host = &host[..DOTTED.leading(host, 255)];
    match authority[..sign].iter().position(|byte| *byte == b':') {
        Some(colon) => {
            credentials(text, start + colon + 1..start + sign, &authority[..colon], host)
        }
        // A token in the user's place, as git takes one. Sentry's key there is public.
        None => {
            let user = &authority[..sign];
            // A peer's address has its public key there, which is longer than any such token.
            let is_token =
                (36..128).contains(&user.len()) && URL.spells(user) && random::is_random(user, 20);
            is_token.then(|| Finding::new("url-password", start..start + sign))
        }
    }
}

fn credentials(text: &[u8], place: Range<usize>, user: &[u8], host: &[u8]) -> Option<Finding> {
    let password = &text[place.clone()];
    let is_remote = host.contains(&b'.')
        && !["example", "localhost", "127.0.0.1", "0.0.0.0", ".test", ".invalid", "host.", "your"]
            .iter()
            .any(|it| contains(host, it));
    // On a real host, a password that a person thought up is as much a secret as a drawn one.
    let is_thought_up = is_remote
        && password.len() >= 10
        && [u8::is_ascii_digit, u8::is_ascii_lowercase, u8::is_ascii_uppercase]
            .iter()
            .all(|class| password.iter().any(class))
        && !["pass", "ssw0rd", "secret", "test"].iter().any(|word| contains(password, word))
        && !random::is_placeholder(password)
        && !named::is_reference(password);
    let is_secret = password != user
        && (is_thought_up || named::is_chosen(&unescaped(password)))
        && !public::is_published(text, place.clone());
    is_secret.then(|| Finding::new("url-password", place))
}

/// Without its `%40`s, which make any word look random.
fn unescaped(password: &[u8]) -> Vec<u8> {
    let mut parts = password.split(|byte| *byte == b'%');
    let mut plain = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let code = if HEX.leading(part, 2) == 2 { 2 } else { 0 };
        plain.push(if code == 2 { b'-' } else { b'%' });
        plain.extend(&part[code..]);
    }
    plain
}

/// At `@tcp(` in Go's form of a MySQL address, which has no scheme.
pub fn go_address(text: &[u8], at: usize) -> Option<Finding> {
    text[at..].starts_with(b"@tcp(").then_some(())?;
    let start = at - URL.and("!#%*+?@^~.").trailing(&text[..at], 128);
    text[..start].ends_with(b":").then(|| credentials(text, start..at, b"", b""))?
}

/// At `thin:` in Oracle's `jdbc:oracle:thin:user/password@host`.
pub fn oracle_address(text: &[u8], at: usize) -> Option<Finding> {
    let start = at + 6 + WORD.leading(&text[at + 5..], 64);
    text[..at].ends_with(b"oracle:").then(|| text.get(start - 1).filter(|it| **it == b'/'))??;
    chosen(text, start..start + text[start..].iter().take(128).position(|it| *it == b'@')?)
}

/// At the program's name in `sqlplus -s user/password@host`.
pub fn oracle_client(text: &[u8], at: usize) -> Option<Finding> {
    let start = at + URL.and(" ").leading(&text[at..], 64) + 1;
    text.get(start - 1).filter(|it| **it == b'/')?;
    chosen(text, start..start + URL.and("#!").leading(&text[start..], 128))
}

/// Programs that take a password after a short flag, and whether a user's name comes first.
const FLAGS: &[(&str, &str, bool)] = &[
    ("curl", " -u", true),
    ("curl", " --user", true),
    ("mysql", " -p", false),
    ("mariadb", " -p", false),
    ("mongo", " -p", false),
    ("sshpass", " -p", false),
    (" login", " -p", false),
    ("redis-cli", " -a", false),
    ("sqlcmd", " -P", false),
    ("ldap", " -w", false),
];

/// At the space before a flag.
pub fn flag(text: &[u8], at: usize) -> Option<Finding> {
    FLAGS.iter().find_map(|&(program, flag, has_user)| {
        let rest = text[at..].strip_prefix(flag.as_bytes())?;
        let rest = &rest[Alphabet::of(" =\"'").leading(rest, 3)..];
        let is_part = |byte: &&u8| byte.is_ascii_graphic() && !b"\"'`\\;".contains(byte);
        let word = &rest[..rest.iter().take(256).take_while(is_part).count()];
        let start = text.len() - rest.len();
        let user = if has_user { word.iter().position(|byte| *byte == b':')? + 1 } else { 0 };
        // Many APIs take a key as the user's name, with no password.
        let place = if user == word.len() {
            start..start + user.saturating_sub(1)
        } else {
            start + user..start + word.len()
        };
        chosen(text, place).filter(|_| contains(&text[at.saturating_sub(200)..at], program))
    })
}

/// At the `sig=` of a shared access signature or a presigned URL.
pub fn signature(text: &[u8], at: usize) -> Option<Finding> {
    let name =
        text[at..].starts_with(b"sig=") && matches!(text[..at].last(), Some(b'&' | b'?' | b';'));
    name.then_some(())?;
    let value = at + 4..at + 4 + BLOB.and("%").leading(&text[at + 4..], 128);
    let is_secret = value.len() >= 40
        && ["sv=", "sr="].iter().any(|it| contains(around(text, value.clone(), 300), it))
        && random::is_random(&text[value.clone()], 20);
    is_secret.then(|| Finding::new("azure-sas-token", value))
}

/// At the name in `login("user", "password")` or `auth=("user", "password")`.
pub fn pair(text: &[u8], at: usize) -> Option<Finding> {
    let rest = &text[at..text.len().min(at + 300)];
    let arguments = rest[const { LOWER.and("ACL=") }.leading(rest, 16)..].strip_prefix(b"(")?;
    let first = const { DOTTED.and("\"'@+") }.leading(arguments, 100);
    let second = arguments[first..].strip_prefix(b",")?.trim_ascii_start();
    let quote = second.first().filter(|it| b"\"'".contains(it))?;
    let start = at + rest.len() - second.len() + 1;
    chosen(text, start..start + second[1..].iter().position(|it| it == quote)?)
}

/// Calls that take a secret, and how many arguments come before it.
#[rustfmt::skip]
const CALLS: &[(&str, usize)] = &[
    ("jwt.sign(", 1), ("jwt.verify(", 1), ("jwt.encode(", 1), ("jwt.decode(", 1), ("hmac(", 1), ("hmac.new(", 0),
    ("connection(", 2), ("securestring ", 0), ("securestring -string ", 0), ("mysqli(", 2), ("mysqli_connect(", 2),
];

/// At the name of one of those calls.
pub fn argument(text: &[u8], at: usize) -> Option<Finding> {
    let (call, place) = CALLS.iter().rfind(|(call, _)| starts_with(&text[at..], call))?;
    let (mut start, mut depth, mut passed) = (at + call.len(), 0usize, 0);
    while passed < *place {
        match text.get(start).filter(|_| start < at + 200)? {
            b'(' | b'{' | b'[' => depth += 1,
            b')' | b'}' | b']' => depth = depth.checked_sub(1)?,
            byte => passed += usize::from(*byte == b',' && depth == 0),
        }
        start += 1;
    }
    start += Alphabet::of(" \t\r\nb").leading(&text[start..], 32) + 1;
    let quote = text.get(start - 1).filter(|it| b"\"'".contains(it))?;
    chosen(text, start..start + text[start..].iter().take(256).position(|it| it == quote)?)
}

/// At the port in a line of PostgreSQL's password file, `host:5432:database:user:password`.
pub fn pgpass(text: &[u8], at: usize) -> Option<Finding> {
    let mut start = at + ":5432:".len();
    for _ in ["database", "user"] {
        start += DOTTED.and("*@").leading(&text[start..], 64) + 1;
        text.get(start - 1).filter(|it| **it == b':')?;
    }
    chosen(text, start..start + UNQUOTED.leading(&text[start..], 128))
}

/// At the end of `echo user:password | chpasswd`.
pub fn chpasswd(text: &[u8], at: usize) -> Option<Finding> {
    let before = text[..at].strip_suffix(b"ch")?.trim_ascii_end();
    let before =
        before.strip_suffix(b"sudo").unwrap_or(before).trim_ascii_end().strip_suffix(b"|")?;
    let end = before.len() - Alphabet::of(" \"'").trailing(before, 3);
    let start = end - UNQUOTED.trailing(&text[..end], 128);
    text[..start].ends_with(b":").then(|| chosen(text, start..end))?
}

/// At SQL's `IDENTIFIED BY 'password'`.
pub fn identified(text: &[u8], at: usize) -> Option<Finding> {
    let clause = &text[at..at + WORD.and(" ").leading(&text[at..], 60)];
    let start = at + clause.len() + 1;
    let quote =
        text.get(start - 1).filter(|it| b"\"'".contains(it) && ends_with(clause, " by "))?;
    chosen(text, start..start + text[start..].iter().take(128).position(|it| it == quote)?)
}

/// With no name to go by, it takes a little more.
fn chosen(text: &[u8], place: Range<usize>) -> Option<Finding> {
    let password = &text[place.clone()];
    let is_secret = password.len() >= 10
        && password.iter().all(u8::is_ascii_graphic)
        && password.iter().any(u8::is_ascii_alphabetic)
        && random::is_random(password, 10)
        && !named::is_reference(password)
        && !public::is_harmless(password)
        && !public::is_published(text, place.clone());
    is_secret.then(|| Finding::new("password", place))
}
