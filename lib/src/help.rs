//! A hook's page, as `--help` prints it.

use std::fmt::Write;

use crate::config::Table;
use crate::hook::Hook;
use crate::manual::Manual;
use crate::text;

/// The heading of [`flags`].
pub const BY_HAND: &str =
    "By hand, for this folder's session or the one that `--session ID` names:";

pub fn page(hook: &Hook) -> String {
    let mut page = format!("{}: {}\n", hook.name, hook.description());
    if !hook.on.is_empty() {
        let _ = write!(page, "\nRuns on: {}\n", wiring(hook));
    }
    if !hook.manual.is_empty() {
        let _ = write!(page, "\n{BY_HAND}\n\n");
    }
    for line in flags(hook, "") {
        let _ = writeln!(page, "    {line}");
    }
    let _ = write!(page, "\nSettings in tenter.toml, with their defaults:\n\n");
    for line in settings(hook).lines() {
        let _ = writeln!(page, "{}", format!("    {line}").trim_end());
    }
    let _ = write!(
        page,
        "\nTry it (exit 0 passes, 1 remarks, 2 stops):\n\n    {}\n",
        example(hook, "")
    );
    page
}

/// "PreToolUse (Bash|Monitor), Stop".
pub fn wiring(hook: &Hook) -> String {
    hook.on.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// The hook's tables as commented TOML.
pub fn settings(hook: &Hook) -> String {
    tables(hook.tables())
}

pub fn tables(tables: impl Iterator<Item = Table>) -> String {
    let mut toml = String::new();
    let mut heading = "";
    for Table { name, settings } in tables {
        if std::mem::replace(&mut heading, name) != name {
            let _ = writeln!(toml, "{}[{name}]", if toml.is_empty() { "" } else { "\n" });
        }
        for setting in settings {
            for line in setting.help.lines().map(str::trim).chain(setting.project.caveat()) {
                let _ = writeln!(toml, "# {line}");
            }
            let _ = writeln!(toml, "{}", setting.assignment(&(setting.default)()));
        }
    }
    toml
}

/// A shell line for each of the hook's flags, with its help as a comment.
pub fn flags(hook: &Hook, launcher: &str) -> Vec<String> {
    let width = hook.manual.iter().map(|manual| manual.usage.len()).max().unwrap_or(0);
    let line = |it: &Manual| format!("{launcher}{} {:width$}  # {}", hook.name, it.usage, it.help);
    hook.manual.iter().map(line).collect()
}

/// A shell line that tries the hook by hand. `launcher` goes before its name.
pub fn example(hook: &Hook, launcher: &str) -> String {
    let args: String =
        hook.example_args.iter().map(|arg| format!(" {}", text::quote(arg))).collect();
    format!("echo {} | {launcher}{}{args}", text::quote(hook.example), hook.name)
}
