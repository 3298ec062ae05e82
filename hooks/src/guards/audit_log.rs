use std::path::Path;
use std::{env, fs};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::{secrets, text};

use super::paste_guard;

hook! {
    /// Keeps a record of every prompt.
    ///
    /// Each is one JSON line with the time in UTC, the session, the directory, the OS user, the
    /// text and the number of redactions. There is one file for each month, and none is ever
    /// removed. What `paste-guard` would stop is replaced with labels, whether or not that hook is
    /// installed. It never stops a prompt.
    name: "audit-log",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"Add a retry to the upload"}"#,
    run: check,
}

settings! {
    pub struct Settings in "audit-log" {
        /// The folder for the files. By default it is `audit` in tenter's state folder.
        #[project(Never)]
        dir: Option<String> = None,
        /// Whether credentials and personal data are replaced with labels.
        #[project(Never)]
        redact: bool = true,
    }
}

#[derive(Serialize, Deserialize)]
struct Record {
    time: Timestamp,
    session: Option<String>,
    cwd: String,
    user: String,
    text: String,
    redactions: usize,
}

impl Stored for Record {
    const VERSION: u32 = 1;
}

fn check(ctx: &Context) -> Result<Verdict> {
    let Some(prompt) = ctx.event.prompt() else { return Ok(Verdict::PASS) };
    Ok(match record(ctx, prompt) {
        Err(error) if ctx.session().first_time(HOOK.name) => {
            Verdict::notice(format!("Prompts are not being recorded: {error:#}"))
        }
        _ => Verdict::PASS,
    })
}

fn record(ctx: &Context, prompt: &str) -> Result<()> {
    let settings: Settings = ctx.settings();
    let folder = match &settings.dir {
        Some(dir) => ctx.dirs.of_user(dir),
        None => ctx.dirs.state()?.join("audit"),
    };
    let labels = |text: &str| secrets::labels(text.as_bytes()).count();
    let text = match settings.redact {
        true => text::clean(&secrets::replace(prompt, &paste_guard::sensitive(ctx, prompt))),
        false => prompt.into(),
    };
    let record = Record {
        time: Timestamp::now(),
        session: ctx.event.session_id().map(Into::into),
        cwd: ctx.cwd().to_string_lossy().into(),
        user: os_user(),
        redactions: labels(&text).saturating_sub(labels(prompt)),
        text,
    };
    let file = Path::new(&record.time.strftime("%Y-%m").to_string()).with_extension("jsonl");
    state::append(&folder.join(file), &record).map(drop)
}

/// A static binary cannot ask the name service, and macOS does not list people in `/etc/passwd`.
fn os_user() -> String {
    let id = rustix::process::getuid().as_raw().to_string();
    let accounts = fs::read_to_string("/etc/passwd").unwrap_or_default();
    let account = accounts.lines().find(|line| line.split(':').nth(2) == Some(&id));
    let listed = account.and_then(|line| line.split(':').next()).map(String::from);
    listed.or_else(|| env::var("USER").ok()).unwrap_or(id)
}
