//! The project that a file belongs to.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use tenter::context::Context;
use tenter::git::Repo;
use tenter::{dirs, files};

use super::languages::Language;

pub struct Project<'a> {
    pub ctx: &'a Context,
    pub language: Language,
    /// The file that it was found from, with links resolved.
    pub file: PathBuf,
    /// The nearest folder with one of the language's markers.
    pub root: PathBuf,
    /// Nothing above this is looked at: the top of the repository, if there is one.
    pub(super) top: PathBuf,
    is_repository: bool,
    /// Python's virtual environment.
    pub(super) environment: OnceCell<Option<PathBuf>>,
}

impl<'a> Project<'a> {
    /// The project of a file of code, which need not exist. Generated and vendored files have none.
    pub fn of(ctx: &'a Context, file: &Path) -> Option<Self> {
        Self::find(ctx, Language::of(ctx, file)?, file, false)
    }

    /// `is_lenient` lets the repository, or else the session's folder, stand in for a marker. So it
    /// does for a language with no built-in tools.
    pub fn find(
        ctx: &'a Context,
        language: Language,
        file: &Path,
        is_lenient: bool,
    ) -> Option<Self> {
        let file = dirs::resolve(&ctx.cwd().join(file));
        let folders = || file.ancestors().skip(1);
        let repository = folders().find(|dir| Repo::at(dir).is_some());
        // Outside a repository, a stray marker in the home folder makes no project.
        let home = ctx.dirs.home.as_deref().map(dirs::resolve);
        let top = repository
            .or_else(|| folders().take_while(|dir| Some(*dir) != home.as_deref()).last())?;
        let markers = language.markers();
        let is_marked = |dir: &&Path| markers.iter().any(|marker| dir.join(marker).exists());
        let marked = folders().take_while(|dir| dir.starts_with(top)).find(is_marked);
        let root = match marked.or(repository.filter(|_| is_lenient || language.tools().is_empty()))
        {
            Some(root) => root.into(),
            None if is_lenient || language.tools().is_empty() => dirs::resolve(ctx.dirs.project()),
            None => return None,
        };
        // An installed package has markers of its own, so the path from the root is not enough.
        let is_foreign = files::is_vendored(file.strip_prefix(repository.unwrap_or(&root)).ok()?)
            || root.iter().any(|part| part == "node_modules" || part == "site-packages");
        if is_foreign || files::is_generated(file.strip_prefix(&root).ok()?) {
            return None;
        }
        let (top, is_repository) = (top.into(), repository.is_some());
        Some(Self { ctx, language, file, root, top, is_repository, environment: OnceCell::new() })
    }

    /// The file's path from the root.
    pub fn relative(&self) -> &Path {
        self.file.strip_prefix(&self.root).unwrap_or(&self.file)
    }

    /// The repository that it lies in, or else its root.
    pub fn tree(&self) -> &Path {
        if self.is_repository { &self.top } else { &self.root }
    }

    /// The file's path for a message.
    pub fn show(&self) -> String {
        files::one_line(&self.ctx.dirs.show(&self.file))
    }

    /// Whether git ignores the file. This may start git, so ask it last.
    pub fn is_ignored(&self) -> bool {
        Repo::at(&self.top).is_some_and(|repo| repo.is_left_out(&self.file))
    }

    /// Whether the last commit has each of these files.
    pub fn has_committed(&self, files: &[PathBuf]) -> bool {
        let repo = Repo::at(&self.top);
        let has = |file| repo.as_ref().is_some_and(|it| it.is_in_head(file));
        files.iter().all(|file| file.strip_prefix(&self.top).is_ok_and(has))
    }
}
