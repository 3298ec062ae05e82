//! Words: quoting, and everything that starts with `$` or a backtick.

use super::{Error, Parser, Result, ends_word};
use crate::shell::syntax::{Parameter, Part, Word};
use crate::shell::{MAX_DEPTH, escape};

const OPERATORS: &[&str] =
    &[":-", ":=", ":?", ":+", "##", "%%", "//", "-", "=", "?", "+", "#", "%", "/"];

/// Where parts are being read, which decides what ends them and what a quote mark means.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    Word,
    DoubleQuotes,
    /// A heredoc or arithmetic, which ends with its text.
    Text,
    Braces {
        quoted: bool,
    },
}

/// A word that holds only text, without its quotes.
pub fn literal(word: &Word) -> String {
    let text = word.iter().map(|part| match part {
        Part::Bare(text) | Part::Quoted(text) | Part::Assign(text) => text.as_str(),
        _ => "",
    });
    text.collect()
}

fn is_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn push(word: &mut Word, text: &str, quoted: bool) {
    match (word.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => word.push(Part::Quoted(text.into())),
        (_, false) => word.push(Part::Bare(text.into())),
    }
}

impl Parser<'_> {
    pub(super) fn required_word(&mut self) -> Result<Word> {
        self.word()?.ok_or(Error::Syntax)
    }

    pub(super) fn word(&mut self) -> Result<Option<Word>> {
        self.skip_blanks();
        self.word_here()
    }

    pub(super) fn word_here(&mut self) -> Result<Option<Word>> {
        let mut word = Word::new();
        if let Some(length) = self.assignment_length() {
            word.push(Part::Assign(self.take(length).into()));
            if self.eat("(") {
                word.push(Part::Array(self.nested(Self::array)?));
            }
        }
        self.parts(Within::Word, &mut word)?;
        word.shrink_to_fit();
        Ok(Some(word).filter(|word| !word.is_empty()))
    }

    fn assignment_length(&self) -> Option<usize> {
        let starts_name = self.rest.starts_with(|c: char| is_name(c) && !c.is_ascii_digit());
        let mut rest = starts_name.then(|| self.rest.trim_start_matches(is_name))?;
        if let Some(key) = rest.strip_prefix('[') {
            rest =
                key.trim_start_matches(|c| is_name(c) || "$-+'\"".contains(c)).strip_prefix(']')?;
        }
        Some(self.rest.len() - rest.strip_prefix('+').unwrap_or(rest).strip_prefix('=')?.len())
    }

    fn array(&mut self) -> Result<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat(")") {
                return Ok(words);
            }
            words.push(self.required_word()?);
        }
    }

    /// Reads text that is expanded as if it stood in double quotes.
    pub(super) fn text(&self, text: &str) -> Result<Word> {
        let mut word = Word::new();
        Parser::new(text, self.depth).parts(Within::Text, &mut word).map(|()| word)
    }

    fn parts(&mut self, within: Within, word: &mut Word) -> Result<()> {
        let quoted = !matches!(within, Within::Word | Within::Braces { quoted: false });
        let takes_quotes = matches!(within, Within::Word | Within::Braces { .. });
        // Parentheses of an extended glob such as `!(a|b)`, inside which nothing ends the word.
        let mut open = 0;
        loop {
            let plain = self.take_while(|c| match c {
                '\\' | '$' | '`' | '"' | '\'' | '}' => false,
                _ => within != Within::Word || !ends_word(c),
            });
            if !plain.is_empty() {
                push(word, plain, quoted);
            }
            let Some(next) = self.rest.chars().next() else {
                return self.require(open == 0 && matches!(within, Within::Word | Within::Text));
            };
            match (next, within) {
                ('"', Within::DoubleQuotes) | ('}', Within::Braces { .. }) => {
                    self.take(1);
                    return Ok(());
                }
                ('\\', _) => self.escaped(within, word),
                ('$', _) => self.dollar(word, quoted)?,
                ('`', _) => word.push(self.backticks(within)?),
                ('\'', _) if takes_quotes => {
                    let end = self.rest[1..].find('\'').ok_or(Error::Syntax)?;
                    push(word, &self.take(end + 2)[1..=end], true);
                }
                ('"', _) if takes_quotes => {
                    self.take(1);
                    if self.rest.starts_with('"') {
                        push(word, "", true);
                    }
                    self.parts(Within::DoubleQuotes, word)?;
                }
                ('<' | '>', Within::Word) if self.rest[1..].starts_with('(') => {
                    self.take(2);
                    word.push(Part::Process { list: self.substitution()?, reads: next == '>' });
                }
                ('(', _) if open > 0 || plain.ends_with(['?', '*', '+', '@', '!']) => {
                    open += 1;
                    push(word, self.take(1), false);
                }
                _ if open == 0 && ends_word(next) => return Ok(()),
                _ => {
                    open -= usize::from(next == ')');
                    push(word, self.take(1), quoted);
                }
            }
        }
    }

    fn escaped(&mut self, within: Within, word: &mut Word) {
        if self.eat_any(&["\\\n", "\\\r\n"]).is_some() {
            return;
        }
        let escapes = |c: &char| match within {
            Within::Text => "$`\\".contains(*c),
            Within::DoubleQuotes => "$`\\\"".contains(*c),
            _ => true,
        };
        match self.rest[1..].chars().next().filter(escapes) {
            Some(c) => push(word, &self.take(1 + c.len_utf8())[1..], true),
            None => push(word, self.take(1), true),
        }
    }

    /// The text up to the next `closer` that has no backslash before it.
    fn escaped_until(&mut self, closer: u8) -> Result<&str> {
        let mut is_escaped = false;
        let end = self.rest.bytes().position(|byte| {
            let closes = byte == closer && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            closes
        });
        let end = end.ok_or(Error::Syntax)?;
        Ok(&self.take(end + 1)[..end])
    }

    fn backticks(&mut self, within: Within) -> Result<Part> {
        self.take(1);
        let (mut text, mut chars) = (String::new(), self.escaped_until(b'`')?.chars().peekable());
        let escapes = |c: &char| "$`\\".contains(*c) || (*c, within) == ('"', Within::DoubleQuotes);
        while let Some(c) = chars.next() {
            text.push(chars.next_if(|next| c == '\\' && escapes(next)).unwrap_or(c));
        }
        Ok(Part::Backticks { text, quoted: within != Within::Word })
    }

    fn dollar(&mut self, word: &mut Word, quoted: bool) -> Result<()> {
        if let Some(arithmetic) = self.arithmetic("$((")? {
            word.push(arithmetic);
        } else if self.eat("$(") {
            word.push(Part::Substitution { list: self.substitution()?, quoted });
        } else if self.eat("${") {
            let parameter = self.nested(|parser| parser.parameter(quoted))?.into();
            word.push(Part::Parameter { parameter, quoted });
        } else if !quoted && self.eat("$'") {
            push(word, &escape::decode(self.escaped_until(b'\'')?), true);
        } else {
            self.take(1);
            match self.name(false) {
                name if !name.is_empty() => {
                    let parameter = Parameter { name, ..Parameter::default() }.into();
                    word.push(Part::Parameter { parameter, quoted });
                }
                _ if !quoted && self.rest.starts_with('"') => {}
                _ => push(word, "$", quoted),
            }
        }
        Ok(())
    }

    fn name(&mut self, in_braces: bool) -> String {
        let is_single = |c: char| "@*#?$!-".contains(c) || c.is_ascii_digit() && !in_braces;
        if self.rest.starts_with(is_single) { self.take(1) } else { self.take_while(is_name) }
            .into()
    }

    fn parameter(&mut self, quoted: bool) -> Result<Parameter> {
        // `${$(…)}` and `${${…}}` are not the process id.
        let is_nested = self.rest.starts_with("$(") || self.rest.starts_with("${");
        let name = if is_nested { String::new() } else { self.name(true) };
        let index = self.rest.strip_prefix('[').and_then(|key| {
            let rest = key.trim_start_matches(|c| is_name(c) || c == '@' || c == '*');
            self.rest = rest.strip_prefix(']')?;
            Some(key[..key.len() - rest.len()].to_owned())
        });
        let (operator, mut operand) = (self.eat_any(OPERATORS).unwrap_or(""), Word::new());
        // A pattern stays a pattern inside double quotes.
        let quoted = quoted && !operator.starts_with(['#', '%', '/']);
        self.parts(Within::Braces { quoted }, &mut operand)?;
        Ok(Parameter { name, index, operator, operand })
    }

    fn substitution(&mut self) -> Result<std::rc::Rc<crate::shell::syntax::List>> {
        let outer = std::mem::take(&mut self.heredocs);
        let was_inside = std::mem::replace(&mut self.in_substitution, true);
        let list = self.list_until(")");
        (self.heredocs, self.in_substitution) = (outer, was_inside);
        Ok(list?.into())
    }

    /// `((` opens arithmetic if `))` closes it. Otherwise it opens two lists.
    pub(super) fn arithmetic(&mut self, opener: &str) -> Result<Option<Part>> {
        let Some(inside) = self.rest.strip_prefix(opener) else { return Ok(None) };
        let mut open = 1;
        let end = inside.bytes().position(|byte| {
            open += usize::from(byte == b'(');
            open -= usize::from(byte == b')');
            open == 0 || open > 2 * MAX_DEPTH
        });
        let Some(end) = end.filter(|&end| inside[end..].starts_with("))")) else {
            return if open > 2 * MAX_DEPTH { Err(Error::TooDeep) } else { Ok(None) };
        };
        self.rest = &inside[end + 2..];
        self.nested(|parser| parser.text(&inside[..end])).map(|word| Some(Part::Arithmetic(word)))
    }
}
