mod record;

pub use record::{Budget, Record, Ruling, Sentence};
use tenter::handoff::{self, Store};
use tenter::prelude::*;
use tenter::{dirs, files, release, text};

hook! {
    /// Stops a session that has run away, on your word or when it passes a budget.
    ///
    /// `tenter referee pause` blocks every call but the writing of a handoff, `kill` blocks every
    /// call and ends the turn, and `resume` lifts either and restarts the budgets. Passing a budget
    /// is a pause; at 80% the model gets one note. Subagents share their session's budgets and its
    /// ruling. No process is signalled, so what is already running goes on.
    name: "run-referee-guard",
    on: &[PreToolUse.always()],
    settings: &[Settings::TABLE, handoff::Settings::TABLE],
    example: r#"{"tool_input":{"command":"ls"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "run-referee-guard" {
        /// Minutes of work. A gap of over 5 minutes between calls is not counted. 0 is no limit.
        #[project(Sets)]
        max_active_minutes: u64 = 240,
        /// Tool calls. 0 is no limit.
        #[project(Sets)]
        max_tool_calls: u64 = 0,
        /// Tokens that the model writes. 0 is no limit.
        #[project(Sets)]
        max_output_tokens: u64 = 0,
        /// Identical calls in a row. 0 is no limit.
        #[project(Sets)]
        max_repeats: u64 = 30,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let judged = ctx.session().update(|record: &mut Record| {
        record.is_watched = true;
        let is_running = record.ruling.is_none();
        let warnings = if is_running { record.count_call(ctx, &settings) } else { Vec::new() };
        (record.ruling.clone(), warnings)
    });
    // A ruling stands even if nothing can be saved.
    let standing = |error| {
        Ok::<_, anyhow::Error>((
            Some(ctx.session().peek::<Record>().ruling.ok_or(error)?),
            Vec::new(),
        ))
    };
    Ok(match judged.or_else(standing)? {
        (Some(ruling), _) => enforce(ctx, &ruling),
        (None, warnings) if warnings.is_empty() => Verdict::PASS,
        (None, warnings) => Verdict::note(format!(
            "This session has reached {}. Past that it is paused, so head for a good place to stop.",
            warnings.join(" and ")
        )),
    })
}

fn enforce(ctx: &Context, Ruling { sentence, reason }: &Ruling) -> Verdict {
    let store = Store::open(ctx).ok().filter(|_| *sentence == Sentence::Paused);
    if store.as_ref().is_some_and(|store| writes_handoff(ctx, store)) {
        return Verdict::PASS;
    }
    let stopped = format!("This session is {sentence}: {}.", reason.trim_end_matches('.'));
    let next = match store.and_then(|store| store.reboot_path(ctx, None).ok()) {
        _ if ctx.event.in_subagent() => {
            "Report what you have so far, and make no more calls.".into()
        }
        Some(path) => format!(
            "One call still works: use Write to save a handoff (goal, what is done, decisions, next \
             step, how to verify) as {}. Then end your turn.",
            path.display()
        ),
        None => "End your turn.".into(),
    };
    let session = text::quote(ctx.event.session_id().unwrap_or_default());
    let resume = format!("{} referee resume {session}", release::manager_command());
    let block = Verdict::block(format!("{stopped} {next} Only the user can resume it."));
    Verdict { ends_turn: *sentence == Sentence::Killed, ..block }
        .with_notice(format!("{stopped} To let it go on, run: {resume}"))
}

/// Only through an edit tool, since a shell line could do anything else as well.
fn writes_handoff(ctx: &Context, store: &Store) -> bool {
    let Some((file, _)) = ctx.event.file().zip(ctx.event.edit()) else { return false };
    let file = dirs::resolve(&ctx.cwd().join(file));
    // What is still a link after that leads to a file that the write would create.
    !file.is_symlink()
        && file.parent() == Some(&dirs::resolve(&store.dir))
        && files::name(&file).starts_with("reboot-")
        && handoff::is_markdown(&file)
}
