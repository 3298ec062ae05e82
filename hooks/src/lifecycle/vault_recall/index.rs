//! The index of the notes: one file, of which a search reads only what it needs.
//!
//! ```text
//! {"version":1,"notes":2,"words":25,"seal":7}  how many notes, the size of the next part, and a checksum
//! tax 0! 98                                    each word, in order, with the notes that have it; ! is in the title
//! {"path":"...","title":"...",...}             each note, in the order of paths; its number is its offset in this part
//! ```

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Write;
use std::fs::{self, File};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::{files, state, text};

use super::words::{Outline, keywords};
use crate::lifecycle::notes;

const VERSION: u32 = 1;
/// How much of a note is searched for headings and tags.
const MAX_NOTE: u64 = 256 << 10;

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    notes: usize,
    words: u64,
    seal: Option<u64>,
}

/// A file's time of change and its size.
type Stamp = (i64, i64, u64);
type Listing = [(String, Stamp)];

#[derive(Serialize, Deserialize)]
pub struct Note {
    pub path: String,
    pub title: String,
    stamp: Stamp,
    title_words: String,
    other_words: String,
}

impl Note {
    fn read(path: &str, stamp: Stamp) -> Option<Self> {
        let Outline { title, topics } =
            Outline::of(&files::read_start(path.as_ref(), MAX_NOTE).ok()?);
        let name = Path::new(path).file_stem()?.to_str()?;
        let title = text::excerpt(title.as_deref().unwrap_or(name), 120);
        let (main, others) =
            (keywords(&format!("{title} {name}")), keywords(&text::clean(&topics)));
        let join = |words: Vec<&String>| {
            words.into_iter().map(String::as_str).collect::<Vec<_>>().join(" ")
        };
        let (title_words, other_words) =
            (join(main.iter().collect()), join(others.difference(&main).collect()));
        Some(Self { path: path.into(), title, stamp, title_words, other_words })
    }
}

pub struct Index {
    reader: BufReader<File>,
    /// Where a search has left the reader, which would ask the system.
    at: u64,
    pub notes: usize,
    /// Where the words start and end.
    words: (u64, u64),
    seal: Option<u64>,
}

impl Index {
    /// `None` for a file that is missing, damaged or of another version. It is simply made again.
    pub fn open(file: &Path) -> Option<Self> {
        let (mut reader, mut line) = (BufReader::new(File::open(file).ok()?), String::new());
        let start = reader.read_line(&mut line).ok()? as u64;
        let header =
            serde_json::from_str::<Header>(&line).ok().filter(|it| it.version == VERSION)?;
        let end = start
            .checked_add(header.words)
            .filter(|end| file.metadata().is_ok_and(|it| *end <= it.len()))?;
        Some(Self {
            reader,
            at: start,
            notes: header.notes,
            words: (start, end),
            seal: header.seal,
        })
    }

    /// Whether it is undamaged and was made of just these files, which takes no parsing to see.
    fn was_made_of(mut self, listing: &Listing) -> bool {
        let mut body = Vec::new();
        self.reader.read_to_end(&mut body).is_ok() && self.seal == Some(seal(listing, &body))
    }

    /// The best matches, of which equals are in the order of their paths.
    pub fn search(&mut self, keywords: &BTreeSet<String>, most: usize) -> Vec<Note> {
        // Each note's score, and its evidence, of which it needs 2.
        let mut found: HashMap<u64, (f64, u32)> = HashMap::new();
        for line in keywords.iter().filter_map(|word| self.line_of(word)).collect::<Vec<_>>() {
            let holders: Vec<_> = line.split_whitespace().skip(1).collect();
            let weight = (1.0 + self.notes as f64 / holders.len() as f64).ln();
            let is_rare = holders.len() <= (self.notes / 50).clamp(1, 10);
            for holder in holders {
                let Ok(note) = holder.trim_end_matches('!').parse() else { continue };
                let (in_title, (score, evidence)) =
                    (holder.ends_with('!'), found.entry(note).or_default());
                *score += if in_title { 2.0 * weight } else { weight };
                *evidence += if in_title && is_rare { 2 } else { 1 };
            }
        }
        let mut ranked: Vec<_> =
            found.into_iter().filter(|(_, (_, evidence))| *evidence >= 2).collect();
        ranked.sort_unstable_by(|(a, (a_score, _)), (b, (b_score, _))| {
            b_score.total_cmp(a_score).then(a.cmp(b))
        });
        let start = self.words.1;
        let notes = ranked.into_iter().filter_map(|(note, _)| {
            serde_json::from_slice::<Note>(&self.line_at(start.checked_add(note)?)?).ok()
        });
        notes.filter(|note| Path::new(&note.path).exists()).take(most).collect()
    }

    /// A binary search over the lines of words.
    fn line_of(&mut self, word: &str) -> Option<String> {
        let (mut low, mut high) = self.words;
        while low < high {
            let middle = low + (high - low) / 2;
            let start = middle - 1 + self.line_at(middle - 1)?.len() as u64;
            let line = if start < high { self.line_at(start)? } else { Vec::new() };
            match line
                .split(|byte| *byte == b' ')
                .next()
                .filter(|it| !it.is_empty())
                .map(|it| it.cmp(word.as_bytes()))
            {
                Some(std::cmp::Ordering::Equal) => return String::from_utf8(line).ok(),
                Some(std::cmp::Ordering::Less) => low = start + line.len() as u64,
                _ => high = middle,
            }
        }
        None
    }

    fn line_at(&mut self, offset: u64) -> Option<Vec<u8>> {
        let mut line = Vec::new();
        self.reader.seek_relative(offset.checked_signed_diff(self.at)?).ok()?;
        self.at = offset + self.reader.read_until(b'\n', &mut line).ok()? as u64;
        Some(line)
    }

    fn into_notes(mut self) -> Option<BTreeMap<String, Note>> {
        let mut lines = String::new();
        self.reader
            .seek(SeekFrom::Start(self.words.1))
            .and_then(|_| self.reader.read_to_string(&mut lines))
            .ok()?;
        let notes = lines.lines().map(|line| serde_json::from_str::<Note>(line).ok());
        notes.map(|note| note.map(|note| (note.path.clone(), note))).collect()
    }
}

/// Brings the index up to date, reading only the notes that have changed. False if time ran out.
pub fn refresh(
    file: &Path,
    folders: &[PathBuf],
    exclude: &[String],
    deadline: Option<Instant>,
) -> Result<bool> {
    let (mut seen, is_late) = (HashSet::new(), || deadline.is_some_and(|it| Instant::now() >= it));
    let mut listing = Vec::new();
    for entry in folders.iter().flat_map(|folder| notes::under(folder, exclude)) {
        if is_late() {
            return Ok(false);
        }
        let Some((path, meta)) = entry.path().to_str().zip(entry.metadata().ok()) else { continue };
        // Links can lead to one note by many paths.
        if seen.insert((meta.dev(), meta.ino())) {
            listing.push((path.to_owned(), (meta.mtime(), meta.mtime_nsec(), meta.size())));
        }
    }
    if Index::open(file).is_some_and(|index| index.was_made_of(&listing)) {
        return Ok(true);
    }
    let mut known = Index::open(file).and_then(Index::into_notes).unwrap_or_default();
    let mut all = BTreeMap::new();
    for (path, stamp) in &listing {
        if is_late() {
            return Ok(false);
        }
        let note = known.remove(path).filter(|note| note.stamp == *stamp);
        all.extend(note.or_else(|| Note::read(path, *stamp)).map(|note| (path.clone(), note)));
    }
    // Left out of the seal, a note that could not be read is tried again next time.
    listing.retain(|(path, _)| all.contains_key(path));
    let index = encode(&all, &listing)?;
    if !fs::read(file).is_ok_and(|old| old == index.as_bytes()) {
        state::write_bytes(file, index.as_bytes())?;
    }
    Ok(true)
}

/// Ties all that follows an index's header to the files that it was made of.
fn seal(listing: &Listing, body: &[u8]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((listing, body))
}

fn encode(all: &BTreeMap<String, Note>, listing: &Listing) -> Result<String> {
    let (mut holders, mut notes) = (BTreeMap::<&str, String>::new(), String::new());
    for note in all.values() {
        for (words, mark) in [(&note.title_words, "!"), (&note.other_words, "")] {
            for word in words.split_whitespace() {
                write!(holders.entry(word).or_default(), " {}{mark}", notes.len())?;
            }
        }
        writeln!(notes, "{}", serde_json::to_string(note)?)?;
    }
    let words: String =
        holders.iter().flat_map(|(word, holders)| [word, holders.as_str(), "\n"]).collect();
    let body = format!("{words}{notes}");
    let seal = Some(seal(listing, body.as_bytes()));
    let header = Header { version: VERSION, notes: all.len(), words: words.len() as u64, seal };
    Ok(format!("{}\n{body}", serde_json::to_string(&header)?))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_index_is_written_again_only_if_it_is_unsealed_damaged_or_behind() {
        let dir = tempfile::tempdir().unwrap();
        let (file, note) = (dir.path().join("index"), dir.path().join("a.md"));
        let refreshed = || {
            assert!(refresh(&file, &[dir.path().into()], &[], None).unwrap());
            (fs::read_to_string(&file).unwrap(), file.metadata().unwrap().ino())
        };
        fs::write(&note, "# Taxes").unwrap();
        let first = refreshed();
        assert_eq!(refreshed(), first);
        let whole = first.0;
        for spoiled in [&whole.replace("seal", "other"), &whole[..whole.len() - 9]] {
            fs::write(&file, spoiled).unwrap();
            assert_eq!(refreshed().0, whole);
        }
        fs::write(&note, "# Postgres").unwrap();
        assert!(refreshed().0.contains("Postgres"));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 64,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_word_is_found_if_and_only_if_it_was_stored(
            stored in prop::collection::btree_set("[abé]{1,4}", 0..40),
            asked in prop::collection::vec("[abé]{1,4}", 20),
        ) {
            let note = |word: &String| {
                let (path, title, other_words) = (word.clone(), String::new(), String::new());
                (path.clone(), Note { path, title, stamp: (0, 0, 0), title_words: word.clone(), other_words })
            };
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, encode(&stored.iter().map(note).collect(), &[]).unwrap()).unwrap();
            let mut index = Index::open(file.path()).unwrap();
            for word in stored.iter().chain(&asked) {
                prop_assert_eq!(index.line_of(word).is_some(), stored.contains(word));
            }
        }
    }
}
