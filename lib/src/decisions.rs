//! The decision log: one line for each time a hook had something to say.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::dirs::Dirs;
use crate::state::{self, Stored};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Decision {
    pub time: Timestamp,
    pub hook: String,
    pub verdict: Outcome,
    /// The verdict was logged and not acted on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub shadow: bool,
    /// What `tenter allow` takes, when a tool call was stopped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    pub reason: String,
    /// The command or file in question, shortened.
    pub subject: String,
    pub event: String,
    pub cwd: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// How long the hook took to decide.
    pub micros: u64,
    /// Characters added to the model's context.
    pub injected: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Block,
    Ask,
    /// A stop that `tenter allow` lifted.
    Allowed,
    /// A tool's output was replaced.
    Redact,
    Note,
    Notice,
    /// The hook could not decide.
    Error,
}

impl Stored for Decision {
    const VERSION: u32 = 1;
}

/// The log and its predecessor, the newer first.
pub fn files(dirs: &Dirs) -> Result<[PathBuf; 2]> {
    let current = dirs.state()?.join("decisions.jsonl");
    let previous = state::rotated(&current);
    Ok([current, previous])
}

pub fn record(dirs: &Dirs, decision: &Decision) -> Result<()> {
    let [current, _] = files(dirs)?;
    state::append_rotating(&current, decision)
}
