use serde::{Deserialize, Serialize};
use tenter::files;
use tenter::git::Repo;
use tenter::prelude::*;
use tenter::shell::{self, Call, Flags, GitCall};
use tenter::transcript::{Row, ToolCall};
use tenter::writes::{Action, Write};

hook! {
    /// Suggests checking for something that exists before building it.
    ///
    /// Once in a session, a command that runs a scaffolder such as `cargo new`, or creates a source
    /// file, gets a note to search the repository, its dependencies and the installed tools first.
    /// It is silent if the model has searched since the last prompt, and for test files and files
    /// outside the project.
    name: "search-first-nudge",
    on: &[PreToolUse.of("Bash")],
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"command":"cargo new parser"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "search-first-nudge" {
        /// Also gives a note at the first and the sixth shell command that only searches or reads files.
        #[project(Sets)]
        lookups: bool = false,
    }
}

/// Programs, and the words that their operands start with.
type Commands = &'static [(&'static str, &'static [&'static str])];

const SCAFFOLDERS: Commands = &[
    ("cargo", &["new", "init", "generate"]),
    ("npm pnpm yarn bun", &["init", "create"]),
    ("uv deno zig gradle pdm rye bundle composer", &["init"]),
    ("poetry hatch rails dotnet mix ng nest laravel stack", &["new"]),
    ("poetry cabal", &["init"]),
    ("go", &["mod init"]),
    ("swift", &["package init"]),
    ("flutter dart vue", &["create"]),
    ("django-admin", &["startproject", "startapp"]),
    ("composer", &["create-project"]),
    ("cookiecutter", &[""]),
];

const SEARCHERS: Commands = &[
    ("grep egrep fgrep rg ag ack ast-grep find fd fdfind locate which whereis apropos", &[""]),
    (
        "cargo npm pnpm yarn pip pip3 gem brew apt apt-cache gh",
        &["search", "list", "ls", "tree", "info", "view", "show", "why"],
    ),
];

const READERS: Commands =
    &[("grep egrep fgrep rg ag ack find fd fdfind cat head tail sed ls tree less nl", &[""])];

/// What a lookup may also run.
const FILTERS: Commands = &[("cd echo sort uniq wc cut tr xargs", &[""])];

const SWEEP: u32 = 6;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Counts {
    has_noted: bool,
    lookups: u32,
    /// The turn of the last search command, and where the transcript then ended.
    searched: Option<(Option<String>, u64)>,
}
session_state!(Counts in "search-first", version 1);

fn check(ctx: &Context) -> Result<Verdict> {
    let (session, calls) = (ctx.session(), &ctx.line().calls);
    let searches = calls.iter().any(is_search);
    // The transcript lags, so a search that this hook sees is also kept here.
    if searches && !session.peek::<Counts>().has_noted {
        let place =
            (ctx.event.turn_id().map(Into::into), ctx.transcript().map_or(0, |it| it.end()));
        if !has_seen_search(ctx) {
            session.update(|counts: &mut Counts| counts.searched = Some(place))?;
        }
    }
    if ctx.settings::<Settings>().lookups && is_lookup(ctx) {
        return session.update(|counts: &mut Counts| {
            counts.lookups = counts.lookups.saturating_add(1);
            match counts.lookups {
                1 => Verdict::note("This command only searches or reads files. Your own read and search tools, where you have them, may do it better."),
                SWEEP => Verdict::note("That makes six lookups through the shell. If the sweep goes on, a subagent could take it and report only its findings."),
                _ => Verdict::PASS,
            }
        });
    }
    let starts_something = || {
        calls.iter().any(is_scaffolder)
            || ctx.writes().iter().any(|write| is_new_source(ctx, write))
    };
    if searches
        || !starts_something()
        || session.peek::<Counts>().has_noted
        || has_seen_search(ctx)
        || has_searched(ctx)
    {
        return Ok(Verdict::PASS);
    }
    session.update(|counts: &mut Counts| match std::mem::replace(&mut counts.has_noted, true) {
        true => Verdict::PASS,
        false => Verdict::note(
            "This starts something new. Before you build on it, search the repository, its \
            dependencies and the installed tools for something that already does the job.",
        ),
    })
}

fn is_among(commands: Commands, call: &Call) -> bool {
    let rows = commands.iter().filter(|(names, _)| shell::is_among(names, call.program()));
    rows.flat_map(|(_, starts)| *starts).any(|start| {
        let mut operands = call.args.iter().filter(|arg| !arg.starts_with(['-', '+']));
        start.split_whitespace().all(|word| operands.next().is_some_and(|it| it.as_str() == word))
    })
}

fn is_scaffolder(call: &Call) -> bool {
    (is_among(SCAFFOLDERS, call) || call.program().starts_with("create-"))
        && !call.is_from_disk
        && !Flags::parse(&call.args, "").has("-h --help")
}

/// A `grep` that is fed by a pipe searches another command's output, not the project.
fn is_search(call: &Call) -> bool {
    let in_git =
        || GitCall::of(call).is_some_and(|git| matches!(git.subcommand, "grep" | "ls-files"));
    !call.is_from_disk && (is_among(SEARCHERS, call) && call.input.is_empty() || in_git())
}

fn is_lookup(ctx: &Context) -> bool {
    let calls = || ctx.line().calls.iter();
    let acts =
        |call: &Call| call.args.iter().any(|arg| matches!(arg.as_str(), "-delete" | "-exec"));
    calls().any(|call| is_among(READERS, call) && call.input.is_empty())
        && calls().all(|call| (is_among(READERS, call) || is_among(FILTERS, call)) && !acts(call))
        && ctx.writes().is_empty()
}

fn is_new_source(ctx: &Context, write: &Write) -> bool {
    let is_source = |path: std::path::PathBuf| files::is_source(&path) && !files::is_test(&path);
    write.action == Action::Writes
        && write.is_known()
        && write.call.is_some_and(|call| !call.is_from_disk)
        && write.creates()
        && files::relative(&write.path, ctx.dirs.project()).is_some_and(is_source)
        && !Repo::discover(&write.path).is_some_and(|repo| repo.is_ignored(&write.path))
}

fn has_seen_search(ctx: &Context) -> bool {
    ctx.session().peek::<Counts>().searched.is_some_and(|(turn, offset)| {
        let is_prompted = || ctx.transcript().is_some_and(|it| it.last_prompt(offset).is_some());
        match ctx.event.turn_id() {
            Some(now) => turn.as_deref() == Some(now),
            None => !is_prompted(),
        }
    })
}

fn has_searched(ctx: &Context) -> bool {
    let searches = |call: ToolCall| match &*call.tool {
        "Bash" => Context::new(call.into_event(Some(ctx.cwd()))).line().calls.iter().any(is_search),
        "Grep" | "Glob" | "WebSearch" | "LSP" => true,
        "Agent" | "Task" => call.into_event(None).spawn().is_some_and(|it| it.kind == "Explore"),
        tool => tool.starts_with("mcp__") && tool.contains("search"),
    };
    ctx.transcript().is_some_and(|it| {
        it.turn().filter_map(Row::into_part).flat_map(|part| part.calls).any(searches)
    })
}
