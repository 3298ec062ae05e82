//! What an effect would lose, judged on the real state and on the calls before it.

mod archives;
mod changes;
mod checkout;
mod files;
pub(super) mod history;
mod listing;
mod refs;
mod regenerable;
mod search;
mod system;
mod targets;
mod transfers;
mod unsaved;
mod unseen;
mod work_tree;
mod zones;

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use checkout::Checkout;
use history::Past;
use once_cell::unsync::OnceCell;
pub use regenerable::is_always as is_junk;
use tenter::git::index::Indexed;
use tenter::shell::{Call, Line, Place};
use tenter::text;
use zones::Zones;

use super::effect::Effect;
use super::inspect::Surroundings;

/// How long all the checks of one line may take.
const PATIENCE: Duration = Duration::from_secs(8);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Weight {
    /// No loss, if a name or an earlier call can be relied on. A copy is kept in case it cannot.
    Precaution,
    /// Too everyday to stop. A copy is kept.
    Ordinary,
    Grave,
    /// The home folder, a system folder, a repository or a disk.
    Vital,
}

pub struct Loss {
    pub weight: Weight,
    /// Replaces the rule's reason.
    pub what: Option<String>,
    /// Replaces the rule's advice.
    pub instead: Option<&'static str>,
    pub at_risk: Vec<AtRisk>,
}

/// Something that git could not give back, and of which a copy can be kept.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AtRisk {
    /// A file, a link or a whole folder.
    Path(PathBuf),
    Ref {
        repo: PathBuf,
        name: String,
        target: String,
    },
    Stash {
        repo: PathBuf,
        commit: String,
    },
    /// Versions in the index, which may be neither the work tree's nor a commit's.
    Staged {
        repo: PathBuf,
        files: Vec<Indexed>,
    },
}

impl Loss {
    pub fn as_the_rule_says() -> Self {
        Self { weight: Weight::Grave, what: None, instead: None, at_risk: Vec::new() }
    }

    fn new(weight: Weight, what: String) -> Self {
        Self { weight, what: Some(what), ..Self::as_the_rule_says() }
    }

    fn instead(self, advice: &'static str) -> Self {
        Self { instead: Some(advice), ..self }
    }

    fn of(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self { at_risk: paths.into_iter().map(AtRisk::Path).collect(), ..self }
    }
}

/// The state that one line meets. Nothing is looked up before an effect needs it.
pub struct Scene<'a> {
    line: &'a Line,
    around: &'a Surroundings<'a>,
    zones: Zones,
    deadline: Instant,
    /// What is left of the time for looking into archives.
    archive_time: Cell<Duration>,
    checkouts: RefCell<Vec<Rc<Checkout>>>,
    history: OnceCell<Vec<(usize, Past)>>,
    proofs: RefCell<Vec<String>>,
    touched: RefCell<Vec<PathBuf>>,
    precautions: RefCell<Vec<PathBuf>>,
}

impl<'a> Scene<'a> {
    pub fn new(line: &'a Line, around: &'a Surroundings<'a>) -> Self {
        Self {
            line,
            around,
            zones: Zones::new(around.dirs),
            deadline: Instant::now() + PATIENCE,
            archive_time: Cell::new(archives::PATIENCE),
            checkouts: RefCell::default(),
            history: OnceCell::new(),
            proofs: RefCell::default(),
            touched: RefCell::default(),
            precautions: RefCell::default(),
        }
    }

    /// What the call with this index would lose by an effect. A check that fails proves nothing.
    pub fn losses(&self, index: usize, effect: &Effect) -> Vec<Loss> {
        let moment = Moment { scene: self, index, call: &self.line.calls[index] };
        let is_throwaway = moment.call.place == Place::Throwaway;
        let losses = match effect {
            Effect::Destroy => Ok(vec![Loss::as_the_rule_says()]),
            Effect::Statement { phrase, file } => Ok(moment.statement(phrase, file.as_ref())),
            _ if is_throwaway => Ok(Vec::new()),
            Effect::Delete { paths, recursive } => moment.delete(paths, *recursive),
            Effect::Overwrite { path } => moment.overwrite(std::slice::from_ref(path)),
            Effect::Land { from, to } => moment.land(from, to),
            Effect::Unpack(unpack) => moment.unpack(unpack),
            Effect::Move { path } => Ok(moment.displace(path)),
            Effect::SetAccess { paths, recursive } => Ok(moment.set_access(paths, *recursive)),
            Effect::Git(effect) => moment.git(effect),
        };
        let doubtful = self.precautions.take();
        let what =
            format!("touches {}, of which a copy is kept in case", self.show_some(&doubtful));
        let precaution =
            (!doubtful.is_empty()).then(|| Loss::new(Weight::Precaution, what).of(doubtful));
        let losses = losses.map(|losses| losses.into_iter().chain(precaution).collect());
        losses.unwrap_or_else(|error| {
            vec![Loss::new(
                Weight::Grave,
                format!("{effect}, and what that would lose is not known: {error}"),
            )]
        })
    }

    /// Why the paths that were judged since the last call are no loss.
    pub fn take_proofs(&self) -> Vec<String> {
        self.proofs.take()
    }

    pub fn into_touched(self) -> Vec<PathBuf> {
        self.touched.into_inner()
    }

    fn prove(&self, path: &Path, proof: &str) {
        let mut proofs = self.proofs.borrow_mut();
        if proofs.len() < 8 {
            proofs.push(format!("{} {proof}", self.show(path)));
        }
    }

    fn is_in_time(&self) -> Result<()> {
        ensure!(Instant::now() < self.deadline, "there was too much to check in time");
        Ok(())
    }

    fn show(&self, path: &Path) -> String {
        tenter::files::one_line(&self.zones.dirs.show(path))
    }

    /// "src/app.js and 2 more files".
    fn show_some(&self, paths: &[PathBuf]) -> String {
        match paths {
            [] => String::new(),
            [only] => self.show(only),
            [first, second] => format!("{} and {}", self.show(first), self.show(second)),
            [first, rest @ ..] => {
                let dearest = paths.iter().find(|it| regenerable::is_precious(it)).unwrap_or(first);
                format!("{} and {}", self.show(dearest), text::count(rest.len(), "more file"))
            }
        }
    }
}

/// The scene as one call finds it.
struct Moment<'a> {
    scene: &'a Scene<'a>,
    index: usize,
    call: &'a Call,
}

impl<'a> Deref for Moment<'a> {
    type Target = Scene<'a>;

    fn deref(&self) -> &Scene<'a> {
        self.scene
    }
}
