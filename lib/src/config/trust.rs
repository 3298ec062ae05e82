//! Which project files the user has vouched for, by path and content.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Layer;
use crate::state::{self, Stored};
use crate::text;

#[derive(Serialize, Deserialize)]
struct Trusted {
    path: String,
    digest: String,
}

impl Stored for Trusted {
    const VERSION: u32 = 1;
}

impl Layer {
    /// Records the file as it was read. Any later change to it needs trust again.
    pub fn trust(&self, state: &Path) -> Result<()> {
        let trusted =
            Trusted { path: self.path.display().to_string(), digest: text::digest(&self.text) };
        state::write(&self.record(state), &trusted)
    }

    pub fn is_trusted(&self, state: &Path) -> bool {
        matches!(state::read(&self.record(state)), Ok(Some(Trusted { digest, .. })) if digest == text::digest(&self.text))
    }

    /// The file that holds the trust. Removing it takes the trust back.
    pub fn record(&self, state: &Path) -> PathBuf {
        let path = crate::dirs::resolve(&self.path);
        state
            .join("trusted")
            .join(format!("{}.json", text::digest(path.as_os_str().as_encoded_bytes())))
    }
}
