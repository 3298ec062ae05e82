use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::{prose, text};

use super::audio::{self, Sound};
use super::wording::{self, Code};

hook! {
    /// Lets you hear that a turn has finished.
    ///
    /// It speaks the project's name and the reply's last `Summary:` line, or else its first
    /// sentence, without code, URLs or secrets. Speech uses the first that works of `[audio]`'s
    /// `command`, Piper, `say`, `spd-say` and `espeak-ng`. A session is announced at most once in
    /// 10 seconds. `tenter say --mute` silences it.
    name: "notify-local-tts",
    on: &[Stop.always().in_background()],
    settings: &[Settings::TABLE, audio::Settings::TABLE],
    example: r#"{"last_assistant_message":"Summary: the tests pass."}"#,
    run: announce,
    worker: Some(audio::work),
}

#[derive(PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Voice,
    Bell,
}

settings! {
    pub struct Settings in "notify-local-tts" {
        /// `"voice"` speaks, and `"bell"` plays a sound.
        #[project(Never)]
        mode: Mode = Mode::Voice,
        /// The bell's sound file. Without one it is a built-in chime.
        #[project(Never)]
        sound_path: String = String::new(),
        /// The most characters of the reply that are spoken.
        #[project(Never)]
        max_chars: usize = 200,
        /// `true` announces only replies that have a `Summary:` line.
        #[project(Never)]
        summary_only: bool = false,
    }
}

const PAUSE: SignedDuration = SignedDuration::from_secs(10);

#[derive(Default, Serialize, Deserialize)]
struct Announced {
    last: Timestamp,
}
session_state!(Announced in "announced", version 1);

impl Announced {
    fn is_due(&self) -> bool {
        Timestamp::now().duration_since(self.last).abs() >= PAUSE
    }
}

fn announce(ctx: &Context) -> Result<Verdict> {
    let is_wanted = ctx.has_audience() && ctx.session().peek::<Announced>().is_due();
    let reply = is_wanted.then(|| wording::reply(ctx)).flatten();
    let sound = reply.filter(|it| !it.trim().is_empty()).and_then(|reply| sound(ctx, &reply));
    let is_due = |known: &mut Announced| {
        let is_due = known.is_due();
        known.last = if is_due { Timestamp::now() } else { known.last };
        is_due
    };
    if let Some(sound) = sound.filter(|it| it.can_be_heard(ctx))
        && ctx.session().update(is_due)?
    {
        sound.start(ctx)?;
    }
    Ok(Verdict::PASS)
}

fn sound(ctx: &Context, reply: &str) -> Option<Sound> {
    let settings: Settings = ctx.settings();
    // Labels are looked for in the plain text, where no emphasis or code is cut in half.
    let spoken = reply.to_ascii_lowercase().contains("summary").then(|| wording::spoken(reply));
    let summary =
        spoken.and_then(|it| prose::labelled(&it, "Summary").pop()).filter(|it| !it.is_empty());
    if settings.summary_only && summary.is_none() {
        return None;
    }
    if settings.mode == Mode::Bell {
        let file = Some(ctx.dirs.of_user(&settings.sound_path)).filter(|file| file.is_file());
        return Some(file.map_or(Sound::Chime, Sound::File));
    }
    let words = summary.or_else(|| wording::first_sentence(reply, Code::Drop));
    let words = text::excerpt(words.as_deref().unwrap_or("Finished."), settings.max_chars);
    Some(Sound::Speech(format!("{}. {}", wording::project(ctx), words.trim_end_matches('…'))))
}
