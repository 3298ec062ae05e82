//! The lines of a large file, in either direction, in bounded memory.

use std::borrow::Borrow;
use std::fs::File;
use std::ops::RangeInclusive;
use std::os::unix::fs::FileExt;

/// A longer line is passed over.
pub const MAX_LINE: usize = 8 << 20;
/// Most readers want only the last few lines, so chunks start small and double.
const CHUNK: RangeInclusive<usize> = 4 << 10..=32 << 10;

/// Reads the file a chunk at a time.
pub struct Lines<F> {
    file: F,
    buffer: Vec<u8>,
    /// Where in the file the buffer starts.
    at: u64,
    /// A line that lies across chunks. Were it put in the buffer, each chunk would be read twice.
    across: Vec<u8>,
}

impl<F: Borrow<File>> Lines<F> {
    pub fn new(file: F) -> Self {
        Self { file, buffer: Vec::new(), at: 0, across: Vec::new() }
    }

    /// The position of the first line break in `from..to`.
    pub fn next_break(&mut self, mut from: u64, to: u64) -> Option<u64> {
        while from < to {
            if !self.holds(from, from + 1) {
                self.load(from, to.min(from + self.next_chunk()))?;
            }
            let rest = &self.buffer[(from - self.at) as usize..];
            match memchr::memchr(b'\n', rest) {
                Some(index) => return Some(from + index as u64),
                None => from += rest.len() as u64,
            }
        }
        None
    }

    /// The start of the line that ends at `end`, and no earlier than `floor`.
    pub fn line_start(&mut self, floor: u64, mut end: u64) -> Option<u64> {
        while end > floor {
            if !self.holds(end - 1, end) {
                self.load(floor.max(end.saturating_sub(self.next_chunk())), end)?;
            }
            match memchr::memrchr(b'\n', &self.buffer[..(end - self.at) as usize]) {
                Some(index) => return Some(self.at + index as u64 + 1),
                None => end = self.at,
            }
        }
        Some(floor)
    }

    pub fn line(&mut self, start: u64, end: u64) -> Option<&[u8]> {
        if end - start > MAX_LINE as u64 {
            return None;
        }
        if !self.holds(start, end) {
            self.across.resize((end - start) as usize, 0);
            self.file.borrow().read_exact_at(&mut self.across, start).ok()?;
            return Some(&self.across);
        }
        Some(&self.buffer[(start - self.at) as usize..(end - self.at) as usize])
    }

    fn next_chunk(&self) -> u64 {
        (2 * self.buffer.len()).clamp(*CHUNK.start(), *CHUNK.end()) as u64
    }

    fn holds(&self, start: u64, end: u64) -> bool {
        self.at <= start && end <= self.at + self.buffer.len() as u64
    }

    fn load(&mut self, start: u64, end: u64) -> Option<()> {
        self.at = start;
        self.buffer.resize((end - start) as usize, 0);
        self.file
            .borrow()
            .read_exact_at(&mut self.buffer, start)
            .inspect_err(|_| self.buffer.clear())
            .ok()
    }
}
