//! What a tool can make again, and what is too precious to lose even by name.

use std::path::Path;

use tenter::files;
use tenter::shell::{glob, is_among};

/// Nobody keeps work under these names, wherever they are.
const ALWAYS: &str = "node_modules bower_components jspm_packages __pycache__ __pypackages__ .venv .tox .nox .eggs \
    .pytest_cache .mypy_cache .ruff_cache .pytype .pyre .hypothesis .ipynb_checkpoints htmlcov .coverage .nyc_output \
    .next .nuxt .output .svelte-kit .astro .docusaurus .angular .turbo .vite .parcel-cache .sass-cache .webpack .swc .nx \
    .expo .pnpm-store .eslintcache .stylelintcache .gradle .dart_tool .cxx DerivedData CMakeFiles CMakeCache.txt \
    .zig-cache zig-cache zig-out .stack-work dist-newstyle elm-stuff .elixir_ls .jekyll-cache .terragrunt-cache \
    .phpunit.cache .phpunit.result.cache playwright-report storybook-static cdk.out .aws-sam .serverless \
    .DS_Store Thumbs.db desktop.ini __MACOSX nohup.out";
const ALWAYS_ENDINGS: &[&str] =
    &[".pyc", ".pyo", ".egg-info", ".tsbuildinfo", ".gcda", ".gcno", ".profraw"];

/// Output where git ignores it or it lies at the top of a package. Deeper down, it may be new source.
const USUALLY: &str = "dist build _build .build target out obj coverage .cache cache tmp .tmp temp log logs vendor venv \
    Pods .terraform _site test-results .yarn .vercel .netlify .bundle _deps";
const USUAL_STARTS: &[&str] = &["cmake-build-", "bazel-", ".venv", ".coverage."];

/// Litter, unless it is committed.
const LITTER: &str = "Pipfile.lock Gemfile.lock composer.lock Podfile.lock .terraform.lock.hcl \
    a.out coverage.xml coverage.out lcov.info junit.xml";
const LITTER_EXTENSIONS: &str =
    "log tmp temp pid o a so dylib class swp swo orig rej bak map prof out";

/// Output only where git ignores it.
const IF_IGNORED: &str = "bin lib libs es esm cjs gen generated public site www builds release releases debug Debug Release \
    deps packages reports env bundle bundles static staticfiles man types pkg";
const IGNORED_EXTENSIONS: &str =
    "js mjs cjs css d test dll exe jar war whl wasm node tgz aux toc synctex fls fdb_latexmk";

const MANIFESTS: &str = "package.json Cargo.toml pyproject.toml setup.py go.mod pom.xml build.gradle build.gradle.kts \
    CMakeLists.txt Makefile Gemfile composer.json mix.exs pubspec.yaml Podfile main.tf";

const PRECIOUS_EXTENSIONS: &str = "pem key p12 pfx jks keystore kdbx gpg ppk tfstate tfvars";
const PRECIOUS: &str = "id_rsa id_dsa id_ecdsa id_ed25519 credentials credentials.json .netrc .envrc .dev.vars authorized_keys \
    secrets.json secrets.yaml secrets.yml secrets.toml";

/// How sure a name is to be regenerable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Always,
    Litter,
    Usually,
    IfIgnored,
}

pub fn kind(name: &str) -> Option<Kind> {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    if is_among(ALWAYS, name) || ALWAYS_ENDINGS.iter().any(|it| name.ends_with(it)) {
        Some(Kind::Always)
    } else if is_among(USUALLY, name) || USUAL_STARTS.iter().any(|it| name.starts_with(it)) {
        Some(Kind::Usually)
    } else if is_among(LITTER, name)
        || files::is_lockfile(name.as_ref())
        || is_among(LITTER_EXTENSIONS, extension)
        || name.ends_with('~')
        || name.contains(".log.")
    {
        (!is_precious(name.as_ref())).then_some(Kind::Litter)
    } else {
        (is_among(IF_IGNORED, name) || is_among(IGNORED_EXTENSIONS, extension))
            .then_some(Kind::IfIgnored)
    }
}

/// Whether some part of a path is regenerable by its name alone.
pub fn is_always(path: &Path) -> bool {
    path.iter().any(|part| part.to_str().and_then(kind) == Some(Kind::Always))
}

/// Whether all that a pattern can match is regenerable by its name alone.
pub fn matches_only_junk(pattern: &str) -> bool {
    let ending = pattern.trim_start_matches('*');
    let is_junk = |name| kind(name) == Some(Kind::Always);
    is_junk(pattern)
        || ending == ".py[co]"
        || ending == ".py[cod]"
        || !glob::is_pattern(ending) && is_junk(ending) && ending != pattern
}

pub fn is_package(folder: &Path) -> bool {
    MANIFESTS.split_ascii_whitespace().any(|manifest| folder.join(manifest).exists())
}

/// A virtual environment, or a folder that its tool has tagged as a cache.
pub fn is_tagged(folder: &Path) -> bool {
    ["pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt"].iter().any(|tag| folder.join(tag).exists())
        && !is_package(folder)
}

/// A project's own `tmp`, where a development database is often kept.
pub fn is_scratch(folder: &Path) -> bool {
    is_among("tmp .tmp temp", files::name(folder))
        && folder.parent().is_some_and(|it| it.parent().is_some())
}

pub fn is_database(path: &Path) -> bool {
    is_among("db sqlite sqlite3 duckdb rdb mdb", &files::extension(path))
}

/// An env file, a key or a database.
pub fn is_precious(path: &Path) -> bool {
    files::is_env(path)
        || is_database(path)
        || is_among(PRECIOUS_EXTENSIONS, &files::extension(path))
        || is_among(PRECIOUS, files::name(path))
}
