//! What a call does to files, as far as its words tell.

use std::path::Path;
use std::rc::Rc;

use super::flags::is_among;
use super::{Arg, Call, Flags, GitCall, UNKNOWN, patch};

/// Paths are as the call gives them. [`Call::path`] makes them absolute.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    Delete {
        path: Arg,
        recursive: bool,
    },
    /// `text` is what is written. It may be, or hold, unknown text.
    Write {
        path: Arg,
        mode: Mode,
        text: Rc<str>,
    },
    /// `to` is the new path itself, not the folder that will hold it.
    Transfer {
        from: Arg,
        to: Arg,
        moves: bool,
        clobbers: bool,
    },
    MakeDir {
        path: Arg,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Replace,
    Append,
    /// Changes it in place, keeping some of what it held.
    Edit,
}

/// Where a program's arguments name files.
enum Does {
    /// Deletes its operands: whole trees if one of these flags is given, or always if there are none.
    Deletes(&'static str),
    Writes(Mode),
    /// Replaces the file that one of these flags names.
    WritesTo(&'static str),
    /// Edits its operands if a `when` flag is given. The first is its script, unless a flag gave that.
    Edits {
        when: &'static str,
        script: &'static str,
    },
    Copies,
    Moves,
    MakesDirs,
    Other(fn(&Call, &Flags) -> Vec<Effect>),
}

/// Programs, their flags that take a value, and what they do.
#[rustfmt::skip]
const PROGRAMS: &[(&str, &str, Does)] = &[
    ("rm grm unlink srm", "", Does::Deletes("-r -R --r[ecursive]")),
    ("rimraf del-cli premove", "--cwd", Does::Deletes("")),
    ("shred gshred", "-n -s --iterations --size --random-source", Does::Deletes("-r")),
    ("wipe", "", Does::Deletes("-r")),
    ("truncate gtruncate", "-s -r --s[ize] --r[eference]", Does::Other(truncate)),
    ("touch", "-A -d -r -t --date --reference --time", Does::Writes(Mode::Append)),
    ("tee", "", Does::Other(tee)),
    ("sponge", "", Does::Other(tee)),
    ("dd gdd", "", Does::Other(dd)),
    ("sed gsed", "-e -f -i? -I? -l --expression --file --line-length", Does::Edits { when: "-i -I --in[-place]", script: "-e -f --expression --file" }),
    ("perl ruby", "-e -E -i? -I -M? -m? -r", Does::Edits { when: "-i", script: "-e -E" }),
    ("awk gawk", "-i -f -v -F", Does::Edits { when: "-i", script: "-f" }),
    ("yq", "", Does::Edits { when: "-i --inplace", script: "" }),
    ("sort", "-o -k -t -S -T --o[utput]", Does::WritesTo("-o --o[utput]")),
    ("curl", "-o -A -b -c -C -D -d -e -E -F -H -K -m -P -Q -r -t -T -u -U -w -X -x -y -Y -z --output --output-dir", Does::Other(curl)),
    ("wget", "-O -o -a -A -B -D -e -i -I -l -P -Q -R -t -T -U -w -X --output-document --directory-prefix", Does::Other(wget)),
    ("cp gcp ln", "-t -S --target[-directory] --suffix --no-preserve --sparse", Does::Copies),
    ("install", "-B -f -g -h -l -m -M -N -o -S -t --group --mode --owner --strip-program --suffix --target[-directory]", Does::Copies),
    ("mv gmv", "-t -S --target[-directory] --suffix", Does::Moves),
    ("mkdir", "-m --mode", Does::MakesDirs),
];

/// Whether the program is one whose work on files is known.
pub fn knows(program: &str) -> bool {
    row(program).is_some()
}

fn row(program: &str) -> Option<&'static (&'static str, &'static str, Does)> {
    PROGRAMS.iter().find(|(names, ..)| super::is_among(names, program))
}

/// The call's redirects, which take effect first, and then its own work. Devices are paths like any other.
pub fn of(call: &Call) -> Vec<Effect> {
    let redirects = call.redirects.iter().map(|redirect| {
        let mode = if redirect.appends { Mode::Append } else { Mode::Replace };
        let text = if redirect.is_stdout { call.output.clone() } else { unknown() };
        Effect::Write { path: redirect.path.clone(), mode, text }
    });
    let is_stream = |path: &str| {
        let device = path.strip_prefix("/dev/").map(|name| name.split('/').next().unwrap_or(name));
        path == "-"
            || device.is_some_and(|name| {
                super::is_among("null zero stdout stderr tty fd pts tcp udp", name)
            })
    };
    let mut effects: Vec<_> = redirects.chain(own_work(call).into_iter().flatten()).collect();
    effects.retain(|effect| !matches!(effect, Effect::Write { path, .. } if is_stream(path)));
    effects
}

/// `git rm` and `git mv` do to the work tree what their namesakes do. Paths start at git's folder.
pub fn of_git(git: &GitCall) -> Vec<Effect> {
    if !matches!(git.subcommand, "rm" | "mv") || git.flags().has("--cached -n") {
        return Vec::new();
    }
    let (command, args, dir) = (git.subcommand.into(), git.args.into(), git.dir.clone());
    of(&Call { command, args, dir, ..Call::default() })
}

fn own_work(call: &Call) -> Option<Vec<Effect>> {
    let Some((_, valued, does)) = row(call.program()) else {
        return (!call.input.is_empty()).then(|| patch::effects(call))?;
    };
    let flags = Flags::parse(&call.args, valued);
    if flags.has("--help --version --dry-run") {
        return None;
    }
    let operands = flags.operands.iter().filter(|path| !path.is_empty()).map(|&path| path.clone());
    Some(match *does {
        Does::Deletes(tree) => {
            let recursive = tree.is_empty() || flags.has(tree);
            // These expand patterns themselves.
            let globbed = |path: Arg| Arg {
                is_glob: path.is_glob || tree.is_empty() && super::glob::is_pattern(&path),
                ..path
            };
            operands.map(|path| Effect::Delete { path: globbed(path), recursive }).collect()
        }
        Does::Writes(mode) => {
            operands.map(|path| Effect::Write { path, mode, text: "".into() }).collect()
        }
        Does::WritesTo(names) => flags.values(names).cloned().map(replace).collect(),
        Does::Edits { when, script } if flags.has(when) => {
            // The script holds whatever text the edit brings in.
            let mut operands = operands;
            let given =
                flags.values(script).map(|it| it.text.clone()).reduce(|all, it| all + "\n" + &it);
            let script = given.or_else(|| Some(operands.next()?.text))?;
            let text: Rc<str> = format!("{UNKNOWN}{script}{UNKNOWN}").into();
            operands
                .map(|path| Effect::Write { path, mode: Mode::Edit, text: text.clone() })
                .collect()
        }
        Does::Edits { .. } => return None,
        Does::Copies if call.program() == "install" && flags.has("-d") => return None,
        Does::Copies | Does::Moves => transfers(call, &flags, matches!(does, Does::Moves))?,
        Does::MakesDirs => operands.map(|path| Effect::MakeDir { path }).collect(),
        Does::Other(read) => read(call, &flags),
    })
}

fn unknown() -> Rc<str> {
    UNKNOWN.to_string().into()
}

fn replace(path: Arg) -> Effect {
    Effect::Write { path, mode: Mode::Replace, text: unknown() }
}

fn transfers(call: &Call, flags: &Flags, moves: bool) -> Option<Vec<Effect>> {
    let folder = flags.value("-t --target[-directory]");
    let (target, sources) = match folder {
        Some(folder) => (folder, &flags.operands[..]),
        None => flags.operands.split_last().map(|(last, sources)| (*last, sources))?,
    };
    let is_link = call.program() == "ln";
    let is_symlink = |path: &Arg| call.is_local() && call.path(path).is_symlink();
    // For `ln`, `-n` says not to follow a link to a folder.
    let is_folder = !(flags.has("-T --no-target-directory")
        || is_link && flags.has("-n -h --no-dereference") && is_symlink(target))
        && (folder.is_some()
            || sources.len() > 1
            || sources.iter().any(|source| super::glob::is_pattern(source) && source.is_glob)
            || target.ends_with('/')
            || call.is_local() && call.path(target).is_dir());
    // Of these two the last counts, except to GNU's `cp`, which still asks.
    let names = flags.iter().map(|(name, _)| name);
    let last = names.filter(|it| is_among("-f -i --force --interactive", it)).last();
    let clobbers = !flags.has("-b --backup")
        && last.is_none_or(|it| is_among("-f --force", it))
        && if is_link { flags.has("-f --force") } else { !spares_what_is_there(call) };
    let transfer = |from: &&Arg| {
        let name =
            Path::new(from.as_str()).file_name().filter(|_| is_folder && !from.ends_with("/."));
        let to = name.map_or(target.clone(), |name| {
            from.with_text(format!("{}/{}", target.trim_end_matches('/'), name.display()))
        });
        match is_link {
            // A link that is replaced takes nothing with it.
            true => Effect::Write {
                mode: if clobbers && !is_symlink(&to) { Mode::Replace } else { Mode::Append },
                path: to,
                text: unknown(),
            },
            false if from.as_str() == "/dev/null" => {
                Effect::Write { path: to, mode: Mode::Replace, text: "".into() }
            }
            false => Effect::Transfer { from: (*from).clone(), to, moves, clobbers },
        }
    };
    Some(sources.iter().map(transfer).collect())
}

/// Whether `cp` or `mv` is told to skip a destination that exists.
pub fn spares_what_is_there(call: &Call) -> bool {
    let valued = row(call.program()).map_or("", |(_, valued, _)| valued);
    let flags = Flags::parse(&call.args, valued);
    // For `mv` the last of the two counts. For `cp`, `-n` always does.
    let rivals = if call.program().ends_with("mv") { "-f --force" } else { "" };
    let names = flags.iter().map(|(name, _)| name);
    let last = names.filter(|it| is_among("-n --no-clobber", it) || is_among(rivals, it)).last();
    last.is_some_and(|it| !is_among(rivals, it))
        || flags.value("--update").is_some_and(|it| it.starts_with("none"))
}

fn truncate(_: &Call, flags: &Flags) -> Vec<Effect> {
    let grows = flags.value("-s --s[ize]").is_some_and(|size| size.starts_with(['+', '>']));
    let mode = if grows { Mode::Append } else { Mode::Replace };
    flags
        .operands
        .iter()
        .map(|&path| Effect::Write { path: path.clone(), mode, text: "".into() })
        .collect()
}

fn tee(call: &Call, flags: &Flags) -> Vec<Effect> {
    let mode = if flags.has("-a --a[ppend]") { Mode::Append } else { Mode::Replace };
    let write =
        |path: &&Arg| Effect::Write { path: (*path).clone(), mode, text: call.input.clone() };
    flags.operands.iter().map(write).collect()
}

fn dd(call: &Call, _: &Flags) -> Vec<Effect> {
    let appends = call.args.iter().any(|arg| arg.starts_with("oflag=") && arg.contains("append"));
    let mode = if appends { Mode::Append } else { Mode::Replace };
    let output = call.args.iter().filter_map(|arg| arg.strip_prefix("of="));
    output.map(|path| Effect::Write { path: path.into(), mode, text: unknown() }).collect()
}

/// The names under which URLs are saved.
fn remote_names<'a>(flags: &'a Flags) -> impl Iterator<Item = &'a str> {
    let urls =
        flags.operands.iter().filter_map(|url| url.split_once("://")?.1.split(['?', '#']).next());
    urls.filter_map(|url| url.rsplit_once('/'))
        .map(|(_, name)| name)
        .filter(|name| !name.is_empty())
}

/// One that `keeps` what is there goes on from its end, or leaves it alone.
fn download(path: Arg, keeps: bool) -> Effect {
    Effect::Write { path, mode: if keeps { Mode::Append } else { Mode::Replace }, text: unknown() }
}

fn curl(_: &Call, flags: &Flags) -> Vec<Effect> {
    let named = remote_names(flags)
        .filter(|_| flags.has("-O --remote-name --remote-name-all"))
        .map(Arg::from);
    let place = |name: Arg| match flags.value("--output-dir") {
        Some(folder) if name.as_str() != "-" => format!("{}/{}", folder.text, name.text).into(),
        _ => name,
    };
    let save = |path| download(path, flags.has("-C --continue-at --no-clobber"));
    flags.values("-o --output").cloned().chain(named).map(place).map(save).collect()
}

fn wget(_: &Call, flags: &Flags) -> Vec<Effect> {
    if let Some(path) = flags.value("-O --output-document") {
        return vec![download(path.clone(), flags.has("-c -nc --continue --no-clobber"))];
    }
    let folder = flags.value("-P --directory-prefix").map_or(".", Arg::as_str);
    // It never replaces a file under a name of its own choosing.
    remote_names(flags).map(|name| download(format!("{folder}/{name}").into(), true)).collect()
}
