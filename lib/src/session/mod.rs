//! Which session a call belongs to, who is watching it, and its state.

mod client;
pub mod registry;

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
pub use client::ClientProcess;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::dirs::Dirs;
use crate::protocol::{self, Event};
use crate::state::{self, Stored};
use crate::text;
use crate::transcript::{Item, Transcript};

const EXPIRY: Duration = Duration::from_hours(14 * 24);

/// A value of which each session has its own. Declared with [`session_state!`](crate::session_state!).
pub trait SessionState: Stored + Default {
    const NAME: &str;
}

/// Makes a type that has `Default`, `Serialize` and `Deserialize` a hook's state in each session.
///
/// ```ignore
/// #[derive(Default, Serialize, Deserialize)]
/// struct Streak { count: u32 }
/// session_state!(Streak in "streak", version 1);
///
/// let count = ctx.session().update(|streak: &mut Streak| { streak.count += 1; streak.count })?;
/// ```
#[macro_export]
macro_rules! session_state {
    ($type:ident in $name:literal, version $version:literal) => {
        impl $crate::state::Stored for $type {
            const VERSION: u32 = $version;
        }

        impl $crate::session::SessionState for $type {
            const NAME: &str = $name;
        }
    };
}

/// The switch of the `auto-mode` hook. While it is on, nobody is there to be asked.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct AutoMode {
    /// When it lapses. `None` is off.
    pub until: Option<Timestamp>,
    pub is_away: bool,
}
session_state!(AutoMode in "auto-mode-switch", version 1);

impl AutoMode {
    pub fn is_on(&self) -> bool {
        self.until.is_some_and(|until| Timestamp::now() < until)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Title {
    offset: u64,
    title: Option<String>,
}
session_state!(Title in "title", version 1);

#[derive(Clone, Copy)]
pub struct Session<'a> {
    id: Option<&'a str>,
    dirs: &'a Dirs,
    /// Only the session that raised the event has it.
    event: Option<&'a Event>,
    is_registered: Option<&'a Cell<bool>>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(event: &'a Event, dirs: &'a Dirs, is_registered: &'a Cell<bool>) -> Self {
        Self {
            id: event.session_id(),
            dirs,
            event: Some(event),
            is_registered: Some(is_registered),
        }
    }

    /// Any session, as the manager or another session sees it.
    pub fn with_id(id: &'a str, dirs: &'a Dirs) -> Self {
        Self { id: Some(id), dirs, event: None, is_registered: None }
    }

    pub fn is_headless(&self) -> bool {
        match self.event {
            Some(_) => protocol::is_headless(),
            None => self.entry().is_some_and(|entry| entry.is_headless),
        }
    }

    /// Whether a question would reach a person.
    pub fn is_attended(&self) -> bool {
        !self.is_headless() && !self.event.is_some_and(Event::refuses_dialogs) && !self.is_on_auto()
    }

    pub fn is_on_auto(&self) -> bool {
        self.peek::<AutoMode>().is_on()
    }

    /// The stored value, else the default.
    pub fn read<T: SessionState>(&self) -> Result<T> {
        self.register();
        self.load()
    }

    /// The same for a passing glance at another hook's value, whose faults are not ours to report.
    pub fn peek<T: SessionState>(&self) -> T {
        self.file(&file_name::<T>()).and_then(|file| state::peek(&file)).unwrap_or_default()
    }

    fn load<T: SessionState>(&self) -> Result<T> {
        let stored = self.file(&file_name::<T>()).map(|file| state::read(&file)).transpose()?;
        Ok(stored.flatten().unwrap_or_default())
    }

    /// Changes the value while no other hook can, and returns what `change` returns.
    ///
    /// Where nothing can be counted, as without a session id, `change` is not called and the result
    /// is the default: a pass, `false` or `None`. A trial by hand starts from the default value.
    pub fn update<T: SessionState, R: Default>(
        &self,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        self.register();
        match self.file_to_write(&file_name::<T>()) {
            Some(file) => state::update(&file, change),
            None if self.event.is_some_and(Event::is_by_hand) => Ok(change(&mut T::default())),
            None => Ok(R::default()),
        }
    }

    /// Refreshes the session's entry in the registry. `read` and `update` do so too.
    pub fn register(&self) {
        if let (Some(event), Some(false)) =
            (self.event, self.is_registered.map(|it| it.replace(true)))
        {
            // A hook's own work does not depend on it.
            let _ = registry::refresh(self, event);
        }
    }

    pub fn entry(&self) -> Option<registry::Entry> {
        self.register();
        Some(self.peek::<registry::Entry>()).filter(|entry| !entry.id.is_empty())
    }

    /// The name that the user gave it, never a generated one.
    pub fn name(&self) -> Option<String> {
        self.name_in(&self.entry()?)
    }

    fn name_in(&self, entry: &registry::Entry) -> Option<String> {
        let read_on = |known: &mut Title, transcript: Transcript| {
            for row in transcript.after_with(&mut known.offset, protocol::row::TITLE) {
                if let Item::Title(title) = row.item {
                    known.title = Some(text::excerpt(&title, registry::MAX_NAME));
                }
            }
            known.title.clone()
        };
        let transcript = entry.transcript.as_deref().and_then(Transcript::open);
        let title = transcript.and_then(|it| self.update(|known| read_on(known, it)).ok()?);
        title.or_else(|| entry.title.clone()).filter(|name| !name.is_empty())
    }

    /// The path of one of the session's state files, for reading. Without a session there is none.
    pub fn file(&self, name: &str) -> Option<PathBuf> {
        let folder = text::file_name(self.id?);
        Some(self.dirs.state().ok()?.join("sessions").join(&*folder).join(name))
    }

    /// The same path, for writing. A session's first write clears out the expired sessions.
    pub fn file_to_write(&self, name: &str) -> Option<PathBuf> {
        let file = self.file(name)?;
        let folder = file.parent()?;
        if !folder.exists() {
            state::remove_older(folder.parent()?, EXPIRY);
        }
        Some(file)
    }

    /// True the first time that any hook raises `cause` in this session, and whenever that cannot be known.
    pub fn first_time(&self, cause: &str) -> bool {
        self.claim(cause).unwrap_or(true)
    }

    /// The same, with `None` where it cannot be known.
    pub fn claim(&self, cause: &str) -> Option<bool> {
        state::claim(&self.file_to_write(&format!("said-{}", text::digest(cause)))?).ok()
    }
}

pub(crate) fn file_name<T: SessionState>() -> String {
    format!("{}.jsonl", T::NAME)
}
