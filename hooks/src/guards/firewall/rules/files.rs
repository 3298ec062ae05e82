//! Files. What `rm`, `mv`, `dd`, redirects and their like touch is read by the shared shell reader.

use std::path::PathBuf;

use tenter::dirs::normalize;
use tenter::shell::effects::{self, Effect as OnFiles, Mode};
use tenter::shell::{Arg, Call, Flags, is_among, join};

use super::super::effect::{Effect, Unpack};
use super::super::rule::{Rule, Tool, Use, ask, block, destroys_if};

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

const RSYNC_FLAGS: &str = "-e -f -B -M -T --address --backup-dir --block-size --bwlimit --checksum-choice --chmod --chown --compare-dest \
    --compress-choice --compress-level --contimeout --copy-as --copy-dest --debug --exclude --exclude-from --files-from --filter --groupmap \
    --iconv --include --include-from --info --link-dest --log-file --log-file-format --max-delete --max-size --min-size --modify-window \
    --out-format --partial-dir --password-file --port --remote-option --rsh --rsync-path --skip-compress --stop-after --stop-at --suffix \
    --temp-dir --timeout --usermap";
const TAR_FLAGS: &str = "-b -C -f -F -g -H -I -K -L -N -T -V -X --blocking-factor --checkpoint-action --dir[ectory] --exclude --exclude-from \
    --file --files-from --format --group --listed-incremental --mode --mtime --newer --owner --starting-file --strip[-components] --suffix \
    --to-command --transform --use-compress-program --warning --xattrs-exclude --xattrs-include --xform \
    --cd --gid --gname --options --uid --uname";
const UNPACK_ASIDE: &str = "Unpack it into a new folder, and copy over the files that you mean.";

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
                all.extend(moves.then_some((&DELETE, Effect::Move { path: from.clone() }, false)));
                all.extend(clobbers.then_some((&OVERWRITE, Effect::Land { from, to }, false)));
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
    Tool { programs: "rsync", valued: RSYNC_FLAGS, instead: "See what would go with `--dry-run`, or leave `--delete` out.", rules: &[
        ask("files.rsync-delete", "", "deletes whatever the destination has and the source lacks")
            .with("--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded")
            .without("-n --list-only -b --backup --backup-dir").does(mirror)
            .examples(&["rsync -a --delete dist/ src/", "rsync -az --delete-after dist/ web:/var/www --timeout 30"], &["rsync -an --delete dist/ src/", "rsync -a --delete src/ /tmp/copy"]),
        ask("files.rsync", "", "overwrites files").without("-n --list-only -b --backup --backup-dir --ignore-existing --exclude --exclude-from").does(copy)
            .instead("Copy them aside first, or add `--backup`.")
            .examples(&["rsync -a .env.example .env"], &["rsync -a src/ web:/srv"]),
    ]},
    Tool { programs: "tar gtar bsdtar", valued: "", instead: UNPACK_ASIDE, rules: &[
        ask("files.tar-create", "", "packs files away, or writes an archive over another file").does(pack)
            .instead("Give the archive a name of its own, and delete the files once it is checked.")
            .examples(&["tar czf /dev/null --remove-files ~/Documents", "tar czf .env src"], &["tar czf /tmp/a.tgz ~/Documents", "tar czf /tmp/a.tgz --remove-files dist"]),
        ask("files.tar", "", "unpacks an archive over uncommitted work").does(untar)
            .examples(&["git archive HEAD | tar x", "git archive HEAD | bsdtar -x --uid 0"], &["git archive HEAD | bsdtar -x --cd=/tmp", "git archive HEAD | tar -xC /tmp", "tar czf src.tgz src"]),
    ]},
    Tool { programs: "unzip", valued: "-d -P", instead: UNPACK_ASIDE, rules: &[
        ask("files.unzip", "", "unpacks an archive over uncommitted work").with("-o").without("-c -l -n -p -t -T -v -z -Z").does(unzip)
            .examples(&["git archive -o a.zip HEAD && unzip -o a.zip"], &["git archive -o a.zip HEAD && unzip -n a.zip"]),
    ]},
    Tool { programs: "chmod chown chgrp setfacl", valued: "--reference", instead: "Change only the files that need it.", rules: &[
        ask("system.access", "", "changes who may use system files").without("--test").does(access)
            .examples(&["sudo chown -R me /usr/lib/x", "chmod 777 /etc/shadow", "chgrp -R me /usr/lib/x -h"], &["chmod -R u+w src", "chmod 600 ~/.ssh/config", "chmod 0644 /etc/hosts", "setfacl --test -R -b /etc", "sudo chown -R me ~/.npm"]),
    ]},
];

/// Each source with the folder or file that it becomes, if the destination is on this machine.
fn rsynced(it: &Use) -> Option<Vec<(Arg, Arg)>> {
    let (to, sources) = it.operands().split_last()?;
    let is_folder = to.ends_with('/') || sources.len() > 1 || it.call.path(to).is_dir();
    // A source without a last slash keeps its name inside the destination.
    let pair = |&source: &&Arg| match source.rsplit(['/', ':']).next() {
        Some(name)
            if !matches!(name, "" | ".") && (is_folder || !it.call.path(source).is_file()) =>
        {
            (source.clone(), source.with_text(format!("{}/{name}", to.trim_end_matches('/'))))
        }
        _ => (source.clone(), (*to).clone()),
    };
    to.split_once(':')
        .is_none_or(|(host, _)| host.contains('/'))
        .then(|| sources.iter().map(pair).collect())
}

fn mirror(it: &Use) -> Vec<Effect> {
    let Some(pairs) = rsynced(it) else {
        return destroys_if(it.operands().last().is_some_and(|to| !to.contains(":/tmp/")));
    };
    let excluded: Vec<_> = it
        .flags
        .values("--exclude")
        .map(Arg::as_str)
        .filter(|_| !it.flags.has("--delete-excluded"))
        .collect();
    let emptied = |(_, to): (Arg, Arg)| match std::fs::read_dir(it.call.path(&to)) {
        Ok(entries) if !excluded.is_empty() && it.call.is_local() => {
            let going = entries
                .flatten()
                .filter(|it| !tenter::files::matches(&excluded, it.file_name().as_ref()));
            going
                .map(|it| Arg { text: it.path().to_string_lossy().into(), is_glob: true })
                .collect()
        }
        _ => vec![to.with_text(format!("{}/", to.trim_end_matches('/')))],
    };
    vec![Effect::Delete { paths: pairs.into_iter().flat_map(emptied).collect(), recursive: true }]
}

fn copy(it: &Use) -> Vec<Effect> {
    rsynced(it).into_iter().flatten().map(|(from, to)| Effect::Land { from, to }).collect()
}

fn access(it: &Use) -> Vec<Effect> {
    // The mode or the owner is among these, and names no vital path.
    let is_usual = it.operand(0).is_some_and(|mode| {
        matches!(
            mode.trim_start_matches('0'),
            "600" | "640" | "644" | "440" | "700" | "755" | "1777"
        )
    });
    let recursive = it.flags.has("-R --recursive");
    Vec::from_iter(
        (recursive || !is_usual).then(|| Effect::SetAccess { paths: it.all_operands(), recursive }),
    )
}

/// In `tar xfC a.tar out`, the values follow the letters in their order.
fn tar_words(it: &Use) -> Vec<Arg> {
    let (mut args, mut words) = (it.call.args.iter().cloned().peekable(), Vec::new());
    for letter in args.next_if(|first| !first.starts_with('-')).unwrap_or_default().chars() {
        let flag = format!("-{letter}");
        let value = is_among(TAR_FLAGS, &flag).then(|| args.next()).flatten();
        words.extend([flag.into()].into_iter().chain(value));
    }
    words.extend(args);
    words
}

fn tar_dir(it: &Use, flags: &Flags) -> PathBuf {
    flags.values("-C --cd --dir[ectory]").fold(it.call.dir.clone(), |dir, next| join(&dir, next))
}

fn pack(it: &Use) -> Vec<Effect> {
    let words = tar_words(it);
    let flags = Flags::parse(&words, TAR_FLAGS);
    let archive = flags.value("-f --file").filter(|file| file.as_str() != "-");
    // Making an archive again is routine. Any other name is the slip of leaving its own out.
    let is_archive = |file: &&Arg| {
        let mut extensions = file.rsplit('/').next().unwrap_or(file).split('.').skip(1);
        file.starts_with("/dev/")
            || extensions.any(|it| is_among("tar tgz tbz tbz2 txz tzst gz bz2 xz zst zip", it))
    };
    let overwritten = archive.filter(|file| flags.has("-c --create") && !is_archive(file));
    let mut effects =
        Vec::from_iter(overwritten.map(|file| Effect::Overwrite { path: file.clone() }));
    if flags.has("--remove-files") {
        let dir = tar_dir(it, &flags);
        let paths =
            flags.operands.iter().map(|path| path.with_text(join(&dir, path).to_string_lossy()));
        match archive.is_some_and(|file| file.as_str() == "/dev/null") {
            true => effects.push(Effect::Delete { paths: paths.collect(), recursive: true }),
            false => effects.extend(paths.map(|path| Effect::Move { path })),
        }
    }
    effects
}

fn untar(it: &Use) -> Vec<Effect> {
    let words = tar_words(it);
    let flags = Flags::parse(&words, TAR_FLAGS);
    let spares = flags.has(
        "-k -O --backup --keep-old-files --skip-old-files --to-stdout --to-command --one-top-level",
    );
    // There is no telling where these put each file.
    let renames = flags.has("--transform --xform");
    let unpack = || {
        Effect::Unpack(Unpack {
            archive: flags
                .value("-f --file")
                .filter(|it| it.as_str() != "-")
                .map(|file| normalize(&it.call.path(file))),
            is_zip: false,
            into: tar_dir(it, &flags),
            members: flags.operands.iter().map(|&it| it.clone()).collect(),
            excluded: flags.values("--exclude").cloned().collect(),
            is_flat: false,
            strip: flags.value("--strip[-components]").and_then(|it| it.parse().ok()).unwrap_or(0),
        })
    };
    Vec::from_iter((flags.has("-x --extract --get") && !spares && !renames).then(unpack))
}

fn unzip(it: &Use) -> Vec<Effect> {
    // Every operand after `-x` is left out.
    let after_x = it.call.args.iter().skip_while(|word| word.as_str() != "-x");
    let excluded: Vec<_> = after_x.filter(|word| it.operands().contains(word)).cloned().collect();
    let unpack = |(archive, members): (&Arg, &[Arg])| {
        let named = normalize(&it.call.path(archive));
        let with_ending =
            Some(named.with_added_extension("zip")).filter(|it| it.is_file() && !named.is_file());
        Effect::Unpack(Unpack {
            archive: with_ending.or(Some(named)),
            is_zip: true,
            into: it.call.path(it.flags.value("-d").map_or(".", |it| it)),
            members: members.iter().filter(|it| !excluded.contains(it)).cloned().collect(),
            excluded: excluded.clone(),
            is_flat: it.flags.has("-j"),
            strip: 0,
        })
    };
    Vec::from_iter(it.all_operands().split_first().map(unpack))
}
