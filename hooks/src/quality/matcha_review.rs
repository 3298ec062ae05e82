use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use tenter::model::{Access, Gateway, Model};
use tenter::prelude::*;
use tenter::review::{Diff, Report};
use tenter::state::{self, Stored};
use tenter::{text, worker};

use super::review::Request;

hook! {
    /// Has uncommitted work reviewed in the background when a turn ends. It never blocks.
    ///
    /// The work tree's changes and its untracked source files go to `[gateway]`, without secrets, env
    /// files, lockfiles or binaries. `matcha-surface` delivers the answer with your next prompt. A
    /// diff is reviewed once, and a checkout has one review at a time.
    name: "matcha-review",
    on: &[Stop.always()],
    settings: &[Settings::TABLE, Gateway::TABLE],
    partners: &["matcha-surface"],
    example: r#"{"last_assistant_message":"Done."}"#,
    run: start,
    worker: Some(review),
}

settings! {
    pub struct Settings in "matcha-review" {
        /// Fewer changed lines are not reviewed.
        #[project(Sets)]
        min_lines: usize = 15,
        /// Nor are more than this.
        #[project(Sets)]
        max_lines: usize = 3000,
        /// Reviews that may start in a day, over all repositories.
        #[project(Tightens(|_, wanted, current| wanted.as_u64() <= current.as_u64()))]
        daily_max: u32 = 12,
        /// Seconds that a review may take.
        #[project(Sets)]
        timeout: u32 = 540,
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Day {
    date: Date,
    reviews: u32,
}

impl Stored for Day {
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
struct Job {
    root: PathBuf,
    diff: String,
    hash: String,
}

fn start(ctx: &Context) -> Result<Verdict> {
    let Some(repo) = ctx.repo() else { return Ok(Verdict::PASS) };
    let (folder, settings) = (ctx.dirs.state()?.join("matcha-review"), ctx.settings::<Settings>());
    let (model, told) = (Model::gateway(ctx, Access::Read), folder.join("said-no-gateway"));
    if model.is_none() && told.exists() {
        return Ok(Verdict::PASS);
    }
    let checkout = folder.join(text::digest(repo.root.as_os_str().as_encoded_bytes()));
    let Some(lock) = state::try_lock(&checkout)? else { return Ok(Verdict::PASS) };
    let fits = |diff: &Diff| {
        diff.lines() >= settings.min_lines.max(1) && diff.check_size(settings.max_lines).is_ok()
    };
    let diff = match Diff::uncommitted(repo) {
        Ok(diff) if fits(&diff) => diff,
        Ok(_) => return Ok(Verdict::PASS),
        Err(cause) => return Ok(ctx.could_not_run("The review", cause)),
    };
    let Some(model) = model else {
        let notice = "Nothing is reviewed until you set `preset` or `command` under [gateway] in your tenter.toml.";
        return Ok(if state::claim(&told)? { Verdict::notice(notice) } else { Verdict::PASS });
    };
    if !model.is_installed() {
        return Ok(ctx.could_not_run("The review", format!("`{}` was not found", model.program())));
    }

    let today = Timestamp::now().to_zoned_datetime(text::local_zone()).date();
    let take_one = |day: &mut Day| {
        let so_far = if day.date == today { day.reviews } else { 0 };
        let is_free = so_far < settings.daily_max;
        *day = Day { date: today, reviews: so_far + u32::from(is_free) };
        is_free
    };
    let request = Request { model: &model, root: &repo.root, diff: &diff.text };
    if request.cached(&ctx.dirs).is_none() && state::update(&folder.join("day.jsonl"), take_one)? {
        // The answer is kept for this session for as long as it is known to be live.
        ctx.session().register();
        let job = Job { root: repo.root.clone(), hash: diff.hash(), diff: diff.text };
        worker::spawn(ctx, &job, Some(lock))?;
    }
    Ok(Verdict::PASS)
}

fn review(ctx: &Context, job: serde_json::Value) -> Result<()> {
    let Job { root, diff, hash } = serde_json::from_value(job)?;
    let model = Model::gateway(ctx, Access::Read).context("[gateway] is no longer set")?;
    let timeout = Duration::from_secs(ctx.settings::<Settings>().timeout.into());
    let outcome = Request { model: &model, root: &root, diff: &diff }.review(&ctx.dirs, timeout);
    Report::mailbox(&ctx.dirs)?.post(&Report {
        root,
        session: ctx.event.session_id().map(Into::into),
        diff: hash,
        time: Timestamp::now(),
        outcome: outcome.map_err(|cause| text::excerpt(&format!("{cause:#}"), 300)),
    })
}
