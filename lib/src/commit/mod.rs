//! What the commits on a shell line will contain. Nothing is staged to find out.
//!
//! ```text
//! line -> steps (file writes, git add, rm, reset, commit...) -> played on a model of the index
//! ```
//!
//! ```ignore
//! for commit in ctx.commits()? {
//!     for change in &commit.changes {
//!         for line in change.added() { /* change.path, line.number, line.text */ }
//!     }
//! }
//! ```

mod change;
mod checkout;
mod ignore;
mod load;
mod message;
mod steps;
#[cfg(test)]
mod tests;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use change::Store;
pub use change::{Change, Doubt};
use checkout::Checkout;
pub use message::CommitCall;
use steps::Step;

use crate::context::Context;
use crate::git::Repo;
use crate::shell::{Call, GitCall, is_known, join};
use crate::{dirs, state, text};

/// Longer than the files of a commit take to format.
const LOCK_PATIENCE: Duration = Duration::from_secs(65);

/// One `git commit` or `git add`.
pub struct Prediction<'a> {
    pub call: &'a Call,
    /// `None` for a `git add`.
    pub commit: Option<CommitCall<'a>>,
    /// Sorted by path. They are changes to the commit before, for an amend too.
    pub changes: Vec<Change>,
    pub is_merge: bool,
    store: Rc<Store>,
}

impl Prediction<'_> {
    /// After a `git init` on the line it is an empty stand-in, with the right `root`.
    pub fn repo(&self) -> &Repo {
        &self.store.repo
    }

    /// Waits until no hook is rewriting the work tree's files, and keeps it so while the result
    /// lives. A hook that cannot have the lock in time goes on without it.
    pub fn lock_to_read(&self, ctx: &Context) -> Option<File> {
        self.lock(ctx, File::try_lock_shared)
    }

    /// The same for the hook that rewrites them, which waits for the readers too.
    pub fn lock_to_write(&self, ctx: &Context) -> Option<File> {
        self.lock(ctx, File::try_lock)
    }

    fn lock(&self, ctx: &Context, take: fn(&File) -> Result<(), TryLockError>) -> Option<File> {
        let name = text::digest(self.repo().root.as_os_str().as_encoded_bytes());
        let path = ctx.dirs.state().ok()?.join("commit-locks").join(name);
        state::claim(&path).ok()?;
        let (file, deadline) = (File::open(path).ok()?, Instant::now() + LOCK_PATIENCE);
        while matches!(take(&file), Err(TryLockError::WouldBlock)) {
            (Instant::now() < deadline).then(|| sleep(Duration::from_millis(5)))?;
        }
        Some(file)
    }
}

impl Context {
    /// Each commit that the line makes, except dry runs and those whose repository cannot be told.
    pub fn commits(&self) -> Result<Vec<Prediction<'_>>> {
        let mut all = predict(self, &["commit"])?;
        all.retain(|prediction| prediction.commit.is_some());
        Ok(all)
    }

    /// The same, and each `git add` with what it alone stages and the line leaves staged.
    pub fn adds_and_commits(&self) -> Result<Vec<Prediction<'_>>> {
        predict(self, &["add", "stage", "commit"])
    }
}

fn predict<'a>(ctx: &'a Context, subcommands: &[&str]) -> Result<Vec<Prediction<'a>>> {
    let calls = &ctx.line().calls;
    let mut roots = Roots::default();
    let is_wanted =
        |call: &Call| local_git(call).is_some_and(|it| subcommands.contains(&it.subcommand));
    if !calls.iter().any(is_wanted) {
        return Ok(Vec::new());
    }
    let last = calls.iter().rposition(|call| call.program() == "git").unwrap_or_default();
    let placed: Vec<_> = calls[..=last].iter().map(|call| (call, roots.of(call))).collect();
    let wanted = placed.iter().filter(|(call, _)| is_wanted(call));
    let mut wanted: Vec<_> = wanted.filter_map(|(_, root)| root.as_ref()).collect();
    wanted.sort();
    wanted.dedup();

    let mut predictions: Vec<Prediction> = Vec::new();
    for root in wanted {
        let steps: Vec<(&Call, Step)> = placed
            .iter()
            .flat_map(|(call, place)| {
                let steps = steps::of(ctx.line(), call, root, place.as_ref() == Some(root));
                steps.into_iter().map(move |step| (*call, step))
            })
            .collect();
        let store = Rc::new(Store::open(root)?);
        let files = load::files(&store, steps.iter().map(|(_, step)| step))?;
        let mut checkout = Checkout::new(store.clone(), files);
        let first = predictions.len();
        for (call, step) in steps {
            let is_merge = checkout.is_merging;
            let unstages = matches!(step, Step::Remove { .. } | Step::Restore { .. });
            if let Some(changes) = checkout.play(step)? {
                let commit = CommitCall::of(call);
                predictions.push(Prediction {
                    call,
                    commit,
                    changes,
                    is_merge,
                    store: store.clone(),
                });
            } else if unstages {
                for add in
                    predictions[first..].iter_mut().rev().take_while(|it| it.commit.is_none())
                {
                    add.changes.retain(|change| checkout.is_staged(&change.path));
                }
            }
        }
    }
    Ok(predictions)
}

fn local_git(call: &Call) -> Option<GitCall<'_>> {
    GitCall::of(call).filter(|git| {
        call.is_local() && !git.is_detached_from_dir && is_known(&git.dir.to_string_lossy())
    })
}

/// The tops of work trees, with those that the line itself makes.
#[derive(Default)]
struct Roots {
    made: Vec<PathBuf>,
}

impl Roots {
    fn of(&mut self, call: &Call) -> Option<PathBuf> {
        let git = local_git(call)?;
        if git.subcommand == "init" {
            self.made.push(dirs::resolve(&join(&git.dir, git.flags().operand(0).unwrap_or("."))));
        }
        let is_root = |dir: &&Path| self.made.iter().any(|it| it == dir) || Repo::at(dir).is_some();
        dirs::resolve(&git.dir).ancestors().find(is_root).map(Into::into)
    }
}
