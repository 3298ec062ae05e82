use std::fs;
use std::process::ExitCode;

use anyhow::Result;
use tenter::config::{Config, Layer, Origin};
use tenter::dirs::Dirs;
use tenter::text;

use super::config;
use crate::ui::{self, paint, println};

/// Let this project's settings loosen guards and name commands
///
/// Trust is for .claude/tenter.toml and .claude/tenter.local.md as they are now.
/// After any change to one, it must be given again.
#[derive(clap::Args)]
pub struct Args {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Take the trust back
    #[arg(long)]
    revoke: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        let state = dirs.state()?;
        let trusted = Config::load(&dirs).as_if_trusted();
        let files: Vec<_> = trusted.layers.iter().filter(|it| it.origin != Origin::User).collect();
        let names = |files: &[&Layer]| {
            files
                .iter()
                .map(|file| paint(ui::CODE, dirs.show(&file.path)))
                .collect::<Vec<_>>()
                .join(" and ")
        };
        config::warn_of_mistakes(&dirs);
        if files.is_empty() {
            let project = dirs.show(dirs.project());
            println!(
                "Nothing to trust: {project} has no .claude/tenter.toml or .claude/tenter.local.md."
            );
            return Ok(ExitCode::SUCCESS);
        }
        if self.revoke {
            let records = files.iter().map(|file| file.record(&state));
            records.filter(|record| record.exists()).try_for_each(fs::remove_file)?;
            println!("{} {}.", paint(ui::GOOD.bold(), "No longer trusting"), names(&files));
            return Ok(ExitCode::SUCCESS);
        }

        let untrusted: Vec<_> = files.iter().copied().filter(|it| !it.is_trusted(&state)).collect();
        let current = Config::load(&dirs);
        let changes = config::held_back(&current, &trusted);
        if untrusted.is_empty() {
            println!("Already trusting {}.", names(&files));
            return Ok(ExitCode::SUCCESS);
        }
        if changes.is_empty() {
            println!("Nothing in {} needs trust.", names(&untrusted));
            return Ok(ExitCode::SUCCESS);
        }
        println!(
            "Trusting {} changes {}:",
            names(&untrusted),
            text::count(changes.len(), "setting")
        );
        for (now, then) in &changes {
            println!("\n  {}", paint(ui::BOLD, format!("[{}]", then.table)));
            if let Some(now) = now {
                println!("  {}", paint(ui::BAD, format!("- {}", now.assignment())));
            }
            println!("  {}", paint(ui::GOOD, format!("+ {}", then.assignment())));
        }
        println!();
        // A command typed after `!` in the client has no terminal, and is the person's all the same.
        if !ui::confirm("Trust them?", self.yes || !ui::is_interactive())? {
            println!("Nothing was trusted.");
            return Ok(ExitCode::FAILURE);
        }
        untrusted.iter().try_for_each(|file| file.trust(&state))?;
        println!(
            "{} until the next edit. `tenter trust --revoke` takes it back.",
            paint(ui::GOOD.bold(), "Trusted")
        );
        Ok(ExitCode::SUCCESS)
    }
}
