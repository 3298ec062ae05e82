//! The manager: installs and explains tenter's hooks.

mod commands;
#[allow(dead_code)]
mod ui;
#[allow(dead_code)]
mod wired;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use tenter::hook::Hook;

/// Native hooks for Claude Code.
#[derive(Parser)]
#[command(name = "tenter", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    Cli::parse().command.run().unwrap_or_else(|error| {
        ui::error(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}

/// Reads an argument that names a hook.
fn hook_named(name: &str) -> Result<&'static Hook> {
    let suggestion = || tenter::text::suggestion(name, tenter_hooks::all().map(|hook| hook.name));
    tenter_hooks::find(name).with_context(|| format!("there is no hook `{name}`.{}", suggestion()))
}
