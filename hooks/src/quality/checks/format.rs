//! Formats one file.
//!
//! Most formatters are run as filters, so they see this file alone and cannot leave half of one.
//! Not Prettier or Biome, whose standard output can hold more, or less, than the file's text.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context as _, Result};
use tenter::process::Finished;
use tenter::shell::is_among;
use tenter::{files, process, text};

use super::project::Project;
use super::run::Invocation;
use super::tools::{Job, Tool};

/// Nobody formats a larger file, and its formatted text might not be kept whole.
const LARGEST_FILE: u64 = 1 << 20;
/// These list the files that they would change, and succeed.
const LISTERS: &str = "gofmt gofumpt goimports";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Formatting {
    Tidy,
    Untidy,
    Rewritten,
    /// The formatter ignores the file or cannot parse it.
    Unjudged,
}

pub struct Formatter {
    file: PathBuf,
    /// `None` when the check is the user's own.
    tool: Option<&'static Tool>,
    check: Invocation,
    /// Rewrites the file in place. A filter needs none.
    fix: Option<Invocation>,
    /// The shell command that fixes the file.
    pub remedy: Option<String>,
}

impl Project<'_> {
    /// `None` if the project has no formatter for the file.
    pub fn formatter(&self) -> Result<Option<Formatter>> {
        let (files, row) = ([&*self.file], &self.language.row);
        let own = |words: &[String]| self.own(Job::Format, words, &files);
        let (tool, check, usual_fix) = match row.command(Job::Format) {
            Some(words) => (None, own(words), None),
            None => {
                let Some((tool, sign)) = self.choose(Job::Format, &files)? else { return Ok(None) };
                let fill = |command: &str| {
                    self.fill(Job::Format, tool, sign.as_deref(), command.split(' '), &files)
                };
                (Some(tool), fill(tool.command), fill(tool.fix))
            }
        };
        let fix = row.fix.as_deref().map_or(usual_fix, own);
        let remedy = fix.as_ref().map(|it| shell_line(it, self.ctx.cwd()));
        let fix = fix.filter(|_| row.fix.is_some() || !tool.is_some_and(Tool::is_filter));
        Ok(check.map(|check| Formatter { file: self.file.clone(), tool, check, fix, remedy }))
    }
}

impl Formatter {
    /// Judges the file and, if `fixes`, rewrites it. An error leaves it as it was.
    pub fn run(&self, fixes: bool, deadline: Instant) -> Result<Formatting> {
        let is_small =
            self.file.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE);
        let Some(before) = is_small.then(|| fs::read_to_string(&self.file).ok()).flatten() else {
            return Ok(Formatting::Unjudged);
        };
        match &self.fix {
            Some(fix) if fixes => self.fix_in_place(fix, &before, deadline),
            _ if self.tool.is_some_and(Tool::is_filter) => self.filter(fixes, &before, deadline),
            _ => self.judge(&before, deadline),
        }
    }

    fn differs_from(&self, text: &str) -> bool {
        fs::read(&self.file).is_ok_and(|now| now != text.as_bytes())
    }

    /// A failure is no fault of the formatter's if it is the file that cannot be parsed.
    fn failure(&self, invocation: &Invocation, output: &str) -> Result<Formatting> {
        let says = |marks: &[&str]| marks.iter().any(|mark| output.contains(mark));
        match self.tool {
            Some(tool) if says(tool.idle) && !says(tool.broken) => Ok(Formatting::Unjudged),
            _ => Err(invocation.fault(output)),
        }
    }

    fn judge(&self, before: &str, deadline: Instant) -> Result<Formatting> {
        let Finished { status, output, .. } = process::run_by(deadline, self.check.command(), &[])?;
        let is_listed = is_among(LISTERS, files::name(&self.check.program)) && !output.is_empty();
        match (status.code(), self.tool) {
            // The user's check may be one that writes.
            (Some(0), None) if self.differs_from(before) => Ok(Formatting::Rewritten),
            (Some(0), _) if !is_listed => Ok(Formatting::Tidy),
            (Some(0..=125), None) => Ok(Formatting::Untidy),
            (_, Some(tool)) if output.contains(tool.untidy) => Ok(Formatting::Untidy),
            _ => self.failure(&self.check, &output),
        }
    }

    fn filter(&self, fixes: bool, before: &str, deadline: Instant) -> Result<Formatting> {
        let Finished { status, output, errors } =
            process::run_apart_by(deadline, self.check.command(), before.as_bytes())?;
        match output {
            _ if !status.success() => self.failure(&self.check, &errors),
            same if same == before => Ok(Formatting::Tidy),
            lost if lost.trim().is_empty() || lost.contains(process::CUT) => {
                Ok(Formatting::Unjudged)
            }
            _ if !fixes => Ok(Formatting::Untidy),
            // Somebody has saved a later version, which must not be lost.
            _ if self.differs_from(before) => Ok(Formatting::Unjudged),
            text => replace(&self.file, text.as_bytes()).map(|()| Formatting::Rewritten),
        }
    }

    fn fix_in_place(
        &self,
        fix: &Invocation,
        before: &str,
        deadline: Instant,
    ) -> Result<Formatting> {
        let outcome = match process::run_by(deadline, fix.command(), &[]) {
            Ok(finished) if !finished.status.success() => self.failure(fix, &finished.output),
            Ok(_) if self.differs_from(before) => Ok(Formatting::Rewritten),
            Ok(_) => Ok(Formatting::Tidy),
            Err(error) => Err(error.into()),
        };
        if outcome.is_err() && self.differs_from(before) {
            replace(&self.file, before.as_bytes())?;
        }
        outcome
    }
}

/// Replaces a file in one step, since other hooks are reading it. Its mode and a link to it stay.
pub fn replace(file: &Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let file = file.canonicalize()?;
        let mut new = tempfile::NamedTempFile::new_in(file.parent().context("it has no folder")?)?;
        new.write_all(content)?;
        let old = file.metadata()?;
        std::os::unix::fs::fchown(&new, Some(old.uid()), Some(old.gid()))?;
        new.as_file().set_permissions(old.permissions())?;
        new.persist(file)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", file.display()))
}

/// The command as it would be typed in `cwd`.
fn shell_line(Invocation { program, args, dir, .. }: &Invocation, cwd: &Path) -> String {
    let word = |word: &Path| {
        let short = word.strip_prefix(dir).ok().map(|it| it.to_string_lossy());
        let short = short.filter(|it| {
            !it.is_empty() && !it.starts_with('-') && (word != program || it.contains('/'))
        });
        text::quote(&short.unwrap_or(word.to_string_lossy())).into_owned()
    };
    let words = std::iter::once(&**program).chain(args.iter().map(Path::new));
    let line = words.map(word).collect::<Vec<_>>().join(" ");
    match dir == cwd {
        true => line,
        false => format!("(cd {} && {line})", text::quote(&dir.to_string_lossy())),
    }
}
