//! Searches a script for deletions, shell calls and SQL whose target is plain to see.
//!
//! This is no interpreter. The source is read once from top to bottom, every branch and function
//! body as if it ran, and whatever is not a literal or built from literals is unknown.

mod apis;
mod bindings;
mod calls;
mod functions;
mod reader;
mod syntax;
#[cfg(test)]
mod tests;
mod tokens;
mod value;
mod variables;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    /// Also TypeScript, and the APIs of Deno and Bun.
    JavaScript,
    Ruby,
    Perl,
    Php,
}

/// Something a script does. Paths are as it gives them, so they may be relative.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// With `glob`, `path` is a pattern in which `**` crosses folders.
    Delete {
        path: String,
        recursive: bool,
        glob: bool,
    },
    Overwrite {
        path: String,
    },
    /// The folder may be unknown.
    ChangeDir(String),
    Shell(String),
    Exec(Vec<String>),
    Sql(String),
    /// Runs its standard input as code.
    EvalInput,
    /// Runs what it fetched from a URL.
    EvalDownload,
}

/// What a script can ask about the way it was started.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surroundings<'a> {
    pub home: Option<&'a str>,
    /// The script's own path; `None` for inline code.
    pub script: Option<&'a str>,
    /// The arguments that follow the script or the inline code.
    pub args: &'a [String],
}

/// What `source` plainly does, in the order it is written. What one of its own functions does is
/// listed where that is called, if it plainly is.
pub fn search(language: Language, source: &str, around: &Surroundings) -> Vec<Action> {
    let source = source.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let tokens = tokens::tokenize(syntax::of(language), &source);
    // Values may cost this much in all, which keeps the time linear in the source.
    let budget = (4 << 20) + 16 * source.len();
    reader::Reader::new(language, &tokens, *around, budget).read()
}
