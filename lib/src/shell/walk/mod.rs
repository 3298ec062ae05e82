//! Follows a parsed line as the shell would, recording calls instead of making them.

mod braces;
mod builtins;
mod command;
mod expand;
mod flow;
mod monorepos;
mod output;
mod packages;
mod scope;
mod scripts;
mod tasks;
mod workspace;
mod wrappers;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use self::scope::Scope;
use super::parse::{self, Error};
use super::syntax::Command;
use super::unknown::Origin;
use super::{Gap, Line, MAX_CALLS, MAX_DEPTH, Place, Unwrap};
use crate::dirs::Dirs;

/// Work is counted in bytes of text. A call weighs this much before its words.
const CALL_WEIGHT: usize = 300;

pub fn line(text: &str, dirs: &Dirs, unwrap: Unwrap) -> Line {
    let mut walker = Walker {
        line: Line::default(),
        dirs,
        unwrap,
        scope: Scope::default(),
        frame: Frame::default(),
        printed: None,
        functions: BTreeMap::new(),
        active: Vec::new(),
        traps: Vec::new(),
        files: BTreeMap::new(),
        variables: BTreeMap::new(),
        depth: 0,
        fuel: MAX_CALLS * CALL_WEIGHT,
    };
    walker.scope.set_dir(dirs.cwd.to_string_lossy());
    walker.program(text);
    walker.line
}

struct Walker<'a> {
    line: Line,
    dirs: &'a Dirs,
    unwrap: Unwrap<'a>,
    scope: Scope,
    frame: Frame,
    /// Standard output so far, while something captures it.
    printed: Option<String>,
    functions: BTreeMap<String, Rc<Command>>,
    /// The functions, scripts and recipes that are under way. None is entered twice.
    active: Vec<String>,
    traps: Vec<String>,
    /// What the line has written, which the disk does not have yet.
    files: BTreeMap<PathBuf, String>,
    /// What stands for each variable that the line did not set.
    variables: BTreeMap<String, char>,
    depth: usize,
    fuel: usize,
}

/// What a call inherits from its surroundings, besides variables.
#[derive(Clone, Default)]
struct Frame {
    input: Rc<str>,
    place: Place,
    mounts: Option<Rc<super::Mounts>>,
    parent: Option<usize>,
    is_from_disk: bool,
    in_background: bool,
    /// How many of `active` were under way when the line last forked.
    forked_at: usize,
}

/// What is known about how a command ends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Succeeds,
    Fails,
    /// It is relied on to succeed, though its failure is not ruled out.
    Likely,
    Unknown,
    /// A `cd` to a folder that is not there. The rest may run where the line already was.
    MayNotMove,
    Leaves(Exit),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Loop,
    Function,
    Shell,
}

impl Status {
    fn of(outcome: Option<bool>) -> Self {
        outcome.map_or(Self::Unknown, |holds| if holds { Self::Succeeds } else { Self::Fails })
    }

    /// As seen from outside the process that it happened in.
    fn contained(self) -> Self {
        if matches!(self, Self::Leaves(_) | Self::MayNotMove) { Self::Unknown } else { self }
    }
}

impl Walker<'_> {
    /// Walks the whole text of one shell process, and then its traps.
    fn program(&mut self, text: &str) -> Status {
        let outer = std::mem::take(&mut self.traps);
        let status = self.text(text);
        for trap in std::mem::replace(&mut self.traps, outer) {
            self.maybe(|walker| walker.text(&trap));
        }
        status.contained()
    }

    /// Walks text in the current shell.
    fn text(&mut self, text: &str) -> Status {
        if !self.spend(text.len()) {
            return Status::Unknown;
        }
        let (list, error) = parse::parse(text, self.depth);
        let status = self.pipelines(&list);
        match error {
            Some(Error::Syntax) => self.gap(Gap::Unparsed(text.into())),
            Some(Error::TooDeep) => self.gap(Gap::TooDeep),
            Some(Error::TooMany) => self.gap(Gap::TooMuchWork),
            None => {}
        }
        status
    }

    fn gap(&mut self, gap: Gap) {
        // A big script, such as `configure`, is read as far as its share of the work goes.
        let is_expected = self.frame.is_from_disk && gap == Gap::TooMuchWork;
        if !is_expected && self.line.gaps.last() != Some(&gap) {
            self.line.gaps.push(gap);
        }
    }

    fn spend(&mut self, work: usize) -> bool {
        self.fuel = self.fuel.saturating_sub(work);
        if self.fuel == 0 {
            self.gap(Gap::TooMuchWork);
        }
        self.fuel > 0
    }

    fn nested(&mut self, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        if self.depth >= MAX_DEPTH {
            self.gap(Gap::TooDeep);
            return Status::Unknown;
        }
        self.depth += 1;
        let status = walk(self);
        self.depth -= 1;
        status
    }

    /// Walks with a changed frame, and puts the old one back.
    fn framed<T>(
        &mut self,
        change: impl FnOnce(&mut Frame),
        walk: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.frame.clone();
        change(&mut self.frame);
        let result = walk(self);
        self.frame = outer;
        result
    }

    /// Walks a copy of the shell, whose variables and directory do not come back.
    fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        let mark = self.scope.mark();
        let status = walk(self);
        self.scope.rewind(mark);
        status.contained()
    }

    /// Walks something that is not under way already.
    fn once(&mut self, name: String, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        if self.active.contains(&name) {
            return Status::Unknown;
        }
        self.active.push(name);
        let status = walk(self);
        self.active.pop();
        status
    }

    fn capture(&mut self, walk: impl FnOnce(&mut Self) -> Status) -> (Status, String) {
        let outer = self.printed.replace(String::new());
        let status = walk(self);
        (status, std::mem::replace(&mut self.printed, outer).unwrap_or_default())
    }

    fn print(&mut self, text: &str) {
        if self.printed.is_some() && self.spend(text.len()) {
            self.printed.get_or_insert_default().push_str(text);
        }
    }

    fn unknown(&mut self, origin: Origin) -> String {
        self.line.unknowns.add(origin).into()
    }

    /// A value that is one of several.
    fn one_of(&mut self, mut values: Vec<String>) -> String {
        values.sort();
        values.dedup();
        match values.len() {
            0 | 1 => values.pop().unwrap_or_default(),
            _ => self.unknown(Origin::OneOf(values)),
        }
    }
}
