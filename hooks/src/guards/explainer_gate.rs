use tenter::gate::{EditGate, InText, gated_file};
use tenter::prelude::*;
use tenter::{files, prose};

hook! {
    /// Makes the model show that it understands a folder's code before it first changes it.
    ///
    /// The first edit to an existing source file in each folder is blocked until the model has
    /// written a line that starts with `Explainer:`. One line clears one folder for the session, and
    /// may come before any block. New files, subagents and files outside the project pass.
    name: "explainer-gate",
    on: &[PreToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"file_path":"src/main.rs"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "explainer-gate" {
        /// Blocks for each folder, after which it passes without an explainer.
        #[project(Sets)]
        max_blocks: u32 = 2,
        /// The fewest characters that must follow `Explainer:`.
        #[project(Sets)]
        min_chars: usize = 60,
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let Some(file) = gated_file(ctx)
        .filter(|file| files::is_source(files::name(file).as_ref()) && file.is_file())
    else {
        return Ok(Verdict::PASS);
    };
    // Without a transcript no explainer could ever be seen.
    if !ctx.event.is_by_hand() && ctx.transcript().is_none() {
        return Ok(Verdict::PASS);
    }
    let Settings { max_blocks, min_chars } = ctx.settings();
    let find = |text: &str| {
        let mut lines = prose::labelled(text, "Explainer");
        lines.retain(|line| line.chars().count() >= min_chars);
        lines
    };
    let gate =
        EditGate { hook: &HOOK, max_blocks, in_text: Some(InText { find: &find, since: None }) };
    let folder = file.parent().unwrap_or(&file);
    let key = folder.to_string_lossy();
    if gate.is_open(ctx, &key) || !ctx.is_source(&file) || !gate.blocks(ctx, &key)? {
        return Ok(Verdict::PASS);
    }
    Ok(Verdict::block(format!(
        "This is the session's first change to existing code in {}/. In your reply, write one line \
         that starts with `Explainer:` and says, in at least {min_chars} characters, what this folder \
         is for, what the code you are changing does, what depends on it, and what a wrong edit \
         would break. Then make the edit again.",
        ctx.dirs.show(folder)
    )))
}
