//! The shell's variables, with a journal so that a subshell or a branch costs only what it changes.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::shell::Arg;

// The rest of the shell's state is kept under names that no variable can have.
const DIR: &str = ".";
pub const POSITIONAL: &str = "@";
pub const DIR_STACK: &str = "+";
pub const EXITS_ON_ERROR: &str = "-e";
pub const PIPES_FAIL: &str = "-|";

#[derive(Debug, Clone, PartialEq)]
pub struct Variable {
    /// One, unless it is an array or has been unset.
    pub values: Rc<[Arg]>,
    exported: bool,
    process: Process,
}

/// How many processes deep the walk is, and how deep it was when it last changed machines.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Process {
    level: usize,
    machine: usize,
}

impl Process {
    pub fn child(self) -> Self {
        Self { level: self.level + 1, ..self }
    }

    pub fn elsewhere(self) -> Self {
        Self { level: self.level + 1, machine: self.level + 1 }
    }
}

type Environment = Rc<[(String, String)]>;
pub type Changes = BTreeMap<String, Option<Variable>>;

#[derive(Default)]
pub struct Scope {
    pub process: Process,
    /// For each function under way, what its `local` names held before.
    pub locals: Vec<Changes>,
    variables: BTreeMap<String, Variable>,
    journal: Vec<(String, Option<Variable>)>,
    environment: Option<(Process, Environment)>,
}

impl Scope {
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name).filter(|variable| self.sees(variable))
    }

    fn sees(&self, variable: &Variable) -> bool {
        variable.process.level == self.process.level
            || variable.exported && variable.process.machine == self.process.machine
    }

    pub fn values(&self, name: &str) -> Option<Rc<[Arg]>> {
        self.get(name).map(|variable| variable.values.clone())
    }

    /// What the name holds in any process, to [`put`](Self::put) back later.
    pub fn saved(&self, name: &str) -> Option<Variable> {
        self.variables.get(name).cloned()
    }

    pub fn set(&mut self, name: &str, values: impl Into<Rc<[Arg]>>, export: bool) {
        let exported = export || self.get(name).is_some_and(|variable| variable.exported);
        self.put(name, Some(Variable { values: values.into(), exported, process: self.process }));
    }

    pub fn put(&mut self, name: &str, variable: Option<Variable>) {
        let old = self.replace(name, variable);
        self.journal.push((name.into(), old));
    }

    fn replace(&mut self, name: &str, variable: Option<Variable>) -> Option<Variable> {
        let exports = variable.as_ref().is_some_and(|variable| variable.exported);
        let old = match variable {
            Some(variable) => self.variables.insert(name.into(), variable),
            None => self.variables.remove(name),
        };
        if exports || old.as_ref().is_some_and(|old| old.exported) {
            self.environment = None;
        }
        old
    }

    pub fn dir(&self) -> &str {
        self.variables.get(DIR).and_then(|dir| dir.values.first()).map_or("/", Arg::as_str)
    }

    pub fn set_dir(&mut self, dir: impl Into<String>) {
        self.set(DIR, [Arg::from(dir)], false);
    }

    pub fn mark(&self) -> usize {
        self.journal.len()
    }

    /// Takes back everything since the mark, and returns it.
    pub fn rewind(&mut self, mark: usize) -> Changes {
        let mut changes = Changes::new();
        for (name, old) in self.journal.split_off(mark).into_iter().rev() {
            let new = self.replace(&name, old);
            changes.entry(name).or_insert(new);
        }
        changes
    }

    /// The exported variables, and the work of finding them anew if they have changed.
    pub fn environment(&mut self) -> (Environment, usize) {
        if let Some((_, known)) = self.environment.as_ref().filter(|it| it.0 == self.process) {
            return (known.clone(), 0);
        }
        let exported = self.variables.iter().filter(|(_, it)| it.exported && self.sees(it));
        let found: Rc<[_]> = exported
            .filter_map(|(name, it)| Some((name.clone(), it.values.first()?.text.clone())))
            .collect();
        self.environment = Some((self.process, found.clone()));
        let work = found.iter().map(|(_, value)| 64 + value.len()).sum::<usize>();
        (found, work + self.variables.len())
    }
}
