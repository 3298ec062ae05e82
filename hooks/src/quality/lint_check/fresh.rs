//! Tells the findings that an edit brought from those that the file already had.
//!
//! The old ones are those of the last run, if that saw the text that the edit started from. Failing
//! that the linter is shown that text, and for one that reads only files, the changed lines decide.

use std::collections::BTreeMap;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::{files, text};

use crate::quality::blame::Blame;
use crate::quality::checks::{Check, Outcome, Problem, Project, Tally};

/// By file, a digest of its text and the findings in that.
#[derive(Default, Serialize, Deserialize)]
struct Linted {
    files: BTreeMap<String, (String, Tally)>,
}
session_state!(Linted in "lint-check", version 1);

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
