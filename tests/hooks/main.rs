//! The hook binaries, run as the client runs them.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod hook_edit_smoke;
mod require_agent_model;
mod runner;
mod shell_hook;
