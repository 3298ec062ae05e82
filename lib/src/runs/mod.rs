//! Which calls of a line exercise code, and what their output says.

mod report;
mod stacked;
mod table;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use report::{Counts, Report};
use serde::{Deserialize, Serialize};
use table::*;

use crate::context::Context;
use crate::shell::{Arg, Call, Flags, Line, is_among};
use crate::web::Url;
use crate::{dirs, files, settings};

settings! {
    pub struct Settings in "runs" {
        /// Further commands that run tests, each given by its first words, such as `"./ci.sh quick"`.
        #[project(Adds)]
        extra: Vec<String> = Vec::new(),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Test,
    Build,
    Types,
    Lint,
    /// It runs a file or a program of the project.
    Script,
    /// It talks to a loopback address.
    LocalRequest,
}

impl Kind {
    /// Whether its outcome is a verdict on the code.
    pub fn is_check(self) -> bool {
        !matches!(self, Self::Script | Self::LocalRequest)
    }

    pub fn name(self) -> &'static str {
        ["test", "build", "types", "lint", "script", "local request"][self as usize]
    }
}

#[derive(Debug)]
pub struct Run<'a> {
    pub kind: Kind,
    pub call: &'a Call,
    /// Its index in the line.
    pub index: usize,
    /// The file that a script runs, which is for the caller to judge. `cargo run` has none.
    pub file: Option<PathBuf>,
}

impl Context {
    /// The runs on the event's command line.
    pub fn runs(&self) -> Vec<Run<'_>> {
        of(self.line(), &self.settings::<Settings>().extra)
    }
}

/// The runs on a line, in order. A task counts by its name only if none of its commands is a check.
pub fn of<'a>(line: &'a Line, extra: &[String]) -> Vec<Run<'a>> {
    let mut leads_to_check = vec![false; line.calls.len()];
    let mut runs = Vec::new();
    for (index, call) in line.calls.iter().enumerate().rev() {
        let own = || checker(call).or_else(|| is_extra(call, extra).then_some(Kind::Test));
        let found = match leads_to_check[index] {
            true if is_among(PACKAGE_MANAGERS, call.program()) => None,
            true => script(call).filter(|_| tool(call).0 == call.program()),
            false => own().or_else(|| task(call)).map(|kind| (kind, None)).or_else(|| script(call)),
        };
        let found = found.or_else(|| is_local_request(call).then_some((Kind::LocalRequest, None)));
        if let Some(parent) = call.parent {
            leads_to_check[parent] |=
                leads_to_check[index] || found.as_ref().is_some_and(|(kind, _)| kind.is_check());
        }
        runs.extend(found.map(|(kind, file)| Run { kind, call, index, file }));
    }
    runs.reverse();
    runs
}

fn unversioned(program: &str) -> &str {
    program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

/// The tool that a call amounts to, and its arguments: `python -m pytest -q` is `pytest`, `-q`.
fn tool(call: &Call) -> (&str, &[Arg]) {
    let (mut program, mut args) = (call.program(), &call.args[..]);
    while is_among("python pypy py coverage node php", unversioned(program)) {
        let is_own = |arg: &Arg| arg.starts_with('-') && arg.as_str() != "-c" || arg.text == "run";
        let (own, rest) = args.split_at(args.iter().take_while(|arg| is_own(arg)).count());
        let Some((next, rest)) = rest.split_first() else { break };
        let is_module = own.last().is_some_and(|flag| flag.as_str() == "-m");
        let name = files::name(next.as_str().as_ref());
        program = match name {
            "manage.py" | "artisan" => name,
            _ if is_module => name,
            _ if next.contains("node_modules/") => name.split('.').next().unwrap_or(name),
            _ => break,
        };
        args = rest;
    }
    let toolchain = args.first().is_some_and(|arg| arg.starts_with('+'));
    (program, &args[toolchain.into()..])
}

fn is_idle(args: &[Arg]) -> bool {
    args.iter().any(|arg| is_among(IDLE, arg.split('=').next().unwrap_or_default()))
        || args.first().is_some_and(|word| is_among(IDLE_WORDS, word))
}

fn checker(call: &Call) -> Option<Kind> {
    let (program, args) = tool(call);
    let fits = |row: &&Checker| {
        let mut rest = args;
        let is_next = |names: &&str| {
            let (_, words) = Flags::leading(rest, VALUED);
            rest = words.get(1..).unwrap_or_default();
            words.first().is_some_and(|word| is_among(names, word))
        };
        is_among(row.words[0], program)
            && row.words[1..].iter().all(is_next)
            && (row.with.is_empty() || args.iter().any(|arg| is_among(row.with, arg)))
    };
    let kind = CHECKERS.iter().find(fits)?.kind;
    let asks_version = kind != Kind::Test && matches!(args, [only] if only.as_str() == "-v");
    (!is_idle(args) && !asks_version).then_some(kind)
}

fn task(call: &Call) -> Option<Kind> {
    const PLACES: &str = "-C -F -f -j -w -x --cwd --dir --filter --prefix --workspace";
    let (program, is_make) = (call.program(), call.program().ends_with("make"));
    let is_manager = is_among(PACKAGE_MANAGERS, program);
    if !is_manager && !is_among(TASK_RUNNERS, program) {
        return None;
    }
    let flags = Flags::parse(&call.args, PLACES);
    if flags.has("-h --help --version --dry-run --list") || !is_manager && flags.has("-n") {
        return None;
    }
    let mut names: Vec<_> = flags.operands.iter().map(|name| name.as_str()).collect();
    names.retain(|name| !name.contains('=') && !is_among("run run-script", name));
    if is_manager {
        let member = if names.first() == Some(&"workspace") { 2 } else { 0 };
        names = Vec::from_iter(names.get(member).copied());
    }
    if is_make && names.is_empty() {
        return Some(Kind::Build);
    }
    // The first part says most, as in `test:types` and `lint-all`, but `check-types` is no test.
    let kind_of = |name: &&str| {
        let parts = || name.split([':', '-', '_']).filter(|part| !part.is_empty());
        let by_part = |part| TASKS.iter().find(|(names, _)| is_among(names, part));
        let is_vague = |part: &&str| is_among("check all", part);
        let is_chore = parts().any(|part| is_among("clean install fix format fmt", part));
        let mut telling = parts().filter(|part| !is_vague(part) || *part == *name);
        telling.find_map(by_part).filter(|_| !is_chore).map(|(_, kind)| *kind)
    };
    names.iter().filter_map(kind_of).min()
}

fn is_extra(call: &Call, extra: &[String]) -> bool {
    extra.iter().filter_map(|command| shlex::split(command)).any(|words| {
        words.split_first().is_some_and(|(program, args)| {
            files::name(program.as_ref()) == call.program()
                && args.len() <= call.args.len()
                && args.iter().zip(&call.args).all(|(wanted, arg)| *wanted == arg.text)
        })
    })
}

fn script(call: &Call) -> Option<(Kind, Option<PathBuf>)> {
    let file = if is_among(INTERPRETERS, unversioned(call.program())) {
        let (flags, words) = Flags::leading(&call.args, "-m -r -W -X --import --require");
        let module = flags.value("-m").map(|module| module.replace('.', "/") + ".py");
        if flags.has("-c -e -n -p --check --eval --version") {
            return None;
        }
        module.or_else(|| Some(words.iter().find(|word| word.as_str() != "run")?.text.clone()))?
    } else if call.command.contains('/') && !is_idle(&call.args) {
        call.command.clone()
    } else {
        return None;
    };
    let is_own = !files::is_vendored(file.as_ref());
    is_own.then(|| (Kind::Script, Some(dirs::normalize(&call.path(&file)))))
}

/// The addresses that a call of an HTTP client asks for.
pub fn requests(call: &Call) -> Vec<Url> {
    const VALUED: &str = "-A -b -c -D -d -E -e -F -H -K -m -o -T -u -w -X -x --auth --cacert --cert --config \
        --connect-timeout --cookie --data --data-binary --data-raw --data-urlencode --form --header --max-time \
        --output --output-document --post-data --proxy --referer --request --resolve --retry --upload-file --user \
        --user-agent --write-out";
    if !is_among(HTTP_CLIENTS, call.program()) || is_idle(&call.args) {
        return Vec::new();
    }
    let (valued, most) = match call.program() {
        "curl" => (&*format!("{VALUED} --json"), usize::MAX),
        "wget" => ("-O -o -P -T -t -U --header --output-document --post-data", usize::MAX),
        // What follows their address is request data.
        _ => ("-a -A -d -H -o --auth --output --session", 1),
    };
    let flags = Flags::parse(&call.args, valued);
    let read = |word: &Arg| match word.starts_with(':') {
        true => Url::parse(&format!("localhost{}", word.text)),
        false => Url::parse(word),
    };
    flags
        .operands
        .iter()
        .copied()
        .chain(flags.values("--url"))
        .filter_map(read)
        .take(most)
        .collect()
}

fn is_local_request(call: &Call) -> bool {
    requests(call).iter().any(Url::is_loopback)
}
