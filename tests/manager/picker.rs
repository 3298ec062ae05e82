//! The questions, answered in a real terminal.

use std::thread;
use std::time::Duration;

use tenter_testkit::{Sandbox, Tmux};

use crate::setup::{SETTINGS, dist};

#[track_caller]
fn press(terminal: &Tmux, keys: &[&str], and_wait_for: &str) {
    terminal.command(&[&["send-keys"], keys].concat());
    let screen = || terminal.run("capture-pane -p");
    let appears = (0..1200).any(|_| {
        thread::sleep(Duration::from_millis(50));
        screen().contains(and_wait_for)
    });
    assert!(appears, "expected {and_wait_for:?} in:\n{}", screen());
}

#[test]
fn the_picker_shows_the_diff_before_it_adds_or_removes_anything() {
    let sandbox = Sandbox::new();
    dist(&sandbox, &[]);
    let Some(terminal) = Tmux::start(&sandbox, "tmux", "sh") else { return };
    let install = ["clear; ~/dist/tenter install", "Enter"];

    press(&terminal, &install, "Which hooks?");
    press(&terminal, &["Enter"], "Make these changes?");
    press(&terminal, &[], "Create ~/.claude/settings.json");
    press(&terminal, &["n", "Enter"], "Nothing was changed.");
    assert!(!sandbox.path("~/.claude").exists());

    press(&terminal, &["clear; ~/dist/tenter install firewall", "Enter"], "(Y/n)");
    press(&terminal, &["Enter"], "Installed 1 hook");

    press(&terminal, &install, "Keep what is installed");
    press(&terminal, &["Down", "Down", "Down", "Enter"], "[x] firewall");
    press(&terminal, &["Left", "completion-check"], "Hooks: completion-check");
    press(&terminal, &["Space"], "[ ] firewall");
    press(&terminal, &["Enter"], "Make these changes?");
    press(&terminal, &["Enter"], "Installed 1 hook");
    let settings = sandbox.read(SETTINGS);
    assert!(settings.contains("completion-check") && !settings.contains("firewall"), "{settings}");
}
