//! Shows a plan before it is carried out, and its result afterwards.

use similar::{ChangeTag, TextDiff};
use tenter::hook::Hook;
use tenter::text;

use super::change::{Action, Change};
use super::plan::{Plan, Request};
use super::site::Site;
use crate::catalog::{contains, those};
use crate::ui::{self, BAD, BOLD, CODE, DIM, GOOD, paint, println};
use crate::wired::{MANAGER, Scope};

pub fn preview(site: &Site, plan: &Plan) {
    let show = |change: &Change| site.dirs.show(&change.path);
    let (mut placed, mut removed) = (Vec::new(), Vec::new());
    let mut links = Vec::new();
    for change in &plan.changes {
        let name = change.path.file_name().unwrap_or_default().to_string_lossy();
        match &change.action {
            Action::Edit { old, new } => diff(&show(change), old.as_deref(), new.as_deref()),
            Action::Copy(_) | Action::HardLink(_) => placed.push(name),
            Action::Symlink(_) => links.push(("Link", show(change))),
            Action::Remove if change.path.starts_with(site.hooks_dir()) => removed.push(name),
            Action::Remove => links.push(("Remove", show(change))),
        }
    }
    let folder = paint(CODE, site.dirs.show(site.hooks_dir()));
    for (verb, names) in [("Put in", placed), ("Remove from", removed)] {
        if !names.is_empty() {
            println!("{} {folder}: {}", paint(BOLD, verb), names.join(", "));
        }
    }
    for (verb, path) in links {
        println!("{} {}", paint(BOLD, verb), paint(CODE, path));
    }
}

fn diff(path: &str, old: Option<&str>, new: Option<&str>) {
    let verb = match (old, new) {
        (None, _) => "Create",
        (_, None) => "Remove",
        _ => "Change",
    };
    println!("{} {}", paint(BOLD, verb), paint(CODE, path));
    let diff = TextDiff::from_lines(old.unwrap_or_default(), new.unwrap_or_default());
    for hunk in diff.unified_diff().context_radius(2).iter_hunks() {
        println!("{}", paint(DIM, hunk.header()));
        for line in hunk.iter_changes() {
            let style = match line.tag() {
                ChangeTag::Insert => GOOD,
                ChangeTag::Delete => BAD,
                ChangeTag::Equal => DIM,
            };
            // Settings can hold credentials.
            let text = text::clean(line.value().trim_end());
            println!("{}", paint(style, format_args!("{}{text}", line.tag())));
        }
    }
    println!();
}

pub fn result(site: &Site, request: &Request, plan: &Plan) {
    let added = those(|hook| contains(&plan.after, hook) && !contains(&plan.before, hook));
    let removed = those(|hook| contains(&plan.before, hook) && !contains(&plan.after, hook));
    let file = site.scope.path(&site.dirs).map(|path| site.dirs.show(&path)).unwrap_or_default();
    let heading = |verb: &str, what: &str, place: &str| {
        println!("{} {what} {place} {}", paint(GOOD.bold(), verb), paint(CODE, &file));
    };
    let count = |hooks: &[&Hook]| text::count(hooks.len(), "hook");

    if let Some(own) = &request.own {
        heading("Added", &format!("your {} hook", own.event.name()), "to");
        return;
    }
    if !removed.is_empty() {
        heading("Removed", &count(&removed), "from");
        removed.iter().for_each(|hook| println!(" {} {}", paint(BAD, "-"), paint(BOLD, hook.name)));
    }
    if !added.is_empty() {
        heading("Installed", &count(&added), "in");
        let width = added.iter().map(|hook| hook.name.len()).max().unwrap_or(0);
        for hook in &added {
            let role = if contains(&request.add, hook) { "" } else { "(a partner) " };
            let name = paint(BOLD, format_args!("{:width$}", hook.name));
            let about = paint(DIM, format_args!("{role}{}", hook.summary()));
            println!("{}", ui::fit(&format!(" {} {name}  {about}", paint(GOOD, "+"))));
        }
    }
    match (added.is_empty() && removed.is_empty(), request.add.is_empty()) {
        (true, true) => heading("Removed", "what was left of tenter", "from"),
        (true, false) => heading("Updated", &count(&plan.after), "in"),
        _ => {}
    }
    for hook in added.iter().filter(|hook| hook.on.is_empty()) {
        println!(
            "{} runs nothing until you wire it with {}.",
            hook.name,
            paint(CODE, "tenter add")
        );
    }
    if request.status_line {
        println!("The status line is now {}.", paint(CODE, "tenter statusline"));
    }
    if removed.iter().any(|hook| hook.is_safety_guard()) {
        println!("Restart running sessions: one that still expects a guard blocks without it.");
    }
    let flag = if site.scope == Scope::Local { " --project" } else { "" };
    if !added.is_empty() {
        next_step(site);
    } else if plan.after.is_empty() && !request.remove_all && site.manager().exists() {
        let command = paint(CODE, format_args!("tenter uninstall{flag}"));
        println!("No hook is left. {command} removes the manager too.");
    }
}

fn next_step(site: &Site) {
    let mut manager = MANAGER.to_owned();
    if which::which(MANAGER).is_err() {
        manager = text::quote(&site.manager().to_string_lossy()).into_owned();
        if site.link().is_some() {
            ui::warn(format_args!(
                "~/.local/bin is not on your PATH. To run `tenter` by name, add this to your shell's profile:\n  {}",
                paint(CODE, r#"export PATH="$HOME/.local/bin:$PATH""#)
            ));
        }
    }
    println!("To see that all is well, run {}", paint(CODE, format_args!("{manager} doctor")));
}
