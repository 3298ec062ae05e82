//! How each ecosystem names its packages, and which of them the language has made needless.

use std::collections::BTreeSet;
use std::path::Path;

use tenter::shell::is_among;
use tenter::text;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ecosystem {
    Npm,
    Cargo,
    Python,
    Go,
}
use Ecosystem::*;

#[rustfmt::skip]
const BUILT_IN: &[(Ecosystem, &str, &str)] = &[
    (Npm, "node-fetch cross-fetch isomorphic-fetch axios request", "fetch"),
    (Npm, "uuid", "crypto.randomUUID"),
    (Npm, "left-pad", "String.prototype.padStart"),
    (Npm, "rimraf", "fs.rm"),
    (Npm, "mkdirp", "fs.mkdir"),
    (Npm, "lodash.clonedeep clone-deep", "structuredClone"),
    (Npm, "object-assign", "Object.assign"),
    (Npm, "querystring", "URLSearchParams"),
    (Npm, "dotenv", "node --env-file"),
    (Cargo, "lazy-static once-cell", "std::sync::LazyLock"),
    (Cargo, "atty is-terminal", "std::io::IsTerminal"),
    (Cargo, "num-cpus", "std::thread::available_parallelism"),
    (Python, "pytz", "zoneinfo"),
    (Python, "mock", "unittest.mock"),
    (Python, "pathlib2", "pathlib"),
    (Python, "tomli", "tomllib"),
    (Go, "github.com/pkg/errors", "errors"),
    (Go, "github.com/mitchellh/go-homedir", "os.UserHomeDir"),
];

impl Ecosystem {
    pub fn manifest(self) -> &'static str {
        match self {
            Npm => "package.json",
            Cargo => "Cargo.toml",
            Python => "pyproject.toml",
            Go => "go.mod",
        }
    }

    pub fn package(self, name: &str) -> Package {
        Package { ecosystem: self, name: name.into() }
    }

    /// The one spelling of a name that its registry takes in several.
    fn fold(self, name: &str) -> String {
        match self {
            Cargo | Python => name.to_lowercase().replace(['_', '.'], "-"),
            Npm | Go => name.into(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Package {
    ecosystem: Ecosystem,
    name: String,
}

impl Package {
    pub fn key(&self) -> String {
        let key = [self.ecosystem.manifest(), &self.ecosystem.fold(&self.name)].join(":");
        // An address with another password in it is the same package.
        if self.name.contains(':') { text::clean(&key) } else { key }
    }

    /// A Go package may be any folder of a module.
    pub fn is_among(&self, keys: &BTreeSet<String>) -> bool {
        let key = self.key();
        let mut modules =
            key.match_indices('/').map(|(at, _)| &key[..at]).filter(|_| self.ecosystem == Go);
        keys.contains(&key) || modules.any(|module| keys.contains(module))
    }

    pub fn matches(&self, globs: &[String]) -> bool {
        let name = self.ecosystem.fold(&self.name);
        globs
            .iter()
            .any(|glob| tenter::shell::glob::matches(&self.ecosystem.fold(glob.trim()), &name))
    }

    /// npm and Yarn name a workspace's own packages like any other, and link them into `node_modules`.
    pub fn is_linked(&self, dir: &Path) -> bool {
        let mut links = dir
            .ancestors()
            .map(|dir| dir.join("node_modules").join(&self.name))
            .filter(|it| it.is_symlink());
        let is_source =
            |target: std::path::PathBuf| !target.iter().any(|part| part == "node_modules");
        self.ecosystem == Npm && links.any(|link| link.canonicalize().is_ok_and(is_source))
    }

    pub fn describe(&self) -> String {
        let (name, shown) = (self.ecosystem.fold(&self.name), text::excerpt(&self.name, 100));
        match BUILT_IN.iter().find(|(it, names, _)| *it == self.ecosystem && is_among(names, &name))
        {
            Some((.., built_in)) => format!("{shown} (built in: `{built_in}`)"),
            None => shown,
        }
    }
}

/// Whether a version or an argument points into the project or at a file, and not at a registry.
pub fn is_local(spec: &str) -> bool {
    ["workspace:", "file:", "link:", "portal:", ".", "/", "~/"]
        .iter()
        .any(|it| spec.starts_with(it))
        || !spec.contains("://")
            && [".tgz", ".tar.gz", ".whl", ".zip"].iter().any(|it| spec.ends_with(it))
}

/// The name in `name`, `name@1` or `@scope/name@1`, and what follows the `@`.
pub fn split_version(spec: &str) -> (&str, &str) {
    let at = spec.match_indices('@').map(|(at, _)| at).find(|&at| at > 0 && !spec.contains("://"));
    at.map_or((spec, ""), |at| (&spec[..at], &spec[at + 1..]))
}

/// The name in a Python requirement, and whether that is local.
pub fn requirement(text: &str) -> Option<(&str, bool)> {
    let text = text.trim();
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    let (name, rest) = text.split_at(end.unwrap_or(text.len()));
    if is_local(text)
        || !name.starts_with(|c: char| c.is_ascii_alphanumeric())
        || rest.starts_with('/')
    {
        return None;
    }
    if rest.starts_with([':', '+']) {
        let egg = text.split_once("egg=").and_then(|(_, egg)| egg.split(['&', '[', ' ']).next());
        return Some((egg.unwrap_or(text), false));
    }
    let is_path =
        |(_, place): (_, &str)| is_local(place.trim()) || place.trim().starts_with("{root:");
    Some((name, rest.split_once('@').is_some_and(is_path)))
}
