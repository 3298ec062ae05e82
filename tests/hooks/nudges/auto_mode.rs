use serde_json::{Value, json};
use tenter_testkit::{Answer, Program, Sandbox, wait_until};

use super::configured;

pub fn question(text: &str) -> Value {
    let options = json!([{"label": "Yes", "description": "Do so"}, {"label": "No", "description": "Leave it"}]);
    json!({"questions": [{"question": text, "header": "Choice", "options": options, "multiSelect": false}]})
}

fn ask(hook: &Program, text: &str) -> Answer {
    hook.call("AskUserQuestion", question(text))
}

#[test]
fn it_is_silent_until_switched_on_by_a_whole_prompt() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("auto-mode");
    let is_off = |hook: &Program| {
        for answer in [hook.prompt("turn auto on save off"), ask(hook, "Tabs?"), hook.stop("Done.")]
        {
            answer.assert_silent();
        }
    };
    is_off(&hook);
    hook.prompt("Auto on.")
        .assert_says("notice [auto-mode] Auto mode is on for the next 8.0 hours");
    hook.prompt("Do it.").assert_says("note [auto-mode] Auto mode is on.");
    is_off(&hook.clone().session("other"));
    hook.prompt("auto off").assert_says("is off");
    is_off(&hook);
}

#[test]
fn it_lapses() {
    let sandbox = configured("[auto-mode]\nmax_hours = 0.0001");
    let hook = sandbox.hook("auto-mode");
    hook.prompt("auto on").assert_says("is on");
    wait_until(|| hook.prompt("Do it.").stdout.is_empty());
}

#[test]
fn a_routine_question_is_withheld_and_a_serious_one_passes() {
    let sandbox = configured("[auto-mode]\nserious = ['the mainframe']");
    let hook = sandbox.hook("auto-mode");
    let serious = "Deploy it now?\nPoint it at prod?\nDelete the old user records?\nRun the migration?\n\
        Should I `git push --force`?\nMerge this into main?\nWhich API key should I use?\nIt costs $20. Go on?\n\
        Should I email the customer?\nRestart the mainframe?\nDrop the orders table?\n\
        Run `git push -f`?\nUse --force-with-lease?\nRun `git clean -fdx`?\nRun db:migrate?\nRun prisma migrate reset?\n\
        Put OPENAI_API_KEY in the shell?\nDelete ~/Documents/old?\nDelete the S3 objects?\nComment on the issue?";
    let routine = "Tabs or spaces?\nWhich database?\nMerge these two functions?\nRemove the unused imports?\n\
        Name the token type Lexeme?\nIs the product page next?\nUse a production-ready logger?";
    for (text, blocks) in
        serious.lines().map(|it| (it, false)).chain(routine.lines().map(|it| (it, true)))
    {
        hook.prompt("auto on");
        assert_eq!(ask(&hook, text).blocks(), blocks, "{text}");
    }
    let mut hidden = question("Which way?");
    hidden["questions"][0]["options"][0]["description"] = "Wipe the database".into();
    hook.call("AskUserQuestion", hidden).assert_silent();
}

#[test]
fn a_second_asking_and_a_sixth_question_pass() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("auto-mode");
    let by_hand =
        |args: &[&str]| hook.clone().args(args).env("CLAUDE_CODE_SESSION_ID", "session-1").run();
    by_hand(&["--on", "away"]).assert_says("on (away)");
    ask(&hook, "Tabs?").assert_says("ask the same question again");
    ask(&hook, "tabs").assert_silent();
    assert_eq!(
        [2, 3, 4, 5, 6].map(|n| ask(&hook, &format!("Way {n}?")).blocks()),
        [true, true, true, true, false]
    );
    for n in 6..45 {
        hook.prompt("More.");
        assert!(ask(&hook, &format!("Way {n}?")).blocks());
    }
    by_hand(&["--show"]).assert_says("40 questions withheld:\n  Way 5?");
    by_hand(&["--off"]).assert_says("is off");
    assert_eq!(by_hand(&["--on", "forever"]).code, 1);
}

#[test]
fn it_pushes_on_up_to_its_cap() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("auto-mode");
    for (switch, cap) in [("auto on", 3), ("auto away", 12)] {
        hook.prompt(switch);
        hook.stop("Step 0.")
            .assert_says("1. something that is broken")
            .assert_says("Do not invent work");
        assert_eq!(
            (1..14).filter(|n| hook.stop_again(&format!("Step {n}.")).blocks()).count(),
            cap - 1
        );
    }
}

#[test]
fn the_closing_reply_or_the_referee_can_end_it() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("auto-mode");
    hook.prompt("auto away");
    sandbox.transcript().prompt("Go.").text("m", "STOPPED: an earlier message.");
    assert!(hook.stop("I never say STOPPED: here.").blocks());
    hook.stop_again("I never say STOPPED:  here.").assert_silent();
    hook.stop_again("Done.\n**STOPPED:** nothing is left.").assert_silent();
    hook.stop_again("Shall I deploy?").assert_silent();
    assert!(
        hook.stop_again(&format!("I read the deploy script. {}", "Then more. ".repeat(60)))
            .blocks()
    );

    assert_eq!(sandbox.tenter(&["referee", "pause", "session-1"]).code, 0);
    hook.stop("More to do.").assert_silent();
}

#[test]
fn it_never_answers_a_permission_prompt() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("auto-mode");
    hook.prompt("auto on");
    hook.bash("rm -r build").assert_silent();
    hook.event(
        "PermissionRequest",
        json!({"tool_name": "AskUserQuestion", "tool_input": question("Tabs?")}),
    )
    .assert_silent();
}

#[test]
fn the_status_line_shows_it_and_background_work_is_not_pushed_on() {
    let sandbox = Sandbox::new();
    let status = || {
        sandbox.hook("tenter").args(["statusline"]).stdin(r#"{"session_id":"session-1"}"#).stdout
    };
    let hook = sandbox.hook("auto-mode");
    assert_eq!(status(), "");
    hook.prompt("auto away");
    assert_eq!(status(), "auto away\n");
    let stop = |tasks| {
        hook.event("Stop", json!({"last_assistant_message": "Started.", "background_tasks": tasks}))
    };
    stop(json!([{"id": "a"}])).assert_silent();
    assert!(stop(json!([])).blocks());
}
