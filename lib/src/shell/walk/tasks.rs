//! Commands that a project or a user has given a name: package scripts, recipes and git aliases.

use super::{Status, Walker};
use crate::shell::indirect::recipes;
use crate::shell::{Arg, Call, Flags, GitCall, is_among, read_script};
use crate::text::quote;

/// An alias cannot hide these, so the usual call of git needs no look at its configuration.
const GIT_COMMANDS: &str = "add am apply archive bisect blame branch bundle cat-file check-ignore checkout cherry cherry-pick clean \
    clone commit config describe diff diff-tree fetch for-each-ref format-patch fsck gc grep help init log ls-files ls-remote ls-tree \
    merge merge-base mv notes pull push rebase reflog remote reset restore rev-list rev-parse revert rm shortlog show show-ref stash \
    status submodule switch symbolic-ref tag update-ref version worktree";

impl Walker<'_> {
    pub(super) fn task(&mut self, call: &Call) -> Option<Status> {
        self.subshell(|walker| {
            match call.program() {
                "git" => walker.git_alias(call),
                "make" | "gmake" => walker.make(call),
                "just" => walker.just(call),
                "run-s" | "run-p" | "npm-run-all" => walker.run_all(call),
                "turbo" => walker.turbo(call),
                "nx" => walker.nx(call),
                "lerna" => walker.lerna(call),
                _ => walker.package_script(call),
            };
            Status::Unknown
        });
        // The program does more than these, and prints what it likes.
        None
    }

    /// The first of the files that is in the current directory or, if it `climbs`, above it.
    /// That folder becomes the current one.
    pub(super) fn manifest(&mut self, names: &str, climbs: bool) -> Option<String> {
        let here = self.path(".");
        let dirs = here.ancestors().take(if climbs { usize::MAX } else { 1 });
        let mut paths = dirs.flat_map(|dir| names.split(' ').map(|name| dir.join(name)));
        let path = paths.find(|path| self.has_file(path))?;
        self.scope.set_dir(path.parent()?.to_string_lossy());
        Some(self.read_file(&path.to_string_lossy()))
    }

    pub(super) fn read_file(&mut self, path: &str) -> String {
        let held = self.contents(path);
        let text = self.line.text(&held);
        if self.spend(text.len() / 16) { text } else { String::new() }
    }

    /// Walks the command lines of one task, each in a shell of its own.
    pub(super) fn run_task(&mut self, call: &Call, texts: Vec<String>) -> Option<()> {
        self.once(format!("{} in {}", call.words(), self.scope.dir()), |walker| {
            walker.on_disk(|walker| {
                texts.iter().fold(Status::Unknown, |_, text| walker.shell(text, Vec::new()))
            })
        });
        Some(())
    }

    pub(super) fn move_to<'a>(&mut self, dirs: impl Iterator<Item = &'a Arg>) {
        dirs.for_each(|dir| self.scope.set_dir(self.path(dir).to_string_lossy()));
    }

    fn make(&mut self, call: &Call) -> Option<()> {
        let flags = Flags::parse(
            &call.args,
            "-C -E -f -I -o -W -j? -l? -O? --directory --eval --file --include-dir --makefile --old-file",
        );
        if flags.has(
            "-n -q -t -v -h --dry-run --just-print --recon --question --touch --version --help",
        ) {
            return None;
        }
        self.move_to(flags.values("-C --directory"));
        let makefile = match flags.value("-f --file --makefile") {
            Some(file) => self.read_file(file),
            None => self.manifest("GNUmakefile makefile Makefile", false)?,
        };
        let (mut goals, mut overrides) = (Vec::new(), Vec::new());
        for word in &flags.operands {
            match word.split_once('=') {
                Some((name, value)) => overrides.push((name.to_owned(), value.to_owned())),
                // The count after `-j`.
                None if word.parse::<u32>().is_ok()
                    || !crate::shell::is_known(word) && flags.has("-j") => {}
                None => goals.push(word.text.clone()),
            }
        }
        let include = |file: &str| {
            Some(self.path(file))
                .filter(|path| self.can_see(path))
                .and_then(|path| read_script(&path))
        };
        let texts = recipes::make(&makefile, &goals, &overrides, &include);
        self.run_task(call, texts)
    }

    fn just(&mut self, call: &Call) -> Option<()> {
        const VALUED: &str = "-d -E -f -s --color --dotenv-filename --dotenv-path --justfile --set --shell --shell-arg --show \
            --tempdir --working-directory";
        const RUNS_NOTHING: &str = "-e -h -l -n -s -V --changelog --completions --dry-run --dump --edit --evaluate --fmt --groups --help \
            --init --json --list --man --show --summary --usage --variables --version";
        let (mut flags, mut words) = Flags::leading(&call.args, VALUED);
        // `--set` takes two values, and means what `NAME=value` does.
        let mut settings = Vec::new();
        while let Some(name) = { flags.values("--set").nth(settings.len()).cloned() } {
            settings.push(format!("{}={}", name.text, words.first()?.text));
            words = flags.read_flags(&words[1..], VALUED);
        }
        if flags.has(RUNS_NOTHING) {
            return None;
        }
        let justfile = self.manifest(
            flags.value("-f --justfile").map_or("justfile Justfile .justfile", Arg::as_str),
            true,
        )?;
        self.move_to(flags.values("-d --working-directory"));
        let words: Vec<_> =
            settings.into_iter().chain(words.iter().map(|word| word.text.clone())).collect();
        self.run_task(call, recipes::just(&justfile, &words))
    }

    fn git_alias(&mut self, call: &Call) -> Option<()> {
        let git = GitCall::of(call).filter(|git| !is_among(GIT_COMMANDS, git.subcommand))?;
        let key = format!("alias.{}", git.subcommand);
        let repo = self.can_see(&git.dir).then(|| git.repo()).flatten();
        let configured = || match &repo {
            Some(repo) => repo.config(&key),
            None => call.is_local().then(|| crate::git::user_config(&key))?,
        };
        let defined_on_line = || {
            let mut earlier = self.line.calls.iter().rev().take(64).filter_map(GitCall::of);
            earlier.find_map(|git| {
                Some(git.args.windows(2).find(|pair| pair[0].text == key)?[1].text.clone())
            })
        };
        let alias =
            git.config(&key).map(String::from).or_else(defined_on_line).or_else(configured)?;
        let text = match alias.strip_prefix('!') {
            // Git runs a shell alias from the top of the work tree.
            Some(text) => {
                let top = repo.as_ref().map_or(&git.dir, |repo| &repo.root);
                self.scope.set_dir(crate::dirs::normalize(top).to_string_lossy());
                format!("{text} \"$@\"")
            }
            None => format!("git{} {alias} \"$@\"", quoted(&call.args[..GitCall::own_words(call)])),
        };
        let text = if git.args.is_empty() { text.trim_end_matches("\"$@\"") } else { &text };
        self.once(key, |walker| walker.shell(text, [&["git".into()], git.args].concat()));
        Some(())
    }
}

pub fn quoted(words: &[Arg]) -> String {
    words.iter().map(|word| format!(" {}", quote(word))).collect()
}
