//! How far a session's transcript and those of its subagents have been read.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Exchange, Row, Transcript};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Bookmarks(BTreeMap<String, u64>);

impl Bookmarks {
    /// Hands over the new rows that have `needle` in their JSON, one file after another.
    pub fn read_on(&mut self, main: Transcript, needle: &str, mut take: impl FnMut(&str, Row)) {
        for (name, transcript) in files(main) {
            let offset = self.0.entry(name.clone()).or_default();
            transcript.after_with(offset, needle).for_each(|row| take(&name, row));
        }
    }

    /// The same for the calls of the wanted tools, each with its result.
    pub fn exchanges(
        &mut self,
        main: Transcript,
        is_wanted: fn(&str) -> bool,
        mut take: impl FnMut(Exchange),
    ) {
        for (name, transcript) in files(main) {
            transcript.exchanges(self.0.entry(name).or_default(), is_wanted).for_each(&mut take);
        }
    }

    /// Passes over all that has been written so far.
    pub fn at_end(main: Transcript) -> Self {
        Self(files(main).map(|(name, transcript)| (name, transcript.end())).collect())
    }
}

fn files(main: Transcript) -> impl Iterator<Item = (String, Transcript)> {
    let subagents = main.subagents();
    std::iter::once(main).chain(subagents).map(|it| (crate::files::name(&it.path).into(), it))
}
