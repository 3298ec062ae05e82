//! A process that only looks: it starts no program, finds no repository and changes no state.
//!
//! A hook that is replayed knows so from [`Context::is_replay`](crate::context::Context::is_replay).
//! This keeps the promise even for one that does not ask.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static IS_INERT: AtomicBool = AtomicBool::new(false);

/// Lasts for the rest of the process.
pub fn begin() {
    IS_INERT.store(true, Relaxed);
}

/// Fails once it has begun.
pub(crate) fn forbid() -> io::Result<()> {
    match IS_INERT.load(Relaxed) {
        true => Err(io::Error::other("a replay runs nothing and changes nothing")),
        false => Ok(()),
    }
}
