//! The client's tool for the data of published pages.

use super::Event;
use crate::shell::is_among;

impl Event {
    /// Unless the call says that it only reads, or that it is for another page.
    pub fn may_change_page(&self, address: &str) -> bool {
        let input = self.input();
        input["url"].as_str().is_none_or(|url| url.starts_with(address.trim_end_matches('/')))
            && !input["action"].as_str().is_some_and(|it| is_among("get list query read", it))
    }
}
