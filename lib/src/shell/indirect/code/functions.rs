//! Follows calls to a script's own functions, so that `run("git clean -fd")` is seen through.

use std::collections::HashMap;
use std::ops::Range;

use super::reader::Reader;
use super::tokens::Token::{self, Line, Mark, Name};
use super::value::Value;
use super::{Action, Language};

/// A call nested deeper than this is not followed.
const MAX_CALL_DEPTH: usize = 16;
/// What reading a token again takes from the budget.
const TOKEN_COST: usize = 64;

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub parameters: &'a [Token<'a>],
    /// Where its body starts.
    pub start: usize,
    pub indent: usize,
}

#[derive(Default)]
pub struct Functions<'a> {
    pub defined: HashMap<&'a str, Function<'a>>,
    /// The bodies that were read again for a call.
    called: Vec<Range<usize>>,
    /// Where the outermost call that is being followed stands.
    site: Option<usize>,
}

impl<'a> Reader<'a> {
    pub fn emit(&mut self, action: Action) {
        self.actions.push((self.functions.site.unwrap_or(self.at), action));
    }

    /// The actions, where those of a function that is called count at its calls alone.
    pub fn finish(mut self) -> Vec<Action> {
        let mut replaced = vec![false; self.tokens.len() + 1];
        for body in self.functions.called {
            replaced[body.start + 1..=body.end].fill(true);
        }
        self.actions.retain(|(at, _)| !replaced[*at]);
        self.actions.into_iter().map(|(_, action)| action).collect()
    }

    pub fn call_own(&mut self, name: &str, args: &[Value]) {
        // A comprehension narrows the tokens, which may hide a body.
        let usable = |function: &Function| function.start < self.tokens.len();
        if self.depth > MAX_CALL_DEPTH
            || self.budget == 0
            || !self.functions.defined.get(name).is_some_and(usable)
        {
            return;
        }
        // Taking the function out ends any recursion.
        let Some((name, function)) = self.functions.defined.remove_entry(name) else { return };
        let body = function.start..function.start + self.body_length(function);
        self.budget = self.budget.saturating_sub(TOKEN_COST * (body.len() + args.len()));
        if self.budget > 0 && !(body.start..=body.end).contains(&self.at) {
            let (at, tokens, site, depth) = (self.at, self.tokens, self.functions.site, self.depth);
            (self.at, self.tokens, self.functions.site) =
                (body.start, &tokens[..body.end], site.or(Some(at)));
            let caller = self.variables.enter(function.indent);
            for (index, parameter) in
                self.parameter_names(function.parameters).into_iter().enumerate()
            {
                let positional = args.get(index).filter(|arg| !matches!(arg, Value::Pair(..)));
                let value = positional
                    .or_else(|| Value::entry(args, parameter))
                    .cloned()
                    .unwrap_or_default();
                let gathers = function
                    .parameters
                    .windows(2)
                    .any(|pair| matches!(pair[0], Mark("*" | "...")) && pair[1] == Name(parameter));
                let rest = || Value::list(args.get(index..).unwrap_or_default().to_vec());
                self.variables.set(parameter, if gathers { rest() } else { value });
            }
            while self.at < self.tokens.len() {
                self.sequence(false);
            }
            self.variables.leave(caller);
            (self.at, self.tokens, self.functions.site, self.depth) = (at, tokens, site, depth);
            self.functions.called.push(body);
        }
        self.functions.defined.insert(name, function);
    }

    /// A body in braces ends with them; any other at the first line that is indented no deeper.
    fn body_length(&self, function: Function) -> usize {
        let tokens = &self.tokens[function.start..];
        let braced = tokens.first() == Some(&Mark("{"));
        let ends = |token: &Token| match token {
            Line(indent) => *indent <= function.indent,
            Mark(";") => self.language == Language::JavaScript,
            _ => false,
        };
        let mut depth = 0;
        let end = tokens.iter().position(|token| {
            depth += token.nesting();
            depth < 0 || depth == 0 && (braced || ends(token))
        });
        end.unwrap_or(tokens.len())
    }
}
