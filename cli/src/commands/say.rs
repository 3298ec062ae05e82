use std::io::{self, IsTerminal, Read};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Result, ensure};
use tenter::context::Context;
use tenter::protocol::Event;
use tenter::{process, text};
use tenter_hooks::notify::audio::{self, Sound};

use crate::ui::{self, println};

/// Speak a text, or switch tenter's sounds off and on
///
/// Speech uses the first that works of the command in tenter.toml's [audio] table, Piper, say,
/// spd-say and espeak-ng. Secrets are left out. It waits for other sessions' sounds, and lasts at
/// most 30 seconds.
#[derive(clap::Args)]
pub struct Args {
    /// What to say. Without it, the standard input
    #[arg(allow_hyphen_values = true)]
    text: Vec<String>,
    /// Return only when it has been said
    #[arg(long)]
    wait: bool,
    /// Silence every sound that tenter makes
    #[arg(long, conflicts_with_all = ["text", "unmute"])]
    mute: bool,
    /// Undo --mute
    #[arg(long, conflicts_with = "text")]
    unmute: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let ctx = Context::new(Event::default());
        if self.mute || self.unmute {
            audio::set_muted(&ctx.dirs, self.mute)?;
            println!(
                "{}",
                if self.mute { "Muted, until `tenter say --unmute`." } else { "Unmuted." }
            );
            return Ok(ExitCode::SUCCESS);
        }
        let mut words = self.text.join(" ").into_bytes();
        if self.text.is_empty() {
            ensure!(!io::stdin().is_terminal(), "give the text as an argument, or pipe it in");
            io::stdin().take(1 << 20).read_to_end(&mut words)?;
        }
        speak(&ctx, &String::from_utf8_lossy(&words), self.wait)?;
        Ok(ExitCode::SUCCESS)
    }
}

pub fn speak(ctx: &Context, words: &str, waits: bool) -> Result<()> {
    let words = text::clean(words);
    let sound = Sound::Speech(words.clone());
    if words.trim().is_empty() {
        Ok(())
    } else if !sound.can_be_heard(ctx) {
        if ui::is_interactive() {
            let is_muted = audio::is_muted(&ctx.dirs);
            ui::warn(if is_muted {
                "tenter is muted."
            } else {
                "there is no speech program. Install espeak-ng."
            });
        }
        Ok(())
    } else if waits {
        sound.play(ctx)
    } else {
        let mut again = Command::new(std::env::current_exe()?);
        Ok(process::detach(again.args(["say", "--wait"]), words.as_bytes(), Stdio::null())?)
    }
}
