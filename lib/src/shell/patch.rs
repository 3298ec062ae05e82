//! What `patch` and `git apply` do with a unified diff that is on the line, as in a heredoc.

use std::path::{Path, PathBuf};

use super::effects::{Effect, Mode};
use super::{Call, Flags, GitCall, UNKNOWN, join};
use crate::git::Repo;

const VALUED: &str =
    "-B -D -d -F -g -i -o -p -r -V -Y -z --directory --fuzz --input --output --strip";
const CHANGES_NOTHING: &str = "--check --dry-run --numstat --stat --summary";

/// `None` for any other call.
pub fn effects(call: &Call) -> Option<Vec<Effect>> {
    let git = GitCall::of(call).filter(|git| git.subcommand == "apply");
    let flags = match &git {
        Some(git) => git.flags(),
        None => Flags::parse((call.program() == "patch").then_some(&call.args)?, VALUED),
    };
    if flags.has(CHANGES_NOTHING) && !flags.has("--apply") {
        return None;
    }
    let start = match &git {
        // The paths of git's own format start at the top of the work tree.
        Some(git) if call.input.contains("diff --git ") => {
            Repo::discover(&git.dir).map_or(git.dir.clone(), |repo| repo.root)
        }
        Some(git) => git.dir.clone(),
        None => call.dir.clone(),
    };
    let dir = join(&start, flags.value("-d --directory").map_or("", |it| it));
    let named =
        flags.value("-o --output").or(flags.operands.first().copied()).filter(|_| git.is_none());
    let strip =
        flags.value("-p --strip").and_then(|it| it.parse().ok()).or(git.is_some().then_some(1));
    let place = |name: &str| match (named, strip) {
        (Some(file), _) => join(&dir, file),
        (None, Some(count)) => dir.join(Path::new(name).iter().skip(count).collect::<PathBuf>()),
        (None, None) => dir.join(crate::files::name(name.as_ref())),
    };
    let is_reversed = flags.has("-R --reverse");
    let effect = |file: File| {
        let [old, new] = if is_reversed { [file.new, file.old] } else { [file.old, file.new] };
        let path = place(if new == "/dev/null" { old } else { new }).to_string_lossy().into();
        match (old, new) {
            (_, "/dev/null") => Effect::Delete { path, recursive: false },
            ("/dev/null", _) => Effect::Write { path, mode: Mode::Append, text: file.added.into() },
            _ => Effect::Write {
                path,
                mode: Mode::Edit,
                text: format!("{UNKNOWN}{}{UNKNOWN}", file.added).into(),
            },
        }
    };
    Some(files(&call.input, if is_reversed { '-' } else { '+' }).into_iter().map(effect).collect())
}

struct File<'a> {
    old: &'a str,
    new: &'a str,
    added: String,
}

/// `sign` starts the lines that are added. The counts of a hunk are not relied on: `--recount` mends them.
fn files(diff: &str, sign: char) -> Vec<File<'_>> {
    fn name<'a>(line: &'a str, mark: &str) -> Option<&'a str> {
        Some(line.strip_prefix(mark)?.split('\t').next()?.trim_end().trim_matches('"'))
    }
    let (mut files, mut lines) = (Vec::<File>::new(), diff.split_inclusive('\n').peekable());
    while let Some(line) = lines.next() {
        if let Some((old, new)) =
            name(line, "--- ").zip(lines.peek().and_then(|it| name(it, "+++ ")))
        {
            files.push(File { old, new, added: String::new() });
            lines.next();
        } else if let Some((file, text)) = files.last_mut().zip(line.strip_prefix(sign)) {
            file.added += text;
        }
    }
    files
}
