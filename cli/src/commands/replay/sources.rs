//! Finds the transcripts to replay.

use std::cmp::Reverse;
use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;
use tenter::dirs::{self, Dirs};
use walkdir::WalkDir;

use crate::ui;

pub struct Source {
    pub path: PathBuf,
    pub size: u64,
}

/// The largest come first, so that no thread is left alone with one at the end.
pub fn find(named: &[PathBuf], since: Option<Timestamp>, dirs: &Dirs) -> Result<Vec<Source>> {
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    if named.is_empty() {
        folders.push(dirs.config()?.join("projects"));
    }
    for path in named {
        let found = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        if found.is_dir() {
            folders.push(path.clone());
        } else {
            files.push(path.clone());
            folders.push(path.with_extension("").join("subagents"));
        }
    }
    for entry in folders.iter().filter(|folder| folder.is_dir()).flat_map(WalkDir::new) {
        match entry.map(walkdir::DirEntry::into_path) {
            Ok(path) if path.extension().is_some_and(|it| it == "jsonl") => files.push(path),
            Ok(_) => {}
            Err(error) => ui::warn(error),
        }
    }
    let source = |path: PathBuf| {
        let file = path.metadata().ok().filter(|file| !file.is_dir())?;
        let changed = file.modified().ok().and_then(|time| Timestamp::try_from(time).ok());
        let is_older = changed.zip(since).is_some_and(|(changed, since)| changed < since);
        (!is_older).then(|| Source { path: dirs::resolve(&dirs.cwd.join(path)), size: file.len() })
    };
    let mut sources: Vec<_> = files.into_iter().filter_map(source).collect();
    sources.sort_by(|a, b| (Reverse(a.size), &a.path).cmp(&(Reverse(b.size), &b.path)));
    sources.dedup_by(|a, b| a.path == b.path);
    Ok(sources)
}
