//! What a call does, before anyone has looked at what would be lost by it.

use std::fmt;
use std::path::PathBuf;

use tenter::shell::Arg;

#[derive(Debug, Clone)]
pub enum Effect {
    /// What the rule says, to something that no local state vouches for.
    Destroy,
    /// A statement that loses data, in a database that may be a file here.
    Statement {
        phrase: String,
        file: Option<Arg>,
    },
    Delete {
        paths: Vec<Arg>,
        recursive: bool,
    },
    Overwrite {
        path: Arg,
    },
    /// Copies or moves onto whatever is there.
    Land {
        from: Arg,
        to: Arg,
    },
    Unpack(Unpack),
    /// Takes a path from its place.
    Move {
        path: Arg,
    },
    /// Changes a path's owner or mode.
    SetAccess {
        paths: Vec<Arg>,
        recursive: bool,
    },
    Git(GitEffect),
}

/// Puts an archive's files onto whatever is there.
#[derive(Debug, Clone)]
pub struct Unpack {
    /// With none, it is the call's input.
    pub archive: Option<PathBuf>,
    pub is_zip: bool,
    pub into: PathBuf,
    /// With none, all of them.
    pub members: Vec<Arg>,
    pub excluded: Vec<Arg>,
    /// Every file lands in `into` itself.
    pub is_flat: bool,
    /// How many folders are taken off the start of each name.
    pub strip: usize,
}

/// Pathspecs are as the call gives them. With none, the whole work tree is meant.
#[derive(Debug, Clone)]
pub enum GitEffect {
    /// Puts tracked files back. With `staged`, the index goes too. `source` is a commit to take them from.
    Discard {
        specs: Vec<Arg>,
        staged: bool,
        source: Option<Arg>,
    },
    /// Stashes the whole work tree, which saves only what a status shows.
    Stash {
        takes_untracked: bool,
    },
    /// `git checkout WORDS`, whose first word may be a commit or a path.
    Checkout {
        words: Vec<Arg>,
    },
    DiscardInSubmodules,
    Clean(Clean),
    RemoveWorktree {
        name: Arg,
        is_forced: bool,
    },
    /// Points a ref at another commit, or with none deletes it. `HEAD` is the current branch.
    SetRef {
        name: Arg,
        to: Option<Arg>,
    },
    /// With no name, all of them.
    DropStash {
        name: Option<Arg>,
    },
    /// Deletes the objects that no ref or reflog reaches.
    Prune,
    /// Harmless unless it lands on a protected branch.
    PushWithLease,
}

#[derive(Debug, Clone)]
pub struct Clean {
    pub specs: Vec<Arg>,
    pub untracked: bool,
    pub ignored: bool,
    pub folders: bool,
    pub repositories: bool,
    /// Without `--force`, git refuses unless it is configured not to.
    pub is_forced: bool,
    pub except: Vec<Arg>,
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |args: &[Arg]| match args {
            [] => "the whole work tree".into(),
            _ => args.iter().map(Arg::as_str).collect::<Vec<_>>().join(", "),
        };
        let deep = |recursive: &bool| if *recursive { ", recursively" } else { "" };
        f.write_str(&match self {
            Self::Destroy => "acts where no local state can vouch for it".into(),
            Self::Statement { phrase, .. } => phrase.clone(),
            Self::Delete { paths, recursive } => {
                format!("deletes {}{}", list(paths), deep(recursive))
            }
            Self::Overwrite { path } => format!("overwrites {}", path.text),
            Self::Land { from, to } => format!("puts {} at {}", from.text, to.text),
            Self::Unpack(_) => "unpacks an archive".into(),
            Self::Move { path } => format!("moves {}", path.text),
            Self::SetAccess { paths, recursive } => {
                format!("changes access to {}{}", list(paths), deep(recursive))
            }
            Self::Git(effect) => match effect {
                GitEffect::Discard { specs, .. } => format!("discards changes in {}", list(specs)),
                GitEffect::Stash { .. } => "stashes the work tree".into(),
                GitEffect::Checkout { words } => format!("checks out {}", list(words)),
                GitEffect::DiscardInSubmodules => "discards changes in submodules".into(),
                GitEffect::Clean(_) => "deletes files that git does not track".into(),
                GitEffect::RemoveWorktree { name, .. } => {
                    format!("deletes the worktree {}", name.text)
                }
                GitEffect::SetRef { name, to: Some(to) } => {
                    format!("moves {} to {}", name.text, to.text)
                }
                GitEffect::SetRef { name, to: None } => format!("drops {}", name.text),
                GitEffect::DropStash { name } => {
                    format!("drops {}", name.as_deref().unwrap_or("every stash"))
                }
                GitEffect::Prune => "deletes unreachable objects".into(),
                GitEffect::PushWithLease => "rewrites a remote branch that has not moved".into(),
            },
        })
    }
}
