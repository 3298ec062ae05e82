//! The languages: built in, and added or changed under `[checks.<language>]`.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter::config::{Setting, Table};
use tenter::prelude::*;
use tenter::shell::is_among;
use tenter::{files, text};

use super::tools::{self, Job, Tool};

pub(super) struct BuiltIn {
    /// Its name, and others that users may call it by.
    names: &'static str,
    extensions: &'static str,
    markers: &'static str,
    /// Where a test would go. `{dir}` is the source's folder, from the project's root.
    pub test_path: &'static str,
    pub tools: &'static [Tool],
}

/// What Prettier or Biome formats besides code.
const WEB_FILES: &str = "json jsonc json5 css scss less md mdx yaml yml html vue graphql";

const GRADLE: &str = "pom.xml build.gradle build.gradle.kts";

#[rustfmt::skip]
const BUILT_IN: &[BuiltIn] = &[
    BuiltIn { names: "javascript typescript js ts", extensions: "ts tsx mts cts js jsx mjs cjs", markers: "package.json tsconfig.json",
        test_path: "{dir}/{stem}.test.{ext}", tools: tools::JAVASCRIPT },
    BuiltIn { names: "rust rs", extensions: "rs", markers: "Cargo.toml", test_path: "tests/{stem}.rs", tools: tools::RUST },
    BuiltIn { names: "python py", extensions: "py pyi", markers: "pyproject.toml setup.py setup.cfg requirements.txt",
        test_path: "tests/test_{stem}.py", tools: tools::PYTHON },
    BuiltIn { names: "go golang", extensions: "go", markers: "go.mod", test_path: "{dir}/{stem}_test.go", tools: tools::GO },
    BuiltIn { names: "java", extensions: "java", markers: GRADLE, test_path: "src/test/{below_main}/{stem}Test.java", tools: &[] },
    BuiltIn { names: "kotlin", extensions: "kt", markers: GRADLE, test_path: "src/test/{below_main}/{stem}Test.kt", tools: &[] },
    BuiltIn { names: "csharp c# cs", extensions: "cs", markers: "", test_path: "tests/{stem}Tests.cs", tools: &[] },
    BuiltIn { names: "ruby rb", extensions: "rb", markers: "Gemfile", test_path: "test/{stem}_test.rb", tools: &[] },
    BuiltIn { names: "php", extensions: "php", markers: "composer.json", test_path: "tests/{stem}Test.php", tools: &[] },
    BuiltIn { names: "swift", extensions: "swift", markers: "Package.swift", test_path: "Tests/{stem}Tests.swift", tools: &[] },
];

/// A language that is built in, such as "typescript" or "go", or one added under `[checks]`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct LanguageName(String);

impl TryFrom<String> for LanguageName {
    type Error = String;

    /// Any name may be the user's own, so only a near miss is refused.
    fn try_from(name: String) -> Result<Self, String> {
        let mut known =
            BUILT_IN.iter().flat_map(|it| it.names.split(' ')).filter(|it| it.len() > 4);
        match known.find(|known| built_in(&name).is_none() && text::is_slip(&name, known)) {
            Some(known) => Err(format!("`{name}` is no language (did you mean `{known}`?)")),
            None => Ok(Self(name)),
        }
    }
}

/// One language's commands. Each is a program and its arguments; an empty one turns that check off.
#[derive(Default, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Row {
    /// File extensions, besides those that are built in.
    extensions: Vec<String>,
    /// Files that mark the root of a project, in place of those that are built in.
    markers: Vec<String>,
    types: Option<Vec<String>>,
    build: Option<Vec<String>>,
    lint: Option<Vec<String>>,
    /// Fails for a badly formatted `{file}`.
    format: Option<Vec<String>>,
    /// Formats `{file}` in place.
    pub fix: Option<Vec<String>>,
    /// `{file}` is a test file, and is left out to run every test.
    test: Option<Vec<String>>,
    /// Matches one problem in the output, with the groups `file`, `line`, `level`, `code` and `message`.
    pub pattern: Option<String>,
}

impl Row {
    pub fn command(&self, job: Job) -> Option<&[String]> {
        match job {
            Job::Types => &self.types,
            Job::Build => &self.build,
            Job::Lint => &self.lint,
            Job::Format => &self.format,
            Job::Test => &self.test,
        }
        .as_deref()
    }

    fn has_extension(&self, extension: &str) -> bool {
        let is_it = |it: &String| it.trim_start_matches(['*', '.']).eq_ignore_ascii_case(extension);
        self.extensions.iter().any(is_it)
    }
}

/// The `[checks]` table, for the `settings` of each hook that uses the runner.
pub const CHECKS: Table = Table {
    name: "checks",
    settings: &[Setting::of::<BTreeMap<LanguageName, Row>>(
        "<language>",
        "Commands in place of the built-in ones, or for another language. Under [checks.python]:\n\
         lint = [\"pylint\", \"{file}\"]. See docs/checks.md.",
        Project::IfTrusted,
        || serde_json::json!({}),
    )],
};

/// By each language's first name, under which the headings for its other names are merged.
fn rows(ctx: &Context) -> BTreeMap<String, Row> {
    let Some((written, _)) = ctx.config().resolve(CHECKS.name, &CHECKS.settings[0]) else {
        return BTreeMap::new();
    };
    let mut rows = serde_json::json!({});
    for (_, heading) in ctx.config().assignments().filter(|(_, it)| it.table == CHECKS.name) {
        let name = built_in(&heading.key).map_or(&*heading.key, |it| first(it.names));
        for (cell, value) in written[&heading.key].as_object().into_iter().flatten() {
            rows[name][cell] = value.clone();
        }
    }
    serde_json::from_value(rows).unwrap_or_default()
}

fn built_in(name: &str) -> Option<&'static BuiltIn> {
    BUILT_IN.iter().find(|it| is_among(it.names, &name.to_lowercase()))
}

fn first(names: &str) -> &str {
    names.split(' ').next().unwrap_or_default()
}

/// Rows that can never apply, or whose pattern cannot be used.
pub fn self_check(ctx: &Context) -> Vec<String> {
    let fault = |(name, row): (String, Row)| {
        if built_in(&name).is_none() && row.extensions.is_empty() {
            let suggestion = text::suggestion(&name, BUILT_IN.iter().map(|it| first(it.names)));
            return Some(format!(
                "[checks.{name}] needs `extensions`, as it is not built in.{suggestion}"
            ));
        }
        let error = super::readers::compile(&row.pattern?).err()?;
        Some(format!("[checks.{name}]: {error:#}"))
    };
    rows(ctx).into_iter().filter_map(fault).collect()
}

#[derive(Clone)]
pub struct Language {
    pub name: String,
    pub(super) built_in: Option<&'static BuiltIn>,
    pub(super) row: Row,
}

impl Language {
    /// The language of a file of code.
    pub fn of(ctx: &Context, file: &Path) -> Option<Self> {
        Self::by_extension(ctx, &files::extension(file))
    }

    /// The same, but JSON, CSS, Markdown and the like go to JavaScript's formatters.
    pub fn formatting(ctx: &Context, file: &Path) -> Option<Self> {
        let is_web = || is_among(WEB_FILES, &files::extension(file)) && !files::is_lockfile(file);
        Self::of(ctx, file).or_else(|| is_web().then(|| Self::by_extension(ctx, "js"))?)
    }

    fn by_extension(ctx: &Context, extension: &str) -> Option<Self> {
        let mut rows = rows(ctx);
        let claimed = rows.iter().find(|(_, row)| row.has_extension(extension));
        let name = match claimed {
            Some((name, _)) => name.clone(),
            None => {
                first(BUILT_IN.iter().find(|it| is_among(it.extensions, extension))?.names).into()
            }
        };
        Some(Self { built_in: built_in(&name), row: rows.remove(&name).unwrap_or_default(), name })
    }

    fn is_called(&self, name: &str) -> bool {
        name.eq_ignore_ascii_case(&self.name)
            || self.built_in.is_some_and(|it| is_among(it.names, &name.to_lowercase()))
    }

    /// Whether a hook's `languages` covers it. An empty list covers all.
    pub fn is_among(&self, names: &[LanguageName]) -> bool {
        names.is_empty() || names.iter().any(|name| self.is_called(&name.0))
    }

    pub fn has_file(&self, file: &Path) -> bool {
        let extension = files::extension(file);
        self.row.has_extension(&extension)
            || self.built_in.is_some_and(|it| is_among(it.extensions, &extension))
    }

    pub fn markers(&self) -> Vec<&str> {
        match self.built_in {
            Some(it) if self.row.markers.is_empty() => it.markers.split_whitespace().collect(),
            _ => self.row.markers.iter().map(String::as_str).collect(),
        }
    }

    pub fn test_path(&self) -> &'static str {
        self.built_in.map_or("tests/{stem}_test.{ext}", |it| it.test_path)
    }

    pub(super) fn tools(&self) -> &'static [Tool] {
        self.built_in.map_or(&[], |it| it.tools)
    }
}
