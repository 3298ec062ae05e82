//! The coins of all sessions, in one file.

use std::fs::File;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::dirs::Dirs;
use tenter::state::{self, Stored};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Takings {
    /// One for each output token.
    pub coins: u64,
    /// Cached or not.
    pub input_tokens: u64,
}

impl Takings {
    pub fn add(&mut self, other: Self) {
        self.coins = self.coins.saturating_add(other.coins);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bank {
    pub lifetime: Takings,
    pub last_turn: Takings,
    /// The project of the last turn.
    pub project: String,
    /// When a window was last opened. Its watcher may still be starting.
    pub(super) opened: Timestamp,
}

impl Stored for Bank {
    const VERSION: u32 = 1;
}

impl Bank {
    pub fn read(dirs: &Dirs) -> Result<Self> {
        Ok(state::read(&file(dirs)?)?.unwrap_or_default())
    }

    pub(super) fn update<R>(dirs: &Dirs, change: impl FnOnce(&mut Self) -> R) -> Result<R> {
        state::update(&file(dirs)?, change)
    }
}

fn file(dirs: &Dirs) -> Result<PathBuf> {
    Ok(dirs.state()?.join("coins.jsonl"))
}

/// The lock by which a watcher is known, if no watcher has it.
pub fn watcher_lock(dirs: &Dirs) -> Result<Option<File>> {
    state::try_lock(&dirs.state()?.join("coins-watcher"))
}
