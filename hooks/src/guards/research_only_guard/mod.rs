mod git;
mod readers;
mod scripts;

use std::path::{Path, PathBuf};

use tenter::git::Repo;
use tenter::prelude::*;
use tenter::shell::{Call, effects};
use tenter::{dirs, text};

use crate::MANAGER;

hook! {
    /// Makes a session read-only, for as long as `.claude/state/research-only.flag` exists.
    ///
    /// `tenter research on` makes the flag and `tenter research off` removes it. It counts in the
    /// working directory and in each folder above, up to the project's root.
    ///
    /// Every edit is blocked, and so is every command that is not wholly made of known readers:
    /// viewing, listing and search tools, text filters, read-only `git` and `gh`, and GET requests
    /// that save nothing. Arguments count, so `sed -i` and a redirect to a file are blocked. If the
    /// model tries to end the mode, the user is asked.
    name: "research-only-guard",
    on: &[PreToolUse.of(Tools::WRITERS), PreSkillShellCommand.of("Bash")],
    role: Role::SafetyGuard,
    settings: &[Settings::TABLE],
    example: r#"{"tool_input":{"command":"touch notes.txt"}}"#,
    drill: Some(|folder| switch_on(folder).map(|_| HOOK.example.into())),
    run: check,
}

settings! {
    pub struct Settings in "research-only-guard" {
        /// More commands that only read, by their first words, such as `"kubectl get"`.
        #[project(IfTrusted)]
        allow: Vec<String> = Vec::new(),
    }
}

pub const FLAG: &str = ".claude/state/research-only.flag";

/// Makes the flag in a folder, and keeps it out of git.
pub fn switch_on(folder: &Path) -> Result<PathBuf> {
    let flag = folder.join(FLAG);
    let ignore = flag.with_file_name(".gitignore");
    let make = || {
        std::fs::create_dir_all(flag.with_file_name(""))?;
        if !ignore.exists() {
            std::fs::write(&ignore, "/.gitignore\n/research-only.flag\n")?;
        }
        std::fs::File::options().create(true).append(true).open(&flag)
    };
    make().with_context(|| format!("cannot make {}", flag.display()))?;
    Ok(flag)
}

/// The flags in force. The project's own counts wherever the session has gone.
pub fn flags(dirs: &dirs::Dirs) -> Vec<PathBuf> {
    let project = dirs::resolve(dirs.project());
    // A session may start below the top of its repository, where `tenter research` puts the flag.
    let top = project.ancestors().find_map(Repo::at).map_or(project.clone(), |repo| repo.root);
    let cwd = dirs::resolve(&dirs.cwd);
    let above = [&cwd, &project]
        .into_iter()
        .flat_map(|start| start.ancestors().take_while(|it| it.starts_with(&top)));
    let mut flags: Vec<_> = above.chain([&*cwd]).map(|folder| folder.join(FLAG)).collect();
    flags.sort();
    flags.dedup();
    flags.retain(|flag| flag.symlink_metadata().is_ok());
    flags
}

fn check(ctx: &Context) -> Result<Verdict> {
    let flags = flags(&ctx.dirs);
    // Today's mode says nothing about a past session.
    if flags.is_empty() || ctx.is_replay {
        return Ok(Verdict::PASS);
    }
    let block = |what: &str| {
        Verdict::block(format!("This session is for research only, and {what}.")).instead(
            "Read and search, and give your findings and proposed changes in your reply. The user ends the mode with `tenter research off`.",
        )
    };
    if ctx.event.command().is_none() {
        return Ok(if ctx.event.edit().is_some() {
            block("this is an edit")
        } else {
            Verdict::PASS
        });
    }
    let (line, settings): (_, Settings) = (ctx.line(), ctx.settings());
    if !line.gaps.is_empty() {
        return Ok(block("this command could not be read"));
    }
    let mut ends_mode = false;
    for (index, call) in line.calls.iter().enumerate() {
        // What `find -exec` or an alias of git runs is a call of its own too.
        let delegates = line.calls.get(index + 1).is_some_and(|next| next.parent == Some(index));
        let Some(objection) = objection(&Call { delegates, ..call.clone() }, &settings) else {
            continue;
        };
        if is_release(ctx, call, &flags) {
            ends_mode = true;
        } else if !line
            .parents(call)
            .any(|parent| is_allowed(parent, &settings) && !readers::is_wrapper(parent))
        {
            return Ok(block(&line.show(&objection)));
        }
    }
    let ask = || Verdict::ask("This would end research-only mode, which is for the user to do.");
    Ok(if ends_mode { ask().instead("Give your findings in your reply.") } else { Verdict::PASS })
}

fn objection(call: &Call, settings: &Settings) -> Option<String> {
    let shown = || text::excerpt(&call.words(), 80);
    if let Some(redirect) = call.redirects.iter().find(|it| !readers::is_sink(&it.path)) {
        return Some(format!("this writes to {}", text::excerpt(&redirect.path, 80)));
    }
    if is_allowed(call, settings) {
        return None;
    }
    if !effects::of(call).is_empty() {
        return Some(format!("`{}` changes files", shown()));
    }
    (!readers::only_reads(call)).then(|| format!("`{}` is not known to only read", shown()))
}

fn is_allowed(call: &Call, settings: &Settings) -> bool {
    settings.allow.iter().any(|entry| {
        let (mut words, mut args) = (entry.split_whitespace(), call.args.iter());
        words.next().is_some_and(|first| first == call.command || first == call.program())
            && words.all(|word| args.next().is_some_and(|arg| arg.as_str() == word))
    })
}

/// `tenter research off`, or a call that does nothing but remove a flag.
fn is_release(ctx: &Context, call: &Call, flags: &[PathBuf]) -> bool {
    let writes = ctx.writes();
    let mut own =
        writes.iter().filter(|it| it.call.is_some_and(|it| std::ptr::eq(it, call))).peekable();
    if own.peek().is_none() {
        return call.program() == MANAGER && call.args == ["research".into(), "off".into()];
    }
    own.filter(|write| {
        !matches!(write.action, tenter::writes::Action::Receives { moves: true, .. })
    })
    .all(|write| {
        let path = dirs::resolve_parent(&write.path);
        write.removes()
            && flags
                .iter()
                .any(|flag| flag.ancestors().take(3).any(|it| dirs::resolve_parent(it) == path))
    })
}
