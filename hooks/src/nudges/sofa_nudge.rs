mod phrases;

use jiff::{SignedDuration, Timestamp};
use phrases::*;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::prose::{Prompt, Prose};
use tenter::protocol;

use super::keyword::{self, Rule, When, nudge_settings};

hook! {
    /// Brings a connected question-and-answer service into debugging.
    ///
    /// With a prompt about an error, the model is asked to search the service first. When you then
    /// confirm a fix, it is asked to offer to share the lesson, and to post only after a clear yes.
    /// Both notes forbid sending private names, paths or code. It is silent unless the client has
    /// such an MCP server; only the servers' names are read. In `text`, `{service}` is filled in.
    name: "sofa-nudge",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"Why does this crash on start?"}"#,
    run: check,
}

nudge_settings!("sofa-nudge", cooldown = 5, {
    /// Parts of the names of MCP servers that are such a service.
    #[project(Sets)]
    servers: Vec<String> = ["sofa", "stackoverflow", "stack-overflow"].map(Into::into).into(),
    /// The service's tools, where it is connected in a way that no configuration file shows.
    #[project(Sets)]
    tools: Vec<String> = Vec::new(),
});

/// After this long, "it works" is about something else.
const REMEMBERED: SignedDuration = SignedDuration::from_hours(2);

#[derive(Default, Serialize, Deserialize)]
struct Debugging {
    since: Option<Timestamp>,
}
session_state!(Debugging in "debugging", version 1);

const SEARCH: Rule = Rule {
    id: "search",
    when: &[
        When::Anywhere(FAULTS),
        When::Test(reports_a_symptom),
        When::Anywhere(PUZZLEMENT),
        When::Test(names_a_fault),
    ],
    not_counting: NO_FAULT,
    text: "Search {service} for this problem first, in generic terms: send no private names, paths \
        or code. Test any answer against this code before you rely on it.",
    ..Rule::ALWAYS
};

const SHARE: Rule = Rule {
    id: "share",
    when: &[When::Anywhere(FIXED)],
    unless: NOT_FIXED,
    provided: |ctx, prompt| {
        let since = ctx.session().peek::<Debugging>().since;
        !prompt.request().text().ends_with('?')
            && since.is_some_and(|since| Timestamp::now().duration_since(since) < REMEMBERED)
    },
    text: "If this fix taught something that is not obvious, offer to share the lesson on {service}. \
        Post only after a clear yes, and send no private names, paths or code.",
    ..Rule::ALWAYS
};

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    keyword::run(ctx, settings.tuning(), &[SEARCH, SHARE], |nudge, rule| {
        let Some(service) = service(ctx, &settings) else { return Ok(Verdict::PASS) };
        let since = (rule.id == SEARCH.id).then(Timestamp::now);
        ctx.session().update(|debugging: &mut Debugging| debugging.since = since)?;
        nudge.say_with(rule, &[("{service}", &service)])
    })
}

fn service(ctx: &Context, Settings { servers, tools, .. }: &Settings) -> Option<String> {
    let show = |name: &String| format!("`{}`", tenter::text::excerpt(name, 60));
    if !tools.is_empty() {
        return Some(tools.iter().take(4).map(show).collect::<Vec<_>>().join(", "));
    }
    let fold = |name: &str| name.to_lowercase().replace(['_', ' '], "-");
    let is_it =
        |name: &&String| servers.iter().any(|it| !it.is_empty() && fold(name).contains(&fold(it)));
    let name = protocol::mcp_servers(&ctx.dirs).iter().find(is_it).map(show)?;
    Some(format!("the {name} MCP server"))
}

fn reports_a_symptom(prompt: &Prompt) -> bool {
    let reports =
        |it: Prose| it.has(SYMPTOMS) && !is_task(&it) && it.except(NO_FAULT).has(SYMPTOMS);
    prompt.request().has(SYMPTOMS) && prompt.request().sentences().any(reports)
}

fn is_task(sentence: &Prose) -> bool {
    let opening = sentence.after("ok|now|please|can|could|you|also|lets|and|then");
    opening.opens_with(TASKS)
        && !opening.opens_with(&["build|test|update|log is|fails|failed|keeps|broke|crashes"])
}

/// An error's code among the words, or a stack trace that nothing marks as a paste.
fn names_a_fault(prompt: &Prompt) -> bool {
    const TRACES: &[&str] =
        &["Traceback (", "Exception in ", "Uncaught ", "panic: ", "error[E", "npm ERR!"];
    let opens_trace = |line: &str| {
        let first = line.split(' ').next().unwrap_or_default();
        TRACES.iter().any(|start| line.starts_with(start))
            || line.starts_with("thread '") && line.contains("panicked at")
            || ["Error:", "Exception:", "error:", "fatal:"].iter().any(|end| first.ends_with(end))
    };
    let is_code = |word: &String| {
        let digits = word.strip_prefix("ts").or(word.strip_prefix("cs")).or(word.strip_prefix('e'));
        digits.is_some_and(|it| it.len() == 4 && it.bytes().all(|byte| byte.is_ascii_digit()))
    };
    prompt.request().words().iter().any(is_code)
        || prompt.unmarked().lines().take(200).map(str::trim).any(opens_trace)
}
