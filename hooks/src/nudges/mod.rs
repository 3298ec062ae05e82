//! Prompt nudges and reply shape.

pub mod answer_shape_nudge;
pub mod auto_mode;
pub mod babysitting_nudge;
pub mod canary;
pub mod chrome_ref_first;
pub mod context_threshold_nudge;
pub mod correction_detect;
pub mod factual_guardrail_nudge;
pub mod feedback;
pub mod feedback_marker;
pub mod keyword;
pub mod matcha_surface;
pub mod register_gate;
pub mod search_first_nudge;
pub mod shadcn_nudge;
pub mod sofa_nudge;
pub mod status_shape_gate;
pub mod tldr_mode;
pub mod ui_state_nudge;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "nudges",
    summary: "Steer a reply with a few words, when a prompt calls for them.",
    hooks: &[
        &matcha_surface::HOOK,
        &ui_state_nudge::HOOK,
        &answer_shape_nudge::HOOK,
        &auto_mode::HOOK,
        &babysitting_nudge::HOOK,
        &canary::HOOK,
        &chrome_ref_first::HOOK,
        &context_threshold_nudge::HOOK,
        &correction_detect::HOOK,
        &factual_guardrail_nudge::HOOK,
        &feedback_marker::HOOK,
        &register_gate::HOOK,
        &search_first_nudge::HOOK,
        &shadcn_nudge::HOOK,
        &sofa_nudge::HOOK,
        &status_shape_gate::HOOK,
        &tldr_mode::HOOK,
    ],
};
