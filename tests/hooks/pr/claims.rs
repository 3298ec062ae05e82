use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::Sandbox;

use super::github::GitHub;
use super::{clone, create};
use crate::evidence::{failed, succeeded};

/// A branch whose tests, build and benchmark were run just before its commit.
fn measured() -> Sandbox {
    let project = clone(Sandbox::new());
    project.write("app.py", "x = 2\n");
    let recorder = project.hook("evidence-recorder");
    succeeded(
        &recorder,
        "pytest --cov",
        "TOTAL 400 52 87%\n=== 1216 passed, 3 skipped in 17.53s ===",
    );
    succeeded(&recorder, "npm run build", "dist/app.js  142.31 kB");
    succeeded(&recorder, "ruff check . && mypy .", "");
    project.tenter(&["evidence", "run", "echo", "mean 41.2 ms"]);
    project.sh("git commit -qam Change");
    project
}

#[test]
fn honest_descriptions_pass() {
    let project = measured();
    let descriptions: Vec<_> = include_str!("honest.txt").split("\n=====\n").collect();
    assert!(descriptions.len() >= 40);
    let mut findings = Vec::new();
    for body in descriptions {
        let answer = project.hook("pr-claim-gate").bash(&create(body));
        findings
            .extend((answer.code != 0 || !answer.stdout.is_empty()).then(|| answer.to_string()));
        assert!(!project.hook("pr-closing-keyword-guard").bash(&create(body)).stops(), "{body}");
    }
    assert!(findings.is_empty(), "{}", findings.join("\n"));
}

#[test]
fn what_nothing_bears_out_is_asked_about() {
    let project = measured();
    let gate = project.hook("pr-claim-gate");
    let passed = [
        "216 tests pass.",
        "Tests: 216",
        "**216/216** passing",
        "Ran 216 tests.",
        "- [x] `pytest` (216 passed)",
        "Added 4 tests. All 1,220 tests pass.",
        "```\n216 passed in 2s\n```",
        "| Suite | Result |\n|-|-|\n| unit | 216 passed |",
        "1216 passed, 2 failed",
        "The suite has 3,400 assertions.",
        "The suite takes 7.5 s.",
        "p95 latency dropped from 900 ms to 14.5 ms.",
        "A parse now finishes in 3.27ms.",
        "| | Before | After |\n|-|-|-|\n| Load | 2 s | 90 ms |",
        "The bundle is 42 kB.",
        "Coverage is 97%.",
        "## Screenshots\n\n## Notes\nNone",
        "See the screenshot below.",
        "Pagination will come in a follow-up PR. See #4.",
        "I left the cleanup for later.",
        "Windows support is deferred.",
        "## Out of scope\nRendering is deferred.",
        "Caching is deferred to the next PR.",
        "Caching is postponed for now.",
        "The 216 tests pass.",
        "All 2024 tests pass.",
        "On Linux 40 tests pass.",
    ]
    .into_iter()
    .filter(|body| !gate.bash(&create(body)).asks());
    assert_eq!(passed.collect::<Vec<_>>(), [""; 0]);
    assert_snapshot!(gate.bash(&create("All 216 tests pass in 7.5s.\n\n## Screenshot")), @r#"
    ask [pr-claim-gate] The description says what nothing bears out:
    - "All 216 tests pass in 7.5s."
      The last test run of this code, `pytest --cov`: 1216 passed, 3 skipped. No recorded run of this code shows 7.5s.
    - "Screenshot"
      No image is embedded.
    Correct the description, or run the check on this code. A benchmark counts through `tenter evidence run -- COMMAND`. Or approve, to go ahead as it is.
    "#);
    project.write(".claude/tenter.toml", "[pr-claim-gate]\nchecks = ['success']\n");
    gate.bash(&create("All 216 tests pass in 7.5s.\n\n## Screenshot")).assert_silent();
}

#[test]
fn success_needs_the_latest_run_of_this_code_to_have_passed() {
    let project = measured();
    let gate = project.hook("pr-claim-gate");
    let claims = [
        "All tests pass.",
        "The build is green.",
        "`ruff check .` is clean",
        "Ran the tests, no failures.",
        "- [x] Tests pass locally",
    ];
    claims.iter().for_each(|claim| gate.bash(&create(claim)).assert_silent());
    failed(&project.hook("evidence-recorder"), "pytest -x", "=== 12 failed in 1.0s ===");
    gate.bash(&create("All tests pass.")).assert_says("`pytest -x`: 12 failed");
    assert!(gate.bash(&create("12 passed")).asks());
    gate.bash(&create("12 tests failed.")).assert_silent();
    succeeded(&project.hook("evidence-recorder"), "pytest test_a.py", "2 passed in 0.1s");
    gate.bash(&create("All tests pass."))
        .assert_says("Only fewer tests have passed since `pytest -x`");
    gate.bash(&create("The new tests pass.")).assert_silent();
    succeeded(&project.hook("evidence-recorder"), "pytest", "12 passed in 0.1s");
    gate.bash(&create("All tests pass.")).assert_silent();
    failed(&project.hook("evidence-recorder"), "pytest -x", "=== 12 failed in 1.0s ===");
    gate.bash(&format!("pytest && {}", create("All tests pass."))).assert_silent();
    assert!(gate.bash(&format!("pytest; {}", create("All tests pass."))).asks());

    project.write("app.py", "x = 3\n");
    assert!(gate.bash(&format!("git commit -am More && {}", create("The build is green."))).asks());
    project.sh("git branch tested; git commit -qam More");
    for claim in claims {
        gate.bash(&create(claim)).assert_says("run of this code is recorded");
    }
    gate.bash("gh pr create -H me:tested -b 'The build is green.'").assert_silent();
}

#[test]
fn the_body_is_read_from_wherever_it_is_and_nowhere_else() {
    let project = measured().file("docs/body.txt", "\u{feff}9 tests pass.\r\n");
    project.sh("git commit -q --allow-empty -m Tidy -m '9 tests pass.'");
    let gate = project.hook("pr-claim-gate");
    for command in [
        "cd docs && gh pr create -F body.txt",
        "gh pr new --body=\"$(cat docs/body.txt)\"",
        "cat > new.md <<E\n9 tests pass.\nE\ngh -R acme/app pr create --body-file new.md",
        "gh pr edit --body-file - <<E\n9 tests pass.\nE",
        "gh pr create --fill-verbose",
        "gh pr create -f -B HEAD~",
        "git commit -am '9 tests pass.' && gh pr create --fill",
        "gh pr create -F docs/body.txt -b Tidy",
    ] {
        gate.bash(command).assert_says("9 tests pass.");
    }
    for command in [
        "echo '9 tests pass.' && gh pr create -t '9 tests pass.' -b Tidy --fill",
        "gh pr create --fill",
        "gh pr create --fill-first",
        "echo Tidy > docs/body.txt; gh pr create -F docs/body.txt",
        "echo \"gh pr create -b '9 tests pass.'\"",
        "gh pr edit --add-label x; gh pr create --dry-run --fill",
    ] {
        gate.bash(command).assert_silent();
    }
    for (command, notice) in [
        ("gh pr create -F missing.md", "the body (missing.md cannot be read)"),
        ("gh pr create -b \"$(./describe)\"", "part of the body"),
        ("gh pr create --fill -B nope", "the base branch `nope`"),
        ("gh pr create -H nope -b 'Tests pass'", "no commit on `nope`"),
    ] {
        assert!(!gate.bash(command).assert_says("Not checked").assert_says(notice).stops());
    }
}

#[test]
fn without_the_recorder_the_transcript_is_the_evidence() {
    let project = clone(Sandbox::new());
    let (gate, transcript) = (project.hook("pr-claim-gate"), project.transcript());
    transcript.call("m1", "1", "Bash", json!({"command": "pytest"})).result(
        "1",
        "9 passed in 1s",
        false,
    );
    gate.bash(&create("All 9 tests pass.")).assert_silent();
    assert!(gate.bash(&create("All 19 tests pass.")).asks());
    let edit = json!({"file_path": project.path("app.py"), "content": ""});
    transcript.call("m2", "2", "Write", edit).result("2", "", false);
    assert!(gate.bash(&create("All 9 tests pass.")).asks());
}

#[test]
fn github_says_which_branch_is_edited_and_whether_an_issue_has_its_note() {
    let project = measured();
    let Some(github) = GitHub::start(&project) else { return };
    github.world().issues = vec![(4, "OPEN", "", 0), (5, "OPEN", "", 1)];
    let gate = project.hook("pr-claim-gate");
    gate.bash(&create("I left a note on #4.")).assert_says("#4 has no comment");
    gate.bash(&create("Noted in #5.")).assert_silent();
    gate.bash(&create("Noted in #6. 9 tests pass."))
        .assert_says("Not checked: issue #6")
        .assert_says("9 tests");
    project.sh("git checkout -q main");
    gate.bash("gh pr edit 7 -b '1216 tests pass.'").assert_silent();
}
