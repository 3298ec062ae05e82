//! What commits hold.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use git2::{Odb, Repository, Tree};

use super::Repo;

impl Repo {
    /// The full id of the commit that a name such as `HEAD`, `main` or `v1~2` stands for.
    pub fn commit(&self, name: &str) -> Option<String> {
        if name == "HEAD"
            && let Some(id) = self.loose_head()
        {
            return Some(id);
        }
        let name = format!("{name}^{{commit}}");
        match self.objects() {
            Ok(objects) => Some(objects.revparse_single(&name).ok()?.id().to_string()),
            Err(_) => self.git(["rev-parse", "-q", "--verify", "--end-of-options", &name]).ok(),
        }
    }

    fn loose_head(&self) -> Option<String> {
        let head = std::fs::read_to_string(self.git_dir.join("HEAD")).ok()?;
        self.loose_ref(head.trim_end().strip_prefix("ref: ")?)
    }

    /// The last commit's files, where libgit2 can read them.
    pub fn head_tree(&self) -> Option<Tree<'_>> {
        let opened = || self.objects().ok()?.head().ok()?.peel_to_tree().ok();
        let quick = || {
            let id = self.loose_head()?.parse().ok()?;
            self.objects_alone()?.find_commit(id).ok()?.tree().ok()
        };
        quick().or_else(opened)
    }

    /// Finds objects by id. Most of opening a repository is reading its configuration and refs.
    fn objects_alone(&self) -> Option<&Repository> {
        let open = || {
            let odb = Odb::new().ok()?;
            odb.add_disk_alternate(self.common_dir.join("objects").to_str()?).ok()?;
            Repository::from_odb(odb).ok()
        };
        self.objects.get().or_else(|| self.objects_alone.get_or_try_init(|| open().ok_or(())).ok())
    }

    /// Whether the last commit has this file or folder, given from the top of the work tree.
    pub fn is_in_head(&self, path: &Path) -> bool {
        match self.head_tree() {
            Some(tree) => path == Path::new("") || tree.get_path(path).is_ok(),
            None if self.objects().is_ok() => false,
            None => self.git(["cat-file", "-e", &format!("HEAD:{}", path.display())]).is_ok(),
        }
    }

    /// A file's content in a commit.
    pub fn file_at(&self, commit: &str, path: &Path) -> Option<Vec<u8>> {
        if commit == "HEAD"
            && let Some(tree) = self.head_tree()
        {
            let id = tree.get_path(path).ok()?.id();
            return Some(self.objects_alone()?.find_blob(id).ok()?.content().into());
        }
        self.blob(&OsString::from_iter([commit.as_ref(), ":".as_ref(), path.as_os_str()]))
    }

    /// The same for many files. Each folder is read once, however many of them it holds.
    pub fn files_at<'a>(&'a self, commit: &'a str) -> impl FnMut(&Path) -> Option<Vec<u8>> + 'a {
        let mut folders = HashMap::new();
        move |path| {
            let (Ok(objects), Some(folder)) = (self.objects(), path.parent()?.to_str()) else {
                return self.file_at(commit, path);
            };
            let read =
                || objects.revparse_single(&format!("{commit}:{folder}")).ok()?.into_tree().ok();
            let tree = folders.entry(folder.to_owned()).or_insert_with(read).as_ref()?;
            let id = tree.get_name_bytes(path.file_name()?.as_bytes())?.id();
            Some(objects.find_blob(id).ok()?.content().into())
        }
    }

    /// The content of the blob that an id or another name stands for.
    pub fn blob(&self, name: &OsStr) -> Option<Vec<u8>> {
        let id = name.to_str().filter(|it| it.len() == 40).and_then(|it| it.parse().ok());
        if let Some(blob) = id.and_then(|id| self.objects_alone()?.find_blob(id).ok()) {
            return Some(blob.content().into());
        }
        if let (Ok(objects), Some(name)) = (self.objects(), name.to_str()) {
            return Some(objects.revparse_single(name).ok()?.as_blob()?.content().into());
        }
        self.output(self.command().args(["cat-file", "blob"]).arg(name)).ok()
    }
}
