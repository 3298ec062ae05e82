//! What a replay has found: counts, and the newest few examples.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, Hash};

use jiff::Timestamp;
use serde::Serialize;
use tenter::secrets::Finding;
use tenter::text;
use tenter::verdict::{Level, Verdict};

#[derive(Default)]
pub struct Findings {
    pub transcripts: usize,
    pub prompts: usize,
    pub calls: usize,
    pub stops: BTreeMap<StopKind, Tally>,
    /// By kind.
    pub secrets: BTreeMap<String, Tally>,
    most_examples: usize,
    seen: HashSet<u64>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct StopKind {
    pub hook: &'static str,
    pub rule: Option<String>,
    pub level: Level,
    /// It depends on state that is gone.
    pub is_unsure: bool,
}

#[derive(Default)]
pub struct Tally {
    pub count: usize,
    /// A hash of each secret.
    pub values: HashSet<u64>,
    /// The newest first, and each place once.
    pub examples: Vec<Example>,
}

/// All its text is fit to show.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Example {
    pub time: Option<Timestamp>,
    /// The call, its output, or a prompt.
    pub place: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
    pub cwd: String,
    pub transcript: String,
}

impl Findings {
    pub fn new(most_examples: usize) -> Self {
        Self { most_examples, ..Self::default() }
    }

    pub fn first_sight(&mut self, what: impl Hash) -> bool {
        self.seen.insert(self.seen.hasher().hash_one(what))
    }

    pub fn add_stop(
        &mut self,
        hook: &'static str,
        verdict: &Verdict,
        level: Level,
        example: Example,
    ) {
        let rule = verdict.rule.as_deref().map(|rule| text::excerpt(rule, 100));
        let kind = StopKind { hook, rule, level, is_unsure: verdict.is_unsure };
        self.stops.entry(kind).or_default().add(&example, self.most_examples);
    }

    pub fn add_secrets(&mut self, text: &str, found: Vec<Finding>, example: &Example) {
        for Finding { kind, span } in found {
            let tally = self.secrets.entry(kind.into()).or_default();
            tally.values.insert(self.seen.hasher().hash_one(&text.as_bytes()[span]));
            tally.add(example, self.most_examples);
        }
    }
}

impl Tally {
    /// The result does not depend on the order in which the threads come.
    fn add(&mut self, example: &Example, most: usize) {
        self.count += 1;
        let is_same = |it: &Example| (&it.place, &it.cwd) == (&example.place, &example.cwd);
        if self.examples.iter().any(|it| is_same(it) && it >= example) {
            return;
        }
        self.examples.retain(|it| !is_same(it));
        self.examples.insert(self.examples.partition_point(|it| it > example), example.clone());
        self.examples.truncate(most);
    }
}
