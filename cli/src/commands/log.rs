use std::process::ExitCode;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use console::{measure_text_width, pad_str};
use jiff::Timestamp;
use tenter::decisions::Decision;
use tenter::dirs::Dirs;
use tenter::text;

use crate::history::{self, Filter};
use crate::ui::{self, eprintln, paint, println};
use crate::when;

/// Show what the hooks said recently, and why
#[derive(clap::Args)]
pub struct Args {
    /// Show everything about one stopped call
    #[arg(conflicts_with_all = ["hook", "verdict", "session", "since"])]
    id: Option<String>,
    /// How many verdicts to show
    #[arg(short = 'n', long, default_value_t = 20, value_name = "COUNT")]
    limit: usize,
    /// Only this hook's
    #[arg(long)]
    hook: Option<String>,
    /// Only of this kind
    #[arg(long, value_parser = PossibleValuesParser::new(history::OUTCOMES.map(|(_, name, _)| name)))]
    verdict: Option<String>,
    /// Only from the session with this id
    #[arg(long)]
    session: Option<String>,
    /// Only from the last 30m, 2h, 7d...
    #[arg(long, value_parser = when::ago, value_name = "DURATION")]
    since: Option<Timestamp>,
    /// Print one JSON object on each line
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        // `tenter log firewall` can mean only one thing.
        let (hook, id) = match self.id {
            Some(name) if tenter_hooks::find(&name).is_some() => (Some(name), None),
            id => (self.hook, id),
        };
        let fields = [("session", self.session), ("hook", hook.clone()), ("verdict", self.verdict)];
        let fields =
            fields.into_iter().filter_map(|(field, value)| Some((field, value?))).collect();
        let filter = Filter { since: self.since, fields };
        let mut decisions = match &id {
            Some(id) => history::of_call(&dirs, id)?,
            None => filter.newest(&dirs, self.limit)?,
        };
        decisions.reverse();
        // A name outside the registry is right if it is in the log: it is the user's own hook.
        if let Some(name) = hook.filter(|_| decisions.is_empty()) {
            crate::catalog::program(&name)?;
        }

        if self.json {
            for decision in &decisions {
                println!("{}", serde_json::to_string(decision)?);
            }
        } else if decisions.is_empty() {
            let is_filtered = filter.since.is_some() || !filter.fields.is_empty();
            eprintln!(
                "{}",
                if is_filtered {
                    "No verdict matches."
                } else {
                    "No hook has had anything to say yet."
                }
            );
        } else if id.is_some() {
            println!("{}", decisions.iter().map(in_full).collect::<Vec<_>>().join("\n\n"));
        } else {
            list(&decisions);
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Two lines each, the newest last.
fn list(decisions: &[Decision]) {
    let widest = |cell: fn(&Decision) -> String| {
        decisions.iter().map(|it| measure_text_width(&cell(it))).max().unwrap_or(0)
    };
    let (verdicts, hooks) = (widest(history::verdict), widest(|it| it.hook.clone()));
    for decision in decisions {
        let id = decision.id.as_ref().map(|id| format!("{}  ", paint(ui::CODE, id)));
        let subject = if decision.subject.is_empty() { &decision.event } else { &decision.subject };
        let heading = format!(
            "{}  {}  {}  {}{subject}",
            paint(ui::DIM, format!("{:>8}", when::age(decision.time))),
            pad_str(&history::verdict(decision), verdicts, console::Alignment::Left, None),
            paint(ui::BOLD, format!("{:hooks$}", decision.hook)),
            id.unwrap_or_default(),
        );
        let reason = format!("{:10}{}", "", decision.reason);
        println!("{}\n{}", ui::fit(&heading), paint(ui::DIM, ui::fit(&reason)));
    }
}

fn in_full(decision: &Decision) -> String {
    let fields = [
        ("call", Some(decision.subject.clone())),
        ("in", Some(decision.cwd.clone())),
        ("reason", Some(decision.reason.clone())),
        ("rule", decision.rule.as_deref().map(text::clean)),
        ("event", Some(decision.event.clone())),
        ("session", decision.session.clone()),
        ("time", Some(format!("{} ({})", when::local(decision.time), when::age(decision.time)))),
    ];
    let lines = fields.into_iter().filter_map(|(name, value)| {
        Some(format!("\n  {}{}", paint(ui::DIM, format!("{name:9}")), value?))
    });
    format!(
        "{} {}{}",
        paint(ui::BOLD, &decision.hook),
        history::verdict(decision),
        lines.collect::<String>()
    )
}
