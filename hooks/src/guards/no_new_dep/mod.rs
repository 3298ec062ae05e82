mod commands;
mod ecosystem;
mod manifests;

use std::collections::BTreeSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter::git::Repo;
use tenter::prelude::*;
use tenter::writes::{Action, Write};
use tenter::{files, text};

use ecosystem::{Ecosystem, Package};
use manifests::Manifest;

hook! {
    /// Prompts a second thought before a package is taken on.
    ///
    /// It compares the dependencies of `package.json`, `Cargo.toml`, `pyproject.toml`,
    /// `requirements*.txt` and `go.mod` before and after an edit, and reads `npm install`, `go get`
    /// and the `add` of pnpm, Yarn, Bun, Cargo, uv and Poetry. It names each new package once a
    /// session, with the built-in alternative if there is a sure one.
    ///
    /// Version changes, removals, moves between tables, workspace and path dependencies, indirect
    /// Go requirements, global installs and new manifests pass.
    name: "no-new-dep",
    on: &[PreToolUse.of(Tools::WRITERS)],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"command":"npm install node-fetch"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "no-new-dep" {
        /// `"note"` only remarks. `"block"` stops the first try. `"ask"` asks the user every time.
        #[project(Sets)]
        verdict: Response = Response::Note,
        /// Packages that may be added freely, as names or globs such as `@types/*`.
        #[project(Adds)]
        allow: Vec<String> = Vec::new(),
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Response {
    Note,
    Ask,
    Block,
}

#[derive(Default, Serialize, Deserialize)]
struct Raised {
    names: BTreeSet<String>,
}
session_state!(Raised in "no-new-dep", version 1);

const MAX_LISTED: usize = 20;

fn check(ctx: &Context) -> Result<Verdict> {
    let mut new: Vec<_> = ctx.writes().iter().filter_map(added_by_edit).flatten().collect();
    for request in ctx.line().calls.iter().filter_map(commands::request) {
        let known = declared_around(&request.dir, request.ecosystem);
        new.extend(
            request
                .packages
                .into_iter()
                .filter(|it| !it.is_among(&known) && !it.is_linked(&request.dir)),
        );
    }
    if new.is_empty() {
        return Ok(Verdict::PASS);
    }
    let settings: Settings = ctx.settings();
    let mut seen = BTreeSet::new();
    new.retain(|package| !package.matches(&settings.allow) && seen.insert(package.key()));
    if settings.verdict != Response::Ask {
        new = ctx.session().update(|raised: &mut Raised| {
            new.into_iter()
                .filter(|package| raised.names.insert(text::clean(&package.key())))
                .collect()
        })?;
    }
    if new.is_empty() {
        return Ok(Verdict::PASS);
    }

    let subject = if new.len() == 1 { "a new dependency" } else { "new dependencies" };
    let found = format!(
        "This adds {subject}:{}",
        text::listing(new.iter().map(Package::describe), MAX_LISTED)
    );
    let advice = "Check whether the standard library, a package that the project has, or a few lines of code would do.";
    Ok(match settings.verdict {
        Response::Note => {
            Verdict::note(format!("{found}\n{advice} If not, say why in your reply."))
                .with_notice(found)
        }
        Response::Ask => Verdict::ask(found).instead(format!(
            "{advice} If not, the user can approve it or list it in `allow` under [no-new-dep]."
        )),
        Response::Block => Verdict::block(found)
            .instead(format!("{advice} If not, say why and repeat the call, which will pass.")),
    })
}

fn added_by_edit(write: &Write) -> Option<Vec<Package>> {
    let kind =
        Manifest::of(&write.path).filter(|_| !matches!(write.action, Action::MovesAway { .. }))?;
    let (before, after) = (kind.read(write.before()?)?, kind.read(write.after()?)?);
    let folder = write.path.parent()?;
    let mut new = after.outside;
    let known = before.keys();
    new.retain(|package| !package.is_among(&known) && !package.is_linked(folder));
    if !new.is_empty() {
        // A move between tables may take two edits, of which the first removes the name.
        let known =
            committed(&write.path).and_then(|text| kind.read(&text)).unwrap_or_default().keys();
        new.retain(|package| !package.is_among(&known));
    }
    Some(new)
}

fn committed(file: &Path) -> Option<String> {
    let repo = Repo::discover(file)?;
    files::text_of(repo.file_at("HEAD", &repo.relative(file)?)?)
}

/// What the manifests in a folder and above it declare, up to the top of the repository.
fn declared_around(dir: &Path, ecosystem: Ecosystem) -> BTreeSet<String> {
    let mut keys = BTreeSet::new();
    for folder in dir.ancestors() {
        let file = folder.join(ecosystem.manifest());
        let declared = files::read_text(&file).and_then(|text| Manifest::of(&file)?.read(&text));
        keys.extend(declared.unwrap_or_default().keys());
        if folder.join(".git").exists() {
            break;
        }
    }
    keys
}
