mod languages;
mod mask;

use std::collections::{BTreeMap, HashMap};

use tenter::commit::Change;
use tenter::prelude::*;
use tenter::writes::{Added, added_lines};
use tenter::{files, text};

use languages::Language;

hook! {
    /// Keeps debugging leftovers out of a commit.
    ///
    /// It blocks a commit that adds `console.log`, `console.debug` or `debugger` (JavaScript,
    /// TypeScript, Vue, Svelte), `dbg!` (Rust), `breakpoint()` or `pdb.set_trace()` (Python), or
    /// `runtime.Breakpoint()` (Go). It reads the added lines of the version being committed.
    ///
    /// Comments and strings pass, and so do vendored, generated and minified files, merge commits,
    /// and a line whose lint rule is suppressed, as by `// eslint-disable-line no-console`,
    /// `#[allow(clippy::dbg_macro)]`, `# noqa: T100` or `//nolint`.
    name: "pre-commit-guard",
    on: &[PreToolUse.of(Tools::SHELL)],
    settings: &[Settings::TABLE],
    tools: &["git"],
    example: r#"{"tool_input":{"command":"git commit -am 'Fix the form'"}}"#,
    timeout: 120,
    run: check,
}

settings! {
    pub struct Settings in "pre-commit-guard" {
        /// More code to catch, by extension, such as `{ rb = ["binding.pry"] }`. Each is plain text,
        /// matched as whole words.
        #[project(Sets)]
        extra: BTreeMap<String, Vec<String>> = BTreeMap::new(),
        /// Globs of files that may print and pause, from the repository's root.
        #[project(Sets)]
        exclude: Vec<String> = ["scripts/**", "bin/**", "examples/**"].map(Into::into).into(),
    }
}

const MAX_LISTED: usize = 20;
/// Nobody writes a longer line by hand.
const MINIFIED_LINE: usize = 1000;

fn check(ctx: &Context) -> Result<Verdict> {
    let commits = match ctx.commits() {
        Ok(commits) => commits,
        Err(error) => return Ok(ctx.could_not_run("The search for debugging leftovers", error)),
    };
    for commit in commits.iter().filter(|commit| !commit.is_merge) {
        let (settings, _lock): (Settings, _) = (ctx.settings(), commit.lock_to_read(ctx));
        let is_ours = |change: &&Change| {
            let path = &change.path;
            !(files::is_vendored(path)
                || files::is_generated(path)
                || files::matches(&settings.exclude, path))
        };
        let changes = commit.changes.iter().filter(|change| change.is_certain()).filter(is_ours);
        let mut found: Vec<_> =
            changes.clone().flat_map(|change| leftovers(change, &settings)).collect();
        if !found.is_empty() {
            discount_moved(&mut found, changes);
        }
        let found: Vec<_> = found.into_iter().map(|it| it.place).collect();
        if !found.is_empty() {
            let count = text::count(found.len(), "debugging statement");
            return Ok(Verdict::block(format!("This commit adds {count}:{}", text::listing(found, MAX_LISTED)))
                .instead("Remove each and stage the file again. If one is meant to stay, suppress the lint rule for its line."));
        }
    }
    Ok(Verdict::PASS)
}

struct Leftover {
    /// `file:line: statement`.
    place: String,
    gist: String,
}

/// A line without what a formatter would change.
fn gist(line: &str) -> String {
    line.replace(|c: char| c.is_whitespace() || c == ';', "").replace('\'', "\"")
}

/// A statement that was only indented, formatted or moved to another file is an old one.
fn discount_moved<'a>(found: &mut Vec<Leftover>, changes: impl Iterator<Item = &'a Change>) {
    let mut removed: HashMap<String, usize> = HashMap::new();
    for change in changes {
        let old = change.old_text().unwrap_or_default();
        for line in added_lines(change.text().unwrap_or_default(), &old) {
            *removed.entry(gist(line.text)).or_default() += 1;
        }
    }
    found.retain(|it| {
        removed.get_mut(&it.gist).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    });
}

fn leftovers(change: &Change, settings: &Settings) -> Vec<Leftover> {
    let extension = files::extension(&change.path);
    let language = Language::of(&extension);
    let is_its = |key: &str| key.trim_start_matches(['*', '.']).eq_ignore_ascii_case(&extension);
    let extra = settings.extra.iter().filter(|(key, _)| is_its(key)).flat_map(|(_, list)| list);
    let statements: Vec<_> = language.statements_with(extra).collect();
    let occurs = |text: &&str| statements.iter().any(|it| text.contains(it.name));
    let Some(text) = statements.first().and_then(|_| change.text()).filter(occurs) else {
        return Vec::new();
    };
    let code = mask::code_of(text, language.syntax, &extension);
    let suppressions = language.suppressions(text, &code);
    let judge = |line: Added| {
        let range = line.offset..line.offset + line.text.len();
        let mut found = statements.iter().filter(|it| it.is_in(&code, range.clone()));
        let statement = found.find(|it| !suppressions.cover(it, line.number))?;
        let place = format!("{}:{}: {}", change.show(), line.number, statement.name);
        Some(Leftover { place, gist: gist(line.text) })
    };
    change
        .added()
        .into_iter()
        .filter(|line| line.text.len() <= MINIFIED_LINE)
        .filter_map(judge)
        .collect()
}
