//! Hands an event to a command through its environment, where no value can become code.

use std::env;
use std::process::Command;

use tenter::protocol::{Event, is_recipe_variable};

/// Linux refuses a variable of 128 KB, and macOS an environment of 1 MB.
const MOST_EACH: usize = 100_000;
const MOST_IN_ALL: usize = 500_000;
const MOST_VARIABLES: usize = 200;
const LONGEST_NAME: usize = 200;

const TRUNCATED: &str = "TOOL_TRUNCATED";

/// Returns the names of the values that had to be cut.
pub fn set(command: &mut Command, event: &Event) -> Vec<String> {
    let inherited = env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in inherited.filter(|name| is_recipe_variable(name) || name == TRUNCATED) {
        command.env_remove(name);
    }
    let mut variables = event.recipe_variables();
    // The small ones go first, so that a large one cannot crowd out a file's name.
    variables.sort_by_key(|(_, value)| value.len());
    let (mut room, mut cut) = (MOST_IN_ALL, Vec::new());
    for (index, (name, value)) in variables.into_iter().enumerate() {
        if index >= MOST_VARIABLES || name.len() > LONGEST_NAME {
            cut.push("TOOL_INPUT_*".into());
            continue;
        }
        let fits = &value[..value.floor_char_boundary(room.min(MOST_EACH))];
        let kept = fits.split('\0').next().unwrap_or_default();
        room -= kept.len();
        command.env(&name, kept);
        cut.extend((kept.len() < value.len()).then_some(name));
    }
    cut.sort();
    cut.dedup();
    if !cut.is_empty() {
        command.env(TRUNCATED, cut.join(" "));
    }
    cut
}
