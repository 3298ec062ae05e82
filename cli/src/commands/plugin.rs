use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tenter::dirs::Dirs;
use tenter::hook::Hook;
use tenter::text;

use crate::catalog::{self, contains};
use crate::setup::change::{self, Action, Change};
use crate::setup::wiring::{self, Folder};
use crate::setup::{programs, site};
use crate::ui::{CODE, GOOD, paint, println};
use crate::wired::is_ours;

const NAME: &str = "tenter";
const MANIFEST: &str = ".claude-plugin/plugin.json";
/// Not `bin/`, for which claude.ai refuses a plugin.
const PROGRAMS: Folder = Folder::Direct("${CLAUDE_PLUGIN_ROOT}/hooks");

/// Write a Claude Code plugin, and a marketplace that offers it
///
/// It holds the binaries, so it runs on systems like this one.
#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder, or a plugin that this command wrote
    #[arg(value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// Hooks, families or profiles [default: safe]
    #[arg(value_name = "HOOK|PROFILE")]
    names: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let hooks = catalog::with_partners(&catalog::select(&self.names)?);
        let dirs = Dirs::new(None);
        let _lock = site::lock(&dirs)?;
        ensure!(
            is_free(&self.dir)?,
            "{} holds something other than a tenter plugin. Name a new folder.",
            self.dir.display()
        );
        changes(&self.dir, &hooks)?.iter().try_for_each(Change::apply)?;

        let dir = dirs.cwd.join(&self.dir);
        let dir = text::quote(&dir.to_string_lossy()).into_owned();
        let count = text::count(hooks.len(), "hook");
        println!("{} a plugin with {count}", paint(GOOD.bold(), "Wrote"));
        println!("Try it:   {}", paint(CODE, format_args!("claude --plugin-dir {dir}")));
        let install =
            format!("claude plugin marketplace add {dir} && claude plugin install {NAME}@{NAME}");
        println!("Keep it:  {}", paint(CODE, install));
        Ok(ExitCode::SUCCESS)
    }
}

fn is_free(dir: &Path) -> Result<bool> {
    let manifest = change::read(&dir.join(MANIFEST))?;
    let mut entries = fs::read_dir(dir).into_iter().flatten().flatten();
    Ok(match manifest {
        Some(text) => serde_json::from_str(&text).is_ok_and(|json: Value| json["name"] == NAME),
        None => entries.all(|entry| entry.file_name() == ".git"),
    })
}

fn changes(dir: &Path, hooks: &[&Hook]) -> Result<Vec<Change>> {
    let names: Vec<_> = hooks.iter().map(|hook| hook.name).collect();
    let description = format!("Native hooks: {}", names.join(", "));
    let plugin = json!({
        "name": NAME,
        "version": env!("CARGO_PKG_VERSION"),
        "description": description,
        "author": {"name": NAME},
        "license": env!("CARGO_PKG_LICENSE"),
    });
    let marketplace = json!({
        "name": NAME,
        "owner": {"name": NAME},
        "metadata": {"description": "Native hooks for Claude Code"},
        "plugins": [{"name": NAME, "source": "./", "description": description}],
    });
    let edit = |path: &str, new: Option<String>| {
        let path = dir.join(path);
        anyhow::Ok(Change::edit(&path, change::read(&path)?, new))
    };

    let mut changes = Vec::from_iter(edit(MANIFEST, Some(format!("{plugin:#}\n")))?);
    changes.extend(edit(".claude-plugin/marketplace.json", Some(format!("{marketplace:#}\n")))?);
    changes.extend(programs::place(hooks, &dir.join("hooks"))?);
    changes.extend(edit("hooks/hooks.json", Some(wiring::block(hooks, PROGRAMS)?))?);
    for hook in catalog::all() {
        let (is_wanted, path) = (contains(hooks, hook), dir.join("hooks").join(hook.name));
        if let Some(skill) = &hook.skill {
            let text = is_wanted.then(|| wiring::skill(hook, skill, PROGRAMS));
            changes.extend(edit(&format!("skills/{}/SKILL.md", skill.name), text)?);
        }
        if !is_wanted && is_ours(&path) {
            changes.push(Change { path, action: Action::Remove });
        }
    }
    Ok(changes)
}
