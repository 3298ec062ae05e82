//! The packages of a JavaScript workspace, and the filters that choose among them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use walkdir::{DirEntry, WalkDir};

use super::Walker;
use crate::dirs::normalize;
use crate::files;
use crate::shell::{glob, is_among, is_known};

const MOST_PACKAGES: usize = 1000;
/// How far a search for packages goes, in folders and in entries.
const DEEPEST: usize = 4;
const MOST_ENTRIES: usize = 20_000;

pub struct Workspace {
    /// The root's own package is the first.
    pub packages: Vec<Package>,
    /// A manifest at the root lists the others.
    pub is_declared: bool,
}

pub struct Package {
    pub dir: PathBuf,
    pub name: String,
    /// Its `package.json`.
    pub manifest: Value,
    /// Its `project.json`, where that is asked for.
    pub project: Value,
}

pub fn parse(text: &str) -> Value {
    jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_default()
}

/// A string, or each string of a list.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str)
}

impl Walker<'_> {
    /// The first of the files that a folder has. It is null if there is none.
    pub(super) fn json(&mut self, dir: &Path, names: &str) -> Value {
        let path = names.split(' ').map(|name| dir.join(name)).find(|path| self.has_file(path));
        path.map(|path| parse(&self.read_file(&path.to_string_lossy()))).unwrap_or_default()
    }

    pub(super) fn has_file(&self, path: &Path) -> bool {
        self.files.contains_key(path) || self.can_see(path) && path.is_file()
    }

    /// The workspace that the current directory is in. With `projects`, Nx's count as packages too.
    pub(super) fn workspace(&mut self, projects: bool) -> Option<Workspace> {
        let here = Some(self.path(".")).filter(|it| self.can_see(it))?;
        let found = here.ancestors().find_map(|dir| {
            let patterns = self.declared_in(dir);
            (!patterns.is_empty() || self.has_file(&dir.join("nx.json"))).then_some((dir, patterns))
        });
        let (root, patterns) = found.unwrap_or((&here, Vec::new()));
        let (excluded, included): (Vec<_>, Vec<_>) =
            patterns.iter().partition(|it| it.starts_with('!'));
        let mut dirs = BTreeSet::new();
        for pattern in included {
            dirs.extend(self.folders_with(&normalize(&root.join(pattern)), "package.json"));
        }
        dirs.retain(|dir| !excluded.iter().any(|it| is_at(&root.join(&it[1..]), &dir.join(""))));
        if projects {
            dirs.extend(self.folders_with(&root.join("**"), "project.json"));
        } else if patterns.is_empty() {
            dirs.extend(self.folders_with(&root.join("**"), "package.json"));
        }
        dirs.remove(root);
        let read = |dir: PathBuf| {
            let manifest = self.json(&dir, "package.json");
            let project = if projects { self.json(&dir, "project.json") } else { Value::Null };
            let names = [&project["name"], &manifest["nx"]["name"], &manifest["name"]];
            let name = names[if projects { 0 } else { 2 }..].iter().find_map(|it| it.as_str());
            Package { name: name.unwrap_or(files::name(&dir)).into(), dir, manifest, project }
        };
        let packages =
            [root.into()].into_iter().chain(dirs).take(MOST_PACKAGES).map(read).collect();
        Some(Workspace { packages, is_declared: !patterns.is_empty() })
    }

    /// The patterns for its packages, if a folder is a workspace's root.
    fn declared_in(&mut self, dir: &Path) -> Vec<String> {
        let pnpm = dir.join("pnpm-workspace.yaml");
        if self.has_file(&pnpm) {
            return listed_packages(&self.read_file(&pnpm.to_string_lossy()));
        }
        let (manifest, lerna) = (self.json(dir, "package.json"), self.json(dir, "lerna.json"));
        let lists =
            [&manifest["workspaces"], &manifest["workspaces"]["packages"], &lerna["packages"]];
        lists.into_iter().flat_map(strings).map(String::from).collect()
    }

    /// The folders that fit a pattern and hold a file. `**` keeps out of dependencies, output and sources.
    fn folders_with(&mut self, pattern: &Path, file: &str) -> Vec<PathBuf> {
        let top: PathBuf = pattern.iter().take_while(|part| *part != "**").collect();
        let may_hold = |it: &DirEntry| {
            let name = files::name(it.path());
            it.depth() == 0
                || !(name.starts_with('.')
                    || is_among("node_modules dist target vendor", name)
                    || name == "src" && it.depth() > 1)
        };
        let mut found = glob::expand(&top).unwrap_or_default();
        if top != pattern {
            let walk =
                |top| WalkDir::new(top).max_depth(DEEPEST).into_iter().filter_entry(may_hold);
            let entries = found.into_iter().flat_map(walk).take(MOST_ENTRIES).flatten();
            found = entries.filter(|it| it.file_type().is_dir()).map(DirEntry::into_path).collect();
        }
        self.spend(found.len() * 64);
        found.retain(|dir| dir.join(file).is_file());
        found
    }
}

/// The list under `packages:` in pnpm's YAML, as a block or in brackets.
fn listed_packages(yaml: &str) -> Vec<String> {
    let mut lines = yaml.lines().map(|line| line.split('#').next().unwrap_or(line));
    let first = lines.find_map(|line| line.strip_prefix("packages:"));
    let block = lines.take_while(|line| !line.starts_with(char::is_alphabetic));
    let items = first.into_iter().chain(block).flat_map(|line| line.split(','));
    let items =
        items.map(|it| it.trim().trim_start_matches("- ").trim_matches([' ', '[', ']', '"', '\'']));
    items.filter(|it| !it.is_empty()).map(String::from).collect()
}

/// Whether a folder fits a pattern for paths.
fn is_at(pattern: &Path, dir: &Path) -> bool {
    let (pattern, dir) = (normalize(pattern), dir.to_string_lossy());
    [&dir[..], dir.trim_end_matches('/')]
        .iter()
        .any(|dir| glob::matches(&pattern.to_string_lossy(), dir))
}

impl Workspace {
    pub const ROOT: usize = 0;

    pub fn root(&self) -> &Package {
        &self.packages[Self::ROOT]
    }

    /// The innermost package that holds a folder.
    pub fn holding(&self, dir: &Path) -> usize {
        self.packages.iter().rposition(|it| dir.starts_with(&it.dir)).unwrap_or(Self::ROOT)
    }

    /// The packages that one depends on directly.
    pub fn needs(&self, index: usize) -> impl Iterator<Item = usize> {
        let package = &self.packages[index];
        let tables = ["dependencies", "devDependencies", "optionalDependencies"].into_iter();
        let listed =
            tables.filter_map(|it| package.manifest[it].as_object()).flat_map(|it| it.keys());
        let names: BTreeSet<_> = listed
            .map(String::as_str)
            .chain(strings(&package.project["implicitDependencies"]))
            .collect();
        (0..self.packages.len()).filter(move |&other| {
            let other = &self.packages[other];
            names.contains(&*other.name)
                || other.manifest["name"].as_str().is_some_and(|it| names.contains(it))
        })
    }

    /// What filters in pnpm's syntax choose, when given in `here`. With none, all but the root.
    pub fn choose(&self, filters: &[impl AsRef<str>], here: &Path) -> BTreeSet<usize> {
        let (unwanted, wanted): (Vec<_>, Vec<_>) =
            filters.iter().map(AsRef::as_ref).partition(|it| it.starts_with('!'));
        let mut chosen: BTreeSet<_> = match wanted[..] {
            [] => (1..self.packages.len()).collect(),
            _ => wanted.iter().flat_map(|it| self.filter(it, here)).collect(),
        };
        let is_certain = |it: &&&str| is_known(it) && !it.contains('[');
        for index in unwanted.iter().filter(is_certain).flat_map(|it| self.filter(&it[1..], here)) {
            chosen.remove(&index);
        }
        chosen
    }

    /// `...web` adds what depends on a package, and `web...` what it depends on. A `^` leaves it out.
    fn filter(&self, filter: &str, here: &Path) -> BTreeSet<usize> {
        let core = filter.trim_start_matches("...").trim_end_matches("...");
        // What has changed since a commit, as in `[main]`, may be anything.
        let pattern = core
            .split('[')
            .next()
            .unwrap_or(core)
            .trim_end_matches("...")
            .trim_matches(['^', '{', '}']);
        let fits = |&index: &usize| {
            let Package { dir, name, manifest, project } = &self.packages[index];
            let mut tags = strings(&project["tags"]).chain(strings(&manifest["nx"]["tags"]));
            match pattern.strip_prefix("tag:") {
                Some(tag) => tags.any(|it| glob::matches(tag, it)),
                None if pattern == "//" => index == Self::ROOT,
                None if index == Self::ROOT => {
                    pattern == name || normalize(&here.join(pattern)) == *dir && !pattern.is_empty()
                }
                None => {
                    pattern.is_empty()
                        || !is_known(pattern)
                        || glob::matches(pattern, name)
                        || name.rsplit('/').next() == Some(pattern)
                        || is_at(&here.join(pattern), dir)
                }
            }
        };
        let all = 0..self.packages.len();
        let named: BTreeSet<_> = all.clone().filter(fits).collect();
        let mut edges = Vec::new();
        if filter.contains("...") {
            for (from, to) in all.flat_map(|from| self.needs(from).map(move |to| (from, to))) {
                edges.extend(filter.ends_with("...").then_some((from, to)));
                edges.extend(filter.starts_with("...").then_some((to, from)));
            }
        }
        let (mut chosen, mut next) = (named.clone(), Vec::from_iter(named.clone()));
        while let Some(index) = next.pop() {
            next.extend(
                edges.iter().filter(|it| it.0 == index && chosen.insert(it.1)).map(|it| it.1),
            );
        }
        if core.contains('^') { &chosen - &named } else { chosen }
    }
}
