mod fire;
mod setup;
mod wiring;

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use tenter::dirs::Dirs;
use tenter::text;
use tenter::wiring::Mistake;

use crate::ui::{self, paint, println};

/// Check that every hook is wired, starts and does its job
///
/// Fires each wired tenter hook with a harmless sample, and each safety guard with one that it
/// must stop, in a temporary folder. Other hooks are read and never run. Exits 1 on a fault.
#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        let mut report = Report::default();
        let files = wiring::files(&dirs);
        let wired = wiring::check(&files, &dirs, &mut report);
        setup::check(&files, &wired, &dirs, &mut report);
        fire::check(&wired, &dirs, &mut report)?;

        report.findings.sort_by_key(|finding| finding.is_fault);
        let faults = report.findings.iter().filter(|finding| finding.is_fault).count();
        if self.json {
            println!(
                "{:#}",
                json!({"healthy": faults == 0, "passed": report.passed, "findings": report.findings})
            );
        } else {
            report.print(faults);
        }
        Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

#[derive(Default)]
struct Report {
    passed: Vec<String>,
    findings: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    #[serde(rename = "fault")]
    is_fault: bool,
    /// A file and line, or a hook's name.
    place: String,
    what: String,
    fix: String,
}

impl Report {
    /// One cause, such as a deleted binary, is reported at the first place where it shows.
    fn add(&mut self, place: impl AsRef<str>, Mistake { is_fault, what, fix }: Mistake) {
        let [place, what, fix] = [place.as_ref(), &what, &fix].map(text::clean);
        let is_about_a_file = what.starts_with(['~', '/', '.']);
        if !self.findings.iter().any(|it| it.what == what && (is_about_a_file || it.place == place))
        {
            self.findings.push(Finding { is_fault, place, what, fix });
        }
    }

    fn print(&self, faults: usize) {
        let passed = self.passed.iter().map(|line| format!("{} {line}", paint(ui::GOOD, "✓")));
        let mut parts = vec![passed.collect::<Vec<_>>().join("\n")];
        for Finding { is_fault, place, what, fix } in &self.findings {
            let label = if *is_fault {
                paint(ui::BAD.bold(), "fault:")
            } else {
                paint(ui::WARN.bold(), "warning:")
            };
            parts.push(format!(
                "{label} {}\n  {what}\n  {} {fix}",
                paint(ui::BOLD, place),
                paint(ui::CODE, "fix:")
            ));
        }
        let verdict = match faults {
            0 => paint(ui::GOOD.bold(), "No faults"),
            _ => paint(ui::BAD.bold(), text::count(faults, "fault")),
        };
        parts.push(match self.findings.len() - faults {
            0 => format!("{verdict}."),
            warnings => format!("{verdict}, {}.", text::count(warnings, "warning")),
        });
        println!("{}", parts.join("\n\n").trim_start());
    }
}
