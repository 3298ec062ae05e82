pub mod bank;
mod window;

use std::fs;

use bank::{Bank, Takings};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::transcript::{Item, Transcript};
use tenter::{files, release};

use super::audio::{self, Sound};
use super::wording;

hook! {
    /// Pays a coin for each output token of a turn.
    ///
    /// It is a toy. `tenter coins` prints the last turn and the lifetime totals, and
    /// `tenter coins --watch` draws the coins as they fall. If nothing is watching, a session opens
    /// such a window once: by `window_command`, else as a tmux pane, in Terminal on macOS or in
    /// `$TERMINAL`. A window that you close stays closed.
    name: "coin-rain",
    on: &[Stop.always()],
    settings: &[Settings::TABLE, audio::Settings::TABLE],
    example: r#"{"session_id":"trial","transcript_path":"session.jsonl"}"#,
    run: pay,
    worker: Some(audio::work),
}

settings! {
    pub struct Settings in "coin-rain" {
        /// `false` opens no window.
        #[project(Never)]
        window: bool = true,
        /// A terminal and its arguments, such as `["kitty", "--"]`. The watcher's command is added.
        #[project(Never)]
        window_command: Vec<String> = Vec::new(),
        /// A folder of sounds, of which each payment plays one.
        #[project(Never)]
        sounds_dir: String = String::new(),
    }
}

const WINDOW_START: SignedDuration = SignedDuration::from_secs(5);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Meter {
    offset: Option<u64>,
    /// The newest message, and what has been paid for it. Each of its rows repeats the total so far.
    message: String,
    paid: Takings,
    turn: Takings,
}
session_state!(Meter in "coins", version 1);

impl Meter {
    /// A session's first payment is for its last turn only.
    fn start(&mut self, transcript: &Transcript) {
        if self.offset.is_none_or(|offset| offset > transcript.end()) {
            let prompt = transcript.last_prompt(0);
            self.offset = Some(prompt.map_or(0, |row| row.offset));
        }
    }

    /// What has not been paid yet. A message that reaches the transcript late is paid next time.
    fn read_on(&mut self, transcript: &Transcript) -> Takings {
        let (mut offset, mut due) = (self.offset.unwrap_or(0), Takings::default());
        for row in transcript.after(&mut offset) {
            if row.is_prompt() {
                self.turn = Takings::default();
            }
            let Item::Assistant(part) = row.item else { continue };
            if part.message != self.message || part.message.is_empty() {
                (self.message, self.paid) = (part.message, Takings::default());
            }
            let more = Takings {
                coins: part.tokens.output.saturating_sub(self.paid.coins),
                input_tokens: part.tokens.input.saturating_sub(self.paid.input_tokens),
            };
            [&mut self.paid, &mut self.turn, &mut due].into_iter().for_each(|sum| sum.add(more));
        }
        self.offset = Some(offset);
        due
    }
}

fn pay(ctx: &Context) -> Result<Verdict> {
    let transcript = ctx.has_audience().then(|| ctx.whole_transcript()).flatten();
    let Some(transcript) = transcript else { return Ok(Verdict::PASS) };
    let payment = ctx.session().update(|meter: &mut Meter| {
        meter.start(&transcript);
        let mut next = meter.clone();
        let due = next.read_on(&transcript);
        let deposit = |bank: &mut Bank| {
            bank.lifetime.add(due);
            (bank.last_turn, bank.project) = (next.turn, wording::project(ctx));
        };
        let payment = (due != Takings::default()).then(|| Bank::update(&ctx.dirs, deposit));
        // What the bank did not take is still due.
        if !matches!(payment, Some(Err(_))) {
            *meter = next;
        }
        payment
    })?;
    if payment.transpose()?.is_none() {
        return Ok(Verdict::PASS);
    }
    let settings: Settings = ctx.settings();
    jingle(ctx, &settings.sounds_dir).map(|sound| sound.start(ctx)).transpose()?;
    if settings.window
        && ctx.session().first_time(HOOK.name)
        && !is_watched(ctx)?
        && !window::open(&ctx.dirs, &settings.window_command)
    {
        let manager = release::manager_command();
        return Ok(Verdict::notice(format!("To see the coins fall, run: {manager} coins --watch")));
    }
    Ok(Verdict::PASS)
}

/// Whether a watcher is running, or another session has just opened one. If not, this one will.
fn is_watched(ctx: &Context) -> Result<bool> {
    Bank::update(&ctx.dirs, |bank| {
        let now = Timestamp::now();
        if bank::watcher_lock(&ctx.dirs)?.is_none()
            || now.duration_since(bank.opened).abs() < WINDOW_START
        {
            return Ok(true);
        }
        bank.opened = now;
        Ok(false)
    })?
}

fn jingle(ctx: &Context, folder: &str) -> Option<Sound> {
    const FORMATS: &[&str] =
        &["wav", "mp3", "ogg", "oga", "flac", "aif", "aiff", "m4a", "caf", "opus"];
    let entries = (!folder.is_empty()).then(|| fs::read_dir(ctx.dirs.of_user(folder)))?.ok()?;
    let mut sounds: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    sounds.retain(|file| {
        FORMATS.contains(&&*files::extension(file)) && !files::name(file).starts_with('.')
    });
    let pick = (Timestamp::now().subsec_microsecond().unsigned_abs() as usize)
        .checked_rem(sounds.len())?;
    Some(Sound::File(sounds.swap_remove(pick)))
}
