//! Reads problems out of a tool's output.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context as _, Result, ensure};
use regex::bytes::{Captures, Regex, RegexBuilder};
use serde_json::Value;
use tenter::runs::{Kind, Report};
use tenter::{dirs, files, process};

use super::problems::{DID_NOT_RUN, Problem};
use super::run::Check;
use super::tools::Job;

/// Beyond this many, only the problems of the edited file are kept, up to as many again.
const MOST_PROBLEMS: usize = 10_000;
const LONGEST_MESSAGE: usize = 300;

/// `file:line:column: level: message` and `file(line,column): level code: message`, with any
/// indented lines that follow.
pub const LOCATED: &str = r"^(?:vet: )?(?<file>[^\s:][^\n:]*?\.\w+)[:(](?<line>\d+)(?:[:,]\d+)?\)?: (?:(?<level>error|warning|note)[ \[]?(?<code>\w+)?\]?: )?(?:(?<rule>[A-Z]+\d+) (?:\[\*\] )?)?(?<message>.*(?:\n  +[A-Z].*)*)";
pub const PYRIGHT: &str = r"^ +(?<file>/.*):(?<line>\d+):\d+ - (?<level>\w+): (?<message>.*)";
pub const GITHUB: &str =
    r"^::(?<level>\w+) title=(?<code>[^,]*),file=(?<file>.*?),line=(?<line>\d+).*?::(?<message>.*)";

#[derive(Clone, Copy)]
pub enum Reader {
    Pattern(&'static str),
    Cargo,
    Eslint,
    /// The names of failing tests, in any of the usual forms.
    Tests,
}

pub(super) fn compile(pattern: &str) -> Result<Regex> {
    let regex = RegexBuilder::new(pattern).multi_line(true).unicode(false).build();
    let regex = regex.context("`pattern` is not a regular expression")?;
    ensure!(
        regex.capture_names().any(|name| name == Some("message")),
        "`pattern` has no group `message`"
    );
    Ok(regex)
}

/// The problems in a check's output, and whether there may be more.
pub(super) fn read(check: &Check, output: &str) -> Result<(Vec<Problem>, bool)> {
    let mut found = Found { dir: check.dir(), trigger: &check.trigger, ..Found::new() };
    found.keeps_notes = check.is_own() && check.job == Job::Lint;
    match (check.tool.reader, &check.pattern) {
        _ if output.trim().is_empty() => {}
        (_, Some(pattern)) => found.matches(&compile(pattern)?, output),
        (Reader::Pattern(pattern), _) => found.matches(&compile(pattern)?, output),
        (Reader::Cargo, _) => found.cargo(output),
        (Reader::Eslint, _) => found.eslint(output),
        (Reader::Tests, _) => {
            let Report { failed, unloaded, .. } = Report::read(Kind::Test, output);
            failed.iter().for_each(|name| found.add("", 0, "", "", name));
            unloaded.iter().for_each(|name| found.add("", 0, "", DID_NOT_RUN, name));
        }
    }
    let most =
        if matches!(check.tool.reader, Reader::Tests) { Report::MAX_NAMES } else { MOST_PROBLEMS };
    let is_partial = found.problems.len() >= most || output.contains(process::CUT);
    Ok((found.problems, is_partial))
}

struct Found<'a> {
    dir: &'a Path,
    trigger: &'a Path,
    /// A compiler's notes explain another problem, but some linters' are findings.
    keeps_notes: bool,
    problems: Vec<Problem>,
    /// The last name that was looked up, since a file's problems come together.
    last: (String, Option<Rc<Path>>),
}

impl Found<'_> {
    fn new() -> Self {
        Self {
            dir: Path::new(""),
            trigger: Path::new(""),
            keeps_notes: false,
            problems: Vec::new(),
            last: Default::default(),
        }
    }

    fn add(&mut self, name: &str, line: u64, level: &str, code: &str, message: &str) {
        if self.last.0 != name {
            // Some tools write paths from the workspace, or from their configuration, above.
            let path = self.dir.ancestors().map(|dir| dir.join(name)).find(|it| it.is_file());
            let path =
                path.map_or_else(|| dirs::normalize(&self.dir.join(name)), |it| dirs::resolve(&it));
            self.last = (name.into(), (!name.is_empty()).then(|| path.into()));
        }
        let room = if self.last.1.as_deref() == Some(self.trigger) { 2 } else { 1 } * MOST_PROBLEMS;
        let level = level.to_ascii_lowercase();
        let is_note = matches!(&*level, "note" | "notice" | "info" | "information");
        // golangci-lint gives a place even to the line with which Go names a package.
        let is_heading = message.starts_with(": # ");
        if self.problems.len() < room && (self.keeps_notes || !is_note) && !is_heading {
            let message = &message[..message.floor_char_boundary(LONGEST_MESSAGE)];
            self.problems.push(Problem {
                file: self.last.1.clone(),
                line: line as u32,
                code: code.into(),
                message: message.split_whitespace().collect::<Vec<_>>().join(" "),
                is_warning: is_note || level.starts_with('w'),
            });
        }
    }

    fn matches(&mut self, pattern: &Regex, output: &str) {
        let mut all = pattern.captures_iter(output.as_bytes());
        let first = all.by_ref().take(MOST_PROBLEMS).map(|groups| (output, groups));
        let read = self.add_matches(first);
        if all.next().is_some() {
            let name = files::name(self.trigger);
            let lines = output[output.floor_char_boundary(read)..]
                .lines()
                .filter(|line| line.contains(name));
            self.add_matches(
                lines
                    .filter_map(|line| Some((line, pattern.captures(line.as_bytes())?)))
                    .take(MOST_PROBLEMS),
            );
        }
    }

    /// Returns where the last one ends.
    fn add_matches<'t>(&mut self, matches: impl Iterator<Item = (&'t str, Captures<'t>)>) -> usize {
        let mut end = 0;
        for (text, groups) in matches {
            end = groups.get_match().end();
            let group =
                |name| groups.name(name).and_then(|it| text.get(it.range())).unwrap_or_default();
            let code = if group("code").is_empty() { group("rule") } else { group("code") };
            self.add(
                group("file"),
                group("line").parse().unwrap_or(0),
                group("level"),
                code,
                group("message"),
            );
        }
        end
    }

    fn cargo(&mut self, output: &str) {
        let mut seen = HashSet::new();
        for line in
            output.lines().filter(|line| line.starts_with(r#"{"reason":"compiler-message""#))
        {
            let record: Value = serde_json::from_str(line).unwrap_or_default();
            let message = &record["message"];
            let Some(mut span) = items(&message["spans"]).find(|it| it["is_primary"] == true)
            else {
                // The linker's errors have no place, and say what is wrong in a note.
                let notes =
                    items(&message["children"]).flat_map(|it| string(&it["message"]).lines());
                let undefined = notes.filter(|it| it.to_lowercase().contains("undefined")).take(3);
                let words =
                    Vec::from_iter([string(&message["message"])].into_iter().chain(undefined))
                        .join(" ");
                // Up to 1.82, Cargo passes on the count of the other errors as one more.
                let is_error = message["level"] == "error" && !words.starts_with("aborting due to");
                if is_error && seen.insert((PathBuf::new(), None, words.clone())) {
                    self.add("", 0, "error", "", &words);
                }
                continue;
            };
            let label = string(&span["label"]);
            while span["expansion"]["span"].is_object() {
                span = &span["expansion"]["span"];
            }
            // Names start from the workspace, and one such as `src/lib.rs` can fit several packages.
            let package = Path::new(string(&record["manifest_path"])).parent().unwrap_or(self.dir);
            let paths = || package.ancestors().map(|dir| dir.join(string(&span["file_name"])));
            let file = paths().filter(|it| it.starts_with(package) && it.is_file()).last();
            let file: PathBuf =
                file.or_else(|| paths().find(|it| it.is_file())).unwrap_or_default();
            let words = [string(&message["message"]), label].join(": ");
            // Each target that holds the file reports it again.
            if seen.insert((file.clone(), span["byte_start"].as_u64(), words.clone())) {
                let (level, code) = (string(&message["level"]), string(&message["code"]["code"]));
                let line = span["line_start"].as_u64().unwrap_or(0);
                self.add(&file.to_string_lossy(), line, level, code, words.trim_end_matches(": "));
            }
        }
    }

    fn eslint(&mut self, output: &str) {
        let results =
            output.lines().filter(|line| line.starts_with("[{")).map(serde_json::from_str::<Value>);
        for result in results.flatten().flat_map(|list| list.as_array().cloned()).flatten() {
            // One with no line says that the file is ignored.
            for message in items(&result["messages"]).filter(|it| it["line"].is_u64()) {
                let level = if message["severity"] == 1 { "warning" } else { "error" };
                let line = message["line"].as_u64().unwrap_or(0);
                self.add(
                    string(&result["filePath"]),
                    line,
                    level,
                    string(&message["ruleId"]),
                    string(&message["message"]),
                );
            }
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use tenter::dirs::Dirs;

    use super::*;

    fn located(output: &str) -> Vec<String> {
        let mut found = Found { dir: Path::new("/p"), ..Found::new() };
        found.matches(&compile(LOCATED).unwrap(), output);
        found.problems.iter().map(|it| it.show(&Dirs::new(Some(Path::new("/p"))))).collect()
    }

    #[test]
    fn the_usual_forms_are_read_and_chatter_is_not() {
        let output = "# x/p\nmy app/(shop)/é.ts(1,4): error TS2322: No.\n  Because.\nvet: p/a.go:2:23: bad\n\
            a.py:3: note: see\na.py:1:8: F401 [*] `os` unused\nFound 4 errors.\nat 10:11:12: started";
        assert_eq!(
            located(output),
            [
                "my app/(shop)/é.ts:1: No. Because. [TS2322]",
                "p/a.go:2: bad",
                "a.py:1: `os` unused [F401]"
            ]
        );
    }

    #[test]
    fn an_older_cargos_count_of_errors_is_no_error() {
        let count = |message: &str| {
            let mut found = Found::new();
            found.cargo(&format!(
                r#"{{"reason":"compiler-message","message":{{"level":"error","message":"{message}"}}}}"#
            ));
            found.problems.len()
        };
        assert_eq!(count("aborting due to 2 previous errors"), 0);
        assert_eq!(count("linking with `cc` failed"), 1);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]
        #[test]
        fn any_name_and_message_survive(name in "[a-zé][a-zé()\\[\\] /-]{0,20}[a-z]", line in 1..9999u32, words in "[a-z:'(]{1,9}") {
            prop_assume!(!name.contains("//"));
            let read = located(&format!("{name}.ts({line},1): error TS1: {words}"));
            prop_assert_eq!(read, [format!("{name}.ts:{line}: {words} [TS1]")]);
        }
    }
}
