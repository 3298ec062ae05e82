//! A rule is data: the calls that it matches, what they do, and examples that prove it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter::shell::{Arg, Call, Flags, GitCall, Line, effects, glob, is_among, read_script};

use super::effect::Effect;

/// Later is stricter.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Off,
    #[default]
    Ask,
    Block,
}

/// Programs that share their flags and rules. Lists have spaces between their items.
pub struct Tool {
    /// A name may end in `*`.
    pub programs: &'static str,
    /// Flags that take a value. One that is left out is guessed at.
    pub valued: &'static str,
    /// A safe way to the same goal, for the rules that give none.
    pub instead: &'static str,
    /// The first that matches counts.
    pub rules: &'static [Rule<'static>],
}

#[derive(Clone, Copy)]
pub struct Rule<'a> {
    /// `group.name`.
    pub id: &'a str,
    /// The first operands. Each is a choice of globs, as `volume rm|prune`, and `...` skips any number.
    pub words: &'a str,
    /// Flags of which one must be given. A comma starts another such list.
    pub with: &'a str,
    pub without: &'a str,
    /// Replaces the tool's list.
    pub valued: Option<&'a str>,
    pub action: Action,
    /// What the call does, as in "deletes the bucket".
    pub reason: &'a str,
    pub instead: &'a str,
    pub effects: fn(&Use) -> Vec<Effect>,
    /// Lines that it stops where nothing is known of git's state, and near ones that pass.
    pub hits: &'a [&'a str],
    pub misses: &'a [&'a str],
}

pub const fn ask<'a>(id: &'a str, words: &'a str, reason: &'a str) -> Rule<'a> {
    Rule {
        id,
        words,
        with: "",
        without: "",
        valued: None,
        action: Action::Ask,
        reason,
        instead: "",
        effects: |_| vec![Effect::Destroy],
        hits: &[],
        misses: &[],
    }
}

pub const fn block<'a>(id: &'a str, words: &'a str, reason: &'a str) -> Rule<'a> {
    Rule { action: Action::Block, ..ask(id, words, reason) }
}

/// It stops nothing unless the user says so, but a copy is kept of what it loses.
pub const fn off<'a>(id: &'a str, words: &'a str, reason: &'a str) -> Rule<'a> {
    Rule { action: Action::Off, ..ask(id, words, reason) }
}

/// With one of these, no tool does anything.
const REHEARSALS: &str = "--help -help --dry-run --dryrun --dryRun -dry-run --what-if";

const H_IS_NOT_HELP: &str = "shutdown chown chgrp http https xh";

impl<'a> Rule<'a> {
    pub const fn with(self, with: &'a str) -> Self {
        Self { with, ..self }
    }

    pub const fn without(self, without: &'a str) -> Self {
        Self { without, ..self }
    }

    pub const fn valued(self, valued: &'a str) -> Self {
        Self { valued: Some(valued), ..self }
    }

    pub const fn instead(self, instead: &'a str) -> Self {
        Self { instead, ..self }
    }

    pub const fn does(self, effects: fn(&Use) -> Vec<Effect>) -> Self {
        Self { effects, ..self }
    }

    pub const fn examples(self, hits: &'a [&'a str], misses: &'a [&'a str]) -> Self {
        Self { hits, misses, ..self }
    }

    /// What the call does by this rule. `flags` are its words, read with its tool's `valued`.
    pub fn apply(&self, line: &Line, index: usize, flags: &Flags) -> Option<Vec<Effect>> {
        let call = &line.calls[index];
        let mut rest = after_words(self.words, flags, 0)?;
        let own = self.valued.map(|valued| flags_of(call, valued));
        if let Some(own) = &own {
            rest = after_words(self.words, own, 0)?;
        }
        let flags = own.as_ref().unwrap_or(flags);
        let needed = self.with.split(", ").filter(|choice| !choice.is_empty());
        let wants_help = flags.operand(0) == Some("help")
            || flags
                .operands
                .get(rest..)
                .is_some_and(|rest| matches!(rest, [it] if it.as_str() == "help"))
            || call.args.last().is_some_and(|it| it.as_str() == "-h")
                && !is_among(H_IS_NOT_HELP, call.program());
        let applies = { needed }.all(|choice| flags.has(choice))
            && !(flags.has(self.without) || flags.has(REHEARSALS) || wants_help);
        applies.then(|| (self.effects)(&Use { line, index, call, flags, rest }))
    }
}

impl Tool {
    pub fn is_named(&self, program: &str) -> bool {
        let program = program.as_bytes();
        let is_it = |name: &[u8]| {
            name == program || name.strip_suffix(b"*").is_some_and(|stem| program.starts_with(stem))
        };
        tenter::shell::beginning_like(self.programs, program).any(is_it)
    }
}

/// The words that rules look at. Git's own options are not among them, and its `valued` is known.
pub fn flags_of<'a>(call: &'a Call, valued: &str) -> Flags<'a> {
    let valued = GitCall::of(call).map_or(valued, |git| git.valued());
    Flags::parse(&call.args[GitCall::own_words(call)..], valued)
}

/// Where the operands go on, if those from `at` match the pattern.
fn after_words(pattern: &str, flags: &Flags, at: usize) -> Option<usize> {
    // A subcommand is never this far in, and the bound keeps a long list of files cheap.
    const FURTHEST: usize = 12;
    let (choice, later) = pattern.split_once(' ').unwrap_or((pattern, ""));
    if choice.is_empty() {
        return Some(at);
    }
    let operand = flags.operand(at).filter(|_| at < FURTHEST)?;
    if choice == "..." {
        return after_words(later, flags, at).or_else(|| after_words(pattern, flags, at + 1));
    }
    let matched = is_one_of(choice, operand).then(|| after_words(later, flags, at + 1)).flatten();
    matched.or_else(|| flags.is_doubtful(at).then(|| after_words(pattern, flags, at + 1))?)
}

/// Whether git reads a setting's value as false.
pub fn is_off(value: &str) -> bool {
    is_one_of("false|0|no|off", &value.to_lowercase())
}

/// Whether a word matches one of the globs in `a|b*`.
pub fn is_one_of(choice: &str, word: &str) -> bool {
    choice.split('|').any(|it| it == word || it.contains('*') && glob::matches(it, word))
}

/// A call that a rule has matched.
pub struct Use<'a> {
    pub line: &'a Line,
    index: usize,
    pub call: &'a Call,
    pub flags: &'a Flags<'a>,
    rest: usize,
}

impl<'a> Use<'a> {
    /// The operands after those that the rule names.
    pub fn operands(&self) -> &'a [&'a Arg] {
        &self.flags.operands[self.rest..]
    }

    /// The operands up to the last that the rule names.
    pub fn subcommand(&self) -> Vec<&'a str> {
        self.flags.operands[..self.rest].iter().map(|it| it.as_str()).collect()
    }

    pub fn operand(&self, index: usize) -> Option<Arg> {
        self.operands().get(index).map(|&arg| arg.clone())
    }

    pub fn all_operands(&self) -> Vec<Arg> {
        self.operands().iter().map(|&arg| arg.clone()).collect()
    }

    /// How many of [`operands`](Self::operands) stand before `--`.
    pub fn separator(&self) -> Option<usize> {
        self.flags.separator.map(|at| at.saturating_sub(self.rest))
    }

    /// What a file holds when the call starts: what the line has written there, else what is on disk.
    pub fn read(&self, file: &str) -> Option<String> {
        let path = self.call.path(file);
        let written = self.line.calls[..self.index].iter().rev().take(256).find_map(|call| {
            effects::of(call).into_iter().find_map(|effect| match effect {
                effects::Effect::Write { path: to, text, .. } if call.path(&to) == path => {
                    Some(text)
                }
                _ => None,
            })
        });
        let on_disk = || read_script(&path).filter(|_| self.call.is_local());
        written.map(|text| self.line.text(&text)).or_else(on_disk)
    }
}

/// For a rule that its words and flags do not settle.
pub fn destroys_if(condition: bool) -> Vec<Effect> {
    Vec::from_iter(condition.then_some(Effect::Destroy))
}
