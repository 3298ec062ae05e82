//! These tests really run their commands, on files of their own making.

use std::fs;
use std::os::unix::ffi::OsStrExt;

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};
use tenter_testkit::Sandbox;

const STORE: &str = "~/.local/state/tenter/undo";

/// Lets the firewall see a command, and runs it as if any question had been answered with yes.
#[track_caller]
fn run(sandbox: &Sandbox, command: &str) {
    let answer = sandbox.hook("firewall").bash(command);
    assert!(!answer.blocks() && answer.code == 0, "{command}: {answer}");
    sandbox.sh(command);
}

fn everything(sandbox: &Sandbox) -> String {
    sandbox.sh(
        "find . -name .git -prune -o -exec ls -dn {} + | awk '{ $2 = $5 = $6 = $7 = $8 = \"\"; print }' | sort
         find . -name .git -prune -o -type f -exec cksum {} + | sort
         git for-each-ref refs/heads refs/tags; git stash list --format='%H %gs'",
    )
}

const WORK: &str = "mkdir src; echo 1 > src/a; echo 1 > src/b; echo 1 > c; git init -q; git add .; git commit -qm One
    git checkout -qb spike; echo 2 > s; git add s; git commit -qm Spike; git tag -am Tag v1; git checkout -q main
    echo 3 > c; git commit -qam Two; echo 4 > c; git stash -q; echo 5 > c; git stash -qm Named
    echo 6 > src/a; echo 7 > 'my notes'; echo 8 > tool; chmod 750 tool; ln -s src/a link
    mkdir -p drafts/empty drafts/deep; echo 9 > drafts/deep/plan; chmod 700 drafts/deep; ln -s nowhere drafts/broken";

fn commands() -> impl Strategy<Value = String> {
    let unsaved = || select(vec!["src/a", "'my notes'", "tool", "drafts/deep/plan"]);
    let others = subsequence(vec!["src", "drafts", "link", "c"], 0..4).prop_map(|it| it.join(" "));
    prop_oneof![
        (unsaved(), others).prop_map(|(file, others)| format!("rm -rf {file} {others}")),
        (select(vec!["echo x >", "cp c", "mv src/b", "truncate -s0", "echo x | tee"]), unsaved()).prop_map(|(how, file)| format!("{how} {file}")),
        select(vec![
            "git checkout -- .", "git restore src", "git reset -q --hard", "git clean -fdq", "find . -name plan -delete",
            "git reset -q --hard && git clean -fdq", "git stash drop -q", "git stash clear", "echo x > link",
            "git tag -d v1 && git branch -D spike && git reflog expire --expire=now --all && git gc -q --prune=now",
            "git checkout -q -f HEAD -- . && git branch -f spike main", "git reset -q --hard HEAD~1",
        ]).prop_map(String::from),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(9), failure_persistence: None, max_shrink_iters: 0, ..Config::default() })]

    #[test]
    fn undo_leaves_everything_as_it_was(command in commands()) {
        let sandbox = Sandbox::new();
        sandbox.sh(WORK);
        let before = everything(&sandbox);
        run(&sandbox, &command);
        prop_assert_ne!(&before, &everything(&sandbox));
        let undone = sandbox.tenter(&["undo"]);
        prop_assert_eq!(before, everything(&sandbox), "{}", undone);
    }
}

#[test]
fn undo_walks_back_and_keeps_what_it_replaces() {
    let sandbox = Sandbox::new().file("notes", "1\n");
    run(&sandbox, "echo 2 > notes");
    run(&sandbox, "echo 3 > notes");
    let first = sandbox.tenter(&["undo"]);
    assert_eq!(sandbox.read("notes"), "2\n");
    sandbox.tenter(&["undo"]).assert_says("before echo 2 > notes");
    assert_eq!(sandbox.read("notes"), "1\n");
    sandbox.tenter(&["undo"]).assert_says("nothing to undo");

    sandbox.tenter(&["undo", first.stdout.rsplit(' ').next().unwrap().trim()]);
    assert_eq!(sandbox.read("notes"), "3\n");
    assert_eq!(sandbox.tenter(&["undo", "--list"]).stdout.lines().count(), 6);
}

#[test]
fn nothing_is_kept_for_a_command_that_loses_nothing_or_will_not_run() {
    let sandbox = Sandbox::new().file("saved", "1").committed().file(".env", "A=1");
    sandbox.hook("firewall").bash("rm saved; echo x > new; rm -rf node_modules").assert_silent();
    let refused = sandbox.hook("firewall").headless().bash("rm .env");
    assert!(refused.blocks() && !sandbox.path(STORE).exists());

    sandbox.tenter(&["allow", refused.allow_id()]);
    sandbox.hook("firewall").headless().bash("rm .env").assert_silent();
    sandbox.sh("rm .env");
    sandbox.tenter(&["undo"]).assert_says("Restored .env");
    assert_eq!(sandbox.sh(&format!("find {STORE} ! -perm 600 ! -perm 700")), "");
}

#[test]
fn where_no_copy_can_be_kept_an_ordinary_loss_asks() {
    let sandbox = Sandbox::new()
        .file("big", vec![0; 2 << 20])
        .file("small", "1")
        .file("~/.claude/tenter.toml", "[firewall]\nmax_copy_mb = 1");
    let firewall = sandbox.hook("firewall");
    assert!(firewall.bash("rm big").assert_says("larger than 1 MB").asks());
    firewall.bash("rm big small").assert_says("Only a part is kept");
    assert!(
        firewall
            .clone()
            .env("TENTER_STATE_DIR", "/dev/null/state")
            .bash("rm small")
            .assert_says("No copy could be kept")
            .asks()
    );
    // No file may grow, as on a full disk.
    let full = sandbox.program("sh").args(["-c", "trap '' XFSZ; ulimit -f 0; exec firewall"]);
    assert!(full.bash("rm small").asks());
    firewall.bash("rm small").assert_silent();
}

#[test]
fn undo_leaves_later_work_alone() {
    let sandbox = Sandbox::new()
        .file("a", "saved")
        .file("b", "saved")
        .committed()
        .file("a", "edit")
        .file("notes", "mine");
    run(&sandbox, "rm notes && echo new > b");
    assert!(sandbox.hook("firewall").bash("git checkout a").asks());
    sandbox.write("a", "edited further");
    sandbox.tenter(&["undo"]).assert_says("seems to have been declined");
    assert_eq!(
        ["notes", "a", "b"].map(|file| sandbox.read(file)),
        ["mine", "edited further", "new\n"]
    );

    sandbox.sh("git commit -qam Two");
    run(&sandbox, "git reset -q --hard HEAD~1");
    sandbox.sh("git commit -q --allow-empty -m Three");
    sandbox.tenter(&["undo"]).assert_says("it has new commits since");
    assert_eq!(sandbox.sh("git log -1 --format=%s"), "Three\n");
}

#[test]
fn a_copy_is_kept_where_a_pass_rests_on_trust() {
    let lines = [
        "git commit -qam Refused 2>&1 | tail -1; git reset -q --hard",
        "cp a missing/ || true; git checkout -q a",
        "git diff | git apply -R",
        "git checkout -q -- .",
    ];
    for line in lines {
        let sandbox = Sandbox::new()
            .file("a", "saved\n")
            .committed()
            .file("a", "edit\n")
            .file(".git/hooks/pre-commit", "#!/bin/sh\nexit 1");
        sandbox.write("~/.claude/tenter.toml", "[firewall]\nallow = ['git checkout -q -- .']");
        run(&sandbox, line);
        sandbox.tenter(&["undo"]).assert_says("Restored a");
        assert_eq!(sandbox.read("a"), "edit\n", "{line}");
    }
}

#[test]
fn restoring_never_writes_through_a_link() {
    let sandbox = Sandbox::new()
        .file("a", "mine")
        .file("dir/b", "mine")
        .file("~/other/a", "theirs")
        .file("~/other/b", "theirs");
    run(&sandbox, "rm a dir/b");
    sandbox.sh("rmdir dir; ln -s ../other dir; ln -s ../other/a a");
    assert_eq!(sandbox.tenter(&["undo"]).assert_says("has become a link").code, 1);
    assert_eq!(
        [sandbox.read("a"), sandbox.read("~/other/a"), sandbox.read("~/other/b")],
        ["mine", "theirs", "theirs"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_need_not_be_utf8() {
    let name = std::ffi::OsStr::from_bytes(b"drafts/caf\xe9\n.txt".as_slice());
    let sandbox = Sandbox::new().committed().file(name, "work");
    run(&sandbox, "git clean -fdq");
    sandbox.tenter(&["undo"]);
    assert_eq!(sandbox.read(name), "work");
}

#[test]
fn pruning_drops_the_oldest_and_spares_saves_that_are_under_way() {
    let sandbox = Sandbox::new().file("~/.claude/tenter.toml", "[firewall]\nmax_store_mb = 1");
    std::thread::scope(|scope| {
        for index in 0..16u8 {
            sandbox.write(index.to_string(), vec![index; 200_000]);
            let sandbox = &sandbox;
            scope.spawn(move || run(sandbox, &format!("rm {index}")));
        }
    });
    let kept = fs::read_dir(sandbox.path(STORE).join("contents")).unwrap().count();
    assert!((4..=5).contains(&kept), "{kept}");
    (0..kept).for_each(|_| assert_eq!(sandbox.tenter(&["undo"]).assert_says("Restored").code, 0));
    sandbox.tenter(&["undo"]).assert_says("nothing to undo");
}

#[test]
fn what_was_staged_comes_back_beside_the_work_tree() {
    for command in [
        "git reset -q --hard",
        "git reset -q --hard HEAD~1 && git gc -q --prune=now",
        "git restore -SW .",
        "git rm -qrf .",
    ] {
        let sandbox = Sandbox::new().file("a", "1\n").file("b", "1\n").committed().committed();
        sandbox.sh("echo staged | tee a b gone; chmod +x b; git add .; echo later > a; rm gone");
        let state = || sandbox.sh("git ls-files --stage; git diff --cached; git diff");
        let before = state();
        run(&sandbox, command);
        sandbox.tenter(&["undo"]).assert_says("Restored 3 files in the index");
        assert_eq!(before, state(), "{command}");
    }
}

#[test]
fn a_staged_file_that_did_not_fit_is_named_and_stays_out_of_the_index() {
    let sandbox =
        Sandbox::new().committed().file("~/.claude/tenter.toml", "firewall.max_copy_mb = 1");
    sandbox.sh("echo small > a; head -c 2000000 /dev/zero > big; git add .; rm a big");
    run(&sandbox, "git reset -q --hard && git prune --expire=now");
    sandbox.tenter(&["undo"]).assert_says("all but big are back");
    assert_eq!(sandbox.sh("git commit -qm Save; git show HEAD:a; git ls-files"), "small\na\n");
}

#[test]
fn a_declined_discard_leaves_the_index_alone() {
    let sandbox = Sandbox::new().file("a", "1\n").committed();
    sandbox.sh("echo 2 > a; git add a");
    assert!(sandbox.hook("firewall").bash("git reset --hard").asks());
    sandbox.sh("echo 3 > a; git add a");
    sandbox.tenter(&["undo"]).assert_says("seems to have been declined");
    assert_eq!(sandbox.sh("git show :a"), "3\n");
}

#[test]
fn a_copy_expires_after_its_days() {
    for (days, left) in [(6, 2), (8, 1)] {
        let sandbox = Sandbox::new().file("old", "1").file("new", "2");
        run(&sandbox, "rm old");
        let then = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days);
        sandbox.sh(&format!(r#"cd {STORE}; sed -i -E 's/"(time|pruned)":"[^"]*"/"\1":"{then}"/' usage.jsonl entries/*.json"#));
        run(&sandbox, "rm new");
        assert_eq!(fs::read_dir(sandbox.path(STORE).join("contents")).unwrap().count(), left);
    }
}
