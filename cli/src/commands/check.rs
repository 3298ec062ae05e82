use std::process::ExitCode;

use anyhow::Result;
use tenter::context::Context;
use tenter::protocol::Event;
use tenter::text;
use tenter::verdict::Level;
use tenter_hooks::guards::firewall::inspect::{Report, Step};
use tenter_hooks::guards::firewall::{self, Action};

use crate::ui::{self, paint, println};

/// Show what the firewall makes of a command, step by step. Nothing is run
#[derive(clap::Args)]
#[command(after_help = "Exits 0 if the command would pass, and 2 if it would be stopped.")]
pub struct Args {
    /// The command line, in quotes
    #[arg(required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    command: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        const MOST_CALLS: usize = 40;
        let line = match &self.command[..] {
            [line] => line.clone(),
            words => words.iter().map(|word| text::quote(word)).collect::<Vec<_>>().join(" "),
        };
        let ctx = Context::new(Event::about("", &std::env::current_dir()?, None));
        ctx.config().problems().iter().for_each(ui::warn);
        let report = firewall::report(&ctx, &line);

        let steps_of = |call| report.steps.iter().filter(move |step| step.call == call);
        steps_of(None).for_each(|step| show(&report, step, ""));
        for (index, call) in report.line.calls.iter().enumerate() {
            if index < MOST_CALLS || steps_of(Some(index)).any(|step| !step.findings.is_empty()) {
                let indent = "  ".repeat(report.line.parents(call).count());
                let place = match text::excerpt(&report.line.show(&ctx.dirs.show(&call.dir)), 60) {
                    _ if !call.is_local() => "  (not on this machine)".into(),
                    dir if call.dir != ctx.cwd() => format!("  (in {dir})"),
                    _ => String::new(),
                };
                println!(
                    "{indent}runs {}{}",
                    paint(ui::CODE, report.show(call)),
                    paint(ui::DIM, place)
                );
                steps_of(Some(index)).for_each(|step| show(&report, step, &format!("{indent}  ")));
            }
        }

        let Some(stop) = firewall::verdict(&report).stop else {
            println!("\n{}", paint(ui::GOOD.bold(), "pass"));
            return Ok(ExitCode::SUCCESS);
        };
        let word = match stop.level {
            Level::Ask => paint(ui::WARN.bold(), "ask"),
            Level::Block => paint(ui::BAD.bold(), "block"),
        };
        println!("\n{word}: {}", text::clean(&stop.reason));
        Ok(2.into())
    }
}

fn show(report: &Report, step: &Step, indent: &str) {
    let plain = |text: &str| text::excerpt(&report.line.show(text), 200);
    println!("{indent}{} {}", plain(&step.effect), paint(ui::DIM, format!("[{}]", step.rule)));
    for proof in &step.proofs {
        println!("{indent}  {} {}", paint(ui::GOOD, "safe:"), plain(proof));
    }
    for finding in &step.findings {
        let word = if finding.action == Action::Off {
            paint(ui::WARN, "passes:")
        } else {
            paint(ui::BAD, "loss:")
        };
        println!("{indent}  {word} {}", plain(&finding.loss));
    }
}
