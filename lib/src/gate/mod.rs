//! Gates hold the model back until it has done something, and always let go in the end.

mod edit;
mod opening;
mod stop;

pub use edit::{EditGate, InText, await_message, gated_file};
pub use opening::{LegScope, Opening, OpeningGate, received_handoff, refers_back};
pub use stop::StopGate;
