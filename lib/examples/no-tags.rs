use tenter::prelude::*;
use tenter::shell::Flags;

hook! {
    /// Leaves tagging to CI.
    name: "no-tags",
    on: &[PreToolUse.of(Tools::SHELL)],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"command":"git tag v1.0"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "no-tags" {
        /// How the tags that CI makes begin.
        #[project(Sets)]
        prefix: String = "v".into(),
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    for (_, git) in ctx.line().git_calls().filter(|(_, git)| git.subcommand == "tag") {
        let flags = Flags::parse(git.args, "-m -F -u");
        let Settings { prefix } = ctx.settings();
        if flags.operand(0).is_some_and(|tag| tag.starts_with(&prefix)) && !flags.has("-l --list") {
            return Ok(Verdict::block("CI makes the release tags.").instead("Open a pull request."));
        }
    }
    Ok(Verdict::PASS)
}

tenter::main!(crate);
