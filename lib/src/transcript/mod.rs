//! A session's transcript: read from its end, or onward from a stored offset.
//!
//! Memory is bounded by the longest row. Rows that are torn, unknown or huge are skipped. The
//! client writes late, so the newest reply, and the call that a hook is asked about, may be missing.

mod bookmarks;
mod exchanges;
mod lines;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::iter;
use std::path::{Path, PathBuf};

pub use bookmarks::Bookmarks;
pub use exchanges::Exchange;
pub(crate) use lines::Lines;
use memchr::memmem::Finder;

use crate::protocol::row;
pub use crate::protocol::row::{Item, Outcome, Part, Row, Tokens, ToolCall, ToolResult};

/// How many bytes from the end are searched for the newest turn.
const RECENT: u64 = 1 << 20;

/// The transcript as it was when opened.
pub struct Transcript {
    pub path: PathBuf,
    file: File,
    end: u64,
}

impl Transcript {
    /// `None` when it cannot be read.
    pub fn open(path: &Path) -> Option<Self> {
        // Asked first, because opening a named pipe would wait for its writer.
        let end = path.metadata().ok().filter(|meta| meta.is_file())?.len();
        Some(Self { path: path.into(), file: File::open(path).ok()?, end })
    }

    /// Its size. Whatever is written from now on lies after this offset.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// The rows from `offset` on, which moves past each row that is taken. Store it, and the next
    /// call reads only what is new. A file that has shrunk is read again from its start.
    pub fn after<'a>(&'a self, offset: &'a mut u64) -> impl Iterator<Item = Row> + 'a {
        self.after_with(offset, "")
    }

    /// The same, but quicker where each row of interest has `needle` in its JSON.
    pub fn after_with<'a>(
        &'a self,
        offset: &'a mut u64,
        needle: &'a str,
    ) -> impl Iterator<Item = Row> + 'a {
        let mut next = self.reader(offset, needle);
        iter::from_fn(move || next(offset))
    }

    /// Gives the next row each time that it is handed the offset.
    fn reader<'a>(
        &'a self,
        offset: &mut u64,
        needle: &'a str,
    ) -> impl FnMut(&mut u64) -> Option<Row> + use<'a> {
        if *offset > self.end {
            *offset = 0;
        }
        let (mut lines, needle) = (Lines::new(&self.file), Finder::new(needle));
        move |offset| {
            while *offset < self.end {
                let (start, line_break) = (*offset, lines.next_break(*offset, self.end));
                let line = lines.line(start, line_break.unwrap_or(self.end));
                let wanted = line.filter(|line| needle.find(line).is_some());
                let row = wanted.and_then(|line| Row::parse(start, line));
                match line_break {
                    Some(at) => *offset = at + 1,
                    None if row.is_some() => *offset = self.end,
                    // The rest of this line may be on its way.
                    None => break,
                }
                if row.is_some() {
                    return row;
                }
            }
            None
        }
    }

    pub fn newest_first(&self) -> impl Iterator<Item = Row> {
        self.back_to(0)
    }

    /// The rows from the newest back to `floor`, an offset.
    pub fn back_to(&self, floor: u64) -> impl Iterator<Item = Row> {
        self.lines_back_to(floor, Row::parse)
    }

    /// The same for only the rows that may hold a call or its result. No other is parsed.
    pub fn tool_rows_back_to(&self, floor: u64) -> impl Iterator<Item = Row> {
        let finder = Finder::new(row::TOOL_USE);
        self.lines_back_to(floor, move |start, line| {
            finder.find(line).and_then(|_| Row::parse(start, line))
        })
    }

    /// The same for the rows that hold neither, among which are all prompts and notifications.
    pub fn talk_back_to(&self, floor: u64) -> impl Iterator<Item = Row> {
        let finder = Finder::new(row::TOOL_BLOCK);
        self.lines_back_to(floor, move |start, line| {
            finder.find(line).is_none().then(|| Row::parse(start, line))?
        })
    }

    /// The newest typed prompt at or after `floor`.
    pub fn last_prompt(&self, floor: u64) -> Option<Row> {
        self.talk_back_to(floor).find(Row::is_prompt)
    }

    fn lines_back_to<T>(
        &self,
        floor: u64,
        read: impl Fn(u64, &[u8]) -> Option<T>,
    ) -> impl Iterator<Item = T> {
        let (mut lines, mut end) = (Lines::new(&self.file), self.end);
        iter::from_fn(move || {
            while end > floor {
                let start = lines.line_start(floor, end)?;
                let row = lines.line(start, end).and_then(|line| read(start, line));
                end = start.saturating_sub(1);
                if row.is_some() {
                    return row;
                }
            }
            None
        })
    }

    /// The rows since the last typed prompt, newest first.
    pub fn turn(&self) -> impl Iterator<Item = Row> {
        self.newest_first().take_while(|row| !row.is_prompt())
    }

    /// The [`turn_id`](crate::protocol::Event::turn_id) of the newest turn in it, if its rows say.
    pub fn last_turn(&self) -> Option<String> {
        self.lines_back_to(self.end.saturating_sub(RECENT), |_, line| row::turn_of(line)).next()
    }

    /// The text of the model's newest message in this turn.
    pub fn last_reply(&self) -> Option<String> {
        let mut parts = self.turn().filter(|row| !row.is_sidechain).filter_map(Row::into_part);
        let Part { message, text, .. } = parts.next()?;
        let earlier = parts.take_while(|part| !message.is_empty() && part.message == message);
        let mut texts: Vec<_> = iter::once(text).chain(earlier.map(|part| part.text)).collect();
        texts.retain(|text| !text.is_empty());
        texts.reverse();
        (!texts.is_empty()).then(|| texts.join("\n"))
    }

    /// The transcripts of the session's subagents, in the order of their names.
    pub fn subagents(&self) -> impl Iterator<Item = Self> + use<> {
        let entries = fs::read_dir(self.path.with_extension("").join("subagents"));
        let mut paths: Vec<_> =
            entries.into_iter().flatten().flatten().map(|it| it.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
        paths.sort();
        paths.into_iter().filter_map(|path| Self::open(&path))
    }
}
