//! Checks whole files against every hook. A running hook checks only what it reads.

use std::path::Path;

use super::{Assignment, Config, Layer, Origin, Problem};
use crate::hook::Hook;
use crate::text;

pub struct Audit {
    /// Lines that cannot be used as they are written.
    pub mistakes: Vec<Problem>,
    /// Tables that none of the hooks reads, each at its first key. They may be for the user's own.
    pub strangers: Vec<(String, Problem)>,
}

impl Config {
    /// One `tenter.toml` or `tenter.local.md`, wherever it is.
    pub fn of_file(path: &Path) -> Self {
        let is_markdown = path.extension().is_some_and(|extension| extension == "md");
        let origin = if is_markdown { Origin::Local } else { Origin::User };
        let mut problems = Vec::new();
        let layers = Vec::from_iter(Layer::read(origin, path.into(), &mut problems));
        Self { layers, state: None, trusts_all: false, problems: problems.into() }
    }

    /// What the settings would be after `tenter trust`.
    pub fn as_if_trusted(self) -> Self {
        Self { trusts_all: true, ..self }
    }

    /// Waiting for trust is no mistake, so it is left out.
    pub fn audit(self, hooks: &[&Hook]) -> Audit {
        let config = self.as_if_trusted();
        let tables: Vec<_> = hooks.iter().flat_map(|hook| hook.tables()).collect();
        config.check_keys(&tables);
        for table in &tables {
            table.settings.iter().for_each(|setting| drop(config.resolve(table.name, setting)));
        }
        let mut mistakes = config.problems().to_vec();
        mistakes.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));

        let names = || tables.iter().map(|table| table.name);
        let mut strangers: Vec<(String, Problem)> = Vec::new();
        for (layer, Assignment { table, line, .. }) in config.assignments() {
            let is_reported = mistakes.iter().any(|it| (&it.path, it.line) == (&layer.path, *line))
                || strangers.iter().any(|(name, _)| name == table);
            if !is_reported
                && strangers.len() < super::MOST_PROBLEMS
                && !names().any(|name| name == table)
            {
                let message =
                    format!("tenter has no `{table}`.{}", text::suggestion(table, names()));
                strangers.push((
                    table.clone(),
                    Problem { path: layer.path.clone(), line: *line, message },
                ));
            }
        }
        Audit { mistakes, strangers }
    }
}
