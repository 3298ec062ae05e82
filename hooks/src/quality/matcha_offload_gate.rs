use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use tenter::model::{Access, Gateway, Model};
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::usage::Limits;
use tenter::{release, text};

hook! {
    /// Sends routine subagent work elsewhere when the subscription is nearly used up.
    ///
    /// While a fresh reading from `tenter statusline` is at or over a limit, a subagent on a cheap
    /// model is blocked, and the model is told to run the task with `tenter offload`, which uses
    /// `[gateway]`. The same task passes when it is sent again, and so does every task for 30
    /// minutes after an offload has failed. Without a gateway that is installed, it does nothing.
    name: "matcha-offload-gate",
    on: &[PreToolUse.of(Tools::AGENTS)],
    settings: &[Settings::TABLE, Gateway::TABLE],
    status_line: true,
    example: r#"{"tool_input":{"prompt":"List every TODO","model":"haiku"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "matcha-offload-gate" {
        /// The percentage of the five-hour window from which work is sent elsewhere.
        #[project(Sets)]
        five_hour: f64 = 90.0,
        /// The same for the seven-day window.
        #[project(Sets)]
        seven_day: f64 = 92.0,
        /// The tiers that mark a task as routine. Each also matches its full model ids.
        #[project(Sets)]
        cheap_models: Vec<String> = vec!["haiku".into(), "sonnet".into()],
    }
}

const GRACE: SignedDuration = SignedDuration::from_mins(30);

#[derive(Default, Serialize, Deserialize)]
struct Blocked {
    tasks: std::collections::BTreeSet<String>,
}
session_state!(Blocked in "matcha-offload-gate", version 1);

#[derive(Serialize, Deserialize)]
struct Failure {
    time: Timestamp,
}

impl Stored for Failure {
    const VERSION: u32 = 1;
}

impl Failure {
    const FILE: &str = "offload-failure.json";
}

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let spawn = ctx.event.spawn().filter(|it| !it.is_fork() && it.runs_on(&settings.cheap_models));
    let Some((spawn, limits)) = spawn.and_then(|it| Some((it, Limits::fresh(&ctx.dirs)?))) else {
        return Ok(Verdict::PASS);
    };
    let can = |access| Model::gateway(ctx, access).is_some_and(|model| model.can_run_in(ctx.cwd()));
    if limits.reaching(settings.five_hour, settings.seven_day).next().is_none()
        || !can(Access::Read)
        || release::manager().is_none()
    {
        return Ok(Verdict::PASS);
    }
    let failure = state::read::<Failure>(&ctx.dirs.state()?.join(Failure::FILE))?;
    let is_new = |blocked: &mut Blocked| blocked.tasks.insert(text::digest(spawn.task));
    if failure.is_some_and(|it| Timestamp::now().duration_since(it.time) < GRACE)
        || !ctx.session().update(is_new)?
    {
        return Ok(Verdict::PASS);
    }
    let writing = if can(Access::Write) {
        "add `--write` if it must edit files"
    } else {
        "it cannot edit files"
    };
    Ok(Verdict::block(format!(
        "The subscription is nearly used up: {limits}. Run this task on the other account, with a \
         long timeout ({writing}):\n{} offload <<'TASK'\n(the whole task)\nTASK\n\
         If it has to run here, send the same call again and it will pass.",
        release::manager_command()
    )))
}

/// Has the gateway do a task in the current directory, and returns its answer.
pub fn offload(ctx: &Context, task: &str, access: Access) -> Result<String> {
    let model = Model::gateway(ctx, access).with_context(|| {
        let key = if access == Access::Write { "write_command" } else { "command" };
        format!("set `preset` or `{key}` under [gateway] in your own tenter.toml first")
    });
    let answer = model.and_then(|model| model.ask_in_foreground(ctx.cwd(), task));
    if let (Err(_), Ok(folder)) = (&answer, ctx.dirs.state()) {
        // The caller needs the gateway's error more than it needs this one.
        let _ = state::write(&folder.join(Failure::FILE), &Failure { time: Timestamp::now() });
    }
    answer
}
