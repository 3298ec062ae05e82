//! The built-in rules. A new one is a row in the file of its group, with its own examples.

mod cloud;
mod containers;
mod databases;
mod files;
mod git;
mod guards;
mod hosting;
mod http;
mod migrations;
mod shell;
mod storage;
mod system;

pub use files::{VITAL, on_files};
pub use shell::{FOREIGN_TEXT, FORK_BOMB, TOO_LARGE, UNPARSED, runs_foreign_text};
use tenter::shell::is_among;

use super::rule::{Rule, Tool};

const TABLES: [&[Tool]; 11] = [
    git::TOOLS,
    files::TOOLS,
    system::TOOLS,
    databases::TOOLS,
    migrations::TOOLS,
    containers::TOOLS,
    cloud::TOOLS,
    storage::TOOLS,
    hosting::TOOLS,
    http::TOOLS,
    guards::TOOLS,
];

pub fn tools() -> impl Iterator<Item = &'static Tool> {
    TABLES.into_iter().flatten()
}

pub fn all() -> impl Iterator<Item = &'static Rule<'static>> {
    let general = [
        &files::DELETE,
        &files::OVERWRITE,
        &VITAL,
        &FORK_BOMB,
        &TOO_LARGE,
        &UNPARSED,
        &FOREIGN_TEXT,
    ];
    general.into_iter().chain(tools().flat_map(|tool| tool.rules))
}

/// Whether some rule is about a program.
pub fn is_dangerous(program: &str) -> bool {
    is_among("rm rimraf shred dd truncate find", program)
        || tools().any(|tool| tool.is_named(program))
}
