use std::process::ExitCode;

use anyhow::{Context as _, Result};
use tenter::config::Config;
use tenter::dirs::{self, Dirs};
use tenter::text;
use tenter_hooks::guards::firewall::undo::{self, Entry, Item, Store};

use crate::ui::{self, paint, println};
use crate::when;

/// Bring back what a shell command deleted, overwrote or discarded
#[derive(clap::Args)]
pub struct Args {
    /// The entry to restore. Without one, the project's latest
    id: Option<String>,
    /// Show the project's entries, or what one of them holds, and restore nothing
    #[arg(long)]
    list: bool,
    /// With --list, show the entries of every project
    #[arg(long, requires = "list")]
    all: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        let store = Store::new(&dirs, &Config::load(&dirs).settings())?;
        let project = dirs::resolve(dirs.project());
        let mut entries = store.entries()?;
        entries.retain(|entry| {
            self.id.as_ref().map_or(self.all || entry.is_of(&project), |id| *id == entry.id)
        });
        let is_due = |entry: &Entry| {
            let has_run = !entry.is_settled && undo::has_run(entry);
            if !entry.is_settled && !has_run && !entry.items.iter().all(undo::is_in_place) {
                let command = text::excerpt(&entry.command, 60);
                ui::warn(format_args!(
                    "passing over `{command}`, which seems to have been declined. If it ran: tenter undo {}",
                    entry.id
                ));
            }
            has_run
        };
        let entry = match &self.id {
            Some(id) => entries
                .pop()
                .with_context(|| format!("there is no entry `{id}`. See `tenter undo --list`."))?,
            None if self.list => return Ok(list(&entries, &dirs)),
            None => entries
                .into_iter()
                .find(is_due)
                .with_context(|| format!("there is nothing to undo in {}.", dirs.show(&project)))?,
        };

        println!("{}, before {}", when::age(entry.time), paint(ui::CODE, &entry.command));
        if self.list {
            named(&entry).for_each(|item| println!("  {}", item.show(&dirs)));
            return Ok(ExitCode::SUCCESS);
        }
        let restored = undo::restore(store, &dirs, entry)?;
        for (item, outcome) in &restored.items {
            match outcome {
                Ok(()) => println!("  {} {item}", paint(ui::GOOD, "Restored")),
                Err(error) => ui::error(format_args!("{item} was not restored: {error:#}")),
            }
        }
        match restored.replaced {
            Some(id) => println!(
                "What that replaced is kept: {}",
                paint(ui::CODE, format!("tenter undo {id}"))
            ),
            None if restored.items.is_empty() => println!("  Everything is as it was then."),
            None => {}
        }
        Ok(u8::from(restored.items.iter().any(|(_, outcome)| outcome.is_err())).into())
    }
}

fn named(entry: &Entry) -> impl Iterator<Item = &Item> {
    entry.items.iter().filter(|item| !matches!(item, Item::Folder { .. }))
}

fn list(entries: &[Entry], dirs: &Dirs) -> ExitCode {
    let row = |entry: &Entry| {
        let first =
            named(entry).chain(&entry.items).next().map(|item| item.show(dirs)).unwrap_or_default();
        let holds = match named(entry).count() {
            0 | 1 => first,
            count => format!("{first} and {} more", count - 1),
        };
        [
            paint(ui::CODE, &entry.id),
            when::age(entry.time),
            holds,
            text::excerpt(&entry.command, 80),
        ]
    };
    match entries {
        [] => println!("No copies are kept for this project."),
        _ => ui::table(["ID", "WHEN", "HOLDS", "BEFORE"], entries.iter().map(row)),
    }
    ExitCode::SUCCESS
}
