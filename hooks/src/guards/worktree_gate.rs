use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tenter::git::Repo;
use tenter::prelude::*;
use tenter::{dirs, files, objections, text};

use super::attempts::Attempts;

hook! {
    /// Keeps small fixes in the main checkout and sends larger work to a worktree.
    ///
    /// The first file that a session edits in a main checkout is free, as often as it likes. An edit
    /// to a second one is blocked. After `max_blocks` you are asked instead, and once you have
    /// allowed an edit the gate leaves that checkout alone. It is silent in linked worktrees, for
    /// ignored files, in headless sessions, before the first commit and during a merge or rebase.
    /// A fix comes with its tests, so test files do not count unless `free_files` is 0.
    name: "worktree-gate",
    on: &[PreToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"file_path":"src/main.rs"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "worktree-gate" {
        /// How many files a session may edit in a main checkout.
        #[project(Sets)]
        free_files: usize = 1,
        /// Blocks for each checkout, after which you are asked.
        #[project(Sets)]
        max_blocks: u32 = 3,
        /// Repositories to leave alone: folder names, or globs of whole paths.
        #[project(Sets)]
        exclude_repos: Vec<String> = Vec::new(),
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Checkouts {
    checkouts: BTreeMap<String, Checkout>,
}
session_state!(Checkouts in "worktree-gate", version 1);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Checkout {
    free: Vec<String>,
    /// The call that took the last of those.
    taken_by: Option<String>,
    attempts: Attempts,
    /// The files that the user was asked about, as they were then. A change means that they agreed.
    asked: BTreeMap<String, Stamp>,
    is_waived: bool,
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(file: &Path) -> Stamp {
    file.metadata().and_then(|meta| Ok((meta.modified()?, meta.len()))).ok()
}

impl Checkout {
    /// An edit that another hook blocked has used nothing up.
    fn is_owed_a_file(&self, ctx: &Context) -> bool {
        self.taken_by.as_ref().is_some_and(|call| objections::was_blocked(ctx, call))
    }
    fn admits(&self, repo: &Repo, name: &str) -> bool {
        self.is_waived
            || self.free.iter().any(|free| free == name)
            || self.asked.iter().any(|(asked, then)| stamp(&repo.root.join(asked)) != *then)
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let file = ctx.event.file().filter(|_| !ctx.session().is_headless());
    let Some(file) = file.map(|file| dirs::resolve(&ctx.cwd().join(file))) else {
        return Ok(Verdict::PASS);
    };
    let Some(repo) = file.ancestors().skip(1).find_map(Repo::at).filter(is_main_checkout) else {
        return Ok(Verdict::PASS);
    };
    let (key, path) = (repo.root.to_string_lossy(), file.strip_prefix(&repo.root)?);
    let (name, settings) = (path.to_string_lossy(), ctx.settings::<Settings>());
    let known = ctx.session().read::<Checkouts>()?.checkouts;
    if known.get(&*key).is_some_and(|it| it.admits(&repo, &name) && !it.is_owed_a_file(ctx))
        || path.starts_with(".git")
        || files::is_test(path) && settings.free_files > 0
        || is_the_clients(ctx, &file)
        || repo.is_listed(&settings.exclude_repos, &ctx.dirs)
        || repo.is_mid_operation()
        || repo.is_left_out(&file)
        || repo.commit("HEAD").is_none()
    {
        return Ok(Verdict::PASS);
    }
    ctx.session().update(|all: &mut Checkouts| {
        let checkout = all.checkouts.entry(key.to_string()).or_default();
        if checkout.is_owed_a_file(ctx) {
            checkout.free.pop();
            checkout.taken_by = None;
        }
        if checkout.admits(&repo, &name) {
            return Verdict::PASS;
        }
        if checkout.free.len() < settings.free_files {
            checkout.free.push(name.into());
            checkout.taken_by = ctx.event.call_id().map(Into::into);
            return Verdict::PASS;
        }
        let found = finding(ctx, &repo, &name, &checkout.free);
        if checkout.attempts.count(ctx) <= settings.max_blocks {
            let carry = if checkout.free.is_empty() { "" } else { ", carry the first change over" };
            return Verdict::block(format!(
                "{found} Larger work belongs in a worktree: use `EnterWorktree` or \
                 `git worktree add`{carry}, and make this edit there."
            ));
        }
        if !ctx.session().is_attended() {
            checkout.is_waived = true;
            return Verdict::notice(format!("{found} With nobody to ask, the work stays there."));
        }
        checkout.asked.insert(name.to_string(), stamp(&file));
        Verdict::ask(format!(
            "{found} Allow this edit to let the work stay there, without a worktree."
        ))
    })
}

/// A submodule is part of whichever kind of checkout holds it.
fn is_main_checkout(repo: &Repo) -> bool {
    let holds_it = |outer: &Repo| repo.git_dir.starts_with(&outer.git_dir);
    let outer = || repo.root.ancestors().skip(1).filter_map(Repo::at).filter(holds_it);
    let is_plain = repo.git_dir.starts_with(&repo.root);
    !repo.is_linked_worktree() && (is_plain || !outer().any(|outer| outer.is_linked_worktree()))
}

/// Plans and memories are no part of the work, even where the config folder is kept in git.
fn is_the_clients(ctx: &Context, file: &Path) -> bool {
    ctx.dirs.config().map(|config| dirs::resolve(&config)).is_ok_and(|config| {
        file.starts_with(&config) && !dirs::resolve(ctx.dirs.project()).starts_with(&config)
    })
}

fn finding(ctx: &Context, repo: &Repo, name: &str, free: &[String]) -> String {
    let place = format!("is in the main checkout at {}", ctx.dirs.show(&repo.root));
    match text::excerpt(&free.join(", "), 300).as_str() {
        "" => format!("{name} {place}."),
        free => format!("{name} {place}, where this session has already edited {free}."),
    }
}
