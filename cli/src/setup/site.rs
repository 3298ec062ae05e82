//! The place that hooks are installed in, and the receipt of what was done there.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tenter::dirs::{self, Dirs};
use tenter::hook::Hook;
use tenter::state::{self, Stored};
use tenter::text;

use super::document::Originals;
use super::wiring::Folder;
use crate::catalog;
use crate::wired::{Handler, MANAGER, Scope, SettingsFile};

pub struct Site {
    pub dirs: Dirs,
    pub scope: Scope,
    /// The config folder, or the project's `.claude`.
    pub root: PathBuf,
    /// Text, because it is written into JSON.
    hooks: String,
}

/// What the settings cannot tell an uninstall. Without it, one leaves a little more behind.
#[derive(Default, Clone, Serialize, Deserialize)]
pub struct Receipt {
    /// Files and folders that were not there before.
    pub created: BTreeSet<PathBuf>,
    /// Hooks that nobody asked for but as another's partner.
    pub partners: BTreeSet<String>,
    /// Digests of the prompts that `tenter add` wired.
    pub prompts: BTreeSet<String>,
    pub originals: Originals,
}

impl Stored for Receipt {
    const VERSION: u32 = 1;
}

impl Site {
    pub fn new(in_project: bool) -> Result<Self> {
        let dirs = Dirs::new(None);
        let root_of =
            |scope: Scope| anyhow::Ok(scope.path(&dirs)?.parent().unwrap_or(&dirs.cwd).to_owned());
        let scope = if in_project { Scope::Local } else { Scope::User };
        let root = root_of(scope)?;
        ensure!(
            !in_project
                || !root_of(Scope::User).is_ok_and(|it| dirs::resolve(&it) == dirs::resolve(&root)),
            "{} holds your own settings, not a project's. Run this in a project, or leave out --project.",
            root.display()
        );
        let hooks = root.join("hooks").into_os_string().into_string().ok();
        let hooks =
            hooks.with_context(|| format!("{} is not UTF-8, as JSON needs", root.display()))?;
        Ok(Self { dirs, scope, root, hooks })
    }

    pub fn hooks_dir(&self) -> &Path {
        self.hooks.as_ref()
    }

    pub fn folder(&self) -> Folder<'_> {
        Folder::Direct(&self.hooks)
    }

    pub fn manager(&self) -> PathBuf {
        self.hooks_dir().join(MANAGER)
    }

    /// Where the manager is linked for the shell to find. A project gets no link.
    pub fn link(&self) -> Option<PathBuf> {
        let home = self.dirs.home.as_ref().filter(|_| self.scope == Scope::User)?;
        Some(self.dirs.cwd.join(home).join(".local/bin").join(MANAGER))
    }

    pub fn settings(&self) -> Result<SettingsFile> {
        SettingsFile::read(self.scope, &self.dirs)
    }

    /// Whether a tenter hook's handler is one that an install here looks after: a prompt, one that
    /// runs from this site, or one left from a site that has moved.
    pub fn manages(&self, handler: &Handler) -> bool {
        let Some((program, _)) = handler.argv(&self.dirs) else { return true };
        let folder = program.parent().unwrap_or(&program);
        let as_installed = handler.fields["args"].is_array()
            && handler.fields["command"].as_str().is_some_and(|it| it.starts_with('/'))
            && folder.ends_with("hooks");
        dirs::resolve(folder) == dirs::resolve(self.hooks_dir())
            || as_installed && !program.exists()
    }

    /// The hooks that are wired from here, and any that lie here for their user to wire.
    pub fn installed(&self, settings: &SettingsFile) -> Vec<&'static Hook> {
        let wired = catalog::wired_in(settings, &self.dirs);
        let managed: Vec<_> =
            wired.iter().filter(|it| self.manages(&it.1)).map(|it| it.0).collect();
        catalog::those(|hook| {
            catalog::contains(&managed, hook)
                || hook.on.is_empty() && crate::wired::is_ours(&self.hooks_dir().join(hook.name))
        })
    }

    pub fn receipt_path(&self) -> Result<PathBuf> {
        let name = text::digest(dirs::resolve(&self.root).as_os_str().as_encoded_bytes());
        Ok(self.dirs.state()?.join("installs").join(format!("{}.json", &name[..16])))
    }

    pub fn receipt(&self) -> Result<Receipt> {
        Ok(state::read(&self.receipt_path()?)?.unwrap_or_default())
    }
}

/// One lock for all sites, since two can share a settings file through a link.
pub fn lock(dirs: &Dirs) -> Result<File> {
    state::lock(&dirs.state()?.join("installs"))
}
