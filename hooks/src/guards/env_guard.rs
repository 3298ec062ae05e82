use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use tenter::commit::{Change, Doubt, Prediction};
use tenter::prelude::*;
use tenter::secrets::{Leak, Scanner};
use tenter::verdict::Level;
use tenter::{files, text};

hook! {
    /// Keeps env files and secrets out of history.
    ///
    /// It blocks a `git add` or `git commit` that would take in an env file (`.env`, `.env.*`,
    /// `*.env`), and a commit whose added lines hold a secret. It judges what the commit will
    /// contain: the index, plus what the same line writes, ignores and stages first. Where only
    /// running the line would tell, as for `git add $FILES`, `sed -i` or a patch in a heredoc, it looks
    /// at all that could be taken in and at the text that the line brings, and asks if it finds
    /// something.
    ///
    /// Templates such as `.env.example`, and env files that the last commit already has, are only
    /// scanned for secrets. The rules and exceptions of `secret-scanner` apply, and a line that is
    /// marked `tenter:allow` passes.
    name: "env-guard",
    on: &[PreToolUse.of(Tools::SHELL), PreSkillShellCommand.of("Bash")],
    role: Role::SafetyGuard,
    settings: &[Settings::TABLE],
    tools: &["git"],
    example: r#"{"tool_input":{"command":"git add . && git commit -m 'Add the app'"}}"#,
    drill: Some(drill),
    timeout: 120,
    run: check,
}

settings! {
    pub struct Settings in "env-guard" {
        /// Globs of files that may be committed whatever they hold, from the repository's root.
        #[project(IfTrusted)]
        allow: Vec<String> = Vec::new(),
    }
}

const MAX_LISTED: usize = 20;

fn drill(folder: &Path) -> Result<String> {
    fs::write(folder.join(".env"), "PORT=1\n")?;
    Ok(r#"{"tool_input":{"command":"git init && git add --force .env"}}"#.into())
}

fn check(ctx: &Context) -> Result<Verdict> {
    if ctx.event.command().is_some_and(|command| command.contains("git")) {
        ctx.line().ensure_within_limits()?;
    }
    if ctx.is_replay {
        return Ok(judge_by_name(ctx));
    }
    let mut verdicts = Vec::new();
    for prediction in ctx.adds_and_commits()? {
        let _lock = prediction.commit.as_ref().and_then(|_| prediction.lock_to_read(ctx));
        verdicts.extend(judge(ctx, &prediction));
    }
    // Of equals the last is taken, and a commit has more to say than the add before it.
    Ok(verdicts
        .into_iter()
        .max_by_key(|it| it.stop.as_ref().map(|it| it.level))
        .unwrap_or_default())
}

/// What a past call took in is no longer known, but for the files that it names.
fn judge_by_name(ctx: &Context) -> Verdict {
    let adds = ctx.line().git_calls().filter(|(_, git)| matches!(git.subcommand, "add" | "stage"));
    let is_env = |path: &Path| {
        files::is_env(path) && !files::matches(&ctx.settings::<Settings>().allow, path)
    };
    match adds.flat_map(|(_, git)| git.args).find(|word| is_env(word.as_str().as_ref())) {
        Some(file) => {
            let reason = format!("This `git add` names an env file: {}", ctx.line().show(file));
            Verdict::block(reason).by_rule("env-file").unsure()
        }
        None => Verdict::PASS,
    }
}

fn judge(ctx: &Context, prediction: &Prediction) -> Option<Verdict> {
    let (settings, scanner): (Settings, _) = (ctx.settings(), Scanner::new(ctx.config()));
    let (mut env_files, mut leaks) = (Vec::new(), Vec::new());
    for change in &prediction.changes {
        if change.is_deleted() || files::matches(&settings.allow, &change.path) {
            continue;
        }
        let is_env =
            files::is_env(&change.path) && change.is_new() && !is_moved(prediction, change);
        let is_scanned = !is_env && prediction.commit.is_some() && !scanner.excludes(&change.path);
        let found = if is_scanned { new_leaks(&scanner, change) } else { Vec::new() };
        if (is_env || !found.is_empty()) && !is_encrypted(prediction, change) {
            env_files.extend(is_env.then_some(change));
            leaks.extend(found.into_iter().map(|leak| (change, leak)));
        }
    }

    let brought = brought_in(ctx, prediction, &scanner, &settings);

    // An env file is one by its name, whatever it will turn out to hold.
    let by_name = env_files.iter().map(|change| change.doubt() < Doubt::Presence);
    let by_content = leaks.iter().map(|(change, _)| change.is_certain());
    let is_certain = by_name.chain(by_content).chain(brought.iter().map(|_| false)).max()?;
    let (level, mood) = if is_certain { (Level::Block, "would") } else { (Level::Ask, "may") };
    let named = env_files.iter().map(|change| format!("{}: an env file", change.show()));
    let held = leaks
        .iter()
        .map(|(change, leak)| format!("{}:{}: {}", change.show(), leak.line, leak.finding.kind));
    let has_leaks = !leaks.is_empty() || !brought.is_empty();
    let list = text::listing(named.chain(held).chain(brought), MAX_LISTED);
    let action = if prediction.commit.is_some() { "commit" } else { "`git add`" };
    let verdict = Verdict::stop(level, format!("This {action} {mood} take in:{list}"));
    let rule = if env_files.is_empty() { "secret" } else { "env-file" };
    Some(verdict.instead(advice(&env_files, has_leaks)).by_rule(rule))
}

/// Whether it is an env file of the last commit, unchanged under a new name.
fn is_moved(prediction: &Prediction, change: &Change) -> bool {
    let mut gone =
        prediction.changes.iter().filter(|it| it.is_deleted() && files::is_env(&it.path));
    change.is_certain()
        && gone.any(|old| old.old_text().is_some_and(|it| Some(&*it) == change.text()))
}

/// The whole text is scanned, because a key spans lines and a value's name may stand on an old one.
fn new_leaks(scanner: &Scanner, change: &Change) -> Vec<Leak> {
    let Some(text) = change.text() else { return Vec::new() };
    let mut leaks = scanner.scan(text);
    leaks.retain(|leak| !leak.is_marked);
    if !leaks.is_empty() {
        let (added, old) = (change.added(), scanner.scan(change.old_text().unwrap_or_default()));
        let old: HashSet<_> = old.iter().map(|it| &it.fingerprint).collect();
        leaks.retain(|Leak { finding, fingerprint, .. }| {
            let next =
                added.partition_point(|line| line.offset + line.text.len() <= finding.span.start);
            added.get(next).is_some_and(|line| line.offset < finding.span.end)
                && !old.contains(fingerprint)
        });
    }
    leaks
}

/// The secrets in the scripts of edits in place, such as `sed -i`, to the files of a commit. One
/// that the file has already is what the script looks for.
fn brought_in(
    ctx: &Context,
    prediction: &Prediction,
    scanner: &Scanner,
    settings: &Settings,
) -> Vec<String> {
    let is_open = |change: &&Change| {
        prediction.commit.is_some()
            && !change.is_certain()
            && !files::matches(&settings.allow, &change.path)
            && !scanner.excludes(&change.path)
    };
    let open: HashMap<_, _> =
        prediction.changes.iter().filter(is_open).map(|it| (&*it.path, it)).collect();
    let writes = if open.is_empty() { Vec::new() } else { ctx.writes() };
    let mut found = Vec::new();
    for write in writes.iter().filter(|it| it.after().is_none()) {
        let path = files::relative(&write.path, &prediction.repo().root);
        let Some(change) = path.and_then(|path| open.get(&*path).copied()) else { continue };
        let mut leaks = scanner.scan(write.change().1);
        if !leaks.is_empty() && !is_encrypted(prediction, change) {
            let held = scanner.scan(change.text().unwrap_or_default());
            leaks.retain(|it| {
                !it.is_marked && held.iter().all(|old| old.fingerprint != it.fingerprint)
            });
            found.extend(leaks.iter().map(|it| format!("{}: {}", change.show(), it.finding.kind)));
        }
    }
    found
}

/// git-crypt and transcrypt commit ciphertext in place of what is on disk.
fn is_encrypted(prediction: &Prediction, change: &Change) -> bool {
    // Asked first, because a file's attributes cost a reading of the whole index.
    if !prediction.repo().filters().iter().any(|name| name.contains("crypt")) {
        return false;
    }
    let Ok(objects) = prediction.repo().objects() else { return false };
    let filter = objects.get_attr(&change.path, "filter", Default::default()).ok().flatten();
    filter
        .filter(|name| name.contains("crypt"))
        .is_some_and(|name| prediction.repo().config(&format!("filter.{name}.clean")).is_some())
}

fn advice(env_files: &[&Change], has_leaks: bool) -> String {
    let staged = env_files.iter().filter(|change| change.is_staged()).take(MAX_LISTED);
    let staged: Vec<_> = staged.map(|change| text::quote(&change.show()).into_owned()).collect();
    let unstage =
        format!("Unstage with `git rm --cached -- {}` at the repository's root.", staged.join(" "));
    let sentences = [
        (!staged.is_empty(), unstage.as_str()),
        (
            !env_files.is_empty(),
            "List env files in .gitignore, and commit a `.env.example` without values.",
        ),
        (
            has_leaks,
            "Read each secret from the environment and stage the file again, or unstage it with `git reset -- FILE` and list it in .gitignore.",
        ),
    ];
    let due: Vec<_> =
        sentences.iter().filter(|(is_due, _)| *is_due).map(|(_, text)| *text).collect();
    due.join(" ")
}
