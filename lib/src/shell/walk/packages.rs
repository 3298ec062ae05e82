//! The scripts that package managers run.

use std::path::Path;

use serde_json::Value;

use super::tasks::quoted;
use super::workspace::{parse, strings};
use super::wrappers::join_words;
use super::{Status, Walker};
use crate::shell::{Arg, Call, Flags, glob, is_among};

/// A package manager, whose scripts are in a JSON manifest.
struct Manager {
    name: &'static str,
    manifests: &'static str,
    table: &'static str,
    /// Subcommands that are followed by a script's name.
    runs: &'static str,
    /// Subcommands of its own, where any other word is a script. `None` if no other word is.
    builtins: Option<&'static str>,
    /// Subcommands that only some of its versions have. To the others they are scripts.
    versioned: &'static str,
    /// Flags whose value is a folder to start in.
    dirs: &'static str,
    /// Flags whose value chooses packages of the workspace.
    filters: &'static str,
    /// Its other flags that take a value.
    valued: &'static str,
}

#[rustfmt::skip]
const NPM: Manager = Manager {
    name: "npm", manifests: "package.json", table: "scripts", runs: "run run-script rum urn", builtins: None, versioned: "",
    dirs: "-C --prefix", filters: "-w --workspace", valued: "--loglevel --script-shell",
};

#[rustfmt::skip]
const MANAGERS: &[Manager] = &[
    NPM,
    Manager { name: "pnpm", runs: "run run-script", dirs: "-C --dir --prefix", filters: "-F --filter --filter-prod", valued: "--loglevel --reporter --resume-from --workspace-concurrency",
        builtins: Some("add audit bin c cache config create dedupe deploy dlx doctor env exec fetch i import init install it licenses link list ln ls \
            outdated pack patch prune publish rb rebuild remove rm root store uninstall unlink unpublish up update upgrade version why"), ..NPM },
    Manager { name: "yarn", runs: "run", dirs: "--cwd", filters: "--include", valued: "-j --exclude --from --jobs",
        builtins: Some("add bin cache config create dedupe exec help info init install link pack remove unlink unplug version why workspaces"),
        versioned: "access audit autoclean check constraints explain global import licenses list login logout npm outdated owner patch \
            patch-commit plugin policies prune publish rebuild search set stage tag team up upgrade upgrade-interactive versions", ..NPM },
    Manager { name: "bun", runs: "run", dirs: "--cwd", filters: "-F --filter", valued: "--env-file",
        builtins: Some("a add audit build c create exec i info init install link outdated patch pm publish remove repl rm test unlink update upgrade why x"),
        versioned: "check compile dedupe fmt lint prune", ..NPM },
    Manager { name: "composer", manifests: "composer.json", runs: "run run-script", dirs: "-d --working-dir", filters: "", valued: "--timeout",
        builtins: Some("about archive audit browse bump cc check-platform-reqs clear-cache clearcache config create-project depends diagnose \
            dump-autoload dumpautoload fund global home i info init install licenses outdated prohibits r reinstall remove require search \
            self-update selfupdate show status suggests u update upgrade validate why why-not"), ..NPM },
    Manager { name: "deno", manifests: "deno.json deno.jsonc", table: "tasks", runs: "task", builtins: None, dirs: "--cwd", filters: "-f --filter", valued: "-c --config", ..NPM },
];

impl Walker<'_> {
    pub(super) fn package_script(&mut self, call: &Call) -> Option<()> {
        let manager = MANAGERS.iter().find(|it| it.name == call.program())?;
        let valued = [manager.dirs, manager.filters, manager.valued].join(" ");
        let (mut flags, mut words) = Flags::leading(&call.args, &valued);
        let (mut filters, mut is_for_all) = (Vec::new(), false);
        match (words.first()?.as_str(), words.get(1).map(Arg::as_str)) {
            ("workspace", Some(member)) => {
                (filters, words) = (vec![member.to_owned()], &words[2..])
            }
            ("workspaces", Some("run" | "foreach")) => {
                (is_for_all, words) = (true, flags.read_flags(&words[2..], &valued))
            }
            _ => {}
        }
        let first = words.first()?;
        let is_program = is_among("exec dlx x", first);
        let is_explicit = is_program || is_among(manager.runs, first);
        if is_explicit {
            words = flags.read_flags(&words[1..], &valued);
        }
        let (name, mut args) = words.split_first()?;
        let is_shorthand = manager.builtins.map_or(
            is_among("t tst test start stop restart", name) && manager.name == "npm",
            |own| !is_among(own, name),
        );
        if manager.name == "npm" && !is_program {
            args = flags.read_flags(args, &valued);
        }
        if !is_explicit && !is_shorthand || flags.has("--help --dry-run") {
            return None;
        }
        let name = if !is_explicit && is_among("t tst", name) { "test" } else { name };
        let run = |walker: &mut Self| {
            let is_script = !is_program
                && walker.run_script(manager, call, name, args, !flags.has("--ignore-scripts"));
            // Most also run a package's own programs by name.
            let may_be_program = manager.builtins.is_some() && !is_among(manager.versioned, name);
            let is_program = is_program || !is_script && may_be_program && !name.contains('.');
            if is_program && flags.has("-c --shell-mode") {
                walker.shell(&join_words(words), Vec::new());
            } else if is_program {
                walker.exec(words.to_vec());
            }
        };
        self.move_to(flags.values(manager.dirs));
        filters.extend(flags.values(manager.filters).map(|it| it.text.clone()));
        filters.extend(flags.values("--exclude").map(|it| format!("!{}", it.text)));
        let is_at_root = manager.name == "pnpm" && flags.has("-w --workspace-root");
        if filters.is_empty()
            && !is_for_all
            && !is_at_root
            && !flags.has("-r --recursive --workspaces -ws")
        {
            run(self);
            return Some(());
        }
        filters.extend(is_at_root.then(|| "//".into()));
        let here = self.path(".");
        let chosen = self.workspace(false).map_or(Vec::new(), |it| {
            let chosen = it.choose(&filters, &here).into_iter();
            chosen.map(|index| it.packages[index].dir.clone()).collect()
        });
        if !chosen.is_empty() {
            chosen.iter().for_each(|dir| self.in_folder(dir, run));
            return Some(());
        }
        // A lone package is its own workspace. And a program does its work in whichever package is
        // meant, whereas a script of that name here is another package's.
        let manifest = parse(&self.manifest(manager.manifests, true).unwrap_or_default());
        let is_own_script = !is_program && !manifest[manager.table][name].is_null();
        if filters.is_empty() || !is_own_script {
            self.in_folder(&here, run);
        }
        Some(())
    }

    pub(super) fn in_folder(&mut self, dir: &Path, walk: impl FnOnce(&mut Self)) {
        self.subshell(|walker| {
            walker.scope.set_dir(dir.to_string_lossy());
            walk(walker);
            Status::Unknown
        });
    }

    /// Walks a script of the `package.json` in a folder.
    pub(super) fn node_script(&mut self, call: &Call, dir: &Path, name: &str, args: &[Arg]) {
        self.in_folder(dir, |walker| {
            walker.run_script(&NPM, call, name, args, true);
        });
    }

    /// Returns whether there is such a script. `with_others` adds its `pre` and `post` scripts.
    fn run_script(
        &mut self,
        manager: &Manager,
        call: &Call,
        name: &str,
        args: &[Arg],
        with_others: bool,
    ) -> bool {
        let manifest = parse(&self.manifest(manager.manifests, true).unwrap_or_default());
        let script = |name: &str| lines(manager, &manifest[manager.table][name]);
        let mut texts = script(name);
        let Some(last) = texts.last_mut() else { return false };
        *last += &quoted(args.strip_prefix(&["--".into()]).unwrap_or(args));
        if with_others {
            texts = [script(&format!("pre{name}")), texts, script(&format!("post{name}"))].concat();
        }
        self.run_task(call, texts);
        true
    }

    /// `npm-run-all`, whose names may be patterns.
    pub(super) fn run_all(&mut self, call: &Call) -> Option<()> {
        let manifest = parse(&self.manifest(NPM.manifests, true)?);
        let scripts = manifest[NPM.table].as_object()?;
        let mut texts = Vec::new();
        for word in Flags::parse(&call.args, "--max-parallel --npm-path").operands {
            let (pattern, args) = word.split_once(' ').unwrap_or((word, ""));
            // One star stops at a colon.
            let fits = |name: &&String| {
                glob::matches(&pattern.replace("**", "*"), name)
                    && (pattern.contains("**")
                        || name.matches(':').count() == pattern.matches(':').count())
            };
            texts.extend(
                scripts
                    .keys()
                    .filter(fits)
                    .map(|name| format!("npm run{} {args}", quoted(&[name.into()]))),
            );
        }
        self.run_task(call, texts)
    }
}

/// A script's command lines. Deno's may be an object, and Composer's may name others after an `@`.
fn lines(manager: &Manager, script: &Value) -> Vec<String> {
    let first = strings(&script["dependencies"]).map(|name| format!("deno task {name}"));
    let line = |text: &str| match text.strip_prefix('@').filter(|_| manager.name == "composer") {
        Some(rest) if rest.starts_with("php ") || rest.starts_with("composer ") => rest.into(),
        Some(rest) => format!("composer run {rest}"),
        None => text.into(),
    };
    first.chain(strings(script).chain(strings(&script["command"])).map(line)).collect()
}
