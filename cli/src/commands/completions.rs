use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, CommandFactory};
use clap_complete::Shell;
use tenter::protocol::EventKind;

use crate::catalog;
use crate::ui::println;
use crate::wired::MANAGER;

/// Print a completion script for your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tenter completions bash > ~/.local/share/bash-completion/completions/tenter
  tenter completions zsh > ~/.zfunc/_tenter
  tenter completions fish > ~/.config/fish/completions/tenter.fish")]
pub struct Args {
    shell: Shell,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let mut command = crate::Cli::command().mut_subcommands(|it| it.mut_args(with_names));
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, MANAGER, &mut script);
        println!("{}", String::from_utf8(script)?.trim_end());
        Ok(ExitCode::SUCCESS)
    }
}

/// The names are attached only here, so that no other command pays for listing them.
fn with_names(arg: Arg) -> Arg {
    let names: Vec<_> = match arg.get_id().as_str() {
        "names" | "name" if arg.get_value_names().is_some_and(|it| it[0] == "HOOK|PROFILE") => {
            catalog::names().map(|(name, _)| name).collect()
        }
        "hook" => tenter_hooks::all().map(|hook| hook.name).collect(),
        "event" => EventKind::ALL.iter().map(|kind| kind.name()).collect(),
        _ => return arg,
    };
    arg.value_parser(PossibleValuesParser::new(names.into_iter().map(PossibleValue::new)))
}
