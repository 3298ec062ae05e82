//! References that make GitHub close an issue, and what the words around them say.

use tenter::prose::{self, Prose};
use tenter::shell::is_among;

use super::issues::{Reference, references};

const KEYWORDS: [&str; 9] =
    ["close", "closes", "closed", "fix", "fixes", "fixed", "resolve", "resolves", "resolved"];
/// How far before the keyword a negation still governs it.
const REACH: usize = 40;

const NEGATIONS: &[&str] = &[
    "not|never|without|neither|nor|cannot|cant|wont|doesnt|dont|didnt|isnt|hasnt|havent|wouldnt|shouldnt|couldnt",
    "partly|partially|partial|almost|mostly|nearly|incompletely|unable|half",
    "no longer",
    "fail|fails|failed|yet to",
];
/// What stands between a negation and the keyword that it does not govern.
const CONJUNCTIONS: &str = "and but so which thus hence only thereby & + -> => →";
/// A negation reaches over "to" only after one of these. Otherwise "to fix" gives a purpose.
const BEFORE_TO: &str = "intended intend meant supposed going enough sufficient expected trying try attempt \
    attempting aim aiming claim able want need needed seem appear yet ready designed";
const REMAINS: &[&str] = &[
    "partly|partially|partial|remains|remain|remaining|outstanding",
    "in part",
    "first|second|one|only part|half|step",
    "part of",
    "the rest",
    "still * open|needs|need|todo|pending|unresolved|left|missing",
    "stay|stays|keep|keeping|leave|leaves|leaving|left * open",
    "more|further work",
    "follow up|ups",
];
/// The same, in a sentence that may as well describe the fault: "the issue is that it remains open".
const UNFINISHED: &[&str] = &[
    "issue|ticket [should|will|must|can] [is] [still] remain|remains|stay|stays|still open",
    "keep|keeps|keeping|leave|leaves|leaving|left the|this|that issue|ticket open",
    "rest|remainder|part|parts|half|step of [the|this|that] issue|ticket",
    "partly|partially|partial * the|this|that issue|ticket",
    "issue|ticket is [only] partly|partially",
    "issue|ticket remain|remains",
    "remaining|outstanding * in|on|of|from|for the|this|that issue|ticket",
    "remain|remains to be",
    "still * needs|need|todo|pending|unresolved|outstanding",
    "more|further work",
    "follow up|ups",
];
/// The same, said straight after the reference.
const QUALIFIERS: &[&str] = &[
    "partly|partially|mostly|except",
    "in part",
    "partial|only|part $",
    "partial fix",
    "only partly|partially|part|for|on|in|the",
    "first|second part|half|step",
    "part 1|2|3|one|two|three",
    "part of it|the",
];
const CITING: [&str; 4] = ["ref", "refs", "references", "towards"];

#[derive(Debug)]
pub struct Closing {
    pub issue: Reference,
    /// Its clause, up to the reference.
    pub quote: String,
    pub is_negated: bool,
}

/// The word before `end`, past spaces, emphasis and one colon, and where it starts.
fn word_before(text: &str, end: usize) -> (usize, String) {
    let before = text[..end].trim_end_matches([' ', '\t', '*', '_', '[', '<']);
    let before = before.strip_suffix(':').unwrap_or(before).trim_end_matches(['*', '_']);
    let start = before.trim_end_matches(char::is_alphanumeric).len();
    (start, before[start..].to_lowercase())
}

pub fn closings(text: &str) -> Vec<Closing> {
    let closing = |issue: Reference| {
        let (start, word) = word_before(text, issue.place.start);
        KEYWORDS.contains(&&*word).then(|| {
            let clause = clause_before(text, start);
            let quote = text[start - clause.len()..issue.place.end].trim().into();
            let is_negated =
                is_negated(clause, &word) || is_negated_over_aside(&text[..start], &word);
            Closing { issue, quote, is_negated }
        })
    };
    references(text).into_iter().filter_map(closing).collect()
}

fn clause_before(text: &str, end: usize) -> &str {
    let mut start = text.floor_char_boundary(end.saturating_sub(REACH));
    // A word that the limit cuts in two is left out.
    if text[..start].ends_with(char::is_alphanumeric) {
        start = end - text[start..end].trim_start_matches(char::is_alphanumeric).len();
    }
    let ends_clause = |&(at, c): &(usize, char)| {
        let next = &text[start + at + c.len_utf8()..];
        match c {
            // A line that goes on in lower case was only wrapped.
            '\n' => {
                !next.trim_start_matches(' ').starts_with(char::is_lowercase)
                    || text[..start + at].trim_end_matches('\r').ends_with('\n')
            }
            '-' | '.' => next.starts_with(char::is_whitespace),
            _ => ",;:!?()[]|—–".contains(c),
        }
    };
    let last = text[start..end].char_indices().rfind(ends_clause);
    &text[last.map_or(start, |(at, c)| start + at + c.len_utf8())..end]
}

fn is_negated(clause: &str, keyword: &str) -> bool {
    let folded = clause.to_lowercase();
    let words: Vec<_> = folded.split_whitespace().collect();
    let governing = words.rsplit(|word| is_among(CONJUNCTIONS, word)).next().unwrap_or_default();
    let negates = |words: &[&str]| Prose::of(&words.join(" ")).has(NEGATIONS);
    // A trailer, such as "fixes #4" on a line of its own, is no part of the sentence above it.
    let is_trailer = keyword.ends_with('s') && clause.trim_end_matches(' ').ends_with('\n');
    match *governing {
        [.., last, "to"] if !is_among(BEFORE_TO, last) => negates(&[last, "to"]),
        [.., last] if is_trailer && !is_among("this it that longer", last) => negates(&[last]),
        _ => negates(governing),
    }
}

/// As in "does not (yet) fix" and "will not, by itself, close".
fn is_negated_over_aside(before: &str, keyword: &str) -> bool {
    let near = before[before.floor_char_boundary(before.len().saturating_sub(REACH))..].trim_end();
    let head = |(open, close)| Some(near.strip_suffix(close)?.rsplit_once(open)?.0);
    let last = [('(', ')'), (',', ',')]
        .into_iter()
        .find_map(head)
        .and_then(|it| it.split_whitespace().last());
    is_among("close fix resolve", keyword)
        && last.is_some_and(|it| Prose::of(it).has(&NEGATIONS[..1]))
}

/// What else in the text suggests that the issue should stay open.
pub fn doubt(text: &str, closing: &Closing) -> Option<String> {
    let is_closing =
        |text: &str, it: &Reference| KEYWORDS.contains(&&*word_before(text, it.place.start).1);
    let says_so = |sentence: &str| {
        let (all, prose) = (references(sentence), Prose::of(sentence));
        let mut own = all.iter().filter(|it| it.is_same(&closing.issue));
        let is_about_it = all.is_empty() && prose.has(&["the|this|that issue|ticket"]);
        let remains =
            prose.has(REMAINS) && !prose.has(&["no|nothing|last|final|completes|finishes"]);
        let is_unfinished = |text: &str| remains && Prose::of(text).has(UNFINISHED);
        is_about_it && is_unfinished(sentence)
            || own.any(|it| match is_closing(sentence, it) {
                true => {
                    let rest =
                        Prose::of(sentence[it.place.end..].trim_start_matches([' ', ',', '(']));
                    rest.opens_with(QUALIFIERS)
                        || all.len() == 1 && remains && rest.has(&["but|though|although"])
                }
                false => {
                    let (before, after) = (&sentence[..it.place.start], &sentence[it.place.end..]);
                    is_unfinished(&format!("{before}the issue{after}"))
                        || CITING.contains(&&*word_before(sentence, it.place.start).1)
                }
            })
    };
    prose::sentences(text).find(|it| says_so(it)).map(String::from)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_negation_counts_in_its_own_clause_only() {
        let is_negated = |text| closings(text).iter().any(|it| it.is_negated);
        for negated in [
            "This does not fix #4",
            "Won’t close: #4",
            "Partly resolves acme/app#4",
            "It does **not** fully fix https://github.com/acme/app/issues/4",
            "Lands the parser without yet having fixed #4",
            "This change does not\nfix #4",
            "Closes #3 but doesn't CLOSE #4.",
            "Partial fix #4",
            "This doesn't (yet) fix #4",
            "This will not, by itself, fix #4",
            "Not intended to fix #4",
            "It fails to fix #4",
            "This only partly\nfixes #4",
            "I don't think this\nfixes #4",
        ] {
            assert!(is_negated(negated), "{negated}");
        }
        for plain in [
            "No longer crashes, fixes #4",
            "Do not prefix #4",
            "Do not retry (fixes #4)",
            "Do not retry\n\nfixes #4",
            "Never retry\nFixes #4",
            "- do not retry on 404\ncloses #4",
            "Support partial refunds\nfixes #4",
            "Don't crash -> fixes #4",
            "Run without sudo to fix #4",
            "Do not cache errors to fix #4",
            "If not, retry, fixes #4",
            "Does not retry and so fixes #4",
            "This not only fixes #4",
            "Not a fix for #4",
            "Notifications now resolve #4",
            "Do not fix #4f4f4f",
            "Not needed since the new scheduler that came last week fixes #4",
        ] {
            assert!(!is_negated(plain), "{plain}");
        }
    }

    #[test]
    fn doubt_is_about_the_same_issue() {
        let has_doubt = |text| doubt(text, &closings(text)[0]).is_some();
        for doubtful in [
            "Closes #12. Refs #12",
            "Fixes #12 (partially)",
            "Fixes #12 (partial)",
            "Fixes #12. Work on #12 remains.",
            "Fixes #12. The issue should stay open.",
            "Fixes #12.\nThe rest of #12 comes next.",
            "Closes #12. More work on the issue is needed.",
            "Closes #12, but the export remains to be done.",
        ] {
            assert!(has_doubt(doubtful), "{doubtful}");
        }
        for sure in [
            "Closes #12. Refs #123",
            "Fixes #12. The issue was that the socket remains open.",
            "Fixes #12. This issue occurred when the modal was left open.",
            "Fixes #12. The issue is that partial writes were lost.",
            "Fixes #12. As described in #12, the spinner remains visible.",
            "Fixes #12 (only affects Windows)",
            "Fixes #12 - partial uploads were lost",
            "Closes #12, part of #1",
            "Closes #12. Work on other/repo#12 remains.",
            "Closes #12. The remaining callers are updated.",
            "Closes #12, the last remaining part of the issue.",
        ] {
            assert!(!has_doubt(sure), "{sure}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_can_be_read(text in "(not|fix|é|—|’| |\n|\r|:|#4|a/b#4|\\*|<!--|-->|`){0,40}") {
            for closing in closings(&super::super::markdown::linkable(&text)) {
                prop_assert!(closing.quote.ends_with('4'));
                doubt(&text, &closing);
            }
        }
    }
}
