//! Installs and removes hooks.
//!
//! A [`Request`] becomes a plan of changes, which is shown, agreed to, and made under a lock.

pub mod change;
mod document;
mod gitignore;
pub mod picker;
mod plan;
pub mod programs;
mod report;
pub mod site;
pub mod status_line;
pub mod wiring;

use std::process::ExitCode;

use anyhow::Result;
use inquire::Confirm;
use plan::Plan;
pub use plan::Request;
use site::Site;
use tenter::text;

use crate::ui::{self, eprintln, println};

/// What every command that edits the settings takes.
#[derive(clap::Args)]
pub struct Options {
    /// Use this project's .claude folder, out of git, in place of your own
    #[arg(long)]
    pub project: bool,
    /// Show the changes and make none
    #[arg(long, short = 'n')]
    pub dry_run: bool,
    /// Answer yes to every question
    #[arg(long, short)]
    pub yes: bool,
}

impl Options {
    /// With nobody to ask, the command line has said all there is to say.
    pub fn asks(&self) -> bool {
        !self.yes && ui::is_interactive()
    }
}

/// `None` if the person leaves.
pub fn ask(question: &str) -> Result<Option<bool>> {
    ui::answered(Confirm::new(question).with_default(true).prompt())
}

pub fn cancelled() -> ExitCode {
    eprintln!("Nothing was changed.");
    ExitCode::FAILURE
}

pub fn carry_out(site: &Site, request: &Request, options: &Options) -> Result<ExitCode> {
    if options.dry_run || options.asks() {
        let plan = Plan::new(site, request)?;
        if plan.changes.is_empty() {
            return Ok(unchanged(request, &plan));
        }
        report::preview(site, &plan);
        plan.warnings.iter().for_each(ui::warn);
        if options.dry_run {
            return Ok(ExitCode::SUCCESS);
        }
        // Enter is enough to add hooks, but not to only take them away.
        let agreed = if request.add.is_empty() && request.own.is_none() {
            ui::confirm("Remove these?", false)?
        } else {
            ask("Make these changes?")? == Some(true)
        };
        if !agreed {
            return Ok(cancelled());
        }
    }
    // Planned anew, because the files may have changed while the person was reading.
    let _lock = site::lock(&site.dirs)?;
    let plan = Plan::new(site, request)?;
    plan.apply()?;
    if plan.changes.is_empty() {
        return Ok(unchanged(request, &plan));
    }
    if !options.asks() {
        plan.warnings.iter().for_each(ui::warn);
    }
    report::result(site, request, &plan);
    Ok(ExitCode::SUCCESS)
}

fn unchanged(request: &Request, plan: &Plan) -> ExitCode {
    plan.warnings.iter().for_each(ui::warn);
    if request.own.is_some() {
        println!("That is already wired.");
    } else if request.add.is_empty() {
        println!("Nothing to remove.");
    } else {
        println!("Up to date: {} installed.", text::count(plan.after.len(), "hook"));
    }
    ExitCode::SUCCESS
}
