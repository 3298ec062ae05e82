//! The sessions on this machine, and which of them are live.
//!
//! Each session's folder has its [`Entry`]. `clients/` has a file for each client process, which
//! names the session that it now runs, so listing the live ones reads nothing of the rest.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{ClientProcess, Session, file_name};
use crate::dirs::{self, Dirs};
use crate::hook::Tools;
use crate::protocol::{self, Event, EventKind};
use crate::state::{self, Stored};
use crate::{session_state, text};

pub(super) const MAX_NAME: usize = 100;

/// Of the hooks that one event starts, only the first has anything new to say.
const RECENT: SignedDuration = SignedDuration::from_secs(1);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub id: String,
    pub client: Option<ClientProcess>,
    /// Where it is working now.
    pub dir: PathBuf,
    /// Where it started.
    pub project: PathBuf,
    pub transcript: Option<PathBuf>,
    /// See [`Self::name`], which also reads the transcript.
    pub(super) title: Option<String>,
    pub is_headless: bool,
    /// When its present client first ran it.
    pub started: Timestamp,
    pub last_active: Timestamp,
    /// The last file given to an edit tool, and when.
    pub last_edit: Option<(PathBuf, Timestamp)>,
}
session_state!(Entry in "entry", version 1);

#[derive(PartialEq, Serialize, Deserialize)]
struct Running {
    client: ClientProcess,
    session: String,
}

impl Stored for Running {
    const VERSION: u32 = 1;
}

impl Entry {
    /// See [`Session::name`].
    pub fn name(&self, dirs: &Dirs) -> Option<String> {
        self.session(dirs).name_in(self)
    }

    /// Its state.
    pub fn session<'a>(&'a self, dirs: &'a Dirs) -> Session<'a> {
        Session::with_id(&self.id, dirs)
    }

    /// Whether its client still exists and has not moved on to another session.
    pub fn is_live(&self, dirs: &Dirs) -> bool {
        let client = self.client.as_ref().filter(|client| client.is_running());
        let running =
            client.and_then(|it| state::read::<Running>(&pointer(dirs, it).ok()?).ok()?);
        running.is_some_and(|running| running.session == self.id)
    }

    /// Whether this process is in another directory or under another client than it records.
    pub fn is_out_of_date(&self, dirs: &Dirs) -> bool {
        self.dir != dirs.cwd || self.client.as_ref().map(|it| it.pid) != protocol::client_pid()
    }

    /// An event that stands for it, from which a command run by hand makes its `Context`.
    pub fn event(&self) -> Event {
        Event::about(&self.id, &self.dir, self.transcript.as_deref())
    }
}

fn pointer(dirs: &Dirs, client: &ClientProcess) -> Result<PathBuf> {
    Ok(dirs.state()?.join(format!("clients/{client}.json")))
}

pub(super) fn refresh(session: &Session, event: &Event) -> Result<()> {
    let is_activity = event.kind().is_some_and(|kind| kind != EventKind::SessionEnd);
    let Some(id) = session.id.filter(|_| is_activity && !event.is_by_hand()) else { return Ok(()) };
    let (dirs, now, known) = (session.dirs, Timestamp::now(), session.peek::<Entry>());
    let is_edit = event.tool().is_some_and(|tool| Tools::EDITORS.split('|').any(|it| it == tool));
    let edited = event.file().filter(|_| is_edit).map(|file| dirs.cwd.join(file));
    let title = event.session_title().map(|title| text::excerpt(title, MAX_NAME));
    // The client notifies of a session because it is idle, so that only makes it known.
    if event.kind() == Some(EventKind::Notification) && !known.id.is_empty() {
        return Ok(());
    }
    if now.duration_since(known.last_active).abs() < RECENT
        && event.kind() != Some(EventKind::SessionStart)
        && !known.is_out_of_date(dirs)
        && (title.is_none() || title == known.title)
        && (edited.is_none() || edited == known.last_edit.map(|(file, _)| file))
    {
        return Ok(());
    }

    let Some(file) = session.file_to_write(&file_name::<Entry>()) else { return Ok(()) };
    let client = ClientProcess::current();
    state::update(&file, |entry: &mut Entry| {
        let is_same_run = !entry.id.is_empty() && entry.client == client;
        *entry = Entry {
            id: id.into(),
            client: client.clone(),
            dir: dirs.cwd.clone(),
            project: dirs.project().into(),
            transcript: event.transcript().map(Into::into).or(entry.transcript.take()),
            title: title.or(entry.title.take()),
            is_headless: protocol::is_headless(),
            started: if is_same_run { entry.started } else { now },
            last_active: now,
            last_edit: edited.map(|file| (file, now)).or(entry.last_edit.take()),
        }
    })?;
    let Some(client) = client else { return Ok(()) };
    let (pointer, running) = (pointer(dirs, &client)?, Running { client, session: id.into() });
    match state::read::<Running>(&pointer) {
        Ok(Some(known)) if known == running => Ok(()),
        // A subagent can outlast the session that started it.
        Ok(Some(_)) if event.in_subagent() => Ok(()),
        _ => state::write(&pointer, &running).map(|()| drop(live(dirs))),
    }
}

/// The live sessions, headless ones too, oldest first. Clients that have ended are forgotten.
pub fn live(dirs: &Dirs) -> Vec<Entry> {
    others(dirs, None)
}

/// The same without one session, whose client is not looked up.
pub fn others(dirs: &Dirs, own: Option<&str>) -> Vec<Entry> {
    live_among(dirs, |id| own != Some(id))
}

/// The same for the sessions whose id is wanted. Nothing is looked up about the rest.
pub fn live_among(dirs: &Dirs, is_wanted: impl Fn(&str) -> bool) -> Vec<Entry> {
    let pointers = dirs.state().ok().and_then(|state| fs::read_dir(state.join("clients")).ok());
    let entry = |pointer: PathBuf| {
        pointer.extension().filter(|extension| *extension == "json")?;
        let Running { client, session } = state::read(&pointer).ok()??;
        if !is_wanted(&session) {
            return None;
        }
        if !client.is_running() {
            let _ = fs::remove_file(pointer);
            return None;
        }
        Session::with_id(&session, dirs).entry().filter(|entry| entry.client == Some(client))
    };
    let mut entries: Vec<_> =
        pointers.into_iter().flatten().flatten().filter_map(|file| entry(file.path())).collect();
    entries.sort_by(|a, b| (a.started, &a.id).cmp(&(b.started, &b.id)));
    entries
}

/// Every session whose state has not expired, oldest first.
pub fn all(dirs: &Dirs) -> Vec<Entry> {
    let folders = dirs.state().ok().and_then(|state| fs::read_dir(state.join("sessions")).ok());
    let entry = |folder: fs::DirEntry| Session::with_id(folder.file_name().to_str()?, dirs).entry();
    let mut entries: Vec<_> = folders.into_iter().flatten().flatten().filter_map(entry).collect();
    entries.sort_by_key(|entry| entry.started);
    entries
}

/// The session that a command means: the one it names (by id, the start of one, or name), else the
/// one whose shell it runs in, else the only live one in its directory.
pub fn find(dirs: &Dirs, named: Option<&str>) -> Result<Entry> {
    let unregistered =
        |id: &str| Entry { id: id.into(), dir: dirs.cwd.clone(), ..Entry::default() };
    let exact = |id: &str| Session::with_id(id, dirs).entry();
    if let Some(entry) = named.and_then(exact) {
        return Ok(entry);
    }
    if let (None, Some(id)) = (named, protocol::session_of_shell()) {
        return Ok(exact(&id).unwrap_or_else(|| unregistered(&id)));
    }
    let (live, here) = (live(dirs), dirs::resolve(&dirs.cwd));
    let is_around = |dir: &Path| here.starts_with(dirs::resolve(dir));
    let fits = |entry: &&Entry| match named {
        Some(it) => entry.id.starts_with(it) || entry.name(dirs).as_deref() == Some(it),
        None => is_around(&entry.project) || is_around(&entry.dir),
    };
    let mut fitting: Vec<_> = live.iter().filter(fits).collect();
    // A session in the home folder is around every project, but is not that project's.
    let depth = |entry: &Entry| {
        let around = [&entry.project, &entry.dir].into_iter().filter(|dir| is_around(dir));
        around.map(|dir| dir.components().count()).min()
    };
    if named.is_none() {
        let nearest = fitting.iter().map(|entry| depth(entry)).max();
        fitting.retain(|entry| Some(depth(entry)) == nearest);
    }
    let list = |entries: &mut dyn Iterator<Item = &Entry>| -> String {
        let line = |entry: &Entry| {
            let name = entry.name(dirs).map(|name| format!("  {name}"));
            let line =
                format!("{}  {}{}", entry.id, dirs.show(&entry.dir), name.unwrap_or_default());
            format!("\n  {}", text::excerpt(&line, 300))
        };
        entries.map(line).collect()
    };
    match (&*fitting, named) {
        ([only], _) => Ok((*only).clone()),
        // No hook that keeps state may have run in it yet.
        ([], Some(id)) if live.is_empty() || id.len() == 36 => Ok(unregistered(id)),
        ([], Some(id)) => {
            bail!("there is no session `{id}`. These are live:{}", list(&mut live.iter()))
        }
        ([], None) => bail!(
            "no session is live in this folder. Name one with --session ID.{}",
            list(&mut live.iter())
        ),
        _ => bail!(
            "several sessions fit. Name one with --session ID:{}",
            list(&mut fitting.iter().copied())
        ),
    }
}
