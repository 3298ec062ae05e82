use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};
use tenter::dirs::Dirs;
use tenter::session::registry::{self, Entry};
use tenter::text;
use tenter_hooks::lifecycle::goal_pin::Goal;
use tenter_hooks::lifecycle::tmux::Pane;

use crate::ui::{self, paint, println};

/// List the live sessions, with their goals and tmux panes
///
/// A session is known once a hook that keeps state has run in it.
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Select the tmux pane that a session runs in
    Focus {
        /// Its name, its id or the start of its id
        session: String,
    },
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        match (self.action, &*registry::live(&dirs)) {
            (Some(Action::Focus { .. }), []) => bail!("no session is live."),
            (Some(Action::Focus { session }), _) => focus(&dirs, &session)?,
            (None, live) if self.json => {
                println!("{:#}", live.iter().map(|entry| record(&dirs, entry)).collect::<Value>());
            }
            (None, []) => println!("No session is live."),
            (None, live) => ui::table(
                ["ID", "NAME", "FOLDER", "OPEN", "IDLE", "TMUX", "GOAL"],
                live.iter().map(|entry| row(&dirs, entry)),
            ),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn record(dirs: &Dirs, entry: &Entry) -> Value {
    let goal: Goal = entry.session(dirs).peek();
    let tmux = Pane::checked(entry, dirs).map(|Pane { socket, pane, window, session, .. }| {
        json!({"socket": socket, "pane": pane, "window": window, "session": session})
    });
    json!({
        "id": entry.id,
        "name": entry.name(dirs),
        "pid": entry.client.as_ref().map(|client| client.pid),
        "dir": entry.dir,
        "project": entry.project,
        "transcript": entry.transcript,
        "headless": entry.is_headless,
        "started": entry.started,
        "last_active": entry.last_active,
        "goal": goal.text,
        "detour": goal.detour(),
        "tmux": tmux,
    })
}

fn row(dirs: &Dirs, entry: &Entry) -> [String; 7] {
    let goal: Goal = entry.session(dirs).peek();
    let name = entry.name(dirs).or(entry.is_headless.then(|| "(headless)".into()));
    let pane = Pane::checked(entry, dirs).map(|it| match it.session.zip(it.window) {
        Some((session, window)) => format!("{session}:{window} {}", it.pane),
        None => it.pane,
    });
    let detour = goal.detour().map(|detour| format!(" · Detour: {detour}")).unwrap_or_default();
    let cells = [
        format!("{:.8}", entry.id),
        name.unwrap_or_default(),
        dirs.show_whole(&entry.dir),
        text::since(entry.started),
        text::since(entry.last_active),
        pane.unwrap_or_default(),
        goal.text.unwrap_or_default() + &detour,
    ];
    cells.map(|cell| text::excerpt(&cell, 400))
}

fn focus(dirs: &Dirs, session: &str) -> Result<()> {
    let pane = Pane::checked(&registry::find(dirs, Some(session))?, dirs).with_context(|| {
        format!("no tmux pane is known for `{session}`. The tmux-map hook records it when a session starts.")
    })?;
    if !pane.focus()? {
        let socket = pane.socket.to_string_lossy();
        let attach = format!("tmux -S {} attach -t {}", text::quote(&socket), pane.pane);
        println!("Selected pane {}. To see it: {}", pane.pane, paint(ui::CODE, attach));
    }
    Ok(())
}
