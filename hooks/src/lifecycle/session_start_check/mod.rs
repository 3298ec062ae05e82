mod listeners;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use tenter::git::{Listing, Repo, Upstream};
use tenter::prelude::*;
use tenter::shell::is_among;
use tenter::{dirs, files, process, text};

use super::progress;

hook! {
    /// Tells the model what it is working in.
    ///
    /// One short note when a session starts: the git state, the version of each toolchain that the
    /// project uses, dependencies that are not installed, an env template with no `.env`, and the ports
    /// that have a listener. Docker is asked only if the project has a Dockerfile or a compose file, and
    /// `gh` only if it has a GitHub remote. No env file or token is read.
    name: "session-start-check",
    on: &[SessionStart.of("startup|clear")],
    settings: &[Settings::TABLE],
    run: check,
}

settings! {
    pub struct Settings in "session-start-check" {
        /// The ports on which a listener is worth a mention.
        #[project(Sets)]
        ports: Vec<u16> = vec![3000, 3001, 5173, 8000, 8080],
        /// Commands that the project needs. You are told of one that is missing. None is run.
        #[project(Adds)]
        require: Vec<String> = Vec::new(),
        /// Seconds that the checks get, side by side, at most 20. A slower one is reported as unknown.
        #[project(Sets)]
        timeout: f64 = 3.0,
    }
}

const PYTHON: &str = "pyproject.toml setup.py setup.cfg requirements.txt Pipfile";
const DOCKER: &str = "Dockerfile compose.yaml compose.yml docker-compose.yaml docker-compose.yml";

/// The files that show a language, and the command that prints its version.
const TOOLCHAINS: &[(&str, &[&str])] = &[
    ("package.json tsconfig.json", &["node", "--version"]),
    ("bun.lock bun.lockb", &["bun", "--version"]),
    ("deno.json deno.jsonc", &["deno", "--version"]),
    ("Cargo.toml", &["rustc", "--version"]),
    (PYTHON, &["python3", "--version"]),
    ("go.mod", &["go", "version"]),
    ("Gemfile", &["ruby", "--version"]),
    ("pom.xml build.gradle build.gradle.kts", &["java", "-version"]),
    ("composer.json", &["php", "--version"]),
];

/// What the checks look at. Each may run on a thread of its own.
struct Site {
    dir: PathBuf,
    /// The working directory and those above it, up to the top of the checkout.
    folders: Vec<PathBuf>,
    names: Vec<String>,
    ports: Vec<u16>,
    deadline: Instant,
}

const CHECKS: &[fn(&Site) -> Option<String>] = &[
    Site::git,
    Site::toolchains,
    Site::dependencies,
    Site::env_file,
    Site::ports,
    Site::docker,
    Site::github,
];

fn check(ctx: &Context) -> Result<Verdict> {
    let Settings { mut ports, require, timeout } = ctx.settings();
    ports.retain(|port| !listeners::is_free(*port));
    let dir = dirs::resolve(ctx.cwd());
    let top = ctx.repo().map_or(&dir, |repo| &repo.root);
    let folders: Vec<PathBuf> =
        dir.ancestors().take_while(|it| it.starts_with(top)).map(Into::into).collect();
    let entries = folders.iter().flat_map(fs::read_dir).flatten().flatten();
    let mut names: Vec<_> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    let deadline =
        Instant::now() + Duration::try_from_secs_f64(timeout.min(20.0)).unwrap_or_default();
    let site = Site { dir, folders, names, ports, deadline };

    let mut lines = side_by_side(CHECKS, |check| check(&site));
    let missing: Vec<_> = require.into_iter().filter(|it| which::which(it).is_err()).collect();
    let missing = labelled("Required but not installed", &missing);
    lines.extend(missing.clone());
    let note: Vec<_> = lines.iter().map(|line| text::excerpt(line, 400)).collect();
    Ok(Verdict { notice: missing, ..Verdict::note(note.join("\n")) })
}

fn side_by_side<T: Sync>(items: &[T], work: impl Fn(&T) -> Option<String> + Sync) -> Vec<String> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.iter().map(|item| scope.spawn(|| work(item))).collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()?).collect()
    })
}

fn labelled(label: &str, items: &[String]) -> Option<String> {
    (!items.is_empty()).then(|| format!("{label}: {}", items.join(", ")))
}

impl Site {
    fn has(&self, names: &str) -> bool {
        self.names.iter().any(|name| is_among(names, name))
    }

    /// What a program printed if it succeeded, or else what to report in its place.
    fn ask(&self, argv: &[&str], failed: &'static str) -> Result<String, &'static str> {
        let mut command = Command::new(argv[0]);
        // Asking for a version must not download one.
        command
            .args(&argv[1..])
            .current_dir(&self.dir)
            .env("RUSTUP_AUTO_INSTALL", "0")
            .env("GOTOOLCHAIN", "local");
        match process::run_by(self.deadline, command, b"") {
            Ok(finished) if finished.status.success() => Ok(finished.output),
            Ok(_) => Err(failed),
            Err(error) if error.kind() == ErrorKind::NotFound => Err("not installed"),
            Err(_) => Err("unknown"),
        }
    }

    fn git(&self) -> Option<String> {
        let Some(mut repo) = Repo::discover(&self.dir) else {
            return Some("Not a git repository".into());
        };
        repo.deadline = Some(self.deadline);
        let upstream = match repo.branch().and_then(|branch| repo.upstream(&branch)) {
            Some(Upstream { name, ahead: 0, behind: 0 }) => format!("level with {name}"),
            Some(Upstream { name, ahead, behind }) => {
                format!("{ahead} ahead of and {behind} behind {name}")
            }
            None if Instant::now() >= self.deadline => "upstream unknown".into(),
            None => "no upstream".into(),
        };
        let changes = repo
            .status(Listing::UntrackedFiles)
            .map(|it| text::count(it.len(), "uncommitted file"));
        let changes = changes.unwrap_or_else(|_| "uncommitted files unknown".into());
        Some(format!("{}; {changes}; {upstream}", progress::branch(&repo)))
    }

    fn toolchains(&self) -> Option<String> {
        let used: Vec<_> = TOOLCHAINS.iter().filter(|(markers, _)| self.has(markers)).collect();
        let versions = side_by_side(&used, |(_, argv)| {
            let output = self.ask(argv, "unknown");
            let version =
                output.as_deref().map_or_else(|why| *why, |it| version_in(it).unwrap_or("unknown"));
            Some(format!("{} {version}", argv[0]))
        });
        labelled("Toolchains", &versions)
    }

    fn dependencies(&self) -> Option<String> {
        let declares_packages = |folder: &PathBuf| {
            let manifest = tenter::shell::read_script(&folder.join("package.json"));
            manifest.is_some_and(|it| it.contains("ependencies\"") || it.contains("\"workspaces\""))
        };
        let is_environment =
            |name: &String| self.folders.iter().any(|it| it.join(name).join("pyvenv.cfg").exists());
        let has_environment = || {
            ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().any(|it| dirs::from_env(it).is_some())
                || self.has(".venv venv")
                || self.names.iter().any(is_environment)
        };
        let gaps = [
            (
                "no node_modules",
                !self.has("node_modules .pnp.cjs") && self.folders.iter().any(declares_packages),
            ),
            ("no virtual environment here", self.has(PYTHON) && !has_environment()),
        ];
        let gaps: Vec<_> =
            gaps.into_iter().filter(|(_, is_so)| *is_so).map(|(gap, _)| gap.into()).collect();
        labelled("Dependencies", &gaps)
    }

    fn env_file(&self) -> Option<String> {
        let is_template = |name: &&String| {
            files::is_template(name.as_ref()) && name.split('.').any(|it| it == "env")
        };
        let template =
            self.names.iter().find(is_template).filter(|_| !self.has(".env .env.local"))?;
        Some(format!("There is a {template} but no .env"))
    }

    fn ports(&self) -> Option<String> {
        self.ports.first()?;
        let describe = |(port, process)| match process {
            Some(process) => format!("{port} ({process})"),
            None => format!("{port}"),
        };
        let used: Vec<_> =
            listeners::among(&self.ports, self.deadline).into_iter().map(describe).collect();
        labelled("Ports with a listener", &used)
    }

    fn docker(&self) -> Option<String> {
        let state = self.has(DOCKER).then(|| {
            self.ask(&["docker", "info", "--format", "{{.ServerVersion}}"], "not reachable")
        })?;
        Some(format!("Docker: {}", state.err().unwrap_or("running")))
    }

    /// Only the exit status is used, since the output names the token.
    fn github(&self) -> Option<String> {
        let is_github =
            |url: &String| url.split(['@', '/', ':']).take(6).any(|it| it == "github.com");
        Repo::discover(Path::new(&self.dir))?.remote_urls().iter().find(|url| is_github(url))?;
        let state = self.ask(
            &["gh", "auth", "status", "--hostname", "github.com"],
            "not logged in, or offline",
        );
        Some(format!("gh: {}", state.err().unwrap_or("logged in")))
    }
}

/// The number in `v22.1.0`, `go version go1.23.2 linux/amd64` or `openjdk version "21.0.4"`.
fn version_in(output: &str) -> Option<&str> {
    let runs =
        output.split(|c: char| !c.is_ascii_digit() && c != '.').map(|it| it.trim_matches('.'));
    runs.clone().find(|it| it.contains('.')).or_else(|| runs.into_iter().find(|it| !it.is_empty()))
}
