//! The hook binaries, run as the client runs them.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod abuse;
mod branch_guard;
mod checks;
mod commit_guards;
mod evidence;
mod explainer_gate;
mod firewall;
mod hook_edit_smoke;
mod late_transcript;
mod lifecycle;
mod no_new_dep;
mod notify;
mod nudges;
mod paste_guard;
mod plan_gate;
mod pr;
mod prose_guard;
mod protect_paths;
mod push_gate;
mod require_agent_model;
mod research_only_guard;
mod reviews;
mod run_referee_guard;
mod runner;
mod secret_scanner;
mod session_guards_in_client;
mod shell_hook;
mod test_gate;
mod together;
mod worktree_gate;
