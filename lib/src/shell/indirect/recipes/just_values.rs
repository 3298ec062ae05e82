//! The expressions of a justfile.

use std::collections::HashMap;

use super::{Budget, HERE, HOME, MAX_DEPTH, unknown};
use crate::shell::unknown::is_unknown;
use crate::text::quote;

const QUOTES: &[&str] = &["'''", "\"\"\"", "```", "'", "\"", "`"];

/// Takes a name, a quoted string or a mark from the front of `text`; empty at its end.
pub fn token<'a>(text: &mut &'a str) -> &'a str {
    let mut rest = text.trim_start();
    while let Some(after) = rest
        .strip_prefix("\\\n")
        .or_else(|| Some(rest.strip_prefix('#')?.trim_start_matches(|c| c != '\n')))
    {
        rest = after.trim_start();
    }
    let length = if let Some(quote) = QUOTES.iter().find(|quote| rest.starts_with(**quote)) {
        let mut escaped = false;
        let end = rest.char_indices().skip(quote.len()).find(|&(at, c)| {
            let ends = !escaped && rest[at..].starts_with(quote);
            escaped = !escaped && c == '\\' && quote.starts_with('"');
            ends
        });
        end.map_or(rest.len(), |(at, _)| at + quote.len())
    } else if rest.starts_with(is_name) {
        rest.find(|c| !is_name(c)).unwrap_or(rest.len())
    } else if [":=", "==", "!=", "=~", "&&"].iter().any(|mark| rest.starts_with(mark)) {
        2
    } else {
        rest.chars().next().map_or(0, char::len_utf8)
    };
    *text = &rest[length..];
    &rest[..length]
}

pub fn peek(mut text: &str) -> &str {
    token(&mut text)
}

pub fn eat(text: &mut &str, expected: &str) -> bool {
    peek(text) == expected && token(text) == expected
}

fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

#[derive(Default)]
pub struct Values<'a> {
    /// Each variable's expression.
    pub assignments: HashMap<&'a str, &'a str>,
    /// Overrides, and variables that have been worked out.
    pub known: HashMap<&'a str, String>,
    pub parameters: HashMap<&'a str, String>,
    pub budget: Budget,
    depth: usize,
}

impl<'a> Values<'a> {
    pub fn expression(&mut self, text: &mut &str) -> String {
        let mut value = if peek(text) == "/" { String::new() } else { self.operand(text) };
        while let operator @ ("+" | "/") = peek(text) {
            token(text);
            value += operator.trim_start_matches('+');
            value += &self.operand(text);
        }
        value
    }

    pub fn operand(&mut self, text: &mut &str) -> String {
        let first = token(text);
        if self.depth >= MAX_DEPTH {
            return unknown();
        }
        self.depth += 1;
        let value = if let Some(quote) = QUOTES.iter().find(|quote| first.starts_with(**quote)) {
            let inside = &first[quote.len()..];
            let inside = inside.strip_suffix(quote).unwrap_or(inside);
            match &quote[..1] {
                "`" => format!("$({inside})"),
                "'" => inside.into(),
                _ => inside.replace("\\\"", "\"").replace("\\n", "\n").replace("\\\\", "\\"),
            }
        } else if first == "if" {
            self.conditional(text)
        } else if first == "(" || first == "{" {
            let value = self.expression(text);
            token(text);
            value
        } else if text.starts_with('(') {
            token(text);
            self.function(first, text)
        } else {
            self.variable(first)
        };
        self.depth -= 1;
        if self.budget.spend(value.len()) { value } else { unknown() }
    }

    fn conditional(&mut self, text: &mut &str) -> String {
        let (left, operator, right) = (self.expression(text), token(text), self.expression(text));
        let (then, _, otherwise) = (self.operand(text), token(text), self.operand(text));
        let decided =
            ![&left, &right].iter().any(|side| side.contains(|c| c == '$' || is_unknown(c)));
        match operator {
            "==" | "!=" if decided => {
                if (left == right) == (operator == "==") {
                    then
                } else {
                    otherwise
                }
            }
            _ if then == otherwise => then,
            _ => unknown(),
        }
    }

    fn function(&mut self, name: &str, text: &mut &str) -> String {
        let mut args = Vec::new();
        while !eat(text, ")") && !peek(text).is_empty() {
            args.push(self.expression(text));
            eat(text, ",");
        }
        match (name, &args[..]) {
            ("justfile_directory" | "justfile_dir" | "source_directory" | "source_dir", []) => {
                HERE.into()
            }
            ("home_directory" | "home_dir", []) => HOME.into(),
            ("just_executable", []) => "just".into(),
            ("env" | "env_var" | "env_var_or_default", [name, ..]) if name == "HOME" => HOME.into(),
            ("quote", [word]) if word.contains('$') => format!("\"{word}\""),
            ("quote", [word]) => quote(word).into(),
            ("trim" | "clean" | "absolute_path" | "canonicalize", [text]) => text.trim().into(),
            ("join", _) => {
                args[args.iter().rposition(|part| part.starts_with('/')).unwrap_or(0)..].join("/")
            }
            ("shell", [command]) => format!("$({command})"),
            _ => unknown(),
        }
    }

    pub fn variable(&mut self, name: &str) -> String {
        if let Some(value) = self.parameters.get(name).or(self.known.get(name)) {
            return if self.budget.spend(value.len()) { value.clone() } else { unknown() };
        }
        // Taking the expression out ends any cycle.
        let Some((name, mut text)) = self.assignments.remove_entry(name) else { return unknown() };
        let parameters = std::mem::take(&mut self.parameters);
        let value = self.expression(&mut text);
        self.parameters = parameters;
        self.known.insert(name, value.clone());
        value
    }

    /// Fills in each `{{ expression }}`.
    pub fn interpolate(&mut self, mut line: &str) -> String {
        let mut result = String::new();
        while let Some((before, rest)) = line.split_once("{{") {
            result += before;
            if let Some(after) = rest.strip_prefix("{{") {
                result += "{{";
                line = after;
                continue;
            }
            let (mut code, after) = rest.split_once("}}").unwrap_or((rest, ""));
            let value = self.expression(&mut code);
            result += &if peek(code).is_empty() { value } else { unknown() };
            line = after;
        }
        result + line
    }
}
