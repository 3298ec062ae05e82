//! The one pass over a text. It stops only at a cue, or at a run that could hold a token.

use super::bytes::TOKEN;
use super::{Finding, cue, token};

/// No token is shorter.
const SHORTEST: u64 = 16;
/// Random text keeps moving to a digit or to the upper case. A plain name or path does not.
const FEWEST_JUMPS: u64 = 3;

/// A run's length and its jumps are counted in the halves of one number. Each half begins just
/// short of its top bit, so one test without a branch tells whether both are enough.
const ENOUGH: u64 = 1 << 63 | 1 << 31;
const FRESH: u64 = ENOUGH - (FEWEST_JUMPS << 32 | SHORTEST);

/// For each byte: 1 if a token can have it, and then which of a lower-case letter (2), an
/// upper-case one (4) and a digit (8) it is.
static CLASSES: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = match byte {
            b'a'..=b'z' => 3,
            b'A'..=b'Z' => 5,
            b'0'..=b'9' => 9,
            _ => TOKEN.and("!|$").has(byte) as u8,
        };
        byte += 1;
    }
    table
};

/// For the classes of two bytes in a row, what the second adds to the counts.
static STEPS: [u64; 256] = {
    let (mut table, mut pair) = ([0; 256], 0);
    while pair < 256 {
        let is_jump = pair & 8 != 0 || pair & 0x24 == 0x24;
        table[pair] = (is_jump as u64) << 32 | 1;
        pair += 1;
    }
    table
};

/// What it found, with providers' tokens first. Findings may overlap.
pub fn over(text: &[u8]) -> Vec<Finding> {
    let (mut tokens, mut others) = (Vec::new(), Vec::new());
    let (mut searched_to, mut followed_to) = (0, 0);
    let is_token = |byte: &&u8| CLASSES[usize::from(**byte)] != 0;
    let mut state = State { at: 0, hash: 0, counts: FRESH, classes: 0 };
    while let Some(at) = state.advance(text) {
        if state.counts & ENOUGH == ENOUGH {
            state.counts = FRESH;
            if at >= searched_to {
                let start = at - text[searched_to..at].iter().rev().take_while(is_token).count();
                let end = at + text[at..].iter().take_while(is_token).count();
                searched_to = token::search(text, start..end, &mut tokens);
            }
        }
        if cue::may_open(state.hash) && at >= followed_to + 2 {
            followed_to = cue::follow(text, at - 2, &mut others);
        }
    }
    tokens.append(&mut others);
    tokens
}

#[derive(Clone, Copy)]
struct State {
    at: usize,
    hash: usize,
    counts: u64,
    classes: u8,
}

impl State {
    /// Moves past the next byte that calls for a closer look. Nearly all the time is spent here.
    #[inline(never)]
    fn advance(&mut self, text: &[u8]) -> Option<usize> {
        let Self { mut at, mut hash, mut counts, mut classes } = *self;
        loop {
            let byte = *text.get(at)?;
            let class = CLASSES[usize::from(byte)];
            classes = classes << 4 | class;
            let counted = counts.wrapping_add(STEPS[usize::from(classes)]);
            counts = std::hint::select_unpredictable(class == 0, FRESH, counted);
            hash = cue::roll(hash, byte);
            at += 1;
            if counts & ENOUGH == ENOUGH || cue::may_open(hash) {
                *self = Self { at, hash, counts, classes };
                return Some(at - 1);
            }
        }
    }
}
