use insta::assert_snapshot;
use serde_json::{Value, json};
use tenter_testkit::Sandbox;

use super::clone;
use super::github::{GitHub, Mood};

/// Its id is also the day on which it was made.
fn review(id: u64, user: &str, state: &str, body: &str) -> Value {
    json!({"id": id, "user": {"login": user}, "state": state, "body": body, "submitted_at": format!("2024-01-{id:02}T00:00:00Z")})
}

fn comment(day: u64, user: &str, body: &str) -> Value {
    json!({"id": day, "user": {"login": user}, "body": body, "created_at": format!("2024-01-{day:02}T00:00:00Z")})
}

fn thread(review: u64, path: &str, is_resolved: bool, authors: &[&str]) -> Value {
    let comment = |login| json!({"body": "Why?", "author": {"login": login}, "pullRequestReview": {"fullDatabaseId": review.to_string()}});
    json!({"isResolved": is_resolved, "path": path, "comments": {"nodes": authors.iter().map(comment).collect::<Vec<_>>()}})
}

const CHANGES: &str = "CHANGES_REQUESTED";

#[test]
fn the_latest_round_is_read_from_every_page_and_each_answer_counts() {
    let project = clone(Sandbox::new());
    let Some(github) = GitHub::start(&project) else { return };
    github.world().reviews = vec![
        review(1, "ann", CHANGES, "H7: an earlier round"),
        review(2, "bob", "DISMISSED", "H8: dismissed"),
        review(3, "cy", CHANGES, "H9: since approved"),
        review(4, "cy", "APPROVED", ""),
        review(
            5,
            "ann",
            CHANGES,
            "H1: race\nH10: leak\nMedium #2: name\nM3: a\nM4: b\nM5: c\nL1: nit",
        ),
        review(6, "ann", "COMMENTED", ""),
    ];
    github.world().comments = vec![
        comment(2, "me", "H1 fixed"),
        comment(7, "bob", "H1 fixed"),
        comment(8, "me", "H10 fixed"),
    ];
    github.world().threads = vec![
        thread(1, "old.py", false, &["ann"]),
        thread(5, "done.py", true, &["ann"]),
        thread(5, "talked.py", false, &["ann", "me"]),
        thread(5, "src/db.py", false, &["ann", "bob"]),
    ];
    let gate = project.hook("pr-prior-round-gate");
    assert_snapshot!(gate.bash("gh pr edit --add-reviewer ann"), @r"
    ask [pr-prior-round-gate] ann's review of #7 has 6 findings with no answer:
    - H1: race
    - Medium #2: name
    - M3: a
    - M4: b
    - M5: c
    - and 1 more
    Give each its label or file and then a status: fixed, declined with a reason, or deferred to an issue. Or approve, to go ahead as it is.
    ");
    let file = ".claude/evidence/review-responses/pr-7.md";
    project
        .write(file, "M2 done\nM3 done\nM4: deferred to #9\nM5: declined, the caller checks it\n");
    gate.bash("gh pr review 7 -c -b 'High #1 fixed'")
        .assert_says("1 finding")
        .assert_says("src/db.py: Why?");
    let answer = "gh pr comment https://github.com/acme/app/pull/7 -b 'H1 fixed. db.py: fixed'";
    gate.bash(answer).assert_silent();
    project.write(".claude/tenter.toml", "[pr-prior-round-gate]\nrequire_low = true\n");
    project.sh(&format!("touch -t 202301010000 {file}"));
    gate.bash(answer).assert_says("L1: nit").assert_says("M3: a");
    github.world().author = Some("someone");
    gate.bash(answer).assert_silent();
}

#[test]
fn a_review_that_lists_nothing_asks_until_it_has_a_reply() {
    let project = clone(Sandbox::new());
    let Some(github) = GitHub::start(&project) else { return };
    let gate = project.hook("pr-prior-round-gate");
    gate.bash("gh pr review 7 --approve; gh pr edit 7 --add-label x; gh pr view 7").assert_silent();
    assert_eq!(github.world().requests, [""; 0]);
    gate.bash("gh pr comment 7 -b Ready").assert_silent();
    github.world().reviews = vec![review(1, "ann", CHANGES, "Please rethink this.")];
    assert!(gate.bash("gh pr comment 7 -b Ready").assert_says("Check by hand").asks());
    github.world().comments = vec![comment(2, "me", "Rethought.")];
    gate.bash("gh pr comment 7 -b Ready").assert_silent();
}

#[test]
fn whatever_github_does_not_tell_is_named() {
    let project = clone(Sandbox::new());
    let Some(github) = GitHub::start(&project) else { return };
    let gate = project.hook("pr-prior-round-gate");
    let notices = |gate: &tenter_testkit::Program, cause| {
        let answer = gate.bash("gh pr comment 7 -b Ready");
        assert!(
            !answer
                .assert_says("Not checked: the pull request on GitHub")
                .assert_says(cause)
                .stops()
        );
    };
    github.world().mood = Mood::RateLimited;
    notices(&gate, "API rate limit exceeded");
    github.world().mood = Mood::Silent;
    notices(&gate, "did not finish in time");
    project.write("~/.config/gh/hosts.yml", "");
    notices(&gate, "gh auth login");
    notices(&gate.clone().env("PATH", "/nowhere"), "`gh` was not found");
}
