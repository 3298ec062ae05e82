use tenter::ledger::{self, Fingerprint, Ledger};
use tenter::prelude::*;
use tenter::runs;

use super::observe::{Observed, observe};

hook! {
    /// Records each test, build, type check and lint that the model runs.
    ///
    /// A record holds the command, its outcome, its counts, the tests that failed, the end of its
    /// output and a fingerprint of the code. Where a pipe or `|| true` hides the exit status, only
    /// the runner's own summary decides. `tenter evidence list` shows the records, and the pull
    /// request gates check claims against them. It never says anything.
    name: "evidence-recorder",
    on: &[PostToolUse.of("Bash"), PostToolUseFailure.of("Bash")],
    settings: &[ledger::Settings::TABLE, runs::Settings::TABLE],
    example: r#"{"tool_input":{"command":"pytest -q"},"tool_response":{"stdout":"3 passed in 0.01s"}}"#,
    run: record,
}

/// The mark of a session in which this hook has made a record.
pub const MARK: &str = "evidence-recorded";

fn record(ctx: &Context) -> Result<Verdict> {
    if !ctx.runs().iter().any(|run| run.kind.is_check()) {
        return Ok(Verdict::PASS);
    }
    let mut taken = None;
    for Observed { repo, mut record, is_tree_as_checked } in
        observe(ctx, ctx, &ctx.event.returned())
    {
        // A result that was typed by hand vouches for no code.
        if is_tree_as_checked && !ctx.event.is_by_hand() {
            taken.take_if(|(root, _)| *root != repo.root);
            let take = || (repo.root.clone(), Fingerprint::take(&repo).ok());
            record.fingerprint = taken.get_or_insert_with(take).1.clone();
        }
        Ledger::of(ctx, &repo)?.add(&record)?;
    }
    ctx.session().file_to_write(MARK).map(|mark| tenter::state::claim(&mark)).transpose()?;
    Ok(Verdict::PASS)
}
