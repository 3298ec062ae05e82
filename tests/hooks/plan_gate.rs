use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::{Answer, Sandbox};

fn edit(project: &Sandbox, file: &str) -> Answer {
    project.hook("plan-gate").call("Write", json!({"file_path": file, "content": "x"}))
}

#[test]
fn the_first_source_edit_without_a_plan_gets_the_only_note() {
    let project = Sandbox::new().file(".gitignore", "tmp/").committed();
    for file in ["README.md", "tmp/a.rs", "node_modules/a.js", "../outside.rs"] {
        edit(&project, file).assert_silent();
    }
    assert_snapshot!(edit(&project, "src/a.rs"), @"note [plan-gate] No plan in ~/project has changed in the last 14 days (looked for PLAN.md, SPEC.md, *.spec.md, and Markdown under plans/, specs/ or tasks/). If this is more than a small fix, first write down the goal, the steps and how you will check them.");
    edit(&project, "src/b.rs").assert_silent();
}

#[test]
fn a_plan_must_be_recent_filled_and_the_projects_own() {
    const OLD: &str =
        "plan PLAN.md; git add .; GIT_COMMITTER_DATE=2001-01-01T00:00:00 git commit -qm Plan";
    for (setup, counts) in [
        ("plan PLAN.md", true),
        ("plan docs/spec.md; rm -rf .git", true),
        ("plan a/login.spec.md", true),
        ("plan docs/plans/q1/a.md; echo plans > .gitignore", true),
        ("plan tasks/a.md; git add .; git commit -qm Plan; touch -t 200101010000 tasks/a.md", true),
        (&format!("{OLD}; echo More >> PLAN.md"), true),
        (&format!("{OLD}; git commit -q --allow-empty -m Later"), false),
        ("plan PLAN.md; touch -t 200101010000 PLAN.md", false),
        ("echo > PLAN.md", false),
        ("plan node_modules/x/PLAN.md; plan .venv/specs/a.md", false),
        ("plan tasks/build.txt; plan explanation.md", false),
    ] {
        let project = Sandbox::new().committed();
        project.sh(&format!("plan() {{ mkdir -p $(dirname $1); echo Steps > $1; }}; {setup}"));
        let answer = edit(&project, "a.py");
        assert_eq!((answer.code, answer.stdout.is_empty()), (0, counts), "{setup}");
    }
}

#[test]
fn a_plan_from_plan_mode_counts_if_it_was_approved() {
    for is_refused in [false, true] {
        let project = Sandbox::new();
        project
            .transcript()
            .call("m1", "p1", "ExitPlanMode", json!({}))
            .result("p1", "Plan", is_refused);
        assert_eq!(edit(&project, "a.py").stdout.is_empty(), !is_refused);
    }
}

#[test]
fn the_tree_is_searched_once() {
    let project = Sandbox::new().file("PLAN.md", "Steps");
    edit(&project, "a.py").assert_silent();
    project.sh("rm PLAN.md");
    edit(&project, "b.py").assert_silent();
}

#[test]
fn the_globs_and_the_window_can_be_set() {
    for (settings, counts) in [
        ("globs = ['rfcs/*']", false),
        ("window_days = 30000", false),
        ("globs = ['rfcs/*']\nwindow_days = 30000", true),
    ] {
        let project = Sandbox::new().file("rfcs/1.txt", "Steps");
        project.write(".claude/tenter.toml", format!("[plan-gate]\n{settings}"));
        project.sh("touch -t 200101010000 rfcs/1.txt");
        assert_eq!(edit(&project, "a.py").stdout.is_empty(), counts, "{settings}");
    }
}
