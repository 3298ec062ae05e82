//! Runs a check, once for all the hooks that want it.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};
use tenter::context::Context;
use tenter::process::{self, Finished};
use tenter::state::{self, Stored};
use tenter::{files, text};

use super::problems::{DID_NOT_RUN, Problem};
use super::readers;
use super::tools::{Job, Tool};
use super::tree::{self, Stamp};

/// How long another call may reuse a result. A failure is often mended where no walk looks, by an
/// install or a server, so it is kept only briefly.
const PASS_LASTS: Duration = Duration::from_secs(120);
const FAILURE_LASTS: Duration = Duration::from_secs(3);
const EXPIRY: Duration = Duration::from_hours(14 * 24);

const LONGEST_RUN: u32 = 600;
/// What to register with the client: the longest run, and time to wait for a lock and to report.
pub const HOOK_TIMEOUT: u32 = LONGEST_RUN + 120;

/// The end of a hook's `timeout` setting.
pub fn deadline(seconds: u64) -> Instant {
    Instant::now() + Duration::from_secs(seconds.min(LONGEST_RUN.into()))
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub dir: PathBuf,
    pub env: Vec<(&'static str, OsString)>,
}

impl Invocation {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args).current_dir(&self.dir).envs(self.env.iter().cloned());
        command.env_remove("FORCE_COLOR").env_remove("CLICOLOR_FORCE").env_remove("PY_COLORS");
        command.envs([
            ("NO_COLOR", "1"),
            ("CARGO_TERM_COLOR", "never"),
            ("RUSTUP_AUTO_INSTALL", "0"),
        ]);
        command
    }

    /// The program's name, and its subcommand if it has one.
    pub fn name(&self) -> String {
        let is_word =
            |arg: &&String| arg.len() > 1 && arg.bytes().all(|it| it.is_ascii_lowercase());
        let program = files::name(&self.program);
        self.args.first().filter(is_word).map_or(program.into(), |word| format!("{program} {word}"))
    }

    /// Why a run says nothing about the code.
    pub fn fault(&self, output: &str) -> anyhow::Error {
        let lines = output
            .lines()
            .filter(|line| !line.starts_with('{') && line.contains(char::is_alphabetic));
        let start: Vec<_> = lines.take(4).collect();
        match text::excerpt(&start.join("\n"), 300) {
            said if said.is_empty() => {
                anyhow::anyhow!("`{}` failed and gave no reason", self.name())
            }
            said => anyhow::anyhow!("`{}` failed: {said}", self.name()),
        }
    }
}

pub struct Check<'a> {
    pub(super) ctx: &'a Context,
    pub(super) job: Job,
    pub(super) tool: Tool,
    pub(super) invocation: Invocation,
    /// The user's own way to read the output.
    pub(super) pattern: Option<String>,
    /// The file that it is run for.
    pub trigger: PathBuf,
    /// The tree whose content decides the result.
    pub(super) watched: PathBuf,
    /// The least heap for Node. It has no bearing on which runs are the same.
    pub heap_mb: Option<u32>,
}

#[derive(Debug, Default)]
pub struct Outcome {
    pub passed: bool,
    /// The exit code, or 128 and the signal.
    pub code: i32,
    /// Diagnostics, or failing tests. A failure may have none that could be read.
    pub problems: Vec<Problem>,
    /// There may be more problems than these.
    pub is_partial: bool,
    /// Node ran out of heap, so this is no verdict on the code.
    pub is_out_of_memory: bool,
    /// Both streams, cleaned. Of a flood, only the start and the end.
    pub output: String,
}

impl Outcome {
    /// What made it fail. A failure that could not be read is one problem, with no file.
    pub fn errors(&self) -> Vec<Problem> {
        if self.passed {
            return Vec::new();
        }
        let errors: Vec<_> = self.problems.iter().filter(|it| !it.is_warning).cloned().collect();
        let unread = || Problem {
            code: DID_NOT_RUN.into(),
            message: format!("exit status {}", self.code),
            ..Problem::default()
        };
        if errors.is_empty() { vec![unread()] } else { errors }
    }

    /// The end of a failure's output, without the lines that are meant for programs or show a runner's insides.
    pub fn readable(&self) -> String {
        let is_noise = |line: &str| {
            line.starts_with("{\"")
                || line.trim_start().starts_with("at ") && line.contains("node_modules")
        };
        let mut lines: Vec<_> =
            self.output.lines().rev().filter(|line| !is_noise(line)).take(500).collect();
        lines.reverse();
        if self.is_mute() {
            format!("It gave no reason, only exit status {}.", self.code)
        } else {
            lines.join("\n")
        }
    }

    /// Whether it said nothing that a person could act on.
    fn is_mute(&self) -> bool {
        self.problems.iter().all(|it| it.is_warning)
            && self.output.lines().all(|it| it.trim().is_empty() || it.starts_with("{\""))
    }
}

/// The first line of a stored run. Its output follows.
#[derive(Serialize, Deserialize)]
struct Record {
    started: Stamp,
    call: Option<String>,
    code: i32,
}

impl Stored for Record {
    const VERSION: u32 = 1;
}

impl Check<'_> {
    /// Such as `tsc` or `cargo check`.
    pub fn name(&self) -> String {
        self.invocation.name()
    }

    /// The cause to give when a failure says nothing about the code.
    pub fn fault(&self, outcome: &Outcome) -> anyhow::Error {
        self.invocation.fault(&outcome.output)
    }

    /// Whether it is the user's own command, and not a built-in one.
    pub fn is_own(&self) -> bool {
        self.tool.command.is_empty()
    }

    /// Where it runs.
    pub fn dir(&self) -> &Path {
        &self.invocation.dir
    }

    /// The same for any two checks that run the same command in the same place.
    pub fn id(&self) -> String {
        let Invocation { program, args, dir, .. } = &self.invocation;
        text::digest(format!("{:?}", (program, args, dir)))
    }

    /// An error means that there is no verdict: the tool is missing, late, crashed or badly set up.
    pub fn run(&self, deadline: Instant) -> Result<Outcome> {
        let outcome = self.attempt(deadline)?;
        ensure!(!outcome.is_out_of_memory, "`{}` ran out of memory", self.name());
        Ok(outcome)
    }

    /// The same, but running out of memory is an outcome.
    pub fn attempt(&self, deadline: Instant) -> Result<Outcome> {
        let (code, output) = self.shared(deadline)?;
        let mut outcome = Outcome { passed: code == 0, code, output, ..Outcome::default() };
        if outcome.passed && self.job != Job::Lint {
            return Ok(outcome);
        }
        outcome.is_out_of_memory = self.job != Job::Test && is_out_of_memory(code, &outcome.output);
        if outcome.is_out_of_memory {
            return Ok(outcome);
        }
        (outcome.problems, outcome.is_partial) = readers::read(self, &outcome.output)?;

        let says = |marks: &[&str], text: &str| marks.iter().any(|mark| text.contains(mark));
        let is_unexplained = outcome.problems.iter().all(|it| it.is_warning);
        // A file without tests is reported as one that did not run.
        let is_lone_file = matches!(&*outcome.problems, [only] if only.code == DID_NOT_RUN);
        if (is_unexplained || is_lone_file) && says(self.tool.idle, &outcome.output) {
            return Ok(Outcome { passed: true, problems: Vec::new(), ..outcome });
        }
        let never_started = code == 127 || matches!(code, 126 | 129..=160) && self.job != Job::Test;
        let is_misconfigured =
            says(self.tool.broken, &outcome.output) && (is_unexplained || self.job != Job::Test);
        // A linter of the user's own may report in any form, but findings are nearly always status 1.
        let may_be_findings = self.is_own() && code == 1 && !outcome.output.contains("Traceback (");
        let is_crashed_linter =
            self.job == Job::Lint && outcome.problems.is_empty() && !may_be_findings;
        // A compiler names what it rejects. A test script or the user's own command need not.
        let is_crashed_compiler = self.job != Job::Test && !self.is_own() && outcome.is_mute();
        let is_crashed = is_crashed_linter || is_crashed_compiler;
        if !outcome.passed && (is_misconfigured || is_crashed || is_unexplained && never_started) {
            return Err(self.invocation.fault(&outcome.output));
        }
        Ok(outcome)
    }

    /// Whether it can be shown a text that is not on disk.
    pub fn reads_input(&self) -> bool {
        !self.tool.from_input.is_empty()
    }

    /// What a linter would find if its one file held this text. `None` if it cannot be asked.
    pub fn problems_in(&self, text: &str, deadline: Instant) -> Option<Vec<Problem>> {
        let mut invocation = self.reads_input().then(|| self.invocation.clone())?;
        let file = invocation.args.pop()?;
        invocation.args.extend(self.tool.from_input.split(' ').map(Into::into).chain([file]));
        let finished = process::run_by(deadline, invocation.command(), text.as_bytes()).ok()?;
        let (problems, is_partial) = readers::read(self, &text::clean(&finished.output)).ok()?;
        (!is_partial && (finished.status.success() || !problems.is_empty())).then_some(problems)
    }

    /// Waits for a hook that is making the same run, and takes its result if that still holds.
    fn shared(&self, deadline: Instant) -> Result<(i32, String)> {
        let Ok(folder) = self.ctx.dirs.state().map(|dir| dir.join("checks")) else {
            return self.execute(deadline);
        };
        let path = folder.join(self.id()).with_extension("run");
        let mut lock = loop {
            match state::try_lock(&path) {
                Ok(Some(lock)) => break lock,
                Ok(None) if Instant::now() < deadline => thread::sleep(Duration::from_millis(2)),
                Ok(None) => bail!("`{}` did not finish in time", self.name()),
                Err(_) => return self.execute(deadline),
            }
        };
        if let Some(result) = self.stored(&path) {
            return Ok(result);
        }
        // The file system's own clock, which lags the system's, dates the start.
        let started = touch(&mut lock)?;
        let (code, output) = self.execute(deadline)?;
        if !path.exists() {
            state::remove_older(&folder, EXPIRY);
        }
        if !is_out_of_memory(code, &output) {
            let mut record = state::encode(&Record { started, call: self.call(), code })?;
            record.extend(output.as_bytes());
            // Without it, the next hook makes its own run.
            let _ = state::write_bytes(&path, &record);
        }
        Ok((code, output))
    }

    fn call(&self) -> Option<String> {
        let content = fs::read(&self.trigger).unwrap_or_default();
        Some(text::digest([self.ctx.event.call_id()?.as_bytes(), &content].concat()))
    }

    fn stored(&self, path: &Path) -> Option<(i32, String)> {
        let meta = path.metadata().ok().filter(|_| !self.ctx.event.is_by_hand())?;
        let age = meta.modified().ok()?.elapsed().unwrap_or_default();
        let changed = self.trigger.metadata().map_or((0, 0), |it| tree::stamp(&it));
        if age > PASS_LASTS || changed > tree::stamp(&meta) {
            return None;
        }
        let mut output = fs::read_to_string(path).ok()?;
        let header: String = output.drain(..=output.find('\n')?).collect();
        let Record { started, call, code } = serde_json::from_str(&header).ok()?;
        let is_fresh = code == 0 || age <= FAILURE_LASTS;
        let holds = call.is_some() && call == self.call()
            || is_fresh && changed < started && tree::is_unchanged(&self.watched, started);
        holds.then_some((code, output))
    }

    fn execute(&self, deadline: Instant) -> Result<(i32, String)> {
        let mut command = self.invocation.command();
        if let Some(options) = self.heap_mb.and_then(node_options) {
            command.env("NODE_OPTIONS", options);
        }
        let Finished { status, output, .. } = process::run_by(deadline, command, &[])?;
        Ok((process::exit_code(status), text::clean(&output)))
    }
}

fn touch(file: &mut File) -> Result<Stamp> {
    file.rewind()?;
    file.write_all(b"\n")?;
    Ok(tree::stamp(&file.metadata()?))
}

fn is_out_of_memory(code: i32, output: &str) -> bool {
    code == 134 || code != 0 && output.contains("JavaScript heap out of memory")
}

/// The user's options with a heap of this size. `None` if theirs is already as large.
fn node_options(heap_mb: u32) -> Option<String> {
    let own = env::var("NODE_OPTIONS").unwrap_or_default();
    let size =
        |word: &str| word.replace('_', "-").strip_prefix("--max-old-space-size=")?.parse().ok();
    let is_larger =
        own.split_whitespace().filter_map(size).next_back().is_none_or(|own: u32| own < heap_mb);
    is_larger.then(|| format!("{own} --max-old-space-size={heap_mb}").trim().into())
}
