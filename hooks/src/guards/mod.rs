//! Safety and guards.

pub mod branch_guard;
pub mod explainer_gate;
pub mod firewall;
pub mod hook_edit_smoke;
pub mod require_agent_model;
pub mod run_referee_guard;
pub mod worktree_gate;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "guards",
    summary: "Stop a call before it does harm.",
    hooks: &[
        &branch_guard::HOOK,
        &explainer_gate::HOOK,
        &firewall::HOOK,
        &hook_edit_smoke::HOOK,
        &require_agent_model::HOOK,
        &run_referee_guard::HOOK,
        &worktree_gate::HOOK,
    ],
};
