//! What kind of file a path names. Nothing here asks git: what it ignores is for the caller to add.
//!
//! Folders count, so give paths from the project's root (see [`relative`]): a project that lies in
//! `~/build/` or `~/tests/` is not thereby generated, or all tests.

mod exact;
mod globs;
#[cfg(test)]
mod tests;
mod text;

use std::path::{Path, PathBuf};

pub use exact::ExactPath;
pub use globs::{matches, matches_from};
pub(crate) use text::read_text_up_to;
pub use text::{read_start, read_text, text_of};

use crate::dirs;
use crate::shell::is_among;

const CODE: &str = "rs go py pyi pyx js jsx mjs cjs ts tsx mts cts java kt kts scala groovy c h cc cpp cxx hh hpp hxx \
    m mm cs fs vb swift rb php pl pm lua r jl dart ex exs erl hrl hs ml mli clj cljs cljc elm zig nim cr sol cu \
    vue svelte astro";
const SHELL: &str = "sh bash zsh fish ps1";
const STYLES: &str = "css scss sass less styl";
const MARKUP: &str =
    "html htm xhtml erb ejs hbs njk jinja j2 twig liquid pug haml heex cshtml razor xaml";

const VENDORED_FOLDERS: &str = "node_modules vendor vendored third_party third-party bower_components \
    site-packages .venv venv .yarn Pods";
const GENERATED_FOLDERS: &str =
    "dist target generated __generated__ __pycache__ .git .next .nuxt .svelte-kit .tox";
/// Only at the root, since `src/build/` is as likely to be written by hand.
const OUTPUT_FOLDERS: &str = "build out coverage";
/// Each starts with `.` or `_`, the only places where it is looked for.
#[rustfmt::skip]
const GENERATED_NAMES: &[&str] = &[
    ".min.", ".bundle.", ".generated.", ".gen.", "_generated.", ".pb.", "_pb2.", "_pb2_grpc.", ".g.dart",
    ".freezed.dart", ".designer.cs",
];
const TEST_FOLDERS: &str = "test tests spec __tests__";
const TEMPLATE_PARTS: &str = "example sample template dist";

/// Names that keys and credentials go by, besides those of env files.
pub const PRIVATE_NAMES: &str = "*.pem *.key *.p12 *.pfx *.ppk *.jks *.keystore *.tfstate *.tfstate.backup .envrc \
    .netrc .pgpass .htpasswd .git-credentials credentials.json id_rsa id_dsa id_ecdsa id_ed25519";

/// Each lockfile, and the command that regenerates it.
const LOCKFILES: &[(&str, &str)] = &[
    ("package-lock.json", "npm install"),
    ("npm-shrinkwrap.json", "npm install"),
    ("yarn.lock", "yarn install"),
    ("pnpm-lock.yaml", "pnpm install"),
    ("bun.lock", "bun install"),
    ("bun.lockb", "bun install"),
    ("Cargo.lock", "cargo update --workspace"),
    ("poetry.lock", "poetry lock"),
    ("uv.lock", "uv lock"),
    ("go.sum", "go mod tidy"),
    ("go.work.sum", "go work sync"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Code,
    Shell,
    Sql,
    Styles,
    Markup,
}

/// The last part of a path, or nothing if it is not UTF-8.
pub fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The last part of a path in lower case, as a file system that ignores case sees it.
pub fn folded_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// In lower case. Empty if there is none.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// The path from `root`, however links spell the two. `None` if it lies outside.
pub fn relative(path: &Path, root: &Path) -> Option<PathBuf> {
    let resolved = || Some(dirs::resolve(path).strip_prefix(dirs::resolve(root)).ok()?.into());
    path.strip_prefix(root).map(PathBuf::from).ok().or_else(resolved)
}

/// What a source file is written in. `None` for anything else, generated and vendored code included.
pub fn source_kind(path: &Path) -> Option<Source> {
    use Source::*;
    let extension = extension(path);
    let kinds = [(CODE, Code), (SHELL, Shell), ("sql", Sql), (STYLES, Styles), (MARKUP, Markup)];
    let (_, kind) = kinds.into_iter().find(|(list, _)| is_among(list, &extension))?;
    (!is_vendored(path) && !is_generated(path)).then_some(kind)
}

pub fn is_source(path: &Path) -> bool {
    source_kind(path).is_some()
}

/// Text for people, on which no build or test depends.
pub fn is_prose(path: &Path) -> bool {
    let name = folded_name(path);
    let is_input = ["requirements", "constraints", "cmakelists"].iter().any(|it| name.contains(it));
    is_among("md markdown mdx rst adoc asciidoc org", &extension(path))
        || is_among("license licence notice authors changelog readme", &name)
        || name.ends_with(".txt") && !is_input && !is_test(path) && !is_under(path, "requirements")
}

pub fn is_test(path: &Path) -> bool {
    is_named_as_test(path) || is_under(path, TEST_FOLDERS)
}

/// Whether the name alone makes it a test, wherever it lies.
pub fn is_named_as_test(path: &Path) -> bool {
    let name = name(path);
    let Some((stem, extension)) = name.rsplit_once('.') else { return false };
    [".test.", ".spec.", "_test.", "Test.", "Tests."].iter().any(|mark| name.contains(mark))
        || extension == "py" && (stem.starts_with("test_") || stem == "conftest")
}

pub fn is_vendored(path: &Path) -> bool {
    is_under(path, VENDORED_FOLDERS)
}

/// Built, minified or written by a tool, as far as the path tells.
pub fn is_generated(path: &Path) -> bool {
    let name = folded_name(path);
    let is_marked = |(at, _)| GENERATED_NAMES.iter().any(|mark| name[at..].starts_with(mark));
    is_under(path, GENERATED_FOLDERS)
        || folders(path).next().is_some_and(|first| is_among(OUTPUT_FOLDERS, first))
        || name.match_indices(['.', '_']).any(is_marked)
}

/// `.env`, `.env.*` or `*.env`, unless it is a template or only declares types.
pub fn is_env(path: &Path) -> bool {
    let name = folded_name(path);
    (name.ends_with(".env") || name.starts_with(".env."))
        && !is_template(path)
        && !name.ends_with(".d.ts")
}

/// A stand-in that is meant to be committed, such as `.env.example` or `sample.env`.
pub fn is_template(path: &Path) -> bool {
    let name = folded_name(path);
    let is_domain =
        ["example.com.", "example.org.", "example.net."].iter().any(|it| name.contains(it));
    name.contains('.') && !is_domain && name.split('.').any(|part| is_among(TEMPLATE_PARTS, part))
}

/// For a lockfile, the command that regenerates it.
pub fn lockfile_command(path: &Path) -> Option<&'static str> {
    LOCKFILES.iter().find(|(it, _)| it.eq_ignore_ascii_case(name(path))).map(|(_, it)| *it)
}

pub fn is_lockfile(path: &Path) -> bool {
    lockfile_command(path).is_some()
}

fn folders(path: &Path) -> impl Iterator<Item = &str> {
    path.parent().into_iter().flatten().map(|part| part.to_str().unwrap_or_default())
}

fn is_under(path: &Path, names: &str) -> bool {
    folders(path).any(|folder| is_among(names, folder))
}

/// A file's name for a message, in which a line break must not pass for the start of another line.
pub fn one_line(name: &str) -> String {
    name.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t")
}
