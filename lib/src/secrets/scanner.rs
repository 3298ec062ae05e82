//! The detector with the user's own rules and exceptions.

use std::collections::HashSet;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Context as _, Result, ensure};
use regex::bytes::{Regex, RegexBuilder};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, bytes};
use crate::config::Config;
use crate::{files, settings, text};

settings! {
    pub struct Settings in "secret-scanner" {
        /// What happens to a secret in a tool's output: `"redact"` replaces it, `"flag"` only reports it.
        #[project(Tightens(|_, wanted, _| wanted == "redact"))]
        output: Output = Output::Redact,
        /// Globs of files that are not scanned, from the project's root.
        #[project(IfTrusted)]
        exclude: Vec<String> = Vec::new(),
        /// Fingerprints of values that are no secret, as `tenter scan` prints them.
        #[project(IfTrusted)]
        allow: Vec<String> = Vec::new(),
        /// Formats of your own, each with an `id`, a `prefix` and a `pattern` for what follows it.
        #[project(Adds)]
        rule: Vec<Rule> = Vec::new(),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Output {
    Redact,
    Flag,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// The kind that findings are reported as.
    pub id: String,
    /// The literal text that each one begins with. Without it, the pattern is tried on every text.
    #[serde(default)]
    pub prefix: String,
    /// A regular expression for the rest.
    pub pattern: Pattern,
}

/// Its syntax is checked as the settings are read, so that a mistake is reported with its line.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Pattern(String);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let mut parser = regex_syntax::ParserBuilder::new().unicode(false).utf8(false).build();
        let fault = parser.parse(&pattern).err().map(|error| error.to_string());
        match fault.as_deref().and_then(|fault| fault.rsplit("error: ").next()) {
            Some(fault) => Err(format!("`pattern` is no regular expression: {fault}")),
            None => Ok(Self(pattern)),
        }
    }
}

const MARKS: &[&str] = &["tenter:allow", "gitleaks:allow", "pragma: allowlist secret"];

pub fn has_mark(line: &[u8]) -> bool {
    MARKS.iter().any(|mark| bytes::contains(line, mark))
}

/// A finding as it is reported.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leak {
    pub finding: Finding,
    /// From 1.
    pub line: usize,
    /// The same for a value wherever it is found, and what `allow` lists.
    pub fingerprint: String,
    /// Its first line is marked `tenter:allow` or the like. Scans and commits pass it.
    pub is_marked: bool,
}

pub struct Scanner {
    pub settings: Settings,
    compiled: Vec<OnceLock<Result<Regex>>>,
}

impl Scanner {
    pub fn new(config: &Config) -> Self {
        let settings: Settings = config.settings();
        Self { compiled: settings.rule.iter().map(|_| OnceLock::new()).collect(), settings }
    }

    /// Whether the settings exclude a file, given by its path from the project's root.
    pub fn excludes(&self, path: &Path) -> bool {
        files::matches(&self.settings.exclude, path)
    }

    /// The same for an absolute path.
    pub fn excludes_from(&self, root: &Path, path: &Path) -> bool {
        files::matches_from(root, &self.settings.exclude, path)
    }

    /// What [`find`](super::find) and the user's rules find, less the allowed values.
    pub fn find(&self, text: impl AsRef<[u8]>) -> Vec<Finding> {
        let text = text.as_ref();
        let mut found = Vec::new();
        for (rule, compiled) in self.settings.rule.iter().zip(&self.compiled) {
            if memchr::memmem::find(text, rule.prefix.as_bytes()).is_some()
                && let Ok(regex) = compiled.get_or_init(|| rule.compile())
            {
                let matches = regex.find_iter(text).filter(|it| !it.is_empty());
                let matches = matches.filter(|it| bytes::ends_at_boundary(&text[..it.start()]));
                found.extend(matches.map(|it| Finding::new(rule.kind(), it.range())));
            }
        }
        found.extend(super::find(text));
        let mut found = super::merge(found);
        found.retain(|finding| !self.allows(&text[finding.span.clone()]));
        found
    }

    /// The same in pasted text, where a token may be wrapped across lines.
    pub fn find_wrapped(&self, text: &str) -> Vec<Finding> {
        super::wrapped::find(text.as_bytes(), |text| self.find(text))
    }

    pub fn allows(&self, value: &[u8]) -> bool {
        !self.settings.allow.is_empty() && self.settings.allow.contains(&fingerprint(value))
    }

    /// The same findings, ready to report.
    pub fn scan(&self, text: impl AsRef<[u8]>) -> Vec<Leak> {
        let text = text.as_ref();
        let (mut line, mut line_end, mut is_marked) = (0, 0, false);
        let leaks = self.find(text).into_iter().map(|finding| {
            let at = finding.span.start;
            if at >= line_end {
                line += 1 + memchr::memchr_iter(b'\n', &text[line_end..at]).count();
                let start = memchr::memrchr(b'\n', &text[..at]).map_or(0, |it| it + 1);
                line_end = memchr::memchr(b'\n', &text[at..]).map_or(text.len(), |it| at + it + 1);
                is_marked = has_mark(&text[start..line_end]);
            }
            Leak { fingerprint: fingerprint(&text[finding.span.clone()]), finding, line, is_marked }
        });
        leaks.collect()
    }

    /// The secrets of a file's new text whose values its old text did not have.
    pub fn added(&self, old: impl AsRef<[u8]>, new: impl AsRef<[u8]>) -> Vec<Leak> {
        let (old, new) = (old.as_ref(), new.as_ref());
        let mut leaks = self.scan(new);
        if !leaks.is_empty() {
            let had: HashSet<_> = self.scan(old).into_iter().map(|it| it.fingerprint).collect();
            leaks.retain(|leak| !had.contains(&leak.fingerprint));
        }
        // A value may have been there under a name that did not give it away. Each search reads
        // the whole file, so only a few are made.
        if leaks.len() <= 64 {
            leaks.retain(|it| memchr::memmem::find(old, &new[it.finding.span.clone()]).is_none());
        }
        leaks
    }

    /// Whether every rule that the user wrote is at work.
    pub fn has_every_rule(&self, config: &Config) -> bool {
        let written = config.assignments().map(|(_, it)| it);
        let written = written.filter(|it| it.table == "secret-scanner" && it.key == "rule");
        let count: usize = written.map(|it| it.value.as_array().map_or(1, Vec::len)).sum();
        count == self.settings.rule.len() && self.faults().is_empty()
    }

    /// What is wrong with the user's rules.
    pub fn faults(&self) -> Vec<String> {
        let faults = self.settings.rule.iter().filter_map(|rule| rule.compile().err());
        faults.map(|fault| format!("{fault:#}")).collect()
    }
}

impl Rule {
    fn compile(&self) -> Result<Regex> {
        let pattern = format!("{}(?:{})", regex::escape(&self.prefix), self.pattern.0);
        let regex = RegexBuilder::new(&pattern).unicode(false).build();
        let regex = regex.with_context(|| format!("the rule `{}` cannot be used", self.id))?;
        ensure!(!regex.is_match(b""), "the rule `{}` matches any text", self.id);
        Ok(regex)
    }

    /// Its id in the characters that a label can hold.
    fn kind(&self) -> String {
        let id = self.id.chars().take(64).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' });
        Some(id.collect::<String>()).filter(|id| !id.is_empty()).unwrap_or("secret".into())
    }
}

/// Line endings and indentation do not change a key's fingerprint.
fn fingerprint(value: &[u8]) -> String {
    let value: Vec<_> = value.iter().copied().filter(|it| !it.is_ascii_whitespace()).collect();
    text::digest(value)[..12].into()
}
