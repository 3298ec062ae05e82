use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::files::{self, Source};
use tenter::gate::{EditGate, gated_file};
use tenter::prelude::*;
use tenter::shell::is_among;
use tenter::transcript::{Item, Transcript};
use tenter::visual::{self, Comparison};

use super::ui_state::{self, Reading};

hook! {
    /// Prevents fixing a screen that was judged in the wrong theme or variant.
    ///
    /// After a prompt that compares a screen with a reference, it holds back the first edit to a
    /// style sheet, a component or a theme file until the running page has been asked which state
    /// it is in. Making the edit again releases it too.
    name: "ui-state-gate",
    on: &[PreToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE, ui_state::Settings::TABLE],
    partners: &["ui-state-recorder"],
    example: r#"{"tool_input":{"file_path":"theme.css","content":""}}"#,
    run: check,
}

settings! {
    pub struct Settings in "ui-state-gate" {
        /// Blocks, after which it passes for the rest of the session.
        #[project(Sets)]
        max_blocks: u32 = 1,
    }
}

const SCRIPT: &str = "() => ({ theme: document.documentElement.dataset.theme, classes: document.documentElement.className, \
    prefersDark: matchMedia('(prefers-color-scheme: dark)').matches, background: getComputedStyle(document.body).backgroundColor })";

/// What the transcript has shown, for a session without the nudge or the recorder.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Seen {
    offset: Option<u64>,
    /// The last typed prompt, if it is a comparison.
    asked: Option<Comparison>,
    /// From where to look for a reading, and whether there was one.
    unread: u64,
    is_read: bool,
}
session_state!(Seen in "ui-state-gate", version 1);

fn check(ctx: &Context) -> Result<Verdict> {
    let file = ctx
        .event
        .file()
        .filter(|it| sets_looks(files::name(it).as_ref()))
        .and_then(|_| gated_file(ctx));
    let file = file.map(|it| files::relative(&it, ctx.dirs.project()).unwrap_or(it));
    if file
        .is_none_or(|it| files::is_test(&it) || files::is_vendored(&it) || files::is_generated(&it))
    {
        return Ok(Verdict::PASS);
    }
    let reading = ctx.session().peek::<Reading>().time;
    let (asked, is_read) = match ctx.transcript() {
        Some(transcript) => ctx.session().update(|seen: &mut Seen| {
            seen.catch_up(ctx, &transcript, reading.is_none());
            (
                seen.asked
                    .as_ref()
                    .map(|it| Comparison { armed: it.armed, prompt: it.prompt.clone() }),
                seen.is_read,
            )
        })?,
        None => (None, false),
    };
    let nudged = Some(ctx.session().peek::<Comparison>()).filter(|it| it.armed.is_some());
    let Some(Comparison { armed, prompt }) = nudged.or(asked) else { return Ok(Verdict::PASS) };
    let gate =
        EditGate { hook: &HOOK, max_blocks: ctx.settings::<Settings>().max_blocks, in_text: None };
    if is_read || reading >= armed || !gate.blocks(ctx, "session")? {
        return Ok(Verdict::PASS);
    }
    Ok(Verdict::block(format!(
        "You were asked \"{prompt}\", and the running page has not been asked since which state it is in. \
         In the wrong theme or variant it differs from its reference everywhere. Evaluate this in the page:\n\
         {SCRIPT}\nThen make the edit again. If there is no page to ask, say so and make it anyway."
    )))
}

impl Seen {
    fn catch_up(&mut self, ctx: &Context, transcript: &Transcript, wants_readings: bool) {
        let floor = self.offset.replace(transcript.end()).filter(|it| *it <= transcript.end());
        if let Some(row) = transcript.last_prompt(floor.unwrap_or(0))
            && let Item::Prompt(prompt) = &row.item
        {
            let armed = row.time.or(Some(Timestamp::UNIX_EPOCH));
            self.asked = visual::is_comparison(prompt)
                .then(|| Comparison { armed, ..Comparison::asked_now(prompt) });
            if self.asked.is_some() {
                (self.unread, self.is_read) = (row.offset, false);
            }
        }
        let since = ctx.session().peek::<Comparison>().armed;
        if wants_readings && !self.is_read && (since.is_some() || self.asked.is_some()) {
            let settings = ctx.settings();
            for past in transcript
                .exchanges(&mut self.unread, |tool| tool == "Bash" || tool.starts_with("mcp__"))
            {
                let returned = past
                    .result
                    .as_ref()
                    .and_then(|it| it.returned())
                    .filter(|_| past.time.is_none() || past.time >= since);
                self.is_read |= returned
                    .and_then(|it| ui_state::reading(&ui_state::scripts(&past.ctx, &settings), &it))
                    .is_some();
            }
        }
    }
}

/// Goes by the file's own name, since a folder called `theme` may hold anything.
fn sets_looks(name: &Path) -> bool {
    let (extension, folded) = (files::extension(name), files::folded_name(name));
    let parts: Vec<_> = folded.split(['.', '-', '_']).collect();
    let has = |words| parts.iter().any(|part| is_among(words, part));
    // Tokens alone are as likely a lexer's or a login's, unless they are data.
    let is_design_tokens = has("tokens")
        && (has("design style color colors theme")
            || extension == "json" && !has("auth access api refresh lexer"));
    let is_theme = parts
        .iter()
        .any(|it| it.ends_with("theme") || is_among("themes tailwind palette designtokens", it));
    files::source_kind(name) == Some(Source::Styles)
        || is_among("tsx jsx vue svelte html astro", &extension)
        || is_among("js mjs cjs ts mts json yaml yml", &extension) && (is_theme || is_design_tokens)
}
