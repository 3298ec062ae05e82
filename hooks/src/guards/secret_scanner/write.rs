//! Before a write: no new secret, and no label in place of a real value.

use std::collections::HashSet;

use tenter::git::Repo;
use tenter::prelude::*;
use tenter::protocol::Edit;
use tenter::secrets::{self, Leak, Scanner};
use tenter::shell::Call;
use tenter::writes::{Action, Write};
use tenter::{files, text};

const MAX_LISTED: usize = 10;
const INTERPRETERS: &[&str] = &["python", "node", "deno", "bun", "ruby", "perl", "php"];

pub fn check(ctx: &Context, scanner: &Scanner) -> Verdict {
    let mut review = Review { scanner, command: ctx.event.command(), found: Found::default() };
    let writes = ctx.writes();
    for write in writes.iter().filter(|write| write.action == Action::Writes) {
        let (old, new) = write.change();
        let is_exempt = || {
            scanner.excludes_from(ctx.dirs.project(), &write.path)
                || !ctx.is_replay && is_private_env(write)
        };
        review.change(&|| write.show(), old, new, &is_exempt);
    }
    // A person who tries the hook by hand may name no file.
    let pathless = match ctx.event.edit().filter(|_| ctx.event.file().is_none()) {
        Some(Edit::Whole(text)) => text.map(String::from),
        Some(Edit::Replacements(edits)) => Some(edits.iter().map(|edit| edit.new).collect()),
        _ => None,
    };
    if let Some(text) = pathless {
        review.change(&|| "the text".into(), "", &text, &|| false);
    }
    if let Some(command) = ctx.event.command() {
        for text in ctx.line().calls.iter().filter_map(written_indirectly) {
            review.change(&|| "the text that the command writes".into(), "", &text, &|| false);
        }
        if !ctx.line().gaps.is_empty() && review.found.is_empty() && command.contains('>') {
            review.change(&|| "the command".into(), "", command, &|| false);
        }
    }
    let verdict = review.found.verdict();
    // Whether git ignored the env file at the time is no longer known.
    let is_unsure = ctx.is_replay && writes.iter().any(|write| files::is_env(&write.path));
    if is_unsure { verdict.unsure() } else { verdict }
}

/// An env file that no commit will take in, which is where secrets belong.
fn is_private_env(write: &Write) -> bool {
    let path = tenter::dirs::resolve(&write.path);
    files::is_env(&path) && Repo::discover(&path).is_none_or(|repo| repo.is_ignored(&path))
}

/// The text of a patch, or of inline code that writes, whose files the shell's words do not name.
fn written_indirectly(call: &Call) -> Option<String> {
    let program = call.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if program == "patch" || program == "git" && call.args.iter().any(|arg| arg.as_str() == "apply")
    {
        let added = call.input.lines().map(|line| line.strip_prefix('+').unwrap_or_default());
        return Some(added.collect::<Vec<_>>().join("\n"));
    }
    let code =
        INTERPRETERS.contains(&program).then(|| format!("{} {}", call.words(), call.input))?;
    let writers = [
        ".write(",
        "write_text(",
        "write_bytes(",
        "writeFile",
        "appendFile",
        "put_contents(",
        "json.dump(",
    ];
    writers.iter().any(|writer| code.contains(writer)).then_some(code)
}

struct Review<'a> {
    scanner: &'a Scanner,
    command: Option<&'a str>,
    found: Found,
}

impl Review<'_> {
    fn change(
        &mut self,
        place: &dyn Fn() -> String,
        old: &str,
        new: &str,
        is_exempt: &dyn Fn() -> bool,
    ) {
        if let Some(line) = new_label(old, new)
            && self.command.is_none_or(|it| secrets::labels(it.as_bytes()).next().is_some())
        {
            self.found.labels.push(format!("{}, line {line}", place()));
        }
        let mut leaks = self.scanner.added(old, new);
        if leaks.is_empty() || is_exempt() {
            return;
        }
        if let Some(command) = self.command {
            keep_spelled_out(&mut leaks, new, command);
        }
        let place = place();
        let marked: Vec<_> = old.lines().filter(|it| secrets::has_mark(it.as_bytes())).collect();
        for Leak { finding, line, fingerprint, is_marked } in leaks {
            let entry =
                format!("{place}, line {line}: {} (fingerprint {fingerprint})", finding.kind);
            // A new value on a line that a person had marked is what the mark is for.
            let was_marked = || {
                let lead = new[..finding.span.start].rsplit('\n').next().unwrap_or_default();
                !lead.trim().is_empty() && marked.iter().any(|line| line.starts_with(lead))
            };
            if !is_marked {
                self.found.secrets.push(entry);
            } else if marked.is_empty() || !was_marked() {
                self.found.marked.push(entry);
            }
        }
    }
}

/// Drops what a command only carries from one file to another, as `cat a > b` does.
fn keep_spelled_out(leaks: &mut Vec<Leak>, text: &str, command: &str) {
    const ENOUGH: usize = 8;
    let pieces: HashSet<_> = command.as_bytes().windows(ENOUGH).collect();
    leaks.retain(|leak| {
        let value = &text.as_bytes()[leak.finding.span.clone()];
        let shown = value.windows(ENOUGH).filter(|piece| pieces.contains(piece)).count();
        shown * 2 > value.len().saturating_sub(ENOUGH)
    });
}

/// The line of a label that the old text did not have.
fn new_label(old: &str, new: &str) -> Option<usize> {
    let count = |text: &str| secrets::labels(text.as_bytes()).count();
    let labels = count(new);
    if labels == 0 || labels <= count(old) {
        return None;
    }
    let had: HashSet<_> = old.lines().collect();
    let lines = new.lines().zip(1..).filter(|(line, _)| count(line) > 0);
    lines.clone().find(|(line, _)| !had.contains(line)).or(lines.last()).map(|(_, number)| number)
}

#[derive(Default)]
struct Found {
    labels: Vec<String>,
    secrets: Vec<String>,
    marked: Vec<String>,
}

impl Found {
    fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.secrets.is_empty() && self.marked.is_empty()
    }

    fn verdict(&self) -> Verdict {
        if !self.labels.is_empty() {
            let reason =
                "This would write a redaction label, which only stands in for a real value:";
            Verdict::block(format!("{reason}{}", list(&self.labels)))
                .instead("Edit around that line and leave it as it is, or copy the file with `cp`.")
                .by_rule("label")
        } else if !self.secrets.is_empty() {
            let count = text::count(self.secrets.len(), "secret");
            Verdict::block(format!("This would write {count}:{}", list(&self.secrets)))
                .instead(
                    "Read it from the environment, and keep the value in an env file that git ignores. \
                     If it is no secret, the user can add its fingerprint to `allow` under [secret-scanner].",
                )
                .by_rule("secret")
        } else if !self.marked.is_empty() {
            let reason = "This adds a secret together with the mark that lets it into commits, which is the user's decision:";
            Verdict::ask(format!("{reason}{}", list(&self.marked))).by_rule("marked")
        } else {
            Verdict::PASS
        }
    }
}

fn list(entries: &[String]) -> String {
    let listed: String =
        entries.iter().take(MAX_LISTED).map(|entry| format!("\n  {entry}")).collect();
    match entries.len().saturating_sub(MAX_LISTED) {
        0 => listed,
        more => format!("{listed}\n  and {more} more"),
    }
}
