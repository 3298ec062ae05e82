//! The remembered ask: a question that is not put again once the user has said yes to it.
//!
//! A gate cannot see the answer. It saves the question as pending for this one call, and
//! `pr-gate-ack-promote` makes that an approval if the call then runs.

use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tenter::git::Repo;
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::text;

use super::reader::{PrCall, Sent};

const EXPIRY: Duration = Duration::from_hours(7 * 24);

#[derive(Serialize, Deserialize)]
struct Pending {
    keys: Vec<String>,
}

impl Stored for Pending {
    const VERSION: u32 = 1;
}

fn folder(ctx: &Context, name: &str) -> Result<PathBuf> {
    Ok(ctx.dirs.state()?.join("asks").join(name))
}

/// The folder of what is pending for this call, with a file for each gate.
fn pending(ctx: &Context) -> Option<PathBuf> {
    let command = || format!("{:?}", (ctx.cwd(), ctx.event.command()));
    let call = ctx.event.call_id().map_or_else(command, String::from);
    let name = text::digest(format!("{} {call}", ctx.event.session_id()?));
    Some(folder(ctx, "pending").ok()?.join(name))
}

/// Approves what is pending for this call if it ran, and forgets it either way.
pub fn settle(ctx: &Context) -> Result<()> {
    let Some((dir, Ok(gates))) = pending(ctx).map(|dir| (dir.clone(), fs::read_dir(dir))) else {
        return Ok(());
    };
    let approved = folder(ctx, "approved")?;
    for file in
        gates.flatten().map(|it| it.path()).filter(|it| ctx.event.command_ran() && is_fresh(it))
    {
        for key in state::read::<Pending>(&file)?.into_iter().flat_map(|it| it.keys) {
            state::write_bytes(&approved.join(&*text::file_name(&key)), &[])?;
        }
    }
    fs::remove_dir_all(dir)?;
    prune(ctx)
}

fn prune(ctx: &Context) -> Result<()> {
    for name in ["pending", "approved"] {
        state::remove_older(&folder(ctx, name)?, EXPIRY);
    }
    Ok(())
}

fn is_fresh(path: &std::path::Path) -> bool {
    state::idle_time(path).is_some_and(|idle| idle < EXPIRY)
}

/// What one gate has found on a line, and what it could not read.
pub struct Inquiry<'a> {
    ctx: &'a Context,
    hook: &'static Hook,
    /// Each with its key.
    questions: Vec<(String, String)>,
    unread: Vec<String>,
}

/// What an approval is good for.
pub struct Subject<'a> {
    pub repo: Option<&'a Repo>,
    /// The branch or the pull request.
    pub name: String,
    pub head: String,
}

impl PrCall<'_> {
    pub fn subject(&self, head: &str) -> Subject<'_> {
        Subject { repo: self.local.as_ref(), name: self.name(), head: head.into() }
    }
}

impl<'a> Inquiry<'a> {
    pub fn new(ctx: &'a Context, hook: &'static Hook) -> Self {
        Self { ctx, hook, questions: Vec::new(), unread: Vec::new() }
    }

    /// The value, or a line in the notice: silence must always mean checked.
    pub fn read<T>(&mut self, what: impl Display, result: Result<T>) -> Option<T> {
        let note = |error| {
            format!("Not checked: {what} ({}).", format!("{error:#}").trim_end_matches('.'))
        };
        let note = result.as_ref().err().map(note).filter(|it| !self.unread.contains(it));
        self.unread.extend(note);
        result.ok()
    }

    /// As much of a command's body as can be read.
    pub fn body(&mut self, pr: &PrCall) -> Option<String> {
        let Sent { text, is_whole } = self.read("the body", pr.body())??;
        self.read(
            "part of the body",
            is_whole.then_some(()).context("it is known only once the line runs"),
        );
        Some(text)
    }

    /// Asks about findings, showing the first few, unless the user has approved these very ones.
    pub fn raise(&mut self, subject: &Subject, heading: &str, findings: &[String], most: usize) {
        if findings.is_empty() {
            return;
        }
        let place = subject.repo.map_or(self.ctx.cwd(), |repo| &repo.common_dir);
        // What follows a finding's first line is detail, which may change while it stays the same.
        let gists: Vec<_> = findings.iter().map(|it| it.lines().next()).collect();
        let key = text::digest(format!(
            "{:?}",
            (self.hook.name, place, &subject.name, &subject.head, gists)
        ));
        if folder(self.ctx, "approved").is_ok_and(|dir| is_fresh(&dir.join(&key))) {
            return;
        }
        let shown =
            findings.iter().take(most).map(|it| format!("\n- {}", it.replace('\n', "\n  ")));
        let mut question = heading.to_owned() + &shown.collect::<String>();
        if findings.len() > most {
            question += &format!("\n- and {} more", findings.len() - most);
        }
        self.questions.push((key, question));
    }

    /// `advice` says how to make the findings go away.
    pub fn verdict(self, advice: &str) -> Result<Verdict> {
        let (ctx, name) = (self.ctx, self.hook.name);
        let (keys, questions): (Vec<_>, Vec<_>) = self.questions.into_iter().unzip();
        let (found, file) = (questions.join("\n"), pending(ctx).map(|dir| dir.join(name)));
        // An earlier, declined ask about the same command must not ride on this call.
        file.as_ref().map(fs::remove_file);
        let verdict = if keys.is_empty() {
            Verdict::PASS
        } else if ctx.event.is_by_hand() || ctx.session().is_attended() {
            if let Some(file) = file.filter(|_| !ctx.config().switches(self.hook).shadow) {
                // Unsaved, the question is only asked again.
                let _ = prune(ctx).and_then(|()| state::write(&file, &Pending { keys }));
            }
            Verdict::ask(format!("{found}\n{advice} Or approve, to go ahead as it is."))
        } else if keys.iter().filter(|key| ctx.session().claim(key) == Some(true)).count() > 0 {
            Verdict::block(format!(
                "{found}\n{advice} If it is right as it is, run the command again."
            ))
        } else {
            Verdict::notice(format!("Let through, with nobody to ask. {found}"))
        };
        Ok(self.unread.into_iter().fold(verdict, Verdict::with_notice))
    }
}
