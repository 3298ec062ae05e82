//! The ways to put a notification on the user's screen.

use std::env;
use std::process::Command;
use std::time::Duration;

use tenter::verdict::Verdict;
use tenter::{dirs, process};

/// A notifier that has not failed by then is taken to work, and left to finish.
const PATIENCE: Duration = Duration::from_millis(150);

/// By the first notifier that works, or else through the client's terminal.
pub fn show(own: &[String], title: &str, body: &str) -> Verdict {
    let works =
        |argv: &Vec<String>| process::launch(Command::new(&argv[0]).args(&argv[1..]), PATIENCE);
    let is_shown = notifiers(own, title, body).iter().any(works);
    Verdict { terminal: (!is_shown).then(|| sequence(title, body)), ..Verdict::PASS }
}

/// The commands to try, in order. Each takes the texts as arguments of their own.
fn notifiers(own: &[String], title: &str, body: &str) -> Vec<Vec<String>> {
    let argv = |words: &[&str]| words.iter().map(|it| it.to_string()).collect::<Vec<_>>();
    if !own.is_empty() {
        // A true hyphen looks the same, and cannot start an option.
        let as_operand = |text: &str| {
            text.strip_prefix('-').map_or(text.into(), |rest| format!("\u{2010}{rest}"))
        };
        return vec![[own, &[title, body].map(as_operand)].concat()];
    }
    let has_bus = || {
        dirs::from_env("DBUS_SESSION_BUS_ADDRESS").is_some()
            || dirs::from_env("XDG_RUNTIME_DIR").is_some_and(|dir| dir.join("bus").exists())
    };
    if dirs::from_env("SSH_CONNECTION").is_some() {
        Vec::new()
    } else if cfg!(target_os = "macos") {
        let script = "display notification (item 2 of argv) with title (item 1 of argv)";
        vec![argv(&[
            "osascript",
            "-e",
            "on run argv",
            "-e",
            script,
            "-e",
            "end run",
            "--",
            title,
            body,
        ])]
    } else if has_bus() {
        // The body is markup, and notify-send also reads backslash escapes in it.
        let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let literal = |text: &str| serde_json::Value::from(text).to_string();
        let service = "org.freedesktop.Notifications";
        vec![
            argv(&["notify-send", "--app-name=tenter", "--", title, &body.replace('\\', r"\\")]),
            argv(&[
                "gdbus",
                "call",
                "--session",
                "--dest",
                service,
                "--object-path",
                "/org/freedesktop/Notifications",
                "--method",
                &format!("{service}.Notify"),
                "--",
                "'tenter'",
                "uint32 0",
                "''",
                &literal(title),
                &literal(&body),
                "@as []",
                "@a{sv} {}",
                "int32 -1",
            ]),
        ]
    } else {
        Vec::new()
    }
}

/// The notification in the dialect of the user's terminal. The texts have no control characters.
fn sequence(title: &str, body: &str) -> String {
    let names =
        ["TERM", "TERM_PROGRAM"].map(|name| env::var(name).unwrap_or_default().to_lowercase());
    let is = |terminal| names.iter().any(|name| name.contains(terminal));
    let [title, body] = [title, body].map(|text| text.replace(';', ","));
    if is("kitty") {
        format!("\x1b]99;;{title}: {body}\x07")
    } else if ["rxvt", "ghostty", "warp", "foot"].into_iter().any(is) {
        format!("\x1b]777;notify;{title};{body}\x07")
    } else {
        // After OSC 9, a digit would select one of ConEmu's commands.
        let lead = if title.starts_with(|c: char| c.is_ascii_digit()) { "Project " } else { "" };
        format!("\x1b]9;{lead}{title}: {body}\x07")
    }
}
