mod export;
mod options;
mod variables;

use std::env;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::ensure;
use export::Export;
pub use options::Options;
use tenter::gate::StopGate;
use tenter::prelude::*;
use tenter::process::{self, Finished};
use tenter::protocol::Reply;
use tenter::text;

hook! {
    /// Runs a shell command of your own as a hook, with the variables that published recipes expect.
    ///
    /// Wire one with `tenter add EVENT [--matcher M] [FLAGS] 'COMMAND'`. The command runs in bash with the
    /// payload on stdin, and its output and exit status go to the client as they are. It can read
    /// `TOOL_NAME`, `TOOL_INPUT` (JSON), `TOOL_INPUT_<field>`, `TOOL_OUTPUT`, `TOOL_OUTPUT_PATH` (the file
    /// of a file tool) and `SESSION_ID`. A value over 100 KB is cut, and `TOOL_TRUNCATED` names it.
    ///
    /// - `--on-command 'git commit'` runs it only when a Bash line makes that call.
    /// - `--dir DIR` runs it in that folder of the project, not in the session's current one.
    /// - `--block` turns any failure into a block that shows the end of the output. Before a tool call, a
    ///   value that had to be cut blocks too. At Stop it blocks at most 3 times in a row.
    /// - `--export`, at SessionStart, keeps the variables that it changes for the session's Bash calls.
    /// - `--timeout SECONDS` ends it, and all that it started. The default is 590.
    name: "shell-hook",
    example: r#"{"tool_input":{"file_path":"notes.txt"}}"#,
    example_args: &["echo \"Saved $TOOL_INPUT_file_path\""],
    timeout: options::DEFAULT_TIMEOUT + GRACE,
    run: check,
}

/// How many seconds longer than the command's own time the client must wait.
pub const GRACE: u32 = 10;

/// Lists the commands that a process descends from, since one may start a client of its own.
const RUNNING: &str = "TENTER_SHELL_HOOKS";

const MOST_BLOCKS_AT_STOP: u32 = 3;

fn check(ctx: &Context) -> Result<Verdict> {
    let options = Options::parse(&ctx.args)?;
    let (running, mark) = (env::var(RUNNING).unwrap_or_default(), text::digest(options.command));
    if running.contains(&mark) || !options.applies_to(ctx) {
        return Ok(Verdict::PASS);
    }
    let shown = text::excerpt(options.command, 200);
    match run(ctx, &options, &format!("{running} {mark}")) {
        Ok(finished) if finished.status.success() || !options.block => Ok(relay(finished)),
        Ok(Finished { status, output, errors }) => {
            let end = [output, errors].map(|stream| text::tail(&stream, 20)).join("\n");
            block(ctx, &format!("`{shown}` failed ({status}).\n{}", end.trim()))
        }
        Err(error) if options.block => block(ctx, &format!("`{shown}` could not run: {error:#}.")),
        Err(error) => Err(error.context(format!("`{shown}`"))),
    }
}

fn run(ctx: &Context, options: &Options, running: &str) -> Result<Finished> {
    let dir = options.dir.map_or_else(|| ctx.cwd().into(), |dir| ctx.dirs.project().join(dir));
    ensure!(dir.is_dir(), "there is no folder {}", ctx.dirs.show(&dir));
    // Recipes are written for bash, which `/bin/sh` often is not.
    let mut shell = Command::new(which::which("bash").unwrap_or_else(|_| "/bin/sh".into()));
    shell.current_dir(dir).env(RUNNING, running.trim());

    let cut = variables::set(&mut shell, &ctx.event);
    // After the call a block protects nothing, and a large output is no fault of the model's.
    let is_after_call = matches!(ctx.event.kind(), Some(PostToolUse | PostToolUseFailure));
    let matters = |name: &&String| !is_after_call || options.command.contains(name.as_str());
    if let Some(name) = cut.iter().find(matters).filter(|_| options.block) {
        anyhow::bail!("{name} does not fit in the environment, so it would check only a part");
    }

    let export = options.export.then(Export::new).transpose()?;
    let prelude = export.as_ref().map(Export::prelude).unwrap_or_default();
    shell.arg("-c").arg(prelude + options.command).arg(HOOK.name);
    let deadline = Instant::now() + Duration::from_secs(options.timeout.into());
    let finished = match process::run_apart_by(deadline, shell, &ctx.event.to_json()) {
        Err(error) if error.kind() == std::io::ErrorKind::TimedOut => {
            anyhow::bail!("it did not finish within {} s", options.timeout)
        }
        finished => finished?,
    };
    if let Some(export) = export.filter(|_| finished.status.success()) {
        export.save()?;
    }
    Ok(finished)
}

fn relay(Finished { status, output, errors }: Finished) -> Verdict {
    let reply = Reply { stdout: output, stderr: errors, code: process::exit_code(status) as u8 };
    Verdict { relayed: Some(reply), ..Verdict::PASS }
}

fn block(ctx: &Context, found: &str) -> Result<Verdict> {
    let reason = format!("{}\nThis passes once that command succeeds.", found.trim_end());
    let verdict = match ctx.event.kind() {
        Some(Stop) => match StopGate::up_to(ctx, &HOOK, MOST_BLOCKS_AT_STOP)? {
            Some(gate) => gate.block(reason)?,
            None => Verdict::PASS,
        },
        Some(SubagentStop) if ctx.event.is_continued() => Verdict::PASS,
        _ => Verdict::block(reason),
    };
    Ok(if verdict.is_pass() { Verdict::notice(found.trim_end()) } else { verdict })
}
