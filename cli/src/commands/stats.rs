use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::decisions::Outcome;
use tenter::dirs::Dirs;
use tenter::text;

use crate::history::Filter;
use crate::ui::{self, eprintln, paint, println};
use crate::when;

/// Show each hook's stops, time and injected text
#[derive(clap::Args)]
pub struct Args {
    /// Count only the last 30m, 2h, 7d...
    #[arg(long, value_parser = when::ago, value_name = "DURATION")]
    since: Option<Timestamp>,
    /// Print a JSON object with an entry for each hook
    #[arg(long)]
    json: bool,
}

/// What is counted of a [`Decision`](tenter::decisions::Decision), whose texts are not worth copying.
#[derive(Deserialize)]
struct Counted<'a> {
    time: Timestamp,
    hook: &'a str,
    verdict: Outcome,
    #[serde(default)]
    shadow: bool,
    rule: Option<String>,
    micros: u64,
    injected: usize,
}

#[derive(Default, Serialize)]
struct Tally {
    /// Blocks, asks and redactions.
    stops: usize,
    allowed: usize,
    /// Notes and notices.
    remarks: usize,
    errors: usize,
    shadowed: usize,
    injected_chars: usize,
    median_micros: u64,
    max_micros: u64,
    rules: BTreeMap<String, usize>,
    #[serde(skip)]
    micros: Vec<u64>,
}

impl Tally {
    fn add(&mut self, decision: Counted) {
        *match decision.verdict {
            _ if decision.shadow => &mut self.shadowed,
            Outcome::Block | Outcome::Ask | Outcome::Redact => &mut self.stops,
            Outcome::Allowed => &mut self.allowed,
            Outcome::Note | Outcome::Notice => &mut self.remarks,
            Outcome::Error => &mut self.errors,
        } += 1;
        self.injected_chars += decision.injected;
        self.micros.push(decision.micros);
        if let Some(rule) = decision.rule {
            *self.rules.entry(rule).or_default() += 1;
        }
    }

    fn row(&self, hook: &str) -> [String; 10] {
        let number =
            |count: usize| if count == 0 { paint(ui::DIM, "-") } else { count.to_string() };
        let time = |micros: u64| format!("{:.1} ms", micros as f64 / 1000.0);
        let top_rule = self.rules.iter().max_by_key(|(_, count)| **count);
        [
            hook.into(),
            number(self.stops),
            number(self.allowed),
            number(self.remarks),
            number(self.errors),
            number(self.shadowed),
            time(self.median_micros),
            time(self.max_micros),
            number(self.injected_chars),
            top_rule
                .map(|(rule, count)| format!("{} ({count})", text::clean(rule)))
                .unwrap_or_default(),
        ]
    }
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (mut tallies, mut oldest) = (BTreeMap::<String, Tally>::new(), None);
        let filter = Filter { since: self.since, ..Filter::default() };
        filter.visit(&Dirs::new(None), |line| {
            let Ok(decision) = serde_json::from_slice::<Counted>(line) else {
                return ControlFlow::Continue(());
            };
            if filter.is_too_old(decision.time) {
                return ControlFlow::Break(());
            }
            oldest = Some(decision.time);
            tallies.entry(decision.hook.into()).or_default().add(decision);
            ControlFlow::Continue(())
        })?;
        for Tally { micros, median_micros, max_micros, .. } in tallies.values_mut() {
            micros.sort_unstable();
            (*median_micros, *max_micros) = (micros[micros.len() / 2], micros[micros.len() - 1]);
        }

        if self.json {
            println!("{}", serde_json::to_string_pretty(&tallies)?);
        } else if let Some(oldest) = oldest {
            let mut rows: Vec<_> = tallies.iter().collect();
            rows.sort_by_key(|(_, tally)| Reverse((tally.stops, tally.micros.len())));
            ui::table(
                [
                    "HOOK", "STOPS", "ALLOWED", "REMARKS", "ERRORS", "SHADOW", "MEDIAN", "SLOWEST",
                    "INJECTED", "TOP RULE",
                ],
                rows.iter().map(|(hook, tally)| tally.row(hook)),
            );
            let verdicts = text::count(tallies.values().map(|it| it.micros.len()).sum(), "verdict");
            let note = "Injected text is in characters. Silent passes are not logged or timed.";
            println!("\n{verdicts} since {}.\n{}", when::local(oldest), paint(ui::DIM, note));
        } else {
            eprintln!(
                "No hook has had anything to say{}.",
                if self.since.is_some() { " in that time" } else { " yet" }
            );
        }
        Ok(ExitCode::SUCCESS)
    }
}
