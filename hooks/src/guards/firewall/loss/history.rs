//! What earlier calls on the line have changed by the time that a later one runs.

use std::path::PathBuf;

use tenter::dirs::{normalize, resolve_parent};
use tenter::shell::effects::{self, Effect};
use tenter::shell::{Arg, Call, Flags, GitCall, glob, is_among, is_known, join};

use super::Moment;

pub enum Past {
    Made(PathBuf),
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
    Stage {
        specs: Vec<Arg>,
        untracked: bool,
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
    Switch(String),
    /// Moved the branch back to this commit, and kept its changes in the work tree.
    Uncommit(String),
}

impl Moment<'_> {
    /// In order, each with whether it is sure to have happened. What helps counts only then.
    pub(super) fn past(&self) -> impl Iterator<Item = (&Past, bool)> {
        let calls = &self.line.calls;
        let history = self.history.get_or_init(|| {
            let local = calls.iter().enumerate().filter(|(_, call)| call.is_local());
            local
                .flat_map(|(index, call)| of(call).into_iter().map(move |past| (index, past)))
                .collect()
        });
        let earlier = history.iter().take_while(|(index, _)| *index < self.index);
        earlier.map(|(index, past)| (past, calls[*index].precedes.contains(&self.index)))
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
    let started = || {
        let (dir, args) = GitCall::of(call).map_or((call.dir.clone(), &call.args[..]), |git| {
            (git.dir, &call.args[call.args.len() - git.args.len() - 1..])
        });
        let is_starter = is_among("git gh cargo uv", call.program())
            && args.iter().take(2).any(|it| is_among("clone init new", it));
        let flags =
            Flags::parse(is_starter.then_some(args)?, "-b -o --branch --depth --name --origin");
        let name = match flags.operands.iter().map(|it| it.as_str()).collect::<Vec<_>>()[..] {
            ["clone", url] | ["repo", "clone", url] => {
                url.trim_end_matches('/').rsplit(['/', ':']).next()?.trim_end_matches(".git")
            }
            ["clone", _, name] | ["repo", "clone", _, name] | ["init" | "new", name] => name,
            _ => return None,
        };
        Some(join(&dir, name))
    };
    let folders = effects::of(call).into_iter().filter_map(made).chain(started());
    folders.filter(|_| call.is_local()).map(|folder| normalize(&folder)).collect()
}

fn of(call: &Call) -> Vec<Past> {
    let mut pasts: Vec<_> =
        folders_made(call).iter().map(|it| Past::Made(resolve_parent(it))).collect();
    for effect in effects::of(call) {
        let Effect::Transfer { from, to, moves, .. } = effect else { continue };
        let is_pattern = from.is_glob && glob::is_pattern(&from);
        let (from, to) = (call.path(&from), call.path(&to));
        let sources = if is_pattern { glob::expand(&from).unwrap_or_default() } else { vec![from] };
        for from in sources {
            let name = from.file_name().filter(|_| is_pattern);
            let to = resolve_parent(&name.map_or(to.clone(), |name| to.with_file_name(name)));
            let from = resolve_parent(&from);
            pasts.push(if moves { Past::Moved { from, to } } else { Past::Copied { from, to } });
        }
    }
    if let Some(git) = GitCall::of(call).filter(|git| is_known(&git.dir.to_string_lossy())) {
        pasts.extend(did(call, &git).into_iter().map(|did| Past::Git(git.dir.clone(), did)));
    }
    pasts
}

fn did(call: &Call, git: &GitCall) -> Vec<Did> {
    let valued = match git.subcommand {
        "commit" => "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer",
        "checkout" | "switch" => "-b -B -c -C --create --orphan",
        _ => "-m -F -X --message",
    };
    let flags = Flags::parse(git.args, valued);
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
            Did::Stage { specs: specs(0), untracked: !flags.has("-u --update") }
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
            return vec![Did::Keep(or_head(0)), Did::Switch(or_head(0))];
        }
        ("checkout" | "switch", Some(name))
            if flags.operands.len() == 1 && flags.separator.is_none() =>
        {
            Did::Switch(name.into())
        }
        ("reset", Some(commit)) if flags.operands.len() == 1 && !flags.has("--hard") => {
            Did::Uncommit(commit.into())
        }
        _ => return Vec::new(),
    };
    vec![did]
}
