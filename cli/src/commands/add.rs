use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use clap::builder::NonEmptyStringValueParser as NonEmpty;
use tenter::protocol::EventKind::{self, *};
use tenter::{text, wiring};
use tenter_hooks::quality::shell_hook;

use crate::setup::site::Site;
use crate::setup::wiring::Wire;
use crate::setup::{self, Options, Request};

/// Wire a command or a prompt of your own to an event
///
/// A command runs through shell-hook, which sets TOOL_NAME, TOOL_INPUT_<field> and their kin.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tenter add PostToolUse --matcher 'Edit|Write' 'prettier --write \"$TOOL_INPUT_file_path\"'
  tenter add PreToolUse --on-command 'git commit' --block 'npm test'
  tenter add SessionStart --export '. ~/.nvm/nvm.sh && nvm use'
  tenter add Stop --prompt 'Were the docs updated? Answer ok if stop_hook_active is true. $ARGUMENTS'")]
pub struct Args {
    /// Such as PreToolUse, PostToolUse, SessionStart or Stop
    #[arg(value_parser = event_named)]
    event: EventKind,
    /// A shell command
    #[arg(required_unless_present = "prompt", value_parser = NonEmpty::new())]
    command: Option<String>,
    /// Ask the client's model in place of running a command
    #[arg(long, value_name = "TEXT", value_parser = NonEmpty::new())]
    #[arg(conflicts_with_all = ["command", "on_command", "dir", "block", "export"])]
    prompt: Option<String>,
    /// The tools, or other subjects of the event, to run for, such as 'Edit|Write'
    #[arg(long)]
    matcher: Option<String>,
    /// Run only when a Bash line holds this call, such as 'git commit'
    #[arg(long, value_name = "CALL")]
    on_command: Option<String>,
    /// Run in this folder, relative to the project
    #[arg(long)]
    dir: Option<String>,
    /// Block when the command fails
    #[arg(long)]
    block: bool,
    /// At SessionStart, keep the variables that the command sets
    #[arg(long)]
    export: bool,
    /// Seconds after which it is given up
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(1..=86_400))]
    timeout: Option<u32>,
    #[command(flatten)]
    options: Options,
}

fn event_named(name: &str) -> Result<EventKind> {
    let suggestion = || text::suggestion(name, EventKind::ALL.iter().map(|kind| kind.name()));
    EventKind::from_name(name).with_context(|| format!("there is no such event.{}", suggestion()))
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let (event, matcher) = (self.event, self.matcher()?);
        let site = Site::new(self.options.project)?;
        let mut request = Request::default();
        request.own = Some(match &self.prompt {
            Some(prompt) => Wire::prompt(event, matcher, prompt).with("timeout", self.timeout),
            None => {
                let (limit, runner) = (self.timeout.map(|it| it.to_string()), &shell_hook::HOOK);
                let args = self.runner_args(limit.as_deref())?;
                shell_hook::Options::parse(&args)?;
                let timeout = self.timeout.map_or(runner.timeout, |it| it + shell_hook::GRACE);
                request.add.push(runner);
                Wire::command(event, matcher, site.folder(), runner.name, &args)
                    .with("timeout", Some(timeout))
                    .with("onFailure", (self.block && event.precedes_call()).then_some("block"))
            }
        });
        setup::carry_out(&site, &request, &self.options)
    }

    /// Refuses the matchers that the client accepts and never fires.
    fn matcher(&self) -> Result<&str> {
        let Some(matcher) = self.matcher.as_deref() else {
            return Ok(if self.on_command.is_some() { "Bash" } else { "" });
        };
        match wiring::matcher_mistake(self.event, matcher) {
            Some(it) if matcher.starts_with("Bash(") => bail!("{} Use --on-command.", it.what),
            Some(it) => bail!("{} {}", it.what, it.fix),
            None => Ok(matcher),
        }
    }

    fn runner_args<'a>(&'a self, timeout: Option<&'a str>) -> Result<Vec<&'a str>> {
        ensure!(!self.export || self.event == SessionStart, "--export works only at SessionStart.");
        ensure!(
            self.on_command.is_none() || self.event.has_call(),
            "--on-command needs an event with a tool call, such as PreToolUse."
        );
        let mut args = Vec::new();
        let (call, dir) = (self.on_command.as_deref(), self.dir.as_deref());
        for (flag, value) in [("--timeout", timeout), ("--on-command", call), ("--dir", dir)] {
            args.extend(value.into_iter().flat_map(|value| [flag, value]));
        }
        args.extend(self.block.then_some("--block"));
        args.extend(self.export.then_some("--export"));
        args.extend(self.command.as_deref());
        Ok(args)
    }
}
