//! Starts programs in turns, so that each meets the same machine, and compares their medians.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use tenter_testkit::{Program, Sandbox, binary};

const ROUNDS: usize = 300;
const PATIENCE: Duration = Duration::from_secs(3);

/// A repository in a throw-away home, where no program but git and the shell can be found.
pub struct Track {
    pub sandbox: Sandbox,
    filters: Vec<String>,
}

/// A program with what it reads.
pub struct Entrant {
    command: Command,
    input: PathBuf,
}

impl Track {
    pub fn new() -> Self {
        let sandbox = Sandbox::new()
            .file("src/app.py", "port = 80\n")
            .file("README.md", "# App\n")
            .committed();
        sandbox.sh("mkdir ~/bin; for it in git sh; do ln -s \"$(command -v $it)\" ~/bin/; done
            echo 'int main(void) { return 0; }' > ~/floor.c
            cc -O2 -static -o ~/bin/floor ~/floor.c || cc -O2 -o ~/bin/floor ~/floor.c");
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

    pub fn enter(&self, program: &Program, input: impl AsRef<[u8]>) -> Entrant {
        let path = self.sandbox.path("~/inputs").join(tenter::text::digest(&input));
        self.sandbox.write(&path, input);
        Entrant { command: program.command(), input: path }
    }
}

impl Entrant {
    fn time(&mut self) -> Duration {
        self.command
            .stdin(File::open(&self.input).unwrap())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let started = Instant::now();
        let status = self.command.status().unwrap();
        // One that fails early would look fast.
        assert!(matches!(status.code(), Some(0 | 2)), "{:?}: {status}", self.command);
        started.elapsed()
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
            .envs(self.command.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .current_dir(self.command.get_current_dir()?)
            .stdin(File::open(&self.input).ok()?)
            .output();
        Some(String::from_utf8_lossy(&output.ok()?.stderr).into())
    }
}

/// Each one's median, in milliseconds.
pub fn race(entrants: &mut [Entrant]) -> Vec<f64> {
    // The first start fills caches and state.
    entrants.iter_mut().for_each(|it| _ = it.time());
    let (mut times, started) = (vec![Vec::new(); entrants.len()], Instant::now());
    for _ in (0..ROUNDS).take_while(|round| *round < 5 || started.elapsed() < PATIENCE) {
        times.iter_mut().zip(&mut *entrants).for_each(|(times, it)| times.push(it.time()));
    }
    let median = |mut times: Vec<Duration>| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e3
    };
    times.into_iter().map(median).collect()
}
