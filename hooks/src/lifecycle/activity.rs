//! What a session has changed and has still to do, from the calls in its transcript.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::protocol::TodoChange;
use tenter::text;
use tenter::transcript::{Item, Outcome, Transcript};

const MAX_FILES: usize = 30;
const MAX_TODOS: usize = 30;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Activity {
    /// The start of the newest row that has been read.
    offset: u64,
    /// The latest first.
    pub files: Vec<PathBuf>,
    todos: Vec<Todo>,
}
session_state!(Activity in "activity", version 1);

#[derive(Clone, Serialize, Deserialize)]
struct Todo {
    /// An item of a list that is written whole has none.
    id: Option<String>,
    subject: String,
    is_open: bool,
}

impl Activity {
    pub fn of(ctx: &Context, deadline: Instant) -> Result<Self> {
        ctx.session().update(|known: &mut Self| {
            ctx.transcript().inspect(|transcript| known.catch_up(transcript, deadline));
            known.clone()
        })
    }

    pub fn open_todos(&self) -> impl Iterator<Item = &String> {
        self.todos.iter().filter(|todo| todo.is_open).map(|todo| &todo.subject).take(MAX_TODOS)
    }

    /// Reads from the end, so that the deadline costs only the oldest news.
    fn catch_up(&mut self, transcript: &Transcript, deadline: Instant) {
        if self.offset > transcript.end() {
            *self = Self::default();
        }
        let (mut files, mut changes, mut results) = (Vec::new(), Vec::new(), HashMap::new());
        for row in
            transcript.tool_rows_back_to(self.offset).take_while(|_| Instant::now() < deadline)
        {
            self.offset = self.offset.max(row.offset);
            let calls = match row.item {
                Item::Assistant(part) => part.calls,
                Item::Results(found) => {
                    for result in found {
                        let start = result.text[..result.text.floor_char_boundary(80)].to_owned();
                        results.insert(result.call, (result.outcome, start));
                    }
                    continue;
                }
                _ => continue,
            };
            for call in calls.into_iter().rev() {
                let (outcome, result) =
                    results.remove(&call.id).unwrap_or((Outcome::Succeeded, String::new()));
                // A command that failed may have written something first.
                if outcome == Outcome::Refused || outcome == Outcome::Failed && call.tool != "Bash"
                {
                    continue;
                }
                if let Some(change) = call.todo_change(&result) {
                    changes.push(change);
                } else if files.len() < MAX_FILES {
                    let past = Context::new(call.into_event(row.cwd.as_deref()));
                    let writes = past.writes().into_iter().rev().filter(|write| write.is_known());
                    add_files(&mut files, writes.map(|write| write.path));
                }
            }
        }
        add_files(&mut files, std::mem::take(&mut self.files));
        self.files = files;
        changes.into_iter().rev().for_each(|change| self.apply(change));
    }

    fn apply(&mut self, change: TodoChange) {
        let open =
            |id, subject: String| Todo { id, subject: text::excerpt(&subject, 200), is_open: true };
        match change {
            TodoChange::List(items) => {
                self.todos.retain(|todo| todo.id.is_some());
                self.todos.extend(items.into_iter().map(|subject| open(None, subject)));
            }
            TodoChange::Created { id, subject } => {
                self.todos.retain(|todo| todo.id.as_ref() != Some(&id));
                self.todos.push(open(Some(id), subject));
            }
            TodoChange::Updated { id, is_open, subject } => {
                if let Some(todo) = self.todos.iter_mut().find(|it| it.id.as_ref() == Some(&id)) {
                    let is_open = is_open.unwrap_or(todo.is_open);
                    *todo =
                        Todo { is_open, ..open(Some(id), subject.unwrap_or(todo.subject.clone())) };
                }
            }
        }
    }
}

fn add_files(files: &mut Vec<PathBuf>, older: impl IntoIterator<Item = PathBuf>) {
    for file in older {
        if files.len() < MAX_FILES && !file.starts_with("/dev") && !files.contains(&file) {
            files.push(file);
        }
    }
}
