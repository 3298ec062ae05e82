//! The one pass over a text. It stops only at a cue, or at a run that could hold a token.

use super::bytes::TOKEN;
use super::{Finding, cue, token};

/// The text is read in blocks as long as the shortest token, so at most one ends in each.
const BLOCK: usize = 16;

/// For each byte, a bit in each of four lanes: a token can have it, it is a lower-case letter, an
/// upper-case one, a digit. Shifting in a block's bytes makes each lane a mask of the block.
static LANES: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = TOKEN.and("!|$").has(byte) as u64
            | (byte.is_ascii_lowercase() as u64) << BLOCK
            | (byte.is_ascii_uppercase() as u64) << (2 * BLOCK)
            | (byte.is_ascii_digit() as u64) << (3 * BLOCK);
        byte += 1;
    }
    table
};

/// What it found, with providers' tokens first. Findings may overlap.
pub fn over(text: &[u8]) -> Vec<Finding> {
    let (mut tokens, mut others) = (Vec::new(), Vec::new());
    let (mut searched_to, mut followed_to) = (0, 0);
    let (mut runs, mut window) = (Runs::default(), cue::Window::EMPTY);
    // Zeros after the text end its last run and carry its last cue through the window.
    let (blocks, rest) = text.as_chunks::<BLOCK>();
    let mut tail = [[0; BLOCK]; 2];
    tail[0][..rest.len()].copy_from_slice(rest);
    for index in 0..blocks.len() + tail.len() {
        let block = blocks.get(index).unwrap_or_else(|| &tail[index - blocks.len()]);
        let block_end = (index + 1) * BLOCK;
        let (lanes, mut cues) = read(block, &mut window);
        if let Some(back) = runs.push(lanes)
            && block_end - back > searched_to
        {
            let end = block_end - back;
            let is_token = |byte: &&u8| LANES[usize::from(**byte)] != 0;
            let start = end - text[searched_to..end].iter().rev().take_while(is_token).count();
            searched_to = token::search(text, start..end, &mut tokens);
        }
        while let Some(back) = cues.checked_ilog2() {
            cues ^= 1 << back;
            let at = block_end - back as usize - cue::Window::LENGTH;
            if at >= followed_to {
                followed_to = cue::follow(text, at, &mut others);
            }
        }
    }
    tokens.append(&mut others);
    tokens
}

/// A block's lanes, and a mask of the bytes after which the window may hold a cue.
///
/// Nearly all the time is spent here, so it has no branch and takes four bytes in a turn.
#[inline(always)]
fn read(block: &[u8; BLOCK], window: &mut cue::Window) -> (u64, u32) {
    let (mut lanes, mut cues) = (0, 0);
    for &[a, b, c, d] in block.as_chunks().0 {
        let mut take = |byte: u8| {
            lanes = lanes * 2 + LANES[usize::from(byte)];
            cues = cues * 2 + u32::from(window.push(byte));
        };
        take(a);
        take(b);
        take(c);
        take(d);
    }
    (lanes, cues)
}

/// Masks of the last 64 bytes, with the newest in the lowest bit.
#[derive(Default)]
struct Runs {
    token: u64,
    lower: u64,
    upper: u64,
    digit: u64,
}

impl Runs {
    /// If a run that could hold a token ends in this block, how far from the block's end.
    #[inline(always)]
    fn push(&mut self, lanes: u64) -> Option<usize> {
        self.token = self.token << BLOCK | lanes & 0xffff;
        self.lower = self.lower << BLOCK | lanes >> BLOCK & 0xffff;
        self.upper = self.upper << BLOCK | lanes >> (2 * BLOCK) & 0xffff;
        self.digit = self.digit << BLOCK | lanes >> (3 * BLOCK);
        let after = !self.token & block_long(self.token) >> 1 & 0xffff;
        let back = after.checked_ilog2()? + 1;
        let length = (self.token >> back).trailing_ones();
        // A run that is longer than the masks may have been random earlier.
        let is_cut = back + length == u64::BITS;
        (is_cut || !self.is_name(((1 << length) - 1) << back)).then_some(back as usize)
    }

    /// Whether the run under this mask is spelled as names and paths are, and random text is not.
    fn is_name(&self, run: u64) -> bool {
        let (lower, upper, digit) = (self.lower & run, self.upper & run, self.digit & run);
        let humps = (upper & lower >> 1).count_ones();
        let is_camel_case = digit == 0 && upper & upper >> 1 == 0 && humps < 8;
        (humps + digit.count_ones() < 3 || is_camel_case)
            && block_long(lower | digit) | block_long(upper | digit) == 0
    }
}

/// The bits that end a block's length of set bits.
#[inline(always)]
fn block_long(mut mask: u64) -> u64 {
    mask &= mask >> 1;
    mask &= mask >> 2;
    mask &= mask >> 4;
    mask & mask >> 8
}
