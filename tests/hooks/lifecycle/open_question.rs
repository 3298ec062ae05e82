use super::*;

const PROMPT: &str = "Fix the failing test. Why did it pass before?";

#[test]
fn an_unanswered_question_blocks_once() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("open-question");
    hook.clone().headless().prompt(PROMPT).assert_silent();
    hook.prompt("Fix `a?` at https://example.com/?b now").assert_silent();
    hook.prompt(PROMPT).assert_says("\"Why did it pass before?\"").assert_says("Answer:");
    assert_eq!(status(&sandbox), "Open question: Why did it pass before?\n");
    assert!(hook.stop("Fixed.").assert_says("Why did it pass before?").blocks());
    hook.stop_again("Still fixed.").assert_silent();
    assert_eq!(status(&sandbox), "");
}

#[test]
fn an_answer_anywhere_in_the_turn_costs_nothing() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("open-question");
    hook.prompt(PROMPT);
    hook.stop("Fixed.\n\n**Answer:** it was skipped.").assert_silent();
    hook.prompt(PROMPT);
    sandbox.transcript().text("m1", "Answer: it was skipped.").text("m2", "Fixed.");
    hook.stop("Fixed.").assert_silent();
    hook.prompt(PROMPT);
    assert!(hook.stop("Fixed.").blocks(), "an earlier answer is none to this question");
}

#[test]
fn a_new_question_joins_the_open_ones_until_they_expire() {
    let sandbox = Sandbox::new().file(SETTINGS, "[open-question]\nmax_turns = 1");
    let hook = sandbox.hook("open-question");
    hook.prompt(PROMPT);
    hook.prompt("Then update the docs. Who reads them?")
        .assert_says("before?\"\n- \"Who reads them?");
    assert!(!note(hook.prompt("go on").assert_says("Who reads")).contains("before?"));
    hook.prompt("go on").assert_silent();
}

#[test]
fn only_a_typed_prompt_expires_a_pin() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("open-question");
    hook.prompt(PROMPT);
    backdate(&sandbox, "session-1", "open-question", "/questions/0/asked", 120);
    hook.prompt("<task-notification>done</task-notification>").assert_silent();
    assert!(hook.stop("That took two hours.").blocks());
    hook.prompt("go on").assert_silent();
}

#[test]
fn a_question_is_pinned_and_resolved_by_hand() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("open-question").env("CLAUDE_CODE_SESSION_ID", "session-1");
    hook.clone().args(["--pin", "Is it safe?"]).run().assert_says("Is it safe?");
    hook.prompt("go on").assert_says("Is it safe?");
    hook.clone().args(["--resolve"]).run().assert_says("Cleared 1 question.");
    hook.args(["--show"]).run().assert_says("No question is open.");
}
