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

const COUNT: usize = {
    let (mut count, mut rest) = (0, FAMILIES);
    while let [family, others @ ..] = rest {
        (count, rest) = (count + family.hooks.len(), others);
    }
    count
};

/// Every hook's name. A hook that asks [`find`] instead has all the others linked into its binary.
pub static NAMES: [&str; COUNT] = {
    let (mut names, mut count, mut family) = ([""; _], 0, 0);
    while family < FAMILIES.len() {
        let mut rest = FAMILIES[family].hooks;
        while let [hook, others @ ..] = rest {
            names[count] = hook.name;
            (count, rest) = (count + 1, others);
        }
        family += 1;
    }
    names
};

/// The name of the hook that a command line would run, if its program were tenter's.
pub fn named_by(program: &Path, args: &[String]) -> Option<&'static str> {
    let name = match (program.file_name()?.to_str()?, args) {
        (MANAGER, [run, name, ..]) if run == "run" => name,
        (name, _) => name,
    };
    NAMES.iter().copied().find(|it| *it == name)
}
