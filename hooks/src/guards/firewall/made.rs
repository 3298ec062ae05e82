//! The folders that a session's own calls have made. Deleting one again is ordinary.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tenter::dirs;
use tenter::prelude::*;
use tenter::shell::Line;

use super::loss::history;

const MOST: usize = 200;

#[derive(Default, Serialize, Deserialize)]
struct Made {
    folders: Vec<PathBuf>,
}

session_state!(Made in "firewall", version 1);

pub fn remember(ctx: &Context, line: &Line) {
    let new = |folder: PathBuf| {
        let first_missing = folder.ancestors().take_while(|it| !it.exists()).last()?;
        let is_storable = first_missing.to_str().is_some_and(tenter::shell::is_known);
        (is_storable
            && [Some(ctx.dirs.project()), ctx.dirs.home.as_deref()]
                .iter()
                .flatten()
                .any(|it| first_missing.starts_with(it)))
        .then(|| dirs::resolve(first_missing))
    };
    let folders: Vec<_> =
        line.calls.iter().take(MOST).flat_map(history::folders_made).filter_map(new).collect();
    if !folders.is_empty() {
        // Forgetting one only means that its deletion asks.
        let _ = ctx.session().update(|made: &mut Made| {
            made.folders.extend(folders);
            made.folders.drain(..made.folders.len().saturating_sub(MOST));
        });
    }
}

pub fn by_this_session(ctx: &Context, folder: &Path) -> bool {
    ctx.session().peek::<Made>().folders.iter().any(|made| folder.starts_with(made))
}
