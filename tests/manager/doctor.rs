use std::fs;

use serde_json::{Value, json};
use tenter::hook::Hook;
use tenter_testkit::{Answer, Sandbox, binary};

use crate::setup::SETTINGS;

/// Wires hooks by hand, each as `program(name)`.
fn wiring<'a>(hooks: impl Iterator<Item = &'a Hook>, program: impl Fn(&str) -> Value) -> Value {
    let mut events = json!({});
    for (hook, trigger) in hooks.flat_map(|hook| hook.on.iter().map(move |it| (hook, it))) {
        let command = program(hook.name);
        let handler = json!({"type": "command", "command": command, "args": trigger.args, "onFailure": "block"});
        let groups =
            events.as_object_mut().unwrap().entry(trigger.event.name()).or_insert(json!([]));
        groups
            .as_array_mut()
            .unwrap()
            .push(json!({"matcher": trigger.matcher, "hooks": [handler]}));
    }
    json!({"hooks": events})
}

fn firewall_as(command: Value) -> Value {
    wiring(tenter_hooks::find("firewall").into_iter(), |_| command.clone())
}

fn healthy() -> Sandbox {
    let sandbox = Sandbox::with_home("my home");
    let installed = sandbox.path("~/.claude/hooks/firewall");
    sandbox.write(SETTINGS, format!("{:#}", firewall_as(json!(installed))));
    fs::create_dir(installed.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(binary("firewall"), installed).unwrap();
    sandbox
}

fn theirs(event: &str, handler: Value) -> String {
    json!({"hooks": {event: [{"matcher": "Bash", "hooks": [handler]}]}}).to_string()
}

#[track_caller]
fn doctor(sandbox: &Sandbox, code: i32) -> Answer {
    let answer = sandbox.tenter(&["doctor"]);
    assert_eq!(answer.code, code, "{answer}");
    answer
}

#[test]
fn a_healthy_install_is_left_in_peace() {
    let sandbox = healthy().file(
        ".claude/settings.json",
        theirs("PreToolUse", json!({"type": "command", "command": "touch was-run"})),
    );
    let answer = doctor(&sandbox, 0);
    answer.assert_says("✓ firewall stopped a dangerous sample\n\nNo faults.\n");
    assert!(!answer.stdout.contains('\x1b') && !sandbox.path("was-run").exists());
    sandbox.tenter(&["log"]).assert_says("No hook has had anything to say");
    assert_eq!(sandbox.tenter(&["doctor", "--json"]).json()["healthy"], true);
}

#[test]
fn every_hook_answers_its_sample_and_every_guard_its_drill() {
    let settings = wiring(tenter_hooks::all(), |name| json!(binary(name)));
    let answer = doctor(&Sandbox::new().file(SETTINGS, settings.to_string()), 0);
    let wired = tenter_hooks::all().filter(|hook| !hook.on.is_empty()).count();
    answer.assert_says(&format!("✓ {wired} tenter hooks started"));
}

#[test]
fn a_binary_that_cannot_do_its_job_is_one_fault_with_its_fix() {
    let sandbox = healthy();
    sandbox.sh("rm ~/.claude/hooks/firewall");
    doctor(&sandbox, 1)
        .assert_says("~/.claude/hooks/firewall does not exist")
        .assert_says("fix: Run `tenter install firewall`.\n\n1 fault.");

    let installed = sandbox.path("~/.claude/hooks/firewall");
    fs::copy(binary("firewall"), &installed).unwrap();
    sandbox.sh("chmod -x ~/.claude/hooks/firewall");
    doctor(&sandbox, 1).assert_says("is not executable").assert_says("chmod +x '/");

    fs::copy(binary("hook-edit-smoke"), &installed).unwrap();
    doctor(&sandbox, 1).assert_says("let through a sample that it must stop");

    sandbox.write("~/.claude/hooks/firewall", "#!/bin/sh\nexit 0\n");
    doctor(&sandbox, 0).assert_says("is not tenter's firewall");
}

#[test]
fn the_fix_for_a_project_install_mends_that_install() {
    let sandbox = Sandbox::new();
    let install = ["install", "--project", "firewall"];
    sandbox.tenter(&install);
    sandbox.sh("rm .claude/hooks/firewall");
    doctor(&sandbox, 1).assert_says(&format!("Run `tenter {}`.", install.join(" ")));
    sandbox.tenter(&install);
    doctor(&sandbox, 0);
    sandbox.tenter(&["install", "firewall"]);
    doctor(&sandbox, 1).assert_says("Run `tenter uninstall --project firewall`.");
}

#[test]
fn a_hook_wired_twice_is_a_fault_where_both_run() {
    let sandbox = healthy();
    sandbox.write(".claude/settings.json", sandbox.read(SETTINGS));
    doctor(&sandbox, 0).assert_says("wired twice").assert_says("the client runs one");
    sandbox.write(".claude/settings.json", firewall_as(json!(binary("firewall"))).to_string());
    doctor(&sandbox, 1).assert_says("`firewall` is wired twice").assert_says("Both run");
}

#[test]
fn an_enabled_plugin_counts_as_wiring() {
    let sandbox = healthy();
    let hooks = firewall_as(json!("${CLAUDE_PLUGIN_ROOT}/firewall"));
    sandbox.write("~/plugin/hooks/hooks.json", hooks.to_string());
    std::os::unix::fs::symlink(binary("firewall"), sandbox.path("~/plugin/firewall")).unwrap();
    let installs =
        json!({"plugins": {"p@m": [{"scope": "user", "installPath": sandbox.path("~/plugin")}]}});
    sandbox.write("~/.claude/plugins/installed_plugins.json", installs.to_string());
    doctor(&sandbox, 0);
    sandbox.write(".claude/settings.json", r#"{"enabledPlugins": {"p@m": true}}"#);
    doctor(&sandbox, 1).assert_says("Disable the plugin");
}

#[test]
fn the_last_word_on_disable_all_hooks_counts() {
    let sandbox = healthy().file(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    doctor(&sandbox, 1).assert_says("fault: .claude/settings.json\n  `disableAllHooks` is true");
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    doctor(&sandbox, 0);
}

#[test]
fn mistakes_in_anyones_hooks_are_named_with_their_fix() {
    let sandbox = healthy();
    let slow = json!({"type": "command", "command": "true", "timeout": "5"});
    sandbox.write(".claude/settings.json", theirs("PreToolUse", slow));
    doctor(&sandbox, 1).assert_says("drop this whole file").assert_says("without quotes");

    let recipe = "echo \"$TOOL_INPUT_command\" | grep -q sudo && exit 2";
    sandbox.write(
        ".claude/settings.json",
        theirs("PreToolUse", json!({"type": "command", "command": recipe})),
    );
    doctor(&sandbox, 1)
        .assert_says("reads $TOOL_INPUT_command")
        .assert_says("tenter add PreToolUse");
}

#[test]
fn a_guard_that_is_wired_but_idle_is_pointed_out() {
    let sandbox = healthy();
    sandbox.tenter(&["snooze", "firewall", "1h"]);
    doctor(&sandbox, 0).assert_says("tenter snooze firewall off");
    sandbox.write("~/.claude/tenter.toml", "[firewall]\nenabled = false\n");
    doctor(&sandbox, 0).assert_says("switched off");
    sandbox.write("~/.claude/tenter.toml", "[firewall]\nenabeld = false\n");
    doctor(&sandbox, 1).assert_says("tenter.toml:2").assert_says("Did you mean `enabled`?");

    let sandbox = healthy();
    sandbox.write(SETTINGS, sandbox.read(SETTINGS).replace("Bash|Monitor", "Edit"));
    doctor(&sandbox, 1).assert_says("It is not wired on PreToolUse");
}

#[test]
fn a_program_that_came_with_a_clone_is_not_run() {
    let settings = firewall_as(json!("${CLAUDE_PROJECT_DIR}/firewall")).to_string();
    let sandbox = Sandbox::new()
        .file(".claude/settings.json", settings)
        .file("firewall", format!("#!/bin/sh\nexit 7\n{}\0", tenter::runner::SIGNATURE));
    doctor(&sandbox, 1).assert_says("exit status: 7");
    doctor(&sandbox.committed(), 0).assert_says("came with the repository");
}

#[test]
fn a_missing_partner_is_a_fault_and_a_missing_tool_a_warning() {
    let wired = |names: &[&str]| {
        let hooks = names.iter().filter_map(|name| tenter_hooks::find(name));
        Sandbox::new().file(SETTINGS, wiring(hooks, |name| json!(binary(name))).to_string())
    };
    doctor(&wired(&["daydream"]), 1).assert_says("Run `tenter install daydream-surface`.");
    doctor(&wired(&["daydream", "daydream-surface"]), 0);

    let sandbox = wired(&["tmux-map"]);
    let report =
        || sandbox.hook("tenter").env("PATH", sandbox.path("~/bin")).args(["doctor"]).run();
    assert_eq!(report().assert_says("fix: Install `tmux`.").code, 0);
    sandbox.write("~/bin/tmux", "#!/bin/sh\n");
    report().assert_says("No faults.\n");
}
