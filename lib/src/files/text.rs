//! What a file holds, as text.

use std::path::Path;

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

/// `None` for what git would call binary. Bytes that are not UTF-8 become U+FFFD.
pub fn text_of(bytes: Vec<u8>) -> Option<String> {
    let lossy =
        |error: std::string::FromUtf8Error| String::from_utf8_lossy(error.as_bytes()).into();
    (!bytes[..bytes.len().min(8000)].contains(&0))
        .then(|| String::from_utf8(bytes).unwrap_or_else(lossy))
}
