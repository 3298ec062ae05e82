mod own;
mod sensitive;
mod wiring;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::shell::effects;
use tenter::verdict::Level;
use tenter::writes::{Action, Write};
use tenter::{dirs, files, handoff};

hook! {
    /// Keeps the model's hands off files that hold credentials or that a tool owns.
    ///
    /// It sees writes, moves and deletions, by an edit tool or the shell, and follows links.
    ///
    /// - It asks about an env file (`.env`, `.env.*`, `*.env`). Templates pass, and so do an env
    ///   file that the last commit has and a missing one that is copied from its template.
    /// - It blocks `credentials.json`, `.netrc`, `*.pem`, `*.key` and SSH private keys.
    /// - It blocks the lockfiles of npm, Yarn, pnpm, Bun, Cargo, Poetry, uv and Go. A committed one
    ///   may be deleted, and a package manager may update its own.
    /// - It asks about tenter's configuration, binaries and state, and about a change to the
    ///   client's settings that removes a tenter hook, sets `disableAllHooks` or sets a variable
    ///   that tenter reads. A project's settings cannot do the last two to a running session.
    name: "protect-paths",
    on: &[
        PreToolUse.of(Tools::WRITERS),
        PreSkillShellCommand.of("Bash"),
        ConfigChange.of("project_settings|local_settings"),
    ],
    role: Role::SafetyGuard,
    settings: &[Settings::TABLE, handoff::Settings::TABLE],
    example: r#"{"tool_input":{"file_path":"server.key","content":"x"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "protect-paths" {
        /// Globs of more paths to block, from the project's root or starting with `/` or `~/`.
        #[project(Adds)]
        extra: Vec<String> = Vec::new(),
        /// Globs of paths that no rule applies to.
        #[project(IfTrusted)]
        allow: Vec<String> = Vec::new(),
        /// `"block"` or `"ask"` for every rule, in place of each rule's own.
        #[project(Tightens(|_, wanted, _| wanted == "block"))]
        verdict: Option<Firmness> = None,
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Firmness {
    Ask,
    Block,
}

/// Why a path is protected.
struct Objection {
    rule: &'static str,
    level: Level,
    /// Follows the path: "holds credentials".
    what: String,
    advice: String,
}

impl Objection {
    fn new(
        rule: &'static str,
        level: Level,
        what: impl Into<String>,
        advice: impl Into<String>,
    ) -> Self {
        Self { rule, level, what: what.into(), advice: advice.into() }
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    if ctx.event.kind() == Some(ConfigChange) {
        return Ok(wiring::check_reload(ctx));
    }
    ctx.line().ensure_within_limits()?;
    let writes = ctx.writes();
    if writes.is_empty() {
        return Ok(Verdict::PASS);
    }
    let (settings, places): (Settings, _) = (ctx.settings(), own::Places::of(ctx));
    let objections =
        writes.iter().filter_map(|write| Some((write, objection(ctx, write, &settings, &places)?)));
    let Some((write, objection)) = objections.rev().max_by_key(|(_, objection)| objection.level)
    else {
        return Ok(Verdict::PASS);
    };
    let Objection { rule, level, what, advice } = objection;
    let level = settings.verdict.map_or(level, |firmness| match firmness {
        Firmness::Ask => Level::Ask,
        Firmness::Block => Level::Block,
    });
    let verb = match write.action {
        Action::Writes | Action::Receives { .. } => "write",
        Action::MovesAway { .. } => "move",
        Action::Deletes { .. } => "delete",
    };
    let reason = format!("This would {verb} {}, which {what} (rule `{rule}`).", write.show());
    let release =
        "The user can make the change, or list the path in `allow` under [protect-paths].";
    let verdict =
        Verdict::stop(level, reason).instead(format!("{advice} {release}").trim()).by_rule(rule);
    // These ask what the file held, or whether git had it.
    let rests_on_state = write.removes() || matches!(rule, "env-file" | "settings");
    Ok(if ctx.is_replay && rests_on_state { verdict.unsure() } else { verdict })
}

fn objection(
    ctx: &Context,
    write: &Write,
    settings: &Settings,
    places: &own::Places,
) -> Option<Objection> {
    let is_listed = |globs, path: &PathBuf| files::matches_from(ctx.dirs.project(), globs, path);
    let paths = spellings(write);
    if !ctx.is_replay && changes_nothing(write) || is_listed(&settings.allow, &write.path) {
        return None;
    }
    let is_extra = |path: &PathBuf| {
        is_listed(&settings.extra, path)
            || write.removes() && path.is_dir() && is_listed(&settings.extra, &path.join("*"))
    };
    let judge = |path: &PathBuf| {
        let extra = || Objection::new("extra", Level::Block, "is listed in `extra`", "");
        (is_extra(path).then(extra))
            .or_else(|| sensitive::objection(ctx, write, path))
            .or_else(|| places.objection(ctx, write, path))
            .or_else(|| wiring::objection(ctx, write, path, places))
            .or_else(|| {
                sensitive::within(ctx, write, path, |file| is_listed(&settings.allow, file))
            })
    };
    paths
        .iter()
        .filter(|path| !is_listed(&settings.allow, path))
        .filter_map(judge)
        .max_by_key(|it| it.level)
}

/// The path as it is given, and where its links lead. Removing a link leaves its target alone.
fn spellings(write: &Write) -> Vec<PathBuf> {
    const MAX_LINKS: usize = 40;
    let follow = |link: &PathBuf| {
        let target = link.read_link().ok().filter(|_| !write.removes())?;
        Some(dirs::resolve_parent(&link.parent()?.join(target)))
    };
    let chain = std::iter::successors(Some(dirs::resolve_parent(&write.path)), follow);
    let mut paths: Vec<_> = [write.path.clone()].into_iter().chain(chain.take(MAX_LINKS)).collect();
    paths.dedup();
    paths
}

/// Removing what is not there, and `cp -n` onto what is.
fn changes_nothing(write: &Write) -> bool {
    let exists = || write.path.symlink_metadata().is_ok();
    match write.action {
        Action::Deletes { .. } => write.is_known() && !exists(),
        Action::Receives { .. } => {
            write.call.is_some_and(effects::spares_what_is_there) && exists()
        }
        _ => false,
    }
}
