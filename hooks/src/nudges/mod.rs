//! Prompt nudges and reply shape.

pub mod keyword;
pub mod matcha_surface;
pub mod ui_state_nudge;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "nudges",
    summary: "Steer a reply with a few words, when a prompt calls for them.",
    hooks: &[
        &matcha_surface::HOOK,
        &ui_state_nudge::HOOK,
    ],
};
