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
            "bundle exec rspec", "bun test", "bunx mocha", "pnpm exec playwright test", "poetry run python -m unittest",
        ]),
        ("types,test", &["npm run ci", "bun run ci"]),
        ("build", &["cargo test --no-run", "make -j4", "go build ./...", "pnpm build", "tsc -b"]),
        ("types", &["npx tsc --noEmit", "cargo check", "npm run check-types", "go vet ./..."]),
        ("lint", &["ruff check .", "cargo clippy", "npm run lint", "cargo fmt --check", "ruff format --check"]),
        ("script", &["python app.py", "./run.sh", "cargo run", "python -m app.cli"]),
        ("local request", &["curl -s localhost:3000/x", "http :8000/a", "wget -qO- http://127.0.0.1"]),
        ("", &[
            "pip install pytest", "grep jest package.json", "cat test_a.py", "git diff", "pytest --version", "tsc -v",
            "echo '12 passed' # pytest", "npm install vitest", "cargo test --help", "pytest --collect-only", "make -n test",
            "which pytest", "git commit -m 'cargo test'", "curl https://example.com -H 'Host: localhost'", "make clean",
            "mytool slow", "cargo fmt", "ruff format", "vitest list", "npm view test", "python -c 'import pytest'", "cargo nextest list",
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
    ("mocha", ["adds zero", "sum › handles 2 big numbers"]),
    ("bun", ["adds zero", "sum > handles 2 big numbers"]),
    ("node", ["adds zero", "handles 2 big numbers"]),
    ("node-spec", ["adds zero", "handles 2 big numbers"]),
    ("playwright", ["sum.test.js:7:1 › adds zero", "sum.test.js:10:3 › sum › handles 2 big numbers"]),
    ("rspec", ["sum adds zero", "sum handles 2 big numbers"]),
    ("unittest", ["test_adds_zero", "test_big"]),
];

#[test]
fn what_a_test_prints_is_no_summary() {
    for (output, verdict, passed) in [
        ("OK\n3 passing cars\n2 failed\n1 error\n4 passed", None, 0),
        ("  1) a step that a test printed:\n  1 passing (3ms)", Some(true), 1),
        ("not ok 2 - later # TODO\n# pass 1\n# fail 0", Some(true), 1),
        ("# pass 2\n# fail 0\n# cancelled 1", Some(false), 2),
    ] {
        let report = Report::read(Kind::Test, output);
        let counted: u64 = report.suites.iter().map(|it| it.passed).sum();
        assert_eq!((report.verdict(), counted), (verdict, passed), "{output}");
        assert_eq!(report.failed, [""; 0]);
    }
    let errors = "ERROR: test_a (m.T.test_a)\nERROR: test_m (unittest.loader._FailedTest.test_m)";
    assert_eq!(Report::read(Kind::Test, errors).failed, ["test_a"]);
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
        // All that unittest prints is a traceback.
        let verdict = (*runner != "unittest").then_some(false);
        assert_eq!((broken.verdict(), broken.failed), (verdict, vec![]), "{runner}");
        let names_it = !is_among("mocha bun playwright unittest", runner);
        assert_eq!(!broken.unloaded.is_empty(), names_it, "{runner}");
        let cut = sample(&format!("{runner}.end-cut"));
        assert!(cut.verdict() != Some(true) && cut.suites.is_empty(), "{runner}");
    }
    assert_eq!(sample("cargo.end-cut").failed, ["tests::adds_zero"]);
}

#[test]
fn failures_of_dotnet_maven_and_gradle_are_named() {
    let output = "  Failed Shop.Adds [< 1 ms]
  Failed Shop.Waits [2 m]
Failed to load [plugins]
[ERROR] Tests run: 2, Failures: 1, Errors: 1, Skipped: 0, Time elapsed: 2.1 s <<< FAILURE!
[ERROR] shop.CartTest.adds -- Time elapsed: 0.5 s <<< FAILURE!
[ERROR] shop.CartTest.throws -- Time elapsed: 1.6 s <<< ERROR!
CartTest > Empty > adds() FAILED
A full cart > refuses more FAILED
> Task :test FAILED";
    assert_eq!(
        Report::read(Kind::Test, output).failed,
        [
            "Shop.Adds",
            "Shop.Waits",
            "shop.CartTest.adds",
            "shop.CartTest.throws",
            "CartTest > Empty > adds",
            "A full cart > refuses more"
        ]
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_output_can_be_read(
        output in "((FAIL|FAILED|×|●|---|Tests:|test result:|Failed| |\\[|\\]| - |::|ms|é|1 failing|2 failed|  1\\) |:|passed|9{1,20}|\x1b\\[|\r){0,8}\n){0,6}"
    ) {
        let report = Report::read(Kind::Test, &output);
        prop_assert!(report.failed.is_empty() || report.verdict() == Some(false));
    }
}
