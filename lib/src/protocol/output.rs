//! A tool's output, as something to rewrite.

use serde_json::Value;

use super::Event;

/// Fields that hold a path, a tag or an encoded image, which the client needs as they are.
const NOT_TEXT: &[&str] =
    &["type", "filePath", "persistedOutputPath", "base64", "image_data", "blob"];

impl Event {
    /// What a failed call printed. The client lets no hook replace it.
    pub fn failure(&self) -> Option<&str> {
        self.text("error")
    }

    /// The file or folder that a reading tool was pointed at.
    pub fn source(&self) -> Option<&std::path::Path> {
        self.file().or(self.input()["path"].as_str().map(AsRef::as_ref))
    }

    /// The tool's response in its own shape, with each text that `change` has another for
    /// replaced. `change` also gets the name of the text's field. `None` if nothing changed.
    pub fn rewritten(&self, mut change: impl FnMut(&str, &str) -> Option<String>) -> Option<Value> {
        rewrite("", self.fields.get("tool_response")?, &mut change)
    }
}

fn rewrite(
    field: &str,
    value: &Value,
    change: &mut impl FnMut(&str, &str) -> Option<String>,
) -> Option<Value> {
    let mut copy = None;
    match value {
        Value::String(text) => return change(field, text).map(Value::from),
        Value::Array(items) => {
            for (at, item) in items.iter().enumerate() {
                if let Some(new) = rewrite(field, item, change) {
                    copy.get_or_insert_with(|| value.clone())[at] = new;
                }
            }
        }
        Value::Object(fields) => {
            let is_media =
                value["isImage"] == true || value["type"] == "image" || value["type"] == "audio";
            for (name, item) in fields.iter().filter(|_| !is_media) {
                if !NOT_TEXT.contains(&name.as_str())
                    && let Some(new) = rewrite(name, item, change)
                {
                    copy.get_or_insert_with(|| value.clone())[name] = new;
                }
            }
        }
        _ => {}
    }
    copy
}
