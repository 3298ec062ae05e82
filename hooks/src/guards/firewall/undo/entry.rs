//! What is recorded about one command. The contents lie beside it, each under its digest.

use std::collections::BTreeMap;
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::dirs::{self, Dirs};
use tenter::files::ExactPath;
use tenter::git::index::Indexed;
use tenter::state::Stored;
use tenter::text;

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub time: Timestamp,
    pub project: ExactPath,
    /// Redacted and cut short.
    pub command: String,
    /// It has been restored, or holds what a restore replaced. It is then taken only by its id.
    pub is_settled: bool,
    /// The user was asked about the command, and may have declined.
    pub was_asked: bool,
    /// A folder comes before what it holds.
    pub items: Vec<Item>,
}

impl Stored for Entry {
    const VERSION: u32 = 1;
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Item {
    File {
        path: ExactPath,
        mode: u32,
        content: String,
        /// It was kept only to make its folder whole again, so it never replaces a file.
        is_spare: bool,
    },
    Link {
        path: ExactPath,
        target: ExactPath,
    },
    Folder {
        path: ExactPath,
        mode: u32,
    },
    /// `pack` holds the commits that no other ref reached.
    Ref {
        repo: ExactPath,
        name: String,
        target: String,
        pack: Option<String>,
    },
    Stash {
        repo: ExactPath,
        commit: String,
        pack: Option<String>,
    },
    Staged {
        repo: ExactPath,
        files: Vec<Indexed>,
        /// The digest of each blob's copy, by its id. One that did not fit has none.
        #[serde(default)]
        blobs: BTreeMap<String, String>,
    },
}

impl Entry {
    pub fn new(dirs: &Dirs, command: &str) -> Self {
        let time = Timestamp::now();
        Self {
            id: text::digest(format!("{time} {}", std::process::id()))[..7].into(),
            time,
            project: dirs::resolve(dirs.project()).into(),
            command: text::excerpt(command, 200),
            is_settled: false,
            was_asked: false,
            items: Vec::new(),
        }
    }

    /// Whether it was made in a project, or in one around or inside it.
    pub fn is_of(&self, project: &Path) -> bool {
        let is_inside = |item: &Item| item.place().starts_with(project);
        *self.project == *project || self.items.iter().any(is_inside)
    }
}

impl Item {
    /// Its path, or that of its repository.
    pub fn place(&self) -> &Path {
        match self {
            Self::File { path, .. } | Self::Link { path, .. } | Self::Folder { path, .. } => path,
            Self::Ref { repo, .. } | Self::Stash { repo, .. } | Self::Staged { repo, .. } => repo,
        }
    }

    /// The digests of the contents that it needs.
    pub fn contents(&self) -> Vec<&String> {
        match self {
            Self::File { content, .. } => vec![content],
            Self::Ref { pack, .. } | Self::Stash { pack, .. } => pack.iter().collect(),
            Self::Staged { blobs, .. } => blobs.values().collect(),
            Self::Link { .. } | Self::Folder { .. } => Vec::new(),
        }
    }

    pub fn show(&self, dirs: &Dirs) -> String {
        text::excerpt(
            &match self {
                Self::Ref { name, .. } => {
                    name.replacen("refs/heads/", "branch ", 1).replacen("refs/tags/", "tag ", 1)
                }
                Self::Stash { commit, .. } => format!("stash {commit:.7}"),
                Self::Staged { files, .. } => {
                    format!("{} in the index", text::count(files.len(), "file"))
                }
                _ => dirs.show(self.place()),
            },
            200,
        )
    }
}
