//! Splits a query into words, strings and marks, and drops its comments.

use tenter::shell::unknown::is_unknown;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A keyword, a name or a number.
    Word,
    /// Without its quotes.
    Quoted(char),
    Mark,
    /// A line for the client itself, like `\i file`.
    ClientCommand,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub starts_line: bool,
}

impl Token<'_> {
    /// Whether this is one of these space-separated keywords or marks.
    pub fn is(&self, words: &str) -> bool {
        matches!(self.kind, Kind::Word | Kind::Mark)
            && words.split(' ').any(|word| word.eq_ignore_ascii_case(self.text))
    }
}

#[derive(Clone, Copy)]
pub struct Style {
    line_comments: &'static [&'static str],
    backslash_escapes: bool,
    sql: bool,
}

pub const STANDARD: Style =
    Style { line_comments: &["--", "# "], backslash_escapes: false, sql: true };
pub const MYSQL: Style = Style { line_comments: &["--", "#"], backslash_escapes: true, sql: true };
pub const SCRIPT: Style = Style { line_comments: &["//"], backslash_escapes: true, sql: false };

pub fn tokenize(mut rest: &str, style: Style) -> Vec<Token<'_>> {
    let (mut tokens, mut starts_line) = (Vec::<Token>::new(), true);
    while let Some(c) = rest.chars().next() {
        let until =
            |from: usize, end: &str| rest[from..].find(end).map_or(rest.len(), |at| from + at);
        let after = |length: usize| rest.get(length..).unwrap_or("");
        if c.is_whitespace() {
            starts_line |= c == '\n';
            rest = after(c.len_utf8());
            continue;
        } else if style.line_comments.iter().any(|start| rest.starts_with(start)) {
            rest = after(until(0, "\n"));
            continue;
        } else if let Some(code) = rest.strip_prefix("/*!").filter(|_| style.sql) {
            // MySQL runs what these comments hold.
            rest = code.trim_start_matches(|c: char| c.is_ascii_digit());
            continue;
        } else if rest.starts_with("/*") {
            rest = after(until(2, "*/") + 2);
            continue;
        }
        let last = tokens.last();
        let starts_statement =
            last.is_none_or(|last| last.is(";") || last.kind == Kind::ClientCommand);
        let is_source = rest.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("source "));
        let (kind, text, length) =
            if style.sql && (c == '\\' || starts_statement && (".@!".contains(c) || is_source)) {
                let end = rest.find(['\n', ';']).unwrap_or(rest.len());
                (Kind::ClientCommand, &rest[..end], end)
            } else if "'\"`".contains(c) {
                let escapes = style.backslash_escapes || last.is_some_and(|last| last.is("e"));
                let mut escaped = false;
                let end = rest[1..].find(|next| {
                    let ends = next == c && !escaped;
                    escaped = escapes && !escaped && next == '\\';
                    ends
                });
                let end = end.map_or(rest.len(), |at| at + 1);
                (Kind::Quoted(c), &rest[1..end], end + 1)
            } else if let Some(tag) = dollar_tag(rest).filter(|_| style.sql) {
                let end = until(tag.len(), tag);
                (Kind::Quoted('$'), &rest[tag.len()..end], end + tag.len())
            } else if is_word(c) {
                let end = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
                (Kind::Word, &rest[..end], end)
            } else {
                (Kind::Mark, &rest[..c.len_utf8()], c.len_utf8())
            };
        tokens.push(Token { kind, text, starts_line: std::mem::take(&mut starts_line) });
        rest = after(length);
        if style.sql
            && matches!(&tokens[..], [.., from, stdin, end] if from.is("from") && stdin.is("stdin") && end.is(";"))
        {
            // The rows of a COPY.
            rest = rest.split_once("\n\\.").map_or("", |(_, after)| after);
        }
    }
    tokens
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || "_$#@".contains(c) || is_unknown(c)
}

fn dollar_tag(text: &str) -> Option<&str> {
    let end = text.strip_prefix('$')?.find(|c: char| !c.is_alphanumeric() && c != '_')? + 1;
    text[end..].starts_with('$').then(|| &text[..=end])
}

/// Splits at the keywords that are outside parentheses.
pub fn split_outside<'t, 'a>(
    tokens: &'t [Token<'a>],
    words: &'static str,
) -> impl Iterator<Item = &'t [Token<'a>]> {
    let mut depth = 0;
    tokens.split(move |token| {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        depth == 0 && token.is(words)
    })
}

/// Whether the tokens start with these keywords, each of which may be several with spaces between.
pub fn starts(tokens: &[Token], words: &[&str]) -> bool {
    tokens.len() >= words.len() && tokens.iter().zip(words).all(|(token, word)| token.is(word))
}
