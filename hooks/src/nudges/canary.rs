use tenter::prelude::*;
use tenter::text;

use super::keyword::{self, Rule, nudge_settings};

hook! {
    /// Makes confidence, and the decay of a long context, visible at a glance.
    ///
    /// Each reply is to start with a light: green for sure and checked, yellow for only one of
    /// those, red for neither or a failure. In a long reply or session the project's symbol follows
    /// it. When the symbol goes missing, instructions are being dropped. In `text`, `{green}`,
    /// `{yellow}`, `{red}` and `{symbol}` are filled in.
    name: "canary",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"Is the migration safe?"}"#,
    run: check,
}

nudge_settings!("canary", cooldown = 0, {
    /// The project's symbol. By default each repository gets its own.
    #[project(Sets)]
    symbol: String = String::new(),
    /// The green, yellow and red lights.
    #[project(Sets)]
    lights: [String; 3] = ["🟢", "🟡", "🔴"].map(Into::into),
});

/// Changing this list changes every project's symbol.
const SYMBOLS: &str = "🦊🐙🦉🐢🦋🐝🦀🐳🦩🦜🐧🦔🦦🐌🦒🦓🐘🦘🦚🐬🦭🦫🐞🦎🌵🍄🌻🌴🍋🍇🥝🍒\
    🥨🧀🥑🌽🎻🎺🥁🎲🧩🪁🎈🧭🔭🪐🌋🗿🛶🚲🚂🎩🧦🪴🧲🪶🐚🍩🥥🦕🎨🪗🛸🧵";

const RULES: &[Rule] = &[Rule {
    text: "Prefix your reply with {green} (sure and checked), {yellow} (only one) or {red} (neither, or \
        a failure), then {symbol} if the reply or session is long.",
    ..Rule::ALWAYS
}];

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    keyword::run(ctx, settings.tuning(), RULES, |nudge, rule| {
        let [green, yellow, red] = &settings.lights;
        let symbol = if settings.symbol.is_empty() { symbol(ctx) } else { settings.symbol.clone() };
        let fills =
            [("{green}", green), ("{yellow}", yellow), ("{red}", red), ("{symbol}", &symbol)];
        nudge.say_with(rule, &fills.map(|(name, it)| (name, it.as_str())))
    })
}

fn symbol(ctx: &Context) -> String {
    // All the worktrees of a repository share its git folder.
    let project = ctx.dirs.project();
    let home = tenter::git::Repo::discover(project).map_or(project.into(), |repo| repo.common_dir);
    let digest = text::digest(home.as_os_str().as_encoded_bytes());
    let number = usize::from_str_radix(&digest[..6], 32).unwrap_or_default();
    SYMBOLS.chars().skip(number % SYMBOLS.chars().count()).take(1).collect()
}

/// A reply without the light and the symbol that it opens with.
pub fn without_prefix<'a>(ctx: &Context, reply: &'a str) -> &'a str {
    let Settings { lights, symbol, .. } = ctx.settings();
    let after = |text: &'a str, mark: &String| {
        let rest = text.strip_prefix(mark.as_str())?;
        let splits_word =
            mark.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric);
        (!mark.is_empty() && !splits_word).then(|| rest.trim_start())
    };
    let Some(rest) = lights.iter().find_map(|light| after(reply.trim_start(), light)) else {
        return reply;
    };
    let built_in = || rest.strip_prefix(|c| SYMBOLS.contains(c)).map(str::trim_start);
    after(rest, &symbol).or_else(built_in).unwrap_or(rest)
}
