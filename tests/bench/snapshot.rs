//! Puts folders back as they were, so that a hook that speaks only once works in every round.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use walkdir::WalkDir;

pub struct Snapshot {
    folders: Vec<PathBuf>,
    /// Takes what has been added.
    bin: PathBuf,
    /// With the content of each that is a file.
    entries: BTreeMap<PathBuf, (Metadata, Vec<u8>)>,
}

impl Snapshot {
    pub fn of(folders: Vec<PathBuf>, bin: PathBuf) -> Self {
        fs::create_dir_all(&bin).unwrap();
        let read = |(path, meta): (PathBuf, Metadata)| {
            let content = if meta.is_file() { fs::read(&path).unwrap() } else { Vec::new() };
            (path, (meta, content))
        };
        Self { entries: list(&folders).into_iter().map(read).collect(), folders, bin }
    }

    /// Returns what had been made, changed or removed.
    pub fn restore(&self) -> Vec<PathBuf> {
        let now = list(&self.folders);
        let mut changed = Vec::new();
        for (path, meta) in now.iter().rev().filter(|(path, _)| !self.entries.contains_key(*path)) {
            // Where ext4 has no journal, each removal slows the making of files for minutes.
            fs::rename(path, self.bin.join(meta.ino().to_string())).unwrap();
            changed.push(path.clone());
        }
        let stamp = |meta: &Metadata| (meta.len(), meta.modified().unwrap());
        for (path, (meta, content)) in &self.entries {
            if now.get(path).is_some_and(|it| !it.is_file() || stamp(it) == stamp(meta)) {
                continue;
            }
            assert!(!meta.is_symlink(), "the link {} was removed", path.display());
            if meta.is_dir() {
                fs::create_dir(path).unwrap();
            } else {
                let mut file = File::create(path).unwrap();
                file.write_all(content).unwrap();
                file.set_permissions(meta.permissions()).unwrap();
                file.set_modified(meta.modified().unwrap()).unwrap();
                // Or the next to replace it would wait for this write.
                file.sync_all().unwrap();
            }
            changed.push(path.clone());
        }
        changed
    }
}

fn list(folders: &[PathBuf]) -> BTreeMap<PathBuf, Metadata> {
    let entries = folders.iter().flat_map(WalkDir::new).flatten();
    entries.map(|it| (it.path().into(), it.metadata().unwrap())).collect()
}
