use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::{Answer, Program, Sandbox};

fn spawn(hook: &Program, kind: &str, model: &str) -> Answer {
    hook.call("Agent", json!({"prompt": "Look around.", "subagent_type": kind, "model": model}))
}

#[test]
fn a_spawn_must_name_its_model() {
    let project = Sandbox::new();
    let hook = project.hook("require-agent-model");
    assert_snapshot!(hook.call("Task", json!({"prompt": "Look around."})), @r#"block [require-agent-model] This subagent names no model, so it would inherit yours. Send the call again with `model` set: "haiku" to search, list or extract; "sonnet" for routine code and review; "opus" only for hard design or debugging."#);
    assert!(spawn(&hook, "Plan", " ").blocks());
    assert!(spawn(&hook, "Plan", "inherit").blocks());
    spawn(&hook, "Plan", "sonnet").assert_silent();
    spawn(&hook, "fork", "").assert_silent();
    spawn(&hook.clone().env("CLAUDE_CODE_SUBAGENT_MODEL", "haiku"), "Plan", "").assert_silent();
    hook.event("PreToolUse", json!({"tool_name": "Agent"})).assert_silent();
    project.write(".claude/tenter.toml", "[require-agent-model]\nexempt_types = ['plan']");
    spawn(&hook, "Plan", "").assert_silent();
}

#[test]
fn the_nearest_definition_decides_whether_a_model_is_pinned() {
    let project = Sandbox::new()
        .file(
            ".claude/agents/team/a.md",
            "\u{feff}---\r\nname: scout\r\nmodel: 'haiku' # cheap\r\n---\r\n",
        )
        .file(".claude/agents/heir.md", "---\nname: heir\nmodel: inherit\n---\n")
        .file(".claude/agents/talker.md", "---\nname: talker\n---\nmodel: haiku\n")
        .file("~/.claude/agents/heir.md", "---\nname: heir\nmodel: haiku\n---\n")
        .file("~/.claude/agents/mine.md", "---\nmodel: sonnet\n---\n")
        .file(".claude/agents/mac.md", "---\rname: mac\rmodel: haiku\r---\r")
        .file(
            "~/.claude/plugins/cache/shop/kit/1.0/agents/x.md",
            "---\nname: x\nmodel: haiku\n---\n",
        );
    for (kind, is_pinned) in [
        ("scout", true),
        ("mine", true),
        ("mac", true),
        ("kit:x", true),
        ("heir", false),
        ("talker", false),
        ("a", false),
    ] {
        let answer = spawn(&project.hook("require-agent-model").session(kind), kind, "");
        assert_eq!(answer.blocks(), !is_pinned, "{kind}");
    }
}

#[test]
fn it_gives_way_after_three_attempts_and_one_message_is_one_attempt() {
    let project = Sandbox::new();
    let hook = project.hook("require-agent-model");
    for id in ["a", "b", "c", "d", "e"] {
        project.transcript().call("m1", id, "Agent", json!({}));
        let call = json!({"tool_name": "Agent", "tool_use_id": id, "tool_input": {"prompt": id}});
        assert!(hook.event("PreToolUse", call).blocks(), "{id}");
    }
    assert!(spawn(&hook, "Plan", "").blocks() && spawn(&hook, "Plan", "").blocks());
    assert_eq!(spawn(&hook, "Plan", "").assert_says("notice").code, 0);
    spawn(&hook, "Plan", "").assert_silent();
    spawn(&hook, "Plan", "haiku").assert_silent();
    assert!(spawn(&hook, "Plan", "").blocks());
}

#[test]
fn full_ids_match_their_tier() {
    let project = Sandbox::new();
    let hook = project.hook("require-agent-model");
    for model in [
        "opus",
        "fable",
        "claude-fable-5",
        "Opus[1m]",
        "claude-opus-5-6",
        "us.anthropic.claude-opus-4-1-v1:0",
    ] {
        spawn(&hook, "Explore", model).assert_says("note").assert_says("premium");
    }
    spawn(&hook, "Explore", "octopus-2").assert_silent();
    spawn(&hook, "Plan", "opus").assert_silent();
}

#[test]
fn each_multiple_of_the_limit_asks_once_and_blocked_calls_do_not_count() {
    let project =
        Sandbox::new().file(".claude/tenter.toml", "[require-agent-model]\npremium_limit = 2");
    let hook = project.hook("require-agent-model");
    assert!(spawn(&hook, "Plan", "").blocks());
    spawn(&hook, "Plan", "haiku").assert_silent();
    let asks = [(); 5].map(|()| spawn(&hook, "Plan", "opus").asks());
    assert_eq!(asks, [false, false, true, false, true]);

    let alone = hook.clone().session("alone").headless();
    let blocks = [(); 6].map(|()| spawn(&alone, "Plan", "opus").blocks());
    assert_eq!(blocks, [false, false, true, false, false, true]);

    project.write(".claude/tenter.toml", "[require-agent-model]\npremium_limit = 0");
    (0..3).for_each(|_| spawn(&hook, "Plan", "opus").assert_silent());
}
