//! The declaration of a hook: the one source of its wiring, help, reference page and schema.

use std::fmt;
use std::path::Path;

use anyhow::Result;

use crate::config::Table;
use crate::context::Context;
use crate::manual::{Filter, Manual};
use crate::protocol::{Event, EventKind};
use crate::verdict::Verdict;
use crate::worker::Worker;

/// Declared with [`hook!`](crate::hook!).
pub struct Hook {
    pub name: &'static str,
    /// The declaration's doc comment, as written. See [`Hook::description`].
    pub docs: &'static str,
    pub on: &'static [Trigger],
    pub role: Role,
    /// The tables of `tenter.toml` that it reads.
    pub settings: &'static [Table],
    /// Hooks that it needs, which are installed with it.
    pub partners: &'static [&'static str],
    /// A skill that is installed with it.
    pub skill: Option<Skill>,
    /// Whether it reads what `tenter statusline` stores, or shows something there.
    pub status_line: bool,
    /// Programs that it runs, which `tenter doctor` looks for on `PATH`.
    pub tools: &'static [&'static str],
    /// A payload to try by hand. A safety guard stops it, unless it has a `drill`.
    pub example: &'static str,
    /// The arguments to try it with, if it needs any.
    pub example_args: &'static [&'static str],
    /// For a safety guard whose sample cannot be a constant: `tenter doctor` fires this instead.
    pub drill: Option<Drill>,
    /// Faults in the user's settings that are too costly to look for on every call, such as a rule
    /// that misses its own examples. `tenter doctor` calls it with an empty event.
    pub self_check: fn(&Context) -> Vec<String>,
    /// Seconds after which the client gives up on it. More than any deadline of its own.
    pub timeout: u32,
    pub run: fn(&Context) -> Result<Verdict>,
    /// Its flags for use by hand.
    pub manual: &'static [Manual],
    /// A flag that makes it a filter from stdin to stdout.
    pub filter: Option<Filter>,
    /// What [`worker::spawn`](crate::worker::spawn) starts.
    pub worker: Option<Worker>,
}

/// Prepares the empty folder that the guard will run in, with default settings, and returns a
/// payload, as typed by hand, that it must stop there.
pub type Drill = fn(folder: &Path) -> Result<String>;

/// Becomes `skills/NAME/SKILL.md`, with the hook's [`Trigger::in_skill`] wiring in its front matter.
#[derive(Debug, Clone, Copy)]
pub struct Skill {
    pub name: &'static str,
    /// Tells the model when to use it.
    pub description: &'static str,
    /// Markdown, without front matter.
    pub body: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Blocks when it fails, and a project cannot loosen it without the user's trust.
    SafetyGuard,
    /// Stops nothing when it fails.
    Adviser,
}

impl Hook {
    #[doc(hidden)]
    pub const DEFAULTS: Self = Self {
        name: "",
        docs: "",
        on: &[],
        role: Role::Adviser,
        settings: &[],
        partners: &[],
        skill: None,
        status_line: false,
        tools: &[],
        example: "{}",
        example_args: &[],
        drill: None,
        self_check: |_| Vec::new(),
        timeout: 30,
        run: |_| Ok(Verdict::PASS),
        manual: &[],
        filter: None,
        worker: None,
    };

    pub fn is_safety_guard(&self) -> bool {
        self.role == Role::SafetyGuard
    }

    /// What it does, in Markdown.
    pub fn description(&self) -> String {
        let lines: Vec<_> =
            self.docs.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
        lines.join("\n")
    }

    /// The first line of the description.
    pub fn summary(&self) -> &'static str {
        self.docs.lines().next().unwrap_or_default().trim()
    }

    /// Whether it has anything to do with the event. One with no wiring of its own takes them all.
    pub fn takes(&self, event: &Event) -> bool {
        self.on.is_empty() || self.on.iter().any(|trigger| trigger.fires_on(event))
    }
}

/// One entry in the client's settings.
#[derive(Debug, Clone, Copy)]
pub struct Trigger {
    pub event: EventKind,
    /// Names joined by `|`, each exact or ending in `.*`. Empty matches everything.
    pub matcher: &'static str,
    /// What the hook is started with: its mode flag.
    pub args: &'static [&'static str],
    /// Replaces the hook's own timeout.
    pub timeout: Option<u32>,
    pub is_async: bool,
    pub is_in_skill: bool,
}

impl EventKind {
    pub const fn of(self, matcher: &'static str) -> Trigger {
        Trigger {
            event: self,
            matcher,
            args: &[],
            timeout: None,
            is_async: false,
            is_in_skill: false,
        }
    }

    pub const fn always(self) -> Trigger {
        self.of("")
    }
}

impl Trigger {
    /// `Stop.always().with(&["--stop"])`.
    pub const fn with(self, args: &'static [&'static str]) -> Self {
        Self { args, ..self }
    }

    /// Gives this event a timeout of its own.
    pub const fn within(self, seconds: u32) -> Self {
        Self { timeout: Some(seconds), ..self }
    }

    /// The client does not wait for the hook, which therefore stops nothing.
    pub const fn in_background(self) -> Self {
        Self { is_async: true, ..self }
    }

    /// Wired in the hook's [`Skill`] and not in settings: it fires once after the skill is used.
    pub const fn in_skill(self) -> Self {
        Self { is_in_skill: true, ..self }
    }

    fn fires_on(&self, event: &Event) -> bool {
        let matches = |subject: &str| {
            self.matcher.split('|').any(|name| {
                name.strip_suffix(".*").map_or(name == subject, |stem| subject.starts_with(stem))
            })
        };
        event.kind() == Some(self.event)
            && (self.matcher.is_empty() || event.subject().is_none_or(matches))
    }
}

impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.matcher {
            "" => f.write_str(self.event.name()),
            matcher => write!(f, "{} ({matcher})", self.event.name()),
        }
    }
}

/// Matchers that several hooks use.
pub struct Tools;

impl Tools {
    pub const AGENTS: &str = "Agent|Task";
    pub const SHELL: &str = "Bash|Monitor";
    pub const EDITORS: &str = "Edit|Write|MultiEdit|NotebookEdit";
    pub const WRITERS: &str = "Edit|Write|MultiEdit|NotebookEdit|Bash|Monitor";
}

/// Declares the module's `HOOK`. The doc comment is what users read. As in a struct, it may end
/// with `..BASE`, for the fields that several hooks have in common.
///
/// ```ignore
/// use tenter::prelude::*;
///
/// hook! {
///     /// Reminds the model where releases are made.
///     name: "release-note",
///     on: &[PreToolUse.of(Tools::SHELL)],
///     run: |_| Ok(Verdict::note("Releases are made in CI.")),
/// }
/// ```
#[macro_export]
macro_rules! hook {
    ($(#[doc = $doc:literal])+ $($field:ident: $value:expr),+ $(,)?) => {
        $crate::hook! { $(#[doc = $doc])+ $($field: $value,)+ ..$crate::hook::Hook::DEFAULTS }
    };
    ($(#[doc = $doc:literal])+ $($field:ident: $value:expr,)+ ..$base:expr) => {
        $(#[doc = $doc])+
        #[allow(clippy::needless_update)]
        pub static HOOK: $crate::hook::Hook = $crate::hook::Hook {
            docs: concat!($($doc, "\n"),+),
            $($field: $value,)+
            ..$base
        };
    };
}

/// The whole of a hook's binary: `tenter::main!(path::to::its::module);`.
#[macro_export]
macro_rules! main {
    ($($module:ident)::+) => {
        fn main() -> std::process::ExitCode {
            $crate::runner::main(&$($module)::+::HOOK, std::env::args_os().skip(1)).into()
        }
    };
}
