use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::{Answer, Program, Sandbox};

fn project() -> Sandbox {
    Sandbox::new().file("a.rs", "a").file("b.rs", "b").file(".gitignore", "out/").committed()
}

fn edit(hook: &Program, file: &str) -> Answer {
    hook.call("Write", json!({"file_path": file, "content": "x"}))
}

#[test]
fn the_first_file_is_free_however_it_is_spelt_and_the_second_is_not() {
    let project = project();
    project.sh("ln -s a.rs link.rs; mkdir src; ln -s project ~/alias");
    let hook = project.hook("worktree-gate");
    for file in [
        "out/log",
        ".git/info/exclude",
        "a.rs",
        "src/../a.rs",
        "link.rs",
        "../alias/a.rs",
        "../notes",
    ] {
        edit(&hook, file).assert_silent();
    }
    assert_snapshot!(edit(&hook, "b.rs"), @"block [worktree-gate] b.rs is in the main checkout at ~/project, where this session has already edited a.rs. Larger work belongs in a worktree: use `EnterWorktree` or `git worktree add`, carry the first change over, and make this edit there.");
    assert!(edit(&hook, "new/folder/c.rs").blocks());
    edit(&hook, "a.rs").assert_silent();
    edit(&hook, "out/other").assert_silent();
    edit(&hook.clone().headless(), "b.rs").assert_silent();
    edit(&hook.session("other"), "b.rs").assert_silent();
}

#[test]
fn of_parallel_edits_one_takes_the_free_slot() {
    let project = project().file(".claude/tenter.toml", "[worktree-gate]\nmax_blocks = 99");
    let hook = &project.hook("worktree-gate");
    let passed = std::thread::scope(|scope| {
        let edits: Vec<_> =
            (0..12).map(|n| scope.spawn(move || edit(hook, &format!("{n}.rs")))).collect();
        edits.into_iter().map(|edit| edit.join().unwrap()).filter(|answer| !answer.blocks()).count()
    });
    assert_eq!(passed, 1);
}

#[test]
fn a_submodule_is_no_linked_worktree_unless_it_is_in_one() {
    let project = project();
    project.sh("git clone -q . ~/dep; git config --global protocol.file.allow always
        git submodule -q add ~/dep dep; git commit -qm Dep
        git worktree add -q ~/linked; git -C ~/linked submodule -q update --init");
    let hook = project.hook("worktree-gate");
    for (folder, is_gated) in [("dep", true), ("../linked", false), ("../linked/dep", false)] {
        edit(&hook, &format!("{folder}/a.rs")).assert_silent();
        assert_eq!(edit(&hook, &format!("{folder}/b.rs")).blocks(), is_gated, "{folder}");
    }
}

#[test]
fn it_is_silent_where_a_worktree_is_no_answer() {
    let exclude = |repo| {
        format!(
            "mkdir .claude; echo \"worktree-gate.exclude_repos = ['{repo}']\" > .claude/tenter.toml"
        )
    };
    for (setup, is_gated) in [
        ("rm -rf .git; git init -q".into(), false),
        ("git rev-parse HEAD > .git/MERGE_HEAD".into(), false),
        ("mkdir .git/rebase-merge".into(), false),
        (exclude("project"), false),
        (exclude("~/pro*/"), false),
        (exclude("pro"), true),
    ] {
        let project = project();
        project.sh(&setup);
        let hook = project.hook("worktree-gate");
        edit(&hook, "a.rs").assert_silent();
        assert_eq!(edit(&hook, "b.rs").blocks(), is_gated, "{setup}");
    }
    let project = project();
    project.sh("git clone -q . ~/.claude");
    for file in ["../.claude/plans/a.md", "../.claude/plans/b.md"] {
        edit(&project.hook("worktree-gate"), file).assert_silent();
    }
}

#[test]
fn after_its_blocks_it_asks_until_an_edit_has_landed() {
    let project = project();
    let hook = project.hook("worktree-gate");
    edit(&hook, "a.rs").assert_silent();
    assert_eq!([(); 3].map(|()| edit(&hook, "b.rs").blocks()), [true; 3]);
    assert!(edit(&hook, "b.rs").asks() && edit(&hook, "c.rs").asks());
    project.write("b.rs", "allowed");
    edit(&hook, "d.rs").assert_silent();
}

#[test]
fn with_nobody_to_ask_it_gives_way_with_a_notice() {
    let project =
        project().file(".claude/tenter.toml", "[worktree-gate]\nfree_files = 0\nmax_blocks = 1");
    let call = json!({"tool_name": "Edit", "tool_input": {"file_path": "a.rs"}, "permission_mode": "dontAsk"});
    let edit = || project.hook("worktree-gate").event("PreToolUse", call.clone());
    assert!(edit().blocks());
    assert_eq!(edit().assert_says("notice").code, 0);
    edit().assert_silent();
}

#[test]
fn a_fix_brings_its_tests_along() {
    let project = project();
    let hook = project.hook("worktree-gate");
    for file in ["tests/a.rs", "a.rs", "a.test.ts", "tests/data/a.json"] {
        edit(&hook, file).assert_silent();
    }
    assert!(edit(&hook, "latest.rs").assert_says("already edited a.rs.").blocks());
    project.write(".claude/tenter.toml", "worktree-gate.free_files = 0");
    assert!(edit(&hook, "tests/a.rs").blocks());
}
