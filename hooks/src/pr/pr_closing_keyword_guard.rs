use tenter::git::Repo;
use tenter::prelude::*;
use tenter::text;

use super::ask::{Inquiry, Subject};
use super::closing::{Closing, closings, doubt};
use super::github::{self, GitHub};
use super::markdown::{self, BlockKind};
use super::reader::{Action, Commit, PrCall, commit_message, pr_calls};

hook! {
    /// Stops a closing keyword from closing an issue that should stay open.
    ///
    /// GitHub acts on `fix #4` even in "this does not fix #4". Such a sentence is blocked in a
    /// commit message, and in a pull request's title, body or commits. You are asked when the text
    /// also says that work on the issue remains or cites it with `Refs`, and when the open issue
    /// still has unticked tasks. A plain `Closes #4` passes, and a commit makes no network request.
    name: "pr-closing-keyword-guard",
    on: &[PreToolUse.of("Bash")],
    settings: &[Settings::TABLE],
    partners: &["pr-gate-ack-promote"],
    tools: &["gh"],
    example: r#"{"tool_input":{"command":"git commit -m 'This does not fix #4'"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "pr-closing-keyword-guard" {
        /// Look on GitHub for unticked tasks in each issue that a pull request closes.
        #[project(Sets)]
        check_issues: bool = true,
    }
}

const HEADING: &str = "This would close an issue that may not be finished:";
const ADVICE: &str = "To mention an issue and leave it open, write `Refs #N`.";

/// Something that GitHub reads keywords in.
struct Source<'a> {
    name: String,
    text: String,
    /// The commit, if it exists already.
    commit: Option<(&'a Repo, String)>,
}

#[derive(Default)]
struct Findings {
    blocks: Vec<String>,
    asks: Vec<String>,
}

fn check(ctx: &Context) -> Result<Verdict> {
    let (mut inquiry, mut found) = (Inquiry::new(ctx, &HOOK), Findings::default());
    for (call, git) in ctx.line().git_calls().filter(|(_, git)| git.subcommand == "commit") {
        let Some(text) = commit_message(ctx, call) else { continue };
        found.examine(&[Source { name: "the commit message".into(), text, commit: None }]);
        if !found.asks.is_empty() {
            let repo = Repo::discover(&git.dir);
            let name = repo.as_ref().and_then(Repo::branch).unwrap_or_default();
            let head = repo.as_ref().and_then(|it| it.commit("HEAD")).unwrap_or_default();
            let subject = Subject { repo: repo.as_ref(), name, head };
            inquiry.raise(&subject, HEADING, &std::mem::take(&mut found.asks), 10);
        }
    }
    let deadline = github::deadline();
    for pr in
        pr_calls(ctx).iter().filter(|it| !matches!(it.action, Action::Comment | Action::Review))
    {
        let closed = found.examine(&sources(pr, &mut inquiry));
        if found.blocks.is_empty() && ctx.settings::<Settings>().check_issues {
            let github = GitHub { pr, deadline };
            found.asks.extend(closed.iter().filter_map(|it| open_tasks(&github, it, &mut inquiry)));
        }
        let subject = pr.subject(&pr.head().unwrap_or_default());
        inquiry.raise(&subject, HEADING, &std::mem::take(&mut found.asks), 10);
    }
    if found.blocks.is_empty() {
        return inquiry.verdict(ADVICE);
    }
    found.blocks.truncate(10);
    Ok(Verdict::block(format!(
        "GitHub acts on a closing keyword whatever the sentence around it says:\n- {}",
        found.blocks.join("\n- ")
    )))
}

fn sources<'a>(pr: &'a PrCall, inquiry: &mut Inquiry) -> Vec<Source<'a>> {
    let source = |name: &str, text| Source { name: name.into(), text, commit: None };
    let mut sources = Vec::from_iter(pr.title().map(|it| source("the title", it.text)));
    // A body that `--fill` makes is the commits, which are read one by one.
    if pr.flags.has("-b --body -F --body-file") {
        // That of a merge becomes a commit message, where Markdown means nothing.
        let plain = |body: String| {
            if pr.action == Action::Merge { body } else { markdown::linkable(&body) }
        };
        sources.extend(inquiry.body(pr).map(|body| source("the body", plain(body))));
    }
    if pr.action == Action::Create {
        let commits = inquiry.read("the branch's commit messages", pr.commits());
        sources.extend(commits.into_iter().flatten().map(|Commit { id, message }| Source {
            name: format!("commit {id:.8}"),
            text: message,
            commit: pr.local.as_ref().map(|repo| (repo, id)),
        }));
    }
    sources
}

impl Findings {
    /// Returns the closing references that the text itself casts no doubt on, one for each issue.
    fn examine(&mut self, sources: &[Source]) -> Vec<Closing> {
        let mut plain: Vec<Closing> = Vec::new();
        for source in sources {
            for closing in closings(&source.text).into_iter().take(100) {
                let issue = closing.issue.show();
                let said = format!(
                    "\"{}\" in {} closes {issue}.",
                    text::excerpt(&closing.quote, 160),
                    source.name
                );
                match &source.commit {
                    _ if !closing.is_negated => {
                        plain.retain(|it| !it.issue.is_same(&closing.issue));
                        plain.push(closing);
                    }
                    Some((repo, id)) if is_pushed(repo, id) => {
                        self.asks.push(format!("{said} That commit is pushed already."))
                    }
                    Some(_) => self
                        .blocks
                        .push(format!("{said} Reword that commit to say `Refs {issue}`.")),
                    None => self.blocks.push(format!("{said} Write `Refs {issue}` instead.")),
                }
            }
        }
        // An earlier commit that cites an issue says nothing against a later one that closes it.
        let is_relevant = |source: &&Source, closing: &Closing| {
            source.commit.is_none()
                || closings(&source.text).iter().any(|it| it.issue.is_same(&closing.issue))
        };
        plain.retain(|closing| {
            let mut texts = sources.iter().filter(|it| is_relevant(it, closing));
            let said = texts.find_map(|it| Some((&it.name, doubt(&it.text, closing)?)));
            self.asks.extend(said.as_ref().map(|(name, said)| {
                format!(
                    "{} is closed, but {name} says \"{}\"",
                    closing.issue.show(),
                    text::excerpt(said, 160)
                )
            }));
            said.is_none()
        });
        plain
    }
}

fn is_pushed(repo: &Repo, commit: &str) -> bool {
    let holders = repo.git(["for-each-ref", "--count=1", "--contains", commit, "refs/remotes"]);
    holders.is_ok_and(|it| !it.is_empty())
}

fn open_tasks(
    github: &GitHub,
    Closing { issue, .. }: &Closing,
    inquiry: &mut Inquiry,
) -> Option<String> {
    let read = github.issue(issue.repository.as_deref(), issue.number, "state,body");
    let read = inquiry.read(format!("issue {} on GitHub", issue.show()), read)?;
    let mut tasks = markdown::blocks(&read.body);
    tasks.retain(|block| block.kind == BlockKind::Unticked);
    let first = text::excerpt(&tasks.first().filter(|_| read.state == "OPEN")?.text, 80);
    Some(format!(
        "{} has {}, such as \"{first}\"",
        issue.show(),
        text::count(tasks.len(), "unticked task")
    ))
}
