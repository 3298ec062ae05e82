//! The tmux pane that a session runs in. Every query goes to that pane's own server, by id.

use std::env;
use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use tenter::dirs::Dirs;
use tenter::prelude::*;
use tenter::session::registry::{self, Entry};
use tenter::session::{ClientProcess, Session};
use tenter::{process, text};

const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pane {
    pub socket: PathBuf,
    /// The server's process id. A later server on the same socket uses the same pane ids again.
    server: String,
    pub pane: String,
    /// The window's index and the tmux session's name, if tmux has answered.
    pub window: Option<String>,
    pub session: Option<String>,
}

/// Where a pane is now.
pub struct Place {
    pub pane: String,
    server: String,
    pub session_id: String,
    pub session: String,
    pub window_id: String,
    window_index: String,
    pub window: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Mapped {
    pane: Option<Pane>,
    /// A session that another client has resumed is no longer in that pane.
    client: Option<ClientProcess>,
}
session_state!(Mapped in "tmux", version 1);

impl Pane {
    /// The pane that this process runs in.
    pub fn current() -> Option<Self> {
        let (server, pane) = (env::var("TMUX").ok()?, env::var("TMUX_PANE").ok()?);
        pane.strip_prefix('%')?.parse::<u32>().ok()?;
        let [_, server, socket] = server.rsplitn(3, ',').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some(Self {
            socket: socket.into(),
            server: server.into(),
            pane,
            window: None,
            session: None,
        })
    }

    /// The pane that was stored for a session.
    pub fn of(entry: &Entry, dirs: &Dirs) -> Option<Self> {
        let Mapped { pane, client } = entry.session(dirs).peek();
        pane.filter(|_| client == entry.client)
    }

    /// The same as it is now. A pane that its server no longer has is forgotten.
    pub fn checked(entry: &Entry, dirs: &Dirs) -> Option<Self> {
        let pane = Self::of(entry, dirs)?;
        let Some(places) = pane.places() else { return Some(pane) };
        let found = pane.located(&places);
        if found.is_none() {
            // If this fails, the next look finds it gone again.
            let _ = entry.session(dirs).update(|mapped: &mut Mapped| mapped.pane = None);
        }
        found
    }

    /// The other live sessions whose pane is wanted.
    pub fn other_sessions(ctx: &Context, is_wanted: impl Fn(&Self) -> bool) -> Vec<Entry> {
        // The pane is one small file, and rules out most sessions before their process is looked up.
        let stored = |id: &str| Session::with_id(id, &ctx.dirs).peek::<Mapped>().pane;
        let mut found = registry::live_among(&ctx.dirs, |id| {
            ctx.event.session_id() != Some(id) && stored(id).is_some_and(|it| is_wanted(&it))
        });
        found.retain(|entry| Self::of(entry, &ctx.dirs).is_some());
        found
    }

    /// Stores it as the session's, in place of any older session in the same pane.
    pub fn store(&self, ctx: &Context) -> Result<()> {
        for entry in Self::other_sessions(ctx, |it| it.is(self)) {
            entry.session(&ctx.dirs).update(|mapped: &mut Mapped| mapped.pane = None)?;
        }
        let mapped = Mapped { pane: Some(self.clone()), client: ClientProcess::current() };
        ctx.session().update(|known: &mut Mapped| *known = mapped)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.shares_server_with(other) && self.pane == other.pane
    }

    pub fn shares_server_with(&self, other: &Self) -> bool {
        (&self.socket, &self.server) == (&other.socket, &other.server)
    }

    /// Every pane of its server: none if that has ended, and `None` without an answer.
    pub fn places(&self) -> Option<Vec<Place>> {
        const FORMAT: &str = "#{pane_id} #{pid} #{session_id} #{window_id} #{window_index} #{session_name}:#{window_name}";
        let place = |line: &str| {
            let [pane, server, session_id, window_id, window_index, names] =
                line.splitn(6, ' ').map(String::from).collect::<Vec<_>>().try_into().ok()?;
            let (session, window) = names.split_once(':').map(|(a, b)| (a.into(), b.into()))?;
            Some(Place { pane, server, session_id, session, window_id, window_index, window })
        };
        match self.ask(&["list-panes", "-a", "-F", FORMAT]) {
            Ok(listing) => Some(listing.lines().filter_map(place).collect()),
            Err(error) => (error.kind() == ErrorKind::Other && self.has_no_server()).then(Vec::new),
        }
    }

    /// tmux also fails on a server of another version, whose panes are still there.
    fn has_no_server(&self) -> bool {
        let is_absent = |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::ConnectionRefused);
        UnixStream::connect(&self.socket).is_err_and(|error| is_absent(error.kind()))
    }

    pub fn place_in<'a>(&self, places: &'a [Place]) -> Option<&'a Place> {
        places.iter().find(|it| it.pane == self.pane && it.server == self.server)
    }

    /// With its window and session filled in.
    pub fn located(&self, places: &[Place]) -> Option<Self> {
        let Place { window_index, session, .. } = self.place_in(places)?;
        Some(Self {
            window: Some(window_index.clone()),
            session: Some(text::clean(session)),
            ..self.clone()
        })
    }

    /// Selects it. Returns whether the caller's own terminal now shows it.
    pub fn focus(&self) -> Result<bool> {
        let selected =
            self.ask(&["select-window", "-t", &self.pane, ";", "select-pane", "-t", &self.pane]);
        ensure!(selected.is_ok(), "tmux did not select pane {}", self.pane);
        let is_attached = Self::current().is_some_and(|own| own.shares_server_with(self));
        Ok(is_attached && self.ask(&["switch-client", "-t", &self.pane]).is_ok())
    }

    pub fn ask(&self, args: &[&str]) -> std::io::Result<String> {
        let mut tmux = Command::new("tmux");
        tmux.arg("-u").arg("-S").arg(&self.socket).args(args);
        Ok(String::from_utf8_lossy(&process::stdout_by(Instant::now() + PATIENCE, &mut tmux)?)
            .into())
    }
}
