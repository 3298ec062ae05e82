use tenter::prelude::*;

use super::probe::catalogue::{self, Catalogue};
use super::probe::{self, Probes};

hook! {
    /// Notes which outside services this session has reached, for `probe-gate`.
    ///
    /// A probe is a call of `curl`, `wget`, `http` or `xh`, a service's own program, a fetch or a
    /// browser's navigation. It was answered, denied or it failed; `echo "probe-ok:NAME"` records a
    /// check made by hand. Only the service, host, time and outcome are kept. It never says anything.
    name: "probe-recorder",
    on: &[PostToolUse.of(TOOLS), PostToolUseFailure.of(TOOLS)],
    settings: &[catalogue::Settings::TABLE],
    example: r#"{"tool_input":{"command":"gh api user"},"tool_response":{"stdout":"{}"}}"#,
    run: record,
}

const TOOLS: &str = "Bash|WebFetch|mcp__.*";

fn record(ctx: &Context) -> Result<Verdict> {
    if probe::may_probe(ctx) {
        let found = probe::probes(ctx, &ctx.event.returned(), &Catalogue::of(ctx));
        if !found.is_empty() {
            ctx.session().update(|all: &mut Probes| {
                all.is_recorded = true;
                all.take(found);
            })?;
        }
    }
    Ok(Verdict::PASS)
}
