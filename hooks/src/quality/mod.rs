//! Quality gates.

mod after_edit;
pub mod auto_simplify;
mod blame;
pub mod build_check;
mod checks;
pub mod codex_prepush_review;
mod compiler;
mod finder;
pub mod format_check;
pub mod lint_check;
pub mod matcha_offload_gate;
pub mod matcha_review;
pub mod plan_gate;
pub mod pre_commit_verify;
pub mod precommit_format;
pub mod push_gate;
mod review;
pub mod shell_hook;
pub mod tdd_gate;
pub mod test_gate;
pub mod test_on_save;
pub mod ts_check;
pub mod verify_gate;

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
        &ts_check::HOOK,
        &build_check::HOOK,
        &lint_check::HOOK,
        &format_check::HOOK,
        &test_on_save::HOOK,
        &tdd_gate::HOOK,
        &precommit_format::HOOK,
        &verify_gate::HOOK,
        &shell_hook::HOOK,
        &test_gate::HOOK,
        &pre_commit_verify::HOOK,
    ],
};
