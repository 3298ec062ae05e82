//! Commands that change the guards themselves.

use super::super::rule::{Tool, ask, block, destroys_if};

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool { programs: "tenter", valued: "", instead: "Tell the user what was stopped and why you need it. They can run this after a `!`.", rules: &[
        block("guards.release", "allow|snooze|trust|uninstall", "lifts a guard, which is for the user to do")
            .examples(&["tenter allow abc123", "~/.claude/hooks/tenter snooze firewall 1h"], &["tenter log", "tenter check 'tenter allow abc'"]),
        ask("guards.change", "add|install", "changes which hooks run").examples(&["tenter install all"], &["tenter install --dry-run", "tenter list"]),
        ask("guards.resume", "referee resume", "restarts a session that was stopped").examples(&["tenter referee resume"], &["tenter referee status"]),
    ]},
    Tool { programs: "claude", valued: "-s --scope", instead: "Leave this to the user.", rules: &[
        ask("guards.plugin", "plugin|plugins ... disable|uninstall|remove|rm", "switches the guards off")
            .does(|it| destroys_if(it.flags.has("-a --all") || it.operands().iter().any(|name| name.contains("tenter"))))
            .examples(&["claude plugin disable tenter@tenter", "claude plugin marketplace remove tenter"], &["claude plugin disable other", "claude plugin list"]),
    ]},
];
