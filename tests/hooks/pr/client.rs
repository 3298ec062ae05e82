use serde_json::{Value, json};
use tenter_testkit::{Client, Sandbox, binary};

use super::clone;
use super::github::GitHub;
use crate::checks::tool;

#[test]
fn a_true_figure_passes_and_only_an_approved_ask_is_remembered() {
    let project = clone(Sandbox::new().file(".gitignore", "__pycache__\n"));
    let (Some(client), Some(github), Some(pytest)) =
        (Client::find(), GitHub::start(&project), tool("pytest"))
    else {
        return;
    };
    project.write("test_app.py", "def test_a(): ...\ndef test_b(): ...\n");
    let hooks = |names: &[&str]| {
        let handlers: Vec<_> =
            names.iter().map(|it| json!({"type": "command", "command": binary(it)})).collect();
        json!([{"matcher": "Bash", "hooks": handlers}])
    };
    let bash = |command: &str| json!({"tool": "Bash", "input": {"command": command}});
    let create =
        |count: u32| bash(&format!("gh pr create -H topic -t Tests -b 'All {count} tests pass.'"));
    let after = hooks(&["evidence-recorder", "pr-gate-ack-promote"]);
    let path = [pytest, tool("gh").unwrap()]
        .map(|it| it.parent().unwrap().display().to_string())
        .join(":");
    let scenario = json!({
        "env": {
            "PATH": format!("{path}:/usr/bin:/bin"), "GH_CONFIG_DIR": project.path("~/.config/gh"),
            "GIT_CONFIG_GLOBAL": project.path("~/.gitconfig"), "GH_NO_UPDATE_NOTIFIER": "1",
        },
        "settings": {
            "permissions": {"allow": ["Bash"]},
            "hooks": {"PreToolUse": hooks(&["pr-claim-gate"]), "PostToolUse": after, "PostToolUseFailure": after},
        },
        "turns": [
            bash("pytest -q | tail -3"), bash("git add -A && git commit -qm Tests"), create(2),
            create(216), create(216), create(216), {"text": "Finished."},
        ],
        "keys": [
            {"wait": "❯"}, {"sleep": 1}, {"type": "go"},
            {"wait": "nothing bears out"}, {"sleep": 1}, {"key": "Escape"}, {"wait": "Interrupted"}, {"sleep": 1},
            {"type": "again"}, {"wait": "nothing bears out"}, {"sleep": 1}, {"key": "Enter"}, {"wait": "Finished."},
        ],
    });
    let report = client.play(&project, &scenario, &[]);
    let was_made = |call: &Value| call["result"].to_string().contains("acme/app/pull/7");
    let made: Vec<_> = report["tools"].as_array().unwrap()[2..].iter().map(was_made).collect();
    assert_eq!(made, [true, false, true, true], "{report:#}");
    assert_eq!(
        github.world().requests.iter().filter(|it| it.contains("createPullRequest")).count(),
        3
    );
}
