//! `log` and `stats`.

use serde_json::{Value, json};
use tenter_testkit::Sandbox;

const LOG: &str = "~/.local/state/tenter/decisions.jsonl";

/// Records of uneven length, so that they straddle the blocks that the log is read in.
fn records(numbers: std::ops::Range<usize>) -> String {
    let record = |number: usize| {
        let (hook, verdict) =
            if number.is_multiple_of(100) { ("mine", "note") } else { ("firewall", "block") };
        let reason = format!("\"hook\":\"mine\" {}", "é".repeat(number % 211));
        let rest = json!({
            "time": "2020-01-01T00:00:00Z", "hook": hook, "verdict": verdict, "reason": reason,
            "subject": number.to_string(), "event": "PreToolUse", "cwd": "/", "micros": number, "injected": 2,
        });
        format!("{{\"version\":1,{}\n", &rest.to_string()[1..])
    };
    numbers.map(record).collect()
}

fn subjects(sandbox: &Sandbox, args: &[&str]) -> Vec<usize> {
    let lines = sandbox.tenter(&[&["log", "--json"], args].concat()).stdout;
    let subject = |line| {
        serde_json::from_str::<Value>(line).unwrap()["subject"].as_str().unwrap().parse().unwrap()
    };
    lines.lines().map(subject).collect()
}

#[test]
fn the_log_reads_across_blocks_rotation_and_damage() {
    let later = records(7..8).replace("\"version\":1", "\"version\":2");
    let damage = format!("{}\n{later}{{\"version\":1,\"ti", "x".repeat(300_000));
    let sandbox = Sandbox::new()
        .file(LOG.replace(".jsonl", ".1.jsonl"), records(0..1000))
        .file(LOG, records(1000..3000) + &damage);
    assert_eq!(subjects(&sandbox, &[]), Vec::from_iter(2980..3000));
    assert_eq!(subjects(&sandbox, &["-n", "9999"]), Vec::from_iter(0..3000));
    assert_eq!(
        subjects(&sandbox, &["--hook", "mine", "-n", "99"]),
        Vec::from_iter((0..3000).step_by(100))
    );
    assert!(subjects(&sandbox, &["--since", "7d"]).is_empty());
    sandbox.tenter(&["log", "--hook", "firewal"]).assert_says("Did you mean `firewall`?");

    let stats = sandbox.tenter(&["stats", "--json"]).json();
    let mine = ["stops", "remarks", "injected_chars", "median_micros", "max_micros"]
        .map(|key| &stats["mine"][key]);
    assert_eq!(json!(mine), json!([0, 30, 60, 1500, 2900]));
    assert_eq!(stats["firewall"]["stops"], 2970);
    assert_eq!(sandbox.tenter(&["stats", "--json", "--since", "7d"]).json(), json!({}));
}

#[test]
fn shadow_verdicts_are_shown_and_counted_apart() {
    let sandbox = Sandbox::new().file("app.js", "1").committed().file("app.js", "2");
    sandbox.tenter(&["stats"]).assert_says("anything to say yet");
    let firewall = sandbox.hook("firewall").headless();
    let block = firewall.bash("git reset --hard");
    sandbox.write("~/.claude/tenter.toml", "[firewall]\nshadow = true\n");
    firewall.bash("git reset --hard").assert_silent();

    let id = block.allow_id();
    sandbox
        .tenter(&["log"])
        .assert_says(&format!("block (shadow)  firewall  {id}  git reset --hard\n"));
    sandbox.tenter(&["log", id]).assert_says("session  session-1");
    let stats = sandbox.tenter(&["stats", "--json"]).json();
    assert_eq!(
        (&stats["firewall"]["stops"], &stats["firewall"]["shadowed"]),
        (&json!(1), &json!(1))
    );
    sandbox.tenter(&["stats"]).assert_says("2 verdicts since");
}
