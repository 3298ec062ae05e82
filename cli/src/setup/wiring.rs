//! Turns a hook's declaration into handlers, and puts handlers into settings and takes them out.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tenter::hook::{Hook, Skill, Trigger};
use tenter::protocol::EventKind;

use super::document::Document;
use crate::catalog;
use crate::wired::Handler;

/// Where handlers find their programs.
#[derive(Clone, Copy)]
pub enum Folder<'a> {
    /// Started directly, which is faster and needs no quoting.
    Direct(&'a str),
    /// Started through a shell, which expands `~`.
    Shell(&'a str),
}

/// A handler and its place in the settings.
#[derive(Debug, Clone)]
pub struct Wire {
    pub event: EventKind,
    pub matcher: String,
    /// In the order that they are written.
    pub fields: Vec<(&'static str, Value)>,
}

impl Wire {
    pub fn prompt(event: EventKind, matcher: &str, text: &str) -> Self {
        let fields = vec![("type", "prompt".into()), ("prompt", text.into())];
        Self { event, matcher: matcher.into(), fields }
    }

    pub fn command(
        event: EventKind,
        matcher: &str,
        folder: Folder,
        name: &str,
        args: &[&str],
    ) -> Self {
        let mut fields = vec![("type", "command".into())];
        match folder {
            Folder::Direct(folder) => {
                fields.extend([
                    ("command", format!("{folder}/{name}").into()),
                    ("args", args.into()),
                ]);
            }
            Folder::Shell(folder) => {
                let args: String = args.iter().flat_map(|arg| [" ", arg]).collect();
                fields.push(("command", format!("{folder}/{name}{args}").into()));
            }
        }
        Self { event, matcher: matcher.into(), fields }
    }

    pub fn of(hook: &Hook, trigger: &Trigger, folder: Folder) -> Self {
        let Trigger { event, matcher, args, .. } = *trigger;
        let wire = match catalog::prompt(hook) {
            Some(text) => Self::prompt(event, matcher, &text),
            None => Self::command(event, matcher, folder, hook.name, args),
        };
        wire.with("timeout", Some(trigger.timeout.unwrap_or(hook.timeout)))
            .with("async", trigger.is_async.then_some(true))
            .with("once", trigger.is_in_skill.then_some(true))
            .with("onFailure", hook.is_safety_guard().then_some("block"))
    }

    pub fn with(mut self, key: &'static str, value: Option<impl Into<Value>>) -> Self {
        self.fields.extend(value.map(|value| (key, value.into())));
        self
    }

    /// Whether a handler is this one, but for its timeout and any fields that its user has added.
    pub fn is_like(&self, handler: &Handler) -> bool {
        fn untimed(args: &Value) -> Option<&[Value]> {
            match args.as_array()?.as_slice() {
                [flag, _, rest @ ..] if flag == "--timeout" => Some(rest),
                args => Some(args),
            }
        }
        let is_alike = |(key, ours): &(&str, Value)| match *key {
            "timeout" => true,
            "args" => untimed(ours) == untimed(&handler.fields[key]),
            _ => *ours == handler.fields[key],
        };
        (handler.event, handler.matcher) == (self.event.name(), &self.matcher)
            && self.fields.iter().all(is_alike)
    }

    pub fn field(&self, key: &str) -> &Value {
        self.fields.iter().find(|it| it.0 == key).map_or(&Value::Null, |it| &it.1)
    }

    /// One line, so that a diff or a file of many handlers can be taken in.
    fn line(&self) -> String {
        let fields: Vec<_> =
            self.fields.iter().map(|(key, it)| format!("\"{key}\": {it}")).collect();
        format!("{{{}}}", fields.join(", "))
    }

    /// Whether a group holds only hooks from this one's folder. Other people's groups stay theirs.
    fn belongs_in(&self, group: &Value) -> bool {
        fn folder(command: &Value) -> Option<&Path> {
            let (folder, program) = command.as_str()?.rsplit_once('/')?;
            tenter_hooks::find(program.split(' ').next()?).map(|_| folder.as_ref())
        }
        let ours = folder(self.field("command"));
        let handlers = group["hooks"].as_array().filter(|it| !it.is_empty() && ours.is_some());
        group["matcher"].as_str().unwrap_or_default() == self.matcher
            && handlers.is_some_and(|all| all.iter().all(|it| folder(&it["command"]) == ours))
    }
}

fn nest(open: char, inside: &str, close: char) -> String {
    format!("{open}\n\t{}\n{close}", inside.replace('\n', "\n\t"))
}

impl Document {
    pub fn wire(&mut self, wire: &Wire) -> Result<()> {
        let (event, handler) = (wire.event.name(), wire.line());
        let matcher = match &*wire.matcher {
            "" => String::new(),
            matcher => format!("\"matcher\": {},\n", Value::from(matcher)),
        };
        let group = nest('{', &format!("{matcher}\"hooks\": {}", nest('[', &handler, ']')), '}');
        let groups = nest('[', &group, ']');

        let Some(events) = self.json.get("hooks") else {
            return self.append(
                "",
                Some("hooks"),
                &nest('{', &format!("\"{event}\": {groups}"), '}'),
            );
        };
        ensure!(events.is_object(), "`hooks` is not an object of events");
        let Some(present) = events.get(event) else {
            return self.append("/hooks", Some(event), &groups);
        };
        let present =
            present.as_array().with_context(|| format!("`hooks.{event}` is not a list"))?;
        match present.iter().position(|group| wire.belongs_in(group)) {
            Some(at) => self.append(&format!("/hooks/{event}/{at}/hooks"), None, &handler),
            None => self.append(&format!("/hooks/{event}"), None, &group),
        }
    }

    /// Removes the last handler that is just like this one.
    pub fn unwire(&mut self, handler: &Handler) -> Result<()> {
        let place = |(at, group): (usize, &Value)| {
            let handlers = group["hooks"].as_array()?;
            let index = handlers.iter().rposition(|fields| fields == handler.fields)?;
            let within = if handlers.len() > 1 { format!("/hooks/{index}") } else { String::new() };
            (group["matcher"].as_str().unwrap_or_default() == handler.matcher)
                .then(|| format!("/hooks/{}/{at}{within}", handler.event))
        };
        let groups = self.json["hooks"][handler.event].as_array();
        match groups.and_then(|groups| groups.iter().enumerate().rev().find_map(place)) {
            Some(pointer) => self.remove(&pointer),
            None => Ok(()),
        }
    }
}

/// A whole settings file that wires the hooks.
pub fn block(hooks: &[&Hook], folder: Folder) -> Result<String> {
    let wires = hooks.iter().flat_map(|hook| {
        catalog::triggers(hook).map(move |trigger| Wire::of(hook, trigger, folder))
    });
    let mut wires: Vec<_> = wires.collect();
    wires.sort_by_key(|wire| wire.event);
    let mut document = Document::empty();
    wires.iter().try_for_each(|wire| document.wire(wire))?;
    Ok(if wires.is_empty() { "{\n  \"hooks\": {}\n}\n".into() } else { document.text })
}

pub const SKILL_MARK: &str =
    "# tenter replaces and removes this file. Delete this line to make it yours.";

/// The text of a hook's `SKILL.md`. JSON is how its front matter quotes values.
pub fn skill(hook: &Hook, skill: &Skill, folder: Folder) -> String {
    let description = Value::from(skill.description);
    let mut text = format!("---\n{SKILL_MARK}\nname: {}\ndescription: {description}\n", skill.name);
    let mut triggers: Vec<_> = hook.on.iter().filter(|trigger| trigger.is_in_skill).collect();
    if !triggers.is_empty() {
        // What switches a hook on is the user's to invoke.
        text += "disable-model-invocation: true\n";
    }
    triggers.sort_by_key(|trigger| trigger.event);
    for (index, same_event) in triggers.chunk_by(|a, b| a.event == b.event).enumerate() {
        let heading = if index == 0 { "hooks:\n" } else { "" };
        let _ = writeln!(text, "{heading}  {}:", same_event[0].event.name());
        for trigger in same_event {
            let (matcher, handler) =
                (Value::from(trigger.matcher), Wire::of(hook, trigger, folder).line());
            let _ = writeln!(text, "    - matcher: {matcher}\n      hooks:\n        - {handler}");
        }
    }
    format!("{text}---\n\n{}\n", skill.body.trim())
}
