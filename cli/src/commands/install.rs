use std::process::ExitCode;

use anyhow::Result;
use tenter::hook::Hook;

use crate::catalog;
use crate::setup::site::Site;
use crate::setup::{self, Options, Request, picker, status_line};
use crate::ui;

/// Install hooks, or bring them up to date
///
/// With no names it offers a picker at a terminal. Elsewhere, or with --yes, it installs `safe` and
/// updates what is already there.
#[derive(clap::Args)]
pub struct Args {
    /// Hooks, families, or the profiles safe, team and all
    #[arg(value_name = "HOOK|PROFILE")]
    names: Vec<String>,
    #[command(flatten)]
    options: Options,
    /// Leave the status line alone, even for hooks that use it
    #[arg(long)]
    no_status_line: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let mut request = Request { add: catalog::select(&self.names)?, ..Request::default() };
        let site = Site::new(self.options.project)?;
        let settings = site.settings()?;
        if self.names.is_empty() {
            let installed = site.installed(&settings);
            if self.options.asks() {
                let Some(picked) = picker::pick(&installed)? else { return Ok(setup::cancelled()) };
                request = picked;
            } else {
                request.add.extend(installed);
            }
            // Updating a partner is not asking for it: it still leaves with the hook that brought it.
            let mut brought = site.receipt()?.partners;
            brought.retain(|name| request.add.iter().any(|hook| hook.partners.contains(&&**name)));
            request.add.retain(|hook| !brought.contains(hook.name));
        }
        let current = status_line::current(&site, &settings.json);
        let Some(wanted) = self.offer_status_line(&request.add, current.as_deref())? else {
            return Ok(setup::cancelled());
        };
        request.status_line = wanted;
        setup::carry_out(&site, &request, &self.options)
    }

    /// `None` if the person leaves.
    fn offer_status_line(&self, hooks: &[&Hook], current: Option<&str>) -> Result<Option<bool>> {
        let users = catalog::with_partners(hooks).into_iter().filter(|hook| hook.status_line);
        let users = users.map(|hook| hook.name).collect::<Vec<_>>().join(", ");
        if users.is_empty() || self.no_status_line || current.is_some_and(status_line::is_ours) {
            return Ok(Some(false));
        }
        if self.options.asks() {
            let place = if current.is_some() { " below yours" } else { "" };
            return setup::ask(&format!("Show tenter's status line{place}? It serves {users}."));
        }
        if !self.options.yes {
            ui::warn(format_args!("tenter's status line serves {users}. Pass --yes to set it up."));
        }
        Ok(Some(self.options.yes))
    }
}
