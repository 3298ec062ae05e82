//! Safety and guards.

pub mod audit_log;
pub mod branch_guard;
pub mod explainer_gate;
pub mod firewall;
pub mod hook_edit_smoke;
pub mod paste_guard;
pub mod require_agent_model;
pub mod run_referee_guard;
pub mod secret_scanner;
pub mod worktree_gate;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "guards",
    summary: "Stop a call before it does harm.",
    hooks: &[
        &branch_guard::HOOK,
        &explainer_gate::HOOK,
        &firewall::HOOK,
        &secret_scanner::HOOK,
        &paste_guard::HOOK,
        &audit_log::HOOK,
        &hook_edit_smoke::HOOK,
        &require_agent_model::HOOK,
        &run_referee_guard::HOOK,
        &worktree_gate::HOOK,
    ],
};
