//! What a command handler starts, and whether it can.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Mistake;
use crate::dirs::{self, Dirs};
use crate::shell::is_among;
use crate::text;

/// Words that the shell handles itself, so that there is no program to look for.
const BUILT_IN: &str = ". : [ [[ { ! alias builtin case cd command declare echo eval exit export \
    false for function if kill local printf pwd read readonly return set shift source test time \
    trap true type ulimit umask unset until wait while";

/// Programs whose first argument is the script that they run.
const INTERPRETERS: &str = "bash bun dash fish node perl php python python3 ruby sh zsh";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Launch {
    /// Of a shell line, the first. A bare name stays bare if it is not on `PATH`.
    pub program: PathBuf,
    /// The words after it, with the variables that are known here filled in.
    pub args: Vec<String>,
    /// The handler has no `args`, so `/bin/sh` reads its command.
    has_shell: bool,
    /// The program as it was written.
    written: String,
    /// The line goes on when the program fails.
    has_fallback: bool,
    project: PathBuf,
}

impl Launch {
    /// `None` for a handler of another type, and for a line that cannot be split into words.
    pub fn of(fields: &Value, plugin: Option<&Path>, dirs: &Dirs) -> Option<Self> {
        let command = fields["command"].as_str()?;
        let listed = fields["args"].as_array();
        let has_shell = listed.is_none();
        let home = dirs.home.as_deref().filter(|_| has_shell);
        let variables = [
            ("CLAUDE_PROJECT_DIR", Some(dirs.project())),
            ("CLAUDE_PLUGIN_ROOT", plugin),
            ("HOME", home),
        ];
        let expand = |word: &str| {
            let spelled_out = home.and(word.strip_prefix("~/")).map(|rest| format!("$HOME/{rest}"));
            let mut word = spelled_out.unwrap_or_else(|| word.into());
            for (name, value) in variables {
                let Some(value) = value.map(Path::to_string_lossy) else { continue };
                word = word.replace(&format!("${{{name}}}"), &value);
                if has_shell {
                    word = word.replace(&format!("${name}/"), &format!("{value}/"));
                }
            }
            word
        };
        let words: Vec<String> = match listed {
            Some(args) => {
                let args = args.iter().filter_map(Value::as_str);
                std::iter::once(command).chain(args).map(Into::into).collect()
            }
            None => shlex::split(command)?,
        };
        let is_prefix = |word: &&String| {
            let assigns = word.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
            has_shell && (assigns && !word.contains(['(', '`']) || *word == "exec")
        };
        let mut words = words.iter().skip_while(is_prefix);
        let written = words.next()?.trim_end_matches(';').to_owned();
        let program = expand(&written);
        let program = if program.contains('/') {
            dirs::normalize(&dirs.project().join(program))
        } else {
            which::which(&program).unwrap_or_else(|_| program.into())
        };
        let (args, has_fallback) =
            (words.map(|word| expand(word)).collect(), command.contains("||"));
        Some(Self {
            program,
            args,
            has_shell,
            written,
            has_fallback,
            project: dirs.project().into(),
        })
    }

    pub fn name(&self) -> &str {
        self.program.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// The files that it names, its program first.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let args = self.args.iter().map(|arg| self.project.join(arg.trim_end_matches(';')));
        let files = std::iter::once(self.program.clone()).chain(args);
        files.filter(|path| path.is_absolute() && path.is_file())
    }

    /// The file that it hands to an interpreter.
    pub fn interpreted(&self) -> Option<PathBuf> {
        let is_interpreter = is_among(INTERPRETERS, self.name());
        let script = self.args.first().filter(|arg| is_interpreter && arg.contains(['/', '.']))?;
        (!script.starts_with('-') && self.is_literal(script)).then(|| self.project.join(script))
    }

    fn is_literal(&self, word: &str) -> bool {
        let is_syntax = |c| "$`*?;|&<>()".contains(c);
        !(word.contains("${") || self.has_shell && word.contains(is_syntax))
    }

    /// Why it would not start.
    pub fn mistake(&self, dirs: &Dirs) -> Option<Mistake> {
        let written = &self.written;
        let is_for_shell = written.starts_with(['~', '$']) && !written.starts_with("${CLAUDE_");
        if !self.has_shell && !self.program.exists() && (is_for_shell || written.contains(" -")) {
            return Some(Mistake::fault(
                format!(
                    "With `args` there is no shell, so `{written}` is taken as a file's exact name."
                ),
                "Write the program's absolute path, or remove `args`.",
            ));
        }
        let is_built_in = self.has_shell && BUILT_IN.split_whitespace().any(|word| word == written);
        if is_built_in || !self.is_literal(&self.program.to_string_lossy()) {
            return None;
        }
        let mistake = self.obstacle(dirs)?;
        Some(Mistake { is_fault: mistake.is_fault && !self.has_fallback, ..mistake })
    }

    fn obstacle(&self, dirs: &Dirs) -> Option<Mistake> {
        let shown = dirs.show(&self.program);
        let missing = |shown: &str| {
            let what = format!("{shown} does not exist, so the hook cannot start.");
            Some(Mistake::fault(what, "Put it back, correct the path, or remove the handler."))
        };
        if self.program.is_relative() {
            let what = format!("`{shown}` is not on PATH, so the hook cannot start.");
            return Some(Mistake::fault(what, "Install it, or write its absolute path."));
        }
        let Some(meta) = self.program.metadata().ok().filter(|meta| meta.is_file()) else {
            return missing(&shown);
        };
        if meta.permissions().mode() & 0o111 == 0 {
            let fix = format!("Run `chmod +x {}`.", text::quote(&self.program.to_string_lossy()));
            return Some(Mistake::fault(format!("{shown} is not executable."), fix));
        }
        if let Some(script) = self.interpreted().filter(|script| !script.exists()) {
            return missing(&dirs.show(&script));
        }
        let script = script_text(&self.program)?;
        if script.is_empty() {
            return Some(Mistake::fault(
                format!("{shown} is empty."),
                "Put it back, or remove the handler.",
            ));
        }
        let Some(interpreter) = shebang(&script) else {
            // A shell that cannot start a file reads it as a script of its own.
            let is_read_by_shell = self.has_shell
                && !script.starts_with('\u{feff}')
                && self.program.extension().is_none_or(|extension| extension == "sh");
            return Some(Mistake {
                is_fault: !is_read_by_shell,
                what: format!("{shown} is run directly, but its first two bytes are not `#!`."),
                fix: "Start it with a line such as `#!/usr/bin/env bash`, with no byte order mark."
                    .into(),
            });
        };
        if script.split('\n').next().is_some_and(|line| line.ends_with('\r')) {
            let what = format!("{shown} has Windows line endings, which break its `#!` line.");
            return Some(Mistake::fault(what, "Save it with LF line endings."));
        }
        which::which(interpreter).is_err().then(|| {
            let what = format!("{shown} needs `{interpreter}`, which is not installed.");
            Mistake::fault(what, "Install it, or correct the `#!` line.")
        })
    }
}

/// The content of a file that is a script and not a compiled program, exactly as it starts.
pub fn script_text(path: &Path) -> Option<String> {
    path.metadata().ok().filter(|meta| meta.is_file() && meta.len() <= 1 << 20)?;
    let bytes = fs::read(path).ok().filter(|bytes| !bytes.contains(&0))?;
    Some(String::from_utf8_lossy(&bytes).into())
}

/// The interpreter that a script's first line asks for.
pub fn shebang(script: &str) -> Option<&str> {
    let mut words = script.lines().next()?.strip_prefix("#!")?.split_whitespace();
    match words.next()? {
        "/usr/bin/env" => words.find(|word| !word.starts_with('-') && !word.contains('=')),
        interpreter => Some(interpreter),
    }
}
