use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use anyhow::ensure;
use ec4rs::property::EndOfLine;
use tenter::commit::Prediction;
use tenter::git::{Listing, Repo};
use tenter::prelude::*;
use tenter::shell::is_among;
use tenter::{dirs, files, process};

use super::checks::{self, Formatter, Language, Project, check_settings};

hook! {
    /// Tidies the files of a commit just before it is made.
    ///
    /// Turns CRLF into LF, unless `.editorconfig` or git's settings ask for CRLF, and applies the
    /// project's formatter. A file that was staged is staged again; one that the same line goes on
    /// to add is changed on disk only. It leaves alone partly staged files, binaries, links, batch
    /// files, patches, files that `.gitattributes` marks `eol=crlf` or `-text` or gives a filter,
    /// and everything during a merge. It never blocks.
    name: "precommit-format",
    on: &[PreToolUse.of(Tools::SHELL)],
    settings: &[Settings::TABLE, checks::CHECKS],
    example: r#"{"tool_input":{"command":"git commit --dry-run"}}"#,
    self_check: checks::self_check,
    timeout: checks::HOOK_TIMEOUT,
    run: check,
}

check_settings! {
    pub struct Settings in "precommit-format", timeout = 60 {
        /// Whether CRLF becomes LF.
        #[project(Sets)]
        line_endings: bool = true,
        /// Whether the formatter is applied.
        #[project(Sets)]
        format: bool = true,
        /// Globs of files to leave alone.
        #[project(Adds)]
        exclude: Vec<String> = Vec::new(),
        /// Text, such as "[wip]", that turns it off for a commit whose message holds it.
        #[project(Sets)]
        skip_markers: Vec<String> = Vec::new(),
    }
}

/// Their line endings are part of their meaning.
const VERBATIM: &str = "bat cmd patch diff";
const LARGEST_FILE: u64 = 8 << 20;
const MOST_NAMES: usize = 20;

/// A file of the commit that may be rewritten.
struct Candidate {
    /// From the top of the work tree.
    path: PathBuf,
    file: PathBuf,
    original: Vec<u8>,
    is_staged: bool,
    /// Nobody else had changed it when its turn came.
    is_ours: AtomicBool,
    formatter: Option<Formatter>,
}

impl Candidate {
    fn is_rewritten(&self) -> bool {
        self.is_ours.load(Ordering::Relaxed)
            && fs::read(&self.file).is_ok_and(|now| now != self.original)
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    tidy(ctx, &ctx.commits()?)
}

/// The hook's whole work, for one that must see the tidied files to call first. Doing it twice is harmless.
pub fn tidy(ctx: &Context, commits: &[Prediction]) -> Result<Verdict> {
    if commits.is_empty() {
        return Ok(Verdict::PASS);
    }
    let settings: Settings = ctx.settings();
    let deadline = checks::deadline(settings.timeout);
    let (mut changed, mut faults) = (Vec::new(), Vec::new());
    for commit in commits {
        let is_skipped = has_marker(ctx, commit, &settings.skip_markers);
        if is_skipped || commit.is_merge || commit.repo().is_mid_operation() {
            continue;
        }
        let _lock = commit.lock_to_write(ctx);
        let candidates = candidates(ctx, commit, &settings, &mut faults)?;
        let converts = settings.line_endings && !checks_out_crlf(commit.repo());
        faults.extend(rewrite_all(&candidates, converts, deadline));
        let rewritten = || candidates.iter().filter(|it| it.is_rewritten());
        let staged: Vec<_> = rewritten().filter(|it| it.is_staged).collect();
        if let Err(error) = with_paths(
            commit.repo(),
            &["update-index", "-z", "--stdin"],
            staged.iter().map(|it| &*it.path),
        ) {
            staged.iter().try_for_each(|it| checks::replace(&it.file, &it.original))?;
            faults.push(error.context("the tidied files could not be staged again"));
        }
        changed.extend(rewritten().map(|it| files::one_line(&ctx.dirs.show(&it.file))));
    }

    let mut verdict = Verdict::PASS;
    if !changed.is_empty() {
        changed.sort();
        let rest = changed.len().saturating_sub(MOST_NAMES);
        changed.splice(changed.len() - rest.., (rest > 0).then(|| format!("and {rest} more")));
        verdict = Verdict::note(format!(
            "Tidied for this commit, so read them again before you edit them: {}.",
            changed.join(", ")
        ));
    }
    verdict.notice =
        faults.first().and_then(|cause| ctx.could_not_run("The formatter", cause).notice);
    Ok(verdict)
}

/// Whether a commit's message holds one of a hook's `skip_markers`.
pub fn has_marker(ctx: &Context, commit: &Prediction, markers: &[String]) -> bool {
    let message = commit.commit.as_ref().and_then(|it| it.message(ctx)).unwrap_or_default();
    markers.iter().any(|it| !it.is_empty() && message.contains(it))
}

fn candidates(
    ctx: &Context,
    commit: &Prediction,
    settings: &Settings,
    faults: &mut Vec<anyhow::Error>,
) -> Result<Vec<Candidate>> {
    let repo = commit.repo();
    // What the line itself writes is not on disk yet.
    let pending: HashSet<_> = ctx.writes().iter().map(|it| dirs::resolve(&it.path)).collect();
    let mut changes: Vec<_> =
        commit.changes.iter().filter(|it| !it.is_deleted() && it.is_certain()).collect();
    changes.retain(|change| {
        let file = repo.root.join(&change.path);
        file.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE)
            && !is_among(VERBATIM, &files::extension(&file))
            && !pending.contains(&file)
            && !files::matches(&settings.exclude, &change.path)
    });
    // After a `git init` on the line there is no repository to ask yet.
    if changes.is_empty() || Repo::at(&repo.root).is_none() {
        return Ok(Vec::new());
    }
    let marked = marked(repo, changes.iter().map(|it| &*it.path))?;
    let status = repo.status(Listing::Tracked)?;
    let status: HashMap<_, _> = status.iter().map(|it| (&it.path, it)).collect();

    let mut candidates = Vec::new();
    for change in changes.into_iter().filter(|it| !marked.contains(&it.path)) {
        let file = repo.root.join(&change.path);
        let Some(original) = fs::read(&file).ok().filter(|bytes| is_text(bytes)) else { continue };
        let is_staged = status.get(&change.path).is_some_and(|it| it.has_staged_text());
        // Git's status overlooks the edits to a file that it was told to assume unchanged.
        let is_same = || change.bytes().is_some_and(|it| to_lf(&it) == to_lf(&original));
        let is_whole = || status[&change.path].tree == ' ' && is_same();
        if is_staged && !is_whole() || !is_staged && change.is_staged() {
            continue;
        }
        let language = Language::formatting(ctx, &file)
            .filter(|it| settings.format && it.is_among(&settings.languages));
        let project = language.and_then(|it| Project::find(ctx, it, &file, false));
        let formatter =
            project.and_then(|it| it.formatter().map_err(|cause| faults.push(cause)).ok()?);
        candidates.push(Candidate {
            path: change.path.clone(),
            file,
            original,
            is_staged,
            is_ours: false.into(),
            formatter,
        });
    }
    Ok(candidates)
}

/// If so, CRLF on disk is git's own doing and never reaches a commit.
fn checks_out_crlf(repo: &Repo) -> bool {
    let is = |key, values| repo.config(key).is_some_and(|it| is_among(values, &it.to_lowercase()));
    is("core.autocrlf", "true yes on 1") || is("core.eol", "crlf") && !is("core.autocrlf", "input")
}

/// Whether an `.editorconfig` asks for CRLF in this file.
fn wants_crlf(file: &Path) -> Result<bool> {
    let properties = ec4rs::properties_of(file).context("an .editorconfig cannot be read")?;
    Ok(properties.get() == Ok(EndOfLine::CrLf))
}

/// The paths whose attributes say that git, or a filter, owns their bytes.
fn marked<'a>(repo: &Repo, paths: impl Iterator<Item = &'a Path>) -> Result<HashSet<PathBuf>> {
    let answer = with_paths(
        repo,
        &["check-attr", "-z", "--stdin", "text", "crlf", "eol", "filter", "working-tree-encoding"],
        paths,
    )?;
    let fields: Vec<_> = answer.split('\0').collect();
    let is_marked = |[_, name, value]: &&[&str; 3]| match *name {
        "text" | "crlf" => *value == "unset",
        "eol" => *value == "crlf",
        _ => !matches!(*value, "unspecified" | "unset"),
    };
    Ok(fields.as_chunks().0.iter().filter(is_marked).map(|[path, ..]| path.into()).collect())
}

/// What git answers when it is given these paths on its standard input.
fn with_paths<'a>(
    repo: &Repo,
    args: &[&str],
    paths: impl Iterator<Item = &'a Path>,
) -> Result<String> {
    let input: Vec<u8> =
        paths.flat_map(|it| [it.as_os_str().as_encoded_bytes(), b"\0"].concat()).collect();
    if input.is_empty() {
        return Ok(String::new());
    }
    let mut git = repo.command();
    git.args(args);
    let finished = process::run_apart_by(checks::deadline(20), git, &input)?;
    ensure!(
        finished.status.success() && !finished.output.contains(process::CUT),
        "git failed: {}",
        finished.errors.lines().next().unwrap_or_default()
    );
    Ok(finished.output)
}

/// Returns what went wrong. A formatter takes long to start, so there is one for each core.
fn rewrite_all(candidates: &[Candidate], converts: bool, deadline: Instant) -> Vec<anyhow::Error> {
    let next = AtomicUsize::new(0);
    let work = || {
        let queue = std::iter::from_fn(|| candidates.get(next.fetch_add(1, Ordering::Relaxed)));
        queue.filter_map(|it| rewrite(it, converts, deadline).err()).collect::<Vec<_>>()
    };
    let cores = thread::available_parallelism().map_or(1, usize::from).min(candidates.len());
    thread::scope(|scope| {
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|it| it.join().unwrap_or_default()).collect()
    })
}

fn rewrite(candidate: &Candidate, converts: bool, deadline: Instant) -> Result<()> {
    let Candidate { file, original, formatter, .. } = candidate;
    let unix = to_lf(original);
    // Somebody may have saved the file while the earlier ones were being formatted.
    if fs::read(file)? != *original {
        return Ok(());
    }
    candidate.is_ours.store(true, Ordering::Relaxed);
    if converts && unix != *original && !wants_crlf(file)? {
        checks::replace(file, &unix)?;
    }
    formatter.iter().try_for_each(|it| it.run(true, deadline).map(drop))
}

/// Stricter than git, which takes many a PDF for text.
fn is_text(bytes: &[u8]) -> bool {
    let is_odd = |byte: &u8| *byte < b' ' && !matches!(byte, b'\n' | b'\t' | 0x0c | 0x1b);
    !bytes.starts_with(b"%PDF") && !to_lf(bytes).iter().any(is_odd)
}

fn to_lf(bytes: &[u8]) -> Vec<u8> {
    let lines = bytes.split_inclusive(|byte| *byte == b'\n');
    lines
        .flat_map(|line| line.strip_suffix(b"\r\n").map_or([line, b""], |text| [text, b"\n"]))
        .collect::<Vec<_>>()
        .concat()
}
