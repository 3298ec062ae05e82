//! Git's effects on branches, tags and stashes.

use anyhow::{Result, bail};
use tenter::git::{Listing, PushedRef};
use tenter::shell::{Arg, Flags, GitCall, glob, is_known};
use tenter::text;

use super::checkout::{Checkout, Specs};
use super::history::Did;
use super::{AtRisk, Loss, Moment, Weight};

impl Moment<'_> {
    pub(super) fn set_ref(
        &self,
        checkout: &Checkout,
        name: &Arg,
        to: Option<&Arg>,
    ) -> Result<Vec<Loss>> {
        let Some(name) = name.known() else {
            if self.lists_merged_branches(name) || name.starts_with("refs/tags/") {
                return Ok(Vec::new());
            }
            // Any branch may be meant, but for the one that is checked out.
            let names = checkout.git(["for-each-ref", "--format=%(refname)", "refs/heads"])?;
            let current = self.current_ref(checkout);
            let losses = names
                .lines()
                .filter(|it| *it != current)
                .map(|it| self.set_ref(checkout, &it.into(), to));
            return Ok(losses.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
        };
        let name = if name == "HEAD" { self.current_ref(checkout) } else { name.into() };
        if self.branches_so_far(checkout).1.contains(&name)
            && to.is_none_or(|to| to.as_str() != "HEAD")
        {
            return Ok(vec![
                Loss::new(
                    Weight::Grave,
                    "drops the commit that this line has only just made".into(),
                )
                .instead("Keep it on a branch first."),
            ]);
        }
        let Some(tip) = checkout.commit(&name) else { return Ok(Vec::new()) };
        let to = to.and_then(|to| to.known()).map(|to| self.as_it_is_now(checkout, to));
        let to = to.and_then(|to| checkout.commit(&to));
        let moves_on = |to: &String| {
            *to == tip || checkout.git(["merge-base", "--is-ancestor", &tip, to]).is_ok()
        };
        if to.as_ref().is_some_and(moves_on) {
            return Ok(Vec::new());
        }
        let count = self.commits_only_on(checkout, &name, to.as_deref())?;
        let short = name.trim_start_matches("refs/heads/").trim_start_matches("refs/tags/");
        let weight = if count == 0 || is_squashed_in(checkout, &tip) {
            Weight::Ordinary
        } else {
            Weight::Grave
        };
        let what = match count {
            0 => format!("moves or drops {short}, whose commits are all elsewhere"),
            1 => format!("drops 1 commit of {short} that is nowhere else"),
            _ => format!("drops {count} commits of {short} that are nowhere else"),
        };
        let target = checkout
            .git(["rev-parse", &name])
            .ok()
            .filter(|_| name.starts_with("refs/tags/"))
            .unwrap_or(tip);
        let at_risk = vec![AtRisk::Ref { repo: checkout.root.clone(), name: name.clone(), target }];
        let loss = Loss { at_risk, ..Loss::new(weight, what) }
            .instead("Keep the commits first, with `git branch backup COMMIT` or a push.");
        Ok(vec![loss])
    }

    /// The commits that an earlier `git reset` has turned into mere changes.
    pub(super) fn uncommitted(&self, checkout: &Checkout) -> Result<Vec<Loss>> {
        let mut target = None;
        for (_, did, is_sure) in self.deeds(checkout) {
            match did {
                Did::Uncommit(commit) if checkout.commit(commit).is_some() => target = Some(commit),
                Did::Commit { .. } | Did::Stash { .. } if is_sure => target = None,
                _ => {}
            }
        }
        target.map_or(Ok(Vec::new()), |to| self.set_ref(checkout, &"HEAD".into(), Some(&to.into())))
    }

    fn current_ref(&self, checkout: &Checkout) -> String {
        self.branches_so_far(checkout).0
    }

    /// The ref that is checked out by now, and those on which the line has made a commit that nothing else keeps.
    fn branches_so_far(&self, checkout: &Checkout) -> (String, Vec<String>) {
        let full = |name: &str| format!("refs/heads/{name}");
        let (mut current, mut fresh) =
            (checkout.branch().map_or("HEAD".into(), |it| full(&it)), Vec::new());
        for (_, did, is_sure) in self.deeds(checkout) {
            match did {
                Did::Switch { name, is_new }
                    if *is_new || checkout.commit(&full(name)).is_some() =>
                {
                    current = full(name)
                }
                Did::Commit { .. } => fresh.push(current.clone()),
                Did::Keep(name) if is_sure => fresh
                    .retain(|it| *it != if name == "HEAD" { current.clone() } else { full(name) }),
                _ => {}
            }
        }
        (current, fresh)
    }

    /// A name that starts with `HEAD`, after the line's own changes of branch and commits.
    fn as_it_is_now(&self, checkout: &Checkout, name: &str) -> String {
        match name.strip_prefix("HEAD") {
            Some(steps) => self.current_ref(checkout) + steps,
            None => name.into(),
        }
    }

    pub(super) fn commits_only_on(
        &self,
        checkout: &Checkout,
        name: &str,
        keeper: Option<&str>,
    ) -> Result<usize> {
        let mut git = checkout.command();
        git.args(["rev-list", "--count", "--ignore-missing", name, "--not"]).args(keeper);
        let mut gone = vec![name.to_owned(), "refs/stash".into()];
        for (_, did, is_sure) in self.deeds(checkout) {
            match did {
                Did::Keep(kept) if is_sure && is_known(kept) => {
                    git.args(checkout.commit(kept));
                }
                Did::DeleteBranch(branch) => gone.push(format!("refs/heads/{branch}")),
                _ => {}
            }
        }
        // Branches that go in the same call do not vouch for each other.
        let is_deletion = GitCall::of(self.call).is_some_and(|git| git.subcommand == "branch")
            && keeper.is_none();
        gone.extend(
            self.call
                .args
                .iter()
                .filter(|_| is_deletion)
                .map(|it| format!("refs/heads/{}", it.text)),
        );
        git.args(gone.iter().map(|it| format!("--exclude={it}"))).args(["--glob=refs/*", "--"]);
        Ok(String::from_utf8_lossy(&checkout.output(&mut git)?).trim().parse()?)
    }

    fn lists_merged_branches(&self, word: &str) -> bool {
        let mut sources =
            std::iter::successors(self.line.producer(word), |it| self.line.producer(&it.input));
        sources.any(|call| {
            GitCall::of(call).is_some_and(|git| Flags::parse(git.args, "").count("--merged") > 0)
        })
    }

    pub(super) fn drop_stash(&self, checkout: &Checkout, name: Option<&Arg>) -> Result<Vec<Loss>> {
        let has_history = self
            .deeds(checkout)
            .any(|(_, did, _)| matches!(did, Did::Stash { .. } | Did::ApplyStash { .. }));
        let now = has_history
            .then(|| self.replay(checkout, &Specs::default(), Listing::UntrackedFiles))
            .transpose()?
            .unwrap_or_default();
        let number =
            |name: &Arg| name.trim_start_matches("stash@{").trim_end_matches('}').parse::<usize>();
        let Ok(number) = name.map(number).transpose() else {
            bail!("there is no telling which stash is meant")
        };
        let is_meant = |position: usize| number.is_none_or(|it| it == position);

        let made = now.stashes.iter().rev().enumerate().filter(|(at, _)| is_meant(*at));
        let files =
            self.unsaved_among(checkout, made.flat_map(|(_, entries)| entries.clone()).collect())?;
        let what = format!("drops the stash that by then holds {}", self.show_some(&files));
        let mut losses =
            Vec::from_iter((!files.is_empty()).then(|| Loss::new(Weight::Grave, what).of(files)));

        let listed = checkout.git(["stash", "list", "--format=%H %gs"])?;
        let old = listed.lines().filter_map(|it| it.split_once(' ')).skip(now.popped).enumerate();
        let dropped: Vec<_> = old.filter(|(at, _)| is_meant(at + now.stashes.len())).collect();
        let is_spare =
            |at: usize, commit| at == 0 && now.is_applied || is_in_work_tree(checkout, commit);
        let mut last_copies = dropped.iter().filter(|(at, (commit, _))| !is_spare(*at, commit));
        let (weight, what) = match (last_copies.next(), dropped.len()) {
            (_, 0) => return Ok(losses),
            (None, _) => {
                (Weight::Ordinary, "drops a stash whose changes are in the work tree".into())
            }
            (Some((_, (_, subject))), 1) => {
                (Weight::Grave, format!("drops the stash \"{}\"", text::excerpt(subject, 60)))
            }
            (_, count) => (Weight::Grave, format!("drops {count} stashes")),
        };
        let at_risk = dropped.iter().map(|(_, (commit, _))| AtRisk::Stash {
            repo: checkout.root.clone(),
            commit: (*commit).into(),
        });
        losses.push(Loss { at_risk: at_risk.collect(), ..Loss::new(weight, what) });
        Ok(losses)
    }

    pub(super) fn prune(&self, checkout: &Checkout) -> Result<Vec<Loss>> {
        let unreachable = checkout.git(["prune", "--dry-run", "--expire=now"])?;
        let commits = unreachable.lines().filter(|it| it.ends_with(" commit")).count();
        let what = format!(
            "deletes {} that nothing else can bring back",
            text::count(commits, "dangling commit")
        );
        Ok(Vec::from_iter((commits > 0).then(|| Loss::new(Weight::Grave, what))))
    }

    pub(super) fn push_with_lease(&self, git: &GitCall, checkout: Option<&Checkout>) -> Vec<Loss> {
        let Some(push) = git.push(checkout.map(|it| &**it)) else { return Vec::new() };
        let (was, now) =
            (checkout.and_then(|it| it.branch()), checkout.map(|it| self.current_ref(it)));
        let default = checkout.and_then(|it| it.default_branch(&push.remote));
        let is_protected = |branch: &&str| {
            *branch == "HEAD"
                || default.as_deref() == Some(branch)
                || self
                    .around
                    .settings
                    .protected_branches
                    .iter()
                    .any(|it| glob::matches(it, branch))
        };
        let is_implied = |it: &PushedRef| {
            it.source.as_deref() == Some("HEAD") && was.as_ref() == Some(&it.destination)
        };
        let mut branches = push.refs.iter().map(|it| match &now {
            Some(now) if is_implied(it) => now.trim_start_matches("refs/heads/"),
            _ => &it.destination,
        });
        let rewritten = branches.find(is_protected).or(push.sends_all.then_some("every branch"));
        let loss = |branch| {
            Loss::new(
                Weight::Grave,
                format!("rewrites {branch} on {}, which others build on", push.remote),
            )
        };
        Vec::from_iter(rewritten.map(loss))
    }
}

/// Whether the base branch has each file as a branch left it, as after a squash merge.
fn is_squashed_in(checkout: &Checkout, tip: &str) -> bool {
    let is_in = |base: &String| {
        let changed = |range: &[&str]| {
            checkout.paths([&["diff-tree", "-r", "-z", "--name-only"], range].concat()).ok()
        };
        let (own, differing) = (changed(&["--merge-base", base, tip])?, changed(&[base, tip])?);
        let differing = std::collections::BTreeSet::from_iter(differing);
        Some(!own.is_empty() && !own.iter().any(|path| differing.contains(path)))
    };
    let bases =
        checkout.base_branch().into_iter().flat_map(|name| [format!("origin/{name}"), name]);
    bases
        .filter_map(|name| checkout.commit(&name))
        .filter(|base| base != tip)
        .any(|base| is_in(&base) == Some(true))
}

/// Whether the work tree has each file as a stash does, as after `git stash apply`.
fn is_in_work_tree(checkout: &Checkout, stash: &str) -> bool {
    let changed =
        checkout.paths(["diff-tree", "-r", "-z", "--name-only", &format!("{stash}^"), stash]);
    let mut diff = checkout.command();
    diff.args([
        "--literal-pathspecs",
        "diff",
        "--quiet",
        "--no-ext-diff",
        "--no-textconv",
        stash,
        "--",
    ]);
    checkout.commit(&format!("{stash}^3")).is_none()
        && changed.is_ok_and(|paths| !paths.is_empty() && checkout.output(diff.args(paths)).is_ok())
}
