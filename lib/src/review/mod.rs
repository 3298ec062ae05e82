//! A second opinion on a diff, from another model.

mod diff;

use std::fmt;
use std::path::PathBuf;

use anyhow::{Result, ensure};
pub use diff::{Diff, Versions};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::dirs::Dirs;
use crate::mailbox::Mailbox;
use crate::state::Stored;
use crate::text;

const MAX_SHOWN: usize = 15;

/// The findings, the gravest first, each with its tag. A clean review has none.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub findings: Vec<String>,
}

impl Stored for Review {
    const VERSION: u32 = 1;
}

impl Review {
    pub fn parse(answer: &str) -> Result<Self> {
        let mut findings: Vec<_> = answer.lines().filter_map(finding).collect();
        let is_clean =
            answer.trim_matches(|c: char| !c.is_alphanumeric()).eq_ignore_ascii_case("CLEAN");
        ensure!(
            is_clean || !findings.is_empty(),
            "the reviewer answered with neither findings nor CLEAN"
        );
        findings.sort_by_key(|finding| finding.as_bytes()[2]);
        Ok(Self { findings })
    }

    pub fn must_fix(&self) -> usize {
        self.findings.iter().filter(|finding| finding.starts_with("[P1]")).count()
    }
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (shown, rest) = self.findings.split_at(self.findings.len().min(MAX_SHOWN));
        f.write_str(&shown.join("\n"))?;
        if rest.is_empty() { Ok(()) } else { write!(f, "\n(and {} more)", rest.len()) }
    }
}

/// A tag counts where it opens a line, after any bullet, number or emphasis.
fn finding(line: &str) -> Option<String> {
    const NOTHING: [&str; 5] = ["", "none", "n/a", "no issues", "no findings"];
    let line =
        line.trim_start_matches(|c: char| c.is_whitespace() || "-+*•#_`.)0123456789".contains(c));
    let (tag, said) =
        line.split_at_checked(4).filter(|(tag, _)| ["[P1]", "[P2]", "[P3]"].contains(tag))?;
    let said = said.trim_start_matches(['*', '_', '`', ':']);
    let gist = said.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    (!NOTHING.contains(&gist.trim_end_matches(" found")))
        .then(|| format!("{tag} {}", text::excerpt(said, 500)))
}

/// What a review in the background came to, on its way to a session.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub root: PathBuf,
    /// The session that started it.
    pub session: Option<String>,
    /// The [`Diff::hash`] of what was reviewed.
    pub diff: String,
    pub time: Timestamp,
    pub outcome: Result<Review, String>,
}

impl Stored for Report {
    const VERSION: u32 = 1;
}

impl Report {
    /// One for all repositories, so that a session gets its review wherever it has gone since.
    pub fn mailbox(dirs: &Dirs) -> Result<Mailbox> {
        Mailbox::shared(dirs, "reviews")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn only_a_tag_that_opens_a_line_is_a_finding() {
        let answer = "There are no [P1] issues in b.rs.\r\n- [P3] c.rs:3 CLEAN this up\r\n\
            2. **[P1]** a.rs:1 panics\n[P1] None found.\n[P4] d.rs:1 odd";
        let review = Review::parse(answer).unwrap();
        assert_eq!(review.findings, ["[P1] a.rs:1 panics", "[P3] c.rs:3 CLEAN this up"]);
    }

    #[test]
    fn clean_is_the_single_word_and_anything_else_has_failed() {
        for answer in ["CLEAN", "**CLEAN**.\n"] {
            assert_eq!(Review::parse(answer).unwrap(), Review::default());
        }
        for answer in ["Not CLEAN", "No [P1] issues.", ""] {
            assert!(Review::parse(answer).is_err(), "{answer}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_is_shown_reads_back_the_same(answer in r"(\[P[0-4]\]|[-*é •\n:]|[a-z]{1,4}){0,30}") {
            if let Ok(review) = Review::parse(&answer) {
                prop_assert_eq!(Review::parse(&review.to_string()).unwrap(), review);
            }
        }
    }
}
