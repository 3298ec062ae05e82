//! A replay's findings, for a person and for a script.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Value, json};
use tenter::dirs::Dirs;
use tenter::text::count;
use tenter::verdict::Level;

use super::findings::{Example, Findings, StopKind, Tally};
use crate::ui::{self, BAD, BOLD, CODE, DIM, GOOD, WARN, paint, println};
use crate::when;

fn commonest_first<K>(tallies: &BTreeMap<K, Tally>) -> Vec<(&K, &Tally)> {
    let mut sorted: Vec<_> = tallies.iter().collect();
    sorted.sort_by_key(|(_, tally)| Reverse(tally.count));
    sorted
}

fn verdict(kind: &StopKind) -> &'static str {
    if kind.level == Level::Block { "block" } else { "ask" }
}

pub fn json(findings: &Findings, since: Option<Timestamp>) -> Value {
    let stop = |(kind, tally): (&StopKind, &Tally)| {
        json!({
            "hook": kind.hook,
            "rule": kind.rule,
            "verdict": verdict(kind),
            "depends_on_state": kind.is_unsure,
            "count": tally.count,
            "examples": tally.examples,
        })
    };
    let secret = |(kind, tally): (&String, &Tally)| {
        let values = tally.values.len();
        json!({"kind": kind, "values": values, "count": tally.count, "examples": tally.examples})
    };
    json!({
        "since": since,
        "transcripts": findings.transcripts,
        "prompts": findings.prompts,
        "calls": findings.calls,
        "stops": commonest_first(&findings.stops).into_iter().map(stop).collect::<Value>(),
        "secrets": commonest_first(&findings.secrets).into_iter().map(secret).collect::<Value>(),
    })
}

pub fn print(findings: &Findings, since: Option<Timestamp>, dirs: &Dirs) {
    let period = since.map(|time| format!(" since {}", when::local(time))).unwrap_or_default();
    if findings.calls + findings.prompts == 0 {
        println!(
            "Found no prompt or tool call{period}. Name a transcript, or go back further with --since."
        );
        return;
    }
    println!(
        "Read {} and {} in {}{period}.",
        paint(BOLD, count(findings.calls, "call")),
        count(findings.prompts, "prompt"),
        count(findings.transcripts, "transcript"),
    );
    let (unsure, sure) =
        commonest_first(&findings.stops).into_iter().partition(|it| it.0.is_unsure);
    print_stops("Would have been stopped", sure, dirs);
    print_stops("Depends on files or git state that is gone, so may have passed", unsure, dirs);

    if !findings.secrets.is_empty() {
        println!("\n{}", paint(BOLD, "Secrets in these transcripts; rotate those that are real"));
    }
    for (kind, tally) in commonest_first(&findings.secrets) {
        let values = count(tally.values.len(), "value");
        println!("\n  {}  {values}, seen {}", paint(BAD.bold(), kind), count(tally.count, "time"));
        tally.examples.iter().for_each(|example| print_example(example, dirs));
    }
    if findings.stops.is_empty() && findings.secrets.is_empty() {
        println!("{}", paint(GOOD, "The guards would have stopped nothing, and found no secret."));
    }
}

fn print_stops(heading: &str, stops: Vec<(&StopKind, &Tally)>, dirs: &Dirs) {
    if !stops.is_empty() {
        let total: usize = stops.iter().map(|(_, tally)| tally.count).sum();
        println!("\n{}", paint(BOLD, format_args!("{heading}: {total}")));
    }
    for (kind, tally) in stops {
        let style = if kind.level == Level::Block { BAD } else { WARN };
        let name = format!("{} {}", kind.hook, kind.rule.as_deref().unwrap_or_default());
        let times = paint(style, count(tally.count, verdict(kind)));
        println!("\n  {}  {times}", paint(BOLD, name.trim_end()));
        tally.examples.iter().for_each(|example| print_example(example, dirs));
    }
}

fn print_example(Example { time, place, reason, cwd, .. }: &Example, dirs: &Dirs) {
    let (age, folder) = (time.map(when::age).unwrap_or_default(), dirs.show(cwd.as_ref()));
    let (age, folder) = (paint(DIM, format!("{age:>8}")), paint(DIM, format_args!("in {folder}")));
    println!("{}", ui::fit(&format!("  {age}  {}  {folder}", paint(CODE, place))));
    if !reason.is_empty() {
        println!("{}", ui::fit(&format!("{:12}{reason}", "")));
    }
}
