//! Facts about a repository. Reading them runs none of its own code and takes no lock.
//!
//! Refs, configuration and objects come from libgit2. Whatever concerns the work tree comes from the
//! `git` program, because libgit2 is wrong about sparse checkouts, LFS and some ignore rules.

pub mod index;
mod objects;
mod pathspec;
mod push;
mod status;
#[cfg(test)]
mod tests;
mod unpushed;

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
pub use git2;
use once_cell::unsync::OnceCell;
pub(crate) use pathspec::within;
pub use pathspec::{Pathspecs, literal};
pub use push::{Push, PushedRef};
pub use status::{Entry, Listing};
pub use unpushed::Upstream;

use crate::{dirs, process};

/// How long one git command may take.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Repo {
    /// The top of the work tree, with links resolved.
    pub root: PathBuf,
    pub git_dir: PathBuf,
    /// The git folder that all its worktrees share.
    pub common_dir: PathBuf,
    /// No git command outlasts this.
    pub deadline: Option<Instant>,
    objects: OnceCell<git2::Repository>,
    objects_alone: OnceCell<git2::Repository>,
}

impl Repo {
    /// The work tree that holds a path, which need not exist. It costs a few system calls.
    pub fn discover(path: &Path) -> Option<Self> {
        crate::inert::forbid().ok()?;
        dirs::resolve(path).ancestors().find_map(Self::at)
    }

    /// The work tree whose top is this very folder.
    pub fn at(root: &Path) -> Option<Self> {
        crate::inert::forbid().ok()?;
        let pointed_at = |file: &Path, prefix| {
            let text = fs::read_to_string(file).ok()?;
            Some(dirs::resolve(&file.parent()?.join(text.strip_prefix(prefix)?.trim())))
        };
        let marker = root.join(".git");
        let is_folder = marker.metadata().ok()?.is_dir();
        let git_dir = if is_folder { marker } else { pointed_at(&marker, "gitdir:")? };
        git_dir.join("HEAD").symlink_metadata().ok()?;
        let shared = (!is_folder).then(|| pointed_at(&git_dir.join("commondir"), "")).flatten();
        let common_dir = shared.unwrap_or_else(|| git_dir.clone());
        Some(Self { common_dir, ..Self::with_git_dir(root, git_dir) })
    }

    /// A work tree that has no `.git` of its own. Git must be told both places.
    pub(crate) fn with_git_dir(root: &Path, git_dir: PathBuf) -> Self {
        let (common_dir, (objects, objects_alone)) = (git_dir.clone(), Default::default());
        Self { root: root.into(), git_dir, common_dir, deadline: None, objects, objects_alone }
    }

    /// A submodule is not one.
    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir != self.common_dir
    }

    /// During a merge, rebase, cherry-pick or revert.
    pub fn is_mid_operation(&self) -> bool {
        self.operation().is_some()
    }

    /// Which of those it is.
    pub fn operation(&self) -> Option<&'static str> {
        const MARKS: [(&str, &str); 5] = [
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("MERGE_HEAD", "merge"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        MARKS.into_iter().find(|(mark, _)| self.git_dir.join(mark).exists()).map(|(_, name)| name)
    }

    /// A path from the top of the work tree. A link at its end is not followed.
    pub fn relative(&self, path: &Path) -> Option<PathBuf> {
        Some(dirs::resolve_parent(path).strip_prefix(&self.root).ok()?.into())
    }

    /// libgit2's view. It fails on formats that libgit2 does not know, such as reftable.
    pub fn objects(&self) -> Result<&git2::Repository> {
        let open = || git2::Repository::open(&self.root);
        self.objects.get_or_try_init(open).context("the repository could not be opened")
    }

    /// The branch that is checked out, even before its first commit.
    pub fn branch(&self) -> Option<String> {
        let head = fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        match head.trim_end().strip_prefix("ref: refs/heads/")? {
            // With reftable the file is only a placeholder.
            ".invalid" => self.git(["symbolic-ref", "-q", "--short", "HEAD"]).ok(),
            name => Some(name.into()),
        }
    }

    /// Whether git ignores a path, which need not exist. A tracked file is never ignored.
    pub fn is_ignored(&self, path: &Path) -> bool {
        self.run([OsStr::new("check-ignore"), "-q".as_ref(), "--".as_ref(), path.as_ref()]).is_ok()
    }

    /// Whether a path is ignored and not in the last commit. For a committed file that spares git's
    /// reading its whole index.
    pub fn is_left_out(&self, path: &Path) -> bool {
        let inside = self.relative(&self.root.join(path));
        !inside.is_some_and(|it| self.is_in_head(&it)) && self.is_ignored(path)
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.configuration().ok()?.get_string(key).ok()
    }

    fn configuration(&self) -> Result<git2::Config, git2::Error> {
        match self.objects() {
            Ok(objects) => objects.config(),
            Err(_) => git2::Config::open(&self.common_dir.join("config")),
        }
    }

    /// The addresses of its remotes, which may hold credentials.
    pub fn remote_urls(&self) -> Vec<String> {
        let mut urls = Vec::new();
        let note = |entry: &git2::ConfigEntry| {
            let key = entry.name_bytes();
            if key.starts_with(b"remote.") && key.ends_with(b".url") && entry.has_value() {
                urls.push(String::from_utf8_lossy(entry.value_bytes()).into());
            }
        };
        let _ = self.configuration().and_then(|config| config.entries(None)?.for_each(note));
        urls
    }

    /// Whether a user's list of folder names and path globs has this repository. Its linked
    /// worktrees count as it.
    pub fn is_listed(&self, list: &[String], dirs: &dirs::Dirs) -> bool {
        let main = self.common_dir.parent().filter(|_| self.common_dir.ends_with(".git"));
        let is_it = |entry: &str, root: &Path| {
            let glob = if entry.starts_with(['~', '/']) {
                dirs::resolve(&dirs.of_user(entry)).to_string_lossy().into()
            } else {
                format!("**/{}", entry.trim_end_matches('/'))
            };
            fast_glob::glob_match(glob, root.as_os_str().as_encoded_bytes())
        };
        list.iter()
            .any(|entry| std::iter::once(&*self.root).chain(main).any(|root| is_it(entry, root)))
    }

    /// The remote's default branch, else `main`, else `master`: a name without its remote.
    pub fn base_branch(&self) -> Option<String> {
        let is_branch = |name: &&str| {
            let places = ["refs/heads", "refs/remotes/origin"];
            places.iter().any(|place| self.commit(&format!("{place}/{name}")).is_some())
        };
        let usual = || ["main", "master"].into_iter().find(is_branch).map(String::from);
        self.default_branch("origin").or_else(usual)
    }

    /// The names of the refs in a folder such as `refs/heads/`, without it, in order.
    pub fn refs_in(&self, folder: &str) -> Result<Vec<String>> {
        let mut names: Vec<String> = match self.objects() {
            Ok(objects) => {
                let refs = objects.references_glob(&format!("{folder}*"))?.flatten();
                refs.map(|it| String::from_utf8_lossy(it.name_bytes()).into()).collect()
            }
            Err(_) => {
                let listing = self.git(["for-each-ref", "--format=%(refname)", folder])?;
                listing.lines().map(Into::into).collect()
            }
        };
        names.sort();
        Ok(names.iter().filter_map(|it| it.strip_prefix(folder)).map(Into::into).collect())
    }

    /// The branch that a remote's `HEAD` was last seen to name.
    pub fn default_branch(&self, remote: &str) -> Option<String> {
        let head = format!("refs/remotes/{remote}/HEAD");
        let target = match self.objects() {
            Ok(objects) => objects.find_reference(&head).ok()?.symbolic_target().ok()??.to_owned(),
            Err(_) => self.git(["symbolic-ref", "-q", &head]).ok()?,
        };
        Some(target.strip_prefix(&format!("refs/remotes/{remote}/"))?.into())
    }

    /// `git`, at the top of the work tree, with the repository's own programs switched off.
    /// A diff also needs `--no-ext-diff --no-textconv`.
    pub fn command(&self) -> Command {
        self.command_without(self.filters())
    }

    fn command_without(&self, filters: Vec<String>) -> Command {
        let mut git = Command::new("git");
        git.arg("--no-optional-locks").arg("-C").arg(&self.root);
        for inherited in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"] {
            git.env_remove(inherited);
        }
        let fixed =
            [("core.fsmonitor", ""), ("core.hooksPath", "/dev/null"), ("log.showSignature", "")];
        let mut settings = fixed.map(|(key, value)| (key.to_owned(), value)).to_vec();
        for filter in filters {
            settings.extend(
                ["clean", "smudge", "process", "required"].map(|it| (format!("{filter}.{it}"), "")),
            );
        }
        // Unlike `-c`, these take a filter's name whatever it holds.
        for (index, (key, value)) in settings.iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{index}"), key);
            git.env(format!("GIT_CONFIG_VALUE_{index}"), value);
        }
        git.env("GIT_CONFIG_COUNT", settings.len().to_string()).env("GIT_NO_LAZY_FETCH", "1");
        git
    }

    /// The configured filters, as `filter.NAME`. Git LFS stays: it is not the repository's code,
    /// and without it every large file would look changed.
    pub fn filters(&self) -> Vec<String> {
        const LFS: [&str; 3] =
            ["git-lfs clean -- %f", "git-lfs smudge -- %f", "git-lfs filter-process"];
        let mut names = Vec::new();
        let mut note = |entry: &git2::ConfigEntry| {
            let key = String::from_utf8_lossy(entry.name_bytes());
            if let Some((name, "clean" | "smudge" | "process")) = key.rsplit_once('.')
                && name.starts_with("filter.")
                && entry.has_value()
                && !LFS.iter().any(|it| it.as_bytes() == entry.value_bytes())
            {
                names.push(name.to_owned());
            }
        };
        // Where the configuration does not read, git itself fails.
        let _ = self.configuration().and_then(|config| config.entries(None)?.for_each(&mut note));
        names
    }

    /// What a [`command`](Self::command) printed, if it succeeded in time.
    pub fn output(&self, command: &mut Command) -> Result<Vec<u8>> {
        let deadline = self.deadline.unwrap_or_else(|| Instant::now() + PATIENCE);
        process::stdout_by(deadline, command).context("git gave no answer")
    }

    fn run(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<u8>> {
        // These read no file's content, so the configuration need not be searched for filters.
        const UNFILTERED: [&str; 6] =
            ["check-ignore", "for-each-ref", "ls-tree", "merge-base", "rev-list", "symbolic-ref"];
        let mut args = args.into_iter().peekable();
        let is_unfiltered =
            args.peek().is_some_and(|it| UNFILTERED.iter().any(|name| it.as_ref() == *name));
        let filters = if is_unfiltered { Vec::new() } else { self.filters() };
        self.output(self.command_without(filters).args(args))
    }

    /// The text that git printed, without its last line break.
    pub fn git(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run(args)?).trim_end_matches('\n').into())
    }

    /// The paths that git printed for a command with `-z`.
    pub fn paths(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<PathBuf>> {
        Ok(records(&self.run(args)?).map(|path| OsStr::from_bytes(path).into()).collect())
    }
}

/// What git printed for a command with `-z`.
pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty())
}

/// A setting from the user's own git configuration, for use outside a repository.
pub fn user_config(key: &str) -> Option<String> {
    git2::Config::open_default().ok()?.get_string(key).ok()
}
