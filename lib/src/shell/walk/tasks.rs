//! Commands that a project or a user has given a name: package scripts, recipes and git aliases.

use std::path::PathBuf;

use serde_json::Value;

use super::{Status, Walker};
use crate::shell::indirect::recipes;
use crate::shell::{Arg, Call, Flags, GitCall, glob, is_among, read_script};
use crate::text::quote;

/// A package manager, whose scripts are in a JSON manifest.
struct Manager {
    names: &'static str,
    manifest: &'static str,
    table: &'static str,
    /// Subcommands that are followed by a script's name.
    runs: &'static str,
    /// Subcommands of its own, where any other word is a script. `None` if no other word is.
    builtins: Option<&'static [&'static str]>,
}

const NODE_BUILTINS: &str = "add audit bin cache ci config create dedupe deploy dlx exec i import info init install link list ls \
    outdated pack patch pm prune publish rebuild remove rm store uninstall unlink unpublish up update upgrade version why workspaces";

#[rustfmt::skip]
const MANAGERS: &[Manager] = &[
    Manager { names: "npm", manifest: "package.json", table: "scripts", runs: "run run-script", builtins: None },
    Manager { names: "pnpm yarn", manifest: "package.json", table: "scripts", runs: "run run-script", builtins: Some(&[NODE_BUILTINS]) },
    Manager { names: "bun", manifest: "package.json", table: "scripts", runs: "run run-script", builtins: Some(&[NODE_BUILTINS, "build test"]) },
    Manager { names: "composer", manifest: "composer.json", table: "scripts", runs: "run run-script", builtins: Some(&["install update require remove"]) },
    Manager { names: "deno", manifest: "deno.json", table: "tasks", runs: "task", builtins: None },
];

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
                name => MANAGERS
                    .iter()
                    .find(|it| is_among(it.names, name))
                    .and_then(|it| walker.package_script(it, call)),
            };
            Status::Unknown
        });
        // The program does more than these, and prints what it likes.
        None
    }

    /// The first of the files that is in the current directory or, if it `climbs`, above it.
    /// That folder becomes the current one.
    fn manifest(&mut self, names: &str, climbs: bool) -> Option<String> {
        let here = self.path(".");
        let dirs = here.ancestors().take(if climbs { usize::MAX } else { 1 });
        let mut paths = dirs.flat_map(|dir| names.split(' ').map(|name| dir.join(name)));
        let path = paths
            .find(|path| self.files.contains_key(path) || self.can_see(path) && path.is_file())?;
        self.scope.set_dir(path.parent()?.to_string_lossy());
        Some(self.read_file(&path.to_string_lossy()))
    }

    fn read_file(&mut self, path: &str) -> String {
        let held = self.contents(path);
        let text = self.line.text(&held);
        if self.spend(text.len() / 16) { text } else { String::new() }
    }

    /// Walks the command lines of one task, each in a shell of its own.
    fn run_task(&mut self, call: &Call, texts: Vec<String>) -> Option<()> {
        self.once(format!("{} in {}", call.words(), self.scope.dir()), |walker| {
            walker.on_disk(|walker| {
                texts.iter().fold(Status::Unknown, |_, text| walker.shell(text, Vec::new()))
            })
        });
        Some(())
    }

    fn move_to<'a>(&mut self, dirs: impl Iterator<Item = &'a Arg>) {
        dirs.for_each(|dir| self.scope.set_dir(self.path(dir).to_string_lossy()));
    }

    fn package_script(&mut self, manager: &Manager, call: &Call) -> Option<()> {
        const DIRS: &str = "-C -d --prefix --dir --cwd --working-dir";
        const MEMBERS: &str = "-F --filter --workspace";
        let members = if call.program() == "npm" { "-w --workspace" } else { MEMBERS };
        let valued = format!("{DIRS} {members}");
        let (mut flags, mut words) = Flags::leading(&call.args, &valued);
        let mut named_member = None;
        if let [keyword, member, rest @ ..] = words
            && keyword.as_str() == "workspace"
        {
            (named_member, words) = (Some(member), rest);
        }
        let is_explicit = is_among(manager.runs, words.first()?);
        if is_explicit {
            words = flags.read_flags(&words[1..], &valued);
        }
        let (name, mut args) = words.split_first()?;
        let is_shorthand =
            manager.builtins.map_or(is_among("test start stop restart", name), |own| {
                !own.iter().any(|it| is_among(it, name))
            });
        if call.program() == "npm" {
            args = flags.read_flags(args, &valued);
        }
        if !is_explicit && !is_shorthand || flags.has("--help --dry-run") {
            return None;
        }
        self.move_to(flags.values(DIRS));
        let wanted: Vec<_> = flags.values(members).chain(named_member).collect();
        if wanted.is_empty() && !flags.has("-r --recursive --workspaces -ws") {
            return self.run_script(manager, call, words, args);
        }
        for member in self.members(&wanted) {
            self.subshell(|walker| {
                walker.scope.set_dir(member.to_string_lossy());
                walker.run_script(manager, call, words, args);
                Status::Unknown
            });
        }
        Some(())
    }

    /// The folders of a workspace's packages: those that are wanted by name or path, or else all.
    fn members(&mut self, wanted: &[&Arg]) -> Vec<PathBuf> {
        let here = self.path(".");
        let root =
            here.ancestors().find(|it| it.join("pnpm-workspace.yaml").exists()).unwrap_or(&here);
        let found = ["*/package.json", "*/*/package.json"]
            .iter()
            .filter(|_| self.can_see(root))
            .filter_map(|it| glob::expand(&root.join(it)));
        let own: Vec<_> = found
            .flatten()
            .filter(|it| !it.starts_with(root.join("node_modules")))
            .take(200)
            .collect();
        let is_wanted = |manifest: &PathBuf| {
            let package: Value = read_script(manifest)
                .and_then(|it| serde_json::from_str(&it).ok())
                .unwrap_or_default();
            let name = package["name"].as_str().unwrap_or_default();
            let fits = |it: &&Arg| {
                let pattern = it.trim_matches(['.', '^']);
                glob::matches(pattern, name)
                    || name.ends_with(&format!("/{pattern}"))
                    || glob::matches(
                        &self.path(it).join("package.json").to_string_lossy(),
                        &manifest.to_string_lossy(),
                    )
            };
            wanted.is_empty() || wanted.iter().any(fits)
        };
        own.into_iter().filter(is_wanted).filter_map(|it| Some(it.parent()?.into())).collect()
    }

    /// `words` start with the script's name, and `args` are those that it is handed.
    fn run_script(
        &mut self,
        manager: &Manager,
        call: &Call,
        words: &[Arg],
        args: &[Arg],
    ) -> Option<()> {
        let name = words.first()?;
        let manifest = self.manifest(manager.manifest, true).unwrap_or_default();
        let manifest: Value = serde_json::from_str(&manifest).unwrap_or_default();
        let script = |name: &str| match &manifest[manager.table][name] {
            Value::Array(lines) => lines.iter().filter_map(Value::as_str).map(Into::into).collect(),
            script => Vec::from_iter(script.as_str().map(String::from)),
        };
        let mut texts = script(name);
        let Some(last) = texts.last_mut() else {
            // These also run a package's own programs by name.
            if manager.builtins.is_some() && !name.contains('.') {
                self.exec(words.to_vec());
            }
            return None;
        };
        *last += &quoted(args.strip_prefix(&["--".into()]).unwrap_or(args));
        self.run_task(
            call,
            [script(&format!("pre{}", name.text)), texts, script(&format!("post{}", name.text))]
                .concat(),
        )
    }

    fn run_all(&mut self, call: &Call) -> Option<()> {
        let names = Flags::parse(&call.args, "").operands;
        self.run_task(call, names.iter().map(|name| format!("npm run {}", name.text)).collect())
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
        let (flags, words) =
            Flags::leading(&call.args, "-d -f -s --justfile --show --working-directory");
        if flags.has("-h -l -n -s --dry-run --dump --evaluate --fmt --help --list --show --summary --version") {
            return None;
        }
        let justfile = self.manifest(
            flags.value("-f --justfile").map_or("justfile Justfile .justfile", Arg::as_str),
            true,
        )?;
        self.move_to(flags.values("-d --working-directory"));
        let words: Vec<_> = words.iter().map(|word| word.text.clone()).collect();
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

fn quoted(words: &[Arg]) -> String {
    words.iter().map(|word| format!(" {}", quote(word))).collect()
}
