//! Safety and guards.

pub mod firewall;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "guards",
    summary: "Stop a call before it does harm.",
    hooks: &[
        &firewall::HOOK,
    ],
};
