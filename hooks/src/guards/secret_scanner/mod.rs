mod output;
mod write;

pub use output::find_in_output;
use serde_json::json;
use tenter::prelude::*;
use tenter::secrets::{self, Scanner, Settings};

hook! {
    /// Keeps credentials out of files, and out of what the model reads.
    ///
    /// Before a write, through an edit tool or the shell, it blocks added text that holds a secret.
    /// A value that the file already had passes, and so does an env file that git would not commit.
    /// Adding a secret together with a `tenter:allow` mark asks.
    ///
    /// After a tool, it replaces each secret in the output with a label of its kind, so that
    /// neither the model nor the transcript gets it. In an env file's text it replaces the value
    /// of every secret-sounding name. A write that would put a label into a file is blocked.
    /// The client cannot replace a failed command's output, so there you are told what to rotate.
    name: "secret-scanner",
    on: &[
        PreToolUse.of(Tools::WRITERS),
        PreSkillShellCommand.of("Bash"),
        PostToolUse.of("Read|Bash|Grep|WebFetch|mcp__.*"),
        PostToolUseFailure.of("Bash"),
    ],
    role: Role::SafetyGuard,
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"file_path":"app.py","content":"token = 'paste a token here'"}}"#,
    drill: Some(drill),
    self_check: |ctx| Scanner::new(ctx.config()).faults(),
    run: check,
}

fn check(ctx: &Context) -> Result<Verdict> {
    let scanner = Scanner::new(ctx.config());
    Ok(match ctx.event.kind() {
        Some(PostToolUse | PostToolUseFailure) => output::check(ctx, &scanner),
        _ => write::check(ctx, &scanner),
    })
}

fn drill(_: &std::path::Path) -> Result<String> {
    let content = format!("token = 'ghp_{}'", secrets::sample("drill", 36));
    Ok(json!({"tool_input": {"file_path": "app.py", "content": content}}).to_string())
}
