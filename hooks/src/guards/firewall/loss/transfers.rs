//! Copies and moves: what they land on, and what they save or doom for the rest of the line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tenter::shell::{Arg, is_known};
use walkdir::WalkDir;

use super::history::Past;
use super::{Loss, Moment, regenerable};

impl Moment<'_> {
    /// What a copy or a move overwrites. A folder is merged into one that is there.
    pub(super) fn land(&self, from: &Arg, to: &Arg) -> Result<Vec<Loss>> {
        let is_visible = |word: &Arg| is_known(&self.call.path(word).to_string_lossy());
        if !self.call.is_local() || !is_visible(to) {
            return self.overwrite(&[to.text.as_str().into()]);
        }
        let mut clashes = Vec::new();
        for (from, to) in tenter::writes::transfers(&self.call.dir, from, to) {
            if tenter::dirs::resolve(&from) == tenter::dirs::resolve(&to) {
                continue;
            }
            if !from.is_dir() || !to.is_dir() {
                clashes.push(to);
                continue;
            }
            let place = |it: &walkdir::DirEntry| {
                to.join(it.path().strip_prefix(&from).unwrap_or(it.path()))
            };
            let may_clash = |it: &walkdir::DirEntry| {
                !regenerable::is_always(it.file_name().as_ref()) && place(it).exists()
            };
            for found in
                WalkDir::new(&from).min_depth(1).into_iter().filter_entry(may_clash).flatten()
            {
                self.is_in_time()?;
                clashes.extend(
                    (!found.file_type().is_dir() && !is_same_file(found.path(), &place(&found)))
                        .then(|| place(&found)),
                );
            }
        }
        self.overwrite(&clashes.iter().map(|it| it.to_string_lossy().into()).collect::<Vec<_>>())
    }

    /// Where the things were that earlier calls have moved to, into or around these paths.
    pub(super) fn origins(&self, paths: &[PathBuf]) -> Vec<PathBuf> {
        let moves = self.past().filter_map(|(past, _)| match past {
            Past::Moved { from, to } => Some((from, to)),
            _ => None,
        });
        let mut doomed: std::collections::BTreeSet<_> = paths.iter().cloned().collect();
        let mut origins = Vec::new();
        for (from, to) in moves.collect::<Vec<_>>().into_iter().rev() {
            let inside = doomed.range(to.clone()..).map_while(|it| it.strip_prefix(to).ok());
            let found: Vec<PathBuf> = match to.ancestors().any(|it| doomed.contains(it)) {
                true => vec![from.clone()],
                false => inside.map(|rest| from.join(rest)).collect(),
            };
            doomed.extend(found.iter().cloned());
            origins.extend(found);
        }
        origins
    }

    /// Whether a path is not on disk yet because an earlier call moves it there.
    pub(super) fn is_moved_there(&self, path: &Path) -> bool {
        self.past().any(|(past, _)| matches!(past, Past::Moved { to, .. } if path.starts_with(to)))
    }

    /// Leaves out the paths whose content an earlier call has put somewhere that is still there.
    pub(super) fn drop_copied(&self, paths: &mut Vec<PathBuf>) {
        let (mut copies, mut taken) = (BTreeMap::new(), Vec::new());
        for (index, past) in self.history().iter().take_while(|(index, _)| *index <= self.index) {
            match past {
                Past::Copied { from, to } | Past::Moved { from, to } if self.is_sure(*index) => {
                    copies.insert(from.as_path(), (*index, to));
                }
                Past::Took(path) => taken.push((*index, path)),
                _ => {}
            }
        }
        let is_intact = |(since, copy): &(usize, &PathBuf)| {
            !taken
                .iter()
                .any(|(index, it)| index > since && (it.starts_with(copy) || copy.starts_with(it)))
        };
        let is_copied =
            |path: &mut PathBuf| path.ancestors().filter_map(|it| copies.get(it)).any(is_intact);
        self.precautions.borrow_mut().extend(paths.extract_if(.., is_copied));
    }

    pub(super) fn is_made_on_line(&self, path: &Path) -> bool {
        self.past().any(|(past, _)| matches!(past, Past::Made(made) if path.starts_with(made) && !made.exists()))
    }
}

pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let size = |it: &Path| {
        it.metadata().ok().filter(|it| it.is_file() && it.len() < 1 << 20).map(|it| it.len())
    };
    size(one).is_some()
        && size(one) == size(other)
        && std::fs::read(one).ok() == std::fs::read(other).ok()
}
