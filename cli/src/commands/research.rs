use std::process::ExitCode;

use anyhow::{Context, Result};
use tenter::dirs::Dirs;
use tenter_hooks::guards::research_only_guard::{HOOK, flags, switch_on};

use crate::status::{State, Survey};
use crate::ui::{self, paint, println};

/// Make this project's sessions read-only, or writable again
///
/// The research-only-guard hook enforces it from the next tool call on.
#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = "status")]
    action: Action,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Action {
    /// Block edits, and commands that do more than read
    On,
    /// Allow them again
    Off,
    /// Show whether the mode is on here
    Status,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        match self.action {
            Action::On => drop(switch_on(dirs.project())?),
            Action::Off => flags(&dirs).iter().try_for_each(|flag| {
                std::fs::remove_file(flag)
                    .with_context(|| format!("cannot remove {}", flag.display()))
            })?,
            Action::Status => {}
        }
        match flags(&dirs).first() {
            Some(flag) => {
                println!(
                    "Research-only mode is {} ({}).",
                    paint(ui::GOOD.bold(), "on"),
                    dirs.show(flag)
                );
                match Survey::take().status(&HOOK).state {
                    State::On => {}
                    state => {
                        ui::warn(format!("nothing enforces it: {} is {}.", HOOK.name, state.name()))
                    }
                }
            }
            None => println!("Research-only mode is off."),
        }
        Ok(ExitCode::SUCCESS)
    }
}
