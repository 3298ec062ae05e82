//! A reply as a line to be heard or glanced at.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use tenter::context::Context;
use tenter::{files, prose, text};

use crate::nudges::canary;

pub fn project(ctx: &Context) -> String {
    text::excerpt(files::name(ctx.dirs.project()), 60)
}

/// Redacted first, while its secrets still have their shape.
pub fn reply(ctx: &Context) -> Option<String> {
    Some(text::clean(canary::without_prefix(ctx, &ctx.reply()?)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Code {
    /// Names can be read on a screen, but not heard.
    KeepInline,
    Drop,
}

/// The first sentence that is not a heading, or else the first heading.
pub fn first_sentence(markdown: &str, code: Code) -> Option<String> {
    let (headings, body) = plain(markdown, code, ' ');
    let first = |text: &str| {
        let has_words = |it: &&str| it.contains(char::is_alphanumeric);
        prose::sentences(text).find(has_words).map(String::from)
    };
    first(&body).or_else(|| first(&headings))
}

/// Its words, line by line.
pub fn spoken(markdown: &str) -> String {
    plain(markdown, Code::Drop, '\n').1
}

/// The headings and the rest, without Markdown, code blocks or URLs. Each block is a line.
fn plain(markdown: &str, code: Code, line_break: char) -> (String, String) {
    let (mut headings, mut body) = (String::new(), String::new());
    let (mut in_heading, mut in_code) = (false, false);
    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        let kept = if in_heading { &mut headings } else { &mut body };
        match event {
            Event::Start(Tag::Heading { .. }) => in_heading = true,
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::Text(text) if !in_code => kept.push_str(&text),
            Event::Code(text) | Event::InlineHtml(text) if code == Code::KeepInline => {
                kept.push_str(&text)
            }
            Event::SoftBreak => kept.push(line_break),
            Event::End(TagEnd::TableCell) => kept.push(' '),
            Event::End(
                TagEnd::Emphasis
                | TagEnd::Strong
                | TagEnd::Strikethrough
                | TagEnd::Link
                | TagEnd::Image,
            ) => {}
            Event::End(_) | Event::HardBreak | Event::Start(Tag::List(_)) => {
                kept.push('\n');
                (in_heading, in_code) = (false, false);
            }
            _ => {}
        }
    }
    let tidy = |text: &str| {
        let text = prose::without_urls(text);
        let lines =
            text.trim().lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        format!("{}\n", lines.collect::<Vec<_>>().join("\n"))
            .replace(" .\n", ".\n")
            .replace(" . ", ". ")
    };
    (tidy(&headings), tidy(&body))
}
