//! The recorders, their gates, and the commands that add to the ledger.

mod mutation;
mod probes;
mod recorder;
mod ui_state;

use serde_json::{Value, json};
use tenter_testkit::{Answer, Program, Sandbox, workspace};

pub fn sample(name: &str) -> String {
    std::fs::read_to_string(workspace().join("tests/runs").join(name)).unwrap()
}

pub fn succeeded(hook: &Program, command: &str, stdout: &str) -> Answer {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_response": {"stdout": stdout}});
    hook.event("PostToolUse", call)
}

pub fn failed(hook: &Program, command: &str, output: &str) -> Answer {
    let call = json!({"tool_name": "Bash", "tool_input": {"command": command}, "error": format!("Exit code 1\n{output}")});
    hook.event("PostToolUseFailure", call)
}

pub fn records(project: &Sandbox) -> Vec<Value> {
    let listed = project.tenter(&["evidence", "list", "--json", "-n", "100"]).stdout;
    listed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
