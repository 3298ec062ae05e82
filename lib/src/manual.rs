//! A hook's flags for use by hand, such as `goal-pin --show`. They never wait on stdin.

use std::io::Read;

use anyhow::{Context as _, Result, ensure};

use crate::context::Context;
use crate::dirs::Dirs;
use crate::hook::Hook;
use crate::protocol::{Event, Reply};
use crate::session::registry;
use crate::text;

pub struct Manual {
    /// The flag and then what it takes: `--show`, `--pin TEXT` or `--on [away]`.
    pub usage: &'static str,
    pub help: &'static str,
    /// Gets the session's context and the words after the flag, and returns what to print.
    pub run: fn(&Context, words: &str) -> Result<String>,
}

/// It exits 1 if it changed the text, and 2 if it could not read it.
#[derive(Clone, Copy)]
pub struct Filter {
    pub flag: &'static str,
    pub run: fn(&Context, text: &str) -> String,
}

impl Filter {
    pub(crate) fn answer(&self, mut input: impl Read) -> Reply {
        let mut bytes = Vec::new();
        if let Err(error) = input.read_to_end(&mut bytes) {
            return Reply {
                stderr: format!("cannot read stdin: {error}\n"),
                code: 2,
                ..Reply::default()
            };
        }
        let text = String::from_utf8_lossy(&bytes);
        let stdout = (self.run)(&Context::new(Event::default()), &text);
        Reply { code: u8::from(stdout != text), stdout, ..Reply::default() }
    }
}

impl Manual {
    fn flag(&self) -> &str {
        self.usage.split(' ').next().unwrap_or_default()
    }

    fn answer(&self, args: &[String]) -> Result<String> {
        let (mut session, mut words) = (None, Vec::new());
        let mut args = args.iter().map(String::as_str).filter(|arg| *arg != self.flag());
        while let Some(arg) = args.next() {
            match arg.strip_prefix("--session=") {
                Some(id) => session = Some(id),
                None if arg == "--session" => session = Some(args.next().unwrap_or_default()),
                None => words.push(arg),
            }
        }
        ensure!(session != Some(""), "--session needs a session's id or name");
        let words = words.join(" ");
        let fits = match self.usage.split_once(' ') {
            Some((_, takes)) => takes.starts_with('[') || !words.trim().is_empty(),
            None => words.is_empty(),
        };
        fits.then_some(()).with_context(|| format!("usage: {} [--session ID]", self.usage))?;
        let entry = registry::find(&Dirs::new(None), session)?;
        (self.run)(&Context::new(entry.event()), &words)
    }
}

/// `None` when the arguments have none of the hook's manual flags.
pub(crate) fn answer(hook: &Hook, args: &[String]) -> Option<Reply> {
    let manual = args.iter().find_map(|arg| hook.manual.iter().find(|it| it.flag() == arg))?;
    Some(match manual.answer(args) {
        Ok(said) => Reply { stdout: text::clean(said.trim_end()) + "\n", ..Reply::default() },
        Err(error) => Reply {
            stderr: text::clean(&format!("{}: {error:#}\n", hook.name)),
            code: 1,
            ..Reply::default()
        },
    })
}
