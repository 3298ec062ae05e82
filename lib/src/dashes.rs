//! Finds dashes that stand in prose, and not in code, a URL or a range of numbers.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// The em dash and the en dash.
pub const DASHES: &[char] = &['\u{2014}', EN_DASH];
const EN_DASH: char = '\u{2013}';

/// How a text marks its code. Fences and backticks count in all of them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    ReStructuredText,
    AsciiDoc,
    Plain,
}

impl Markup {
    pub fn of(extension: &str) -> Self {
        match extension {
            "md" | "mdx" | "markdown" => Self::Markdown,
            "rst" => Self::ReStructuredText,
            "adoc" | "asciidoc" => Self::AsciiDoc,
            _ => Self::Plain,
        }
    }
}

/// The byte offsets of these characters in the text's prose, in order.
pub fn find(text: &str, characters: &[char], markup: Markup) -> Vec<usize> {
    let is_range = |at: usize, dash: &str| {
        let is_digit = |c: char| c.is_ascii_digit();
        dash.starts_with(EN_DASH)
            && text[..at].ends_with(is_digit)
            && text[at + dash.len()..].starts_with(is_digit)
    };
    let each = |&c: &char| text.match_indices(c).filter(|&(at, dash)| !is_range(at, dash));
    let mut found: Vec<_> = characters.iter().flat_map(each).map(|(at, _)| at).collect();
    if found.is_empty() {
        return found;
    }
    found.sort_unstable();
    found.dedup();
    let mut exempt = [code(text, markup), urls(text)].concat();
    exempt.sort_unstable_by_key(|range| range.start);
    let mut exempt = exempt.into_iter().peekable();
    found.retain(|at| {
        while exempt.next_if(|range| range.end <= *at).is_some() {}
        exempt.peek().is_none_or(|range| !range.contains(at))
    });
    found
}

fn code(text: &str, markup: Markup) -> Vec<Range<usize>> {
    let mut ranges = match markup {
        Markup::ReStructuredText => literal_blocks(text),
        Markup::AsciiDoc => listing_blocks(text),
        _ => Vec::new(),
    };
    // In other formats a row of tildes underlines a heading.
    let source = if markup == Markup::Markdown { text.into() } else { text.replace('~', "-") };
    let source = source.replacen('\u{feff}', "\n\n\n", usize::from(text.starts_with('\u{feff}')));
    for (event, range) in Parser::new(&source).into_offset_iter() {
        match event {
            // Only in Markdown does indentation alone make code.
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if markup != Markup::Markdown => {
                let ticks = text[range.clone()].match_indices('`').map(|(at, _)| range.start + at);
                let mut runs: Vec<_> = ticks.collect();
                runs.retain(|&at| !text[..at].ends_with('`'));
                ranges.extend(runs.chunks_exact(2).map(|pair| pair[0]..pair[1]));
            }
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => ranges.push(range),
            _ => {}
        }
    }
    ranges
}

fn lines(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len()..*end, line.trim_end()))
    })
}

/// What is indented under a line that ends in `::`, or under a code directive.
fn literal_blocks(text: &str) -> Vec<Range<usize>> {
    let (mut ranges, mut opened_at) = (Vec::new(), None);
    for (range, line) in lines(text).filter(|(_, line)| !line.is_empty()) {
        let (content, indent) = (line.trim_start(), line.len() - line.trim_start().len());
        if opened_at.is_some_and(|outer| indent > outer) {
            ranges.push(range);
            continue;
        }
        let opens = match content.strip_prefix(".. ") {
            Some(directive) => ["code", "sourcecode"].iter().any(|it| directive.starts_with(it)),
            None => content.ends_with("::"),
        };
        opened_at = opens.then_some(indent);
    }
    ranges
}

/// What stands between two rows of `----` or `....`.
fn listing_blocks(text: &str) -> Vec<Range<usize>> {
    let is_fence =
        |line: &str| ['-', '.'].iter().any(|&c| line.len() >= 4 && line.chars().all(|it| it == c));
    let (mut fences, mut ranges) = (lines(text).filter(|(_, line)| is_fence(line)), Vec::new());
    while let Some((start, opener)) = fences.next() {
        ranges
            .extend(fences.find(|(_, line)| *line == opener).map(|(end, _)| start.start..end.end));
    }
    ranges
}

/// From a scheme, a `www.` or a link's opening bracket, to where the address ends.
fn urls(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    for opener in ["://", "www.", "]("] {
        let mut end = 0;
        for (at, _) in text.match_indices(opener) {
            if at < end {
                continue;
            }
            let (start, mut depth) = (at + opener.len(), 0);
            let ends = |c: char| {
                depth += i32::from(c == '(') - i32::from(c == ')');
                depth < 0 || c.is_whitespace() || matches!(c, '<' | '>' | '"' | ']')
            };
            end = text[start..].find(ends).map_or(text.len(), |length| start + length);
            ranges.push(start..end);
        }
    }
    ranges
}

#[cfg(test)]
mod tests {
    use super::Markup::*;
    use super::*;

    /// `@` stands for an em dash and `%` for an en dash.
    fn count(text: &str, markup: Markup) -> usize {
        find(&text.replace('@', "\u{2014}").replace('%', "\u{2013}"), DASHES, markup).len()
    }

    #[test]
    fn only_a_dash_in_prose_counts() {
        for (text, markup, expected) in [
            ("a @ b % c, 1%2, 1@2", Markdown, 3),
            ("`a@b` ``a`@`` @\n\n```\n@\n```\n~~~\n@\n~~~\n\n    @\n", Markdown, 1),
            ("\u{feff}```\r\n@\r\n```\r\n@", Markdown, 1),
            ("see@https://x.dev/A_(b)%c [a@b](c%d.md)@e <http://a%b>", Markdown, 3),
            ("Title\n\n    a @ `b@`\n", Plain, 1),
            (
                "Title\n~~~~~\n@ so::\n\n  @\n\n.. note::\n\n  @\n\n.. code-block:: c\n\n  @\n",
                ReStructuredText,
                2,
            ),
            ("@\n\n----\n@\n....\n----\n@", AsciiDoc, 2),
        ] {
            assert_eq!(count(text, markup), expected, "{text}");
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_gives_offsets_of_dashes(text in "([a1 `~(\n\r\t\u{feff}\u{2013}\u{2014}é]|://|::|\\]\\(|----){0,30}") {
            for markup in [Markdown, ReStructuredText, AsciiDoc, Plain] {
                for at in find(&text, DASHES, markup) {
                    assert!(text[at..].starts_with(DASHES));
                }
            }
        }
    }
}
