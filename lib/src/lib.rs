//! What tenter's hooks share, and the kit for writing your own.
//!
//! ```text
//! stdin -> Event -> Context -> the hook's function -> Verdict -> Reply
//! ```
//!
//! A hook is declared with [`hook!`] and becomes a program with [`main!`]. It never reads stdin,
//! prints or exits: the [`runner`] does that.

pub mod commit;
pub mod config;
pub mod context;
mod conversation;
pub mod dashes;
pub mod decisions;
pub mod dirs;
pub mod files;
pub mod gate;
pub mod git;
pub mod handoff;
pub mod help;
pub mod hook;
pub mod inert;
pub mod ledger;
pub mod mailbox;
pub mod manual;
pub mod marker;
pub mod model;
pub mod objections;
pub mod process;
pub mod prose;
pub mod protocol;
pub mod release;
pub mod review;
pub mod runner;
pub mod runs;
pub mod secrets;
pub mod session;
pub mod shell;
pub mod state;
pub mod text;
pub mod transcript;
pub mod usage;
pub mod verdict;
pub mod visual;
pub mod web;
pub mod wiring;
pub mod worker;
pub mod writes;

/// What nearly every hook needs.
pub mod prelude {
    pub use crate::config::{Project, Settings as _};
    pub use crate::context::Context;
    pub use crate::hook::{Hook, Role, Skill, Tools, Trigger};
    pub use crate::manual::Manual;
    pub use crate::protocol::EventKind::{self, *};
    pub use crate::verdict::Verdict;
    pub use crate::{hook, session_state, settings};
    pub use anyhow::{Context as _, Result};
}
