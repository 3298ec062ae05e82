use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};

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
            ("./hooks/Cargo.toml", with_binaries(&fs::read_to_string("hooks/Cargo.toml")?)?),
        ];
        for (path, text) in files.map(|(path, text)| (path.into(), text)).into_iter().chain(mains())
        {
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

/// The source of each hook's binary, and its path.
fn mains() -> impl Iterator<Item = (String, String)> {
    tenter_hooks::FAMILIES.iter().flat_map(|family| {
        family.hooks.iter().map(|hook| {
            let module = format!("{}::{}", family.name, hook.name.replace('-', "_"));
            let source = format!("#![no_main]\ntenter_hooks::main!({module});\n");
            (format!("./hooks/src/bin/{}.rs", hook.name), source)
        })
    })
}

/// The hooks' manifest, whose first list is of their binaries.
fn with_binaries(manifest: &str) -> Result<String> {
    let parts = manifest.split_once("bin = [\n");
    let (head, tail) = parts
        .and_then(|(head, rest)| Some((head, rest.split_once("]\n")?.1)))
        .context("hooks/Cargo.toml has no `bin` list")?;
    let rows =
        tenter_hooks::NAMES.map(|name| format!("  {{ name = \"{name}\", test = false }},\n"));
    Ok(format!("{head}bin = [\n{}]\n{tail}", rows.concat()))
}
