//! Safety and guards.

pub mod firewall;
pub mod hook_edit_smoke;
pub mod require_agent_model;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "guards",
    summary: "Stop a call before it does harm.",
    hooks: &[
        &firewall::HOOK,
        &hook_edit_smoke::HOOK,
        &require_agent_model::HOOK,
    ],
};
