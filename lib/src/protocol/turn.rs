//! What the client says about the session and the turn, in an event and in the environment.

use std::env;
use std::path::Path;

use serde_json::{Map, Value};

use super::Event;

/// The variables that place a process in a session. Another client must not inherit them.
pub const SESSION_VARIABLES: &[&str] = &[
    "CLAUDECODE",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
];

/// How the client's own text begins where it stands in a prompt's place.
const CLIENT_TEXTS: &[&str] = &[
    TASK_NOTIFICATION,
    "<system-reminder>",
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<teammate-message",
    "[Request interrupted by user",
    "Stop hook feedback:",
    "Base directory for this skill:",
];

pub(super) const TASK_NOTIFICATION: &str = "<task-notification>";

pub fn is_headless() -> bool {
    let is_interactive = |entry: String| {
        matches!(&*entry, "cli" | "claude-vscode") || entry.starts_with("claude-desktop")
    };
    match env::var("CLAUDE_CODE_SESSION_ATTENDED") {
        Ok(attended) => attended == "0",
        Err(_) => !env::var("CLAUDE_CODE_ENTRYPOINT").map_or(true, is_interactive),
    }
}

pub fn client_pid() -> Option<u32> {
    env::var("CLAUDE_PID").ok()?.parse().ok()
}

/// The session in whose shell this process was started.
pub fn session_of_shell() -> Option<String> {
    env::var("CLAUDE_CODE_SESSION_ID").ok().filter(|id| !id.is_empty())
}

/// At SessionStart, the script that the client runs before each of the session's Bash calls.
pub fn session_env_file() -> Option<std::path::PathBuf> {
    crate::dirs::from_env("CLAUDE_ENV_FILE")
}

/// What a person wrote in a prompt, after any slash command. `None` if that is nothing.
pub fn typed(prompt: &str) -> Option<&str> {
    let prompt = prompt.trim();
    let (first, rest) = prompt.split_once(char::is_whitespace).unwrap_or((prompt, ""));
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "-_:".contains(c));
    let words = if first.strip_prefix('/').is_some_and(is_name) { rest.trim() } else { prompt };
    let is_clients = CLIENT_TEXTS.iter().any(|start| prompt.starts_with(start));
    (!is_clients && !words.is_empty()).then_some(words)
}

impl Event {
    /// What a command run by hand knows of a session.
    pub fn about(session: &str, cwd: &Path, transcript: Option<&Path>) -> Self {
        let fields = [
            ("session_id", session.into()),
            ("cwd", cwd.to_string_lossy().into()),
            ("transcript_path", transcript.map(Path::to_string_lossy).into()),
        ];
        fields.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map<_, _>>().into()
    }

    /// The payload again, for a worker.
    pub(crate) fn payload(&self) -> &Map<String, Value> {
        &self.fields
    }

    pub fn transcript(&self) -> Option<&Path> {
        self.filled("transcript_path").map(Path::new)
    }

    /// Changes with each turn, whether a person or a finished task began it.
    pub fn turn_id(&self) -> Option<&str> {
        self.filled("prompt_id")
    }

    /// The name that the user gave the session. Only some events carry it.
    pub fn session_title(&self) -> Option<&str> {
        self.filled("session_title")
    }

    /// See [`Context::reply`](crate::context::Context::reply), which has a fallback.
    pub fn closing_message(&self) -> Option<&str> {
        self.text("last_assistant_message")
    }

    /// Whether some Stop hook has already made this turn go on.
    pub fn is_continued(&self) -> bool {
        self.fields.get("stop_hook_active").is_some_and(|active| active == true)
    }

    pub fn has_background_tasks(&self) -> bool {
        let tasks = self.fields.get("background_tasks").and_then(Value::as_array);
        tasks.is_some_and(|tasks| !tasks.is_empty())
    }

    /// Whether the prompt is the client's word that a background task has ended.
    pub fn is_task_notification(&self) -> bool {
        self.prompt().is_some_and(|prompt| prompt.trim_start().starts_with(TASK_NOTIFICATION))
    }

    /// The size of the model's context in tokens, which tool events and Stop carry.
    pub fn window_size(&self) -> Option<u64> {
        self.fields.get("context_window")?["context_window_size"].as_u64()
    }

    /// How many images come with the prompt.
    pub fn images(&self) -> usize {
        let attachments = self.fields.get("attachments").and_then(Value::as_array);
        attachments.into_iter().flatten().filter(|it| it["type"] == "image").count()
    }

    /// What the user asked a compaction to keep.
    pub fn compaction_instructions(&self) -> Option<&str> {
        self.filled("custom_instructions")
    }
}
