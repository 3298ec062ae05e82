use tenter_testkit::{Answer, Client, binary};

use super::*;

fn spawn(project: &Sandbox, task: &str, model: &str) -> Answer {
    project.hook("matcha-offload-gate").call("Agent", json!({"prompt": task, "model": model}))
}

#[test]
fn cheap_work_is_turned_away_once_while_a_window_is_nearly_full() {
    let project = project("");
    spawn(&project, "a", "haiku").assert_silent();
    for (five_hour, seven_day, minutes, blocks) in
        [(89, 91, 60, false), (99, 10, -1, false), (10, 92, 60, true)]
    {
        use_up(&project, five_hour, seven_day, minutes);
        assert_eq!(spawn(&project, "a", "haiku").blocks(), blocks, "{five_hour}");
    }
    use_up(&project, 90, 40, 60);
    for model in ["opus", "claude-opus-5-6", ""] {
        spawn(&project, "b", model).assert_silent();
    }
    spawn(&project, "b", "claude-sonnet-4-5-20250929")
        .assert_says("90% of the five-hour window (resets ")
        .assert_says("40% of the seven-day window")
        .assert_says("(it cannot edit files):\ntenter offload <<");
    spawn(&project, "b", "sonnet").assert_silent();
}

#[test]
fn it_never_points_to_a_command_that_cannot_work() {
    let project = project("");
    use_up(&project, 95, 95, 60);
    project.write("~/answer", "echo No quota >&2; exit 1");
    assert_ne!(project.tenter(&["offload", "Count."]).assert_says("No quota").code, 0);
    spawn(&project, "a", "haiku").assert_silent();
    project.sh(r#"sed -i -E 's/"2[0-9]{3}-/"2001-/' ~/.local/state/tenter/offload-failure.json"#);
    assert!(spawn(&project, "a", "haiku").blocks());
    project.sh("rm ~/bin/model");
    spawn(&project, "b", "haiku").assert_silent();
    project.sh("rm ~/.claude/tenter.toml");
    spawn(&project, "c", "haiku").assert_silent();
    project.tenter(&["offload", "Count."]).assert_says("[gateway]");
}

#[test]
fn a_task_travels_on_stdin_and_may_write_only_when_told_to() {
    let project = project("");
    answer(&project, "Seven.");
    assert_eq!(project.tenter(&["offload", "Count", "the $(files)."]).stdout, "Seven.\n");
    assert_eq!(project.read("~/input"), "Count the $(files).");
    project.program(binary("tenter")).args(["offload"]).stdin("From a pipe.").assert_says("Seven.");
    assert_eq!(project.read("~/input"), "From a pipe.");
    project.tenter(&["offload"]).assert_says("give a task");
    project.tenter(&["offload", "--write", "Edit."]).assert_says("`write_command`");
    assert_eq!(project.read("~/calls"), "model \nmodel \n");
}

#[test]
fn the_presets_are_started_with_these_flags() {
    const CLAUDE: &str = "claude -p --no-session-persistence --strict-mcp-config --model m";
    let project = project("").file("~/bin/codex", STAND_IN).file("~/bin/claude", STAND_IN);
    project.sh("mkdir ~/tools; ln -s $(command -v cat) $(command -v env) ~/tools");
    let path = format!("{0}/bin:{0}/tools", project.home.display());
    for (preset, dir, write, expected) in [
        ("codex", ".", false, "codex exec --sandbox read-only --model m -".into()),
        (
            "codex",
            "~",
            false,
            "codex exec --skip-git-repo-check --sandbox read-only --model m -".into(),
        ),
        ("codex", ".", true, "codex exec --sandbox workspace-write --model m -".into()),
        ("claude", ".", false, format!("{CLAUDE} --tools Read,Grep,Glob")),
        (
            "claude",
            ".",
            true,
            format!("{CLAUDE} --permission-mode acceptEdits --tools Read,Grep,Glob,Edit,Write"),
        ),
    ] {
        project.write(
            "~/.claude/tenter.toml",
            format!("[gateway]\npreset = '{preset}'\nmodel = 'm'\nenv.PATH = '{path}'"),
        );
        let tenter = project.program(binary("tenter")).dir(dir).args(["offload", "Go."]);
        tenter.args(write.then_some("--write")).run().assert_says("CLEAN");
        let calls = project.read("~/calls");
        let call = calls.lines().last().unwrap();
        assert_eq!(call.split(" --disallowedTools ").next(), Some(&*expected));
        assert_eq!(call.contains("Read(//**/*.env)"), preset == "claude");
    }
}

#[test]
fn the_real_client_takes_the_claude_presets_flags_and_then_cannot_write_or_read_keys() {
    let Some(client) = Client::find() else { return };
    let project = project("").file("~/bin/claude", STAND_IN);
    let path = format!("{}/bin:/usr/bin:/bin", project.home.display());
    project.write(
        "~/.claude/tenter.toml",
        format!("[gateway]\npreset = 'claude'\nenv.PATH = '{path}'"),
    );
    project.tenter(&["offload", "Go."]).assert_says("CLEAN");
    let call = project.read("~/calls");
    let args: Vec<_> = call.split_whitespace().skip(1).collect();
    let private = [".env", "api/.env.local", "api/prod.env", "tls/Site.KEY", "a.pem", "id_rsa"];
    private.iter().for_each(|file| project.write(file, "mark: private"));
    project.write("src/env.rs", "mark: public");
    project.sh("ln -s .env link.txt");
    let reads = private.iter().chain(&["link.txt", "src/env.rs"]);
    let reads = reads.map(|it| json!({"tool": "Read", "input": {"file_path": project.path(it)}}));
    let searches = [".", ".env"].map(|path| {
        json!({"tool": "Grep", "input": {"pattern": "mark", "path": path, "output_mode": "content"}})
    });
    let turns = json!([{"calls": reads.chain(searches).collect::<Vec<_>>()}, {"text": "CLEAN"}]);
    let report =
        client.play(&project, &json!({"prompt": "Go.", "args": args, "turns": turns}), &[]);
    let times_shown = |text| report["tools"].to_string().matches(text).count();
    assert_eq!(["mark: private", "mark: public"].map(times_shown), [0, 2], "{report:#}");
    let mut tools = report["tools_offered"].as_array().unwrap().clone();
    tools.retain(|tool| tool != "DeferredToolPlaceholder");
    assert_eq!(tools, ["Glob", "Grep", "Read"], "{report:#}");
    assert_eq!(report["runs"][0]["result"], "CLEAN");
}

#[test]
fn a_stale_reading_turns_nothing_away() {
    let project = project("");
    use_up(&project, 95, 95, 60);
    assert!(spawn(&project, "a", "haiku").blocks());
    project.sh(r#"sed -i -E 's/"time":"2[0-9]{3}/"time":"2001/' ~/.local/state/tenter/usage.json"#);
    spawn(&project, "b", "haiku").assert_silent();
}
