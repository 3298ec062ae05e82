//! Where things are.

use std::env;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use once_cell::unsync::OnceCell;

#[derive(Debug, Clone)]
pub struct Dirs {
    pub home: Option<PathBuf>,
    /// The payload's directory, else the process's.
    pub cwd: PathBuf,
    project: OnceCell<PathBuf>,
}

/// A variable that holds a path. An empty one counts as unset.
pub fn from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

impl Dirs {
    pub fn new(cwd: Option<&Path>) -> Self {
        let cwd = std::path::absolute(cwd.unwrap_or(".".as_ref()))
            .map_or_else(|_| "/".into(), |cwd| normalize(&cwd));
        Self { home: from_env("HOME"), cwd, project: OnceCell::new() }
    }

    /// As for a session that started in this folder, whatever the environment says.
    pub fn of_project(project: &Path) -> Self {
        let dirs = Self::new(Some(project));
        Self { project: dirs.cwd.clone().into(), ..dirs }
    }

    /// The same project, seen from another folder.
    pub fn at(&self, cwd: Option<&Path>) -> Self {
        Self { project: self.project().to_owned().into(), ..Self::new(cwd) }
    }

    /// The client's config folder, which holds the user's `tenter.toml`.
    pub fn config(&self) -> Result<PathBuf> {
        from_env("CLAUDE_CONFIG_DIR").map_or_else(|| self.in_home(".claude"), Ok)
    }

    pub fn state(&self) -> Result<PathBuf> {
        let xdg = || {
            from_env("XDG_STATE_HOME").filter(|dir| dir.is_absolute()).map(|dir| dir.join("tenter"))
        };
        from_env("TENTER_STATE_DIR")
            .or_else(xdg)
            .map_or_else(|| self.in_home(".local/state/tenter"), Ok)
    }

    /// Where the session started. Outside a session, the nearest folder that looks like a project.
    pub fn project(&self) -> &Path {
        self.project.get_or_init(|| {
            from_env("CLAUDE_PROJECT_DIR").map(|dir| normalize(&self.cwd.join(dir))).unwrap_or_else(
                || {
                    let mut below_home =
                        self.cwd.ancestors().take_while(|dir| Some(*dir) != self.home.as_deref());
                    below_home
                        .find(|dir| dir.join(".git").exists() || dir.join(".claude").is_dir())
                        .unwrap_or(&self.cwd)
                        .into()
                },
            )
        })
    }

    /// A path from the user's settings. It may start with `~`; a relative one starts at home too.
    pub fn of_user(&self, path: &str) -> PathBuf {
        let path = Path::new(path);
        let home = self.home.as_deref().unwrap_or("/".as_ref());
        normalize(&home.join(path.strip_prefix("~").unwrap_or(path)))
    }

    fn in_home(&self, path: &str) -> Result<PathBuf> {
        Ok(self.home.as_ref().context("HOME is not set")?.join(path))
    }

    /// A path as a person would write it from anywhere.
    pub fn show_whole(&self, path: &Path) -> String {
        Self { cwd: "/".into(), ..self.clone() }.show(path)
    }

    /// A path as a person would write it from here.
    pub fn show(&self, path: &Path) -> String {
        let within = |dir: &Path| path.strip_prefix(dir).ok().filter(|_| dir.parent().is_some());
        match (within(&self.cwd), self.home.as_deref().and_then(within)) {
            (Some(rest), _) if rest != Path::new("") => rest.display().to_string(),
            (_, Some(rest)) => {
                Path::new("~").join(rest).components().as_path().display().to_string()
            }
            _ => path.display().to_string(),
        }
    }
}

/// Removes `.` and `..` without looking at the disk, as `cd` does.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::with_capacity(path.as_os_str().len());
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            Component::ParentDir if normal.has_root() => {}
            _ => normal.push(part),
        }
    }
    normal
}

/// Follows the links in as much of the path as exists.
pub fn resolve(path: &Path) -> PathBuf {
    let real = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    normalize(path.ancestors().find_map(real).as_deref().unwrap_or(path))
}

/// The same, but a link at the end stays a link, as it does for `rm` and for git.
pub fn resolve_parent(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolve(parent).join(name),
        _ => resolve(path),
    }
}
