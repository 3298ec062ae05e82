//! What a `gh pr` command is about, and what it would say.

use std::path::Path;

use anyhow::anyhow;
use tenter::commit::CommitCall;
use tenter::git::Repo;
use tenter::prelude::*;
use tenter::shell::unknown::is_unknown;
use tenter::shell::{Call, Flags, is_among, is_known};
use tenter::{dirs, files};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Create,
    Edit,
    Merge,
    Comment,
    Review,
}

const VALUED: &str = "-R --repo -b --body -F --body-file -t --title --subject";

/// Each subcommand, and its further flags that take a value.
#[rustfmt::skip]
const ACTIONS: &[(&str, Action, &str)] = &[
    ("create new", Action::Create, "-a -B -H -l -m -p -r -T --assignee --attach --base --head --label --milestone --project --recover --reviewer --template"),
    ("edit", Action::Edit, "-B -m --add-assignee --add-label --add-project --add-reviewer --attach --base --milestone --remove-assignee --remove-label --remove-project --remove-reviewer"),
    ("merge", Action::Merge, "-A --author-email --match-head-commit"),
    ("comment", Action::Comment, "--attach"),
    ("review", Action::Review, ""),
];

pub struct PrCall<'a> {
    pub action: Action,
    pub call: &'a Call,
    pub flags: Flags<'a>,
    /// The repository that the command runs in.
    pub local: Option<Repo>,
    ctx: &'a Context,
}

/// Text that a command sends, as far as it can be known beforehand.
pub struct Sent {
    pub text: String,
    pub is_whole: bool,
}

pub struct Commit {
    pub id: String,
    pub message: String,
}

pub fn pr_calls(ctx: &Context) -> Vec<PrCall<'_>> {
    let calls = ctx.line().calls.iter().filter(|call| call.program() == "gh" && call.is_local());
    let mut calls: Vec<_> = calls.collect();
    // After a `cd` that may fail, the line has each call once for every folder.
    calls.dedup_by(|later, first| later.args == first.args && later.dir != first.dir);
    calls.into_iter().filter_map(|call| PrCall::of(ctx, call)).collect()
}

impl<'a> PrCall<'a> {
    fn of(ctx: &'a Context, call: &'a Call) -> Option<Self> {
        let words = Flags::parse(&call.args, VALUED);
        let name = words.operand(1).filter(|_| words.operand(0) == Some("pr"))?;
        let (_, action, valued) = ACTIONS.iter().find(|(names, ..)| is_among(names, name))?;
        let flags = Flags::parse(&call.args, &format!("{VALUED} {valued}"));
        let is_known_dir = is_known(&call.dir.to_string_lossy());
        let local = is_known_dir.then(|| Repo::discover(&call.dir)).flatten();
        (!flags.has("-h --help --dry-run")).then_some(Self {
            action: *action,
            call,
            flags,
            local,
            ctx,
        })
    }

    /// The repository on GitHub, where the command names one.
    pub fn repository(&self) -> Option<&str> {
        self.flags.value("-R --repo").map(|it| it.as_str()).or(self.call.variable("GH_REPO"))
    }

    /// The number, address or branch of the pull request. Without one it is the current branch's.
    pub fn selector(&self) -> Option<&str> {
        self.flags.operand(2).filter(|_| self.action != Action::Create)
    }

    pub fn repo(&self) -> Result<&Repo> {
        self.local.as_ref().context("the command does not run in a known git repository")
    }

    /// The local repository's remotes, each as `host/owner/name`.
    pub fn remotes(&self) -> Vec<String> {
        let list = |repo: &Repo| repo.git(["config", "--get-regexp", r"^remote\..*\.url$"]).ok();
        let place = |line: &str| {
            let url = line.split_once(' ')?.1.rsplit("://").next()?.rsplit('@').next()?;
            Some(url.replacen(':', "/", 1).trim_end_matches(".git").to_lowercase())
        };
        self.local.as_ref().and_then(list).unwrap_or_default().lines().filter_map(place).collect()
    }

    /// What tells this pull request from the repository's others.
    pub fn name(&self) -> String {
        let named = self.selector().or(self.head_branch()).map(String::from);
        let name = named.or_else(|| self.local.as_ref()?.branch()).unwrap_or_default();
        format!("{} {name}", self.repository().unwrap_or_default())
    }

    pub fn title(&self) -> Option<Sent> {
        Some(sent(self.ctx, self.flags.value("-t --title --subject")?))
    }

    pub fn body(&self) -> Result<Option<Sent>> {
        match self.flags.value("-F --body-file") {
            Some(file) if is_among("- /dev/stdin", file) => {
                Ok(Some(sent(self.ctx, &self.call.input)))
            }
            Some(file) => {
                let text = self.file(&self.call.path(file));
                text.map(Some)
                    .ok_or_else(|| anyhow!("{} cannot be read", self.ctx.line().show(file)))
            }
            None if let Some(text) = self.flags.value("-b --body") => {
                Ok(Some(sent(self.ctx, text)))
            }
            None if self.action == Action::Create
                && self.flags.has("-f --fill --fill-first --fill-verbose") =>
            {
                Ok(Some(Sent { text: self.filled()?, is_whole: true }))
            }
            None => Ok(None),
        }
    }

    /// What `gh` takes from the commits: the whole of a single one, and else only their subjects.
    fn filled(&self) -> Result<String> {
        let made = self.commits()?.into_iter().map(|it| it.message);
        let mut messages: Vec<_> = made.chain(self.pending_messages()).collect();
        messages.truncate(if self.flags.has("--fill-first") { 1 } else { usize::MAX });
        let is_whole = messages.len() == 1 || self.flags.has("--fill-verbose");
        let parts = messages
            .iter()
            .flat_map(|it| it.split("\n\n").take(if is_whole { usize::MAX } else { 1 }));
        Ok(parts.collect::<Vec<_>>().join("\n\n"))
    }

    /// What a file holds by the time that the command runs.
    pub fn file(&self, path: &Path) -> Option<Sent> {
        let (line, path) = (self.ctx.line(), dirs::normalize(path));
        let is_earlier = |call| line.index_of(call) < line.index_of(self.call);
        let writes = self.ctx.writes();
        let written = writes.iter().rfind(|it| it.path == path && it.call.is_some_and(is_earlier));
        let (text, is_whole) = match written {
            Some(write) => (write.change().1.to_owned(), write.after().is_some()),
            None => (files::read_text(&path)?, true),
        };
        Some(Sent { text: text.trim_start_matches('\u{feff}').into(), is_whole })
    }

    fn head_branch(&self) -> Option<&str> {
        let head = self.flags.value("-H --head").filter(|_| self.action == Action::Create)?;
        head.rsplit(':').next()
    }

    /// The id of the commit that is proposed.
    pub fn head(&self) -> Result<String> {
        self.tip(self.head_branch().unwrap_or("HEAD"))
    }

    /// The id of a branch's last commit, here or else on the remote.
    pub fn tip(&self, branch: &str) -> Result<String> {
        let repo = self.repo()?;
        let is_to_be_made =
            || self.earlier_git("checkout switch").next().and_then(|_| repo.commit("HEAD"));
        let tip = repo.commit(branch).or_else(|| repo.commit(&format!("origin/{branch}")));
        let missing = || format!("there is no commit on `{}` here", self.ctx.line().show(branch));
        tip.or_else(is_to_be_made).with_context(missing)
    }

    /// The commit at which the head branch left the base. A remote's base is newer than the local one.
    pub fn fork_point(&self) -> Result<String> {
        let repo = self.repo()?;
        let configured = || repo.config(&format!("branch.{}.gh-merge-base", repo.branch()?));
        let named = self.flags.value("-B --base").map(|it| it.text.clone());
        let base = named.or_else(configured).or_else(|| repo.default_branch("upstream"));
        let base = base.or_else(|| repo.base_branch()).context("the base branch is not known")?;
        let remotes =
            ["upstream", "origin"].map(|it| repo.commit(&format!("refs/remotes/{it}/{base}")));
        let mut tips: Vec<_> = remotes.into_iter().flatten().collect();
        tips.extend(repo.commit(&base).filter(|_| tips.is_empty()));
        let unknown = || {
            format!(
                "the base branch `{}` is not here, or shares no history",
                self.ctx.line().show(&base)
            )
        };
        repo.git(["merge-base".into(), self.head()?].into_iter().chain(tips))
            .ok()
            .with_context(unknown)
    }

    /// The branch's own commits, oldest first.
    pub fn commits(&self) -> Result<Vec<Commit>> {
        let range = format!("{}..{}", self.fork_point()?, self.head()?);
        let log = self.repo()?.git(["log", "-z", "--reverse", "--format=%H %B", &range])?;
        let commit = |entry: &str| {
            entry
                .split_once(' ')
                .map(|(id, message)| Commit { id: id.into(), message: message.into() })
        };
        Ok(log.split('\0').filter_map(commit).collect())
    }

    /// Whether the line makes a commit first, so that the work tree is what will be proposed.
    pub fn follows_commit(&self) -> bool {
        self.earlier_git("commit").next().is_some()
    }

    fn pending_messages(&self) -> impl Iterator<Item = String> {
        self.earlier_git("commit").filter_map(|call| commit_message(self.ctx, call))
    }

    fn earlier_git(&self, subcommands: &'static str) -> impl Iterator<Item = &'a Call> {
        let line = self.ctx.line();
        let earlier =
            line.git_calls().take_while(|(call, _)| line.index_of(call) < line.index_of(self.call));
        earlier.filter(move |(_, git)| is_among(subcommands, git.subcommand)).map(|(call, _)| call)
    }
}

pub fn commit_message(ctx: &Context, call: &Call) -> Option<String> {
    Some(sent(ctx, &CommitCall::of(call)?.message(ctx)?).text)
}

fn sent(ctx: &Context, text: &str) -> Sent {
    let text = ctx.line().text(text);
    Sent { is_whole: is_known(&text), text: text.replace(is_unknown, "…") }
}
