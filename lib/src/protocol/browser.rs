//! The tools of browser servers, which are known by the words in their names.

use serde_json::Value;

use super::Event;
use crate::web::Url;

/// One thing that a browser is asked to do. A batch holds several.
pub struct BrowserAction<'a> {
    /// In lower case, without the server's name.
    pub name: String,
    pub input: &'a Value,
}

impl BrowserAction<'_> {
    /// Whether it names an element by its reference, or asks for the references.
    pub fn uses_references(&self) -> bool {
        self.input["ref"].as_str().is_some_and(|it| !it.is_empty())
            || matches!(&*self.name, "read_page" | "find")
    }

    /// Whether it clicks, drags or types at a point of the screen.
    pub fn uses_coordinates(&self) -> bool {
        let action = self.input["action"].as_str().unwrap_or_default();
        self.name == "computer"
            && !self.input["coordinate"].is_null()
            && (action.contains("click") || action.contains("drag") || action == "type")
    }
}

impl Event {
    /// What a call of an MCP tool does, if that should be a browser's.
    pub fn browser_actions(&self) -> Vec<BrowserAction<'_>> {
        let Some(tool) = self.tool().filter(|tool| tool.starts_with("mcp__")) else {
            return Vec::new();
        };
        let own = |name: &str| name.rsplit("__").next().unwrap_or(name).to_lowercase();
        if !own(tool).contains("batch") {
            return vec![BrowserAction { name: own(tool), input: self.input() }];
        }
        let lists = self.input().as_object().into_iter().flat_map(|it| it.values());
        let steps = lists.filter_map(Value::as_array).flatten();
        let actions = steps.filter_map(|step| {
            let name =
                ["name", "tool", "action", "type"].iter().find_map(|it| step[it].as_str())?;
            let input = ["input", "arguments", "params", "args"].iter().find_map(|it| step.get(it));
            Some(BrowserAction { name: own(name), input: input.unwrap_or(step) })
        });
        actions.collect()
    }

    /// The addresses that a browser is sent to.
    pub fn visited(&self) -> Vec<Url> {
        const NAVIGATIONS: [&str; 4] = ["navigate", "goto", "new_page", "open"];
        let mut actions = self.browser_actions();
        actions.retain(|action| NAVIGATIONS.iter().any(|it| action.name.contains(it)));
        actions.iter().filter_map(|action| Url::parse(action.input["url"].as_str()?)).collect()
    }

    /// The address that the client's own fetch tool is asked for.
    pub fn fetched(&self) -> Option<Url> {
        Url::parse(self.input()["url"].as_str().filter(|_| self.tool() == Some("WebFetch"))?)
    }
}
