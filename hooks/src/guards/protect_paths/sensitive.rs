//! Env files, credentials and lockfiles.

use std::path::{Path, PathBuf};

use tenter::files;
use tenter::git::Repo;
use tenter::prelude::*;
use tenter::shell::is_among;
use tenter::verdict::Level;
use tenter::writes::{Action, Write};
use walkdir::WalkDir;

use super::Objection;

/// How much of a folder is looked through before it is deleted.
const MAX_ENTRIES: usize = 2000;

pub fn objection(ctx: &Context, write: &Write, path: &Path) -> Option<Objection> {
    if is_credential(path) {
        let advice = "Say what should change in it.";
        return Some(Objection::new("credentials", Level::Block, "holds credentials", advice));
    }
    if let Some(command) = files::lockfile_command(path) {
        let is_spared = write.removes() && is_committed(path)
            || write.creates() && (is_copy_of(write, files::is_lockfile) || is_scratch(ctx, path));
        let advice = format!("Change the manifest and run `{command}`, which regenerates it.");
        return (!is_spared)
            .then(|| Objection::new("lockfile", Level::Block, "is a lockfile", advice));
    }
    // A Python environment is often a folder named `.env`.
    let is_guarded = files::is_env(path)
        && !path.is_dir()
        && !is_committed(path)
        && !is_from_template(ctx, write)
        && !is_committed_one_moved(write);
    let advice =
        "Put new names in the template, such as `.env.example`, and say which values are needed.";
    is_guarded.then(|| Objection::new("env-file", Level::Ask, "is an env file", advice))
}

/// Deleting one of the project's folders deletes the files in it, of which git may have no copy.
pub fn within(
    ctx: &Context,
    write: &Write,
    folder: &Path,
    is_allowed: impl Fn(&PathBuf) -> bool,
) -> Option<Objection> {
    (write.action == Action::Deletes { recursive: true }).then_some(())?;
    let inside = files::relative(folder, ctx.dirs.project())?;
    let is_made_by_tool = |path: &Path| {
        let file = inside.join(path.strip_prefix(folder).unwrap_or(path)).join("file");
        files::is_vendored(&file) || files::is_generated(&file)
    };
    let walk = WalkDir::new(folder)
        .follow_root_links(false)
        .into_iter()
        .filter_entry(|it| !is_made_by_tool(it.path()));
    let mut found = walk
        .flatten()
        .take(MAX_ENTRIES)
        .filter(|it| it.file_type().is_file())
        .map(|it| it.into_path());
    let file = found.find(|it| {
        (files::is_env(it) || is_credential(it)) && !is_allowed(it) && !is_committed(it)
    })?;
    let what =
        format!("holds {}, of which git has no copy", files::one_line(&ctx.dirs.show(&file)));
    Some(Objection::new("folder", Level::Ask, what, "Delete the other files by name."))
}

fn is_credential(path: &Path) -> bool {
    let name = files::folded_name(path);
    let stem = name.trim_end_matches(".bak").trim_end_matches(".old");
    let is_ssh_key =
        ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].iter().any(|it| stem.starts_with(it))
            || stem.starts_with("ssh_host_") && stem.ends_with("_key");
    let is_own_named_key = || {
        let is_key =
            |text: String| text.lines().next().is_some_and(|it| it.contains("PRIVATE KEY"));
        path.ancestors().any(|it| it.ends_with(".ssh"))
            && files::read_text(path).is_some_and(is_key)
    };
    let is_file = is_among("credentials.json .netrc", &name)
        || name.ends_with(".pem")
        || name.ends_with(".key")
        || is_ssh_key && !stem.contains('.')
        || is_own_named_key();
    is_file && !files::is_template(path) && !path.is_dir() || name == ".ssh" && path.is_dir()
}

fn is_committed(path: &Path) -> bool {
    let repo = path.parent().and_then(Repo::discover);
    repo.is_some_and(|repo| repo.relative(path).is_some_and(|path| repo.is_in_head(&path)))
}

fn is_committed_one_moved(write: &Write) -> bool {
    let Action::Receives { from, moves: true, .. } = &write.action else { return false };
    write.creates() && files::is_env(from) && is_committed(from)
}

/// Outside the project and any repository, as a copy that is made for a comparison is.
fn is_scratch(ctx: &Context, path: &Path) -> bool {
    files::relative(path, ctx.dirs.project()).is_none()
        && path.parent().and_then(Repo::discover).is_none()
}

fn is_copy_of(write: &Write, is_source: fn(&Path) -> bool) -> bool {
    matches!(&write.action, Action::Receives { from, .. } if is_source(from))
}

/// As in `[ -f .env ] || cp …` and `if [ ! -f .env ]; then cp …`.
fn is_only_if_missing(ctx: &Context, write: &Write) -> bool {
    let has_or = ctx.event.command().is_some_and(|command| command.contains("||"));
    let mut tests =
        ctx.line().calls.iter().filter(|call| matches!(call.program(), "[" | "[[" | "test"));
    tests.any(|test| {
        let is_negated = test.args.first().is_some_and(|first| first.as_str() == "!");
        (is_negated || has_or) && test.args.iter().any(|arg| test.path(arg) == write.path)
    })
}

/// Made anew by `cp`, or by any write of the very text that a template beside it has.
fn is_from_template(ctx: &Context, write: &Write) -> bool {
    let has_its_text = || {
        let siblings = write.path.parent()?.read_dir().ok()?.flatten().map(|it| it.path());
        let mut templates =
            siblings.filter(|it| files::is_template(it) && files::folded_name(it).contains("env"));
        let text = write.after()?.trim();
        templates.find(|template| files::read_text(template).is_some_and(|it| it.trim() == text))
    };
    (write.creates() || is_only_if_missing(ctx, write))
        && (is_copy_of(write, files::is_template) || has_its_text().is_some())
}
