//! The feedback log: what the user thought of a reply, said outright or inferred from a correction.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::context::Context;
use tenter::dirs::Dirs;
use tenter::state::{self, Stored};
use tenter::text;

const MAX_COMMENT: usize = 200;

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub time: Timestamp,
    pub session: String,
    pub project: String,
    pub verdict: Thumb,
    pub source: Source,
    /// The user's words after a marker, or the kind of a correction.
    pub comment: String,
}

impl Stored for Entry {
    const VERSION: u32 = 1;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Thumb {
    Up,
    Down,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// From `feedback-marker`.
    Marker,
    /// From `correction-detect`.
    Auto,
}

fn file(dirs: &Dirs) -> Result<PathBuf> {
    Ok(dirs.state()?.join("feedback.jsonl"))
}

/// A trial by hand has no session, and is not recorded.
pub fn record(ctx: &Context, verdict: Thumb, source: Source, comment: &str) -> Result<()> {
    let Some(session) = ctx.event.session_id() else { return Ok(()) };
    let entry = Entry {
        time: Timestamp::now(),
        session: text::excerpt(session, 100),
        project: text::clean(&ctx.dirs.project().to_string_lossy()),
        verdict,
        source,
        // The mark of a cut is one of the characters.
        comment: text::excerpt(comment, MAX_COMMENT - 1),
    };
    state::append_rotating(&file(&ctx.dirs)?, &entry)
}

/// Oldest first. A torn line is passed over.
pub fn entries(dirs: &Dirs) -> Result<Vec<Entry>> {
    let (current, mut entries) = (file(dirs)?, Vec::new());
    for file in [state::rotated(&current), current] {
        let bytes = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            read => read.with_context(|| format!("cannot read {}", file.display()))?,
        };
        let lines = bytes.split(|byte| *byte == b'\n');
        entries.extend(lines.filter_map(|line| serde_json::from_slice(line).ok()));
    }
    Ok(entries)
}
