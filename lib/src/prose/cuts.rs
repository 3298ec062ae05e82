//! Cuts code, quotations and pastes out of a text.

use std::borrow::Cow;

use pulldown_cmark::{Event, Parser, Tag};

pub fn without_code_blocks(markdown: &str) -> String {
    without(markdown, |event| matches!(event, Event::Start(Tag::CodeBlock(_))))
}

pub(super) fn is_code(event: &Event) -> bool {
    matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)))
}

pub(super) fn is_code_or_quote(event: &Event) -> bool {
    is_code(event) || matches!(event, Event::Start(Tag::BlockQuote(_)))
}

/// Cuts parts out of the source, so that the rest keeps its punctuation as written.
pub(super) fn without(markdown: &str, is_cut: fn(&Event) -> bool) -> String {
    if !markdown.contains(['`', '~', '>', '\t']) && !markdown.contains("    ") {
        return markdown.into();
    }
    let (mut kept, mut from) = (String::new(), 0);
    for (event, range) in Parser::new(markdown).into_offset_iter() {
        if range.start < from || !is_cut(&event) {
            continue;
        }
        kept += &markdown[from..range.start];
        // To Markdown, the line typed under a quotation is part of it. To its writer it is not.
        if matches!(event, Event::Start(Tag::BlockQuote(_))) {
            let lines = markdown[range.clone()].split_inclusive('\n');
            let own: String = lines.filter(|line| !line.trim_start().starts_with('>')).collect();
            kept += &without(&own, is_code);
        }
        from = range.end;
    }
    kept + &markdown[from..]
}

pub(super) fn without_pastes<'a>(prompt: &'a str, instead: &str) -> Cow<'a, str> {
    const PASTES: [(&str, &str, char); 2] =
        [("<pasted_content", "</pasted_content", '>'), ("[Image #", "", ']')];
    PASTES.into_iter().fold(prompt.into(), |text: Cow<str>, (open, close, last)| {
        if memchr::memmem::find(text.as_bytes(), open.as_bytes()).is_none() {
            return text;
        }
        let (mut kept, mut rest) = (String::new(), &*text);
        while let Some((before, paste)) = rest.split_once(open) {
            kept.extend([before, if close.is_empty() { "" } else { instead }]);
            let end = paste.split_once(close).and_then(|(_, end)| end.split_once(last));
            rest = end.map_or("", |(_, after)| after);
        }
        (kept + rest).into()
    })
}
