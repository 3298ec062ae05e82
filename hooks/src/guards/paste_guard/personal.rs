//! Payment cards, bank accounts, national numbers and email addresses.

use std::cell::LazyCell;
use std::ops::RangeInclusive;

use tenter::git::Repo;
use tenter::prelude::*;
use tenter::secrets::Finding;
use tenter::web::Url;

use super::Settings;

/// Reads from the start of a word, and returns the length of what it finds there.
type Reader = fn(&[u8]) -> Option<usize>;

const NUMBERS: &[(&str, Reader)] = &[
    ("iban", iban),
    ("payment-card", card),
    ("us-ssn", social_security),
    ("uk-nino", national_insurance),
];

/// The range of a card's first four digits, and its lengths.
#[rustfmt::skip]
const ISSUERS: &[(RangeInclusive<u32>, &[usize])] = &[
    (4000..=4999, &[13, 16, 19]), // Visa
    (5100..=5599, &[16]), (2221..=2720, &[16]), // Mastercard
    (3400..=3499, &[15]), (3700..=3799, &[15]), // American Express
    (6011..=6011, &[16, 19]), (6440..=6599, &[16, 19]), // Discover
    (3000..=3059, &[14, 16]), (3600..=3699, &[14, 16]), (3800..=3999, &[14, 16]), // Diners Club
    (3528..=3589, &[16, 19]), // JCB
    (6200..=6299, &[16, 17, 18, 19]), // UnionPay
    (2200..=2204, &[16]), // Mir
];

/// What follows the last dot in `logo@2x.png` or `getty@tty1.service`.
#[rustfmt::skip]
const FILE_ENDINGS: &[&str] = &[
    "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "js", "ts", "tsx", "jsx", "css", "json", "yaml", "yml",
    "toml", "txt", "html", "patch", "tgz", "gz", "service", "socket", "timer", "target", "slice", "mount",
];

pub fn find(ctx: &Context, settings: &Settings, text: &str) -> Vec<Finding> {
    if !settings.pii {
        return Vec::new();
    }
    let (bytes, mut found, mut at) = (text.as_bytes(), Vec::new(), 0);
    while at < bytes.len() {
        let rest = &bytes[at..];
        let number = NUMBERS.iter().find_map(|(kind, read)| {
            let length =
                read(rest).filter(|length| stands_alone(&bytes[..at], &rest[*length..]))?;
            Some(Finding::new(*kind, at..at + length))
        });
        let word = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        at = number.as_ref().map_or(at + word.max(1), |it| it.span.end);
        found.extend(number);
    }
    if settings.emails {
        let own = LazyCell::new(|| own_address(ctx).unwrap_or_default());
        let is_open = |place: Url| {
            let mut allowed =
                settings.allow_domains.iter().map(|it| it.trim_start_matches(['@', '*', '.']));
            !place.is_public() || allowed.any(|domain| place.is_within(&domain.to_lowercase()))
        };
        let addresses = text.match_indices('@').filter_map(|(at, _)| email(text, at));
        found.extend(addresses.filter(|it| {
            let address = &text[it.span.clone()];
            !Url::parse(address).is_some_and(is_open) && !address.eq_ignore_ascii_case(&own)
        }));
    }
    found
}

fn own_address(ctx: &Context) -> Option<String> {
    match Repo::discover(ctx.cwd()) {
        Some(repo) => repo.config("user.email"),
        None => tenter::git::user_config("user.email"),
    }
}

/// Not a part of a decimal, an id or a longer number.
fn stands_alone(before: &[u8], after: &[u8]) -> bool {
    let joins = |sign: Option<&u8>, next: Option<&u8>| match sign {
        Some(b'.') => next.is_some_and(u8::is_ascii_digit),
        Some(b'-' | b'_') => next.is_some_and(u8::is_ascii_alphanumeric),
        other => other.is_some_and(u8::is_ascii_alphanumeric),
    };
    let mut before = before.iter().rev();
    !joins(before.next(), before.next()) && !joins(after.first(), after.get(1))
}

/// Up to `most` characters with single spaces or dashes between them, each with its end.
fn grouped(text: &[u8], most: usize, is_part: fn(&u8) -> bool) -> Vec<(u8, usize)> {
    let (mut parts, mut at) = (Vec::new(), 0);
    while parts.len() < most {
        let gap = match text[at..] {
            [b' ' | b'-', ..] if at > 0 => 1,
            // The no-break space, which web pages put between the groups.
            [0xc2, 0xa0, ..] if at > 0 => 2,
            _ => 0,
        };
        let Some(byte) = text.get(at + gap).filter(|byte| is_part(byte)) else { break };
        at += gap + 1;
        parts.push((*byte, at));
    }
    parts
}

fn card(text: &[u8]) -> Option<usize> {
    let first =
        str::from_utf8(text.get(..4)?).ok().filter(|_| text[0].is_ascii_digit())?.parse().ok()?;
    let (_, lengths) = ISSUERS.iter().find(|(range, _)| range.contains(&first))?;
    let digits = grouped(text, 19, u8::is_ascii_digit);
    lengths.iter().filter_map(|length| digits.get(..*length)).find_map(|digits| {
        let weigh = |(place, (digit, _)): (usize, &(u8, usize))| {
            let value = u32::from(digit - b'0') << (place % 2);
            value / 10 + value % 10
        };
        let is_valid = digits.iter().rev().enumerate().map(weigh).sum::<u32>() % 10 == 0;
        let end = digits.last()?.1;
        // A row of numbers has other groups than a card's: 4-4-4-4, 4-6-5, or none.
        let groups = text[..end].split(|it| !it.is_ascii_digit()).filter(|it| !it.is_empty());
        let groups: Vec<_> = groups.map(<[u8]>::len).collect();
        let is_printed = matches!(groups[..], [_] | [4, 4, 4, _] | [4, 4, 4, 4, _] | [4, 6, _]);
        (is_valid && is_printed && !text.get(end).is_some_and(u8::is_ascii_digit)).then_some(end)
    })
}

fn iban(text: &[u8]) -> Option<usize> {
    let [a, b, c, d] = text.first_chunk()?;
    if !(a.is_ascii_alphabetic()
        && b.is_ascii_alphabetic()
        && c.is_ascii_digit()
        && d.is_ascii_digit())
    {
        return None;
    }
    let parts = grouped(text, 34, u8::is_ascii_alphanumeric);
    (15..=parts.len()).find_map(|length| {
        let end = parts[length - 1].1;
        let compact = || parts[..length].iter().map(|(it, _)| char::from(it.to_ascii_uppercase()));
        let is_whole = !text.get(end).is_some_and(u8::is_ascii_alphanumeric);
        (is_whole && compact().collect::<String>().parse::<iban::Iban>().is_ok()).then_some(end)
    })
}

/// No number has the area 000, 666 or 9xx, the group 00 or the serial 0000.
fn social_security(text: &[u8]) -> Option<usize> {
    let number =
        text.get(..11).filter(|it| matches!((it[3], it[6]), (b'-', b'-') | (b' ', b' ')))?;
    let parts = [&number[..3], &number[4..6], &number[7..]];
    let is_issued =
        |part: &&[u8]| part.iter().all(u8::is_ascii_digit) && part.iter().any(|it| *it != b'0');
    let is_in_row = number[3] == b' ' && matches!(text[11..], [b' ', b'0'..=b'9', ..]);
    (parts.iter().all(is_issued) && parts[0] != b"666" && number[0] != b'9' && !is_in_row)
        .then_some(11)
}

/// Two letters from those that are issued, six digits, and a letter from A to D.
fn national_insurance(text: &[u8]) -> Option<usize> {
    let prefix = text.get(..2).filter(|it| it.iter().all(u8::is_ascii_uppercase))?;
    let parts = grouped(text, 9, u8::is_ascii_alphanumeric);
    let (suffix, end) = *parts.get(8)?;
    let is_issued = !prefix.iter().any(|it| b"DFIQUV".contains(it))
        && prefix[1] != b'O'
        && ![b"BG", b"GB", b"KN", b"NK", b"NT", b"TN", b"ZZ"].iter().any(|it| *it == prefix);
    let is_number =
        parts[2..8].iter().all(|(it, _)| it.is_ascii_digit()) && (b'A'..=b'D').contains(&suffix);
    (is_issued && is_number).then_some(end)
}

/// The address around an `@`, unless it is a login, a package or a file.
fn email(text: &str, at: usize) -> Option<Finding> {
    let size = |parts: &mut dyn Iterator<Item = char>, signs: &str| -> usize {
        let is_part = |c: &char| c.is_alphanumeric() && *c < '\u{2000}' || signs.contains(*c);
        parts.take(255).take_while(is_part).map(char::len_utf8).sum()
    };
    let name = text[at - size(&mut text[..at].chars().rev(), "._%+-'")..at]
        .trim_start_matches(['.', '\'', '-', '+']);
    let domain =
        text[at + 1..][..size(&mut text[at + 1..].chars(), ".-")].trim_end_matches(['.', '-']);
    let span = at - name.len()..at + 1 + domain.len();
    let (before, after) = (&text[..span.start], &text.as_bytes()[span.end..]);
    let (host, ending) = domain.rsplit_once('.')?;

    let lead = &before[before.floor_char_boundary(before.len().saturating_sub(120))..];
    let in_url = lead
        .rsplit(char::is_whitespace)
        .next()?
        .rsplit_once("://")
        .is_some_and(|(_, it)| !it.contains('/'));
    let is_login = in_url
        || ["git", "hg", "noreply", "no-reply"].contains(&name)
        || matches!(after, [b':', b'/' | b'~' | b'a'..=b'z', ..] | [b'(', ..])
        || is_ssh_command(lead.rsplit('\n').next()?);
    let is_version =
        host.split('.').next()?.trim_start_matches('v').bytes().all(|it| it.is_ascii_digit())
            && host.contains('.');
    let is_address = !name.is_empty()
        && !host.is_empty()
        && ending.len() >= 2
        && ending.chars().all(char::is_alphabetic)
        && !FILE_ENDINGS.contains(&ending)
        && !domain.ends_with("noreply.github.com");
    (is_address && !is_login && !is_version).then(|| Finding::new("email-address", span))
}

/// Whether the line so far is `ssh` and its options.
fn is_ssh_command(line: &str) -> bool {
    let mut words = line.split_whitespace().map(|word| word.trim_start_matches('`'));
    words.any(|word| matches!(word, "ssh" | "sftp" | "mosh" | "ssh-copy-id"))
        && words.next().is_none_or(|word| word.starts_with('-'))
}
