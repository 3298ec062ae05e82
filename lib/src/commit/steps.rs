//! What each call of a line does to one work tree and its index.

use std::path::{Path, PathBuf};

use super::CommitCall;
use crate::git::{Pathspecs, within};
use crate::shell::effects::{self, Effect, Mode};
use crate::shell::{Arg, Call, Flags, GitCall, Line, UNKNOWN, is_among, join, read_script};
use crate::{dirs, writes};

/// Paths are from the top of the work tree.
pub enum Step {
    Write {
        path: PathBuf,
        mode: Mode,
        text: String,
    },
    /// `from` is absolute, since it may lie outside.
    Copy {
        from: PathBuf,
        to: PathBuf,
    },
    Delete(Pathspecs),
    Add {
        specs: Pathspecs,
        takes: Takes,
        only_intends: bool,
    },
    /// `git rm`.
    Remove {
        specs: Pathspecs,
        from_disk: bool,
    },
    /// `git mv`.
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    /// `git reset`, `restore`, `checkout` and `stash`.
    Restore {
        specs: Pathspecs,
        index: bool,
        disk: bool,
    },
    Merge,
    /// `takes` is staged first. With `only`, the rest of the index is left out.
    Commit {
        takes: Pathspecs,
        only: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Takes {
    Tracked,
    Untracked,
    Ignored,
}

/// `is_here` says that the call is one of git in this very work tree.
pub fn of(line: &Line, call: &Call, root: &Path, is_here: bool) -> Vec<Step> {
    let effects = effects::of(call).into_iter().filter(|_| call.is_local());
    let mut steps: Vec<_> = effects.flat_map(|it| of_effect(line, &call.dir, root, it)).collect();
    if let Some(git) = GitCall::of(call).filter(|_| is_here) {
        steps.extend(Reader { line, call, dir: dirs::resolve(&git.dir), root }.git(&git));
    }
    steps
}

fn of_effect(line: &Line, dir: &Path, root: &Path, effect: Effect) -> Vec<Step> {
    let inside = |word: &Arg| {
        let paths = word.known().map(|_| writes::paths(dir, word)).unwrap_or_default();
        paths.into_iter().filter_map(|path| within(root, &path))
    };
    let delete = |path| Step::Delete(Pathspecs::of(path));
    match effect {
        Effect::Write { path, mode, text } => {
            inside(&path).map(|path| Step::Write { path, mode, text: line.text(&text) }).collect()
        }
        Effect::Delete { path, .. } => inside(&path).map(delete).collect(),
        Effect::Transfer { from, to, moves, clobbers } if to.known().is_some() => {
            let transfer = |(from, to): (PathBuf, PathBuf)| {
                let gone = within(root, &from).filter(|_| moves).map(delete);
                let copy = within(root, &to).map(|to| Step::Copy { from, to });
                copy.into_iter().chain(gone)
            };
            let pairs = writes::transfers(dir, &from, &to).into_iter();
            pairs
                .filter(|(from, to)| from != to && (clobbers || !to.exists()))
                .flat_map(transfer)
                .collect()
        }
        Effect::Transfer { .. } | Effect::MakeDir { .. } => Vec::new(),
    }
}

struct Reader<'a> {
    line: &'a Line,
    call: &'a Call,
    dir: PathBuf,
    root: &'a Path,
}

impl Reader<'_> {
    fn git(&self, git: &GitCall) -> Vec<Step> {
        let flags = git.flags();
        if git.subcommand != "commit" && flags.has("-n --dr[y-run] -h --help") {
            return Vec::new();
        }
        let specs = |skipped| self.specs(&flags, skipped);
        let or_all = |specs: Option<_>| specs.unwrap_or_else(|| Pathspecs::of(""));
        let restore = |specs, index, disk| Step::Restore { specs, index, disk };
        // A revision before the paths. Any other than `HEAD` holds what is in history already.
        let names_head = flags.operand(0).is_some_and(|it| it == "@" || it.starts_with("HEAD"));
        let revisions = flags.separator.unwrap_or(names_head.into());
        let step = match git.subcommand {
            "add" | "stage" => self.add(&flags),
            "commit" => CommitCall::of(self.call).map(|commit| self.commit(&commit.flags)),
            "rm" => specs(0).map(|specs| Step::Remove { specs, from_disk: !flags.has("--cached") }),
            "mv" => return self.moves(git),
            "apply" if flags.has("--index --cached -3 --3way") => Some(self.stage_patched()),
            "reset" if flags.has("--soft") => None,
            "reset" if flags.has("--hard") => Some(restore(or_all(None), true, true)),
            "reset" => Some(restore(or_all(specs(revisions)), true, false)),
            "restore" => specs(0).map(|specs| {
                let index = flags.has("-S --staged");
                restore(specs, index, !index || flags.has("-W --worktree"))
            }),
            "checkout" if flags.has("-b -B") => None,
            "checkout" => specs(revisions).map(|specs| restore(specs, revisions > 0, true)),
            "stash" if matches!(flags.operand(0), None | Some("push")) && !self.pops_stash() => {
                Some(restore(or_all(specs(1)), !flags.has("-k --keep-index"), true))
            }
            "merge" if flags.has("--no-commit") && !flags.has("--squash") => Some(Step::Merge),
            _ => None,
        };
        step.into_iter().collect()
    }

    /// What is stashed and popped again is as good as untouched.
    fn pops_stash(&self) -> bool {
        self.line.git_calls().any(|(_, git)| {
            let verb = git.args.first().map(Arg::as_str);
            git.subcommand == "stash" && matches!(verb, Some("pop" | "apply"))
        })
    }

    fn add(&self, flags: &Flags) -> Option<Step> {
        let are_tracked =
            !flags.operands.is_empty() && flags.operands.iter().all(|it| self.lists_tracked(it));
        let takes = match () {
            () if are_tracked
                || is_interactive(flags)
                || flags.has("-u --u[pdate] --renormalize") =>
            {
                Takes::Tracked
            }
            () if flags.has("-f --f[orce]") => Takes::Ignored,
            () => Takes::Untracked,
        };
        let everything = flags.has("-A --a[ll] -u --u[pdate]").then(|| Pathspecs::of(""));
        let specs = self.specs(flags, 0).or(everything)?;
        Some(Step::Add { specs, takes, only_intends: flags.has("-N --intent-to-add") })
    }

    /// Whether a word is git's own list of tracked files, or a selection from that.
    fn lists_tracked(&self, word: &str) -> bool {
        let selects = |call: &&Call| is_among("grep egrep rg head tail sort uniq", call.program());
        let source = |call: &&Call| self.line.producer(&Some(call).filter(|it| selects(it))?.input);
        let first = std::iter::successors(self.line.producer(word), source).last();
        first.and_then(GitCall::of).is_some_and(|git| {
            matches!(git.subcommand, "diff" | "ls-files")
                && !Flags::parse(git.args, "").has("-o --o[thers]")
        })
    }

    fn commit(&self, flags: &Flags) -> Step {
        let specs = self.specs(flags, 0);
        let only = flags.has("-o --on[ly]")
            || specs.is_some() && !flags.has("-i --inc[lude]") && !is_interactive(flags);
        let everything = flags.has("-a --all").then(|| Pathspecs::of(""));
        Step::Commit { takes: specs.or(everything).unwrap_or_default(), only }
    }

    fn stage_patched(&self) -> Step {
        let patched = effects::of(self.call).into_iter().filter_map(|effect| match effect {
            Effect::Write { path, .. } | Effect::Delete { path, .. } => {
                within(self.root, &self.call.path(&path))
            }
            _ => None,
        });
        Step::Add { specs: patched.collect(), takes: Takes::Ignored, only_intends: false }
    }

    fn moves(&self, git: &GitCall) -> Vec<Step> {
        let pairs = effects::of_git(git).into_iter().flat_map(|effect| match effect {
            Effect::Transfer { from, to, .. } => writes::transfers(&self.dir, &from, &to),
            _ => Vec::new(),
        });
        let inside = |path: PathBuf| within(self.root, &path);
        pairs
            .filter_map(|(from, to)| Some(Step::Move { from: inside(from)?, to: inside(to)? }))
            .collect()
    }

    /// `None` if the call gives none.
    fn specs(&self, flags: &Flags, skipped: usize) -> Option<Pathspecs> {
        let unknown = || UNKNOWN.to_string();
        let words: Vec<Arg> = match flags.value("--pathspec-fr[om-file]").map(Arg::as_str) {
            _ if is_interactive(flags) && flags.operands.is_empty() => vec![unknown().into()],
            // Which hunks are taken is decided as it runs.
            _ if is_interactive(flags) => flags
                .operands
                .iter()
                .map(|it| format!("{}{UNKNOWN}", it.trim_end_matches('.')).into())
                .collect(),
            Some(file) => {
                let list = match file {
                    "-" => self.line.text(&self.call.input),
                    _ => read_script(&join(&self.dir, file)).unwrap_or_else(unknown),
                };
                list.split(['\0', '\n', '\r']).filter(|it| !it.is_empty()).map(Arg::from).collect()
            }
            None => flags.operands.iter().skip(skipped).map(|&word| word.clone()).collect(),
        };
        (!words.is_empty()).then(|| Pathspecs::read(&words, &self.dir, self.root))
    }
}

fn is_interactive(flags: &Flags) -> bool {
    flags.has("-p --patch --interactive")
}
