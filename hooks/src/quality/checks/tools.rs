//! The built-in tools, one row each.
//!
//! Of the rows for a job, the one whose configuration is nearest the file wins, then one that is
//! merely installed, then the earlier one.

use std::path::Path;

use tenter::files;

use super::readers::{self, Reader};
use super::scripts::test_script;
use super::tsconfig;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Job {
    Types,
    Build,
    Lint,
    Format,
    Test,
}

impl Job {
    /// Its key under `[checks.<language>]`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Types => "types",
            Self::Build => "build",
            Self::Lint => "lint",
            Self::Format => "format",
            Self::Test => "test",
        }
    }
}

/// What it takes for a project to count as using a tool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    /// It comes with the language.
    Nothing,
    /// Being on `PATH` is enough.
    Path,
    Sign,
    SignOrInstall,
}

#[derive(Clone, Copy)]
pub enum Place {
    Root,
    /// The folder of its sign.
    Sign,
    /// The nearest folder that has this file, which it reads from its working directory only.
    Beside(&'static str),
    /// The file's own folder.
    Folder,
}

#[derive(Clone, Copy)]
pub struct Tool {
    pub jobs: &'static [Job],
    /// The program and its arguments, split at spaces.
    pub command: &'static str,
    /// For a linter, the words before `{file}` that make it read that file's text from its input.
    pub from_input: &'static str,
    /// For a formatter, what a person would run to fix `{file}`.
    pub fix: &'static str,
    /// What a formatter's `command` says of a badly formatted file. Empty for one that filters its input.
    pub untidy: &'static str,
    /// The only extensions that it takes. Empty for all of the language's.
    pub extensions: &'static str,
    pub needs: Needs,
    /// Files, in the file's folder or above, that show it is used: `NAME`, or `NAME:TEXT` for one
    /// that holds that text. `NAME.*` stands for the usual extensions of configuration.
    pub signs: &'static [&'static str],
    /// A further test of the sign that was found.
    pub when: fn(&Path) -> bool,
    pub runs_in: Place,
    /// Variables that it gets unless they are already set.
    pub env: &'static [(&'static str, &'static str)],
    pub reader: Reader,
    /// Output of a failure which means that it found nothing to judge.
    pub idle: &'static [&'static str],
    /// Output of a failure which means that its set-up is at fault, and not the code.
    pub broken: &'static [&'static str],
    /// It loads the project's dependencies, so a copy from outside their environment will not do.
    pub imports: bool,
}

impl Tool {
    pub fn is_filter(&self) -> bool {
        self.untidy.is_empty()
    }
}

use Job::*;

/// Also what is assumed of a command of the user's own.
pub const TOOL: Tool = Tool {
    jobs: &[],
    command: "",
    from_input: "",
    fix: "",
    untidy: "",
    extensions: "",
    needs: Needs::SignOrInstall,
    signs: &[],
    when: |_| true,
    runs_in: Place::Root,
    env: &[],
    reader: Reader::Pattern(readers::LOCATED),
    idle: &[],
    broken: &[],
    imports: false,
};

const TESTER: Tool = Tool { jobs: &[Test], reader: Reader::Tests, imports: true, ..TOOL };

const TSC: Tool = Tool {
    jobs: &[Types, Build],
    command: "tsc --noEmit --pretty false --incremental --tsBuildInfoFile {cache}.tsbuildinfo",
    extensions: "ts tsx mts cts",
    needs: Needs::Sign,
    signs: &["tsconfig.json"],
    runs_in: Place::Sign,
    ..TOOL
};

const ESLINT: Tool = Tool {
    jobs: &[Lint],
    command: "eslint --format json {file}",
    from_input: "--stdin --stdin-filename",
    needs: Needs::Sign,
    signs: &["eslint.config.*"],
    runs_in: Place::Sign,
    reader: Reader::Eslint,
    ..TOOL
};

const BIOME: Tool = Tool { signs: &["biome.json", "biome.jsonc"], runs_in: Place::Sign, ..TOOL };

#[rustfmt::skip]
pub const JAVASCRIPT: &[Tool] = &[
    Tool { command: "vue-tsc -b --pretty false", when: |it| uses_vue(it) && tsconfig::needs_build_mode(it), ..TSC },
    Tool { command: "vue-tsc --noEmit --pretty false", when: uses_vue, ..TSC },
    Tool { command: "tsc -b --pretty false", when: tsconfig::needs_build_mode, ..TSC },
    TSC,
    ESLINT,
    Tool { signs: &[".eslintrc", ".eslintrc.*", "package.json:\"eslintConfig\""], runs_in: Place::Beside(".eslintignore"),
        env: &[("ESLINT_USE_FLAT_CONFIG", "false")], ..ESLINT },
    Tool { jobs: &[Lint], command: "biome lint --colors=off --reporter=github --no-errors-on-unmatched {file}",
        reader: Reader::Pattern(readers::GITHUB), ..BIOME },
    Tool { jobs: &[Format], command: "prettier --check {file}", fix: "prettier --write {file}", untidy: "Code style issues",
        signs: &[".prettierrc", ".prettierrc.*", "prettier.config.*", "package.json:\"prettier\""],
        runs_in: Place::Beside(".prettierignore"), idle: &["SyntaxError", "No parser could be inferred"],
        broken: &["Invalid configuration"], ..TOOL },
    Tool { jobs: &[Format], command: "biome format --colors=off --reporter=github --no-errors-on-unmatched {file}",
        fix: "biome format --write --no-errors-on-unmatched {file}", untidy: "title=format",
        extensions: "ts tsx mts cts js jsx mjs cjs json jsonc css graphql",
        idle: &["title=parse", "parsing errors"], ..BIOME },
    Tool { command: "vitest run --passWithNoTests --reporter=dot {file}", runs_in: Place::Sign,
        signs: &["vitest.config.*", "vite.config.*:vitest", "package.json:\"vitest\"", "package.json:\"vitest "],
        idle: &["No test suite found in file"], broken: &["Startup Error"], ..TESTER },
    Tool { command: "jest --ci --watchAll=false --coverage=false --passWithNoTests {jest_paths} {file}", runs_in: Place::Sign,
        signs: &["jest.config.*", "package.json:\"jest\"", "package.json:\"jest "], when: jest_starts_plainly,
        idle: &["must contain at least one test"], broken: &["Validation Error", "jest-config"], ..TESTER },
    Tool { command: "npm test --silent -- {script_file}", needs: Needs::Sign, signs: &["package.json"], runs_in: Place::Sign,
        when: |manifest| test_script(manifest).is_some(), env: &[("CI", "true"), ("npm_config_update_notifier", "false")],
        imports: false, ..TESTER },
];

const CARGO: Tool = Tool {
    needs: Needs::Nothing,
    reader: Reader::Cargo,
    broken: &[
        "error: toolchain '",
        "error: linker `",
        "error: failed to download",
        "failed to fetch",
        "failed to query replaced source registry",
        "download of config.json failed",
    ],
    ..TOOL
};

#[rustfmt::skip]
pub const RUST: &[Tool] = &[
    Tool { jobs: &[Types], command: "cargo check --all-targets --keep-going --quiet --message-format json", ..CARGO },
    Tool { jobs: &[Build], command: "cargo build --quiet --message-format json", ..CARGO },
    Tool { jobs: &[Lint], command: "cargo clippy --all-targets --no-deps --keep-going --quiet --message-format json", ..CARGO },
    Tool { jobs: &[Format], command: "rustfmt --edition {edition}", fix: "rustfmt --edition {edition} {file}",
        runs_in: Place::Folder, idle: &["<stdin>:"], ..CARGO },
    Tool { command: "cargo test --no-fail-fast {target}", needs: Needs::Nothing, broken: CARGO.broken, ..TESTER },
];

const RUFF: Tool =
    Tool { signs: &["ruff.toml", ".ruff.toml", "pyproject.toml:[tool.ruff"], ..TOOL };

const MYPY: Tool = Tool {
    jobs: &[Types],
    command: "mypy --no-pretty --no-error-summary --show-error-codes .",
    signs: &["mypy.ini", ".mypy.ini", "pyproject.toml:[tool.mypy", "setup.cfg:[mypy"],
    broken: &["Duplicate module named", "Source file found twice", "Error importing plugin"],
    imports: true,
    ..TOOL
};

#[rustfmt::skip]
pub const PYTHON: &[Tool] = &[
    Tool { command: "mypy --no-pretty --no-error-summary --show-error-codes", needs: Needs::Sign, when: mypy_names_its_files,
        runs_in: Place::Sign, ..MYPY },
    Tool { command: "mypy --no-pretty --no-error-summary --show-error-codes --config-file {sign} .", needs: Needs::Sign, ..MYPY },
    Tool { jobs: &[Types], command: "pyright", signs: &["pyrightconfig.json", "pyproject.toml:[tool.pyright"],
        runs_in: Place::Sign, reader: Reader::Pattern(readers::PYRIGHT), broken: &["Config file \"", "Pyproject file "], ..TOOL },
    MYPY,
    Tool { jobs: &[Build], command: "python3 -I -W ignore -c {python_syntax} {file}", needs: Needs::Nothing,
           broken: &["the project needs Python"], ..TOOL },
    Tool { jobs: &[Lint], command: "ruff check --no-fix --no-fix-only --no-cache --force-exclude --output-format concise {file}",
           from_input: "--stdin-filename", ..RUFF },
    Tool { jobs: &[Lint], command: "flake8 {file}", signs: &[".flake8", "setup.cfg:[flake8]", "tox.ini:[flake8]"],
           from_input: "- --stdin-display-name", runs_in: Place::Sign, ..TOOL },
    // Nobody installs Black for anything else, while Ruff is often there only to lint.
    Tool { jobs: &[Format], command: "black --quiet --stdin-filename {file} -", fix: "black {file}",
        signs: &["pyproject.toml:[tool.black", ".venv/bin/black", "venv/bin/black"], idle: &["annot parse", "annot format"], ..TOOL },
    Tool { jobs: &[Format], command: "ruff format --no-cache --force-exclude --stdin-filename {file}", fix: "ruff format {file}",
        idle: &["Failed to parse", "invalid-syntax"], broken: &["ruff failed"], ..RUFF },
    Tool { command: "pytest -q -rfE --tb=short --continue-on-collection-errors -o cache_dir={cache} {file}",
        signs: &["pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "conftest.py",
            "pyproject.toml:[tool.pytest", "setup.cfg:[tool:pytest]", "tox.ini:[pytest]"],
        // Bytecode is dated to the second, so it can outlive a quick edit.
        env: &[("PYTHONPATH", "{root}"), ("PYTHONDONTWRITEBYTECODE", "1")], idle: &["no tests ran", " deselected in "],
        broken: &["ERROR: "], ..TESTER },
];

const GO_TOOL: Tool = Tool {
    needs: Needs::Nothing,
    idle: &["matched no packages", "build constraints exclude all"],
    broken: &["go.mod requires go >=", "toolchain not available"],
    ..TOOL
};

#[rustfmt::skip]
pub const GO: &[Tool] = &[
    Tool { jobs: &[Types], command: "go vet ./...", ..GO_TOOL },
    Tool { jobs: &[Build], command: "go build -o /dev/null ./...", ..GO_TOOL },
    // Left to itself it shows only three findings that read alike, so a fourth would not be seen.
    Tool { jobs: &[Lint], needs: Needs::Path,
        command: "golangci-lint run --fix=false --allow-parallel-runners --max-same-issues=0 --max-issues-per-linter=0 {package}",
        signs: &[".golangci.*"], ..GO_TOOL },
    Tool { jobs: &[Lint], command: "go vet {package}", ..GO_TOOL },
    Tool { jobs: &[Format], command: "gofmt", fix: "gofmt -w {file}", idle: &["<standard input>:"], ..GO_TOOL },
    Tool { jobs: &[Test], command: "go test {package}", reader: Reader::Tests, ..GO_TOOL },
];

/// A Python that is older than the project asks for cannot tell new syntax from wrong.
pub const PYTHON_SYNTAX: &str = r"import os, sys
errors = []
for path in sys.argv[1:]:
    try: compile(open(path, 'rb').read(), path, 'exec')
    except SyntaxError as error:
        errors.append(f'{path}:{error.lineno or 1}: error[syntax]: {error.msg}')
if errors and os.path.isfile('pyproject.toml'):
    import re
    least = re.search(rb'(?m)^(?:requires-)?python *= *.[>~=^ ]*3\.(\d+)', open('pyproject.toml', 'rb').read())
    if least and sys.version_info[1] < int(least[1]):
        sys.exit(f'the project needs Python 3.{int(least[1])}, and this is 3.{sys.version_info[1]}')
sys.exit('\n'.join(errors) or None)";

/// Plain `tsc` cannot follow the import of a component.
fn uses_vue(tsconfig: &Path) -> bool {
    files::read_text(&tsconfig.with_file_name("package.json"))
        .is_some_and(|it| it.contains("\"vue-tsc\":"))
}

fn mypy_names_its_files(config: &Path) -> bool {
    let text = files::read_text(config).unwrap_or_default();
    let lines = text.lines().map(str::trim).skip_while(|line| !line.ends_with("mypy]")).skip(1);
    let mut keys =
        lines.take_while(|line| !line.starts_with('[')).filter_map(|it| it.split_once('='));
    keys.any(|(key, _)| matches!(key.trim(), "files" | "packages" | "modules"))
}

/// For ES modules Jest needs a flag of Node's, which only the project's script has.
fn jest_starts_plainly(sign: &Path) -> bool {
    test_script(&sign.with_file_name("package.json")).is_none_or(|it| !it.contains("vm-modules"))
}
