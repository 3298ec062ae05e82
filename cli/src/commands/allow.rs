use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use tenter::dirs::Dirs;
use tenter::release;

use crate::history;
use crate::ui::{self, paint, println};

/// Let one stopped call through, once
///
/// The allowance is for that exact call in that directory, and covers every tenter hook.
#[derive(clap::Args)]
pub struct Args {
    /// The id at the end of the block, or from `tenter log`
    id: String,
    /// Take the allowance back
    #[arg(long)]
    revoke: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        let stops = history::of_call(&dirs, &self.id)?;
        let call = &stops[0];
        let id = call.id.as_deref().context("the log has no id for that call")?;
        let shown = paint(ui::CODE, &call.subject);
        if self.revoke {
            release::revoke(&dirs, id)?;
            println!("{} {shown}", paint(ui::GOOD.bold(), "No longer allowed:"));
            return Ok(ExitCode::SUCCESS);
        }
        release::allow(&dirs, id)?;
        println!(
            "{} {shown}\n  in {}",
            paint(ui::GOOD.bold(), "Allowed once:"),
            dirs.show(Path::new(&call.cwd))
        );
        for stop in stops.iter().rev() {
            println!("  {}", paint(ui::DIM, format!("despite [{}] {}", stop.hook, stop.reason)));
        }
        let hours = release::ALLOWANCE_LASTS.as_hours();
        println!("Ask Claude to make the same call again, within {hours} hours.");
        Ok(ExitCode::SUCCESS)
    }
}
