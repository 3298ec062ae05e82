//! What a session has used, and the ruling on it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::release;
use tenter::transcript::Bookmarks;

use super::Settings;

const LONGEST_GAP: SignedDuration = SignedDuration::from_mins(5);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sentence {
    Paused,
    Killed,
}

impl fmt::Display for Sentence {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::Paused { "paused" } else { "killed" })
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ruling {
    pub sentence: Sentence,
    pub reason: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub ruling: Option<Ruling>,
    /// The hook has seen a call of this session.
    pub is_watched: bool,
    active_ms: u64,
    calls: u64,
    last_time: Option<Timestamp>,
    last_call: String,
    repeats: u64,
    tokens: u64,
    read: Bookmarks,
    /// The newest message in each transcript, and how many of its tokens have been counted.
    messages: BTreeMap<String, (String, u64)>,
    /// The units of the budgets that the model has been warned about.
    warned: BTreeSet<String>,
}
session_state!(Record in "referee", version 1);

pub struct Budget {
    pub unit: &'static str,
    /// This and `limit` are in parts of which `scale` make a unit.
    used: u64,
    limit: u64,
    scale: u64,
}

impl Budget {
    fn is_passed(&self) -> bool {
        self.limit > 0 && self.used > self.limit
    }

    fn is_near(&self) -> bool {
        self.limit > 0 && self.used >= self.limit - self.limit / 5
    }

    /// "24 of 30", or "24" where there is no limit.
    pub fn figures(&self) -> String {
        match (self.used / self.scale, self.limit / self.scale) {
            (used, 0) => used.to_string(),
            (used, limit) => format!("{used} of {limit}"),
        }
    }
}

impl Record {
    /// No ruling and nothing used, from this point of the transcript on.
    pub fn restarted(&self, ctx: &Context) -> Self {
        Self {
            read: ctx.transcript().map(Bookmarks::at_end).unwrap_or_default(),
            is_watched: self.is_watched,
            ..Self::default()
        }
    }

    pub fn budgets(&self, settings: &Settings) -> [Budget; 4] {
        let budget = |unit, used, limit: u64, scale| Budget {
            unit,
            used,
            limit: limit.saturating_mul(scale),
            scale,
        };
        [
            budget("active minutes", self.active_ms, settings.max_active_minutes, 60_000),
            budget("tool calls", self.calls, settings.max_tool_calls, 1),
            budget("output tokens", self.tokens, settings.max_output_tokens, 1),
            budget("identical calls in a row", self.repeats, settings.max_repeats, 1),
        ]
    }

    /// Pauses the session if this call passes a budget. Returns those that it brings near.
    pub(super) fn count_call(&mut self, ctx: &Context, settings: &Settings) -> Vec<String> {
        let (now, call) = (Timestamp::now(), release::call_id(ctx));
        let gap = self.last_time.replace(now).map(|then| now.duration_since(then));
        let worked = gap.filter(|gap| gap.is_positive() && *gap <= LONGEST_GAP);
        self.active_ms += worked.map_or(0, |gap| gap.as_millis() as u64);
        self.calls += 1;
        self.repeats = if call == self.last_call { self.repeats + 1 } else { 1 };
        self.last_call = call;
        if settings.max_output_tokens > 0 {
            self.count_tokens(ctx);
        }

        let budgets = self.budgets(settings);
        self.ruling = budgets.iter().find(|budget| budget.is_passed()).map(|budget| Ruling {
            sentence: Sentence::Paused,
            reason: format!(
                "it passed its budget of {} {}",
                budget.limit / budget.scale,
                budget.unit
            ),
        });
        let near = budgets.iter().filter(|it| it.is_near() && self.warned.insert(it.unit.into()));
        near.map(|budget| format!("{} {}", budget.figures(), budget.unit)).collect()
    }

    /// Each row of a message repeats its total so far.
    pub fn count_tokens(&mut self, ctx: &Context) {
        let Some(transcript) = ctx.transcript() else { return };
        self.read.read_on(transcript, "output_tokens", |file, row| {
            let Some(part) = row.into_part() else { return };
            let (message, counted) = self.messages.entry(file.into()).or_default();
            if *message != part.message || message.is_empty() {
                (*message, *counted) = (part.message, 0);
            }
            self.tokens = self.tokens.saturating_add(part.tokens.output.saturating_sub(*counted));
            *counted = part.tokens.output.max(*counted);
        });
    }
}
