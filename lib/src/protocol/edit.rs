//! The calls of the client's edit tools.

use serde_json::Value;

use super::{Event, EventKind};

/// What an edit tool does to its file.
#[derive(Debug, Clone)]
pub enum Edit<'a> {
    /// Gives it new content. A payload typed by hand may leave that out.
    Whole(Option<&'a str>),
    /// Applied in order.
    Replacements(Vec<Replacement<'a>>),
    /// Gives a notebook's cell new source. A new cell has no id.
    Cell { id: Option<&'a str>, source: &'a str },
}

#[derive(Debug, Clone, Copy)]
pub struct Replacement<'a> {
    pub old: &'a str,
    pub new: &'a str,
    pub all: bool,
}

impl<'a> Replacement<'a> {
    fn read(fields: &'a Value) -> Option<Self> {
        Some(Self {
            old: fields["old_string"].as_str().unwrap_or_default(),
            new: fields["new_string"].as_str()?,
            all: fields["replace_all"] == true,
        })
    }
}

impl Event {
    /// `None` unless this is a call of an edit tool.
    pub fn edit(&self) -> Option<Edit<'_>> {
        let input = self.input();
        let replacements = |list: &'_ [Value]| list.iter().any(|it| it["new_string"].is_string());
        let list = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
        Some(match self.tool()? {
            "Edit" | "MultiEdit" if replacements(list) => {
                Edit::Replacements(list.iter().filter_map(Replacement::read).collect())
            }
            "Edit" | "MultiEdit" | "Write" => Edit::Whole(input["content"].as_str()),
            "NotebookEdit" => {
                let (mode, source) = (&input["edit_mode"], input["new_source"].as_str());
                Edit::Cell {
                    id: input["cell_id"].as_str().filter(|_| mode != "insert"),
                    source: source.filter(|_| mode != "delete").unwrap_or_default(),
                }
            }
            _ => return None,
        })
    }

    /// The file that a `ConfigChange` or a `FileChanged` is about.
    pub fn changed_file(&self) -> Option<&std::path::Path> {
        self.filled("file_path").map(AsRef::as_ref)
    }

    /// Whether the tool has already run, so that the disk shows its work.
    pub fn is_after_call(&self) -> bool {
        matches!(self.kind(), Some(EventKind::PostToolUse | EventKind::PostToolUseFailure))
    }

    /// What a finished edit found in its file.
    pub fn text_before_edit(&self) -> Option<&str> {
        let response = self.fields.get("tool_response")?;
        response["originalFile"].as_str().or(response["original_file"].as_str())
    }

    /// Whether a finished edit made its file.
    pub fn edit_created_file(&self) -> bool {
        self.fields.get("tool_response").is_some_and(|response| response["type"] == "create")
    }
}
