//! Safety and guards.

mod attempts;
pub mod audit_log;
pub mod branch_guard;
pub mod commit_message_check;
pub mod env_guard;
pub mod explainer_gate;
pub mod firewall;
pub mod hook_edit_smoke;
pub mod no_new_dep;
pub mod paste_guard;
pub mod pre_commit_guard;
pub mod prose_guard;
pub mod protect_paths;
pub mod require_agent_model;
pub mod research_only_guard;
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
        &env_guard::HOOK,
        &pre_commit_guard::HOOK,
        &commit_message_check::HOOK,
        &prose_guard::HOOK,
        &protect_paths::HOOK,
        &no_new_dep::HOOK,
        &research_only_guard::HOOK,
        &hook_edit_smoke::HOOK,
        &require_agent_model::HOOK,
        &run_referee_guard::HOOK,
        &worktree_gate::HOOK,
    ],
};
