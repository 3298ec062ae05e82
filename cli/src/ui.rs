//! How the manager talks to a person.
//!
//! Print with this module's `println!` and its kin. They drop styles when the output is not a
//! terminal, follow `NO_COLOR`, and ignore a closed pipe.

use std::fmt::Display;
use std::io::{self, IsTerminal};

pub use anstream::{eprintln, println};
use anstyle::{AnsiColor, Style};
use anyhow::{Result, ensure};
use console::{Term, measure_text_width, truncate_str};
use indicatif::{ProgressBar, ProgressStyle};
use inquire::{Confirm, InquireError};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
/// Something to type, or a path.
pub const CODE: Style = AnsiColor::Cyan.on_default();

pub fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn error(message: impl Display) {
    eprintln!("{} {message}", paint(BAD.bold(), "error:"));
}

pub fn warn(message: impl Display) {
    eprintln!("{} {message}", paint(WARN.bold(), "warning:"));
}

/// Prints aligned columns. Cells may be painted. At a terminal, each line is cut to fit.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let header = header.map(|title| paint(BOLD, title));
    let rows: Vec<_> = std::iter::once(header).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0)
    });

    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths);
        let padded = cells.map(|(cell, width)| {
            format!("{cell}{}", " ".repeat(width - measure_text_width(cell) + 2))
        });
        fit(padded.collect::<String>().trim_end())
    };
    println!("{}", rows.iter().map(line).collect::<Vec<_>>().join("\n"));
}

/// At a terminal, cuts a line to its width.
pub fn fit(line: &str) -> String {
    truncate_str(line, terminal_width().unwrap_or(usize::MAX), "…").into_owned()
}

/// A line of progress, which shows only at a terminal.
pub fn progress(template: &str, total: Option<u64>) -> ProgressBar {
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_spinner());
    total.map_or_else(ProgressBar::no_length, ProgressBar::new).with_style(style)
}

/// `None` when the output is piped.
pub fn terminal_width() -> Option<usize> {
    Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

/// Whether there is a person to ask.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks a question whose default is no, unless `--yes` has answered it.
pub fn confirm(question: &str, yes: bool) -> Result<bool> {
    if yes {
        return Ok(true);
    }
    ensure!(is_interactive(), "there is no terminal to ask \"{question}\" at. Pass --yes.");
    Ok(answered(Confirm::new(question).with_default(false).prompt())?.unwrap_or(false))
}

/// A prompt's answer, or `None` after Esc or Ctrl-C.
pub fn answered<T>(answer: Result<T, InquireError>) -> Result<Option<T>> {
    match answer {
        Err(InquireError::OperationCanceled | InquireError::OperationInterrupted) => Ok(None),
        answer => Ok(Some(answer?)),
    }
}
