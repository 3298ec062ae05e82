//! Gates on what is said in a pull request.

pub(crate) mod ask;
pub mod claims;
pub mod closing;
mod github;
mod issues;
pub(crate) mod markdown;
pub mod pr_claim_gate;
pub mod pr_closing_keyword_guard;
pub mod pr_gate_ack_promote;
pub mod pr_prior_round_gate;
pub(crate) mod reader;
mod rounds;

#[rustfmt::skip]
pub static FAMILY: crate::Family = crate::Family {
    name: "pr",
    summary: "Check a pull request's text before it is sent.",
    hooks: &[
        &pr_claim_gate::HOOK,
        &pr_closing_keyword_guard::HOOK,
        &pr_prior_round_gate::HOOK,
        &pr_gate_ack_promote::HOOK,
    ],
};
