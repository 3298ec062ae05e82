use serde_json::{Value, json};
use tenter_testkit::{Client, Sandbox};

fn installed() -> Sandbox {
    let sandbox = Sandbox::new().file("app.js", "saved\n").committed().file("app.js", "edited\n");
    sandbox.installed(&["firewall"])
}

fn bash(command: &str) -> Value {
    json!({"tool": "Bash", "input": {"command": command}})
}

#[test]
fn an_edit_survives_a_discard_in_either_mode() {
    let Some(client) = Client::find() else { return };
    for mode in [["--allowedTools", "Bash"], ["--permission-mode", "bypassPermissions"]] {
        let sandbox = installed();
        let turns = [bash("git checkout -- ."), bash("touch next")];
        // The client refuses to bypass permissions as root, unless it is told that it is in a sandbox.
        let scenario =
            json!({"prompt": "Tidy up.", "args": mode, "turns": turns, "env": {"IS_SANDBOX": "1"}});
        let report = client.play(&sandbox, &scenario, &[]);
        let told = report["tools"][0]["result"].to_string();
        assert!(told.contains("discards edits to app.js"), "{report}");
        assert!(sandbox.read("app.js") == "edited\n" && sandbox.path("next").exists());
    }
}

#[test]
fn an_ordinary_deletion_runs_and_can_be_undone() {
    let Some(client) = Client::find() else { return };
    let sandbox = installed().file("notes.txt", "ideas\n");
    let env = json!({"TENTER_STATE_DIR": sandbox.path("~/.local/state/tenter")});
    let scenario = json!({"prompt": "Tidy up.", "args": ["--allowedTools", "Bash"], "turns": [bash("rm notes.txt")], "env": env});
    let report = client.play(&sandbox, &scenario, &[]);
    assert!(!sandbox.path("notes.txt").exists(), "{report}");
    sandbox.tenter(&["undo"]).assert_says("Restored notes.txt");
    assert_eq!(sandbox.read("notes.txt"), "ideas\n");
}
