//! Everything a hook may ask about its call. Nothing is loaded before it is asked for.

use std::cell::Cell;
use std::path::Path;
use std::rc::Rc;

use once_cell::unsync::OnceCell;

use crate::config::{Config, Settings};
use crate::dirs::Dirs;
use crate::files;
use crate::git::Repo;
use crate::protocol::Event;
use crate::session::Session;
use crate::shell::Line;

pub struct Context {
    pub event: Event,
    pub dirs: Dirs,
    /// The arguments that the hook was wired or started with.
    pub args: Vec<String>,
    /// The call is a past one, from `tenter replay`. The hook runs no command, consults no git state
    /// and writes nothing. Where such state would have decided, it answers with [`Verdict::unsure`].
    ///
    /// [`Verdict::unsure`]: crate::verdict::Verdict::unsure
    pub is_replay: bool,
    /// The session's entry in the registry needs no refreshing by this process.
    pub(crate) is_registered: Cell<bool>,
    /// The transcript has been given its time to reach the event's turn.
    pub(crate) has_awaited_turn: Cell<bool>,
    config: OnceCell<Rc<Config>>,
    line: OnceCell<Line>,
    repo: OnceCell<Option<Repo>>,
}

impl Context {
    pub fn new(event: Event) -> Self {
        let dirs = Dirs::new(event.cwd());
        Self {
            event,
            dirs,
            args: Vec::new(),
            is_replay: false,
            is_registered: Cell::new(false),
            has_awaited_turn: Cell::new(false),
            config: OnceCell::new(),
            line: OnceCell::new(),
            repo: OnceCell::new(),
        }
    }

    /// For a past event of the project that `dirs` and `config` are of.
    pub fn replaying(event: Event, dirs: &Dirs, config: &Rc<Config>) -> Self {
        let (dirs, config) = (dirs.at(event.cwd()), Rc::clone(config).into());
        Self { dirs, config, is_replay: true, ..Self::new(event) }
    }

    /// The directory that relative paths start from.
    pub fn cwd(&self) -> &Path {
        &self.dirs.cwd
    }

    pub fn config(&self) -> &Config {
        self.config.get_or_init(|| Config::load(&self.dirs).into())
    }

    pub fn settings<S: Settings>(&self) -> S {
        self.config().settings()
    }

    /// What the event's shell command runs. It is empty for any other event.
    pub fn line(&self) -> &Line {
        let read = |command| Line::read(command, &self.dirs);
        self.line.get_or_init(|| self.event.command().map(read).unwrap_or_default())
    }

    /// The repository of the session's directory. That of a file or a command may be another.
    pub fn repo(&self) -> Option<&Repo> {
        self.repo.get_or_init(|| Repo::discover(self.cwd())).as_ref()
    }

    /// Whether a path is source code in a repository or the project, and not ignored. It may run git.
    pub fn is_source(&self, path: &Path) -> bool {
        if !files::is_source(files::name(path).as_ref()) {
            return false;
        }
        let repo = Repo::discover(path);
        let root = repo.as_ref().map_or(self.dirs.project(), |repo| &repo.root);
        files::relative(path, root).is_some_and(|path| {
            files::is_source(&path) && !repo.as_ref().is_some_and(|repo| repo.is_left_out(&path))
        })
    }

    pub fn session(&self) -> Session<'_> {
        Session::new(&self.event, &self.dirs, &self.is_registered)
    }
}
