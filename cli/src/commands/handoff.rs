use std::process::ExitCode;

use anyhow::{Context as _, Result};
use tenter::context::Context;
use tenter::dirs::Dirs;
use tenter::handoff::{Handoff, Identity, Kind, Ownership, Store};
use tenter::protocol::Event;
use tenter::session::registry;
use tenter::{files, text};
use tenter_hooks::lifecycle::ticket;

use crate::ui::{self, println};
use crate::when;

/// Find, list and read the handoffs that carry work from one session to the next
#[derive(clap::Args)]
pub struct Args {
    /// The session to act for, by name or id
    #[arg(long, global = true, value_name = "ID")]
    session: Option<String>,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print where to write a reboot handoff
    Path {
        /// A word or two for the file's name. By default the session's name, else the project's
        slug: Option<String>,
    },
    /// List the handoffs, newest first
    List,
    /// Print a handoff
    Show {
        /// Its file name, or a part of that. By default the newest one for this folder
        name: Option<String>,
    },
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        // A person may well ask when no session is live.
        let ctx = Context::new(match registry::find(&Dirs::new(None), self.session.as_deref()) {
            Ok(entry) => entry.event(),
            Err(error) if self.session.is_some() => return Err(error),
            Err(_) => Event::default(),
        });
        let store = Store::open(&ctx)?;
        match self.action.unwrap_or(Action::List) {
            Action::Path { slug } => {
                println!("{}", store.reboot_path(&ctx, slug.as_deref())?.display())
            }
            Action::List => list(&ctx, &store),
            Action::Show { name } => {
                let handoff = find(&ctx, &store, name.as_deref(), self.session.is_some())?;
                let age = when::age(handoff.identity.written);
                println!("{}\n", ui::paint(ui::DIM, format!("{}, {age}", handoff.file.display())));
                println!("{}", handoff.body()?);
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn list(ctx: &Context, store: &Store) {
    let row = |handoff: &Handoff| {
        let Identity { kind, path, branch, name, written, .. } = handoff.identity.clone();
        let is_delivered = kind == Kind::Reboot && ticket::is_delivered(&ctx.dirs, handoff);
        let kind = if is_delivered { "reboot, delivered" } else { kind.name() };
        let (folder, file) = (ctx.dirs.show_whole(&path), files::name(&handoff.file).into());
        let cells = [
            when::age(written),
            kind.into(),
            folder,
            branch.unwrap_or_default(),
            name.unwrap_or_default(),
            file,
        ];
        cells.map(|cell| text::excerpt(&cell, 200))
    };
    match &*store.list() {
        [] => println!("There is no handoff in {}.", ctx.dirs.show_whole(&store.dir)),
        all => {
            ui::table(["WRITTEN", "KIND", "FOLDER", "BRANCH", "NAME", "FILE"], all.iter().map(row))
        }
    }
}

fn find(ctx: &Context, store: &Store, name: Option<&str>, of_session: bool) -> Result<Handoff> {
    let (me, mut all) = (Identity::here(ctx, Kind::Live), store.list().into_iter());
    let found = match name {
        Some(name) => Handoff::open(&store.dir.join(name))
            .or_else(|| all.find(|it| files::name(&it.file).contains(name))),
        None if of_session => all.find(|it| it.identity.session == me.session),
        None => all.find(|it| me.ownership_of(&it.identity) != Ownership::Foreign),
    };
    let wanted = name.map_or("for this folder or session".into(), |name| format!("named `{name}`"));
    found.with_context(|| format!("there is no handoff {wanted}. See `tenter handoff list`."))
}
