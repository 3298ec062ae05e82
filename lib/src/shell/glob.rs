//! The shell's patterns, matched against names and against the disk.

use std::fs;
use std::path::{Path, PathBuf};

/// The most names that one pattern may have looked at.
const MAX_ENTRIES: usize = 200_000;

pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?'])
        || text.split_once('[').is_some_and(|(_, rest)| rest.contains(']'))
        || ["!(", "@(", "+("].iter().any(|opener| text.contains(opener))
}

/// Matches as `case` and `find -name` do, so `*` also matches `/` and a leading dot.
pub fn matches(pattern: &str, text: &str) -> bool {
    if let Some((before, group)) = pattern.split_once('(')
        && let Some((group, after)) = group.split_once(')')
        && let Some(before) = before.strip_suffix(['!', '@', '+', '?', '*'])
    {
        let with = |middle: &str| matches_plain(&format!("{before}{middle}{after}"), text);
        return match pattern.as_bytes()[before.len()] {
            b'!' => with("*") && !group.split('|').any(with),
            b'@' => group.split('|').any(with),
            _ => with("*"),
        };
    }
    matches_plain(pattern, text)
}

fn matches_plain(pattern: &str, text: &str) -> bool {
    // The library stops `*` at a slash, and reads braces and a leading `!`.
    let pattern = pattern.replace('/', "\0").replace('{', "\\{").replace('}', "\\}");
    let escape = if pattern.starts_with('!') { "\\" } else { "" };
    fast_glob::glob_match(format!("{escape}{pattern}"), text.replace('/', "\0"))
}

/// The paths that an absolute pattern finds, sorted. `None` if it has too much to look through.
///
/// A part that exists as written stands for itself, since its `[id]` may have been in quotes.
pub fn expand(pattern: &Path) -> Option<Vec<PathBuf>> {
    let (mut found, mut room) = (vec![PathBuf::new()], MAX_ENTRIES);
    for part in pattern {
        let Some(part) = part.to_str().filter(|part| is_pattern(part)) else {
            found.iter_mut().for_each(|path| path.push(part));
            continue;
        };
        let mut dirs = std::mem::take(&mut found);
        while let Some(dir) = dirs.pop() {
            if part == "**" || dir.join(part).symlink_metadata().is_ok() {
                found.push(dir.join(if part == "**" { "" } else { part }));
            }
            for entry in fs::read_dir(&dir).into_iter().flatten().flatten() {
                room = room.checked_sub(1)?;
                let name = entry.file_name().to_string_lossy().into_owned();
                if name.starts_with('.') && !part.starts_with('.') || !matches(part, &name) {
                    continue;
                }
                // `**` goes to any depth, as it does in zsh and in the tools that expand it themselves.
                let descends = part == "**" && entry.file_type().is_ok_and(|kind| kind.is_dir());
                if descends { &mut dirs } else { &mut found }.push(entry.path());
            }
        }
    }
    if pattern.as_os_str().as_encoded_bytes().ends_with(b"/") {
        found.iter_mut().for_each(|path| path.push(""));
    }
    found.retain(|path| path.symlink_metadata().is_ok());
    found.sort();
    Some(found)
}
