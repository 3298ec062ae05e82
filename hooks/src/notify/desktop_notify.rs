use std::env;
use std::process::Command;
use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::transcript::Item;
use tenter::{dirs, process, text};

use super::wording::{self, Code};

hook! {
    /// Shows a desktop notification when the session needs you, finishes a long turn, fails or ends.
    ///
    /// The title is the project and the session's name; the body is the request, or the first
    /// sentence of the reply, without secrets. It goes to `notify-send`, `gdbus` or `osascript`. Over
    /// SSH, and where none of them works, the client passes it to the terminal.
    name: "desktop-notify",
    on: &[Notification.always(), Stop.always(), StopFailure.always(), SessionEnd.always()],
    settings: &[Settings::TABLE],
    example: r#"{"message":"Claude needs your permission"}"#,
    run: notify,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
pub enum Occasion {
    Notification,
    Stop,
    StopFailure,
    SessionEnd,
}

settings! {
    pub struct Settings in "desktop-notify" {
        /// The events that it reports.
        #[project(Never)]
        events: Vec<Occasion> = vec![Occasion::Notification, Occasion::Stop, Occasion::StopFailure, Occasion::SessionEnd],
        /// A shorter turn ends without a notification.
        #[project(Never)]
        min_turn_seconds: u32 = 20,
        /// A notifier of your own and its arguments. The title and the body are added as two more.
        #[project(Never)]
        command: Vec<String> = Vec::new(),
    }
}

/// A notifier that has not failed by then is taken to work, and left to finish.
const PATIENCE: Duration = Duration::from_millis(150);

fn notify(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let news = (!ctx.session().is_headless()).then(|| news(ctx, &settings)).flatten();
    let Some(body) = news.map(|it| text::excerpt(&it, 200)) else { return Ok(Verdict::PASS) };
    let title = match ctx.session().name() {
        Some(name) => format!("{}: {}", wording::project(ctx), text::excerpt(&name, 60)),
        None => wording::project(ctx),
    };
    let works =
        |argv: &Vec<String>| process::launch(Command::new(&argv[0]).args(&argv[1..]), PATIENCE);
    if notifiers(&settings.command, &title, &body).iter().any(works) {
        return Ok(Verdict::PASS);
    }
    Ok(Verdict { terminal: Some(sequence(&title, &body)), ..Verdict::PASS })
}

fn news(ctx: &Context, settings: &Settings) -> Option<String> {
    let (event, wants) = (&ctx.event, |occasion| settings.events.contains(&occasion));
    let sentence = || wording::first_sentence(&wording::reply(ctx)?, Code::KeepInline);
    match event.kind()? {
        Notification if wants(Occasion::Notification) => {
            event.need().map(|_| event.notification().unwrap_or("The session needs you.").into())
        }
        Stop if wants(Occasion::Stop) && turn_seconds(ctx) >= settings.min_turn_seconds.into() => {
            sentence().or(Some("Finished.".into()))
        }
        StopFailure if wants(Occasion::StopFailure) => {
            let cause = event
                .closing_message()
                .and_then(|_| sentence())
                .or(event.turn_error().map(Into::into));
            Some(
                cause
                    .map_or("The turn failed.".into(), |cause| format!("The turn failed: {cause}")),
            )
        }
        SessionEnd if wants(Occasion::SessionEnd) && !event.is_switching_session() => {
            Some("The session has ended.".into())
        }
        _ => None,
    }
}

/// A turn whose prompt has not even reached the transcript is a short one.
fn turn_seconds(ctx: &Context) -> i64 {
    let prompted = ctx.transcript().and_then(|transcript| {
        let mut rows = transcript.newest_first().filter(|row| !row.is_sidechain);
        rows.find(|row| matches!(row.item, Item::Prompt(_)))?.time
    });
    prompted.map_or(0, |time| Timestamp::now().duration_since(time).as_secs().max(0))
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
