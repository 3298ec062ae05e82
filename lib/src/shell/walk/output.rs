//! What a call prints, for the few programs where that is plain to see.

use std::path::Path;

use super::Walker;
use crate::shell::unknown::{Origin, SOME_NAME, is_known};
use crate::shell::{Arg, Call, Flags, GitCall, escape, is_among};

/// How the made-up result of `mktemp` is named.
pub const TEMP_NAME: &str = "tmp.XXXXXXXX";

impl Walker<'_> {
    pub(super) fn print_output(&mut self, index: usize) {
        if self.printed.is_some() {
            let call = self.line.calls[index].clone();
            let text = self
                .output(&call, index)
                .unwrap_or_else(|| self.unknown(Origin::Output(index)) + "\n");
            self.print(&text);
        }
    }

    fn output(&mut self, call: &Call, index: usize) -> Option<String> {
        let flags = Flags::parse(&call.args, "");
        let only = || if let [only] = flags.operands[..] { Some(only.as_str()) } else { None };
        let line = match call.program() {
            "" => return Some(String::new()),
            "echo" | "printf" => return call.echoed(),
            "tee" | "pv" => return Some(call.input.to_string()),
            "cat" if flags.operands.is_empty() => return Some(call.input.to_string()),
            "cat" => return Some(flags.operands.iter().map(|path| self.contents(path)).collect()),
            "pwd" => self.scope.dir().into(),
            "mktemp" => format!("/tmp/{TEMP_NAME}{index}"),
            "dirname" => match only()?.trim_end_matches('/').rsplit_once('/') {
                Some((_, name)) if !is_known(name) => return None,
                Some((dir, _)) => if dir.is_empty() { "/" } else { dir }.into(),
                None => only().filter(|path| is_known(path)).map(|_| ".")?.into(),
            },
            "basename" => {
                let name = flags
                    .operands
                    .first()?
                    .known()
                    .and_then(|path| Path::new(path).file_name()?.to_str());
                name.map_or(SOME_NAME.into(), |name| {
                    name.strip_suffix(flags.operand(1).unwrap_or("")).unwrap_or(name).into()
                })
            }
            "realpath" | "readlink" if call.program() == "realpath" || flags.has("-f -e -m") => {
                let path = self.path(only()?);
                if self.can_see(&path) { crate::dirs::resolve(&path) } else { path }
                    .to_string_lossy()
                    .into()
            }
            "which" | "command" => format!("/usr/bin/{}", only()?),
            "git" => {
                let git = GitCall::of(call)
                    .filter(|git| git.subcommand == "rev-parse" && self.can_see(&git.dir))?;
                if Flags::parse(git.args, "").has("--short") {
                    return Some(format!("{SOME_NAME}\n"));
                }
                (git.args == ["--show-toplevel".into()]).then_some(())?;
                let dir = crate::dirs::resolve(&git.dir);
                dir.ancestors().find(|dir| dir.join(".git").exists())?.to_string_lossy().into()
            }
            name if is_among("date uuidgen whoami id hostname nproc seq uname", name) => {
                SOME_NAME.into()
            }
            _ => return None,
        };
        Some(line + "\n")
    }
}

impl Call {
    /// What it prints, if it is `echo` or `printf`.
    pub fn echoed(&self) -> Option<String> {
        match self.program() {
            "echo" => Some(echo(&self.args)),
            "printf" => Some(printf(&self.args)),
            _ => None,
        }
    }
}

fn echo(args: &[Arg]) -> String {
    let is_flag = |arg: &&Arg| {
        arg.len() > 1 && arg.starts_with('-') && arg[1..].chars().all(|c| "neE".contains(c))
    };
    let (flags, words) = args.split_at(args.iter().take_while(is_flag).count());
    let has = |letter| flags.iter().any(|flag| flag.contains(letter));
    let text = super::wrappers::join_words(words) + if has('n') { "" } else { "\n" };
    if has('e') { escape::decode(&text) } else { text }
}

pub fn printf(args: &[Arg]) -> String {
    let args = args.strip_prefix(&["--".into()]).unwrap_or(args);
    let Some((format, mut values)) = args.split_first() else { return String::new() };
    let (format, mut text) = (escape::decode(format), String::new());
    // The format is used again for as long as it takes values.
    loop {
        let (mut rest, count) = (format.as_str(), values.len());
        while let Some((before, after)) = rest.split_once('%') {
            let mut chars = after
                .trim_start_matches(|c: char| c.is_ascii_digit() || "-+ #.".contains(c))
                .chars();
            text += before;
            match chars.next() {
                Some('%') | None => text.push('%'),
                Some(kind) => {
                    let value = values.split_off_first().map_or("", Arg::as_str);
                    text += &if kind == 'b' { escape::decode(value) } else { value.into() };
                }
            }
            rest = chars.as_str();
        }
        text += rest;
        if values.is_empty() || values.len() == count || text.len() > crate::shell::MAX_LENGTH {
            return text;
        }
    }
}
