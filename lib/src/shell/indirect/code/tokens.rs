//! Splits source into names, strings and punctuation, and drops comments.

use super::syntax::{Quoted, Syntax};

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// A name or a number.
    Name(&'a str),
    Text(String),
    Mark(&'a str),
    /// The start of a line, with its indentation.
    Line(usize),
}
use Token::*;

impl Token<'_> {
    /// 1 for an opening bracket and -1 for a closing one.
    pub fn nesting(&self) -> i32 {
        match self {
            Mark("(" | "[" | "{" | TEMPLATE | COMMAND) => 1,
            Mark(")" | "]" | "}") => -1,
            _ => 0,
        }
    }
}

/// These open the pieces of a string, which follow like arguments: between commas, up to a `)`.
pub const TEMPLATE: &str = "\"(";
pub const COMMAND: &str = "`(";
/// The name that stands for a regular expression.
const PATTERN: &str = "/pattern/";

const MAX_NESTING: usize = 4;
const LONG_MARKS: &[&str] = &[
    "...", "===", "!==", "==", "!=", "<=", ">=", "=>", "->", "::", "?.", "&&", "||", "??", "+=",
    ".=", "/=", ":=", "=~", "!~",
];
/// A `/` after one of these names starts a pattern, not a division.
const BEFORE_PATTERN: &[&str] =
    &["return", "if", "unless", "when", "and", "or", "not", "split", "grep", "while", "elsif"];

pub fn tokenize<'a>(syntax: &'static Syntax, source: &'a str) -> Vec<Token<'a>> {
    let mut lexer =
        Lexer { syntax, rest: source, after_heredoc: None, tokens: Vec::new(), depth: 0 };
    lexer.run();
    lexer.tokens
}

struct Lexer<'a> {
    syntax: &'static Syntax,
    rest: &'a str,
    /// Where to go on when this line ends.
    after_heredoc: Option<&'a str>,
    tokens: Vec<Token<'a>>,
    depth: usize,
}

impl<'a> Lexer<'a> {
    fn run(&mut self) {
        while let Some(c) = self.rest.chars().next() {
            if c == ' ' || c == '\t' {
                self.take(1);
            } else if self.rest.starts_with("\\\n") {
                self.take(2);
            } else if self.comment().or_else(|| self.string()).or_else(|| self.heredoc()).is_none()
            {
                self.plain_token(c);
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn plain_token(&mut self, c: char) {
        let token = if c == '\n' {
            self.take(1);
            self.rest = self.after_heredoc.take().unwrap_or(self.rest);
            let line = self.rest.trim_start_matches([' ', '\t']);
            if line.starts_with(['\n', '#', '{', '.']) || line.starts_with("->") {
                return;
            }
            Line(self.rest.len() - line.len())
        } else if self.syntax.bare_calls
            && ["$#", "$'", "$\""].iter().any(|v| self.rest.starts_with(v))
        {
            Name(self.take(2))
        } else if c == '$' || c == '@' || is_word(c) {
            Name(self.take(c.len_utf8() + word_length(&self.rest[c.len_utf8()..])))
        } else {
            let long = LONG_MARKS.iter().find(|mark| self.rest.starts_with(**mark));
            Mark(self.take(long.map_or(c.len_utf8(), |mark| mark.len())))
        };
        self.tokens.push(token);
    }

    fn comment(&mut self) -> Option<()> {
        let (start, end) =
            self.syntax.comments.iter().find(|(start, _)| self.rest.starts_with(start))?;
        self.take(start.len());
        let kept = usize::from(*end == "\n");
        self.take(self.rest.find(end).map_or(self.rest.len(), |at| at + end.len() - kept));
        Some(())
    }

    fn string(&mut self) -> Option<()> {
        let (start, close, kind) = self.quote().or_else(|| self.quote_operator())?;
        let open = self.take(start).chars().next_back()?;
        let body = self.body(open, close, kind);
        if kind == Quoted::Substitution {
            let brackets = self.rest.starts_with(open) && closer(open).is_some();
            self.take(usize::from(brackets));
            self.body(open, close, kind);
        }
        if matches!(kind, Quoted::Pattern | Quoted::Substitution) {
            self.take(word_length(self.rest));
        }
        self.push_string(body, kind);
        Some(())
    }

    /// The length of the opening quote, the closing quote, and what they hold.
    fn quote(&self) -> Option<(usize, &'a str, Quoted)> {
        let python = self.syntax.interpolation == "{";
        let letters = self.rest.bytes().take(2).take_while(|b| python && b"rbfuRBFU".contains(b));
        let (prefix, rest) = self.rest.split_at(letters.count());
        let &(quote, kind) =
            self.syntax.quotes.iter().find(|(quote, _)| rest.starts_with(quote))?;
        let kind = if prefix.contains(['f', 'F']) {
            Quoted::Template
        } else if prefix.contains(['r', 'R']) {
            Quoted::Raw
        } else {
            kind
        };
        Some((prefix.len() + quote.len(), quote, kind))
    }

    fn quote_operator(&self) -> Option<(usize, &'a str, Quoted)> {
        let after_value = match self.tokens.last() {
            Some(Name(name)) => !BEFORE_PATTERN.contains(name),
            Some(Text(_) | Mark(")" | "]" | "}" | "<" | "->" | "-")) => true,
            _ => false,
        };
        if self.syntax.patterns && !after_value && self.rest.starts_with('/') {
            return Some((1, "/", Quoted::Pattern));
        }
        self.syntax.quote_operators.iter().find_map(|&(prefix, kind)| {
            let rest = self.rest.strip_prefix(prefix)?;
            let rest = if prefix == "qw" { rest.strip_prefix(' ').unwrap_or(rest) } else { rest };
            let open = rest.chars().next().filter(|c| "([{</|!#~'\"".contains(*c))?;
            let start = self.rest.len() - rest.len() + 1;
            Some((start, closer(open).unwrap_or(&rest[..1]), kind))
        })
    }

    /// Takes the text up to `close`, and `close` itself.
    fn body(&mut self, open: char, close: &str, kind: Quoted) -> &'a str {
        let interpolates = matches!(kind, Quoted::Template | Quoted::Command);
        let one_line =
            !self.syntax.bare_calls && !self.syntax.sigils && close.len() == 1 && close != "`";
        let (mut rest, mut depth, mut in_class) = (self.rest, 0, false);
        while let Some(c) = rest.chars().next() {
            let mut length = c.len_utf8();
            if c == '\\' {
                length += rest[1..].chars().next().map_or(0, char::len_utf8);
            } else if c == '\n' && one_line {
                break;
            } else if interpolates && rest.starts_with("{{") {
                length = 2;
            } else if interpolates && rest.starts_with(self.syntax.interpolation) {
                length = braced(rest).1;
            } else if kind == Quoted::Pattern && one_line && (c == '[' || c == ']') {
                in_class = c == '[';
            } else if rest.starts_with(close) && !in_class {
                if depth == 0 {
                    break;
                }
                depth -= 1;
            } else if c == open && closer(open).is_some() {
                depth += 1;
            }
            rest = &rest[length..];
        }
        let body = self.take(self.rest.len() - rest.len());
        self.rest = rest.strip_prefix(close).unwrap_or(rest);
        body
    }

    fn heredoc(&mut self) -> Option<()> {
        let head = self.rest.strip_prefix(self.syntax.heredoc?)?;
        let head = head.strip_prefix(['~', '-']).unwrap_or(head);
        let quoted = head.strip_prefix(['\'', '"']);
        let (tag, rest) = quoted.unwrap_or(head).split_at(word_length(quoted.unwrap_or(head)));
        tag.strip_prefix(|c: char| c.is_uppercase() || quoted.is_some())?;
        self.rest = quoted.and(rest.strip_prefix(['\'', '"'])).unwrap_or(rest);

        let text = self.after_heredoc.or_else(|| Some(rest.split_once('\n')?.1)).unwrap_or("");
        let is_end = |line: &str| {
            let after = line.trim().strip_prefix(tag);
            after.is_some_and(|after| after.is_empty() || after.starts_with([';', ')', ',']))
        };
        let length =
            text.split_inclusive('\n').take_while(|line| !is_end(line)).map(str::len).sum();
        let (body, after) = text.split_at(length);
        self.after_heredoc = Some(after.trim_start().strip_prefix(tag).unwrap_or(""));
        self.push_string(body, if head.starts_with('\'') { Quoted::Raw } else { Quoted::Template });
        Some(())
    }

    fn push_string(&mut self, body: &'a str, kind: Quoted) {
        match kind {
            Quoted::Pattern | Quoted::Substitution => self.tokens.push(Name(PATTERN)),
            Quoted::Words => {
                self.tokens.extend([Name("array"), Mark("(")]);
                let words = body.split_whitespace();
                self.tokens.extend(words.flat_map(|word| [Text(word.into()), Mark(",")]));
                self.tokens.push(Mark(")"));
            }
            Quoted::Raw | Quoted::Plain => self.push_pieces(body, kind),
            Quoted::Template | Quoted::Command => {
                self.tokens.push(Mark(if kind == Quoted::Command { COMMAND } else { TEMPLATE }));
                self.push_pieces(body, Quoted::Template);
                self.tokens.push(Mark(")"));
            }
        }
    }

    fn push_pieces(&mut self, mut body: &'a str, kind: Quoted) {
        let mut text = String::new();
        while let Some(c) = body.chars().next() {
            let mut length = c.len_utf8();
            if let ('\\', Some(next)) = (c, body[length..].chars().next()) {
                length += next.len_utf8();
                match (next, kind == Quoted::Raw) {
                    ('\\' | '\'', _) | ('"' | '`' | '$' | '@' | '#' | '/', false) => {
                        text.push(next)
                    }
                    ('n', false) => text.push('\n'),
                    ('t', false) => text.push('\t'),
                    ('\n', false) => {}
                    _ => text.extend([c, next]),
                }
            } else if kind != Quoted::Template {
                text.push(c);
            } else if self.syntax.interpolation == "{"
                && (body.starts_with("{{") || body.starts_with("}}"))
            {
                length = 2;
                text.push(c);
            } else if let Some((code, whole)) = self.interpolation(body) {
                length = whole;
                self.tokens.extend([Text(std::mem::take(&mut text)), Mark(",")]);
                self.push_code(code);
                self.tokens.push(Mark(","));
            } else {
                text.push(c);
            }
            body = &body[length..];
        }
        self.tokens.push(Text(text));
    }

    /// The expression that a template holds at this point, and the length it takes up.
    fn interpolation(&self, body: &'a str) -> Option<(&'a str, usize)> {
        if body.starts_with(self.syntax.interpolation)
            || self.syntax.sigils && body.starts_with("${")
        {
            return Some(braced(body));
        }
        let sigil = |c| self.syntax.sigils && (c == '$' || c == '@' && self.syntax.bare_calls);
        let mut length = 1 + Some(word_length(body.strip_prefix(sigil)?)).filter(|n| *n > 0)?;
        for (open, close) in [("::", ""), ("->", ""), ("{", "}"), ("[", "]")] {
            if let Some(key) = body[length..].strip_prefix(open) {
                let size = key.find(|c| !is_word(c) && c != '\'' && c != '$').unwrap_or(key.len());
                if key[size..].starts_with(close) {
                    length += open.len() + size + close.len();
                }
            }
        }
        Some((&body[..length], length))
    }

    fn push_code(&mut self, code: &'a str) {
        if self.depth == MAX_NESTING {
            return self.tokens.push(Name("0"));
        }
        let outer = (std::mem::replace(&mut self.rest, code), self.after_heredoc.take());
        self.depth += 1;
        self.run();
        self.depth -= 1;
        (self.rest, self.after_heredoc) = outer;
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || crate::shell::unknown::is_unknown(c)
}

fn word_length(text: &str) -> usize {
    text.find(|c| !is_word(c)).unwrap_or(text.len())
}

fn closer(open: char) -> Option<&'static str> {
    "([{<".find(open).map(|at| &")]}>"[at..=at])
}

/// What is inside the first pair of braces, and the length up to their end.
fn braced(text: &str) -> (&str, usize) {
    let start = text.find('{').map_or(0, |at| at + 1);
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        byte == b'}' && depth == 0
    });
    end.map_or((&text[start..], text.len()), |end| (&text[start..end], end + 1))
}
