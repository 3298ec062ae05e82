//! What the hooks depend on: their settings, their state folder and other programs.

use std::env;

use jiff::{SignedDuration, Timestamp};
use tenter::config::{Audit, Config, Problem};
use tenter::context::Context;
use tenter::dirs::Dirs;
use tenter::hook::Hook;
use tenter::protocol::Event;
use tenter::wiring::Mistake;
use tenter::{release, runner, state};

use super::Report;
use super::wiring::{self, Files, Wired};
use crate::commands::config;
use crate::history::Filter;
use crate::when;

pub fn check(files: &Files, handlers: &[Wired], dirs: &Dirs, report: &mut Report) {
    check_config(handlers, dirs, report);
    let is_dropped = files.settings.iter().any(|file| file.is_dropped);
    if wiring::hooks(handlers).next().is_none() && !is_dropped {
        report.add(
            "tenter",
            Mistake::doubt("No tenter hook is wired here.", "Run `tenter install`."),
        );
        return;
    }
    if let Err(error) = dirs.state().and_then(|dir| state::lock(&dir.join("doctor"))) {
        report.add(
            "the state folder",
            Mistake::fault(
                format!("Hooks can keep nothing, and `tenter allow` cannot work: {error:#}."),
                "Make the folder writable, or set TENTER_STATE_DIR to one that is.",
            ),
        );
    }
    let ctx = Context::new(Event::default());
    let yesterday = Timestamp::now() - SignedDuration::from_hours(24);
    let errors = Filter { since: Some(yesterday), fields: vec![("verdict", "error".into())] };
    let errors = errors.newest(dirs, 100).unwrap_or_default();
    for hook in wiring::hooks(handlers) {
        let name = hook.name;
        if let Some(mistake) = idleness(hook, files, &ctx) {
            report.add(name, mistake);
            continue;
        }
        for tool in hook.tools.iter().filter(|tool| which::which(tool).is_err()) {
            let what =
                format!("It runs `{tool}`, which is not on PATH, so it skips what needs that.");
            report.add(name, Mistake::doubt(what, format!("Install `{tool}`.")));
        }
        for what in (hook.self_check)(&ctx) {
            report.add(
                name,
                Mistake::fault(
                    what,
                    format!("Correct its settings; `tenter config {name}` shows where they are."),
                ),
            );
        }
        if let Some(error) = errors.iter().find(|error| error.hook == name) {
            let what = format!("It failed {}: {}", when::age(error.time), error.reason);
            report.add(
                name,
                Mistake::doubt(what, format!("See `tenter log --hook {name} --verdict error`.")),
            );
        }
    }

    let line = files.setting("/statusLine/command").and_then(|(line, _)| line.as_str());
    let readers: Vec<_> =
        wiring::hooks(handlers).filter(|it| it.status_line).map(|it| it.name).collect();
    if let Some(first) = readers.first().filter(|_| !line.is_some_and(|it| it.contains("tenter"))) {
        let what = format!(
            "It is not `tenter statusline`, which these hooks use: {}.",
            readers.join(", ")
        );
        report.add(
            "the status line",
            Mistake::doubt(what, format!("Run `tenter install {first}`, and accept its offer.")),
        );
    }
}

fn check_config(handlers: &[Wired], dirs: &Dirs, report: &mut Report) {
    let Audit { mistakes, strangers } = config::audit(dirs);
    let place = |problem: &Problem| format!("{}:{}", dirs.show(&problem.path), problem.line);
    let (now, trusted) = (Config::load(dirs), Config::load(dirs).as_if_trusted());
    for layer in now.layers.iter().filter(|layer| mistakes.iter().all(|it| it.path != layer.path)) {
        report.passed.push(format!("{} is valid", dirs.show(&layer.path)));
    }
    for problem in &mistakes {
        report.add(
            place(problem),
            Mistake::fault(
                &*problem.message,
                "Correct that line; `tenter explain HOOK` lists a hook's settings.",
            ),
        );
    }
    for (_, problem) in
        strangers.iter().filter(|(table, _)| handlers.iter().all(|it| it.launch.name() != table))
    {
        report.add(
            place(problem),
            Mistake::doubt(&*problem.message, "Correct the name, unless it is a hook of your own."),
        );
    }
    for (_, waiting) in config::held_back(&now, &trusted) {
        let what = format!(
            "`{}` is ignored, because it loosens a guard or names a command.",
            waiting.name()
        );
        report.add(waiting.place(dirs), Mistake::doubt(what, "Read it, then run `tenter trust`."));
    }
}

/// Why a hook that is wired does nothing.
fn idleness(hook: &Hook, files: &Files, ctx: &Context) -> Option<Mistake> {
    let name = hook.name;
    let switches = ctx.config().switches(hook);
    let in_settings =
        files.setting("/env/TENTER_SKIP").and_then(|(it, _)| it.as_str().map(Into::into));
    let skipped = in_settings.or_else(|| env::var("TENTER_SKIP").ok()).unwrap_or_default();
    let see_config =
        format!("If that is not meant, `tenter config {name}` shows which file says so.");
    Some(if runner::skips(&skipped, hook) {
        Mistake::doubt(
            "TENTER_SKIP turns it off.",
            "Remove it from that variable, in your shell or under `env` in the settings.",
        )
    } else if !switches.enabled {
        Mistake::doubt("It is wired, but switched off.", see_config)
    } else if let Some(until) = release::snoozed_until(&ctx.dirs, name) {
        Mistake::doubt(
            format!("It is snoozed until {}.", when::local(until)),
            format!("Run `tenter snooze {name} off`."),
        )
    } else if switches.shadow {
        Mistake::doubt(
            "It is in shadow mode, so it logs its verdicts and acts on none.",
            see_config,
        )
    } else {
        return None;
    })
}
