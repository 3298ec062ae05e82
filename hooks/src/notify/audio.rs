//! Speech and sounds, through whichever program the system has.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenter::dirs::Dirs;
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::{files, process, text, worker};

settings! {
    pub struct Settings in "audio" {
        /// A program and its arguments, which speaks the text on its standard input.
        #[project(Never)]
        command: Vec<String> = Vec::new(),
        /// A Piper voice, as the path of its `.onnx` file.
        #[project(Never)]
        piper_model: String = String::new(),
        /// The voice, as `say`, `spd-say` or `espeak-ng` names it.
        #[project(Never)]
        voice: String = String::new(),
        /// From 0 to 1.
        #[project(Never)]
        volume: f64 = 0.5,
    }
}

const LONGEST: Duration = Duration::from_secs(30);
/// News that has waited its turn for this long is dropped.
const STALE: Duration = Duration::from_secs(90);
/// More than can be said in the time.
const MAX_CHARS: usize = 2000;
/// About as much as can be said in the time. A server speaks for spd-say, and cannot be cut short.
const MAX_HANDED_OVER: usize = 450;

/// In the order that they are tried.
const VOICES: [&str; 3] = ["say", "spd-say", "espeak-ng"];
const PLAYERS: [&str; 4] = ["afplay", "pw-play", "paplay", "aplay"];

#[derive(Serialize, Deserialize)]
pub enum Sound {
    Speech(String),
    File(PathBuf),
    Chime,
}

#[derive(Serialize, Deserialize)]
struct Switch {
    is_muted: bool,
}

impl Stored for Switch {
    const VERSION: u32 = 1;
}

fn switch_file(dirs: &Dirs) -> Result<PathBuf> {
    Ok(dirs.state()?.join("audio.json"))
}

pub fn set_muted(dirs: &Dirs, is_muted: bool) -> Result<()> {
    state::write(&switch_file(dirs)?, &Switch { is_muted })
}

pub fn is_muted(dirs: &Dirs) -> bool {
    let switch = switch_file(dirs).and_then(|file| state::read::<Switch>(&file));
    switch.is_ok_and(|switch| switch.is_some_and(|it| it.is_muted))
}

/// A hook's `worker`, for [`Sound::start`].
pub fn work(ctx: &Context, job: Value) -> Result<()> {
    serde_json::from_value::<Sound>(job)?.play(ctx)
}

impl Sound {
    /// Whether it is not muted, and there is a program to try.
    pub fn can_be_heard(&self, ctx: &Context) -> bool {
        let has_any = |programs: &[&str]| programs.iter().any(|it| which::which(it).is_ok());
        let Settings { command, piper_model, .. } = ctx.settings();
        !is_muted(&ctx.dirs)
            && match self {
                Self::Speech(_) => {
                    !command.is_empty() || !piper_model.is_empty() || has_any(&VOICES)
                }
                Self::File(_) | Self::Chime => has_any(&PLAYERS),
            }
    }

    /// Plays it in the hook's detached worker.
    pub fn start(&self, ctx: &Context) -> Result<()> {
        if self.can_be_heard(ctx) { worker::spawn(ctx, self, None) } else { Ok(()) }
    }

    /// Waits until no other session is playing, and plays it to its end or for 30 seconds.
    pub fn play(&self, ctx: &Context) -> Result<()> {
        let (scratch, asked) = (ctx.dirs.state()?.join("playing.wav"), Instant::now());
        let _turn = state::lock(&scratch)?;
        if asked.elapsed() > STALE || is_muted(&ctx.dirs) {
            return Ok(());
        }
        let player = Player { settings: ctx.settings(), deadline: Instant::now() + LONGEST };
        // The lock makes one name enough, so even a killed player leaves nothing past the next.
        let played = match self {
            Self::Speech(words) => player.speak(words, &ctx.dirs, &scratch),
            Self::File(file) => Ok(player.play(file)),
            Self::Chime => state::write_bytes(&scratch, &chime()).map(|()| player.play(&scratch)),
        };
        let _ = fs::remove_file(&scratch);
        played.map(drop)
    }
}

struct Player {
    settings: Settings,
    deadline: Instant,
}

impl Player {
    fn speak(&self, words: &str, dirs: &Dirs, scratch: &Path) -> Result<bool> {
        let Settings { command, piper_model, voice, .. } = &self.settings;
        // To `say` and espeak-ng, double brackets hold instructions.
        let words = text::excerpt(words, MAX_CHARS).replace(['[', ']'], " ") + "\n";
        if let [program, args @ ..] = &command[..]
            && self.run(program, |it| it.args(args), &words)
        {
            return Ok(true);
        }
        if !piper_model.is_empty() {
            // Made here, so that it is private.
            state::write_bytes(scratch, &[])?;
            let model = dirs.of_user(piper_model);
            let piper = self.run(
                "piper",
                |it| it.arg("--model").arg(model).arg("--output_file").arg(scratch),
                &words,
            );
            if piper && self.play(scratch) {
                return Ok(true);
            }
        }
        let voice = |flag| if voice.is_empty() { Vec::new() } else { vec![flag, voice.as_str()] };
        let [say, spd_say, espeak] = VOICES;
        let level = |scale: f64, base: f64| format!("{:.0}", base + scale * self.volume());
        Ok(self.run(
            say,
            |it| it.args(voice("-v")).args(["-f", "-"]),
            &format!("[[volm {}]] {words}", self.volume()),
        ) || self.run(
            spd_say,
            |it| {
                it.args(voice("-y")).args([
                    "-w",
                    "-i",
                    &level(200.0, -100.0),
                    "--",
                    &text::excerpt(&words, MAX_HANDED_OVER),
                ])
            },
            "",
        ) || self.run(
            espeak,
            |it| it.args(voice("-v")).args(["-a", &level(100.0, 0.0), "--stdin"]),
            &words,
        ))
    }

    fn play(&self, file: &Path) -> bool {
        let ([afplay, pw_play, paplay, aplay], volume) = (PLAYERS, self.volume());
        // pw-play reads its volume with the decimal mark of the locale.
        self.run(afplay, |it| it.args(["-v", &volume.to_string()]).arg(file), "")
            || self.run(pw_play, |it| it.env("LC_ALL", "C").arg(format!("--volume={volume}")).arg(file), "")
            || self.run(paplay, |it| it.arg(format!("--volume={:.0}", 65536.0 * volume)).arg(file), "")
            // It would play any other format as noise.
            || files::extension(file) == "wav" && volume > 0.0 && self.run(aplay, |it| it.arg("-q").arg(file), "")
    }

    fn volume(&self) -> f64 {
        self.settings.volume.clamp(0.0, 1.0)
    }

    /// Whether the program did the job, or used up the time.
    fn run(
        &self,
        program: &str,
        args: impl FnOnce(&mut Command) -> &mut Command,
        input: &str,
    ) -> bool {
        let mut command = Command::new(program);
        args(&mut command);
        match process::run_by(self.deadline, command, input.as_bytes()) {
            Ok(finished) => finished.status.success(),
            Err(error) => error.kind() == ErrorKind::TimedOut,
        }
    }
}

/// Two fading notes, as a WAV file of 16-bit mono samples.
fn chime() -> Vec<u8> {
    const RATE: u32 = 22_050;
    let sample = |index: u32| {
        let note = |pitch: f64, start: f64| {
            let time = (f64::from(index) / f64::from(RATE) - start).max(0.0);
            (std::f64::consts::TAU * pitch * time).sin() * (-9.0 * time).exp()
        };
        ((9000.0 * (note(880.0, 0.0) + note(1318.5, 0.12))) as i16).to_le_bytes()
    };
    let samples: Vec<u8> = (0..RATE * 3 / 4).flat_map(sample).collect();
    let size = samples.len() as u32;
    // The format's length; PCM in one channel; samples and bytes a second; 2 bytes and 16 bits a sample.
    let format = [16, 1 | 1 << 16, RATE, 2 * RATE, 2 | 16 << 16].map(u32::to_le_bytes).concat();
    [
        b"RIFF",
        &(size + 36).to_le_bytes()[..],
        b"WAVEfmt ",
        &format,
        b"data",
        &size.to_le_bytes(),
        &samples,
    ]
    .concat()
}
