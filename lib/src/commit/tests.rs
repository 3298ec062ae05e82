//! Predictions against real git: the line is predicted, then run, and the two are compared.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Output};

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use tempfile::TempDir;

use super::*;
use crate::git::records;
use crate::protocol::Event;

const FILES: &str = r#"mkdir src 'a b' out; echo out > .gitignore; echo o > out/log; echo 1 > one.js
    printf 'x\r\ny\r\n' > src/crlf.txt; printf '\0\1' > src/bin; echo 2 > src/two.js; echo q > "a b/it's \"q\""
    echo n > $'new\nline'; echo e > $'src/caf\xe9.js'; echo i > '[id].js'; echo d > .dot; git init -q"#;

fn bash(dir: &Path, script: &str) -> Output {
    let mut bash = Command::new("bash");
    bash.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_CONFIG_NOSYSTEM", "1");
    for role in ["AUTHOR", "COMMITTER"] {
        bash.env(format!("GIT_{role}_NAME"), "Dev")
            .env(format!("GIT_{role}_EMAIL"), "dev@example.com");
    }
    bash.args(["-c", script]).current_dir(dir).output().unwrap()
}

fn context(dir: &Path, line: &str) -> Context {
    let payload =
        json!({"hook_event_name": "PreToolUse", "cwd": dir, "tool_input": {"command": line}});
    Context::new(Event::from(payload.as_object().unwrap().clone()))
}

type Contents = BTreeMap<PathBuf, Option<Vec<u8>>>;

/// The predicted and the real content of the line's last commit, unless the line fails.
fn both(setup: &str, line: &str) -> Option<(Contents, Contents)> {
    let dir = TempDir::new().unwrap();
    bash(dir.path(), setup);
    let ctx = context(dir.path(), line);
    let commits = ctx.commits().unwrap();
    let changes = commits.last().unwrap().changes.iter();
    let predicted = changes.map(|change| (change.path.clone(), change.bytes())).collect();

    bash(dir.path(), line).status.success().then_some(())?;
    let listed =
        bash(dir.path(), "git diff-tree --root -r -z --no-commit-id --no-renames HEAD").stdout;
    let repo = git2::Repository::open(&dir).unwrap();
    let read = |pair: &[&[u8]]| {
        let id = str::from_utf8(pair[0]).unwrap().split(' ').nth(3).unwrap();
        let blob = repo.find_blob(id.parse().unwrap()).ok();
        (OsStr::from_bytes(pair[1]).into(), blob.map(|blob| blob.content().into()))
    };
    Some((predicted, records(&listed).collect::<Vec<_>>().chunks(2).map(read).collect()))
}

fn step() -> impl Strategy<Value = String> {
    let files = [
        "one.js",
        "src/two.js",
        "src/crlf.txt",
        "fresh.js",
        "'a b/new file'",
        "out/log",
        ".dot",
        "$'new\\nline'",
        "'[id].js'",
    ];
    let specs = [
        ".",
        "src",
        "one.js",
        "'*.js'",
        "*",
        "src/*.js",
        "'a b'",
        ":/",
        ". ':!src'",
        "':(glob)**/t*.js'",
        "./src/../.dot",
        "'[id].js'",
        "':(icase)ONE.JS'",
    ];
    let on_file = [
        "echo new > {}",
        "echo more >> {}",
        "echo 1 > {}",
        "rm -f {}",
        "cp src/bin {}",
        "git add -f {}",
        "echo {} >> .gitignore",
    ];
    let on_specs = [
        "git add {}",
        "git add -A {}",
        "git add -u {}",
        "git add -N {}",
        "git add -n {}",
        "git rm -rqf --cached {}",
        "git reset -q -- {}",
        "git checkout -- {}",
    ];
    let whole = [
        "git add -A",
        "git add -u",
        "git -C src add .",
        "(cd src && git add ../one.js)",
        "git reset -q",
        "git mv one.js uno.js",
        "mv src lib",
        "echo .dot > .gitignore",
        "git rm -qf src/two.js",
        "git commit -qam first",
    ];
    let fill = |(form, word): (&str, &str)| form.replace("{}", word);
    prop_oneof![
        3 => (select(on_file.to_vec()), select(files.to_vec())).prop_map(fill),
        3 => (select(on_specs.to_vec()), select(specs.to_vec())).prop_map(fill),
        2 => select(whole.to_vec()).prop_map(String::from),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: std::env::var("PROPTEST_CASES").map_or(150, |cases| cases.parse().unwrap()),
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_predicted_content_is_what_git_commits(
        has_history in proptest::bool::weighted(0.8),
        earlier in proptest::collection::vec(step(), 0..6),
        steps in proptest::collection::vec(step(), 0..4),
        commit in select(vec!["", "", "-a", "-a", "src", "-- '*.js'", "-i one.js", "-o ."]),
    ) {
        let history = if has_history { r"git add -A; git commit -qm one; echo 3 >> src/caf*" } else { "" };
        let setup = format!("{FILES}\n{history}\n{}", earlier.join("\n"));
        let line = [steps, vec![format!("git commit -q --allow-empty -m two {commit}")]].concat().join(" && ");
        if let Some((predicted, actual)) = both(&setup, &line) {
            prop_assert_eq!(predicted, actual);
        }
    }
}

#[test]
fn the_shells_pattern_misses_a_deleted_file_and_gits_does_not() {
    let setup = "git init -q; echo 1 > a.js; echo 2 > b.js; git add .; git commit -qm one; rm a.js; echo 3 > b.js";
    for (pattern, changed) in [("*.js", 1), ("'*.js'", 2)] {
        let (predicted, actual) =
            both(setup, &format!("git add {pattern} && git commit -qm two")).unwrap();
        assert!(predicted == actual && actual.len() == changed, "{predicted:?}");
    }
}

#[test]
fn a_repository_that_the_line_makes_is_predicted_too() {
    for line in [
        "git init -q && echo b > .gitignore && git add . && git commit -qm one",
        "git init -q && git add a && git commit -qm one",
    ] {
        let (predicted, actual) = both("echo 1 > a; echo 2 > b", line).unwrap();
        assert!(predicted == actual && actual.contains_key(Path::new("a")), "{predicted:?}");
    }
    let dir = TempDir::new().unwrap();
    let ctx =
        context(dir.path(), "mkdir x && cd x && git init && echo 1 > a && git add . && git commit");
    assert_eq!(ctx.commits().unwrap()[0].changes[0].text(), Some("1\n"));
}

#[test]
fn lines_that_a_rename_or_a_merge_brings_are_not_added() {
    let added = |setup: &str, line: &str| {
        let dir = TempDir::new().unwrap();
        bash(dir.path(), setup);
        let ctx = context(dir.path(), line);
        let commits = ctx.commits().unwrap();
        let lines = commits[0].changes.iter().flat_map(|change| change.added());
        lines.map(|line| format!("{}:{}", line.number, line.text)).collect::<Vec<_>>()
    };
    for format in ["", "--object-format=sha256"] {
        let start = format!("git init -qb main {format}; seq 3 > a; git add .; git commit -qm one");
        assert_eq!(
            added(&format!("{start}; mv a b; echo 4 >> b"), "git add . && git commit"),
            ["4:4"]
        );
        let merge = "git checkout -qb side; echo s >> a; git commit -qam side; git checkout -q main
            git merge -q --no-ff --no-commit side; echo own >> a";
        assert_eq!(added(&format!("{start}; {merge}"), "git commit -a"), ["5:own"]);
    }
}
