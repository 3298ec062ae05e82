use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs};

use serde_json::{Value, json};

use crate::{Answer, binary};

/// A home folder with a project in it, at `~/project`.
pub struct Sandbox {
    _root: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        Self::with_home("home")
    }

    pub fn with_home(name: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join(name);
        let project = home.join("project");
        fs::create_dir_all(&project).unwrap();
        let sandbox = Self { _root: root, home, project };
        sandbox.file(
            "~/.gitconfig",
            "[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n",
        )
    }

    /// A path in the project or, after `~/`, in the home folder.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        path.as_ref()
            .strip_prefix("~")
            .map_or_else(|_| self.project.join(&path), |rest| self.home.join(rest))
    }

    /// Writes a file, which is executable if it starts with `#!`.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &content).unwrap();
        if content.as_ref().starts_with(b"#!") {
            fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    pub fn file(self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> Self {
        self.write(path, content);
        self
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// The value that a state file holds now.
    #[track_caller]
    pub fn stored(&self, path: impl AsRef<Path>) -> Value {
        serde_json::from_str(self.read(path).lines().last().unwrap()).unwrap()
    }

    /// Commits everything in the project, which becomes a repository if it is not one.
    pub fn committed(self) -> Self {
        self.sh("git init -q && git add -A && git commit -q --allow-empty -m Save");
        self
    }

    /// Has the manager install these hooks or profiles.
    pub fn installed(self, names: &[&str]) -> Self {
        let answer = self.tenter(&[&["install", "--yes"], names].concat());
        assert_eq!(answer.code, 0, "{answer}");
        self
    }

    /// Really runs a set-up script in the project, and returns what it printed.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let answer = self.program("sh").args(["-ec", script]).run();
        assert_eq!(answer.code, 0, "{script}: {answer}");
        answer.stdout
    }

    /// One of the workspace's hooks, as the client would start it.
    pub fn hook(&self, name: &str) -> Program<'_> {
        self.program(binary(name)).env("CLAUDE_PROJECT_DIR", &self.project)
    }

    /// Runs the manager in the project.
    pub fn tenter(&self, args: &[&str]) -> Answer {
        self.program(binary("tenter")).args(args).run()
    }

    pub fn program(&self, program: impl Into<OsString>) -> Program<'_> {
        Program {
            sandbox: self,
            program: program.into(),
            args: Vec::new(),
            env: Vec::new(),
            dir: self.project.clone(),
            session: "session-1".into(),
        }
    }
}

/// A program that can be run any number of times in a sandbox.
#[derive(Clone)]
pub struct Program<'a> {
    sandbox: &'a Sandbox,
    program: OsString,
    args: Vec<OsString>,
    env: Vec<(OsString, OsString)>,
    dir: PathBuf,
    pub(crate) session: String,
}

impl Program<'_> {
    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().into()));
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.env.push((name.into(), value.as_ref().into()));
        self
    }

    pub fn dir(self, dir: impl AsRef<Path>) -> Self {
        Self { dir: self.sandbox.path(dir), ..self }
    }

    pub fn headless(self) -> Self {
        self.env("CLAUDE_CODE_SESSION_ATTENDED", "0")
    }

    pub fn command(&self) -> Command {
        let binaries = binary("deps").with_file_name("");
        let path = env::var_os("PATH").unwrap_or_default();
        let path = env::join_paths([binaries].into_iter().chain(env::split_paths(&path))).unwrap();
        let mut command = Command::new(&self.program);
        command.args(&self.args).current_dir(&self.dir).env_clear();
        command
            .env("HOME", &self.sandbox.home)
            .env("PATH", path)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("LANG", "C.UTF-8");
        command.envs(self.env.iter().cloned());
        command
    }

    pub fn run(&self) -> Answer {
        self.stdin("")
    }

    pub fn stdin(&self, input: impl AsRef<[u8]>) -> Answer {
        let mut child = self
            .command()
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
        let output = std::thread::scope(|scope| {
            // A program may exit without reading.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let code = output
            .status
            .code()
            .unwrap_or_else(|| panic!("{}: {}", output.status, text(&output.stderr)));
        Answer { stdout: text(&output.stdout), stderr: text(&output.stderr), code }
    }

    /// Sends an event with the fields that the client always adds. `fields` wins over those.
    pub fn event(&self, name: &str, fields: Value) -> Answer {
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        let mut payload = json!({
            "session_id": self.session,
            "transcript_path": self.sandbox.transcript_of(&self.session).path,
            "cwd": self.dir,
            "permission_mode": "default",
            "hook_event_name": name,
            "tool_use_id": format!("toolu_{}", CALLS.fetch_add(1, Ordering::Relaxed)),
        });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.stdin(payload.to_string())
    }

    /// A tool call that is about to run.
    pub fn call(&self, tool: &str, input: Value) -> Answer {
        self.event("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    pub fn write(&self, file: &str, content: &str) -> Answer {
        self.call("Write", json!({"file_path": file, "content": content}))
    }

    pub fn bash(&self, command: &str) -> Answer {
        self.call("Bash", json!({"command": command}))
    }
}
