use super::*;

const HELPERS: &str = "add() { echo \"$1();\" > $1.rs; git add $1.rs; git commit -qm $1; }";

/// On `topic`, which left the base after `shared`. The local base is from before that.
fn branched(base: &str) -> Sandbox {
    let project = project("");
    project.sh(&format!("{HELPERS}; git branch -M {base}; git init -q --bare ~/remote; git remote add origin ~/remote
        add shared; git push -qu origin {base}; git switch -qc other; add other
        git switch -qc topic {base}; git branch -qf {base} HEAD~; add topic"));
    project
}

/// The files that the reviewer was shown for a command.
#[track_caller]
fn reviewed(project: &Sandbox, command: &str) -> String {
    project.sh("rm -rf ~/.local/state; : > ~/input");
    project.hook("codex-prepush-review").bash(command).assert_silent();
    let input = project.read("~/input");
    input
        .lines()
        .filter_map(|line| line.strip_prefix("+++ b/")?.strip_suffix(".rs"))
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn the_refspec_and_the_line_decide_what_is_reviewed() {
    let project = branched("main").file("new.rs", "new();\n");
    project.sh("git tag v1");
    for (command, files) in [
        ("git push", "topic"),
        ("git push origin other", "other"),
        ("git push origin +refs/heads/other:review", "other"),
        ("git push origin HEAD:main", "topic"),
        ("git switch other && git push -u origin HEAD", "other"),
        ("git add . && git commit -m New && git push", "new topic"),
        ("git add . && git commit -m New && git push origin other", "other"),
        (
            "git checkout -b fresh && git add . && git commit -m New && git push origin fresh",
            "new topic",
        ),
        ("git push; git add .; git commit -m New", "topic"),
        ("git push --dry-run", ""),
        ("git push origin :topic", ""),
        ("git push -d origin topic", ""),
        ("git push --tags", ""),
        ("git push origin v1", ""),
        ("git push origin origin/main:refs/heads/copy", ""),
        ("echo git push", ""),
    ] {
        assert_eq!(reviewed(&project, command), files, "{command}");
    }
}

#[test]
fn a_push_to_no_remote_is_not_reviewed_but_the_first_to_a_new_one_is() {
    let project = project("");
    project.sh(&format!("{HELPERS}; add first"));
    assert_eq!(reviewed(&project, "git push"), "");
    let first = reviewed(&project, "git remote add origin ~/remote && git push -u origin HEAD");
    assert!(first.contains("first"), "{first}");
}

#[test]
fn a_base_of_any_name_is_found() {
    let project = branched("trunk");
    assert_eq!(reviewed(&project, "git push"), "topic");
    project.sh(&format!(
        "{HELPERS}; git remote set-head origin trunk; git push -q origin topic topic:stacked"
    ));
    assert_eq!(reviewed(&project, "git push"), "");
    project.sh(&format!("{HELPERS}; add more"));
    assert_eq!(reviewed(&project, "git push"), "more topic");
    project.write(".claude/tenter.toml", "codex-prepush-review.base = 'stacked'");
    assert_eq!(reviewed(&project, "git push"), "more");
}

#[test]
fn the_base_itself_is_compared_with_the_remotes_copy_if_there_is_one() {
    let project = branched("main");
    project.sh(&format!("{HELPERS}; git switch -qC main origin/main; add fix"));
    assert_eq!(reviewed(&project, "git push"), "fix");
    project.sh("git update-ref -d refs/remotes/origin/main");
    assert_eq!(reviewed(&project, "git push"), "fix old shared");
}

#[test]
fn a_push_is_gated_like_a_commit_and_sends_nothing_private() {
    let project = branched("main");
    add_private_files(&project);
    project.sh("git add -A; git commit -qm More");
    answer(&project, "[P1] topic.rs:1 never returns");
    let hook = project.hook("codex-prepush-review");
    assert!(hook.bash("git push").assert_says("A review of this push found 1 thing").blocks());
    assert_nothing_private_was_sent(&project);
    assert!(hook.bash("git push").asks());
}
