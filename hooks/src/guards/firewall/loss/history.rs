//! What earlier calls on the line have changed by the time that a later one runs.

use std::path::{Path, PathBuf};

use tenter::dirs::{normalize, resolve, resolve_parent};
use tenter::git::Listing;
use tenter::shell::effects::{self, Effect, Mode};
use tenter::shell::{Arg, Call, GitCall, glob, is_among, is_known, join};

use super::super::rule::flags_of;
use super::Moment;
use super::targets::swept_folder;

pub enum Past {
    Made(PathBuf),
    /// Deleted, overwrote or moved this path, or something in it.
    Took(PathBuf),
    Moved {
        from: PathBuf,
        to: PathBuf,
    },
    Copied {
        from: PathBuf,
        to: PathBuf,
    },
    /// With the folder that git ran in.
    Git(PathBuf, Did),
}

/// With no pathspecs, the whole work tree is meant.
pub enum Did {
    /// With `intends`, as for `git add -N`, git learns the names of new files and no content.
    Stage {
        specs: Vec<Arg>,
        takes: Listing,
        intends: bool,
    },
    Commit {
        specs: Vec<Arg>,
        unstaged: bool,
    },
    Stash {
        specs: Vec<Arg>,
        untracked: bool,
        ignored: bool,
    },
    ApplyStash {
        drops: bool,
    },
    /// Wrote a diff to a file.
    Export {
        specs: Vec<Arg>,
        staged: bool,
    },
    /// Made another ref reach this commit.
    Keep(String),
    DeleteBranch(String),
    Switch {
        name: String,
        is_new: bool,
    },
    /// With `forgets`, git no longer tracks the files at all.
    Unstage {
        specs: Vec<Arg>,
        forgets: bool,
    },
    /// Moved the branch back to this commit, and kept its changes in the work tree.
    Uncommit(String),
}

impl Moment<'_> {
    pub(super) fn history(&self) -> &[(usize, Past)] {
        self.history.get_or_init(|| {
            let local = self.line.calls.iter().enumerate().filter(|(_, call)| call.is_local());
            local
                .flat_map(|(index, call)| of(call).into_iter().map(move |past| (index, past)))
                .collect()
        })
    }

    /// Whether this call cannot run unless an earlier one has. What helps counts only then.
    pub(super) fn is_sure(&self, earlier: usize) -> bool {
        self.line.calls[earlier].precedes.contains(&self.index)
    }

    /// What comes before this call, each with whether it is sure to have happened.
    pub(super) fn past(&self) -> impl Iterator<Item = (&Past, bool)> {
        let earlier = self.history().iter().take_while(|(index, _)| *index < self.index);
        earlier.map(|(index, past)| (past, self.is_sure(*index)))
    }
}

/// The folders that a call would make if they were not there.
pub fn folders_made(call: &Call) -> Vec<PathBuf> {
    let made = |effect| match effect {
        Effect::MakeDir { path } => Some(call.path(&path)),
        Effect::Transfer { from, to, moves: false, .. } if call.path(&from).is_dir() => {
            Some(call.path(&to))
        }
        _ => None,
    };
    let folders = effects::of(call).into_iter().filter_map(made).chain(started_by(call));
    folders.filter(|_| call.is_local()).map(|folder| normalize(&folder)).collect()
}

/// The folder of a clone, a new project or an unpacked archive.
fn started_by(call: &Call) -> Option<PathBuf> {
    const STARTERS: &str =
        "git gh cargo uv poetry rails mix flutter django-admin npm pnpm yarn bun unzip";
    let program =
        Some(call.program()).filter(|it| is_among(STARTERS, it) || it.starts_with("create-"))?;
    let flags = flags_of(call, "-d --name --template");
    let operands: Vec<_> = flags.operands.iter().take(5).map(|it| it.as_str()).collect();
    let name = match operands[..] {
        _ if program == "unzip" => flags.value("-d")?,
        [name, ..] if program.starts_with("create-") => name,
        ["clone", url] | ["repo", "clone", url] => {
            url.trim_end_matches('/').rsplit(['/', ':']).next()?.trim_end_matches(".git")
        }
        ["clone" | "create", _, name, ..]
        | ["repo", "clone", _, name]
        | ["init" | "new" | "create" | "startproject", name] => name,
        _ => return None,
    };
    Some(join(&GitCall::of(call).map_or(call.dir.clone(), |git| git.dir), name))
}

fn of(call: &Call) -> Vec<Past> {
    let mut pasts: Vec<_> =
        folders_made(call).iter().map(|it| Past::Made(resolve_parent(it))).collect();
    // What a pattern or a search takes may be anything in its folder.
    let took =
        |word: &Arg| Past::Took(resolve(&Path::new("/").join(swept_folder(&call.path(word)).0)));
    for effect in effects::of(call) {
        match effect {
            Effect::Delete { path, .. } | Effect::Write { path, mode: Mode::Replace, .. } => {
                pasts.push(took(&path))
            }
            Effect::Transfer { from, to, moves, .. } => {
                pasts.extend(
                    [moves.then(|| took(&from)), (!glob::is_pattern(&to)).then(|| took(&to))]
                        .into_iter()
                        .flatten(),
                );
                for (from, to) in tenter::writes::transfers(&call.dir, &from, &to) {
                    let (from, to) = (resolve_parent(&from), resolve_parent(&to));
                    pasts.push(if moves {
                        Past::Moved { from, to }
                    } else {
                        Past::Copied { from, to }
                    });
                }
            }
            _ => {}
        }
    }
    if let Some(git) = GitCall::of(call).filter(|git| is_known(&git.dir.to_string_lossy())) {
        pasts.extend((git.subcommand == "clean").then(|| Past::Took(resolve(&git.dir))));
        pasts.extend(did(call, &git).into_iter().map(|did| Past::Git(git.dir.clone(), did)));
    }
    pasts
}

fn did(call: &Call, git: &GitCall) -> Vec<Did> {
    let flags = git.flags();
    let specs =
        |from: usize| flags.operands.iter().skip(from).map(|&it| it.clone()).collect::<Vec<_>>();
    let names = || flags.operands.iter().map(|it| it.text.clone());
    let or_head = |index| flags.operand(index).unwrap_or("HEAD").to_owned();
    if flags.has("--dry-run --help --patch --interactive") {
        return Vec::new();
    }
    let did = match (git.subcommand, flags.operand(0)) {
        ("add" | "stage", first)
            if !flags.has("-n -p") && (first.is_some() || flags.has("-A -u --all --update")) =>
        {
            let takes = match () {
                () if flags.has("-u --update") => Listing::Tracked,
                () if flags.has("-f --force") => Listing::Ignored,
                () => Listing::UntrackedFiles,
            };
            Did::Stage { specs: specs(0), takes, intends: flags.has("-N --intent[-to-add]") }
        }
        ("commit", first) => {
            Did::Commit { specs: specs(0), unstaged: first.is_some() || flags.has("-a --all") }
        }
        ("stash", Some(verb @ ("pop" | "apply" | "branch"))) => {
            Did::ApplyStash { drops: verb != "apply" }
        }
        ("stash", first)
            if !flags.has("-p -S --staged")
                && (first.is_none_or(|it| is_among("push save", it))
                    || flags.separator == Some(0)) =>
        {
            let specs = if first == Some("save") {
                Vec::new()
            } else {
                specs(usize::from(flags.separator != Some(0)))
            };
            Did::Stash {
                specs,
                untracked: flags.has("-u -a --include-untracked --all"),
                ignored: flags.has("-a --all"),
            }
        }
        ("diff", first)
            if !call.redirects.is_empty()
                && call.is_captured
                && !flags.has("--cached --staged --stat --name-only --name-status") =>
        {
            let is_kept =
                call.redirects.iter().any(|it| it.is_stdout && !it.path.starts_with("/dev/"));
            let staged = first == Some("HEAD");
            return Vec::from_iter(
                is_kept.then(|| Did::Export { specs: specs(usize::from(staged)), staged }),
            );
        }
        ("branch", _) if flags.has("-d -D --delete") => {
            return names().map(Did::DeleteBranch).collect();
        }
        ("branch" | "tag", Some(_))
            if !flags.has("-d -f -l -m -M --delete --force --list --contains --merged") =>
        {
            Did::Keep(or_head(1))
        }
        ("merge", _) => return names().map(Did::Keep).collect(),
        ("push", _) if !flags.has("-n") => {
            let refs = git.push(None).map(|push| push.refs).unwrap_or_default();
            return refs.into_iter().filter_map(|it| it.source).map(Did::Keep).collect();
        }
        ("checkout" | "switch", _) if flags.has("-b -c --create") => {
            let name = flags.value("-b -c --create").map(|it| it.text.clone()).unwrap_or_default();
            return vec![Did::Keep(or_head(0)), Did::Switch { name, is_new: true }];
        }
        ("checkout" | "switch", Some(name))
            if flags.operands.len() == 1 && flags.separator.is_none() =>
        {
            Did::Switch { name: name.into(), is_new: false }
        }
        ("reset", first) if !flags.has("--hard --keep --merge") => {
            // Its first word may be a commit, so more is taken to be unstaged and never less.
            let commits = flags.separator.unwrap_or(usize::from(flags.operands.len() == 1));
            let unstages = (!flags.has("--soft"))
                .then(|| Did::Unstage { specs: specs(commits), forgets: false });
            let uncommits = first
                .filter(|_| flags.operands.len() == 1)
                .map(|commit| Did::Uncommit(commit.into()));
            return unstages.into_iter().chain(uncommits).collect();
        }
        ("restore", _) if flags.has("-S --staged") => {
            Did::Unstage { specs: specs(0), forgets: false }
        }
        ("rm", _) if flags.has("--cached") => Did::Unstage { specs: specs(0), forgets: true },
        _ => return Vec::new(),
    };
    vec![did]
}
