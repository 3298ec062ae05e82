use tenter::prelude::*;

use super::ui_state::{self, Settings};

hook! {
    /// Records that the running UI was asked which state it is in, for `ui-state-gate`.
    ///
    /// The question must read live state, such as the root element's theme, a computed style or
    /// `matchMedia`, through any browser server or a driver such as Playwright. The answer must hold
    /// a value: a theme, a colour, a length or a boolean. A screenshot, an error and a search of the
    /// source do not count. It never says anything.
    name: "ui-state-recorder",
    on: &[PostToolUse.of("Bash|mcp__.*")],
    settings: &[Settings::TABLE],
    example: r#"{"tool_name":"mcp__playwright__browser_evaluate","tool_input":{"function":"() => document.documentElement.dataset.theme"},"tool_response":"dark"}"#,
    run: record,
}

fn record(ctx: &Context) -> Result<Verdict> {
    let scripts = ui_state::scripts(ctx, &ctx.settings());
    if !scripts.is_empty()
        && let Some(reading) = ui_state::reading(&scripts, &ctx.event.returned())
    {
        ctx.session().update(|last| *last = reading)?;
    }
    Ok(Verdict::PASS)
}
