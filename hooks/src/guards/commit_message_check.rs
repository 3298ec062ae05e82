use tenter::commit::CommitCall;
use tenter::prelude::*;
use tenter::shell::is_known;
use tenter::text;

hook! {
    /// Holds commit subjects to Conventional Commits.
    ///
    /// The first line must be `type: text`, with an optional `(scope)` and `!` before the colon. It
    /// reads `-m`, `-F` and heredocs. It passes a subject that cannot be known without running
    /// something, one that git makes itself (merges, reverts, `--fixup`, `--no-edit`, `-C`), and the
    /// commits of a script that is already on disk.
    name: "commit-message-check",
    on: &[PreToolUse.of(Tools::SHELL)],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"command":"git commit -m 'Fixed things'"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "commit-message-check" {
        /// The types that a subject may start with. An empty list allows any word.
        #[project(Sets)]
        types: Vec<String> = TYPES.split(' ').map(Into::into).collect(),
        /// The most characters in a subject. 0 is no limit.
        #[project(Sets)]
        max_subject: usize = 0,
    }
}

/// With these, git takes the subject from another commit.
const BORROWS_SUBJECT: &str =
    "-C -c --reu[se-message] --ree[dit-message] --fix[up] --sq[uash] --no-edit";
const TYPES: &str = "feat fix docs style refactor perf test build ci chore revert";

#[rustfmt::skip]
const GITS_OWN: &[&str] = &[
    "Merge branch '", "Merge branches '", "Merge remote-tracking branch", "Merge tag '", "Merge tags '",
    "Merge commit '", "Merge pull request #", "Revert \"", "Reapply \"", "fixup! ", "squash! ", "amend! ",
    "Squashed commit of the following:",
];

fn check(ctx: &Context) -> Result<Verdict> {
    let calls = ctx.line().calls.iter().filter(|call| call.is_local() && !call.is_from_disk);
    for commit in calls.filter_map(CommitCall::of) {
        let is_given = !commit.flags.has(BORROWS_SUBJECT);
        let Some(message) = commit.message(ctx).filter(|_| is_given) else { continue };
        let subject =
            message.trim_start_matches('\u{feff}').lines().find(|it| !it.trim().is_empty());
        let subject = subject.unwrap_or_default().trim_end();
        if !is_known(subject) || is_gits_own(subject) {
            continue;
        }
        let settings: Settings = ctx.settings();
        if let Some(fault) = fault(subject, &settings) {
            let types = match settings.types.join(", ") {
                types if types.is_empty() => types,
                types => format!(" Types: {types}."),
            };
            let reason = format!("The subject \"{}\" {fault}.", text::excerpt(subject, 120));
            return Ok(Verdict::block(reason).instead(format!(
                "Commit with `type: text`, or `type(scope): text`, with `!` before the colon for a breaking change.{types}"
            )));
        }
    }
    Ok(Verdict::PASS)
}

fn is_gits_own(subject: &str) -> bool {
    let words: Vec<_> = subject.splitn(5, ' ').collect();
    GITS_OWN.iter().any(|start| subject.starts_with(start))
        || matches!(words[..], ["Merge", _, "into", _])
}

fn fault(subject: &str, settings: &Settings) -> Option<String> {
    let Some((kind, description)) = parse(subject) else {
        return Some("is not a Conventional Commit".into());
    };
    let (length, most) = (subject.chars().count(), settings.max_subject);
    Some(if !settings.types.is_empty() && !settings.types.iter().any(|it| it == kind) {
        format!("has the unknown type `{}`", text::excerpt(kind, 40))
    } else if description.is_empty() {
        "has no description".into()
    } else if !description.starts_with(' ') {
        "has no space after its colon".into()
    } else if most > 0 && length > most {
        format!("is {length} characters long, and the limit is {most}")
    } else {
        return None;
    })
}

/// The type, and what follows the colon.
fn parse(subject: &str) -> Option<(&str, &str)> {
    let end = subject.find(|c: char| !c.is_alphanumeric() && c != '-' && c != '_');
    let (kind, mut rest) = subject.split_at(end.filter(|&end| end > 0)?);
    if let Some(scoped) = rest.strip_prefix('(') {
        rest = scoped.split_once(')').filter(|(scope, _)| !scope.trim().is_empty())?.1;
    }
    Some((kind, rest.strip_prefix('!').unwrap_or(rest).strip_prefix(':')?))
}
