//! The client's settings files, and the handlers that are wired in them.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tenter::dirs::Dirs;
use tenter::hook::Hook;
use tenter::wiring::Launch;
pub use tenter::wiring::Scope;

pub use tenter_hooks::MANAGER;

/// Each settings file that exists, or why it cannot be read.
pub fn files(dirs: &Dirs) -> Vec<Result<SettingsFile>> {
    Scope::present(dirs).map(|(scope, _)| SettingsFile::read(scope, dirs)).collect()
}

pub struct SettingsFile {
    pub scope: Scope,
    pub path: PathBuf,
    /// `None` when there is no such file.
    pub text: Option<String>,
    /// An object, which is empty if the file is missing or blank.
    pub json: Value,
}

impl SettingsFile {
    pub fn read(scope: Scope, dirs: &Dirs) -> Result<Self> {
        let path = scope.path(dirs)?;
        let text = crate::setup::change::read(&path)?;
        let json = match text.as_deref().unwrap_or_default().trim_start_matches('\u{feff}') {
            blank if blank.trim_ascii().is_empty() => Value::Object(Default::default()),
            json => serde_json::from_str(json)
                .with_context(|| format!("{} is not valid JSON", path.display()))?,
        };
        ensure!(json.is_object(), "{} does not hold a JSON object", path.display());
        Ok(Self { scope, path, text, json })
    }

    /// Every entry of every `hooks` list, valid or not. Parts of the wrong shape hold none.
    pub fn handlers(&self) -> impl Iterator<Item = Handler<'_>> {
        fn items(list: &Value) -> &[Value] {
            list.as_array().map_or(&[], Vec::as_slice)
        }
        self.json["hooks"].as_object().into_iter().flatten().flat_map(|(event, groups)| {
            items(groups).iter().flat_map(move |group| {
                let matcher = group["matcher"].as_str().unwrap_or_default();
                items(&group["hooks"]).iter().map(move |fields| Handler { event, matcher, fields })
            })
        })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Handler<'a> {
    pub event: &'a str,
    /// Empty when there is none.
    pub matcher: &'a str,
    /// The handler as written: `type`, `command`, `args`, `timeout` and so on.
    pub fields: &'a Value,
}

impl Handler<'_> {
    /// The program that a command handler starts, and its arguments. A bare name stays bare if it
    /// is not on `PATH`.
    pub fn argv(&self, dirs: &Dirs) -> Option<(PathBuf, Vec<String>)> {
        Launch::of(self.fields, None, dirs).map(|launch| (launch.program, launch.args))
    }

    /// The tenter hook that it runs, directly or through `tenter run`. A program that has gone
    /// missing counts; someone else's of the same name does not.
    pub fn hook(&self, dirs: &Dirs) -> Option<&'static Hook> {
        let (program, args) = self.argv(dirs)?;
        tenter_hooks::named_by(&program, &args)
            .and_then(tenter_hooks::find)
            .filter(|_| !program.exists() || is_ours(&program))
    }
}

/// Whether a file is one of tenter's binaries, of any release. It is read, never run.
pub fn is_ours(path: &Path) -> bool {
    let signature = tenter::runner::SIGNATURE.as_bytes();
    let Some(file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return false };
    let mut window = Vec::with_capacity(1 << 16);
    while let Ok(1..) = (&file).take(1 << 15).read_to_end(&mut window) {
        if memchr::memmem::find(&window, signature).is_some() {
            // A script can mention tenter too, but only a binary holds a NUL.
            return window.contains(&0);
        }
        window.drain(..window.len().saturating_sub(1 << 12));
    }
    false
}
