//! The gate that `auto-simplify` and `codex-prepush-review` share.

pub mod pushed;
mod request;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

pub use request::Request;
use serde::{Deserialize, Serialize};
use tenter::commit::Change;
use tenter::model::Model;
use tenter::prelude::*;
use tenter::review::{Diff, Review, Versions};
use tenter::text;

use super::checks;

/// One commit or one pushed branch.
pub struct Subject {
    pub root: PathBuf,
    pub branch: String,
    /// The commit that it goes on top of. Once that has moved, earlier blocks were about other work.
    pub after: Option<String>,
    pub diff: Diff,
}

pub struct Gate {
    /// "commit" or "push".
    pub what: &'static str,
    pub max_lines: usize,
    pub timeout: u32,
    pub max_blocks: usize,
}

#[derive(Default, Serialize, Deserialize)]
struct Branches {
    branches: BTreeMap<String, Streak>,
}
session_state!(Branches in "review-gates", version 1);

#[derive(Default, Serialize, Deserialize)]
struct Streak {
    after: Option<String>,
    /// The diffs that were blocked in a row.
    diffs: Vec<String>,
}

impl Gate {
    pub fn judge(
        &self,
        ctx: &Context,
        subjects: impl IntoIterator<Item = Result<Subject>>,
    ) -> Result<Verdict> {
        let deadline = checks::deadline(self.timeout.into());
        let review = |subject: Subject| {
            subject.diff.check_size(self.max_lines)?;
            let request = Request {
                model: &Model::reviewer(ctx),
                root: &subject.root,
                diff: &subject.diff.text,
            };
            let review =
                request.review(&ctx.dirs, deadline.saturating_duration_since(Instant::now()))?;
            anyhow::Ok((subject, review))
        };
        let mut all = Verdict::PASS;
        for subject in subjects {
            let verdict = match subject.and_then(review) {
                Ok((subject, review)) => self.decide(ctx, &subject, &review)?,
                Err(cause) => {
                    ctx.could_not_run(&format!("The review of this {}", self.what), cause)
                }
            };
            all = all.and(verdict);
            if all.stop.is_some() {
                break;
            }
        }
        Ok(all)
    }

    fn decide(&self, ctx: &Context, subject: &Subject, review: &Review) -> Result<Verdict> {
        let (what, hash) = (self.what, subject.diff.hash());
        let key = format!("{what} {} {}", subject.branch, subject.root.display());
        let blocks = ctx.session().update(|all: &mut Branches| {
            let known = all.branches.remove(&key).filter(|streak| streak.after == subject.after);
            let mut diffs = known.unwrap_or_default().diffs;
            let blocks = diffs.len() < self.max_blocks && !diffs.contains(&hash);
            diffs.extend(blocks.then_some(hash));
            if review.must_fix() > 0 {
                all.branches.insert(key, Streak { after: subject.after.clone(), diffs });
            }
            blocks
        })?;
        let found = format!(
            "A review of this {what} found {} to fix first",
            text::count(review.must_fix(), "thing")
        );
        Ok(match review.must_fix() {
            0 if review.findings.is_empty() => Verdict::PASS,
            0 => Verdict::note(format!(
                "A review of this {what} found nothing that must be fixed. It suggests, rightly or not:\n{review}"
            )),
            _ if blocks => Verdict::block(format!(
                "{found}:\n{review}\nCheck each [P1] against the code, fix those that hold and {what} again. \
                 If none holds, say why and send the same {what} again, which leaves it to the user."
            )),
            _ if ctx.session().is_attended() => {
                Verdict::ask(format!("{found}:\n{review}\nLet the {what} go ahead all the same?"))
            }
            _ => {
                Verdict::notice(format!("{found}, but with nobody to ask it goes ahead:\n{review}"))
            }
        })
    }
}

/// `None` for a binary file.
pub fn versions(change: &Change) -> Option<Versions> {
    let new = if change.is_deleted() { None } else { Some(change.text()?.into()) };
    Some(Versions { path: change.path.clone(), old: change.old_text(), new })
}
