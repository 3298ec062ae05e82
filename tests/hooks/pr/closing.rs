use insta::assert_snapshot;
use tenter_testkit::Sandbox;

use super::github::GitHub;
use super::{clone, create};

#[test]
fn a_negated_keyword_blocks_wherever_on_the_line_it_is() {
    let project = clone(Sandbox::new());
    project.write(".claude/tenter.toml", "[pr-closing-keyword-guard]\ncheck_issues = false\n");
    let guard = project.hook("pr-closing-keyword-guard");
    assert_snapshot!(guard.bash("git commit -m Tidy && git commit -m More -m 'This does not fix #4'"), @r#"
    block [pr-closing-keyword-guard] GitHub acts on a closing keyword whatever the sentence around it says:
    - "This does not fix #4" in the commit message closes #4. Write `Refs #4` instead.
    "#);
    for command in [
        "gh pr create -t 'Partly fixes #4' -b Tidy",
        "gh pr view; gh pr edit 7 -b \"Won't close: acme/app#4\"",
        "gh pr merge --squash --subject 'Never resolves #4'",
        "gh pr merge 7 -m -b 'NOT FIXED: #4'",
        "git commit -F - <<E\nTidy\n\nDoes not close https://github.com/acme/app/issues/4\nE",
    ] {
        assert!(guard.bash(command).blocks(), "{command}");
    }
    for command in [
        "git commit -m 'No longer crashes, fixes #4'",
        "git commit -m 'Do not prefix #4'",
        "gh pr create -t A -b 'Closes #12. Refs #123'",
        "gh pr create -t A -b 'Explains why `not fix #4` is bad <!-- do not close #5 -->'",
        "gh pr comment -b 'This does not fix #4'; echo 'not fix #4'",
    ] {
        guard.bash(command).assert_silent();
    }
    guard
        .bash(&create("Closes #12.\n\nRefs #12"))
        .assert_says("ask")
        .assert_says("#12 is closed, but the body says");
    assert!(guard.bash("git commit -m 'Fixes #12' -m 'Part of #12 remains.'").asks());
}

#[test]
fn a_commit_of_the_branch_is_named_and_only_asked_about_once_pushed() {
    let project = clone(Sandbox::new());
    let id = project
        .sh("git commit -q --allow-empty -m 'Does not fix #4'; git rev-parse --short=8 HEAD");
    let guard = project.hook("pr-closing-keyword-guard");
    assert!(guard.bash(&create("Tidy")).assert_says(id.trim()).blocks());
    project.sh("git update-ref refs/remotes/origin/topic HEAD");
    assert!(guard.bash("gh pr create --fill").assert_says("pushed already").asks());
    project.sh("git update-ref refs/remotes/origin/main HEAD");
    guard.bash(&create("Tidy")).assert_silent();
}

#[test]
fn an_open_issue_with_unticked_tasks_is_asked_about_and_a_commit_stays_offline() {
    let project = clone(Sandbox::new());
    let Some(github) = GitHub::start(&project) else { return };
    let tasks = "- [x] Parse\r\n- [ ] Export\r\n";
    github.world().issues =
        vec![(4, "OPEN", tasks, 0), (5, "CLOSED", tasks, 0), (6, "OPEN", "```\n- [ ] a\n```", 0)];
    let guard = project.hook("pr-closing-keyword-guard");
    guard.bash("git commit -m 'Closes #4'").assert_silent();
    guard.bash(&create("Closes https://other.example/a/b/issues/4")).assert_says("not a remote");
    assert_eq!(github.world().requests, [""; 0]);
    guard.bash(&create("Closes #5, closes #6")).assert_silent();
    guard
        .bash(&create("Closes #4"))
        .assert_says("ask")
        .assert_says("#4 has 1 unticked task, such as \"Export\"");
    guard.bash(&create("Closes acme/lib#5")).assert_silent();
    assert!(github.world().requests.last().unwrap().contains("\"lib\""));
}
