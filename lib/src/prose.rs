//! What a person or the model wrote, without the code: its words, sentences and phrases.

use std::ops::Range;

use once_cell::unsync::OnceCell;
use pulldown_cmark::{Event, Parser, Tag};

use crate::{protocol, text};

/// Past this, a prompt is a pasted document whatever its form.
const MAX_PROSE: usize = 64 << 10;

/// A prompt that a person wrote.
#[derive(Debug, Clone)]
pub struct Prompt {
    text: String,
    prose: OnceCell<Prose>,
}

impl Prompt {
    /// `None` for a notification, hook feedback, an expanded skill or a bare slash command.
    pub fn typed(text: &str) -> Option<Self> {
        protocol::typed(text).map(|_| Self { text: text.trim().into(), prose: OnceCell::new() })
    }

    /// All of it, not yet cleaned.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The person's own words: no code, URLs, quotations or pasted blocks.
    pub fn prose(&self) -> &Prose {
        self.prose.get_or_init(|| {
            let text = without_pastes(protocol::typed(&self.text).unwrap_or_default(), "\n\n");
            let text = text[..text.floor_char_boundary(MAX_PROSE)].trim();
            Prose::new(&without(text, is_code_or_quote))
        })
    }

    /// One clean line to store or quote, in which a long paste does not crowd out the request.
    pub fn excerpt(&self, limit: usize) -> String {
        text::excerpt(&without_pastes(&self.text, " [pasted text] "), limit)
    }
}

/// Text that can be searched for phrases.
///
/// A phrase matches whole words, in any case, with any apostrophe or none. In a phrase, `a|b` is
/// either word and `*` is up to three words or none: `"pick|picking * up where"`.
#[derive(Debug, Clone)]
pub struct Prose {
    text: String,
    words: Vec<String>,
}

impl Prose {
    /// The prose of a Markdown text, such as a reply.
    pub fn of(markdown: &str) -> Self {
        Self::new(&without(markdown, is_code))
    }

    fn new(text: &str) -> Self {
        let is_url = |token: &str| token.contains("://") || token.starts_with("www.");
        // The punctuation after a URL belongs to the sentence.
        let text: String = text
            .split_inclusive(char::is_whitespace)
            .map(|token| match is_url(token) {
                true => &token[token.trim_end().trim_end_matches(['.', ',', '!', '?']).len()..],
                false => token,
            })
            .collect();
        Self { words: words(&text), text: text.trim().into() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// In lower case, without apostrophes. A path or a file name is one word, and so is each
    /// character of a script that has no spaces.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Whether one of the phrases occurs anywhere.
    pub fn has(&self, phrases: &[impl AsRef<str>]) -> bool {
        self.matches(phrases, 0..self.words.len(), false)
    }

    pub fn opens_with(&self, phrases: &[impl AsRef<str>]) -> bool {
        self.matches(phrases, 0..1, false)
    }

    /// Whether one of the phrases is all that it says.
    pub fn is(&self, phrases: &[impl AsRef<str>]) -> bool {
        self.matches(phrases, 0..1, true)
    }

    fn matches(&self, phrases: &[impl AsRef<str>], starts: Range<usize>, is_whole: bool) -> bool {
        phrases.iter().map(|phrase| pattern(phrase.as_ref())).any(|pattern| {
            let fits_at = |start| fits(&pattern, &self.words[start..], is_whole);
            !pattern.is_empty() && starts.clone().any(fits_at)
        })
    }

    /// Each with its closing punctuation. A line break ends one too.
    pub fn sentences(&self) -> impl Iterator<Item = Self> {
        sentences(&self.text).map(|text| Self { text: text.into(), words: words(text) })
    }
}

/// For each word of a phrase, the words that may stand there. None at all is a gap.
fn pattern(phrase: &str) -> Vec<Vec<String>> {
    let slots = |piece: &str| match piece {
        "*" => vec![Vec::new()],
        _ if piece.contains('|') => vec![piece.split('|').flat_map(words).collect()],
        _ => words(piece).into_iter().map(|word| vec![word]).collect(),
    };
    phrase.split_whitespace().flat_map(slots).collect()
}

fn fits(pattern: &[Vec<String>], words: &[String], is_whole: bool) -> bool {
    match pattern {
        [] => !is_whole || words.is_empty(),
        [gap, rest @ ..] if gap.is_empty() => {
            (0..=words.len().min(3)).any(|skipped| fits(rest, &words[skipped..], is_whole))
        }
        [choices, rest @ ..] => {
            words.first().is_some_and(|word| choices.contains(word))
                && fits(rest, &words[1..], is_whole)
        }
    }
}

fn words(text: &str) -> Vec<String> {
    let is_unspaced = |c| matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}');
    let mut words = Vec::new();
    for token in text.split_whitespace() {
        let token = token.trim_matches(|c: char| !c.is_alphanumeric());
        let is_path = token.matches('/').count() > 1 || token.replace("..", "").contains('.');
        let mut word = String::new();
        for c in token.chars().filter(|c| !matches!(c, '\'' | '’' | '‘' | 'ʼ' | '´')) {
            if is_unspaced(c) {
                words.extend([std::mem::take(&mut word), c.into()]);
            } else if c.is_alphanumeric() || c == '_' || is_path {
                word.extend(c.to_lowercase());
            } else {
                words.push(std::mem::take(&mut word));
            }
        }
        words.push(word);
    }
    words.retain(|word| !word.is_empty());
    words
}

/// Splits plain text after each line and each sentence's closing punctuation.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = text.char_indices().map(|(at, c)| (at + c.len_utf8(), c)).filter(|&(end, c)| {
        let is_abbreviation =
            || ["e.g.", "i.e.", " vs."].iter().any(|short| text[..end].ends_with(short));
        end == text.len()
            || matches!(c, '\n' | '。' | '？' | '！')
            || matches!(c, '.' | '?' | '!')
                && text[end..].starts_with(char::is_whitespace)
                && !is_abbreviation()
    });
    ends.map(move |(end, _)| text[std::mem::replace(&mut start, end)..end].trim())
        .filter(|sentence| !sentence.is_empty())
}

/// What follows `label:` on each line that starts with it, in any case, outside code blocks.
/// Bullets, emphasis and symbols may come first, as in `- **Answer:** yes`.
pub fn labelled(markdown: &str, label: &str) -> Vec<String> {
    let after_label = |line: &str| {
        let line = line.trim_start_matches(|c: char| !c.is_alphabetic());
        let (start, rest) = line.split_at_checked(label.len())?;
        let rest = rest.trim_start_matches(['*', '_', '`']).strip_prefix(':')?;
        let rest = rest.trim_start_matches(['*', '_', '`']).trim();
        start.eq_ignore_ascii_case(label).then(|| rest.to_owned())
    };
    if !markdown.lines().any(|line| after_label(line).is_some()) {
        return Vec::new();
    }
    without_code_blocks(markdown).lines().filter_map(after_label).collect()
}

pub fn without_code_blocks(markdown: &str) -> String {
    without(markdown, |event| matches!(event, Event::Start(Tag::CodeBlock(_))))
}

fn is_code(event: &Event) -> bool {
    matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)))
}

fn is_code_or_quote(event: &Event) -> bool {
    is_code(event) || matches!(event, Event::Start(Tag::BlockQuote(_)))
}

/// Cuts parts out of the source, so that the rest keeps its punctuation as written.
fn without(markdown: &str, is_cut: fn(&Event) -> bool) -> String {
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

fn without_pastes(prompt: &str, instead: &str) -> String {
    const PASTES: [(&str, &str, char); 2] =
        [("<pasted_content", "</pasted_content", '>'), ("[Image #", "", ']')];
    PASTES.into_iter().fold(prompt.into(), |text: String, (open, close, last)| {
        let (mut kept, mut rest) = (String::new(), &*text);
        while let Some((before, paste)) = rest.split_once(open) {
            kept.extend([before, if close.is_empty() { "" } else { instead }]);
            let end = paste.split_once(close).and_then(|(_, end)| end.split_once(last));
            rest = end.map_or("", |(_, after)| after);
        }
        kept + rest
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prose(prompt: &str) -> Prose {
        Prompt::typed(prompt).unwrap().prose().clone()
    }

    #[test]
    fn only_what_a_person_wrote_is_a_prompt() {
        for text in ["", " /clear ", "/a:b", "<task-notification>x", "Stop hook feedback:\nno"] {
            assert!(Prompt::typed(text).is_none(), "{text}");
        }
        assert_eq!(prose("/fix the login").text(), "the login");
        assert_eq!(prose("/etc/hosts is wrong").words(), ["etc", "hosts", "is", "wrong"]);
    }

    #[test]
    fn prose_leaves_out_code_urls_quotations_and_pastes() {
        let text = "[Image #1] See `a ? b` at https://x.dev/?q=1, ok\n```\nwhy?\n```\n> said?\nmine\n\
            <pasted_content id=\"1\">\nlog?\n</pasted_content id=\"1\">\nend";
        assert_eq!(prose(text).words(), ["see", "at", "ok", "mine", "end"]);
        assert!(!prose(text).text().contains('?'));
        assert!(Prompt::typed(text).unwrap().excerpt(200).ends_with("mine [pasted text] end"));
    }

    #[test]
    fn phrases_match_whole_words_in_any_case_with_any_apostrophe() {
        for text in ["That’s NOT it", "thats not it.", "**That's** not it!"] {
            assert!(prose(text).is(&["that's not it"]) && prose(text).opens_with(&["thats not"]));
            assert!(!prose(text).is(&["that's not"]) && !prose(text).opens_with(&["not it"]));
        }
        assert!(prose("Picking the work up where we were").has(&["pick|picking * up where"]));
        assert!(prose("please fact-check this").has(&["fact check"]));
        assert!(!prose("a resource in src/source.rs, source_map").has(&["source", ""]));
        assert_eq!(prose("修复登录").words().len(), 4);
    }

    #[test]
    fn sentences_end_at_punctuation_and_lines() {
        let found: Vec<_> = sentences("Fix a.rs, e.g. now. Why?! Then\nstop").collect();
        assert_eq!(found, ["Fix a.rs, e.g. now.", "Why?!", "Then", "stop"]);
    }

    #[test]
    fn a_label_opens_a_line_outside_code() {
        let reply =
            "🟢 **Answer:** yes\n1. _answer_: no\nThe answer: x\n```\nAnswer: y\n```\nAnswers: z";
        assert_eq!(labelled(reply, "Answer"), ["yes", "no"]);
    }
}
