use tenter::handoff::{self, Identity, Kind, Store};
use tenter::prelude::*;
use tenter::text;

use super::progress::{self, Requests, section};

hook! {
    /// Keeps a handoff of the session up to date, so that a crash or `/clear` loses little.
    ///
    /// After every turn it rewrites the session's `live` handoff with the goal, the git state, the
    /// last requests and the end of the reply. It calls no model and says nothing.
    /// `sessionstart-handoff` gives the file to the next session, and `tenter handoff show` prints it.
    name: "stop-handoff",
    on: &[Stop.always()],
    settings: &[Settings::TABLE, handoff::Settings::TABLE],
    run: save,
}

settings! {
    pub struct Settings in "stop-handoff" {
        /// How many of the last prompts are kept, at most 50.
        #[project(Sets)]
        requests: usize = 3,
        /// How many uncommitted files are named.
        #[project(Sets)]
        files: usize = 15,
    }
}

const MAX_REPLY: usize = 400;

fn save(ctx: &Context) -> Result<Verdict> {
    let Some(session) = ctx.event.session_id().filter(|_| ctx.has_audience()) else {
        return Ok(Verdict::PASS);
    };
    let requests = Requests::of(ctx)?;
    if requests.first.is_none() {
        return Ok(Verdict::PASS);
    }
    let settings: Settings = ctx.settings();
    let state = match ctx.repo() {
        Some(repo) => progress::git(repo, settings.files),
        None => vec![format!("Folder: {}", ctx.cwd().display())],
    };
    let body = [
        section("## Goal", progress::goal(ctx, &requests)),
        section("## State", state),
        section("## Recent requests", requests.last(settings.requests)),
        format!("## Last reply\n{}", progress::quoted(&ending(&ctx.reply().unwrap_or_default()))),
    ];
    let store = Store::open(ctx)?;
    store.write(
        &store.file_of(Kind::Live, session),
        &Identity::here(ctx, Kind::Live),
        &body.concat(),
    )?;
    Ok(Verdict::PASS)
}

/// Cleaned before the cut, which could leave too little of a secret to recognise.
fn ending(reply: &str) -> String {
    let reply = text::clean(reply.trim());
    let end = text::last(&reply, MAX_REPLY);
    if end.len() < reply.len() { format!("…{end}") } else { reply }
}
