//! What a profile adds to a tool call in the real client, beside as many programs that do nothing.

use std::fs;

use serde_json::json;
use tenter_testkit::{Client, Sandbox};

use crate::race::Track;

const CALLS: usize = 60;
const ROUNDS: usize = 9;

pub fn profiles(track: &Track) {
    let Some(client) = track.wants("client").then(Client::find).flatten() else { return };
    let set_up = |profile: Option<&str>, is_empty: bool| {
        let sandbox = Sandbox::new().file("README.md", "# App\n").committed();
        profile.map(|profile| sandbox.tenter(&["install", profile, "--yes", "--no-status-line"]));
        for program in fs::read_dir(sandbox.path("~/.claude/hooks"))
            .into_iter()
            .flatten()
            .flatten()
            .filter(|_| is_empty)
        {
            fs::remove_file(program.path()).unwrap();
            fs::copy(track.sandbox.path("~/bin/floor"), program.path()).unwrap();
        }
        sandbox
    };
    let setups = [
        (None, false),
        (Some("safe"), true),
        (Some("safe"), false),
        (Some("team"), true),
        (Some("team"), false),
    ];
    let sandboxes = setups.map(|(profile, is_empty)| set_up(profile, is_empty));
    let turns = vec![json!({"tool": "Bash", "input": {"command": "ls -la | head -3"}}); CALLS];
    let scenario =
        json!({"prompt": "Look around.", "args": ["--allowedTools", "Bash"], "turns": turns});

    let mut gaps = setups.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for (sandbox, gaps) in sandboxes.iter().zip(&mut gaps) {
            let report = client.play(sandbox, &scenario, &[]);
            let times: Vec<_> = report["requests"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["at_ms"].as_f64().unwrap())
                .collect();
            gaps.extend(times.windows(2).map(|pair| pair[1] - pair[0]));
        }
    }
    // The mean of the middle half, since the rig counts whole milliseconds.
    let [bare, rest @ ..] = gaps.map(|mut gaps| {
        gaps.sort_by(f64::total_cmp);
        let middle = &gaps[gaps.len() / 4..gaps.len() * 3 / 4];
        middle.iter().sum::<f64>() / middle.len() as f64
    });
    for (profile, [empty, ours]) in ["safe", "team"].iter().zip(rest.as_chunks().0) {
        let (added, least) = (ours - bare, empty - bare);
        println!(
            "| `{profile}` in the client, added to a call of {bare:.0} ms | {added:.2} | {:.2} | empty programs | |",
            added / least
        );
    }
}
