use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use jiff::SignedDuration;
use tenter::dirs::Dirs;
use tenter_hooks::evidence::mutate::{self, Mutation, Trial};
use tenter_hooks::evidence::run::Site;

use crate::ui::{self, eprintln, paint, println};
use crate::when;

/// Prove a test by breaking the code that it covers
///
/// Runs COMMAND, which must pass; makes the one replacement; runs COMMAND again, in which the test
/// must fail; and puts the file back. If it is killed before it can, its next run does that first.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  tenter mutate --test test_adds --file sum.py --replace 'a + b' 'a - b' -- pytest"
)]
pub struct Args {
    /// The test that must fail. May be given several times
    #[arg(long, value_name = "NAME", required_unless_present = "restore")]
    test: Vec<String>,
    /// The file to break
    #[arg(long, value_name = "PATH", required_unless_present = "restore")]
    file: Option<PathBuf>,
    /// Text that the file holds exactly once, and what to put in its place
    #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], allow_hyphen_values = true,
          action = clap::ArgAction::Set, required_unless_present = "restore")]
    replace: Vec<String>,
    /// How long each of the two runs may take
    #[arg(long, default_value = "30m", value_parser = when::duration)]
    timeout: SignedDuration,
    /// Only put back what a killed run left broken
    #[arg(long, exclusive = true)]
    restore: bool,
    #[arg(last = true, required_unless_present = "restore")]
    command: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let dirs = Dirs::new(None);
        let recovered = mutate::recover(&dirs)?;
        for outcome in &recovered {
            match outcome {
                Ok(file) => {
                    eprintln!("Restored {}, which a killed run had left broken.", dirs.show(file))
                }
                Err(error) => ui::warn(format!("{error:#}")),
            }
        }
        let (Some(file), [old, new]) = (&self.file, &self.replace[..]) else {
            if recovered.is_empty() {
                println!("There is nothing to restore.");
            }
            return Ok(u8::from(recovered.iter().any(Result::is_err)).into());
        };
        let (tests, command, limit) = (&self.test, &self.command, self.timeout.unsigned_abs());
        let mutation = Mutation { tests, file, old, new, command, limit };
        let Trial { ran, survivors } = mutation.prove(&Site::here()?, std::io::stdout())?;
        let why = match &ran.record.failed[..] {
            _ if ran.status.success() => "it still passes with the fault".into(),
            [] => "no test failed by name. A compile error or a crash proves nothing: choose a fault that builds".into(),
            others => format!("what failed was {}", others[..others.len().min(5)].join(", ")),
        };
        for test in tests {
            match survivors.contains(test) {
                true => println!("{} {test}: {why}.", paint(ui::BAD.bold(), "Survived")),
                false => println!(
                    "{} {test}: it fails with the fault.",
                    paint(ui::GOOD.bold(), "Proved")
                ),
            }
        }
        println!("{} is as it was.", file.display());
        Ok(u8::from(!survivors.is_empty()).into())
    }
}
