use tenter::prelude::*;

use super::keyword::{self, Rule, nudge_settings};
use super::register_gate;

hook! {
    /// Repeats a few rules for the reply beside every request.
    ///
    /// Rules given once fade in a long session. Keep the list short: a long list of demands
    /// lengthens replies. The note adds that errors, security warnings and confirmations of
    /// destructive steps are never shortened. In `text`, `{rules}` and `{length}` are filled in.
    name: "answer-shape-nudge",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"Rename the flag and update the docs."}"#,
    run: check,
}

nudge_settings!("answer-shape-nudge", cooldown = 0, {
    /// The rules, a sentence each.
    #[project(Sets)]
    rules: Vec<String> = DEFAULT_RULES.map(Into::into).into(),
    /// Above 0, adds a length target, except where the prompt asks for depth.
    #[project(Sets)]
    target_words: usize = 0,
});

const DEFAULT_RULES: [&str; 3] = [
    "Open with the exact scope asked for and any part left out.",
    "Use plain language, and identifiers only if needed or requested.",
    "No em or en dashes.",
];

const RULES: &[Rule] = &[Rule {
    text: "{rules}{length} Never shorten errors, security warnings or confirmations of destructive steps.",
    ..Rule::ALWAYS
}];

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    keyword::run(ctx, settings.tuning(), RULES, |nudge, rule| {
        let length = match settings.target_words {
            0 => String::new(),
            _ if register_gate::asks_for_depth(&nudge.prompt) => String::new(),
            words => format!(" Aim for at most {} words.", register_gate::allowed_of(ctx, words)),
        };
        let stop = |rule: &str| if rule.ends_with(char::is_alphanumeric) { "." } else { "" };
        let rules: Vec<_> = settings.rules.iter().map(|it| format!("{it}{}", stop(it))).collect();
        nudge.say_with(rule, &[("{rules}", &rules.join(" ")), ("{length}", &length)])
    })
}
