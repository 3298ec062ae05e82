use std::collections::HashMap;

use tenter::dashes::{self, DASHES, Markup};
use tenter::prelude::*;
use tenter::writes::added_lines;
use tenter::{files, text};

hook! {
    /// Catches em dashes and en dashes as they enter a prose file.
    ///
    /// It asks for other punctuation, and shows where. A dash that the file already had is left
    /// alone, even in a line that was reworded. So is one in code or in a URL, and an en dash
    /// between digits.
    name: "prose-guard",
    on: &[PostToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"file_path":"notes.md","content":"Fast \u2014 and small."}}"#,
    run: check,
}

settings! {
    pub struct Settings in "prose-guard" {
        /// The extensions of prose files.
        #[project(Sets)]
        extensions: Vec<String> = ["md", "mdx", "markdown", "txt", "rst", "adoc"].map(Into::into).into(),
        /// The characters to catch.
        #[project(Sets)]
        characters: Vec<char> = DASHES.into(),
        /// Globs of files to leave alone, from the project's root.
        #[project(Adds)]
        exclude: Vec<String> = Vec::new(),
    }
}

const MAX_EXCERPTS: usize = 5;
/// Bytes shown on each side of a dash.
const CONTEXT: usize = 40;

fn check(ctx: &Context) -> Result<Verdict> {
    let (settings, writes): (Settings, _) = (ctx.settings(), ctx.writes());
    let Some(write) = writes.first() else { return Ok(Verdict::PASS) };
    let extension = files::extension(&write.path);
    if !settings
        .extensions
        .iter()
        .any(|it| it.trim_start_matches(['*', '.']).eq_ignore_ascii_case(&extension))
        || files::matches_from(ctx.dirs.project(), &settings.exclude, &write.path)
    {
        return Ok(Verdict::PASS);
    }
    let (old, new) = write.change();
    let only_in =
        |text, other| Dash::only_in(text, other, &settings.characters, Markup::of(&extension));
    let mut dashes = only_in(new, old);
    if !dashes.is_empty() {
        discount(&mut dashes, only_in(old, new));
    }
    let found = match dashes.len() {
        0 => return Ok(Verdict::PASS),
        1 => "1 dash".into(),
        many => format!("{many} dashes"),
    };
    dashes.dedup_by_key(|dash| dash.line);
    let excerpts: String = dashes.iter().take(MAX_EXCERPTS).map(Dash::excerpt).collect();
    Ok(Verdict::block(format!("This edit added {found} to {}:{excerpts}", write.show())).instead(
        "Edit again with a comma, a colon, brackets or a full stop. For a range, write \"to\".",
    ))
}

struct Dash<'a> {
    line: usize,
    before: &'a str,
    /// Starts with the dash.
    after: &'a str,
}

impl<'a> Dash<'a> {
    /// Those in the lines of `text` that `other` does not have.
    fn only_in(text: &'a str, other: &str, characters: &[char], markup: Markup) -> Vec<Self> {
        let offsets = dashes::find(text, characters, markup);
        let lines = if offsets.is_empty() { Vec::new() } else { added_lines(other, text) };
        let place = |at: usize| {
            let line = lines.get(lines.partition_point(|it| it.offset + it.text.len() <= at))?;
            let before = &text[text.ceil_char_boundary(at.saturating_sub(CONTEXT))..at];
            let after = &text[at..text.floor_char_boundary(at + CONTEXT)];
            (line.offset <= at).then_some(Self { line: line.number, before, after })
        };
        offsets.into_iter().filter_map(place).collect()
    }

    /// The word on each side.
    fn neighbours(&self) -> [&'a str; 2] {
        let words =
            |text: &'a str| text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
        [words(self.before).next_back(), words(self.after).next()].map(Option::unwrap_or_default)
    }

    fn excerpt(&self) -> String {
        let (before, after) = (self.before.rsplit('\n').next(), self.after.lines().next());
        let around = [before, after].map(Option::unwrap_or_default).concat();
        format!("\n  line {}: {}", self.line, text::excerpt(&around, 2 * CONTEXT))
    }
}

/// Takes out the dashes that the replaced lines had. One is known by both its neighbours or, where
/// the wording changed right beside it, by one of them.
fn discount(new: &mut Vec<Dash>, mut old: Vec<Dash>) {
    for sides in [0..2, 0..1, 1..2] {
        let mut spare: HashMap<Vec<String>, Vec<Dash>> = HashMap::new();
        let key = |dash: &Dash| {
            dash.neighbours()[sides.clone()].iter().map(|it| it.to_lowercase()).collect()
        };
        old.into_iter().for_each(|dash| spare.entry(key(&dash)).or_default().push(dash));
        new.retain(|dash| spare.get_mut(&key(dash)).and_then(Vec::pop).is_none());
        old = spare.into_values().flatten().collect();
    }
}
