//! Whether a call asked a running page which state it is in, and got an answer.

use std::sync::LazyLock;

use jiff::Timestamp;
use regex::bytes::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenter::prelude::*;
use tenter::protocol::{Ending, Returned};
use tenter::shell::{Call, is_among, read_script};
use tenter::text;

use crate::pr::markdown::pattern;

settings! {
    pub struct Settings in "ui-state-recorder" {
        /// Further text that makes a script a reading of the UI's state, such as "window.__flags".
        #[project(Adds)]
        queries: Vec<String> = Vec::new(),
        /// Further programs that drive a browser.
        #[project(Adds)]
        commands: Vec<String> = Vec::new(),
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub time: Option<Timestamp>,
    pub query: String,
    pub value: String,
}
session_state!(Reading in "ui-state", version 1);

const DRIVERS: &str = "playwright playwright-cli puppeteer cypress agent-browser";
const SCRIPT_HOSTS: &str = "node bun deno tsx ts-node python python3";
const READERS: &[&str] = &[
    "eval",
    "script",
    "run_code",
    "execute",
    "read_page",
    "snapshot",
    "html",
    "attribute",
    "inspect",
    "style",
];
/// Tools of such names that look at code or data, not at a page.
const OTHER_READERS: &[&str] =
    &["screenshot", "search", "file", "sql", "shell", "command", "transcript", "description"];
#[rustfmt::skip]
const QUERIES: &[&str] = &[
    "data-theme", "data-color-mode", "data-bs-theme", "data-mode", "dataset.theme", "getcomputedstyle", "computedstylemap",
    "matchmedia", "color-scheme", "colorscheme", "documentelement.class", "documentelement.dataset", "body.class",
    "documentelement.getattribute", "tohavecss", "have.css",
];
/// What a server wraps a result in.
const ENVELOPE: &str = "success ok iserror is_error error status truncated wasthrown type tabid url title done completed";
/// Headings after which a server describes the page or repeats the script.
const TRAILERS: &[&str] = &[
    "### Ran",
    "### Page",
    "### Snapshot",
    "### Open tabs",
    "### Events",
    "### New console",
    "Tab Context",
];

/// The scripts with which a call may have read a page.
pub fn scripts(ctx: &Context, settings: &Settings) -> Vec<String> {
    let has = |name: &str, words: &[&str]| words.iter().any(|it| name.contains(it));
    let mut scripts = Vec::new();
    for action in ctx.event.browser_actions() {
        if has(&action.name, READERS) && !has(&action.name, OTHER_READERS) {
            strings(action.input, &mut scripts);
        }
    }
    let is_driver = |call: &Call| {
        is_among(DRIVERS, call.program()) || settings.commands.iter().any(|it| it == call.program())
    };
    for call in ctx
        .line()
        .calls
        .iter()
        .filter(|call| is_driver(call) || is_among(SCRIPT_HOSTS, call.program()))
    {
        let files = call.args.iter().filter(|it| tenter::files::is_source(it.as_str().as_ref()));
        let mut texts: Vec<_> = files.filter_map(|it| read_script(&call.path(it))).collect();
        texts.extend(
            call.args.iter().map(|it| ctx.line().text(it)).chain([ctx.line().text(&call.input)]),
        );
        if is_driver(call) || texts.iter().any(|it| has(it, &["playwright", "puppeteer"])) {
            scripts.extend(texts);
        }
    }
    let own: Vec<_> =
        settings.queries.iter().filter(|it| !it.is_empty()).map(|it| it.to_lowercase()).collect();
    scripts.retain(|script| {
        let script = script.to_lowercase();
        has(&script, QUERIES) || own.iter().any(|it| script.contains(it))
    });
    scripts
}

fn strings(value: &Value, found: &mut Vec<String>) {
    match value {
        Value::String(text) => found.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|it| strings(it, found)),
        Value::Object(fields) => fields.values().for_each(|it| strings(it, found)),
        _ => {}
    }
}

pub fn reading(scripts: &[String], returned: &Returned) -> Option<Reading> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        const KNOWN: &str = r"dark|light|true|false|#[0-9a-f]{3,8}|(?:rgb|hsl|oklch|oklab|lab|color)a?\([^)\n]+\)|-?[\d.]+(?:px|r?em)";
        pattern(&format!(
            r#"(?m)(?:^|[:=\[{{,\]]|\bis)\s*["']?({KNOWN})(?:["',;}}\]]|\s*$)|theme["']?\s*[:=]\s*["']?([a-z][\w-]*)|^\s*["']([a-z][\w -]{{1,40}})["']\s*$"#
        ))
    });
    let query = scripts.first().filter(|_| returned.ending == Ending::Succeeded)?;
    let text = &returned.text[..returned.text.floor_char_boundary(1 << 16)];
    let text = scripts.iter().fold(unwrapped(text), |text, script| text.replace(script.trim(), ""));
    let mut is_result = true;
    let is_own = |line: &&str| {
        let is_trailer = TRAILERS.iter().any(|it| line.starts_with(it));
        is_result = !is_trailer && (is_result || line.starts_with("### ") || line.starts_with('['));
        let key =
            line.trim_start().split([':', '=']).next().unwrap_or_default().trim_matches(['"', ' ']);
        is_result && (key == "Error" || !is_among(ENVELOPE, &key.to_lowercase()))
    };
    let lines: Vec<_> = text.lines().filter(is_own).collect();
    if lines
        .iter()
        .any(|it| it.contains("Error:") || it.contains("### Error") || it.starts_with("Uncaught"))
    {
        return None;
    }
    let text = lines.join("\n");
    let mut values = VALUE
        .captures_iter(text.as_bytes())
        .filter_map(|it| text.get(it.iter().skip(1).flatten().next()?.range()));
    let value = values.find(|it| !is_among("null undefined none ok done", &it.to_lowercase()))?;
    Some(Reading {
        time: Some(Timestamp::now()),
        query: text::excerpt(query, 200),
        value: text::excerpt(value, 100),
    })
}

/// A result that is JSON, without the fields that only say how the call went.
fn unwrapped(text: &str) -> String {
    fn strip(value: &mut Value) {
        match value {
            Value::Object(fields) if fields.get("error").is_some_and(Value::is_string) => {
                fields.clear()
            }
            Value::Object(fields) => {
                fields.retain(|key, _| {
                    !is_among(ENVELOPE, &key.to_lowercase())
                        && !is_among("script code function expression", key)
                });
                fields.values_mut().for_each(strip);
            }
            Value::Array(items) => items.iter_mut().for_each(strip),
            _ => {}
        }
    }
    let stripped = |text: &str| {
        let mut value: Value = serde_json::from_str(text).ok()?;
        strip(&mut value);
        Some(value.to_string())
    };
    let by_line = || {
        text.lines()
            .map(|it| stripped(it).unwrap_or_else(|| it.into()))
            .collect::<Vec<_>>()
            .join("\n")
    };
    stripped(text).unwrap_or_else(by_line)
}
