//! The issues that a text names.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::markdown::pattern;

/// A mention of an issue: `#12`, `owner/repo#12`, `GH-12` or its address.
#[derive(Debug, Clone)]
pub struct Reference {
    /// `owner/name`, after a host that is not GitHub's own. `None` is the repository at hand.
    pub repository: Option<String>,
    pub number: u64,
    pub place: Range<usize>,
}

pub fn references(text: &str) -> Vec<Reference> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?:https?://([\w.-]+/[\w.-]+/[\w.-]+)/(?:issues|pull)/|\b([\w.-]+/[\w.-]+)#|\B#|\bGH-)(\d{1,9})\b",
        )
    });
    if !text.contains(['#', '/', '-']) {
        return Vec::new();
    }
    let reference = |found: regex::bytes::Captures| {
        let repository = found.get(1).or(found.get(2)).map(|it| text[it.range()].to_lowercase());
        Some(Reference {
            repository: repository
                .map(|it| it.trim_start_matches("www.").trim_start_matches("github.com/").into()),
            number: text[found.get(3)?.range()].parse().ok()?,
            place: found.get(0)?.range(),
        })
    };
    REFERENCE.captures_iter(text.as_bytes()).filter_map(reference).collect()
}

/// Whether the text names an issue, on GitHub or in another tracker.
pub fn names_an_issue(text: &str) -> bool {
    static TICKET: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?-i)\b[A-Z][A-Z0-9]+-\d+\b|https?://\S+/(issue|browse|ticket|story)")
    });
    !references(text).is_empty() || TICKET.is_match(text.as_bytes())
}

impl Reference {
    pub fn is_same(&self, other: &Self) -> bool {
        self.number == other.number && self.repository == other.repository
    }

    pub fn show(&self) -> String {
        format!("{}#{}", self.repository.as_deref().unwrap_or_default(), self.number)
    }
}
