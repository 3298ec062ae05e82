//! Where the client's settings files are.

use std::path::PathBuf;

use anyhow::Result;

use crate::dirs::{self, Dirs};

/// One of the client's settings files. The hooks of all three run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    User,
    /// The project's `settings.json`, which is shared through git.
    Project,
    /// The project's `settings.local.json`.
    Local,
}

impl Scope {
    /// Of a setting that is not a hook, later ones win.
    pub const ALL: [Self; 3] = [Self::User, Self::Project, Self::Local];

    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
        }
    }

    pub fn path(self, dirs: &Dirs) -> Result<PathBuf> {
        Ok(match self {
            Self::User => dirs::normalize(&dirs.cwd.join(dirs.config()?)).join("settings.json"),
            Self::Project => dirs.project().join(".claude/settings.json"),
            Self::Local => dirs.project().join(".claude/settings.local.json"),
        })
    }

    /// The files that exist, each once: in the home folder, the user's is where a project's would be.
    pub fn present(dirs: &Dirs) -> impl Iterator<Item = (Self, PathBuf)> {
        let mut seen = std::collections::HashSet::new();
        let files = Self::ALL.into_iter().filter_map(|scope| Some((scope, scope.path(dirs).ok()?)));
        files.filter(move |(_, path)| {
            path.symlink_metadata().is_ok() && seen.insert(dirs::resolve(path))
        })
    }
}
