use tenter::gate::{LegScope, Opening, OpeningGate};
use tenter::marker::Label;
use tenter::prelude::*;

hook! {
    /// Gives resumed work an end that this session can reach.
    ///
    /// When a session receives a reboot handoff, or its first real prompt refers back to earlier
    /// work, the model is asked what will complete this session, as opposed to the project. Until it
    /// has said so, with `echo "leg-done: ..."` or such a line in its reply, its first edit of a
    /// source file is held back. Trying again also passes.
    ///
    /// A new request is left to `restate-gate`. Subagents and headless sessions are left alone.
    name: "leg-scope",
    on: OpeningGate::WIRING,
    settings: &[LegScope::TABLE],
    example: r#"{"prompt":"Pick up where we left off"}"#,
    run: check,
}

fn check(ctx: &Context) -> Result<Verdict> {
    let gate = OpeningGate {
        hook: &HOOK,
        arms_on: Opening::Continuation,
        label: Label::LegDone,
        max_blocks: ctx.settings::<LegScope>().max_blocks,
        note: "This session continues earlier work. Before you edit source, say what will complete \
            this session, as opposed to the whole project. Run: echo \"leg-done: <a result that \
            this session can reach and check>\"",
        reason: |_| {
            "This session continues earlier work, and has not said where it will end.\n\
            Run this, then make the edit again: echo \"leg-done: <a result that this session can reach and check>\""
                .into()
        },
    };
    gate.run(ctx)
}
