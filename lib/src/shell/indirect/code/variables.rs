//! The variables in scope.

use std::collections::HashMap;

use super::value::Value;

/// A function's variables last until a line is indented no deeper than the one that began it,
/// or the brackets around it close, which serves every language without knowing its grammar.
#[derive(Default)]
pub struct Variables<'a> {
    values: HashMap<&'a str, Value>,

    functions: Scopes<'a>,
    globs: Vec<&'a str>,
    pub indent: usize,
}

/// Each open function's indentation, and the values it has hidden.
type Scopes<'a> = Vec<(usize, HashMap<&'a str, Option<Value>>)>;

impl<'a> Variables<'a> {
    pub fn open_function(&mut self) {
        self.functions.push((self.indent, HashMap::new()));
    }

    /// Begins a call, and gives what `leave` needs to end it.
    pub fn enter(&mut self, indent: usize) -> (usize, Scopes<'a>) {
        (self.indent, std::mem::replace(&mut self.functions, vec![(indent, HashMap::new())]))
    }

    pub fn leave(&mut self, caller: (usize, Scopes<'a>)) {
        self.start_line(0);
        (self.indent, self.functions) = caller;
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        self.values.get(name).cloned()
    }

    pub fn set(&mut self, name: &'a str, value: Value) {
        if value.is_glob() {
            self.globs.push(name);
        }
        let before = self.values.insert(name, value);
        if let Some((_, hidden)) = self.functions.last_mut() {
            hidden.entry(name).or_insert(before);
        }
    }

    pub fn start_line(&mut self, indent: usize) {
        self.indent = indent;
        let open = self.functions.iter().rposition(|(start, _)| *start < indent);
        self.close_functions(open.map_or(0, |last| last + 1));
    }

    pub fn open_functions(&self) -> usize {
        self.functions.len()
    }

    pub fn close_functions(&mut self, keep: usize) {
        for (_, hidden) in self.functions.drain(keep.min(self.functions.len())..).rev() {
            for (name, before) in hidden {
                match before {
                    Some(value) => self.values.insert(name, value),
                    None => self.values.remove(name),
                };
            }
        }
    }

    /// After a condition, it is no longer plain which of a glob's matches are meant.
    pub fn forget_globs(&mut self) {
        for name in self.globs.drain(..) {
            self.values.insert(name, Value::Unknown);
        }
    }
}
