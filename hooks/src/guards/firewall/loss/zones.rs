//! What kind of place a path is in.

use std::path::{Path, PathBuf};

use tenter::dirs::{self, Dirs};
use tenter::git::Repo;
use tenter::shell::is_among;

const SYSTEM: &str = "Applications Library System Users Volumes bin boot dev etc home lib lib32 lib64 media mnt nix opt \
    private proc root run sbin snap srv sys usr var";

/// Each folder in one of these is as vital as its parent.
const SYSTEM_PARENTS: &[&str] = &["/Users", "/home", "/usr", "/var", "/private", "/System"];

const TEMP: &[&str] = &[
    "/tmp",
    "/var/tmp",
    "/dev/shm",
    "/private/tmp",
    "/private/var/tmp",
    "/private/var/folders",
    "/var/folders",
];

/// A tool fills these again by itself. Those without a leading slash are in the home folder.
#[rustfmt::skip]
const CACHES: &[&str] = &[
    ".cache", "Library/Caches", "Library/Logs", "Library/Developer/Xcode/DerivedData", "Library/pnpm/store",
    ".npm", ".pnpm-store", ".local/share/pnpm/store", ".yarn/cache", ".yarn/berry/cache", ".bun/install/cache", ".node-gyp", ".nvm/.cache",
    ".cargo/registry", ".cargo/git", ".cargo/.package-cache", ".rustup/downloads", ".rustup/tmp", "go/pkg", ".ccache",
    ".gradle/caches", ".gradle/daemon", ".gradle/wrapper", ".m2/repository", ".ivy2/cache", ".sbt/boot", ".nuget/packages",
    ".pub-cache", ".cocoapods/repos", ".composer/cache", ".bundle/cache", ".gem/specs", ".conda/pkgs", ".local/share/virtualenvs",
    ".terraform.d/plugin-cache", ".kube/cache", ".kube/http-cache", ".android/cache", ".expo", ".local/share/Trash",
    "/var/cache", "/var/lib/apt/lists", "/root/.cache", "/root/.npm",
];

/// Under `/dev`, the names of disks start with one of these.
const DISKS: &[&str] = &[
    "sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "md", "dm-", "mapper", "ada", "da",
    "nbd", "mem", "kmem",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Zone<'a> {
    /// With what it is, as in "the home folder".
    Vital(&'static str),
    /// A temp folder itself, which other programs use too.
    TempRoot,
    Temp,
    Cache,
    /// With the top of the project.
    Project(&'a Path),
    Outside,
}

pub struct Zones {
    /// With links resolved, as are the paths that it is asked about.
    pub dirs: Dirs,
    projects: Vec<PathBuf>,
    temp: Option<PathBuf>,
}

impl Zones {
    pub fn new(given: &Dirs) -> Self {
        let mut resolved = given.clone();
        (resolved.cwd, resolved.home) =
            (dirs::resolve(&given.cwd), given.home.as_deref().map(dirs::resolve));
        let temp = dirs::from_env("TMPDIR")
            .map(|dir| dirs::resolve(&dir))
            .filter(|dir| dir.parent().is_some());
        let mut zones = Self { dirs: resolved, projects: Vec::new(), temp };
        let top = |dir: &Path| {
            let roots = dir.ancestors().take_while(|it| zones.vital_anywhere(it).is_none());
            roots.filter_map(Repo::at).next().map(|repo| repo.root)
        };
        // A session that was started in the home folder has no project.
        let project = dirs::resolve(given.project());
        let project =
            top(&project).or(Some(project)).filter(|it| zones.vital_anywhere(it).is_none());
        // The agent may have moved to another checkout, such as a linked worktree.
        let current = top(&zones.dirs.cwd).filter(|root| {
            zones.of(root) != Zone::Temp && !project.as_ref().is_some_and(|it| root.starts_with(it))
        });
        zones.projects = project.into_iter().chain(current).collect();
        zones
    }

    /// For a path on this machine.
    pub fn of(&self, path: &Path) -> Zone<'_> {
        if let Some(what) = self.vital_anywhere(path).filter(|_| !self.is_temp_root(path)) {
            return Zone::Vital(what);
        }
        match self.projects.iter().find(|root| root.starts_with(path) || path.starts_with(root)) {
            Some(root) if root == path => Zone::Vital("the whole project"),
            Some(root) if root.starts_with(path) => {
                Zone::Vital("a folder that holds the whole project")
            }
            Some(root) => Zone::Project(root),
            None => self.of_remote(path),
        }
    }

    /// By its name alone.
    pub fn of_remote(&self, path: &Path) -> Zone<'_> {
        let in_home = self
            .dirs
            .home
            .as_deref()
            .filter(|it| it.parent().is_some())
            .and_then(|home| path.strip_prefix(home).ok());
        let is_cache = |cache: &&str| in_home.unwrap_or(path).starts_with(cache);
        match self.vital_anywhere(path) {
            _ if self.is_temp_root(path) => Zone::TempRoot,
            _ if CACHES.iter().any(is_cache) => Zone::Cache,
            Some(what) => Zone::Vital(what),
            None if in_home.is_none() && path.ancestors().any(|it| self.is_temp_root(it)) => {
                Zone::Temp
            }
            None => Zone::Outside,
        }
    }

    pub fn has_no_project(&self) -> bool {
        self.projects.is_empty()
    }

    pub fn is_home(&self, path: &Path) -> bool {
        self.dirs.home.as_deref() == Some(path)
    }

    pub fn is_project(&self, path: &Path) -> bool {
        self.projects.iter().any(|root| root == path)
    }

    fn is_temp_root(&self, path: &Path) -> bool {
        TEMP.iter().any(|temp| path == Path::new(temp)) || self.temp.as_deref() == Some(path)
    }

    fn vital_anywhere(&self, path: &Path) -> Option<&'static str> {
        let Some(parent) = path.parent() else {
            return path.has_root().then_some("the whole file system");
        };
        let is_system = parent == Path::new("/") && is_among(SYSTEM, tenter::files::name(path))
            || SYSTEM_PARENTS.iter().any(|it| parent == Path::new(it));
        match self.dirs.home.as_deref() {
            Some(home) if home == path => Some("the home folder"),
            Some(home) if home.starts_with(path) => Some("a folder that holds the home folder"),
            _ if is_disk(path) => Some("a disk"),
            _ => is_system.then_some("a system folder"),
        }
    }
}

pub fn is_disk(path: &Path) -> bool {
    let device = path.strip_prefix("/dev").ok().and_then(Path::to_str);
    // A logical volume is `/dev/GROUP/NAME`, and an unknown name may be any disk's.
    device.is_some_and(|name| {
        DISKS.iter().any(|it| name.starts_with(it))
            || name.starts_with("vg")
            || !tenter::shell::is_known(name)
    })
}

/// For a path in a `.git` folder, the rest of it from there.
pub fn within_git_folder(path: &Path) -> Option<&Path> {
    let folder = path.ancestors().find(|it| it.file_name().is_some_and(|name| name == ".git"))?;
    path.strip_prefix(folder).ok()
}

/// Whether a repository loses history with this part of its `.git` folder.
pub fn holds_history(part: &Path) -> bool {
    let text = part.to_string_lossy();
    let is_litter = text.ends_with(".lock") || text.contains("tmp_");
    let is_whole = matches!(
        &*text,
        "" | "HEAD" | "refs" | "refs/heads" | "refs/stash" | "packed-refs" | "logs"
    );
    is_whole || part.starts_with("objects") && !is_litter
}

/// A file without which nobody logs in, or not as before.
pub fn is_account_file(path: &Path) -> bool {
    let name = tenter::files::name(path);
    path.starts_with("/etc") && is_among("passwd shadow group sudoers fstab sshd_config", name)
        || is_among(".bashrc .zshrc .profile .bash_profile", name)
}
