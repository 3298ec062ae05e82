use std::io::{self, IsTerminal, Read, Write};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use console::{measure_text_width, truncate_str};
use tenter::context::Context;
use tenter::process;
use tenter::protocol::{Event, MAX_PAYLOAD};
use tenter::session::AutoMode;
use tenter::usage::{self, ContextUse, Limits};
use tenter_hooks::lifecycle::goal_pin::Goal;
use tenter_hooks::lifecycle::open_question::Pin;

const PATIENCE: Duration = Duration::from_secs(5);
const USUAL_WIDTH: usize = 120;
/// The client indents the line on both sides.
const MARGIN: usize = 4;
const GAP: &str = " · ";

/// The client's status line: goal, detour, open question, auto mode and usage
///
/// The client runs this, with the session's status on stdin. It also keeps the usage figures,
/// which hooks are not told. `tenter install` sets it up for the hooks that need it.
#[derive(clap::Args)]
pub struct Args {
    /// Another status line command, whose output is kept above this one's
    #[arg(long, value_name = "CMD")]
    wrap: Option<String>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        ensure!(!io::stdin().is_terminal(), "the client runs this command, with JSON on stdin");
        let mut status = Vec::new();
        io::stdin().take(MAX_PAYLOAD).read_to_end(&mut status)?;
        // The client shows nothing of a command that fails, so whatever can be shown is.
        let ctx = Context::new(Event::read(&*status).unwrap_or_default());
        let _ = usage::record(&ctx);
        let theirs = self.wrap.and_then(|command| wrapped(&command, &status));
        let lines: String = theirs.into_iter().chain(lines(&ctx)).map(|line| line + "\n").collect();
        // Not through `ui`, which would strip the wrapped command's colours.
        io::stdout().write_all(lines.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

fn wrapped(command: &str, status: &[u8]) -> Option<String> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", command]);
    let output = process::run_apart_by(Instant::now() + PATIENCE, shell, status).ok()?.output;
    Some(output.trim_end_matches(['\r', '\n']).to_owned()).filter(|output| !output.is_empty())
}

fn lines(ctx: &Context) -> Vec<String> {
    let session = ctx.session();
    let (goal, pin, auto) =
        (session.peek::<Goal>(), session.peek::<Pin>(), session.peek::<AutoMode>());
    let purpose = [("Goal", goal.text.as_deref()), ("Detour", goal.detour())];
    let purpose =
        purpose.into_iter().filter_map(|(label, text)| Some(format!("{label}: {}", text?)));
    let question = pin.questions.first().map(|first| match pin.questions.len() {
        1 => format!("Open question: {}", first.text),
        count => format!("{count} open questions: {}", first.text),
    });

    let limits = Limits::fresh(&ctx.dirs);
    let used = [
        ("context", ContextUse::last(&session).map(|it| it.percent)),
        ("5h", limits.and_then(|it| it.five_hour).map(|it| it.percent)),
        ("7d", limits.and_then(|it| it.seven_day).map(|it| it.percent)),
    ];
    let used =
        used.into_iter().filter_map(|(label, percent)| Some(format!("{label} {:.0}%", percent?)));
    let mode = auto.is_on().then(|| if auto.is_away { "auto away" } else { "auto on" }.to_owned());

    let columns = std::env::var("COLUMNS").ok().and_then(|it| it.parse().ok()).filter(|it| *it > 0);
    let width = columns.unwrap_or(USUAL_WIDTH).saturating_sub(MARGIN);
    let rows =
        [purpose.collect(), Vec::from_iter(question), mode.into_iter().chain(used).collect()];
    rows.into_iter().filter(|row| !row.is_empty()).map(|row| fit(row, width)).collect()
}

/// Joins the parts within a display width, at the cost of the longest.
fn fit(parts: Vec<String>, width: usize) -> String {
    let room = width.saturating_sub(measure_text_width(GAP) * (parts.len() - 1));
    let widths: Vec<_> = parts.iter().map(|part| measure_text_width(part)).collect();
    let fits = |most: &usize| widths.iter().map(|it| it.min(most)).sum::<usize>() <= room;
    let most = (1..=room.min(widths.iter().sum())).rev().find(fits).unwrap_or(1);
    let cut = |(part, width): (&String, &usize)| match *width > most {
        true => truncate_str(part, most, "…").into_owned(),
        false => part.clone(),
    };
    parts.iter().zip(&widths).map(cut).collect::<Vec<_>>().join(GAP)
}
