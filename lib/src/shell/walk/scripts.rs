//! Shells, interpreters, and the scripts that they are given.

use std::io::Read;

use super::scope::POSITIONAL;
use super::{CALL_WEIGHT, Exit, Status, Walker};
use crate::shell::indirect::code::{self, Action, Language, Surroundings};
use crate::shell::unknown::{Origin, UNKNOWN, is_unknown};
use crate::shell::{Arg, Call, Flags, Redirect, SHELLS, is_among};

/// How much of the line's work one script on disk may use.
const SCRIPT_SHARE: usize = 5_000 * CALL_WEIGHT;

/// Folders whose programs are installed tools, which rules know by name.
const TOOL_FOLDERS: &[&str] = &["/usr/", "/bin/", "/sbin/", "/opt/homebrew/", "/nix/"];
const PACKAGE_FOLDERS: &[&str] = &["/node_modules/", "venv/bin/", "/vendor/bin/"];

struct Interpreter {
    /// Without a version, so `python` is also `python3.12`.
    names: &'static str,
    language: Language,
    extensions: &'static str,
    /// Flags whose value is code.
    inline: &'static str,
    valued: &'static str,
    /// Flags with which it runs nothing.
    unless: &'static str,
}

#[rustfmt::skip]
const INTERPRETERS: &[Interpreter] = &[
    Interpreter { names: "python pypy py", language: Language::Python, extensions: "py", inline: "-c", valued: "-c -m -W -X", unless: "-V" },
    Interpreter { names: "node nodejs tsx ts-node bun deno zx", language: Language::JavaScript, extensions: "js mjs cjs ts mts", inline: "-e -p --eval --print", valued: "-e -p -r --eval --print --require --import --loader --project", unless: "-c -v --check --test" },
    Interpreter { names: "ruby", language: Language::Ruby, extensions: "rb", inline: "-e", valued: "-e -r -I -i?", unless: "-c" },
    Interpreter { names: "perl", language: Language::Perl, extensions: "pl", inline: "-e -E", valued: "-e -E -I -i? -M? -m?", unless: "-c -v" },
    Interpreter { names: "php", language: Language::Php, extensions: "php", inline: "-r", valued: "-r -c -d -S", unless: "-l -v -S" },
];

fn interpreter_named(program: &str) -> Option<&'static Interpreter> {
    let name = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    INTERPRETERS.iter().find(|interpreter| is_among(interpreter.names, name))
}

impl Walker<'_> {
    pub(super) fn script(&mut self, call: &Call) -> Option<Status> {
        if is_among("source .", &call.command) {
            let status = self.with_file(call.args.first()?, |walker, text| {
                walker.nested(|walker| walker.text(text))
            })?;
            return Some(if status == Status::Leaves(Exit::Shell) {
                status
            } else {
                Status::Unknown
            });
        }
        if is_among(SHELLS, call.program())
            || call.program() == "fish"
            || self.is_variable(&call.command, "SHELL")
        {
            return self.shell_program(call);
        }
        // An interpreter's own output and edits count as well, so it is not said to delegate.
        match interpreter_named(call.program()) {
            Some(interpreter) => self.interpret(interpreter, call).and(None),
            None => self.executable(call),
        }
    }

    fn is_variable(&self, word: &str, name: &str) -> bool {
        self.variables.get(name).is_some_and(|&mark| word.chars().eq([mark]))
    }

    /// Walks text in a new shell. `words` are its `$0` and arguments.
    pub(super) fn shell(&mut self, text: &str, words: Vec<Arg>) -> Status {
        let outer = self.scope.process;
        let status = self.subshell(|walker| {
            walker.scope.process = outer.child();
            let (name, args) = words.split_at(words.len().min(1));
            walker.scope.set("0", name, false);
            walker.scope.set("BASH_SOURCE", name, false);
            walker.scope.set(POSITIONAL, args, false);
            walker.nested(|walker| walker.program(text))
        });
        self.scope.process = outer;
        status
    }

    fn shell_program(&mut self, call: &Call) -> Option<Status> {
        let (flags, words) = Flags::leading(&call.args, "-o -O --rcfile --init-file");
        if flags.has("-n --version --help") {
            return None;
        }
        let piped = |args: &[Arg]| [&[Arg::from("sh")], args].concat();
        match words.split_first() {
            Some((text, rest)) if flags.has("-c") => {
                Some(self.shell(&self.line.text(text), rest.to_vec()))
            }
            Some((file, _)) if !flags.has("-s") => {
                self.with_file(file, |walker, text| walker.shell(text, words.to_vec()))
            }
            _ => self.with_file("-", |walker, text| walker.shell(text, piped(words))),
        }
    }

    /// Walks what a file holds at this point of the line, unless that file is under way already.
    pub(super) fn with_file(
        &mut self,
        path: &str,
        walk: impl FnOnce(&mut Self, &str) -> Status,
    ) -> Option<Status> {
        let held = self.contents(path);
        let text = self.line.text(&held);
        if !self.spend(CALL_WEIGHT) || text.chars().all(|c| self.is_unread(c)) {
            return None;
        }
        // A script that comes in on standard input does not find itself there again.
        let is_piped = is_among("- /dev/stdin", path);
        let input = if is_piped { "".into() } else { self.frame.input.clone() };
        let name = if is_piped {
            format!("-{}", self.depth)
        } else {
            self.path(path).to_string_lossy().into()
        };
        let walk = |walker: &mut Self| walker.once(name, |walker| walk(walker, &text));
        Some(self.framed(
            |frame| frame.input = input,
            |walker| if held == text { walk(walker) } else { walker.on_disk(walk) },
        ))
    }

    fn is_unread(&self, c: char) -> bool {
        c == UNKNOWN
            || c.is_whitespace()
            || matches!(self.line.unknowns.origin(c), Some(Origin::File(_)))
    }

    pub(super) fn on_disk(&mut self, walk: impl FnOnce(&mut Self) -> Status) -> Status {
        let kept = self.fuel.saturating_sub(SCRIPT_SHARE);
        self.fuel -= kept;
        let status = self.framed(|frame| frame.is_from_disk = true, walk);
        self.fuel += kept;
        status
    }

    /// A program named by its path, which may be a script.
    fn executable(&mut self, call: &Call) -> Option<Status> {
        let path = call.command.contains('/').then(|| self.path(&call.command))?;
        let spelled = path.to_string_lossy();
        if TOOL_FOLDERS.iter().any(|dir| spelled.starts_with(dir))
            || PACKAGE_FOLDERS.iter().any(|dir| spelled.contains(dir))
        {
            return None;
        }
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let by_extension = INTERPRETERS.iter().find(|it| is_among(it.extensions, &extension));
        let is_named_script = by_extension.is_some() || is_among("sh bash zsh", &extension);
        // Compiled programs are the usual case, and too big to read for nothing.
        let mut start = [0; 2];
        let has_shebang = || {
            let file = (self.can_see(&path) && path.is_file())
                .then(|| std::fs::File::open(&path).ok())
                .flatten();
            file.is_some_and(|mut file| file.read_exact(&mut start).is_ok()) && &start == b"#!"
        };
        if !is_named_script && !self.files.contains_key(&path) && !{ has_shebang }() {
            return None;
        }
        let words = [&[Arg::from(&*call.command)], &call.args[..]].concat();
        self.with_file(&call.command, |walker, text| {
            let shebang = text.strip_prefix("#!").and_then(|rest| rest.lines().next());
            let mut names = shebang.unwrap_or_default().split([' ', '/']);
            let is_shell = names.clone().any(|name| is_among(SHELLS, name));
            match names.find_map(interpreter_named).or(by_extension.filter(|_| !is_shell)) {
                Some(interpreter) => walker.code(interpreter.language, text, &words),
                None if is_shell
                    || shebang.is_none() && (is_named_script || !text.starts_with(is_unknown)) =>
                {
                    walker.shell(text, words)
                }
                None => Status::Unknown,
            }
        });
        // Rules may know it by name as well, as they do `bin/rails`.
        None
    }

    fn interpret(&mut self, interpreter: &Interpreter, call: &Call) -> Option<Status> {
        let language = interpreter.language;
        // Whatever follows `-m NAME` is the module's.
        let module = call.args.iter().position(|arg| arg.as_str() == "-m");
        let own = module.and_then(|at| call.args.get(..at + 2)).unwrap_or(&call.args);
        let (mut flags, mut words) = Flags::leading(own, interpreter.valued);
        if let Some(at) = module.filter(|_| language == Language::Python && flags.has("-m")) {
            return Some(self.exec(call.args[at + 1..].to_vec()));
        }
        (flags, words) = if module.is_some() {
            Flags::leading(&call.args, interpreter.valued)
        } else {
            (flags, words)
        };
        let has_subcommands = is_among("deno bun tsx", call.program());
        let subcommand = words
            .split_first()
            .filter(|(word, _)| has_subcommands && is_among("run eval watch", word));
        if let Some((_, rest)) = subcommand {
            words = flags.read_flags(rest, interpreter.valued);
        }
        if flags.has(interpreter.unless) || flags.has("--version --help") {
            return None;
        }
        let inline: Vec<_> = flags.values(interpreter.inline).map(Arg::as_str).collect();
        let unnamed = [&["".into()], words].concat();
        match words.first() {
            _ if !inline.is_empty() => {
                Some(self.code(language, &self.line.text(&inline.join("\n")), &unnamed))
            }
            Some(text) if subcommand.is_some_and(|(word, _)| word.as_str() == "eval") => {
                Some(self.code(language, text, &[]))
            }
            Some(file) if file.as_str() != "-" => {
                // Rules know some scripts by name, such as `manage.py`.
                self.record(words.to_vec());
                self.with_file(file, |walker, text| walker.code(language, text, words))
            }
            _ => self.with_file("-", |walker, text| walker.code(language, text, words)),
        }
    }

    /// What code does, as the calls that would do the same. `words` are its name and arguments.
    fn code(&mut self, language: Language, source: &str, words: &[Arg]) -> Status {
        if source.trim().chars().all(is_unknown) {
            return self.shell(source, Vec::new());
        }
        let home = self.variable("HOME");
        let script = words
            .first()
            .filter(|name| name.len() > 1)
            .map(|name| self.path(name).to_string_lossy().into_owned());
        let args: Vec<_> = words.iter().skip(1).map(|word| word.text.clone()).collect();
        let around = Surroundings { home: Some(&home), script: script.as_deref(), args: &args };
        let actions = if self.spend(source.len() / 4) {
            code::search(language, source, &around)
        } else {
            Vec::new()
        };
        self.subshell(|walker| {
            for action in actions {
                match action {
                    Action::ChangeDir(dir) => {
                        walker.scope.set_dir(walker.path(&dir).to_string_lossy())
                    }
                    Action::Sql(_) if source.contains(":memory:") => {}
                    action => drop(walker.maybe(|walker| walker.act(action))),
                }
            }
            Status::Unknown
        })
    }

    fn act(&mut self, action: Action) -> Status {
        let words = |words: &[&str]| words.iter().map(|&word| word.into()).collect::<Vec<Arg>>();
        let index = self.line.calls.len();
        match action {
            Action::Delete { path, recursive, glob } => {
                let rm = words(if recursive { &["rm", "-r", "--"] } else { &["rm", "--"] });
                self.record([rm, vec![Arg { text: path, is_glob: glob }]].concat());
            }
            Action::Overwrite { path } => {
                if let Some(index) = self.record(Vec::new()) {
                    let redirect = Redirect { path: path.into(), appends: false, is_stdout: false };
                    self.line.calls[index].redirects.push(redirect);
                }
            }
            Action::Sql(text) => drop(self.record(words(&["sql", &text]))),
            Action::Shell(text) => return self.shell(&text, Vec::new()),
            Action::Exec(argv) => return self.exec(argv.into_iter().map(Arg::from).collect()),
            Action::EvalInput => drop(self.with_file("-", |walker, text| {
                walker.shell(text.trim_matches(|c| !is_unknown(c)), Vec::new())
            })),
            Action::EvalDownload => return self.shell(&format!("curl {UNKNOWN} | sh"), Vec::new()),
            Action::ChangeDir(_) => {}
        }
        self.line.calls.get_mut(index).into_iter().for_each(|call| call.is_implied = true);
        Status::Unknown
    }
}
