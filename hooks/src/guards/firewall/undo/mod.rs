//! Copies of what a command is about to lose, and the way back.

mod entry;
mod restore;
mod store;

use anyhow::Result;
pub use entry::{Entry, Item};
pub use restore::{Restored, is_in_place, restore};
pub use store::Store;
use tenter::prelude::*;

use super::Settings;
use super::inspect::Report;

/// Keeps what git could not give back, if the line puts any at risk. Returns the entry's id.
pub fn keep(ctx: &Context, report: &Report, command: &str) -> Result<Option<String>> {
    let at_risk: Vec<_> = report.at_risk().collect();
    if at_risk.is_empty() {
        return Ok(None);
    }
    let store = Store::new(&ctx.dirs, &ctx.settings::<Settings>())?;
    store.save(Entry::new(&ctx.dirs, command), &at_risk, &report.touched)
}
