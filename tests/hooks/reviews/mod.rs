//! The hooks that ask another model, against a stand-in that records what it is given.

mod background;
mod commit;
mod offload;
mod push;

use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use tenter_testkit::Sandbox;

const STAND_IN: &str = r#"#!/bin/sh
cat > ~/input
echo "${0##*/} $*" >> ~/calls
env > ~/env
. ~/answer
"#;

/// A repository with one commit, whose reviewer and gateway are the stand-in.
fn project(settings: &str) -> Sandbox {
    let project = Sandbox::new().file("~/bin/model", STAND_IN).file("old.rs", "old\n").committed();
    let command = json!([project.path("~/bin/model")]);
    let models = format!("reviewer.command = {command}\ngateway.command = {command}\n");
    project
        .file("~/.claude/tenter.toml", models + settings)
        .file("~/answer", "echo CLEAN")
        .file("~/calls", "")
}

fn answer(project: &Sandbox, text: &str) {
    project.write("~/answer", format!("cat <<'END'\n{text}\nEND\n"));
}

fn calls(project: &Sandbox) -> usize {
    project.read("~/calls").lines().count()
}

fn code(name: &str, lines: usize) -> String {
    (0..lines).map(|line| format!("{name}({line});\n")).collect()
}

/// Adds work with everything in it that a reviewer must not see.
fn add_private_files(project: &Sandbox) {
    let token = ["gh", "p_", "hushR7kq2VbX9mLw4TzP1nYc8DfJ6sHg3EaU"].concat();
    project.write("token.rs", format!("let token = \"{token}\";\n{}", code("shown", 60)));
    for file in [".env", "deploy/prod.env", "Cargo.lock", "Gemfile.lock", "tls.key"] {
        project.write(file, "A=hush\n");
    }
    project.write("blob.js", "hush\0");
    project.write("~/outside.rs", "hush\n");
    project.sh("ln -s ~/outside.rs link.rs");
}

#[track_caller]
fn assert_nothing_private_was_sent(project: &Sandbox) {
    let input = project.read("~/input");
    assert!(
        input.contains("+shown(59);") && input.contains("+let token") && !input.contains("hush"),
        "{input}"
    );
    assert!(!project.read("~/calls").contains("shown") && !project.read("~/env").contains("shown"));
    assert!(project.read("~/env").contains("TENTER_SKIP=advisers"));
}

/// Stores a reading as `tenter statusline` does. The five-hour window resets in that many minutes.
fn use_up(project: &Sandbox, five_hour: u32, seven_day: u32, minutes: i64) {
    let resets = Timestamp::now() + SignedDuration::from_mins(minutes);
    let reading = json!({
        "version": 1,
        "time": Timestamp::now(),
        "five_hour": {"percent": five_hour, "resets": resets},
        "seven_day": {"percent": seven_day, "resets": "2999-01-01T00:00:00Z"},
    });
    project.write("~/.local/state/tenter/usage.json", reading.to_string());
}
