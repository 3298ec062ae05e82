use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::text;

use super::tmux::{Pane, Place};

hook! {
    /// Makes tmux show the name that you gave the session.
    ///
    /// At the next prompt after `/rename`, the pane's tmux session takes that name, with a suffix from
    /// `-2` to `-9` if it is in use. This happens only when the name changes, so a rename of your own
    /// stands. A tmux session that holds another live session is left alone.
    name: "tmux-name-sync",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    tools: &["tmux"],
    run: sync,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Session,
    Window,
}

settings! {
    pub struct Settings in "tmux-name-sync" {
        /// What is renamed: "session" or "window".
        #[project(Sets)]
        target: Target = Target::Session,
    }
}

const MAX_NAME: usize = 40;
const KEPT_FOR: Duration = Duration::from_hours(14 * 24);

/// Kept for the client and not the session, because a name carries over `/clear`.
#[derive(Serialize, Deserialize)]
struct Applied {
    name: String,
}

impl Stored for Applied {
    const VERSION: u32 = 1;
}

impl Target {
    /// The id and the name of the one that holds a pane.
    fn of(self, place: &Place) -> (&str, &str) {
        match self {
            Self::Session => (&place.session_id, &place.session),
            Self::Window => (&place.window_id, &place.window),
        }
    }
}

fn sync(ctx: &Context) -> Result<Verdict> {
    let Some(pane) = Pane::current().filter(|_| ctx.has_audience()) else {
        return Ok(Verdict::PASS);
    };
    let Some(entry) = ctx.session().entry() else { return Ok(Verdict::PASS) };
    // Even unnamed, it must be known to the sessions that share its tmux session.
    if !Pane::of(&entry, &ctx.dirs).is_some_and(|known| known.is(&pane)) {
        pane.store(ctx)?;
    }
    let Some(name) = ctx.session().name() else { return Ok(Verdict::PASS) };
    let folder = ctx.dirs.state()?.join("tmux-names");
    let owner = entry.client.as_ref().map_or(entry.id.clone(), ToString::to_string);
    let file = folder.join(format!("{}.json", text::file_name(&owner)));
    if state::read::<Applied>(&file)?.is_none_or(|applied| applied.name != name)
        && rename(ctx, &pane, &name)
    {
        state::remove_older(&folder, KEPT_FOR);
        state::write(&file, &Applied { name })?;
    }
    Ok(Verdict::PASS)
}

/// False while tmux does not answer or another session shares the target: it is worth trying again.
fn rename(ctx: &Context, pane: &Pane, name: &str) -> bool {
    let (Settings { target }, Some(places)) = (ctx.settings(), pane.places()) else { return false };
    let Some(here) = pane.place_in(&places) else { return true };
    let id = target.of(here).0;
    let shares_target = |other: &Pane| {
        other.shares_server_with(pane)
            && other.place_in(&places).is_some_and(|place| target.of(place).0 == id)
    };
    if !Pane::other_sessions(ctx, shares_target).is_empty() {
        return false;
    }

    let plain = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '-' };
    let name: String = name.chars().map(plain).take(MAX_NAME).collect();
    let (command, rivals): (_, Vec<_>) = match target {
        Target::Session => ("rename-session", places.iter().collect()),
        Target::Window => {
            ("rename-window", places.iter().filter(|it| it.session_id == here.session_id).collect())
        }
    };
    let is_free =
        |name: &String| rivals.iter().map(|it| target.of(it)).all(|it| it.0 == id || it.1 != name);
    let suffixed = (2..=9).map(|suffix| format!("{name}-{suffix}"));
    if let Some(free) = std::iter::once(name.clone()).chain(suffixed).find(is_free) {
        // A name in tmux is a convenience, and not worth a message at a prompt.
        let _ = pane.ask(&[command, "-t", id, "--", &free]);
    }
    true
}
