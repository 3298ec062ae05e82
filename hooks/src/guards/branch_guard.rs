use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter::git::{Listing, Repo};
use tenter::prelude::*;
use tenter::session::registry::{self, Entry};
use tenter::text;

hook! {
    /// Shows where work is about to land, and who else is working there.
    ///
    /// The first edit in a checkout gets a note of its branch, its kind, its uncommitted files and the
    /// other live sessions in the repository. The note comes again when the branch changes or a session
    /// joins. A collision is another live session that has edited the checkout in the last 30 minutes,
    /// or a push to a branch that one has checked out in another worktree. You and the model are told
    /// once about each.
    name: "branch-guard",
    on: &[PreToolUse.of(Tools::WRITERS)],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"file_path":"README.md"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "branch-guard" {
        /// "note", or "block" to stop the call that collides. It passes when it is sent again.
        #[project(Sets)]
        on_collision: OnCollision = OnCollision::Note,
    }
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnCollision {
    Note,
    Block,
}

const RECENT: SignedDuration = SignedDuration::from_mins(30);

#[derive(Default, Serialize, Deserialize)]
struct Checkouts {
    checkouts: BTreeMap<String, Checkout>,
}
session_state!(Checkouts in "branch-guard", version 1);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Checkout {
    /// To the minute, so that most edits have nothing to save.
    edited: Option<Timestamp>,
    /// What has been reported: the branch, the sessions that share it, and the collisions.
    branch: Option<String>,
    sharers: BTreeSet<String>,
    editors: BTreeSet<String>,
    pushed_past: BTreeSet<String>,
}

/// Another live session, in one checkout of the repository.
struct Peer {
    entry: Entry,
    checkout: Repo,
    is_editing: bool,
}

impl Peer {
    fn name(&self, ctx: &Context) -> String {
        let name = self.entry.name(&ctx.dirs).map(|name| format!("\"{name}\""));
        name.unwrap_or_else(|| self.entry.id.chars().take(8).collect())
    }
}

#[derive(Default)]
struct Report {
    places: Vec<String>,
    collisions: Vec<String>,
}

fn check(ctx: &Context) -> Result<Verdict> {
    // A session that only reads must still be known to the others.
    if ctx.session().peek::<Entry>().is_out_of_date(&ctx.dirs) {
        ctx.session().register();
    }
    let mut report = Report::default();
    let written = ctx.writes().into_iter().filter(|write| write.is_known());
    let folders: BTreeSet<_> =
        written.filter_map(|it| it.path.parent().map(PathBuf::from)).collect();
    let repos = folders.iter().filter_map(|folder| Repo::discover(folder));
    for repo in repos.map(|repo| (repo.root.clone(), repo)).collect::<BTreeMap<_, _>>().values() {
        edit(ctx, repo, &mut report)?;
    }
    for (_, git) in ctx.line().git_calls().filter(|(_, git)| git.subcommand == "push") {
        let Some(repo) = git.repo() else { continue };
        let Some(sent) = git.push(Some(&repo)).filter(|push| !push.is_dry_run) else { continue };
        let is_sent =
            |branch: &str| sent.sends_all || sent.refs.iter().any(|it| it.destination == branch);
        push(ctx, &repo, is_sent, &mut report)?;
    }

    let Report { places, collisions } = report;
    if collisions.is_empty() {
        return Ok(if places.is_empty() {
            Verdict::PASS
        } else {
            Verdict::note(places.join("\n"))
        });
    }
    let told = format!(
        "{} Leave that session's work alone, and ask the user if yours overlaps it.",
        [places, collisions.clone()].concat().join("\n")
    );
    let verdict = match ctx.settings::<Settings>().on_collision {
        OnCollision::Note => Verdict::note(told),
        OnCollision::Block => Verdict::block(format!("{told} The same call passes next time.")),
    };
    Ok(verdict.with_notice(collisions.join("\n")))
}

fn edit(ctx: &Context, repo: &Repo, report: &mut Report) -> Result<()> {
    let (peers, branch, now) = (peers(ctx, repo), repo.branch(), Timestamp::now());
    let is_news = update(ctx, repo, |known| {
        if known.edited.is_none_or(|then| now.duration_since(then).as_mins() != 0) {
            known.edited = Some(now);
        }
        let branch = branch.clone().unwrap_or_else(|| "HEAD".into());
        let mut is_news = known.branch.replace(branch.clone()) != Some(branch);
        for peer in peers.iter().filter(|peer| peer.checkout.root == repo.root) {
            is_news |= known.sharers.insert(peer.entry.id.clone());
            if peer.is_editing && known.editors.insert(peer.entry.id.clone()) {
                report.collisions.push(format!(
                    "Collision: session {} has also edited {} in the last 30 minutes.",
                    peer.name(ctx),
                    ctx.dirs.show(&repo.root)
                ));
            }
        }
        is_news
    })?;
    if is_news {
        report.places.push(describe(ctx, repo, &peers));
    }
    Ok(())
}

fn push(
    ctx: &Context,
    repo: &Repo,
    is_sent: impl Fn(&str) -> bool,
    report: &mut Report,
) -> Result<()> {
    for peer in peers(ctx, repo).iter().filter(|peer| peer.checkout.root != repo.root) {
        if let Some(branch) = peer.checkout.branch().filter(|branch| is_sent(branch))
            && update(ctx, repo, |known| known.pushed_past.insert(peer.entry.id.clone()))?
        {
            report.collisions.push(format!(
                "Collision: this pushes to {branch}, which session {} has checked out in {}.",
                peer.name(ctx),
                ctx.dirs.show(&peer.checkout.root)
            ));
        }
    }
    Ok(())
}

fn update(ctx: &Context, repo: &Repo, change: impl FnOnce(&mut Checkout) -> bool) -> Result<bool> {
    let key = repo.root.to_string_lossy().into();
    ctx.session().update(|all: &mut Checkouts| change(all.checkouts.entry(key).or_default()))
}

/// A session is where its directory is, and wherever it has edited of late.
fn peers(ctx: &Context, repo: &Repo) -> Vec<Peer> {
    let is_recent = |time: Timestamp| Timestamp::now().duration_since(time) <= RECENT;
    let mut peers = Vec::new();
    for entry in registry::others(&ctx.dirs, ctx.event.session_id()) {
        let Checkouts { checkouts } = entry.session(&ctx.dirs).peek();
        let edits = checkouts.iter().filter_map(|(root, it)| Some((Path::new(root), it.edited?)));
        let edits = edits.chain(entry.last_edit.iter().map(|(file, time)| (&**file, *time)));
        let places = edits.filter(|(_, time)| is_recent(*time)).map(|(path, _)| (path, true));
        let mut seen = BTreeSet::new();
        for (path, is_editing) in places.chain([(&*entry.dir, false)]) {
            let checkout = Repo::discover(path).filter(|it| it.common_dir == repo.common_dir);
            if let Some(checkout) = checkout.filter(|it| seen.insert(it.root.clone())) {
                peers.push(Peer { entry: entry.clone(), checkout, is_editing });
            }
        }
    }
    peers
}

fn describe(ctx: &Context, repo: &Repo, peers: &[Peer]) -> String {
    let kind = if repo.is_linked_worktree() { "a linked worktree" } else { "the main checkout" };
    let mut text =
        format!("This edit lands on {}, in {kind} at {}", head(repo), ctx.dirs.show(&repo.root));
    if let Ok(changes) = repo.status(Listing::UntrackedFiles) {
        text += &format!(", which has {}", text::count(changes.len(), "uncommitted file"));
    }
    let show = |peer: &Peer| {
        let Peer { checkout, .. } = peer;
        let place = if checkout.root == repo.root {
            "this checkout".into()
        } else {
            ctx.dirs.show(&checkout.root)
        };
        format!("{} on {} in {place}", peer.name(ctx), head(checkout))
    };
    if !peers.is_empty() {
        text += &format!(
            ". Other live sessions: {}",
            peers.iter().map(show).collect::<Vec<_>>().join("; ")
        );
    }
    text + "."
}

fn head(repo: &Repo) -> String {
    let detached = || format!("detached commit {:.7}", repo.commit("HEAD").unwrap_or_default());
    repo.branch().map_or_else(detached, |branch| format!("branch {branch}"))
}
