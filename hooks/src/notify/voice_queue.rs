use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::protocol::Need;
use tenter::session::Session;
use tenter::state::{self, Stored};
use tenter::transcript::{Item, ToolCall, Transcript};
use tenter::{files, text};

use super::wording;

hook! {
    /// Publishes which sessions need you, for a voice or another front end.
    ///
    /// Each waiting session has one file, `DIR/SESSION.json`, which appears whole and goes with the
    /// next prompt. It holds `version` (1), `session`, `project`, `text`, `ts` (Unix seconds) and
    /// `kind`: `permission`, `menu` for a plan or another choice, `finished`, or `waiting` for an
    /// idle session. `tenter voice list` prints the queue and `tenter voice speak` reads it out.
    name: "voice-queue",
    on: &[
        Stop.always().with(&["stop"]),
        Notification.always().with(&["notification"]),
        UserPromptSubmit.always().with(&["prompt"]),
    ],
    settings: &[Settings::TABLE],
    example: r#"{"session_id":"trial","last_assistant_message":"The tests pass."}"#,
    run: publish,
}

settings! {
    pub struct Settings in "voice-queue" {
        /// The queue's folder. By default it is `voice-queue` in the state folder.
        #[project(Never)]
        dir: String = String::new(),
        /// How much of the end of a reply is kept.
        #[project(Never)]
        max_chars: usize = 400,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Permission,
    Menu,
    Finished,
    Waiting,
}

/// A public format: fields may be added, but none is renamed or removed.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub session: String,
    pub project: String,
    pub kind: Kind,
    pub text: String,
    pub ts: i64,
}

impl Entry {
    /// What there is to say beyond its kind, in at most `limit` characters.
    pub fn spoken(&self, limit: usize) -> String {
        let said = wording::spoken(if self.kind == Kind::Finished { &self.text } else { "" });
        // A reply ends on what it needs from the user, so the last sentences are kept.
        let (sentences, mut length): (Vec<_>, _) = (tenter::prose::sentences(&said).collect(), 0);
        let fitting = sentences.iter().rev().take_while(|it| {
            length += it.chars().count();
            length <= limit
        });
        sentences[sentences.len() - fitting.count()..].join(" ")
    }
}

impl Stored for Entry {
    const VERSION: u32 = 1;
}

fn folder(ctx: &Context) -> Result<PathBuf> {
    let Settings { dir, .. } = ctx.settings();
    Ok(if dir.is_empty() { ctx.dirs.state()?.join(HOOK.name) } else { ctx.dirs.of_user(&dir) })
}

fn publish(ctx: &Context) -> Result<Verdict> {
    let event = &ctx.event;
    let Some(session) = event.session_id().filter(|_| !ctx.session().is_headless()) else {
        return Ok(Verdict::PASS);
    };
    let file = folder(ctx)?.join(format!("{}.json", text::file_name(session)));
    let named = HOOK.on.iter().find(|trigger| event.is_by_hand() && ctx.args == trigger.args);
    let message = || event.notification().map(text::clean);
    let (kind, said) = match (named.map(|trigger| trigger.event).or(event.kind()), event.need()) {
        (Some(UserPromptSubmit), _) => return remove(&file).map(|()| Verdict::PASS),
        (Some(Stop), _) => (Kind::Finished, wording::reply(ctx)),
        (_, Some(Need::Permission)) if !open_call(ctx).is_some_and(|it| it.offers_choice()) => {
            (Kind::Permission, message())
        }
        (_, Some(Need::Permission | Need::Choice)) => (Kind::Menu, message()),
        (_, Some(Need::Prompt)) if !file.exists() => (Kind::Waiting, message()),
        _ => return Ok(Verdict::PASS),
    };
    // The registry is how a reader learns that the session has ended.
    ctx.session().register();
    let line = said.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
    let text = text::last(&line, ctx.settings::<Settings>().max_chars).into();
    let (project, ts) = (wording::project(ctx), Timestamp::now().as_second());
    state::write(&file, &Entry { session: text::excerpt(session, 200), project, kind, text, ts })?;
    Ok(Verdict::PASS)
}

/// The call whose dialog is on the screen: the first of the newest message that has no result.
fn open_call(ctx: &Context) -> Option<ToolCall> {
    let (mut answered, mut message, mut first) = (Vec::new(), None, None);
    for row in ctx.transcript()?.turn() {
        match row.item {
            Item::Results(results) => answered.extend(results.into_iter().map(|it| it.call)),
            Item::Assistant(part)
                if *message.get_or_insert(part.message.clone()) == part.message =>
            {
                first = part.calls.into_iter().find(|call| !answered.contains(&call.id)).or(first);
            }
            Item::Assistant(_) => break,
            _ => {}
        }
    }
    first
}

fn remove(file: &Path) -> Result<()> {
    match fs::remove_file(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", file.display())),
    }
}

/// Permissions first, then the oldest. Entries whose session has ended or moved on are removed.
pub fn pending(ctx: &Context) -> Result<Vec<Entry>> {
    // The folder may be shared with other programs, so a file that is no entry is left alone.
    let read = |file: &Path| serde_json::from_str::<Entry>(&files::read_text(file)?).ok();
    let mut entries = Vec::new();
    for file in fs::read_dir(folder(ctx)?).into_iter().flatten().flatten().map(|it| it.path()) {
        let Some(entry) = (files::extension(&file) == "json").then(|| read(&file)).flatten() else {
            continue;
        };
        if !is_stale(ctx, &entry) {
            entries.push(entry);
        } else if read(&file) == Some(entry) {
            remove(&file)?;
        }
    }
    entries.sort_by_key(|it| (it.kind != Kind::Permission, it.ts, it.session.clone()));
    Ok(entries)
}

fn is_stale(ctx: &Context, entry: &Entry) -> bool {
    const FORGOTTEN_AFTER: i64 = 24 * 60 * 60;
    let known = Session::with_id(&entry.session, &ctx.dirs).entry().unwrap_or_default();
    let has_ended = match known.client {
        Some(_) => !known.is_live(&ctx.dirs),
        None => Timestamp::now().as_second().saturating_sub(entry.ts) > FORGOTTEN_AFTER,
    };
    let last_step = || {
        let transcript = Transcript::open(known.transcript.as_deref()?)?;
        let mut rows = transcript.newest_first().filter(|row| !row.is_sidechain);
        rows.find(|row| !matches!(row.item, Item::Title(_)))?.time
    };
    has_ended || last_step().is_some_and(|time| time.as_second() > entry.ts)
}
