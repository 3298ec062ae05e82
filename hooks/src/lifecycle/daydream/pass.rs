//! One pass: notes go to the model, and ideas to the journal.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::ensure;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tenter::model::{Access, Model, Preset};
use tenter::prelude::*;
use tenter::state::{self, Stored};
use tenter::{files, text};

use super::Settings;

const PROMPT: &str = include_str!("prompt.md");
const BRIEF: &str = "Draft a one-page brief in Markdown for the idea below: the problem, the proposal, \
    the smallest experiment that would test it, and what could sink it. Answer with the brief alone.";
const MAX_NOTE: u64 = 16 << 10;
const MAX_IDEAS: usize = 3;

#[derive(Clone, Serialize, Deserialize)]
pub struct Idea {
    #[serde(default)]
    pub title: String,
    #[serde(default, alias = "description", alias = "summary")]
    pub idea: String,
    novelty: f64,
    value: f64,
    feasibility: f64,
}

impl Idea {
    pub fn score(&self) -> f64 {
        self.novelty * self.value * self.feasibility
    }
}

/// What a pass leaves for `daydream-surface`.
#[derive(Default, Serialize, Deserialize)]
pub struct Digest {
    pub notes: Vec<String>,
    pub best: Option<Idea>,
    pub brief: Option<PathBuf>,
    pub failure: Option<String>,
}

impl Stored for Digest {
    const VERSION: u32 = 1;
}

/// Two or three of the notes at random, in a combination that `is_new` accepts.
pub fn pick(mut all: Vec<PathBuf>, is_new: impl Fn(&[PathBuf]) -> bool) -> Option<Vec<PathBuf>> {
    let dice = RandomState::new();
    all.sort_by_cached_key(|note| dice.hash_one(note));
    let pairs = (1..all.len()).flat_map(|a| (0..a).map(move |b| vec![a, b]));
    let triples =
        pairs.clone().flat_map(|pair| (0..pair[1]).map(move |c| [&pair[..], &[c]].concat()));
    let notes = |indices: Vec<usize>| {
        let mut notes: Vec<_> = indices.into_iter().map(|index| all[index].clone()).collect();
        notes.sort();
        Some(notes).filter(|notes| is_new(notes))
    };
    match dice.hash_one(()) % 2 {
        0 => pairs.chain(triples).find_map(notes),
        _ => triples.chain(pairs).find_map(notes),
    }
}

/// Fills in the digest as far as it gets.
pub fn run(ctx: &Context, folder: &Path, picked: &[PathBuf], digest: &mut Digest) -> Result<()> {
    let settings: Settings = ctx.settings();
    let model = Model::new(Preset::Claude, Access::Nothing, &settings.command, &settings.model);
    // Where no project's settings or instructions apply.
    let nowhere = tempfile::tempdir()?;
    let ask = |request: String| {
        model.ask(nowhere.path(), &request, Duration::from_secs(settings.timeout))
    };
    let prompt = match &*settings.prompt_file {
        "" => PROMPT.into(),
        file => fs::read_to_string(ctx.dirs.of_user(file))
            .with_context(|| format!("cannot read {file}"))?,
    };
    let quote = |note: &PathBuf| {
        Some(format!(
            "\n<note name={:?}>\n{}\n</note>\n",
            files::name(note),
            files::read_start(note, MAX_NOTE).ok()?
        ))
    };
    let material: String = picked.iter().filter_map(quote).collect();
    digest.notes = picked.iter().map(|note| ctx.dirs.show_whole(note)).collect();

    let ideas = ideas_in(&ask(format!("{prompt}\n{material}"))?)?;
    let Some(best) = ideas.first() else { return Ok(()) };
    let now = Timestamp::now().to_zoned_datetime(text::local_zone());
    let journal = folder.join(format!("journal-{}.md", now.strftime("%Y-%m")));
    let mut entries = match fs::read(&journal) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
            b"<!-- tenter-daydream: 1 -->\n".into()
        }
        entries => entries?,
    };
    entries.extend(
        format!("\n## {}\nFrom {}\n\n", now.strftime("%F %H:%M"), digest.notes.join(", ")).bytes(),
    );
    for it @ Idea { title, idea, novelty, value, feasibility } in &ideas {
        let scores = format!("novelty {novelty}, value {value}, feasibility {feasibility}");
        entries.extend(format!("- **{title}** ({:.2}: {scores}) {idea}\n", it.score()).bytes());
    }
    state::write_bytes(&journal, &entries)?;
    digest.best = Some(best.clone());

    if best.score() + f64::EPSILON >= settings.brief_at {
        let brief = ask(format!("{BRIEF}\n\n{}: {}\n{material}", best.title, best.idea))?;
        let file = folder.join(format!("brief-{}.md", now.strftime("%F-%H%M%S")));
        state::write_bytes(&file, format!("{brief}\n").as_bytes())?;
        digest.brief = Some(file);
    }
    Ok(())
}

/// The best first. Models wrap JSON in prose and fences, however they are asked.
fn ideas_in(answer: &str) -> Result<Vec<Idea>> {
    let list_at = |(start, _): (usize, &str)| {
        let value = serde_json::Deserializer::from_str(&answer[start..])
            .into_iter::<Value>()
            .next()?
            .ok()?;
        Vec::<Idea>::deserialize(value.get("ideas").unwrap_or(&value)).ok()
    };
    let found = answer.match_indices(['{', '[']).take(20).find_map(list_at);
    let mut ideas = found.context("the model's answer was not a JSON list of scored ideas")?;
    ideas.truncate(MAX_IDEAS);
    for it in &mut ideas {
        let is_scored =
            [it.novelty, it.value, it.feasibility].iter().all(|it| (0.0..=1.0).contains(it));
        ensure!(is_scored, "the model gave a score outside 0 to 1");
        (it.title, it.idea) = (text::excerpt(&it.title, 100), text::excerpt(&it.idea, 600));
    }
    ideas.sort_by(|a, b| b.score().total_cmp(&a.score()));
    Ok(ideas)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_combination_is_used_once() {
        let (all, mut used) = (["a", "b", "c", "d"].map(PathBuf::from), Vec::new());
        while let Some(picked) = pick(all.to_vec(), |it| !used.contains(&it.to_vec())) {
            used.push(picked);
        }
        assert_eq!(used.len(), 6 + 4);
    }

    #[test]
    fn ideas_are_found_in_prose_and_bad_scores_are_refused() {
        let idea = |title, value| {
            format!(r#"{{"title":"{title}","novelty":1,"value":{value},"feasibility":1}}"#)
        };
        let answer = format!("See [1]:\n```json\n[{}, {}]\n```", idea("a", 0.2), idea("b", 0.9));
        assert_eq!(ideas_in(&answer).unwrap()[0].title, "b");
        assert!(ideas_in(r#"{"ideas": []}"#).unwrap().is_empty());
        assert!(
            ideas_in(&format!("[{}]", idea("a", 7.0))).is_err() && ideas_in("No idea.").is_err()
        );
    }
}
