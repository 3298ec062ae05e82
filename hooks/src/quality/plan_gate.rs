use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::git::{Listing, Repo};
use tenter::prelude::*;
use tenter::protocol::row::PLAN_TOOL;
use tenter::transcript::{Item, Outcome, Row, ToolCall, Transcript};
use tenter::{dirs, files, gate, text};

hook! {
    /// Suggests a written plan before the first change to source code. It never blocks.
    ///
    /// It looks once for each session and repository, and gives a note unless a plan was approved in
    /// the session's plan mode or a plan file has changed within `window_days`. A committed plan is as
    /// old as its last commit. Empty files and dependency folders do not count.
    name: "plan-gate",
    on: &[PreToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"file_path":"src/main.rs"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "plan-gate" {
        /// How recently a plan must have changed.
        #[project(Sets)]
        window_days: u32 = 14,
        /// The files that are plans. As in `.gitignore`, a glob with no slash matches at any depth.
        #[project(Sets)]
        globs: Vec<String> = GLOBS.map(String::from).into(),
    }
}

const GLOBS: [&str; 4] =
    ["PLAN.md", "SPEC.md", "*.spec.md", "**/{plans,specs,tasks}/**/*.{md,markdown}"];

/// A search that takes longer is given up, in silence.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default, Serialize, Deserialize)]
struct Searched {
    roots: BTreeSet<String>,
}
session_state!(Searched in "plan-gate", version 1);

fn check(ctx: &Context) -> Result<Verdict> {
    // Planning is for the conversation that a subagent works for.
    let file = ctx.event.file().filter(|_| !ctx.event.in_subagent());
    let Some(file) = file.filter(|file| files::is_source(files::name(file).as_ref())) else {
        return Ok(Verdict::PASS);
    };
    let file = dirs::resolve(&ctx.cwd().join(file));
    let repo = file.ancestors().skip(1).find_map(Repo::at);
    let root =
        repo.as_ref().map_or_else(|| dirs::resolve(ctx.dirs.project()), |it| it.root.clone());
    let key = root.to_string_lossy();
    if ctx.session().read::<Searched>()?.roots.contains(&*key)
        || !ctx.is_source(&file)
        || !ctx
            .session()
            .update(|searched: &mut Searched| searched.roots.insert(key.to_string()))?
    {
        return Ok(Verdict::PASS);
    }

    let Settings { window_days, globs } = ctx.settings();
    let since = Timestamp::now().as_second().saturating_sub(i64::from(window_days) * 86_400).max(0);
    let Some(plans) = plans(&root, &globs) else { return Ok(Verdict::PASS) };
    if has_changed(&root, repo.as_ref(), &plans, since)?
        || gate::await_message(ctx).0.is_some_and(|it| has_approved_plan(&it))
    {
        return Ok(Verdict::PASS);
    }
    let looked_for = if globs == GLOBS {
        "PLAN.md, SPEC.md, *.spec.md, and Markdown under plans/, specs/ or tasks/".into()
    } else {
        globs.join(", ")
    };
    Ok(Verdict::note(format!(
        "No plan in {} has changed in the last {} (looked for {looked_for}). If this is more than a \
         small fix, first write down the goal, the steps and how you will check them.",
        ctx.dirs.show(&root),
        text::count(window_days as usize, "day")
    )))
}

/// Files that git ignores count too, since plans are often kept out of history.
fn plans(root: &Path, globs: &[String]) -> Option<Vec<PathBuf>> {
    let (started, is_usual) = (Instant::now(), globs == GLOBS);
    let globs: Vec<_> = globs.iter().map(|glob| glob.to_lowercase()).collect();
    // Every file meets this test, so for the usual globs it is one of bytes.
    let may_be_plan = |name: &OsStr| match is_usual {
        true => [&b".md"[..], b".markdown"].iter().any(|end| {
            let name = name.as_encoded_bytes();
            name[name.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end)
        }),
        false => !files::is_source(name.as_ref()),
    };
    let is_foreign = |folder: &Path| {
        let inside = folder.join("file");
        files::is_vendored(&inside)
            || files::is_generated(&inside)
            || root.join(folder).join(".git").exists()
    };
    let is_plan = |path: &PathBuf| {
        files::matches(&globs, path.to_string_lossy().to_lowercase().as_ref())
            && files::read_text(&root.join(path))
                .is_some_and(|text| text.contains(char::is_alphanumeric))
    };
    // A walker would make a path for each file, where a name is enough.
    let (mut folders, mut plans) = (vec![PathBuf::new()], Vec::new());
    while let Some(folder) = folders.pop() {
        for (seen, entry) in
            root.join(&folder).read_dir().into_iter().flatten().flatten().enumerate()
        {
            if seen % 256 == 0 && started.elapsed() > PATIENCE {
                return None;
            }
            let name = entry.file_name();
            if entry.file_type().is_ok_and(|it| it.is_dir()) {
                folders.extend(Some(folder.join(name)).filter(|it| !is_foreign(it)));
            } else if may_be_plan(&name) {
                plans.extend(Some(folder.join(name)).filter(is_plan));
            }
        }
    }
    Some(plans)
}

/// A fresh clone makes every file look new, so git dates those that it holds as they are.
fn has_changed(root: &Path, repo: Option<&Repo>, plans: &[PathBuf], since: i64) -> Result<bool> {
    let is_new = |plan: &PathBuf| {
        let changed = root.join(plan).metadata().and_then(|meta| meta.modified()).ok();
        changed
            .and_then(|it| Timestamp::try_from(it).ok())
            .is_some_and(|it| it.as_second() >= since)
    };
    let Some(repo) = repo.filter(|repo| !plans.is_empty() && repo.commit("HEAD").is_some()) else {
        return Ok(plans.iter().any(is_new));
    };
    // In batches that fit on a command line.
    for plans in plans.chunks(500) {
        let specs: Vec<_> =
            plans.iter().map(|plan| format!(":(literal){}", plan.display())).collect();
        let changes = repo.status_of(&specs, Listing::Tracked)?;
        let is_uncommitted =
            |plan| !repo.is_in_head(plan) || changes.iter().any(|it| it.path == *plan);
        let newest =
            ["rev-list", "-1", &format!("--max-age={since}"), "HEAD", "--"].map(String::from);
        if plans.iter().any(|plan| is_new(plan) && is_uncommitted(plan))
            || !repo.git(newest.iter().chain(&specs))?.is_empty()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the user has approved a plan in plan mode. It may read the whole file.
fn has_approved_plan(transcript: &Transcript) -> bool {
    let is_approved = |(mut offset, call): (u64, ToolCall)| {
        let result = transcript.after_with(&mut offset, &call.id).find_map(|row| match row.item {
            Item::Results(results) => results.into_iter().find(|it| it.call == call.id),
            _ => None,
        });
        call.tool == PLAN_TOOL && result.is_some_and(|it| it.outcome == Outcome::Succeeded)
    };
    let calls = |row: Row| {
        let offset = row.offset;
        row.into_part().into_iter().flat_map(|part| part.calls).map(move |call| (offset, call))
    };
    transcript.after_with(&mut 0, PLAN_TOOL).flat_map(calls).any(is_approved)
}
