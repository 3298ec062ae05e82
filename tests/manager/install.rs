use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::process::Stdio;
use std::thread;
use std::time::Instant;

use serde_json::json;
use tenter_testkit::Sandbox;

use crate::setup::{SETTINGS, dist, handlers, json, ok, refused, tree};

const THEIRS: &str = r#"{
    "model": "opus",
    "hooks": {
        "PreToolUse": [
            {
                "matcher": "Bash|Monitor",
                "hooks": [ { "type": "command", "command": "~/bin/firewall.sh \u00e9" } ]
            }
        ],
        "Stop": [ ]
    },
    "env": {"A": "1"}
}
"#;

#[test]
fn installing_wires_a_working_guard_and_doing_it_twice_changes_nothing() {
    let sandbox = Sandbox::with_home("my 'home'");
    let tenter = dist(&sandbox, &["firewall"]);
    ok(&tenter, &["install", "firewall"]).assert_says("+ firewall").assert_says("not on your PATH");

    let (program, settings) = (sandbox.path("~/.claude/hooks/firewall"), json(&sandbox, SETTINGS));
    for event in ["PreToolUse", "PreSkillShellCommand"] {
        let [handler] = &*handlers(&settings, event) else { panic!("{settings}") };
        let wiring = (&handler["command"], &handler["args"], &handler["onFailure"]);
        assert_eq!(wiring, (&json!(program), &json!([]), &json!("block")));
    }
    assert_eq!(ok(&tenter, &["settings", "firewall"]).json(), settings);
    assert_eq!(
        program.metadata().unwrap().len(),
        sandbox.path("~/dist/firewall").metadata().unwrap().len()
    );
    sandbox.program(&program).args(["--version"]).run().assert_says("firewall (tenter)");

    let inodes = || [&program, &sandbox.path(SETTINGS)].map(|path| path.metadata().unwrap().ino());
    let before = inodes();
    ok(&tenter, &["install", "firewall"]).assert_says("Up to date");
    ok(&sandbox.program(sandbox.path("~/.local/bin/tenter")), &["install", "firewall"])
        .assert_says("Up to date");
    assert_eq!(inodes(), before);
}

#[test]
fn alone_the_manager_installs_links_to_itself_that_answer_as_hooks() {
    let sandbox = Sandbox::new();
    ok(&dist(&sandbox, &[]), &["install", "all", "--yes"]);
    let inode = |name: &str| sandbox.path("~/.claude/hooks").join(name).metadata().unwrap().ino();
    for hook in tenter_hooks::all().filter(|hook| !hook.on.is_empty()) {
        assert_eq!(inode(hook.name), inode("tenter"), "{}", hook.name);
    }
    let firewall = sandbox.program(sandbox.path("~/.claude/hooks/firewall"));
    firewall.stdin("not JSON").assert_says("exit 2\n[firewall]");
    firewall.bash("ls").assert_silent();
}

#[test]
fn uninstalling_leaves_the_home_as_it_was() {
    let sandbox = Sandbox::new();
    let tenter = dist(&sandbox, &[]);
    let before = tree(&sandbox);
    ok(&tenter, &["install", "all", "completion-check", "--dry-run"])
        .assert_says("+  \"hooks\": {");
    assert_eq!(tree(&sandbox), before);
    assert!(!sandbox.path("~/.local").exists());

    ok(&tenter, &["install", "all", "completion-check", "--yes"]);
    ok(&tenter, &["add", "Stop", "--prompt", "Is it done?"]);
    ok(&tenter, &["uninstall"]).assert_says("- firewall");
    assert_eq!(tree(&sandbox), before);
    ok(&tenter, &["uninstall"]).assert_says("Nothing to remove");
}

#[test]
fn a_linked_settings_file_comes_back_byte_for_byte_with_its_mode() {
    let crlf_and_tabs = format!("\u{feff}{}", THEIRS.replace("    ", "\t").replace('\n', "\r\n"));
    for original in [THEIRS, &crlf_and_tabs] {
        let sandbox = Sandbox::with_home("my home").file("~/dotfiles/claude.json", original);
        let (real, link) = (sandbox.path("~/dotfiles/claude.json"), sandbox.path(SETTINGS));
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        fs::create_dir(sandbox.path("~/.claude")).unwrap();
        symlink("../dotfiles/claude.json", &link).unwrap();
        let tenter = dist(&sandbox, &[]);
        let before = tree(&sandbox);

        ok(&tenter, &["install", "firewall", "completion-check"]);
        let settings = json(&sandbox, SETTINGS);
        assert_eq!(settings["hooks"]["PreToolUse"][0]["hooks"].as_array().unwrap().len(), 1);
        assert_eq!(
            (handlers(&settings, "PreToolUse").len(), handlers(&settings, "Stop").len()),
            (2, 1)
        );
        let own_layout =
            if original == THEIRS { "\n        \"PreSkill" } else { "\r\n\t\t\"PreSkill" };
        assert!(sandbox.read(SETTINGS).contains(own_layout));

        ok(&tenter, &["uninstall", "firewall"]);
        ok(&tenter, &["uninstall"]);
        assert_eq!((sandbox.read(SETTINGS).as_str(), tree(&sandbox)), (original, before));
        assert!(link.is_symlink());
        assert_eq!(real.metadata().unwrap().mode() & 0o777, 0o640);
    }
}

#[test]
fn what_the_user_changed_since_survives_an_update_and_an_uninstall() {
    let sandbox = Sandbox::new();
    let tenter = dist(&sandbox, &[]);
    ok(&tenter, &["install", "firewall"]);
    let mut settings = json(&sandbox, SETTINGS);
    let theirs = json!({"type": "command", "command": "true"});
    let group = settings["hooks"]["PreToolUse"][0]["hooks"].as_array_mut().unwrap();
    group[0]["timeout"] = json!(900);
    group.push(theirs.clone());
    settings["model"] = json!("opus");
    sandbox.write(SETTINGS, format!("{settings:#}"));

    ok(&tenter, &["install", "firewall"]).assert_says("Up to date");
    ok(&tenter, &["uninstall"]);
    let left = json!({"PreToolUse": [{"matcher": "Bash|Monitor", "hooks": [theirs]}]});
    assert_eq!(json(&sandbox, SETTINGS), json!({"model": "opus", "hooks": left}));
}

#[test]
fn installing_again_mends_a_damaged_or_moved_install() {
    let sandbox = Sandbox::new();
    let tenter = dist(&sandbox, &["firewall"]);
    ok(&tenter, &["install", "firewall"]);
    let (healthy, program) = (json(&sandbox, SETTINGS), sandbox.path("~/.claude/hooks/firewall"));
    let mut damaged = healthy.clone();
    let group = damaged["hooks"]["PreToolUse"][0].clone();
    damaged["hooks"]["PreToolUse"].as_array_mut().unwrap().push(group);
    damaged["hooks"]["PreSkillShellCommand"][0]["hooks"][0]["command"] =
        json!("/Users/old/.claude/hooks/firewall");
    sandbox.write(SETTINGS, damaged.to_string());
    fs::set_permissions(&program, Permissions::from_mode(0o644)).unwrap();
    ok(&tenter, &["list"]).assert_says("broken (user)");

    ok(&tenter, &["install", "firewall"]).assert_says("Updated");
    assert_eq!(json(&sandbox, SETTINGS), healthy);
    ok(&tenter, &["list"]).assert_says("on (user)");
}

#[test]
fn settings_that_cannot_be_edited_safely_are_refused_untouched() {
    let sandbox = Sandbox::new();
    let tenter = dist(&sandbox, &[]);
    for (text, cause) in [
        ("{\n  \"model\": \"opus\",\n}", "line 3"),
        ("// mine\n{}", "not valid JSON"),
        ("[]", "JSON object"),
        (r#"{"hooks": []}"#, "`hooks` is not an object"),
        (r#"{"hooks": {"PreToolUse": {}}}"#, "`hooks.PreToolUse` is not a list"),
        (&"[".repeat(100_000), "recursion limit"),
    ] {
        sandbox.write(SETTINGS, text);
        let before = tree(&sandbox);
        refused(&tenter, &["install", "firewall"], cause);
        assert_eq!((sandbox.read(SETTINGS).as_str(), tree(&sandbox)), (text, before));
    }
}

#[test]
fn installing_into_a_file_that_the_client_drops_says_so() {
    let handler = r#"{"type": "command", "command": "true", "timeout": "30"}"#;
    let settings = format!(r#"{{"hooks": {{"PreToolUse": [{{"hooks": [{handler}]}}]}}}}"#);
    let sandbox = Sandbox::new().file(SETTINGS, &settings);
    let tenter = dist(&sandbox, &[]);
    ok(&tenter, &["install", "firewall"])
        .assert_says("the client ignores all of ~/.claude/settings.json");
    sandbox.write(SETTINGS, settings.replace("\"30\"", "30"));
    assert!(!ok(&tenter, &["install", "firewall"]).stderr.contains("ignores"));
}

#[test]
fn files_of_the_same_name_that_are_not_ours_are_never_replaced_or_removed() {
    let script = "#!/bin/sh\n# unlike firewall (tenter) this is mine\n";
    let theirs = r#"{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"~/.claude/hooks/firewall"}]}]}}"#;
    let sandbox = Sandbox::new()
        .file("~/.claude/hooks/firewall", script)
        .file("~/.local/bin/tenter", script)
        .file(SETTINGS, theirs);
    let tenter = dist(&sandbox, &[]);
    let before = tree(&sandbox);
    refused(&tenter, &["install", "firewall"], "hooks/firewall is not tenter's");
    assert_eq!(tree(&sandbox), before);

    ok(&tenter, &["install", "completion-check"]).assert_says("is another program");
    ok(&tenter, &["uninstall"]);
    assert_eq!((sandbox.read(SETTINGS).as_str(), tree(&sandbox)), (theirs, before));
}

#[test]
fn a_program_that_another_settings_file_runs_is_not_removed() {
    let shared = r#"{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"~/.claude/hooks/firewall"}]}]}}"#;
    let sandbox = Sandbox::new().file(".claude/settings.json", shared);
    let tenter = dist(&sandbox, &[]);
    ok(&tenter, &["install", "firewall"]).assert_says("runs twice");
    ok(&tenter, &["uninstall"]).assert_says("stays, because .claude/settings.json runs it");
    sandbox.program(sandbox.path("~/.claude/hooks/firewall")).bash("ls").assert_silent();
}

#[test]
fn a_project_install_stays_out_of_git_and_out_of_the_home() {
    let sandbox =
        Sandbox::new().file(".claude/settings.json", "{}").file("src/a.rs", "").committed();
    let tenter = dist(&sandbox, &[]).dir("src");
    ok(&tenter, &["install", "all", "--project", "--yes"]);
    assert_eq!(sandbox.sh("git status --porcelain"), "");
    assert!(!sandbox.path("~/.claude").exists() && !sandbox.path("~/.local/bin").exists());
    let wired = handlers(&json(&sandbox, ".claude/settings.local.json"), "PreToolUse");
    assert!(wired.iter().any(|it| it["command"] == json!(sandbox.path(".claude/hooks/firewall"))));

    sandbox.write(".claude/hooks/ours.sh", "#!/bin/sh\n");
    ok(&tenter, &["uninstall", "--project"]);
    assert_eq!(sandbox.sh("git status --porcelain --ignored -uall"), "?? .claude/hooks/ours.sh\n");

    sandbox.write(".claude/.gitignore", "notes\r\ncache");
    ok(&tenter, &["install", "firewall", "--project"]);
    sandbox.sh("git check-ignore .claude/hooks/firewall");
    ok(&tenter, &["uninstall", "--project"]);
    assert_eq!(sandbox.read(".claude/.gitignore"), "notes\r\ncache");
    refused(&tenter.dir("~"), &["install", "--project"], "your own settings");
}

#[test]
fn a_killed_installer_leaves_the_old_file_or_the_new_one() {
    let sandbox = Sandbox::new().file(SETTINGS, THEIRS);
    let tenter = dist(&sandbox, &[]);
    let before = tree(&sandbox);
    let started = Instant::now();
    ok(&tenter, &["install", "firewall"]);
    let (whole_run, new) = (started.elapsed(), sandbox.read(SETTINGS));
    ok(&tenter, &["uninstall"]);

    for step in 0..12 {
        let mut install = tenter.clone().args(["install", "firewall"]).command();
        let mut installer = install.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(whole_run * step / 10);
        installer.kill().unwrap();
        installer.wait().unwrap();
        let left = sandbox.read(SETTINGS);
        assert!(
            left == THEIRS || left == new && sandbox.path("~/.claude/hooks/firewall").exists(),
            "{left}"
        );
        ok(&tenter, &["uninstall"]);
        assert_eq!((sandbox.read(SETTINGS).as_str(), &tree(&sandbox)), (THEIRS, &before));
    }
}

#[test]
fn installers_that_run_at_once_lose_nothing() {
    let sandbox = Sandbox::new().file(SETTINGS, THEIRS);
    let tenter = &dist(&sandbox, &[]);
    thread::scope(|scope| {
        for name in ["firewall", "completion-check", "firewall"] {
            scope.spawn(move || ok(tenter, &["install", name]));
        }
        for number in 0..8 {
            scope
                .spawn(move || ok(tenter, &["add", "Stop", "--prompt", &format!("Rule {number}")]));
        }
    });
    let settings = json(&sandbox, SETTINGS);
    assert_eq!(
        (handlers(&settings, "PreToolUse").len(), handlers(&settings, "Stop").len()),
        (2, 9)
    );
    ok(tenter, &["uninstall"]);
    assert_eq!(sandbox.read(SETTINGS), THEIRS);
}

#[test]
fn an_upgrade_leaves_a_running_program_its_old_file() {
    let sandbox = Sandbox::new();
    let tenter = dist(&sandbox, &["firewall"]).env("CLAUDE_CONFIG_DIR", sandbox.path("~/config"));
    let old = format!("an earlier release{}\0", tenter::runner::SIGNATURE);
    sandbox.write("~/config/hooks/firewall", &old);
    let in_use = fs::File::open(sandbox.path("~/config/hooks/firewall")).unwrap();
    ok(&tenter, &["install", "firewall"]);
    assert_eq!(std::io::read_to_string(in_use).unwrap(), old);
    sandbox.program(sandbox.path("~/config/hooks/firewall")).bash("ls").assert_silent();
    assert!(sandbox.path("~/config/settings.json").exists() && !sandbox.path("~/.claude").exists());
}
