pub mod statements;

use tenter::prelude::*;

hook! {
    /// Stops a shell command that would lose something that cannot be got back.
    name: "firewall",
    on: &[PreToolUse.of(Tools::SHELL), PreSkillShellCommand.of("Bash")],
    role: Role::SafetyGuard,
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"command":"git reset --hard"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "firewall" {
        /// Calls that always pass, such as "docker compose down -v".
        #[project(IfTrusted)]
        allow: Vec<String> = Vec::new(),
        /// Globs of paths whose deletion is never ordinary.
        #[project(Adds)]
        precious: Vec<String> = Vec::new(),
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    Ok(match ctx.event.command() {
        Some(command @ "git reset --hard")
            if !settings.allow.iter().any(|call| call == command) =>
        {
            Verdict::ask("`git reset --hard` discards uncommitted changes.")
                .instead("Run `git stash -u` first.")
        }
        _ => Verdict::PASS,
    })
}
