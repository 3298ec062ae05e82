use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::prose::{COURTESY, GO_AHEADS};

use super::keyword::{Nudge, Rule, When, nudge_settings};

hook! {
    /// Notices that you are pushing the work along one word at a time.
    ///
    /// After a run of prompts that only say "continue", "next" or the like, the model is asked to
    /// state when the work is finished, and to offer to run to that point unattended. Any other
    /// prompt ends the run. It is silent while `auto-mode` is on.
    name: "babysitting-nudge",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"keep going"}"#,
    run: check,
}

nudge_settings!("babysitting-nudge", cooldown = 0, {
    /// How many go-aheads in a row bring the note.
    #[project(Sets)]
    streak: u32 = 3,
});

const RULES: &[Rule] = &[Rule {
    id: "go-ahead",
    when: &[When::Whole(GO_AHEADS, COURTESY)],
    // Code or a paste beside the words is a request of its own.
    provided: |_, prompt| prompt.text().len() < 100 && !prompt.text().contains(['`', '"', '[']),
    text: "The user has had to say only \"go on\" several times in a row. State the condition on \
        which this work is finished, and a command that checks it. Then offer to run to that point \
        unattended: by a loop command if this client has one, or by auto-mode (the user types \
        `auto on`) if that hook is installed. Carry on with the work meanwhile.",
    ..Rule::ALWAYS
}];

#[derive(Default, Serialize, Deserialize)]
struct Streak {
    count: u32,
}
session_state!(Streak in "go-aheads", version 1);

fn check(ctx: &Context) -> Result<Verdict> {
    let (settings, session) = (ctx.settings::<Settings>(), ctx.session());
    let Some(nudge) = Nudge::of(ctx, settings.tuning())? else { return Ok(Verdict::PASS) };
    let Some(rule) = nudge.first(RULES).filter(|_| !session.is_on_auto()) else {
        if session.peek::<Streak>().count > 0 {
            session.update(|streak: &mut Streak| streak.count = 0)?;
        }
        return Ok(Verdict::PASS);
    };
    let is_due = session.update(|streak: &mut Streak| {
        streak.count = if streak.count + 1 < settings.streak { streak.count + 1 } else { 0 };
        streak.count == 0 && settings.streak > 0
    })?;
    if is_due { nudge.say(rule) } else { Ok(Verdict::PASS) }
}
