//! `stop-handoff` and `precompact-handoff`.

use insta::assert_snapshot;
use tenter_testkit::wait_until;

use super::*;

fn saved(sandbox: &Sandbox, name: &str) -> String {
    sandbox.read(format!("{HANDOFFS}/{name}.md"))
}

/// Without what differs from run to run.
fn masked(sandbox: &Sandbox, name: &str) -> String {
    let head = sandbox.sh("git rev-parse HEAD");
    let text = saved(sandbox, name).replace(head.trim(), "HEAD").replace(&head[..7], "HEAD");
    let text = text.replace(sandbox.home.to_str().unwrap(), "~");
    let is_time = |word: &str| word.trim().trim_matches('"').parse::<jiff::Timestamp>().is_ok();
    let mask = |word: &str| {
        if is_time(word) { format!("TIME{}", &word[word.len() - 1..]) } else { word.into() }
    };
    text.split_inclusive([' ', '\n']).map(mask).collect()
}

fn compact(hook: &Program) {
    hook.event("PreCompact", json!({"trigger": "auto"})).assert_silent();
}

#[test]
fn a_live_handoff_says_where_the_session_stands() {
    let sandbox =
        Sandbox::new().file("a.rs", "").committed().file("a.rs", "x").file("new/b.rs", "");
    sandbox.sh("git remote add origin ../nowhere");
    let (hook, transcript) = (sandbox.hook("stop-handoff"), sandbox.transcript());
    transcript.title("importer").prompt("Move the importer to v2").prompt("two");
    hook.stop("Early.").assert_silent();
    transcript.prompt("three").prompt(&format!("Use {}", token())).prompt("<task-notification>x");
    for call in 0..400 {
        transcript.call("m", &call.to_string(), "Read", json!({})).result(
            &call.to_string(),
            "text",
            false,
        );
    }
    hook.stop("Done.\n\n## Next\nThe exporter.").assert_silent();
    let first = masked(&sandbox, "live-session-1");
    assert!(!first.contains(&token()));
    assert_snapshot!(first, @r#"
    ---
    tenter-handoff: 1
    kind: "live"
    path: "~/project"
    branch: "main"
    head: "HEAD"
    session: "session-1"
    name: "importer"
    written: TIME
    ---

    ## Goal
    - Move the importer to v2

    ## State
    - Branch: main
    - Last commit: HEAD Save
    - Unpushed: 1 commit
    - Uncommitted: 2 files
      - ` M` a.rs
      - `??` new/b.rs

    ## Recent requests
    - two
    - three
    - Use [tenter-redacted:github-token]

    ## Last reply
    > Done.
    >
    > ## Next
    > The exporter.
    "#);
    hook.stop("Done.\n\n## Next\nThe exporter.");
    assert_eq!(masked(&sandbox, "live-session-1"), first);
}

#[test]
fn each_session_has_its_own_file_and_cuts_fall_between_characters() {
    let sandbox = Sandbox::new();
    let hook = |id| sandbox.hook("stop-handoff").session(id);
    hook("silent").stop("Hello.").assert_silent();
    sandbox.transcript_of("headless").prompt("Do it");
    hook("headless").headless().stop("Done.").assert_silent();
    assert!(!sandbox.path(HANDOFFS).exists());

    for (id, letter) in [("a", "é"), ("b", "🙂")] {
        sandbox.transcript_of(id).prompt(&letter.repeat(300));
        hook(id).stop(&letter.repeat(500)).assert_silent();
    }
    for (id, letter) in [("a", "é"), ("b", "🙂")] {
        let text = saved(&sandbox, &format!("live-{id}"));
        assert!(text.contains(&format!("- {}…\n", letter.repeat(200))) && !text.contains("Branch"));
        assert!(text.ends_with(&format!("> …{}\n", letter.repeat(400))));
    }
}

#[test]
fn a_reader_never_sees_half_a_handoff() {
    let sandbox = Sandbox::new();
    sandbox.transcript().prompt("Do it");
    let stop = || sandbox.hook("stop-handoff").stop("The end.").assert_silent();
    stop();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| (0..20).for_each(|_| stop()));
        while !writer.is_finished() {
            assert!(saved(&sandbox, "live-session-1").ends_with("The end.\n"));
        }
    });
}

#[test]
fn a_snapshot_holds_what_a_summary_loses() {
    let sandbox = Sandbox::new().committed();
    let (hook, transcript) = (sandbox.hook("precompact-handoff"), sandbox.transcript());
    sandbox.hook("goal-pin").ran("echo goal: ship v2; echo detour: mend CI");
    let run = json!({"stdout": "test result: ok. 3 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out"});
    let run =
        json!({"tool_name": "Bash", "tool_input": {"command": "cargo test"}, "tool_response": run});
    sandbox.hook("evidence-recorder").event("PostToolUse", run);
    transcript.prompt("Move the importer to v2").prompt("Stop hook feedback:\nPush.");
    transcript.row(json!({"type": "user", "isMeta": true, "message": {"content": "Injected"}}));
    let did = |id, tool, input, result: &str| {
        transcript.call("m", id, tool, input).result(id, result, result.starts_with("PreToolUse"));
    };
    did("1", "Write", json!({"file_path": "a.rs", "content": ""}), "");
    did("2", "TaskCreate", json!({"subject": "Port it"}), "Task #1 created successfully: Port it");
    did("3", "TaskCreate", json!({"subject": "Test it"}), "Task #2 created successfully: Test it");
    did("4", "Bash", json!({"command": "sed -i s/a/b/ b.rs 2>/dev/null"}), "");
    sandbox.write(SETTINGS, "[precompact-handoff]\nkeep = 1");
    compact(&hook);
    did("5", "TaskUpdate", json!({"taskId": "1", "status": "completed"}), "");
    did(
        "6",
        "Write",
        json!({"file_path": "refused.rs", "content": ""}),
        "PreToolUse:Write hook error",
    );
    did("7", "Write", json!({"file_path": "a.rs", "content": ""}), "");
    let todos = json!([{"content": "Old", "status": "completed"}, {"content": "Docs", "status": "pending"}]);
    did("8", "TodoWrite", json!({"todos": todos}), "");
    hook.event(
        "PreCompact",
        json!({"trigger": "manual", "custom_instructions": "Keep\n## Snapshot names"}),
    )
    .assert_silent();
    assert_snapshot!(masked(&sandbox, "compact-session-1"), @r#"
    ---
    tenter-handoff: 1
    kind: "compact"
    path: "~/project"
    branch: "main"
    head: "HEAD"
    session: "session-1"
    name: null
    written: TIME
    ---

    ## Snapshot TIME (manual)

    ### Goal
    - ship v2
    - Detour: mend CI

    ### Instructions to the compaction
    - Keep ## Snapshot names

    ### Open to-do items
    - Test it
    - Docs

    ### State
    - Branch: main
    - Last commit: HEAD Save
    - Uncommitted: 0 files

    ### Last verification
    - `cargo test`: 3 passed, at TIME

    ### First request
    - Move the importer to v2

    ### Recent requests
    - Move the importer to v2

    ### Files changed, latest first
    - a.rs
    - b.rs
    "#);
}

#[test]
fn the_file_stays_bounded_and_needs_no_transcript() {
    let sandbox = Sandbox::new().committed();
    let (hook, transcript) = (sandbox.hook("precompact-handoff"), sandbox.transcript());
    compact(&hook);
    assert!(saved(&sandbox, "compact-session-1").contains("Branch: main"));
    for n in 0..100 {
        transcript.prompt(&format!("Request {n}.")).call(
            "m",
            "c",
            "Write",
            json!({"file_path": format!("{n}.rs"), "content": ""}),
        );
    }
    (0..6).for_each(|_| compact(&hook));
    let text = saved(&sandbox, "compact-session-1");
    let counts =
        ["## Snapshot", "- Request ", ".rs\n", "- Request 0."].map(|it| text.matches(it).count());
    assert_eq!(counts, [5, 5 * 14, 5 * 30, 5 * 2]);
}

#[test]
fn a_summary_is_added_later_and_only_if_the_user_asks() {
    let reviewer = "[reviewer]\ncommand = ['sh', '-c', 'cat > ~/request; seq 20']\n";
    let sandbox =
        Sandbox::new().file(SETTINGS, format!("{reviewer}[precompact-handoff]\nsummary = true"));
    sandbox.transcript().prompt(&format!("Use {}", token())).text("m", "We chose SQLite.");
    compact(&sandbox.hook("precompact-handoff"));
    wait_until(|| saved(&sandbox, "compact-session-1").ends_with("- 11\n- 12\n"));
    let request = sandbox.read("~/request");
    assert!(request.contains("We chose SQLite.") && !request.contains(&token()));
}

#[test]
fn git_is_asked_without_its_index_being_refreshed() {
    let sandbox = Sandbox::new().file("a.rs", "").committed();
    sandbox.sh("touch -t 202001010000 a.rs");
    sandbox.transcript().prompt("Do it");
    let index = || std::fs::read(sandbox.path(".git/index")).unwrap();
    let before = index();
    sandbox.hook("stop-handoff").stop("Done.").assert_silent();
    assert!(
        saved(&sandbox, "live-session-1").contains("Uncommitted: 0 files") && index() == before
    );
    sandbox.sh("git status");
    assert!(index() != before, "a plain `git status` does write it");
}
