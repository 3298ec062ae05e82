//! Finds a project's shadcn components through its `components.json`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use tenter::context::Context;
use tenter::git::Repo;
use tenter::{dirs, files};
use walkdir::WalkDir;

/// Where packages lie in a workspace that does not say.
const USUAL_PACKAGES: [&str; 3] = ["apps/*", "packages/*", "{web,frontend,client,ui,app}"];
const MAX_FOLDERS: usize = 2000;

/// The names of the installed components, in order. `None` if the project does not use shadcn.
pub fn installed(ctx: &Context) -> Option<Vec<String>> {
    let here = dirs::resolve(ctx.cwd());
    let root =
        Repo::discover(&here).map_or_else(|| dirs::resolve(ctx.dirs.project()), |it| it.root);
    let above = here.ancestors().take_while(|dir| *dir == here || dir.starts_with(&root));
    let packages = std::iter::once(&root).flat_map(|root| packages(root));
    let mut found = above.map(PathBuf::from).chain(packages).filter_map(|dir| components(&dir));
    // In a workspace, an app's own folder may be empty while a shared package has them all.
    let nearest = found.next()?;
    Some(if nearest.is_empty() {
        found.find(|it| !it.is_empty()).unwrap_or(nearest)
    } else {
        nearest
    })
}

/// `tsconfig.json` may have comments and trailing commas.
fn json(file: &Path) -> Value {
    let parse = |text: String| {
        jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default())
            .ok()
    };
    files::read_text(file).and_then(parse).unwrap_or_default()
}

fn packages(root: &Path) -> Vec<PathBuf> {
    let npm = &json(&root.join("package.json"))["workspaces"];
    let npm = npm.as_array().or(npm["packages"].as_array()).into_iter().flatten();
    let pnpm = files::read_text(&root.join("pnpm-workspace.yaml")).unwrap_or_default();
    let pnpm =
        pnpm.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split_whitespace().next());
    let globs: Vec<_> = npm.filter_map(Value::as_str).chain(pnpm).chain(USUAL_PACKAGES).collect();
    let is_package = |dir: &PathBuf| {
        let path = dir.strip_prefix(root).unwrap_or(dir).as_os_str().as_encoded_bytes();
        let globs =
            globs.iter().map(|glob| glob.trim_matches(['"', '\'', '/']).trim_start_matches("./"));
        globs.filter(|glob| !glob.starts_with('!')).any(|glob| fast_glob::glob_match(glob, path))
    };
    let walk = WalkDir::new(root).min_depth(1).max_depth(3).sort_by_file_name().into_iter();
    let walk = walk.filter_entry(|entry| {
        let name = files::name(entry.path());
        entry.file_type().is_dir()
            && !name.starts_with('.')
            && !matches!(name, "node_modules" | "target")
    });
    walk.flatten().take(MAX_FOLDERS).map(|entry| entry.into_path()).filter(is_package).collect()
}

/// `None` unless the folder has a `components.json` of shadcn's shape.
fn components(package: &Path) -> Option<Vec<String>> {
    let config = json(&package.join("components.json"));
    let aliases = &config["aliases"];
    let is_shadcn = config["$schema"].as_str().is_some_and(|schema| schema.contains("shadcn"))
        || aliases.is_object() && (config["tailwind"].is_object() || config["style"].is_string());
    let components = aliases["components"].as_str().unwrap_or("@/components");
    let alias = aliases["ui"].as_str().map_or_else(|| format!("{components}/ui"), Into::into);
    is_shadcn.then(|| {
        let entries = folders(package, &alias).into_iter().find_map(|dir| fs::read_dir(dir).ok());
        let mut names: Vec<_> = entries.into_iter().flatten().flatten().filter_map(name).collect();
        names.sort();
        names.dedup();
        names
    })
}

/// Where an import alias may lead: by the compiler's `paths`, else by convention.
fn folders(package: &Path, alias: &str) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for file in ["tsconfig.json", "tsconfig.app.json", "jsconfig.json"] {
        let options = &json(&package.join(file))["compilerOptions"];
        let base = package.join(options["baseUrl"].as_str().unwrap_or("."));
        for (pattern, targets) in options["paths"].as_object().into_iter().flatten() {
            let rest = match pattern.strip_suffix('*') {
                Some(stem) => alias.strip_prefix(stem),
                None => (pattern == alias).then_some(""),
            };
            let targets = targets.as_array().into_iter().flatten().filter_map(Value::as_str);
            folders.extend(targets.filter_map(|it| Some(base.join(it.replace('*', rest?)))));
        }
    }
    let rest = alias.split_once('/').map_or(alias, |(_, rest)| rest);
    let within_package = rest.split_once('/').map_or(rest, |(_, rest)| rest);
    folders.push(package.join(alias));
    folders.extend(
        ["src", "", "app", "src/lib", "resources/js"].map(|it| package.join(it).join(rest)),
    );
    folders.extend(alias.starts_with('@').then(|| package.join("src").join(within_package)));
    folders
}

fn name(entry: fs::DirEntry) -> Option<String> {
    let file = entry.file_name().into_string().ok()?;
    let (name, extension) = file.split_once('.').unwrap_or((&file, ""));
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let is_component =
        matches!(extension, "tsx" | "jsx" | "js" | "vue" | "svelte") || entry.path().is_dir();
    (is_plain && is_component && (1..40).contains(&name.len()) && name != "index")
        .then(|| name.into())
}
