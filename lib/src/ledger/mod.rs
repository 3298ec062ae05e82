//! What was really run in a repository, with what outcome, and on what content.
//!
//! One append-only JSON Lines file serves all of a repository's worktrees. The runs' output lies beside it.

mod fingerprint;
mod tails;

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::iter;
use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use anyhow::Result;
pub use fingerprint::{Content, Fingerprint};
use jiff::{SignedDuration, Timestamp};
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use self::tails::{Span, Tails};
use crate::context::Context;
use crate::git::Repo;
use crate::runs::{Counts, Kind, Report};
use crate::state::{self, Stored};
use crate::transcript::Lines;
use crate::{settings, text};

settings! {
    pub struct Settings in "evidence-recorder" {
        /// How many of the last lines of output a record keeps.
        #[project(Sets)]
        tail_lines: usize = 40,
        /// Days after which a record is dropped.
        #[project(Sets)]
        keep_days: u16 = 30,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    Unknown,
}

impl Outcome {
    pub fn of(succeeded: Option<bool>) -> Self {
        succeeded.map_or(Self::Unknown, |it| if it { Self::Passed } else { Self::Failed })
    }

    pub fn name(self) -> &'static str {
        ["passed", "failed", "unknown"][self as usize]
    }
}

/// A search looks at a line's bytes before it parses them, so the fields keep their order.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Record {
    /// `None` if the content that was checked is not known.
    pub fingerprint: Option<Fingerprint>,
    pub time: Timestamp,
    pub session: Option<String>,
    /// Where it ran, from the top of its work tree.
    pub dir: PathBuf,
    pub command: String,
    pub kind: Kind,
    pub outcome: Outcome,
    pub millis: Option<u64>,
    /// The sum of `suites`.
    pub counts: Counts,
    pub suites: Vec<Counts>,
    pub failed: Vec<String>,
    /// It ran against a fault that `tenter mutate` had put in, after it had passed without.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_mutation: bool,
    pub tail: String,
    /// In the ledger's file, this stands in for the tail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tail_at: Option<Span>,
}

impl Stored for Record {
    const VERSION: u32 = 1;
}

const OPENING: &[u8] = br#"{"version":1,"fingerprint":"#;

impl Record {
    /// A run that has just ended, as yet without a fingerprint. Its output alone gives the outcome.
    pub fn new(ctx: &Context, kind: Kind, command: &str, dir: &Path, output: &str) -> Self {
        let report = Report::read(kind, output);
        Self {
            fingerprint: None,
            time: Timestamp::now(),
            session: ctx.event.session_id().map(|id| text::excerpt(id, 100)),
            dir: text::clean(&dir.to_string_lossy()).into(),
            command: text::excerpt(command, 1000),
            kind,
            outcome: Outcome::of(report.verdict()),
            millis: None,
            counts: report.suites.iter().copied().sum(),
            failed: report.failed.iter().map(|name| text::excerpt(name, 400)).collect(),
            suites: report.suites,
            is_mutation: false,
            tail: text::tail(output, ctx.settings::<Settings>().tail_lines.min(1000)),
            tail_at: None,
        }
    }

    /// "12 passed, 1 failed", or the outcome where nothing was counted.
    pub fn result(&self) -> String {
        let Counts { passed, failed, skipped } = self.counts;
        let counts = [(passed, "passed"), (failed, "failed"), (skipped, "skipped")];
        let counted = counts.iter().filter(|(number, _)| *number > 0);
        let mut parts: Vec<_> = counted.map(|(number, what)| format!("{number} {what}")).collect();
        if parts.is_empty() || self.outcome != Outcome::of(Some(failed == 0)) {
            parts.insert(0, self.outcome.name().into());
        }
        parts.join(", ")
    }
}

pub struct Ledger {
    pub path: PathBuf,
    tails: Tails,
    /// Older records no longer count.
    since: Timestamp,
}

impl Ledger {
    pub fn of(ctx: &Context, repo: &Repo) -> Result<Self> {
        let name = text::digest(repo.common_dir.as_os_str().as_encoded_bytes());
        let kept = SignedDuration::from_hours(24 * i64::from(ctx.settings::<Settings>().keep_days));
        let path = ctx.dirs.state()?.join("ledgers").join(name).with_extension("jsonl");
        Ok(Self {
            tails: Tails(path.with_extension("tails")),
            path,
            since: Timestamp::now() - kept,
        })
    }

    pub fn add(&self, record: &Record) -> Result<()> {
        let _lock = state::lock(&self.path)?;
        self.prune()?;
        let mut record = record.clone();
        if !record.tail.is_empty() {
            record.tail_at = Some(self.tails.add(record.time, std::mem::take(&mut record.tail))?);
        }
        state::append(&self.path, &record).map(drop)
    }

    /// Rewrites the file once a day at most. Lines of a later version are judged by their time too.
    fn prune(&self) -> Result<()> {
        #[derive(Deserialize)]
        struct Dated {
            time: Timestamp,
        }
        let time = |line: &[u8]| serde_json::from_slice::<Dated>(line).ok().map(|it| it.time);
        let lines = File::open(&self.path).map(|file| BufReader::new(file).split(b'\n'));
        let oldest = lines.into_iter().flatten().map_while(Result::ok).find_map(|line| time(&line));
        if oldest.is_none_or(|oldest| oldest >= self.since - SignedDuration::from_hours(24)) {
            return Ok(());
        }
        state::remove_older(
            &self.tails.0,
            Timestamp::now().duration_since(self.since).unsigned_abs(),
        );
        let all = fs::read(&self.path)?;
        let lines = all.split_inclusive(|&byte| byte == b'\n');
        let kept: Vec<_> = lines.filter(|line| time(line) >= Some(self.since)).collect();
        state::write_bytes(&self.path, &kept.concat())
    }

    /// The runs, without those against a deliberate fault.
    pub fn newest_first(&self) -> impl Iterator<Item = Record> {
        self.search(|_| true).filter(|record| !record.is_mutation)
    }

    /// The records that were made on this content, newest first.
    pub fn current(&self, mut content: Content) -> Vec<Record> {
        // Runs of the same content nearly always follow one another.
        let (mut last, mut was_current) = (Vec::new(), false);
        let finder = Finder::new(r#"},"time":""#);
        let is_current = |line: &[u8]| {
            let Some(json) = finder.find(line).and_then(|end| line.get(OPENING.len()..=end)) else {
                return false;
            };
            if json != last {
                json.clone_into(&mut last);
                was_current = !content.rules_out(json)
                    && serde_json::from_slice(json).is_ok_and(|it| content.matches(&it));
            }
            was_current
        };
        self.search(is_current).take(MAX_CURRENT).collect()
    }

    /// The runs in which a failed test has one of these texts in its name, and perhaps a few more.
    /// They come without their output.
    pub fn failures(&self, texts: &[&str]) -> Result<Vec<Record>> {
        let escaped = texts.iter().map(|text| serde_json::Value::from(*text).to_string());
        let texts = AhoCorasick::new(escaped.map(|it| it[1..it.len() - 1].to_owned()))?;
        let (list, mut seen) = (Finder::new(r#""failed":[""#), HashMap::<Vec<u8>, u8>::new());
        let tail = Finder::new(r#","tail":"#);
        let is_wanted = |line: &[u8]| {
            let names = list.find(line).and_then(|at| line.get(at..at + tail.find(&line[at..])?));
            let names = names.filter(|it| texts.is_match(it));
            // The first failure has every later run after it, but the latest few will do.
            names.is_some_and(|names| {
                let times = seen.entry(names.into()).or_default();
                *times = times.saturating_add(1);
                *times <= MAX_REPEATS
            })
        };
        Ok(self.scan(is_wanted).collect())
    }

    /// The latest pass of each test command, newest first.
    pub fn passes(&self) -> impl Iterator<Item = Record> {
        let (start, end) =
            (Finder::new(r#","dir":"#), Finder::new(r#","kind":"test","outcome":"passed""#));
        let mut seen = HashSet::<Vec<u8>>::new();
        self.search(move |line| {
            let command =
                start.find(line).zip(end.find(line)).and_then(|(from, to)| line.get(from..to));
            command.is_some_and(|it| !seen.contains(it) && seen.insert(it.into()))
        })
    }

    /// The records whose line passes a quick test. Torn lines are skipped.
    pub fn search(&self, is_wanted: impl FnMut(&[u8]) -> bool) -> impl Iterator<Item = Record> {
        self.scan(is_wanted).map(|mut record| {
            if let Some(span) = record.tail_at.take() {
                record.tail = self.tails.read(record.time, span).unwrap_or_default();
            }
            record
        })
    }

    fn scan(&self, mut is_wanted: impl FnMut(&[u8]) -> bool) -> impl Iterator<Item = Record> {
        let file = File::open(&self.path).ok();
        let mut end = file.as_ref().and_then(|it| it.metadata().ok()).map_or(0, |it| it.len());
        let mut lines = file.map(Lines::new);
        let records = iter::from_fn(move || {
            let lines = lines.as_mut().filter(|_| end > 0)?;
            let start = lines.line_start(0, end)?;
            let line = lines.line(start, end).filter(|line| {
                line.starts_with(OPENING) && line.ends_with(b"}") && is_wanted(line)
            });
            end = start.saturating_sub(1);
            Some(line.and_then(|line| serde_json::from_slice::<Record>(line).ok()))
        });
        records.flatten().take_while(|record| record.time >= self.since)
    }
}

/// More runs than this on the same content say nothing new.
const MAX_CURRENT: usize = 100;
const MAX_REPEATS: u8 = 100;
