//! One command: its assignments and redirects, and what kind of program it names.

use std::path::{Path, PathBuf};

use super::scope::{Changes, POSITIONAL};
use super::{CALL_WEIGHT, Exit, Status, Walker};
use crate::dirs::normalize;
use crate::shell::effects::{self, Effect, Mode};
use crate::shell::syntax::{Command, Kind, Part, Redirection, Word};
use crate::shell::unknown::{Origin, UNKNOWN, is_known};
use crate::shell::{Arg, Call, GitCall, Place, Redirect, is_among, join};

/// How many calls one command becomes, at most, because its words have alternatives.
const MOST_READINGS: usize = 16;

/// A command whose words have been expanded.
#[derive(Clone, Default)]
struct Expanded {
    words: Vec<Arg>,
    redirects: Vec<Redirect>,
    input: Option<String>,
}

impl Walker<'_> {
    pub(super) fn command(&mut self, command: &Command) -> Status {
        match &command.kind {
            Kind::Simple(words) => self.simple(words, &command.redirects),
            kind if command.redirects.is_empty() => self.compound(kind),
            kind => {
                let expanded = self.redirections(&command.redirects);
                self.redirected(expanded, |walker, _| {
                    walker.record(Vec::new());
                    walker.compound(kind)
                })
            }
        }
    }

    fn simple(&mut self, words: &[Word], redirects: &[Redirection]) -> Status {
        let is_assignment = |word: &&Word| matches!(word.first(), Some(Part::Assign(_)));
        let (assignments, words) = words.split_at(words.iter().take_while(is_assignment).count());
        if let Some(status) = self.declaration(words) {
            return status;
        }
        let (words, calls) = (self.words(words), self.line.calls.len());
        let expanded = Expanded { words, ..self.redirections(redirects) };
        if expanded.words.is_empty() {
            assignments.iter().for_each(|word| self.assign(word, false));
            let status =
                if self.line.calls.len() == calls { Status::Likely } else { Status::Unknown };
            if !expanded.redirects.is_empty() {
                self.readings(expanded, 1);
            } else if let Some(text) = expanded.input {
                self.print(&text);
            }
            return status;
        }
        let names = assignments.iter().filter_map(super::builtins::assigned_name);
        let saved = names.map(|name| (name.into(), self.scope.saved(name))).collect();
        assignments.iter().for_each(|word| self.assign(word, true));
        let status = self.readings(expanded, 1);
        self.restore(saved);
        status
    }

    fn restore(&mut self, saved: Changes) {
        saved.into_iter().for_each(|(name, variable)| self.scope.put(&name, variable));
    }

    /// Walks the command once for each value that its words and directory may have.
    fn readings(&mut self, command: Expanded, count: usize) -> Status {
        let paths = command.redirects.iter().map(|redirect| &redirect.path);
        let texts = command.words.iter().chain(paths).map(Arg::as_str).chain([self.scope.dir()]);
        let choice =
            texts.flat_map(|text| self.line.unknowns.within(text)).find_map(|found| match found {
                (mark, Origin::OneOf(values)) if count * values.len() <= MOST_READINGS => {
                    Some((mark, values.clone()))
                }
                _ => None,
            });
        let Some((mark, values)) = choice else {
            return self.redirected(command, Self::call);
        };
        let mut outcomes = Vec::new();
        for value in &values {
            let fill = |arg: &Arg| arg.with_text(arg.replace(mark, value));
            let mut reading = Expanded { words: Vec::new(), ..command.clone() };
            for word in &command.words {
                // Whether it stood in quotes is forgotten by now: a path is taken whole.
                if word.chars().eq([mark]) && !value.starts_with('/') {
                    reading.words.extend(value.split_whitespace().map(|text| word.with_text(text)));
                } else {
                    reading.words.push(fill(word));
                }
            }
            reading.redirects.iter_mut().for_each(|redirect| redirect.path = fill(&redirect.path));
            self.branch(&mut outcomes, |walker| {
                walker.scope.set_dir(walker.scope.dir().replace(mark, value));
                walker.readings(reading, count * values.len())
            });
        }
        self.merge(outcomes);
        Status::Unknown
    }

    fn redirections(&mut self, redirections: &[Redirection]) -> Expanded {
        let mut expanded = Expanded::default();
        for &Redirection { descriptor, operator, ref target } in redirections {
            let Some(word) = target.get() else { continue };
            if operator.starts_with("<<") {
                let ending = if operator == "<<<" { "\n" } else { "" };
                expanded.input = Some(self.joined(word).text + ending);
                continue;
            }
            let path = self.joined(word);
            let is_descriptor =
                path.trim_end_matches('-').bytes().all(|byte| byte.is_ascii_digit());
            match operator {
                "<" => expanded.input = Some(self.contents(&path)),
                "<&" | "<>" => {}
                ">&" if is_descriptor => {}
                _ => {
                    let is_stdout = descriptor.is_none_or(|number| number == 1);
                    expanded.redirects.push(Redirect {
                        path,
                        appends: operator.ends_with(">>"),
                        is_stdout,
                    });
                }
            }
        }
        expanded
    }

    /// The first call that `walk` records is the one that has the redirects.
    fn redirected(
        &mut self,
        command: Expanded,
        walk: impl FnOnce(&mut Self, Vec<Arg>) -> Status,
    ) -> Status {
        let Expanded { words, redirects, input } = command;
        let index = self.line.calls.len();
        let walk = |walker: &mut Self| match input {
            Some(input) => {
                walker.framed(|frame| frame.input = input.into(), |walker| walk(walker, words))
            }
            None => walk(walker, words),
        };
        let (status, output) = match redirects.iter().any(|redirect| redirect.is_stdout) {
            true => self.capture(walk),
            false => (walk(self), String::new()),
        };
        if let Some(call) = self.line.calls.get_mut(index).filter(|_| !redirects.is_empty()) {
            (call.redirects, call.output) = (redirects, output.into());
            self.note_writes(index);
        }
        status
    }

    /// Adds a call to the line, and nothing that it leads to.
    pub(super) fn record(&mut self, mut words: Vec<Arg>) -> Option<usize> {
        let (env, work) = self.scope.environment();
        let size = self.scope.dir().len() + words.iter().map(|word| word.len() + 8).sum::<usize>();
        let index = self.spend(CALL_WEIGHT + work + size).then_some(self.line.calls.len())?;
        self.line.calls.push(Call {
            command: if words.is_empty() { String::new() } else { words.remove(0).text },
            args: words,
            dir: self.scope.dir().into(),
            env,
            input: self.frame.input.clone(),
            is_captured: self.printed.is_some(),
            in_background: self.frame.in_background,
            place: self.frame.place,
            mounts: self.frame.mounts.clone(),
            parent: self.frame.parent,
            is_from_disk: self.frame.is_from_disk,
            precedes: index + 1..usize::MAX,
            ..Call::default()
        });
        Some(index)
    }

    /// Adds a call to the line, with everything that it leads to.
    pub(super) fn call(&mut self, words: Vec<Arg>) -> Status {
        let Some(index) = self.record(words) else { return Status::Unknown };
        let call = self.line.calls[index].clone();
        self.line.calls[index].is_function = self.functions.contains_key(&call.command);
        let followed = self.framed(
            |frame| frame.parent = Some(index),
            |walker| {
                walker
                    .function(&call)
                    .or_else(|| walker.builtin(&call))
                    .or_else(|| walker.wrapper(&call))
                    .or_else(|| walker.task(&call))
                    .or_else(|| walker.script(&call))
                    .or_else(|| walker.guessed_wrapper(&call))
            },
        );
        if let Some(status) = followed {
            self.line.calls[index].delegates = self.line.calls.len() > index + 1;
            return status;
        }
        self.print_output(index);
        self.note_writes(index);
        let is_reliable = is_among("echo printf mkdir touch cp pwd ls rm", call.program())
            || GitCall::of(&call).is_some_and(|git| is_among("add status", git.subcommand));
        if is_reliable { Status::Likely } else { Status::Unknown }
    }

    fn function(&mut self, call: &Call) -> Option<Status> {
        let body = self.functions.get(&call.command)?.clone();
        if let Some(level) = self.active.iter().position(|name| *name == call.command) {
            self.line.is_fork_bomb |= level < self.frame.forked_at && call.args.is_empty();
            // It may be the program of the same name, as in `rm() { command rm "$@"; }`.
            return None;
        }
        self.scope.locals.push([(POSITIONAL.into(), self.scope.saved(POSITIONAL))].into());
        self.scope.set(POSITIONAL, &call.args[..], false);
        let status =
            self.once(call.command.clone(), |walker| walker.nested(|walker| walker.command(&body)));
        let locals = self.scope.locals.pop()?;
        self.restore(locals);
        Some(if status == Status::Leaves(Exit::Shell) { status } else { Status::Unknown })
    }

    pub(super) fn path(&self, path: &str) -> PathBuf {
        normalize(&join(self.scope.dir().as_ref(), path))
    }

    /// Whether the disk here can say anything about the path.
    pub(super) fn can_see(&self, path: &Path) -> bool {
        self.frame.place == Place::Local && is_known(&path.to_string_lossy())
    }

    /// What a file holds at this point of the line. One on disk is not read yet.
    pub(super) fn contents(&mut self, path: &str) -> String {
        if is_among("- /dev/stdin /dev/fd/0", path) {
            return self.frame.input.to_string();
        }
        let path = self.path(path);
        match self.files.get(&path).cloned() {
            Some(text) if self.spend(text.len()) => text,
            _ if path == Path::new("/dev/null") => String::new(),
            _ if self.can_see(&path) => self.unknown(Origin::File(path)),
            _ => UNKNOWN.into(),
        }
    }

    /// Remembers what a call writes, for a later one that runs or reads it.
    fn note_writes(&mut self, index: usize) {
        for effect in effects::of(&self.line.calls[index]) {
            let (path, text) = match effect {
                Effect::Write { path, mode: mode @ (Mode::Replace | Mode::Append), text } => {
                    let is_own = text.chars().eq([UNKNOWN]);
                    let text =
                        if is_own { self.unknown(Origin::Output(index)) } else { text.to_string() };
                    let held =
                        self.files.remove(&self.path(&path)).filter(|_| mode == Mode::Append);
                    let exists = || self.can_see(&self.path(&path)) && self.path(&path).exists();
                    let held = match held {
                        None if mode == Mode::Append && exists() => self.contents(&path),
                        held => held.unwrap_or_default(),
                    };
                    (path, held + &text)
                }
                Effect::Transfer { from, to, .. } => (to, self.contents(&from)),
                _ => continue,
            };
            self.files.insert(self.path(&path), text);
        }
    }
}
