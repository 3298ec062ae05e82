//! Word expansion: `~`, parameters, substitutions and splitting. Patterns are marked, not matched.

use std::env;
use std::rc::Rc;

use super::scope::POSITIONAL;
use super::{Status, Walker, braces};
use crate::shell::syntax::{Parameter, Part, Word};
use crate::shell::unknown::{Origin, SOME_NAME, UNKNOWN, is_known};
use crate::shell::{Arg, Gap, Place, glob, is_among};

/// The words that one word is turning into.
#[derive(Default)]
struct Fields {
    done: Vec<Arg>,
    current: Option<Arg>,
    /// For an assignment, a redirect or a test, which are never split.
    stays_whole: bool,
}

impl Fields {
    fn push(&mut self, text: &str, is_glob: bool) {
        let field = self.current.get_or_insert_default();
        field.text += text;
        field.is_glob |= is_glob;
    }

    fn end(&mut self) {
        if self.stays_whole { self.push(" ", false) } else { self.done.extend(self.current.take()) }
    }

    fn push_value(&mut self, value: &Arg, quoted: bool) {
        if quoted || self.stays_whole {
            return self.push(value, value.is_glob);
        }
        for (index, piece) in value.split([' ', '\t', '\n']).enumerate() {
            if index > 0 {
                self.end();
            }
            if !piece.is_empty() {
                self.push(piece, value.is_glob || is_pattern(piece));
            }
        }
    }
}

/// The closing bracket may be in a later part of the word.
fn is_pattern(text: &str) -> bool {
    glob::is_pattern(text) || text.len() > 1 && text.contains('[')
}

impl Walker<'_> {
    pub(super) fn words(&mut self, words: &[Word]) -> Vec<Arg> {
        let mut fields = Fields::default();
        for word in words {
            let Some(readings) = braces::expand(word) else {
                self.gap(Gap::TooMuchWork);
                continue;
            };
            for word in readings {
                self.parts(&word, &mut fields);
                fields.end();
            }
        }
        fields.done
    }

    /// Expands a word without splitting it.
    pub(super) fn joined(&mut self, word: &[Part]) -> Arg {
        let mut fields = Fields { stays_whole: true, ..Fields::default() };
        self.parts(word, &mut fields);
        fields.current.unwrap_or_default()
    }

    fn parts(&mut self, word: &[Part], fields: &mut Fields) {
        for (index, part) in word.iter().enumerate() {
            let weight =
                if let Part::Bare(text) | Part::Quoted(text) = part { text.len() } else { 0 };
            if !self.spend(8 + weight) {
                return;
            }
            match part {
                Part::Bare(text) => {
                    let may_be_home = matches!(word[..index], [] | [Part::Assign(_)]);
                    let (home, text) = self.tilde(text, may_be_home, word.get(index + 1));
                    fields.push(&home, false);
                    fields.push(text, is_pattern(text));
                }
                Part::Quoted(text) | Part::Assign(text) => fields.push(text, false),
                Part::Parameter { parameter, quoted } => self.parameter(parameter, *quoted, fields),
                Part::Substitution { list, quoted } => {
                    fields.push_value(&self.substitute(|walker| walker.list(list)), *quoted);
                }
                Part::Backticks { text, quoted } => {
                    let output =
                        self.substitute(|walker| walker.nested(|walker| walker.text(text)));
                    fields.push_value(&output, *quoted);
                }
                Part::Process { list, reads } => {
                    let input =
                        if *reads { UNKNOWN.to_string().into() } else { self.frame.input.clone() };
                    let output = self.framed(
                        |frame| frame.input = input,
                        |walker| walker.substitute(|walker| walker.list(list)),
                    );
                    let path = format!("/dev/fd/{}", 63 + self.files.len());
                    fields.push(&path, false);
                    self.files.insert(path.into(), output.text + "\n");
                }
                Part::Arithmetic(word) => {
                    self.arithmetic(word);
                    fields.push(&SOME_NAME.to_string(), false);
                }
                Part::Array(words) => {
                    self.words(words);
                    fields.push(&UNKNOWN.to_string(), false);
                }
            }
        }
    }

    /// Splits a leading `~` or `~name` off, expanded.
    fn tilde<'t>(
        &mut self,
        text: &'t str,
        is_first: bool,
        next: Option<&Part>,
    ) -> (String, &'t str) {
        let (prefix, rest) = text.split_at(text.find('/').unwrap_or(text.len()));
        let is_whole = !rest.is_empty()
            || next.is_none_or(|next| matches!(next, Part::Bare(text) if text.starts_with('/')));
        let Some(user) = prefix.strip_prefix('~').filter(|_| is_first && is_whole) else {
            return (String::new(), text);
        };
        let home = match user {
            "" => self.variable("HOME"),
            "+" => self.variable("PWD"),
            "-" => self.variable("OLDPWD"),
            "root" => "/root".into(),
            _ if !user.starts_with(char::is_alphabetic) => return (String::new(), text),
            _ if self.variable("USER") == user => self.variable("HOME"),
            _ => format!("/home/{user}"),
        };
        (home, rest)
    }

    fn substitute(&mut self, walk: impl FnOnce(&mut Self) -> Status) -> Arg {
        let start = self.line.calls.len();
        let (_, output) = self.capture(|walker| walker.subshell(walk));
        self.lose_status(start);
        output.trim_end_matches('\n').into()
    }

    /// Arithmetic is not worked out, so any variable that it may change becomes some number.
    pub(super) fn arithmetic(&mut self, word: &[Part]) {
        let text = self.joined(word);
        if text.contains('=') || text.contains("++") || text.contains("--") {
            for name in text.split(|c: char| !c.is_alphanumeric() && c != '_') {
                if name.starts_with(char::is_alphabetic) {
                    self.scope.set(name, [SOME_NAME.into()], false);
                }
            }
        }
    }

    pub(super) fn variable(&mut self, name: &str) -> String {
        let values = self.lookup(name).unwrap_or_else(|| self.unknown_variable(name));
        values.first().map(|value| value.text.clone()).unwrap_or_default()
    }

    /// A variable that the line set, or that is safe to know.
    fn lookup(&self, name: &str) -> Option<Rc<[Arg]>> {
        let positional = || self.scope.values(POSITIONAL);
        let text = match name {
            "@" | "*" => return positional(),
            "#" => positional().map_or(SOME_NAME.into(), |args| args.len().to_string()),
            "PWD" => self.scope.dir().into(),
            _ if is_among(
                "$ ! ? RANDOM BASHPID PPID UID EUID SECONDS LINENO EPOCHSECONDS",
                name,
            ) =>
            {
                SOME_NAME.into()
            }
            _ if let Ok(number @ 1..) = name.parse::<usize>() => {
                return positional()
                    .map(|args| args.iter().skip(number - 1).take(1).cloned().collect());
            }
            _ if let Some(values) = self.scope.values(name) => return Some(values),
            "TMPDIR" if self.frame.place != Place::Local => "/tmp".into(),
            _ if self.frame.place != Place::Local => return None,
            "HOME" => self.dirs.home.as_ref()?.to_string_lossy().into(),
            "TMPDIR" => env::temp_dir().to_string_lossy().into(),
            "USER" | "LOGNAME" => env::var(name).unwrap_or(SOME_NAME.into()),
            _ => return None,
        };
        Some([text.into()].into())
    }

    fn unknown_variable(&mut self, name: &str) -> Rc<[Arg]> {
        let add = || self.line.unknowns.add(Origin::Variable(name.into()));
        [Arg::from(*self.variables.entry(name.into()).or_insert_with(add))].into()
    }

    fn parameter(&mut self, parameter: &Parameter, quoted: bool, fields: &mut Fields) {
        let Parameter { name, index, operator, operand } = parameter;
        let known = self.lookup(name);
        // The session's shell has the hook's environment, so what is missing from both is unset.
        let is_inherited = || name.starts_with(char::is_alphabetic) && env::var_os(name).is_some();
        let is_unset = match known.as_deref() {
            None => !is_inherited(),
            Some(values) => {
                values.iter().all(|value| value.is_empty() && operator.starts_with(':'))
            }
        };
        let all = known.clone().unwrap_or_else(|| self.unknown_variable(name));
        let is_list = matches!(index.as_deref().unwrap_or(name), "@" | "*");
        let values = match index.as_deref().unwrap_or("0").parse() {
            _ if is_list => all.to_vec(),
            Ok(position) => vec![all.get::<usize>(position).cloned().unwrap_or_default()],
            Err(_) => vec![UNKNOWN.into()],
        };
        let values = match operator.trim_start_matches(':') {
            "" if operand.is_empty() => values,
            "-" if is_unset => return self.operand(operand, fields),
            "+" if !is_unset => return self.operand(operand, fields),
            "+" => vec![Arg::default()],
            "=" if is_unset => {
                let value = self.joined(operand);
                self.scope.set(name, [value.clone()], false);
                vec![value]
            }
            "?" if is_unset => self.unknown_variable(name).to_vec(),
            "-" | "=" | "?" => values,
            _ => {
                let pattern = self.joined(operand);
                let unknown = if name == "#" { SOME_NAME } else { UNKNOWN };
                let edit = |value: &Arg| {
                    value.with_text(edit(value, operator, &pattern).unwrap_or(unknown.into()))
                };
                values.iter().map(edit).collect()
            }
        };
        self.spend(values.iter().map(|value| 32 + value.len()).sum());
        for (position, value) in values.iter().enumerate().take_while(|_| self.fuel > 0) {
            match index.as_deref().unwrap_or(name) {
                _ if position == 0 => {}
                "*" if quoted => fields.push(" ", false),
                _ => fields.end(),
            }
            fields.push_value(value, quoted);
        }
    }

    fn operand(&mut self, operand: &Word, fields: &mut Fields) {
        self.nested(|walker| {
            walker.parts(operand, fields);
            Status::Unknown
        });
    }
}

/// `${value%pattern}` and its kin, where the result is plain to see.
fn edit(value: &Arg, operator: &str, pattern: &Arg) -> Option<String> {
    const LONGEST: usize = 512;
    if (operator, pattern.as_str()) == ("%", "/") {
        return Some(value.strip_suffix('/').unwrap_or(value).into());
    }
    let is_plain = |text: &Arg| is_known(text) && text.len() <= LONGEST;
    if !is_plain(value) || !is_plain(pattern) || value.is_glob && glob::is_pattern(value) {
        return None;
    }
    let mut cuts: Vec<_> = (0..=value.len()).filter_map(|at| value.split_at_checked(at)).collect();
    if matches!(operator, "##" | "%") {
        cuts.reverse();
    }
    let fits = |text: &str| super::builtins::fits(pattern, text);
    let (from, to) = pattern.split_once('/').unwrap_or((pattern, ""));
    let kept = match operator {
        "#" | "##" => cuts.into_iter().find(|(head, _)| fits(head)).map(|(_, tail)| tail),
        "%" | "%%" => cuts.into_iter().find(|(_, tail)| fits(tail)).map(|(head, _)| head),
        "/" | "//" if !pattern.is_glob && !from.is_empty() && !from.starts_with(['#', '%']) => {
            return Some(value.replacen(from, to, if operator == "/" { 1 } else { LONGEST }));
        }
        _ => return None,
    };
    Some(kept.unwrap_or(value).into())
}
