//! The person's ways past a hook: allowing one call, and snoozing the hook for a while.

use std::path::PathBuf;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::context::Context;
use crate::dirs::Dirs;
use crate::protocol::EventKind;
use crate::state::{self, Stored};
use crate::text;
use crate::verdict::Level;

/// How long an allowance waits for its call.
pub const ALLOWANCE_LASTS: SignedDuration = SignedDuration::from_hours(24);

#[derive(Default, Serialize, Deserialize)]
struct Allowance {
    until: Timestamp,
    spent_by: Option<String>,
}

impl Stored for Allowance {
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
struct Snooze {
    until: Timestamp,
}

impl Stored for Snooze {
    const VERSION: u32 = 1;
}

/// Names this exact call in this directory. Every hook arrives at the same id.
pub fn call_id(ctx: &Context) -> String {
    // A shell call is its command alone, because the model words its description anew on a retry.
    let call = match ctx.event.command() {
        Some(command) => format!("shell\0{command}"),
        None => {
            format!("{}\0{}", ctx.event.tool().unwrap_or_default(), condensed(ctx.event.input()))
        }
    };
    text::digest(format!("{}\0{call}", ctx.cwd().display()))[..10].to_owned()
}

/// With a digest for each string, since a whole file is far quicker to hash than to write as JSON.
fn condensed(value: &Value) -> Value {
    match value {
        Value::String(text) => text::digest(text).into(),
        Value::Array(items) => items.iter().map(condensed).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(key, it)| (key.clone(), condensed(it))).collect()
        }
        other => other.clone(),
    }
}

pub fn allow(dirs: &Dirs, id: &str) -> Result<()> {
    let allowance = Allowance { until: Timestamp::now() + ALLOWANCE_LASTS, spent_by: None };
    state::write(&file(dirs, "allowed", id)?, &allowance)
}

/// Takes an allowance back.
pub fn revoke(dirs: &Dirs, id: &str) -> Result<()> {
    state::write(&file(dirs, "allowed", id)?, &Allowance::default())
}

/// Whether an ask goes out as a question. Anywhere else it is a block.
pub(crate) fn can_ask(ctx: &Context) -> bool {
    ctx.event.kind() == Some(EventKind::PreToolUse) && ctx.session().is_attended()
}

/// Whether a stop is sure to keep the call from running: nobody will be asked, and nobody has allowed it.
pub fn is_refused(ctx: &Context, level: Level) -> bool {
    let is_asked = level == Level::Ask && can_ask(ctx);
    !is_asked && !file(&ctx.dirs, "allowed", &call_id(ctx)).is_ok_and(|path| path.exists())
}

/// Whether the call was allowed. The first tool call to ask spends the allowance, for all of its hooks.
pub(crate) fn spend_allowance(ctx: &Context, id: &str) -> bool {
    let Some(path) = file(&ctx.dirs, "allowed", id).ok().filter(|path| path.exists()) else {
        return false;
    };
    let spend = |allowance: &mut Allowance| {
        let is_ours =
            allowance.spent_by.is_none() || allowance.spent_by.as_deref() == ctx.event.call_id();
        allowance.spent_by.get_or_insert_with(|| ctx.event.call_id().unwrap_or_default().into());
        is_ours && Timestamp::now() < allowance.until
    };
    state::update(&path, spend).unwrap_or(false)
}

pub fn snooze(dirs: &Dirs, hook: &str, until: Timestamp) -> Result<()> {
    state::write(&file(dirs, "snoozed", hook)?, &Snooze { until })
}

pub fn snoozed_until(dirs: &Dirs, hook: &str) -> Option<Timestamp> {
    let Snooze { until } = state::read(&file(dirs, "snoozed", hook).ok()?).ok()??;
    (Timestamp::now() < until).then_some(until)
}

fn file(dirs: &Dirs, folder: &str, name: &str) -> Result<PathBuf> {
    Ok(dirs.state()?.join(folder).join(format!("{name}.jsonl")))
}

/// How a person starts the manager: by name if it is on `PATH`, else by its full path.
pub fn manager_command() -> String {
    manager().unwrap_or_else(|| "tenter".into())
}

/// The same, or `None` where it is not to be found.
pub fn manager() -> Option<String> {
    let path = if which::which("tenter").is_ok() { "tenter".into() } else { manager_path()? };
    Some(text::quote(&path.to_string_lossy()).into_owned())
}

/// The manager that was installed with this program, else the one on `PATH`.
pub fn manager_path() -> Option<std::path::PathBuf> {
    let beside_us = || {
        std::env::current_exe()
            .ok()
            .map(|exe| exe.with_file_name("tenter"))
            .filter(|path| path.exists())
    };
    beside_us().or_else(|| which::which("tenter").ok())
}
