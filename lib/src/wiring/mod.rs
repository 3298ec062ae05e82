//! Reads the hooks of a client settings file or a plugin's `hooks.json`, and finds their mistakes.
//!
//! Nothing that a file names is run. The client reports few of these mistakes, and none headless.

mod folklore;
mod handler;
mod launch;
mod matcher;
mod scope;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use jsonc_parser::ast::{Object, ObjectProp, Value as Node};
use jsonc_parser::common::Ranged;
pub use launch::{Launch, script_text, shebang};
pub use matcher::mistake as matcher_mistake;
pub use scope::Scope;
use serde_json::Value;

use crate::dirs::Dirs;
use crate::protocol::EventKind;
use crate::text;

/// Something wrong, and what mends it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mistake {
    /// Something does not work. Any other mistake may be meant, or harmless.
    pub is_fault: bool,
    pub what: String,
    pub fix: String,
}

impl Mistake {
    pub fn fault(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { is_fault: true, what: what.into(), fix: fix.into() }
    }

    pub fn doubt(what: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { is_fault: false, ..Self::fault(what, fix) }
    }
}

/// One well-formed entry of a `hooks` list.
pub struct Entry {
    pub line: usize,
    pub event: EventKind,
    /// Empty when there is none.
    pub matcher: String,
    pub fields: Value,
    /// What it starts, if it is a command that can be read.
    pub launch: Option<Launch>,
}

pub struct Wiring {
    pub path: PathBuf,
    /// Null if the file cannot be read as a JSON object.
    pub json: Value,
    pub entries: Vec<Entry>,
    /// The client uses nothing in the file.
    pub is_dropped: bool,
    /// What is wrong with the file's shape, by line.
    flaws: Vec<(usize, Mistake)>,
}

impl Wiring {
    /// The user's, the project's and the local settings, as far as they exist. Later ones win.
    pub fn of_settings(dirs: &Dirs) -> Vec<Self> {
        Scope::present(dirs).map(|(_, path)| Self::read(&path, None, dirs)).collect()
    }

    /// `plugin` is the root of the plugin that the file belongs to.
    pub fn read(path: &Path, plugin: Option<&Path>, dirs: &Dirs) -> Self {
        const MAX_FILE: u64 = 8 << 20;
        let text = path.metadata().and_then(|meta| {
            if meta.is_file() && meta.len() <= MAX_FILE {
                fs::read_to_string(path)
            } else {
                Err(std::io::Error::other("it is not a plain file of at most 8 MB"))
            }
        });
        Self::of_text(path, text.as_deref(), plugin, dirs)
    }

    /// The file as it would be with this text.
    pub fn parse(path: &Path, text: &str, plugin: Option<&Path>, dirs: &Dirs) -> Self {
        Self::of_text(path, Ok(text), plugin, dirs)
    }

    fn of_text(
        path: &Path,
        text: Result<&str, &std::io::Error>,
        plugin: Option<&Path>,
        dirs: &Dirs,
    ) -> Self {
        let (json, entries, flaws) = (Value::Null, Vec::new(), Vec::new());
        let wiring = Self { path: path.into(), json, entries, is_dropped: false, flaws };
        let source = text.unwrap_or_default().trim_start_matches('\u{feff}');
        let breaks = memchr::memchr_iter(b'\n', source.as_bytes()).collect();
        let mut reader = Reader { wiring, source, breaks, plugin, dirs };
        match &text {
            Ok(_) => reader.file(),
            Err(error) => {
                reader.unusable(1, &format!("cannot be read ({error})"), "Save it as UTF-8.")
            }
        }
        reader.wiring
    }

    /// Everything that is wrong with the file and with what it starts, by line.
    pub fn mistakes(&self, dirs: &Dirs) -> Vec<(usize, Mistake)> {
        let of_entries = self.entries.iter().flat_map(|entry| {
            let cannot_start = entry.launch.as_ref().and_then(|launch| launch.mistake(dirs));
            let found = cannot_start.into_iter().chain(folklore::mistakes(entry, dirs));
            found.map(|mistake| (entry.line, mistake))
        });
        let mut mistakes: Vec<_> = self.flaws.iter().cloned().chain(of_entries).collect();
        mistakes.sort_by_key(|(line, _)| *line);
        mistakes
    }
}

struct Reader<'a> {
    wiring: Wiring,
    source: &'a str,
    breaks: Vec<usize>,
    plugin: Option<&'a Path>,
    dirs: &'a Dirs,
}

impl Reader<'_> {
    fn file(&mut self) {
        if self.source.trim_ascii().is_empty() {
            return;
        }
        match serde_json::from_str(self.source) {
            Ok(json @ Value::Object(_)) => self.wiring.json = json,
            Ok(_) => return self.unusable(1, "is not a JSON object", "Put its content in { }."),
            Err(error) => {
                let fix = "Mend it there. JSON has no comments and no comma after the last item.";
                return self.unusable(error.line(), &format!("is not valid JSON ({error})"), fix);
            }
        }
        // Read a second time for what a JSON value forgets: positions and repeated keys.
        let tree =
            jsonc_parser::parse_to_ast(self.source, &Default::default(), &Default::default());
        let Some(Node::Object(root)) = tree.ok().and_then(|tree| tree.value) else { return };
        for property in self.properties(&root) {
            match (property.name.as_str(), &property.value) {
                ("hooks", Node::Object(events)) => {
                    self.properties(events).into_iter().for_each(|event| self.event(event));
                }
                ("hooks", _) => self.report(
                    property,
                    Mistake::fault(
                        "`hooks` is not an object, so none of its hooks runs.",
                        r#"Write "hooks": {"PreToolUse": [...]}."#,
                    ),
                ),
                (name, _)
                    if text::is_slip(name, "hooks")
                        || property.value.as_array().and(event_like(name)).is_some() =>
                {
                    self.report(
                        property,
                        Mistake::fault(
                            format!("The client looks for no hooks under `{name}`."),
                            r#"Put each event inside "hooks": {...}."#,
                        ),
                    );
                }
                ("env", Node::Object(env)) if env.get("CLAUDE_VERBOSE").is_some() => {
                    self.report(
                        property,
                        Mistake::doubt(
                            "The client does not read CLAUDE_VERBOSE.",
                            "To see what hooks do, start it with `--debug-file FILE`.",
                        ),
                    );
                }
                _ => {}
            }
        }
    }

    fn event(&mut self, property: &ObjectProp) {
        let name = property.name.as_str();
        let Some(event) = EventKind::from_name(name) else {
            return self.report(property, match event_like(name) {
                Some(meant) => Mistake::fault(
                    format!("There is no event `{name}`, so its hooks never run."),
                    format!("Write `{meant}`."),
                ),
                None => Mistake::doubt(
                    format!("`{name}` is no event that tenter knows; unless your client is newer, its hooks never run."),
                    format!("Check the name.{}", text::suggestion(name, event_names())),
                ),
            });
        };
        let shape = format!(
            r#"Write "{name}": [{{"matcher": "...", "hooks": [{{"type": "command", "command": "..."}}]}}]."#
        );
        let Node::Array(groups) = &property.value else {
            return self.invalid(
                event,
                property,
                Mistake::fault(format!("`{name}` is not a list."), shape),
            );
        };
        for node in &groups.elements {
            let group = node.as_object();
            let Some((group, handlers)) = group.zip(group.and_then(|it| it.get_array("hooks")))
            else {
                let what = format!("An entry of `{name}` has no `hooks` list.");
                self.invalid(event, node, Mistake::fault(what, &*shape));
                continue;
            };
            let matcher = self.matcher(event, group);
            handlers.elements.iter().for_each(|handler| self.handler(event, &matcher, handler));
        }
    }

    fn matcher(&mut self, event: EventKind, group: &Object) -> String {
        let mut matcher = String::new();
        for property in self.properties(group) {
            match (property.name.as_str(), &property.value) {
                ("matcher", Node::StringLit(text)) => {
                    matcher = text.value.to_string();
                    if let Some(mistake) = matcher::mistake(event, &matcher) {
                        self.report(property, mistake);
                    }
                }
                ("matcher", _) => self.invalid(
                    event,
                    property,
                    Mistake::fault(
                        "`matcher` is not a string.",
                        r#"Write names in one string, as in "Edit|Write"."#,
                    ),
                ),
                (key, _) if text::is_slip(key, "matcher") => self.report(
                    property,
                    Mistake::fault(
                        format!("`{key}` is ignored, so these hooks run on everything."),
                        "Write `matcher`.",
                    ),
                ),
                _ => {}
            }
        }
        matcher
    }

    fn handler(&mut self, event: EventKind, matcher: &str, node: &Node) {
        let fields = serde_json::from_str(node.text(self.source)).unwrap_or_default();
        if let Some(mistake) = handler::invalidity(&fields) {
            return self.invalid(event, node, mistake);
        }
        handler::oddities(event, &fields)
            .into_iter()
            .for_each(|mistake| self.report(node, mistake));
        let launch = Launch::of(&fields, self.plugin, self.dirs);
        let line = self.line(node);
        self.wiring.entries.push(Entry { line, event, matcher: matcher.into(), fields, launch });
    }

    /// Those that count: of a repeated key, the last.
    fn properties<'o, 'a>(&mut self, object: &'o Object<'a>) -> Vec<&'o ObjectProp<'a>> {
        let mut seen = HashSet::new();
        let (mut kept, lost): (Vec<_>, Vec<_>) =
            object.properties.iter().rev().partition(|it| seen.insert(it.name.as_str()));
        for property in lost {
            let name = property.name.as_str();
            let what =
                format!("`{name}` appears again further down, and only the last one counts.");
            let is_fault = name == "hooks" || EventKind::from_name(name).is_some();
            self.report(property, Mistake { is_fault, what, fix: "Merge the two.".into() });
        }
        kept.reverse();
        kept
    }

    /// The client refuses to go on without a broken guard, and passes over any other broken hook.
    fn invalid(&mut self, event: EventKind, at: &impl Ranged, mut mistake: Mistake) {
        let is_guard = matches!(event, EventKind::PreToolUse | EventKind::PermissionRequest);
        self.wiring.is_dropped |= is_guard;
        mistake.what += if is_guard {
            " That makes the client drop this whole file, with its other hooks and its permission rules."
        } else {
            " The client skips it."
        };
        self.report(at, mistake);
    }

    fn unusable(&mut self, line: usize, state: &str, fix: &str) {
        self.wiring.is_dropped = true;
        let what = format!("The file {state}, so none of its hooks and settings applies.");
        self.wiring.flaws.push((line, Mistake::fault(what, fix)));
    }

    fn report(&mut self, at: &impl Ranged, mistake: Mistake) {
        self.wiring.flaws.push((self.line(at), mistake));
    }

    fn line(&self, node: &impl Ranged) -> usize {
        self.breaks.partition_point(|at| *at < node.start()) + 1
    }
}

fn event_names() -> impl Iterator<Item = &'static str> {
    EventKind::ALL.iter().map(|kind| kind.name())
}

/// The event that a name spells, or nearly spells.
fn event_like(name: &str) -> Option<&'static str> {
    let name = name.replace(['_', '-', ' '], "");
    let exact = event_names().find(|known| known.eq_ignore_ascii_case(&name));
    exact.or_else(|| event_names().find(|known| text::is_slip(&name, known)))
}
