//! The findings of a review, and which of them a text answers.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use tenter::prose::{self, Prose};
use tenter::{files, text};

use super::issues::names_an_issue;
use super::markdown::{self, BlockKind, pattern};

#[derive(Debug)]
pub struct Finding {
    pub key: Key,
    /// How the reviewer put it.
    pub summary: String,
    pub is_low: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Key {
    /// In its short spelling, such as `H1`.
    Label(String),
    /// That of an inline thread.
    File(String),
}

const FIXED: &str = "fixed done addressed resolved implemented corrected applied removed added changed updated renamed reverted";
const DECLINED: &[&str] = &[
    "declined|declining|decline|wontfix|disagree|rejected|intentional|intended|deliberate",
    "wont|not fix|fixing|change|changing|do|doing|applicable",
    "not a|an bug|issue",
    "by design",
    "false positive",
];
const DEFERRED: &[&str] =
    &["deferred|deferring|defer|tracked|postponed|filed|moved|followup", "follow up"];
const NOT_YET: &str = "not be yet to never partly partially being isnt hasnt havent wasnt";

fn labels(text: &str) -> impl Iterator<Item = (String, Range<usize>)> {
    static LABEL: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\b(?:(critical|blocker|high|medium|low)[ -]?#?|([CBHMLP])-?)(\d{1,3})\b")
    });
    LABEL.captures_iter(text.as_bytes()).filter_map(|found| {
        let letter = char::from(found.get(1).or(found.get(2))?.as_bytes()[0]).to_ascii_uppercase();
        let number: u32 = text[found.get(3)?.range()].parse().ok()?;
        Some((format!("{letter}{number}"), found.get(0)?.range()))
    })
}

/// The items of a review that open with a label, or have one before a colon.
pub fn labelled(review: &str) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for block in markdown::blocks(review).iter().filter(|it| it.kind != BlockKind::Code) {
        for line in block.text.lines() {
            for (label, place) in labels(line) {
                let (before, after) = (&line[..place.start], &line[place.end..]);
                let is_code = before.ends_with(['`', '<'])
                    || place.len() < 4 && line[place.start..].starts_with(char::is_lowercase);
                let is_item =
                    (!before.contains(char::is_alphabetic) || after.starts_with(':')) && !is_code;
                // A tag in brackets is a priority, which several findings may have.
                let is_priority = before.ends_with('[') && label.starts_with('P');
                let is_low = label.starts_with('L') || is_priority && *label >= *"P3";
                let key = Key::Label(label);
                if is_item && (is_priority || findings.iter().all(|it| it.key != key)) {
                    let start = place.start - usize::from(before.ends_with(['[', '(']));
                    findings.push(Finding {
                        key,
                        summary: text::excerpt(&line[start..], 120),
                        is_low,
                    });
                }
            }
        }
    }
    findings
}

/// Removes the findings that the text answers: each needs a mention of its own, and then a status.
pub fn remove_answered(findings: &mut Vec<Finding>, answer: &str) {
    let unquoted = answer.lines().filter(|line| !line.trim_start().starts_with('>'));
    let answer = prose::without_code_blocks(&unquoted.collect::<Vec<_>>().join("\n"));
    let mut mentions: Vec<_> =
        labels(&answer).map(|(label, place)| (Key::Label(label), place)).collect();
    // In mid-sentence, what is not an open finding is a line number or a percentile: L42, p99.
    mentions.retain(|(key, place)| {
        let before = answer[..place.start].trim_end_matches([' ', '*', '[']);
        let opens_item = before.is_empty() || before.ends_with(['\n', '.', ';', '|', '-']);
        opens_item || findings.iter().any(|it| it.key == *key)
    });
    for finding in findings.iter() {
        if let Key::File(path) = &finding.key {
            mentions.extend(file_mentions(&answer, path).map(|it| (Key::File(path.clone()), it)));
        }
    }
    mentions.sort_by_key(|(_, place)| place.start);
    mentions.dedup();
    // A file that is named in passing, between a label and its status, is part of that answer.
    mentions.dedup_by(|(key, later), (first_key, first)| {
        let between = answer.get(first.end..later.start).unwrap_or_default();
        matches!((key, first_key), (Key::File(_), Key::Label(_)))
            && !between.contains('\n')
            && !has_status(between)
    });
    for (index, (key, place)) in mentions.iter().enumerate() {
        let end =
            mentions.get(index + 1).map_or(answer.len(), |(_, next)| next.start.max(place.end));
        if let Some(at) = findings.iter().position(|it| it.key == *key)
            && has_status(&answer[place.end..end])
        {
            findings.remove(at);
        }
    }
}

/// Where the text names the file, by as much of its path as it likes.
fn file_mentions<'a>(text: &'a str, path: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    let is_of_name = |c: char| c.is_alphanumeric() || "_-./".contains(c);
    text.match_indices(files::name(path.as_ref())).filter_map(move |(at, name)| {
        let (start, end) = (text[..at].trim_end_matches(is_of_name).len(), at + name.len());
        let is_whole = !text[end..].trim_start_matches('.').starts_with(char::is_alphanumeric);
        let written = text[start..end].trim_start_matches("./");
        (is_whole && std::path::Path::new(path).ends_with(written)).then_some(start..end)
    })
}

fn has_status(text: &str) -> bool {
    let prose = Prose::of(text.trim_start_matches(|c: char| !c.is_alphanumeric() && c != '`'));
    let (words, is_among) = (prose.words(), tenter::shell::is_among);
    let is_fixed = |at: usize| {
        is_among(FIXED, &words[at])
            && !words[at.saturating_sub(2)..at].iter().any(|it| is_among(NOT_YET, it))
    };
    (0..words.len()).any(is_fixed)
        || prose.has(DECLINED)
            && prose.except(DECLINED).words().iter().filter(|it| it.len() > 1).count() >= 2
        || prose.has(DEFERRED) && names_an_issue(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn left(review: &str, answer: &str) -> String {
        let mut findings = labelled(review);
        let key = Key::File("src/db.rs".into());
        findings.extend(review.is_empty().then(|| Finding {
            key,
            summary: "db".into(),
            is_low: false,
        }));
        remove_answered(&mut findings, answer);
        findings.iter().map(|it| &it.summary[..2]).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_finding_needs_a_status_of_its_own() {
        let review =
            "- **H1**: race\n- H10 leak\n### Medium #2\nUse an H2 here, on the M1 Mac.\n> M3: old";
        assert_eq!(left(review, ""), "H1 H1 Me");
        assert_eq!(
            left(review, "High #1 fixed. H10: deferred to #9. | m2 | declined: too slow |"),
            ""
        );
        assert_eq!(left(review, "H1, H10: fixed. M2 fixed"), "H1");
        assert_eq!(left(review, "H10 fixed; M2 fixed"), "H1");
        assert_eq!(left(review, "H1 not yet fixed. H10 declined. M2 deferred"), "H1 H1 Me");
        assert_eq!(left(review, "> H1 must get fixed\nH10 will be fixed\nM2: done"), "H1 H1");
        assert_eq!(left("[P1] one\n[P1] two", "P1 fixed"), "[P");
        assert_eq!(left("H1: race\nM1: slow", "H1 (db.rs L42): fixed\nM1: the p99 is fixed"), "");
        assert_eq!(left("H1: race", "- H1: looking\n- L1: fixed"), "H1");
    }

    #[test]
    fn a_thread_is_answered_by_its_file() {
        assert_eq!(left("", "`src/db.rs:12`: fixed"), "");
        assert_eq!(left("", "H1 fixed, db.rs fixed"), "");
        for other in ["mydb.rs fixed", "old/db.rs fixed", "H1 in db.rs: fixed", "db.rs\nH1 fixed"] {
            assert_eq!(left("", other), "db", "{other}");
        }
    }
}
