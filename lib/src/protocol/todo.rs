//! The model's to-do list, as its tools change it.

use serde_json::Value;

use super::row::ToolCall;

pub enum TodoChange {
    /// The whole list is replaced. These are its open items.
    List(Vec<String>),
    Created {
        id: String,
        subject: String,
    },
    Updated {
        id: String,
        is_open: Option<bool>,
        subject: Option<String>,
    },
}

impl ToolCall {
    /// `result` is what the call returned, which alone has a new task's id.
    pub fn todo_change(&self, result: &str) -> Option<TodoChange> {
        let text = |value: &Value| value.as_str().map(String::from);
        let is_open =
            |item: &Value| item["status"].as_str().map(|it| !matches!(it, "completed" | "deleted"));
        let input = &self.input;
        Some(match &*self.tool {
            "TodoWrite" => {
                let open =
                    input["todos"].as_array()?.iter().filter(|it| is_open(it) != Some(false));
                TodoChange::List(open.filter_map(|item| text(&item["content"])).collect())
            }
            "TaskCreate" => TodoChange::Created {
                id: result.split_once('#')?.1.chars().take_while(|c| c.is_alphanumeric()).collect(),
                subject: text(&input["subject"])?,
            },
            "TaskUpdate" => TodoChange::Updated {
                id: text(&input["taskId"]).unwrap_or_else(|| input["taskId"].to_string()),
                is_open: is_open(input),
                subject: text(&input["subject"]),
            },
            _ => return None,
        })
    }
}
