//! Finds out which programs a hook starts, so that the same commands can be timed alone.
//!
//! For one run, `PATH` is `~/spy`, where each name of `~/bin` leads to the benchmark itself.
//! A program that is started by its full path is not seen.

use std::collections::BTreeMap;
use std::os::unix::fs::symlink;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io};

use tenter::process::{exit_code, file_holding};
use tenter_testkit::{Answer, Program};

use crate::race::{Entrant, Track, to_the_end};

/// A command's words, variables, folder, input, exit code and parent.
type Record = (Vec<String>, BTreeMap<String, String>, PathBuf, String, i32, u32);

pub struct Child {
    pub words: Vec<String>,
    /// A worker started it, so nobody waited for it.
    pub is_detached: bool,
    pub entrant: Entrant,
}

impl Child {
    pub fn is_git(&self) -> bool {
        self.words[0].ends_with("/git")
    }
}

/// When started under the name of another program, runs that one, records it and exits.
pub fn take_over() {
    let mut words: Vec<_> = env::args().collect();
    let (Ok(home), name) = (env::var("HOME"), tenter::files::name(Path::new(&words[0]))) else {
        return;
    };
    if !Path::new(&format!("{home}/spy/{name}")).exists() {
        return;
    }
    words[0] = format!("{home}/bin/{name}");
    let unspied = |value: String| value.replace(&format!("{home}/spy"), &format!("{home}/bin"));
    let vars = env::vars().map(|(name, value)| (name, unspied(value))).collect();
    let (dir, parent) = (env::current_dir().unwrap(), parent_id());
    let log = format!("{home}/spied/{}", jiff::Timestamp::now().as_nanosecond());
    let input = io::read_to_string(io::stdin()).unwrap();
    let status =
        command(&words, &vars, &dir).stdin(file_holding(input.as_bytes()).unwrap()).status();
    let code = exit_code(status.unwrap());
    let record: Record = (words, vars, dir, input, code, parent);
    fs::write(log, serde_json::to_vec(&record).unwrap()).unwrap();
    #[allow(clippy::exit, clippy::disallowed_methods, reason = "it stands in for that program")]
    std::process::exit(code);
}

fn command(words: &[String], vars: &BTreeMap<String, String>, dir: &Path) -> Command {
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).env_clear().envs(vars).current_dir(dir);
    command
}

/// Puts a spy in front of every program in `~/bin`.
pub fn install(track: &Track) {
    let spies = track.sandbox.path("~/spy");
    fs::create_dir(&spies).unwrap();
    fs::create_dir(track.sandbox.path("~/spied")).unwrap();
    for program in fs::read_dir(track.sandbox.path("~/bin")).unwrap().flatten() {
        symlink(env::current_exe().unwrap(), spies.join(program.file_name())).unwrap();
    }
}

/// Runs a program once. Returns its answer and what it started, in order.
pub fn watch(track: &Track, program: &Program, input: &str) -> (Answer, Vec<Child>) {
    let mut watched = program.clone().env("PATH", track.sandbox.path("~/spy")).command();
    watched.stdin(file_holding(input.as_bytes()).unwrap());
    watched.stdout(Stdio::piped()).stderr(Stdio::piped());
    let (pid, output) = to_the_end(|| {
        let child = watched.spawn().unwrap();
        (child.id(), child.wait_with_output().unwrap())
    });
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into());

    let logs = fs::read_dir(track.sandbox.path("~/spied")).unwrap();
    let mut logs: Vec<_> = logs.map(|it| it.unwrap().path()).collect();
    logs.sort();
    let child = |log: PathBuf| {
        let (words, vars, dir, input, code, parent): Record =
            serde_json::from_slice(&fs::read(&log).unwrap()).unwrap();
        fs::remove_file(log).unwrap();
        // A test that failed on broken code passes once that is put back.
        let entrant = track.enter_command(command(&words, &vars, &dir), input).exiting([code, 0]);
        Child { words, is_detached: parent != pid, entrant }
    };
    (
        Answer { stdout, stderr, code: exit_code(output.status) },
        logs.into_iter().map(child).collect(),
    )
}
