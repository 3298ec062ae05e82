//! Recorders store what really happened, and their gates read that.

pub mod mutation_proof_gate;
pub mod evidence_recorder;
pub mod leg_scope;
pub mod mutate;
pub mod names;
mod new_tests;
pub mod observe;
pub mod unrecorded;
pub mod run;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "evidence",
    summary: "Let a claim count only when something really ran.",
    hooks: &[
        &evidence_recorder::HOOK,
        &leg_scope::HOOK,
        &mutation_proof_gate::HOOK,
    ],
};
