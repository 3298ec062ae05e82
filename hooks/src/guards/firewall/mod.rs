//! ```text
//! line -> calls -> rules -> effects -> the real state -> losses -> verdict
//! ```

mod effect;
pub mod inspect;
pub mod loss;
mod made;
mod rule;
mod rules;
mod settings;
mod statements;
#[cfg(test)]
mod tests;
pub mod undo;
mod unwrap;

use inspect::{Report, Surroundings};
pub use rule::{Action, Rule};
pub use rules::all as all_rules;
pub use settings::Settings;
use tenter::prelude::*;
use tenter::verdict::Level;
use tenter::{release, text};

hook! {
    /// Stops a shell command that would lose something that cannot be got back.
    ///
    /// It reads what the line will run, through wrappers, scripts and aliases, and checks what that
    /// does against the real state of your files and of git. So `git checkout .` passes in a clean
    /// tree, and `npm run fresh` stops when its script would wipe an edit.
    ///
    /// It blocks the loss of the home folder, a system folder, a repository or a disk, and asks
    /// about any other. `tenter check 'COMMAND'` shows its reasoning.
    ///
    /// An ordinary loss, such as `rm notes.txt`, passes after a copy is kept for `tenter undo`.
    name: "firewall",
    on: &[PreToolUse.of(Tools::SHELL), PreSkillShellCommand.of("Bash")],
    role: Role::SafetyGuard,
    settings: &[Settings::TABLE],
    tools: &["git"],
    example: r#"{"tool_input":{"command":"git reset --hard"}}"#,
    self_check: faults_in_settings,
    run: check,
}

fn check(ctx: &Context) -> Result<Verdict> {
    let Some(command) = ctx.event.command() else { return Ok(Verdict::PASS) };
    let mut report = report(ctx, command);
    let found = verdict(&report);
    let is_refused = found.stop.as_ref().is_some_and(|stop| release::is_refused(ctx, stop.level));
    if is_refused || ctx.is_replay || ctx.event.is_by_hand() {
        return Ok(found);
    }
    made::remember(ctx, &report.line);
    let kept = undo::keep(ctx, &report, command);
    let remark = match (&kept.id, &kept.left_out) {
        (None, None) => return Ok(found),
        (Some(id), None) => format!("A copy is kept: `tenter undo {id}` brings it back."),
        (Some(id), Some(why)) => format!("Only a part is kept for `tenter undo {id}`: {why:#}."),
        (None, Some(why)) => format!("No copy could be kept: {why:#}."),
    };
    if kept.left_out.is_some() {
        report.without_copies();
    }
    let mut verdict = verdict(&report);
    if let Some(stop) = &mut verdict.stop {
        stop.reason = format!("{}\n{remark}", stop.reason);
    }
    Ok(verdict)
}

/// The reasoning about a line, which changes nothing.
pub fn report(ctx: &Context, command: &str) -> Report {
    let around = Surroundings {
        dirs: &ctx.dirs,
        settings: &ctx.settings(),
        // A payload typed by hand gets the same answer in any folder.
        consults_git: ctx.event.cwd().is_some() && !ctx.is_replay,
        is_past: ctx.is_replay,
        made: &|folder| made::by_this_session(ctx, folder),
    };
    inspect::inspect(command, &around)
}

pub fn verdict(report: &Report) -> Verdict {
    const SHOWN: usize = 3;
    let stops = report.stops();
    let Some((step, worst)) = stops.first() else { return Verdict::PASS };
    let mut sentences = Vec::new();
    for sentence in stops.iter().take(64).map(|(step, finding)| report.sentence(step, finding)) {
        if !sentences.contains(&sentence) && sentences.len() < SHOWN {
            sentences.push(sentence);
        }
    }
    let level = if worst.action == Action::Block { Level::Block } else { Level::Ask };
    let verdict =
        Verdict::stop(level, sentences.join("\n")).instead(&worst.instead).by_rule(&worst.rule);
    if step.is_unsure && worst.rule != rules::VITAL.id { verdict.unsure() } else { verdict }
}

/// Names in `rules` that mean nothing, and the user's own rules that fail their examples.
fn faults_in_settings(ctx: &Context) -> Vec<String> {
    let settings: Settings = ctx.settings();
    let ids = rules::all().map(|rule| rule.id).chain(settings.rule.iter().map(|own| &*own.id));
    let known: Vec<_> = ids.flat_map(|id| [id, id.split('.').next().unwrap_or(id)]).collect();
    let unknown = settings.rules.keys().filter(|name| !known.contains(&name.as_str()));
    let mut faults: Vec<_> = unknown
        .map(|name| {
            format!("There is no rule `{name}`.{}", text::suggestion(name, known.iter().copied()))
        })
        .collect();
    for own in &settings.rule {
        let stops = |example: &&String| {
            report(ctx, example).stops().iter().any(|(_, it)| it.rule == own.id)
        };
        let missed = own.hits.iter().filter(|it| !stops(it)).map(|it| ("does not stop", it));
        let wrong = missed.chain(own.misses.iter().filter(stops).map(|it| ("stops", it)));
        faults.extend(
            wrong.map(|(verb, example)| format!("The rule `{}` {verb} `{example}`.", own.id)),
        );
    }
    faults
}
