//! The lifecycle family, `leg-scope`, and the mechanisms under them.

mod client;
mod daydream;
mod delivery;
mod goal_pin;
mod open_question;
mod opening;
mod push_sweep;
mod saving;
mod sessions;
mod start_check;
mod state;
mod vault_recall;

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use tenter_testkit::{Answer, Program, Sandbox, binary, together};

use crate::secret_scanner::token;

const SETTINGS: &str = "~/.claude/tenter.toml";
const HANDOFFS: &str = "~/.local/state/tenter/handoffs";

fn state_file(session: &str, name: &str) -> String {
    format!("~/.local/state/tenter/sessions/{session}/{name}.jsonl")
}

/// Moves a moment in a session's state into the past.
fn backdate(sandbox: &Sandbox, session: &str, name: &str, pointer: &str, minutes: i64) {
    let file = state_file(session, name);
    let mut state = sandbox.stored(&file);
    let then = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes);
    *state.pointer_mut(pointer).unwrap() = json!(then.to_string());
    sandbox.write(file, state.to_string());
}

fn age_file(path: &Path, days: u64) {
    let then = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
    File::open(path).unwrap().set_modified(then).unwrap();
}

fn note(answer: &Answer) -> String {
    assert_eq!((answer.code, &*answer.stderr), (0, ""));
    answer.json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().into()
}

fn statusline(sandbox: &Sandbox) -> Program<'_> {
    sandbox.program(binary("tenter")).args(["statusline"])
}

fn status(sandbox: &Sandbox) -> String {
    statusline(sandbox).stdin(r#"{"session_id":"session-1"}"#).stdout
}
