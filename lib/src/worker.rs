//! Work that goes on after a hook has answered: a detached copy of the hook's own program, which
//! runs its [`worker`](crate::hook::Hook::worker) on the same event.

use std::env;
use std::fs::File;
use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use anyhow::{Context as _, Result};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::context::Context;
use crate::process;
use crate::protocol::Event;

pub(crate) const FLAG: &str = "--worker";

/// Takes the job that [`spawn`] was given. Nobody reads its output; an error goes to the log.
pub type Worker = fn(&Context, job: Value) -> Result<()>;

/// Starts the hook's worker and returns at once. The job travels on stdin, not in the arguments.
///
/// A `lock` from [`state::try_lock`](crate::state::try_lock) passes to the worker without a gap, and
/// is free again when the worker ends or dies.
pub fn spawn(ctx: &Context, job: &impl Serialize, lock: Option<File>) -> Result<()> {
    // What comes before the hook's own arguments selects it: its name, or `tenter run NAME`.
    let mut words = env::args_os().take(env::args_os().len().saturating_sub(ctx.args.len()));
    let mut command = Command::new(env::current_exe()?);
    command.arg0(words.next().unwrap_or_default()).args(words).arg(FLAG);
    let input = serde_json::to_vec(&(ctx.event.payload(), job))?;
    // A lock belongs to the open file, and a standard stream is the way to hand one on.
    process::detach(&mut command, &input, lock.map_or(Stdio::null(), Stdio::from))
        .context("the background work could not be started")
}

/// The worker's side of [`spawn`].
pub(crate) fn receive(mut input: impl Read) -> Result<(Context, Value)> {
    let mut bytes = Vec::new();
    input.read_to_end(&mut bytes)?;
    let (payload, job): (Map<String, Value>, Value) = serde_json::from_slice(&bytes)?;
    let ctx = Context::new(Event::from(payload));
    // What a worker does is not the session's activity.
    ctx.is_registered.set(true);
    Ok((ctx, job))
}
