//! Quality gates.

pub mod shell_hook;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "quality",
    summary: "Check what was written, while it is cheap to mend.",
    hooks: &[
        &shell_hook::HOOK,
    ],
};
