//! How often the model has tried something.

use serde::{Deserialize, Serialize};

use tenter::context::Context;
use tenter::gate::await_message;

/// Calls that came in one message are one attempt: the model had not yet seen the first refused.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempts {
    count: u32,
    call: Option<String>,
}

impl Attempts {
    /// Counts this call, and returns the number of its attempt.
    pub fn count(&mut self, ctx: &Context) -> u32 {
        let is_in_message = |call| await_message(ctx).1.is_some_and(|calls| calls.contains(call));
        if !self.call.as_ref().is_some_and(is_in_message) {
            self.count = self.count.saturating_add(1);
            self.call = ctx.event.call_id().map(Into::into);
        }
        self.count
    }
}
