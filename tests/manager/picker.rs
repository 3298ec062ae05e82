//! The questions, answered in a real terminal.

use std::thread;
use std::time::Duration;

use tenter_testkit::{Sandbox, skip};

use crate::setup::{SETTINGS, dist};

/// A tmux server of the sandbox's own, running a shell.
struct Terminal<'a>(&'a Sandbox);

impl Terminal<'_> {
    fn tmux(&self, args: &[&str]) -> String {
        self.0
            .program("tmux")
            .args(["-S", "../tmux.socket", "-f", "/dev/null"])
            .args(args)
            .run()
            .stdout
    }

    #[track_caller]
    fn press(&self, keys: &[&str], and_wait_for: &str) {
        self.tmux(&[&["send-keys"], keys].concat());
        let screen = || self.tmux(&["capture-pane", "-p"]);
        let appears = (0..1200).any(|_| {
            thread::sleep(Duration::from_millis(50));
            screen().contains(and_wait_for)
        });
        assert!(appears, "expected {and_wait_for:?} in:\n{}", screen());
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

#[test]
fn the_picker_shows_the_diff_before_it_adds_or_removes_anything() {
    if which::which("tmux").is_err() {
        return skip("tmux is not installed");
    }
    let sandbox = Sandbox::new();
    dist(&sandbox, &[]);
    let terminal = Terminal(&sandbox);
    terminal.tmux(&["new-session", "-d", "-x", "200", "-y", "200", "sh"]);
    let install = ["clear; ~/dist/tenter install", "Enter"];

    terminal.press(&install, "Which hooks?");
    terminal.press(&["Enter"], "Make these changes?");
    terminal.press(&[], "Create ~/.claude/settings.json");
    terminal.press(&["n", "Enter"], "Nothing was changed.");
    assert!(!sandbox.path("~/.claude").exists());

    terminal.press(&["clear; ~/dist/tenter install firewall", "Enter"], "(Y/n)");
    terminal.press(&["Enter"], "Installed 1 hook");

    terminal.press(&install, "Keep what is installed");
    terminal.press(&["Down", "Down", "Down", "Enter"], "[x] firewall");
    terminal.press(&["Left", "completion-check"], "Hooks: completion-check");
    terminal.press(&["Space"], "[ ] firewall");
    terminal.press(&["Enter"], "Make these changes?");
    terminal.press(&["Enter"], "Installed 1 hook");
    let settings = sandbox.read(SETTINGS);
    assert!(settings.contains("completion-check") && !settings.contains("firewall"), "{settings}");
}
