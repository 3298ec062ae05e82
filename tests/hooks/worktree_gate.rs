use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::Sandbox;

fn project() -> Sandbox {
    Sandbox::new().file("a.rs", "a").file("b.rs", "b").file(".gitignore", "out/").committed()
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
        hook.write(file, "x").assert_silent();
    }
    assert_snapshot!(hook.write("b.rs", "x"), @"block [worktree-gate] b.rs is in the main checkout at ~/project, where this session has already edited a.rs. Larger work belongs in a worktree: use `EnterWorktree` or `git worktree add`, carry the first change over, and make this edit there.");
    assert!(hook.write("new/folder/c.rs", "x").blocks());
    hook.write("a.rs", "x").assert_silent();
    hook.write("out/other", "x").assert_silent();
    hook.clone().headless().write("b.rs", "x").assert_silent();
    hook.session("other").write("b.rs", "x").assert_silent();
}

#[test]
fn of_parallel_edits_one_takes_the_free_slot() {
    let project = project().file(".claude/tenter.toml", "[worktree-gate]\nmax_blocks = 99");
    let hook = &project.hook("worktree-gate");
    let passed = std::thread::scope(|scope| {
        let edits: Vec<_> =
            (0..12).map(|n| scope.spawn(move || hook.write(&format!("{n}.rs"), "x"))).collect();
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
        hook.write(&format!("{folder}/a.rs"), "x").assert_silent();
        assert_eq!(hook.write(&format!("{folder}/b.rs"), "x").blocks(), is_gated, "{folder}");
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
        hook.write("a.rs", "x").assert_silent();
        assert_eq!(hook.write("b.rs", "x").blocks(), is_gated, "{setup}");
    }
    let project = project();
    project.sh("git clone -q . ~/.claude");
    for file in ["../.claude/plans/a.md", "../.claude/plans/b.md"] {
        project.hook("worktree-gate").write(file, "x").assert_silent();
    }
}

#[test]
fn after_its_blocks_it_asks_until_an_edit_has_landed() {
    let project = project();
    let hook = project.hook("worktree-gate");
    hook.write("a.rs", "x").assert_silent();
    assert_eq!([(); 3].map(|()| hook.write("b.rs", "x").blocks()), [true; 3]);
    assert!(hook.write("b.rs", "x").asks() && hook.write("c.rs", "x").asks());
    project.write("b.rs", "allowed");
    hook.write("d.rs", "x").assert_silent();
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
        hook.write(file, "x").assert_silent();
    }
    assert!(hook.write("latest.rs", "x").assert_says("already edited a.rs.").blocks());
    project.write(".claude/tenter.toml", "worktree-gate.free_files = 0");
    assert!(hook.write("tests/a.rs", "x").blocks());
}
