//! Starts the wired binaries, in a home of their own where they can change and launch nothing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io};

use anyhow::{Result, bail, ensure};
use tenter::dirs::Dirs;
use tenter::hook::Hook;
use tenter::process::{self, Finished};
use tenter::protocol::Event;
use tenter::runner::SIGNATURE;
use tenter::text;
use tenter::wiring::Mistake;

use super::Report;
use super::wiring::{self, Wired};

const PATIENCE: Duration = Duration::from_secs(20);

pub fn check(handlers: &[Wired], dirs: &Dirs, report: &mut Report) -> Result<()> {
    let (mut answering, mut stopping) = (0, Vec::new());
    for hook in wiring::hooks(handlers) {
        let (mut programs, mut is_sound) = (Vec::new(), true);
        for handler in wiring::of(hook, handlers) {
            let program = &handler.launch.program;
            if handler.launch.mistake(dirs).is_some() {
                is_sound = false;
                continue;
            }
            let is_new = !programs.contains(&program);
            programs.push(program);
            let finding = if is_from_repository(program, dirs) {
                Some(Mistake::doubt(
                    format!("{} came with the repository, so it was not run.", dirs.show(program)),
                    format!(
                        "Take it out of git, and run `tenter install --project {}`.",
                        hook.name
                    ),
                ))
            } else {
                let range = Range::new(hook, handler)?;
                let fired =
                    range.harmless().and_then(|()| if is_new { range.drill() } else { Ok(()) });
                let fix = format!(
                    "Check how it is wired at {}, or run {}.",
                    handler.place,
                    handler.install(hook.name)
                );
                let failure = fired.err().map(|error| Mistake::fault(format!("It {error:#}"), fix));
                failure.or_else(|| is_new.then(|| range.other_release()).flatten())
            };
            if let Some(mistake) = finding {
                is_sound = false;
                report.add(hook.name, mistake);
            }
        }
        answering += usize::from(is_sound);
        stopping.extend((is_sound && hook.is_safety_guard()).then_some(hook.name));
    }
    if answering > 0 {
        report.passed.push(format!(
            "{} started and answered a harmless sample",
            text::count(answering, "tenter hook")
        ));
    }
    if !stopping.is_empty() {
        report.passed.push(format!("{} stopped a dangerous sample", stopping.join(", ")));
    }
    Ok(())
}

/// A clone can wire any program under a hook's name, and looking it over must not run that.
fn is_from_repository(program: &Path, dirs: &Dirs) -> bool {
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", "--"]).arg(program);
    program.starts_with(dirs.project())
        && dirs.config().is_ok_and(|config| !program.starts_with(config))
        && process::stdout_by(Instant::now() + PATIENCE, git.current_dir(dirs.project())).is_ok()
}

/// A place to fire one handler: default settings, no session, and only git on `PATH`.
struct Range<'a> {
    hook: &'static Hook,
    handler: &'a Wired<'a>,
    home: tempfile::TempDir,
    project: PathBuf,
}

impl<'a> Range<'a> {
    fn new(hook: &'static Hook, handler: &'a Wired) -> io::Result<Self> {
        let home = tempfile::tempdir()?;
        let project = home.path().canonicalize()?.join("project");
        fs::create_dir(&project)?;
        if let Ok(git) = which::which("git") {
            std::os::unix::fs::symlink(git, home.path().join("git"))?;
        }
        Ok(Self { hook, handler, home, project })
    }

    fn harmless(&self) -> Result<()> {
        // Such a hook runs the user's own command.
        if self.hook.on.is_empty() {
            return self.fire(&["--version".into()], b"").map(drop);
        }
        let entry = self.handler.entry;
        let sample = Event::harmless(entry.event, &entry.matcher, &self.project);
        let answer = self.fire(self.handler.args(), &sample.to_json())?;
        match answer.status.code() {
            Some(0) => Ok(()),
            // A gate may well want something of a session that has done nothing yet.
            Some(2) if !self.hook.is_safety_guard() => Ok(()),
            _ => bail!(
                "failed on a harmless {} sample ({}). {}",
                entry.event.name(),
                answer.status,
                text::excerpt(&answer.output, 300)
            ),
        }
    }

    fn drill(&self) -> Result<()> {
        if self.hook.is_safety_guard() {
            let sample = self
                .hook
                .drill
                .map_or(Ok(self.hook.example.into()), |drill| drill(&self.project))?;
            let answer = self.fire(&[], sample.as_bytes())?;
            let said = text::excerpt(&answer.output, 300);
            ensure!(
                answer.status.code() == Some(2),
                "let through a sample that it must stop. {said}"
            );
        }
        Ok(())
    }

    fn other_release(&self) -> Option<Mistake> {
        let output = self.fire(&["--version".into()], b"").ok()?.output;
        let (name, version) = output.trim().split_once(SIGNATURE)?;
        let fix = format!("Run {}.", self.handler.install(self.hook.name));
        let ours = env!("CARGO_PKG_VERSION");
        if name != self.hook.name {
            return Some(Mistake::fault(format!("Its file holds another hook, `{name}`."), fix));
        }
        (version != ours).then(|| {
            Mistake::doubt(format!("It is release {version}, and this manager is {ours}."), fix)
        })
    }

    fn fire(&self, args: &[String], payload: &[u8]) -> Result<Finished> {
        let launch = self.handler.launch;
        let mut command = Command::new(&launch.program);
        command.args(&launch.args[..launch.args.len() - self.handler.args().len()]).args(args);
        command.current_dir(&self.project).env_clear().env("CLAUDE_CODE_SESSION_ATTENDED", "0");
        let home = self.project.with_file_name("");
        command
            .env("HOME", home)
            .env("PATH", self.home.path())
            .env("CLAUDE_PROJECT_DIR", &self.project);
        match process::run_by(Instant::now() + PATIENCE, command, payload) {
            Err(error) => bail!("gave no answer: {error}."),
            answer => Ok(answer?),
        }
    }
}
