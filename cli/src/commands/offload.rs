use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use tenter::context::Context;
use tenter::model::Access;
use tenter::protocol::Event;
use tenter_hooks::quality::matcha_offload_gate::offload;

use crate::ui::{self, println};

/// Have another model program do a task, and print its answer
///
/// The program is the one under [gateway] in your tenter.toml. It works in the current directory.
/// Secrets in the task are redacted before it is sent.
#[derive(clap::Args)]
pub struct Args {
    /// Let it edit files
    #[arg(long)]
    write: bool,
    /// What to do. Without it, the task is read from standard input
    task: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let mut task = self.task.join(" ");
        if matches!(&*task, "" | "-") && !io::stdin().is_terminal() {
            task = io::read_to_string(io::stdin()).context("the task cannot be read")?;
        }
        ensure!(
            !matches!(task.trim(), "" | "-"),
            "give a task, as an argument or on standard input"
        );
        let ctx = Context::new(Event::default());
        let answer = offload(&ctx, &task, if self.write { Access::Write } else { Access::Read });
        ctx.config().problems().iter().for_each(ui::warn);
        println!("{}", answer?);
        Ok(ExitCode::SUCCESS)
    }
}
