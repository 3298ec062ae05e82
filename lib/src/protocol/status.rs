//! What the client tells its status line command, and no hook.

use jiff::Timestamp;
use serde_json::Value;

use super::Event;
use crate::usage::{ContextUse, Limits, Window};

fn field<'a>(status: &'a Event, name: &str) -> &'a Value {
    status.fields.get(name).unwrap_or(&Value::Null)
}

/// Only a subscription has these.
pub fn limits(status: &Event) -> Option<Limits> {
    let window = |name: &str| {
        let window = &field(status, "rate_limits")[name];
        let resets = &window["resets_at"];
        let in_seconds = resets.as_f64().and_then(|at| Timestamp::from_second(at as i64).ok());
        let resets = in_seconds.or_else(|| resets.as_str()?.parse().ok());
        Some(Window { percent: window["used_percentage"].as_f64()?, resets })
    };
    let (five_hour, seven_day) = (window("five_hour"), window("seven_day"));
    five_hour.or(seven_day).map(|_| Limits { five_hour, seven_day, time: Timestamp::now() })
}

/// There is none before the session's first reply.
pub fn context(status: &Event) -> Option<ContextUse> {
    let percent = field(status, "context_window")["used_percentage"].as_f64()?;
    Some(ContextUse { percent, time: Timestamp::now() })
}
