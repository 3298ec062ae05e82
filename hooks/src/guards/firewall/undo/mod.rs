//! Copies of what a command is about to lose, and the way back.

mod entry;
mod restore;
mod store;
mod survey;

pub use entry::{Entry, Item};
pub use restore::{Restored, has_run, is_in_place, restore};
pub use store::{Kept, Store};
use tenter::prelude::*;

use super::Settings;
use super::inspect::Report;

/// Keeps what git could not give back, if the line puts any at risk.
pub fn keep(ctx: &Context, report: &Report, command: &str) -> Kept {
    let at_risk: Vec<_> = report.at_risk().collect();
    if at_risk.is_empty() {
        return Kept { id: None, left_out: None };
    }
    let entry = Entry { was_asked: !report.stops().is_empty(), ..Entry::new(&ctx.dirs, command) };
    let store = Store::new(&ctx.dirs, &ctx.settings::<Settings>());
    let kept = store.and_then(|store| store.save(entry, &at_risk, &report.touched));
    kept.unwrap_or_else(|error| Kept { id: None, left_out: Some(error) })
}
