use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use tenter::hook::Hook;

/// Run a hook on the payload that is on stdin
#[derive(clap::Args)]
#[command(disable_help_flag = true, arg_required_else_help = true)]
pub struct Args {
    #[arg(value_parser = crate::catalog::program)]
    hook: &'static Hook,
    /// Passed on to the hook
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        Ok(tenter::runner::main(self.hook, self.args.into_iter()).into())
    }
}
