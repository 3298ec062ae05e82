//! A setting is declared once, with its type, default, help and what a project may do with it.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// One `[table]` of `tenter.toml`.
#[derive(Clone, Copy)]
pub struct Table {
    pub name: &'static str,
    pub settings: &'static [Setting],
}

pub struct Setting {
    pub key: &'static str,
    pub help: &'static str,
    pub project: Project,
    pub default: fn() -> Value,
    /// Whether a value has the setting's type.
    pub check: fn(&Value) -> serde_json::Result<()>,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
}

/// What a project's file may do with a setting.
#[derive(Clone, Copy)]
pub enum Project {
    /// Set it freely.
    Sets,
    /// Add to the user's list, which is how it tightens a guard.
    Adds,
    /// Set it once trusted, because it loosens a safety guard or names a command.
    IfTrusted,
    /// Set it once trusted, and before that to a value that this test finds no looser. A table is
    /// tested entry by entry; for any other value the entry's key is empty.
    Tightens(fn(key: &str, wanted: &Value, current: &Value) -> bool),
    /// Nothing: only the user's file counts.
    Never,
}

impl Project {
    /// What a reader of the help needs to know.
    pub fn caveat(self) -> Option<&'static str> {
        match self {
            Self::Sets | Self::Tightens(_) => None,
            Self::Adds => Some("A project's entries are added to yours."),
            Self::IfTrusted => Some("In a project's file it counts after `tenter trust`."),
            Self::Never => Some("Read from the user's file only."),
        }
    }
}

impl Setting {
    #[doc(hidden)]
    pub const fn of<T: DeserializeOwned + JsonSchema>(
        key: &'static str,
        help: &'static str,
        project: Project,
        default: fn() -> Value,
    ) -> Self {
        Self {
            key,
            help,
            project,
            default,
            check: |value| T::deserialize(value).map(drop),
            schema: SchemaGenerator::subschema_for::<T>,
        }
    }

    /// A key such as `<language>` stands for every key of its table. Its value is the whole table.
    pub fn is_open(&self) -> bool {
        self.key.starts_with('<')
    }

    pub fn takes(&self, key: &str) -> bool {
        self.key == key || self.is_open()
    }

    /// `key = value` in TOML.
    pub fn assignment(&self, value: &Value) -> String {
        match toml::Value::try_from(value) {
            Ok(toml::Value::Table(table)) if self.is_open() && !table.is_empty() => {
                let lines = table.iter().map(|(key, value)| format!("{key} = {value}"));
                lines.collect::<Vec<_>>().join("\n")
            }
            Ok(value) if self.is_open() => format!("# {} = {value}", self.key),
            Ok(value) => format!("{} = {value}", self.key),
            Err(_) => format!("# {} is not set", self.key),
        }
    }
}

/// A struct that [`settings!`](crate::settings!) declared.
pub trait Settings {
    const TABLE: Table;

    /// Builds it from checked values, with defaults for the rest.
    fn from_values(values: Map<String, Value>) -> Self;
}

/// What the macro expands to, so that its users need no serde of their own.
#[doc(hidden)]
pub mod support {
    use super::*;

    pub type Values = Map<String, Value>;

    pub fn to_value<T: Serialize>(value: T) -> Value {
        serde_json::to_value(value).unwrap_or_default()
    }

    pub fn take<T: DeserializeOwned>(values: &mut Values, key: &str) -> Option<T> {
        serde_json::from_value(values.remove(key)?).ok()
    }
}

/// Declares a table of `tenter.toml` as a struct. Doc comments are the help text.
///
/// ```ignore
/// use tenter::prelude::*;
///
/// settings! {
///     pub struct Settings in "line-length" {
///         /// The longest line that passes.
///         #[project(Sets)]
///         limit: usize = 100,
///     }
/// }
/// ```
#[macro_export]
macro_rules! settings {
    ($(#[$meta:meta])* $vis:vis struct $name:ident in $table:literal {
        $($(#[doc = $doc:literal])+ #[project($($project:tt)+)] $key:ident: $type:ty = $default:expr),+ $(,)?
    }) => {
        $(#[$meta])*
        $vis struct $name { $($(#[doc = $doc])+ pub $key: $type),+ }

        impl $crate::config::Settings for $name {
            const TABLE: $crate::config::Table = $crate::config::Table {
                name: $table,
                settings: &[$($crate::config::Setting::of::<$type>(
                    stringify!($key),
                    concat!($($doc, "\n"),+),
                    $crate::config::Project::$($project)+,
                    || $crate::config::support::to_value::<$type>($default),
                )),+],
            };

            fn from_values(mut values: $crate::config::support::Values) -> Self {
                Self { $($key: $crate::config::support::take(&mut values, stringify!($key)).unwrap_or_else(|| $default)),+ }
            }
        }
    };
}
