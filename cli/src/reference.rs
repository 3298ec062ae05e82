//! The hook reference, for `tenter explain` and for docs/hooks.md.

use std::fmt::Write;

use tenter::hook::Hook;
use tenter::{help, text};

use crate::catalog::{self, contains};

/// What the registry knows about a hook, besides its description and settings.
pub fn facts(hook: &Hook) -> impl Iterator<Item = (&'static str, String)> {
    let profiles = catalog::profiles().into_iter().filter(|profile| contains(&profile.hooks, hook));
    let only_if = |holds: bool, fact: &str| if holds { fact.into() } else { String::new() };
    let facts = [
        ("Runs on", help::wiring(hook)),
        ("Profiles", profiles.map(|profile| profile.name).collect::<Vec<_>>().join(", ")),
        ("Brings", hook.partners.join(", ")),
        ("Uses", hook.tools.join(", ")),
        ("Skill", hook.skill.map(|skill| format!("/{}", skill.name)).unwrap_or_default()),
        ("Status line", only_if(hook.status_line, "works with tenter's")),
        ("If it fails", only_if(hook.is_safety_guard(), "blocks")),
    ];
    facts.into_iter().filter(|(_, fact)| !fact.is_empty())
}

/// Starts a hook, installed or not. Its own binary is not on `PATH`.
const LAUNCHER: &str = "tenter run ";

pub fn example(hook: &Hook) -> String {
    help::example(hook, LAUNCHER)
}

pub fn flags(hook: &Hook) -> Vec<String> {
    help::flags(hook, LAUNCHER)
}

pub fn firewall_rules() -> String {
    let mut rules: Vec<_> = tenter_hooks::guards::firewall::all_rules().collect();
    rules.sort_by_key(|rule| rule.id);
    let row = |rule: &&tenter_hooks::guards::firewall::Rule| {
        let example = text::excerpt(rule.hits.first().unwrap_or(&""), 80).replace('|', "\\|");
        format!(
            "| `{}` | {} | {} | `{example}` |\n",
            rule.id,
            format!("{:?}", rule.action).to_lowercase(),
            rule.reason
        )
    };
    let head = "<!-- Generated from the rules by `cargo run --bin tenter generate`. -->\n\n# Firewall rules\n\n\
        `[firewall.rules]` takes an id, or the group before its dot. A rule about files or a repository\n\
        stops a call only if it would lose something. See [the firewall](firewall.md).\n\n\
        | Rule | Action | The call | Example |\n|---|---|---|---|\n";
    rules.iter().map(row).fold(head.into(), |page, row| page + &row)
}

pub fn markdown() -> String {
    let mut page = String::from(
        "<!-- Generated from the registry by `cargo run --bin tenter generate`. -->\n\n# Hooks\n\n\
         `tenter explain HOOK` prints any of these entries, and [`tenter install`](install.md) takes the names of\n\
         hooks and profiles. Settings go in `tenter.toml` and are shown with their defaults. Every hook with a\n\
         program also takes `enabled = false`, and `shadow = true`, which logs each verdict and acts on none.\n\n\
         Each entry has a line that [tries the hook by hand](troubleshooting.md#trying-a-hook-by-hand).\n\n\
         | Profile | Purpose | Hooks |\n|---|---|---|\n",
    );
    for profile in catalog::profiles() {
        let links = profile.hooks.iter().map(|hook| format!("[{0}](#{0})", hook.name));
        let hooks = match profile.name {
            "all" => text::count(profile.hooks.len(), "hook"),
            _ => links.collect::<Vec<_>>().join(", "),
        };
        let _ = writeln!(page, "| `{}` | {} | {hooks} |", profile.name, profile.summary);
    }
    let hooks: Vec<_> = catalog::all().collect();
    for family in hooks.chunk_by(|a, b| catalog::family(a) == catalog::family(b)) {
        let _ = writeln!(page, "\n## {}", catalog::family(family[0]));
        family.iter().for_each(|hook| entry(&mut page, hook));
    }
    page
}

fn entry(page: &mut String, hook: &Hook) {
    let _ = writeln!(page, "\n### {}\n\n{}\n", hook.name, hook.description());
    for (label, fact) in facts(hook) {
        let _ =
            writeln!(page, "- **{label}:** {}", fact.replace('*', r"\*").replace("__", r"\_\_"));
    }
    if !hook.settings.is_empty() {
        let _ = write!(page, "\n```toml\n{}```\n", help::tables(hook.settings.iter().copied()));
    }
    if catalog::has_program(hook) {
        let _ = writeln!(page, "\n```sh\n{}\n```", example(hook));
    }
    if !hook.manual.is_empty() {
        let _ = writeln!(page, "\n{}\n\n```sh\n{}\n```", help::BY_HAND, flags(hook).join("\n"));
    }
}
