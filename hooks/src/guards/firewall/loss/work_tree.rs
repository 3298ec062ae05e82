//! Git's effects on the work tree, judged on its status as earlier calls will have left it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use tenter::dirs::resolve;
use tenter::git::index::Hidden;
use tenter::git::{Entry, Listing, Repo};
use tenter::shell::{Arg, GitCall, is_known};

use super::super::effect::{Clean, GitEffect};
use super::super::rule::is_off;
use super::checkout::{Checkout, Specs};
use super::history::Past;
use super::transfers::is_same_file;
use super::zones::Zone;
use super::{AtRisk, Loss, Moment, Weight};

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
        if let Some(top) = self.runs_in_submodules_of() {
            return self.in_submodules(&top, effect);
        }
        let Some(checkout) = checkout else {
            // Git finds no repository there, or one that this line has only just made.
            let is_nothing = is_visible
                && (self.around.consults_git && dir.is_dir()
                    || self.zones.of(&dir) == Zone::Temp
                    || self.is_made_on_line(&dir));
            let is_usually_safe = match effect {
                GitEffect::Checkout { words } => !is_plainly_paths(words),
                GitEffect::RemoveWorktree { is_forced, .. }
                | GitEffect::Clean(Clean { is_forced, .. }) => !is_forced,
                GitEffect::Stash { .. } => true,
                _ => false,
            };
            return Ok(Vec::from_iter(
                (!is_nothing && !is_usually_safe).then(Loss::as_the_rule_says),
            ));
        };
        self.git_in(&checkout, &dir, effect)
    }

    /// For a call under `git submodule foreach`, the repository above.
    fn runs_in_submodules_of(&self) -> Option<Rc<Checkout>> {
        let mut outer =
            self.line.parents(self.call).filter(|it| it.is_local()).filter_map(GitCall::of);
        self.checkout(&resolve(&outer.find(|git| git.subcommand == "submodule")?.dir))
    }

    fn in_submodules(&self, checkout: &Checkout, effect: &GitEffect) -> Result<Vec<Loss>> {
        let mut losses = Vec::new();
        for submodule in checkout.submodules(&Specs::default()) {
            losses.extend(self.git_in(&submodule, &submodule.root, effect)?);
            losses.extend(self.in_submodules(&submodule, effect)?);
        }
        Ok(losses)
    }

    fn git_in(&self, checkout: &Checkout, dir: &Path, effect: &GitEffect) -> Result<Vec<Loss>> {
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
        let specs = |words: &[Arg]| Specs::of_words(checkout, dir, words);
        match effect {
            GitEffect::Discard { specs: words, staged, source } => {
                self.discard(checkout, &specs(words), *staged, source.as_ref())
            }
            GitEffect::Stash { takes_untracked } => {
                let listing = if *takes_untracked { Listing::Untracked } else { Listing::Tracked };
                match self.overlooked(checkout, &Specs::default(), None)? {
                    // With nothing to save, git leaves the work tree alone.
                    Some(loss) if !checkout.status(listing)?.is_empty() => Ok(vec![loss]),
                    _ => Ok(Vec::new()),
                }
            }
            GitEffect::Checkout { words } => {
                let Some((first, rest)) = words.split_first() else { return Ok(Vec::new()) };
                let is_commit =
                    first.known().is_none_or(|name| name == "-" || checkout.commit(name).is_some())
                        && !first.is_glob;
                match (is_commit, rest) {
                    (true, []) => Ok(Vec::new()),
                    (true, paths) => self.discard(checkout, &specs(paths), true, Some(first)),
                    (false, _) => self.discard(checkout, &specs(words), false, None),
                }
            }
            GitEffect::DiscardInSubmodules => self.in_submodules(
                checkout,
                &GitEffect::Discard { specs: Vec::new(), staged: true, source: None },
            ),
            GitEffect::Clean(clean)
                if !clean.is_forced
                    && !checkout.config("clean.requireForce").is_some_and(|it| is_off(&it)) =>
            {
                Ok(Vec::new())
            }
            GitEffect::Clean(clean) if clean.specs.is_empty() => {
                self.clean(checkout, dir, &specs(&[".".into()]), clean)
            }
            GitEffect::Clean(clean) => self.clean(checkout, dir, &specs(&clean.specs), clean),
            GitEffect::RemoveWorktree { name, is_forced } => {
                self.remove_worktree(checkout, dir, name, *is_forced)
            }
            GitEffect::SetRef { name, to } => self.set_ref(checkout, name, to.as_ref()),
            GitEffect::DropStash { name } => self.drop_stash(checkout, name.as_ref()),
            GitEffect::Prune => self.prune(checkout),
            GitEffect::PushWithLease => Ok(Vec::new()),
        }
    }

    /// The edits that a discard takes although no status shows them.
    fn overlooked(
        &self,
        checkout: &Checkout,
        specs: &Specs,
        source: Option<&Arg>,
    ) -> Result<Option<Loss>> {
        let mut words =
            self.line.calls[..=self.index].iter().rev().take(256).flat_map(|call| &call.args);
        let lifts_skips = words
            .any(|it| matches!(it.as_str(), "--no-skip-worktree" | "--ignore-skip-worktree-bits"));
        let mut lost = checkout
            .hidden_edits(specs, if lifts_skips { Hidden::ALL } else { &[Hidden::Assumed] })?;
        if let Some(source) = source.filter(|_| !lifts_skips) {
            let differs =
                |path: &Path| checkout.file_at(source, path) != checkout.file_at("HEAD", path);
            let skipped = checkout.hidden_edits(specs, &[Hidden::Skipped])?.into_iter();
            lost.extend(skipped.filter(|it| it.strip_prefix(&checkout.root).is_ok_and(differs)));
        }
        self.drop_copied(&mut lost);
        let what = format!(
            "discards edits to {}, which git has been told to overlook",
            self.show_some(&lost)
        );
        let advice = "Copy those files aside first. A stash does not hold such edits.";
        Ok((!lost.is_empty()).then(|| Loss::new(Weight::Grave, what).instead(advice).of(lost)))
    }

    fn discard(
        &self,
        checkout: &Checkout,
        specs: &Specs,
        staged: bool,
        source: Option<&Arg>,
    ) -> Result<Vec<Loss>> {
        let is_lost = |it: &Entry| it.has_unstaged_text() || staged && it.has_staged_text();
        let (mut lost, mut everyday) = (Vec::new(), Vec::new());
        let changes = self.changes(checkout, specs, Listing::Tracked)?;
        for entry in changes.iter().filter(|it| is_lost(it)) {
            // Taking one side is how a conflict is settled.
            let is_everyday = entry.is_conflicted() || tenter::files::is_lockfile(&entry.path);
            if is_everyday { &mut everyday } else { &mut lost }
                .push(checkout.root.join(&entry.path));
        }
        self.precautions.borrow_mut().extend(everyday);
        self.drop_copied(&mut lost);
        lost.dedup();
        let overlooked = self.overlooked(checkout, specs, source)?;
        let mut losses = self.uncommitted(checkout)?;
        if lost.is_empty() {
            match overlooked {
                Some(loss) => losses.insert(0, loss),
                None => self.prove(&checkout.root, "has no such changes"),
            }
            return Ok(losses);
        }
        let mut loss =
            Loss::new(Weight::Grave, format!("discards edits to {}", self.show_some(&lost)))
                .of(lost);
        loss.at_risk.extend(checkout.staged(if staged { &changes } else { &[] })?);
        // A stash cannot be made then.
        let is_unsettled = checkout.is_mid_operation() || checkout.commit("HEAD").is_none();
        losses.insert(0, if is_unsettled { loss.instead("Copy those files aside first. To give up a merge or a rebase, use its `--abort`.") } else { loss });
        // Its advice comes first, since a stash would lose it too.
        Ok(overlooked.into_iter().chain(losses).collect())
    }

    fn clean(
        &self,
        checkout: &Checkout,
        dir: &Path,
        specs: &Specs,
        clean: &Clean,
    ) -> Result<Vec<Loss>> {
        let enters_folders = clean.folders || !clean.specs.is_empty();
        // With `-X`, these patterns add to what goes.
        let spared: Vec<_> =
            clean.except.iter().map(Arg::as_str).filter(|_| clean.untracked).collect();
        let goes = |entry: &Entry| {
            let path = checkout.root.join(&entry.path);
            let is_loose =
                || !entry.is_dir && path.parent().is_none_or(|it| it == dir || checkout.tracks(it));
            (entry.is_untracked() && clean.untracked || entry.is_ignored() && clean.ignored)
                && (enters_folders || is_loose())
                && (clean.repositories || !entry.is_dir || Repo::at(&path).is_none())
        };
        let listing = if clean.ignored { Listing::Ignored } else { Listing::UntrackedFiles };
        let going = self.changes(checkout, specs, listing)?.into_iter().filter(goes).collect();
        let mut lost = self.unsaved_among(checkout, going)?;
        lost.retain(|path| {
            !checkout.relative(path).is_some_and(|it| tenter::files::matches(&spared, &it))
        });
        self.drop_copied(&mut lost);

        let is_taken = |it: PathBuf| {
            specs.covers(&it)
                && !checkout.is_in_head(&it)
                && if checkout.is_ignored(&it) { clean.ignored } else { clean.untracked }
        };
        let arrivals = self.past().filter_map(|(past, _)| match past {
            Past::Moved { to, .. } if checkout.relative(to).is_some_and(is_taken) => {
                Some(to.clone())
            }
            _ => None,
        });
        lost.extend(self.unsaved(&self.origins(&arrivals.take(64).collect::<Vec<_>>()))?);
        if lost.is_empty() {
            self.prove(&checkout.root, "has no such files, or only ones that can be made again");
            return Ok(Vec::new());
        }
        let is_untracked = |it: &&Path| it.starts_with(dir) && *it != dir && !checkout.tracks(it);
        let folders: BTreeSet<_> = lost
            .iter()
            .filter_map(|it| it.ancestors().skip(1).take_while(is_untracked).last())
            .collect();
        self.touched.borrow_mut().extend(folders.into_iter().map(PathBuf::from));
        let what = format!("deletes {}, of which git has no copy", self.show_some(&lost));
        Ok(vec![Loss::new(Weight::Grave, what).of(lost)])
    }

    fn remove_worktree(
        &self,
        checkout: &Checkout,
        dir: &Path,
        name: &Arg,
        is_forced: bool,
    ) -> Result<Vec<Loss>> {
        let Some(name) = name.known() else {
            ensure!(!is_forced, "the worktree's name cannot be told from here");
            return Ok(Vec::new());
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
        let Some(worktree) = worktree.filter(|it| it.is_linked_worktree()) else {
            return Ok(Vec::new());
        };
        let mut entries = self.changes(&worktree, &Specs::default(), Listing::Ignored)?;
        // Git refuses to lose a change unless it is forced, but it takes ignored files without a word.
        if !is_forced && !entries.iter().all(Entry::is_ignored) {
            return Ok(Vec::new());
        }
        let is_twin = |it: &Entry| {
            it.is_ignored()
                && is_same_file(&worktree.root.join(&it.path), &checkout.root.join(&it.path))
        };
        entries.retain(|it| self.zones.of(&worktree.root) != Zone::Temp && !is_twin(it));
        let mut lost = self.unsaved_among(&worktree, entries)?;
        if self.zones.of(&worktree.root) != Zone::Temp {
            lost.extend(worktree.hidden_edits(&Specs::default(), Hidden::ALL)?);
        }
        let what = format!("deletes work that is not committed: {}", self.show_some(&lost));
        let mut losses =
            Vec::from_iter((!lost.is_empty()).then(|| Loss::new(Weight::Grave, what).of(lost)));
        if let Some(tip) = worktree.commit("HEAD").filter(|_| worktree.branch().is_none())
            && self.commits_only_on(checkout, &tip, None)? > 0
        {
            let at_risk = vec![AtRisk::Ref {
                repo: checkout.root.clone(),
                name: format!("refs/heads/detached-{tip:.7}"),
                target: tip,
            }];
            losses.push(Loss {
                at_risk,
                ..Loss::new(Weight::Grave, "drops commits that are on no branch".into())
            });
        }
        Ok(losses)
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
