//! Brings a folder's binaries up to date with the manager that is running.

use std::env;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use tenter::hook::Hook;

use super::change::{Action, Change, has_same_bytes, is_executable, is_same_file, is_taken};
use crate::catalog;
use crate::wired::{MANAGER, is_ours};

/// The manager is copied, and so is each hook that lies beside it. Any other becomes a link to the
/// manager's copy, which answers to its name.
pub fn place(hooks: &[&Hook], folder: &Path) -> Result<Vec<Change>> {
    let running = env::current_exe().and_then(|path| path.canonicalize());
    let running = running.context("cannot find the running program")?;
    let manager = folder.join(MANAGER);
    let is_current =
        |path: &Path, source: &Path| is_executable(path) && has_same_bytes(path, source);
    let manager_is_current = is_current(&manager, &running);

    let mut changes = Vec::new();
    if !manager_is_current {
        changes.push(Change { path: manager.clone(), action: Action::Copy(running.clone()) });
    }
    for hook in hooks.iter().filter(|hook| catalog::has_program(hook)) {
        let (path, beside) = (folder.join(hook.name), running.with_file_name(hook.name));
        if !is_same_file(&beside, &running) && is_ours(&beside) {
            if !is_current(&path, &beside) {
                changes.push(Change { path, action: Action::Copy(beside) });
            }
        } else if !(manager_is_current && is_current(&path, &manager)) {
            changes.push(Change { path, action: Action::HardLink(manager.clone()) });
        }
    }
    for Change { path, .. } in &changes {
        ensure!(
            !is_taken(path) || is_ours(path),
            "{} is not tenter's, so nothing was changed. Move it away and try again.",
            path.display()
        );
    }
    Ok(changes)
}
