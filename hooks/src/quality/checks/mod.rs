//! The check runner: finds a file's project, picks the project's own tool and reads what it says.
//!
//! ```ignore
//! let Some(project) = Project::of(ctx, &file) else { return Ok(Verdict::PASS) };
//! let Some(check) = project.check(Job::Types, &[])? else { return Ok(Verdict::PASS) };
//! let outcome = check.run(deadline)?; // an error is a cause for `could_not_run`
//! ```

mod cargo;
pub mod changes;
mod commands;
mod format;
mod languages;
mod problems;
mod project;
mod readers;
mod run;
mod scripts;
mod settings;
mod tools;
pub mod tree;
mod tsconfig;

pub use format::{Formatter, Formatting, replace};
pub use languages::{CHECKS, Language, LanguageName, self_check};
pub use problems::{DID_NOT_RUN, Problem, Tally, report};
pub use project::Project;
pub use run::{Check, HOOK_TIMEOUT, Outcome, deadline};
pub use scripts::script;
pub(crate) use settings::check_settings;
pub use tools::Job;
