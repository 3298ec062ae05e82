use jiff::Timestamp;
use tenter::prelude::*;
use tenter::session::registry::{self, Entry};
use tenter::text;

hook! {
    /// Points out that too many sessions are open, or that one has run for too long.
    ///
    /// When a session starts, you get a notice that lists the live interactive ones and suggests which
    /// to hand off and close. The model is told nothing, and no process is touched.
    name: "session-load-guard",
    on: &[SessionStart.of("startup|resume|clear|fork")],
    settings: &[Settings::TABLE],
    run: check,
}

settings! {
    pub struct Settings in "session-load-guard" {
        /// How many interactive sessions may be open, the new one included.
        #[project(Sets)]
        max_sessions: usize = 3,
        /// The hours that one may have run for.
        #[project(Sets)]
        max_hours: f64 = 4.0,
    }
}

const MAX_LISTED: usize = 8;

fn check(ctx: &Context) -> Result<Verdict> {
    // A session that is resumed or cleared has to be counted later, but is no news itself.
    let own = ctx.session().entry();
    if !ctx.has_audience() || ctx.event.subject().is_some_and(|source| source != "startup") {
        return Ok(Verdict::PASS);
    }
    let Settings { max_sessions, max_hours } = ctx.settings();
    let mut others = registry::others(&ctx.dirs, ctx.event.session_id());
    others.retain(|it| !it.is_headless);
    let is_old =
        |it: &Entry| Timestamp::now().duration_since(it.started).as_secs_f64() > max_hours * 3600.0;
    let (total, old) = (others.len() + 1, others.iter().filter(|it| is_old(it)).count());
    let excess = total.saturating_sub(max_sessions).max(old).min(others.len());
    if excess == 0 {
        return Ok(Verdict::PASS);
    }

    let label = |it: &Entry| it.name(&ctx.dirs).unwrap_or_else(|| format!("{:.8}", it.id));
    let mut lines = vec![match total > max_sessions {
        true => format!("{total} sessions are open, and your limit is {max_sessions}:"),
        false => format!("{} open for more than {max_hours}h:", text::count(old, "session")),
    }];
    lines.extend(others.iter().chain(&own).take(MAX_LISTED).map(|it| {
        let times = match Some(&*it.id) == ctx.event.session_id() {
            true => "this session".into(),
            false => {
                format!("open {}, idle {}", text::since(it.started), text::since(it.last_active))
            }
        };
        format!("  {} in {}: {times}", label(it), ctx.dirs.show_whole(&it.project))
    }));
    if total > MAX_LISTED {
        lines.push(format!("  and {} more: see `tenter sessions`", total - MAX_LISTED));
    }
    others.sort_by_key(|it| (!is_old(it), it.last_active));
    let closable: Vec<_> = others.iter().take(excess.min(MAX_LISTED)).map(label).collect();
    lines.push(format!("Consider handing off and closing: {}.", closable.join(", ")));
    Ok(Verdict::notice(lines.join("\n")))
}
