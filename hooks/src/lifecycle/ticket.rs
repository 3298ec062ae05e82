//! How a reboot handoff reaches one session, once.
//!
//! A ticket ties the file to the client process that wrote it, which outlives `/clear`.
//! A mark says that it has been delivered.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tenter::dirs::{self, Dirs};
use tenter::handoff::{Handoff, KEPT_FOR};
use tenter::session::ClientProcess;
use tenter::state::{self, Stored};
use tenter::text;

const VALID_FOR: Duration = Duration::from_hours(7 * 24);

#[derive(Serialize, Deserialize)]
pub struct Ticket {
    pub client: ClientProcess,
    file: PathBuf,
}

impl Stored for Ticket {
    const VERSION: u32 = 1;
}

impl Ticket {
    pub fn names(&self, handoff: &Handoff) -> bool {
        self.file.file_name() == handoff.file.file_name()
            && self.file == dirs::resolve(&handoff.file)
    }
}

/// Replaces this client's ticket.
pub fn issue(dirs: &Dirs, file: &Path) -> Result<()> {
    let Some(client) = ClientProcess::current() else { return Ok(()) };
    let path = dirs.state()?.join(format!("handoff-tickets/{client}.json"));
    state::write(&path, &Ticket { client, file: dirs::resolve(file) })
}

/// The tickets that have not expired.
pub fn all(dirs: &Dirs) -> Result<Vec<Ticket>> {
    let folder = dirs.state()?.join("handoff-tickets");
    state::remove_older(&folder, VALID_FOR);
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let tickets = files.filter(|file| file.extension().is_some_and(|it| it == "json"));
    Ok(tickets.filter_map(|file| state::read(&file).ok()?).collect())
}

pub fn is_delivered(dirs: &Dirs, handoff: &Handoff) -> bool {
    mark(dirs, handoff).is_ok_and(|mark| mark.exists())
}

/// Of all the sessions that try, one gets `true`.
pub fn claim(dirs: &Dirs, handoff: &Handoff) -> Result<bool> {
    let mark = mark(dirs, handoff)?;
    state::remove_older(mark.parent().unwrap_or(&mark), 2 * KEPT_FOR);
    Ok(state::claim(&mark)?)
}

/// The text is part of it, so a file that is brought up to date is delivered again.
fn mark(dirs: &Dirs, handoff: &Handoff) -> Result<PathBuf> {
    let name = text::digest(format!("{}{}", handoff.identity.written, handoff.body()?));
    Ok(dirs.state()?.join("handoff-marks").join(name))
}
