//! References that make GitHub close an issue, and what the words around them say.

use tenter::prose::{self, Prose};

use super::markdown::{Reference, references};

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
const CONJUNCTIONS: [&str; 8] = ["and", "but", "so", "which", "thus", "hence", "only", "thereby"];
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
/// The same, said straight after the reference.
const QUALIFIERS: &[&str] = &[
    "partly|partially|partial|mostly",
    "in part",
    "only",
    "first|second part|half|step",
    "except",
    "part",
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
            Closing { issue, quote, is_negated: is_negated(clause) }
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

fn is_negated(clause: &str) -> bool {
    let words: Vec<_> = clause.split_whitespace().collect();
    let is_conjunction = |word: &&str| CONJUNCTIONS.contains(&&*word.to_lowercase());
    let governing = words.rsplit(is_conjunction).next().unwrap_or_default();
    Prose::of(&governing.join(" ")).has(NEGATIONS)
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
        is_about_it && remains
            || own.any(|it| match is_closing(sentence, it) {
                true => {
                    let rest =
                        Prose::of(sentence[it.place.end..].trim_start_matches([' ', ',', '(']));
                    rest.opens_with(QUALIFIERS)
                        || all.len() == 1 && remains && rest.has(&["but|though|although"])
                }
                false => remains || CITING.contains(&&*word_before(sentence, it.place.start).1),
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
        ] {
            assert!(is_negated(negated), "{negated}");
        }
        for plain in [
            "No longer crashes, fixes #4",
            "Do not prefix #4",
            "Do not retry (fixes #4)",
            "Do not retry\n\nfixes #4",
            "Never retry\nFixes #4",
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
            "Fixes #12.\nThe rest of #12 comes next.",
            "Closes #12. More work on the issue is needed.",
            "Closes #12, but the export remains to be done.",
        ] {
            assert!(has_doubt(doubtful), "{doubtful}");
        }
        for sure in [
            "Closes #12. Refs #123",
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
