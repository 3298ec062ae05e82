//! Tells the findings that an edit brought from those that the file already had.
//!
//! The old ones are those of the last run, if that saw the text that the edit started from. Failing
//! that the linter is shown that text. One that reads only files has been run before the edit, and
//! if that told nothing, the changed lines decide.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::{files, text};

use crate::quality::blame::Blame;
use crate::quality::checks::{Check, Job, Outcome, Problem, Project, Tally};

/// By file, a digest of its text and the findings in that.
#[derive(Default, Serialize, Deserialize)]
struct Linted {
    files: BTreeMap<String, (String, Tally)>,
    /// The checks that gave no verdict before an edit, and are not waited for there again.
    #[serde(default)]
    failed: BTreeSet<String>,
}
session_state!(Linted in "lint-check", version 1);

/// Takes the findings of a file that is about to be edited, if they cannot be had afterwards. What
/// goes wrong here is left for the run after the edit to report.
pub fn look_before(project: &Project, deadline: Instant) -> Option<()> {
    let text = files::read_text(&project.file).filter(|it| !it.trim().is_empty())?;
    let (session, key) = (project.ctx.session(), project.file.to_string_lossy().into_owned());
    let (linted, digest) = (session.peek::<Linted>(), digest_of(&text));
    if linted.files.get(&key).is_some_and(|(known, _)| *known == digest) {
        return None;
    }
    let check = project.check(Job::Lint, &[&project.file]).ok()??;
    if check.reads_input() || linted.failed.contains(&check.id()) {
        return None;
    }
    let outcome = check.run(deadline);
    let remember = |linted: &mut Linted| match &outcome {
        Ok(outcome) if outcome.is_partial || is_cut_short(project, outcome) => {}
        Ok(outcome) => {
            let own = outcome.problems.iter().filter(|it| it.is_in(&project.file));
            linted.files.insert(key, (digest, Tally::of(own)));
        }
        Err(_) => drop(linted.failed.insert(check.id())),
    };
    session.update(remember).ok()
}

pub fn findings<'o>(
    project: &Project,
    check: &Check,
    outcome: &'o Outcome,
    deadline: Instant,
) -> Vec<&'o Problem> {
    let is_here = |it: &&Problem| it.is_in(&project.file);
    let mut findings: Vec<_> = outcome.problems.iter().filter(is_here).collect();
    let (session, key) = (project.ctx.session(), project.file.to_string_lossy().into_owned());
    let blame = Blame::of(project);

    let old =
        blame.as_ref().filter(|_| !findings.is_empty()).and_then(|Blame { before, .. }| {
            let last = session.peek::<Linted>().files.remove(&key);
            last.filter(|(digest, _)| *digest == digest_of(before)).map(|(_, old)| old).or_else(
                || {
                    let old = check.problems_in(before, deadline)?;
                    (!old.iter().any(Problem::is_syntax))
                        .then(|| Tally::of(old.iter().filter(is_here)))
                },
            )
        });
    // Code that does not compile hides its findings, which must still be old when they show again.
    let known = match is_cut_short(project, outcome) {
        true => old.clone(),
        false => Some(Tally::of(findings.iter().copied())),
    };
    if let Some((text, known)) = files::read_text(&project.file).zip(known) {
        // Without it, the next edit is judged in one of the other ways.
        let _ = session.update(|it: &mut Linted| it.files.insert(key, (digest_of(&text), known)));
    }

    match (blame, old) {
        (None, _) => {}
        (Some(blame), Some(mut old)) => {
            // Of two that read the same, the old one is the one that the edit did not touch.
            findings.sort_by_cached_key(|it| blame.points_to(it));
            findings.retain(|it| !old.take(it));
            findings.sort_by_key(|it| it.line);
        }
        (Some(blame), None) => {
            let is_broken = is_cut_short(project, outcome);
            findings.retain(|it| blame.points_to(it) || is_broken && !it.is_warning);
        }
    }
    findings
}

/// The client may give a CRLF file's text with plain line breaks.
fn digest_of(text: &str) -> String {
    text::digest(text.replace("\r\n", "\n"))
}

/// Whether the linter stopped at code that it cannot parse or compile.
fn is_cut_short(project: &Project, outcome: &Outcome) -> bool {
    let is_rustcs =
        |it: &Problem| !it.is_warning && (it.code.is_empty() || it.code.starts_with('E'));
    let is_gos = |line: &str| line.starts_with("vet: ") || line.ends_with("(typecheck)");
    match &*project.language.name {
        "rust" => outcome.problems.iter().any(is_rustcs),
        "go" => outcome.output.lines().any(is_gos),
        _ => outcome.problems.iter().any(Problem::is_syntax),
    }
}
