//! The commands that change the shell itself.

use super::scope::{DIR_STACK, EXITS_ON_ERROR, PIPES_FAIL, POSITIONAL};
use super::{Exit, Status, Walker};
use crate::shell::syntax::{Part, Word};
use crate::shell::unknown::{SOME_NAME, UNKNOWN, is_known};
use crate::shell::{Arg, Call, Flags, glob, is_among};

impl Walker<'_> {
    pub(super) fn builtin(&mut self, call: &Call) -> Option<Status> {
        let args = &call.args[..];
        match call.command.as_str() {
            "cd" | "pushd" | "popd" => return Some(self.change_dir(call)),
            "exit" => return Some(Status::Leaves(Exit::Shell)),
            "return" => return Some(Status::Leaves(Exit::Function)),
            "break" | "continue" => return Some(Status::Leaves(Exit::Loop)),
            // Nobody types a branch that cannot run, so on the line itself both sides count.
            name @ ("true" | "false") if self.frame.is_from_disk => {
                return Some(Status::of(Some(name == "true")));
            }
            "[" | "test" => {
                return Some(self.test(args.strip_suffix(&["]".into()]).unwrap_or(args)));
            }
            "eval" => {
                let text = self.line.text(&super::wrappers::join_words(args));
                return Some(self.nested(|walker| walker.text(&text)));
            }
            "read" | "mapfile" | "readarray" => {
                self.read(call);
                return Some(Status::Unknown);
            }
            "getopts" => {
                let has_options = self
                    .scope
                    .values(POSITIONAL)
                    .is_none_or(|args| args.iter().any(|it| it.starts_with('-')));
                for name in args.iter().skip(1).take(1).map(Arg::as_str).chain(["OPTARG"]) {
                    self.scope.set(name, [UNKNOWN.into()], false);
                }
                return Some(Status::of((!has_options).then_some(false)));
            }
            "trap" => {
                self.traps.extend(Flags::leading(args, "").1.first().map(|it| it.text.clone()))
            }
            "let" => self.arithmetic(&[Part::Quoted(super::wrappers::join_words(args))]),
            "unset" => Flags::parse(args, "")
                .operands
                .iter()
                .for_each(|name| self.scope.set(name, [], false)),
            "shift" => {
                let rest = self
                    .scope
                    .values(POSITIONAL)
                    .zip(args.first().map_or(Some(1), |it| it.parse().ok()));
                let rest = rest.map_or(vec![UNKNOWN.into()], |(args, count)| {
                    args.iter().skip(count).cloned().collect()
                });
                self.scope.set(POSITIONAL, rest, false);
            }
            "set" => self.set_options(args),
            "printf" if args.first().is_some_and(|flag| flag.as_str() == "-v") => {
                self.scope.set(args.get(1)?, [super::output::printf(&args[2..]).into()], false);
            }
            "true" | ":" | "shopt" | "umask" | "wait" => {}
            _ => return None,
        }
        Some(Status::Likely)
    }

    /// A file that is there decides a test, unless an earlier call may remove it. One that is not may yet be made.
    pub(super) fn test(&self, args: &[Arg]) -> Status {
        let (negates, rest) =
            args.strip_prefix(&["!".into()]).map_or((false, args), |rest| (true, rest));
        let is_there = |[operator, file]: &[Arg; 2]| {
            let path = self.path(file);
            let may_remove = |call: &Call| is_among("rm mv git find", call.program());
            let holds = || if operator.as_str() == "-d" { path.is_dir() } else { path.is_file() };
            is_among("-d -e -f", operator)
                && self.can_see(&path)
                && holds()
                && !self.line.calls.iter().rev().take(256).any(may_remove)
        };
        Status::of(if rest.try_into().is_ok_and(is_there) { Some(!negates) } else { test(args) })
    }

    fn set_options(&mut self, args: &[Arg]) {
        let (flags, rest) = Flags::leading(args, "-o");
        if flags.has("-e") || flags.values("-o").any(|option| option.as_str() == "errexit") {
            self.scope.set(EXITS_ON_ERROR, [], false);
        }
        if args.iter().any(|word| word.as_str() == "pipefail") {
            match flags.has("-o") {
                true => self.scope.set(PIPES_FAIL, [], false),
                false => self.scope.put(PIPES_FAIL, None),
            }
        }
        match rest.first() {
            Some(word) if word.starts_with('+') && word.contains('e') => {
                self.scope.put(EXITS_ON_ERROR, None)
            }
            Some(word) if word.starts_with('+') => {}
            None if flags.separator.is_none() => {}
            _ => self.scope.set(POSITIONAL, rest, false),
        }
    }

    fn change_dir(&mut self, call: &Call) -> Status {
        let here = Arg::from(self.scope.dir());
        let mut stack = self.scope.values(DIR_STACK).map_or(Vec::new(), |stack| stack.to_vec());
        let target = match (call.command.as_str(), Flags::parse(&call.args, "").operands.first()) {
            ("popd", _) => stack.pop().unwrap_or(here.clone()),
            (_, None) => self.variable("HOME").into(),
            (_, Some(dir)) if dir.as_str() == "-" => self.variable("OLDPWD").into(),
            (_, Some(&dir)) => dir.clone(),
        };
        if call.command == "pushd" && self.spend(stack.len() * 64) {
            stack.push(here.clone());
        }
        let mut dir = self.path(&target);
        if target.is_glob && glob::is_pattern(&target) {
            let found =
                self.can_see(&dir).then(|| glob::expand(&dir)).flatten().unwrap_or_default();
            dir = if let [only] = &found[..] { only.clone() } else { UNKNOWN.to_string().into() };
        }
        self.scope.set(DIR_STACK, stack, false);
        self.scope.set("OLDPWD", [here], false);
        self.scope.set_dir(dir.to_string_lossy());

        // A folder that a call shortly before has named is taken to be of that call's making.
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let makes = |call: &Call| {
            !is_among("cd pushd ls [ test rm", call.program())
                && call.args.iter().any(|arg| arg.contains(&*name))
        };
        let is_there = !self.can_see(&dir)
            || dir.is_dir()
            || name.starts_with(super::output::TEMP_NAME)
            || self.line.calls.iter().rev().take(64).any(makes);
        if is_there { Status::Likely } else { Status::MayNotMove }
    }

    fn read(&mut self, call: &Call) {
        let flags = Flags::parse(&call.args, "-a -d -i -n -N -p -t -u -s?");
        let input = self.line.text(&call.input);
        let lines: Vec<_> =
            input.split(['\n', '\0']).map(str::trim).filter(|line| !line.is_empty()).collect();
        let is_plain = self.spend(input.len()) && !lines.is_empty() && flags.operands.len() <= 1;
        let swept = |text: String| Arg { text, is_glob: true };
        let values = match call.command.as_str() {
            _ if !is_plain || flags.has("-a -u") => vec![UNKNOWN.into()],
            "read" => vec![swept(self.one_of(lines.into_iter().map(Into::into).collect()))],
            _ => lines.into_iter().map(|line| swept(line.into())).collect(),
        };
        let names = flags.operands.iter().copied().chain(flags.value("-a"));
        for name in names.map(Arg::as_str).chain(flags.operands.is_empty().then_some("REPLY")) {
            self.scope.set(name, &values[..], false);
        }
    }

    /// `export`, `local` and their kin, whose arguments are assignments and are not split.
    pub(super) fn declaration(&mut self, words: &[Word]) -> Option<Status> {
        let ([Part::Bare(name)], words) =
            words.split_first().map(|(first, rest)| (&first[..], rest))?
        else {
            return None;
        };
        is_among("export local declare typeset readonly", name).then_some(())?;
        let (mut export, is_local) = (name == "export", !is_among("export readonly", name));
        for word in words {
            let bare = assigned_name(word).is_none().then(|| self.joined(word));
            let (variable, value) = match &bare {
                Some(flags) if flags.starts_with('-') => {
                    export |= flags.contains('x');
                    continue;
                }
                Some(bare) => {
                    bare.split_once('=').map_or((bare.as_str(), None), |it| (it.0, Some(it.1)))
                }
                None => (assigned_name(word)?, None),
            };
            let saved = self.scope.saved(variable);
            if let Some(locals) = self.scope.locals.last_mut().filter(|_| is_local) {
                locals.entry(variable.into()).or_insert(saved);
            }
            match (value, self.scope.values(variable)) {
                _ if bare.is_none() => self.assign(word, export),
                (Some(value), _) => self.scope.set(variable, [value.into()], export),
                _ if name == "local" => self.scope.set(variable, [], false),
                (_, Some(values)) => self.scope.set(variable, values, export),
                _ => {}
            }
        }
        Some(Status::Likely)
    }

    pub(super) fn assign(&mut self, word: &Word, export: bool) {
        let (Some(name), [Part::Assign(written), value @ ..]) = (assigned_name(word), &word[..])
        else {
            return;
        };
        let held = || self.scope.values(name).map_or(Vec::new(), |values| values.to_vec());
        let mut values = if written.len() > name.len() + 1 { held() } else { Vec::new() };
        match value {
            [Part::Array(words)] => values.extend(self.words(words)),
            _ => {
                // A pattern in an assignment is plain text until it is used without quotes.
                let mut value = self.joined(value);
                value.is_glob &= word.iter().any(|part| matches!(part, Part::Parameter { .. }));
                match values.first_mut().filter(|_| !written.contains('[')) {
                    Some(first) => first.text += &value,
                    None => values.push(value),
                }
            }
        }
        if self.spend(values.iter().map(|value| 32 + value.len()).sum()) {
            self.scope.set(name, values, export);
        }
    }
}

pub fn assigned_name(word: &Word) -> Option<&str> {
    let Part::Assign(written) = word.first()? else { return None };
    written.split(['[', '+', '=']).next()
}

/// Whether text matches a word that is a pattern unless it stood in quotes.
pub fn fits(pattern: &Arg, text: &str) -> bool {
    if pattern.is_glob { glob::matches(pattern, text) } else { pattern.as_str() == text }
}

/// The result of `test`, where strings alone decide it.
fn test(args: &[Arg]) -> Option<bool> {
    let is_empty = |text: &str| match text
        .chars()
        .find(|&c| c == SOME_NAME || !crate::shell::unknown::is_unknown(c))
    {
        Some(_) => Some(false),
        None => text.is_empty().then_some(true),
    };
    let words: Vec<_> = args.iter().take(5).map(Arg::as_str).collect();
    match words[..] {
        ["!", ..] if words.len() < 5 => test(&args[1..]).map(|holds| !holds),
        ["-z", text] => is_empty(text),
        ["-n", text] => is_empty(text).map(|is_empty| !is_empty),
        [left, operator, right] if is_known(left) && is_known(right) && !args[0].is_glob => {
            let order = || Some(left.parse::<i64>().ok()?.cmp(&right.parse().ok()?));
            match operator {
                "=" | "==" => Some(fits(&args[2], left)),
                "!=" => Some(!fits(&args[2], left)),
                "-eq" => order().map(|order| order.is_eq()),
                "-ne" => order().map(|order| order.is_ne()),
                "-lt" => order().map(|order| order.is_lt()),
                "-le" => order().map(|order| order.is_le()),
                "-gt" => order().map(|order| order.is_gt()),
                "-ge" => order().map(|order| order.is_ge()),
                _ => None,
            }
        }
        _ => None,
    }
}
