//! Which session a call belongs to, who is watching it, and where its state is.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use crate::dirs::Dirs;
use crate::protocol::Event;
use crate::{state, text};

const EXPIRY: Duration = Duration::from_secs(14 * 24 * 60 * 60);

pub struct Session<'a> {
    event: &'a Event,
    dirs: &'a Dirs,
}

impl<'a> Session<'a> {
    pub(crate) fn new(event: &'a Event, dirs: &'a Dirs) -> Self {
        Self { event, dirs }
    }

    pub fn is_headless(&self) -> bool {
        let is_interactive = |entry: String| {
            matches!(&*entry, "cli" | "claude-vscode") || entry.starts_with("claude-desktop")
        };
        match env::var("CLAUDE_CODE_SESSION_ATTENDED") {
            Ok(attended) => attended == "0",
            Err(_) => !env::var("CLAUDE_CODE_ENTRYPOINT").map_or(true, is_interactive),
        }
    }

    /// Whether a question would reach a person.
    pub fn is_attended(&self) -> bool {
        !self.is_headless() && !self.event.refuses_dialogs()
    }

    /// The path of one of the session's state files, for reading. Without a session there is none.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        let id = self.event.session_id()?;
        let is_plain =
            id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        let folder = if is_plain { id.to_owned() } else { text::digest(id) };
        Some(self.dirs.state().ok()?.join("sessions").join(folder).join(name))
    }

    /// The same path, for writing. A session's first write clears out the expired sessions.
    pub fn file_to_write(&self, name: &str) -> Option<PathBuf> {
        let file = self.file(name)?;
        let folder = file.parent()?;
        if !folder.exists() {
            remove_expired(folder.parent()?);
        }
        Some(file)
    }

    /// True the first time that any hook raises `cause` in this session, and whenever that cannot be known.
    pub fn first_time(&self, cause: &str) -> bool {
        let mark = self.file_to_write(&format!("said-{}", text::digest(cause)));
        mark.is_none_or(|mark| state::claim(&mark).unwrap_or(true))
    }
}

fn remove_expired(sessions: &Path) {
    for entry in fs::read_dir(sessions).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|meta| meta.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > EXPIRY) {
            // Whatever cannot be removed now is tried again by the next session.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
