//! The hooks, and the registry from which their wiring and documentation are made.

pub mod evidence;
pub mod guards;
pub mod lifecycle;
pub mod notify;
pub mod nudges;
pub mod quality;

use tenter::hook::Hook;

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
    &nudges::FAMILY,
    &notify::FAMILY,
];

pub fn all() -> impl Iterator<Item = &'static Hook> {
    FAMILIES.iter().flat_map(|family| family.hooks).copied()
}

pub fn find(name: &str) -> Option<&'static Hook> {
    all().find(|hook| hook.name == name)
}
