//! One configuration file, read into assignments that remember their lines.

use std::fmt;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IntoDeserializer;
use serde_json::Value;
use toml::de::{DeTable, DeValue};

const MAX_FILE: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    User,
    Project,
    /// The on/off switches in the front matter of `tenter.local.md`.
    Local,
}

pub struct Layer {
    pub origin: Origin,
    pub path: PathBuf,
    pub text: String,
    pub assignments: Vec<Assignment>,
}

pub struct Assignment {
    pub table: String,
    pub key: String,
    pub value: Value,
    pub line: usize,
    /// Where each entry of a list begins.
    pub entry_lines: Vec<usize>,
}

/// Something in a file that was ignored, and why.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub path: PathBuf,
    pub line: usize,
    pub message: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}: {}", self.path.display(), self.line, self.message)
    }
}

impl Layer {
    /// `None` when there is no such file, or it cannot be read.
    pub(super) fn read(origin: Origin, path: PathBuf, problems: &mut Vec<Problem>) -> Option<Self> {
        let mut report =
            |line, message| problems.push(Problem { path: path.clone(), line, message });
        let text = match read_text(&path) {
            Ok(text) => text,
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return None;
            }
            Err(error) => {
                report(1, format!("the file is ignored: {error}."));
                return None;
            }
        };
        let parse = if origin == Origin::Local { super::switches::parse } else { parse_toml };
        let assignments = parse(&text, &mut report);
        Some(Self { origin, path, text, assignments })
    }
}

/// A project can put anything at this path, such as a link to a device that never ends.
fn read_text(path: &Path) -> std::io::Result<String> {
    let meta = path.metadata()?;
    if !meta.is_file() || meta.len() > MAX_FILE {
        return Err(std::io::Error::other("it is not a plain file of at most 1 MB"));
    }
    std::fs::read_to_string(path)
}

fn parse_toml(text: &str, report: &mut dyn FnMut(usize, String)) -> Vec<Assignment> {
    let breaks: Vec<usize> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line_at = |offset: usize| breaks.partition_point(|at| *at < offset) + 1;
    let mut assignments = Vec::new();
    let tables = DeTable::parse(text).map(toml::Spanned::into_inner).unwrap_or_else(|error| {
        report(
            error.span().map_or(1, |span| line_at(span.start)),
            format!("the file is ignored: {}.", error.message()),
        );
        DeTable::default()
    });
    for (name, table) in tables {
        let DeValue::Table(table) = table.into_inner() else {
            report(
                line_at(name.span().start),
                format!(
                    "`{name}` is ignored: it belongs under a hook's heading, such as [firewall]."
                ),
            );
            continue;
        };
        for (key, value) in table {
            let line = line_at(key.span().start);
            let entries = value.get_ref().as_array().into_iter().flatten();
            let entry_lines = entries.map(|entry| line_at(entry.span().start)).collect();
            match Value::deserialize(value.into_deserializer()) {
                Ok(value) => assignments.push(Assignment {
                    table: name.to_string(),
                    key: key.to_string(),
                    value,
                    line,
                    entry_lines,
                }),
                Err(error) => report(line, format!("`{key}` is ignored: {}.", error.message())),
            }
        }
    }
    assignments
}
