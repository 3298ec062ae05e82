//! Formats one file.
//!
//! A built-in formatter filters the text, so it sees this file alone and cannot leave half of one.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context as _, Result};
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
    /// A built-in filter, or else the user's own check.
    filter: Option<Tool>,
    check: Invocation,
    /// The user's own fix.
    fix: Option<Invocation>,
    /// The shell command that fixes the file.
    pub remedy: Option<String>,
}

impl Project<'_> {
    /// `None` if the project has no formatter for the file.
    pub fn formatter(&self) -> Result<Option<Formatter>> {
        let (files, row) = ([&*self.file], &self.language.row);
        let fix = row.fix.as_deref().and_then(|words| self.own(Job::Format, words, &files));
        let (filter, check, usual_fix) = match row.command(Job::Format) {
            Some(words) => (None, self.own(Job::Format, words, &files), None),
            None => {
                let Some((tool, sign)) = self.choose(Job::Format, &files)? else { return Ok(None) };
                let fill = |command: &str| {
                    self.fill(Job::Format, tool, sign.as_deref(), command.split(' '), &files)
                };
                (Some(*tool), fill(tool.command), fill(tool.fix))
            }
        };
        let remedy = fix.as_ref().or(usual_fix.as_ref()).map(|it| shell_line(it, self.ctx.cwd()));
        Ok(check.map(|check| Formatter { file: self.file.clone(), filter, check, fix, remedy }))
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
        let is_changed = || fs::read(&self.file).is_ok_and(|now| now != before.as_bytes());
        let formatted = match &self.filter {
            Some(tool) => match self.filtered(tool, &before, deadline)? {
                None => return Ok(Formatting::Unjudged),
                Some(text) if text == before => return Ok(Formatting::Tidy),
                text => text,
            },
            None => {
                let finished = process::run_by(deadline, self.check.command(), &[])?;
                let is_listed = is_among(LISTERS, files::name(&self.check.program))
                    && !finished.output.is_empty();
                match finished.status.code() {
                    // The user's check may be one that writes.
                    Some(0) if is_changed() => return Ok(Formatting::Rewritten),
                    Some(0) if !is_listed => return Ok(Formatting::Tidy),
                    Some(0..=125) => None,
                    _ => return Err(self.check.fault(&finished.output)),
                }
            }
        };
        match (&self.fix, formatted) {
            _ if !fixes => Ok(Formatting::Untidy),
            // Somebody has written a later version, which must not be lost.
            _ if is_changed() => Ok(Formatting::Unjudged),
            (Some(fix), _) => {
                let finished = process::run_by(deadline, fix.command(), &[]);
                if !finished.as_ref().is_ok_and(|it| it.status.success()) {
                    replace(&self.file, before.as_bytes())?;
                    return Err(fix.fault(&finished?.output));
                }
                Ok(if is_changed() { Formatting::Rewritten } else { Formatting::Unjudged })
            }
            (None, Some(text)) => {
                replace(&self.file, text.as_bytes()).map(|()| Formatting::Rewritten)
            }
            (None, None) => Ok(Formatting::Untidy),
        }
    }

    fn filtered(&self, tool: &Tool, text: &str, deadline: Instant) -> Result<Option<String>> {
        let finished = process::run_apart_by(deadline, self.check.command(), text.as_bytes())?;
        let says = |marks: &[&str]| marks.iter().any(|mark| finished.errors.contains(mark));
        match finished.status.success() {
            true => Ok(Some(finished.output)
                .filter(|it| !it.trim().is_empty() && !it.contains(process::CUT))),
            false if says(tool.idle) && !says(tool.broken) => Ok(None),
            false => Err(self.check.fault(&finished.errors)),
        }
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
