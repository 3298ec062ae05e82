//! The block at the top of a handoff, which says whose it is.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::context::Context;
use crate::dirs;
use crate::git::Repo;

const VERSION_KEY: &str = "tenter-handoff";
const VERSION: u64 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Rewritten after every turn.
    Live,
    /// One snapshot for each compaction.
    Compact,
    /// Written on purpose, and delivered once.
    Reboot,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Compact => "compact",
            Self::Reboot => "reboot",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Identity {
    pub kind: Kind,
    /// The checkout's root or, outside git, the working directory.
    pub path: PathBuf,
    pub branch: Option<String>,
    pub head: Option<String>,
    pub session: Option<String>,
    pub name: Option<String>,
    pub written: Timestamp,
}

/// Whether a handoff was left for a session.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    Owned,
    Doubtful,
    Foreign,
}

impl Identity {
    /// That of a handoff which this session would write now.
    pub fn here(ctx: &Context, kind: Kind) -> Self {
        let repo = ctx.repo();
        let branch = repo.and_then(Repo::branch);
        let head =
            |repo: &Repo| branch.as_ref().map_or_else(|| repo.commit("HEAD"), |it| repo.tip(it));
        Self {
            kind,
            path: repo.map_or_else(|| dirs::resolve(ctx.cwd()), |repo| repo.root.clone()),
            head: repo.and_then(head),
            branch,
            session: ctx.event.session_id().map(Into::into),
            name: ctx.session().name(),
            written: Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default(),
        }
    }

    /// Reads the block that opens a text. `changed` stands in for a time that is missing.
    pub(super) fn parse(text: &str, changed: Timestamp) -> Option<Self> {
        let block = Block::find(text)?;
        block.value(VERSION_KEY)?.as_u64().filter(|version| *version <= VERSION)?;
        let text_of = |key| match block.value(key)? {
            Value::Null => None,
            Value::String(text) => Some(text).filter(|text| !text.is_empty()),
            // A branch or a commit can look like a number.
            _ => block.raw(key).map(Into::into),
        };
        Some(Self {
            kind: block
                .value("kind")
                .and_then(|it| Kind::deserialize(it).ok())
                .unwrap_or(Kind::Reboot),
            path: text_of("path").unwrap_or_default().into(),
            branch: text_of("branch"),
            head: text_of("head"),
            session: text_of("session"),
            name: text_of("name"),
            written: text_of("written").and_then(|time| time.parse().ok()).unwrap_or(changed),
        })
    }

    /// Gives a text this block, or the keys that its own block lacks. Nothing else in it changes.
    pub fn stamp(&self, text: &str) -> String {
        let block = Block::find(text);
        let end = if text.lines().next().is_some_and(|it| text[it.len()..].starts_with('\r')) {
            "\r\n"
        } else {
            "\n"
        };
        let entries: [(_, Value); 8] = [
            (VERSION_KEY, VERSION.into()),
            ("kind", self.kind.name().into()),
            ("path", self.path.to_string_lossy().into()),
            ("branch", self.branch.clone().into()),
            ("head", self.head.clone().into()),
            ("session", self.session.clone().into()),
            ("name", self.name.clone().into()),
            ("written", self.written.to_string().into()),
        ];
        let missing =
            entries.iter().filter(|(key, _)| block.as_ref().is_none_or(|it| it.raw(key).is_none()));
        let lines: String = missing.map(|(key, value)| format!("{key}: {value}{end}")).collect();
        let (at, added) = match block {
            Some(block) => (block.end, lines),
            None => (text.len() - without_bom(text).len(), format!("---{end}{lines}---{end}")),
        };
        [&text[..at], &added, &text[at..]].concat()
    }

    /// What the two blocks say about this session's claim to `file`.
    pub fn ownership_of(&self, file: &Self) -> Ownership {
        let is_here = self.path == file.path || self.path == dirs::resolve(&file.path);
        let is_in_git = self.branch.is_some() || self.head.is_some();
        let names_agree = self.name.as_ref().zip(file.name.as_ref()).map(|(a, b)| a == b);
        match (is_here, names_agree) {
            (true, Some(true)) if self.branch == file.branch => Ownership::Owned,
            (true, None) if self.branch == file.branch && is_in_git => Ownership::Owned,
            // A reboot handoff's name may be only its slug.
            (true, Some(false)) if file.kind != Kind::Reboot => Ownership::Foreign,
            (true, _) | (false, Some(true)) => Ownership::Doubtful,
            (false, _) => Ownership::Foreign,
        }
    }
}

/// What follows the block.
pub(super) fn body(text: &str) -> &str {
    Block::find(text).map_or(without_bom(text), |block| &text[block.body..])
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// Front matter, by its place in the text, so that adding to it disturbs nothing.
struct Block<'a> {
    entries: Vec<(&'a str, &'a str)>,
    /// Where its closing rule starts.
    end: usize,
    body: usize,
}

impl<'a> Block<'a> {
    fn find(text: &'a str) -> Option<Self> {
        let line_end = if text.contains('\n') { '\n' } else { '\r' };
        let mut lines = without_bom(text).trim_start().split_inclusive(line_end);
        let opening = lines.next().filter(|line| line.trim_end() == "---")?;
        let mut end = text.len() - without_bom(text).trim_start().len() + opening.len();
        let mut entries = Vec::new();
        for line in lines {
            if line.trim_end() == "---" {
                return (!entries.is_empty()).then(|| Self {
                    entries,
                    end,
                    body: end + line.len(),
                });
            }
            let known = entries.len();
            entries.extend(line.split('\r').filter_map(entry));
            // Prose between two rules is not front matter.
            if entries.len() == known && !line.starts_with([' ', '\t', '-', '#', '\r', '\n']) {
                return None;
            }
            end += line.len();
        }
        None
    }

    fn raw(&self, key: &str) -> Option<&'a str> {
        self.entries
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))
            .map(|(_, value)| *value)
    }

    /// A person may leave the quotes off, or use single ones.
    fn value(&self, key: &str) -> Option<Value> {
        let raw = self.raw(key)?;
        Some(serde_json::from_str(raw).unwrap_or_else(|_| raw.trim_matches('\'').into()))
    }
}

fn entry(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_');
    (!key.is_empty() && key.trim_end().chars().all(is_name)).then(|| (key.trim_end(), value.trim()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn identity(path: &str, branch: Option<&str>, name: Option<&str>) -> Identity {
        Identity {
            kind: Kind::Live,
            path: path.into(),
            branch: branch.map(Into::into),
            head: None,
            session: Some("s".into()),
            name: name.map(Into::into),
            written: Timestamp::UNIX_EPOCH,
        }
    }

    #[test]
    fn ownership_needs_the_place_and_names_that_do_not_clash() {
        use Ownership::*;
        let main = Some("main");
        for (me, file, expected) in [
            (("/a", main, None), ("/a", main, Some("x")), Owned),
            (("/a", main, Some("x")), ("/a", main, Some("x")), Owned),
            (("/a", main, Some("y")), ("/a", main, Some("x")), Foreign),
            (("/a", main, None), ("/a", Some("topic"), None), Doubtful),
            (("/a", main, None), ("/b", main, None), Foreign),
            (("/a", main, Some("x")), ("/b", main, Some("x")), Doubtful),
            (("/a", None, None), ("/a", None, None), Doubtful),
            (("/a", None, Some("x")), ("/a", None, Some("x")), Owned),
        ] {
            let [me, file] = [me, file].map(|(path, branch, name)| identity(path, branch, name));
            assert_eq!(me.ownership_of(&file), expected, "{me:?} {file:?}");
        }
    }

    #[test]
    fn a_block_written_by_hand_is_read_and_completed() {
        let text = "\u{feff}---\r\nBranch: 1234\r\nname: 'a: b'\r\ntags:\r\n- x\r\n---\r\nBody\r\n";
        let stamped = identity("/a", Some("main"), None).stamp(text);
        let read = Identity::parse(&stamped, Timestamp::MAX).unwrap();
        assert_eq!(read, identity("/a", Some("1234"), Some("a: b")));
        assert_eq!(body(&stamped), "Body\r\n");
        assert_eq!(stamped.matches('\n').count(), stamped.matches("\r\n").count());
        assert_eq!(
            Identity::parse(&stamped.replace("handoff: 1", "handoff: 2"), read.written),
            None
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn stamping_keeps_the_body_and_does_nothing_the_second_time(
            text in "\u{feff}?((---|a: b|Some prose|# é| |)\r?\n){0,6}(---)?",
            name in "[ -~\n]{1,12}",
        ) {
            let me = identity("/a", Some("main"), Some(&name));
            let stamped = me.stamp(&text);
            prop_assert_eq!(body(&stamped), body(&text));
            prop_assert_eq!(&me.stamp(&stamped), &stamped);
            prop_assert_eq!(Identity::parse(&stamped, Timestamp::MAX), Some(me));
        }
    }
}
