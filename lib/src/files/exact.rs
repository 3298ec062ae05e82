//! Paths that survive being stored as JSON.

use std::ffi::OsString;
use std::ops::Deref;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A path that is stored as text where it is UTF-8, and as a list of bytes where it is not.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Spelling", into = "Spelling")]
pub struct ExactPath(PathBuf);

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Spelling {
    Text(String),
    Bytes(Vec<u8>),
}

impl From<Spelling> for ExactPath {
    fn from(spelling: Spelling) -> Self {
        match spelling {
            Spelling::Text(text) => Self(text.into()),
            Spelling::Bytes(bytes) => Self(OsString::from_vec(bytes).into()),
        }
    }
}

impl From<ExactPath> for Spelling {
    fn from(path: ExactPath) -> Self {
        path.0
            .into_os_string()
            .into_string()
            .map_or_else(|it| Self::Bytes(it.into_vec()), Self::Text)
    }
}

impl From<PathBuf> for ExactPath {
    fn from(path: PathBuf) -> Self {
        Self(path)
    }
}

impl Deref for ExactPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}
