//! A work tree's status, as the git calls earlier on the line will have left it.

use anyhow::Result;
use tenter::dirs::resolve;
use tenter::git::{Entry, Listing};
use tenter::shell::Arg;

use super::Moment;
use super::checkout::{Checkout, Specs};
use super::history::{Did, Past};

#[derive(Default)]
pub struct Replayed {
    pub entries: Vec<Entry>,
    /// What each stash that the line made still holds, the newest last.
    pub stashes: Vec<Vec<Entry>>,
    /// How many of the stashes that were there before have been popped.
    pub popped: usize,
    /// The newest of the others has been applied, so dropping it is no loss.
    pub is_applied: bool,
}

impl Moment<'_> {
    /// What git has been told in this work tree, with the folder that it ran in.
    pub(super) fn deeds<'s>(
        &'s self,
        checkout: &'s Checkout,
    ) -> impl Iterator<Item = (std::path::PathBuf, &'s Did, bool)> {
        self.past().filter_map(move |(past, is_sure)| {
            let Past::Git(dir, did) = past else { return None };
            let dir = resolve(dir);
            (self.checkout(&dir)?.root == checkout.root).then_some((dir, did, is_sure))
        })
    }

    pub(super) fn changes(
        &self,
        checkout: &Checkout,
        specs: &Specs,
        listing: Listing,
    ) -> Result<Vec<Entry>> {
        let mut covered = Vec::new();
        for entry in self.replay(checkout, specs, listing)?.entries {
            if specs.covers(&entry.path) {
                covered.push(entry);
            } else if entry.is_dir {
                // Git names the whole ignored folder, when only a part of it is meant.
                let meant = specs.inside(&entry.path).filter(|it| checkout.root.join(it).exists());
                covered.extend(meant.map(|path| Entry { path: path.clone(), ..entry.clone() }));
            }
        }
        Ok(covered)
    }

    pub(super) fn replay(
        &self,
        checkout: &Checkout,
        specs: &Specs,
        listing: Listing,
    ) -> Result<Replayed> {
        let listing = self.deeds(checkout).fold(listing, |listing, (_, did, _)| match did {
            Did::Stage { takes, .. } => listing.max(*takes),
            _ => listing,
        });
        let mut now =
            Replayed { entries: checkout.entries(specs, listing)?, ..Replayed::default() };
        for (dir, did, is_sure) in self.deeds(checkout) {
            self.is_in_time()?;
            // Takes the entries out of the work tree, if that is sure to happen, and returns them.
            let mut take = |words: &[Arg], is_taken: &dyn Fn(&Entry) -> bool| {
                let specs = Specs::of_words(checkout, &dir, words);
                let is_meant = |it: &Entry| specs.covers(&it.path) && is_taken(it);
                let taken: Vec<_> = now.entries.iter().filter(|it| is_meant(it)).cloned().collect();
                now.entries.retain(|it| !is_sure || specs.is_vague || !is_meant(it));
                // A commit or a stash may fail, and the line go on all the same.
                let saved = taken
                    .iter()
                    .filter(|it| !it.is_ignored())
                    .map(|it| checkout.root.join(&it.path));
                self.precautions.borrow_mut().extend(
                    saved.filter(|_| !matches!(did, Did::Stage { .. } | Did::Unstage { .. })),
                );
                taken
            };
            let is_tracked = |it: &Entry| !it.is_untracked() && !it.is_ignored();
            let is_new = |it: &Entry, takes| {
                it.is_untracked() && takes > Listing::Tracked
                    || it.is_ignored() && takes == Listing::Ignored
            };
            match *did {
                Did::Stage { ref specs, takes, intends: true } => {
                    let named = take(specs, &|it| is_new(it, takes)).into_iter();
                    now.entries.extend(named.map(|it| Entry { index: ' ', tree: 'A', ..it }));
                }
                Did::Stage { ref specs, takes, intends: false } => {
                    let staged = take(specs, &|it| is_tracked(it) || is_new(it, takes));
                    let index = |it: &Entry| match (it.index, it.tree) {
                        ('D', _) | (_, 'D') => 'D',
                        ('?' | '!' | 'A', _) | (_, 'A') => 'A',
                        _ => 'M',
                    };
                    now.entries.extend(staged.into_iter().map(|it| Entry {
                        index: index(&it),
                        tree: ' ',
                        ..it
                    }));
                }
                Did::Unstage { ref specs, forgets } => {
                    let unstaged = take(specs, &|it| {
                        it.has_staged_text() || it.tree == 'A' || forgets && it.has_unstaged_text()
                    });
                    let codes = |it: &Entry| {
                        if forgets || it.index == 'A' || it.tree == 'A' {
                            ('?', '?')
                        } else {
                            (' ', 'M')
                        }
                    };
                    now.entries.extend(unstaged.into_iter().map(|it| Entry {
                        index: codes(&it).0,
                        tree: codes(&it).1,
                        ..it
                    }));
                }
                Did::Commit { ref specs, unstaged } => {
                    let committed = take(specs, &is_tracked).into_iter();
                    now.entries.extend(
                        committed
                            .filter(|it| !unstaged && it.tree != ' ')
                            .map(|it| Entry { index: ' ', ..it }),
                    );
                }
                Did::Export { ref specs, staged } => {
                    let exported = take(specs, &is_tracked).into_iter();
                    now.entries.extend(
                        exported
                            .filter(|it| !staged && it.index != ' ')
                            .map(|it| Entry { tree: ' ', ..it }),
                    );
                }
                Did::Stash { ref specs, untracked, ignored } => {
                    let stashed = take(specs, &|it| {
                        is_tracked(it) || untracked && it.is_untracked() || ignored
                    });
                    // With nothing to save, git makes no stash.
                    now.stashes.extend((!stashed.is_empty()).then_some(stashed));
                }
                Did::ApplyStash { drops } => now.apply_stash(checkout, drops, is_sure)?,
                _ => {}
            }
        }
        Ok(now)
    }
}

impl Replayed {
    fn apply_stash(&mut self, checkout: &Checkout, drops: bool, is_sure: bool) -> Result<()> {
        let unstaged = |it: Entry| {
            if it.is_untracked() || it.is_ignored() {
                it
            } else {
                Entry { index: ' ', tree: 'M', ..it }
            }
        };
        let name = format!("stash@{{{}}}", self.popped);
        if !drops {
            // The stash still has it all, so neither copy is the last one.
            self.stashes.last_mut().filter(|_| is_sure).map(Vec::clear);
            self.is_applied |= is_sure && self.stashes.is_empty();
        } else if let Some(stashed) = self.stashes.pop() {
            self.entries.extend(stashed.into_iter().map(unstaged));
        } else if checkout.commit(&name).is_some() {
            let paths = checkout.paths([
                "diff-tree",
                "-r",
                "-z",
                "--name-only",
                &format!("{name}^"),
                &name,
            ])?;
            self.entries.extend(paths.into_iter().map(|path| Entry {
                path,
                is_dir: false,
                index: ' ',
                tree: 'M',
            }));
            self.popped += 1;
        }
        Ok(())
    }
}
