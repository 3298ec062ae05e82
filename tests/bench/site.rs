//! A project in the middle of a day's work, at the usual size or at ten times that.
//!
//! | At the usual size | |
//! |---|---|
//! | Repository | 5,000 files. A branch with one unpushed commit, which adds 5 tests. 60 staged lines |
//! | Transcript | 2 MB |
//! | Payload | A prompt of 200 bytes, a reply of 400, and 2 KB of code or of output |
//! | State | What each row makes, such as a ledger of 1,000 runs |

use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use tenter_testkit::{Answer, ClientProcess, Program, Sandbox, binary, workspace};

use crate::race::{Track, to_the_end};
use crate::snapshot::Snapshot;
use crate::{payload, spy};

/// Programs that answer at once, as shell scripts.
const STAND_INS: &[(&str, &str)] = &[
    ("mypy", "echo 'src/app.py:2: error: Name \"x\" is not defined  [name-defined]'; exit 1"),
    ("python3", "[ $1 = -I ] || echo Python 3.13.0"),
    (
        "ruff",
        r#"case "$*" in format*) exec /bin/cat;; *--stdin-filename*) exit;; esac
        echo 'src/app.py:2:1: F821 Undefined name `x`'; exit 1"#,
    ),
    ("pytest", "echo 'FAILED tests/test_app.py::test_0 - assert 0\n1 failed in 0.01s'; exit 1"),
    ("cargo", ""),
    ("model", "echo '[P2] src/app.py:2: the name is not defined'"),
    ("tmux", "echo '%1 1 $1 @1 0 work:shell'"),
    ("speak", ""),
    ("notify-send", ""),
    ("prove", "read -r line < .claude/sum.py; [ \"$line\" = 'a + b' ] || exec pytest"),
    (
        "gh",
        r#"case "$*" in
        pr*) echo '{"number":7,"url":"https://github.com/acme/app/pull/7","author":{"login":"dev"},
            "headRefName":"topic","headRefOid":"0"}';;
        issue*) printf %s '{"state":"OPEN","body":"- [ ] Write the docs"}';;
        *user) echo '{"login":"dev"}';;
        */reviews*) read -r reviews < ~/reviews.json; printf %s "$reviews";;
        *) echo '[]';;
        esac"#,
    ),
];

/// Where tenter keeps settings and state, and where a row may have it write.
const KEPT_IN: [&str; 4] = ["~/.claude", "~/.local", "~/out", ".claude"];

const TURN: &str = "turn-1";
const CALL: &str = "call-1";

pub struct Site {
    pub track: Track,
    /// 1 or 10.
    pub scale: usize,
    transcript_size: u64,
    added: RefCell<Vec<PathBuf>>,
    clients: RefCell<Vec<ClientProcess>>,
}

impl Site {
    pub fn new(scale: usize) -> Self {
        let track = Track::new();
        for (name, script) in STAND_INS {
            track.sandbox.write(format!("~/bin/{name}"), format!("#!/bin/sh\n{script}\n"));
        }
        // Some hooks look for the manager beside them.
        track.ours("tenter");
        spy::install(&track);
        let (added, clients) = Default::default();
        let mut site = Self { track, scale, transcript_size: 0, added, clients };
        site.make_repository();

        let rows = workspace().join("tests/payloads/transcript-interactive.jsonl");
        let (rows, transcript) = (fs::read_to_string(rows).unwrap(), site.sandbox().transcript());
        transcript.raw(&rows.repeat((scale << 21) / rows.len()));
        site.turn(&site.request(), &site.reply());
        site.transcript_size = transcript.path.metadata().unwrap().len();
        site
    }

    fn make_repository(&self) {
        let sandbox = self.sandbox();
        for it in 0..5_000 * self.scale {
            sandbox.write(format!("lib/part{}/module{it}.py", it / 100), "");
        }
        sandbox.write("pyproject.toml", "[tool.ruff]\n[tool.mypy]\n[tool.pytest.ini_options]\n");
        let ignored =
            "__pycache__/ *.py[cod] *.egg-info/ .venv/ /build/ dist/ .coverage.* *.log .DS_Store";
        sandbox.write(".gitignore", ignored.replace(' ', "\n"));
        sandbox.write("src/sum.py", "a + b\n");
        // Git takes a file that is no older than the index for changed, and reads it.
        sandbox.sh("sleep 1; git config gc.auto 0; git add .; git commit -qm Save
            git remote add origin https://github.com/acme/app.git
            git update-ref refs/remotes/origin/main HEAD; git checkout -qb topic");
        sandbox.write("tests/test_app.py", self.lines(5, "def test_N():\n    assert step_N(1)"));
        sandbox.write("src/app.py", format!("port = 80\n{}", self.code()));
        sandbox.sh("sleep 1; git add tests; git commit -qm Test; git add src");
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.track.sandbox
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::of(
            KEPT_IN.map(|it| self.sandbox().path(it)).into(),
            self.sandbox().path("~/removed"),
        )
    }

    /// Undoes all that a row has set up.
    pub fn clear(&self) {
        self.clients.take();
        self.added.take().into_iter().for_each(|file| fs::remove_file(file).unwrap());
        KEPT_IN.iter().for_each(|it| _ = fs::remove_dir_all(self.sandbox().path(it)));
        let transcript = fs::File::options().write(true).open(self.sandbox().transcript().path);
        transcript.unwrap().set_len(self.transcript_size).unwrap();
    }

    /// A hook or the manager, as a live client in tmux starts it.
    pub fn program(&self, name: &str) -> Program<'_> {
        // The manager installs what lies beside it.
        let program =
            if name == "tenter" { self.track.any(binary(name)) } else { self.track.ours(name) };
        program
            .env("CLAUDE_PID", std::process::id().to_string())
            .env("TMUX", format!("{},1,0", self.sandbox().path("~/tmux").display()))
            .env("TMUX_PANE", "%1")
    }

    /// The hook with the arguments that it is wired with for this payload.
    pub fn hook(&self, name: &str, payload: &str) -> Program<'_> {
        let event = tenter::protocol::Event::read(payload.as_bytes()).unwrap();
        let hook = tenter_hooks::all().find(|it| it.name == name).unwrap();
        let trigger = hook.on.iter().find(|it| Some(it.event) == event.kind());
        self.program(name).args(trigger.map_or(&[][..], |it| it.args))
    }
}

/// Text that grows with the site.
impl Site {
    /// `usual` lines at the usual size, each with its number in place of `N`.
    pub fn lines(&self, usual: usize, line: &str) -> String {
        (0..usual * self.scale).map(|it| line.replace('N', &it.to_string()) + "\n").collect()
    }

    pub fn code(&self) -> String {
        self.lines(30, "def step_N(value):\n    return combine(value, weights[N]) + offset")
    }

    pub fn output(&self) -> String {
        self.lines(40, "lib/part0/moduleN.py ..................... [ N%]")
    }

    pub fn request(&self) -> String {
        self.lines(3, "Rename the counter in step N and keep the old name as an alias.")
    }

    pub fn reply(&self) -> String {
        self.lines(6, "The counter in step N has its new name, and the old one still works.")
    }
}

/// Payloads, made from captured ones.
impl Site {
    pub fn event(&self, name: &str, mut fields: Value) -> String {
        if fields["session_id"].is_null() {
            fields["session_id"] = json!("session-1");
        }
        if name.contains("ToolUse") {
            fields["tool_use_id"] = json!(CALL);
        }
        fields["prompt_id"] = json!(if name == "UserPromptSubmit" { "turn-2" } else { TURN });
        payload(&self.track, name, fields)
    }

    /// One with nothing unusual in it but its size.
    pub fn ordinary(&self, name: &str) -> String {
        let mut payload: Value = serde_json::from_str(&self.event(name, json!({}))).unwrap();
        for (field, text) in [
            ("/tool_use_id", "ordinary".into()),
            ("/prompt", self.request()),
            ("/tool_input/content", self.code()),
            ("/tool_input/new_string", self.code()),
            ("/tool_response/stdout", self.output()),
            ("/tool_response/file/content", self.code()),
        ] {
            payload.pointer_mut(field).into_iter().for_each(|it| *it = json!(text));
        }
        payload.to_string()
    }

    pub fn prompt(&self, text: &str) -> String {
        self.event("UserPromptSubmit", json!({"prompt": text}))
    }

    /// A prompt that goes on with an ordinary request.
    pub fn long_prompt(&self, opening: &str) -> String {
        self.prompt(&format!("{opening}\n{}", self.request()))
    }

    pub fn call(&self, tool: &str, input: Value) -> String {
        self.event(&format!("PreToolUse.{tool}"), json!({"tool_name": tool, "tool_input": input}))
    }

    pub fn bash(&self, command: &str) -> String {
        self.call("Bash", json!({"command": command}))
    }

    pub fn ran(&self, command: &str, last_line: &str) -> String {
        let response = json!({"stdout": self.output() + last_line});
        let fields = json!({"tool_input": {"command": command}, "tool_response": response});
        self.event("PostToolUse.Bash", fields)
    }

    /// A file that is about to get ordinary code, after `opening`.
    pub fn write(&self, file: &str, opening: &str) -> String {
        let content = format!("{opening}\n{}", self.code());
        self.call("Write", json!({"file_path": self.sandbox().path(file), "content": content}))
    }

    /// A file that has just been written, and had only its first line before.
    pub fn wrote(&self, file: &str) -> String {
        let (path, content) = (self.sandbox().path(file), self.sandbox().read(file));
        let input = json!({"file_path": path, "content": content});
        let response = json!({"type": "update", "originalFile": content.lines().next()});
        self.event("PostToolUse.Write", json!({"tool_input": input, "tool_response": response}))
    }

    pub fn stop(&self) -> String {
        self.ordinary("Stop")
    }

    pub fn start(&self) -> String {
        without_past(&self.ordinary("SessionStart.startup"))
    }
}

/// What a row sets up.
impl Site {
    /// The session is known, and the log exists.
    pub fn under_way(&self) -> &Self {
        self.sandbox().write("~/.local/state/tenter/decisions.jsonl", "");
        self.after("session-load-guard", self.event("SessionStart.startup", json!({})))
    }

    pub fn settings(&self, toml: &str) -> &Self {
        self.sandbox().write("~/.claude/tenter.toml", toml);
        self
    }

    /// Adds a file that is not there yet.
    pub fn file(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.sandbox().write(path, content);
        self.added.borrow_mut().push(self.sandbox().path(path));
        self
    }

    /// An earlier call of a hook.
    pub fn after(&self, hook: &str, payload: String) -> &Self {
        succeeded(to_the_end(|| self.hook(hook, &payload).stdin(&payload)));
        self
    }

    /// An earlier command of the manager. Returns what it printed.
    pub fn tenter(&self, args: &[&str], input: &str) -> String {
        succeeded(to_the_end(|| self.program("tenter").args(args).stdin(input))).stdout
    }

    pub fn turn(&self, prompt: &str, reply: &str) -> &Self {
        self.turn_with(prompt, &[], reply)
    }

    /// Adds a turn to the transcript, with its calls to tools.
    pub fn turn_with(&self, prompt: &str, calls: &[(&str, Value)], reply: &str) -> &Self {
        let transcript = self.sandbox().transcript();
        let at = transcript.path.metadata().unwrap().len();
        let row = |kind: &str, id: String, content: Value| {
            let usage = json!({"input_tokens": 120_000, "output_tokens": 300});
            let message = json!({"id": id, "role": kind, "content": content, "usage": usage});
            let (time, cwd) = (jiff::Timestamp::now(), json!(self.sandbox().project));
            // In the client's order.
            let row = format!(r#""type":"{kind}","promptId":"{TURN}","message":{message}"#);
            transcript.raw(&format!("{{{row},\"timestamp\":\"{time}\",\"cwd\":{cwd}}}\n"));
        };
        row("user", String::new(), json!(prompt));
        for (index, (tool, input)) in calls.iter().enumerate() {
            let id = format!("call-{at}-{index}");
            let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
            row("assistant", id.clone(), json!([call]));
            transcript.result(&id, "Done", false);
        }
        row("assistant", format!("reply-{at}"), json!([{"type": "text", "text": reply}]));
        self
    }

    /// Puts the next call in the transcript, where a gate would otherwise wait for the client to.
    pub fn announced(&self) -> &Self {
        self.sandbox().transcript().call("message", CALL, "Write", json!({}));
        self
    }

    /// Other live sessions in the project: 3 at the usual size.
    pub fn neighbours(&self) -> &Self {
        for it in 0..3 * self.scale {
            let client = ClientProcess::start();
            let hook = self.program("session-load-guard").client(&client);
            succeeded(hook.session(&format!("other-{it}")).session_start("startup"));
            self.clients.borrow_mut().push(client);
        }
        self
    }

    /// The status line's payload, with the subscription nearly used up.
    pub fn status(&self) -> String {
        let window = json!({"used_percentage": 95, "resets_at": 4_000_000_000_u64});
        self.event("statusline", json!({"rate_limits": {"five_hour": window}}))
    }

    pub fn near_limit(&self) -> &Self {
        self.tenter(&["statusline"], &self.status());
        self
    }

    /// Notes in `~/notes`: 100 at the usual size.
    pub fn notes(&self) -> &Self {
        for it in 0..100 * self.scale {
            self.file(&format!("~/notes/topic-{it}.md"), format!("# Topic {it}\n\nA thought.\n"));
        }
        self.file("~/notes/postgres-replica.md", "# Postgres replica\n")
    }

    /// A ledger of 1,000 runs at the usual size. Each is of other code, so a gate reads them all.
    pub fn ledger(&self) -> &Self {
        self.after("evidence-recorder", self.ran("pytest", "9 passed in 1s"));
        let file = self.sandbox().sh("printf %s ~/.local/state/tenter/ledgers/*.jsonl");
        let (line, blob) =
            (self.sandbox().read(&file), self.sandbox().sh("git rev-parse :src/app.py"));
        let other = |it: usize| line.replace(blob.trim(), &format!("{it:040}"));
        self.sandbox().write(&file, (0..1_000 * self.scale).map(other).collect::<String>());
        self
    }

    /// Repeats a file of the state folder, `usual` times at the usual size.
    pub fn repeat(&self, log: &str, usual: usize) -> &Self {
        let log = format!("~/.local/state/tenter/{log}");
        self.sandbox().write(&log, self.sandbox().read(&log).repeat(usual * self.scale));
        self
    }

    /// Handoffs of sessions that have ended over the last four weeks: 20 at the usual size.
    pub fn handoffs(&self) -> &Self {
        let ended = ClientProcess::start();
        let stop = self.event("Stop", json!({"session_id": "earlier"}));
        succeeded(self.program("stop-handoff").client(&ended).stdin(stop));
        let file = |name: &str| format!("~/.local/state/tenter/handoffs/live-{name}.md");
        let handoff = self.sandbox().read(file("earlier"));
        let (count, now) = (20 * self.scale as u32, jiff::Timestamp::now());
        let written = handoff.lines().find(|it| it.starts_with("written:")).unwrap();
        for it in 1..count {
            let name = format!("{it:08}-0000-4000-8000-000000000000");
            let then = now - Duration::from_hours(28 * 24) * it / count;
            let text = handoff.replace(written, &format!("written: {then}"));
            self.sandbox().write(file(&name), text.replace("earlier", &name));
            let file = fs::File::open(self.sandbox().path(file(&name))).unwrap();
            file.set_modified(then.try_into().unwrap()).unwrap();
        }
        self
    }
}

/// The same payload from a new session, which has no transcript yet.
pub fn without_past(payload: &str) -> String {
    payload.replace("transcript.jsonl", "new.jsonl")
}

#[track_caller]
fn succeeded(answer: Answer) -> Answer {
    assert!(matches!(answer.code, 0 | 2), "{answer}");
    answer
}
