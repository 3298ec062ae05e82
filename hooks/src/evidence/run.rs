//! Runs a command for `tenter evidence run` and `tenter mutate`, and makes its record.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus};
use std::time::Instant;

use tenter::git::Repo;
use tenter::ledger::{Fingerprint, Ledger, Outcome, Record};
use tenter::prelude::*;
use tenter::protocol::{self, Event};
use tenter::runs::{self, Kind};
use tenter::shell::Line;
use tenter::{files, text};

/// How much of a flood is kept, at its start and again at its end.
const KEPT: usize = 2 << 20;

/// The repository that a command of the manager was started in.
pub struct Site {
    pub ctx: Context,
    pub repo: Repo,
    pub ledger: Ledger,
}

pub struct Ran {
    pub status: ExitStatus,
    pub record: Record,
}

impl Site {
    pub fn here() -> Result<Self> {
        let session = protocol::session_of_shell().unwrap_or_default();
        let ctx = Context::new(Event::about(&session, ".".as_ref(), None));
        let repo = Repo::discover(ctx.cwd())
            .context("evidence is kept for a git repository, and this folder is in none")?;
        Ok(Self { ledger: Ledger::of(&ctx, &repo)?, ctx, repo })
    }

    /// Runs a command to its end, showing its output as it comes. `wait` decides when that is.
    pub fn run(
        &self,
        mut command: Command,
        kind: Option<Kind>,
        shown: impl Write + Send,
        wait: impl FnOnce(&mut Child) -> io::Result<ExitStatus>,
    ) -> Result<Ran> {
        let words = [command.get_program()].into_iter().chain(command.get_args());
        let words: Vec<_> =
            words.map(|word| text::quote(&word.to_string_lossy()).into_owned()).collect();
        let (reader, writer) = io::pipe()?;
        let started = Instant::now();
        let child = command.stdout(writer.try_clone()?).stderr(writer).spawn();
        // It holds the writing ends, which would keep the pipe open.
        drop(command);
        let mut child = child.with_context(|| format!("cannot run `{}`", words[0]))?;
        let (status, output) = std::thread::scope(|scope| {
            let output = scope.spawn(|| relay(reader, shown));
            (wait(&mut child), output.join().unwrap_or_default())
        });
        let (status, line) = (status?, words.join(" "));
        let dir = files::relative(self.ctx.cwd(), &self.repo.root).unwrap_or_default();
        let kind = kind.unwrap_or_else(|| self.kind_of(&line));
        let mut record =
            Record::new(&self.ctx, kind, &line, &dir, &String::from_utf8_lossy(&output));
        record.outcome = Outcome::of(status.code().map(|code| code == 0));
        record.millis = Some(started.elapsed().as_millis() as u64);
        Ok(Ran { status, record })
    }

    /// Adds the record of a run on the work tree as it is now.
    pub fn record(&self, record: &mut Record) -> Result<()> {
        record.fingerprint = Some(Fingerprint::take(&self.repo)?);
        self.ledger.add(record)
    }

    /// Of several, the weightiest.
    fn kind_of(&self, command: &str) -> Kind {
        let line = Line::read(command, &self.ctx.dirs);
        let runs = runs::of(&line, &self.ctx.settings::<runs::Settings>().extra);
        let kinds = runs.iter().filter(|run| !run.call.is_status_lost).map(|run| run.kind);
        kinds.min().unwrap_or(Kind::Script)
    }
}

fn relay(mut from: impl Read, mut to: impl Write) -> Vec<u8> {
    let (mut kept, mut chunk) = (Vec::new(), [0; 16 << 10]);
    loop {
        match from.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return kept,
            Ok(read) => {
                // A reader that has gone, such as `head`, does not end the run.
                let _ = to.write_all(&chunk[..read]).and_then(|()| to.flush());
                kept.extend_from_slice(&chunk[..read]);
                if kept.len() > 3 * KEPT {
                    kept.splice(KEPT..2 * KEPT, *b"\n");
                }
            }
        }
    }
}
