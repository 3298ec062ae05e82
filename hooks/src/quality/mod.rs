//! Quality gates.

pub mod matcha_offload_gate;
pub mod plan_gate;
pub mod push_gate;
pub mod shell_hook;
pub mod test_gate;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "quality",
    summary: "Check what was written, while it is cheap to mend.",
    hooks: &[
        &matcha_offload_gate::HOOK,
        &plan_gate::HOOK,
        &push_gate::HOOK,
        &shell_hook::HOOK,
        &test_gate::HOOK,
    ],
};
