mod auto_mode;
pub mod client;
mod context;
mod corpus;
mod engine;
mod keywords;
mod replies;
mod tools;

use tenter_testkit::Sandbox;

/// A project in which every keyword nudge has what it needs, and none cools down.
fn equipped() -> Sandbox {
    let eager = ["factual-guardrail", "ui-state", "shadcn", "sofa"];
    let config = eager.map(|name| format!("[{name}-nudge]\ncooldown = 0\n")).concat();
    let sandbox = Sandbox::new()
        .file("~/.claude/tenter.toml", config + "[babysitting-nudge]\nstreak = 1\n")
        .file("components.json", r#"{"style":"new-york","aliases":{"components":"@/components"}}"#)
        .file(".mcp.json", r#"{"mcpServers":{"sofa":{}}}"#);
    sandbox.transcript().prompt("Start.").text("m1", "That is done.");
    sandbox
}

fn configured(toml: &str) -> Sandbox {
    Sandbox::new().file("~/.claude/tenter.toml", toml)
}

fn words(count: usize) -> String {
    "word ".repeat(count)
}
