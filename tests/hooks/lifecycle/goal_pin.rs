use insta::assert_snapshot;

use super::*;

fn recap(sandbox: &Sandbox) -> String {
    sandbox.hook("goal-pin").args(["--show", "--session", "session-1"]).run().stdout
}

#[test]
fn markers_move_the_goal_and_the_detours() {
    let sandbox = Sandbox::new();
    let pin = sandbox.hook("goal-pin");
    pin.prompt("hi there").assert_silent();
    pin.prompt("Pick up where we left off.").assert_silent();
    pin.prompt("Move the importer to v2")
        .assert_says("Goal (provisional): Move the importer to v2");
    pin.ran("echo 'asked-for: all 3 importers on v2'; echo 'asked-for: something else'")
        .assert_silent();
    let failed = json!({"tool_name": "Bash", "tool_input": {"command": "echo \"detour: CI's cache\"; make && echo detour-done"}});
    pin.event("PostToolUseFailure", failed).assert_silent();
    pin.ran("echo detour: a flaky test; echo detour-done; grep 'goal: no' x").assert_silent();
    assert_snapshot!(recap(&sandbox), @r"
    Goal: all 3 importers on v2
    Detour: CI's cache
    Last request: Move the importer to v2
    ");
    assert_eq!(status(&sandbox), "Goal: all 3 importers on v2 · Detour: CI's cache\n");

    pin.ran("echo 'leg-done: one importer'; for n in 1 2 3 4 5 6; do echo detour: $n; done");
    pin.ran(&"echo detour-done;".repeat(4));
    pin.session_start("compact").assert_says("Goal: one importer\nDetour: 2\n");
    pin.ran("echo detour-done; echo detour-done");
    pin.session_start("resume").assert_says("Detour: none");
    pin.session_start("startup").assert_silent();
}

#[test]
fn the_model_is_reminded_after_a_change_and_every_few_prompts() {
    let sandbox = Sandbox::new().file(SETTINGS, "[goal-pin]\nremind_every = 3");
    let pin = sandbox.hook("goal-pin");
    let noted = |_| !note(&pin.prompt("Carry on with the importer")).is_empty();
    assert_eq!([(); 5].map(noted), [true, false, false, true, false]);
    pin.ran("echo goal: ship it");
    pin.prompt("<task-notification>done</task-notification>").assert_silent();
    pin.prompt("ok").assert_says("Goal: ship it");
}

#[test]
fn absence_runs_from_the_end_of_the_turn() {
    let sandbox = Sandbox::new();
    let pin = sandbox.hook("goal-pin");
    pin.prompt("Move the importer to v2");
    backdate(&sandbox, "session-1", "entry", "/last_active", 90);
    pin.stop("That took an hour and a half.").assert_silent();
    pin.prompt("And the exporter").assert_silent();
    pin.stop("Done.");
    backdate(&sandbox, "session-1", "goal", "/idle_since", 45);
    pin.prompt("Where are we")
        .assert_says("back after 45m")
        .assert_says("Last request: And the exporter");
    pin.prompt("Thanks").assert_silent();
}

#[test]
fn subagents_and_headless_sessions_are_left_alone() {
    let sandbox = Sandbox::new();
    let pin = sandbox.hook("goal-pin");
    pin.clone().headless().prompt("Move the importer to v2").assert_silent();
    let call =
        json!({"agent_id": "a", "tool_name": "Bash", "tool_input": {"command": "echo goal: mine"}});
    pin.event("PostToolUse", call).assert_silent();
    assert_eq!(recap(&sandbox), "No goal is pinned yet.\n");
}

#[test]
fn a_board_is_asked_for_once_for_each_change() {
    let sandbox = Sandbox::new().file(SETTINGS, "[goal-pin]\nboard_url = 'https://example.com/b'");
    let pin = sandbox.hook("goal-pin");
    let post =
        |input| pin.event("PostToolUse", json!({"tool_name": "ArtifactData", "tool_input": input}));
    pin.ran("echo goal: one");
    post(json!({"action": "get"})).assert_silent();
    pin.stop_again("Done.").assert_silent();
    assert!(pin.stop("Done.").assert_says("https://example.com/b").blocks());
    pin.stop("Done.").assert_silent();
    pin.ran("echo goal: two");
    post(json!({"url": "https://example.com/b"})).assert_silent();
    pin.stop("Done.").assert_silent();
}

#[test]
fn the_status_line_is_cut_by_display_width_and_keeps_what_it_wraps() {
    let sandbox = Sandbox::new();
    sandbox.hook("goal-pin").ran(&format!("echo goal: {}; echo detour: CI", "漢".repeat(40)));
    let status = json!({
        "session_id": "session-1",
        "context_window": {"used_percentage": 13},
        "rate_limits": {
            "five_hour": {"used_percentage": 41.6, "resets_at": 99_999_999_999u64},
            "seven_day": {"used_percentage": 90, "resets_at": 1},
        },
    });
    let line = statusline(&sandbox).env("COLUMNS", "40");
    let wrapping = line.clone().args(["--wrap", r"grep -c five_hour; printf '\033[1mtheirs'"]);
    assert_eq!(
        wrapping.stdin(status.to_string()).stdout,
        format!("1\n\x1b[1mtheirs\nGoal: {}… · Detour: CI\ncontext 13% · 5h 42%\n", "漢".repeat(8))
    );
    let broken = line.args(["--wrap", "echo theirs; exit 1"]).stdin("not JSON");
    assert_eq!((broken.code, &*broken.stdout), (0, "theirs\n5h 42%\n"));
}
