use std::thread;

use super::*;

fn edit(project: &Sandbox, file: &str, text: &str) {
    let gate = project.checker("verify-gate").args(["--auto-arm"]);
    gate.event("PreToolUse", call(project, file)).assert_silent();
    project.write(file, text);
}

/// A project whose compiler fails with the lines of `a.ts`, after running `first`.
fn echoing(first: &str) -> Sandbox {
    let tsc = format!(
        "#!/bin/sh\n{first}\necho >>\"$HOME/runs\"\n! sed -n 's/^./a.ts(1,1): error TS1: &/p' a.ts | grep .\n"
    );
    let project = Sandbox::new().file("tsconfig.json", "{}").file("node_modules/.bin/tsc", tsc);
    project.file(
        "package.json",
        r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#,
    )
}

#[test]
fn type_errors_are_compared_by_file_code_and_message() {
    let Some(project) = node_project(&["tsc"]) else { return };
    const OLD: &str = "export const a: number = 'one';\n";
    let project = project.file("tsconfig.json", TSCONFIG).file("a.ts", OLD);
    let gate = project.checker("verify-gate");
    gate.stop("Unarmed.").assert_silent();
    edit(&project, "a.ts", &format!("\n\n{OLD}"));
    gate.stop("Moved.").assert_silent();
    edit(&project, "a.ts", "export const a: string = 1;\n");
    insta::assert_snapshot!(gate.stop("Swapped."), @r"
    exit 2
    [verify-gate] ~/project has 1 type error that it did not have before your edits:
    a.ts:1: Type 'number' is not assignable to type 'string'. [TS2322]
    Fix what your changes broke, then finish.
    ");
    edit(&project, "a.ts", "export {};\n");
    gate.stop_again("Fixed.").assert_silent();
    edit(&project, "a.ts", OLD);
    gate.stop("The pass is the baseline now.").blocks_with("[TS2322]");
}

#[test]
fn only_new_test_failures_block_and_only_up_to_the_cap() {
    let Some(project) = python_project(&["pytest"]) else { return };
    project.write(
        "test_a.py",
        "from a import N\ndef test_old(): assert 0\ndef test_n(): assert N == 1\n",
    );
    project.write("a.py", "N = 1\n");
    let gate = project.checker("verify-gate");
    edit(&project, "a.py", "N = 2\n");
    gate.stop("Done.").blocks_with("test_a.py::test_n").omits("test_old");
    edit(&project, "a.py", "");
    gate.stop_again("Done now.").blocks_with("test_a.py [did not run]").assert_says("ImportError");
    gate.stop_again("Really.").only_notices("unfixed");
    edit(&project, "a.py", "# The same failure.\n");
    gate.stop("Next turn.").assert_silent();
    edit(&project, "a.py", "N = 1\n");
    gate.stop("The old failure shows again.").assert_silent();
}

#[test]
fn parallel_edits_wait_for_one_baseline_that_holds_none_of_them() {
    let project = echoing("sleep 0.5").file("a.ts", "");
    thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| edit(&project, "a.ts", "New.\n"))))
    });
    assert_eq!(project.read("~/runs"), "\n");
    project.checker("verify-gate").stop("Done.").blocks_with("did not have before");
}

#[test]
fn nothing_runs_again_until_source_changes_by_any_means() {
    let project = echoing("").file("a.ts", "Old.\n");
    let gate = project.checker("verify-gate");
    edit(&project, "a.ts", "\nOld.\n");
    gate.stop("Done.").assert_silent();
    edit(&project, "README.md", "Words.");
    gate.stop("Documented.").assert_silent();
    assert_eq!(project.read("~/runs"), "\n\n");
    project.sh("echo Old. >>a.ts");
    gate.stop("Appended.").blocks_with("1 type error");
}

#[test]
fn without_a_baseline_failures_block_once_and_may_be_old() {
    let project = echoing("test -e \"$HOME/quick\" || sleep 600").file("a.ts", "Old.\n");
    project.configure("[verify-gate]\narm_timeout = 1");
    edit(&project, "a.ts", "\nOld.\n");
    project.write("~/quick", "");
    let gate = project.checker("verify-gate");
    gate.stop("Done.").blocks_with("may be old");
    edit(&project, "a.ts", "\n\nOld.\n");
    gate.stop_again("It is old.").assert_silent();
}

#[test]
fn a_baseline_can_be_taken_by_hand() {
    let project = echoing("").file("a.ts", "");
    let client = tenter_testkit::ClientProcess::start();
    let gate = project.checker("verify-gate").client(&client);
    edit(&project, "a.ts", "Accepted.\n");
    let by_hand = gate.clone().args(["--arm", "--session", "session-1"]).run();
    by_hand.assert_says("Armed for javascript in ~/project (types: 1 failure, test: 0 failures).");
    project.write("a.ts", "Accepted.\nNew.\n");
    gate.stop("Done.").blocks_with("New.").omits("Accepted.");
}

#[test]
fn the_tests_can_be_left_out() {
    for tests in [true, false] {
        let project = echoing("").file("a.ts", "");
        project.configure(&format!(
            "verify-gate.tests = {tests}\n[checks.typescript]\ntest = ['test', '!', '-e', 'b.ts']"
        ));
        edit(&project, "b.ts", "");
        assert_eq!(project.checker("verify-gate").stop("Done.").blocks(), tests);
    }
}

#[test]
fn in_a_repository_every_change_of_source_counts_and_a_commit_is_none() {
    let project = echoing("").file(".gitignore", "node_modules\nlocal.ts\n").file("a.ts", "");
    let project = project.file("src/b.ts", "").file("hidden.ts", "").committed();
    project.sh("git update-index --assume-unchanged hidden.ts
        git init -q part; cd part; echo >p.ts; git add .; git commit -qm Part; cd ..
        git submodule add -q ./part; git commit -qm Part
        git clone -q part undeclared; git add undeclared 2>/dev/null; git commit -qm Undeclared");
    edit(&project, "a.ts", "\n");
    for (change, counts) in [
        ("true", true),
        ("git commit -qam Save", false),
        ("echo >local.ts; echo >README.md; mkdir dist; echo >dist/a.js", false),
        ("echo >>src/b.ts; git commit -qam Save", true),
        ("mkdir new; echo >new/c.ts", true),
        ("echo >>new/c.ts", true),
        ("git add new README.md; git commit -qm Save", false),
        ("echo >>hidden.ts", true),
        ("echo >>part/p.ts", true),
        ("echo >>undeclared/p.ts", true),
        ("rm src/b.ts", true),
        ("echo >>tsconfig.json", true),
        ("rm -rf .git", true),
        ("true", false),
    ] {
        let runs = project.read("~/runs");
        project.sh(change);
        project.checker("verify-gate").stop("Done.").assert_silent();
        assert_eq!(project.read("~/runs") != runs, counts, "{change}");
    }
}

#[test]
fn a_baseline_that_names_no_commit_is_still_compared_with() {
    let project = echoing("").file("a.ts", "Old.\n").committed();
    edit(&project, "a.ts", "Old.\nNew.\n");
    let file = project.sh("grep -rl fingerprint ~/.local/state");
    let mut state: serde_json::Value = serde_json::from_str(&project.read(file.trim())).unwrap();
    for baseline in state["projects"].as_object_mut().unwrap().values_mut() {
        baseline.as_object_mut().unwrap().retain(|key, _| key != "origin");
    }
    project.write(file.trim(), state.to_string());
    project.checker("verify-gate").stop("Done.").blocks_with("New.").omits("Old.");
}
