use std::collections::BTreeMap;
use std::thread;

use jiff::Timestamp;
use tenter::prelude::*;
use tenter::text;

use super::ask::Inquiry;
use super::github::{self, GitHub, Remark, Thread, User};
use super::reader::{Action, PrCall, pr_calls};
use super::rounds::{self, Finding, Key};

hook! {
    /// Saves a reviewer from repeating findings that nobody answered.
    ///
    /// Before the model comments on your own pull request, changes its body or asks for another
    /// review, each finding of a review that requests changes needs an answer. Findings are the
    /// review's labelled items (`H1`, `M2`, `P1`, `High #1`) and its unresolved threads. An answer
    /// is a reply in the thread, or the label or file followed by a status: fixed, declined with a
    /// reason, or deferred to an issue. It may be in the outgoing text, in your comments since the
    /// review, or in `.claude/evidence/review-responses/pr-N.md`.
    name: "pr-prior-round-gate",
    on: &[PreToolUse.of("Bash")],
    settings: &[Settings::TABLE],
    partners: &["pr-gate-ack-promote"],
    tools: &["gh"],
    example: r#"{"tool_input":{"command":"gh pr comment --body 'Ready again.'"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "pr-prior-round-gate" {
        /// Findings of low priority (`L1`, `[P3]`) need an answer too.
        #[project(Sets)]
        require_low: bool = false,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let (mut inquiry, deadline) = (Inquiry::new(ctx, &HOOK), github::deadline());
    let mut calls = pr_calls(ctx);
    calls.retain(speaks_to_reviewers);
    // An answer may be in one command of the line, and the request for a review in the next.
    let said: Vec<_> = calls.iter().map(|pr| (pr.name(), inquiry.body(pr))).collect();
    calls.dedup_by_key(|pr| pr.name());
    for pr in &calls {
        let own = said.iter().filter(|(name, _)| *name == pr.name());
        let outgoing: Vec<_> = own.filter_map(|(_, body)| body.as_deref()).collect();
        examine(ctx, &GitHub { pr, deadline }, &outgoing, &mut inquiry);
    }
    inquiry.verdict("Give each its label or file and then a status: fixed, declined with a reason, or deferred to an issue.")
}

fn speaks_to_reviewers(pr: &PrCall) -> bool {
    match pr.action {
        Action::Comment => !pr.flags.has("--delete-last"),
        Action::Review => pr.flags.has("-c --comment"),
        Action::Edit => pr.flags.has("-b --body -F --body-file --add-reviewer"),
        Action::Create | Action::Merge => false,
    }
}

fn examine(ctx: &Context, github: &GitHub, outgoing: &[&str], inquiry: &mut Inquiry) -> Option<()> {
    let pr = inquiry.read("the pull request on GitHub", github.pull_request())?;
    let api = github.api();
    let reviews = inquiry.read("the reviews on GitHub", api.remarks(&pr, "pulls", "reviews"))?;
    let standing = standing(&reviews);
    standing.first()?;
    let (me, comments, threads) = thread::scope(|scope| {
        let me = scope.spawn(|| api.viewer(&pr));
        let comments = scope.spawn(|| api.remarks(&pr, "issues", "comments"));
        let threads = api.threads(&pr);
        Some((me.join().ok()?, comments.join().ok()?, threads))
    })?;
    let me = inquiry.read("who you are on GitHub", me)?;
    pr.author.as_ref().filter(|author| **author == me)?;
    let comments = inquiry.read("the comments on GitHub", comments);
    let threads = inquiry.read("the review threads on GitHub", threads);

    let root = github.pr.local.as_ref().map_or(ctx.dirs.project(), |repo| &repo.root);
    let file = root.join(format!(".claude/evidence/review-responses/pr-{}.md", pr.number));
    let written = file
        .metadata()
        .and_then(|it| it.modified())
        .ok()
        .and_then(|it| Timestamp::try_from(it).ok());
    for (reviewer, review) in standing {
        let mine =
            comments.iter().flatten().chain(&reviews).filter(|it| it.user.as_ref() == Some(&me));
        let replies: Vec<_> = mine.filter(|it| it.time > review.time).collect();
        let own: Vec<_> =
            threads.iter().flatten().filter(|it| it.review == Some(review.id)).collect();
        let mut findings = rounds::labelled(review.body.as_deref().unwrap_or_default());
        if findings.is_empty() && own.is_empty() && replies.is_empty() {
            let heading = format!(
                "{reviewer} requested changes on #{}, in a review that lists no findings:",
                pr.number
            );
            let said = text::excerpt(review.body.as_deref().unwrap_or_default(), 200);
            let finding = format!("Check by hand that this is dealt with: \"{said}\"");
            inquiry.raise(&github.pr.subject(&review.id.to_string()), &heading, &[finding], 1);
        }
        findings.extend(own.into_iter().filter_map(|thread| open_finding(thread, &me)));
        findings.retain(|it| !it.is_low || ctx.settings::<Settings>().require_low);
        // A file from an earlier round answers other findings, which had the same labels.
        let kept = github.pr.file(&file).filter(|_| written.is_none() || written > review.time);
        let answers =
            replies.iter().filter_map(|it| it.body.as_deref()).chain(outgoing.iter().copied());
        for answer in answers.chain(kept.as_ref().map(|it| &*it.text)) {
            rounds::remove_answered(&mut findings, answer);
        }
        let count = text::count(findings.len(), "finding");
        let heading = format!("{reviewer}'s review of #{} has {count} with no answer:", pr.number);
        let findings: Vec<_> = findings.into_iter().map(|it| it.summary).collect();
        inquiry.raise(&github.pr.subject(&pr.head_ref_oid), &heading, &findings, 5);
    }
    Some(())
}

/// Each reviewer's last word, where that requests changes. As on GitHub, a comment withdraws nothing.
fn standing(reviews: &[Remark]) -> Vec<(&str, &Remark)> {
    let verdicts = reviews.iter().filter(|it| !matches!(&*it.state, "COMMENTED" | "PENDING"));
    let last: BTreeMap<_, _> =
        verdicts.map(|it| (it.user.as_ref().map_or("ghost", |it| &it.login), it)).collect();
    last.into_iter().filter(|(_, review)| review.state == "CHANGES_REQUESTED").collect()
}

fn open_finding(thread: &Thread, me: &User) -> Option<Finding> {
    (!thread.is_resolved && !thread.repliers.contains(&me.login)).then(|| Finding {
        key: Key::File(thread.path.clone()),
        summary: text::excerpt(&format!("{}: {}", thread.path, thread.opening), 120),
        is_low: false,
    })
}
