//! Control flow. A branch that cannot be ruled out is taken, and afterwards a value is any that
//! a branch may have left.

use std::collections::BTreeSet;

use super::scope::{Changes, EXITS_ON_ERROR, PIPES_FAIL, POSITIONAL};
use super::{Exit, Status, Walker, builtins};
use crate::shell::syntax::{Arm, Command, Join, Kind, List, Pipeline, Word};
use crate::shell::unknown::{Origin, UNKNOWN, is_known};
use crate::shell::{Arg, glob};

/// A loop over more files than this is walked once, with the pattern for its variable.
const MOST_ROUNDS: usize = 40;

#[derive(Clone, Copy)]
struct Mark {
    scope: usize,
    calls: usize,
    printed: usize,
}

/// What one way through a choice leaves behind.
#[derive(Default)]
pub struct Outcome {
    changes: Changes,
    printed: String,
}

impl Walker<'_> {
    pub(super) fn list(&mut self, list: &[Pipeline]) -> Status {
        self.nested(|walker| walker.pipelines(list))
    }

    pub(super) fn pipelines(&mut self, list: &[Pipeline]) -> Status {
        // The calls from `replaced` on have a status that the next chain's takes the place of.
        let (mut status, mut replaced) = (Status::Succeeds, self.line.calls.len());
        for chain in list.chunk_by(|_, next| next.join != Join::Then) {
            if matches!(status, Status::Leaves(_)) || !self.spend(1) {
                break;
            }
            self.lose_status(replaced);
            let start = self.line.calls.len();
            status = if chain.last().is_some_and(|last| last.background) {
                self.framed(
                    |frame| frame.in_background = true,
                    |walker| walker.fork(|walker| walker.chain(chain)),
                );
                self.end_certainty(start);
                self.lose_status(start);
                Status::Likely
            } else {
                self.chain(chain)
            };
            let is_fatal = chain.len() == 1 && self.scope.get(EXITS_ON_ERROR).is_some();
            replaced = if is_fatal { self.line.calls.len() } else { start };
        }
        status
    }

    /// The line's exit status says nothing about the calls from `start` on.
    pub(super) fn lose_status(&mut self, start: usize) {
        self.line.calls[start..].iter_mut().for_each(|call| call.is_status_lost = true);
    }

    /// Pipelines joined by `&&` and `||`.
    fn chain(&mut self, chain: &[Pipeline]) -> Status {
        // `doubt` is where the chain may have stopped short, and `start` follows its last `||`.
        let (mut status, mut doubt, mut start) = (Status::Succeeds, None, self.mark());
        for pipeline in chain {
            let before = self.mark();
            match (pipeline.join, status) {
                (_, Status::Leaves(_)) => break,
                (Join::And, Status::Fails) | (Join::Or, Status::Succeeds) if doubt.is_none() => {
                    continue;
                }
                (Join::Or, _) if status != Status::Fails || doubt.is_some() => {
                    status = self.or_else(pipeline, start, doubt.take());
                    start = self.mark();
                    continue;
                }
                (Join::And, Status::Unknown | Status::MayNotMove) => doubt = doubt.or(Some(before)),
                _ => {}
            }
            status = self.pipeline(pipeline);
            let is_fatal = chain.len() == 1 && self.scope.get(EXITS_ON_ERROR).is_some();
            match (status, doubt) {
                (Status::MayNotMove, None) if !is_fatal => doubt = Some(before),
                (Status::Leaves(_), Some(since)) => {
                    self.end_certainty(since.calls);
                    self.rewind(since);
                    (status, doubt) = (Status::Unknown, None);
                }
                _ => {}
            }
        }
        let Some(since) = doubt else {
            return if status == Status::MayNotMove { Status::Unknown } else { status };
        };
        self.end_certainty(since.calls);
        let outcome = self.rewind(since);
        self.merge(vec![outcome, Outcome::default()]);
        Status::Unknown
    }

    /// The right side of `||`, which runs in place of whatever on the left failed.
    fn or_else(&mut self, pipeline: &Pipeline, start: Mark, doubt: Option<Mark>) -> Status {
        let left = start.calls..self.line.calls.len();
        let mut outcomes =
            vec![self.rewind(Mark { printed: start.printed, ..doubt.unwrap_or(self.mark()) })];
        let status = self.branch(&mut outcomes, |walker| walker.pipeline(pipeline));
        let end = self.line.calls.len();
        self.lose_status(left.start);
        self.line.calls[left].iter_mut().for_each(|call| call.precedes.start = end);
        match (status, doubt) {
            (Status::Leaves(_), _) => outcomes.truncate(1),
            (_, Some(since)) => self.end_certainty(since.calls),
            _ => {}
        }
        self.merge(outcomes);
        if status == Status::Unknown { status } else { Status::Likely }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Status {
        let start = self.line.calls.len();
        let status = match &pipeline.commands[..] {
            [only] => self.command(only),
            commands => self.framed(|_| (), |walker| walker.stages(commands)),
        };
        let is_plain = |command: &Command| {
            matches!(command.kind, Kind::Simple(_) | Kind::Subshell(_) | Kind::Group(_))
        };
        if pipeline.negated || !pipeline.commands.iter().all(is_plain) {
            self.lose_status(start);
        }
        match (status, pipeline.negated) {
            (_, false) | (Status::Leaves(_), _) => status,
            (Status::Succeeds | Status::Fails, true) => Status::of(Some(status == Status::Fails)),
            _ => Status::Unknown,
        }
    }

    fn stages(&mut self, commands: &[Command]) -> Status {
        let Some((last, earlier)) = commands.split_last() else { return Status::Unknown };
        let start = self.line.calls.len();
        for command in earlier {
            let (_, output) = self.capture(|walker| walker.fork(|walker| walker.command(command)));
            self.frame.input = output.into();
        }
        if self.scope.get(PIPES_FAIL).is_none() {
            self.lose_status(start);
        }
        self.fork(|walker| walker.command(last))
    }

    fn fork(&mut self, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        let active = self.active.len();
        self.framed(|frame| frame.forked_at = active, |walker| walker.subshell(walk))
    }

    pub(super) fn compound(&mut self, kind: &Kind) -> Status {
        match kind {
            Kind::Simple(_) => Status::Unknown,
            Kind::Subshell(list) => self.subshell(|walker| walker.list(list)),
            Kind::Group(list) => self.list(list),
            Kind::If(branches) => self.conditional(branches),
            Kind::While { condition, until, body } => self.while_loop(condition, *until, body),
            Kind::For { name, words, body } => self.for_loop(name, words.as_deref(), body),
            Kind::Case { subject, arms } => self.case(subject, arms),
            Kind::Function { name, body } => {
                self.functions.insert(name.clone(), body.clone());
                Status::Likely
            }
            Kind::Test(words) => {
                let words: Vec<_> = words.iter().map(|word| self.joined(word)).collect();
                self.test(&words)
            }
        }
    }

    fn conditional(&mut self, branches: &[(List, List)]) -> Status {
        self.first_of(
            branches,
            |walker, (condition, _)| walker.list(condition),
            |walker, (_, body)| walker.list(body),
        )
    }

    fn case(&mut self, subject: &Word, arms: &[Arm]) -> Status {
        let subject = self.joined(subject);
        let is_plain = arms.iter().all(|arm| !arm.falls_through);
        let test = |walker: &mut Self, arm: &Arm| {
            let patterns: Vec<_> = arm.patterns.iter().map(|word| walker.joined(word)).collect();
            let is_decided = is_plain
                && !subject.is_glob
                && is_known(&subject)
                && patterns.iter().all(|it| is_known(it));
            Status::of(is_decided.then(|| patterns.iter().any(|it| builtins::fits(it, &subject))))
        };
        self.first_of(arms, test, |walker, arm| walker.list(&arm.body))
    }

    /// Walks the first choice whose test holds, and each before it whose test may.
    fn first_of<T>(
        &mut self,
        choices: &[T],
        test: impl Fn(&mut Self, &T) -> Status,
        walk: impl Fn(&mut Self, &T) -> Status,
    ) -> Status {
        let (mut outcomes, mut in_doubt) = (Vec::new(), false);
        for choice in choices {
            match test(self, choice) {
                Status::Fails => continue,
                Status::Succeeds if !in_doubt => return walk(self, choice),
                status => {
                    in_doubt = true;
                    self.branch(&mut outcomes, |walker| walk(walker, choice));
                    if status == Status::Succeeds {
                        self.merge(outcomes);
                        return Status::Unknown;
                    }
                }
            }
        }
        outcomes.push(Outcome::default());
        self.merge(outcomes);
        Status::Unknown
    }

    /// Only a loop that works through the arguments is followed round by round.
    fn while_loop(&mut self, condition: &List, until: bool, body: &List) -> Status {
        while self.spend(super::CALL_WEIGHT) {
            let arguments = self.scope.values(POSITIONAL).map(|args| args.len());
            let holds = match self.list(condition) {
                status @ (Status::Succeeds | Status::Fails) => {
                    (status == Status::Succeeds) != until
                }
                _ => return self.maybe(|walker| walker.list(body)),
            };
            match holds.then(|| self.list(body)) {
                Some(status @ Status::Leaves(Exit::Function | Exit::Shell)) => return status,
                Some(_) if self.scope.values(POSITIONAL).map(|args| args.len()) < arguments => {}
                _ => break,
            }
        }
        Status::Unknown
    }

    fn for_loop(&mut self, name: &str, words: Option<&[Word]>, body: &List) -> Status {
        let items = match words {
            Some(words) => self.words(words),
            None => {
                self.scope.values(POSITIONAL).map_or(vec![UNKNOWN.into()], |args| args.to_vec())
            }
        };
        for item in items {
            for value in self.matches(item) {
                self.scope.set(name, [value], false);
                if let status @ Status::Leaves(Exit::Function | Exit::Shell) = self.list(body) {
                    return status;
                }
            }
        }
        Status::Unknown
    }

    /// The names that a word finds on disk, spelled from the current directory as the word was.
    fn matches(&mut self, word: Arg) -> Vec<Arg> {
        let pattern = crate::shell::join(self.scope.dir().as_ref(), &word);
        let is_local = word.is_glob && self.can_see(&pattern) && self.spend(super::CALL_WEIGHT);
        let found = is_local.then(|| glob::expand(&pattern)).flatten().unwrap_or_default();
        if !(1..=MOST_ROUNDS).contains(&found.len()) {
            return vec![word];
        }
        let dir =
            if word.starts_with('/') { String::new() } else { format!("{}/", self.scope.dir()) };
        let spell = |path: &std::path::PathBuf| {
            let path = path.to_string_lossy();
            word.with_text(path.strip_prefix(&dir).unwrap_or(&path))
        };
        found.iter().map(spell).collect()
    }

    /// Walks something that may or may not run.
    pub(super) fn maybe(&mut self, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        let mut outcomes = vec![Outcome::default()];
        self.branch(&mut outcomes, walk);
        self.merge(outcomes);
        Status::Unknown
    }

    /// Walks one way through a choice, adds what it leaves to `outcomes`, and takes it back.
    pub(super) fn branch(
        &mut self,
        outcomes: &mut Vec<Outcome>,
        walk: impl FnOnce(&mut Self) -> Status,
    ) -> Status {
        let mark = self.mark();
        let status = walk(self);
        self.end_certainty(mark.calls);
        let outcome = self.rewind(mark);
        outcomes.extend((status != Status::Leaves(Exit::Shell)).then_some(outcome));
        status
    }

    pub(super) fn merge(&mut self, outcomes: Vec<Outcome>) {
        let names: BTreeSet<_> =
            outcomes.iter().flat_map(|outcome| outcome.changes.keys()).collect();
        for name in names {
            let current = self.scope.saved(name);
            let ways: Vec<_> =
                outcomes.iter().map(|it| it.changes.get(name).unwrap_or(&current)).collect();
            if ways.iter().all(|way| *way == ways[0]) {
                self.scope.put(name, ways[0].clone());
                continue;
            }
            let values: Vec<_> = ways
                .iter()
                .map(|way| match way.as_ref().map(|it| &it.values[..]) {
                    Some([value]) => value.text.clone(),
                    Some(_) => UNKNOWN.into(),
                    None => self.unknown(Origin::Variable(name.clone())),
                })
                .collect();
            if !self.spend(values.iter().map(|value| 32 + value.len()).sum()) {
                return;
            }
            let is_glob =
                ways.iter().copied().flatten().any(|way| way.values.iter().any(|it| it.is_glob));
            let text = self.one_of(values);
            self.scope.set(name, [Arg { text, is_glob }], false);
        }
        if outcomes.iter().any(|outcome| !outcome.printed.is_empty()) {
            let texts =
                outcomes.iter().map(|outcome| outcome.printed.trim_end_matches('\n').into());
            let text = self.one_of(texts.collect());
            self.print(&(text + "\n"));
        }
    }

    fn mark(&self) -> Mark {
        let printed = self.printed.as_ref().map_or(0, String::len);
        Mark { scope: self.scope.mark(), calls: self.line.calls.len(), printed }
    }

    fn rewind(&mut self, mark: Mark) -> Outcome {
        let printed = self.printed.as_mut().map(|text| text.split_off(mark.printed));
        Outcome { changes: self.scope.rewind(mark.scope), printed: printed.unwrap_or_default() }
    }

    /// Whatever comes after this point may run without the calls from `start` on.
    fn end_certainty(&mut self, start: usize) {
        let end = self.line.calls.len();
        for call in &mut self.line.calls[start..] {
            call.precedes.end = call.precedes.end.min(end);
        }
    }
}
