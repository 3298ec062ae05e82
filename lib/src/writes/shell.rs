//! The writes of a shell line, from the effects of its calls.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Action, Content, Write, tidy};
use crate::context::Context;
use crate::shell::effects::{self, Effect, Mode};
use crate::shell::{Arg, Call, GitCall, UNKNOWN, glob};

/// Text that is copied on from an earlier write is given up past this size, to bound the memory.
const MAX_CARRIED: usize = 16 << 20;

pub fn writes(ctx: &Context) -> Vec<Write<'_>> {
    let mut found = Found { ctx, writes: Vec::new(), latest: HashMap::new(), carried: 0 };
    for call in ctx.line().calls.iter().filter(|call| call.is_local()) {
        effects::of(call).into_iter().for_each(|effect| found.take(call, &call.dir, effect));
        if let Some(git) = GitCall::of(call) {
            effects::of_git(&git).into_iter().for_each(|effect| found.take(call, &git.dir, effect));
        }
    }
    found.writes
}

struct Found<'a> {
    ctx: &'a Context,
    writes: Vec<Write<'a>>,
    /// The last write to each path.
    latest: HashMap<PathBuf, usize>,
    carried: usize,
}

impl<'a> Found<'a> {
    fn take(&mut self, call: &'a Call, dir: &Path, effect: Effect) {
        match effect {
            Effect::MakeDir { .. } => {}
            Effect::Delete { path, recursive } => {
                for path in paths(dir, &path) {
                    self.push(call, &path, Action::Deletes { recursive }, Content::Gone);
                }
            }
            Effect::Write { path, mode, text } => {
                for path in paths(dir, &path) {
                    match self.last_content(&path) {
                        Some(Content::Printed(_, earlier)) if mode == Mode::Append => {
                            earlier.push_str(&text);
                        }
                        earlier => {
                            let is_fresh = matches!(earlier, Some(Content::Gone));
                            let mode = if is_fresh { Mode::Replace } else { mode };
                            let content = Content::Printed(mode, text.to_string());
                            self.push(call, &path, Action::Writes, content);
                        }
                    }
                }
            }
            Effect::Transfer { from, to, moves, .. } => {
                for (from, to) in transfers(dir, &from, &to) {
                    let content = self.content_of(&from);
                    if moves {
                        self.push(call, &from, Action::MovesAway { to: to.clone() }, Content::Gone);
                    }
                    self.push(call, &to, Action::Receives { from, moves }, content);
                }
            }
        }
    }

    /// What a file holds at this point of the line.
    fn content_of(&mut self, path: &Path) -> Content<'a> {
        let room = MAX_CARRIED - self.carried;
        match self.last_content(path).cloned() {
            Some(Content::Printed(Mode::Replace, text)) if text.len() <= room => {
                self.carried += text.len();
                Content::Printed(Mode::Replace, text)
            }
            Some(copy @ Content::CopyOf(_)) => copy,
            Some(Content::Printed(..)) => Content::Printed(Mode::Replace, UNKNOWN.into()),
            _ => Content::CopyOf(path.into()),
        }
    }

    fn last_content(&mut self, path: &Path) -> Option<&mut Content<'a>> {
        Some(&mut self.writes[*self.latest.get(path)?].content)
    }

    fn push(&mut self, call: &'a Call, path: &Path, action: Action, content: Content<'a>) {
        self.latest.insert(path.into(), self.writes.len());
        self.writes.push(Write { call: Some(call), ..Write::new(self.ctx, path, action, content) });
    }
}

/// Each path that is copied or moved, with its new path.
pub fn transfers(dir: &Path, from: &Arg, to: &Arg) -> Vec<(PathBuf, PathBuf)> {
    let target = crate::shell::join(dir, to);
    let keeps_name = from.is_glob && Path::new(from.as_str()).file_name() == target.file_name();
    let pair = |from: PathBuf| {
        let name = from.file_name().filter(|_| keeps_name);
        let to = tidy(&name.map_or(target.clone(), |name| target.with_file_name(name)));
        (from, to)
    };
    paths(dir, from).into_iter().map(pair).collect()
}

/// A pattern that finds nothing stands for itself, as it does in the shell.
pub fn paths(dir: &Path, word: &Arg) -> Vec<PathBuf> {
    let path = crate::shell::join(dir, word);
    let found = (word.is_glob && glob::is_pattern(word)).then(|| glob::expand(&path)).flatten();
    found
        .filter(|found| !found.is_empty())
        .unwrap_or(vec![path])
        .iter()
        .map(|it| tidy(it))
        .collect()
}
