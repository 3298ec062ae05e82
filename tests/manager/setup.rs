//! What the tests of installing share.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::Value;
use tenter_testkit::{Answer, Program, Sandbox, binary};

pub const SETTINGS: &str = "~/.claude/settings.json";

/// Puts some of the built binaries in `~/dist`, and returns the manager there.
pub fn dist<'a>(sandbox: &'a Sandbox, hooks: &[&str]) -> Program<'a> {
    fs::create_dir_all(sandbox.path("~/dist")).unwrap();
    for name in hooks.iter().chain(&["tenter"]) {
        let (from, to) = (binary(name), sandbox.path("~/dist").join(name));
        // Copied by another process, or a sibling test's fork could hold it open for writing.
        let copy = || sandbox.program("cp").args([&from, &to]).run().assert_silent();
        fs::hard_link(&from, &to).unwrap_or_else(|_| copy());
    }
    sandbox.program(sandbox.path("~/dist/tenter")).env("PATH", "/usr/bin:/bin")
}

#[track_caller]
pub fn ok(manager: &Program, args: &[&str]) -> Answer {
    let answer = manager.clone().args(args).run();
    assert_eq!(answer.code, 0, "{args:?}: {answer}");
    answer
}

#[track_caller]
pub fn refused(manager: &Program, args: &[&str], words: &str) {
    let answer = manager.clone().args(args).run();
    assert_ne!(answer.assert_says(words).code, 0, "{args:?}: {answer}");
}

#[track_caller]
pub fn json(sandbox: &Sandbox, path: &str) -> Value {
    serde_json::from_str(sandbox.read(path).trim_start_matches('\u{feff}')).unwrap()
}

/// Every handler of an event.
pub fn handlers(settings: &Value, event: &str) -> Vec<Value> {
    let groups = settings["hooks"][event].as_array().into_iter().flatten();
    groups.flat_map(|group| group["hooks"].as_array().unwrap().clone()).collect()
}

/// Everything in the home folder but tenter's state, with each file's size.
pub fn tree(sandbox: &Sandbox) -> BTreeMap<PathBuf, u64> {
    let walk = walkdir::WalkDir::new(&sandbox.home).into_iter();
    let entries = walk.filter_entry(|it| !it.path().ends_with(".local/state")).flatten();
    let sized = |entry: walkdir::DirEntry| {
        let size = if entry.file_type().is_dir() { 0 } else { entry.metadata().unwrap().len() };
        (entry.into_path(), size)
    };
    entries.filter(|it| !it.path().ends_with(".local")).map(sized).collect()
}
