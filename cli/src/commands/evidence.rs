use std::process::{Child, Command, ExitCode};

use anyhow::Result;
use tenter::ledger::{Content, Outcome, Record};
use tenter::runs::Kind;
use tenter::text;
use tenter_hooks::evidence::run::Site;

use crate::ui::{self, eprintln, paint, println};
use crate::when;

/// Record a run, or show what has been run in this repository
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Run a command and record its outcome and figures, so that a pull request can cite them
    Run {
        /// What the command does, where its name does not tell
        #[arg(long, value_parser = ["test", "build", "types", "lint"])]
        kind: Option<String>,
        #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<String>,
    },
    /// Show the newest records, and whether each is of the code as it is now
    List {
        /// How many to show
        #[arg(short = 'n', long, default_value_t = 20)]
        limit: usize,
        /// Print whole records, one JSON object a line
        #[arg(long)]
        json: bool,
    },
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let site = Site::here()?;
        match self.action {
            Action::Run { kind, command } => run(&site, kind, &command),
            Action::List { limit, json } => list(&site, limit, json),
        }
    }
}

fn run(site: &Site, kind: Option<String>, words: &[String]) -> Result<ExitCode> {
    let kind = kind.map(|kind| serde_json::from_value::<Kind>(kind.into())).transpose()?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    let mut ran = site.run(command, kind, std::io::stdout(), Child::wait)?;
    site.record(&mut ran.record)?;
    eprintln!(
        "{} {}: {}",
        paint(ui::BOLD, "Recorded"),
        ran.record.kind.name(),
        result(&ran.record)
    );
    Ok(ExitCode::from(tenter::process::exit_code(ran.status) as u8))
}

fn list(site: &Site, limit: usize, json: bool) -> Result<ExitCode> {
    let mut records: Vec<_> = site.ledger.search(|_| true).take(limit).collect();
    records.reverse();
    if json {
        for record in &records {
            println!("{}", String::from_utf8_lossy(&tenter::state::encode(record)?).trim_end());
        }
    } else if records.is_empty() {
        println!("Nothing is recorded here yet. Try `tenter evidence run -- COMMAND`.");
    } else {
        let mut content = Content::of_work_tree(&site.repo).ok();
        let row = |record: &Record| {
            let code = match content.as_mut().zip(record.fingerprint.as_ref()) {
                _ if record.is_mutation => "mutated",
                Some((content, seen)) => {
                    if content.matches(seen) {
                        "current"
                    } else {
                        "older"
                    }
                }
                None => "unknown",
            };
            let (kind, command) = (record.kind.name().into(), text::excerpt(&record.command, 200));
            [when::age(record.time), kind, result(record), code.into(), command]
        };
        ui::table(["WHEN", "KIND", "RESULT", "CODE", "COMMAND"], records.iter().map(row));
    }
    Ok(ExitCode::SUCCESS)
}

fn result(record: &Record) -> String {
    let style = match record.outcome {
        Outcome::Passed => ui::GOOD,
        Outcome::Failed => ui::BAD,
        Outcome::Unknown => ui::WARN,
    };
    paint(style, record.result())
}
