//! Each keyword nudge, with prompts that must set it off and near misses that must not.

use insta::assert_snapshot;
use serde_json::{Value, json};
use tenter_testkit::Sandbox;

use super::{configured, equipped};

/// The prompts are a line each.
#[track_caller]
fn tells_apart(hook: &str, hits: &str, misses: &str) {
    let sandbox = equipped();
    let cases = hits.lines().map(|it| (it, true)).chain(misses.lines().map(|it| (it, false)));
    let is_wrong = |(prompt, fires): &(&str, bool)| {
        sandbox.hook(hook).prompt(prompt).stdout.is_empty() == *fires
    };
    let wrong: Vec<_> = cases
        .filter(is_wrong)
        .map(|(prompt, fires)| format!("{fires}: {}", prompt.trim()))
        .collect();
    assert!(wrong.is_empty(), "{hook} should have said:\n{}", wrong.join("\n"));
}

#[test]
fn facts_are_told_from_coding_requests() {
    tells_apart(
        "factual-guardrail-nudge",
        "Summarise this article for me
        could you please research how others rate-limit webhooks
        look up the default timeout of nginx
        fact-check the second paragraph
        When did Python 2 reach end of life?
        is it true that SQLite is the most deployed database
        According to the RFC, may a header repeat?
        what does the POSIX spec say about rename?
        compare the two, with sources
        is moment.js still maintained?
        tl;dr of this thread please",
        "free the resource when the socket closes
        move this into its own source file
        I'm excited to try the new parser
        validate the JWT's claims before use
        check the token claim and reject it
        sort the rows according to priority
        write a function to summarize the totals
        parse the header and look up the user by id
        add a summary field to the report
        add Google login",
    );
}

#[test]
fn corrections_are_told_from_their_neighbours() {
    tells_apart(
        "correction-detect",
        "No, use the other endpoint
        wrong
        Wrong file.
        hmm, that's not what I meant
        You missed the second caller
        I said tabs, not spaces
        still failing
        that didn't work
        same error
        way too long
        too much jargon, say it in plain English
        why did you delete the tests?
        no",
        "no problem
        not sure, try both
        stop the server
        wrongly typed field in the user model
        No worries, take the next one
        no, that's fine
        that's not a problem
        the build takes too long
        this function is too long, split it
        make sure it still doesn't need root
        now add the tests
        :( that's not it
        no tests cover the parser yet",
    );
}

#[test]
fn a_correction_is_logged_by_kind_and_needs_something_to_correct() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("correction-detect");
    hook.prompt("No, that's wrong").assert_silent();

    sandbox.transcript().prompt("Go.").text("m1", "Done. Should I also update the docs?");
    hook.prompt("no").assert_silent();
    hook.prompt("No, leave them").assert_silent();
    let long = "and here is a good deal more about the private matter ".repeat(4);
    hook.prompt(&format!("it is still broken {long}")).assert_silent();
    assert_snapshot!(hook.prompt(&format!("No, that's wrong, {long}")), @"note [correction-detect] This looks like a correction (rejection); if it is not, ignore this note. Find the cause and fix it, without apology. Save or update a memory only if the lesson will apply again.");
    hook.prompt("too verbose").assert_says("(length)").assert_says("plain words");

    let log = sandbox.read("~/.local/state/tenter/feedback.jsonl");
    let entries = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let entries: Vec<_> =
        entries.map(|it| json!([it["verdict"], it["source"], it["comment"]])).collect();
    assert_eq!(entries, [json!(["down", "auto", "rejection"]), json!(["down", "auto", "length"])]);
}

#[test]
fn a_marker_opens_the_prompt() {
    tells_apart(
        "feedback-marker",
        ":)\n:-) nice\n:(\n  :-(\tslow",
        "thanks :)\n:(){ :|:& };:\n:))\n`:)`\n:D",
    );
}

#[test]
fn feedback_is_logged_without_secrets_and_shown() {
    let sandbox = Sandbox::new();
    sandbox.tenter(&["feedback"]).assert_says("No feedback yet");
    let (hook, key) = (sandbox.hook("feedback-marker"), crate::secret_scanner::token());
    hook.prompt(":) now add the tests").assert_says("Do not redo").assert_says("carry it out");
    hook.prompt(&format!(":( you printed {key} {}", "x ".repeat(300))).assert_says("one question");

    let shown = sandbox.tenter(&["feedback"]);
    shown
        .assert_says("1 up, 1 down (0 corrections noticed)")
        .assert_says("project  now add the tests");
    let log = sandbox.tenter(&["feedback", "--json"]).stdout;
    let last: Value = serde_json::from_str(log.lines().last().unwrap()).unwrap();
    assert!(!log.contains(&key) && last["comment"].as_str().unwrap().chars().count() == 200);
    assert_eq!(
        (&last["session"], &last["project"]),
        (&json!("session-1"), &json!(sandbox.project))
    );
}

#[test]
fn a_visual_comparison_needs_a_subject_and_an_intent() {
    tells_apart(
        "ui-state-nudge",
        "does the settings page match the Figma?
        compare dark mode with the screenshot
        audit the light theme for parity with the design
        the sidebar looks wrong since the last commit
        there's a visual regression on the pricing page
        check the checkout screen against the mockup
        [Image #1] the header doesn't look like this",
        "the checksum doesn't match
        we need feature parity with the old client
        add a dark mode
        compare the two API designs
        the total on the cart page doesn't match the database
        add a regression test for the login page
        this query looks wrong
        match the struct's memory layout to the C header
        build an audit log page",
    );
}

#[test]
fn a_visual_comparison_is_kept_for_the_gate_even_while_the_note_cools_down() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("ui-state-nudge");
    hook.prompt("Does the page match the mockup?").assert_says("active theme");
    hook.prompt(&format!("Compare the themes {}", "again ".repeat(50))).assert_silent();
    let kept = sandbox.stored("~/.local/state/tenter/sessions/session-1/visual-comparison.jsonl");
    let prompt = kept["prompt"].as_str().unwrap();
    assert!(
        kept["armed"].is_string() && prompt.starts_with("Compare") && prompt.chars().count() <= 161
    );
}

#[test]
fn building_a_component_is_told_from_other_work() {
    tells_apart(
        "shadcn-nudge",
        "add a dropdown to pick the language
        we need a confirmation modal here
        Can you build a data table of the orders?
        put the settings in tabs
        replace the alert with a toast",
        "add a way to discard the draft
        create an address lookup
        create a database table for invoices
        add credit card validation
        why is the dialog slow?
        write tests for the dropdown
        use tabs instead of spaces",
    );
}

#[test]
fn components_are_found_through_the_aliases_of_a_shadcn_file() {
    let says = |sandbox: &Sandbox| sandbox.hook("shadcn-nudge").prompt("add a tooltip").to_string();
    let sandbox =
        configured("[shadcn-nudge]\ncooldown = 0").file("components/ui/button.tsx", "").committed();
    sandbox.write("~/components.json", r#"{"$schema":"https://ui.shadcn.com/schema.json"}"#);
    sandbox.write("components.json", r#"{"components":["a bower file"]}"#);
    assert_eq!(says(&sandbox), "exit 0\n");

    sandbox.write("pnpm-workspace.yaml", "packages:\r\n  - 'sites/*'\r\n");
    sandbox.write(
        "sites/shop/components.json",
        "\u{feff}{\"tailwind\":{},\"aliases\":{\"ui\":\"~/kit\"}}",
    );
    sandbox.write(
        "sites/shop/tsconfig.json",
        "{ // paths\n\"compilerOptions\":{\"paths\":{\"~/*\":[\"./code/*\"],}}}",
    );
    for name in (10..30)
        .map(|n| format!("c{n}.tsx"))
        .chain(["tooltip.tsx", "c10.test.tsx", "index.tsx"].map(Into::into))
    {
        sandbox.write(format!("sites/shop/code/kit/{name}"), "");
    }
    let note = says(&sandbox);
    assert!(
        note.contains("Installed: tooltip, c10, c11,") && note.contains("c23 and 6 more."),
        "{note}"
    );
    assert!(note.split(' ').count() <= 80);
    sandbox.hook("shadcn-nudge").dir("sites/shop/code").prompt("add a dialog").assert_says("c10");
}

#[test]
fn debugging_is_told_from_building() {
    tells_apart(
        "sofa-nudge",
        "why does this fail on CI?
        the app crashes on start
        I'm getting a TypeError when I save
        getting a 502 from the proxy
        not working now
        here's the stack trace
        TypeError: x is undefined
        the container won't start",
        "add error handling
        throw an error if the file is missing
        if the upload fails, retry twice
        write a failing test first
        make sure it doesn't crash on empty input
        design the error page",
    );
}

#[test]
fn the_service_must_be_connected_and_success_must_follow_debugging() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("sofa-nudge");
    let user = |projects| {
        json!({"mcpServers": {"docs": {"env": {"sofa": "sofa"}}}, "projects": projects}).to_string()
    };
    sandbox.write("~/.claude.json", user(json!({"/elsewhere": {"mcpServers": {"sofa": {}}}})));
    hook.prompt("it crashes").assert_silent();

    let own = json!({"mcpServers": {"Stack_Overflow": {"headers": {"Authorization": "private"}}}});
    sandbox.write("~/.claude.json", user(json!({sandbox.project.to_str().unwrap(): own})));
    hook.prompt("that fixed it").assert_silent();
    assert_snapshot!(hook.prompt("it crashes"), @"note [sofa-nudge] Search the `Stack_Overflow` MCP server for this problem first, in generic terms: send no private names, paths or code. Test any answer against this code before you rely on it.");
    hook.prompt("not working now").assert_silent();
    hook.prompt("the error is gone, it works now")
        .assert_says("only after a clear yes")
        .assert_says("no private names, paths or code");

    let sandbox = configured("[sofa-nudge]\ntools = ['so_search']");
    sandbox.hook("sofa-nudge").prompt("it crashes").assert_says("Search `so_search`");
}

#[test]
fn a_go_ahead_is_the_whole_prompt() {
    tells_apart(
        "babysitting-nudge",
        "continue\nOK, keep going please!\nnext one\nretry\nyes, proceed\ngo on...\ntry again",
        "continue with the parser rewrite\nnext, add tests\nthanks\nyes\nretry `make`\ngo vet\ndon't continue",
    );
}

#[test]
fn only_typed_prompts_add_to_a_streak_or_end_it() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("babysitting-nudge");
    let fires = |prompt| !hook.prompt(prompt).stdout.is_empty();
    assert_eq!(
        ["next", "next", "fix it", "next", "<task-notification>", "next"].map(fires),
        [false; 6]
    );
    hook.prompt("next").assert_says("a command that checks it").assert_says("auto-mode");
    assert_eq!(["next"; 3].map(fires), [false, false, true]);
    sandbox.hook("auto-mode").prompt("auto on");
    assert_eq!(["next"; 3].map(fires), [false; 3]);
}

#[test]
fn the_canary_belongs_to_the_repository() {
    let sandbox = Sandbox::new().committed();
    sandbox
        .sh("git worktree add -q ../linked; for n in 1 2 3 4 5 6; do git init -q ../other$n; done");
    let note = |dir: &str| {
        let hook = sandbox.hook("canary").session(dir).env("CLAUDE_PROJECT_DIR", sandbox.path(dir));
        hook.dir(dir).prompt("Hello").assert_says("🟢").to_string()
    };
    assert_eq!(note("~/project"), note("~/linked"));
    assert!((1..=6).any(|n| note(&format!("~/other{n}")) != note("~/project")));

    sandbox.write("~/.claude/tenter.toml", "[canary]\nsymbol = 'OWL'\nlights = ['G', 'Y', 'R']");
    sandbox.hook("canary").prompt("Hello").assert_says("with G (sure").assert_says("then OWL if");
}

#[test]
fn the_shape_note_is_short_and_agrees_with_the_gate() {
    assert_snapshot!(Sandbox::new().hook("answer-shape-nudge").prompt("Do it"), @"note [answer-shape-nudge] Open with the exact scope asked for and any part left out. Use plain language, and identifiers only if needed or requested. No em or en dashes. Never shorten errors, security warnings or confirmations of destructive steps.");

    let sandbox = configured("[answer-shape-nudge]\nrules = ['Be kind']\ntarget_words = 400");
    let hook = sandbox.hook("answer-shape-nudge");
    hook.prompt("Do it").assert_says("] Be kind. Aim for at most 400 words. Never");
    sandbox.hook("register-gate").prompt("Do it");
    hook.prompt("Do it").assert_says("at most 250 words");
    hook.prompt("Explain it in detail").assert_says("] Be kind. Never");
}
