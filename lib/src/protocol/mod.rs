//! Claude Code's side of the conversation. Only this module knows the client's field names.

mod agent;
mod artifact;
mod attention;
mod browser;
mod edit;
mod event;
mod kind;
mod output;
mod past;
mod recipe;
mod reply;
mod result;
pub mod row;
mod sample;
mod servers;
pub mod status;
mod todo;
mod turn;

pub use agent::{Spawn, has_subagent_model};
pub use attention::{Need, Question};
pub use browser::BrowserAction;
pub use edit::{Edit, Replacement};
pub use event::{Event, MAX_PAYLOAD};
pub use kind::EventKind;
pub use recipe::is_recipe_variable;
pub use reply::Reply;
pub use result::{Ending, Returned};
pub use servers::mcp_servers;
pub use todo::TodoChange;
pub use turn::{
    SESSION_VARIABLES, client_pid, is_headless, session_env_file, session_of_shell, typed,
};
