use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::{Answer, Sandbox};

const COMMIT: &str = "git commit -q --allow-empty -m \"Work $(git rev-list --all --count)\"";

/// On a branch that has one commit from before the session.
fn project() -> Sandbox {
    let project = Sandbox::new();
    project.sh(&format!(
        "export GIT_COMMITTER_DATE=2001-01-01T00:00:00; git init -q; {COMMIT}
        git init -q --bare ~/remote; git remote add origin ~/remote; git push -qu origin main
        git switch -qc topic; {COMMIT}"
    ));
    project.transcript().row(
        json!({"type": "user", "timestamp": "2002-01-01T00:00:00Z", "message": {"content": "Go."}}),
    );
    project
}

fn run(project: &Sandbox, command: &str) {
    project.sh(command);
    project.transcript().call("m", "c", "Bash", json!({"command": command}));
}

fn stop(project: &Sandbox) -> Answer {
    project.transcript().prompt("Go on.");
    project.hook("push-gate").stop("Done.")
}

#[test]
fn unpushed_commits_block_once_for_each_head() {
    let project = project();
    run(&project, "echo git commit");
    project.sh(COMMIT);
    stop(&project).assert_silent();
    run(&project, &format!("{COMMIT}; git push -q nowhere || true"));
    project.hook("push-gate").headless().stop("Done.").assert_silent();
    project.hook("push-gate").stop_again("Done.").assert_silent();
    assert_snapshot!(stop(&project), @r"
    exit 2
    [push-gate] This session's commits are not on any remote:
    - ~/project: 2 commits on topic. Use `git push -u origin topic`.
    Push them, or say in one line why they stay local (for one, that the user did not ask for a push).
    ");
    stop(&project).assert_silent();
    run(&project, COMMIT);
    stop(&project).assert_says("3 commits");
    assert_eq!(project.sh("git -C ~/remote branch"), "* main\n");
    run(&project, &format!("{COMMIT}; git push -q origin HEAD:review"));
    stop(&project).assert_silent();
}

#[test]
fn commits_are_found_in_other_folders_on_branches_since_left_and_from_subagents() {
    let project = project();
    project.sh("for name in a b c; do git clone -q ~/remote ~/$name; git -C ~/$name switch -qc $name; done");
    run(&project, "cd ~/a && git commit -qm A --allow-empty && git switch -q main");
    run(&project, "git -C ../b commit -qm B --allow-empty");
    project.sh(&format!("cd ~/c; {COMMIT}"));
    let call =
        json!({"type": "tool_use", "id": "s", "name": "Bash", "input": {"command": "git commit"}});
    let row =
        json!({"type": "assistant", "cwd": project.path("~/c"), "message": {"content": [call]}});
    project.write("~/transcript/subagents/agent-1.jsonl", format!("{row}\n"));
    stop(&project)
        .assert_says("~/a: 1 commit on a.")
        .assert_says("~/b: 1 commit on b.")
        .assert_says("~/c: 1 commit on c.");
}

#[test]
fn a_branch_since_left_is_found_where_refs_are_in_a_table() {
    let project = project();
    // Before 2.45 git has no such format, and this is an ordinary clone.
    project
        .sh("GIT_DEFAULT_REF_FORMAT=reftable git clone -q ~/remote ~/a; git -C ~/a switch -qc a");
    run(&project, "cd ~/a && git commit -qm A --allow-empty && git switch -q main");
    stop(&project).assert_says("~/a: 1 commit on a.");
}

#[test]
fn the_advice_is_never_to_force_or_to_push_to_the_base() {
    for (setup, advice) in [
        ("git switch -q main".into(), "on main. That is the base branch: put them on a new branch"),
        ("git switch -q --detach".into(), "on a detached HEAD. Put them on a new branch"),
        ("git branch -qu origin/main".into(), "Use `git push -u origin topic`."),
        (
            format!("{COMMIT}; git push -qu origin topic; git reset -q HEAD~"),
            "diverged from origin/topic (1 ahead, 1 behind). Merge",
        ),
    ] {
        let project = project();
        project.sh(&setup);
        run(&project, COMMIT);
        let answer = stop(&project);
        answer.assert_says(advice);
        assert!(!answer.stderr.contains("force") && !answer.stderr.contains("origin main"));
    }
}

#[test]
fn it_is_silent_where_there_is_nowhere_to_push() {
    for setup in [
        "git remote remove origin",
        "git push -qu origin topic; git push -q origin :topic",
        "mkdir .claude; echo 'push-gate.allow = [\"project\"]' > .claude/tenter.toml",
    ] {
        let project = project();
        project.sh(setup);
        run(&project, COMMIT);
        stop(&project).assert_silent();
    }
}

#[test]
fn it_never_fetches_and_allow_takes_a_glob_of_paths() {
    for (glob, blocks) in [("~/pro*", false), ("~/work/*", true)] {
        let project =
            project().file("~/.claude/tenter.toml", format!("push-gate.allow = ['{glob}']"));
        project.sh("git -C ~/remote branch theirs main");
        run(&project, COMMIT);
        assert_eq!(stop(&project).blocks(), blocks, "{glob}");
        assert_eq!(project.sh("git branch -r; test ! -e .git/FETCH_HEAD"), "  origin/main\n");
    }
}
