//! The words by which a prompt and a note are matched.

use std::collections::BTreeSet;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use tenter::prose::is_unspaced;

const MAX_WORD: usize = 40;

/// In order, for a binary search.
#[rustfmt::skip]
const STOP_WORDS: &[&str] = &[
    "about", "above", "add", "after", "again", "all", "also", "and", "any", "are", "aren", "around",
    "back", "because", "been", "before", "being", "below", "between", "both", "but", "can", "could",
    "did", "didn", "does", "doesn", "doing", "don", "done", "down", "each", "even", "every", "few",
    "find", "fix", "for", "from", "get", "give", "going", "good", "had", "has", "have", "having",
    "help", "her", "here", "him", "his", "how", "into", "isn", "its", "just", "know", "let", "lets",
    "like", "look", "make", "many", "may", "maybe", "might", "more", "most", "much", "must", "need",
    "new", "next", "not", "note", "notes", "now", "off", "okay", "once", "one", "only", "other",
    "our", "out", "over", "own", "please", "really", "run", "same", "see", "she", "should", "show",
    "some", "something", "still", "such", "sure", "take", "tell", "than", "thank", "thanks", "that",
    "the", "their", "them", "then", "there", "these", "they", "thing", "things", "think", "this",
    "those", "through", "too", "try", "under", "until", "use", "used", "using", "very", "want",
    "was", "way", "well", "were", "what", "when", "where", "which", "while", "who", "why", "will",
    "with", "without", "won", "work", "would", "yes", "yet", "you", "your",
];

/// In lower case and singular. In a script without spaces, each pair of characters is one.
pub fn keywords(text: &str) -> BTreeSet<String> {
    let (mut found, mut chars) = (BTreeSet::new(), Vec::new());
    for token in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
        chars.clear();
        chars.extend(token.chars());
        for run in chars.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            if is_unspaced(run[0]) {
                found.extend(run.windows(2).map(String::from_iter));
            } else if (3..=MAX_WORD).contains(&run.len()) && run.iter().any(|c| c.is_alphabetic()) {
                let word = String::from_iter(run);
                found.extend(STOP_WORDS.binary_search(&&*word).is_err().then(|| singular(word)));
            }
        }
    }
    found
}

/// Right or wrong, it is the same for the prompt and the note.
fn singular(word: String) -> String {
    match word.strip_suffix("ies") {
        Some(stem) if stem.len() > 2 => format!("{stem}y"),
        _ if word.len() > 3 && word.ends_with('s') && !word.ends_with("ss") => {
            word[..word.len() - 1].into()
        }
        _ => word,
    }
}

/// What a note says that it is about.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub title: Option<String>,
    /// Its headings, tags and aliases, one to a line.
    pub topics: String,
}

impl Outline {
    pub fn of(markdown: &str) -> Self {
        let (mut outline, mut within, mut heading) = (Self::default(), None, String::new());
        for event in Parser::new_ext(markdown, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS) {
            match (event, within) {
                (
                    Event::Start(
                        tag @ (Tag::Heading { .. } | Tag::MetadataBlock(_) | Tag::CodeBlock(_)),
                    ),
                    _,
                ) => {
                    within = Some(tag.to_end());
                }
                (
                    Event::Text(text) | Event::Code(text),
                    Some(TagEnd::Heading(_) | TagEnd::MetadataBlock(_)),
                ) => heading += &text,
                (Event::Text(text), None) => {
                    text.split_whitespace()
                        .filter_map(|it| it.strip_prefix('#'))
                        .for_each(|tag| outline.add(tag));
                }
                (Event::End(end), Some(open)) if end == open => {
                    match end {
                        TagEnd::MetadataBlock(_) => outline.add_front_matter(&heading),
                        TagEnd::Heading(level) if level as u8 == 1 && outline.title.is_none() => {
                            outline.title = Some(heading.clone());
                        }
                        _ => outline.add(&heading),
                    }
                    (within, heading) = (None, String::new());
                }
                _ => {}
            }
        }
        outline
    }

    fn add(&mut self, topic: &str) {
        self.topics.extend([topic, "\n"]);
    }

    /// Only the words matter, so a list may be written in any of YAML's ways.
    fn add_front_matter(&mut self, yaml: &str) {
        let mut key = String::new();
        for line in yaml.lines() {
            let entry = line.split_once(':').filter(|_| !line.starts_with([' ', '\t', '-']));
            let value = entry.map_or(line, |(_, value)| value).trim().trim_matches(['"', '\'']);
            key = entry.map_or(key, |(name, _)| name.trim().to_lowercase());
            match &*key {
                "title" if value.contains(char::is_alphanumeric) => self.title = Some(value.into()),
                "tags" | "tag" | "aliases" | "alias" => self.add(value),
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> String {
        Vec::from_iter(keywords(text)).join(" ")
    }

    #[test]
    fn no_stop_word_is_a_keyword() {
        assert_eq!(words(&STOP_WORDS.join(" ")), "");
    }

    #[test]
    fn keywords_are_of_any_script() {
        assert_eq!(words("The Retries of tax-returns_2025, in S3"), "retry return tax");
        assert_eq!(words("Налоги и ÜBERSICHT"), "übersicht налоги");
        assert_eq!(words("数据库api"), "api 据库 数据");
    }

    #[test]
    fn an_outline_has_no_word_of_the_body() {
        let note = "---\ntitle: \"Tax: a guide\"\nauthor: someone\ntags:\n  - money\naliases: [levy]\n---\n\
            # First\nbody #inline\n```\n# comment\n```\n## The `second`\n";
        for note in [note.to_owned(), note.replace('\n', "\r\n")] {
            let outline = Outline::of(&note);
            assert_eq!(outline.title.as_deref(), Some("Tax: a guide"));
            assert_eq!(words(&outline.topics), "first inline levy money second");
        }
    }
}
