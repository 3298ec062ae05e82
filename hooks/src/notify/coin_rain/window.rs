//! Opens a window that runs `tenter coins --watch`, without taking the focus where that can be asked.

use std::env;
use std::process::Command;
use std::time::Duration;

use tenter::dirs::{self, Dirs};
use tenter::{files, process, release, text};

const PATIENCE: Duration = Duration::from_millis(150);
/// The terminals whose `-e` takes one word, with the flag that takes the rest of the line.
const RUN_FLAGS: &[(&str, &str)] = &[
    ("gnome-terminal", "--"),
    ("mate-terminal", "-x"),
    ("terminator", "-x"),
    ("xfce4-terminal", "-x"),
];

/// Whether one of the ways worked.
pub fn open(dirs: &Dirs, own: &[String]) -> bool {
    let (Some(manager), Ok(state)) = (release::manager_path(), dirs.state()) else { return false };
    // A new window need not inherit this environment.
    let state = format!("TENTER_STATE_DIR={}", state.display());
    let watcher = ["env", &state, &manager.to_string_lossy(), "coins", "--watch"].map(String::from);
    let run = |argv: &[&str], last: &[String]| {
        argv.split_first().is_some_and(|(program, args)| {
            process::launch(Command::new(program).args(args).args(last), PATIENCE)
        })
    };
    let is_set = |name| dirs::from_env(name).is_some();
    let by_own = || {
        let is_whole = own.iter().any(|word| word.contains("--watch"));
        run(
            &own.iter().map(String::as_str).collect::<Vec<_>>(),
            if is_whole { &[] } else { &watcher },
        )
    };
    let in_tmux = || {
        let pane = env::var("TMUX_PANE").unwrap_or_default();
        // To tmux, a word that ends in `;` ends the command.
        let words = watcher
            .clone()
            .map(|word| word.strip_suffix(';').map_or(word.clone(), |it| format!(r"{it}\;")));
        is_set("TMUX")
            && run(&["tmux", "split-window", "-d", "-h", "-l", "36", "-t", &pane], &words)
    };
    let on_macos = || {
        let script = "tell application \"Terminal\" to do script (item 1 of argv)";
        let line = watcher.each_ref().map(|word| text::quote(word)).join(" ");
        cfg!(target_os = "macos")
            && !is_set("SSH_CONNECTION")
            && run(&["osascript", "-e", "on run argv", "-e", script, "-e", "end run"], &[line])
    };
    let on_display = || {
        let terminal =
            env::var("TERMINAL").ok().filter(|_| is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"));
        terminal.is_some_and(|terminal| {
            let flag = RUN_FLAGS.iter().find(|(name, _)| *name == files::name(terminal.as_ref()));
            run(&[&terminal, flag.map_or("-e", |(_, flag)| flag)], &watcher)
        })
    };
    by_own() || in_tmux() || on_macos() || on_display()
}
