mod index;
mod words;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use index::{Index, Note};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenter::prelude::*;
use tenter::{prose, state, text, worker};

hook! {
    /// Points the model to notes that you already have, in any folder of Markdown.
    ///
    /// A prompt's keywords are matched against each note's file name, title, headings, tags and
    /// aliases, rare words weighing more. The model gets the path and title of the best few, once in a
    /// session, and never a note's text. It does nothing until `dirs` is set.
    ///
    /// It keeps its own index. That of a large collection is brought up to date in the background, so
    /// a new note can take a prompt or two to appear.
    name: "vault-recall",
    on: &[UserPromptSubmit.always()],
    settings: &[Settings::TABLE],
    example: r#"{"prompt":"How did we set up the Postgres replica?"}"#,
    worker: Some(refresh_in_background),
    run: recall,
}

settings! {
    pub struct Settings in "vault-recall" {
        /// The folders of notes, such as "~/Notes".
        #[project(Never)]
        dirs: Vec<String> = Vec::new(),
        /// How many notes one prompt may bring up.
        #[project(Sets)]
        max_results: usize = 3,
        /// Globs for the folders and files to leave out, in any case.
        #[project(Adds)]
        exclude: Vec<String> = [".*", "node_modules", "archive", "archives", "_archive", "backup", "backups", "template", "templates", "_templates"].map(String::from).into(),
        /// Further words that say nothing about a prompt's subject.
        #[project(Adds)]
        stop_words: Vec<String> = Vec::new(),
    }
}

const MIN_PROMPT: usize = 15;
/// How much of a prompt is searched for, in bytes.
const MAX_PROMPT: usize = 2000;
const PATIENCE: Duration = Duration::from_millis(200);
/// Up to this many notes, looking for changes costs a prompt next to nothing.
const SMALL: usize = 500;
const RECHECK_AFTER: Duration = Duration::from_secs(60);

#[derive(Default, Serialize, Deserialize)]
struct Offered {
    paths: BTreeSet<String>,
}
session_state!(Offered in "vault-recall", version 1);

struct Vault {
    folders: Vec<PathBuf>,
    exclude: Vec<String>,
    index: PathBuf,
}

impl Vault {
    fn new(ctx: &Context, settings: &Settings) -> Result<Self> {
        let folders: Vec<_> = settings.dirs.iter().map(|dir| ctx.dirs.of_user(dir)).collect();
        let name = text::digest(format!("{folders:?}{:?}", settings.exclude));
        let index = ctx.dirs.state()?.join(format!("vault/{name:.16}.index"));
        Ok(Self { folders, exclude: settings.exclude.clone(), index })
    }

    /// The index, as fresh as it can be made without keeping the user waiting.
    fn open(&self, ctx: &Context) -> Result<Option<Index>> {
        let (known, checked) = (Index::open(&self.index), self.index.with_extension("checked"));
        let is_large = known.as_ref().is_some_and(|index| index.notes > SMALL);
        if is_large && state::idle_time(&checked).is_some_and(|idle| idle < RECHECK_AFTER) {
            return Ok(known);
        }
        let Some(lock) = state::try_lock(&self.index)? else { return Ok(known) };
        if !is_large && self.refresh(Some(Instant::now() + PATIENCE))? {
            return Ok(Index::open(&self.index));
        }
        state::write_bytes(&checked, b"")?;
        worker::spawn(ctx, &(), Some(lock))?;
        Ok(known)
    }

    fn refresh(&self, deadline: Option<Instant>) -> Result<bool> {
        index::refresh(&self.index, &self.folders, &self.exclude, deadline)
    }
}

fn refresh_in_background(ctx: &Context, _: Value) -> Result<()> {
    Vault::new(ctx, &ctx.settings())?.refresh(None).map(drop)
}

fn recall(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    let prompt = ctx.typed_prompt().filter(|it| it.text().chars().nth(MIN_PROMPT - 1).is_some());
    let Some(prompt) = prompt.filter(|_| !settings.dirs.is_empty()) else {
        return Ok(Verdict::PASS);
    };
    let Some(mut index) = Vault::new(ctx, &settings)?.open(ctx)? else { return Ok(Verdict::PASS) };
    let prose = prose::without_urls(prompt.unmarked());
    let keywords = words::keywords(&prose[..prose.floor_char_boundary(MAX_PROMPT)]);
    let keywords = &keywords - &words::keywords(&settings.stop_words.join(" "));
    let mut notes = index.search(&keywords, settings.max_results);
    if !notes.is_empty() {
        notes = ctx.session().update(|offered: &mut Offered| {
            notes.retain(|note| offered.paths.insert(note.path.clone()));
            notes
        })?;
    }
    if notes.is_empty() {
        return Ok(Verdict::PASS);
    }
    let line =
        |Note { path, title, .. }: &Note| format!("\n- {}: {title}", tenter::files::one_line(path));
    let list: String = notes.iter().map(line).collect();
    Ok(Verdict::note(format!(
        "Notes of the user's that may bear on this. Reading them is optional:{list}"
    )))
}
