use std::process::ExitCode;

use anyhow::Result;
use tenter::dirs::Dirs;
use tenter::text;
use tenter_hooks::nudges::feedback::{self, Entry, Source, Thumb};

use crate::ui::{self, paint, println};
use crate::when;

/// Show what you thought of the model's replies
///
/// feedback-marker records each prompt that opens with :) or :(, and correction-detect each
/// correction that it notices.
#[derive(clap::Args)]
pub struct Args {
    /// How many of the latest entries to list
    #[arg(short = 'n', long, default_value_t = 10)]
    limit: usize,
    /// Print every entry, as JSON Lines
    #[arg(long, conflicts_with = "limit")]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        let entries = feedback::entries(&dirs)?;
        if self.json {
            for entry in &entries {
                println!("{}", serde_json::to_string(entry)?);
            }
        } else if entries.is_empty() {
            println!(
                "No feedback yet. With feedback-marker installed, open a prompt with :) or :("
            );
        } else {
            let count = |is_it: fn(&Entry) -> bool| entries.iter().filter(|it| is_it(it)).count();
            println!(
                "{} up, {} down ({} noticed)\n",
                paint(ui::GOOD.bold(), count(|it| it.verdict == Thumb::Up)),
                paint(ui::BAD.bold(), count(|it| it.verdict == Thumb::Down)),
                text::count(count(|it| it.source == Source::Auto), "correction"),
            );
            let latest = &entries[entries.len().saturating_sub(self.limit)..];
            ui::table(["WHEN", "VERDICT", "SOURCE", "PROJECT", "COMMENT"], latest.iter().map(row));
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn row(entry: &Entry) -> [String; 5] {
    let verdict = match entry.verdict {
        Thumb::Up => paint(ui::GOOD, "up"),
        Thumb::Down => paint(ui::BAD, "down"),
    };
    let source = if entry.source == Source::Auto { "auto" } else { "marker" };
    let project = text::excerpt(tenter::files::name(entry.project.as_ref()), 40);
    [when::age(entry.time), verdict, source.into(), project, text::excerpt(&entry.comment, 200)]
}
