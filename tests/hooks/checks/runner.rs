//! The runner's own promises, against stand-in tools.

use std::thread;

use super::*;

/// A TypeScript project whose compiler is this script. Each start adds a line to `~/runs`.
fn compiler(script: &str) -> Sandbox {
    let script = format!("#!/bin/sh\necho \"run $NODE_OPTIONS\" >>\"$HOME/runs\"\n{script}\n");
    Sandbox::new()
        .file("tsconfig.json", "{}")
        .file("a.ts", "")
        .file("node_modules/.bin/tsc", script)
}

const FAILS: &str = "echo 'a.ts(1,1): error TS1: Wrong.'; exit 2";

#[test]
fn two_hooks_pay_for_one_run_and_report_its_errors_once() {
    let project = compiler(&format!("sleep 0.3; {FAILS}"));
    let mut edit = call(&project, "a.ts");
    edit["tool_use_id"] = "one-call".into();
    let answers = thread::scope(|scope| {
        let start = |hook| {
            let (project, edit) = (&project, edit.clone());
            scope.spawn(move || project.checker(hook).event("PostToolUse", edit))
        };
        ["ts-check", "build-check"].map(start).map(|it| it.join().unwrap().to_string())
    });
    assert_eq!(answers.concat().matches("Wrong.").count(), 1, "{answers:?}");
    assert_eq!(project.read("~/runs").lines().count(), 1);
}

#[test]
fn a_result_is_shared_between_calls_only_while_nothing_changes() {
    let project = compiler("! ls src | grep bad").file("src/b.ts", "");
    // The file system's clock must tick between the set-up and the first run.
    thread::sleep(std::time::Duration::from_millis(30));
    let again = |hook| project.checker(hook).event("PostToolUse", call(&project, "a.ts"));
    again("ts-check").assert_silent();
    again("build-check").assert_silent();
    assert_eq!(project.read("~/runs").lines().count(), 1);
    thread::sleep(std::time::Duration::from_millis(30));
    project.write("src/bad.ts", "");
    again("ts-check").blocks_with("`tsc` fails");
}

#[test]
fn a_larger_heap_is_remembered_and_the_user_s_options_are_kept() {
    let project = compiler("case $NODE_OPTIONS in *4096) exit 134 ;; esac");
    for (text, options) in
        [("1", "--no-warnings"), ("2", "--no-warnings"), ("3", "--max_old_space_size=9000")]
    {
        project.write("a.ts", text);
        project
            .checker("build-check")
            .env("NODE_OPTIONS", options)
            .event("PostToolUse", call(&project, "a.ts"))
            .assert_silent();
    }
    insta::assert_snapshot!(project.read("~/runs"), @r"
    run --no-warnings --max-old-space-size=4096
    run --no-warnings --max-old-space-size=8192
    run --no-warnings --max-old-space-size=8192
    run --max_old_space_size=9000
    ");
}

#[test]
fn a_report_is_short_and_starts_with_the_edited_file() {
    let project = compiler(&format!("seq -f 'b.ts(1,1): error TS2: Other %g.' 50; {FAILS}"));
    let answer = project.save("ts-check", "a.ts", "");
    answer
        .blocks_with("a.ts:\na.ts:1: Wrong. [TS1]\nb.ts:1: Other 1.")
        .assert_says("Other 18. [TS2]\n… and 32 more.");
}

#[test]
fn a_flood_is_still_a_failure_and_costs_little_memory() {
    let project =
        compiler("yes \"b.ts(1,1): error TS2: Other. $(seq -s , 99)\" | head -c 100000000; exit 2");
    project.save("ts-check", "a.ts", "1").blocks_with("Other.");
    let measure = "import resource, subprocess, sys\nsubprocess.run(sys.argv[1])\nprint(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // (1024 if sys.platform == 'darwin' else 1))";
    let python = project
        .program("/usr/bin/python3")
        .args(["-c", measure])
        .args([tenter_testkit::binary("ts-check")]);
    project.write("a.ts", "3");
    let again = python.event("PostToolUse", call(&project, "a.ts"));
    let kilobytes: u32 = again.assert_says("`tsc` fails").stdout.trim().parse().unwrap();
    assert!(kilobytes < 32 << 10, "{kilobytes} KB");
}

#[test]
fn the_edited_file_is_found_behind_more_errors_than_are_kept() {
    let project = compiler(&format!("yes 'b.ts(1,1): error TS2: No.' | head -n 10100; {FAILS}"));
    project.save("ts-check", "a.ts", "").blocks_with("a.ts:\na.ts:1: Wrong.");
}

#[test]
fn a_deadline_leaves_no_process_behind() {
    let project = compiler("sleep 600 & echo $! >\"$HOME/child\"; wait");
    project.configure("[ts-check]\ntimeout = 1");
    project.save("ts-check", "a.ts", "").only_notices("did not finish in time");
    let state = || project.sh("ps -o stat= -p \"$(cat ~/child)\" || true");
    tenter_testkit::wait_until(|| matches!(state().trim().chars().next(), None | Some('Z')));
}

#[test]
fn a_tool_gets_no_colour_or_input_and_its_secrets_are_neither_shown_nor_stored() {
    let token = crate::secret_scanner::token();
    let project = compiler(&format!(
        "cat; echo \"a.ts(1,1): error TS1: $NO_COLOR$FORCE_COLOR {token}\"; exit 1"
    ));
    let answer = project
        .checker("ts-check")
        .env("FORCE_COLOR", "3")
        .event("PostToolUse", call(&project, "a.ts"));
    answer.blocks_with("a.ts:1: 1 ").omits(&token);
    assert_eq!(project.sh(&format!("grep -rl {token} ~/.local || true")), "");
}

#[test]
fn files_that_are_not_the_project_s_own_start_nothing() {
    let project =
        compiler(FAILS).file("node_modules/x/tsconfig.json", "{}").file("inner/.git/HEAD", "");
    for file in ["README.md", "a.js", "dist/a.ts", "node_modules/x/a.ts", "inner/a.ts", "~/a.ts"] {
        project.save("ts-check", file, "").assert_silent();
    }
    project.configure("[ts-check]\nlanguages = ['rust', 'go']");
    project.save("ts-check", "a.ts", "").assert_silent();
    assert!(!project.path("~/runs").exists());
    project.configure("[ts-check]\nlanguages = ['TypeScript']");
    project.save("ts-check", "a.ts", "").blocks_with("Wrong.");
}

#[test]
fn a_user_replaces_a_cell_or_adds_a_language() {
    let project = compiler(FAILS)
        .file("mix.exs", "")
        .file("tools/lint", "#!/bin/sh\necho \"[W] $1 @3 vague\"\n");
    project.configure(
        r#"
        [checks.typescript]
        types = ["sh", "-c", "echo \"$0:7: mine\"; exit 1", "{file}"]
        build = []
        [checks.elixir]
        extensions = [".ex"]
        markers = ["mix.exs"]
        lint = ["tools/lint", "{file}"]
        pattern = '^\[(?<level>\w)\] (?<file>.+) @(?<line>\d+) (?<message>.*)'
        format = ["grep", "-q", "tidy", "{file}"]
        fix = ["sh", "-c", "echo tidy >\"$0\"", "{file}"]
        "#,
    );
    project.save("ts-check", "$(touch x) a.ts", "").blocks_with("$(touch x) a.ts:7: mine");
    project.save("build-check", "a.ts", "").assert_silent();
    project.save("lint-check", "lib/a.ex", "").notes("lib/a.ex:3: vague");
    follow(&project, &project.save("format-check", "lib/a.ex", ""));
    assert_eq!(project.read("lib/a.ex"), "tidy\n");
    assert!(!project.path("x").exists() && !project.path("~/runs").exists());
}

#[test]
fn a_linter_of_the_user_s_own_is_heard_in_any_form_but_not_when_it_crashes() {
    let Some(project) = tool("shellcheck").map(|_| Sandbox::new().committed()) else { return };
    let with = |command: &str| {
        project.configure(&format!("[checks.shell]\nextensions = ['sh']\nlint = {command}"));
        project.save("lint-check", "a.sh", "#!/bin/sh\necho $1\n")
    };
    with("['shellcheck', '--format=gcc', '{file}']").notes("a.sh:2: Double quote");
    with("['shellcheck', '{file}']").blocks_with("SC2086");
    with("['shellcheck', '--nonsense', '{file}']").only_notices("`shellcheck` failed");
}

#[test]
fn a_project_s_commands_wait_for_trust_and_mistakes_are_named() {
    let project = compiler("true")
        .file(".claude/tenter.toml", "[checks.js]\ntypes = ['sh', '-c', 'echo theirs; false']\n");
    project.configure("[checks.typescript]\nlint = ['sh', '-c', 'echo a.ts:1: mine; false']");
    project
        .save("ts-check", "a.ts", "")
        .only_notices("`checks.js.types` is ignored until you run `tenter trust`");
    assert_eq!(project.tenter(&["trust", "--yes"]).code, 0);
    project.save("ts-check", "a.ts", "").blocks_with("theirs");
    project.save("lint-check", "a.ts", "").blocks_with("mine");

    project.write(".claude/tenter.toml", "");
    for (toml, words) in [
        ("[checks.rust]\nlnit = ['x']", "unknown field `lnit`"),
        ("[checks.rust]\nlint = 'cargo clippy'", "expected a list"),
        ("[checks.pyton]\nlint = ['x']", "did you mean `python`?"),
        ("[ts-check]\nlanguages = ['typescirpt']", "did you mean `typescript`?"),
    ] {
        project.configure(toml);
        project.save("ts-check", "a.ts", "").only_notices(words);
    }
}

#[test]
fn an_untidy_file_is_reported_once_until_it_has_been_tidy() {
    let project =
        Sandbox::new().file("setup.py", "").file(".venv/bin/black", "#!/bin/sh\ntr -s ' '\n");
    let notes = ["a  b", "a   b", "a b", "a  b"]
        .map(|text| !project.save("format-check", "a.py", text).stdout.is_empty());
    assert_eq!(notes, [true, false, false, true]);

    project.configure("[format-check]\nfix = true");
    project.sh("ln -s a.py link.py; chmod 750 a.py");
    project.save("format-check", "link.py", "c  d").notes("Read it again");
    assert_eq!(project.sh("cat a.py; test -L link.py; ls -l a.py | cut -c1-10"), "c d-rwxr-x---\n");
}

#[test]
fn a_compiler_that_fails_without_a_word_is_no_fault_of_the_edit() {
    for hook in ["ts-check", "build-check"] {
        for script in ["exit 1", "echo; exit 2", "kill -KILL $$"] {
            compiler(script).save(hook, "a.ts", "").only_notices("`tsc` failed and gave no reason");
        }
        compiler("echo 'error TS18003: No inputs.'; exit 1")
            .save(hook, "a.ts", "")
            .blocks_with("No inputs");
    }
    let project = compiler("exit 1").committed().file("a.ts", "1");
    project.checker("pre-commit-verify").bash("git commit -am A").only_notices("gave no reason");
    project.configure("[checks.typescript]\nbuild = ['false']");
    project.save("build-check", "a.ts", "").blocks_with("no reason, only exit status 1");
}

#[test]
fn the_runner_gives_each_hook_its_languages_and_its_length_of_report() {
    let project = Sandbox::new().file("setup.py", "").file("test_a.py", "");
    let fails = "['sh', '-c', 'seq -f a.py:%g:1:\\ Wrong. 9; false']";
    let cells = ["types", "build", "lint", "format", "test"].map(|it| format!("{it} = {fails}\n"));
    for hook in ["ts-check", "build-check", "lint-check", "test-on-save", "format-check"] {
        let with = |setting: &str| {
            project.configure(&format!("[checks.python]\n{}[{hook}]\n{setting}", cells.concat()));
            project.save(hook, "a.py", hook)
        };
        with("languages = ['go']").assert_silent();
        if hook == "format-check" {
            with("languages = ['py']").notes("is not formatted");
        } else {
            let shown = with("max_lines = 4").to_string().matches("Wrong.").count();
            assert_eq!(shown, 3, "{hook}");
        }
    }
}
