//! What a person or the model wrote, without the code: its words, sentences and phrases.

mod cuts;
mod go_ahead;
mod phrase;
mod request;

pub use cuts::without_code_blocks;
use cuts::{is_code, is_code_or_quote, without, without_pastes};
pub use go_ahead::{COURTESY, GO_AHEADS};
use once_cell::unsync::OnceCell;
use phrase::Words;
pub use phrase::is_unspaced;

use crate::{protocol, text};

/// Past this, a prompt is a pasted document whatever its form.
const MAX_PROSE: usize = 64 << 10;

/// A prompt that a person wrote.
#[derive(Debug, Clone)]
pub struct Prompt {
    text: String,
    unmarked: OnceCell<String>,
    prose: OnceCell<Prose>,
    request: OnceCell<Prose>,
}

impl Prompt {
    /// `None` for a notification, hook feedback, an expanded skill or a bare slash command.
    pub fn typed(text: &str) -> Option<Self> {
        let (unmarked, prose, request) = Default::default();
        protocol::typed(text).map(|_| Self { text: text.trim().into(), unmarked, prose, request })
    }

    /// All of it, not yet cleaned.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it is a slash command with its arguments.
    pub fn is_command(&self) -> bool {
        protocol::typed(&self.text) != Some(&self.text)
    }

    /// The person's own words: no code, URLs, quotations or pasted blocks.
    pub fn prose(&self) -> &Prose {
        self.prose.get_or_init(|| Prose::plain(self.unmarked()))
    }

    /// What the prose asks for. It also leaves out quoted strings, lines of a log or a program that
    /// nothing marks as such, and the middle of a long text.
    pub fn request(&self) -> &Prose {
        self.request.get_or_init(|| Prose::plain(&request::within(self.unmarked())))
    }

    /// The text without what is marked as code, a quotation or a paste.
    pub fn unmarked(&self) -> &str {
        self.unmarked.get_or_init(|| {
            let text = without_pastes(protocol::typed(&self.text).unwrap_or_default(), "\n\n");
            without(text[..text.floor_char_boundary(MAX_PROSE)].trim(), is_code_or_quote)
        })
    }

    /// One clean line to store or quote, in which a long paste does not crowd out the request.
    pub fn excerpt(&self, limit: usize) -> String {
        text::excerpt(&without_pastes(&self.text, " [pasted text] "), limit)
    }
}

/// Text that can be searched for phrases.
///
/// A phrase matches whole words, in any case, with any apostrophe or none. Its parts may be:
///
/// | Part | Matches |
/// |---|---|
/// | `a\|b` | Either word |
/// | `[a\|b]` | Either word, or none |
/// | `fail*`, `*error` | A word with that start or end |
/// | `*` | Up to three words, or none |
/// | `^` | The start of a clause, also after words such as "ok, can you please" |
/// | `$` | The end of a clause |
#[derive(Debug, Clone)]
pub struct Prose {
    text: String,
    words: Words,
}

impl Prose {
    /// The prose of a Markdown text, such as a reply.
    pub fn of(markdown: &str) -> Self {
        Self::plain(&without(markdown, is_code))
    }

    /// The same for a text that is not Markdown.
    pub fn plain(text: &str) -> Self {
        let text = without_urls(text);
        Self { words: Words::of(&text), text: text.trim().into() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// In lower case, without apostrophes. A path or a file name is one word, and so is each
    /// character of a script that has no spaces.
    pub fn words(&self) -> &[String] {
        &self.words.list
    }

    /// Whether one of the phrases occurs anywhere.
    pub fn has(&self, phrases: &[impl AsRef<str>]) -> bool {
        phrases.iter().any(|phrase| self.words.any_match(phrase.as_ref(), |_| true))
    }

    pub fn opens_with(&self, phrases: &[impl AsRef<str>]) -> bool {
        phrases.iter().any(|phrase| self.words.opening_match(phrase.as_ref(), |_| true))
    }

    /// Whether one of the phrases is all that it says.
    pub fn is(&self, phrases: &[impl AsRef<str>]) -> bool {
        let last = self.words().len();
        phrases.iter().any(|phrase| self.words.opening_match(phrase.as_ref(), |end| end == last))
    }

    /// Whether it is short, has one of the phrases, and has no other words than `fillers`.
    pub fn is_wholly(&self, phrases: &[impl AsRef<str>], fillers: &[&str]) -> bool {
        const LONGEST: usize = 12;
        let rest_is_filler = || {
            let (rest, unfilled) = (self.except(phrases), self.except(fillers));
            rest.words().iter().zip(unfilled.words()).all(|(a, b)| a.is_empty() || b.is_empty())
        };
        self.words().len() <= LONGEST && self.has(phrases) && rest_is_filler()
    }

    /// The same with the words of these phrases left blank, so that nothing matches them.
    pub fn except(&self, phrases: &[impl AsRef<str>]) -> Self {
        let mut rest = self.clone();
        for phrase in phrases {
            self.words.any_match(phrase.as_ref(), |at| {
                rest.words.blank(at);
                false
            });
        }
        rest
    }

    /// The same without those of its first words that are among `fillers`, written `a|b`.
    pub fn after(&self, fillers: &str) -> Self {
        Self { text: self.text.clone(), words: self.words.after(fillers) }
    }

    /// Each with its closing punctuation. A line break ends one too.
    pub fn sentences(&self) -> impl Iterator<Item = Self> {
        sentences(&self.text).map(|text| Self { text: text.into(), words: Words::of(text) })
    }
}

pub fn without_urls(text: &str) -> String {
    if !text.contains("://") && !text.contains("www.") {
        return text.into();
    }
    let is_url = |token: &str| token.contains("://") || token.starts_with("www.");
    // The punctuation after a URL belongs to the sentence.
    text.split_inclusive(char::is_whitespace)
        .map(|token| match is_url(token) {
            true => &token[token.trim_end().trim_end_matches(['.', ',', '!', '?']).len()..],
            false => token,
        })
        .collect()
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

/// Words as a reader counts them: a bullet or an emoji is none, and a path is one. In a script
/// without spaces, two characters make a word.
pub fn word_count(text: &str) -> usize {
    let words = text.split_whitespace().filter(|token| token.contains(char::is_alphanumeric));
    words
        .map(|word| word.chars().filter(|c| phrase::is_unspaced(*c)).count().div_ceil(2).max(1))
        .sum()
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
    fn a_phrase_can_have_stems_optional_words_and_the_ends_of_a_clause() {
        let has = |text, phrase| prose(text).has(&[phrase]);
        assert!(has("a TypeError, it Failed", "*error it fail*") && !has("unfailing", "fail*"));
        assert!(has("look it up", "look [it|this] up") && has("look up", "look [it] up"));
        assert!(has("[WIP] go", "[WIP]") && !has("go", "[WIP]") && !has("go", "^"));
        assert!(has("Done. Could you please cite it", "^ cite") && !has("we all cite", "^ cite"));
        for (text, ends) in [("no,use b", true), ("no - b", true), ("no\nb", true), ("no b", false)]
        {
            assert_eq!(has(text, "no $"), ends, "{text}");
        }
        let rest = prose("a database table").except(&["database table"]);
        assert!(!rest.has(&["table"]) && rest.has(&["a"]));
        assert!(prose("Hmm, ok, wrong").after("ok|hmm").is(&["^ wrong $"]));
    }

    proptest::proptest! {
        #[test]
        fn any_phrase_can_be_tried_on_any_text(text in "\\PC{0,60}", phrase in "[]a-c*|^$\\[ 'é修]{0,12}") {
            let prose = Prompt::typed(&format!("a {text}")).unwrap().request().clone();
            assert!(prose.has(&[&phrase]) || !prose.opens_with(&[&phrase]));
            assert!(prose.opens_with(&[&phrase]) || !prose.is(&[&phrase]));
        }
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
