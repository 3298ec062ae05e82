use tenter::gate::{Opening, OpeningGate};
use tenter::marker::Label;
use tenter::prelude::*;

hook! {
    /// Exposes a misread request while it is still cheap to correct.
    ///
    /// On a session's first real request, the model is asked to restate it in one line: what, how
    /// many, and what counts as finished. Until it has, with `echo "asked-for: ..."` or such a line
    /// in its reply, its first edit of a source file is held back. Trying again also passes.
    ///
    /// Resumed work is left to `leg-scope`. Subagents and headless sessions are left alone.
    name: "restate-gate",
    on: OpeningGate::WIRING,
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"Add retries to all three importers"}"#,
    run: check,
}

settings! {
    pub struct Settings in "restate-gate" {
        /// How many edits are held back before the gate gives way.
        #[project(Sets)]
        max_blocks: u32 = 1,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let gate = OpeningGate {
        hook: &HOOK,
        arms_on: Opening::Request,
        label: Label::AskedFor,
        max_blocks: ctx.settings::<Settings>().max_blocks,
        note: "Before you edit source, restate the request in one line, so that a misreading shows \
            early. Run: echo \"asked-for: <what, how many, and what counts as finished>\"",
        reason: |request| {
            format!(
                "The request has not been restated yet: \"{request}\"\n\
                Run this, then make the edit again: echo \"asked-for: <what, how many, and what counts as finished>\"\n\
                If the request has two readings, ask the user which is meant."
            )
        },
    };
    gate.run(ctx)
}
