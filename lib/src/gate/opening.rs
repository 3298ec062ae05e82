//! Has the model say, before its first edit, what a session is for.
//!
//! A session opens with a new request or as a continuation. That is decided once, under one lock,
//! so of the gates for the two only one ever arms.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{EditGate, InText, gated_file};
use crate::context::Context;
use crate::hook::{Hook, Tools, Trigger};
use crate::marker::{self, Label};
use crate::prose::{self, Prompt, Prose};
use crate::protocol::EventKind::*;
use crate::shell::is_among;
use crate::transcript::{Item, Row};
use crate::verdict::Verdict;
use crate::{files, session_state, settings};

settings! {
    pub struct LegScope in "leg-scope" {
        /// How many edits are held back before the gate gives way.
        #[project(Sets)]
        max_blocks: u32 = 1,
        /// Further phrases by which a first prompt refers back to earlier work.
        #[project(Adds)]
        phrases: Vec<String> = Vec::new(),
    }
}

#[rustfmt::skip]
const REFERS_BACK: &[&str] = &[
    "where we|i|you * left|leave * off", "where we|i|you left it|things|this", "where things * left",
    "where we|i|you stopped", "where * session|agent|handoff left|stopped|ended", "where were we",
    "pick|picking * up|back where we|i|you|things", "pick|picking * up from * last|yesterday|before|earlier|there",
    "resume|resuming|continue|continuing|start|starting|carry|pick|picking * from|with|using * handoff|handover",
    "read|load|follow|see|per|resume|continue * handoff|handover and|then|first|notes|file|doc",
    "resume|resuming|continue|continuing|finish|finishing * last|previous|earlier|prior|yesterdays session|sessions|work",
    "resume|resuming|continue|continuing|carry|pick|picking * from * last|previous|earlier|prior session|time|conversation|chat|night|week",
    "resume|resuming|continue|continuing|carry|pick|picking * from yesterday|earlier|before",
    "resume|resuming|continue|continuing|finish * we|i|you were|was doing|working",
    "resume|resuming|continue|continuing|finish * we|i|you started|began",
    "read|load|follow|from|resume|continue * handoff.md|session_notes.md",
];

const SMALL_TALK: &str = "hi hello hey hiya good morning afternoon evening there claude how are you doing is it \
    going today hope well all thanks thank im i am back ready to work start get started lets ok okay again whats up a have";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Opening {
    Request,
    Continuation,
    /// Work began before either could be told.
    Underway,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct State {
    has_handoff: bool,
    opening: Option<Opening>,
    /// The start of the opening prompt, and the end of the transcript when it came.
    request: String,
    offset: u64,
    /// The hooks that have asked, and the answer.
    armed: BTreeSet<String>,
    answer: Option<String>,
}
session_state!(State in "opening", version 1);

/// Makes the session a continuation, whatever its first prompt says.
pub fn received_handoff(ctx: &Context) -> Result<()> {
    ctx.session().update(|state: &mut State| state.has_handoff = true)
}

pub struct OpeningGate {
    pub hook: &'static Hook,
    pub arms_on: Opening,
    /// The marker that answers it.
    pub label: Label,
    pub max_blocks: u32,
    pub note: &'static str,
    /// Words the block, given the start of the opening prompt.
    pub reason: fn(request: &str) -> String,
}

impl OpeningGate {
    pub const WIRING: &[Trigger] = &[
        UserPromptSubmit.always().with(&["--arm"]),
        PostToolUse.of("Bash").with(&["--record"]),
        PostToolUseFailure.of("Bash").with(&["--record"]),
        PreToolUse.of(Tools::EDITORS).with(&["--gate"]),
    ];

    pub fn run(&self, ctx: &Context) -> Result<Verdict> {
        match ctx.event.kind().filter(|_| ctx.has_audience()) {
            Some(UserPromptSubmit) => self.arm(ctx),
            Some(PreToolUse) => self.gate(ctx),
            Some(_) => self.record(ctx),
            None => Ok(Verdict::PASS),
        }
    }

    fn arm(&self, ctx: &Context) -> Result<Verdict> {
        let Some(prompt) = ctx.typed_prompt() else { return Ok(Verdict::PASS) };
        let is_due = |state: &State| {
            state.opening.is_none_or(|it| it == self.arms_on)
                && !state.armed.contains(self.hook.name)
        };
        if !is_due(&ctx.session().read()?) {
            return Ok(Verdict::PASS);
        }
        ctx.session().update(|state: &mut State| {
            let request = prompt.excerpt(160);
            if state.opening.is_none() {
                let Some(opening) = opening(ctx, &prompt, state.has_handoff) else {
                    return Verdict::PASS;
                };
                (state.opening, state.request) = (Some(opening), request.clone());
                state.offset = ctx.transcript().map_or(0, |it| it.end());
            }
            // A hook that was switched on later has missed its moment.
            if !is_due(state) || state.request != request {
                return Verdict::PASS;
            }
            state.armed.insert(self.hook.name.into());
            Verdict::note(self.note)
        })
    }

    fn record(&self, ctx: &Context) -> Result<Verdict> {
        let mut markers = ctx.markers().into_iter();
        if let Some(marker) = markers.rfind(|it| it.label == self.label && is_answer(&it.text)) {
            ctx.session().update(|state: &mut State| {
                if state.opening == Some(self.arms_on) {
                    state.answer = Some(marker.text);
                }
            })?;
        }
        Ok(Verdict::PASS)
    }

    fn gate(&self, ctx: &Context) -> Result<Verdict> {
        if !ctx.event.file().is_some_and(|file| is_source(ctx, file)) {
            return Ok(Verdict::PASS);
        }
        let state: State = ctx.session().read()?;
        let is_waiting = state.armed.contains(self.hook.name) && state.answer.is_none();
        let file = (is_waiting || state.opening.is_none()).then(|| gated_file(ctx)).flatten();
        let Some(file) = file else { return Ok(Verdict::PASS) };
        let find = |text: &str| {
            prose::labelled(text, self.label.word())
                .into_iter()
                .filter(|it| is_answer(it))
                .collect()
        };
        let in_text = Some(InText { find: &find, since: Some(state.offset) });
        let gate = EditGate { hook: self.hook, max_blocks: self.max_blocks, in_text };
        if is_waiting && gate.is_open(ctx, "session")
            || ctx.repo().is_some_and(|repo| repo.is_left_out(&file))
        {
            return Ok(Verdict::PASS);
        }
        if !is_waiting {
            ctx.session()
                .update(|it: &mut State| it.opening = it.opening.or(Some(Opening::Underway)))?;
        } else if gate.blocks(ctx, "session")? {
            return Ok(Verdict::block((self.reason)(&state.request)));
        }
        Ok(Verdict::PASS)
    }
}

fn is_answer(text: &str) -> bool {
    text.chars().count() >= 15
        && Prose::of(&text.replace('`', "")).words().len() >= 3
        && !marker::is_placeholder(text)
}

fn is_source(ctx: &Context, file: &Path) -> bool {
    let file = ctx.cwd().join(file);
    let within = |root: &Path| files::relative(&file, root);
    let relative = || within(&ctx.repo()?.root);
    files::is_source(files::name(&file).as_ref())
        && within(ctx.dirs.project()).or_else(relative).is_some_and(|it| files::is_source(&it))
}

/// `None` while the real request is still to come.
fn opening(ctx: &Context, prompt: &Prompt, has_handoff: bool) -> Option<Opening> {
    let opening = match () {
        () if has_handoff || refers_back(ctx, prompt) => Opening::Continuation,
        () if is_substantial(prompt) => Opening::Request,
        () => return None,
    };
    Some(if is_underway(ctx, prompt) { Opening::Underway } else { opening })
}

/// Whether the prompt asks to go on with the work of an earlier session.
pub fn refers_back(ctx: &Context, prompt: &Prompt) -> bool {
    prompt.prose().has(REFERS_BACK) || prompt.prose().has(&ctx.settings::<LegScope>().phrases)
}

fn is_substantial(prompt: &Prompt) -> bool {
    let words = prompt.prose().words();
    !prompt.is_command() && words.len() >= 5 && !words.iter().all(|it| is_among(SMALL_TALK, it))
}

/// A forked session, or one older than the hook, has a past that only its transcript knows.
fn is_underway(ctx: &Context, prompt: &Prompt) -> bool {
    let Some(transcript) = ctx.transcript() else { return false };
    let mut is_answered = false;
    transcript.newest_first().any(|Row { item, cwd, .. }| match item {
        Item::Prompt(earlier) => {
            is_substantial(&earlier) && is_answered && earlier.text() != prompt.text()
        }
        Item::Assistant(part) => {
            is_answered = true;
            part.calls.into_iter().any(|call| {
                let past = Context::new(call.into_event(cwd.as_deref()));
                past.writes().iter().any(|write| is_source(ctx, &write.path))
            })
        }
        Item::Compaction => true,
        _ => false,
    })
}
