//! Walks of a project's own files.

use std::ffi::OsStr;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use ignore::{DirEntry, WalkBuilder};
use tenter::files;

/// When a file or its inode last changed, in seconds and nanoseconds. No program can set it back.
pub type Stamp = (i64, i64);

pub fn stamp(meta: &Metadata) -> Stamp {
    (meta.ctime(), meta.ctime_nsec())
}

/// Whether a folder of this name holds what is vendored or generated.
pub fn is_foreign(name: &OsStr) -> bool {
    // The classes go by the folders in a path, and some only by its first.
    let inside = Path::new("_").join(name).join("_");
    files::is_vendored(&inside) || files::is_generated(&inside)
}

/// The files and folders from `root` down, without what is ignored, vendored or generated.
pub fn walk(root: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_dir = |entry: &DirEntry| entry.file_type().is_some_and(|it| it.is_dir());
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false)
        .ignore(false)
        .filter_entry(move |entry| !(is_dir(entry) && is_foreign(entry.file_name())));
    walk.build().flatten()
}

/// Whether nothing has changed under `root` after `time`. A tree too large to tell quickly has.
pub fn is_unchanged(root: &Path, time: Stamp) -> bool {
    const MOST_ENTRIES: usize = 5000;
    let is_newer = |path: &Path| path.symlink_metadata().is_ok_and(|meta| stamp(&meta) > time);
    !is_newer(&root.join("node_modules"))
        && walk(root)
            .enumerate()
            .all(|(seen, entry)| seen < MOST_ENTRIES && !is_newer(entry.path()))
}
