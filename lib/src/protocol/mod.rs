//! Claude Code's side of the conversation. Only this module knows the client's field names.

mod event;
mod kind;
mod reply;

pub use event::{Event, MAX_PAYLOAD};
pub use kind::EventKind;
pub use reply::Reply;
