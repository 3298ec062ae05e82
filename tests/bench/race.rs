//! Starts programs in turns, so that each meets the same machine, and compares their times.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tenter_testkit::{Program, Sandbox, binary};

const ROUNDS: usize = 300;

/// A repository in a throw-away home, where no program but git and the shells can be found.
pub struct Track {
    pub sandbox: Sandbox,
    filters: Vec<String>,
}

/// A program with what it reads.
pub struct Entrant {
    command: Command,
    dir: PathBuf,
    input: PathBuf,
    /// The exit codes that it may have.
    codes: [i32; 2],
}

impl Track {
    pub fn new() -> Self {
        let sandbox = Sandbox::new()
            .file("src/app.py", "port = 80\n")
            .file("README.md", "# App\n")
            .committed();
        sandbox.sh(
            "mkdir ~/bin; for it in git sh bash; do ln -s \"$(command -v $it)\" ~/bin/; done
            echo 'int main(void) { return 0; }' > ~/floor.c
            cc -O2 -static -o ~/bin/floor ~/floor.c || cc -O2 -o ~/bin/floor ~/floor.c
            cp ~/bin/floor ~/primer",
        );
        Self { sandbox, filters: std::env::args().skip(1).collect() }
    }

    pub fn wants(&self, name: &str) -> bool {
        self.filters.is_empty() || self.filters.iter().any(|it| name.contains(it))
    }

    /// A new copy, as the floor is, because how a file lies in the page cache changes its start-up.
    pub fn ours(&self, name: &str) -> Program<'_> {
        let copy = self.sandbox.path("~/installed").join(name);
        if !copy.exists() {
            fs::create_dir_all(self.sandbox.path("~/installed")).unwrap();
            fs::copy(binary(name), &copy).unwrap();
        }
        self.any(copy)
    }

    pub fn any(&self, program: PathBuf) -> Program<'_> {
        let program =
            self.sandbox.program(program).env("CLAUDE_PROJECT_DIR", &self.sandbox.project);
        program.env("PATH", self.sandbox.path("~/bin"))
    }

    /// A static program that does nothing: the least that any hook can cost.
    pub fn floor(&self) -> Entrant {
        self.enter(&self.any(self.sandbox.path("~/bin/floor")), "")
    }

    /// Goes first in a turn, to take the cold caches. The floor itself would warm its own pages.
    pub fn primer(&self) -> Entrant {
        self.enter(&self.any(self.sandbox.path("~/primer")), "")
    }

    pub fn enter(&self, program: &Program, input: impl AsRef<[u8]>) -> Entrant {
        self.enter_command(program.command(), input)
    }

    pub fn enter_command(&self, given: Command, input: impl AsRef<[u8]>) -> Entrant {
        let path = self.sandbox.path("~/inputs").join(tenter::text::digest(&input));
        self.sandbox.write(&path, input);
        // Given a folder, a static program starts its child by `fork`, which takes the longer the more
        // memory it holds. So the benchmark goes to the folder itself.
        let mut command = Command::new(given.get_program());
        command.args(given.get_args()).env_clear().envs(variables(&given));
        Entrant {
            command,
            dir: given.get_current_dir().unwrap().into(),
            input: path,
            codes: [0, 2],
        }
    }
}

impl Entrant {
    pub fn exiting(self, codes: [i32; 2]) -> Self {
        Self { codes, ..self }
    }

    fn time(&mut self) -> Duration {
        self.command
            .stdin(File::open(&self.input).unwrap())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        std::env::set_current_dir(&self.dir).unwrap();
        let (status, time) = to_the_end(|| {
            let started = Instant::now();
            (self.command.status().unwrap(), started.elapsed())
        });
        // One that fails early would look fast.
        assert!(
            status.code().is_some_and(|it| self.codes.contains(&it)),
            "{:?}: {status}",
            self.command
        );
        time
    }

    /// Its peak memory in MB, where GNU time is installed.
    pub fn memory(&self) -> Option<f64> {
        let report = self.under("/usr/bin/time", &["-f", "%M"])?;
        Some(report.lines().last()?.parse::<f64>().ok()? / 1024.0)
    }

    /// The symbol of each function that it runs.
    pub fn functions(&self) -> BTreeSet<String> {
        let profile = self.input.with_extension("profile");
        let to_file = format!("--callgrind-out-file={}", profile.display());
        let flags = ["--tool=callgrind", "--demangle=no", "--compress-strings=no", &to_file];
        self.under("/usr/bin/valgrind", &flags).expect("valgrind is installed");
        let profile = fs::read_to_string(profile).unwrap();
        let names = profile.lines().filter_map(|it| it.strip_prefix("fn=")?.split('\'').next());
        names.map(String::from).collect()
    }

    /// What a tool that runs it prints on stderr.
    fn under(&self, tool: &str, flags: &[&str]) -> Option<String> {
        let output = Command::new(tool)
            .args(flags)
            .arg(self.command.get_program())
            .args(self.command.get_args())
            .env_clear()
            .envs(variables(&self.command))
            .current_dir(&self.dir)
            .stdin(File::open(&self.input).ok()?)
            .output();
        Some(String::from_utf8_lossy(&output.ok()?.stderr).into())
    }
}

fn variables(command: &Command) -> impl Iterator<Item = (&OsStr, &OsStr)> {
    command.get_envs().filter_map(|(name, value)| Some((name, value?)))
}

/// Also waits for the workers that `start` leaves behind: they inherit a pipe, and hold it open.
pub fn to_the_end<T>(start: impl FnOnce() -> T) -> T {
    let (mut reader, writer) = io::pipe().unwrap();
    let inherited = rustix::io::dup(writer).unwrap();
    let result = start();
    drop(inherited);
    io::copy(&mut reader, &mut io::sink()).unwrap();
    result
}

/// Each one's lower quartile in milliseconds, which a busy machine disturbs less than the median.
/// `reset` follows every round, and is not timed.
pub fn race(entrants: &mut [Entrant], patience: Duration, reset: impl Fn()) -> Vec<f64> {
    // The first start fills caches and state.
    entrants.iter_mut().for_each(|it| _ = it.time());
    reset();
    let (mut times, started) = (vec![Vec::new(); entrants.len()], Instant::now());
    for _ in (0..ROUNDS).take_while(|round| *round < 7 || started.elapsed() < patience) {
        times.iter_mut().zip(&mut *entrants).for_each(|(times, it)| times.push(it.time()));
        reset();
    }
    let quartile = |mut times: Vec<Duration>| {
        times.sort();
        times[times.len() / 4].as_secs_f64() * 1e3
    };
    times.into_iter().map(quartile).collect()
}
