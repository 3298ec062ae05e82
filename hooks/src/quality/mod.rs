//! Quality gates.

pub mod auto_simplify;
pub mod codex_prepush_review;
pub mod matcha_offload_gate;
pub mod matcha_review;
pub mod plan_gate;
pub mod push_gate;
mod review;
pub mod shell_hook;
pub mod test_gate;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "quality",
    summary: "Check what was written, while it is cheap to mend.",
    hooks: &[
        &auto_simplify::HOOK,
        &codex_prepush_review::HOOK,
        &matcha_offload_gate::HOOK,
        &matcha_review::HOOK,
        &plan_gate::HOOK,
        &push_gate::HOOK,
        &shell_hook::HOOK,
        &test_gate::HOOK,
    ],
};
