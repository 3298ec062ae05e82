use insta::assert_snapshot;
use tenter_testkit::Answer;

use super::*;

fn commit(project: &Sandbox) -> Answer {
    project.hook("auto-simplify").bash("git add -A && git commit -m Work")
}

#[test]
fn only_what_is_being_committed_is_reviewed() {
    let project = project("").file("a.rs", code("staged", 50)).file("b.rs", code("untracked", 49));
    project.sh("git add a.rs; echo 'unstaged();' >> a.rs");
    let hook = project.hook("auto-simplify");
    for command in [
        "git status",
        "echo git commit",
        "git commit --dry-run",
        "git add b.rs && git commit -m x b.rs",
    ] {
        hook.bash(command).assert_silent();
    }
    assert_eq!(calls(&project), 0);
    hook.bash("cd / && git -C ~/project commit -m Work").assert_silent();
    let input = project.read("~/input");
    assert!(input.contains("+++ b/a.rs") && input.contains("+staged(49);"));
    assert!(!input.contains("unstaged") && !input.contains("untracked"));
}

#[test]
fn no_secret_env_file_lockfile_or_binary_is_sent() {
    let project = project("");
    add_private_files(&project);
    let hook = project.hook("auto-simplify").env("CLAUDE_CODE_MESSAGING_TOKEN", "hush");
    hook.bash("git add -A && git commit -m Work").assert_silent();
    assert!(!project.read("~/env").contains("hush"));
    assert_nothing_private_was_sent(&project);
}

#[test]
fn a_p1_blocks_and_the_same_diff_then_asks_without_a_second_review() {
    let project = project("").file("a.rs", code("a", 50));
    answer(&project, "[P3] a.rs:9 could be a loop\n- [P1] a.rs:2 overflows at 255");
    assert_snapshot!(commit(&project), @r"
    block [auto-simplify] A review of this commit found 1 thing to fix first:
    [P1] a.rs:2 overflows at 255
    [P3] a.rs:9 could be a loop
    Check each [P1] against the code, fix those that hold and commit again. If none holds, say why and send the same commit again, which leaves it to the user.
    ");
    assert!(commit(&project).assert_says("overflows").asks());
    let alone = project.hook("auto-simplify").headless().bash("git add -A && git commit -m Work");
    assert_eq!((alone.assert_says("notice").code, calls(&project)), (0, 1));
}

#[test]
fn blocks_in_a_row_end_in_an_ask_and_the_next_commit_starts_afresh() {
    let project = project("");
    answer(&project, "[P1] a.rs:2 wrong");
    let attempt = |name| {
        project.write("a.rs", code(name, 50));
        commit(&project)
    };
    assert!(attempt("a").blocks() && attempt("b").blocks() && attempt("c").asks());
    project.sh("git add -A; git commit -qm Work");
    assert!(attempt("d").blocks());
}

#[test]
fn lesser_findings_reach_the_model() {
    let project = project("").file("a.rs", code("a", 50));
    answer(&project, "I found no [P1] issues.\n[P2] a.rs:3 leaks a handle");
    assert_eq!(
        commit(&project).assert_says("note ").assert_says("[P2] a.rs:3 leaks a handle").code,
        0
    );
}

#[test]
fn a_reviewer_that_hangs_crashes_or_talks_nonsense_never_blocks() {
    for (script, timeout, cause) in [
        ("echo '[P1] a.rs:1 bad'; sleep 600", 1, "did not finish in time"),
        ("echo '[P1] a.rs:1 bad'; kill -KILL $$", 150, "failed"),
        ("echo Log in first. >&2; exit 1", 150, "Log in first"),
        ("echo There are no [P1] issues.", 150, "neither findings nor CLEAN"),
        ("cat ~/input; printf '\\377\\0'", 150, "neither findings nor CLEAN"),
        ("true", 150, "gave no answer"),
    ] {
        let project =
            project(&format!("auto-simplify.timeout = {timeout}")).file("a.rs", code("a", 50));
        project.write("~/answer", script);
        assert_eq!(commit(&project).assert_says("notice").assert_says(cause).code, 0);
        answer(&project, "[P1] a.rs:1 a failure is not cached");
        assert!(timeout == 1 || commit(&project).blocks());
    }
}

#[test]
fn a_missing_reviewer_or_a_huge_commit_gives_a_notice_and_a_project_cannot_name_the_program() {
    let project = project("").file("a.rs", code("a", 3001));
    commit(&project).assert_says("notice").assert_says("3001 changed lines are over `max_lines`");
    project.write("a.rs", code("a", 50));
    project.sh("mkdir .claude; mv ~/.claude/tenter.toml .claude; echo \"reviewer.env.PATH = '/nowhere'\" > ~/.claude/tenter.toml");
    assert_eq!(
        (commit(&project).assert_says("`codex` was not found").code, calls(&project)),
        (0, 0)
    );
}

#[test]
fn in_the_reviewer_s_own_session_no_review_starts_and_the_safety_guards_still_block() {
    let project = project("").file("a.rs", code("a", 50)).file("Cargo.lock", "");
    commit(&project).assert_silent();
    let env = project.read("~/env");
    let skipped = env.lines().find_map(|it| it.strip_prefix("TENTER_SKIP=")).unwrap();
    let inside = |hook| project.hook(hook).env("TENTER_SKIP", skipped);
    project.write("a.rs", code("b", 50));
    inside("auto-simplify").bash("git add -A && git commit -m Work").assert_silent();
    assert_eq!(calls(&project), 1);
    assert!(inside("protect-paths").bash("echo x >Cargo.lock").stops());
}
