//! One view of what a call writes, moves or deletes, through an edit tool or the shell.
//!
//! ```ignore
//! for write in ctx.writes().iter().filter(|write| !write.removes()) {
//!     for line in write.added() { /* line.number, line.text */ }
//! }
//! ```
//!
//! It works before the call and after it. No file is read until its text is asked for.

mod lines;
mod shell;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use once_cell::unsync::OnceCell;
use serde_json::Value;

pub use lines::{Added, added_lines};
pub(crate) use shell::paths;
pub use shell::transfers;

use crate::context::Context;
use crate::protocol::{Edit, Replacement};
use crate::shell::effects::Mode;
use crate::shell::unknown::is_unknown;
use crate::shell::{Call, is_known};
use crate::{dirs, files};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// Creates the file or changes its content.
    Writes,
    /// Puts a file or a folder here. For a move, the source has a `MovesAway` of its own.
    Receives {
        from: PathBuf,
        moves: bool,
    },
    MovesAway {
        to: PathBuf,
    },
    Deletes {
        recursive: bool,
    },
}

pub struct Write<'a> {
    /// Absolute, with links left alone. From the shell it may hold [unknown](crate::shell::unknown) text.
    pub path: PathBuf,
    pub action: Action,
    /// The shell's call that does it. `None` for an edit tool.
    pub call: Option<&'a Call>,
    ctx: &'a Context,
    content: Content<'a>,
    before: OnceCell<Option<Cow<'a, str>>>,
    after: OnceCell<Option<Cow<'a, str>>>,
    fragments: OnceCell<(String, String)>,
}

#[derive(Clone)]
enum Content<'a> {
    Gone,
    Tool(Edit<'a>),
    Printed(Mode, String),
    CopyOf(PathBuf),
}

impl Context {
    /// Each path on this machine that the call writes, moves or deletes, in order.
    pub fn writes(&self) -> Vec<Write<'_>> {
        let Some((file, edit)) = self.event.file().zip(self.event.edit()) else {
            return shell::writes(self);
        };
        vec![Write::new(self, &self.cwd().join(file), Action::Writes, Content::Tool(edit))]
    }
}

/// `..` after a link leads to the parent of its target, so only the disk can remove it.
fn tidy(path: &Path) -> PathBuf {
    let climbs = path.components().any(|part| part == Component::ParentDir);
    if climbs { dirs::resolve_parent(path) } else { dirs::normalize(path) }
}

impl<'a> Write<'a> {
    fn new(ctx: &'a Context, path: &Path, action: Action, content: Content<'a>) -> Self {
        let (before, after, fragments) = Default::default();
        Self { path: tidy(path), action, call: None, ctx, content, before, after, fragments }
    }

    /// The file's name, or nothing if it is not UTF-8.
    pub fn name(&self) -> &str {
        files::name(&self.path)
    }

    /// Whether the whole path is known.
    pub fn is_known(&self) -> bool {
        is_known(&self.path.to_string_lossy())
    }

    /// The path for a message.
    pub fn show(&self) -> String {
        files::one_line(&self.ctx.line().show(&self.ctx.dirs.show(&self.path)))
    }

    /// Whether nothing is left at the path.
    pub fn removes(&self) -> bool {
        matches!(self.content, Content::Gone)
    }

    /// Whether it makes a file where there was none. After a shell call that cannot be told.
    pub fn creates(&self) -> bool {
        match self.ctx.event.is_after_call() {
            true => self.ctx.event.edit_created_file(),
            false => !self.removes() && self.path.symlink_metadata().is_err(),
        }
    }

    /// The text before the call. `None` for a new or binary file, and where it cannot be known.
    pub fn before(&self) -> Option<&str> {
        let event = &self.ctx.event;
        let find = || match &self.content {
            _ if !event.is_after_call() => self.on_disk(),
            Content::Tool(_) if event.text_before_edit().is_some() => {
                event.text_before_edit().map(Cow::Borrowed)
            }
            Content::Printed(Mode::Append, text) => {
                Some(self.after()?.strip_suffix(text.as_str())?.to_owned().into())
            }
            _ => None,
        };
        self.before.get_or_init(find).as_deref()
    }

    /// The whole text after the call. `None` if the file is gone or binary, or any of it is unknown.
    pub fn after(&self) -> Option<&str> {
        let has_run = self.ctx.event.is_after_call();
        let find = || match &self.content {
            Content::Gone => None,
            Content::Tool(Edit::Whole(Some(text))) => Some(Cow::Borrowed(*text)),
            // The disk comes second, because a formatter may be rewriting the file right now.
            Content::Tool(Edit::Replacements(edits)) => {
                let applied = apply(self.before().unwrap_or_default(), edits).map(Cow::Owned);
                applied.or_else(|| self.on_disk().filter(|_| has_run))
            }
            _ if has_run => self.on_disk(),
            Content::Tool(Edit::Whole(None)) => self.on_disk(),
            Content::Tool(Edit::Cell { .. }) | Content::Printed(Mode::Edit, _) => None,
            Content::CopyOf(source) => files::read_text(source).map(Cow::Owned),
            Content::Printed(mode, text) => {
                let text = Some(self.ctx.line().text(text)).filter(|text| is_known(text))?;
                let kept = if *mode == Mode::Append { self.before() } else { None };
                Some((kept.unwrap_or_default().to_owned() + &text).into())
            }
        };
        self.after.get_or_init(find).as_deref()
    }

    /// The texts to compare, old and new. Where the whole file cannot be known, as for a notebook's
    /// cell or `sed -i`, they are the parts that the call shows, without what is unknown in them.
    pub fn change(&self) -> (&str, &str) {
        let is_whole = match &self.content {
            Content::Tool(Edit::Cell { .. }) => false,
            Content::Tool(Edit::Replacements(_))
            | Content::Printed(Mode::Append | Mode::Edit, _) => {
                !self.ctx.event.is_after_call() || self.before().is_some()
            }
            _ => true,
        };
        if is_whole && let Some(after) = self.after() {
            return (self.before().unwrap_or_default(), after);
        }
        let (old, new) = self.fragments.get_or_init(|| self.fragments());
        (old, new)
    }

    /// The lines that the result has and the file did not, numbered within [`change`](Self::change).
    pub fn added(&self) -> Vec<Added<'_>> {
        let (old, new) = self.change();
        added_lines(old, new)
    }

    fn fragments(&self) -> (String, String) {
        match &self.content {
            Content::Tool(Edit::Replacements(edits)) => {
                edits.iter().map(|it| (format!("{}\n", it.old), format!("{}\n", it.new))).collect()
            }
            Content::Tool(Edit::Cell { id, source }) => {
                let old = self.before().zip(*id).and_then(|(book, id)| cell_source(book, id));
                (old.unwrap_or_default(), source.to_string())
            }
            Content::Printed(_, text) => {
                let known = self.ctx.line().text(text).replace(is_unknown, " ");
                (self.before().unwrap_or_default().into(), known)
            }
            _ => Default::default(),
        }
    }

    fn on_disk(&self) -> Option<Cow<'a, str>> {
        // Today's file may hold the very text that a past call added.
        (!self.ctx.is_replay).then(|| files::read_text(&self.path))?.map(Cow::Owned)
    }
}

/// `None` if the text to replace is not there.
fn apply(text: &str, edits: &[Replacement]) -> Option<String> {
    edits.iter().try_fold(text.to_owned(), |mut text, edit| {
        if edit.old.is_empty() {
            return text.trim().is_empty().then(|| edit.new.into());
        }
        // The client shows the model a CRLF file with plain line breaks.
        if !text.contains(edit.old) {
            text = Some(text.replace("\r\n", "\n")).filter(|text| text.contains(edit.old))?;
        }
        Some(text.replacen(edit.old, edit.new, if edit.all { usize::MAX } else { 1 }))
    })
}

fn cell_source(notebook: &str, id: &str) -> Option<String> {
    let notebook: Value = serde_json::from_str(notebook).ok()?;
    let cells = notebook["cells"].as_array()?;
    let by_position = || cells.get(id.strip_prefix("cell-")?.parse::<usize>().ok()?);
    match &cells.iter().find(|cell| cell["id"] == id).or_else(by_position)?["source"] {
        Value::Array(lines) => Some(lines.iter().filter_map(Value::as_str).collect()),
        source => source.as_str().map(Into::into),
    }
}
