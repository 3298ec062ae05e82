//! Puts an entry's items back, after saving whatever they replace.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tenter::dirs::{self, Dirs};
use tenter::git::index::{self, Indexed};
use tenter::git::{Listing, Repo};
use tenter::{process, text};

use super::super::loss::AtRisk;
use super::survey::Limits;
use super::{Entry, Item, Store};

pub struct Restored {
    /// Each item that was not in place, with how it went.
    pub items: Vec<(String, Result<()>)>,
    /// The entry that holds what was replaced.
    pub replaced: Option<String>,
}

pub fn restore(mut store: Store, dirs: &Dirs, mut entry: Entry) -> Result<Restored> {
    // What is replaced is kept whatever its size.
    store.limits = Limits::NONE;
    let restored = store.hold(|save| {
        let is_due = |item: &&Item| !is_in_place(item);
        let replaced: Vec<_> = entry.items.iter().filter(is_due).filter_map(replaced_by).collect();
        let before =
            Entry { is_settled: true, ..Entry::new(dirs, &format!("tenter undo {}", entry.id)) };
        let replaced = save(before, &replaced.iter().collect::<Vec<_>>())
            .and_then(|kept| kept.left_out.map_or(Ok(kept.id), Err))
            .context("nothing was restored, because what it would replace could not be kept")?;

        let (mut items, mut folders) = (Vec::new(), Vec::new());
        // Stashes go back oldest first. Whether a file is due is asked again after its branch has moved.
        let (stashes, rest): (Vec<_>, Vec<_>) =
            entry.items.iter().partition(|it| matches!(it, Item::Stash { .. }));
        for item in stashes.into_iter().rev().chain(rest).filter(is_due) {
            let outcome = put_back(&store, item);
            match item {
                Item::Folder { path, mode } if outcome.is_ok() => folders.push((path, mode)),
                _ => items.push((item.show(dirs), outcome)),
            }
        }
        // Last, since a folder's mode may forbid writing to it.
        for (path, mode) in folders.into_iter().rev() {
            fs::set_permissions(&**path, Permissions::from_mode(*mode))?;
        }
        Ok(Restored { items, replaced })
    })?;
    entry.is_settled = restored.items.iter().all(|(_, outcome)| outcome.is_ok());
    store.write(&entry)?;
    Ok(restored)
}

pub fn is_in_place(item: &Item) -> bool {
    let meta = item.place().symlink_metadata().ok().filter(|_| is_reached_directly(item.place()));
    let git = |args: &[&str]| Repo::at(item.place()).and_then(|repo| repo.git(args).ok());
    match item {
        Item::Folder { .. } => meta.is_some_and(|it| it.is_dir()),
        Item::Link { path, target } => path.read_link().is_ok_and(|it| it == **target),
        Item::File { is_spare: true, .. } => meta.is_some(),
        Item::File { path, mode, content, .. } => {
            meta.is_some_and(|it| it.is_file() && it.permissions().mode() & 0o7777 == *mode)
                && File::open(&**path)
                    .and_then(|file| text::digest_of(file, |_| Ok(())))
                    .is_ok_and(|it| it == *content)
        }
        Item::Ref { name, target, .. } => {
            git(&["rev-parse", "-q", "--verify", name]).as_ref() == Some(target)
        }
        Item::Stash { commit, .. } => {
            git(&["stash", "list", "--format=%H"]).is_some_and(|it| it.contains(commit))
        }
        Item::Staged { repo, files, .. } => {
            staged_now(repo, files).is_some_and(|now| now == *files)
        }
    }
}

/// What the index has today at the paths of these files.
fn staged_now(repo: &Path, files: &[Indexed]) -> Option<Vec<Indexed>> {
    let paths: HashSet<_> = files.iter().map(|it| &*it.path).collect();
    let listed = index::list(&Repo::at(repo)?, &[]).ok()?.into_iter();
    Some(listed.map(|(file, _)| file).filter(|it| paths.contains(&*it.path)).collect())
}

/// Whether an entry's command has run, as far as can be seen. After a no, files only hold later work.
pub fn has_run(entry: &Entry) -> bool {
    let is_as_committed = |path: &Path| {
        Repo::discover(path).is_some_and(|repo| {
            repo.relative(path).is_some_and(|it| {
                repo.is_in_head(&it)
                    && repo.status_of(&[it], Listing::Tracked).is_ok_and(|it| it.is_empty())
            })
        })
    };
    let is_lost = |item: &Item| match item {
        Item::File { path, .. } => {
            path.symlink_metadata().ok().is_none_or(|it| it.len() == 0) || is_as_committed(path)
        }
        Item::Staged { repo, files, .. } => files.iter().take(8).all(|it| {
            let path = repo.join(&*it.path);
            is_as_committed(&path)
                || !path.exists() && staged_now(repo, std::slice::from_ref(it)) == Some(Vec::new())
        }),
        _ => true,
    };
    entry
        .items
        .iter()
        .filter(|item| !is_in_place(item))
        .take(64)
        .any(|item| !entry.was_asked || is_lost(item))
}

/// Paths are stored with their links resolved, so a link above one has appeared since.
fn is_reached_directly(path: &Path) -> bool {
    !path.ancestors().skip(1).any(Path::is_symlink) && dirs::normalize(path) == path
}

fn replaced_by(item: &Item) -> Option<AtRisk> {
    match item {
        Item::Stash { .. } => None,
        Item::Staged { repo, files, .. } => {
            let files = staged_now(repo, files).filter(|it| !it.is_empty())?;
            Some(AtRisk::Staged { repo: repo.to_path_buf(), files })
        }
        Item::Ref { repo, name, .. } => {
            let target = Repo::at(repo)?.commit(name)?;
            Some(AtRisk::Ref { repo: repo.to_path_buf(), name: name.clone(), target })
        }
        _ => is_reached_directly(item.place()).then(|| AtRisk::Path(item.place().into())),
    }
}

fn put_back(store: &Store, item: &Item) -> Result<()> {
    let path = item.place();
    ensure!(is_reached_directly(path), "a folder above it has become a link");
    let content = |digest| File::open(store.content(digest)).context("its copy is gone");
    let git = |args: &[&str], input: Stdio| {
        let output = Command::new("git")
            .arg("-C")
            .arg(path)
            .args(args)
            .stdin(input)
            .output()
            .context("cannot run git")?;
        ensure!(
            output.status.success(),
            "{}",
            text::excerpt(&String::from_utf8_lossy(&output.stderr), 300)
        );
        Ok(())
    };
    if let Item::Ref { pack: Some(pack), .. } | Item::Stash { pack: Some(pack), .. } = item {
        git(&["unpack-objects", "-q"], content(pack)?.into())?;
    }
    let repo = || Repo::at(path).context("its repository is gone");
    match item {
        Item::Ref { name, target, .. } => {
            let repo = repo()?;
            let current = repo.branch().map_or("HEAD".into(), |it| format!("refs/heads/{it}"));
            let newer = repo.git([
                "rev-list",
                "-1",
                "--ignore-missing",
                name,
                "--not",
                target,
                &format!("--exclude={name}"),
                "--exclude=refs/stash",
                "--glob=refs/*",
                "--",
            ])?;
            ensure!(
                newer.is_empty(),
                "it has new commits since. `git branch NAME {target:.12}` brings the old ones back beside them"
            );
            match name.strip_prefix("refs/heads/") {
                // Unlike `--hard`, `--keep` refuses to lose a change.
                _ if *name == current => git(&["reset", "--keep", target], Stdio::null()),
                Some(branch) => git(&["branch", "--force", branch, target], Stdio::null()),
                None => git(&["update-ref", name, target], Stdio::null()),
            }
        }
        Item::Stash { commit, .. } => {
            let subject = repo()?.git(["log", "-1", "--format=%s", commit])?;
            git(&["stash", "store", "-m", &subject, commit], Stdio::null())
        }
        Item::Staged { files, blobs, .. } => {
            let repo = repo()?;
            for batch in Vec::from_iter(blobs.values()).chunks(500) {
                let copies = batch.iter().map(|it| std::path::absolute(store.content(it)));
                let mut write = repo.command();
                write.args(["hash-object", "-w", "--no-filters", "--"]);
                write.args(copies.collect::<Result<Vec<_>, _>>()?);
                ensure!(write.output()?.status.success(), "its copy is gone");
            }
            let record = |it: &Indexed| {
                [
                    format!("{} {}\t", it.mode, it.blob).as_bytes(),
                    it.path.as_os_str().as_encoded_bytes(),
                    b"\0",
                ]
                .concat()
            };
            let (whole, lost): (Vec<_>, Vec<_>) = files.iter().partition(|it| {
                blobs.contains_key(&it.blob) || repo.git(["cat-file", "-e", &it.blob]).is_ok()
            });
            let records: Vec<_> = whole.into_iter().flat_map(record).collect();
            git(&["update-index", "-z", "--index-info"], process::file_holding(&records)?.into())?;
            let names: Vec<_> = lost.iter().map(|it| it.path.to_string_lossy()).collect();
            let names = text::excerpt(&names.join(", "), 300);
            ensure!(lost.is_empty(), "all but {names} are back. Of those there is no copy");
            Ok(())
        }
        Item::Folder { .. } => {
            if path.symlink_metadata().is_ok() {
                fs::remove_file(path)?;
            }
            Ok(fs::create_dir_all(path)?)
        }
        Item::Link { target, .. } => replace(path, |new| Ok(symlink(&**target, new)?)),
        Item::File { mode, content: digest, .. } => replace(path, |new| {
            let mut file = File::create_new(new)?;
            std::io::copy(&mut content(digest)?, &mut file)?;
            Ok(file.set_permissions(Permissions::from_mode(*mode))?)
        }),
    }
}

/// Makes the new file aside and renames it, which replaces a link and never follows it.
fn replace(path: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let parent = path.parent().context("it has no folder")?;
    fs::create_dir_all(parent)?;
    let aside =
        tempfile::Builder::new().permissions(Permissions::from_mode(0o700)).tempdir_in(parent)?;
    let new = aside.path().join("new");
    make(&new)?;
    if path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        fs::remove_dir_all(path)?;
    }
    Ok(fs::rename(new, path)?)
}
