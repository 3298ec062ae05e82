//! The hooks, and the registry from which their wiring and documentation are made.

pub mod evidence;
pub mod guards;
pub mod lifecycle;
pub mod notify;
pub mod nudges;
pub mod pr;
pub mod quality;
pub mod start;

use std::path::Path;

use tenter::hook::Hook;

/// The name of the program that manages the hooks.
pub const MANAGER: &str = "tenter";

pub struct Family {
    pub name: &'static str,
    pub summary: &'static str,
    pub hooks: &'static [&'static Hook],
}

#[rustfmt::skip]
pub static FAMILIES: &[&Family] = &[
    &guards::FAMILY,
    &lifecycle::FAMILY,
    &quality::FAMILY,
    &evidence::FAMILY,
    &pr::FAMILY,
    &nudges::FAMILY,
    &notify::FAMILY,
];

pub fn all() -> impl Iterator<Item = &'static Hook> {
    FAMILIES.iter().flat_map(|family| family.hooks).copied()
}

pub fn find(name: &str) -> Option<&'static Hook> {
    all().find(|hook| hook.name == name)
}

/// The hook that a command line would run, if its program were tenter's.
pub fn named_by(program: &Path, args: &[String]) -> Option<&'static Hook> {
    match (program.file_name()?.to_str()?, args) {
        (MANAGER, [run, name, ..]) if run == "run" => find(name),
        (name, _) => find(name),
    }
}
