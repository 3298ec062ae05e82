//! Layered configuration: defaults, the user's file, the project's file, the project's switches.
//!
//! Later layers win, within what [`Project`] allows. Whatever is ignored becomes a [`Problem`].

mod audit;
mod layer;
mod setting;
mod switches;
mod trust;

use std::cell::{Ref, RefCell};
use std::path::PathBuf;

pub use audit::Audit;
pub use layer::{Assignment, Layer, Origin, Problem};
use serde_json::{Value, json};
pub use setting::{Project, Setting, Settings, Table, support};

use crate::dirs::Dirs;
use crate::hook::Hook;
use crate::text;

crate::settings! {
    /// What every hook takes.
    pub struct Switches in "" {
        /// `false` turns the hook off.
        #[project(Sets)]
        enabled: bool = true,
        /// `true` logs each verdict and acts on none.
        #[project(Sets)]
        shadow: bool = false,
    }
}

const MOST_PROBLEMS: usize = 50;

const GUARD_SWITCHES: &[Setting] = &[
    Setting {
        project: Project::Tightens(|_, wanted, _| wanted == true),
        ..Switches::TABLE.settings[0]
    },
    Setting {
        project: Project::Tightens(|_, wanted, _| wanted == false),
        ..Switches::TABLE.settings[1]
    },
];

impl Hook {
    /// Everything that it can be configured with, its switches first.
    pub fn tables(&self) -> impl Iterator<Item = Table> {
        let settings =
            if self.is_safety_guard() { GUARD_SWITCHES } else { Switches::TABLE.settings };
        std::iter::once(Table { name: self.name, settings }).chain(self.settings.iter().copied())
    }
}

pub struct Config {
    pub layers: Vec<Layer>,
    state: Option<PathBuf>,
    trusts_all: bool,
    problems: RefCell<Vec<Problem>>,
}

impl Config {
    pub fn load(dirs: &Dirs) -> Self {
        let user = dirs.config().ok().map(|dir| dir.join("tenter.toml"));
        let project = dirs.project().join(".claude/tenter.toml");
        let files = [
            (Origin::User, user.clone()),
            // A session started in the home folder has the user's file where a project's would be.
            (Origin::Project, Some(project).filter(|project| Some(project) != user.as_ref())),
            (Origin::Local, Some(dirs.project().join(".claude/tenter.local.md"))),
        ];
        let mut problems = Vec::new();
        let layers = files
            .into_iter()
            .filter_map(|(origin, path)| Layer::read(origin, path?, &mut problems))
            .collect();
        Self { layers, state: dirs.state().ok(), trusts_all: false, problems: problems.into() }
    }

    pub fn settings<S: Settings>(&self) -> S {
        self.build(S::TABLE)
    }

    /// Whether the hook is on. As the first thing asked for a hook, it also checks the hook's keys.
    pub fn switches(&self, hook: &Hook) -> Switches {
        self.check_keys(&hook.tables().collect::<Vec<_>>());
        self.build(hook.tables().next().unwrap_or(Switches::TABLE))
    }

    fn build<S: Settings>(&self, table: Table) -> S {
        let value = |setting: &Setting| {
            self.resolve(table.name, setting).map(|(value, _)| (setting.key.into(), value))
        };
        S::from_values(table.settings.iter().filter_map(value).collect())
    }

    /// A setting's value and the last layer to shape it. `None` leaves the default.
    pub fn resolve(&self, table: &str, setting: &Setting) -> Option<(Value, &Layer)> {
        let mut resolved: Option<(Value, &Layer)> = None;
        for (layer, assignment) in
            self.assignments().filter(|(_, it)| it.table == table && setting.takes(&it.key))
        {
            let ignore = |key: &str, why: &str| {
                self.report(layer, assignment.line, format!("`{table}.{key}` is ignored{why}."))
            };
            let sound = self.sound_entries(layer, assignment, setting);
            let given = sound.as_ref().unwrap_or(&assignment.value);
            let entry = setting.is_open().then(|| json!({&assignment.key: given}));
            if let Err(error) = (setting.check)(entry.as_ref().unwrap_or(given)) {
                ignore(&assignment.key, &format!(": {}", plainly(&error)));
                continue;
            }
            let current =
                resolved.as_ref().map_or_else(setting.default, |(value, _)| value.clone());
            let project =
                if layer.origin == Origin::User { Project::Sets } else { setting.project };
            let admits = |key: &str, wanted: &Value| {
                let refusal = match project {
                    Project::Sets | Project::Adds => None,
                    Project::Never => Some(": only the user's own tenter.toml can set it"),
                    Project::Tightens(is_no_looser) if is_no_looser(key, wanted, &current) => None,
                    _ if *wanted == current || self.is_trusted(layer) => None,
                    _ => Some(
                        " until you run `tenter trust`, because it loosens a guard or names a command",
                    ),
                };
                refusal
                    .inspect(|why| {
                        ignore(format!("{}.{key}", assignment.key).trim_end_matches('.'), why)
                    })
                    .is_none()
            };
            let value = match (given, &current) {
                (Value::Object(wanted), _) if setting.is_open() => {
                    let mut all = current.clone();
                    for (key, wanted) in wanted.iter().filter(|(key, wanted)| admits(key, wanted)) {
                        all[&assignment.key][key] = wanted.clone();
                    }
                    all
                }
                (Value::Object(wanted), Value::Object(entries)) => {
                    let admitted = wanted.iter().filter(|(key, wanted)| admits(key, wanted));
                    entries
                        .iter()
                        .chain(admitted)
                        .map(|(key, value)| (key.clone(), value.clone()))
                        .collect()
                }
                (Value::Array(wanted), Value::Array(items)) if matches!(project, Project::Adds) => {
                    items.iter().chain(wanted).cloned().collect()
                }
                (wanted, _) if admits("", wanted) => wanted.clone(),
                _ => continue,
            };
            resolved = Some((value, layer));
        }
        resolved
    }

    /// A list that layers add to, less its faulty entries: a slip in one rule leaves the rest at work.
    fn sound_entries(
        &self,
        layer: &Layer,
        assignment: &Assignment,
        setting: &Setting,
    ) -> Option<Value> {
        let Assignment { table, key, value, line, entry_lines } = assignment;
        let entries = value.as_array().filter(|_| matches!(setting.project, Project::Adds))?;
        (setting.check)(value).err()?;
        let is_sound = |(index, entry): &(usize, &Value)| {
            let Err(error) = (setting.check)(&json!([entry])) else { return true };
            let message =
                format!("entry {} of `{table}.{key}` is ignored: {}.", index + 1, plainly(&error));
            self.report(layer, *entry_lines.get(*index).unwrap_or(line), message);
            false
        };
        Some(entries.iter().enumerate().filter(is_sound).map(|(_, entry)| entry.clone()).collect())
    }

    pub fn is_trusted(&self, layer: &Layer) -> bool {
        layer.origin == Origin::User
            || self.trusts_all
            || self.state.as_deref().is_some_and(|state| layer.is_trusted(state))
    }

    /// Reports unknown keys in these tables, and headings that nearly name one of them.
    /// Other headings may belong to hooks that the caller has never heard of.
    fn check_keys(&self, tables: &[Table]) {
        let names = || tables.iter().map(|it| it.name);
        for (layer, Assignment { table, key, value, line, .. }) in self.assignments() {
            let named = || tables.iter().filter(|it| it.name == table);
            let keys = || named().flat_map(|it| it.settings).map(|it| it.key);
            let mistake = if named().next().is_some() {
                if named().flat_map(|it| it.settings).any(|it| it.takes(key)) {
                    continue;
                }
                format!("is not a setting.{}", text::suggestion(key, keys()))
            } else if let Some(name) = names().find(|name| text::is_slip(table, name)) {
                format!("is ignored: there is no `{table}`. Did you mean `{name}`?")
            } else if names().any(|name| name == key) && (value.is_object() || table == "hooks") {
                format!("is ignored: each hook has a heading of its own. Write `[{key}]`.")
            } else {
                continue;
            };
            self.report(layer, *line, format!("`{table}.{key}` {mistake}"));
        }
    }

    pub fn assignments(&self) -> impl Iterator<Item = (&Layer, &Assignment)> {
        self.layers
            .iter()
            .flat_map(|layer| layer.assignments.iter().map(move |assignment| (layer, assignment)))
    }

    fn report(&self, layer: &Layer, line: usize, message: String) {
        let problem = Problem { path: layer.path.clone(), line, message };
        let mut problems = self.problems.borrow_mut();
        if problems.len() < MOST_PROBLEMS && !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    /// What has been found wrong in the files, and in the settings asked for so far.
    pub fn problems(&self) -> Ref<'_, [Problem]> {
        Ref::map(self.problems.borrow(), Vec::as_slice)
    }
}

/// Serde names Rust's types, which mean nothing to whoever wrote the file.
fn plainly(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let Some((given, wanted)) = message.rsplit_once(", expected ") else { return message };
    let wanted = match wanted {
        "u8" => "a whole number from 0 to 255",
        "u16" => "a whole number from 0 to 65535",
        "u32" | "u64" | "usize" => "a whole number from 0",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "a sequence" => "a list in square brackets",
        "a map" => "a table",
        other => other,
    };
    format!("{given}, expected {wanted}")
}
