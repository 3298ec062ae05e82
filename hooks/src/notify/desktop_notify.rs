mod notifier;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::text;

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

fn notify(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let news = (!ctx.session().is_headless()).then(|| news(ctx, &settings)).flatten();
    let Some(body) = news.map(|it| text::excerpt(&it, 200)) else { return Ok(Verdict::PASS) };
    let title = match ctx.session().name() {
        Some(name) => format!("{}: {}", wording::project(ctx), text::excerpt(&name, 60)),
        None => wording::project(ctx),
    };
    Ok(notifier::show(&settings.command, &title, &body))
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
    let prompted = ctx.last_prompt().and_then(|row| row.time);
    prompted.map_or(0, |time| Timestamp::now().duration_since(time).as_secs().max(0))
}
