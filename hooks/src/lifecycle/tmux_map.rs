use tenter::prelude::*;

use super::tmux::Pane;

hook! {
    /// Lets other tools find the tmux pane that a session runs in.
    ///
    /// `tenter sessions` then shows each session's pane, `--json` adds the socket, and
    /// `tenter sessions focus SESSION` selects it. Nothing is ever typed into a pane.
    name: "tmux-map",
    on: &[SessionStart.always()],
    tools: &["tmux"],
    run: map,
}

fn map(ctx: &Context) -> Result<Verdict> {
    if let Some(pane) = Pane::current().filter(|_| ctx.has_audience()) {
        pane.places().and_then(|places| pane.located(&places)).unwrap_or(pane).store(ctx)?;
    }
    Ok(Verdict::PASS)
}
