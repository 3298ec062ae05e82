//! Stand-ins for a session: its events, its transcript and its client's process.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::{Answer, Program, Sandbox};

/// A process that makes the sessions given to it live until it is dropped.
pub struct ClientProcess(Child);

impl ClientProcess {
    pub fn start() -> Self {
        Self(Command::new("cat").stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for ClientProcess {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

impl Program<'_> {
    /// Sends its events from another session than `session-1`.
    pub fn session(mut self, id: &str) -> Self {
        self.session = id.into();
        self
    }

    pub fn client(self, client: &ClientProcess) -> Self {
        self.env("CLAUDE_PID", client.0.id().to_string())
    }

    pub fn prompt(&self, text: &str) -> Answer {
        self.event("UserPromptSubmit", json!({"prompt": text}))
    }

    /// A command that has run.
    pub fn ran(&self, command: &str) -> Answer {
        self.event("PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": command}}))
    }

    /// The end of a turn that no hook has continued.
    pub fn stop(&self, reply: &str) -> Answer {
        self.event("Stop", json!({"last_assistant_message": reply, "stop_hook_active": false}))
    }

    /// The end of a turn that a hook has continued.
    pub fn stop_again(&self, reply: &str) -> Answer {
        self.event("Stop", json!({"last_assistant_message": reply, "stop_hook_active": true}))
    }

    pub fn session_start(&self, source: &str) -> Answer {
        self.event("SessionStart", json!({"source": source}))
    }
}

/// Adds rows in the client's form to a session's transcript.
pub struct Transcript {
    pub path: PathBuf,
    cwd: PathBuf,
}

impl Sandbox {
    pub fn transcript(&self) -> Transcript {
        self.transcript_of("session-1")
    }

    pub fn transcript_of(&self, session: &str) -> Transcript {
        let name = if session == "session-1" { "transcript" } else { &session.replace('/', "_") };
        Transcript { path: self.home.join(format!("{name}.jsonl")), cwd: self.project.clone() }
    }
}

impl Transcript {
    pub fn raw(&self, text: &str) -> &Self {
        let mut file = OpenOptions::new().create(true).append(true).open(&self.path).unwrap();
        file.write_all(text.as_bytes()).unwrap();
        self
    }

    pub fn row(&self, mut row: Value) -> &Self {
        row["cwd"] = json!(self.cwd);
        self.raw(&format!("{row}\n"))
    }

    pub fn prompt(&self, text: &str) -> &Self {
        self.row(json!({"type": "user", "message": {"role": "user", "content": text}}))
    }

    pub fn title(&self, name: &str) -> &Self {
        self.row(json!({"type": "custom-title", "customTitle": name}))
    }

    /// Text in the assistant's message of that id.
    pub fn text(&self, message: &str, text: &str) -> &Self {
        self.block(message, json!({"type": "text", "text": text}))
    }

    /// A call in the assistant's message of that id.
    pub fn call(&self, message: &str, id: &str, tool: &str, input: Value) -> &Self {
        self.block(message, json!({"type": "tool_use", "id": id, "name": tool, "input": input}))
    }

    pub fn result(&self, id: &str, text: &str, is_error: bool) -> &Self {
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
        self.row(json!({"type": "user", "message": {"role": "user", "content": [result]}}))
    }

    fn block(&self, message: &str, block: Value) -> &Self {
        self.row(json!({"type": "assistant", "message": {"id": message, "content": [block]}}))
    }
}

/// Waits for what a detached worker does.
#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_done() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
