use std::process::ExitCode;

use anyhow::Result;
use tenter::help;

use crate::status::Survey;
use crate::ui::{self, BOLD, CODE, paint, println};
use crate::{catalog, reference};

/// Show a hook's page, or what a profile holds
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "HOOK|PROFILE")]
    name: String,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let hooks = catalog::select(std::slice::from_ref(&self.name))?;
        let Ok(hook) = catalog::find(&self.name) else {
            let hooks = catalog::with_partners(&hooks);
            ui::table(
                ["Hook", "What it does"],
                hooks.iter().map(|it| [it.name.into(), it.summary().into()]),
            );
            return Ok(ExitCode::SUCCESS);
        };
        let status = Survey::take().status(hook);
        let place = match &*status.scopes {
            [] if hook.on.is_empty() => format!("wire it with {}", paint(CODE, "tenter add")),
            [] => {
                format!("add it with {}", paint(CODE, format_args!("tenter install {}", hook.name)))
            }
            scopes => format!("wired in {} settings", scopes.join(" and ")),
        };
        println!("{}: {}, {place}\n\n{}", paint(BOLD, hook.name), status.state, hook.description());
        for (index, (label, fact)) in reference::facts(hook).enumerate() {
            let gap = if index == 0 { "\n" } else { "" };
            println!("{gap}{} {fact}", paint(BOLD, format_args!("{label}:")));
        }
        if !hook.manual.is_empty() {
            println!("\n{}\n", paint(BOLD, help::BY_HAND));
            reference::flags(hook).iter().for_each(|line| println!("    {line}"));
        }
        if catalog::has_program(hook) {
            println!("\n{}\n", paint(BOLD, "Settings in tenter.toml, with their defaults:"));
            for line in help::settings(hook).lines() {
                let style = if line.starts_with('#') { ui::DIM } else { Default::default() };
                println!("{}{}", if line.is_empty() { "" } else { "    " }, paint(style, line));
            }
            println!("\n{}\n", paint(BOLD, "Try it (exit 0 passes, 1 remarks, 2 stops):"));
            println!("    {}", paint(CODE, reference::example(hook)));
        }
        Ok(ExitCode::SUCCESS)
    }
}
