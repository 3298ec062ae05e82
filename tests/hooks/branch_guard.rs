use insta::assert_snapshot;
use tenter_testkit::{ClientProcess, Sandbox};

fn project() -> Sandbox {
    let project = Sandbox::new().file("a.rs", "a").committed();
    project.sh("git worktree add -q -b topic ~/linked");
    project
}

#[test]
fn the_first_edit_in_a_checkout_and_a_new_branch_get_a_note() {
    let project = project().file("b.rs", "b");
    let hook = project.hook("branch-guard");
    for command in ["ls", "git status > /dev/null", "echo x > ~/notes", "git push"] {
        hook.bash(command).assert_silent();
    }
    assert_snapshot!(hook.write("not/yet/c.rs", "x"), @"note [branch-guard] This edit lands on branch main, in the main checkout at ~/project, which has 1 uncommitted file.");
    hook.write("a.rs", "x").assert_silent();
    hook.bash("sed -i s/a/b/ ~/linked/a.rs")
        .assert_says("branch topic, in a linked worktree at ~/linked");
    project.sh("git checkout -q --detach");
    hook.write("a.rs", "x")
        .assert_says(&format!("detached commit {:.7},", project.sh("git rev-parse HEAD")));
}

#[test]
fn a_peer_that_reads_is_named_and_one_that_edits_collides_once() {
    let (project, client) = (project(), ClientProcess::start());
    let hook = project.hook("branch-guard");
    let peer = hook.clone().session("peer").client(&client);
    hook.write("a.rs", "x");
    project.transcript_of("peer").title("billing");
    peer.bash("ls").assert_silent();
    let joined = hook.write("a.rs", "x");
    joined.assert_says("Other live sessions: \"billing\" on branch main in this checkout.");
    assert!(!joined.to_string().contains("Collision"));

    peer.bash("echo x >> a.rs");
    assert_snapshot!(hook.write("a.rs", "x"), @r#"
    note [branch-guard] Collision: session "billing" has also edited ~/project in the last 30 minutes. Leave that session's work alone, and ask the user if yours overlaps it.
    notice [branch-guard] Collision: session "billing" has also edited ~/project in the last 30 minutes.
    "#);
    hook.write("a.rs", "x").assert_silent();
}

#[test]
fn a_peer_that_is_dead_idle_or_elsewhere_is_no_collision() {
    let project = project().file(".claude/tenter.toml", "branch-guard.on_collision = 'block'");
    let hook = project.hook("branch-guard");
    let [dead, reused, idle, far, near] = [(); 5].map(|()| ClientProcess::start());
    let state = "cd ~/.local/state/tenter";
    hook.clone().session("reused").client(&reused).write("a.rs", "x");
    project.sh(&format!(r#"{state}; sed -i -E 's/"started":"[0-9]+-([^T"]*)"/"started":"1-\1"/' clients/*.json sessions/*/entry.jsonl"#));
    hook.clone().session("idle").client(&idle).write("a.rs", "x");
    project.sh(&format!(
        r#"{state}; sed -i -E 's/"2[0-9]{{3}}(-..-..T)/"2001\1/g' sessions/idle/*.jsonl"#
    ));
    hook.clone().session("dead").client(&dead).write("a.rs", "x");
    drop(dead);
    hook.clone().session("far").client(&far).dir("~/linked").write("a.rs", "x");
    let answer = hook.write("a.rs", "x");
    assert!(!answer.blocks(), "{answer}");
    answer.assert_says(
        "sessions: idle on branch main in this checkout; far on branch topic in ~/linked.",
    );

    hook.clone().session("near").client(&near).dir("~/linked").write("../project/a.rs", "x");
    assert!(hook.write("a.rs", "x").assert_says("session near").blocks());
    hook.write("a.rs", "x").assert_silent();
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
