//! Keeps the variables that a command changed, for the session's later Bash calls.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::PathBuf;

use anyhow::ensure;
use tenter::prelude::*;
use tenter::{protocol, text};

/// The shell changes these by itself.
const THE_SHELLS_OWN: &[&str] = &["_", "OLDPWD", "PWD", "SHLVL"];

pub struct Export {
    target: PathBuf,
    snapshots: tempfile::TempDir,
}

impl Export {
    pub fn new() -> Result<Self> {
        let target = protocol::session_env_file();
        let target = target.context("--export works only at SessionStart")?;
        Ok(Self { target, snapshots: tempfile::tempdir()? })
    }

    /// Goes before the command, and records the environment at its start and at its end.
    pub fn prelude(&self) -> String {
        let record = |name| {
            let path = self.snapshots.path().join(name);
            format!("/usr/bin/env -0 >{}", text::quote(&path.to_string_lossy()))
        };
        format!("{}; trap {} EXIT; ", record("before"), text::quote(&record("after")))
    }

    pub fn save(&self) -> Result<()> {
        let (before, after) = (self.snapshot("before")?, self.snapshot("after")?);
        let removed = before.keys().filter(|name| !after.contains_key(*name));
        let changed = after.iter().filter(|(name, value)| before.get(*name) != Some(value));
        let lines: String = removed
            .map(|name| format!("unset {name}\n"))
            .chain(changed.map(|(name, value)| assignment(name, before.get(name), value)))
            .collect();
        let file = OpenOptions::new().create(true).append(true).open(&self.target);
        file.and_then(|mut file| file.write_all(lines.as_bytes()))
            .with_context(|| format!("cannot write {}", self.target.display()))
    }

    fn snapshot(&self, name: &str) -> Result<BTreeMap<String, String>> {
        let bytes = fs::read(self.snapshots.path().join(name)).unwrap_or_default();
        ensure!(!bytes.is_empty(), "its variables are lost if it uses `exec` or traps EXIT");
        let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let text = String::from_utf8_lossy(&bytes);
        let variables = text.split('\0').filter_map(|entry| entry.split_once('='));
        let kept = variables.filter(|(name, _)| is_plain(name) && !THE_SHELLS_OWN.contains(name));
        Ok(kept.map(|(name, value)| (name.into(), value.into())).collect())
    }
}

/// What was added to a search path is written as an addition, so that two hooks can both add to it.
fn assignment(name: &str, old: Option<&String>, new: &str) -> String {
    let old = old.filter(|old| name.ends_with("PATH") && !old.is_empty());
    let is_whole = |(head, tail): &(&str, &str)| {
        (head.is_empty() || head.ends_with(':')) && (tail.is_empty() || tail.starts_with(':'))
    };
    match old.and_then(|old| new.rsplit_once(old.as_str())).filter(is_whole) {
        Some((head, tail)) => {
            format!("export {name}={}\"${name}\"{}\n", text::quote(head), text::quote(tail))
        }
        None => format!("export {name}={}\n", text::quote(new)),
    }
}
