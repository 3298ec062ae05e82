use std::process::ExitCode;

use anyhow::Result;

use crate::catalog;
use crate::setup::site::Site;
use crate::setup::{self, Options, Request};

/// Remove hooks, or everything that tenter added
///
/// Your tenter.toml and the state folder stay.
#[derive(clap::Args)]
pub struct Args {
    /// Hooks, families or profiles [default: everything, the manager included]
    #[arg(value_name = "HOOK|PROFILE")]
    names: Vec<String>,
    #[command(flatten)]
    options: Options,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let request = match &*self.names {
            [] => Request { remove_all: true, ..Request::default() },
            names => Request { remove: catalog::select(names)?, ..Request::default() },
        };
        setup::carry_out(&Site::new(self.options.project)?, &request, &self.options)
    }
}
