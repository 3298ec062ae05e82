//! What all the keyword nudges have in common.

use tenter_testkit::Sandbox;

use super::{configured, equipped};

/// Each nudge with a prompt that sets it off.
const NUDGES: &[(&str, &str)] = &[
    ("answer-shape-nudge", "Rename it."),
    ("canary", "Rename it."),
    ("babysitting-nudge", "keep going"),
    ("correction-detect", "that's not what I asked for"),
    ("factual-guardrail-nudge", "who wrote the first compiler"),
    ("feedback-marker", ":( too slow"),
    ("shadcn-nudge", "add a dialog"),
    ("sofa-nudge", "why does this crash"),
    ("ui-state-nudge", "the page doesn't match the mockup"),
];

#[test]
fn each_gives_one_short_note_and_only_to_a_person_typing() {
    let sandbox = equipped();
    for (name, prompt) in NUDGES {
        let hook = sandbox.hook(name);
        let answer = hook.prompt(prompt);
        let note = answer.json()["hookSpecificOutput"]["additionalContext"].to_string();
        assert!(
            answer.code == 0 && (10..=80).contains(&note.split(' ').count()),
            "{name}: {answer}"
        );
        assert!(!note.contains(['{', '\u{2014}', '\u{2013}']), "{note}");

        hook.clone().headless().prompt(prompt).assert_silent();
        hook.prompt(&format!("<task-notification>{prompt}</task-notification>")).assert_silent();
        hook.prompt(&format!("Stop hook feedback:\n{prompt}")).assert_silent();
        hook.prompt("/review").assert_silent();
    }
}

#[test]
fn pastes_logs_and_code_set_nothing_off() {
    let sandbox = equipped();
    for (name, prompt) in &NUDGES[2..] {
        for text in [
            format!("```\n{prompt}\n```"),
            format!("Print `{prompt}` at the end"),
            format!("Use the label \"{prompt}\" there"),
            format!("<pasted_content id=\"1\">\n{prompt}\n</pasted_content id=\"1\">"),
            format!("Sort these:\n2026-03-01 10:00:01 INFO {prompt}\n[ERROR] {prompt}"),
            format!("> {prompt}"),
        ] {
            let answer = sandbox.hook(name).prompt(&text);
            assert_eq!(answer.stdout, "", "{name}: {text}");
        }
    }
}

#[test]
fn capitals_curly_apostrophes_emoji_and_other_scripts_do_no_harm() {
    let sandbox = equipped();
    for (name, prompt) in NUDGES {
        let hook = sandbox.hook(name);
        for text in
            [prompt.to_uppercase(), prompt.replace('\'', "’") + " 🙏🏽", format!("{prompt}\r\n")]
        {
            hook.prompt(&text).assert_says("note");
        }
        for text in
            ["修复登录页面 🚀", "İşte çözüm — مرحبا ✨", "\u{200d}\u{0301}'", &"é ".repeat(200_000)]
        {
            let answer = hook.prompt(text);
            assert!(
                answer.code == 0 && (answer.stdout.is_empty() || *prompt == "Rename it."),
                "{name}: {answer}"
            );
        }
    }
}

#[test]
fn a_cooldown_counts_typed_prompts_in_one_session() {
    let sandbox = Sandbox::new();
    let hook = sandbox.hook("factual-guardrail-nudge");
    let fires = |prompt| !hook.prompt(prompt).stdout.is_empty();
    let prompts =
        ["cite it", "cite it", "<task-notification>", "fix it", "cite it", "cite it", "cite it"];
    assert_eq!(prompts.map(fires), [true, false, false, false, false, true, false]);
    hook.clone().session("other").prompt("cite it").assert_says("note");
}

#[test]
fn wording_triggers_exclusions_and_folders_can_be_set() {
    let sandbox = configured(
        "[factual-guardrail-nudge]\ncooldown = 0\ntext = 'Mind the facts.'\n\
        phrases = [\"What’s the Deal\", 'quelle année', '']\nignore = ['off the record']\nexclude_dirs = ['docs', '~/notes']",
    )
    .file("docs/api/a.md", "")
    .file("~/notes/a.md", "");
    let hook = sandbox.hook("factual-guardrail-nudge");
    for prompt in ["whats the deal with make?", "En quelle ANNÉE ?", "cite it"] {
        assert_eq!(
            hook.prompt(prompt).to_string(),
            "note [factual-guardrail-nudge] Mind the facts.\n"
        );
    }
    hook.prompt("fix it").assert_silent();
    hook.prompt("Off the record, who wrote make?").assert_silent();
    hook.clone().dir("docs/api").prompt("cite it").assert_silent();
    hook.dir("~/notes").prompt("cite it").assert_silent();
}
