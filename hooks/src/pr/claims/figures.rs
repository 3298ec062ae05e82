//! Numbers with units, in a description and in a run's output.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::Regex;
use tenter::ledger::Record;
use tenter::shell::is_among;

use crate::pr::markdown::pattern;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Tests,
    Passes,
    Failures,
    Assertions,
    Percent,
    Bytes,
    Seconds,
}

/// The words for each unit, and how many of it one of them is.
#[rustfmt::skip]
const UNITS: &[(&str, Unit, f64)] = &[
    ("test tests spec specs examples", Unit::Tests, 1.0),
    ("passed passing pass passes", Unit::Passes, 1.0),
    ("failed failing fail failure failures", Unit::Failures, 1.0),
    ("assertion assertions asserts", Unit::Assertions, 1.0),
    ("% percent", Unit::Percent, 1.0),
    ("b bytes", Unit::Bytes, 1.0),
    ("k kb kib", Unit::Bytes, 1e3),
    ("m mb mib", Unit::Bytes, 1e6),
    ("g gb gib", Unit::Bytes, 1e9),
    ("ns", Unit::Seconds, 1e-9),
    ("us µs μs", Unit::Seconds, 1e-6),
    ("ms milliseconds", Unit::Seconds, 1e-3),
    ("s sec secs second seconds", Unit::Seconds, 1.0),
    ("min mins minute minutes", Unit::Seconds, 60.0),
];

/// What may stand between a number and the word "tests".
const QUALIFIERS: &str =
    "unit integration e2e existing total doc regression python rust go js jest vitest pytest";

#[derive(Debug, Clone)]
pub struct Figure {
    pub unit: Unit,
    pub number: f64,
    scale: f64,
    /// The worth of its last digit.
    step: f64,
    pub place: Range<usize>,
}

pub fn figures(text: &str) -> Vec<Figure> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?:\d{1,3}(?:,\d{3})+\b|\d+)(?:\.\d+)*"));
    NUMBER.find_iter(text.as_bytes()).filter_map(|found| figure(text, found.range())).collect()
}

fn figure(text: &str, digits: Range<usize>) -> Option<Figure> {
    let (before, written) = (&text[..digits.start], text[digits.clone()].replace(',', ""));
    let mut number: f64 = written.parse().ok()?;
    // As in `1m3.5s`.
    let minutes = before.trim_end_matches(' ').strip_suffix('m').and_then(|it| {
        it[it.trim_end_matches(|c: char| c.is_ascii_digit()).len()..].parse::<f64>().ok()
    });
    if minutes.is_none() && before.ends_with(|c: char| c.is_alphanumeric() || "#_$.".contains(c)) {
        return None;
    }
    let mut words = words_from(text, digits.end);
    let (mut word, mut end) = words.next()?;
    // "12/12 tests" and "11 of 12 tests" count what passed.
    if is_among("/ of", &word) {
        words.next().filter(|(total, _)| total.parse::<u64>().is_ok())?;
        (word, end) = words.next()?;
    }
    while is_among(QUALIFIERS, &word) {
        (word, end) = words.next()?;
    }
    let unit_of = |word: &str| UNITS.iter().find(|(names, ..)| is_among(names, word));
    let &(_, mut unit, scale) = unit_of(&word).or_else(|| label_of(before, &word))?;
    if unit == Unit::Tests {
        match words.find(|(word, _)| !is_among("cases are now still all", word)) {
            Some((word, _)) if is_among("file files suite suites binaries", &word) => return None,
            Some((word, after))
                if let Some((_, it @ (Unit::Passes | Unit::Failures), _)) = unit_of(&word) =>
            {
                (unit, end) = (*it, after)
            }
            _ => {}
        }
    }
    number += minutes.filter(|_| unit == Unit::Seconds).unwrap_or(0.0) * 60.0;
    let decimals = written.split_once('.').map_or(0, |(_, it)| it.len());
    Some(Figure {
        unit,
        number,
        scale,
        step: 0.1f64.powi(decimals as i32),
        place: digits.start..end,
    })
}

/// The unit that comes first, as in `Tests: 12` or `Assertions: 30,`.
fn label_of(before: &str, next: &str) -> Option<&'static (&'static str, Unit, f64)> {
    let label =
        before.trim_end_matches(' ').strip_suffix(':')?.rsplit([' ', '\n']).next()?.to_lowercase();
    let is_alone = !next.starts_with(char::is_alphanumeric);
    UNITS[..4].iter().find(|(names, ..)| is_alone && is_among(names, &label))
}

/// The next words and signs in lower case, each with its end. The last is an empty one.
fn words_from(text: &str, mut at: usize) -> impl Iterator<Item = (String, usize)> {
    let next = move || {
        let rest = text[at..].trim_start_matches([' ', '\u{a0}', '\u{202f}']);
        let word = rest.len() - rest.trim_start_matches(char::is_alphanumeric).len();
        let length = if word > 0 { word } else { rest.chars().next().map_or(0, char::len_utf8) };
        at = text.len() - rest.len() + length;
        Some((rest[..length].to_lowercase(), at))
    };
    std::iter::from_fn(next).take(10)
}

impl Figure {
    pub fn count(unit: Unit, number: f64) -> Self {
        Self { unit, number, scale: 1.0, step: 1.0, place: 0..0 }
    }

    pub fn has_decimals(&self) -> bool {
        self.step < 1.0
    }

    /// Whether it has more digits than anyone gives a setting, as 41.2 has and 1.5 has not.
    pub fn is_precise(&self) -> bool {
        self.has_decimals() && (self.number / self.step).round() >= 100.0
    }

    /// Whether it is what `seen` rounds to, or within `slack` of it. A kilobyte may be 1,024 bytes.
    pub fn is_backed_by(&self, seen: &Self, slack: f64) -> bool {
        let is_comparable =
            self.unit == seen.unit || (self.unit, seen.unit) == (Unit::Tests, Unit::Passes);
        let ratio = seen.scale / self.scale;
        let binary = if self.unit == Unit::Bytes {
            ratio * 1.024f64.powf(ratio.log10() / 3.0)
        } else {
            ratio
        };
        let is_near = |ratio: f64| {
            (seen.number * ratio - self.number).abs()
                <= (self.step * 0.5001).max(self.number * slack)
        };
        is_comparable && (is_near(ratio) || is_near(binary))
    }
}

/// Every figure that the runs gave.
pub fn of_records(records: &[Record]) -> Vec<Figure> {
    // Runs of the same code print much the same.
    let lines: BTreeSet<_> = records.iter().flat_map(|record| record.tail.lines()).collect();
    let mut found: Vec<_> = lines.iter().flat_map(|line| figures(line)).collect();
    let counts = records.iter().flat_map(|record| record.suites.iter().chain([&record.counts]));
    for counts in counts.filter(|it| it.total() > 0) {
        let run = counts.passed.saturating_add(counts.failed);
        let units = [
            (Unit::Passes, counts.passed),
            (Unit::Failures, counts.failed),
            (Unit::Tests, run),
            (Unit::Tests, counts.total()),
        ];
        found.extend(units.map(|(unit, number)| Figure::count(unit, number as f64)));
    }
    found.extend(
        records
            .iter()
            .filter_map(|it| it.millis)
            .map(|it| Figure::count(Unit::Seconds, it as f64 / 1e3)),
    );
    // The coverage table of Jest and Vitest has its unit in the header, which may have scrolled away.
    let cells = lines.iter().filter(|it| it.matches('|').count() >= 4).flat_map(|it| it.split('|'));
    found
        .extend(cells.filter_map(|it| Some(Figure::count(Unit::Percent, it.trim().parse().ok()?))));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn backs(output: &str, claim: &str) -> bool {
        figures(output).iter().any(|seen| figures(claim)[0].is_backed_by(seen, 0.0))
    }

    #[test]
    fn a_figure_is_backed_by_the_same_number_of_the_same_thing() {
        for (output, claim) in [
            ("1216 passed", "1,216 tests pass"),
            ("216 passed", "216 unit tests"),
            ("12 passed", "12/12 passing"),
            ("mean 7.53 ms", "7.5ms"),
            ("real 0m1.204s", "1.2 seconds"),
            ("1500 ms", "1.5 s"),
            ("2097152 bytes", "2.00 MiB"),
            ("4.2M\ttarget", "4.2 MB"),
            ("TOTAL 87%", "87% coverage"),
            ("Tests: 9, Assertions: 30.", "30 assertions"),
        ] {
            assert!(backs(output, claim), "{claim}");
        }
        for (output, claim) in [
            ("1216 passed", "216 tests pass"),
            ("17.53 ms", "7.5 ms"),
            ("12 failed", "12 passed"),
            ("12 failed", "12 tests passed"),
            ("7.5 s", "7.5 ms"),
            ("42 ms", "42 kB"),
            ("v1.12 passed, #12 passed", "12 passed"),
        ] {
            assert!(!backs(output, claim), "{claim}");
        }
    }
}
