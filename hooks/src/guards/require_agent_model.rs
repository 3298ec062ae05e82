use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::protocol::{self, Spawn};
use tenter::text;

use super::attempts::Attempts;

hook! {
    /// Makes the model choose a tier for each subagent, which would otherwise inherit its own.
    ///
    /// A spawn that names no model is blocked, unless it is a fork, the agent's definition pins a
    /// model or `CLAUDE_CODE_SUBAGENT_MODEL` is set. After three blocks in a row it gives way, in
    /// case the client has no such field. A premium model on a cheap type of agent gets a note, and
    /// you are asked each time the session has started another `premium_limit` premium agents.
    name: "require-agent-model",
    on: &[PreToolUse.of(Tools::AGENTS)],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"prompt":"Find the callers of parse","subagent_type":"Explore"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "require-agent-model" {
        /// The expensive tiers. Each also matches its full model ids.
        #[project(Sets)]
        premium: Vec<String> = vec!["opus".into(), "fable".into()],
        /// Types of agent that seldom need a premium model.
        #[project(Sets)]
        cheap_types: Vec<String> = vec!["Explore".into()],
        /// Ask after each this many premium spawns in a session. 0 never asks.
        #[project(Sets)]
        premium_limit: u32 = 10,
        /// Types of agent that this hook leaves alone.
        #[project(Sets)]
        exempt_types: Vec<String> = Vec::new(),
    }
}

const MAX_BLOCKS: u32 = 3;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Counts {
    /// Since a call last named a model.
    attempts: Attempts,
    has_given_way: bool,
    premium: u32,
    /// What `premium` was when the user was last asked.
    asked_at: u32,
}
session_state!(Counts in "require-agent-model", version 1);

fn check(ctx: &Context) -> Result<Verdict> {
    let Some(spawn) = ctx.event.spawn().filter(|spawn| !spawn.is_fork()) else {
        return Ok(Verdict::PASS);
    };
    let settings: Settings = ctx.settings();
    if spawn.is_one_of(&settings.exempt_types) || protocol::has_subagent_model() {
        return Ok(Verdict::PASS);
    }
    match spawn.model {
        Some(model) => weigh(ctx, &spawn, model, &settings),
        None if spawn.is_pinned(&ctx.dirs) => Ok(Verdict::PASS),
        None => demand(ctx),
    }
}

fn demand(ctx: &Context) -> Result<Verdict> {
    ctx.session().update(|counts: &mut Counts| {
        if counts.has_given_way {
            return Verdict::PASS;
        }
        if counts.attempts.count(ctx) <= MAX_BLOCKS {
            return Verdict::block(
                "This subagent names no model, so it would inherit yours. Send the call again with \
                 `model` set: \"haiku\" to search, list or extract; \"sonnet\" for routine code and \
                 review; \"opus\" only for hard design or debugging.",
            );
        }
        counts.has_given_way = true;
        Verdict::notice(format!(
            "After {MAX_BLOCKS} blocks in a row, subagents that name no model are let through. \
             They inherit the session's, unless you set CLAUDE_CODE_SUBAGENT_MODEL."
        ))
    })
}

fn weigh(ctx: &Context, spawn: &Spawn, model: &str, settings: &Settings) -> Result<Verdict> {
    let (is_premium, model) = (spawn.runs_on(&settings.premium), text::excerpt(model, 80));
    let due = ctx.session().update(|counts: &mut Counts| {
        (counts.attempts, counts.has_given_way) = Default::default();
        let so_far = counts.premium;
        let is_due =
            is_premium && so_far > counts.asked_at && so_far.is_multiple_of(settings.premium_limit);
        if is_due {
            counts.asked_at = so_far;
        }
        // With nobody to answer, the question is a block, and no agent starts.
        counts.premium += u32::from(is_premium && (!is_due || ctx.session().is_attended()));
        is_due.then_some(so_far)
    })?;
    Ok(match due {
        Some(so_far) => Verdict::ask(format!(
            "This session has started {} on a premium model, and this would be another, on {model}. \
             Choose a cheaper model if one will do; if not, the same call passes next time.",
            text::count(so_far as usize, "subagent")
        )),
        None if is_premium && spawn.is_one_of(&settings.cheap_types) => Verdict::note(format!(
            "{model} is a premium model, which {} agents seldom need. Prefer \"haiku\" next time.",
            spawn.kind
        )),
        None => Verdict::PASS,
    })
}
