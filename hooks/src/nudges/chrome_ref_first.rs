use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::protocol::BrowserAction;

hook! {
    /// Prefers element references to guessed pixels in the browser.
    ///
    /// The first click, drag or typing at a coordinate gets one note, unless the session has
    /// already read the page or used a reference. Screenshots, scrolling, keys and waits get none.
    name: "chrome-ref-first",
    on: &[PreToolUse.of("mcp__.*")],
    settings: &[Settings::TABLE],
    example: r#"{"tool_name":"mcp__claude-in-chrome__computer","tool_input":{"action":"left_click","coordinate":[80,40]}}"#,
    run: check,
}

settings! {
    pub struct Settings in "chrome-ref-first" {
        /// The MCP servers that drive the browser.
        #[project(Sets)]
        servers: Vec<String> = vec!["claude-in-chrome".into()],
    }
}

const NOTE: &str = "Coordinates are guesses, and go stale when the page moves. Get an element's \
    reference from `find` or `read_page` first and act on its `ref`; keep screenshots for checking \
    results. A canvas has no references, so coordinates are right there.";

#[derive(Default, Serialize, Deserialize)]
struct References {
    /// They are in use, or the note has been given.
    are_known: bool,
}
session_state!(References in "chrome-references", version 1);

fn check(ctx: &Context) -> Result<Verdict> {
    let name = ctx.event.tool().and_then(|tool| tool.strip_prefix("mcp__")?.rsplit_once("__"));
    let Some((server, tool)) = name else { return Ok(Verdict::PASS) };
    let action = BrowserAction { name: tool.into(), input: ctx.event.input() };
    let uses_references = action.uses_references();
    // A plugin's server has the plugin's name before its own.
    let fold = |name: &str| format!("-{}", name.to_lowercase().replace(['_', ' '], "-"));
    let is_browser =
        || ctx.settings::<Settings>().servers.iter().any(|it| fold(server).ends_with(&fold(it)));
    if !(uses_references || action.uses_coordinates())
        || !is_browser()
        || ctx.session().peek::<References>().are_known
    {
        return Ok(Verdict::PASS);
    }
    let is_first =
        ctx.session().update(|it: &mut References| !std::mem::replace(&mut it.are_known, true))?;
    Ok(if is_first && !uses_references { Verdict::note(NOTE) } else { Verdict::PASS })
}
