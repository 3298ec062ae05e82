use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;
use tenter::context::Context;
use tenter::protocol::Event;
use tenter::text;
use tenter_hooks::notify::voice_queue::{self, Entry, Kind};

use crate::ui::{self, println};
use crate::when;

/// Show or read out the sessions that need you
///
/// The voice-queue hook keeps the queue. Permission requests come first, then the oldest.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the queue
    List {
        /// As a JSON array
        #[arg(long)]
        json: bool,
    },
    /// Read the queue out
    Speak,
}

const NONE: &str = "No session needs you.";

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let ctx = Context::new(Event::default());
        let queue = voice_queue::pending(&ctx)?;
        match self.action {
            Some(Action::List { json: true }) => {
                println!("{}", serde_json::to_string_pretty(&queue)?)
            }
            Some(Action::Speak) if queue.is_empty() => super::say::speak(&ctx, NONE, false)?,
            Some(Action::Speak) => super::say::speak(&ctx, &spoken(&queue), false)?,
            _ if queue.is_empty() => println!("{NONE}"),
            _ => ui::table(["KIND", "PROJECT", "SINCE", "SESSION", "TEXT"], queue.iter().map(row)),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn row(entry: &Entry) -> [String; 5] {
    [
        format!("{:?}", entry.kind).to_lowercase(),
        text::excerpt(&entry.project, 40),
        when::age(Timestamp::from_second(entry.ts).unwrap_or_default()),
        text::clean(&entry.session).chars().take(8).collect(),
        text::excerpt(&entry.text, 400),
    ]
}

/// The entries share the half minute that speech may last, so the more there are, the less each says.
fn spoken(queue: &[Entry]) -> String {
    let room = (400 / queue.len()).saturating_sub(30);
    let sentence = |entry: &Entry| {
        let news = match entry.kind {
            Kind::Permission => "needs permission",
            Kind::Menu => "needs a choice",
            Kind::Finished => "has finished",
            Kind::Waiting => "is waiting",
        };
        format!("{} {news}. {}", entry.project, entry.spoken(room))
    };
    queue.iter().map(sentence).collect::<Vec<_>>().join(" ")
}
