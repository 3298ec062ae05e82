use serde_json::json;
use tenter_testkit::{Sandbox, wait_until};

use super::configured;

const HOOK: &str = "context-threshold-nudge";

fn used(sandbox: &Sandbox, tokens: u64, is_sidechain: bool) {
    let usage = json!({"input_tokens": 1000, "cache_read_input_tokens": tokens - 1000, "output_tokens": 90_000});
    let message = json!({"id": "m", "content": "ok", "usage": usage});
    sandbox
        .transcript()
        .row(json!({"type": "assistant", "isSidechain": is_sidechain, "message": message}));
}

fn at(sandbox: &Sandbox, tokens: u64) -> String {
    used(sandbox, tokens, false);
    sandbox.hook(HOOK).prompt("Next.").to_string().replace("exit 0\n", "")
}

#[test]
fn each_tier_fires_once_and_again_after_a_compaction() {
    let sandbox = Sandbox::new();
    sandbox.hook(HOOK).prompt("First.").assert_silent();
    assert_eq!(at(&sandbox, 99_000), "");
    assert!(at(&sandbox, 100_000).ends_with(
        "is 50% full. At the next natural pause, propose a handoff to a fresh session.\n"
    ));
    assert_eq!(at(&sandbox, 140_000), "");
    let last = at(&sandbox, 160_000);
    assert!(
        last.contains("/handoffs/reboot-") && last.contains("\nnotice") && last.contains("/clear"),
        "{last}"
    );
    assert_eq!(at(&sandbox, 170_000) + &at(&sandbox, 30_000), "");
    assert!(at(&sandbox, 110_000).contains("55%"));
}

#[test]
fn a_jump_fires_only_the_highest_tier_and_subagents_do_not_count() {
    let sandbox = Sandbox::new();
    used(&sandbox, 10_000, false);
    used(&sandbox, 190_000, true);
    sandbox.hook(HOOK).prompt("Next.").assert_silent();
    used(&sandbox, 190_000, false);
    sandbox.hook(HOOK).headless().prompt("Next.").assert_silent();
    sandbox.hook(HOOK).prompt("<task-notification>").assert_silent();
    assert!(at(&sandbox, 190_000).contains("now, to"));
    assert_eq!(at(&sandbox, 191_000), "");
}

#[test]
fn use_above_the_window_means_a_million() {
    let sandbox = Sandbox::new();
    assert_eq!(at(&sandbox, 300_000) + &at(&sandbox, 160_000), "");
    assert!(at(&sandbox, 1_200_000).contains("is 100% full"));
}

#[test]
fn the_status_lines_figure_counts_while_it_is_from_the_last_turn() {
    let sandbox = Sandbox::new();
    let row = |time: &str| {
        let message = json!({"id": "m", "usage": {"input_tokens": 160_000}});
        json!({"type": "assistant", "timestamp": time, "message": message})
    };
    let reading =
        json!({"version": 1, "reading": {"percent": 52.0, "time": "2026-03-01T10:00:01Z"}});
    sandbox.write("~/.local/state/tenter/sessions/session-1/context.jsonl", reading.to_string());
    sandbox.transcript().row(row("2026-03-01T10:00:00Z"));
    sandbox.hook(HOOK).prompt("Next.").assert_says("52% full");
    sandbox.transcript().row(row("2026-03-01T10:05:00Z"));
    sandbox.hook(HOOK).prompt("Next.").assert_says("80% full");
}

#[test]
fn an_old_session_is_reminded() {
    let sandbox = configured("[context-threshold-nudge]\nmax_hours = 0.0001");
    wait_until(|| at(&sandbox, 2000).contains("hours old"));
    sandbox.write("~/.claude/tenter.toml", "[context-threshold-nudge]\nmax_hours = 0");
    assert_eq!(at(&sandbox, 2000), "");
}

#[test]
fn the_window_is_the_one_that_the_client_gave_at_the_last_stop() {
    let sandbox = Sandbox::new();
    let stop = |size: u64| {
        sandbox
            .hook(HOOK)
            .event("Stop", json!({"context_window": {"context_window_size": size}}))
            .assert_silent()
    };
    stop(1_000_000);
    assert_eq!(at(&sandbox, 160_000), "");
    stop(200_000);
    assert!(at(&sandbox, 160_000).contains("is 80% full"));
}

#[test]
fn a_compaction_outdates_what_the_status_line_stored() {
    let sandbox = Sandbox::new();
    let store = || {
        let status = json!({"session_id": "session-1", "context_window": {"used_percentage": 60}});
        sandbox.hook("tenter").args(["statusline"]).stdin(status.to_string())
    };
    store();
    sandbox.hook(HOOK).prompt("Next.").assert_says("60% full");
    let now = jiff::Timestamp::now();
    sandbox
        .transcript()
        .row(json!({"type": "system", "subtype": "compact_boundary", "timestamp": now}));
    sandbox.hook(HOOK).prompt("Next.").assert_silent();
    store();
    sandbox.hook(HOOK).prompt("Next.").assert_says("60% full");
}
