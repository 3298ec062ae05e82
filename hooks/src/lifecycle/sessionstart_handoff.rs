mod note;

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;
use note::{Piece, compose};
use tenter::handoff::{self, Handoff, Identity, Kind, Ownership, Store};
use tenter::prelude::*;
use tenter::session::{ClientProcess, Session};
use tenter::{files, gate, runner};

use super::goal_pin::{self, Goal};
use super::progress;
use super::ticket::{self, Ticket};

hook! {
    /// Gives a fresh session its predecessor's handoff.
    ///
    /// At a start or after `/clear`, the model gets the reboot handoff that was left for it, the last
    /// session's live handoff and snapshot, and the first 60 lines of the project's `SESSION_NOTES.md`.
    /// After a compaction it gets the session's own snapshot. You are told what was loaded.
    ///
    /// Nothing is taken from a client that is still running. A recent handoff that may or may not be
    /// meant for this session is named and not loaded. See `docs/handoffs.md`.
    name: "sessionstart-handoff",
    on: &[SessionStart.of("startup|clear|compact")],
    settings: &[Settings::TABLE, handoff::Settings::TABLE],
    run: deliver,
}

settings! {
    pub struct Settings in "sessionstart-handoff" {
        /// The age in days from which a live handoff is no longer loaded.
        #[project(Sets)]
        max_age_days: u32 = 14,
        /// The same for a reboot handoff.
        #[project(Sets)]
        reboot_max_age_days: u32 = 7,
        /// The length of the note. Of one over 10,000, the client shows the model only the start.
        #[project(Sets)]
        max_chars: usize = 9000,
    }
}

const MAX_DOUBTFUL: usize = 3;
const DOUBTFUL_HOURS: i64 = 72;

/// How a handoff stands to this session, the strongest claim first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Ticket,
    SameClient,
    Owned,
    Doubtful,
}

fn deliver(ctx: &Context) -> Result<Verdict> {
    if !ctx.has_audience() {
        return Ok(Verdict::PASS);
    }
    let (store, me) = (Store::open(ctx)?, Identity::here(ctx, Kind::Live));
    let settings: Settings = ctx.settings();
    let snapshot_of =
        |it: &Identity| Handoff::open(&store.file_of(Kind::Compact, it.session.as_ref()?));
    if ctx.event.subject() == Some("compact") {
        let mut own = snapshot_of(&me).map(|it| Piece::of(&it, &me)).transpose()?;
        if let Some(own) = &mut own {
            let is_pinned = ctx.session().peek::<Goal>().text.is_some()
                && runner::is_at_work(ctx, &goal_pin::HOOK);
            own.trim(if is_pinned { &["Goal"] } else { &[] }, "");
        }
        return Ok(compose(own.as_slice(), &[], settings.max_chars));
    }

    let files = store.tidy();
    let found = candidates(ctx, &files, &me, &settings)?;
    let owned = || found.iter().filter(|(claim, _)| *claim != Claim::Doubtful);
    let mut loaded = Vec::new();
    let ticketed =
        owned().find(|(claim, it)| *claim == Claim::Ticket && !ticket::is_delivered(&ctx.dirs, it));
    // If the newest has been delivered, the ones before it are history.
    if let Some((_, reboot)) =
        ticketed.or_else(|| owned().find(|(_, it)| it.identity.kind == Kind::Reboot))
        && take(ctx, reboot)?
    {
        gate::received_handoff(ctx)?;
        loaded.push(reboot.clone());
    }
    let automatic = owned().filter(|(_, it)| it.identity.kind != Kind::Reboot);
    if let Some((_, newest)) = automatic.min_by_key(|(claim, _)| *claim) {
        for kind in [Kind::Live, Kind::Compact] {
            let is_its = |it: &&Handoff| {
                it.identity.kind == kind && it.identity.session == newest.identity.session
            };
            loaded.extend(owned().map(|(_, it)| it).find(is_its).cloned());
        }
    }
    let mut pieces = loaded.iter().map(|it| Piece::of(it, &me)).collect::<Result<Vec<_>>>()?;
    if let Some(first) = loaded.first() {
        // The handoff is delivered whether or not its goal can be remembered.
        let _ = progress::inherit_goal(ctx, first, &pieces[0].text);
    }
    if let ([.., live, snapshot], [.., live_piece, snapshot_piece]) = (&*loaded, &mut *pieces)
        && live.identity.kind == Kind::Live
    {
        let is_outdated = snapshot.identity.written <= live.identity.written;
        snapshot_piece.trim(if is_outdated { &["Goal", "State"] } else { &[] }, &live_piece.text);
        // Only its heading is left when the live handoff has said it all.
        pieces.pop_if(|snapshot| snapshot.text.lines().count() <= 1);
    }
    pieces.extend(Piece::notes(ctx));
    Ok(compose(&pieces, &doubtful(ctx, &files, &found), settings.max_chars))
}

/// A trial, by hand or in shadow mode, uses nothing up.
fn take(ctx: &Context, reboot: &Handoff) -> Result<bool> {
    let is_trial = ctx.event.is_by_hand() || ctx.config().switches(&HOOK).shadow;
    match ctx.event.session_id().filter(|_| !is_trial) {
        Some(_) => ticket::claim(&ctx.dirs, reboot),
        None => Ok(!ticket::is_delivered(&ctx.dirs, reboot)),
    }
}

/// The handoffs that are young enough, not another's and not superseded, newest first.
fn candidates(
    ctx: &Context,
    files: &[(SystemTime, PathBuf)],
    me: &Identity,
    settings: &Settings,
) -> Result<Vec<(Claim, Handoff)>> {
    let (tickets, own) = (ticket::all(&ctx.dirs)?, ClientProcess::current());
    let is_own = |client: &ClientProcess| Some(client) == own.as_ref();
    let claim = |handoff: &Handoff| {
        let holders =
            || tickets.iter().filter(|it| it.names(handoff)).map(|Ticket { client, .. }| client);
        if holders().any(is_own) {
            return Some(Claim::Ticket);
        }
        let Identity { kind, session, .. } = &handoff.identity;
        let days = if *kind == Kind::Reboot {
            settings.reboot_max_age_days
        } else {
            settings.max_age_days
        };
        if handoff.age().as_hours() >= 24 * i64::from(days)
            || holders().any(ClientProcess::is_running)
        {
            return None;
        }
        let writer = session.as_ref().and_then(|id| Session::with_id(id, &ctx.dirs).entry());
        // A script's run that compacted must not take the place of a person's last session.
        if *kind == Kind::Compact && writer.as_ref().is_some_and(|it| it.is_headless) {
            return None;
        }
        match (writer.and_then(|it| it.client), me.ownership_of(&handoff.identity)) {
            (Some(writer), _) if is_own(&writer) => Some(Claim::SameClient),
            (_, Ownership::Foreign) => None,
            (Some(writer), _) if writer.is_running() => None,
            (_, Ownership::Owned) => Some(Claim::Owned),
            (_, Ownership::Doubtful) => Some(Claim::Doubtful),
        }
    };
    let strongest =
        if ctx.event.subject() == Some("startup") { Claim::Owned } else { Claim::SameClient };
    let mut found: Vec<(Claim, Handoff)> = Vec::new();
    for (changed, file) in files {
        let is_superseded = |(claim, newer): &(Claim, Handoff)| {
            *claim <= strongest && supersedes(&newer.identity, file, *changed)
        };
        if is_recent(*changed) || !found.iter().any(is_superseded) {
            found.extend(Handoff::open(file).and_then(|it| Some((claim(&it)?, it))));
        }
    }
    found.sort_by(|(_, a), (_, b)| Handoff::newer_first(a, b));
    Ok(found)
}

fn is_recent(changed: SystemTime) -> bool {
    changed.elapsed().unwrap_or_default() < Duration::from_hours(DOUBTFUL_HOURS.unsigned_abs())
}

/// Whether a file is the live or compact handoff of an earlier session, and so need not be read.
fn supersedes(newer: &Identity, file: &Path, changed: SystemTime) -> bool {
    newer.kind != Kind::Reboot
        && Timestamp::try_from(changed).is_ok_and(|changed| changed < newer.written)
        && Store::session_of(file).is_some_and(|it| Some(it) != newer.session.as_deref())
}

/// Recent files that may be meant for this session, and reboot handoffs that nothing has stamped.
fn doubtful(
    ctx: &Context,
    files: &[(SystemTime, PathBuf)],
    found: &[(Claim, Handoff)],
) -> Vec<PathBuf> {
    let is_pending = |it: &Handoff| match it.identity.kind {
        Kind::Reboot => !ticket::is_delivered(&ctx.dirs, it),
        kind => kind == Kind::Live,
    };
    let stamped = found.iter().filter(|(claim, it)| {
        *claim == Claim::Doubtful && it.age().as_hours() < DOUBTFUL_HOURS && is_pending(it)
    });
    let unstamped =
        files.iter().take_while(|(changed, _)| is_recent(*changed)).map(|(_, file)| file);
    let unstamped = unstamped
        .filter(|file| files::name(file).starts_with("reboot-") && Handoff::open(file).is_none());
    unstamped.chain(stamped.map(|(_, it)| &it.file)).take(MAX_DOUBTFUL).cloned().collect()
}
