use std::collections::BTreeMap;
use std::env;

use serde::{Deserialize, Serialize};
use tenter::files;
use tenter::prelude::*;

use super::checks::{self, Language, LanguageName, Project};
use super::finder;

hook! {
    /// Encourages writing the test first.
    ///
    /// When a source file that is about to be edited or created has no test, it says once where
    /// one would go. It knows JavaScript, TypeScript, Rust, Python, Go, Java, Kotlin, C#, Ruby, PHP
    /// and Swift. Tests, declarations, configuration, migrations, scripts and examples are never gated.
    name: "tdd-gate",
    on: &[PreToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE, checks::CHECKS],
    example: r#"{"tool_input":{"file_path":"src/price.ts"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "tdd-gate" {
        /// `true` blocks the edit until the test exists. So does `TDD_GATE_BLOCK=1`.
        #[project(Sets)]
        block: bool = false,
        /// Globs of files that need no test.
        #[project(Adds)]
        exclude: Vec<String> = Vec::new(),
        /// Blocks for each file, after which it passes.
        #[project(Sets)]
        max_blocks: u32 = 3,
        /// The languages to gate, such as ["typescript", "java"]. Empty is all.
        #[project(Sets)]
        languages: Vec<LanguageName> = Vec::new(),
    }
}

#[rustfmt::skip]
const EXEMPT: &[&str] = &[
    "*.d.{ts,mts,cts}", "*.config.*", ".*rc.*", "*.stories.*", "*.pyi", "__init__.py", "setup.py", "build.rs",
    "Package.swift", "migrations", "Migrations", "db/migrate", "scripts", "examples", "benches", "*.cy.*", "*.test-d.*", "e2e", "__mocks__",
];

#[derive(Default, Serialize, Deserialize)]
struct Counts {
    files: BTreeMap<String, u32>,
}
session_state!(Counts in "tdd-gate", version 1);

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let project = ctx.event.file().and_then(|file| {
        let language = Language::of(ctx, file).filter(|it| it.is_among(&settings.languages))?;
        Project::find(ctx, language, file, true)
    });
    let Some(project) = project else { return Ok(Verdict::PASS) };
    let is_excluded = |root| files::matches_from(root, &settings.exclude, &project.file);
    let path = project.file.strip_prefix(project.tree()).unwrap_or(&project.file);
    if finder::is_test(path)
        || files::matches(EXEMPT, path)
        || is_excluded(ctx.dirs.project())
        || is_excluded(&project.root)
    {
        return Ok(Verdict::PASS);
    }

    let blocks = settings.block || env::var("TDD_GATE_BLOCK").is_ok_and(|it| it == "1");
    let most = if blocks { settings.max_blocks } else { 0 };
    let key = project.file.to_string_lossy().into_owned();
    let is_rust = project.language.name == "rust";
    let adds_test =
        || ctx.writes().iter().any(|it| finder::has_inline_tests(&it.path, it.change().1));
    if ctx.session().peek::<Counts>().files.get(&key).is_some_and(|count| *count > most)
        || is_rust && adds_test()
        || !finder::tests_of(&project).is_empty()
        || project.is_ignored()
    {
        return Ok(Verdict::PASS);
    }

    let (file, test) =
        (project.show(), files::one_line(&ctx.dirs.show(&finder::suggested_path(&project))));
    let place =
        if is_rust { format!("a `#[cfg(test)]` module in the file, or {test}") } else { test };
    ctx.session().update(|counts: &mut Counts| {
        let count = counts.files.entry(key).or_default();
        *count += 1;
        match *count - 1 {
            earlier if earlier > most => Verdict::PASS,
            _ if !blocks => Verdict::note(format!(
                "{file} has no test. Consider writing one first, in {place}."
            )),
            earlier if earlier < most => Verdict::block(format!(
                "{file} has no test. Write one first, in {place}, and then make this edit again."
            )),
            _ => Verdict::notice(format!("{file} still has no test, and its edits now pass.")),
        }
    })
}
