//! The hooks that run a project's own tools. `.ci/tools` installs the real ones.

mod client;
mod commit;
mod commit_verify;
mod compiled;
mod javascript;
mod old_faults;
mod python;
mod runner;
mod tdd;
mod verify;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tenter_testkit::{Answer, Program, Sandbox, skip};

/// A program on `PATH`. Without it, the test is reported as skipped.
pub fn tool(name: &str) -> Option<PathBuf> {
    let found = env::split_paths(&path()).map(|dir| dir.join(name)).find(|it| it.is_file());
    if found.is_none() {
        skip(&format!("{name} is not on PATH: see .ci/tools"));
    }
    found
}

/// The toolchain's own folder comes first, as rustup's proxies do not work in another home.
fn path() -> OsString {
    let toolchain = Path::new(env!("CARGO")).with_file_name("");
    let inherited = env::var_os("PATH").unwrap();
    env::join_paths([toolchain].into_iter().chain(env::split_paths(&inherited))).unwrap()
}

/// A sandbox, with a space in its path, whose project has these tools in `folder`. A version at
/// the end of a name, as in `tsc5`, is left off.
fn installed(folder: &str, tools: &[&str]) -> Option<Sandbox> {
    let sandbox = Sandbox::with_home("my home");
    std::fs::create_dir_all(sandbox.path(folder)).unwrap();
    for name in tools {
        let plain = if *name == "flake8" { name } else { name.trim_end_matches(char::is_numeric) };
        std::os::unix::fs::symlink(tool(name)?, sandbox.path(folder).join(plain)).unwrap();
    }
    Some(sandbox)
}

fn node_project(tools: &[&str]) -> Option<Sandbox> {
    Some(installed("node_modules/.bin", tools)?.file("package.json", "{}\n"))
}

fn python_project(tools: &[&str]) -> Option<Sandbox> {
    Some(installed(".venv/bin", tools)?.file("pyproject.toml", ""))
}

const TSCONFIG: &str =
    r#"{"compilerOptions": {"strict": true, "types": [], "lib": ["es5"], "skipLibCheck": true}}"#;

fn call(sandbox: &Sandbox, file: &str) -> Value {
    json!({"tool_name": "Write", "tool_input": {"file_path": sandbox.path(file)}})
}

trait Edits {
    /// A hook that can find the real tools.
    fn checker(&self, hook: &str) -> Program<'_>;
    /// Writes a file and tells a hook.
    fn save(&self, hook: &str, file: &str, text: &str) -> Answer;
    fn configure(&self, toml: &str);
}

impl Edits for Sandbox {
    fn checker(&self, hook: &str) -> Program<'_> {
        self.hook(hook).env("PATH", path())
    }

    fn save(&self, hook: &str, file: &str, text: &str) -> Answer {
        self.write(file, text);
        self.checker(hook).event("PostToolUse", call(self, file))
    }

    fn configure(&self, toml: &str) {
        self.write("~/.claude/tenter.toml", toml);
    }
}

trait Expect {
    fn blocks_with(&self, words: &str) -> &Self;
    fn notes(&self, words: &str) -> &Self;
    /// The user is told, and the model is not.
    fn only_notices(&self, words: &str);
    fn omits(&self, words: &str) -> &Self;
}

impl Expect for Answer {
    #[track_caller]
    fn blocks_with(&self, words: &str) -> &Self {
        assert!(self.blocks(), "expected a block: {self}");
        self.assert_says(words)
    }

    #[track_caller]
    fn notes(&self, words: &str) -> &Self {
        assert!(self.to_string().starts_with("note "), "expected a note: {self}");
        self.assert_says(words)
    }

    #[track_caller]
    fn only_notices(&self, words: &str) {
        assert!(self.to_string().starts_with("notice "), "expected a notice: {self}");
        self.assert_says(words);
    }

    #[track_caller]
    fn omits(&self, words: &str) -> &Self {
        assert!(!self.to_string().contains(words), "did not expect {words:?} in:\n{self}");
        self
    }
}

/// Runs the command that a note of `format-check` ends with.
#[track_caller]
fn follow(sandbox: &Sandbox, note: &Answer) {
    let note = note.notes("is not formatted").to_string();
    let line = note.split_once("run: ").unwrap().1;
    let answer = sandbox.program("sh").env("PATH", path()).args(["-ec", line]).run();
    assert_eq!(answer.code, 0, "{line}: {answer}");
}

/// The file that the commit hooks lock while they read or rewrite a commit's files.
fn commit_lock(repo: &Sandbox) -> std::fs::File {
    let root = repo.project.as_os_str().as_encoded_bytes();
    let lock = format!("~/.local/state/tenter/commit-locks/{}", tenter::text::digest(root));
    repo.write(&lock, "");
    std::fs::File::open(repo.path(lock)).unwrap()
}
