//! What can be installed: the registry's hooks, one prompt, and the names for groups of them.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use tenter::dirs::Dirs;
use tenter::hook::{Hook, Trigger};
use tenter::protocol::EventKind::Stop;
use tenter::text;
use tenter_hooks::FAMILIES;

use crate::wired::{Handler, SettingsFile};

const DEFAULT_PROFILE: &str = "safe";

const SAFE: &[&str] = &["firewall", "secret-scanner", "protect-paths", "env-guard"];

/// What `team` adds to `safe`.
const TEAM: &[&str] = &[
    "pre-commit-guard",
    "commit-message-check",
    "branch-guard",
    "worktree-gate",
    "format-check",
    "lint-check",
    "test-on-save",
    "test-gate",
    "sessionstart-handoff",
    "precompact-handoff",
    "stop-handoff",
    "reboot-stamp",
];

/// Has no program: the client's own model answers [`COMPLETION_PROMPT`].
static COMPLETION_CHECK: Hook = Hook {
    name: "completion-check",
    docs: "Has the client's own model judge whether the request was fully met.\n\n\
           If a part was left undone, the turn continues, once. This is a prompt and not a program: it\n\
           costs a model call at the end of every turn, takes no settings and is in no profile.\n",
    on: &[Stop.always()],
    ..Hook::DEFAULTS
};

/// Begins the prompt in every release, so that an older wording is known as ours.
const COMPLETION_MARK: &str = "[tenter completion-check]";

const COMPLETION_PROMPT: &str = "Decide whether the assistant may end its turn. The event: $ARGUMENTS \
    If stop_hook_active is true, answer {\"ok\": true}, whatever else you find. Otherwise compare the \
    user's latest request with what was done. Answer {\"ok\": true} if every part was done, if the \
    assistant said why a part was not, if it is waiting for the user or for background_tasks, or if you \
    cannot tell. Only if a part was plainly left undone, answer {\"ok\": false, \"reason\": \"...\"} and name that part.";

/// The text of a hook that is a prompt.
pub fn prompt(hook: &Hook) -> Option<String> {
    (!has_program(hook)).then(|| format!("{COMPLETION_MARK} {COMPLETION_PROMPT}"))
}

pub fn has_program(hook: &Hook) -> bool {
    hook.name != COMPLETION_CHECK.name
}

pub fn all() -> impl Iterator<Item = &'static Hook> {
    tenter_hooks::all().chain([&COMPLETION_CHECK])
}

pub fn find(name: &str) -> Result<&'static Hook> {
    let suggestion = || text::suggestion(name, all().map(|hook| hook.name));
    let hook = all().find(|hook| hook.name == name);
    hook.with_context(|| format!("there is no hook `{name}`.{}", suggestion()))
}

/// Reads an argument that names a hook with a program.
pub fn program(name: &str) -> Result<&'static Hook> {
    let hook = find(name)?;
    ensure!(has_program(hook), "`{name}` is a prompt, which only the client runs.");
    Ok(hook)
}

pub fn contains(hooks: &[&Hook], hook: &Hook) -> bool {
    hooks.iter().any(|it| it.name == hook.name)
}

/// The hooks that pass a test, in the registry's order.
pub fn those(test: impl Fn(&Hook) -> bool) -> Vec<&'static Hook> {
    all().filter(|hook| test(hook)).collect()
}

pub fn family(hook: &Hook) -> &'static str {
    FAMILIES.iter().find(|family| contains(family.hooks, hook)).map_or("prompt", |it| it.name)
}

/// The triggers that belong in a settings file.
pub fn triggers(hook: &Hook) -> impl Iterator<Item = &'static Trigger> {
    hook.on.iter().filter(|trigger| !trigger.is_in_skill)
}

pub struct Profile {
    pub name: &'static str,
    pub summary: &'static str,
    pub hooks: Vec<&'static Hook>,
}

/// `safe`, `team`, each family and `all`. A hook that its user has to wire is in none.
pub fn profiles() -> Vec<Profile> {
    let profile = |name, summary, has: &dyn Fn(&Hook) -> bool| Profile {
        name,
        summary,
        hooks: tenter_hooks::all().filter(|hook| !hook.on.is_empty() && has(hook)).collect(),
    };
    let is_safe = |hook: &Hook| SAFE.contains(&hook.name);
    let is_team = |hook: &Hook| is_safe(hook) || TEAM.contains(&hook.name);
    let mut profiles = vec![
        profile(DEFAULT_PROFILE, "Guard your work and your secrets.", &is_safe),
        profile("team", "Add commit guards, format, lint, tests and handoffs to safe.", &is_team),
    ];
    for family in FAMILIES {
        profiles.push(profile(family.name, family.summary, &|hook| contains(family.hooks, hook)));
    }
    profiles.push(profile("all", "Every family, with its toys and strong opinions.", &|_| true));
    profiles
}

/// Every name that [`select`] takes, with its summary.
pub fn names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let profiles = profiles().into_iter().map(|profile| (profile.name, profile.summary));
    profiles.chain(all().map(|hook| (hook.name, hook.summary())))
}

/// The hooks that names of hooks and profiles stand for. No names stand for the default profile.
pub fn select(names: &[String]) -> Result<Vec<&'static Hook>> {
    let profiles = profiles();
    let mut chosen = Vec::new();
    for name in names.iter().map(String::as_str).chain(names.is_empty().then_some(DEFAULT_PROFILE))
    {
        match profiles.iter().find(|profile| profile.name == name) {
            Some(profile) => chosen.extend(&profile.hooks),
            None => chosen.push(find(name).ok().with_context(|| {
                let suggestion = text::suggestion(name, self::names().map(|(name, _)| name));
                format!(
                    "there is no hook or profile `{name}`.{suggestion} `tenter list` shows them."
                )
            })?),
        }
    }
    Ok(those(|hook| contains(&chosen, hook)))
}

/// The hooks with their partners, and those partners' own.
pub fn with_partners(hooks: &[&Hook]) -> Vec<&'static Hook> {
    let grown = those(|hook| {
        contains(hooks, hook) || hooks.iter().any(|it| it.partners.contains(&hook.name))
    });
    if grown.iter().all(|hook| contains(hooks, hook)) { grown } else { with_partners(&grown) }
}

/// The handlers in a file that are tenter's, wherever their programs lie.
pub fn wired_in<'a>(file: &'a SettingsFile, dirs: &Dirs) -> Vec<(&'static Hook, Handler<'a>)> {
    // Knowing a program means reading it, and most are wired more than once.
    let mut known = HashMap::new();
    let hook = |handler: Handler<'a>| {
        let fields = handler.fields;
        let hook = if fields["prompt"].as_str().is_some_and(|it| it.starts_with(COMPLETION_MARK)) {
            &COMPLETION_CHECK
        } else {
            let key = (&fields["command"], &fields["args"][1]);
            (*known.entry(key).or_insert_with(|| handler.hook(dirs)))?
        };
        Some((hook, handler))
    };
    file.handlers().filter_map(hook).collect()
}
