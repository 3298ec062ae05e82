//! Matchers that can never match.

use super::Mistake;
use crate::protocol::EventKind::{self, *};
use crate::shell::is_among;
use crate::text;

const TOOLS: &str = "Agent AskUserQuestion Bash Edit EnterPlanMode ExitPlanMode Glob Grep Monitor \
    MultiEdit NotebookEdit PowerShell Read Skill Task TodoWrite WebFetch WebSearch Write";

#[rustfmt::skip]
const WITHOUT_MATCHER: &[EventKind] = &[
    UserPromptSubmit, PostToolBatch, Stop, TeammateIdle, TaskCreated, TaskCompleted, CwdChanged,
    WorktreeCreate, WorktreeRemove, MessageDisplay,
];

/// The names that an event's matcher is known to be tested against. There may be more.
fn subjects(event: EventKind) -> &'static str {
    match event {
        _ if event.has_call() => TOOLS,
        Setup => "init maintenance",
        SessionEnd => "clear resume logout prompt_input_exit other",
        Notification => "permission_prompt idle_prompt auth_success elicitation_dialog",
        SessionStart => "startup resume clear compact fork",
        PreCompact | PostCompact => "manual auto",
        _ => "",
    }
}

/// What is wrong with a matcher on this event.
pub fn mistake(event: EventKind, matcher: &str) -> Option<Mistake> {
    let known = subjects(event);
    let never = |why: &str, fix: String| {
        Some(Mistake::fault(format!("The matcher `{matcher}` {why}."), fix))
    };
    if matches!(matcher, "" | "*") {
        return None;
    }
    if WITHOUT_MATCHER.contains(&event) && matcher != ".*" {
        let what = format!("{} has no matcher, so `{matcher}` narrows nothing.", event.name());
        return Some(Mistake::doubt(what, "Remove it, and test the payload in the hook."));
    }
    let names = || matcher.split(['|', ',']).map(str::trim);
    if matcher.chars().all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c)) {
        if known.is_empty() {
            return None;
        }
        if matcher == "MultiEdit" {
            return never("names a tool that no longer exists", "Write `Edit|Write`.".into());
        }
        if names().any(|name| name.contains(' ')) {
            let names: Vec<_> = names().flat_map(str::split_whitespace).collect();
            return never(
                "has names with only a space between them, which match nothing",
                format!("Write `{}`.", names.join("|")),
            );
        }
        let is_server = |name: &&str| {
            name.strip_prefix("mcp__").is_some_and(|it| !it.contains("__") || it.ends_with("__"))
        };
        if let Some(server) = names().find(is_server).filter(|_| event.has_call()) {
            let fix = format!("Write `{}__.*`.", server.trim_end_matches('_'));
            return never(
                "names an MCP server and none of its tools, and names must be exact",
                fix,
            );
        }
        // Listing a name beside its other spellings is caution, not a mistake.
        return names().find_map(|name| {
            let is_known = is_among(known, name);
            let meant = known.split(' ').find(|known| !is_known && text::is_slip(name, known))?;
            let why = format!("never matches {meant}, because names must be exact");
            never(&why, format!("Write `{meant}`.")).filter(|_| !names().any(|name| name == meant))
        });
    }
    // `Bash(Output)?` and `Edit(.*)` are regular expressions that do match a tool's name.
    let regex = regex::Regex::new(matcher);
    let rule = names().find_map(|name| Some((name, name.strip_suffix(')')?.split_once('(')?.0)));
    if let Some((rule, tool)) = rule.filter(|(_, tool)| is_among(known, tool))
        && !tool.is_empty()
        && !regex.as_ref().is_ok_and(|regex| regex.is_match(tool))
    {
        let fix = format!(r#"Write "matcher": "{tool}", and put "if": "{rule}" in the handler."#);
        return never("never fires: a matcher sees only the tool's name", fix);
    }
    // JavaScript takes much that this engine does not, so only what both refuse counts.
    const BROKEN: &[&str] = &[
        "unclosed group",
        "unopened group",
        "unclosed character class",
        "repetition operator missing expression",
    ];
    let error = regex.err()?.to_string();
    let cause = BROKEN.iter().find(|cause| error.contains(*cause))?;
    never(
        &format!("is not a regular expression ({cause})"),
        "List names, as in `Edit|Write`. A pattern for files or commands belongs in the handler's `if`.".into(),
    )
}
