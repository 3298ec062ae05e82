//! Holds back an edit until the model has shown something, and gives way after a few blocks.
//!
//! The hook decides whether it is armed, which files it covers and what their keys are.
//!
//! ```ignore
//! let Some(file) = gated_file(ctx).filter(is_covered) else { return Ok(Verdict::PASS) };
//! let gate = EditGate { hook: &HOOK, max_blocks: 1, in_text: None };
//! Ok(if gate.blocks(ctx, "session")? { Verdict::block("Look first.") } else { Verdict::PASS })
//! ```

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::hook::Hook;
use crate::transcript::{Row, Transcript};
use crate::{dirs, session_state, text};

/// How long the transcript is given to catch up with the call.
const PATIENCE: Duration = Duration::from_millis(200);
/// A call that is about to run is among the newest rows, if it is there at all.
const RECENT_ROWS: usize = 200;
const MAX_OFFERS: usize = 50;

/// The file of an edit that a gate may hold back: not a subagent's, and in the project.
pub fn gated_file(ctx: &Context) -> Option<PathBuf> {
    let file = ctx.event.file().filter(|_| !ctx.event.in_subagent())?;
    let (file, project) = (dirs::resolve(&ctx.cwd().join(file)), dirs::resolve(ctx.dirs.project()));
    // A session that has moved to a worktree has taken its project along.
    let checkout = || {
        let is_linked = |dir: &PathBuf| dir.join(".git").is_file();
        ctx.cwd().ancestors().map(dirs::resolve).find(is_linked)
    };
    (file.starts_with(project) || checkout().is_some_and(|dir| file.starts_with(dir)))
        .then_some(file)
}

pub struct EditGate<'a> {
    pub hook: &'static Hook,
    /// Blocks for each key, after which that key passes for the rest of the session.
    pub max_blocks: u32,
    /// Evidence of any other kind is for the hook to check before it asks the gate.
    pub in_text: Option<InText<'a>>,
}

/// Evidence in the model's own text. Each piece clears one key.
pub struct InText<'a> {
    pub find: &'a dyn Fn(&str) -> Vec<String>,
    /// The transcript offset from which it counts. By default that is the last typed prompt, or
    /// the key's first block if that came earlier.
    pub since: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
struct Gates {
    gates: BTreeMap<String, Gate>,
}
session_state!(Gates in "edit-gates", version 1);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Gate {
    keys: BTreeMap<String, Key>,
    /// How far the transcript has been searched, and the last typed prompt up to there.
    searched: Option<u64>,
    prompt: u64,
    /// Digests of the evidence found, with their offsets, and of that which is spent.
    offers: Vec<(u64, String)>,
    used: Vec<String>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Key {
    is_open: bool,
    blocks: u32,
    /// The end of the transcript at the first block.
    since: Option<u64>,
    /// The call that was last blocked.
    call: Option<String>,
    /// It passed while the transcript lagged, so the evidence that turns up next is its own.
    is_owed: bool,
}

impl EditGate<'_> {
    pub fn blocks(&self, ctx: &Context, key: &str) -> Result<bool> {
        Ok(!self.blocked(ctx, &[key])?.is_empty())
    }

    /// Whether the key has been cleared or given up on. Asking spends nothing.
    pub fn is_open(&self, ctx: &Context, key: &str) -> bool {
        let Gates { gates } = ctx.session().peek();
        gates.get(self.hook.name).and_then(|gate| gate.keys.get(key)).is_some_and(|key| key.is_open)
    }

    /// Those of an edit's keys that block it. They share the one block.
    pub fn blocked<K: AsRef<str> + Clone>(&self, ctx: &Context, keys: &[K]) -> Result<Vec<K>> {
        let known = ctx.session().read::<Gates>()?.gates.remove(self.hook.name).unwrap_or_default();
        let known = |key: &K| known.keys.get(key.as_ref());
        let mut keys = keys.to_vec();
        keys.retain(|key| !known(key).is_some_and(|key| key.is_open));
        if keys.is_empty() || self.max_blocks == 0 {
            return Ok(Vec::new());
        }
        let needs_message = self.in_text.is_some() || keys.iter().any(|key| known(key).is_some());
        let (transcript, message) = if needs_message { await_message(ctx) } else { (None, None) };
        ctx.session().update(|all: &mut Gates| {
            let gate = all.gates.entry(self.hook.name.into()).or_default();
            if let (Some(in_text), Some(transcript)) = (&self.in_text, &transcript) {
                gate.search(transcript, in_text);
            }
            let (end, call) = (transcript.as_ref().map(Transcript::end), ctx.event.call_id());
            keys.retain(|key| self.judge(gate, key.as_ref(), message.as_deref(), end, call));
            keys
        })
    }

    /// `message` is the calls of this call's message, unless the transcript lags.
    fn judge(
        &self,
        gate: &mut Gate,
        name: &str,
        message: Option<&[String]>,
        end: Option<u64>,
        call: Option<&str>,
    ) -> bool {
        let mut key = gate.keys.remove(name).unwrap_or_default();
        let floor = self.in_text.as_ref().and_then(|it| it.since).unwrap_or(gate.prompt);
        key.is_open = key.is_open || gate.spend(floor.min(key.since.unwrap_or(floor)));
        let blocks = if key.is_open {
            false
        } else if message.zip(key.call.as_ref()).is_some_and(|(calls, last)| calls.contains(last)) {
            true
        } else if key.blocks > 0 && message.is_none() && self.in_text.is_some() {
            // It counts as an attempt, or every later edit would wait for the transcript too.
            key.is_open = key.blocks + u32::from(key.is_owed) >= self.max_blocks;
            key.is_owed = true;
            false
        } else if key.blocks >= self.max_blocks {
            key.is_open = true;
            false
        } else {
            key.blocks += 1;
            (key.since, key.call) = (key.since.or(end), call.map(Into::into));
            true
        };
        gate.keys.insert(name.into(), key);
        blocks
    }
}

impl Gate {
    /// Takes in the evidence written since the last search.
    fn search(&mut self, transcript: &Transcript, in_text: &InText) {
        let last_prompt = || transcript.last_prompt(0).map(|row| row.offset);
        let mut offset = self.searched.or(in_text.since).or_else(last_prompt).unwrap_or(0);
        for row in transcript.after(&mut offset).filter(|row| !row.is_sidechain) {
            let at = row.offset;
            if row.is_prompt() {
                self.prompt = at;
            }
            let found = row.into_part().map(|part| (in_text.find)(&part.text)).unwrap_or_default();
            self.offers.extend(found.iter().map(|evidence| (at, text::digest(evidence))));
            self.offers.drain(..self.offers.len().saturating_sub(MAX_OFFERS));
        }
        self.searched = Some(offset);

        let mut keys = std::mem::take(&mut self.keys);
        for key in keys.values_mut().filter(|key| key.is_owed) {
            if self.spend(key.since.unwrap_or(0).max(self.prompt)) {
                (key.is_open, key.is_owed) = (true, false);
            }
        }
        self.keys = keys;
    }

    /// Uses up the oldest evidence at or after `floor`.
    fn spend(&mut self, floor: u64) -> bool {
        let offer = self.offers.iter().find(|(at, it)| *at >= floor && !self.used.contains(it));
        offer.map(|(_, evidence)| self.used.push(evidence.clone())).is_some()
    }
}

/// The transcript, and the ids of the calls in this call's message if that has been written in time.
pub fn await_message(ctx: &Context) -> (Option<Transcript>, Option<Vec<String>>) {
    let Some(call) = ctx.event.call_id() else { return (ctx.transcript(), None) };
    let mut message = None;
    let transcript = ctx.transcript_once(PATIENCE, |it| {
        message = message_of(it, call);
        message.is_some()
    });
    (transcript, message)
}

fn message_of(transcript: &Transcript, call: &str) -> Option<Vec<String>> {
    let mut parts = transcript.newest_first().take(RECENT_ROWS).filter_map(Row::into_part);
    let own = parts.find(|part| part.calls.iter().any(|it| it.id == call))?;
    let id = own.message.clone();
    let earlier = parts.take_while(|part| !id.is_empty() && part.message == id);
    Some(std::iter::once(own).chain(earlier).flat_map(|part| part.calls).map(|it| it.id).collect())
}
