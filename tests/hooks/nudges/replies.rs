//! The hooks that hold a reply to a shape.

use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::Sandbox;

use super::{configured, words};

const REFERENCES: &str = "src/a.rs:12 and `cargo test` with --force";

#[test]
fn one_message_lists_every_broken_rule() {
    let sandbox = Sandbox::new();
    assert_snapshot!(sandbox.hook("register-gate").stop(&format!("Done \u{2014} {REFERENCES} {}", words(250))), @r"
    exit 2
    [register-gate] Rewrite your reply.
    - It has an em or en dash. Use other punctuation.
    - It has 257 words, and the limit is 250.
    - It has 3 technical references (src/a.rs, cargo test, --force) in 257 words. Above 80 words, keep to fewer than 3.
    Give the answer, any decision that you need and the next step, in plain words. Keep errors and warnings whole. If it must stand as it is, send it again unchanged.
    ");
}

#[test]
fn each_limit_is_exact_and_code_is_not_counted() {
    let sandbox = Sandbox::new();
    let code = |lines| format!("\n```\n{}```\n", "let a = b \u{2014} c.d;\n".repeat(lines));
    for (place, (reply, blocks)) in [
        (words(250), false),
        (words(251), true),
        (format!("{REFERENCES} {}", words(74)), false),
        (format!("{REFERENCES} {}", words(75)), true),
        (format!("src/a.rs:12 src/a.rs:40 a.rs --force {}", words(100)), false),
        (words(200) + &code(30), false),
        (words(300) + &code(300), false),
        (format!("a \u{2013} b{}", code(300)), true),
        ("Pages 3\u{2013}5, and `a \u{2014} b`".into(), false),
        (format!("🟢 🦊 {}", words(250)), false),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(
            sandbox.hook("register-gate").session(&place.to_string()).stop(&reply).blocks(),
            blocks,
            "{place}"
        );
    }
    sandbox.hook("register-gate").headless().stop(&words(999)).assert_silent();
}

#[test]
fn the_gates_ignore_a_canary_of_letters() {
    let sandbox = configured("[canary]\nsymbol = 'OWL'\nlights = ['[G]', '[Y]', '[R]']");
    sandbox.transcript().prompt("status");
    sandbox.hook("register-gate").stop(&format!("[G] OWL {}", words(250))).assert_silent();
    sandbox.hook("status-shape-gate").stop("[Y] OWL Did: a\nDoing: b\nNeed: c").assert_silent();
}

#[test]
fn the_register_gate_judges_the_closing_reply_and_lets_go() {
    let sandbox = Sandbox::new();
    let gate = sandbox.hook("register-gate");
    sandbox.transcript().prompt("Go.").text("m1", &words(999));
    gate.stop("Done.").assert_silent();

    assert!(gate.stop(&words(300)).blocks());
    gate.stop_again(&words(300)).assert_silent();

    sandbox.transcript().prompt("More.");
    assert!(gate.stop(&words(300)).blocks() && gate.stop_again(&words(299)).blocks());
    gate.stop_again(&words(298)).assert_silent();
}

#[test]
fn a_reply_over_the_soft_limit_is_mentioned_once() {
    let sandbox = Sandbox::new();
    let gate = sandbox.hook("register-gate");
    gate.stop(&words(120)).assert_silent();
    gate.prompt("<task-notification>").assert_silent();
    gate.prompt("Next.")
        .assert_says("note [register-gate] Your last reply ran to 120 words. Aim for 80");
    gate.prompt("Next.").assert_silent();
}

#[test]
fn only_the_users_own_request_for_depth_lifts_the_limits() {
    let sandbox = Sandbox::new();
    let reply = format!("{REFERENCES} {}", words(600));
    for (place, (prompt, blocks)) in [
        ("Explain the cache", false),
        ("what's the root cause?", false),
        ("explain it in plain English", true),
        ("fix it, no need to explain", true),
        ("review the diff", true),
        ("Fix it <pasted_content id=\"1\">explain in detail</pasted_content id=\"1\">", true),
    ]
    .into_iter()
    .enumerate()
    {
        let [told, read] = ["told", "read"].map(|way| format!("{way}-{place}"));
        sandbox.hook("register-gate").session(&told).prompt(prompt);
        sandbox
            .transcript_of(&read)
            .prompt(prompt)
            .prompt("Base directory for this skill: /s\nExplain in detail.");
        for session in [told, read] {
            assert_eq!(
                sandbox.hook("register-gate").session(&session).stop(&reply).blocks(),
                blocks,
                "{session}"
            );
        }
    }
    let gate = sandbox.hook("register-gate");
    gate.prompt("Explain it");
    gate.stop(&words(701)).assert_says("the limit is 700");
    gate.prompt("/deploy");
    gate.stop(&words(300)).assert_says("the limit is 250");
}

#[test]
fn tldr_latches_on_a_whole_prompt_and_tightens_the_gate() {
    let sandbox = Sandbox::new();
    let [tldr, gate] = ["tldr-mode", "register-gate"].map(|name| sandbox.hook(name));
    tldr.prompt("tldr of this article").assert_silent();
    tldr.prompt("Next.").assert_silent();
    gate.stop(&words(200)).assert_silent();

    tldr.prompt("TL;DR").assert_says("notice");
    tldr.prompt("Next.").assert_says("note [tldr-mode] Keep this reply short");
    tldr.prompt("<task-notification>").assert_silent();
    sandbox.transcript().row(json!({"type": "system", "subtype": "compact_boundary"}));
    tldr.prompt("After a compaction.").assert_says("short");
    tldr.clone().session("after-clear").prompt("Next.").assert_silent();
    gate.stop(&words(200)).assert_says("the limit is 150");
    gate.prompt("Explain it");
    gate.stop(&words(600)).assert_silent();

    tldr.prompt("tldr off").assert_says("usual length");
    tldr.prompt("Next.").assert_silent();
    // The skill's latch fires after `/tldr off` too.
    tldr.prompt("/tldr off");
    tldr.stop("Done.").assert_silent();
    tldr.prompt("/tldr").assert_silent();
    tldr.stop("Done.").assert_silent();
    tldr.prompt("Next.").assert_says("short");
}

#[test]
fn a_check_in_is_told_from_a_request() {
    let sandbox = Sandbox::new()
        .file(".claude/tenter.toml", "[status-shape-gate]\nphrases = ['wie läuft es']");
    let check_ins = "status\nAny update?\nwhere are we\nso how is it going\nhow’s it going?\nwhat's the status?\n\
        any progress on the parser?\nstatus update please\nWie läuft es?";
    let requests = "check in the config file\nfix the status bar\ngit status\nupdate\nupdate the readme\n\
        where are we setting the timeout?\nany update on the parser should also bump the version number";
    let cases =
        check_ins.lines().map(|it| (it, true)).chain(requests.lines().map(|it| (it, false)));
    for (prompt, blocks) in cases {
        sandbox.transcript().prompt(prompt).prompt("Stop hook feedback:\nstatus");
        assert_eq!(
            sandbox.hook("status-shape-gate").stop("Going well.").blocks(),
            blocks,
            "{prompt}"
        );
    }
}

#[test]
fn a_check_in_is_answered_in_shape_and_in_short() {
    let sandbox = Sandbox::new();
    let gate = sandbox.hook("status-shape-gate");
    sandbox.transcript().prompt("status?");
    assert_snapshot!(gate.stop(&format!("Did: {}", words(70))), @r#"
    exit 2
    [status-shape-gate] The user only checked in, and your reply has no line labelled Doing or Need and has 71 words. Answer again in this form, in at most 70 words and 8 lines. "Nothing" is a valid entry.
    Did: ...
    Doing: ...
    Need: ...
    "#);
    gate.stop_again("Fine.").assert_silent();
    gate.clone().headless().stop("Fine.").assert_silent();
    gate.stop("🟢 - **DID:** a\n\n- *doing*: b\n\n- Need: nothing").assert_silent();
    gate.stop("## Did\na\n**Doing** b\n| Need | c |").assert_silent();
    gate.stop(&format!("Did: a\nDoing: b\nNeed:{}", "\n- c".repeat(6))).assert_says("has 9 lines");
    gate.stop("Did it.\nDoing fine.\nNeed nothing.").assert_says("no line labelled");
}

#[test]
fn a_turn_that_edited_files_is_a_work_report() {
    let sandbox = Sandbox::new();
    let edit = json!({"file_path": sandbox.path("a.rs"), "content": ""});
    for (tool, input, result, blocks) in [
        ("Write", edit.clone(), "ok", false),
        ("Write", edit, "PreToolUse:Write hook error", true),
        ("Bash", json!({"command": "echo x > a.rs"}), "ok", false),
        ("Bash", json!({"command": "git status > /tmp/s"}), "ok", true),
    ] {
        sandbox.transcript().prompt("status").call("m", "t", tool, input).result(
            "t",
            result,
            result != "ok",
        );
        assert_eq!(
            sandbox.hook("status-shape-gate").stop("Fine.").blocks(),
            blocks,
            "{tool} {result}"
        );
    }
}

#[test]
fn a_check_in_that_has_its_answer_does_not_shape_the_next_turn() {
    let sandbox = Sandbox::new();
    let (transcript, gate) = (sandbox.transcript(), sandbox.hook("status-shape-gate"));
    transcript.prompt("status").text("m1", "Looking.").call(
        "m1",
        "t",
        "Bash",
        json!({"command": "ls"}),
    );
    transcript.result("t", "", false).text("m2", "All well.");
    assert!(gate.stop("All well.").blocks());
    transcript
        .prompt("<command-message>review</command-message>\n<command-name>/review</command-name>");
    gate.stop("The change looks right.").assert_silent();
}
