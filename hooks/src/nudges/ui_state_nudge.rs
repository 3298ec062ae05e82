use tenter::prelude::*;
use tenter::visual::{self, Comparison};

use super::keyword::{self, Rule, When, nudge_settings};

hook! {
    /// Warns against judging a screen before knowing its state.
    ///
    /// A page in the wrong theme or behind the wrong flag differs from its design everywhere. The
    /// note goes with a prompt that has both a visual subject (a theme, a mockup, a page) and a
    /// comparing intent (match, audit, looks wrong). Such a prompt also arms `ui-state-gate`.
    name: "ui-state-nudge",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"Does the settings page match the mockup?"}"#,
    run: check,
}

nudge_settings!("ui-state-nudge", cooldown = 5, {});

const RULES: &[Rule] = &[Rule {
    id: "comparison",
    when: &[When::Test(visual::is_comparison)],
    text: "Before you judge how this looks, read the active theme, variant and feature flags from \
        the running page, and confirm that they are those of the reference. If they differ, or you \
        cannot read them, say so before any verdict.",
    ..Rule::ALWAYS
}];

fn check(ctx: &Context) -> Result<Verdict> {
    keyword::run(ctx, ctx.settings::<Settings>().tuning(), RULES, |nudge, rule| {
        ctx.session().update(|last| *last = Comparison::asked_now(&nudge.prompt))?;
        nudge.say(rule)
    })
}
