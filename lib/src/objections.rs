//! Lets every hook that stops a call be heard.
//!
//! Hooks run side by side, and of their reasons the client keeps only that of the last to finish.
//! So each adds its own to those before it, and finishes after them. Nothing here can lift a stop.

use std::time::{Duration, Instant};

use rustix::process::{Pid, test_kill_process};
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::verdict::{Level, Stop};
use crate::{session, session_state, state};

/// How many stopped calls are remembered. Those of subagents overlap.
const KEPT: usize = 16;
/// How long the hook before is given to finish.
const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(5);

#[derive(Default, Serialize, Deserialize)]
struct Objections {
    calls: Vec<Objection>,
}
session_state!(Objections in "objections", version 1);

#[derive(Serialize, Deserialize)]
struct Objection {
    call: String,
    /// A digest of what the call does.
    input: String,
    /// A block hides an ask, so the two are gathered apart.
    is_block: bool,
    hooks: Vec<String>,
    reason: String,
    /// The process of the last of the hooks.
    pid: u32,
}

/// Puts the reasons of the other hooks that have stopped this call before that of `stop`.
pub(crate) fn gather(ctx: &Context, hook: &str, id: &str, stop: &mut Stop) -> Option<()> {
    let mut own = Objection {
        call: ctx.event.call_id()?.into(),
        input: id.into(),
        is_block: stop.level == Level::Block,
        hooks: vec![hook.into()],
        reason: stop.reason.clone(),
        pid: std::process::id(),
    };
    let file = ctx.session().file_to_write(&session::file_name::<Objections>())?;
    let before = state::update(&file, |Objections { calls }| {
        let is_same = |it: &Objection| {
            (&it.call, &it.input, it.is_block) == (&own.call, &own.input, own.is_block)
        };
        let earlier = calls.iter().position(is_same).map(|at| calls.remove(at));
        // A hook that is wired twice says the same twice, and a call that is fed again starts anew.
        let earlier = earlier.filter(|it| !it.hooks.iter().any(|name| name == hook));
        let before = earlier.map(|earlier| {
            own.reason = joined(&earlier.reason, &own.reason);
            own.hooks.extend(earlier.hooks);
            earlier.pid
        });
        stop.reason.clone_from(&own.reason);
        calls.push(own);
        calls.drain(..calls.len().saturating_sub(KEPT));
        before
    });
    await_end(before.ok()??)
}

/// A closing line that both have, such as the way past safety guards, is said once.
fn joined(earlier: &str, later: &str) -> String {
    let kept: Vec<_> = earlier.lines().filter(|it| Some(*it) != later.lines().last()).collect();
    format!("{}\n\n{later}", kept.join("\n"))
}

/// A process that has ended exists until the client has taken note of that.
fn await_end(pid: u32) -> Option<()> {
    let (pid, deadline) = (Pid::from_raw(pid.try_into().ok()?)?, Instant::now() + PATIENCE);
    while test_kill_process(pid).is_ok() && Instant::now() < deadline {
        std::thread::sleep(PAUSE);
    }
    std::thread::sleep(PAUSE);
    Some(())
}

/// Whether one of tenter's hooks has lately blocked the call of that id, which therefore never ran.
pub fn was_blocked(ctx: &Context, call: &str) -> bool {
    ctx.session().peek::<Objections>().calls.iter().any(|it| it.is_block && it.call == call)
}
