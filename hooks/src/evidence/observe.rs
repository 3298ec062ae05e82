//! From a command line and what it returned to the ledger's records.

use tenter::files;
use tenter::git::Repo;
use tenter::ledger::{Outcome, Record};
use tenter::prelude::*;
use tenter::protocol::{Ending, Returned};
use tenter::runs::{self, Run};
use tenter::shell::{Call, Flags, GitCall, Line, is_among, is_known};
use tenter::text;

/// Wrappers that end without waiting for their command, or with a status of their own.
const DETACHERS: &str = "tmux at batch watch watchexec entr nodemon setsid systemd-run find";
/// These are not why a line fails, or not once a later call has printed anything.
const BYSTANDERS: &str =
    "cd pushd popd export unset set source . echo printf true mkdir tee cat tail head";
const TREE_CHANGERS: &str =
    "checkout switch restore stash reset merge rebase pull apply am revert cherry-pick";

pub struct Observed {
    pub repo: Repo,
    pub record: Record,
    /// The work tree still holds what was checked.
    pub is_tree_as_checked: bool,
}

/// One record for each check on the line. `ctx` is that of the call, and `own` that of the hook.
pub fn observe(own: &Context, ctx: &Context, returned: &Returned) -> Vec<Observed> {
    let line = ctx.line();
    let mut checks = runs::of(line, &own.settings::<runs::Settings>().extra);
    // The manager's commands make their own records.
    checks.retain(|run| {
        run.kind.is_check() && line.parents(run.call).all(|it| it.program() != "tenter")
    });
    // A line that may fail to change folder has each call once for every folder.
    checks.retain(|run| !run.call.is_local() || run.call.dir.is_dir());
    let observe = |run: &Run| {
        let place =
            [run.call].into_iter().chain(line.parents(run.call)).find(|it| it.is_local())?;
        let repo = Repo::discover(&place.dir)?;
        let dir = files::relative(&place.dir, &repo.root)?;
        let output = without_echoes(line, &returned.text);
        let mut record = Record::new(own, run.kind, &command(line, run.call), &dir, &output);
        let is_shared = checks.iter().filter(|other| other.kind == run.kind).count() > 1;
        record.outcome = outcome(line, run, returned, record.outcome, is_shared);
        record.millis = returned.millis;
        let is_elsewhere =
            line.parents(run.call).any(|it| is_among("ssh mosh kubectl", it.program()));
        let is_tree_as_checked = !is_elsewhere && !changes_tree(ctx, &repo, run.index);
        Some(Observed { repo, record, is_tree_as_checked })
    };
    checks.iter().take(20).filter_map(observe).collect()
}

/// `said` is the outcome by the output, which all the line's runs of one kind share.
fn outcome(line: &Line, run: &Run, returned: &Returned, said: Outcome, is_shared: bool) -> Outcome {
    let is_detached = line.parents(run.call).any(|it| is_among(DETACHERS, it.program()));
    let has_status = !run.call.is_status_lost && !is_detached;
    match (returned.ending, said) {
        (Ending::Unfinished, _) => Outcome::Unknown,
        _ if run.call.in_background => Outcome::Unknown,
        (Ending::Succeeded, _) if has_status => Outcome::Passed,
        (Ending::Failed, _) if has_status && is_only_suspect(line, run.call) => Outcome::Failed,
        (_, Outcome::Passed) if returned.is_cut() || is_beheaded(line, returned) => {
            Outcome::Unknown
        }
        // One run's summary does not speak for another that failed without printing any.
        (Ending::Failed, _) | (_, Outcome::Failed) if is_shared => Outcome::Unknown,
        _ => said,
    }
}

fn is_only_suspect(line: &Line, run: &Call) -> bool {
    let is_under = |call, above: &Call| line.parents(call).any(|it| std::ptr::eq(it, above));
    line.calls.iter().all(|call| {
        std::ptr::eq(call, run)
            || call.command.is_empty()
            || call.is_status_lost
            || is_among(BYSTANDERS, call.program())
            || is_under(run, call)
            || is_under(call, run)
            || line.parents(call).any(|it| is_among("source .", it.program()))
    })
}

/// Whether `head` has cut off output, and with it perhaps the summary of a suite that failed.
fn is_beheaded(line: &Line, returned: &Returned) -> bool {
    line.calls.iter().filter(|call| call.program() == "head").any(|head| {
        let flags = Flags::parse(&head.args, "-n --lines");
        let short = || head.args.iter().find_map(|arg| arg.strip_prefix('-')?.parse().ok());
        let kept = flags.value("-n --lines").and_then(|it| it.parse().ok()).or_else(short);
        // The client drops the blank lines at both ends.
        returned.text.lines().count() + 2 >= kept.unwrap_or(10)
    })
}

/// What the line itself prints is not a runner's word.
fn without_echoes(line: &Line, output: &str) -> String {
    let echoes: Vec<_> = line.calls.iter().take(200).filter_map(Call::echoed).collect();
    let is_echo = |printed: &&str| {
        !printed.is_empty() && echoes.iter().flat_map(|it| it.lines()).any(|it| it == *printed)
    };
    output.lines().filter(|printed| !is_echo(printed)).flat_map(|line| [line, "\n"]).collect()
}

fn command(line: &Line, call: &Call) -> String {
    let words = [call.command.as_str()].into_iter().chain(call.args.iter().map(|it| it.as_str()));
    let show = |word| if is_known(word) { text::quote(word).into() } else { line.show(word) };
    words.map(show).collect::<Vec<_>>().join(" ")
}

/// Whether a call after the one at `index` changes the repository's code.
fn changes_tree(ctx: &Context, repo: &Repo, index: usize) -> bool {
    let later = ctx.line().calls.get(index + 1..).unwrap_or_default();
    let is_later = |call: &Call| ctx.line().index_of(call) > index;
    let is_code = |path: &std::path::Path| files::is_source(path) || repo.is_in_head(path);
    later.iter().any(rewrites_tree)
        || ctx.writes().iter().filter(|write| write.call.is_some_and(is_later)).any(|write| {
            repo.relative(&write.path).is_some_and(|it| !files::is_prose(&it) && is_code(&it))
        })
}

pub fn rewrites_tree(call: &Call) -> bool {
    GitCall::of(call).is_some_and(|git| {
        let flags = Flags::parse(git.args, "");
        let is_new_branch = flags.has("-b -c") && flags.operands.len() == 1;
        is_among(TREE_CHANGERS, git.subcommand) && !is_new_branch
    })
}
