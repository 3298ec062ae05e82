use super::*;

#[track_caller]
fn sorts(is: impl Fn(&Path) -> bool, yes: &str, no: &str) {
    yes.split(' ').for_each(|path| assert!(is(path.as_ref()), "{path} is one"));
    no.split(' ').for_each(|path| assert!(!is(path.as_ref()), "{path} is not one"));
}

#[test]
fn names_are_read_by_whole_parts() {
    sorts(
        is_source,
        "a.rs src/build/a.TS q.sql a.css run.sh index.html distance/a.py",
        "a.md a.json Cargo.lock Makefile node_modules/x/a.js build/a.js a.min.js a.pb.go",
    );
    sorts(
        is_test,
        "a.test.ts a.spec.js test_a.py a_test.go ATest.java ATests.cs conftest.py x/tests/a.rs",
        "latest_news.py contest.py latest.java test_a.rs tests testing/a.py",
    );
    sorts(
        is_env,
        ".env a/.env.local prod.env .ENV",
        ".envrc app.environment.ts .env.example .env.local.sample example.env .env/bin/python env",
    );
    sorts(is_lockfile, "Cargo.lock a/go.sum cargo.lock", "Cargo.toml my-yarn.lock");
}

#[test]
fn globs_read_as_in_gitignore() {
    let globs = ["*.snap", "scripts/**", "./docs/", "/top", "fixtures", "!keep.snap"];
    sorts(
        |path| matches(&globs, path),
        "a.snap x/a.snap scripts/a/b.js docs/a.md top x/fixtures/a",
        "a.snapshot x/scripts/a.js x/docs/a.md x/top x/keep.snap",
    );
    let from_root =
        |path: &Path| matches_from("/work/app".as_ref(), &["work", "/work/app/b/*"], path);
    sorts(from_root, "/work/app/work/a /work/app/b/c", "/work/app/a");
}
