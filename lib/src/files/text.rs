//! What a file holds, as text.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};

use crate::protocol::MAX_PAYLOAD;

/// The text of a regular file that is neither binary nor over the limit for a payload.
pub fn read_text(path: &Path) -> Option<String> {
    read_text_up_to(path, MAX_PAYLOAD)
}

pub fn read_text_up_to(path: &Path, limit: u64) -> Option<String> {
    // Asked first, because opening a named pipe would wait for its writer.
    path.metadata().ok().filter(|meta| meta.is_file() && meta.len() <= limit)?;
    text_of(std::fs::read(path).ok()?)
}

/// The first `limit` bytes of a regular file, as text without a byte order mark.
pub fn read_start(path: &Path, limit: u64) -> Result<String> {
    // Without room to start with, a small file takes eight reads.
    let mut bytes = Vec::with_capacity(8 << 10);
    let read = std::fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Ok(lossy(bytes).trim_start_matches('\u{feff}').into())
}

/// Valid text is checked many times faster than it is mended.
fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into())
}

/// `None` for what git would call binary. Bytes that are not UTF-8 become U+FFFD.
pub fn text_of(bytes: Vec<u8>) -> Option<String> {
    (!bytes[..bytes.len().min(8000)].contains(&0)).then(|| lossy(bytes))
}
