use std::process::ExitCode;

use anyhow::Result;

use crate::catalog;
use crate::setup::site::Site;
use crate::setup::wiring;
use crate::ui::println;

/// Print the settings block that wires hooks, and change nothing
#[derive(clap::Args)]
pub struct Args {
    /// Hooks, families or profiles [default: safe]
    #[arg(value_name = "HOOK|PROFILE")]
    names: Vec<String>,
    /// Point at this project's .claude/hooks in place of your own
    #[arg(long)]
    project: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let hooks = catalog::with_partners(&catalog::select(&self.names)?);
        println!("{}", wiring::block(&hooks, Site::new(self.project)?.folder())?.trim_end());
        Ok(ExitCode::SUCCESS)
    }
}
