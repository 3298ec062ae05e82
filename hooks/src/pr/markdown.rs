//! The parts of a description that speak for its author.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::bytes::Regex;

/// Compiles one of the crate's own patterns: ASCII only, which is quick, and in any case.
pub fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?i-u){source}")).expect("a built-in pattern is valid")
}

/// A paragraph, list item, heading, table row or line of code, as plain text.
#[derive(Debug, Default)]
pub struct Block {
    /// Inline code keeps its backticks.
    pub text: String,
    pub kind: BlockKind,
    /// The heading of its section.
    pub section: String,
    /// In a table, the first row.
    pub header: String,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum BlockKind {
    #[default]
    Prose,
    Heading,
    Code,
    /// An item of a checklist that is not ticked.
    Unticked,
}

/// Quotations, struck text and HTML comments are left out.
pub fn blocks(markdown: &str) -> Vec<Block> {
    let markdown = blank(markdown, COMMENT.find_iter(markdown.as_bytes()).map(|it| it.range()));
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    let (mut blocks, mut open, mut muted) = (Vec::new(), Block::default(), 0);
    let mut close = |open: &mut Block| {
        let (text, kind) = (std::mem::take(&mut open.text), std::mem::take(&mut open.kind));
        if kind == BlockKind::Heading {
            open.section = text.clone();
        }
        let parts = if kind == BlockKind::Code { text.lines().collect() } else { vec![&*text] };
        blocks.extend(parts.into_iter().filter(|it| !it.trim().is_empty()).map(|text| Block {
            text: text.trim().into(),
            kind,
            section: open.section.clone(),
            header: open.header.clone(),
        }));
    };
    for event in Parser::new_ext(&markdown, options) {
        match event {
            Event::Start(Tag::BlockQuote(None) | Tag::Strikethrough) => muted += 1,
            Event::End(TagEnd::BlockQuote(None) | TagEnd::Strikethrough) => muted -= 1,
            _ if muted > 0 => {}
            Event::Text(text) | Event::Html(text) => open.text += &text,
            Event::Code(code) => open.text += &format!("`{code}`"),
            Event::SoftBreak | Event::HardBreak => open.text.push('\n'),
            Event::TaskListMarker(false) => open.kind = BlockKind::Unticked,
            Event::Start(Tag::Link { dest_url, .. }) if dest_url.contains("/issues/") => {
                open.text += &format!("{dest_url} ");
            }
            Event::Start(Tag::Heading { .. }) => {
                close(&mut open);
                open.kind = BlockKind::Heading;
            }
            Event::Start(Tag::CodeBlock(_)) => {
                close(&mut open);
                open.kind = BlockKind::Code;
            }
            Event::End(TagEnd::TableCell) => open.text += " | ",
            Event::End(TagEnd::TableHead) => open.header = std::mem::take(&mut open.text),
            Event::End(TagEnd::Table) => open.header.clear(),
            Event::Start(Tag::List(_))
            | Event::End(
                TagEnd::Paragraph
                | TagEnd::Heading(_)
                | TagEnd::CodeBlock
                | TagEnd::Item
                | TagEnd::TableRow
                | TagEnd::HtmlBlock,
            ) => close(&mut open),
            _ => {}
        }
    }
    blocks
}

static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!--.*?-->"));

/// The text without its code and comments, in which GitHub links nothing.
pub fn linkable(markdown: &str) -> String {
    let is_code = |event: &Event| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let code = Parser::new(markdown).into_offset_iter().filter(|(it, _)| is_code(it));
    let comments = COMMENT.find_iter(markdown.as_bytes()).map(|it| it.range());
    blank(markdown, code.map(|(_, range)| range).chain(comments))
}

/// Removes stretches of text, but not their line breaks.
pub fn blank(text: &str, ranges: impl Iterator<Item = Range<usize>>) -> String {
    let mut is_gone = vec![false; text.len()];
    ranges.for_each(|range| is_gone[range].fill(true));
    text.char_indices().filter(|&(at, c)| !is_gone[at] || c == '\n').map(|(_, c)| c).collect()
}
