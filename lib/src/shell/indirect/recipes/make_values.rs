//! Make's variables and functions.

use std::collections::HashMap;
use std::rc::Rc;

use super::{Budget, HERE, HOME, MAX_DEPTH, unknown};
use crate::shell::unknown::is_unknown;

/// Any other variable that the file does not set may come from the environment, so it is unknown.
#[rustfmt::skip]
const BUILT_IN: &[(&str, &str)] = &[
    ("RM", "rm -f"), ("MAKE", "make"), ("CC", "cc"), ("CXX", "g++"), ("AR", "ar"), ("SHELL", "/bin/sh"),
    ("HOME", HOME), ("CURDIR", HERE), ("PWD", HERE), ("MAKEFILE_LIST", "Makefile"), ("OS", ""),
];

#[derive(Clone)]
pub struct Variable {
    pub text: Rc<str>,
    /// Given on the command line or with `override`.
    pub fixed: bool,
}

#[derive(Default)]
pub struct Values {
    pub variables: HashMap<String, Variable>,
    pub budget: Budget,
    /// What `$(shell …)` has been asked to run.
    pub commands: Vec<String>,
    depth: usize,
}

/// The values that a target or a function hid.
pub type Hidden = Vec<(String, Option<Variable>)>;

impl Values {
    /// Sets a variable to text that is not expanded again.
    pub fn bind(&mut self, name: &str, value: &str, hidden: &mut Hidden) {
        self.budget.spend(value.len());
        let variable = Variable { text: value.replace('$', "$$").into(), fixed: false };
        hidden.push((name.into(), self.variables.insert(name.into(), variable)));
    }

    pub fn restore(&mut self, hidden: Hidden) {
        for (name, before) in hidden.into_iter().rev() {
            match before {
                Some(variable) => self.variables.insert(name, variable),
                None => self.variables.remove(&name),
            };
        }
    }

    /// The variable's text before expansion.
    pub fn raw(&self, name: &str) -> Option<Rc<str>> {
        let built_in = || {
            BUILT_IN
                .iter()
                .find(|(known, _)| *known == name)
                .map(|(_, value)| value.replace('$', "$$").into())
        };
        self.variables.get(name).map(|variable| variable.text.clone()).or_else(built_in)
    }

    pub fn expand(&mut self, mut text: &str) -> String {
        if !text.contains('$') && self.depth == 0 {
            return text.into();
        }
        if self.depth >= MAX_DEPTH || !self.budget.spend(text.len()) {
            return unknown();
        }
        self.depth += 1;
        let mut result = String::new();
        while let Some((before, rest)) = text.split_once('$') {
            result += before;
            let first = rest.chars().next().map_or(0, char::len_utf8);
            let (reference, after) = if rest.starts_with(['(', '{']) {
                split_outside(&rest[1..], if rest.starts_with('(') { ")" } else { "}" })
                    .unwrap_or((&rest[1..], ""))
            } else {
                rest.split_at(first)
            };
            result += &if reference == "$" { "$".into() } else { self.reference(reference) };
            text = after;
        }
        self.depth -= 1;
        result += text;
        if self.budget.spend(result.len()) { result } else { unknown() }
    }

    pub fn value(&mut self, name: &str) -> String {
        self.raw(name).map_or_else(unknown, |text| self.expand(&text))
    }

    fn reference(&mut self, reference: &str) -> String {
        if let Some((name, args)) = reference.split_once([' ', '\t'])
            && name.chars().all(|c| c.is_ascii_lowercase() || c == '-')
        {
            return self.function(name, args.trim_start()).unwrap_or_else(unknown);
        }
        let reference = self.expand(reference);
        if let Some((name, change)) = reference.split_once(':')
            && let Some((from, to)) = change.split_once('=')
        {
            let (stem, words) = (if from.contains('%') { "" } else { "%" }, self.value(name));
            return self
                .on_words("patsubst", &[format!("{stem}{from}"), format!("{stem}{to}"), words])
                .unwrap_or_else(unknown);
        }
        self.value(&reference)
    }

    fn function(&mut self, name: &str, text: &str) -> Option<String> {
        let (mut args, mut rest) = (Vec::new(), text);
        while let Some((arg, after)) = split_outside(rest, ",") {
            args.push(arg);
            rest = after;
        }
        args.push(rest);
        let mut hidden = Hidden::new();
        let result = match (name, &args[..]) {
            ("shell", _) => {
                let command = self.expand(text);
                self.commands.push(command.clone());
                if command.trim() == "pwd" { HERE.into() } else { format!("$({command})") }
            }
            ("info" | "warning" | "error", _) => String::new(),
            ("if", [condition, then, otherwise @ ..]) => match self.expand(condition).trim() {
                "" => self.expand(&otherwise.join(",")),
                condition if is_decided(condition) => self.expand(then),
                _ => return None,
            },
            ("foreach", [variable, list, body @ ..]) => {
                let (list, body) =
                    (Some(self.expand(list)).filter(|list| !list.contains("$("))?, body.join(","));
                let each = list.split_whitespace().map(|word| {
                    self.bind(variable.trim(), word, &mut hidden);
                    self.expand(&body)
                });
                each.collect::<Vec<_>>().join(" ")
            }
            _ => {
                let args: Vec<String> = args.iter().map(|arg| self.expand(arg)).collect();
                if name != "call" {
                    return self.on_words(name, &args);
                }
                for index in 0..args.len().max(10) {
                    self.bind(
                        &index.to_string(),
                        args.get(index).map_or("", |arg| arg),
                        &mut hidden,
                    );
                }
                self.value(args[0].trim())
            }
        };
        self.restore(hidden);
        Some(result)
    }

    fn on_words(&mut self, name: &str, args: &[String]) -> Option<String> {
        let (text, args) = args.split_last()?;
        let cost = text.len().saturating_mul(1 + args.iter().map(String::len).sum::<usize>() / 8);
        // A command's output has no words until it has run.
        (self.budget.spend(cost) && !text.contains("$(")).then_some(())?;
        let words = text.split_whitespace();
        let each = |change: &dyn Fn(&str) -> String| words.clone().map(change).collect::<Vec<_>>();
        let folder_length = |word: &str| word.rfind('/').map_or(0, |at| at + 1);
        let words = match (name, args) {
            ("subst", [from, to]) if !from.is_empty() => return Some(text.replace(from, to)),
            ("patsubst", [from, to]) => each(&|word| {
                stem(from.trim(), word).map_or(word.into(), |stem| to.replacen('%', stem, 1))
            }),
            ("addprefix", [prefix]) => each(&|word| format!("{prefix}{word}")),
            ("addsuffix", [suffix]) => each(&|word| format!("{word}{suffix}")),
            // The shell expands a pattern that is left as it is.
            ("strip" | "wildcard", []) => each(&|word| word.into()),
            ("abspath" | "realpath", []) => each(&|word| match word {
                _ if word.starts_with(|c| c == '/' || c == '$' || is_unknown(c)) => word.into(),
                _ => format!("{HERE}/{word}"),
            }),
            _ if text.contains(is_unknown) => return None,
            ("dir", []) if !text.split_whitespace().any(|word| word == HERE || word == HOME) => {
                each(&|word| {
                    if word.contains('/') {
                        word[..folder_length(word)].into()
                    } else {
                        "./".into()
                    }
                })
            }
            ("notdir", []) if !text.contains('$') => {
                each(&|word| word[folder_length(word)..].into())
            }
            ("firstword", []) => words.take(1).map(String::from).collect(),
            ("lastword", []) => words.rev().take(1).map(String::from).collect(),
            ("sort", []) => words
                .map(String::from)
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .collect(),
            ("filter" | "filter-out", [patterns]) if is_decided(text) && is_decided(patterns) => {
                let matches = |word: &str| {
                    patterns.split_whitespace().any(|pattern| stem(pattern, word).is_some())
                };
                words.filter(|word| matches(word) == (name == "filter")).map(String::from).collect()
            }
            _ => return None,
        };
        Some(words.join(" "))
    }
}

/// Whether the text is just what Make would have, with nothing left for the shell to fill in.
pub fn is_decided(text: &str) -> bool {
    !text.contains(|c| c == '$' || c == '*' || is_unknown(c))
}

/// What the pattern's `%` stands for in `word`.
pub fn stem<'a>(pattern: &str, word: &'a str) -> Option<&'a str> {
    match pattern.split_once('%') {
        Some((start, end)) => word.strip_prefix(start)?.strip_suffix(end),
        None => (pattern == word).then_some(""),
    }
}

/// Splits at the first of these ASCII marks that is outside brackets.
pub fn split_outside<'a>(text: &'a str, marks: &str) -> Option<(&'a str, &'a str)> {
    let mut depth = 0usize;
    let at = text.bytes().position(|byte| {
        let found = depth == 0 && marks.as_bytes().contains(&byte);
        depth = (depth + usize::from(b"({".contains(&byte)))
            .saturating_sub(usize::from(b")}".contains(&byte)));
        found
    })?;
    Some((&text[..at], &text[at + 1..]))
}
