use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use tenter::config::Config;
use tenter::prelude::*;
use tenter::wiring::{self, Launch, Scope, Wiring};
use tenter::{dirs, files, process, text};

hook! {
    /// Checks a hook or its configuration as soon as it is edited.
    ///
    /// A broken hook fails open, and nobody notices. A script gets a syntax check by its
    /// interpreter, a look at its `#!` line and execute bit if it is run directly, and a run of
    /// the `test-NAME.*` that lies beside it or in `tests/`. The script itself is not run. A
    /// settings file, a plugin's `hooks.json` or a `tenter.toml` gets the checks of `tenter doctor`.
    name: "hook-edit-smoke",
    on: &[PostToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"file_path":".claude/settings.json"}}"#,
    timeout: 330,
    run: check,
}

settings! {
    pub struct Settings in "hook-edit-smoke" {
        /// A program and its arguments to run in place of the built-in checks. `{file}` is the edited file.
        #[project(IfTrusted)]
        command: Vec<String> = Vec::new(),
        /// Globs of further scripts to check, from the project's root.
        #[project(Adds)]
        paths: Vec<String> = Vec::new(),
        /// Seconds that the checks of one edit may take, at most 300.
        #[project(Sets)]
        timeout: u64 = 45,
    }
}

const MAX_LINES: usize = 30;

struct Language {
    interpreter: &'static str,
    extensions: &'static [&'static str],
    /// Arguments that make it read a script without running any of it. Perl has none.
    check: Option<&'static [&'static str]>,
}

const COMPILE: &str = "import sys; sys.tracebacklimit = 0; compile(open(sys.argv[1], 'rb').read(), sys.argv[1], 'exec')";

#[rustfmt::skip]
const LANGUAGES: &[Language] = &[
    Language { interpreter: "bash", extensions: &["sh", "bash"], check: Some(&["-O", "extglob", "-n"]) },
    Language { interpreter: "sh", extensions: &[], check: Some(&["-n"]) },
    Language { interpreter: "dash", extensions: &[], check: Some(&["-n"]) },
    Language { interpreter: "zsh", extensions: &["zsh"], check: Some(&["-n"]) },
    Language { interpreter: "fish", extensions: &["fish"], check: Some(&["--no-execute"]) },
    Language { interpreter: "node", extensions: &["js", "cjs", "mjs"], check: Some(&["--check"]) },
    Language { interpreter: "python3", extensions: &["py"], check: Some(&["-I", "-c", COMPILE]) },
    Language { interpreter: "ruby", extensions: &["rb"], check: Some(&["-c"]) },
    Language { interpreter: "php", extensions: &["php"], check: Some(&["-l"]) },
    Language { interpreter: "perl", extensions: &["pl"], check: None },
];

fn check(ctx: &Context) -> Result<Verdict> {
    let Some(file) = ctx.event.file().map(|file| ctx.cwd().join(file)) else {
        return Ok(Verdict::PASS);
    };
    let settings: Settings = ctx.settings();
    let Some(subject) = Subject::of(&file, &settings, ctx) else { return Ok(Verdict::PASS) };
    let deadline = Instant::now() + Duration::from_secs(settings.timeout.min(300));
    let smoke = Smoke { ctx, file: &file, deadline };
    let outcome = match (settings.command.split_first(), subject) {
        (Some((program, args)), _) => {
            let args = args.iter().map(|arg| arg.replace("{file}", &file.to_string_lossy()));
            smoke.run(program, args, ctx.dirs.project())
        }
        (None, Subject::Script(launches)) => smoke.script(&launches),
        (None, Subject::Wiring { plugin }) => smoke.wiring(plugin.as_deref()),
        (None, Subject::Config) => smoke.config(),
    };
    let shown = ctx.dirs.show(&file);
    Ok(match outcome {
        Err(Failure::Broken(report)) => Verdict::block(format!(
            "{shown} fails its check, and a broken hook is skipped in silence. Mend it before going on:\n{report}"
        )),
        Err(Failure::Unchecked(why))
            if ctx.session().first_time(&format!("{}: {why}", HOOK.name)) =>
        {
            Verdict::notice(format!("{shown} was not checked: {why}."))
        }
        _ => Verdict::PASS,
    })
}

enum Subject {
    Config,
    Wiring {
        plugin: Option<PathBuf>,
    },
    /// With the handlers that name it.
    Script(Vec<Launch>),
}

impl Subject {
    fn of(file: &Path, settings: &Settings, ctx: &Context) -> Option<Self> {
        let (folder, name) = (file.parent()?, file.file_name()?.to_str()?);
        let homes = || ctx.dirs.config().into_iter().chain([ctx.dirs.project().join(".claude")]);
        let real = file.canonicalize().ok()?;
        let is_settings = |name| {
            folder.ends_with(".claude") && file.ends_with(name)
                || homes().any(|home| home.join(name).canonicalize().is_ok_and(|it| it == real))
        };
        if matches!(name, "tenter.toml" | "tenter.local.md") {
            return Some(Self::Config);
        }
        if name == "hooks.json" {
            // Other agents and webhook servers use the same name for other formats.
            let root = if folder.ends_with("hooks") { folder.parent()? } else { folder };
            let is_ours = root.join(".claude-plugin").exists()
                || root.ends_with(".claude")
                || wiring::script_text(file)?.contains("CLAUDE_PLUGIN_ROOT")
                || folder.ends_with("hooks") && wiring::script_text(file)?.contains("\"hooks\"");
            return is_ours.then(|| Self::Wiring { plugin: Some(root.into()) });
        }
        if name.ends_with(".json")
            && ["settings.json", "settings.local.json"].into_iter().any(is_settings)
        {
            return Some(Self::Wiring { plugin: None });
        }
        let launches = launches_naming(file, &ctx.dirs);
        let is_hook = !launches.is_empty()
            || homes()
                .any(|home| home.join("hooks").canonicalize().is_ok_and(|it| real.starts_with(it)))
            || files::matches_from(ctx.dirs.project(), &settings.paths, file);
        is_hook.then_some(Self::Script(launches))
    }
}

enum Failure {
    Broken(String),
    Unchecked(String),
}

type Outcome = Result<(), Failure>;

struct Smoke<'a> {
    ctx: &'a Context,
    file: &'a Path,
    deadline: Instant,
}

impl Smoke<'_> {
    fn config(&self) -> Outcome {
        let audit = Config::of_file(self.file).audit(&crate::all().collect::<Vec<_>>());
        broken_by(audit.mistakes.iter().map(|it| format!("line {}: {}", it.line, it.message)))
    }

    fn wiring(&self, plugin: Option<&Path>) -> Outcome {
        let mistakes = Wiring::read(self.file, plugin, &self.ctx.dirs).mistakes(&self.ctx.dirs);
        let faults = mistakes.iter().filter(|(_, mistake)| mistake.is_fault);
        broken_by(faults.map(|(line, it)| format!("line {line}: {} {}", it.what, it.fix)))
    }

    fn script(&self, launches: &[Launch]) -> Outcome {
        let is_this = |path: &Path| dirs::resolve(path) == dirs::resolve(self.file);
        let direct = launches.iter().filter(|launch| is_this(&launch.program));
        let cannot_start = direct.filter_map(|launch| launch.mistake(&self.ctx.dirs)).take(1);
        broken_by(cannot_start.map(|it| format!("{} {}", it.what, it.fix)))?;

        let wired =
            launches.iter().find(|launch| launch.interpreted().is_some_and(|it| is_this(&it)));
        let syntax = match language(self.file, wired.map(Launch::name)) {
            Some(Language { interpreter, check: Some(args), .. }) => {
                let args = args.iter().map(|arg| arg.to_string());
                let file = self.file.to_string_lossy().into_owned();
                self.run(interpreter, args.chain([file]), self.ctx.dirs.project())
            }
            _ => Ok(()),
        };
        if !matches!(syntax, Err(Failure::Broken(_))) {
            tests_of(self.file).iter().try_for_each(|test| self.test(test))?;
        }
        syntax
    }

    fn test(&self, test: &Path) -> Outcome {
        let path = test.to_string_lossy().into_owned();
        let (text, folder) = (wiring::script_text(test), test.parent().unwrap_or(test));
        // Its `#!` line is followed by hand, because a file that was just written has no execute bit.
        let first_line = text.as_deref().and_then(|text| text.lines().next()?.strip_prefix("#!"));
        let mut words = first_line.unwrap_or_default().split_whitespace().map(String::from);
        match words.next().or_else(|| Some(language(test, None)?.interpreter.into())) {
            Some(interpreter) => self.run(&interpreter, words.chain([path]), folder),
            None => Ok(()),
        }
    }

    fn run(&self, program: &str, args: impl Iterator<Item = String>, folder: &Path) -> Outcome {
        let mut command = Command::new(program);
        command.args(args).current_dir(folder).env("NO_COLOR", "1");
        match process::run_by(self.deadline, command, b"") {
            Ok(finished) if finished.status.success() => Ok(()),
            Ok(finished) => {
                let output = text::tail(&finished.output, MAX_LINES - 2);
                let report = format!("{output}\n({program}: {})", finished.status);
                Err(Failure::Broken(report.trim_start_matches('\n').into()))
            }
            Err(error) => Err(Failure::Unchecked(match error.kind() {
                ErrorKind::NotFound => format!("`{program}` is not installed"),
                ErrorKind::TimedOut => format!("`{program}` did not finish in time"),
                _ => format!("`{program}` could not run ({error})"),
            })),
        }
    }
}

fn broken_by(lines: impl Iterator<Item = String>) -> Outcome {
    let lines: Vec<_> = lines.take(MAX_LINES - 1).map(|line| text::excerpt(&line, 500)).collect();
    if lines.is_empty() { Ok(()) } else { Err(Failure::Broken(lines.join("\n"))) }
}

/// By the interpreter that is wired to run it, else its `#!` line, else its extension.
fn language(script: &Path, wired: Option<&str>) -> Option<&'static Language> {
    let text = wiring::script_text(script)?;
    let extension = script.extension().and_then(|it| it.to_str()).unwrap_or_default();
    let by_extension = LANGUAGES.iter().find(|language| language.extensions.contains(&extension));
    let Some(named) = wired.or(wiring::shebang(&text)).and_then(|it| it.rsplit('/').next()) else {
        return by_extension;
    };
    let unversioned =
        |name: &str| name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.').to_owned();
    match named {
        "uv" => by_extension,
        // `node --check` reads TypeScript as JavaScript.
        _ if extension.ends_with("ts") => None,
        _ => LANGUAGES.iter().find(|it| unversioned(it.interpreter) == unversioned(named)),
    }
}

fn tests_of(script: &Path) -> Vec<PathBuf> {
    let (Some(folder), Some(name)) = (script.parent(), script.file_stem()) else {
        return Vec::new();
    };
    let wanted = format!("test-{}", name.display());
    let files = [folder.into(), folder.join("tests")].into_iter().flat_map(fs::read_dir).flatten();
    let files = files.flatten().map(|entry| entry.path());
    let mut tests: Vec<_> =
        files.filter(|path| path.file_stem().is_some_and(|it| *it == *wanted)).collect();
    tests.sort();
    tests
}

/// The handlers that name a file, in the settings and in a plugin that the project holds it in.
fn launches_naming(file: &Path, dirs: &dirs::Dirs) -> Vec<Launch> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let roots = file.ancestors().skip(1).take_while(|dir| dir.starts_with(dirs.project()));
    let plugins = roots.map(|root| (root.join("hooks/hooks.json"), Some(root)));
    let is_file = |named: PathBuf| dirs::resolve(&named) == dirs::resolve(file);
    Scope::ALL
        .into_iter()
        .filter_map(|scope| Some((scope.path(dirs).ok()?, None)))
        .chain(plugins)
        // This is asked after every edit, so a file is parsed only if it may hold the answer.
        .filter(|(path, _)| wiring::script_text(path).is_some_and(|text| text.contains(&*name)))
        .flat_map(|(path, plugin)| Wiring::read(&path, plugin, dirs).entries)
        .filter_map(|entry| entry.launch.filter(|launch| launch.files().any(is_file)))
        .collect()
}
