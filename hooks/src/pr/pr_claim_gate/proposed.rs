//! What has been run on the code that a pull request proposes.

use tenter::ledger::{Content, Ledger, Outcome, Record};
use tenter::prelude::*;
use tenter::runs::Kind;
use tenter::shell::is_among;
use tenter::text;

use crate::evidence::unrecorded;
use crate::pr::claims::What;
use crate::pr::claims::figures::{self, Figure, Unit};
use crate::pr::reader::PrCall;

/// The runs of the proposed code, newest first, and the figures that they gave.
pub struct Runs {
    records: Vec<Record>,
    pub figures: Vec<Figure>,
}

impl Runs {
    pub fn of(ctx: &Context, pr: &PrCall, head: &str) -> Result<Self> {
        let repo = pr.repo()?;
        let content = if pr.follows_commit() {
            Content::of_work_tree(repo)
        } else {
            Content::of_commit(repo, head)
        };
        let mut records = Ledger::of(ctx, repo)?.current(content?);
        if repo.commit("HEAD").as_deref() == Some(head) {
            let past = unrecorded::runs(ctx, repo)?.into_iter().rev();
            records.extend(past.filter(|it| it.is_current).map(|it| it.record));
            records.sort_by_key(|record| std::cmp::Reverse(record.time));
        }
        let mut latest: Vec<&Record> = Vec::new();
        for record in &records {
            if latest.iter().all(|it| (&it.dir, &it.command) != (&record.dir, &record.command)) {
                latest.push(record);
            }
        }
        // A project with several suites may give their sum.
        let sum = latest.iter().map(|it| it.counts.passed as f64).sum();
        let mut figures = figures::of_records(&records);
        figures.extend((sum > 0.0).then(|| Figure::count(Unit::Passes, sum)));
        Ok(Self { records, figures })
    }

    /// What is compiled to be tested or built has been built and type-checked.
    pub fn latest(&self, kind: Kind) -> Option<&Record> {
        let implies = |record: &&Record| {
            let is_compiled = is_among(
                "cargo go tsc dotnet",
                record.command.split(' ').next().unwrap_or_default(),
            );
            matches!(kind, Kind::Build | Kind::Types)
                && is_compiled
                && record.outcome == Outcome::Passed
        };
        self.records.iter().find(|it| it.kind == kind || implies(it))
    }

    /// A few tests that pass do not make "all tests pass" true after a wider run has failed.
    pub fn contradiction(&self, what: &What, quote: &str) -> Option<String> {
        const EVERY_TEST: &[&str] =
            &["all [the] [existing] tests", "full|whole|entire [test] suite"];
        if !matches!(what, What::Success(Kind::Test))
            || !tenter::prose::Prose::of(quote).has(EVERY_TEST)
        {
            return None;
        }
        let at = self
            .records
            .iter()
            .position(|it| it.outcome == Outcome::Failed && it.counts.failed > 0)?;
        let (later, red) = (&self.records[..at], &self.records[at]);
        let redeems = |run: &Record| {
            let is_as_wide = !(1..red.counts.passed.saturating_add(red.counts.failed))
                .contains(&run.counts.total());
            run.kind == Kind::Test
                && run.outcome == Outcome::Passed
                && (is_as_wide || run.command == red.command)
        };
        let command = text::excerpt(&red.command, 80);
        (!later.iter().any(redeems))
            .then(|| format!("Only fewer tests have passed since `{command}`: {}.", red.result()))
    }

    pub fn last_word(&self, kind: Kind) -> String {
        match self.latest(kind) {
            Some(run) => format!(
                "The last {} run of this code, `{}`: {}.",
                kind.name(),
                text::excerpt(&run.command, 80),
                run.result()
            ),
            None => format!("No {} run of this code is recorded.", kind.name()),
        }
    }
}
