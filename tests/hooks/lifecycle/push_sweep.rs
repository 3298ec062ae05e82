use super::*;

fn with_remote() -> Sandbox {
    let sandbox = Sandbox::new().file("src/a", "").committed();
    sandbox.sh(
        "git init -q --bare ~/remote; git remote add origin ~/remote; git push -qu origin main",
    );
    // Whatever reached for the remote would now fail.
    sandbox.sh("mv ~/remote ~/away");
    sandbox
}

#[test]
fn each_head_is_raised_once_for_the_whole_repository() {
    let sandbox = with_remote();
    sandbox.hook("push-sweep").stop("").assert_silent();
    let sandbox = sandbox.committed().committed();
    let sweep = sandbox.hook("push-sweep");
    sweep.clone().headless().stop("").assert_silent();
    assert_eq!(
        sweep.stop("").to_string(),
        "notice [push-sweep] Only on this machine, in project: 2 commits on main.\n"
    );
    sweep.clone().dir("src").session("other").stop("").assert_silent();
    sandbox
        .sh("git checkout -qb topic origin/main --no-track; git commit -q --allow-empty -m Topic");
    sweep.stop("").assert_says("1 commit on topic");

    sandbox.sh("touch -t 202001010000 ~/.local/state/tenter/push-sweep/*");
    sandbox.write(SETTINGS, "[push-sweep]\nall_branches = true");
    sweep.stop("").assert_says("1 commit on topic, 2 commits on main");
}

#[test]
fn it_is_silent_where_a_push_is_not_the_next_step() {
    Sandbox::new().hook("push-sweep").stop("").assert_silent();
    for script in [
        "git remote remove origin",
        "git checkout -q --detach",
        "mv ~/away ~/remote; git remote set-branches origin main; git checkout -qb topic; git push -qu origin topic",
        "mkdir .git/rebase-merge",
        "git update-ref -d refs/remotes/origin/main",
        "git update-ref refs/remotes/origin/other HEAD",
        "mkdir ~/.claude; printf '[push-sweep]\\nallow = [\"project\"]' > ~/.claude/tenter.toml",
        "mkdir ~/.claude; printf '[push-sweep]\\nallow = [\"~/pro*\"]' > ~/.claude/tenter.toml",
    ] {
        let sandbox = with_remote().committed();
        sandbox.sh(script);
        assert_eq!(sandbox.hook("push-sweep").stop("").to_string(), "exit 0\n", "{script}");
    }
}
