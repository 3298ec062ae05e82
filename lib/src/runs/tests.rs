use std::fs;
use std::path::Path;

use proptest::prelude::*;

use super::*;
use crate::dirs::Dirs;

fn kinds(command: &str) -> String {
    let dir = tempfile::tempdir().unwrap();
    let scripts =
        r#"{"scripts": {"ci": "tsc --noEmit && npm test", "test": "vitest run", "e2e": "x"}}"#;
    fs::write(dir.path().join("package.json"), scripts).unwrap();
    let line = Line::read(command, &Dirs::new(Some(dir.path())));
    let runs = of(&line, &["mytool quick".into()]);
    runs.iter().map(|run| run.kind.name()).collect::<Vec<_>>().join(",")
}

#[test]
fn a_run_is_found_behind_wrappers_and_scripts() {
    #[rustfmt::skip]
    let cases: &[(&str, &[&str])] = &[
        ("test", &[
            "pytest -q", "env A=1 timeout 60 uv run pytest", "python3.12 -m pytest", "npx vitest run", "npm test",
            "cargo +nightly test -p a", "cargo nextest run", "go test ./...", "coverage run -m pytest", "node --test",
            "npm run e2e", "make test", "./gradlew :app:test", "mvn -q clean verify", "python manage.py test",
            "docker compose run app pytest", "yarn workspace web test", "mytool quick -v", "pytest -v",
            "node node_modules/jest/bin/jest.js", ".venv/bin/pytest", "tenter evidence run -- pytest",
        ]),
        ("types,test", &["npm run ci"]),
        ("build", &["cargo test --no-run", "make -j4", "go build ./...", "pnpm build", "tsc -b"]),
        ("types", &["npx tsc --noEmit", "cargo check", "npm run check-types", "go vet ./..."]),
        ("lint", &["ruff check .", "cargo clippy", "npm run lint", "cargo fmt --check"]),
        ("script", &["python app.py", "./run.sh", "cargo run", "python -m app.cli"]),
        ("local request", &["curl -s localhost:3000/x", "http :8000/a", "wget -qO- http://127.0.0.1"]),
        ("", &[
            "pip install pytest", "grep jest package.json", "cat test_a.py", "git diff", "pytest --version", "tsc -v",
            "echo '12 passed' # pytest", "npm install vitest", "cargo test --help", "pytest --collect-only", "make -n test",
            "which pytest", "git commit -m 'cargo test'", "curl https://example.com -H 'Host: localhost'", "make clean",
            "mytool slow", "cargo fmt", "vitest list", "npm view test", "python -c 'import pytest'", "cargo nextest list",
        ]),
    ];
    for (expected, commands) in cases {
        commands.iter().for_each(|command| assert_eq!(kinds(command), *expected, "{command}"));
    }
}

#[test]
fn a_line_knows_whose_status_it_hides() {
    let is_lost =
        |command: &str| of(&Line::read(command, &Dirs::new(None)), &[])[0].call.is_status_lost;
    for kept in [
        "pytest",
        "ls; pytest && echo ok",
        "set -euo pipefail; pytest | tail; ls",
        "(pytest) >log",
        "ls | cat && sh -c pytest",
    ] {
        assert!(!is_lost(kept), "{kept}");
    }
    for lost in [
        "pytest | tail",
        "pytest; ls",
        "pytest || true",
        "ls x || pytest",
        "pytest &",
        "! pytest",
        "echo $(pytest)",
        "if pytest; then ls; fi",
        "sh -c pytest | cat",
        "set -e; pytest && ls; ls",
    ] {
        assert!(is_lost(lost), "{lost}");
    }
}

fn sample(name: &str) -> Report {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/runs");
    Report::read(Kind::Test, &fs::read_to_string(folder.join(name)).unwrap())
}

#[rustfmt::skip]
const FAILED: &[(&str, [&str; 2])] = &[
    ("vitest", ["sum.test.js > adds zero", "sum.test.js > sum > handles 2 big numbers"]),
    ("jest", ["adds zero", "sum › handles 2 big numbers"]),
    ("pytest", ["test_sum.py::test_adds_zero", "test_sum.py::TestSum::test_big[a - b]"]),
    ("cargo", ["tests::adds_zero", "big"]),
    ("nextest", ["tests::adds_zero", "big"]),
    ("go", ["TestAddsZero", "TestBig"]),
];

#[test]
fn other_runners_name_their_failures() {
    for (output, failed) in [
        ("    not ok 1 - adds one\nnot ok 2 - later # TODO", "adds one"),
        ("(fail) sum > adds one [0.12ms]", "sum > adds one"),
        (
            "ERROR: test_a (m.T.test_a)\nERROR: test_m (unittest.loader._FailedTest.test_m)",
            "test_a",
        ),
        ("    1) adds one\n\n  0 passing (3ms)\n  1 failing", "adds one"),
        ("  1) a.spec.ts:3:1 › adds one ────\n  1 failed", "a.spec.ts:3:1 › adds one"),
        ("  1) a step that a test printed\n  1 passing (3ms)", ""),
    ] {
        assert_eq!(Report::read(Kind::Test, output).failed.join(", "), failed);
    }
}

#[test]
fn short_summaries_give_a_verdict() {
    for (output, verdict, passed) in [
        ("Ran 3 tests in 0.001s\n\nOK (skipped=1)", Some(true), 2),
        ("Ran 3 tests in 0.001s\n\nFAILED (failures=1)", Some(false), 0),
        ("OK\n3 passing cars", None, 0),
        ("  3 passing (5ms)", Some(true), 3),
        ("  3 passing (5ms)\n  1 failing", Some(false), 3),
        ("ℹ tests 3\nℹ pass 3\nℹ fail 0\nℹ cancelled 0", Some(true), 3),
        ("# pass 2\n# fail 0\n# cancelled 1", Some(false), 2),
        (" 2 pass\n 1 fail", Some(false), 2),
        ("3 examples, 0 failures, 1 pending", Some(true), 2),
        ("0 examples, 0 failures, 1 error occurred outside of examples", Some(false), 0),
    ] {
        let report = Report::read(Kind::Test, output);
        let counted: u64 = report.suites.iter().map(|it| it.passed).sum();
        assert_eq!((report.verdict(), counted), (verdict, passed), "{output}");
    }
}

#[test]
fn the_real_runners_are_read_with_colour_and_without() {
    let sum = |report: &Report| report.suites.iter().copied().sum::<Counts>();
    for (runner, names) in FAILED {
        let passed = sample(&format!("{runner}.passed"));
        assert_eq!(sum(&passed), Counts { passed: 4, failed: 0, skipped: 1 }, "{runner}");
        assert_eq!(passed.verdict(), Some(true), "{runner}");
        for variant in ["failed", "coloured", "middle-cut"] {
            let report = sample(&format!("{runner}.{variant}"));
            let counts = Counts { passed: 2, failed: 2, skipped: 1 };
            assert_eq!(sum(&report), counts, "{runner}.{variant}");
            assert_eq!(report.failed[..2], *names, "{runner}.{variant}");
            assert_eq!(report.verdict(), Some(false));
        }
    }
    assert_eq!(sample("cargo.failed").suites.len(), 2);
}

#[test]
fn what_does_not_compile_fails_no_test_and_a_lost_end_is_no_success() {
    for (runner, _) in FAILED {
        let broken = sample(&format!("{runner}.broken"));
        assert_eq!((broken.verdict(), broken.failed), (Some(false), vec![]), "{runner}");
        let cut = sample(&format!("{runner}.end-cut"));
        assert!(cut.verdict() != Some(true) && cut.suites.is_empty(), "{runner}");
    }
    assert_eq!(sample("cargo.end-cut").failed, ["tests::adds_zero"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_output_can_be_read(
        output in "((FAIL|FAILED|×|●|---|Tests:|test result:|Failed| |\\[|\\]| - |::|ms|é|passed|9{1,20}|\x1b\\[|\r){0,8}\n){0,6}"
    ) {
        let report = Report::read(Kind::Test, &output);
        prop_assert!(report.failed.is_empty() || report.verdict() == Some(false));
    }
}
