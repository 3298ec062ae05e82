pub mod schema;

use std::collections::{HashMap, HashSet};
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};
use tenter::config::{Audit, Config, Layer, Origin, Problem, Setting};
use tenter::dirs::Dirs;
use tenter::text;

use crate::ui::{self, paint, println};

/// Show the settings in effect here, and the file that each comes from
///
/// The output is TOML. Exits 1 if a file has a mistake.
#[derive(clap::Args)]
pub struct Args {
    /// Only these hooks or tables
    #[arg(value_name = "HOOK")]
    names: Vec<String>,
    /// Only what a file sets
    #[arg(long)]
    changed: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the JSON schema of tenter.toml
    #[arg(long, exclusive = true)]
    schema: bool,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        if self.schema {
            println!("{:#}", schema::generate());
            return Ok(ExitCode::SUCCESS);
        }
        let dirs = Dirs::new(None);
        let config = Config::load(&dirs);
        let mut settings = effective(&config);
        let mut tables = Vec::new();
        for name in &self.names {
            if settings.iter().all(|setting| setting.table != name) {
                crate::catalog::program(name)?;
            }
            let read = tenter_hooks::find(name).into_iter().flat_map(|hook| hook.settings);
            tables.extend(read.map(|table| table.name).chain([name.as_str()]));
        }
        settings.retain(|it| tables.is_empty() || tables.contains(&it.table));
        settings.retain(|it| !self.changed || it.source.is_some());
        if self.json {
            print_json(&settings);
        } else {
            print_toml(&settings, &dirs);
        }

        for (_, waiting) in held_back(&config, &Config::load(&dirs).as_if_trusted()) {
            let (place, name) = (waiting.place(&dirs), waiting.name());
            ui::warn(format_args!("{place}: `{name}` counts only after `tenter trust`."));
        }
        Ok(if warn_of_mistakes(&dirs) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

/// A setting with the value that it has here.
pub struct Effective<'a> {
    pub table: &'static str,
    setting: &'static Setting,
    /// The setting's own or, in a table that takes any key, the one that was given.
    key: String,
    value: Value,
    /// The last layer to shape it, and the line there.
    source: Option<(&'a Layer, usize)>,
}

impl Effective<'_> {
    pub fn name(&self) -> String {
        format!("{}.{}", self.table, self.key)
    }

    pub fn assignment(&self) -> String {
        let entry = (self.key != self.setting.key).then(|| json!({&self.key: self.value}));
        text::clean(&self.setting.assignment(entry.as_ref().unwrap_or(&self.value)))
    }

    pub fn place(&self, dirs: &Dirs) -> String {
        self.source
            .map_or(String::new(), |(layer, line)| format!("{}:{line}", dirs.show(&layer.path)))
    }

    fn layer(&self) -> &'static str {
        match self.source.map(|(layer, _)| layer.origin) {
            None => "default",
            Some(Origin::User) => "user",
            Some(Origin::Project) => "project",
            Some(Origin::Local) => "local",
        }
    }
}

/// Every setting of every hook, once, and each table's together.
fn all_settings() -> Vec<(&'static str, &'static Setting)> {
    let tables: Vec<_> = tenter_hooks::all().flat_map(|hook| hook.tables()).collect();
    let settings = tables.iter().flat_map(|table| table.settings.iter().map(|it| (table.name, it)));
    let mut seen = HashSet::new();
    let mut settings: Vec<_> =
        settings.filter(|(table, it)| seen.insert((*table, it.key))).collect();
    // A hook may read another's table, and its switches still come first.
    settings.sort_by_key(|(table, it)| (*table, !matches!(it.key, "enabled" | "shadow")));
    settings
}

fn effective(config: &Config) -> Vec<Effective<'_>> {
    let resolve = |(table, setting): (&'static str, &'static Setting)| {
        let one =
            |key: &str, value, source| Effective { table, setting, key: key.into(), value, source };
        match config.resolve(table, setting) {
            Some((Value::Object(entries), _)) if setting.is_open() && !entries.is_empty() => {
                entries
                    .iter()
                    .map(|(key, value)| {
                        one(key, value.clone(), source_of_entry(config, table, key, value))
                    })
                    .collect()
            }
            Some((value, layer)) if !setting.is_open() => {
                let assignment =
                    layer.assignments.iter().rfind(|it| it.table == table && it.key == setting.key);
                vec![one(setting.key, value, assignment.map(|it| (layer, it.line)))]
            }
            _ => vec![one(setting.key, (setting.default)(), None)],
        }
    };
    all_settings().into_iter().flat_map(resolve).collect()
}

/// The last place to give the entry a part that it still has.
fn source_of_entry<'a>(
    config: &'a Config,
    table: &str,
    key: &str,
    value: &Value,
) -> Option<(&'a Layer, usize)> {
    let has_a_part_of = |given: &Value| {
        given.as_object().into_iter().flatten().any(|(name, part)| value[name] == *part)
    };
    let places = config.assignments().filter(|(_, it)| it.table == table && it.key == key);
    places.filter(|(_, it)| has_a_part_of(&it.value)).last().map(|(layer, it)| (layer, it.line))
}

/// The settings that trust would change: as they are, if they are there at all, and as they would be.
pub fn held_back<'a>(
    now: &'a Config,
    trusted: &'a Config,
) -> Vec<(Option<Effective<'a>>, Effective<'a>)> {
    let mut now: HashMap<_, _> = effective(now).into_iter().map(|it| (it.name(), it)).collect();
    let pairs = effective(trusted).into_iter().map(|then| (now.remove(&then.name()), then));
    pairs.filter(|(now, then)| now.as_ref().is_none_or(|now| now.value != then.value)).collect()
}

pub fn audit(dirs: &Dirs) -> Audit {
    Config::load(dirs).audit(&tenter_hooks::all().collect::<Vec<_>>())
}

/// Returns whether there was a certain one.
pub fn warn_of_mistakes(dirs: &Dirs) -> bool {
    let Audit { mistakes, strangers } = audit(dirs);
    for Problem { path, line, message } in mistakes.iter().chain(strangers.iter().map(|(_, it)| it))
    {
        ui::warn(text::clean(&format!("{}:{line}: {message}", dirs.show(path))));
    }
    !mistakes.is_empty()
}

fn print_json(settings: &[Effective]) {
    let mut tables = json!({});
    for it in settings {
        let file = it.source.map(|(layer, _)| layer.path.to_string_lossy());
        let line = it.source.map(|(_, line)| line);
        tables[it.table][&it.key] =
            json!({"value": it.value, "layer": it.layer(), "file": file, "line": line});
    }
    println!("{tables:#}");
}

fn print_toml(settings: &[Effective], dirs: &Dirs) {
    let table = |settings: &[Effective]| {
        let lines = settings.iter().map(|it| {
            let style = if it.source.is_some() { ui::CODE } else { ui::DIM };
            let source = format!("# {} {}", it.layer(), it.place(dirs));
            format!("\n{:38}  {}", it.assignment(), paint(style, source.trim_end()))
        });
        paint(ui::BOLD, format!("[{}]", settings[0].table)) + &lines.collect::<String>()
    };
    let tables: Vec<_> = settings.chunk_by(|a, b| a.table == b.table).map(table).collect();
    if tables.is_empty() {
        println!("# Every setting has its default.");
    } else {
        println!("{}", tables.join("\n\n"));
    }
}
