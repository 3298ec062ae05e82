//! Tells a value that was drawn at random from one that a person wrote.

use sha2::{Digest, Sha256};

use super::bytes::{BLOB, TOKEN, UUID, is_mixed_case};

/// The cost in bits (one hex digit) of each letter after the row's letter, in the words of program
/// source. The last column is the end of a word.
#[rustfmt::skip]
const LETTER_PAIRS: [&[u8; 27]; 27] = [
    b"9545a7595b7353b4b3426687695", // a
    b"3757387b36b27a37b44649bb594", // b
    b"395838a35b448929a563599b7b4", // c
    b"5886287a38b69859b657589a7b1", // d
    b"584366797b955386733496758b2", // e
    b"4977337a2bb47739b4654bab6b3", // f
    b"59893a644bb57559b457599b8a1", // g
    b"37b92aa93ba7673ab56469ab7b3", // h
    b"5645555baa8442369543a5b7b56", // i
    b"3b6b2bbb5b577b27bb4b3bbb8b3", // j
    b"588729793b95a57897366957882", // k
    b"3885278a3a939837b955579b4b3", // l
    b"35982b9b3b975843b9574abb8b3", // m
    b"484446394a778658a943669a7a3", // n
    b"7655766a69644254b3554558aa5", // o
    b"3a7738955b939934a3545a9a6b4", // p
    b"7bb78bbbbbb8b887b66b1bbbbb3", // q
    b"3866276a3b675647b544678b6b3", // r
    b"5a5838954b77785598434a8b6b1", // s
    b"4a6728b43bb68948b4455a7a5a2", // t
    b"5446465b5bb34374b3339ab8ba6", // u
    b"3b8b189b3bb98959bb88aa99ab4", // v
    b"389739933ab7943ab4479b78bb3", // w
    b"474635863bb87b63bb738996792", // x
    b"8768698a5ba66564b745b97b881", // y
    b"3bb81bb73b98794bbb7bbb7b663", // z
    b"45344455487545548434565889b", // start
];
const EDGE: usize = 26;

/// This much of a value decides, which bounds the work for each candidate.
const SAMPLE: usize = 96;

#[rustfmt::skip]
const PLACEHOLDER_WORDS: &[&str] = &[
    "example", "sample", "your", "placeholder", "dummy", "fake", "mock", "redacted", "changeme",
    "replace", "insert", "notreal", "invalid", "foobar", "qwerty", "deadbeef", "xxxxx", "todo",
    "s3cr3t", "ssw0rd", "t0k3n", "q2w3e", "asdfg",
];

/// Whether a value is no placeholder, and at least `bits` likelier to be random than to be words.
pub fn is_random(value: &[u8], bits: i32) -> bool {
    let sample = &value[..value.len().min(SAMPLE)];
    // Hex that happens to be mostly digits is cheap to spell, and still no word.
    let hex_runs = sample.split(|it| !UUID.has(*it)).filter(|run| run.len() >= 32).count();
    let is_long_hex = hex_runs > usize::from(!TOKEN.spells(sample));
    (is_long_hex || cost_as_words(sample) - cost_as_random(sample) >= bits as f32)
        && !is_placeholder(value)
}

/// The same, where words or numbers such as `acme_live_` or `1234-` must not hide what follows.
pub fn has_random_part(value: &[u8], bits: i32) -> bool {
    let parts = value.split(|it| matches!(it, b'_' | b'-' | b'.' | b':' | b'/'));
    let longest = parts.max_by_key(|part| part.len()).filter(|part| part.len() < value.len());
    match longest {
        Some(part) if part.len() >= 16 && is_patterned(&part[..part.len().min(SAMPLE)]) => false,
        Some(part) if part.len() >= 20 && is_random(part, 16) => !is_placeholder(value),
        _ => is_random(value, bits),
    }
}

pub fn is_placeholder(value: &[u8]) -> bool {
    let sample = &value[..value.len().min(SAMPLE)];
    // A documented key may say so only at its end.
    let end = &value[value.len().saturating_sub(16)..];
    is_patterned(sample) || has_placeholder_word(sample) || has_placeholder_word(end)
}

fn has_placeholder_word(value: &[u8]) -> bool {
    let is_one_case =
        |word: &[u8]| !word[1..].iter().any(u8::is_ascii_uppercase) || !is_mixed_case(word);
    PLACEHOLDER_WORDS.iter().map(|word| word.as_bytes()).any(|word| {
        let starts = memchr::memchr2_iter(word[0], word[0].to_ascii_uppercase(), value);
        let mut candidates = starts.filter_map(|at| value.get(at..at + word.len()));
        candidates.any(|it| it.eq_ignore_ascii_case(word) && is_one_case(it))
    })
}

/// Most of it follows from what came before: `0000`, `abcd`, `a1b2c3`, `abcabc`.
pub fn is_patterned(value: &[u8]) -> bool {
    let (mut guessed, mut streak, mut strides) = (0, 0, 0);
    // One bit for each hash of three characters in a row.
    let (mut triple, mut seen) = (0, [0u64; 64]);
    for at in 1..value.len() {
        let step = |back: usize| (value[at] | 0x20).wrapping_sub(value[at - back] | 0x20);
        streak = if step(1) == 1 { streak + 1 } else { 0 };
        // Bytes that count up, in hex.
        strides = if at > 1 && step(2) <= 1 { strides + 1 } else { 0 };
        if streak == 7 || strides == 14 {
            return true;
        }
        triple = triple << 8 & 0xff_ffff | u32::from(value[at]);
        let hash = (triple.wrapping_mul(0x9e37_79b1) >> 20) as usize;
        let repeats = seen[hash / 64] >> (hash % 64) & 1 == 1;
        seen[hash / 64] |= 1 << (hash % 64);
        guessed += usize::from(step(1) <= 1 || at > 1 && step(2) == 1 || repeats);
    }
    guessed * 100 > value.len() * 58
}

fn cost_as_random(value: &[u8]) -> f32 {
    let has = |test: fn(&u8) -> bool| value.iter().any(test);
    let each = if has(|byte| !BLOB.has(*byte)) {
        6.1
    } else if is_mixed_case(value) {
        6.0
    } else if has(|byte| !byte.is_ascii_hexdigit() && *byte != b'-') {
        if has(|byte| !byte.is_ascii_alphabetic()) { 5.2 } else { 4.7 }
    } else {
        4.1
    };
    each * value.len() as f32
}

/// Bits to spell the value as words and numbers, joined the way identifiers and paths are.
fn cost_as_words(value: &[u8]) -> f32 {
    let index = |byte: u8| {
        if byte.is_ascii_alphabetic() { usize::from((byte | 0x20) - b'a') } else { EDGE }
    };
    let pair = |first: usize, second: usize| {
        let digit = LETTER_PAIRS[first][second];
        f32::from(digit % 16 + digit / 64 * 9)
    };
    let (mut cost, mut earlier, mut last) = (0.0, b' ', b' ');
    for &byte in value {
        let (from, to) = (index(last), index(byte));
        let word_end = if from == EDGE { 0.0 } else { pair(from, EDGE) };
        cost += match (last, byte) {
            (b'a'..=b'z', b'A'..=b'Z') => word_end + pair(EDGE, to) + 1.0,
            (b'A'..=b'Z', b'a'..=b'z') if earlier.is_ascii_uppercase() => pair(from, to) + 5.0,
            (b'A'..=b'Z', b'A'..=b'Z') if !earlier.is_ascii_uppercase() => pair(from, to) + 3.0,
            (b'0'..=b'9', b'a'..=b'z') => pair(EDGE, to) + 4.0,
            (b'0'..=b'9', b'A'..=b'Z') => pair(EDGE, to) + 2.5,
            (_, b'a'..=b'z' | b'A'..=b'Z') => pair(from, to),
            (b'0'..=b'9', b'0'..=b'9') => 4.0,
            (_, b'0'..=b'9') => word_end + 6.0,
            (_, b'_' | b'-' | b'.' | b'/' | b':' | b' ') => word_end + 2.0,
            _ => word_end + 7.0,
        };
        (earlier, last) = (last, byte);
    }
    cost
}

/// Whether it is likelier to be words than not.
pub fn is_words(value: &[u8]) -> bool {
    cost_as_words(value) < cost_as_random(value)
}

/// Letters and digits that look drawn and are the same for the same seed, for drills and tests.
pub fn sample(seed: &str, length: usize) -> String {
    let blocks = (0..).map(|block| Sha256::digest(format!("{seed} {block}")));
    blocks.flatten().filter(u8::is_ascii_alphanumeric).map(char::from).take(length).collect()
}
