use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::setup::change::{self, Change};
use crate::setup::wiring::{self, Folder};
use crate::ui::println;
use crate::{catalog, reference};

/// In tenter's own checkout, rewrite the files that are made from the registry
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// Only fail if one is stale
    #[arg(long)]
    check: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        ensure!(Path::new("hooks/src/bin").is_dir(), "run this at the root of tenter's checkout.");
        let every_hook = catalog::select(&["all".into()])?;
        let files = [
            (
                "./settings.hooks.json",
                wiring::block(&every_hook, Folder::Shell("~/.claude/hooks"))?,
            ),
            ("./docs/hooks.md", reference::markdown()),
            ("./docs/firewall-rules.md", reference::firewall_rules()),
            ("./tenter.schema.json", format!("{:#}\n", super::config::schema::generate())),
        ];
        for (path, text) in files {
            if let Some(change) =
                Change::edit(path.as_ref(), change::read(path.as_ref())?, Some(text))
            {
                ensure!(!self.check, "{path} is stale. Run `cargo run --bin tenter generate`.");
                change.apply()?;
                println!("Wrote {path}");
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
