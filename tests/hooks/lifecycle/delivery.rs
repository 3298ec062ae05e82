//! `sessionstart-handoff`, `reboot-stamp` and `tenter handoff`.

use tenter_testkit::ClientProcess;

use super::*;

/// Has a session do a turn, which leaves a live handoff.
fn work(sandbox: &Sandbox, client: &ClientProcess, id: &str, request: &str) {
    sandbox.transcript_of(id).prompt(request);
    sandbox.hook("stop-handoff").session(id).client(client).stop("Done.").assert_silent();
}

fn stamp(sandbox: &Sandbox, client: &ClientProcess, file: &str) -> Answer {
    let call = json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.path(file)}});
    sandbox.hook("reboot-stamp").session("writer").client(client).event("PostToolUse", call)
}

fn reboot(sandbox: &Sandbox, client: &ClientProcess, slug: &str, text: &str) -> String {
    let file = format!("{HANDOFFS}/reboot-2026-03-01-{slug}.md");
    sandbox.write(&file, text);
    stamp(sandbox, client, &file);
    file
}

fn start(sandbox: &Sandbox, client: &ClientProcess, id: &str) -> Answer {
    sandbox.hook("sessionstart-handoff").session(id).client(client).session_start("startup")
}

fn new() -> ClientProcess {
    ClientProcess::start()
}

#[test]
fn a_live_handoff_waits_for_its_client_to_clear_or_end() {
    let (sandbox, first) = (Sandbox::new().committed(), new());
    start(&sandbox, &first, "a").assert_silent();
    work(&sandbox, &first, "a", "Port the importer");
    sandbox
        .hook("precompact-handoff")
        .session("a")
        .client(&first)
        .event("PreCompact", json!({"trigger": "manual", "custom_instructions": "Keep the plan"}));
    start(&sandbox, &new(), "second").assert_silent();
    work(&sandbox, &new(), "newer", "Something else");

    let hook = sandbox.hook("sessionstart-handoff").client(&first);
    let compacted = note(&hook.clone().session("a").session_start("compact"));
    assert!(compacted.contains("## Snapshot") && !compacted.contains("Last reply"));
    hook.clone().session("a").session_start("resume").assert_silent();
    hook.clone().headless().session_start("startup").assert_silent();
    let cleared = hook.session("b").session_start("clear");
    cleared.assert_says("Port the importer").assert_says("not orders").assert_says("## Snapshot");
    cleared.assert_says("notice [sessionstart-handoff] Loaded the live handoff from");
    assert!(
        !note(&cleared).contains("HEAD has moved") && !note(&cleared).contains("Something else")
    );

    start(&sandbox.committed(), &new(), "c")
        .assert_says("Something else")
        .assert_says("HEAD has moved");
}

#[test]
fn a_session_that_only_carries_on_hands_the_goal_down() {
    let (sandbox, client) = (Sandbox::new().committed(), new());
    let sessions = [
        ("a", "Port the importer", "Port the importer"),
        ("b", "go on", "Port the importer"),
        ("c", "Pick up where we left off", "Port the importer"),
        ("d", "Fix the tests", "Fix the tests"),
        ("e", "ok, carry on with the rest", "Fix the tests"),
        ("f", "Continue yesterday's work on billing", "Continue yesterday's work on billing"),
    ];
    for (id, request, goal) in sessions {
        start(&sandbox, &client, id);
        sandbox.hook("goal-pin").session(id).client(&client).prompt(request);
        work(&sandbox, &client, id, request);
        let live = sandbox.read(format!("{HANDOFFS}/live-{id}.md"));
        assert!(live.contains(&format!("## Goal\n- {goal}\n\n")), "{live}");
    }
}

#[test]
fn a_snapshot_that_adds_nothing_to_the_live_handoff_is_left_out() {
    let (sandbox, client) = (Sandbox::new().committed(), new());
    sandbox.transcript_of("a").prompt("Port the importer");
    let compacting = sandbox.hook("precompact-handoff").session("a").client(&client);
    compacting.event("PreCompact", json!({"trigger": "auto"}));
    work(&sandbox, &client, "a", "Now the writer");
    let given = start(&sandbox, &client, "b").to_string();
    assert!(given.contains("Port the importer") && !given.contains("snapshot"), "{given}");
}

#[test]
fn a_handoff_of_doubtful_ownership_is_named_and_not_loaded() {
    let sandbox = Sandbox::new().committed();
    (0..4).for_each(|n| work(&sandbox, &new(), &format!("s{n}"), "Port the importer"));
    sandbox.sh("git checkout -qb topic");
    let said = note(&start(&sandbox, &new(), "next"));
    assert!(said.matches("/live-s").count() == 3 && !said.contains("Port the importer"), "{said}");
    sandbox.write("~/other/file", "");
    sandbox.hook("sessionstart-handoff").dir("~/other").session_start("startup").assert_silent();
}

#[test]
fn outside_git_it_takes_the_same_name_or_the_same_client() {
    let (sandbox, client) = (Sandbox::new(), new());
    sandbox.transcript_of("named").title("taxes");
    work(&sandbox, &new(), "named", "Add up the receipts");
    let named = |name| {
        let event = json!({"source": "startup", "session_title": name});
        sandbox.hook("sessionstart-handoff").session(name).event("SessionStart", event)
    };
    named("taxes").assert_says("Add up the receipts");
    named("garden").assert_silent();
    assert!(!note(&start(&sandbox, &client, "a")).contains("receipts"));
    work(&sandbox, &client, "a", "Plan the trip");
    start(&sandbox, &client, "b").assert_says("Plan the trip");
}

#[test]
fn a_ticket_takes_a_reboot_handoff_through_clear_and_nowhere_else() {
    let (sandbox, client) = (Sandbox::new().committed(), new());
    reboot(&sandbox, &client, "older", "The older plan");
    let file = reboot(&sandbox, &client, "importer", "Next: the exporter");
    start(&sandbox, &new(), "other").assert_silent();
    sandbox.write(SETTINGS, "[sessionstart-handoff]\nshadow = true");
    start(&sandbox, &client, "in-shadow").assert_silent();
    sandbox.sh("git checkout -qb topic; rm ~/.claude/tenter.toml");
    start(&sandbox, &client, "b")
        .assert_says("Next: the exporter")
        .assert_says("Loaded the reboot handoff");
    sandbox
        .hook("restate-gate")
        .session("b")
        .prompt("Do the next step of the plan")
        .assert_silent();
    sandbox
        .hook("leg-scope")
        .session("b")
        .prompt("Do the next step of the plan")
        .assert_says("leg-done:");
    start(&sandbox, &client, "c").assert_silent();

    sandbox.write(&file, sandbox.read(&file) + "\nThen: the docs");
    stamp(&sandbox, &client, &file).assert_silent();
    start(&sandbox, &client, "d").assert_says("Then: the docs");
}

#[test]
fn a_process_that_only_shares_the_id_has_no_ticket() {
    let (sandbox, client) = (Sandbox::new(), new());
    reboot(&sandbox, &client, "importer", "Next: the exporter");
    sandbox.sh(r#"cd ~/.local/state/tenter; perl -pi -e 's/"started":"(\d+-\w+)"/"started":"9$1"/' handoff-tickets/*.json sessions/writer/entry.jsonl"#);
    assert!(!note(&start(&sandbox, &client, "next")).contains("the exporter"));
}

#[test]
fn of_sessions_that_start_together_one_gets_the_reboot_handoff() {
    let sandbox = Sandbox::new().committed();
    reboot(&sandbox, &new(), "older", "The older plan");
    reboot(&sandbox, &new(), "z", "The newer plan");
    let notes = together(8, |n| note(&start(&sandbox, &new(), &n.to_string()))).concat();
    assert_eq!([notes.matches("newer plan").count(), notes.matches("older plan").count()], [1, 0]);
}

#[test]
fn old_handoffs_are_passed_over_and_in_the_end_removed() {
    let sandbox = Sandbox::new().committed().file(SETTINGS, "[handoff]\ndir = '~/my notes'");
    let write = |name: &str, kind, days: i64| {
        let written = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days);
        let block = format!(
            "kind: {kind}\npath: {}\nbranch: main\nwritten: {written}",
            sandbox.project.display()
        );
        sandbox.write(
            format!("~/my notes/{name}"),
            format!("---\ntenter-handoff: 1\n{block}\n---\nText of {name}"),
        );
    };
    write("a.md", "reboot", 8);
    write("b.md", "live", 15);
    sandbox.write("~/my notes/mine.md", "Not a handoff");
    for name in ["b.md", "mine.md"] {
        age_file(&sandbox.path("~/my notes").join(name), 31);
    }
    start(&sandbox, &new(), "a").assert_silent();
    assert_eq!(sandbox.sh("ls ~/my\\ notes"), "a.md\nmine.md\n");
    write("reboot-by-name-only.md", "live", 13);
    start(&sandbox, &new(), "b").assert_says("live handoff from 13d ago");
}

#[test]
fn a_long_note_is_cut_at_a_line_and_gives_the_path() {
    let lines = |count| (1..=count).map(|n| format!("Line {n} é.\r\n")).collect::<String>();
    let (sandbox, client) = (Sandbox::new().file("SESSION_NOTES.md", lines(70)), new());
    let said = note(&start(&sandbox, &client, "a"));
    assert!(said.contains("Line 60 é.\n[Cut here") && !said.contains("Line 61"));

    let file = reboot(&sandbox, &client, "long", &lines(5000));
    let said = note(&start(&sandbox, &client, "b"));
    assert!((8800..=9000).contains(&said.chars().count()) && said.contains(" é.\n[Cut here"));
    assert!(
        said.contains(sandbox.path(file).to_str().unwrap()) && said.contains("SESSION_NOTES.md")
    );

    sandbox.sh("echo private > ~/private; ln -sf ~/private SESSION_NOTES.md");
    start(&sandbox, &client, "c").assert_silent();
}

#[test]
fn stamping_adds_only_what_is_missing() {
    let (sandbox, client) = (Sandbox::new().committed(), new());
    let file = format!("{HANDOFFS}/reboot-2026-03-01-my-plan.md");
    sandbox.write(&file, "---\nbranch: \"elsewhere\"\n---\n# Plan\n\n---\n");
    stamp(&sandbox, &client, &file).assert_says("Read it again");
    let stamped = sandbox.read(&file);
    assert!(
        stamped.starts_with("---\nbranch: \"elsewhere\"\ntenter-handoff: 1\nkind: \"reboot\"\n")
    );
    assert!(
        stamped.contains("name: \"my-plan\"\n") && stamped.ends_with("Z\"\n---\n# Plan\n\n---\n")
    );
    stamp(&sandbox, &client, &file).assert_silent();
    assert_eq!(sandbox.read(&file), stamped);

    for other in ["plan.md", &format!("{HANDOFFS}/deeper/plan.md"), &format!("{HANDOFFS}/plan.txt")]
    {
        sandbox.write(other, "Plan");
        stamp(&sandbox, &client, other).assert_silent();
        assert_eq!(sandbox.read(other), "Plan");
    }
}

#[test]
fn the_command_says_where_to_write_and_reads_the_folder() {
    let sandbox = Sandbox::new().committed();
    sandbox.tenter(&["handoff", "list"]).assert_says("There is no handoff");
    let path = || sandbox.tenter(&["handoff", "path", "../My Plan"]).stdout.trim_end().to_owned();
    let file = path();
    assert!(
        Path::new(&file).parent() == Some(&sandbox.path(HANDOFFS)) && file.ends_with("-my-plan.md")
    );
    std::fs::write(&file, "Next: the exporter").unwrap();
    assert!(path().ends_with("-my-plan-2.md"));
    assert!(!note(start(&sandbox, &new(), "a").assert_says(&file)).contains("exporter"));

    stamp(&sandbox, &new(), &file);
    sandbox.tenter(&["handoff", "show"]).assert_says("Next: the exporter");
    sandbox.tenter(&["handoff", "show", "my-plan"]).assert_says("Next: the exporter");
    assert_eq!(sandbox.tenter(&["handoff", "show", "other"]).code, 1);
    start(&sandbox, &new(), "b");
    sandbox.tenter(&["handoff", "list"]).assert_says("reboot, delivered  ~/project  main");
}

#[test]
fn a_handoff_is_loaded_whatever_its_lines_end_with() {
    for end in ["\r", "\r\n"] {
        let (sandbox, client) = (Sandbox::new().committed(), new());
        let file = reboot(&sandbox, &client, "plan", "Done: the reader\nNext: the writer\n");
        sandbox.write(&file, sandbox.read(&file).replace('\n', end));
        stamp(&sandbox, &client, &file).assert_silent();
        assert!(
            note(&start(&sandbox, &client, "b")).contains("\n\nDone: the reader\nNext: the writer")
        );
    }
}

#[test]
fn a_headless_run_that_compacts_does_not_displace_a_live_handoff() {
    let sandbox = Sandbox::new().committed();
    work(&sandbox, &new(), "a", "Port the importer");
    let script = sandbox.hook("precompact-handoff").session("script").client(&new()).headless();
    script.event("PreCompact", json!({"trigger": "auto"}));
    let given = note(&start(&sandbox, &new(), "b"));
    assert!(given.contains("Port the importer") && !given.contains("## Snapshot"), "{given}");
}

#[test]
fn a_complete_block_still_gets_a_ticket_which_lasts_a_week() {
    let (sandbox, client) = (Sandbox::new().committed(), new());
    // The block is of another place, so only a ticket can bring it here.
    let block = "tenter-handoff: 1\nkind: reboot\npath: /elsewhere\nbranch: x\nhead: null\nsession: null\nname: null";
    let text =
        |next| format!("---\n{block}\nwritten: {}\n---\nNext: {next}", jiff::Timestamp::now());
    let file = reboot(&sandbox, &client, "plan", &text("the reader"));
    start(&sandbox, &client, "a").assert_says("Next: the reader");

    sandbox.write(&file, text("the writer"));
    stamp(&sandbox, &client, &file).assert_silent();
    let tickets = sandbox.path("~/.local/state/tenter/handoff-tickets").read_dir().unwrap();
    tickets.for_each(|ticket| age_file(&ticket.unwrap().path(), 8));
    start(&sandbox, &client, "b").assert_silent();
}

#[test]
fn a_handoff_of_days_ago_is_still_read_where_it_can_matter() {
    let (sandbox, idle) = (Sandbox::new().committed(), new());
    let [holiday, early, late] = [1, 2, 3].map(|it| format!("{it:08}-0000-4000-8000-000000000000"));
    let age = |kind: &str, id: &str, days: u64| {
        let file = format!("{HANDOFFS}/{kind}-{id}.md");
        let then = jiff::Timestamp::now() - Duration::from_hours(24 * days);
        sandbox.sh(&format!("perl -pi -e 's/^written: .*/written: {then}/' {file}"));
        age_file(&sandbox.path(file), days);
    };
    work(&sandbox, &idle, &holiday, "Left open over a holiday");
    for (id, request) in [(&early, "The first job"), (&late, "The second job")] {
        work(&sandbox, &new(), id, request);
    }
    let compaction = json!({"trigger": "manual", "custom_instructions": "Keep the plan"});
    sandbox.hook("precompact-handoff").session(&late).event("PreCompact", compaction);
    let by_hand = format!("{HANDOFFS}/live-migration.md");
    sandbox.write(&by_hand, "Written by hand");
    stamp(&sandbox, &new(), &by_hand);
    age("live", &holiday, 8);
    age("live", &early, 7);
    age("compact", &late, 6);
    age("live", "migration", 6);
    age("live", &late, 5);

    let started = note(&start(&sandbox, &new(), "a"));
    assert!(started.contains("The second job") && started.contains("## Snapshot"));
    assert!(started.contains("Written by hand") && !started.contains("The first job"));
    let hook = sandbox.hook("sessionstart-handoff").session("b").client(&idle);
    hook.session_start("clear").assert_says("Left open over a holiday");
}
