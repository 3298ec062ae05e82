//! The nudges that go with a tool call.

use serde_json::json;
use tenter_testkit::{Sandbox, together};

use super::configured;

#[test]
fn starting_something_new_gets_one_note() {
    let sandbox = Sandbox::new().file("src/old.rs", "").file(".gitignore", "scratch/").committed();
    let new = "cargo new parser\nnpm init -y\nnpm create vite@latest\nnpx create-next-app web\nuv init\n\
        cd a && go mod init x\ntouch src/new.rs\necho x > tool.py";
    let other = "cargo build\ncargo new --help\necho 'cargo new x'\necho x >> src/old.rs\ntouch tests/a_test.py\n\
        touch notes.md\ntouch /tmp/try.py\ntouch scratch/a.py\nmv src/old.rs src/b.rs\nrg parse && cargo new p";
    let cases = new.lines().map(|it| (it, true)).chain(other.lines().map(|it| (it, false)));
    for (command, notes) in cases {
        let hook = sandbox.hook("search-first-nudge").session(command);
        assert_eq!(hook.bash(command).to_string().starts_with("note"), notes, "{command}");
        hook.bash(command).assert_silent();
    }
}

#[test]
fn a_search_since_the_last_prompt_makes_it_silent() {
    let sandbox = Sandbox::new();
    let (hook, transcript) = (sandbox.hook("search-first-nudge"), sandbox.transcript());
    transcript.prompt("Go.").call("m", "t", "Grep", json!({"pattern": "parse"}));
    hook.bash("cargo new p").assert_silent();
    transcript.prompt("Again.").call("m", "t", "Bash", json!({"command": "git grep parse"}));
    hook.bash("cargo new p").assert_silent();
    transcript.prompt("The transcript lags.");
    hook.bash("cargo search parser").assert_silent();
    hook.bash("cargo new p").assert_silent();
    transcript.prompt("Once more.");
    hook.bash("git log | grep x").assert_silent();
    hook.bash("cargo new p")
        .assert_says("search the repository, its dependencies and the installed tools");
}

#[test]
fn lookups_are_noted_at_the_first_and_the_sixth() {
    Sandbox::new().hook("search-first-nudge").bash("grep -r x .").assert_silent();
    let sandbox = configured("[search-first-nudge]\nlookups = true");
    let hook = sandbox.hook("search-first-nudge");
    for command in
        ["git log | grep x", "sed -i s/a/b/ f", "cat a > b", "find . -delete", "ls && make"]
    {
        hook.bash(command).assert_silent();
    }
    let lookups = [
        "grep -r x . | head",
        "cat a",
        "cd src && rg x",
        "find . -name a",
        "sed -n 1p a",
        "tail a",
        "cat b",
    ];
    let noted = lookups.map(|command| !hook.bash(command).stdout.is_empty());
    assert_eq!(noted, [true, false, false, false, false, true, false]);
}

#[test]
fn guessed_pixels_get_one_note_until_references_are_in_use() {
    const COMPUTER: &str = "mcp__claude-in-chrome__computer";
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("chrome-ref-first");
    let at = |action| json!({"action": action, "coordinate": [1, 2]});
    for action in ["screenshot", "scroll", "key", "wait"] {
        hook.call(COMPUTER, at(action)).assert_silent();
    }
    hook.call("mcp__desktop__computer", at("left_click")).assert_silent();
    let answers = together(6, |_| hook.call(COMPUTER, at("left_click")).to_string());
    assert_eq!(answers.iter().filter(|it| it.contains("A canvas has no references")).count(), 1);

    for (tool, input) in
        [("read_page", json!({})), ("find", json!({})), ("computer", json!({"ref": "ref_1"}))]
    {
        let hook = hook.clone().session(tool);
        hook.call(&format!("mcp__claude-in-chrome__{tool}"), input).assert_silent();
        hook.call(COMPUTER, at("left_click_drag")).assert_silent();
    }
}
