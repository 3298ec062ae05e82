//! What comes with a hook: its partners, its skill and the status line.

use serde_json::json;
use tenter::hook::Hook;
use tenter_testkit::{Client, Sandbox};

use crate::setup::{SETTINGS, dist, json, ok, tree};

/// A few hooks of a kind, so that these tests take no longer as the registry grows.
fn some(is_of_the_kind: fn(&Hook) -> bool) -> impl Iterator<Item = &'static Hook> {
    tenter_hooks::all().filter(move |hook| is_of_the_kind(hook)).take(2)
}

#[test]
fn a_partner_comes_and_goes_with_its_hook_unless_it_was_asked_for() {
    for hook in some(|hook| !hook.partners.is_empty()) {
        let (sandbox, partner) = (Sandbox::new(), hook.partners[0]);
        let tenter = dist(&sandbox, &[]);
        let has_partner = || sandbox.path("~/.claude/hooks").join(partner).exists();
        ok(&tenter, &["install", hook.name]).assert_says("(a partner)");
        assert!(has_partner());
        ok(&tenter, &["uninstall", hook.name]);
        assert!(!has_partner() && !sandbox.path(SETTINGS).exists());

        ok(&tenter, &["install", partner, hook.name]);
        ok(&tenter, &["uninstall", partner, "--dry-run"]).assert_says("does not work without");
        ok(&tenter, &["uninstall", hook.name]);
        assert!(has_partner());
    }
}

#[test]
fn a_skill_is_placed_with_its_wiring_and_the_users_own_is_kept() {
    for hook in some(|hook| hook.skill.is_some()) {
        let sandbox = Sandbox::new();
        let tenter = dist(&sandbox, &[]);
        let path = format!("~/.claude/skills/{}/SKILL.md", hook.skill.unwrap().name);
        ok(&tenter, &["install", hook.name]);
        for flag in hook.on.iter().filter(|it| it.is_in_skill).flat_map(|it| it.args) {
            assert!(sandbox.read(&path).contains(flag) && !sandbox.read(SETTINGS).contains(flag));
        }
        ok(&tenter, &["uninstall", hook.name]);
        assert!(!sandbox.path("~/.claude/skills").exists());

        sandbox.write(&path, "Mine.");
        ok(&tenter, &["install", hook.name]).assert_says("is yours");
        ok(&tenter, &["uninstall"]);
        assert_eq!(sandbox.read(&path), "Mine.");
    }
}

#[test]
fn in_the_real_client_a_skill_starts_its_hook() {
    for hook in some(|hook| hook.on.iter().any(|it| it.is_in_skill)) {
        let Some(client) = Client::find() else { return };
        let sandbox = Sandbox::with_home("my home");
        ok(&dist(&sandbox, &[]), &["install", hook.name]);
        let prompt = format!("/{}", hook.skill.unwrap().name);
        let report = client.play(&sandbox, &json!({"prompt": prompt, "turns": []}), &[]);
        let event = hook.on.iter().find(|it| it.is_in_skill).unwrap().event.name();
        assert!(report["runs"][0]["hooks"].to_string().contains(event), "{report:#}");
    }
}

#[test]
fn the_status_line_wraps_the_users_own_and_gives_it_back() {
    let theirs =
        r#"{"statusLine": {"type": "command", "command": "echo '\u00e9' \"$PWD\"", "padding": 0}}"#;
    for hook in some(|hook| hook.status_line) {
        let sandbox = Sandbox::with_home("my home").file(SETTINGS, theirs);
        let tenter = dist(&sandbox, &[]);
        let before = tree(&sandbox);
        let words = |file| {
            shlex::split(json(&sandbox, file)["statusLine"]["command"].as_str().unwrap()).unwrap()
        };
        ok(&tenter, &["install", hook.name]).assert_says("Pass --yes");
        ok(&tenter, &["install", hook.name, "--yes", "--no-status-line"]);
        assert_eq!(words(SETTINGS)[0], "echo");

        for (flags, file) in
            [(&["--yes"][..], SETTINGS), (&["--yes", "--project"], ".claude/settings.local.json")]
        {
            for _ in 0..2 {
                ok(&tenter, &[&["install", hook.name], flags].concat());
            }
            let manager = sandbox.path(file).with_file_name("hooks/tenter");
            assert_eq!(
                words(file),
                [manager.to_str().unwrap(), "statusline", "--wrap", "echo 'é' \"$PWD\""]
            );
            ok(&tenter, &[&["uninstall"], flags].concat());
            assert_eq!((sandbox.read(SETTINGS).as_str(), &tree(&sandbox)), (theirs, &before));
        }
    }
}
