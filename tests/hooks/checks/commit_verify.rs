use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::Sandbox;

use super::{Edits, commit_lock, python_project, tool};
use crate::evidence::records;

const COMMIT: &str = "git commit -am Change";

/// A repository whose check counts its runs, and fails while `a.py` says "bad".
fn checked() -> Sandbox {
    let project = Sandbox::new().file("a.py", "old\n").file("b.py", "").file("README.md", "");
    let project = project.file("check", "#!/bin/sh\necho >>~/runs\n! grep bad a.py\n").committed();
    project
        .file(
            "~/.claude/tenter.toml",
            "[pre-commit-verify]\ncommand = ['./check']\nskip_markers = ['[wip]']\n",
        )
        .file("~/runs", "")
}

#[test]
fn a_failure_blocks_twice_and_is_then_the_users_to_accept() {
    let project = checked().file("a.py", "bad\n");
    let hook = project.hook("pre-commit-verify");
    assert_snapshot!(hook.bash(COMMIT), @r"
    block [pre-commit-verify] `./check` fails in ~/project, on main:
    bad
    Fix that, then commit again.
    ");
    assert!(hook.bash("git commit -a --amend --no-edit").blocks());
    assert!(hook.bash(COMMIT).asks());
    assert!(!hook.clone().headless().bash(COMMIT).assert_says("let through").stops());
    project.write("a.py", "good\n");
    hook.bash(COMMIT).assert_silent();
    project.write("a.py", "bad\n");
    assert!(hook.bash("echo '[wip]'; git commit -am Change").blocks());
    assert_eq!(records(&project).len(), 6);
}

#[test]
fn what_cannot_break_anything_or_has_passed_is_not_checked() {
    let project = checked().file("README.md", "More").file("a.py", "bad\n");
    let hook = project.hook("pre-commit-verify");
    for command in [
        "git commit -a --dry-run",
        "git commit README.md -m Docs",
        "git commit --amend -m New",
        "git commit -am '[wip] x'",
    ] {
        hook.bash(command).assert_silent();
    }
    for command in
        ["sed -i s/bad/good/ a.py && git commit -am Fix", "ruff check --fix; git commit -am Fix"]
    {
        hook.bash(command).assert_says("note [pre-commit-verify] Nothing was verified");
    }
    assert_eq!(project.read("~/runs"), "");

    project.sh("echo good >a.py; echo new >b.py");
    hook.bash("git commit a.py -m One").assert_says("differs from the commit in b.py");
    project.sh("git commit -q a.py -m One");
    hook.bash(COMMIT).assert_silent();
    assert_eq!(project.read("~/runs"), "\n");
    project.write("settings.json", "{}");
    hook.bash("git add -A && git commit -m More").assert_silent();
    assert_eq!(project.read("~/runs"), "\n\n");
}

#[test]
fn a_command_that_only_speaks_of_fixing_does_not_spare_the_commit() {
    for earlier in ["echo fix", "grep -n format a.py", "ruff format --diff ."] {
        let project = checked().file("a.py", "bad\n");
        let answer = project.hook("pre-commit-verify").bash(&format!("{earlier}; {COMMIT}"));
        assert!(answer.blocks(), "{earlier}: {answer}");
    }
}

#[test]
fn the_projects_own_tools_run_in_order_and_go_in_the_ledger() {
    let Some(project) = python_project(&["ruff", "pytest"]) else { return };
    let project = project
        .file(".gitignore", ".*cache\n__pycache__\n")
        .file("ruff.toml", "")
        .file("pytest.ini", "")
        .committed();
    project.configure("[pre-commit-verify]\ntests = true\n");
    let commit = || project.checker("pre-commit-verify").bash("git add -A && git commit -m Add");
    project.write("test_a.py", "import os\n");
    assert!(commit().assert_says("`ruff check` fails").assert_says("F401").blocks());
    project.write("test_a.py", "def test_a():\n    pass\n");
    commit().assert_silent();
    let last = records(&project).pop().unwrap();
    assert_eq!((&last["kind"], &last["counts"]["passed"]), (&json!("test"), &json!(1)));
}

#[test]
fn a_ci_local_script_replaces_the_tools_and_a_missing_command_is_a_notice() {
    let Some(_) = tool("npm") else { return };
    let manifest = r#"{"scripts": {"ci:local": "echo broken; exit 1"}}"#;
    let project = Sandbox::new()
        .file("web/package.json", manifest)
        .file("web/a.css", "")
        .committed()
        .file("web/a.css", "a{}");
    let hook = project.hook("pre-commit-verify");
    assert!(
        hook.bash(COMMIT)
            .assert_says("`npm run ci:local` fails in web")
            .assert_says("broken")
            .blocks()
    );
    project.write("~/.claude/tenter.toml", "[pre-commit-verify]\ncommand = ['no-such-tool']\n");
    assert!(!hook.bash(COMMIT).assert_says("`no-such-tool` was not found").stops());
}

#[test]
fn the_formatter_goes_first_where_it_is_installed() {
    let project = checked()
        .file("check", "#!/bin/sh\n! grep -q \"$(printf '\\r')\" a.py\n")
        .committed()
        .file("a.py", "new\r\n");
    let hook = project.hook("pre-commit-verify");
    assert!(hook.bash(COMMIT).blocks());
    let handler = json!({"type": "command", "command": "~/.claude/hooks/precommit-format"});
    project.write(
        "~/.claude/settings.json",
        json!({"hooks": {"PreToolUse": [{"hooks": [handler]}]}}).to_string(),
    );
    assert!(!hook.bash(COMMIT).assert_says("Tidied").stops());
}

#[test]
fn nothing_is_read_while_the_formatter_is_writing() {
    let project = checked().file("a.py", "bad\n");
    let writer = commit_lock(&project);
    writer.lock().unwrap();
    std::thread::scope(|scope| {
        let hook = scope.spawn(|| project.hook("pre-commit-verify").bash(COMMIT));
        std::thread::sleep(std::time::Duration::from_millis(500));
        assert_eq!(project.read("~/runs"), "");
        project.write("a.py", "tidy\n");
        writer.unlock().unwrap();
        assert!(!hook.join().unwrap().stops());
    });
    assert_eq!(project.read("~/runs"), "\n");
}

#[test]
fn each_project_of_the_commit_is_checked_types_first_and_shows_its_last_30_lines() {
    let projects = ["api", "idle", "web"].into_iter();
    let project =
        projects.fold(Sandbox::new(), |it, dir| it.file(format!("{dir}/setup.py"), "")).committed();
    let step = |name, then| {
        format!("{name} = ['sh', '-c', 'echo {name} ${{PWD##*/}} >>~/runs; {then}']\n")
    };
    let steps = step("types", "true")
        + &step("lint", "test ${PWD##*/} = api || ! seq 40")
        + &step("test", "true");
    project.configure(&format!("[checks.python]\n{steps}"));
    project.sh("echo x | tee api/a.py web/a.py; git add -A");
    let answer = project.hook("pre-commit-verify").bash(COMMIT);
    assert!(answer.assert_says("fails in web, on main:\n11\n12\n").blocks());
    assert_eq!(project.read("~/runs"), "types api\nlint api\ntypes web\nlint web\n");
}
