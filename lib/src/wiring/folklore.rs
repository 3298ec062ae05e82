//! What third-party guides teach and the client does not do.

use std::sync::LazyLock;

use regex::bytes::Regex;

use super::{Entry, Launch, Mistake, script_text};
use crate::dirs::Dirs;
use crate::protocol::EventKind::*;
use crate::protocol::is_recipe_variable;

/// A read of an environment variable, in a shell, JavaScript, Python or Ruby.
static VARIABLE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let reads =
        r#"(?:[^\\]|^)\$\{?|\benv\.|(?:env|ENV|environ)\[['"]|(?:environ\.get|getenv)\(['"]"#;
    Regex::new(&format!(r"(?-u)(?:{reads})((?:TOOL|SESSION|CLAUDE)_\w+)")).ok()
});

pub(super) fn mistakes(entry: &Entry, dirs: &Dirs) -> Vec<Mistake> {
    let Some(command) = entry.fields["command"].as_str() else { return Vec::new() };
    let launch = entry.launch.as_ref();
    if launch.is_some_and(is_shell_hook) {
        return Vec::new();
    }
    let args = entry.fields["args"].as_array().into_iter().flatten().filter_map(|it| it.as_str());
    let line = std::iter::once(command).chain(args).collect::<Vec<_>>().join(" ");
    // A program from PATH, such as a formatter's launcher, was not written as a hook.
    let own = launch.filter(|_| command.split(' ').next().is_some_and(|word| word.contains('/')));
    let path = launch.and_then(Launch::interpreted).or(own.map(|launch| launch.program.clone()));
    let script = path.and_then(|path| Some((dirs.show(&path), script_text(&path)?)));

    let mut mistakes = Vec::from_iter(lost_exports(entry, command));
    mistakes.extend(Code { entry, name: "The command", text: line, is_inline: true }.mistakes());
    if let Some((name, text)) = script {
        let is_comment =
            |line: &&str| ["#", "//", "* "].iter().any(|it| line.trim_start().starts_with(it));
        let text = text.lines().filter(|line| !is_comment(line)).collect::<Vec<_>>().join("\n");
        mistakes.extend(Code { entry, name: &name, text, is_inline: false }.mistakes());
    }
    mistakes
}

fn is_shell_hook(launch: &Launch) -> bool {
    launch.name() == "shell-hook"
        || launch.args.get(..2).is_some_and(|args| args == ["run", "shell-hook"])
}

/// A SessionStart line whose last step only changes the variables of its own shell.
fn lost_exports(entry: &Entry, command: &str) -> Option<Mistake> {
    let last = command.rsplit([';', '\n']).next()?.rsplit("&&").next()?.trim_start();
    let sets_up = |steps: &[&str]| steps.iter().any(|step| last.starts_with(step));
    let only_sets_up = sets_up(&["export ", "nvm use", "conda activate", "pyenv shell"])
        || sets_up(&["source ", ". "]) && last.trim_end().ends_with("activate");
    let is_lost = entry.event == SessionStart && !command.contains("CLAUDE_ENV_FILE");
    (is_lost && only_sets_up).then(|| {
        Mistake::fault(
            "The variables that this command sets end with it, so the session never gets them.",
            "Wire it with `tenter add SessionStart --export 'COMMAND'`, or append `export` lines to $CLAUDE_ENV_FILE.",
        )
    })
}

/// A handler's command, or the script that it runs.
struct Code<'a> {
    entry: &'a Entry,
    name: &'a str,
    text: String,
    is_inline: bool,
}

impl Code<'_> {
    fn mistakes(&self) -> impl Iterator<Item = Mistake> + use<> {
        [self.unset_variable(), self.wrong_exit(), self.approval(), self.exit_code()]
            .into_iter()
            .flatten()
    }

    fn has(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.text.contains(word))
    }

    fn exits(&self, code: u8) -> bool {
        [format!("exit {code}"), format!("exit({code}")].iter().any(|exit| {
            let mut after = self.text.split(exit).skip(1);
            after.any(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
        })
    }

    fn unset_variable(&self) -> Option<Mistake> {
        let is_unset = |name: &&str| {
            let is_folklore = is_recipe_variable(name.trim_start_matches("CLAUDE_"))
                || name.starts_with("CLAUDE_FILE_PATH");
            let is_read_into = |line: &str| {
                line.split_once("read ")
                    .is_some_and(|(_, names)| names.split([' ', ';']).any(|it| it == *name))
            };
            is_folklore
                && !self.text.contains(&format!("{name}="))
                && !self.text.lines().any(is_read_into)
        };
        let reads = VARIABLE.as_ref()?.captures_iter(self.text.as_bytes());
        let mut seen = std::collections::HashSet::new();
        let names = reads.filter_map(|read| self.text.get(read.get(1)?.range()));
        let name = names.filter(|name| seen.insert(*name)).take(200).find(is_unset)?;
        let field = match name.trim_start_matches("CLAUDE_") {
            "TOOL_OUTPUT" => ".tool_response".into(),
            "TOOL_OUTPUT_PATH" | "FILE_PATH" | "FILE_PATHS" => ".tool_input.file_path".into(),
            name => format!(".{}", name.to_lowercase().replacen("input_", "input.", 1)),
        };
        // The variable may come from a sourced file, or be only one of two ways to the payload.
        let has_another_way = self.has(&["$(cat", "stdin"])
            || !self.is_inline && self.has(&["source ", "\n. ", "eval "]);
        let event = self.entry.event.name();
        let through_shell_hook = if is_recipe_variable(name) {
            format!("Wire it with `tenter add {event} 'COMMAND'`, which sets the variable, or read")
        } else {
            "Read".into()
        };
        Some(Mistake {
            is_fault: !has_another_way,
            what: format!("{} reads ${name}, which the client never sets.", self.name),
            fix: format!("{through_shell_hook} the payload on stdin: `jq -r {field}`."),
        })
    }

    fn wrong_exit(&self) -> Option<Mistake> {
        let (name, event) = (self.name, self.entry.event);
        let answers =
            self.exits(2) || self.has(&["permissionDecision", "\"decision\"", "additionalContext"]);
        match event {
            PreToolUse if self.entry.fields["async"] == true && self.exits(2) => {
                Some(Mistake::fault(
                    format!(
                        "{name} exits 2, but an `async` hook blocks nothing; its text reaches the model later."
                    ),
                    "Remove `async`.",
                ))
            }
            PreToolUse | PostToolUse | Stop
                if self.exits(1) && !answers && (self.is_inline || event == PreToolUse) =>
            {
                Some(Mistake::doubt(
                    format!("{name} exits 1, which stops nothing and tells the model nothing."),
                    "Exit 2, with the reason on stderr.",
                ))
            }
            PostToolUse if self.exits(2) && self.text.to_lowercase().contains("blocked") => {
                Some(Mistake::doubt(
                    format!(
                        "{name} means to block, but by PostToolUse the tool has run and the model gets its output."
                    ),
                    "To stop the call, move the hook to PreToolUse.",
                ))
            }
            SessionStart | SessionEnd | Notification | PermissionRequest | PostCompact
            | SubagentStart
                if self.exits(2) && self.is_inline && self.entry.fields["asyncRewake"] != true =>
            {
                Some(Mistake::doubt(
                    format!("{name} exits 2, which blocks nothing on {}.", event.name()),
                    "Block on PreToolUse, UserPromptSubmit or Stop.",
                ))
            }
            _ => None,
        }
    }

    fn approval(&self) -> Option<Mistake> {
        let allows =
            |rest: &str| rest.trim_start_matches(['\\', '"', '\'', ':', ' ']).starts_with("allow");
        let approves = self.text.split("permissionDecision").skip(1).any(allows);
        (approves && self.entry.event == PreToolUse).then(|| {
            Mistake::doubt(
                format!(
                    "{} answers \"allow\", which skips your permission prompt for the call.",
                    self.name
                ),
                "Unless approving is its job, have it print nothing when it has no objection.",
            )
        })
    }

    fn exit_code(&self) -> Option<Mistake> {
        let looks =
            self.has(&["tool_response.exit_code", "tool_response.exitCode", "TOOL_EXIT_CODE"]);
        (looks && self.entry.event == PostToolUse).then(|| {
            Mistake::doubt(
                format!("{} looks for an exit code, but PostToolUse has none and follows only calls that succeeded.", self.name),
                "Wire it on PostToolUseFailure, and read `.error`.",
            )
        })
    }
}
