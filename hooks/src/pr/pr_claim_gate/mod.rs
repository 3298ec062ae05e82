mod proposed;

use proposed::Runs;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter::ledger::{self, Outcome};
use tenter::prelude::*;
use tenter::runs::{self, Kind};
use tenter::shell::Line;
use tenter::text;

use super::ask::Inquiry;
use super::claims::figures::Unit;
use super::claims::{self, Claim, What};
use super::github::{self, GitHub};
use super::reader::{Action, PrCall, pr_calls};

hook! {
    /// Checks a pull request's description against what was really run.
    ///
    /// A count of tests, a size, a coverage or a measured time must be in a recorded run of the
    /// code that is proposed, and "all tests pass" needs the latest such run to have passed. Testing
    /// and then committing keeps a run valid. A screenshot that is spoken of must be there, work
    /// that is put off must name an issue, and an issue that is said to carry a note must have a
    /// comment. Record a benchmark with `tenter evidence run -- COMMAND`.
    name: "pr-claim-gate",
    on: &[PreToolUse.of("Bash")],
    settings: &[Settings::TABLE, ledger::Settings::TABLE, runs::Settings::TABLE],
    partners: &["evidence-recorder", "pr-gate-ack-promote"],
    example: r#"{"tool_input":{"command":"gh pr create --title Parser --body 'All 216 tests pass.'"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "pr-claim-gate" {
        /// Which of `figures`, `success` and `promises` are checked.
        #[project(Sets)]
        checks: Vec<Check> = vec![Check::Figures, Check::Success, Check::Promises],
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    Figures,
    Success,
    Promises,
}

/// GitHub refuses a longer body.
const MAX_BODY: usize = 65_536 * 4;

fn check(ctx: &Context) -> Result<Verdict> {
    let (mut inquiry, deadline) = (Inquiry::new(ctx, &HOOK), github::deadline());
    for pr in pr_calls(ctx).iter().filter(|pr| matches!(pr.action, Action::Create | Action::Edit)) {
        let Some(body) = inquiry.body(pr) else { continue };
        let (checks, extra) =
            (ctx.settings::<Settings>().checks, ctx.settings::<runs::Settings>().extra);
        let kind_of = |command: &str| {
            let line = Line::read(command, &ctx.dirs);
            runs::of(&line, &extra).iter().map(|run| run.kind).rfind(|kind| kind.is_check())
        };
        let mut claims = claims::claims(&body[..body.floor_char_boundary(MAX_BODY)], &kind_of);
        claims
            .retain(|claim| checks.contains(&claim.check()) && !is_settled_by_line(ctx, pr, claim));
        if claims.is_empty() {
            continue;
        }
        let github = GitHub { pr, deadline };
        let head = head(&github, &mut inquiry);
        let needs_runs = claims.iter().any(|claim| claim.check() != Check::Promises);
        let name = head.as_ref().map_or(String::new(), String::clone);
        let runs = needs_runs
            .then(|| {
                inquiry.read("figures and results", head.and_then(|it| Runs::of(ctx, pr, &it)))
            })
            .flatten();
        let mut findings: Vec<String> = Vec::new();
        for Claim { quote, what } in &claims {
            let fault = fault(what, runs.as_ref(), &github, &mut inquiry);
            let Some(fault) = fault.or_else(|| runs.as_ref()?.contradiction(what, quote)) else {
                continue;
            };
            let quote = format!("\"{}\"\n", text::excerpt(quote, 200));
            match findings.last_mut().filter(|last| last.starts_with(&quote)) {
                Some(last) if last.contains(&fault) => {}
                Some(last) => *last += &format!(" {fault}"),
                None => findings.push(quote + &fault),
            }
        }
        inquiry.raise(
            &pr.subject(&name),
            "The description says what nothing bears out:",
            &findings,
            10,
        );
    }
    inquiry.verdict("Correct the description, or run the check on this code. A benchmark counts through `tenter evidence run -- COMMAND`.")
}

impl Claim {
    fn check(&self) -> Check {
        match self.what {
            What::Figure { .. } => Check::Figures,
            What::Success(_) => Check::Success,
            _ => Check::Promises,
        }
    }
}

/// In `pytest && gh pr create`, the tests have passed if the pull request is made at all.
fn is_settled_by_line(ctx: &Context, pr: &PrCall, claim: &Claim) -> bool {
    let is_condition =
        |run: &runs::Run| run.index < ctx.line().index_of(pr.call) && !run.call.is_status_lost;
    match claim.what {
        What::Success(kind) => ctx.runs().iter().any(|run| run.kind == kind && is_condition(run)),
        What::NoImage => pr.flags.has("--attach"),
        _ => false,
    }
}

/// The local branch comes first, as it may be about to be pushed.
fn head(github: &GitHub, inquiry: &mut Inquiry) -> Result<String> {
    let pr = github.pr;
    let Some(selector) = pr.selector() else { return pr.head() };
    if selector.trim_start_matches('#').parse::<u64>().is_err()
        && let Ok(tip) = pr.tip(selector)
    {
        return Ok(tip);
    }
    match inquiry
        .read("which branch the pull request is of, so this one is assumed", github.pull_request())
    {
        Some(found) => pr.tip(&found.head_ref_name).or_else(|_| pr.tip(&found.head_ref_oid)),
        None => pr.head(),
    }
}

fn fault(
    what: &What,
    runs: Option<&Runs>,
    github: &GitHub,
    inquiry: &mut Inquiry,
) -> Option<String> {
    match what {
        What::Figure { figure, written, slack } => {
            let runs = runs?;
            let is_count = matches!(figure.unit, Unit::Tests | Unit::Passes | Unit::Failures);
            let is_backed = runs.figures.iter().any(|seen| figure.is_backed_by(seen, *slack));
            (!is_backed).then(|| match is_count {
                true => runs.last_word(Kind::Test),
                false => format!("No recorded run of this code shows {written}."),
            })
        }
        What::Success(kind) => {
            let has_passed = runs?.latest(*kind).is_some_and(|it| it.outcome == Outcome::Passed);
            (!has_passed).then(|| runs.map(|it| it.last_word(*kind)))?
        }
        What::NoImage => Some("No image is embedded.".into()),
        What::Untracked => Some("Work is put off, and the sentence names no issue for it.".into()),
        What::NoteOn(issue) => {
            let read = github.issue(issue.repository.as_deref(), issue.number, "comments");
            let read = inquiry.read(format!("issue {} on GitHub", issue.show()), read)?;
            read.comments.is_empty().then(|| format!("{} has no comment.", issue.show()))
        }
    }
}
