//! Works out every change that a request needs, without making any.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use tenter::hook::{Hook, Skill};
use tenter::protocol::EventKind;
use tenter::wiring::Wiring;
use tenter::{dirs, state, text};

use super::change::{self, Action, Change, is_taken};
use super::document::Document;
use super::site::{Receipt, Site};
use super::wiring::{self, Wire};
use super::{gitignore, programs, status_line};
use crate::catalog::{self, contains, those};
use crate::wired::{self, Handler, MANAGER, Scope, SettingsFile, is_ours};

#[derive(Default)]
pub struct Request {
    pub add: Vec<&'static Hook>,
    pub remove: Vec<&'static Hook>,
    /// Removes every hook, what `tenter add` wired, and the manager.
    pub remove_all: bool,
    pub status_line: bool,
    /// A handler of the user's own.
    pub own: Option<Wire>,
}

pub struct Plan<'a> {
    site: &'a Site,
    request: &'a Request,
    pub before: Vec<&'static Hook>,
    pub after: Vec<&'static Hook>,
    /// In an order that never leaves a handler without its program.
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
    pub receipt: Receipt,
}

impl<'a> Plan<'a> {
    pub fn new(site: &'a Site, request: &'a Request) -> Result<Self> {
        let settings = site.settings()?;
        let before = site.installed(&settings);
        let (after, changes, warnings) = Default::default();
        let mut plan =
            Self { site, request, before, after, changes, warnings, receipt: site.receipt()? };
        let wanted = plan.choose();

        if !wanted.is_empty() {
            // The rest are upgraded along with them, because all share the state files.
            plan.changes.extend(programs::place(&plan.after, site.hooks_dir())?);
            plan.link();
        }
        plan.edit_settings(&settings, &wanted)
            .with_context(|| format!("in {}", settings.path.display()))?;
        plan.skills(&wanted)?;
        plan.remove_programs();
        if site.scope == Scope::Local {
            plan.ignore_in_git()?;
        }
        plan.look_around(&wanted);
        Ok(plan)
    }

    /// Settles what is installed afterwards, and returns the hooks whose wiring is to be renewed.
    fn choose(&mut self) -> Vec<&'static Hook> {
        let Request { add, remove, remove_all, .. } = self.request;
        let wanted = catalog::with_partners(add);
        for hook in &wanted {
            if contains(add, hook) {
                self.receipt.partners.remove(hook.name);
            } else if !contains(&self.before, hook) {
                self.receipt.partners.insert(hook.name.into());
            }
        }
        let stays = |hook: &Hook| {
            contains(&wanted, hook)
                || !remove_all && contains(&self.before, hook) && !contains(remove, hook)
        };
        let asked_for = those(|hook| stays(hook) && !self.receipt.partners.contains(hook.name));
        let needed = catalog::with_partners(&asked_for);
        self.after = those(|hook| stays(hook) && (remove.is_empty() || contains(&needed, hook)));
        wanted
    }

    /// Whether whatever is left of a hook is to go, wired or not.
    fn drops(&self, hook: &Hook) -> bool {
        let Request { remove, remove_all, .. } = self.request;
        !contains(&self.after, hook)
            && (*remove_all || contains(remove, hook) || contains(&self.before, hook))
    }

    fn edit_settings(&mut self, settings: &SettingsFile, wanted: &[&'static Hook]) -> Result<()> {
        let mut document = Document {
            text: settings.text.clone().unwrap_or_default(),
            json: settings.json.clone(),
            originals: self.receipt.originals.clone(),
        };
        let (mut missing, mut stale) = self.compare_wiring(settings, wanted);
        let digest = |prompt: &Value| text::digest(prompt.to_string());
        if let Some(own) = &self.request.own {
            let earlier = settings.handlers().find(|handler| own.is_like(handler));
            if earlier.is_none_or(|it| it.fields["timeout"] != *own.field("timeout")) {
                self.receipt
                    .prompts
                    .extend(Some(own.field("prompt")).filter(|it| it.is_string()).map(digest));
                missing.push(own.clone());
                stale.extend(earlier);
            }
        }
        if self.request.remove_all {
            let was_added =
                |it: &Handler| self.receipt.prompts.contains(&digest(&it.fields["prompt"]));
            stale.extend(settings.handlers().filter(was_added));
        }

        // Adding first keeps an event's list in its place when its only handler is replaced.
        missing.sort_by_key(|wire| wire.event);
        missing.iter().try_for_each(|wire| document.wire(wire))?;
        stale.retain(|handler| EventKind::from_name(handler.event).is_some());
        stale.iter().try_for_each(|handler| document.unwire(handler))?;
        let need_it = |hooks: &[&Hook]| hooks.iter().any(|hook| hook.status_line);
        if self.request.status_line {
            status_line::wire(self.site, &mut document)?;
        } else if self.request.remove_all || need_it(&self.before) && !need_it(&self.after) {
            status_line::unwire(self.site, &mut document)?;
        }

        self.receipt.originals = document.originals;
        let was_ours = self.receipt.created.contains(&change::behind_links(&settings.path));
        let is_gone = document.text.is_empty() && (was_ours || settings.text.is_none());
        let new = (!is_gone).then_some(document.text);
        self.changes.extend(Change::edit(&settings.path, settings.text.clone(), new));
        Ok(())
    }

    /// The handlers to add and those to remove.
    fn compare_wiring<'s>(
        &mut self,
        settings: &'s SettingsFile,
        wanted: &[&'static Hook],
    ) -> (Vec<Wire>, Vec<Handler<'s>>) {
        let wired = catalog::wired_in(settings, &self.site.dirs);
        let (mut missing, mut stale) = (Vec::new(), Vec::new());
        for hook in catalog::all() {
            let handlers = wired.iter().filter(|it| it.0.name == hook.name).map(|it| it.1);
            let (mut ours, by_hand): (Vec<_>, Vec<_>) =
                handlers.partition(|it| self.site.manages(it));
            let renews = contains(wanted, hook) && !hook.on.is_empty();
            if !renews && !self.drops(hook) {
                continue;
            }
            if !by_hand.is_empty() {
                let (name, file) = (hook.name, self.site.dirs.show(&settings.path));
                let result =
                    if renews { "would run twice. Remove that handler" } else { "still runs" };
                self.warnings
                    .push(format!("{name} is also wired by hand in {file}, so it {result}."));
            }
            for trigger in catalog::triggers(hook).filter(|_| renews) {
                let wire = Wire::of(hook, trigger, self.site.folder());
                // Its user may have allowed it more time.
                let has_time =
                    |it: &Handler| it.fields["timeout"].as_f64() >= wire.field("timeout").as_f64();
                match ours.iter().position(|it| wire.is_like(it) && has_time(it)) {
                    Some(at) => drop(ours.remove(at)),
                    None => missing.push(wire),
                }
            }
            stale.extend(ours);
        }
        (missing, stale)
    }

    fn skill_path(&self, skill: &Skill) -> PathBuf {
        self.site.root.join("skills").join(skill.name).join("SKILL.md")
    }

    fn skills(&mut self, wanted: &[&'static Hook]) -> Result<()> {
        for hook in those(|hook| contains(wanted, hook) || self.drops(hook)) {
            let Some(skill) = &hook.skill else { continue };
            let path = self.skill_path(skill);
            let old = change::read(&path)?;
            let new =
                contains(wanted, hook).then(|| wiring::skill(hook, skill, self.site.folder()));
            if old.as_ref().is_none_or(|old| old.contains(wiring::SKILL_MARK)) {
                self.changes.extend(Change::edit(&path, old, new));
            } else if new.is_some() {
                let path = self.site.dirs.show(&path);
                self.warnings
                    .push(format!("{path} is yours, so {}'s skill is left out.", hook.name));
            }
        }
        Ok(())
    }

    fn link(&mut self) {
        let Some(path) = self.site.link() else { return };
        let leads_to = path.read_link().ok();
        let is_left_over = !path.exists()
            && leads_to.is_some_and(|it| it.ends_with("hooks/tenter") && it != self.site.manager());
        if !is_taken(&path) || is_left_over {
            self.changes.push(Change { path, action: Action::Symlink(self.site.manager()) });
        } else if path.exists() && !is_ours(&path) {
            let path = self.site.dirs.show(&path);
            self.warnings
                .push(format!("{path} is another program, so the manager is not linked there."));
        }
    }

    fn remove_programs(&mut self) {
        let site = self.site;
        let elsewhere = self.other_files();
        let programs = elsewhere.iter().flat_map(|file| file.handlers().map(move |it| (file, it)));
        let in_use: Vec<_> = programs
            .filter_map(|(file, handler)| {
                Some((dirs::resolve(&handler.argv(&site.dirs)?.0), &file.path))
            })
            .collect();
        let mut paths = Vec::new();
        for hook in those(|hook| self.drops(hook)) {
            let path = site.hooks_dir().join(hook.name);
            if contains(&self.before, hook) || self.receipt.created.contains(&path) {
                paths.push(path);
            }
        }
        let manager = site.manager();
        if self.request.remove_all && (!paths.is_empty() || self.receipt.created.contains(&manager))
        {
            paths.extend(site.link().filter(|link| link.read_link().is_ok_and(|it| it == manager)));
            paths.push(manager);
        }
        for path in
            paths.into_iter().filter(|path| is_ours(path) || path.is_symlink() && !path.exists())
        {
            match in_use.iter().find(|(program, _)| *program == dirs::resolve(&path)) {
                Some((_, file)) => {
                    let (path, file) = (site.dirs.show(&path), site.dirs.show(file));
                    self.warnings.push(format!("{path} stays, because {file} runs it."));
                }
                None => self.changes.push(Change { path, action: Action::Remove }),
            }
        }
    }

    fn ignore_in_git(&mut self) -> Result<()> {
        let mut paths = Vec::new();
        let has_manager = is_ours(&self.site.manager()) || !self.request.add.is_empty();
        if !self.request.remove_all && (has_manager || self.request.own.is_some()) {
            let programs = self.after.iter().filter(|hook| catalog::has_program(hook));
            let skills = self.after.iter().filter_map(|hook| hook.skill);
            paths.extend(["settings.local.json".into(), format!("hooks/{MANAGER}")]);
            paths.extend(programs.map(|hook| format!("hooks/{}", hook.name)));
            paths.extend(skills.map(|skill| format!("skills/{}/SKILL.md", skill.name)));
        }
        let path = self.site.root.join(".gitignore");
        let old = change::read(&path)?;
        let new = gitignore::listing(old.as_deref(), &paths);
        // Files are ignored before they appear and until they are gone.
        let at = if self.request.add.is_empty() { self.changes.len() } else { 0 };
        self.changes.splice(at..at, Change::edit(&path, old, new));
        Ok(())
    }

    fn other_files(&self) -> Vec<SettingsFile> {
        let files = wired::files(&self.site.dirs).into_iter().flatten();
        files.filter(|file| file.scope != self.site.scope).collect()
    }

    /// Warns of what would keep the result from working as its user expects.
    fn look_around(&mut self, wanted: &[&'static Hook]) {
        let dirs = &self.site.dirs;
        for hook in &self.after {
            let leaves = |name: &&&str| self.request.remove.iter().any(|it| it.name == **name);
            for partner in hook.partners.iter().filter(leaves) {
                self.warnings
                    .push(format!("{} stays, and does not work without {partner}.", hook.name));
            }
        }
        let adds = !wanted.is_empty() || self.request.own.is_some();
        for file in wired::files(dirs).into_iter().flatten() {
            let path = dirs.show(&file.path);
            if adds && file.json["disableAllHooks"] == true {
                self.warnings
                    .push(format!("no hook runs while `disableAllHooks` is true in {path}."));
            }
            if file.scope == self.site.scope {
                if adds && Wiring::read(&file.path, None, dirs).is_dropped {
                    self.warnings.push(format!(
        "the client ignores all of {path}, because a handler in it is invalid. `tenter doctor` names the line."
    ));
                }
                continue;
            }
            let there: Vec<_> = catalog::wired_in(&file, dirs).into_iter().map(|it| it.0).collect();
            let names = |test: &dyn Fn(&Hook) -> bool| {
                let hooks =
                    those(|hook| !hook.on.is_empty() && contains(&there, hook) && test(hook));
                Some(hooks.iter().map(|hook| hook.name).collect::<Vec<_>>().join(" "))
                    .filter(|it| !it.is_empty())
            };
            let (twice, still) = (names(&|it| contains(wanted, it)), names(&|it| self.drops(it)));
            if let Some(names) = twice {
                let flag = if [file.scope, self.site.scope].contains(&Scope::Local) {
                    " --project"
                } else {
                    ""
                };
                self.warnings.push(format!(
                    "{path} wires the same, so it runs twice here. To keep one: tenter uninstall{flag} {names}"
                ));
            }
            self.warnings.extend(still.map(|names| format!("{path} still wires {names}.")));
        }
    }

    /// The caller holds the lock.
    pub fn apply(&self) -> Result<()> {
        let receipt_path = self.site.receipt_path()?;
        let mut receipt = self.receipt.clone();
        for change in self.changes.iter().filter(|change| !change.removes()) {
            let missing = change.path.ancestors().take_while(|path| !is_taken(path));
            receipt.created.extend(missing.map(Path::to_owned));
        }
        // Written first, so that a run that is killed can still be undone.
        state::write(&receipt_path, &receipt)?;
        self.changes.iter().try_for_each(Change::apply)?;

        // A run that was killed may have left its draft beside a file that this one did not change.
        let settings = change::behind_links(&self.site.scope.path(&self.site.dirs)?);
        let ours = [settings, self.site.manager()].into_iter().chain(self.site.link());
        ours.for_each(|path| drop(fs::remove_file(path.with_file_name(change::DRAFT))));
        for path in receipt.created.iter().rev().filter(|path| path.is_dir()) {
            let _ = fs::remove_file(path.join(change::DRAFT));
            // Only an empty folder goes.
            let _ = fs::remove_dir(path);
        }
        receipt.created.retain(|path| is_taken(path));
        if self.request.remove_all {
            return Ok(fs::remove_file(receipt_path)?);
        }
        state::write(&receipt_path, &receipt)
    }
}
