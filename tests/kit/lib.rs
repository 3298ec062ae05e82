//! Runs the real binaries with a cleared environment in a throw-away home.
//!
//! Commands given to a hook are only payload text: the hook reads them and nothing runs them.

#![allow(clippy::unwrap_used, reason = "a test fails by panicking")]

mod answer;
mod client;
mod sandbox;
mod session;
mod tmux;

use std::path::{Path, PathBuf};

pub use answer::Answer;
pub use client::Client;
pub use sandbox::{Program, Sandbox};
pub use session::{ClientProcess, Transcript, wait_until};
pub use tmux::Tmux;

/// The root of the checkout.
pub fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// A binary of the workspace, from the same build as the running test.
pub fn binary(name: &str) -> PathBuf {
    let path = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join(name);
    assert!(path.exists(), "{name} is not built: run `cargo test` for the whole workspace");
    path
}

/// Says that a test cannot run here. In CI, where everything is installed, that is a failure.
pub fn skip(why: &str) {
    use std::io::Write;
    assert!(std::env::var_os("TENTER_TEST_ALL").is_none(), "{why}");
    // Written past the test harness, which hides what a passing test prints.
    let line = format!("skipped {}: {why}\n", std::thread::current().name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// A program on `PATH`. Without it, the test is reported as skipped.
pub fn tool(name: &str) -> Option<PathBuf> {
    which::which(name).inspect_err(|_| skip(&format!("{name} is not installed"))).ok()
}

/// Runs `count` copies of something at the same moment.
pub fn together<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (work, start) = (&work, &std::sync::Barrier::new(count));
    std::thread::scope(|scope| {
        let spawn = |index| {
            scope.spawn(move || {
                start.wait();
                work(index)
            })
        };
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
