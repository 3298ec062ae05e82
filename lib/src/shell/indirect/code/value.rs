//! What an expression is known to be.

use std::rc::Rc;

use crate::shell::unknown::{UNKNOWN, is_unknown};

/// A value built past this size is unknown. Every value counts for some, so this bounds nesting.
const MAX_SIZE: usize = 1 << 17;
const NODE_SIZE: usize = 128;

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Unknown,
    /// A string or a path, parts of which may be unknown.
    Text(Rc<str>),
    /// Any path that matches.
    Glob(Rc<str>),
    /// A module, function or constant, by its dotted name.
    Name(Rc<str>),
    List(Items),
    /// A loop variable: each of these in turn.
    Each(Items),
    /// A keyword argument, or an entry of an object.
    Pair(Rc<str>, Rc<Value>),
    Input,
    Download,
}
use Value::*;

#[derive(Clone, Debug)]
pub struct Items {
    pub values: Rc<[Value]>,
    size: usize,
}

impl Value {
    pub fn text(text: impl AsRef<str>) -> Self {
        Text(text.as_ref().into())
    }

    pub fn list(values: Vec<Value>) -> Self {
        Self::group(values, List)
    }

    fn group(values: Vec<Value>, kind: fn(Items) -> Value) -> Self {
        let size = values.iter().map(Value::size).sum();
        if size > MAX_SIZE { Unknown } else { kind(Items { values: values.into(), size }) }
    }

    pub fn pair(key: &str, value: Value) -> Self {
        Pair(key.into(), Rc::new(if value.size() > MAX_SIZE { Unknown } else { value }))
    }

    pub fn size(&self) -> usize {
        NODE_SIZE
            + match self {
                Text(text) | Glob(text) | Name(text) => text.len(),
                List(items) | Each(items) => items.size,
                Pair(key, value) => key.len() + value.size(),
                Unknown | Input | Download => 0,
            }
    }

    /// The values this may take.
    pub fn choices(&self) -> &[Value] {
        if let Each(items) = self { &items.values } else { std::slice::from_ref(self) }
    }

    /// The items of a list; anything else is its own only item.
    pub fn items(&self) -> &[Value] {
        if let List(items) = self { &items.values } else { std::slice::from_ref(self) }
    }

    /// What a loop over this gives its variable.
    pub fn element(&self) -> Value {
        match self {
            List(_) | Each(_) => {
                let items = self.choices().iter().flat_map(Value::items);
                Self::group(items.flat_map(Value::choices).cloned().collect(), Each)
            }
            Input | Download => self.clone(),
            _ => Unknown,
        }
    }

    pub fn is_glob(&self) -> bool {
        self.choices().iter().any(|value| matches!(value, Glob(_)))
    }

    /// The entry called `key` among these arguments, or in an object among them.
    pub fn entry<'v>(values: &'v [Value], key: &str) -> Option<&'v Value> {
        values.iter().flat_map(Value::items).find_map(|value| match value {
            Pair(name, value) if **name == *key => Some(&**value),
            _ => None,
        })
    }

    /// This as part of a string.
    pub fn spelled(&self) -> String {
        match self {
            Text(text) | Glob(text) => text.to_string(),
            _ => UNKNOWN.into(),
        }
    }

    /// This as a path, if all of it is known.
    pub fn plain(&self) -> Option<&str> {
        match self {
            Text(text) | Glob(text) if !text.is_empty() && !text.contains(is_unknown) => Some(text),
            _ => None,
        }
    }

    pub fn map(&self, change: impl Fn(&str) -> String) -> Value {
        self.combine(&Unknown, |text, _| change(text))
    }

    /// Applies `how` to every pairing of the two values' choices.
    fn combine(&self, other: &Value, how: impl Fn(&str, &str) -> String) -> Value {
        if self.size() * other.choices().len() + other.size() * self.choices().len() > 2 * MAX_SIZE
        {
            return Unknown;
        }
        let one = |left: &Value, right: &Value| {
            let text = how(&left.spelled(), &right.spelled()).into();
            if left.is_glob() || right.is_glob() { Glob(text) } else { Text(text) }
        };
        if !matches!((self, other), (Each(_), _) | (_, Each(_))) {
            return one(self, other);
        }
        let pairings =
            self.choices().iter().flat_map(|a| other.choices().iter().map(move |b| (a, b)));
        Self::group(pairings.map(|(left, right)| one(left, right)).collect(), Each)
    }

    pub fn concat(&self, other: &Value) -> Value {
        match self {
            List(_) => Self::list([self.items(), other.items()].concat()),
            _ => self.combine(other, |left, right| [left, right].concat()),
        }
    }

    /// Joins paths; an absolute `other` starts afresh if `restarts`.
    pub fn join(&self, other: &Value, restarts: bool) -> Value {
        self.combine(other, |left, right| match left {
            _ if right.is_empty() => left.into(),
            _ if restarts && right.starts_with('/') => right.into(),
            "" => right.into(),
            _ => format!("{}/{}", left.trim_end_matches('/'), right.trim_start_matches('/')),
        })
    }

    pub fn parent(&self) -> Value {
        self.map(|path| {
            let path = if path.len() > 1 { path.trim_end_matches('/') } else { path };
            match path.rsplit_once('/').unwrap_or((".", path)) {
                (_, name) if name.contains(is_unknown) => UNKNOWN.into(),
                (_, "." | "..") => format!("{path}/.."),
                ("", _) => "/".into(),
                (folder, _) => folder.into(),
            }
        })
    }

    /// The list of the paths that match this pattern.
    pub fn matches(&self) -> Value {
        let patterns = self.choices().iter().flat_map(Value::items);
        Self::list(patterns.map(|pattern| Glob(pattern.spelled().into())).collect())
    }
}
