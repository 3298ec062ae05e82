//! After a tool: labels in place of secrets, or a warning where the output cannot be changed.

use std::path::Path;

use tenter::files;
use tenter::prelude::*;
use tenter::secrets::{self, Finding, Output, Scanner};
use tenter::shell::Call;
use tenter::shell::unknown::Origin;

pub fn check(ctx: &Context, scanner: &Scanner) -> Verdict {
    let source = ctx.event.source().map(|path| ctx.cwd().join(path));
    if source.as_ref().is_some_and(|path| scanner.excludes_from(ctx.dirs.project(), path)) {
        return Verdict::PASS;
    }
    let search = Search::new(ctx, scanner, source.as_deref());
    let mut found = ctx.event.failure().map(|text| search.text(text)).unwrap_or_default();
    let output = ctx.event.rewritten(|field, text| {
        let here = search.field(field, text);
        let changed = (!here.is_empty()).then(|| secrets::replace(text, &here).into_owned());
        found.extend(here);
        changed
    });
    if found.is_empty() {
        return Verdict::PASS;
    }

    let tally = secrets::tally(&found);
    if ctx.event.is_by_hand() {
        Verdict::block(format!("The output holds secrets: {tally}."))
    } else if output.is_some() && scanner.settings.output == Output::Redact {
        let note = format!(
            "Secrets in this output were replaced with labels ({tally}). The real values are unchanged \
             where they are. Refer to them by name, and never write a label into a file."
        );
        Verdict { output, ..Verdict::note(note) }.by_rule("redacted")
    } else {
        Verdict::note(format!("This output holds secrets ({tally}). Do not repeat, store or use the values."))
            .with_notice(format!(
                "Secrets in the output of {} reached the model and the transcript ({tally}). Rotate them.",
                ctx.event.tool().unwrap_or("a tool")
            ))
            .by_rule("exposed")
    }
}

/// The secrets in a text that the event's call returned.
pub fn find_in_output(ctx: &Context, scanner: &Scanner, text: &str) -> Vec<Finding> {
    let source = ctx.event.source().map(|path| ctx.cwd().join(path));
    Search::new(ctx, scanner, source.as_deref()).text(text)
}

struct Search<'a> {
    scanner: &'a Scanner,
    /// The whole output is an env file.
    is_env: bool,
    /// The command prints variables, perhaps among other things.
    has_env: bool,
    /// The secret values of the env files that the command names, which it may print without their names.
    known: Vec<String>,
}

impl<'a> Search<'a> {
    fn new(ctx: &Context, scanner: &'a Scanner, source: Option<&Path>) -> Self {
        let is_env =
            |path: &Path| files::is_env(path) || files::is_env(&tenter::dirs::resolve(path));
        let mut search =
            Self { scanner, is_env: source.is_some_and(is_env), has_env: false, known: Vec::new() };
        // Reading the command costs more than this, and most name no such thing.
        let command = ctx.event.command().unwrap_or_default();
        if !["env", "export", "set", "declare"].iter().any(|word| command.contains(word)) {
            return search;
        }
        for call in &ctx.line().calls {
            search.has_env |= prints_variables(call);
            // `git show HEAD:.env` and `--env-file=.env` name one too.
            let words = call.args.iter().filter_map(|arg| arg.rsplit([':', '=']).next());
            let piped =
                ctx.line().unknowns.within(&call.input).filter_map(|(_, origin)| match origin {
                    Origin::File(path) => Some(path.clone()),
                    _ => None,
                });
            let paths = words.map(|word| call.path(word.trim_end_matches('*'))).chain(piped);
            for path in paths.filter(|path| files::is_env(path)) {
                search.has_env |= !matches!(call.program(), "source" | ".");
                let text = files::read_text(&path).unwrap_or_default();
                let values = secrets::env_values(&text, |_, value| secrets::is_distinctive(value));
                search
                    .known
                    .extend(values.into_iter().take(256).map(|it| text[it.span].to_owned()));
            }
        }
        search
    }

    /// A structured result has a value's name in its field, outside the text.
    fn field(&self, field: &str, text: &str) -> Vec<Finding> {
        let found = self.text(text);
        if !found.is_empty() || text.len() > 4096 || text.contains(char::is_whitespace) {
            return found;
        }
        let named = self.scanner.find(format!("{field}: \"{text}\"")).into_iter().next();
        named.map(|it| Finding::new(it.kind, 0..text.len())).into_iter().collect()
    }

    fn text(&self, text: &str) -> Vec<Finding> {
        let mut found = self.scanner.find(text);
        if self.is_env || self.has_env || text.contains(".env") {
            found.extend(secrets::env_values(text, |margin, value| {
                let is_meant = self.is_env || self.has_env && !is_code(value) || names_env(margin);
                is_meant && !self.scanner.allows(value.as_bytes())
            }));
        }
        for value in self.known.iter().filter(|value| !self.scanner.allows(value.as_bytes())) {
            found.extend(
                text.match_indices(value)
                    .map(|(at, _)| Finding::new("secret", at..at + value.len())),
            );
        }
        secrets::merge(found)
    }
}

fn prints_variables(call: &Call) -> bool {
    match call.program() {
        "printenv" => true,
        "env" => !call.delegates,
        "export" | "set" | "declare" => {
            call.args.iter().all(|arg| matches!(arg.as_str(), "-p" | "-x"))
        }
        _ => false,
    }
}

/// As `grep -r` begins a line: `api/.env:3:`.
fn names_env(margin: &str) -> bool {
    margin
        .split_once(':')
        .is_some_and(|(file, _)| !file.contains(' ') && files::is_env(file.as_ref()))
}

fn is_code(value: &str) -> bool {
    value.ends_with([',', ';', '(']) || value.ends_with([')', ']']) && value.contains(['(', '['])
}
