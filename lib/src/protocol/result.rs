//! What a tool returned.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::os::unix::fs::FileExt;

use serde_json::Value;

use super::row::{Outcome, ToolResult};
use super::{Event, EventKind};

/// How much of a saved output is read, at its start and again at its end.
const KEPT: u64 = 2 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    Failed,
    /// It was interrupted, or is still running in the background.
    Unfinished,
}

/// The outcome of a call, from the event that follows it or from the transcript.
#[derive(Debug)]
pub struct Returned<'a> {
    pub ending: Ending,
    /// A command's output, an error's message, or the text blocks of an MCP tool.
    pub text: Cow<'a, str>,
    /// The HTTP status of a fetch.
    pub status: Option<u64>,
    pub millis: Option<u64>,
}

impl Returned<'_> {
    /// Whether the client left some of the output out.
    pub fn is_cut(&self) -> bool {
        self.text.contains(" characters truncated] ...") || self.text.contains("<persisted-output>")
    }
}

impl Event {
    fn was_interrupted(&self) -> bool {
        self.fields.get("is_interrupt").is_some_and(|it| it == true)
            || self.fields.get("tool_response").is_some_and(|it| it["interrupted"] == true)
    }

    /// Whether the call's command was started and not interrupted, whatever its exit status.
    pub fn command_ran(&self) -> bool {
        !self.was_interrupted() && self.text("error").is_none_or(|it| it.starts_with("Exit code "))
    }

    /// What the call returned, for PostToolUse and PostToolUseFailure.
    pub fn returned(&self) -> Returned<'_> {
        let response = self.fields.get("tool_response").unwrap_or(&Value::Null);
        let ending = if self.was_interrupted()
            || !response["backgroundTaskId"].is_null()
            || self.input()["run_in_background"] == true
        {
            Ending::Unfinished
        } else if self.kind() == Some(EventKind::PostToolUseFailure)
            || response["isError"] == true
            // The client takes status 1 from the likes of grep for a success.
            || !response["returnCodeInterpretation"].is_null()
        {
            Ending::Failed
        } else {
            Ending::Succeeded
        };
        let saved = || saved_output(response["persistedOutputPath"].as_str()?).map(Cow::from);
        let text = self.text("error").map(without_exit_code).map(Cow::from).or_else(saved);
        Returned {
            ending,
            text: text.unwrap_or_else(|| text_of(response)),
            status: response["code"].as_u64(),
            millis: self.fields.get("duration_ms").and_then(Value::as_u64),
        }
    }
}

impl ToolResult {
    /// `None` for a call that never ran.
    pub fn returned(&self) -> Option<Returned<'_>> {
        let first = self.text.lines().next().unwrap_or_default();
        let ending = match self.outcome {
            Outcome::Refused => return None,
            _ if first.starts_with("Command ") && first.contains("background")
                || self.text.contains("[Request interrupted by user") =>
            {
                Ending::Unfinished
            }
            Outcome::Succeeded => Ending::Succeeded,
            Outcome::Failed => Ending::Failed,
        };
        let text = without_exit_code(&self.text).into();
        Some(Returned { ending, text, status: None, millis: None })
    }
}

fn without_exit_code(error: &str) -> &str {
    match error.strip_prefix("Exit code ") {
        Some(rest) => rest.split_once('\n').map_or("", |(_, output)| output),
        None => error,
    }
}

fn text_of(response: &Value) -> Cow<'_, str> {
    let parts: Vec<_> = match response {
        Value::String(text) => return text.into(),
        Value::Array(blocks) => blocks.iter().map(text_of).collect(),
        Value::Object(fields) => {
            let names = ["stdout", "stderr", "text", "result", "content"];
            names.iter().filter_map(|name| fields.get(*name)).map(text_of).collect()
        }
        _ => Vec::new(),
    };
    let mut filled = parts.into_iter().filter(|part| !part.is_empty());
    let first = filled.next().unwrap_or_default();
    filled.fold(first, |text, part| text + "\n" + part)
}

/// Both ends of the file in which the client keeps a long output.
fn saved_output(path: &str) -> Option<String> {
    let size = std::fs::metadata(path).ok().filter(|meta| meta.is_file())?.len();
    let (file, mut bytes) = (File::open(path).ok()?, Vec::new());
    (&file).take(if size > 2 * KEPT { KEPT } else { size }).read_to_end(&mut bytes).ok()?;
    if size > 2 * KEPT {
        let mut end = vec![0; KEPT as usize];
        file.read_exact_at(&mut end, size - KEPT).ok()?;
        bytes.push(b'\n');
        bytes.extend(end);
    }
    Some(String::from_utf8_lossy(&bytes).into())
}
