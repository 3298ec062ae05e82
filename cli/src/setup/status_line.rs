//! Makes `tenter statusline` the client's status line, around the one that was there.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;
use tenter::text;

use super::document::Document;
use super::site::Site;
use crate::wired::{self, MANAGER, Scope};

const COMMAND: &str = "/statusLine/command";

fn command(settings: &Value) -> Option<&str> {
    settings.pointer(COMMAND)?.as_str()
}

/// The status line that a project's local settings would hide.
fn inherited(site: &Site) -> Option<String> {
    let files = wired::files(&site.dirs).into_iter().flatten().rev();
    let mut wider = files.filter(|file| site.scope == Scope::Local && file.scope != Scope::Local);
    wider.find_map(|file| command(&file.json).map(String::from))
}

/// The status line's command, as the client would see it from this site.
pub fn current(site: &Site, settings: &Value) -> Option<String> {
    command(settings).map(String::from).or_else(|| inherited(site))
}

pub fn is_ours(command: &str) -> bool {
    let words = shlex::split(command).unwrap_or_default();
    matches!(&*words, [program, first, ..] if Path::new(program).ends_with(MANAGER) && first == "statusline")
}

fn bare(site: &Site) -> String {
    format!("{} statusline", text::quote(&site.manager().to_string_lossy()))
}

pub fn wire(site: &Site, document: &mut Document) -> Result<()> {
    let ours = match current(site, &document.json) {
        Some(theirs) if is_ours(&theirs) => return Ok(()),
        Some(theirs) => format!("{} --wrap {}", bare(site), text::quote(&theirs)),
        None => bare(site),
    };
    if command(&document.json).is_some() {
        return document.set(COMMAND, &ours);
    }
    ensure!(
        document.json.get("statusLine").is_none(),
        "`statusLine` has no command to wrap. Mend it, or pass --no-status-line."
    );
    let value = format!("{{\n\t\"type\": \"command\",\n\t\"command\": {}\n}}", Value::from(ours));
    document.append("", Some("statusLine"), &value)
}

pub fn unwire(site: &Site, document: &mut Document) -> Result<()> {
    let rest = command(&document.json).and_then(|command| command.strip_prefix(&bare(site)));
    match rest.and_then(shlex::split).as_deref() {
        Some([]) => document.remove("/statusLine"),
        Some([flag, theirs]) if flag == "--wrap" => {
            let was_here = document.originals.contains_key(COMMAND) || site.scope == Scope::User;
            if was_here || inherited(site).is_none() {
                document.set(COMMAND, theirs)
            } else {
                document.remove("/statusLine")
            }
        }
        _ => Ok(()),
    }
}
