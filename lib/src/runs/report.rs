//! What a test runner or a compiler says about its own run.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Kind;
use super::stacked::Stacked;
use crate::{files, text};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

impl Counts {
    pub fn total(self) -> u64 {
        self.passed.saturating_add(self.failed).saturating_add(self.skipped)
    }

    fn out_of(all: u64, failed: u64, skipped: u64) -> Self {
        Self { passed: all.saturating_sub(failed).saturating_sub(skipped), failed, skipped }
    }

    /// Reads a list such as `2 failed | 3 passed (5)`. Errors count as failures.
    fn read(list: &str) -> Option<Self> {
        let words: Vec<_> = list.split([' ', ',', ';', '|']).filter(|it| !it.is_empty()).collect();
        let (mut counts, mut is_list) = (Self::default(), false);
        for pair in words.windows(2) {
            let slot = match pair[1] {
                "passed" | "passing" => &mut counts.passed,
                "failed" | "failing" | "error" | "errors" | "timed" => &mut counts.failed,
                "skipped" | "ignored" | "todo" | "pending" | "xfailed" => &mut counts.skipped,
                _ => continue,
            };
            if let Ok(number) = pair[0].parse() {
                (*slot, is_list) = (slot.saturating_add(number), true);
            }
        }
        is_list.then_some(counts)
    }
}

impl std::iter::Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| Self {
            passed: sum.passed.saturating_add(it.passed),
            failed: sum.failed.saturating_add(it.failed),
            skipped: sum.skipped.saturating_add(it.skipped),
        })
    }
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// One for each summary, so for each of cargo's binaries and Go's packages.
    pub suites: Vec<Counts>,
    /// The tests that ran and failed, as the runner names them. A file that does not compile has none.
    pub failed: Vec<String>,
    /// The files or packages that could not be loaded, whose tests did not run.
    pub unloaded: Vec<String>,
    /// A summary was seen that reports no failure.
    has_success: bool,
    has_failure: bool,
    /// The tests counted one by one since the last summary.
    tally: Counts,
    /// Failures as they are named in passing, without their file and group.
    brief: Vec<String>,
    stacked: Stacked,
    /// The last line that was not blank.
    previous: String,
    is_in_list: bool,
    /// How many tests unittest has said that it ran. Its verdict follows.
    ran: Option<u64>,
}

impl Report {
    /// More names than this tell nobody anything.
    pub const MAX_NAMES: usize = 500;

    /// Reads the output of each runner that has samples in `tests/runs`, and the failed names of a few more.
    pub fn read(kind: Kind, output: &str) -> Self {
        let mut report = Self::default();
        for line in output.lines().filter(|line| line.len() < 4096) {
            let line = text::without_colours(line);
            let line = line.trim_end().rsplit('\r').next().unwrap_or_default();
            if kind == Kind::Test {
                report.read_summary(line);
                report.read_short_summary(line);
                report.read_failure(line);
                report.stacked.read(line);
            }
            report.read_compiler(kind, line.trim_start());
        }
        if let Some((counts, names)) = std::mem::take(&mut report.stacked).finish() {
            report.close(counts, counts.failed == 0);
            report.brief.extend(names);
        }
        for name in std::mem::take(&mut report.brief) {
            if !report.failed.iter().any(|full| full.ends_with(&name)) {
                report.failed.push(name);
            }
        }
        report
    }

    /// Whether the run succeeded, if its output says.
    pub fn verdict(&self) -> Option<bool> {
        let has_failure = self.has_failure || !self.failed.is_empty();
        (has_failure || self.has_success).then_some(!has_failure)
    }

    fn read_summary(&mut self, line: &str) {
        let bare = line.trim_matches([' ', '=']);
        let is_pytest = || {
            let time = bare.rsplit_once(" in ").and_then(|(_, time)| time.split_once('s'));
            bare.starts_with(|c: char| c.is_ascii_digit())
                && time.is_some_and(|(seconds, _)| seconds.parse::<f64>().is_ok())
        };
        // nextest indents the summaries of the binaries that it runs, which count one test each.
        let list = line.strip_prefix("test result: ").or_else(|| {
            let nextest = || Some(bare.strip_prefix("Summary [")?.split_once(" run: ")?.1);
            let named = bare.strip_prefix("Tests: ").or_else(|| bare.strip_prefix("Tests  "));
            named.or_else(nextest).or_else(|| is_pytest().then_some(bare))
        });
        if let Some(counts) = list.and_then(Counts::read) {
            self.close(counts, counts.failed == 0);
        } else if ["Test Files  ", "Test Suites: ", "Errors  "]
            .iter()
            .any(|it| bare.starts_with(it))
        {
            self.has_failure |= Counts::read(bare).is_some_and(|files| files.failed > 0);
        } else if line.starts_with("ok  \t") || line.starts_with("FAIL\t") {
            self.close(self.tally, line.starts_with("ok"));
        } else {
            self.has_failure |= line == "FAIL" || line.starts_with("FAILED (");
            self.tally.passed += u64::from(line.starts_with("--- PASS: "));
            self.tally.failed += u64::from(line.starts_with("--- FAIL: "));
            self.tally.skipped += u64::from(line.starts_with("--- SKIP: "));
        }
    }

    /// The last two lines of unittest, and the summary of RSpec.
    fn read_short_summary(&mut self, line: &str) {
        let words: Vec<_> = line.split_whitespace().take(9).collect();
        let number = words.iter().find_map(|it| it.parse::<u64>().ok());
        match (&words[..], number) {
            (["Ran", _, "test" | "tests", "in", _], Some(ran)) => self.ran = Some(ran),
            ([verdict @ ("OK" | "FAILED"), ..], _) if let Some(ran) = self.ran.take() => {
                let items = line.split(['(', ',', ')']).filter_map(|it| it.trim().split_once('='));
                let sum = |keys: &[&str]| {
                    let own = items.clone().filter(|(key, _)| keys.contains(key));
                    own.filter_map(|(_, number)| number.parse().ok()).fold(0, u64::saturating_add)
                };
                let failed = sum(&["failures", "errors", "unexpected successes"]);
                let skipped = sum(&["skipped", "expected failures"]);
                self.close(Counts::out_of(ran, failed, skipped), *verdict == "OK");
            }
            ([_, "example," | "examples,", failed, _, ..], Some(all))
                if let Ok(failed) = failed.parse() =>
            {
                let skipped = Counts::read(line).map_or(0, |it| it.skipped);
                self.close(
                    Counts::out_of(all, failed, skipped),
                    failed == 0 && !line.contains("error"),
                );
            }
            _ => {}
        }
    }

    fn close(&mut self, counts: Counts, succeeded: bool) {
        self.suites.extend((counts.total() > 0).then_some(counts));
        self.has_success |= succeeded;
        self.has_failure |= !succeeded;
        self.tally = Counts::default();
    }

    fn read_failure(&mut self, line: &str) {
        // cargo's closing list, which is all that a tail of its output may show.
        let listed = line.strip_prefix("    ").filter(|_| self.is_in_list);
        self.is_in_list = listed.is_some() || line == "failures:";
        let line = line.trim_start();
        let (names, name) = match line.strip_prefix(['×', '✕', '✖']) {
            Some(rest) => (&mut self.brief, without_time(rest)),
            None => (&mut self.failed, listed.or_else(|| failed_name(line))),
        };
        match name.map(str::trim) {
            Some(file) if is_file(file) => note(&mut self.unloaded, file),
            Some(name) => note(names, name),
            None => {
                note(&mut self.unloaded, unloaded_name(line, &self.previous).unwrap_or_default())
            }
        }
        if !line.is_empty() {
            line.clone_into(&mut self.previous);
        }
    }

    fn read_compiler(&mut self, kind: Kind, line: &str) {
        const FAILURES: &[&str] = &[
            "error: could not compile",
            "error: test failed",
            "error: test run failed",
            "error: doctest failed",
            "npm error Lifecycle script",
            "Exception during run:",
            "Error: No tests found",
            "BUILD FAILED",
            "[INFO] BUILD FAILURE",
        ];
        const SUCCESSES: &[&str] =
            &["Finished `", "Success: no issues found", "All checks passed!", "✓ built in"];
        let is_count = line.starts_with("Found ") && !line.contains(" 0 ");
        self.has_failure |= FAILURES.iter().any(|it| line.starts_with(it))
            || line.starts_with("make") && line.contains(": *** ")
            || kind != Kind::Test
                && (line.contains(" error TS") || is_count && line.contains(" error"));
        self.has_success |= kind != Kind::Test && SUCCESSES.iter().any(|it| line.starts_with(it));
    }
}

/// Adds a name to a list that does not have it yet.
pub(super) fn note(names: &mut Vec<String>, name: &str) {
    let name = name.trim();
    if !name.is_empty() && names.len() < Report::MAX_NAMES && !names.iter().any(|it| it == name) {
        names.push(name.into());
    }
}

fn failed_name(line: &str) -> Option<&str> {
    let (mark, rest) = line.split_once(' ')?;
    match mark {
        // cargo, and with `-q`
        "test" => Some(rest.strip_suffix(" ... FAILED")?.trim_end_matches(" - should panic")),
        _ if rest == "--- FAILED" => Some(mark),
        // nextest
        "FAIL" if rest.starts_with('[') => rest.rsplit(' ').next(),
        // Vitest. A file that fails as a whole has no `>`.
        "FAIL" => Some(rest).filter(|name| name.contains(" > ")),
        // Jest
        "●" => Some(rest).filter(|it| {
            !["Test suite failed to run", "Console", "Validation ", "Deprecation "]
                .iter()
                .any(|other| it.starts_with(other))
        }),
        // pytest. The parameters of a test may hold the dash that starts its message.
        "FAILED" if rest.contains("::") => {
            let (dash, bracket) = (rest.find(" - "), rest.find('['));
            let end = if bracket.is_some() && bracket < dash {
                rest.find("] - ").map(|at| at + 1)
            } else {
                dash
            };
            Some(&rest[..end.unwrap_or(rest.len())])
        }
        // Go
        "---" => Some(rest.strip_prefix("FAIL: ")?.rsplit_once(" (")?.0),
        // TAP, which Node writes to a pipe, and Bun
        "not" if !rest.contains(" # TODO") => Some(rest.strip_prefix("ok ")?.split_once(" - ")?.1),
        "(fail)" => {
            Some(rest.rsplit_once(" [").filter(|it| it.1.ends_with("s]")).map_or(rest, |it| it.0))
        }
        "✗" => Some(rest.strip_suffix("s]")?.rsplit_once(" [")?.0),
        // RSpec
        "rspec" if rest.trim_start_matches('\'').starts_with("./") => {
            Some(rest.split_once(" # ")?.1)
        }
        // unittest, .NET, Maven and Gradle
        "FAIL:" => Some(rest.split_once(" (")?.0),
        "ERROR:" if rest.starts_with("test") && !rest.contains("_FailedTest") => {
            Some(rest.strip_suffix(')')?.split_once(" (")?.0)
        }
        "Failed" => {
            let (name, time) = rest.strip_suffix(']')?.rsplit_once(" [")?;
            [" ms", " s", " m", " h"].iter().any(|unit| time.ends_with(unit)).then_some(name)
        }
        "[ERROR]" if !rest.starts_with("Tests run") => {
            let (test, outcome) = rest.rsplit_once(" <<< ")?;
            test.split([' ', '(']).next().filter(|_| matches!(outcome, "FAILURE!" | "ERROR!"))
        }
        _ if line.contains(" > ") && !line.contains("::") => {
            Some(line.strip_suffix(" FAILED")?.trim_end_matches("()"))
        }
        _ => None,
    }
}

/// What could not be loaded or compiled, as Vitest, Go, pytest, Jest, RSpec and cargo name it.
fn unloaded_name<'a>(line: &'a str, previous: &'a str) -> Option<&'a str> {
    match line.split_once([' ', '\t'])? {
        ("FAIL", rest) if rest.ends_with(']') && !rest.contains(" > ") => rest.split(" [").next(),
        ("ERROR", rest) if rest.contains(".py") => rest.split(" - ").next(),
        ("●", "Test suite failed to run") => previous.strip_prefix("FAIL ")?.split(" (").next(),
        ("An", rest) => rest.strip_prefix("error occurred while loading ")?.strip_suffix('.'),
        ("error:", rest) => rest.strip_prefix("could not compile ")?.split(' ').next(),
        _ => None,
    }
}

/// Node reports a file that does not load as a test of that name.
fn is_file(name: &str) -> bool {
    let file = Path::new(files::name(name.as_ref()));
    files::is_source(file)
        && (name.starts_with('/') || !name.contains(' ') && files::is_test(name.as_ref()))
}

/// The name before a closing `23ms` or `(12 ms)`.
fn without_time(line: &str) -> Option<&str> {
    let timed = line.trim_end_matches(')').strip_suffix("ms")?.trim_end();
    let name = timed.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    (name.len() < timed.len()).then(|| name.trim_end_matches('('))
}
