//! The fields of one handler.

use serde_json::Value;

use super::Mistake;
use crate::protocol::EventKind;
use crate::text;

/// Each type of handler, with the text fields that it cannot do without.
const TYPES: &[(&str, &[&str])] = &[
    ("command", &["command"]),
    ("prompt", &["prompt"]),
    ("agent", &["prompt"]),
    ("http", &["url"]),
    ("mcp_tool", &["server", "tool"]),
];

type Shape = (&'static str, fn(&Value) -> bool);
const TEXT: Shape = ("a string", Value::is_string);
const SWITCH: Shape = ("true or false, without quotes", Value::is_boolean);

const FIELDS: &[(&str, Shape)] = &[
    (
        "args",
        ("a list of strings", |it| it.as_array().is_some_and(|it| it.iter().all(Value::is_string))),
    ),
    ("async", SWITCH),
    ("asyncRewake", SWITCH),
    ("if", TEXT),
    ("onFailure", TEXT),
    ("once", SWITCH),
    ("statusMessage", TEXT),
    ("timeout", ("a number of seconds above 0, without quotes", |it| it.as_f64() > Some(0.0))),
];

/// Why the client would refuse it.
pub(super) fn invalidity(fields: &Value) -> Option<Mistake> {
    let types = || TYPES.iter().map(|(name, _)| *name);
    let Some((kind, required)) = TYPES.iter().find(|(name, _)| fields["type"] == *name) else {
        let meant = fields["type"].as_str().and_then(|typed| text::nearest(typed, types()));
        let what = match fields.get("type") {
            Some(kind) => format!("{kind} is not a type of handler."),
            None => "A handler has no `type`.".into(),
        };
        let meant = meant.unwrap_or("command");
        return Some(Mistake::fault(what, format!(r#"Write {{"type": "{meant}", ...}}."#)));
    };
    if let Some(field) = required.iter().find(|field| !fields[**field].is_string()) {
        let what = format!("A handler of type `{kind}` has no `{field}` string.");
        return Some(Mistake::fault(what, format!(r#"Add "{field}": "..."."#)));
    }
    FIELDS.iter().find_map(|(field, (shape, fits))| {
        let value = fields.get(field).filter(|value| !fits(value))?;
        Some(Mistake::fault(format!("`{field}` is {value}."), format!("Make it {shape}.")))
    })
}

/// Fields that the client takes without a word, and that do not do what they seem to.
pub(super) fn oddities(event: EventKind, fields: &Value) -> Vec<Mistake> {
    let oddity = |(key, value): (&String, &Value)| match &**key {
        "workingDirectory" | "cwd" => Some(Mistake::fault(
            format!("`{key}` is ignored: a hook runs wherever the session is."),
            "Start the command with `cd DIR &&`, or wire it with `tenter add EVENT --dir DIR`.",
        )),
        "matcher" => Some(Mistake::fault(
            "`matcher` is ignored inside a handler.",
            "Move it up a level, beside the `hooks` list.",
        )),
        "if" if !event.has_call() => Some(Mistake::fault(
            format!(
                "`if` tests a tool call, and {} has none, so this hook never runs.",
                event.name()
            ),
            "Remove it, and test the payload in the hook.",
        )),
        "once" if value == true => Some(Mistake::doubt(
            "`once` works only in a skill's front matter, so this hook runs every time.",
            "Remove it, or move the hook into a skill.",
        )),
        "timeout" if value.as_f64() >= Some(5000.0) => Some(Mistake::doubt(
            format!("`timeout` is in seconds, and {value} looks like milliseconds."),
            "Divide it by 1000.",
        )),
        _ if FIELDS.iter().any(|(known, _)| known == key) => None,
        _ => FIELDS.iter().find(|(known, _)| text::is_slip(key, known)).map(|(known, _)| {
            Mistake::doubt(format!("`{key}` is ignored."), format!("Write `{known}`."))
        }),
    };
    fields.as_object().into_iter().flatten().filter_map(oddity).collect()
}
