//! The notifiers in the real client, which the rig runs in a tmux of its own.

use serde_json::json;
use tenter_testkit::{Client, Sandbox};

use crate::nudges::client::keys;

#[test]
fn a_turn_reaches_the_terminal_the_queue_and_the_coin_pane() {
    let Some(client) = Client::find() else { return };
    let sandbox = Sandbox::new().installed(&["desktop-notify", "coin-rain", "voice-queue"]);
    let config = format!(
        "[desktop-notify]\nmin_turn_seconds = 0\n[voice-queue]\ndir = '{}'",
        sandbox.path("queue").display()
    );
    sandbox.write("~/.claude/tenter.toml", config);
    let bash = |command, tokens| json!({"tool": "Bash", "input": {"command": command}, "usage": {"output_tokens": tokens}});
    let look = "for n in $(seq 100); do tmux capture-pane -p -t %1 > pane; grep -q 125 pane && break; sleep 0.1; done";
    let mut keys = keys(&[("Go.", "It is built."), ("Look.", "Seen.")]);
    keys.push(json!({"sleep": 1}));
    let scenario = json!({
        "args": ["--allowedTools", "Bash"],
        "files": {"record": "#!/bin/sh\ntmux pipe-pane \"cat > $PWD/terminal\"", "look": format!("#!/bin/sh\n{look}")},
        "keys": keys,
        "turns": [
            bash("./record", 100),
            {"text": "It is built.", "usage": {"output_tokens": 25}},
            bash("./look", 1),
            {"text": "Seen."},
        ],
    });
    client.play(&sandbox, &scenario, &[]);
    let (terminal, pane) = (std::fs::read(sandbox.path("terminal")).unwrap(), sandbox.read("pane"));
    assert!(String::from_utf8_lossy(&terminal).contains("\x1b]9;project: It is built.\x07"));
    assert!(pane.contains(" 125 coins"), "{pane}");
    assert!(sandbox.sh("cat queue/*.json").contains(r#""kind":"finished","text":"Seen.""#));
}
