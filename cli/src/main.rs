//! The manager: installs and explains tenter's hooks.

mod catalog;
mod commands;
mod history;
mod reference;
mod setup;
mod status;
mod ui;
mod when;
mod wired;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

/// Native hooks for Claude Code.
#[derive(Parser)]
#[command(name = "tenter", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    // Installed alone, the manager is linked under each hook's name.
    let mut args = env::args_os();
    let called = args.next().unwrap_or_default();
    if let Some(hook) =
        Path::new(&called).file_name().and_then(|it| tenter_hooks::find(it.to_str()?))
    {
        return tenter::runner::main(hook, args).into();
    }
    Cli::parse().command.run().unwrap_or_else(|error| {
        ui::error(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}
