//! What counts as a leftover in each language, and how a writer says that one is meant.

use std::ops::Range;

use tenter::shell::is_among;

use super::mask::{Span, Syntax};

pub struct Language {
    extensions: &'static str,
    pub syntax: &'static Syntax,
    statements: &'static [Statement<'static>],
    marks: &'static [(&'static str, Reach)],
}

#[derive(Clone, Copy)]
pub struct Statement<'a> {
    pub name: &'a str,
    shape: Shape,
    /// The lint rules that forbid it.
    rules: &'a str,
}

#[derive(Clone, Copy)]
enum Shape {
    /// A call, perhaps through one of these owners, as in `window.console.log(x)`.
    Call(&'static str),
    /// A keyword that is a statement of its own.
    Keyword,
    /// The user's own text.
    Words,
}

/// How far a lint suppression reaches from its line.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Line,
    NextLine,
    Onwards,
    /// It ends what reaches onwards.
    Ends,
    /// The item or statement that follows, with its block.
    Item,
}

const fn call(name: &'static str, owners: &'static str, rules: &'static str) -> Statement<'static> {
    Statement { name, shape: Shape::Call(owners), rules }
}

const fn line(start: &'static str) -> Span {
    Span { start, end: "\n", has_escapes: false, is_one_line: true }
}

const fn block(start: &'static str, end: &'static str) -> Span {
    Span { start, end, has_escapes: false, is_one_line: false }
}

const fn quote(mark: &'static str) -> Span {
    Span { start: mark, end: mark, has_escapes: true, is_one_line: true }
}

const fn long_quote(mark: &'static str) -> Span {
    Span { is_one_line: false, ..quote(mark) }
}

const fn syntax(spans: &'static [Span]) -> Syntax {
    Syntax { spans, is_javascript: false, is_rust: false }
}

const SLASHES: Syntax =
    syntax(&[line("//"), block("/*", "*/"), quote("\""), quote("'"), block("`", "`")]);
const HASHES: Syntax =
    syntax(&[line("#"), long_quote("\"\"\""), long_quote("'''"), quote("\""), quote("'")]);
const DASHES: Syntax = syntax(&[line("--"), block("/*", "*/"), quote("\""), quote("'")]);
const JAVASCRIPT: Syntax = Syntax {
    is_javascript: true,
    ..syntax(&[line("//"), block("/*", "*/"), quote("\""), quote("'"), long_quote("`")])
};
const RUST: Syntax =
    Syntax { is_rust: true, ..syntax(&[line("//"), block("/*", "*/"), long_quote("\"")]) };

const GLOBALS: &str = "window globalThis global self";
const CONSOLE: &str = "no-console noConsole noConsoleLog";

#[rustfmt::skip]
static LANGUAGES: &[Language] = &[
    Language {
        extensions: "js jsx mjs cjs ts tsx mts cts vue svelte",
        syntax: &JAVASCRIPT,
        statements: &[
            call("console.log", GLOBALS, CONSOLE),
            call("console.debug", GLOBALS, CONSOLE),
            Statement { name: "debugger", shape: Shape::Keyword, rules: "no-debugger noDebugger" },
        ],
        marks: &[
            ("lint-disable-next-line", Reach::NextLine), ("lint:disable-next-line", Reach::NextLine),
            ("lint-disable-line", Reach::Line), ("lint:disable-line", Reach::Line),
            ("lint-disable", Reach::Onwards), ("lint:disable", Reach::Onwards),
            ("lint-enable", Reach::Ends), ("lint:enable", Reach::Ends),
            ("biome-ignore-all", Reach::Onwards), ("biome-ignore-start", Reach::Onwards),
            ("biome-ignore-end", Reach::Ends), ("biome-ignore", Reach::NextLine),
            ("deno-lint-ignore-file", Reach::Onwards), ("deno-lint-ignore", Reach::NextLine),
        ],
    },
    Language {
        extensions: "rs",
        syntax: &RUST,
        statements: &[call("dbg!", "std", "dbg_macro")],
        marks: &[("#![allow", Reach::Onwards), ("#![expect", Reach::Onwards), ("#[allow", Reach::Item), ("#[expect", Reach::Item)],
    },
    Language {
        extensions: "py pyw",
        syntax: &HASHES,
        statements: &[
            call("breakpoint", "builtins", PYTHON_RULES),
            call("pdb.set_trace", "", PYTHON_RULES),
            call("ipdb.set_trace", "", PYTHON_RULES),
        ],
        marks: &[("ruff: noqa", Reach::Onwards), ("flake8: noqa", Reach::Onwards), ("noqa", Reach::Line), ("pylint: disable", Reach::Line)],
    },
    Language {
        extensions: "go",
        syntax: &SLASHES,
        statements: &[call("runtime.Breakpoint", "", "forbidigo all")],
        marks: &[("nolint", Reach::Line)],
    },
    Language { extensions: "rb ex exs sh bash zsh pl r jl cr nim", syntax: &HASHES, ..OTHER },
    Language { extensions: "sql lua hs elm", syntax: &DASHES, ..OTHER },
];
const PYTHON_RULES: &str = "T100 forgotten-debug-statement W1515";
const OTHER: Language = Language { extensions: "", syntax: &SLASHES, statements: &[], marks: &[] };

impl Language {
    pub fn of(extension: &str) -> &'static Self {
        LANGUAGES.iter().find(|it| is_among(it.extensions, extension)).unwrap_or(&OTHER)
    }

    pub fn statements_with<'a>(
        &self,
        extra: impl Iterator<Item = &'a String>,
    ) -> impl Iterator<Item = Statement<'a>> {
        let extra =
            extra.map(|name| Statement { name: name.trim(), shape: Shape::Words, rules: "" });
        self.statements.iter().copied().chain(extra.filter(|it| !it.name.is_empty()))
    }

    /// `code` is the text without its comments and strings.
    pub fn suppressions<'a>(&self, text: &'a str, code: &str) -> Suppressions<'a> {
        let (code, mut found) =
            (code.lines().collect::<Vec<_>>(), Vec::<(Range<usize>, &str)>::new());
        let mut open = Vec::new();
        for (line, number) in text.lines().zip(1..) {
            let mark = self
                .marks
                .iter()
                .find_map(|(mark, reach)| Some((line.split_once(mark)?.1, *reach)));
            let Some((rest, reach)) = mark else { continue };
            // What follows is the reason, or another comment.
            let rules = ["--", "*/", "//", "#", ": "]
                .iter()
                .fold(rest.trim_start_matches(':'), |rest, end| {
                    rest.split(end).next().unwrap_or(rest)
                });
            let lines = match reach {
                Reach::Line => number..number + 1,
                Reach::NextLine => number + 1..number + 2,
                Reach::Onwards => number..usize::MAX,
                Reach::Item if rules.contains("dbg_macro") => {
                    number..number + item_length(&code[number - 1..])
                }
                Reach::Item => continue,
                Reach::Ends => {
                    open.retain(|&index: &usize| {
                        let ends = words(rules).next().is_none()
                            || words(rules).any(|it| found[index].1.contains(it));
                        found[index].0.end = if ends { number } else { usize::MAX };
                        !ends
                    });
                    continue;
                }
            };
            open.extend((reach == Reach::Onwards).then_some(found.len()));
            found.push((lines, rules));
        }
        Suppressions(found)
    }
}

/// The lines up to the end of the first statement or block.
fn item_length(code: &[&str]) -> usize {
    let mut depth = 0;
    let ends = |line: &&str| {
        depth += line.matches('{').count() as isize - line.matches('}').count() as isize;
        depth <= 0 && line.trim_end().ends_with([';', '}'])
    };
    code.iter().position(ends).map_or(code.len(), |last| last + 1)
}

fn words(rules: &str) -> impl Iterator<Item = &str> {
    rules.split(|c: char| !is_word(c) && c != '-').filter(|word| !word.is_empty())
}

/// Line numbers, and the rules that are off there. No rule at all is every rule.
pub struct Suppressions<'a>(Vec<(Range<usize>, &'a str)>);

impl Suppressions<'_> {
    pub fn cover(&self, statement: &Statement, line: usize) -> bool {
        self.0.iter().filter(|(lines, _)| lines.contains(&line)).any(|(_, rules)| {
            words(rules).next().is_none()
                || words(rules).any(|rule| is_among(statement.rules, rule))
        })
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// After any other word, or a tag, it is a definition or the text of a page.
fn may_precede_call(start: &str) -> bool {
    const KEYWORDS: &str = "return else do await void yield throw default if while match in and or not break mut defer go";
    match start.rsplit(|c| !is_word(c)).next().unwrap_or_default() {
        "" => !start.strip_suffix('>').is_some_and(|tag| tag.ends_with(is_word)),
        word => is_among(KEYWORDS, word),
    }
}

impl Statement<'_> {
    /// Whether it starts in this line of the code.
    pub fn is_in(&self, code: &str, line: Range<usize>) -> bool {
        code[line.clone()].match_indices(self.name).any(|(at, name)| {
            let (before, after) = (&code[..line.start + at], &code[line.start + at + name.len()..]);
            if name.starts_with(is_word) && before.ends_with(is_word)
                || name.ends_with(is_word) && after.starts_with(is_word)
            {
                return false;
            }
            let (start, rest) = (code[line.start..line.start + at].trim_end(), after.trim_start());
            match self.shape {
                Shape::Words => true,
                Shape::Call(owners) => {
                    let owner = before.strip_suffix('.').or(before.strip_suffix("::"));
                    let is_called = rest.starts_with('(')
                        || name.ends_with('!') && rest.starts_with(['[', '{']);
                    is_called
                        && may_precede_call(start)
                        && owner.is_none_or(|it| {
                            is_among(owners, it.rsplit(|c| !is_word(c)).next().unwrap_or(it))
                        })
                }
                Shape::Keyword => {
                    let end = after[..after.floor_char_boundary(line.len())]
                        .lines()
                        .next()
                        .unwrap_or_default()
                        .trim();
                    let opens = start.is_empty()
                        || start.ends_with([';', '{', '}', ')', ':'])
                        || start.ends_with("else");
                    opens && (end.is_empty() || end.starts_with([';', '}']))
                }
            }
        })
    }
}
