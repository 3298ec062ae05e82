//! One line of a transcript. The format is no stable interface, so what does not fit is skipped.

use std::borrow::Cow;
use std::fmt;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::Event;
use super::turn::TASK_NOTIFICATION;
use crate::prose::Prompt;

/// A line without this in it names no session.
pub(crate) const TITLE: &str = "custom-title";

/// Is in the type of a call, and in the key by which a result names one.
pub(crate) const TOOL_USE: &str = "tool_use";

/// Opens a call or a result. Within a text its quotes are escaped.
pub(crate) const TOOL_BLOCK: &str = r#""type":"tool_"#;

/// The tool that presents a plan. It succeeds if the user approves.
pub const PLAN_TOOL: &str = "ExitPlanMode";

/// The turn that a line belongs to. Prompts and results say, whoever wrote them.
pub(crate) fn turn_of(line: &[u8]) -> Option<String> {
    const KEY: &[u8] = br#""promptId":""#;
    // It comes before the message, which may be long. Within a text its quotes are escaped.
    let start = &line[..line.len().min(512)];
    let rest = &start[memchr::memmem::find(start, KEY)? + KEY.len()..];
    String::from_utf8(rest[..memchr::memchr(b'"', rest)?].into()).ok()
}

#[derive(Debug)]
pub struct Row {
    /// Where its line starts in the file.
    pub offset: u64,
    pub time: Option<Timestamp>,
    pub cwd: Option<PathBuf>,
    /// It belongs to a subagent.
    pub is_sidechain: bool,
    pub item: Item,
}

#[derive(Debug)]
pub enum Item {
    /// A person wrote this, between turns or during one.
    Prompt(Prompt),
    /// A finished background task spoke in the user's place.
    Notification,
    Assistant(Part),
    Results(Vec<ToolResult>),
    /// The user named the session.
    Title(String),
    Compaction,
}

/// A part of one of the model's messages, each of which spreads over several rows.
#[derive(Debug)]
pub struct Part {
    pub message: String,
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// That of the whole message, which each part repeats: count it once for each `message`.
    pub tokens: Tokens,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tokens {
    /// Cached or not: the context in use.
    pub input: u64,
    pub output: u64,
}

#[derive(Debug)]
pub struct ToolCall {
    pub id: String,
    pub tool: String,
    pub input: Value,
}

#[derive(Debug)]
pub struct ToolResult {
    /// The [`ToolCall::id`] that it answers.
    pub call: String,
    pub outcome: Outcome,
    /// What the model was shown.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Succeeded,
    /// It ran and failed.
    Failed,
    /// It never ran: a hook or the user said no, or the call was invalid.
    Refused,
}

impl ToolCall {
    /// The call as a hook is told of it, so that a `Context` can read its line and its writes.
    pub fn into_event(self, cwd: Option<&Path>) -> Event {
        let fields = [
            ("hook_event_name", "PostToolUse".into()),
            ("tool_name", self.tool.into()),
            ("tool_use_id", self.id.into()),
            ("tool_input", self.input),
            ("cwd", cwd.map(Path::to_string_lossy).into()),
        ];
        fields.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map<_, _>>().into()
    }
}

impl Row {
    pub(crate) fn parse(offset: u64, line: &[u8]) -> Option<Self> {
        // Most of a transcript's bytes are bookkeeping, whose rows open with their type.
        if let Some(kind) = line.strip_prefix(br#"{"type":""#)
            && !["user", "assistant", "attachment", "system", TITLE]
                .iter()
                .any(|known| kind.starts_with(known.as_bytes()))
        {
            return None;
        }
        // One check of the whole line is quicker than one for each of its strings.
        let mut raw: Raw = serde_json::from_str(str::from_utf8(line).ok()?).ok()?;
        Some(Self {
            offset,
            time: raw.timestamp.and_then(|time| time.parse().ok()),
            cwd: raw.cwd.take(),
            is_sidechain: raw.is_sidechain,
            item: raw.into_item()?,
        })
    }

    pub fn into_prompt(self) -> Option<Prompt> {
        match self.item {
            Item::Prompt(prompt) if !self.is_sidechain => Some(prompt),
            _ => None,
        }
    }

    pub fn is_prompt(&self) -> bool {
        matches!(self.item, Item::Prompt(_)) && !self.is_sidechain
    }

    pub fn into_part(self) -> Option<Part> {
        match self.item {
            Item::Assistant(part) => Some(part),
            _ => None,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Raw<'a> {
    #[serde(borrow, rename = "type")]
    kind: Cow<'a, str>,
    subtype: Option<String>,
    timestamp: Option<&'a str>,
    cwd: Option<PathBuf>,
    is_sidechain: bool,
    is_meta: bool,
    is_compact_summary: bool,
    custom_title: Option<String>,
    prompt_source: Option<String>,
    origin: Value,
    permission_decision: Value,
    tool_denial_kind: Value,
    message: Message,
    attachment: Attachment,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    id: String,
    content: Content,
    usage: Option<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Attachment {
    #[serde(rename = "type")]
    kind: String,
    prompt: Content,
    origin: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    #[serde(rename = "type")]
    kind: String,
    text: String,
    id: String,
    name: String,
    input: Value,
    tool_use_id: String,
    is_error: Option<bool>,
    content: Content,
}

/// A string or a list of blocks. Read by hand, because an untagged enum would copy each image.
#[derive(Default)]
struct Content {
    text: String,
    others: Vec<Block>,
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Content {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text or blocks")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E>(self, text: &str) -> Result<Self, E> {
        Ok(Self { text: text.into(), ..self })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut blocks: A) -> Result<Self, A::Error> {
        while let Some(block) = blocks.next_element::<Block>()? {
            match &*block.kind {
                "text" if self.text.is_empty() => self.text = block.text,
                "text" => self.text.extend(["\n", &block.text]),
                "tool_use" | "tool_result" => self.others.push(block),
                _ => {}
            }
        }
        Ok(self)
    }
}

impl Raw<'_> {
    fn into_item(self) -> Option<Item> {
        let Message { id, content, usage } = self.message;
        match &*self.kind {
            "assistant" => {
                let usage = usage.unwrap_or_default();
                let inputs = [
                    usage.input_tokens,
                    usage.cache_creation_input_tokens,
                    usage.cache_read_input_tokens,
                ];
                let input = inputs.into_iter().flatten().fold(0, u64::saturating_add);
                let tokens = Tokens { input, output: usage.output_tokens.unwrap_or(0) };
                let call = |Block { id, name, input, .. }| ToolCall { id, tool: name, input };
                let calls = content.others.into_iter().map(call).collect();
                Some(Item::Assistant(Part { message: id, text: content.text, calls, tokens }))
            }
            "user" if !content.others.is_empty() => {
                let is_denied = self.permission_decision["decision"] == "reject"
                    || !self.tool_denial_kind.is_null();
                let results = content.others.into_iter().map(|block| result(block, is_denied));
                Some(Item::Results(results.collect()))
            }
            "user" if !self.is_meta && !self.is_compact_summary => {
                said(&content.text, &self.origin, self.prompt_source.as_deref())
            }
            "attachment" if self.attachment.kind == "queued_command" => {
                said(&self.attachment.prompt.text, &self.attachment.origin, None)
            }
            "system" if self.subtype.as_deref() == Some("compact_boundary") => {
                Some(Item::Compaction)
            }
            TITLE => self.custom_title.map(Item::Title),
            _ => None,
        }
    }
}

fn result(block: Block, is_denied: bool) -> ToolResult {
    const REFUSALS: &[&str] =
        &["<tool_use_error>", "PreToolUse:", "The user doesn't want", "Permission to use"];
    let text = block.content.text;
    let outcome = match block.is_error {
        None | Some(false) => Outcome::Succeeded,
        _ if is_denied || REFUSALS.iter().any(|start| text.starts_with(start)) => Outcome::Refused,
        _ => Outcome::Failed,
    };
    ToolResult { call: block.tool_use_id, outcome, text }
}

/// What stands in a prompt's place.
fn said(text: &str, origin: &Value, source: Option<&str>) -> Option<Item> {
    let origin = origin["kind"].as_str();
    if text.starts_with(TASK_NOTIFICATION)
        || source == Some("system")
        || origin.is_some_and(|origin| origin != "human")
    {
        return Some(Item::Notification);
    }
    // The user's own slash commands have an origin. The client's, such as /model, have none.
    if origin.is_some() && text.starts_with("<command-") {
        let within = |open, close| Some(text.split_once(open)?.1.rsplit_once(close)?.0);
        let name = within("<command-name>", "</command-name>")?;
        let arguments = within("<command-args>", "</command-args>")?;
        return Prompt::typed(&format!("{name} {arguments}")).map(Item::Prompt);
    }
    Prompt::typed(text).map(Item::Prompt)
}
