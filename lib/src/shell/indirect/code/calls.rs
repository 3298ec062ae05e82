//! What each kind of call does, and what it gives back.

use super::apis::Api;
use super::reader::Reader;
use super::tokens::{Token, tokenize};
use super::value::Value;
use super::{Action, Language};
use crate::shell::unknown::{UNKNOWN, is_unknown};
use crate::text::quote;

/// Stands for any freshly made temporary folder.
const FRESH_TEMP: &str = "/tmp/tmp.XXXXXXXX";
const MAX_PARENTS: usize = 6;
/// An `eval` of a literal counts as this much nesting.
const EVAL_DEPTH: usize = 16;

/// The name under which the tables know an imported module.
pub fn module(source: &str) -> Value {
    let name = source.trim_start_matches("node:").trim_end_matches("/promises");
    Value::Name(if matches!(name, "fs-extra" | "graceful-fs") { "fs" } else { name }.into())
}

impl Reader<'_> {
    pub fn call(&mut self, api: Api, all: &[Value]) -> Value {
        let is_option = |value: &&Value| matches!(value.items().first(), Some(Value::Pair(..)));
        let mut args: Vec<Value> = all.iter().filter(|value| !is_option(value)).cloned().collect();
        if args.is_empty() {
            args.extend(
                ["path", "file", "args", "cmd"]
                    .iter()
                    .find_map(|key| Value::entry(all, key))
                    .cloned(),
            );
        }
        let arg = |index: usize| args.get(index).cloned().unwrap_or_default();
        let (first, rest) = (arg(0), args.get(1..).unwrap_or_default());
        let known = |text: Option<&str>| text.map_or(Value::Unknown, Value::text);
        let value = match api {
            Api::Same => first,
            Api::Array => Value::list(all.to_vec()),
            Api::Resolve if all.is_empty() => Value::text("."),
            Api::Join | Api::Resolve => {
                self.fold(first, rest, |path, part| path.join(part, api == Api::Resolve))
            }
            Api::Expand => {
                let path = self.expand_home(&first);
                rest.first().map_or(path.clone(), |base| self.expand_home(base).join(&path, true))
            }
            Api::Sibling if self.language == Language::Python => first.parent().join(&arg(1), true),
            Api::Sibling => arg(1).parent().join(&first, true),
            Api::Parent => {
                let levels = match rest {
                    [] => Some(1),
                    [Value::Name(levels), ..] => levels.parse().ok().filter(|n| *n <= MAX_PARENTS),
                    _ => None,
                };
                levels.map_or(Value::Unknown, |n| (0..n).fold(first, |path, _| path.parent()))
            }
            Api::Parents => Value::list(
                std::iter::successors(Some(first.parent()), |path| Some(path.parent()))
                    .take(MAX_PARENTS)
                    .collect(),
            ),
            Api::Glob
                if ["cwd", "root_dir", "base", "ignore"]
                    .iter()
                    .any(|key| Value::entry(all, key).is_some()) =>
            {
                Value::Unknown
            }
            Api::Glob if self.language == Language::Python && args.len() == 2 => {
                first.join(&arg(1), false).matches()
            }
            Api::Glob => self.expand_home(&first).matches(),
            Api::GlobBelow => first.join(&Value::text("**"), false).join(&arg(1), false).matches(),
            Api::Walk => {
                let (folders, names) =
                    (first.join(&Value::text("**"), false).matches(), Value::text("*").matches());
                Value::list(vec![Value::list(vec![folders.element(), names.clone(), names])])
            }
            Api::Names => Value::text("*").matches(),
            Api::Children => first.join(&Value::text("*"), false).matches(),
            Api::Split => split(&first, rest),
            Api::JoinWords => self.join_words(&first, &arg(1)),
            Api::Format => self.format(&first, all.get(1..).unwrap_or_default()),
            Api::Quote => first.map(|word| quote(word).into()),
            Api::Getenv => known(self.around.home.filter(|_| first.plain() == Some("HOME"))),
            Api::Require => first.plain().map_or(Value::Unknown, module),
            Api::Home => known(self.around.home),
            Api::Temp => Value::text(FRESH_TEMP),
            Api::Cwd => Value::text("."),
            Api::Script => known(self.around.script),
            Api::ScriptDir => {
                self.around.script.map_or(Value::text("."), |path| Value::text(path).parent())
            }
            Api::Args(_) if self.budget == 0 => Value::Unknown,
            Api::Args(before) => {
                // Node gives inline code no entry for a script.
                let mut entries =
                    vec![
                        Value::Unknown;
                        if self.around.script.is_none() { before.min(1) } else { before }
                    ];
                entries.extend(self.around.args.iter().map(Value::text));
                Value::list(entries)
            }
            Api::Input => Value::Input,
            Api::Fetch => Value::Download,
            Api::Open => self.open(&args, all),
            _ => {
                self.act(api, &args, all);
                Value::Unknown
            }
        };
        self.afford(value)
    }

    fn act(&mut self, api: Api, args: &[Value], all: &[Value]) {
        let Some(first) = args.first() else { return };
        match api {
            Api::Delete | Api::DeleteTree if is_set(all, "noop") => {}
            Api::Delete | Api::DeleteTree => {
                let recursive = api == Api::DeleteTree || is_set(all, "recursive");
                let paths = if self.syntax.bare_calls { args } else { &args[..1] };
                paths.iter().for_each(|path| self.delete(path, recursive));
            }
            Api::DeleteMatches if first.plain().is_some_and(|path| !path.contains('*')) => {
                self.delete(first, true)
            }
            Api::DeleteMatches => self.delete(&first.matches(), true),
            Api::Empty => self.delete(&first.join(&Value::text("*"), false).matches(), true),
            Api::Write(_) if matches!(Value::entry(all, "flag").or(Value::entry(all, "mode")), Some(Value::Text(mode)) if mode.starts_with('a')) =>
                {}
            Api::Write(0) if matches!(args.get(2), Some(Value::Name(flag)) if **flag == *"FILE_APPEND") =>
                {}
            Api::Write(index) => self.overwrite(args.get(index).unwrap_or(&Value::Unknown)),
            // This is a return to a folder that was noted before an earlier change.
            Api::ChangeDir if first.plain() == Some(".") => {
                self.emit(Action::ChangeDir(UNKNOWN.into()))
            }
            Api::ChangeDir => self.emit(Action::ChangeDir(first.spelled())),
            Api::Run | Api::RunFirst | Api::Eval if matches!(first, Value::Download) => {
                self.emit(Action::EvalDownload)
            }
            Api::Eval if matches!(first, Value::Input) => self.emit(Action::EvalInput),
            Api::Eval => self.eval(first),
            Api::Run | Api::RunFirst => {
                let rest = if api == Api::Run { &args[1..] } else { &[] };
                first.choices().iter().for_each(|command| self.run(command, rest, all));
            }
            Api::Sql => {
                // PHP's functions take the connection first.
                let sql =
                    args.iter().take(2).find(|arg| matches!(arg, Value::Text(_) | Value::Each(_)));
                let sql = if self.language == Language::Php { sql.unwrap_or(first) } else { first };
                let texts =
                    sql.choices().iter().map(Value::spelled).filter(|sql| says_something(sql));
                texts.for_each(|sql| self.emit(Action::Sql(sql)));
            }
            _ => {}
        }
    }

    fn delete(&mut self, paths: &Value, recursive: bool) {
        let mut line = self
            .ahead()
            .iter()
            .take_while(|token| !matches!(token, Token::Line(_) | Token::Mark(";")));
        let filtered = line.any(|token| matches!(token, Token::Name("if" | "unless")));
        for path in paths.choices().iter().flat_map(Value::items).flat_map(Value::choices) {
            let glob = path.is_glob();
            if let Some(path) = path.plain().filter(|_| !(glob && filtered)) {
                self.emit(Action::Delete { path: path.into(), recursive, glob });
            }
        }
    }

    fn overwrite(&mut self, paths: &Value) {
        let paths = paths.choices().iter().filter(|path| !path.is_glob()).filter_map(Value::plain);
        paths.for_each(|path| self.emit(Action::Overwrite { path: path.into() }));
    }

    fn open(&mut self, args: &[Value], all: &[Value]) -> Value {
        let mode =
            args.get(1).or(Value::entry(all, "mode")).map(Value::spelled).unwrap_or_default();
        match args {
            [_, _, rest @ ..] if self.language == Language::Perl => {
                if let Some(path) =
                    mode.strip_prefix('>').filter(|path| !path.starts_with(['>', '&']))
                {
                    self.overwrite(rest.first().unwrap_or(&Value::text(path.trim())));
                }
            }
            [path, ..] if mode.starts_with('w') => self.overwrite(path),
            [Value::Input, ..] => return Value::Input,
            [Value::Name(descriptor), ..] if **descriptor == *"0" => return Value::Input,
            [Value::Text(path), ..] if matches!(&**path, "/dev/stdin" | "php://stdin") => {
                return Value::Input;
            }
            [Value::Text(url), ..] if url.starts_with("http://") || url.starts_with("https://") => {
                return Value::Download;
            }
            _ => {}
        }
        Value::Unknown
    }

    fn run(&mut self, command: &Value, rest: &[Value], options: &[Value]) {
        let listed = rest
            .iter()
            .chain(Value::entry(options, "args").filter(|_| self.language == Language::JavaScript));
        let words: Vec<&Value> =
            command.items().iter().chain(listed.flat_map(Value::items)).collect();
        // A loop variable among the words makes one call for each of its values.
        let rounds = words.iter().map(|word| word.choices().len()).max().unwrap_or(0);
        let is_line = words.len() == 1 && !matches!(command, Value::List(_));
        let in_shell = is_line || is_set(options, "shell") && self.language == Language::JavaScript;
        let mut prefix = String::new();
        if let Some(folder) = Value::entry(options, "cwd").or(Value::entry(options, "chdir")) {
            prefix += &format!("cd {} && ", quote(&folder.spelled()));
        }
        if let Some(Value::Text(input)) = Value::entry(options, "input") {
            prefix += &format!("echo {} | ", quote(input));
        }
        for round in 0..rounds {
            let pick = |word: &&Value| match word.choices().get(round).or(word.choices().first()) {
                Some(word) if in_shell || !word.is_glob() => word.spelled(),
                _ => UNKNOWN.into(),
            };
            let words: Vec<String> = words.iter().map(pick).collect();
            let line = words.join(" ");
            if !says_something(&line) || round > 0 && self.budget == 0 {
                continue;
            }
            self.budget = self.budget.saturating_sub(prefix.len() + line.len());
            self.emit(match (in_shell, prefix.is_empty()) {
                (true, _) => Action::Shell(format!("{prefix}{line}")),
                (false, true) => Action::Exec(words),
                (false, false) => Action::Shell(
                    prefix.clone()
                        + &words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" "),
                ),
            });
        }
    }

    fn eval(&mut self, code: &Value) {
        if let Value::Text(code) = code {
            let tokens = tokenize(self.syntax, code);
            let share = self.budget / 4;
            self.budget -= share;
            let mut inner = Reader::new(self.language, &tokens, self.around, share);
            inner.depth = self.depth + EVAL_DEPTH;
            inner.read().into_iter().for_each(|action| self.emit(action));
        }
    }

    fn expand_home(&self, path: &Value) -> Value {
        if matches!(path, Value::List(_)) {
            return path.clone();
        }
        let home = self.around.home.map_or(UNKNOWN.into(), String::from);
        path.map(|path| {
            let (head, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
            match head {
                "~" | "$HOME" | "${HOME}" => format!("{home}{rest}"),
                _ if head.starts_with(['~', '$']) => format!("{UNKNOWN}{rest}"),
                _ => path.into(),
            }
        })
    }

    fn join_words(&mut self, first: &Value, second: &Value) -> Value {
        match (first, second) {
            (list @ Value::List(_), glue) | (glue, list @ Value::List(_)) => {
                let Some((head, tail)) = list.items().split_first() else { return Value::text("") };
                self.fold(head.clone(), tail, |text, word| text.concat(glue).concat(word))
            }
            _ if self.language == Language::Ruby => first.join(second, true),
            _ => Value::Unknown,
        }
    }

    /// Fills in `%s`, `{}`, `{0}` and `{name}`.
    pub fn format(&mut self, template: &Value, args: &[Value]) -> Value {
        let template = template.spelled();
        let (mut rest, mut pieces, mut next) = (&*template, Vec::new(), args.iter());
        let opener = if rest.contains("%s") || !rest.contains('{') { '%' } else { '{' };
        while let Some((text, field)) = rest.split_once(opener) {
            let end = field.find(|c: char| {
                if opener == '%' { c == '%' || c.is_ascii_alphabetic() } else { c == '}' }
            });
            let Some(end) = end.filter(|_| self.budget > 0) else { break };
            let value = match &field[..end] {
                "" if field.starts_with('%') => Some(Value::text("%")),
                "" => next.next().cloned(),
                key => key
                    .parse()
                    .map_or_else(
                        |_| Value::entry(args, key),
                        |n: usize| args.get(n).filter(|_| opener == '{'),
                    )
                    .cloned(),
            };
            self.budget = self.budget.saturating_sub(args.len());
            pieces.extend([Value::text(text), value.unwrap_or_default()]);
            rest = &field[end + 1..];
        }
        pieces.push(Value::text(rest));
        self.fold(Value::text(""), &pieces, Value::concat)
    }
}

fn split(text: &Value, separator: &[Value]) -> Value {
    let words = match text {
        Value::Text(text) if separator.iter().all(|at| at.plain() == Some(" ")) => {
            shlex::split(text)
        }
        _ => None,
    };
    words.map_or(Value::Unknown, |words| Value::list(words.iter().map(Value::text).collect()))
}

fn is_set(options: &[Value], key: &str) -> bool {
    matches!(Value::entry(options, key), Some(Value::Name(value)) if matches!(&**value, "true" | "True" | "1"))
}

fn says_something(text: &str) -> bool {
    text.contains(|c: char| !is_unknown(c) && !c.is_whitespace())
}
