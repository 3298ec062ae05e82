//! The calls of git that change nothing.

use tenter::shell::{Call, Flags, GitCall, is_among};

const ALWAYS: &str = "status log show diff blame annotate grep shortlog whatchanged describe cherry range-diff help version \
    rev-parse rev-list name-rev merge-base ls-files ls-tree ls-remote cat-file show-ref show-branch for-each-ref \
    diff-tree diff-index diff-files check-ignore check-attr check-mailmap count-objects verify-commit verify-tag var";

/// Subcommands whose first operand decides. A `-` stands for none at all.
const BY_VERB: &[(&str, &str)] = &[
    ("stash", "list show"),
    ("remote", "- show get-url"),
    ("worktree", "list"),
    ("submodule", "- status summary"),
    ("notes", "- list show"),
    ("bisect", "log"),
    ("sparse-checkout", "list"),
    ("lfs", "ls-files status env"),
];

/// The settings that `-c` may give. Others can name a program to run.
const HARMLESS: &[&str] = &[
    "color.",
    "log.",
    "core.quotepath",
    "core.abbrev",
    "core.pager=cat",
    "safe.directory",
    "diff.renames",
];

const FILTERS: &str = "--contains --no-contains --merged --no-merged --points-at";

pub fn only_reads(call: &Call, git: &GitCall) -> bool {
    let flags = Flags::parse(git.args, "-S -G -e --sort --format --file --type --default");
    let is_harmless = |setting: &str| {
        setting == "core.pager=" || HARMLESS.iter().any(|it| setting.to_lowercase().starts_with(it))
    };
    if flags.has("--output") || !git.options.values("-c").all(|setting| is_harmless(setting)) {
        return false;
    }
    let verb = flags.operand(0).unwrap_or("-");
    let lists = |also| {
        flags.operands.is_empty() || flags.has("-l --list") || flags.has(FILTERS) || flags.has(also)
    };
    match git.subcommand {
        "grep" => !flags.has("-O --open[-files-in-pager]"),
        "branch" => {
            let changes = "-d -D -m -M -c -C -u -f --delete --move --copy --set-upstream-to --unset-upstream --edit-description";
            lists("") && !flags.has(changes)
        }
        "tag" => lists("-n -v --verify") && !flags.has("-d --delete"),
        "config" => {
            let changes = "-e --edit --add --unset --unset-all --replace-all --remove-section --rename-section";
            let gets = flags.has("-l --list --get --get-all --get-regexp --get-urlmatch")
                || is_among("get list", verb);
            (gets || flags.operands.len() == 1 && verb.contains('.')) && !flags.has(changes)
        }
        "reflog" => !is_among("expire delete drop write", verb),
        "symbolic-ref" => flags.operands.len() == 1 && !flags.has("-d --delete"),
        name => match BY_VERB.iter().find(|(it, _)| *it == name) {
            Some((_, verbs)) => is_among(verbs, verb),
            // An alias leads to a call of its own, which is judged in its place.
            None => is_among(ALWAYS, name) || call.delegates && name != "rebase",
        },
    }
}
