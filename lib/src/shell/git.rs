//! A call of git, taken apart at its subcommand.

use std::path::PathBuf;

use super::call::join;
use super::{Arg, Call, Flags, is_among};

const VALUED: &str = "-C -c --git-dir --work-tree --namespace --config-env --attr-source";

/// The flags of each subcommand that take a value, as `git SUBCOMMAND -h` lists them.
#[rustfmt::skip]
const VALUED_BY_SUBCOMMAND: &[(&str, &str)] = &[
    ("add stage rm reset", "--chmod --pathspec-fr[om-file]"),
    ("apply", "-C -p --directory --exclude --include --whitespace"),
    ("archive", "-o --add-file --add-virtual-file --exec --format --mtime --output --prefix --remote"),
    ("branch", "-u --format --points-at --set-upstream-to --sort"),
    ("checkout", "-b -B --conflict --orphan --pathspec-fr[om-file]"),
    ("checkout-index read-tree", "--index-output --prefix --stage"),
    ("clean", "-e --e[xclude]"),
    ("clone", "-b -c -j -o -u --branch --config --depth --filter --jobs --origin --ref-format --reference \
        --separate-git-dir --shallow-exclude --shallow-since --template --upload-pack"),
    ("commit", "-m -F -C -c -t -u? -S? --mes[sage] --fil[e] --reu[se-message] --ree[dit-message] --fix[up] \
        --sq[uash] --au[thor] --da[te] --cl[eanup] --te[mplate] --tr[ailer] --pathspec-fr[om-file]"),
    ("init", "-b --initial-branch --object-format --ref-format --separate-git-dir --template"),
    ("merge", "-F -m -s -S? -X --cleanup --file --into-name --message --strategy --strategy-option"),
    ("prune reflog", "--expire --expire-unreachable"),
    ("push", "-o --exec --push-o[ption] --receive-pack --recurse-submodules --repo"),
    ("restore", "-s --conflict --pathspec-fr[om-file] --so[urce]"),
    ("stash update-ref", "-m --message --pathspec-fr[om-file]"),
    ("switch", "-c -C --conflict --create --force-create --orphan"),
    ("tag", "-F -m -n? -u --cleanup --file --format --local-user --message --points-at --sort --trailer"),
];

#[derive(Debug)]
pub struct GitCall<'a> {
    /// Where git works, after `-C`, `--work-tree` and `--git-dir`. It may hold unknown text.
    pub dir: PathBuf,
    pub subcommand: &'a str,
    /// The words after the subcommand.
    pub args: &'a [Arg],
    /// Git's own options.
    pub options: Flags<'a>,
    /// The repository is not the one that `dir` is in, so its state cannot be looked up from there.
    pub is_detached_from_dir: bool,
}

impl<'a> GitCall<'a> {
    pub fn of(call: &'a Call) -> Option<Self> {
        let (options, rest) =
            Flags::leading((call.program() == "git").then_some(&call.args)?, VALUED);
        let (subcommand, args) = rest.split_first()?;
        let mut dir = options.values("-C").fold(call.dir.clone(), |dir, next| join(&dir, next));
        let place = |flag, name| {
            let value = options.value(flag).map(Arg::as_str).or(call.variable(name))?;
            Some(crate::dirs::normalize(&join(&dir, value)))
        };
        let (git_dir, work_tree) =
            (place("--git-dir", "GIT_DIR"), place("--work-tree", "GIT_WORK_TREE"));
        let is_detached_from_dir = match (git_dir, work_tree) {
            (None, None) => false,
            (git_dir, work_tree) => {
                let git_dir = git_dir.unwrap_or_else(|| dir.join(".git"));
                dir = work_tree.unwrap_or(dir);
                git_dir != dir.join(".git")
            }
        };
        Some(Self { dir, subcommand, args, options, is_detached_from_dir })
    }

    /// The subcommand's flags that take a value.
    pub fn valued(&self) -> &'static str {
        let row = VALUED_BY_SUBCOMMAND.iter().find(|(names, _)| is_among(names, self.subcommand));
        row.map_or("", |(_, valued)| valued)
    }

    /// The subcommand's flags and operands.
    pub fn flags(&self) -> Flags<'a> {
        Flags::parse(self.args, self.valued())
    }

    /// How many of a call's arguments are git's own options. For any other program, none.
    pub fn own_words(call: &Call) -> usize {
        GitCall::of(call).map_or(0, |git| call.args.len() - git.args.len() - 1)
    }

    /// A value given with `-c`.
    pub fn config(&self, key: &str) -> Option<&str> {
        let settings = self.options.values("-c").filter_map(|setting| setting.split_once('='));
        settings.filter(|(name, _)| name.eq_ignore_ascii_case(key)).last().map(|(_, value)| value)
    }
}
