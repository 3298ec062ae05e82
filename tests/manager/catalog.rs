//! The commands that describe hooks.

use tenter_testkit::{Sandbox, binary, workspace};

use crate::setup::{dist, ok, refused};

#[test]
fn generated_files_are_current() {
    let sandbox = Sandbox::new();
    ok(&sandbox.program(binary("tenter")).dir(workspace()), &["generate", "--check"]);
}

#[test]
fn list_says_what_is_on_and_where() {
    let sandbox = Sandbox::new();
    let tenter = dist(&sandbox, &[]);
    let firewall = || {
        let list = ok(&tenter, &["list", "--json"]).json();
        assert_eq!(list.as_array().unwrap().len(), tenter_hooks::all().count() + 1);
        let entry = list.as_array().unwrap().iter().find(|it| it["name"] == "firewall").unwrap();
        format!("{} {}", entry["state"], entry["scopes"])
    };
    assert_eq!(firewall(), r#""not installed" []"#);
    ok(&tenter, &["install", "firewall"]);
    assert_eq!(firewall(), r#""on" ["user"]"#);
    sandbox.write("~/.claude/tenter.toml", "[firewall]\nshadow = true\n");
    assert_eq!(firewall(), r#""shadow" ["user"]"#);
    sandbox.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert_eq!(firewall(), r#""off" ["user"]"#);

    let table = ok(&tenter, &["list", "--installed"]).stdout;
    assert!(table.lines().count() == 2 && !table.contains('\u{1b}'), "{table}");
    sandbox.write(".claude/settings.json", "{");
    ok(&tenter, &["list"]).assert_says("settings.json is not valid JSON");
}

#[test]
fn explain_shows_a_hook_or_a_profile() {
    let sandbox = Sandbox::new();
    let page = sandbox.tenter(&["explain", "firewall"]);
    for words in [
        "tenter install firewall",
        "Profiles: safe, team, guards, all",
        "[firewall]",
        "tenter run firewall",
    ] {
        page.assert_says(words);
    }
    sandbox.tenter(&["explain", "goal-pin"]).assert_says("tenter run goal-pin --show");
    sandbox.tenter(&["explain", "safe"]).assert_says("\nfirewall ");
    assert!(!sandbox.tenter(&["explain", "completion-check"]).stdout.contains("tenter.toml"));
}

#[test]
fn a_mistyped_name_gets_a_suggestion() {
    let sandbox = Sandbox::new();
    let tenter = sandbox.program(binary("tenter"));
    for command in ["install", "uninstall", "explain", "settings"] {
        refused(&tenter, &[command, "firewal"], "Did you mean `firewall`?");
    }
    refused(&tenter, &["install", "saef"], "Did you mean `safe`?");
    refused(&tenter, &["add", "pretooluse", "true"], "Did you mean `PreToolUse`?");
    assert!(!sandbox.path("~/.claude").exists());
}

#[test]
fn bash_completes_names() {
    let sandbox = Sandbox::new();
    sandbox.write("completions", sandbox.tenter(&["completions", "bash"]).stdout);
    let script = r#". ./completions; COMP_WORDS=(tenter install firew); COMP_CWORD=2
        _tenter tenter firew install; echo "${COMPREPLY[@]}""#;
    assert_eq!(sandbox.program("bash").args(["-c", script]).run().stdout, "firewall\n");
}

#[test]
fn the_default_profile_is_the_four_guards_and_team_adds_to_it() {
    let sandbox = Sandbox::new();
    let list = sandbox.tenter(&["list", "--json"]).json();
    let members = |profile: &str| {
        let hooks = list.as_array().unwrap().iter();
        let own = hooks.filter(|it| it["profiles"].as_array().unwrap().contains(&profile.into()));
        let mut names: Vec<_> = own.map(|it| it["name"].as_str().unwrap()).collect();
        names.sort();
        names
    };
    assert_eq!(members("safe"), ["env-guard", "firewall", "protect-paths", "secret-scanner"]);
    assert!(members("safe").iter().all(|it| members("team").contains(it)));
    assert_eq!(members("team").len(), 16, "a name in the profile is no hook's");
    assert_eq!(sandbox.tenter(&["settings"]).stdout, sandbox.tenter(&["settings", "safe"]).stdout);
}

#[test]
fn run_is_the_hook_itself() {
    let sandbox = Sandbox::new();
    let run = |args: &[&str]| sandbox.program(binary("tenter")).args(["run"]).args(args);
    assert!(run(&["firewall"]).bash("rm -rf ~").assert_says("[firewall]").blocks());
    run(&["firewall"]).bash("ls").assert_silent();
    run(&["goal-pin", "--show", "--session", "a"]).run().assert_says("No goal");
    run(&["firewall", "--help"]).run().assert_says("Settings in tenter.toml");
}
