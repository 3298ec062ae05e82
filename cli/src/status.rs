//! Whether a hook would act in the current folder.

use std::fmt;

use tenter::config::Config;
use tenter::dirs::Dirs;
use tenter::hook::Hook;
use tenter::release;

use crate::catalog;
use crate::ui::{self, BAD, DIM, GOOD, WARN, paint};
use crate::wired::{self, Scope};

pub struct Survey {
    dirs: Dirs,
    config: Config,
    wired: Vec<Wired>,
    all_disabled: bool,
}

struct Wired {
    hook: &'static str,
    scope: Scope,
    can_start: bool,
}

pub struct Status {
    pub state: State,
    /// The settings files that wire it.
    pub scopes: Vec<&'static str>,
}

#[derive(Clone, Copy)]
pub enum State {
    Absent,
    On,
    Off,
    Shadow,
    Snoozed,
    /// Its program is missing or cannot be run.
    Broken,
}

impl Survey {
    /// Warns of each settings file that cannot be read.
    pub fn take() -> Self {
        let dirs = Dirs::new(None);
        let (mut wired, mut all_disabled) = (Vec::new(), false);
        for file in wired::files(&dirs) {
            let Ok(file) = file.inspect_err(|error| ui::warn(format_args!("{error:#}"))) else {
                continue;
            };
            all_disabled = file.json["disableAllHooks"].as_bool().unwrap_or(all_disabled);
            wired.extend(catalog::wired_in(&file, &dirs).into_iter().map(|(hook, handler)| {
                let program = handler.argv(&dirs).map(|(program, _)| program);
                let can_start = program.is_none_or(|it| crate::setup::change::is_executable(&it));
                Wired { hook: hook.name, scope: file.scope, can_start }
            }));
        }
        Self { config: Config::load(&dirs), dirs, wired, all_disabled }
    }

    pub fn status(&self, hook: &Hook) -> Status {
        let handlers = || self.wired.iter().filter(|it| it.hook == hook.name);
        let mut scopes: Vec<_> = handlers().map(|it| it.scope.name()).collect();
        scopes.dedup();
        let switches = self.config.switches(hook);
        let state = match () {
            _ if scopes.is_empty() => State::Absent,
            _ if self.all_disabled => State::Off,
            _ if !catalog::has_program(hook) => State::On,
            _ if handlers().any(|it| !it.can_start) => State::Broken,
            _ if !switches.enabled => State::Off,
            _ if release::snoozed_until(&self.dirs, hook.name).is_some() => State::Snoozed,
            _ if switches.shadow => State::Shadow,
            _ => State::On,
        };
        Status { state, scopes }
    }
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Absent => "not installed",
            Self::On => "on",
            Self::Off => "off",
            Self::Shadow => "shadow",
            Self::Snoozed => "snoozed",
            Self::Broken => "broken",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let style = match self {
            Self::Absent => DIM,
            Self::On => GOOD,
            Self::Broken => BAD,
            Self::Off | Self::Shadow | Self::Snoozed => WARN,
        };
        f.write_str(&paint(style, self.name()))
    }
}
