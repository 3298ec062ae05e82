//! Recorders store what really happened, and their gates read that.

pub mod evidence_recorder;
pub mod leg_scope;
pub mod mutate;
pub mod mutation_proof_gate;
mod names;
mod new_tests;
pub(crate) mod observe;
mod probe;
pub mod probe_gate;
pub mod probe_recorder;
pub mod run;
mod ui_state;
pub mod ui_state_gate;
pub mod ui_state_recorder;
pub(crate) mod unrecorded;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "evidence",
    summary: "Let a claim count only when something really ran.",
    hooks: &[
        &evidence_recorder::HOOK,
        &leg_scope::HOOK,
        &mutation_proof_gate::HOOK,
        &probe_recorder::HOOK,
        &probe_gate::HOOK,
        &ui_state_recorder::HOOK,
        &ui_state_gate::HOOK,
    ],
};
