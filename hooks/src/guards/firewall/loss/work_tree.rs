//! Git's effects on the work tree, judged on its status as earlier calls will have left it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tenter::dirs::resolve;
use tenter::git::{Entry, Listing, Repo};
use tenter::shell::{Arg, GitCall, is_known};

use super::super::effect::{Clean, GitEffect};
use super::checkout::{Checkout, Specs};
use super::zones::Zone;
use super::{Loss, Moment, Weight};

impl Moment<'_> {
    pub(super) fn git(&self, effect: &GitEffect) -> Result<Vec<Loss>> {
        self.is_in_time()?;
        let git = GitCall::of(self.call).context("it is not a call of git")?;
        let is_visible = self.call.is_local()
            && is_known(&git.dir.to_string_lossy())
            && !git.is_detached_from_dir;
        let dir = if is_visible { resolve(&git.dir) } else { git.dir.clone() };
        let checkout = (is_visible && dir.is_dir()).then(|| self.checkout(&dir)).flatten();
        if let GitEffect::PushWithLease = effect {
            return Ok(self.push_with_lease(&git, checkout.as_deref()));
        }
        let Some(checkout) = checkout else {
            // Git finds no repository there, or one that this line has only just made.
            let is_nothing = is_visible
                && (self.around.consults_git && dir.is_dir()
                    || self.zones.of(&dir) == Zone::Temp
                    || self.is_made_on_line(&dir));
            let is_branch =
                matches!(effect, GitEffect::Checkout { words } if !is_plainly_paths(words));
            return Ok(Vec::from_iter((!is_nothing && !is_branch).then(Loss::as_the_rule_says)));
        };
        let is_of_refs = matches!(
            effect,
            GitEffect::SetRef { .. }
                | GitEffect::DropStash { .. }
                | GitEffect::Prune
                | GitEffect::RemoveWorktree { .. }
        );
        if self.zones.of(if is_of_refs { &checkout.common_dir } else { &checkout.root })
            == Zone::Temp
        {
            self.prove(&checkout.root, "is temporary");
            return Ok(Vec::new());
        }
        let specs = |words: &[Arg]| Specs::of_words(&checkout, &dir, words);
        match effect {
            GitEffect::Discard { specs: words, staged } => {
                self.discard(&checkout, &specs(words), *staged)
            }
            GitEffect::Checkout { words } => {
                let Some((first, rest)) = words.split_first() else { return Ok(Vec::new()) };
                let is_commit =
                    first.known().is_none_or(|name| name == "-" || checkout.commit(name).is_some())
                        && !first.is_glob;
                match (is_commit, rest) {
                    (true, []) => Ok(Vec::new()),
                    (true, paths) => self.discard(&checkout, &specs(paths), true),
                    (false, _) => self.discard(&checkout, &specs(words), false),
                }
            }
            GitEffect::DiscardInSubmodules => {
                let all = checkout.submodules(&Specs::default());
                let losses = all.iter().map(|it| self.discard(it, &Specs::default(), true));
                Ok(losses.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
            }
            GitEffect::Clean(clean) if clean.specs.is_empty() => {
                self.clean(&checkout, &specs(&[".".into()]), clean)
            }
            GitEffect::Clean(clean) => self.clean(&checkout, &specs(&clean.specs), clean),
            GitEffect::RemoveWorktree { name } => self.remove_worktree(&checkout, &dir, name),
            GitEffect::SetRef { name, to } => self.set_ref(&checkout, name, to.as_ref()),
            GitEffect::DropStash { name } => self.drop_stash(&checkout, name.as_ref()),
            GitEffect::Prune => self.prune(&checkout),
            GitEffect::PushWithLease => Ok(Vec::new()),
        }
    }

    fn discard(&self, checkout: &Checkout, specs: &Specs, staged: bool) -> Result<Vec<Loss>> {
        let is_lost = |it: &Entry| it.has_unstaged_text() || staged && it.has_staged_text();
        let changes = self.changes(checkout, specs, Listing::Tracked)?.into_iter().filter(is_lost);
        let paths = changes.map(|it| checkout.root.join(it.path));
        let mut lost: Vec<_> =
            paths.filter(|it| !self.has_copy(it) && !tenter::files::is_lockfile(it)).collect();
        lost.dedup();
        let mut losses = self.uncommitted(checkout)?;
        match lost.is_empty() {
            true => self.prove(&checkout.root, "has no such changes"),
            false => losses.insert(
                0,
                Loss::new(Weight::Grave, format!("discards edits to {}", self.show_some(&lost)))
                    .of(lost),
            ),
        }
        Ok(losses)
    }

    fn clean(&self, checkout: &Checkout, specs: &Specs, clean: &Clean) -> Result<Vec<Loss>> {
        let enters_folders = clean.folders || !clean.specs.is_empty();
        let is_excepted = |path: &Path| {
            let patterns: Vec<_> = clean.except.iter().map(Arg::as_str).collect();
            // With `-X`, these patterns add to what goes.
            clean.untracked && tenter::files::matches(&patterns, path)
        };
        let goes = |entry: &Entry| {
            let is_nested = entry.is_dir && Repo::at(&checkout.root.join(&entry.path)).is_some();
            let is_loose =
                || !entry.is_dir && entry.path.parent().is_none_or(|it| checkout.is_in_head(it));
            (entry.is_untracked() && clean.untracked || entry.is_ignored() && clean.ignored)
                && (enters_folders || is_loose())
                && (clean.repositories || !is_nested)
        };
        let listing = if clean.ignored { Listing::Ignored } else { Listing::UntrackedFiles };
        let going = self.changes(checkout, specs, listing)?.into_iter().filter(goes).collect();
        let mut lost = self.unsaved_among(checkout, going)?;
        lost.retain(|path| {
            !self.has_copy(path) && !checkout.relative(path).is_some_and(|it| is_excepted(&it))
        });
        lost.extend(self.unsaved(&self.moved_into(|to| {
            let is_taken = |it: PathBuf| {
                specs.covers(&it)
                    && !checkout.is_in_head(&it)
                    && if checkout.is_ignored(&it) { clean.ignored } else { clean.untracked }
            };
            checkout.relative(to).is_some_and(is_taken)
        }))?);
        if lost.is_empty() {
            self.prove(&checkout.root, "has no such files, or only ones that can be made again");
            return Ok(Vec::new());
        }
        let what = format!("deletes {}, of which git has no copy", self.show_some(&lost));
        Ok(vec![Loss::new(Weight::Grave, what).of(lost)])
    }

    fn remove_worktree(&self, checkout: &Checkout, dir: &Path, name: &Arg) -> Result<Vec<Loss>> {
        let Some(name) = name.known() else {
            bail!("the worktree's name cannot be told from here")
        };
        // The last part of its path is enough for git.
        let by_name = || {
            let pointer = std::fs::read_to_string(
                checkout.common_dir.join("worktrees").join(name).join("gitdir"),
            )
            .ok()?;
            self.checkout_at(Path::new(pointer.trim_end()).parent()?)
        };
        let worktree = self.checkout_at(&resolve(&dir.join(name))).or_else(by_name);
        let worktree =
            worktree.filter(|it| self.zones.of(&it.root) != Zone::Temp && it.is_linked_worktree());
        let lost = worktree.map(|it| self.unsaved_in_whole(&it)).transpose()?.unwrap_or_default();
        let what = format!("deletes work that is not committed: {}", self.show_some(&lost));
        Ok(Vec::from_iter((!lost.is_empty()).then(|| Loss::new(Weight::Grave, what).of(lost))))
    }
}

/// Where git cannot be asked, only these are sure not to be a branch.
fn is_plainly_paths(words: &[Arg]) -> bool {
    let is_path = |word: &Arg| {
        word.starts_with('.')
            || word.ends_with('/')
            || word.contains('*')
            || tenter::files::is_source(word.as_str().as_ref())
    };
    words.len() > 1 || words.iter().any(is_path)
}
