use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::{Answer, ClientProcess, Program, Sandbox};

fn project() -> Sandbox {
    let project = Sandbox::new().file("a.rs", "a").committed();
    project.sh("git worktree add -q -b topic ~/linked");
    project
}

fn edit(hook: &Program, file: &str) -> Answer {
    hook.call("Write", json!({"file_path": file, "content": "x"}))
}

#[test]
fn the_first_edit_in_a_checkout_and_a_new_branch_get_a_note() {
    let project = project().file("b.rs", "b");
    let hook = project.hook("branch-guard");
    for command in ["ls", "git status > /dev/null", "echo x > ~/notes", "git push"] {
        hook.bash(command).assert_silent();
    }
    assert_snapshot!(edit(&hook, "not/yet/c.rs"), @"note [branch-guard] This edit lands on branch main, in the main checkout at ~/project, which has 1 uncommitted file.");
    edit(&hook, "a.rs").assert_silent();
    hook.bash("sed -i s/a/b/ ~/linked/a.rs")
        .assert_says("branch topic, in a linked worktree at ~/linked");
    project.sh("git checkout -q --detach");
    edit(&hook, "a.rs")
        .assert_says(&format!("detached commit {:.7},", project.sh("git rev-parse HEAD")));
}

#[test]
fn a_peer_that_reads_is_named_and_one_that_edits_collides_once() {
    let (project, client) = (project(), ClientProcess::start());
    let hook = project.hook("branch-guard");
    let peer = hook.clone().session("peer").client(&client);
    edit(&hook, "a.rs");
    project.transcript_of("peer").title("billing");
    peer.bash("ls").assert_silent();
    let joined = edit(&hook, "a.rs");
    joined.assert_says("Other live sessions: \"billing\" on branch main in this checkout.");
    assert!(!joined.to_string().contains("Collision"));

    peer.bash("echo x >> a.rs");
    assert_snapshot!(edit(&hook, "a.rs"), @r#"
    note [branch-guard] Collision: session "billing" has also edited ~/project in the last 30 minutes. Leave that session's work alone, and ask the user if yours overlaps it.
    notice [branch-guard] Collision: session "billing" has also edited ~/project in the last 30 minutes.
    "#);
    edit(&hook, "a.rs").assert_silent();
}

#[test]
fn a_peer_that_is_dead_idle_or_elsewhere_is_no_collision() {
    let project = project().file(".claude/tenter.toml", "branch-guard.on_collision = 'block'");
    let hook = project.hook("branch-guard");
    let [dead, reused, idle, far, near] = [(); 5].map(|()| ClientProcess::start());
    let state = "cd ~/.local/state/tenter";
    edit(&hook.clone().session("reused").client(&reused), "a.rs");
    project.sh(&format!(r#"{state}; sed -i -E 's/"started":"[0-9]+-([^T"]*)"/"started":"1-\1"/' clients/*.json sessions/*/entry.json"#));
    edit(&hook.clone().session("idle").client(&idle), "a.rs");
    project.sh(&format!(
        r#"{state}; sed -i -E 's/"2[0-9]{{3}}(-..-..T)/"2001\1/g' sessions/idle/*.json"#
    ));
    edit(&hook.clone().session("dead").client(&dead), "a.rs");
    drop(dead);
    edit(&hook.clone().session("far").client(&far).dir("~/linked"), "a.rs");
    let answer = edit(&hook, "a.rs");
    assert!(!answer.blocks(), "{answer}");
    answer.assert_says(
        "sessions: idle on branch main in this checkout; far on branch topic in ~/linked.",
    );

    edit(&hook.clone().session("near").client(&near).dir("~/linked"), "../project/a.rs");
    assert!(edit(&hook, "a.rs").assert_says("session near").blocks());
    edit(&hook, "a.rs").assert_silent();
}

#[test]
fn a_push_collides_by_its_destination() {
    let (project, client) = (project(), ClientProcess::start());
    let hook = project.hook("branch-guard");
    hook.clone().session("peer").client(&client).dir("~/linked").bash("ls").assert_silent();
    for command in [
        "git push",
        "git push origin topic:other",
        "git push -n origin topic",
        "echo git push origin topic",
    ] {
        hook.bash(command).assert_silent();
    }
    hook.bash("git push origin HEAD:refs/heads/topic")
        .assert_says("notice")
        .assert_says("pushes to topic, which session peer has checked out in ~/linked");
    hook.bash("git push origin topic").assert_silent();
    hook.session("third").bash("cd / && git -C ~/project push --all").assert_says("Collision");
}
