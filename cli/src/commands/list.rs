use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use crate::catalog::{self, contains};
use crate::status::Survey;
use crate::ui::{self, BOLD, CODE, DIM, paint, println};

/// Show every hook, whether it is on, and where it is wired
#[derive(clap::Args)]
pub struct Args {
    /// Only the hooks that are wired
    #[arg(long)]
    installed: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let survey = Survey::take();
        let profiles = catalog::profiles();
        let hooks = catalog::all().map(|hook| (hook, survey.status(hook)));
        let hooks = hooks.filter(|(_, status)| !self.installed || !status.scopes.is_empty());
        if self.json {
            let entries = hooks.map(|(hook, status)| {
                let member_of = profiles.iter().filter(|profile| contains(&profile.hooks, hook));
                let on = hook
                    .on
                    .iter()
                    .map(|it| json!({"event": it.event.name(), "matcher": it.matcher}));
                json!({
                    "name": hook.name,
                    "family": catalog::family(hook),
                    "summary": hook.summary(),
                    "on": on.collect::<Vec<_>>(),
                    "profiles": member_of.map(|profile| profile.name).collect::<Vec<_>>(),
                    "partners": hook.partners,
                    "safety_guard": hook.is_safety_guard(),
                    "installed": !status.scopes.is_empty(),
                    "scopes": status.scopes,
                    "state": status.state.name(),
                })
            });
            println!("{:#}", entries.collect::<serde_json::Value>());
            return Ok(ExitCode::SUCCESS);
        }
        let rows = hooks.map(|(hook, status)| {
            let (name, state) = match &*status.scopes {
                [] => (hook.name.into(), paint(DIM, "-")),
                scopes => {
                    (paint(BOLD, hook.name), format!("{} ({})", status.state, scopes.join(", ")))
                }
            };
            [name, catalog::family(hook).into(), state, hook.summary().into()]
        });
        ui::table(["Hook", "Family", "State", "What it does"], rows);
        if ui::terminal_width().is_some() {
            let names: Vec<_> = profiles.iter().map(|profile| profile.name).collect();
            println!("\nProfiles: {}", names.join(", "));
            let (explain, install) =
                (paint(CODE, "tenter explain HOOK"), paint(CODE, "tenter install NAME"));
            println!("Read about one with {explain}, and add it with {install}.");
        }
        Ok(ExitCode::SUCCESS)
    }
}
