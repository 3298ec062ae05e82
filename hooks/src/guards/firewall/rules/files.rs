//! Files. What `rm`, `mv`, `dd`, redirects and their like touch is read by the shared shell reader.

use tenter::shell::effects::{self, Effect as OnFiles, Mode};
use tenter::shell::{Arg, Call};

use super::super::effect::Effect;
use super::super::rule::{Rule, Tool, Use, ask, block};

pub static DELETE: Rule = ask("files.delete", "", "deletes files")
    .instead("Commit the work first, or move it aside.")
    .examples(
        &["rm -rf src", "find . -name '*.js' -delete", "rm .env", "rm -r \"$DIR\""],
        &["rm -rf node_modules", "find . -name '*.pyc' -delete", "rm src/app.js"],
    );

pub static OVERWRITE: Rule = ask("files.overwrite", "", "overwrites a file")
    .instead("Append to it, edit it, or copy it aside first.")
    .examples(
        &["echo x > ~/.bashrc", "cp .env.example .env", "truncate -s0 .env"],
        &["echo x >> ~/.bashrc", "cp -n .env.example .env", "echo x > src/app.js"],
    );

/// Stands in for any other rule whose effect reaches this far.
pub static VITAL: Rule =
    block("system.vital", "", "destroys the home folder, a system folder, a repository or a disk")
        .instead("Name the files that you mean. If this is really wanted, it is the user's to run.")
        .examples(
            &["rm -rf ~", "rm -rf /*", "dd if=x.iso of=/dev/sda", "mv /etc /old", "chmod -R 777 /"],
            &["rm -rf ~/.cache/pip", "dd if=/dev/sda of=/tmp/disk.img"],
        );

/// A call's work on files, with the rule for each effect and whether a redirect has it.
pub fn on_files(call: &Call) -> Vec<(&'static Rule<'static>, Effect, bool)> {
    let (mut all, mut deleted, mut is_deep) = (Vec::new(), Vec::new(), false);
    for effect in effects::of(call) {
        match effect {
            OnFiles::Delete { path, recursive } => {
                deleted.push(path);
                is_deep = recursive;
            }
            OnFiles::Write { path, mode, .. }
                if mode == Mode::Replace || path.starts_with("/dev/") =>
            {
                let is_redirect = call.redirects.iter().any(|it| it.path == path);
                all.push((&OVERWRITE, Effect::Overwrite { path }, is_redirect));
            }
            OnFiles::Transfer { from, to, moves, clobbers } => {
                // Moving a file onto the null device is a way to delete it.
                deleted.extend((moves && to.starts_with("/dev/null")).then(|| from.clone()));
                is_deep = true;
                all.extend(moves.then_some((&DELETE, Effect::Move { path: from }, false)));
                all.extend(clobbers.then_some((&OVERWRITE, Effect::Overwrite { path: to }, false)));
            }
            _ => {}
        }
    }
    all.extend((!deleted.is_empty()).then_some((
        &DELETE,
        Effect::Delete { paths: deleted, recursive: is_deep },
        false,
    )));
    all
}

#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    Tool { programs: "rsync", valued: "-e -f -B -T --exclude --include --exclude-from --files-from --filter --rsh --chmod --chown --bwlimit --link-dest", instead: "See what would go with `--dry-run`, or leave `--delete` out.", rules: &[
        ask("files.rsync-delete", "", "deletes whatever the destination has and the source lacks")
            .with("--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded")
            .without("-n --list-only -b --backup --backup-dir").does(mirror)
            .examples(&["rsync -a --delete dist/ src/", "rsync -az --delete-after dist/ web:/var/www"], &["rsync -an --delete dist/ src/", "rsync -a --delete src/ /tmp/copy"]),
    ]},
    Tool { programs: "chmod chown chgrp setfacl", valued: "--reference", instead: "Change only the files that need it.", rules: &[
        ask("system.access", "", "changes who may use system files").does(access)
            .examples(&["sudo chown -R me /usr/lib/x", "chmod 777 /etc/shadow"], &["chmod -R u+w src", "chmod 600 ~/.ssh/config", "sudo chown -R me ~/.npm"]),
    ]},
];

fn mirror(it: &Use) -> Vec<Effect> {
    let Some((to, sources)) = it.operands().split_last() else { return Vec::new() };
    if let Some((_, path)) = to.split_once(':').filter(|(host, _)| !host.contains('/')) {
        return super::super::rule::destroys_if(!path.starts_with("/tmp/"));
    }
    // A source without a last slash becomes a folder inside the destination.
    let mirrored = |source: &&Arg| match source.rsplit(['/', ':']).next() {
        Some("" | "." | "*") | None => format!("{}/", to.trim_end_matches('/')).into(),
        Some(name) => format!("{}/{name}", to.trim_end_matches('/')).into(),
    };
    vec![Effect::Delete { paths: sources.iter().map(mirrored).collect(), recursive: true }]
}

fn access(it: &Use) -> Vec<Effect> {
    // The mode or the owner is among these, and names no vital path.
    let is_usual = it.operand(0).is_some_and(|mode| {
        matches!(&*mode, "600" | "640" | "644" | "440" | "0440" | "700" | "755" | "1777")
    });
    let recursive = it.flags.has("-R --recursive");
    Vec::from_iter(
        (recursive || !is_usual).then(|| Effect::SetAccess { paths: it.all_operands(), recursive }),
    )
}
