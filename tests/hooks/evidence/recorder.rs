use serde_json::json;
use tenter_testkit::Sandbox;

use super::{failed, records, sample, succeeded};

fn outcomes(project: &Sandbox) -> String {
    let records = records(project);
    records.iter().map(|it| it["outcome"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

fn ledger(project: &Sandbox) -> String {
    project.sh("ls ~/.local/state/tenter/ledgers/*.jsonl").trim().into()
}

#[test]
fn failing_and_silent_runs_are_recorded_and_mentions_are_not() {
    let project = Sandbox::new().committed();
    let recorder = project.hook("evidence-recorder");
    failed(&recorder, "cargo test --no-fail-fast", &sample("cargo.coloured")).assert_silent();
    succeeded(&recorder, "npx tsc --noEmit", "").assert_silent();
    succeeded(&recorder, "echo \"12 passed\" # pytest", "12 passed").assert_silent();
    succeeded(&recorder, "cat log", "12 passed in 0.1s").assert_silent();

    let [tests, types] = &records(&project)[..] else { panic!() };
    assert_eq!(tests["counts"], json!({"passed": 2, "failed": 2, "skipped": 1}));
    assert_eq!(tests["suites"].as_array().unwrap().len(), 2);
    assert_eq!(tests["failed"], json!(["tests::adds_zero", "big"]));
    assert_eq!((&tests["outcome"], &tests["session"]), (&json!("failed"), &json!("session-1")));
    assert!(!tests["tail"].as_str().unwrap().contains("[0m"));
    assert_eq!((&types["kind"], &types["outcome"]), (&json!("types"), &json!("passed")));
}

#[test]
fn where_the_status_is_hidden_only_the_runners_summary_decides() {
    let project = Sandbox::new().committed();
    let recorder = project.hook("evidence-recorder");
    succeeded(&recorder, "pytest | tail -3", &sample("pytest.failed"));
    succeeded(&recorder, "go test ./... || true", &sample("go.broken"));
    failed(&recorder, "npx jest; ls nothing", &sample("jest.passed"));
    failed(&recorder, "pytest && git push", &sample("pytest.passed"));
    succeeded(&recorder, "cargo build 2>&1 | tail -1", "    Finished `dev` profile");
    assert_eq!(outcomes(&project), "failed failed passed passed passed");

    let project = Sandbox::new().committed();
    let recorder = project.hook("evidence-recorder");
    succeeded(&recorder, "pytest >/dev/null; echo '12 passed in 0.1s'", "12 passed in 0.1s");
    succeeded(&recorder, "cargo test | head -3", "\n\ntest result: ok. 3 passed; 0 failed");
    succeeded(&recorder, "pytest &", "");
    failed(&recorder, "git pull && pytest", "fatal: no remote");
    for (event, field, value) in [
        ("PostToolUse", "tool_response", json!({"stdout": "", "backgroundTaskId": "b1"})),
        ("PostToolUse", "tool_response", json!({"stdout": "1 passed in 1s", "interrupted": true})),
        ("PostToolUseFailure", "is_interrupt", json!(true)),
    ] {
        recorder.event(
            event,
            json!({"tool_name": "Bash", "tool_input": {"command": "pytest"}, field: value}),
        );
    }
    assert_eq!(outcomes(&project), ["unknown"; 7].join(" "));
}

#[test]
fn a_long_output_is_read_from_where_the_client_saved_it() {
    let project = Sandbox::new().committed();
    project.write("~/saved", "noise\n".repeat(1 << 20) + &sample("vitest.passed"));
    let response = json!({"stdout": "noise", "persistedOutputPath": project.path("~/saved")});
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "vitest"}, "tool_response": response});
    project.hook("evidence-recorder").event("PostToolUse", call).assert_silent();
    failed(&project.hook("evidence-recorder"), "vitest", &sample("vitest.end-cut"));
    let records = records(&project);
    assert_eq!(records[0]["counts"]["passed"], 4);
    assert_eq!(records[0]["tail"].as_str().unwrap().lines().count(), 40);
    assert_eq!(outcomes(&project), "passed failed");
}

#[test]
fn a_record_goes_to_the_repository_that_it_ran_in_and_its_worktrees() {
    let project = Sandbox::new().file("api/a.py", "").committed();
    project.sh("git init -q ../other; git worktree add -q ../linked");
    let recorder = project.hook("evidence-recorder");
    succeeded(&recorder, "cd ../other && pytest", "");
    succeeded(&recorder, "cd ~ && pytest", "").assert_silent();
    succeeded(&recorder, "cd ../linked/api && pytest -x", "");
    let [only] = &records(&project)[..] else { panic!() };
    assert_eq!((&only["dir"], &only["command"]), (&json!("api"), &json!("pytest -x")));
    assert!(project.sh("cd ../other; tenter evidence list").contains("pytest"));
}

#[test]
fn a_torn_line_hides_nothing_and_old_records_go() {
    let project = Sandbox::new().committed();
    let recorder = project.hook("evidence-recorder");
    succeeded(&recorder, "pytest", "");
    let mut old = records(&project).remove(0);
    let (file, line) = (ledger(&project), project.read(ledger(&project)));
    project.write(&file, line.clone() + &line[..line.len() / 2]);
    failed(&recorder, "pytest", "");
    assert_eq!(outcomes(&project), "passed failed");

    let time = old["time"].take();
    project.write(&file, line.replace(time.as_str().unwrap(), "2020-01-01T00:00:00Z") + &line);
    assert_eq!(outcomes(&project), "passed");
    failed(&recorder, "pytest", "");
    assert_eq!(project.read(&file).lines().count(), 2);
}

#[test]
fn output_lies_beside_the_ledger_and_goes_with_its_records() {
    let project = Sandbox::new().committed();
    let recorder = project.hook("evidence-recorder");
    let tails = || records(&project).iter().map(|it| it["tail"].clone()).collect::<Vec<_>>();
    succeeded(&recorder, "pytest", "took 41 ms");
    let (file, folder) = (ledger(&project), ledger(&project).replace(".jsonl", ".tails"));
    project.sh(&format!("for it in {folder}/*; do printf '{{\"torn' >>$it; done"));
    succeeded(&recorder, "pytest", "took\n42 ms");
    assert_eq!(tails(), ["took 41 ms", "took\n42 ms"]);
    assert!(!project.read(&file).contains("took"));

    let time = records(&project)[0]["time"].take();
    project
        .write(&file, project.read(&file).replace(time.as_str().unwrap(), "2020-01-01T00:00:00Z"));
    project.sh(&format!("touch -t 202001010000 {folder}/18262.jsonl"));
    succeeded(&recorder, "pytest", "took 43 ms");
    assert_eq!(tails(), ["took\n42 ms", "took 43 ms"]);
    assert!(!project.path(format!("{folder}/18262.jsonl")).exists());

    project.sh(&format!("rm -r {folder}"));
    assert_eq!(outcomes(&project), "passed passed");
}

#[test]
fn a_record_stays_current_until_the_code_changes() {
    let project = Sandbox::new().file("a.py", "1").file("src/gone.py", "").committed();
    let is_current = || project.tenter(&["evidence", "list", "-n1"]).stdout.contains("current");
    project.sh("git config core.autocrlf true; printf '2\\r\\n' >a.py; echo >'new one.py'; rm -r src; ln -s a.py link.py; echo >run.log");
    succeeded(&project.hook("evidence-recorder"), "pytest | tee run.log", "1 passed in 0.1s");
    assert!(is_current());
    project.sh("rm run.log; echo hi >README.md; git add -A; git commit -qm Two; git commit -q --amend -m 2");
    assert!(is_current());
    for change in
        ["echo 3 >a.py", "echo >b.py", "git checkout HEAD~ src", "mkdir src; echo >src/c.json"]
    {
        project.sh(&format!("{change}; git add -A; git commit -qm More"));
        assert!(!is_current(), "{change}");
        project.sh("git reset -q --hard HEAD~");
    }
    succeeded(&project.hook("evidence-recorder"), "pytest && sed -i s/2/3/ a.py", "");
    assert!(!is_current());
}

#[test]
fn a_command_can_be_recorded_by_hand() {
    let project = Sandbox::new().committed();
    let ran = project.tenter(&["evidence", "run", "--", "sh", "-c", "echo 41 ms; exit 3"]);
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (3, "41 ms\n", "Recorded script: failed\n"));
    project
        .tenter(&["evidence", "run", "--kind", "test", "echo", "2 passed in 1s"])
        .assert_says("test: 2 passed");
    project.tenter(&["evidence", "run", "no-such-tool"]).assert_says("cannot run `no-such-tool`");
    succeeded(&project.hook("evidence-recorder"), "tenter evidence run -- pytest", "");
    assert_eq!(outcomes(&project), "failed passed");
    Sandbox::new().tenter(&["evidence", "list"]).assert_says("this folder is in none");
}

#[test]
fn files_named_like_a_records_fields_do_not_hide_it() {
    let project = crate::pr::clone(Sandbox::new());
    project.sh("touch a.py tail time");
    succeeded(&project.hook("evidence-recorder"), "pytest", "9 passed in 1s");
    project.sh("git add .; git commit -qm More");
    let gate = project.hook("pr-claim-gate");
    gate.bash("gh pr create --title More --body 'All 9 tests pass.'").assert_silent();
    assert!(gate.bash("gh pr create --title More --body 'All 8 tests pass.'").asks());
}

#[test]
fn the_user_adds_commands_and_sets_how_much_output_is_kept() {
    let project = Sandbox::new().committed();
    project.write(
        ".claude/tenter.toml",
        "runs.extra = ['ci quick']\nevidence-recorder.tail_lines = 2",
    );
    for command in ["ci deploy", "ci quick"] {
        succeeded(&project.hook("evidence-recorder"), command, "a\nb\nc");
    }
    let [only] = &records(&project)[..] else { panic!() };
    assert_eq!((&only["command"], &only["tail"]), (&json!("ci quick"), &json!("b\nc")));
}
