//! Sends the model back to work at the end of a turn, but not for ever.
//!
//! ```ignore
//! let Some(gate) = StopGate::once(ctx, &HOOK) else { return Ok(Verdict::PASS) };
//! if all_is_well { Ok(Verdict::PASS) } else { gate.block("Push, or say why not.") }
//! ```

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::hook::Hook;
use crate::transcript::{Item, Row};
use crate::verdict::Verdict;
use crate::{session_state, text};

/// How often all the gates together may continue one typed prompt.
const BUDGET: u32 = 3;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Blocks {
    /// One name for each block since the last Stop that no hook had continued.
    in_a_row: Vec<String>,
    /// The offset of the typed prompt that the budget is for, and the turn last seen.
    prompt: Option<u64>,
    turn: Option<String>,
    spent: u32,
    /// The Stop that was last paid for, and the gates that have blocked it.
    stop: String,
    sharers: Vec<String>,
}
session_state!(Blocks in "stop-gates", version 1);

pub struct StopGate<'a> {
    ctx: &'a Context,
    hook: &'static str,
    is_on_budget: bool,
    /// How many times in a row it has blocked.
    pub blocks: u32,
    cap: u32,
}

impl<'a> StopGate<'a> {
    /// A gate that passes once any hook has continued the turn. `None` when it must pass, which it
    /// also must while background tasks are running.
    pub fn once(ctx: &'a Context, hook: &Hook) -> Option<Self> {
        let is_open = !ctx.event.is_continued() && !ctx.event.has_background_tasks();
        is_open.then_some(Self { ctx, hook: hook.name, is_on_budget: true, blocks: 0, cap: 1 })
    }

    /// A gate that may block `cap` times in a row. Call this on every Stop, since one that was not
    /// continued restarts the count. `None` while background tasks are running.
    pub fn up_to(ctx: &'a Context, hook: &Hook, cap: u32) -> Result<Option<Self>> {
        let known = ctx.session().read::<Blocks>()?.in_a_row;
        let mut blocks = known.iter().filter(|name| *name == hook.name).count() as u32;
        if blocks > 0 && !ctx.event.is_continued() {
            ctx.session()
                .update(|all: &mut Blocks| all.in_a_row.retain(|name| name != hook.name))?;
            blocks = 0;
        }
        let gate = Self { ctx, hook: hook.name, is_on_budget: true, blocks, cap };
        Ok((!ctx.event.has_background_tasks()).then_some(gate))
    }

    /// For the one hook whose purpose is to keep a turn going.
    pub fn off_budget(self) -> Self {
        Self { is_on_budget: false, ..self }
    }

    pub fn is_at_cap(&self) -> bool {
        self.blocks >= self.cap
    }

    /// A block, or a pass if the gate is at its cap, the budget is spent or nothing can be counted.
    pub fn block(self, reason: impl Into<String>) -> Result<Verdict> {
        if self.is_at_cap() {
            return Ok(Verdict::PASS);
        }
        self.ctx.session().update(|all: &mut Blocks| {
            if self.is_on_budget && !self.pay(all) {
                return Verdict::PASS;
            }
            if self.blocks == 0 {
                all.in_a_row.retain(|name| name != self.hook);
            }
            all.in_a_row.push(self.hook.into());
            Verdict::block(reason)
        })
    }

    /// Gates that block the same Stop continue the turn once, and so pay once.
    fn pay(&self, all: &mut Blocks) -> bool {
        let (event, hook) = (&self.ctx.event, self.hook.to_owned());
        let stop = text::digest(format!(
            "{:?}",
            (event.turn_id(), event.is_continued(), event.closing_message())
        ));
        let is_shared = all.stop == stop && !all.sharers.contains(&hook);
        if self.is_new_prompt(all, is_shared) {
            all.spent = 0;
        } else if is_shared {
            all.sharers.push(hook);
            return true;
        }
        if all.spent >= BUDGET {
            return false;
        }
        (all.spent, all.stop, all.sharers) = (all.spent + 1, stop, vec![hook]);
        true
    }

    /// A finished background task begins a turn that looks new, but nobody has typed anything.
    fn is_new_prompt(&self, all: &mut Blocks, is_shared: bool) -> bool {
        let (event, transcript) = (&self.ctx.event, self.ctx.transcript());
        let mut is_notified = false;
        let mut rows = transcript.iter().flat_map(|it| it.talk_back_to(all.prompt.unwrap_or(0)));
        let is_prompt = |row: &Row| {
            is_notified |= matches!(row.item, Item::Notification);
            row.is_prompt()
        };
        let prompt = rows.find(is_prompt).map(|row| row.offset);
        drop(rows);
        let is_new = match (prompt, event.turn_id()) {
            (Some(_), _) if prompt != all.prompt => true,
            (None, None) => !event.is_continued() && !is_shared,
            (_, turn) => turn != all.turn.as_deref() && !is_notified,
        };
        (all.prompt, all.turn) = (prompt, event.turn_id().map(Into::into));
        is_new
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use serde_json::{Value, json};
    use tempfile::{NamedTempFile, TempDir};

    use super::*;
    use crate::protocol::Event;

    const A: Hook = Hook { name: "a", ..Hook::DEFAULTS };
    const B: Hook = Hook { name: "b", ..Hook::DEFAULTS };

    struct Turns(TempDir, NamedTempFile);

    impl Turns {
        fn new() -> Self {
            Self(TempDir::new().unwrap(), NamedTempFile::new().unwrap())
        }

        fn say(&self, text: &str) {
            writeln!(&self.1, "{}", json!({"type": "user", "message": {"content": text}})).unwrap();
        }

        fn stop(&self, mut fields: Value) -> Context {
            fields["hook_event_name"] = "Stop".into();
            // Unique, in case the environment names a state folder.
            fields["session_id"] = json!(self.0.path());
            fields["transcript_path"] = json!(self.1.path());
            let mut ctx = Context::new(Event::read(fields.to_string().as_bytes()).unwrap());
            ctx.dirs.home = Some(self.0.path().into());
            ctx
        }
    }

    fn blocks(gate: Option<StopGate>) -> bool {
        gate.is_some_and(|gate| gate.block("Go on.").unwrap().stop.is_some())
    }

    #[test]
    fn a_typed_prompt_is_continued_three_times_however_many_gates_block() {
        let turns = Turns::new();
        let both = |turn: u32| {
            let ctx = turns.stop(json!({"prompt_id": turn.to_string()}));
            [&A, &B].map(|hook| blocks(StopGate::once(&ctx, hook)))
        };
        turns.say("Do it.");
        for turn in 0..5 {
            assert_eq!(both(turn), [turn < 3; 2]);
            turns.say("<task-notification>");
        }
        let ctx = turns.stop(json!({"prompt_id": "4"}));
        assert!(blocks(StopGate::up_to(&ctx, &A, 9).unwrap().map(StopGate::off_budget)));
        turns.say("And this.");
        assert_eq!(both(5), [true; 2]);
    }

    #[test]
    fn a_counting_gate_stops_at_its_cap_and_starts_again_with_the_next_turn() {
        let turns = Turns::new();
        let counted = |is_continued: bool| {
            let ctx = turns.stop(json!({"stop_hook_active": is_continued}));
            blocks(StopGate::up_to(&ctx, &A, 2).unwrap())
        };
        assert_eq!([false, true, true, false, true].map(counted), [true, true, false, true, true]);
    }

    #[test]
    fn no_gate_blocks_while_tasks_run_and_a_plain_one_never_twice() {
        let turns = Turns::new();
        let busy = turns.stop(json!({"background_tasks": [{}]}));
        assert!(
            !blocks(StopGate::once(&busy, &A)) && !blocks(StopGate::up_to(&busy, &A, 2).unwrap())
        );
        assert!(!blocks(StopGate::once(&turns.stop(json!({"stop_hook_active": true})), &A)));
    }
}
