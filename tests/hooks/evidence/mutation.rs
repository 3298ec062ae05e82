use std::process::Stdio;
use std::time::Duration;

use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::{Program, Sandbox, binary, wait_until};

use super::{failed, sample, succeeded};
use crate::checks::tool;
use crate::pr::clone;

const CREATE: &str = "gh pr create --fill";
const SUM: &[u8] = b"# coding: latin-1 \xe9\r\ndef add(a, b):\r\n    return a + b\r\nUNUSED = 1";

fn branch() -> Sandbox {
    let project = clone(Sandbox::new().file("sum.py", SUM).file(".gitignore", "__pycache__"));
    project
        .file(
            "tests/test_sum.py",
            "from sum import add\ndef test_add():\n    assert add(1, 2) == 3\n",
        )
        .file("conftest.py", "")
        .committed()
}

fn mutate<'a>(project: &'a Sandbox, [old, new]: [&str; 2], command: &[&str]) -> Program<'a> {
    let args = ["mutate", "--test", "test_add", "--file", "sum.py", "--replace", old, new, "--"];
    project.program(binary("tenter")).args(args).args(command)
}

fn is_intact(project: &Sandbox) -> bool {
    std::fs::read(project.path("sum.py")).unwrap() == SUM
}

#[test]
fn a_new_test_needs_a_failure_by_name_and_then_a_pass_that_covers_it() {
    let project = branch();
    let (gate, recorder) = (project.hook("mutation-proof-gate"), project.hook("evidence-recorder"));
    assert_snapshot!(gate.bash(CREATE), @r"
    ask [mutation-proof-gate] A new test has never been seen to fail and then pass:
    - tests/test_sum.py: test_add
    Prove one by breaking the code that it covers, which is put back afterwards: `tenter mutate --test test_add --file PATH --replace OLD NEW -- TEST_COMMAND`. Or approve, to go ahead as it is.
    ");
    failed(
        &recorder,
        "pytest",
        "FAILED tests/test_sum.py::test_add_zero\nFAILED tests/test_b.py::test_add",
    );
    failed(&recorder, "pytest", "ERROR tests/test_sum.py\n1 error in 1s");
    succeeded(&recorder, "pytest", "1 passed in 1s");
    assert!(gate.bash(CREATE).asks());
    failed(&recorder, "pytest -x", "FAILED tests/test_sum.py::test_add - assert");
    for other in [
        "pytest tests/test_b.py",
        "pytest -k zero",
        "pytest -k 'not test_add'",
        "pytest --deselect tests/test_sum.py::test_add",
        "npm test -- --skip test_add",
        "cargo test",
        "pytest tests/test_sum.py::test_zero",
    ] {
        succeeded(&recorder, other, "1 passed in 1s");
        assert!(gate.bash(CREATE).asks(), "{other}");
    }
    succeeded(&recorder, "pytest -q --ignore tests/slow -k 'not slow' tests", "1 passed in 1s");
    project.sh("echo 'x = 5' >app.py; git commit -qam Later");
    gate.bash(CREATE).assert_silent();
}

#[test]
fn tests_that_are_moved_renamed_or_excluded_are_not_new() {
    let old = "it('adds', () => {\n  check(1)\n})\nit('takes', () => {\n  check(2)\n})\n";
    let project = clone(Sandbox::new().file("a.test.js", old));
    let gate = project.hook("mutation-proof-gate");
    project.sh("git rm -q a.test.js");
    project.write("b.test.js", old.replace("takes", "subtracts").replace("(1)", "(3)"));
    project.sh("git add -A; git commit -qm Move");
    gate.bash(CREATE).assert_silent();

    let tests: String =
        (0..12).map(|it| format!("#[test]\nfn case_{it}() {{ f({it}) }}\n")).collect();
    project.write("src/lib.rs", tests);
    gate.bash(CREATE).assert_silent();
    let line = format!("git add -A && git commit -m More && {CREATE}");
    gate.bash(&line).assert_says("12 new tests").assert_says("and 2 more");
    project.write(".claude/tenter.toml", "[mutation-proof-gate]\nexclude = ['src']\n");
    gate.bash(&line).assert_silent();
}

#[test]
fn a_real_suite_proves_a_test_and_a_survivor_or_a_syntax_error_does_not() {
    let (project, Some(_)) = (branch(), tool("pytest")) else { return };
    let gate = project.hook("mutation-proof-gate");
    for (fault, says) in
        [(["= 1", "= 2"], "it still passes"), (["a + b", "a +"], "A compile error")]
    {
        assert_eq!(mutate(&project, fault, &["pytest", "-q"]).run().assert_says(says).code, 1);
        assert!(is_intact(&project) && gate.bash(CREATE).asks());
    }
    assert_eq!(
        mutate(&project, ["+", "-"], &["pytest", "-q"]).run().assert_says("Proved test_add").code,
        0
    );
    assert!(is_intact(&project));
    project.sh("pytest -q; echo 'x = 5' >app.py; git commit -qam Later");
    gate.bash(CREATE).assert_silent();
}

#[test]
fn a_request_that_cannot_work_changes_nothing() {
    let project = branch();
    mutate(&project, ["a", "c"], &["true"]).run().assert_says("Give more of the text");
    mutate(&project, ["nowhere", "c"], &["true"]).run().assert_says("does not hold");
    mutate(&project, ["+", "-"], &["false"]).run().assert_says("It must pass");
    project.write("once", "#!/bin/sh\nrm once\n");
    mutate(&project, ["+", "-"], &["./once"]).run().assert_says("cannot run");
    assert!(is_intact(&project));
}

/// Starts a mutation whose second run lasts as long as the manager does, and kills the manager.
fn kill(project: &Sandbox, signal: &str, wait: impl FnOnce()) {
    let script = "grep -q + sum.py || while kill -0 $PPID; do sleep 0.1; done";
    let mut command = mutate(project, ["a + b", "0"], &["sh", "-c", script]).command();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    wait();
    project.sh(&format!("kill -{signal} {}", child.id()));
    assert!(!child.wait().unwrap().success());
}

#[test]
fn the_file_is_restored_after_a_signal_and_on_the_next_run_after_a_kill() {
    let project = branch();
    let is_broken = || wait_until(|| !is_intact(&project));
    for signal in ["INT", "TERM", "HUP"] {
        kill(&project, signal, is_broken);
        assert!(is_intact(&project), "{signal}");
    }
    let started = std::time::Instant::now();
    kill(&project, "KILL", is_broken);
    let span = started.elapsed().min(Duration::from_millis(150));
    mutate(&project, ["nowhere", "c"], &["true"]).run().assert_says("Restored sum.py");
    for step in 0..30 {
        assert!(is_intact(&project), "step {step}");
        kill(&project, "KILL", || std::thread::sleep(span * step / 30));
        assert_eq!(project.tenter(&["mutate", "--restore"]).code, 0);
    }
    assert!(is_intact(&project));

    kill(&project, "KILL", is_broken);
    project.write("sum.py", "rewritten");
    project.tenter(&["mutate", "--restore"]).assert_says("is left as it is");
    assert_eq!(project.read("sum.py"), "rewritten");
}

#[test]
fn unittest_proves_a_test_by_discovery_or_by_its_module() {
    for command in ["python3 -m unittest discover", "python3 -m unittest tests.test_sum"] {
        let project = branch();
        let (gate, recorder) =
            (project.hook("mutation-proof-gate"), project.hook("evidence-recorder"));
        failed(&recorder, "python3 -m unittest", "ERROR: test_add (tests.test_sum.T.test_add)");
        succeeded(&recorder, "python3 -m unittest tests.test_other", "OK");
        assert!(gate.bash(CREATE).asks());
        succeeded(&recorder, command, "OK");
        gate.bash(CREATE).assert_silent();
    }
}

#[test]
fn each_javascript_runner_s_own_output_proves_the_tests_that_failed() {
    let source = "it('adds', f)\nit('adds zero', g)\nit('handles 2 big numbers', h)\n";
    for (runner, command) in [
        ("vitest", "vitest run"),
        ("jest", "jest"),
        ("mocha", "mocha"),
        ("bun", "bun test"),
        ("node", "node --test"),
        ("playwright", "playwright test"),
    ] {
        let project = clone(Sandbox::new()).file("sum.test.js", source).committed();
        for run in ["failed", "passed"] {
            let output = sample(&format!("{runner}.{run}"));
            succeeded(
                &project.hook("evidence-recorder"),
                &format!("{command} 2>&1 | cat"),
                &output,
            );
        }
        let answer = project.hook("mutation-proof-gate").bash(CREATE);
        answer.assert_says("A new test has").assert_says("sum.test.js: adds\n");
    }
}

#[test]
fn without_the_recorder_the_transcript_proves_a_test() {
    let project = branch();
    let (gate, transcript) = (project.hook("mutation-proof-gate"), project.transcript());
    let pytest = || json!({"command": "pytest"});
    transcript.call("m1", "1", "Bash", pytest()).result(
        "1",
        "Exit code 1\nFAILED tests/test_sum.py::test_add",
        true,
    );
    assert!(gate.bash(CREATE).asks());
    transcript.call("m2", "2", "Bash", pytest()).result("2", "1 passed in 1s", false);
    gate.bash(CREATE).assert_silent();
}
