//! The ends of runs' output. They are most of a record's bytes, and a search needs none of them.

use std::fs::File;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::state::{self, Stored};
use crate::transcript::Lines;

/// A folder with a file for each day, so that the old ones can go without moving the others.
pub struct Tails(pub PathBuf);

/// Where a tail starts and ends in the file of its day.
pub type Span = (u64, u64);

#[derive(Serialize, Deserialize)]
struct Tail {
    text: String,
}

impl Stored for Tail {
    const VERSION: u32 = 1;
}

impl Tails {
    /// The caller holds the ledger's lock.
    pub fn add(&self, time: Timestamp, text: String) -> Result<Span> {
        let file = self.file(time);
        let start = file.metadata().map_or(0, |meta| meta.len());
        Ok((start, state::append(&file, &Tail { text })?))
    }

    pub fn read(&self, time: Timestamp, (start, end): Span) -> Option<String> {
        let mut lines = Lines::new(File::open(self.file(time)).ok()?);
        serde_json::from_slice::<Tail>(lines.line(start.min(end), end)?).ok().map(|tail| tail.text)
    }

    fn file(&self, time: Timestamp) -> PathBuf {
        self.0.join(format!("{}.jsonl", time.as_second() / 86_400))
    }
}
