//! Tenter's own configuration, binaries and state.

use std::path::{Path, PathBuf};

use tenter::prelude::*;
use tenter::verdict::Level;
use tenter::writes::{Action, Write};
use tenter::{dirs, files, handoff};

use super::Objection;
use crate::MANAGER;

const CONFIGURATION: [&str; 2] = ["tenter.toml", "tenter.local.md"];
pub const SETTINGS: [&str; 2] = ["settings.json", "settings.local.json"];

/// All with their links resolved.
pub struct Places {
    /// The user's config folder and the project's `.claude`.
    homes: Vec<PathBuf>,
    state: Option<PathBuf>,
}

/// As a file system that ignores case sees it.
fn fold(path: &Path) -> PathBuf {
    path.as_os_str().to_ascii_lowercase().into()
}

impl Places {
    pub fn of(ctx: &Context) -> Self {
        let real = |path: PathBuf| dirs::resolve(&ctx.cwd().join(path));
        let homes = ctx.dirs.config().into_iter().chain([ctx.dirs.project().join(".claude")]);
        Self { homes: homes.map(real).collect(), state: ctx.dirs.state().ok().map(real) }
    }

    fn is_home(&self, folder: &Path) -> bool {
        files::folded_name(folder) == ".claude"
            || self.homes.iter().any(|home| fold(home) == fold(folder))
    }

    /// Whether the path is a config folder's file of one of these names, or what such a file links to.
    pub fn is_named(&self, path: &Path, names: [&str; 2]) -> bool {
        let mut named = self.homes.iter().flat_map(|home| names.map(|name| home.join(name)));
        names.contains(&&*files::folded_name(path))
            && path.parent().is_some_and(|it| self.is_home(it))
            || path.exists() && named.any(|file| file.is_symlink() && dirs::resolve(&file) == path)
    }

    fn is_binary(&self, path: &Path) -> bool {
        let (name, Some(folder)) = (files::folded_name(path), path.parent()) else { return false };
        let is_installed = files::folded_name(folder) == "hooks"
            && folder.parent().is_some_and(|it| self.is_home(it));
        is_installed && (name == MANAGER || crate::NAMES.contains(&&*name))
            || path.ends_with(".local/bin/tenter")
    }

    fn is_state(&self, ctx: &Context, path: &Path) -> bool {
        let is_handoff = || {
            handoff::Store::open(ctx)
                .is_ok_and(|it| dirs::resolve(path).starts_with(dirs::resolve(&it.dir)))
        };
        self.state.as_ref().is_some_and(|state| fold(path).starts_with(fold(state)))
            && !is_handoff()
    }

    /// Whether anything of tenter's lies in this folder.
    fn is_above(&self, ctx: &Context, folder: &Path) -> bool {
        let listed =
            |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
        let inside = self.homes.iter().flat_map(|home| [home.clone(), home.join("hooks")]);
        let is_ours = |file: PathBuf| {
            self.is_binary(&file)
                || self.is_named(&file, CONFIGURATION)
                || self.is_named(&file, SETTINGS) && super::wiring::has_tenter_hooks(ctx, &file)
        };
        self.state.as_ref().is_some_and(|state| state.starts_with(folder) && state.exists())
            || inside.filter(|it| it.starts_with(folder)).flat_map(listed).any(is_ours)
    }

    pub fn objection(&self, ctx: &Context, write: &Write, path: &Path) -> Option<Objection> {
        let brings_configuration = || match &write.action {
            Action::Receives { from, .. } => {
                self.is_home(path) && CONFIGURATION.iter().any(|it| from.join(it).exists())
            }
            _ => false,
        };
        let what = if self.is_named(path, CONFIGURATION) || brings_configuration() {
            "is tenter's configuration"
        } else if self.is_binary(path) {
            "is one of tenter's programs"
        } else if self.is_state(ctx, path) {
            "is tenter's state"
        } else if write.removes() && self.is_above(ctx, path) {
            "holds tenter's files"
        } else {
            return None;
        };
        Some(Objection::new("tenter", Level::Ask, what, "Say which guard is in the way, and why."))
    }
}
