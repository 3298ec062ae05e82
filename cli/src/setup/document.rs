//! Edits the text of a settings file.
//!
//! An addition only inserts bytes, and a removal takes out exactly those, so whatever is added and
//! later removed leaves the file as it was. Places are named by JSON pointers.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use serde_json::Value;

const BOM: &str = "\u{feff}";

/// By pointer, the few spellings that an edit has to overwrite, such as the inside of an empty
/// list. The root's entry is the whole file.
pub type Originals = BTreeMap<String, String>;

pub struct Document {
    pub text: String,
    pub json: Value,
    pub originals: Originals,
}

/// Where a value and each of its members lie in the text. An object's member starts at its key.
struct Span {
    whole: Range<usize>,
    members: Vec<(String, Range<usize>)>,
}

impl Document {
    pub fn empty() -> Self {
        let json = Value::Object(Default::default());
        Self { text: String::new(), json, originals: Originals::new() }
    }

    /// Adds a last member to an object, or to a list if there is no key. `value` is JSON laid out
    /// with `\n` and `\t`, for which the file's own line ending and indentation are used.
    pub fn append(&mut self, pointer: &str, key: Option<&str>, value: &str) -> Result<()> {
        if self.json.as_object().is_some_and(|root| root.is_empty()) {
            self.originals.insert(String::new(), self.text.clone());
            if self.is_blank() {
                self.text += "{}";
                self.text += self.newline();
            }
        }
        let mut member = value.to_owned();
        if let Some(key) = key {
            // What was once at this place is not what is there now.
            let created = format!("{pointer}/{key}/");
            self.originals.retain(|at, _| !format!("{at}/").starts_with(&created));
            member = format!("{}: {value}", Value::from(key));
        }
        let Span { whole, members } = self.span(pointer)?;
        if let Some((_, last)) = members.last() {
            let gap = self.gap_before(last.start);
            let member = self.lay_out(&member, gap.rsplit_once('\n').map(|(_, indent)| indent))?;
            return self.splice(last.end..last.end, &format!(",{gap}{member}"));
        }
        if !pointer.is_empty() {
            self.originals.insert(pointer.into(), self.text[whole.clone()].into());
        }
        let own_line = self.gap_before_line_of(whole.start);
        let is_one_line = !pointer.is_empty() && !self.text.trim_end().contains('\n');
        let inside = format!("\n\t{}\n", member.replace('\n', "\n\t"));
        let inside = self.lay_out(&inside, (!is_one_line).then_some(own_line))?;
        self.splice(whole.start + 1..whole.end - 1, &inside)
    }

    /// Removes a value, and each container that was only there to hold it.
    pub fn remove(&mut self, pointer: &str) -> Result<()> {
        let (parent, name) = pointer.rsplit_once('/').context("the root cannot be removed")?;
        let Span { whole, members } = self.span(parent)?;
        let at = members.iter().rposition(|(it, _)| it == name).context("no such member")?;
        let this = &members[at].1;
        if let Some((_, previous)) = members[..at].last() {
            return self.splice(previous.end..this.end, "");
        }
        if let Some((_, next)) = members.get(at + 1) {
            return self.splice(this.start..next.start, "");
        }
        match (self.originals.get(parent).cloned(), parent) {
            (Some(file), "") => self.splice(0..self.text.len(), &file),
            (Some(original), _) => self.splice(whole, &original),
            (None, "") => self.splice(whole, "{}"),
            (None, _) => self.remove(parent),
        }
    }

    /// Replaces a string. One that is put back gets its old spelling back too.
    pub fn set(&mut self, pointer: &str, value: &str) -> Result<()> {
        let Span { whole, .. } = self.span(pointer)?;
        let means_value =
            |raw: &&String| serde_json::from_str(raw).is_ok_and(|it: Value| it == value);
        let spelling = self.originals.get(pointer).filter(means_value).cloned();
        if spelling.is_none() {
            self.originals.insert(pointer.into(), self.text[whole.clone()].into());
        }
        self.splice(whole, &spelling.unwrap_or_else(|| Value::from(value).to_string()))
    }

    fn splice(&mut self, range: Range<usize>, text: &str) -> Result<()> {
        self.text.replace_range(range, text);
        let json = if self.is_blank() { "{}" } else { self.body() };
        self.json = serde_json::from_str(json).context("an edit would have broken the settings")?;
        Ok(())
    }

    fn span(&self, pointer: &str) -> Result<Span> {
        fn members<'a, 'b>(node: &'a Node<'b>) -> Vec<(String, usize, &'a Node<'b>)> {
            match node {
                Node::Object(object) => (object.properties.iter())
                    .map(|it| (it.name.as_str().to_owned(), it.start(), &it.value))
                    .collect(),
                Node::Array(list) => (list.elements.iter().enumerate())
                    .map(|(index, it)| (index.to_string(), it.start(), it))
                    .collect(),
                _ => Vec::new(),
            }
        }
        let parsed =
            jsonc_parser::parse_to_ast(self.body(), &Default::default(), &Default::default())?;
        let mut node = parsed.value.as_ref().context("the settings are blank")?;
        for step in pointer.split('/').skip(1) {
            // Of two members with one name, the client reads the last.
            let member = members(node).into_iter().rfind(|(name, ..)| name == step);
            node = member.with_context(|| format!("there is no {pointer}"))?.2;
        }
        let skipped = self.text.len() - self.body().len();
        let range = |start, node: &Node| skipped + start..skipped + node.end();
        let members = members(node).into_iter().map(|(name, start, it)| (name, range(start, it)));
        Ok(Span { whole: range(node.start(), node), members: members.collect() })
    }

    /// With no indentation to continue from, the text goes on one line.
    fn lay_out(&self, text: &str, indent: Option<&str>) -> Result<String> {
        let Some(indent) = indent else { return Ok(text.replace(['\n', '\t'], "")) };
        let first = self.span("")?.members.first().map(|(_, it)| self.gap_before(it.start));
        let unit = first.and_then(|gap| gap.rsplit_once('\n')).map_or("  ", |(_, unit)| unit);
        Ok(text.replace('\t', unit).replace('\n', &format!("{}{indent}", self.newline())))
    }

    fn gap_before(&self, at: usize) -> &str {
        &self.text[self.text[..at].trim_ascii_end().len()..at]
    }

    fn gap_before_line_of(&self, at: usize) -> &str {
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        &line[..line.len() - line.trim_ascii_start().len()]
    }

    fn newline(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    fn body(&self) -> &str {
        self.text.trim_start_matches(BOM)
    }

    fn is_blank(&self) -> bool {
        self.body().trim_ascii().is_empty()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use tenter::protocol::EventKind::{self, *};

    use super::*;
    use crate::setup::wiring::{Folder, Wire};
    use crate::wired::Handler;

    const EVENTS: [EventKind; 4] = [PreToolUse, Stop, StopFailure, SessionStart];

    /// Each `_` stands for any white space.
    const FILES: &[&str] = &[
        "_",
        "_{_}_",
        r#"_{_"model"_:_"é\u00e9\"}"_,_"n":_1.50e1_}_"#,
        r#"{_"hooks"_:_{_}_,_"env":{_}_}_"#,
        r#"{_"hooks":_{_"StopFailure":_[_]_,_"PreToolUse":[_{_"hooks":[_]_}_]_}_}"#,
        r#"{_"hooks":{"Stop":[_]},_"hooks":_{_"Stop":_[_{"hooks":[_{"command":"x"}_]}_]_}_}_"#,
    ];

    fn file() -> impl Strategy<Value = String> {
        let gap = prop::sample::select(&["", "", " ", "\n", "\n  ", "\r\n\t", "\n\n    "][..]);
        (any::<bool>(), prop::sample::select(FILES), prop::collection::vec(gap, 20)).prop_map(
            |(has_bom, file, gaps)| {
                let gaps = [if has_bom { BOM } else { "" }].into_iter().chain(gaps);
                gaps.zip(file.split('_')).flat_map(<[_; 2]>::from).collect()
            },
        )
    }

    fn open(text: &str) -> Document {
        let mut document = Document::empty();
        document.splice(0..0, text).unwrap();
        document
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn whatever_is_wired_and_then_unwired_in_any_order_leaves_the_same_bytes(
            text in file(),
            places in prop::collection::vec((0..EVENTS.len(), any::<bool>(), any::<u8>()), 1..8),
        ) {
            let mut document = open(&text);
            let mut wires = Vec::new();
            for (number, (event, has_matcher, turn)) in places.into_iter().enumerate() {
                let (matcher, arg) = (if has_matcher { "Bash" } else { "" }, format!("\t{number}\n"));
                let wire = Wire::command(EVENTS[event], matcher, Folder::Direct("/h"), "firewall", &[&arg]);
                document.wire(&wire).unwrap();
                wires.push((turn, wire));
            }
            prop_assert_eq!(document.json.to_string().matches("/h/firewall").count(), wires.len());
            wires.sort_by_key(|(turn, _)| *turn);
            for (_, Wire { event, matcher, fields }) in wires {
                let fields = &fields.into_iter().collect();
                document.unwire(&Handler { event: event.name(), matcher: &matcher, fields }).unwrap();
            }
            prop_assert_eq!(document.text, text);
        }
    }

    #[test]
    fn an_addition_follows_the_layout_around_it() {
        for (before, after) in [
            (r#"{"a":1}"#, r#"{"a":1,"b": [2]}"#),
            ("{\r\n\t\"a\": 1\r\n}", "{\r\n\t\"a\": 1,\r\n\t\"b\": [\r\n\t\t2\r\n\t]\r\n}"),
            ("{}", "{\n  \"b\": [\n    2\n  ]\n}"),
        ] {
            let mut document = open(before);
            document.append("", Some("b"), "[\n\t2\n]").unwrap();
            assert_eq!(document.text, after);
        }
    }
}
