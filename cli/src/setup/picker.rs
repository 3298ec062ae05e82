//! Asks a person which hooks they want.

use anyhow::Result;
use console::{Term, truncate_str};
use inquire::list_option::ListOption;
use inquire::{MultiSelect, Select};
use tenter::hook::Hook;
use tenter::text;

use super::Request;
use crate::catalog::{self, contains, those};
use crate::ui;

/// `None` if they leave.
pub fn pick(installed: &[&'static Hook]) -> Result<Option<Request>> {
    let row = |name: &str, hooks: &[&Hook], about: &str| {
        format!("{name:10} {:>8}  {about}", text::count(hooks.len(), "hook"))
    };
    let mut choices = Vec::new();
    if !installed.is_empty() {
        choices
            .push((row("update", installed, "Keep what is installed."), Some(installed.to_vec())));
    }
    let profiles = catalog::profiles().into_iter();
    choices.extend(profiles.map(|it| (row(it.name, &it.hooks, it.summary), Some(it.hooks))));
    // After `safe` and `team`, ahead of the families.
    let at = 2 + usize::from(!installed.is_empty());
    choices.insert(at, (format!("{:20} Pick hooks one by one.", "choose…"), None));

    let rows = choices.iter().map(|(row, _)| fit(row, 2)).collect();
    let question = Select::new("Which hooks?", rows)
        .with_page_size(page_size())
        .without_filtering()
        .with_formatter(&|choice| first_word(choice.value).into())
        .with_help_message("↑↓ move, enter selects, esc leaves");
    let Some(choice) = ui::answered(question.raw_prompt())? else { return Ok(None) };
    match choices.swap_remove(choice.index).1 {
        Some(add) => Ok(Some(Request { add, ..Request::default() })),
        None => one_by_one(installed),
    }
}

/// Starts from what is installed, and removes what is unticked.
fn one_by_one(installed: &[&'static Hook]) -> Result<Option<Request>> {
    let hooks = those(|hook| !hook.on.is_empty());
    let ticked = if installed.is_empty() { catalog::select(&[])? } else { installed.to_vec() };
    let ticked: Vec<_> = (0..hooks.len()).filter(|&at| contains(&ticked, hooks[at])).collect();
    let width = hooks.iter().map(|hook| hook.name.len()).max().unwrap_or(0);
    let row = |hook: &Hook| {
        format!("{:width$}  {:9}  {}", hook.name, catalog::family(hook), hook.summary())
    };
    let rows: Vec<_> = hooks.iter().map(|hook| row(hook)).collect();

    // The filter sees the whole row, even where the screen cuts it.
    let matches = |typed: &str, _: &String, _: &str, at: usize| {
        rows[at].to_lowercase().contains(&typed.to_lowercase()).then_some(-(at as i64))
    };
    let summary = |chosen: &[ListOption<&String>]| match chosen.len() {
        1..=5 => chosen.iter().map(|it| first_word(it.value)).collect::<Vec<_>>().join(", "),
        many => text::count(many, "hook"),
    };
    let question = MultiSelect::new("Hooks:", rows.iter().map(|row| fit(row, 6)).collect())
        .with_default(&ticked)
        .with_page_size(page_size())
        .with_scorer(&matches)
        .with_keep_filter(false)
        .with_formatter(&summary)
        .with_help_message("type to filter, ↑↓ move, space ticks, enter goes on, esc leaves");
    let Some(chosen) = ui::answered(question.raw_prompt())? else { return Ok(None) };
    let add: Vec<_> = chosen.iter().map(|choice| hooks[choice.index]).collect();
    let remove =
        those(|hook| contains(&hooks, hook) && contains(installed, hook) && !contains(&add, hook));
    Ok(Some(Request { add, remove, ..Request::default() }))
}

fn first_word(row: &str) -> &str {
    row.split(' ').next().unwrap_or(row)
}

/// A row that wrapped would break the columns.
fn fit(row: &str, margin: usize) -> String {
    let columns = usize::from(Term::stderr().size().1);
    truncate_str(row, columns.saturating_sub(margin + 1).max(20), "…").into_owned()
}

fn page_size() -> usize {
    usize::from(Term::stderr().size().0).saturating_sub(5).clamp(3, 20)
}
