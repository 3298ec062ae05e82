//! The variables that published recipes expect, and that the client never sets.

use serde_json::Value;

use super::Event;

/// Whether a variable is one that [`Event::recipe_variables`] can give.
pub fn is_recipe_variable(name: &str) -> bool {
    name.starts_with("TOOL_INPUT_")
        || ["TOOL_NAME", "TOOL_INPUT", "TOOL_OUTPUT", "TOOL_OUTPUT_PATH", "SESSION_ID"]
            .contains(&name)
}

impl Event {
    /// The payload, for another program's stdin.
    pub fn to_json(&self) -> Vec<u8> {
        let mut json = serde_json::to_vec(&self.fields).unwrap_or_default();
        json.push(b'\n');
        json
    }

    /// Names and values. Text is given as it is, and anything else as JSON.
    pub fn recipe_variables(&self) -> Vec<(String, String)> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let response = self.fields.get("tool_response").or(self.fields.get("error"));
        let whole = [
            ("TOOL_NAME", self.tool().map(Into::into)),
            ("TOOL_INPUT", self.fields.get("tool_input").map(Value::to_string)),
            ("TOOL_OUTPUT", response.map(|it| text(it.get("stdout").unwrap_or(it)))),
            ("TOOL_OUTPUT_PATH", self.file().map(|file| file.to_string_lossy().into())),
            ("SESSION_ID", self.session_id().map(Into::into)),
        ];
        let fields = self.input().as_object().into_iter().flatten().map(|(field, value)| {
            let field = field.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            (format!("TOOL_INPUT_{field}"), text(value))
        });
        let whole = whole.into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
        whole.chain(fields).collect()
    }
}
