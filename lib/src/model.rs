//! Asks another model program: the request goes to its stdin, and its stdout is the answer.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::process::Finished;
use crate::{files, process, protocol, runner, settings, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Codex,
    Claude,
}

/// What the model may do in its directory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Codex has no such mode, and can still read.
    Nothing,
    Read,
    Write,
}

impl Preset {
    fn argv(self, access: Access, model: &str) -> Vec<String> {
        const CLAUDE: &[&str] =
            &["claude", "-p", "--no-session-persistence", "--strict-mcp-config"];
        let (start, end): (&[&str], &[&str]) = match (self, access) {
            (Self::Codex, Access::Write) => {
                (&["codex", "exec", "--sandbox", "workspace-write"], &["-"])
            }
            (Self::Codex, _) => (&["codex", "exec", "--sandbox", "read-only"], &["-"]),
            (Self::Claude, Access::Nothing) => (CLAUDE, &["--tools", ""]),
            (Self::Claude, Access::Read) => (CLAUDE, &["--tools", "Read,Grep,Glob"]),
            (Self::Claude, Access::Write) => (
                CLAUDE,
                &["--permission-mode", "acceptEdits", "--tools", "Read,Grep,Glob,Edit,Write"],
            ),
        };
        let choice: &[&str] = if model.is_empty() { &[] } else { &["--model", model] };
        let mut argv: Vec<_> = [start, choice, end].concat().into_iter().map(Into::into).collect();
        if self == Self::Claude && access != Access::Nothing {
            argv.extend(["--disallowedTools".into(), private_reads()]);
        }
        argv
    }
}

/// The client's rules against env and key files in any folder. It holds Grep and edits to them too.
fn private_reads() -> String {
    let names = files::PRIVATE_NAMES.split(' ').chain(["*.env", ".env.*", ".ssh", ".aws"]);
    names.map(|name| format!("Read(//**/{name})")).collect::<Vec<_>>().join(",")
}

settings! {
    pub struct Reviewer in "reviewer" {
        /// The program that gives a second opinion: "codex" or "claude". It can only read.
        #[project(Never)]
        preset: Preset = Preset::Codex,
        /// A program and its arguments, in place of the preset. `{model}` stands for `model`.
        #[project(Never)]
        command: Vec<String> = Vec::new(),
        /// The model to ask for. Empty leaves the choice to the program.
        #[project(Never)]
        model: String = String::new(),
        /// Variables for the program, such as another endpoint or account.
        #[project(Never)]
        env: BTreeMap<String, String> = BTreeMap::new(),
    }
}

settings! {
    pub struct Gateway in "gateway" {
        /// The program that takes work off the subscription: "codex" or "claude".
        #[project(Never)]
        preset: Option<Preset> = None,
        /// A program and its arguments, in place of the preset. `{model}` stands for `model`.
        #[project(Never)]
        command: Vec<String> = Vec::new(),
        /// The same for a task that may edit files.
        #[project(Never)]
        write_command: Vec<String> = Vec::new(),
        /// The model to ask for. Empty leaves the choice to the program.
        #[project(Never)]
        model: String = String::new(),
        /// Variables for the program, such as another endpoint or account.
        #[project(Never)]
        env: BTreeMap<String, String> = BTreeMap::new(),
    }
}

pub struct Model {
    /// Never empty.
    argv: Vec<String>,
    env: BTreeMap<String, String>,
    /// The access of the Codex preset, which minds whether it is in a repository.
    codex: Option<Access>,
}

impl Model {
    /// The user's `command` if there is one, else the preset.
    pub fn new(preset: Preset, access: Access, command: &[String], model: &str) -> Self {
        let argv = match command {
            [] => preset.argv(access, model),
            _ => command.iter().map(|word| word.replace("{model}", model)).collect(),
        };
        let codex = (command.is_empty() && preset == Preset::Codex).then_some(access);
        Self { argv, env: BTreeMap::new(), codex }
    }

    /// A hook that calls this lists `Reviewer::TABLE` in its settings.
    pub fn reviewer(ctx: &Context) -> Self {
        let Reviewer { preset, command, model, env } = ctx.settings();
        Self { env, ..Self::new(preset, Access::Read, &command, &model) }
    }

    /// `None` when `[gateway]` has nothing for that access.
    pub fn gateway(ctx: &Context, access: Access) -> Option<Self> {
        let Gateway { preset, command, write_command, model, env } = ctx.settings();
        let command = if access == Access::Write { write_command } else { command };
        let preset = preset.or((!command.is_empty()).then_some(Preset::Codex))?;
        Some(Self { env, ..Self::new(preset, access, &command, &model) })
    }

    pub fn program(&self) -> &str {
        &self.argv[0]
    }

    /// Tells one configured model from another.
    pub fn identity(&self) -> String {
        text::digest(format!("{:?}", (&self.argv, &self.env)))
    }

    pub fn is_installed(&self) -> bool {
        let path = self.env.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
        which::which_in(self.program(), path, ".").is_ok()
    }

    /// Codex will not edit where git could not undo it.
    pub fn can_run_in(&self, dir: &Path) -> bool {
        self.is_installed() && (self.codex != Some(Access::Write) || is_in_git(dir))
    }

    /// Redacts the request and returns the answer. A failure, or no answer, says why in one line.
    pub fn ask(&self, dir: &Path, request: &str, timeout: Duration) -> Result<String> {
        let deadline = Instant::now().checked_add(timeout).context("the timeout is too long")?;
        let request = text::clean(request);
        self.answer(process::run_apart_by(deadline, self.command(dir), request.as_bytes())?)
    }

    /// The same with no deadline, and in this process's group, so that Ctrl-C ends both.
    pub fn ask_in_foreground(&self, dir: &Path, request: &str) -> Result<String> {
        let request = process::file_holding(text::clean(request).as_bytes())?;
        let ended = self.command(dir).stdin(request).output();
        let Output { status, stdout, stderr } =
            ended.with_context(|| format!("`{}` could not be started", self.program()))?;
        let [output, errors] = [stdout, stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        self.answer(Finished { status, output, errors })
    }

    /// Only the safety guards run in the other program's session, so no hook sets itself off.
    fn command(&self, dir: &Path) -> Command {
        let mut args: Vec<_> = self.argv[1..].iter().map(String::as_str).collect();
        if self.codex.is_some_and(|access| access != Access::Write) && !is_in_git(dir) {
            args.insert(1, "--skip-git-repo-check");
        }
        let mut command = Command::new(self.program());
        command.args(args).current_dir(dir);
        for name in protocol::SESSION_VARIABLES {
            command.env_remove(name);
        }
        let skipped = std::env::var("TENTER_SKIP").map(|names| format!(",{names}"));
        let skipped = format!("{}{}", runner::ADVISERS, skipped.unwrap_or_default());
        command.envs(&self.env).env("TENTER_SKIP", skipped).env("NO_COLOR", "1");
        command
    }

    fn answer(&self, finished: Finished) -> Result<String> {
        let said =
            if finished.errors.trim().is_empty() { &finished.output } else { &finished.errors };
        ensure!(
            finished.status.success(),
            "`{}` failed ({}): {}",
            self.program(),
            finished.status,
            text::tail(said, 1)
        );
        ensure!(!finished.output.trim().is_empty(), "`{}` gave no answer", self.program());
        Ok(text::clean(finished.output.trim()))
    }
}

fn is_in_git(dir: &Path) -> bool {
    dir.ancestors().any(|dir| dir.join(".git").exists())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ask(script: &str) -> Result<String, String> {
        let command = ["sh", "-c", script, "{model}"].map(String::from);
        let model = Model::new(Preset::Codex, Access::Read, &command, "small");
        model.ask("/".as_ref(), "Why?", Duration::from_secs(300)).map_err(|error| error.to_string())
    }

    #[test]
    fn the_answer_is_stdout_and_a_failure_says_why() {
        let answer = ask("echo thinking >&2; cat; echo \" $0 $TENTER_SKIP\"");
        assert_eq!(answer.unwrap(), "Why? small advisers");
        assert_eq!(
            ask("echo Log in. >&2; exit 3").unwrap_err(),
            "`sh` failed (exit status: 3): Log in."
        );
        assert_eq!(ask("true").unwrap_err(), "`sh` gave no answer");
    }

    #[test]
    fn the_default_reviewer_can_only_read() {
        assert_eq!(
            Preset::Codex.argv(Access::Read, "").join(" "),
            "codex exec --sandbox read-only -"
        );
    }
}
