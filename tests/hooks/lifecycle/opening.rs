//! `restate-gate` and `leg-scope`.

use super::*;

const REQUEST: &str = "Add retries to all three importers";
const RESUMING: &str = "Pick up where we left off";

fn edit(hook: &Program, file: &str) -> Answer {
    hook.call("Write", json!({"file_path": file, "content": "x"}))
}

#[test]
fn an_unrestated_request_holds_back_one_source_edit() {
    let sandbox = Sandbox::new().file(".gitignore", "scratch/").committed();
    let gate = sandbox.hook("restate-gate");
    for early in
        ["hi", "Hello Claude, how are you doing today?", "/review the last five commits please"]
    {
        gate.prompt(early).assert_silent();
        sandbox.transcript().prompt(early).text("m", "Hello.");
    }
    edit(&gate, "notes.md").assert_silent();
    gate.prompt(REQUEST).assert_says("asked-for:");
    gate.prompt("And log each retry as a warning").assert_silent();
    for other in ["notes.md", "scratch/a.rs", "/elsewhere/a.rs", "node_modules/a.js"] {
        edit(&gate, other).assert_silent();
    }
    let by_subagent =
        json!({"agent_id": "a", "tool_name": "Write", "tool_input": {"file_path": "a.rs"}});
    gate.event("PreToolUse", by_subagent).assert_silent();
    edit(&gate.clone().headless(), "a.rs").assert_silent();
    assert!(edit(&gate, "a.rs").assert_says(REQUEST).assert_says("two readings").blocks());
    edit(&gate, "a.rs").assert_silent();
}

#[test]
fn only_a_real_answer_releases_either_gate() {
    for (name, prompt, label) in
        [("restate-gate", REQUEST, "asked-for"), ("leg-scope", RESUMING, "leg-done")]
    {
        let sandbox = Sandbox::new();
        let session = |id| sandbox.hook(name).session(id);
        let gate = session("placeholder");
        let asked = note(&gate.prompt(prompt));
        gate.ran(asked.split_once("Run: ").unwrap().1).assert_silent();
        gate.ran(&format!("echo {label}: do it; echo '{label}: three importers retry' > x"));
        assert!(edit(&gate, "a.rs").assert_says(label).blocks());

        let gate = session("marker");
        gate.prompt(prompt);
        gate.ran(&format!("echo '{label}: three importers retry'"));
        edit(&gate, "a.rs").assert_silent();

        let gate = session("text");
        gate.prompt(prompt);
        sandbox
            .transcript_of("text")
            .prompt(prompt)
            .text("m", &format!("**{label}:** three importers retry"));
        edit(&gate, "a.rs").assert_silent();
    }
}

#[test]
fn edits_in_one_message_share_the_block() {
    let sandbox = Sandbox::new();
    let (gate, transcript) = (sandbox.hook("restate-gate"), sandbox.transcript());
    gate.prompt(REQUEST);
    let blocks = |(message, id)| {
        let input = json!({"file_path": "a.rs"});
        transcript.call(message, id, "Write", input.clone());
        gate.event(
            "PreToolUse",
            json!({"tool_name": "Write", "tool_input": input, "tool_use_id": id}),
        )
        .blocks()
    };
    assert_eq!([("m1", "a"), ("m1", "b"), ("m2", "c")].map(blocks), [true, true, false]);
}

#[test]
fn one_test_decides_which_gate_arms() {
    let sandbox = Sandbox::new().file(SETTINGS, "[leg-scope]\nphrases = ['weiter mit']");
    let (request, continuation) = ([true, false], [false, true]);
    let cases = [
        (REQUEST, request),
        ("Finish the form on the settings page", request),
        ("Add a resume button to the upload dialog", request),
        ("Write a handoff for the next session", request),
        ("Fix the handoff between the parser and the linker", request),
        ("Make the download pick up where it left off", request),
        ("Find out where it stopped working", request),
        ("Carry on from where the last session left off", continuation),
        ("continue", [false; 2]),
        ("finish the form", [false; 2]),
        (RESUMING, continuation),
        ("Resume from the handoff", continuation),
        ("Read the handoff and carry on with the importer", continuation),
        ("Let's continue yesterday’s work on the importer", continuation),
        ("Weiter mit dem Importer", continuation),
    ];
    for (index, (prompt, expected)) in cases.into_iter().enumerate() {
        let arms = |gate| {
            let hook =
                sandbox.hook(["restate-gate", "leg-scope"][gate]).session(&index.to_string());
            !note(&hook.prompt(prompt)).is_empty()
        };
        assert_eq!(together(2, arms), expected, "{prompt}");
    }
}

#[test]
fn neither_arms_in_mid_task() {
    let sandbox = Sandbox::new();
    let gates = |id| ["restate-gate", "leg-scope"].map(|name| sandbox.hook(name).session(id));
    edit(&gates("edited")[0], "a.rs").assert_silent();
    gates("asked")[0].prompt(REQUEST);
    sandbox.transcript_of("forked").prompt("Explain how the importer works").text("m", "It reads.");
    sandbox.transcript_of("shell").call("m", "c", "Bash", json!({"command": "echo x > a.rs"}));
    for [restate, leg] in ["edited", "asked", "forked", "shell"].map(gates) {
        restate.prompt("Continue with the next file please").assert_silent();
        leg.prompt(RESUMING).assert_silent();
        edit(&leg, "a.rs").assert_silent();
    }
}

#[test]
fn leg_scope_leaves_a_headless_session_alone_and_hears_a_line_that_failed() {
    let sandbox = Sandbox::new();
    let [alone, failed, silent] =
        ["alone", "failed", "silent"].map(|id| sandbox.hook("leg-scope").session(id));
    let alone = alone.headless();
    alone.prompt(RESUMING).assert_silent();
    edit(&alone, "a.rs").assert_silent();
    for (gate, command, blocks) in
        [(failed, "echo 'leg-done: three importers retry'; false", false), (silent, "false", true)]
    {
        gate.prompt(RESUMING);
        crate::evidence::failed(&gate, command, "").assert_silent();
        assert_eq!(edit(&gate, "a.rs").blocks(), blocks, "{command}");
    }
}

#[test]
fn the_gate_gives_way_after_max_blocks() {
    let sandbox = Sandbox::new().file(SETTINGS, "[restate-gate]\nmax_blocks = 2");
    let gate = sandbox.hook("restate-gate");
    gate.prompt("Add retries to them").assert_silent();
    gate.prompt(REQUEST);
    let blocks = |id: &str| {
        let input = json!({"file_path": "a.rs"});
        sandbox.transcript().call(id, id, "Write", input.clone());
        gate.event(
            "PreToolUse",
            json!({"tool_name": "Write", "tool_input": input, "tool_use_id": id}),
        )
        .blocks()
    };
    assert_eq!(["a", "b", "c", "d"].map(blocks), [true, true, false, false]);
}
