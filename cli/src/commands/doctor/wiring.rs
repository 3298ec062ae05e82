//! What the client would load here, and what is wrong with it.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use serde_json::Value;
use tenter::dirs::{self, Dirs};
use tenter::hook::{Hook, Trigger};
use tenter::text;
use tenter::wiring::{Entry, Launch, Mistake, Scope, Wiring};

use super::Report;
use crate::{catalog, wired};

pub struct Files {
    /// Later ones win.
    pub settings: Vec<Wiring>,
    pub plugins: Vec<Wiring>,
}

impl Files {
    /// The value that a setting has in the end, and the file that gives it.
    pub fn setting(&self, pointer: &str) -> Option<(&Value, &Wiring)> {
        self.settings.iter().rev().find_map(|file| Some((file.json.pointer(pointer)?, file)))
    }
}

/// A command handler, with where it is wired.
pub struct Wired<'a> {
    pub place: String,
    pub entry: &'a Entry,
    pub launch: &'a Launch,
    /// The tenter hook that it runs, or would if its binary were there.
    pub hook: Option<&'static Hook>,
    is_in_plugin: bool,
    /// It is in the file that `--project` wires.
    is_local: bool,
}

impl Wired<'_> {
    /// The command that installs a hook where this one is wired.
    pub fn install(&self, name: &str) -> String {
        format!("`tenter install {}{name}`", if self.is_local { "--project " } else { "" })
    }
    /// What the hook is started with, whether it is run directly or through `tenter run`.
    pub fn args(&self) -> &[String] {
        let is_manager = self.hook.is_some() && self.launch.name() == wired::MANAGER;
        &self.launch.args[if is_manager { 2 } else { 0 }..]
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.entry.matcher.split(['|', ',']).map(str::trim)
    }

    fn covers(&self, name: &str) -> bool {
        self.names().any(|ours| ours == name || matches!(ours, "" | "*" | ".*"))
    }

    fn serves(&self, trigger: &Trigger) -> bool {
        // The client hands Monitor's commands to a Bash matcher too, and has no MultiEdit.
        let mut needed =
            trigger.matcher.split('|').filter(|name| !matches!(*name, "Monitor" | "MultiEdit"));
        self.entry.event == trigger.event && needed.any(|name| self.covers(name))
    }

    fn repeats(&self, other: &Self) -> bool {
        let is_same_program = match self.hook.zip(other.hook) {
            Some((ours, theirs)) => ours.name == theirs.name,
            None => self.launch.program == other.launch.program,
        };
        self.entry.event == other.entry.event
            && is_same_program
            && self.args() == other.args()
            && self.entry.fields["if"] == other.entry.fields["if"]
            && (self.names().any(|name| other.covers(name))
                || other.names().any(|name| self.covers(name)))
    }
}

pub fn files(dirs: &Dirs) -> Files {
    let mut files = Files { settings: Wiring::of_settings(dirs), plugins: Vec::new() };
    let list = dirs
        .config()
        .ok()
        .and_then(|dir| fs::read(dir.join("plugins/installed_plugins.json")).ok());
    let list: Value = list.and_then(|list| serde_json::from_slice(&list).ok()).unwrap_or_default();
    for (name, installs) in list["plugins"].as_object().into_iter().flatten() {
        let is_enabled =
            files.setting(&format!("/enabledPlugins/{name}")).is_some_and(|(it, _)| it == true);
        let applies = |install: &&Value| {
            let project = install["projectPath"].as_str().map(|path| dirs::resolve(path.as_ref()));
            is_enabled && project.is_none_or(|project| project == dirs::resolve(dirs.project()))
        };
        let install = installs.as_array().into_iter().flatten().find(applies);
        if let Some(root) =
            install.and_then(|install| install["installPath"].as_str()).map(Path::new)
        {
            let path = root.join("hooks/hooks.json");
            files.plugins.extend(path.exists().then(|| Wiring::read(&path, Some(root), dirs)));
        }
    }
    files
}

/// Returns the command handlers of the files that the client uses.
pub fn check<'a>(files: &'a Files, dirs: &Dirs, report: &mut Report) -> Vec<Wired<'a>> {
    let mut is_ours = HashMap::new();
    let mut handlers = Vec::new();
    let settings = files.settings.iter().map(|file| (file, false));
    for (file, is_in_plugin) in settings.chain(files.plugins.iter().map(|file| (file, true))) {
        let shown = dirs.show(&file.path);
        let mistakes = file.mistakes(dirs);
        if !mistakes.iter().any(|(_, mistake)| mistake.is_fault) {
            report.passed.push(format!(
                "{shown} is valid and wires {}",
                text::count(file.entries.len(), "handler")
            ));
        }
        for entry in file.entries.iter().filter(|_| !file.is_dropped) {
            let Some(launch @ Launch { program, .. }) = &entry.launch else { continue };
            let place = format!("{shown}:{}", entry.line);
            let named = tenter_hooks::named_by(program, &launch.args).and_then(tenter_hooks::find);
            let hook = named.filter(|_| {
                *is_ours
                    .entry(program)
                    .or_insert_with(|| !program.exists() || wired::is_ours(program))
            });
            let is_local = Scope::Local.path(dirs).is_ok_and(|local| local == file.path);
            let handler = Wired { place, entry, launch, hook, is_in_plugin, is_local };
            match (named, launch.mistake(dirs)) {
                (Some(named), Some(mistake)) if !program.exists() && !is_in_plugin => {
                    report.add(
                        &handler.place,
                        Mistake { fix: format!("Run {}.", handler.install(named.name)), ..mistake },
                    );
                }
                (Some(named), None) if hook.is_none() && named.is_safety_guard() => report.add(
                    &handler.place,
                    Mistake::doubt(
                        format!(
                            "{} is not tenter's {}, so it was not tested.",
                            dirs.show(program),
                            named.name
                        ),
                        format!(
                            "If it should be, remove it and run {}.",
                            handler.install(named.name)
                        ),
                    ),
                ),
                _ => {}
            }
            handlers.push(handler);
        }
        for (line, mistake) in mistakes {
            report.add(format!("{shown}:{line}"), mistake);
        }
    }
    if let Some((Value::Bool(true), file)) = files.setting("/disableAllHooks") {
        let what = "`disableAllHooks` is true, so no hook runs here, from any file.";
        report.add(dirs.show(&file.path), Mistake::fault(what, "Remove that line."));
    }
    check_repeats(&handlers, report);
    for hook in hooks(&handlers) {
        check_coverage(hook, &handlers, report);
    }
    handlers
}

/// The tenter hooks among the handlers, each once.
pub fn hooks<'a>(handlers: &'a [Wired]) -> impl Iterator<Item = &'static Hook> + 'a {
    tenter_hooks::all().filter(|hook| of(hook, handlers).next().is_some())
}

pub fn of<'a>(
    hook: &'static Hook,
    handlers: &'a [Wired<'a>],
) -> impl Iterator<Item = &'a Wired<'a>> {
    handlers.iter().filter(|it| it.hook.is_some_and(|it| it.name == hook.name))
}

fn check_repeats(handlers: &[Wired], report: &mut Report) {
    let mut reported = Vec::new();
    for (index, later) in handlers.iter().enumerate() {
        let Some(earlier) = handlers[..index].iter().find(|earlier| earlier.repeats(later)) else {
            continue;
        };
        let name = later.hook.map_or(later.launch.name(), |hook| hook.name);
        let is_merged = !later.is_in_plugin
            && ["command", "args"]
                .iter()
                .all(|key| earlier.entry.fields[key] == later.entry.fields[key]);
        if reported.contains(&(name, is_merged)) {
            continue;
        }
        reported.push((name, is_merged));
        let outcome =
            if is_merged { "The two are alike, so the client runs one" } else { "Both run" };
        let what = format!(
            "`{name}` is wired twice on {}: here and at {}. {outcome}.",
            later.entry.event.name(),
            earlier.place
        );
        let fix = match later.hook {
            Some(_) if later.is_in_plugin => {
                format!("Disable the plugin, or run `tenter uninstall {name}`.")
            }
            Some(hook) if later.is_local && !earlier.is_local && !hook.on.is_empty() => {
                format!("Run `tenter uninstall --project {name}`.")
            }
            _ => "Remove one of the two.".into(),
        };
        report.add(&later.place, Mistake { is_fault: !is_merged, what, fix });
    }
}

fn check_coverage(hook: &'static Hook, handlers: &[Wired], report: &mut Report) {
    let name = hook.name;
    let Some(first) = of(hook, handlers).next() else { return };
    let rewire = format!("Run {}.", first.install(name));
    let triggers = || catalog::triggers(hook);
    let is_served = |trigger: &&Trigger| of(hook, handlers).any(|it| it.serves(trigger));
    let missing: Vec<_> = triggers().filter(|it| !is_served(it)).map(Trigger::to_string).collect();
    if !missing.is_empty() {
        let is_fault = hook.is_safety_guard() && triggers().take(1).any(|it| !is_served(&it))
            || missing.len() == triggers().count();
        let what = format!("It is not wired on {}.", missing.join(", "));
        report.add(name, Mistake { is_fault, what, fix: rewire.clone() });
    }
    for Wired { entry, place, .. } in of(hook, handlers).filter(|_| hook.is_safety_guard()) {
        if entry.event.precedes_call() && entry.fields["async"] == true {
            report.add(
                place,
                Mistake::fault(
                    format!("`{name}` is `async`, so it stops nothing."),
                    "Remove `async`.",
                ),
            );
        } else if entry.event.precedes_call() && entry.fields["onFailure"] != "block" {
            let what =
                r#"It lacks "onFailure": "block", so a call goes through if it cannot start."#;
            report.add(name, Mistake::doubt(what, &*rewire));
        }
    }
    for partner in hook.partners.iter().filter(|it| hooks(handlers).all(|hook| hook.name != **it)) {
        let what = format!("It needs `{partner}`, which is not wired.");
        report.add(name, Mistake::fault(what, format!("Run {}.", first.install(partner))));
    }
}
