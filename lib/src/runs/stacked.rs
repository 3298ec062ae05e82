//! Summaries that give each count a line of its own: those of Mocha, Bun, Node and Playwright.

use super::report::{Counts, note};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Stacked {
    counts: Counts,
    /// A line was seen that only a runner writes, so the others are no chatter of a test's.
    is_certain: bool,
    /// Failures are listed below their count.
    list: Option<List>,
    names: Vec<String>,
    /// The groups above a failure of Mocha's, until the line with its own name.
    title: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum List {
    Mocha,
    Playwright,
}

impl Stacked {
    pub fn read(&mut self, line: &str) {
        match (count(line), self.list) {
            (Some((number, word, is_timed)), _) => self.add(number, word, is_timed),
            (None, Some(List::Mocha)) => self.read_title(line),
            (None, Some(List::Playwright)) if line.starts_with("    ") && line.contains(" › ") => {
                self.is_certain = true;
                note(&mut self.names, line.trim_end_matches('─'));
            }
            _ => self.list = None,
        }
    }

    /// The counts, and the names of the failures.
    pub fn finish(self) -> Option<(Counts, Vec<String>)> {
        self.is_certain.then_some((self.counts, self.names))
    }

    fn add(&mut self, number: u64, word: &str, is_timed: bool) {
        let Counts { passed, failed, skipped } = &mut self.counts;
        let slot = match word {
            "passing" | "passed" if is_timed => passed,
            "pass" | "flaky" => passed,
            "failing" | "failed" | "fail" | "cancelled" | "interrupted" => failed,
            // Bun's count of faults outside any test, which may be among its failures already.
            "error" | "errors" if self.is_certain && *failed == 0 => failed,
            "pending" | "skipped" | "skip" | "todo" => skipped,
            _ => return,
        };
        *slot = slot.saturating_add(number);
        self.is_certain |= is_timed || matches!(word, "fail" | "failing");
        self.list = match word {
            "failing" => Some(List::Mocha),
            "failed" => Some(List::Playwright),
            _ => None,
        };
    }

    fn read_title(&mut self, line: &str) {
        let numbered = line.strip_prefix("  ").and_then(|it| it.split_once(") "));
        self.title = match numbered.filter(|(number, _)| number.parse::<u16>().is_ok()) {
            Some((_, first)) => Some(first.into()),
            None if line.is_empty() => None,
            None => {
                self.title.take().filter(|it| it.len() < 1000).map(|it| it + " › " + line.trim())
            }
        };
        if let Some(title) = self.title.take_if(|it| it.ends_with(':')) {
            note(&mut self.names, &title[..title.len() - 1]);
        }
    }
}

/// As in `4 passing (5ms)`, `1 fail` and Node's `# pass 4`, and whether a time follows.
fn count(line: &str) -> Option<(u64, &str, bool)> {
    let words: Vec<_> = line.split_whitespace().take(4).collect();
    match words[..] {
        ["#" | "ℹ", word, number] | [number, word] => Some((number.parse().ok()?, word, false)),
        [number, word, time] if time.starts_with('(') && time.ends_with(')') => {
            Some((number.parse().ok()?, word, true))
        }
        _ => None,
    }
}
