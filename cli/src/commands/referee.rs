use std::process::ExitCode;

use anyhow::Result;
use tenter::context::Context;
use tenter::dirs::Dirs;
use tenter::session::registry::{self, Entry};
use tenter::text;
use tenter_hooks::guards::run_referee_guard::{Record, Ruling, Sentence};

use crate::ui::{self, paint, println};

/// Pause, kill or resume a session, or see what it has used
///
/// The run-referee-guard hook enforces a ruling from the session's next tool call on.
#[derive(clap::Args)]
pub struct Args {
    action: Action,
    /// A session's id, the start of one, or its name. By default, the one in this folder
    #[arg(value_name = "SESSION")]
    which: Option<String>,
    /// The same as SESSION
    #[arg(long, value_name = "SESSION", conflicts_with = "which")]
    session: Option<String>,
    /// What the model is told
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Action {
    /// Block every call but the writing of a handoff
    Pause,
    /// Block every call and end the turn
    Kill,
    /// Lift the ruling and restart the budgets
    Resume,
    /// Show rulings and budgets: of one session, or of all that are live or stopped
    Status,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (dirs, named) = (Dirs::new(None), self.which.or(self.session));
        let find = || registry::find(&dirs, named.as_deref());
        let reason = self.reason.map(|it| text::excerpt(&it, 500)).filter(|it| !it.is_empty());
        let ruling =
            |sentence| Ruling { sentence, reason: reason.unwrap_or("the user stopped it".into()) };
        match self.action {
            Action::Status if named.is_some() => status(&[find()?], &dirs)?,
            Action::Status => status(&of_interest(&dirs), &dirs)?,
            Action::Pause => rule(&find()?, Some(ruling(Sentence::Paused)))?,
            Action::Kill => rule(&find()?, Some(ruling(Sentence::Killed)))?,
            Action::Resume => rule(&find()?, None)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn rule(entry: &Entry, ruling: Option<Ruling>) -> Result<()> {
    let (ctx, id) = (Context::new(entry.event()), text::excerpt(&entry.id, 100));
    let is_watched = ctx.session().update(|record: &mut Record| {
        match &ruling {
            Some(_) => record.ruling.clone_from(&ruling),
            None => *record = record.restarted(&ctx),
        }
        record.is_watched
    })?;
    if !is_watched {
        ui::warn(
            "run-referee-guard has seen no call of this session. Check the id, and that the hook is installed.",
        );
    }
    let Some(Ruling { sentence, .. }) = ruling else {
        println!(
            "{} {id}, with fresh budgets. Tell it to go on.",
            paint(ui::GOOD.bold(), "Resumed")
        );
        return Ok(());
    };
    println!("Session {id} is {} from its next tool call on.", paint(ui::WARN.bold(), sentence));
    println!(
        "To lift that: {}",
        paint(ui::CODE, format!("tenter referee resume {}", text::quote(&id)))
    );
    Ok(())
}

fn of_interest(dirs: &Dirs) -> Vec<Entry> {
    let recent = |entry: &Entry| entry.client.is_none() || entry.is_live(dirs);
    let is_stopped = |entry: &Entry| entry.session(dirs).peek::<Record>().ruling.is_some();
    registry::all(dirs).into_iter().filter(|entry| recent(entry) || is_stopped(entry)).collect()
}

fn status(entries: &[Entry], dirs: &Dirs) -> Result<()> {
    if entries.is_empty() {
        println!("No session is live or stopped.");
    }
    for entry in entries {
        let ctx = Context::new(entry.event());
        let mut record: Record = ctx.session().read()?;
        record.count_tokens(&ctx);
        let standing = match &record.ruling {
            Some(Ruling { sentence, reason }) => paint(ui::WARN, format!("{sentence}: {reason}")),
            None => paint(ui::GOOD, "running"),
        };
        let name = ctx.session().name().map(|name| format!(" ({name})")).unwrap_or_default();
        let title = text::excerpt(&format!("{}{name} in {}", entry.id, dirs.show(&entry.dir)), 300);
        println!("{}  {standing}", paint(ui::BOLD, title));
        for budget in record.budgets(&ctx.settings()) {
            println!("  {:<26}{}", budget.unit, budget.figures());
        }
    }
    Ok(())
}
