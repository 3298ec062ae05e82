//! What a description says that a run, an image or an issue could bear out.

pub mod figures;
mod wording;

use std::ops::Range;
use std::sync::LazyLock;

use figures::{Figure, Unit};
use regex::bytes::Regex;
use tenter::prose::{self, Prose};
use tenter::runs::Kind;
use tenter::shell::is_among;
use wording::*;

use super::issues::{Reference, names_an_issue, references};
use super::markdown::{self, Block, BlockKind, pattern};

#[derive(Debug)]
pub struct Claim {
    /// The sentence that makes it.
    pub quote: String,
    pub what: What,
}

#[derive(Debug)]
pub enum What {
    /// `slack` is how far off it may be, as a share of itself.
    Figure {
        figure: Figure,
        written: String,
        slack: f64,
    },
    Success(Kind),
    /// A screenshot is spoken of, and there is none.
    NoImage,
    /// Work is put off, and no issue is named.
    Untracked,
    NoteOn(Reference),
}

/// `kind_of` says what kind of check a command is.
pub fn claims(body: &str, kind_of: &dyn Fn(&str) -> Option<Kind>) -> Vec<Claim> {
    static IMAGE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"!\[[^\]]*\](\([^)\s]|\[)|<(img|video)\b|/user-attachments/|user-images\.githubusercontent",
        )
    });
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#""[^"\n]*"|(?u:“).*?(?u:”)"#));
    let (blocks, mut found) = (markdown::blocks(body), Vec::new());
    let has_image = || IMAGE.is_match(markdown::linkable(body).as_bytes());
    // What introduces a block of code says whether it shows the present.
    let mut lead = String::new();
    for (index, block) in blocks.iter().enumerate().filter(|(_, it)| it.kind != BlockKind::Unticked)
    {
        if block.kind != BlockKind::Code {
            lead = block.text.clone();
        }
        for quote in sentences(&block.text) {
            let text =
                markdown::blank(&quote, QUOTED.find_iter(quote.as_bytes()).map(|it| it.range()));
            let mut said = match block.kind {
                BlockKind::Code if words(&lead).has(PAST) || words(&lead).has(EXAMPLES) => continue,
                BlockKind::Code => pasted(&text),
                _ => asserted(&text, block, kind_of),
            };
            if speaks_of_image(&text, block, blocks.get(index + 1)) && !has_image() {
                said.push(What::NoImage);
            }
            found.extend(said.into_iter().map(|what| Claim { quote: quote.clone(), what }));
        }
    }
    found
}

/// A line that goes on in lower case was only wrapped.
fn sentences(text: &str) -> Vec<String> {
    let join = |text: String, line: &str| {
        let is_wrapped =
            line.starts_with(|c: char| c.is_lowercase() || c == '#') && !line.contains(": ");
        text + if is_wrapped { " " } else { "\n" } + line
    };
    prose::sentences(&text.lines().fold(String::new(), join)).map(String::from).collect()
}

/// The words of plain text, those in backticks included.
fn words(text: &str) -> Prose {
    Prose::of(&text.trim().replace(['`', '\n'], " "))
}

/// In pasted output, only a runner's count of passes is a claim.
fn pasted(line: &str) -> Vec<What> {
    let mut all = figures::figures(line);
    let is_red = all.iter().any(|it| it.unit == Unit::Failures && it.number > 0.0);
    all.retain(|it| it.unit == Unit::Passes && !is_red && !line.contains(['{', '"', '\'']));
    let what = |figure: Figure| What::Figure {
        written: line[figure.place.clone()].into(),
        figure,
        slack: 0.0,
    };
    all.into_iter().map(what).collect()
}

fn asserted(text: &str, block: &Block, kind_of: &dyn Fn(&str) -> Option<Kind>) -> Vec<What> {
    let (mut said, sentence) = (Vec::new(), words(text));
    let is_past_section =
        words(&block.section).is(&["before", "problem|background|motivation|context|why"]);
    for clause in clauses(text) {
        let part = words(&text[clause.clone()]);
        let is_present = !part.has(PAST) || part.has(&["now|after"]);
        let is_supposed =
            part.has(SUPPOSED) || sentence.opens_with(CONDITIONS) || text.ends_with('?');
        if is_supposed || !is_present || is_past_section && !sentence.has(&["now"]) {
            continue;
        }
        said.extend(
            success(&text[clause.clone()], &part, &sentence, kind_of)
                .into_iter()
                .map(What::Success),
        );
        for mut figure in figures::figures(&text[clause.clone()]) {
            figure.place = figure.place.start + clause.start..figure.place.end + clause.start;
            if is_measured(&figure, text, &part, block) {
                let before = &text[..figure.place.start];
                let is_rough = before.trim_end().ends_with(['~', '≈']) || ends_in(before, ROUGHLY);
                let written = text[figure.place.clone()].into();
                said.push(What::Figure {
                    figure,
                    written,
                    slack: if is_rough { 0.1 } else { 0.0 },
                });
            }
        }
    }
    if block.kind == BlockKind::Prose && puts_off_work(text, block) && !names_an_issue(text) {
        said.push(What::Untracked);
    }
    let mut mentions = references(text);
    mentions.retain(|it| {
        let (before, after) = (words(&text[..it.place.start]), words(&text[it.place.end..]));
        before.has(NOTING) && ends_in(before.text(), "on in to at issue")
            || after.opens_with(&["has|carries * note|comment"])
    });
    said.extend(mentions.into_iter().take(1).map(What::NoteOn));
    said
}

/// A program defers things too, so "is deferred" counts only where it is said of work.
fn puts_off_work(text: &str, block: &Block) -> bool {
    let said = Prose::of(text).except(NOT_DEFERRING);
    said.has(DEFERRING)
        || said.has(WAITING) && (said.has(WORK) || words(&block.section).has(LEFT_OVER))
}

/// Whether the number before "tests" says which they are and not how many, as in "the 2024
/// tests", "the React 19 tests" and "UTF-8 tests".
fn is_name(figure: &Figure, text: &str) -> bool {
    let (before, written) =
        (&text[..figure.place.start], text[figure.place.clone()].to_lowercase());
    let digits = written.split(' ').next().unwrap_or_default();
    let is_year_or_status = matches!(digits.parse(), Ok(1990..=2099)) || is_among(STATUSES, digits);
    let (earlier, last) = before.trim_end().rsplit_once(' ').unwrap_or_default();
    let is_product = last.starts_with(char::is_uppercase) && last.ends_with(char::is_alphanumeric);
    (written.contains("test") || written.contains("spec"))
        && (figure.has_decimals()
            || before.strip_suffix('-').is_some_and(|it| it.ends_with(char::is_alphanumeric))
            || ends_in(before, NUMBERED)
            || is_year_or_status && ends_in(before, DETERMINERS)
            || is_product && (ends_in(earlier, DETERMINERS) || ends_in(earlier, "all")))
}

fn ends_in(text: &str, last_words: &str) -> bool {
    let last = text.split_whitespace().next_back().unwrap_or_default();
    is_among(last_words, &last.trim_start_matches('(').to_lowercase())
}

fn clauses(text: &str) -> Vec<Range<usize>> {
    static BREAK: LazyLock<Regex> = LazyLock::new(|| pattern(r"[;,] | \(|\) | but | while "));
    let mut start = 0;
    let breaks = BREAK
        .find_iter(text.as_bytes())
        .map(|it| it.range())
        .chain(std::iter::once(text.len()..text.len()));
    breaks.map(|it| std::mem::replace(&mut start, it.end)..it.start).collect()
}

fn success(
    text: &str,
    clause: &Prose,
    sentence: &Prose,
    kind_of: &dyn Fn(&str) -> Option<Kind>,
) -> Vec<Kind> {
    let clause = clause.except(OTHER_SENSES);
    let is_negated = clause.except(CLEAN).has(NEGATIONS);
    if is_negated
        || hands_over(text)
        || sentence.has(ELSEWHERE) && !sentence.has(&["locally"])
        || sentence.has(EXCEPTIONS)
    {
        return Vec::new();
    }
    let fits = |(_, phrases): &&(Kind, &[&str])| clause.has(phrases);
    let mut kinds: Vec<_> = SUCCESSES.iter().filter(fits).map(|(kind, _)| *kind).collect();
    let pieces: Vec<_> = text.split('`').collect();
    let last = pieces.last().copied().unwrap_or_default();
    if words(last).opens_with(PASSES) || last.contains(['✅', '✓', '✔']) {
        kinds.extend(pieces.iter().skip(1).step_by(2).filter_map(|command| kind_of(command)));
    }
    if clause.is(ALL_PASSING) && sentence.has(TESTING) {
        kinds.push(Kind::Test);
    }
    kinds.sort();
    kinds.dedup();
    kinds
}

/// Whether "passes" has an object, as in "the build passes variables to Docker".
fn hands_over(clause: &str) -> bool {
    let is_object = |word: &str| {
        let bare = word.trim_end_matches(|c: char| !c.is_alphanumeric());
        let is_adverb = bare.ends_with("ly") || is_among(AFTER_PASSING, bare);
        word.starts_with("`-") || word.starts_with(char::is_lowercase) && !is_adverb
    };
    let words: Vec<_> = clause.split_whitespace().collect();
    words.windows(2).any(|pair| matches!(pair[0], "pass" | "passes") && is_object(pair[1]))
}

/// Whether a figure is given as a result, and is not a setting, a baseline or a size of the change.
fn is_measured(figure: &Figure, text: &str, clause: &Prose, block: &Block) -> bool {
    let (before, after) = (&text[..figure.place.start], text[figure.place.end..].trim_start());
    let column = block.header.split(" | ").nth(before.matches(" | ").count()).unwrap_or_default();
    let is_baseline = ends_in(before, "from was vs vs. versus than before:")
        || after.starts_with(['→', '⇒'])
        || after.starts_with("->")
        || words(after).opens_with(&["before"])
        || words(column).has(&["before|old|main|master|baseline|change|delta|diff|limit|default"]);
    let is_bound = ends_in(before, BOUNDS)
        || before.trim_end().ends_with(['<', '≤', '+'])
        || before.ends_with(" > ");
    let around = words(&format!("{text} {}", block.header));
    let is_in_code = before.matches('`').count() % 2 == 1;
    !is_baseline
        && !is_bound
        && !is_name(figure, text)
        && match figure.unit {
            Unit::Tests | Unit::Assertions => {
                !clause.has(CHANGING)
                    && !words(before).has(CHANGING)
                    && (around.has(RUNNING) || figure.number > 20.0)
            }
            Unit::Passes => {
                let is_last = !after.starts_with(char::is_alphabetic)
                    || words(after).opens_with(&["in|on|locally|and"]);
                let is_verb = text[figure.place.clone()].ends_with("ed")
                    || text[figure.place.clone()].ends_with("ing");
                !clause.has(CHANGING) && (around.has(TESTING) || is_last && is_verb)
            }
            Unit::Failures => {
                let has_passes = figures::figures(text).iter().any(|it| it.unit == Unit::Passes);
                !clause.has(CHANGING)
                    && (has_passes
                        || around.has(TESTING) && !text[figure.place.clone()].ends_with("ing"))
            }
            Unit::Percent => around.has(&["coverage|covered"]) && !clause.has(LIMITS),
            Unit::Bytes | Unit::Seconds => {
                let has_bare_prefix =
                    text[figure.place.clone()].ends_with(['k', 'K', 'm', 'M', 'g', 'G', 'b']);
                let is_duration = figure.unit == Unit::Seconds
                    && ends_in(before, "in")
                    && (figure.has_decimals() || around.has(RUNNING) || around.has(FINISHING));
                let is_result = around.has(MEASURING) || figure.is_precise() || is_duration;
                is_result && !has_bare_prefix && !is_in_code && !clause.has(LIMITS)
            }
        }
}

fn speaks_of_image(text: &str, block: &Block, next: Option<&Block>) -> bool {
    if !text.to_lowercase().contains("screen") || block.kind == BlockKind::Code {
        return false;
    }
    let said = Prose::of(text);
    let is_title = said.opens_with(IMAGE_TITLES)
        && (block.kind == BlockKind::Heading || said.words().len() == 1);
    let is_waived =
        |block: &Block| block.kind != BlockKind::Heading && words(&block.text).has(WAIVERS);
    if is_title {
        !next.is_some_and(is_waived) && !is_waived(block)
    } else {
        said.has(IMAGE_REFERENCES) && !is_waived(block)
    }
}
