//! The programs that check code, one row each.

use super::Kind::{self, *};

pub struct Checker {
    /// The program, then each subcommand. Each is a list with spaces between the names.
    pub words: &'static [&'static str],
    /// It takes one of these flags to be this kind of run.
    pub with: &'static str,
    pub kind: Kind,
}

const fn row(kind: Kind, words: &'static [&'static str]) -> Checker {
    Checker { words, with: "", kind }
}

/// Flags that may stand before a subcommand and take a value.
pub const VALUED: &str =
    "-C -Z -f -p -pl -P --color --config --file --manifest-path --project --projects";

/// With one of these, a checker only describes itself or its work.
pub const IDLE: &str = "-h -V --help --version --collect-only --co --fixtures --markers -list --list --listTests \
    --showConfig --show-config --clearCache --init --print-config --explain --dry-run";

/// The same for the word after the program.
pub const IDLE_WORDS: &str = "clean config help init install list rule version";

/// The first row that fits decides.
#[rustfmt::skip]
pub static CHECKERS: &[Checker] = &[
    Checker { with: "--no-run", ..row(Build, &["cargo cross", "test t bench"]) },
    row(Test, &["cargo cross", "test t bench llvm-cov tarpaulin"]),
    row(Test, &["cargo", "nextest insta miri", "run r test"]),
    row(Build, &["cargo cross", "build b"]),
    row(Types, &["cargo cross", "check c"]),
    row(Lint, &["cargo", "clippy"]),
    Checker { with: "--check", ..row(Lint, &["cargo", "fmt"]) },
    row(Script, &["cargo go dotnet swift zig dart", "run r"]),

    row(Test, &["vitest jest mocha ava jasmine tap uvu"]),
    row(Test, &["playwright bun deno ng react-scripts", "test"]),
    row(Test, &["cypress", "run"]),
    Checker { with: "--test", ..row(Test, &["node tsx"]) },
    Checker { with: "--noEmit", ..row(Types, &["tsc tsgo vue-tsc"]) },
    row(Build, &["tsc tsgo vue-tsc webpack rollup esbuild tsup"]),
    row(Build, &["vite next nuxt astro ng parcel react-scripts bun", "build"]),
    row(Types, &["svelte-check"]),
    row(Types, &["deno astro", "check"]),
    row(Lint, &["eslint oxlint stylelint"]),
    row(Lint, &["biome deno next", "check lint ci"]),
    Checker { with: "--check", ..row(Lint, &["prettier black rustfmt"]) },

    row(Test, &["pytest py.test unittest nose2 tox nox"]),
    row(Test, &["manage.py django-admin hatch", "test"]),
    row(Types, &["mypy pyright basedpyright py_compile compileall"]),
    row(Types, &["ty pyrefly", "check"]),
    row(Lint, &["flake8 pylint pyflakes"]),
    row(Lint, &["ruff", "check"]),
    Checker { with: "--check", ..row(Lint, &["ruff", "format"]) },
    row(Build, &["uv poetry hatch maturin", "build"]),

    Checker { with: "-c", ..row(Build, &["go", "test"]) },
    row(Test, &["go dotnet swift mix flutter dart bazel sbt stack cabal meson zig rails artisan", "test"]),
    row(Build, &["go dotnet swift flutter bazel sbt stack cabal meson zig mix docker podman", "build compile"]),
    row(Types, &["go", "vet"]),
    row(Lint, &["golangci-lint", "run"]),
    row(Test, &["gotestsum rspec phpunit pest ctest bats"]),
    row(Lint, &["staticcheck rubocop phpstan shellcheck"]),
    Checker { with: "--build", ..row(Build, &["cmake"]) },
    row(Build, &["cc c++ gcc g++ clang clang++ rustc javac kotlinc swiftc ninja msbuild xcodebuild"]),
];

/// Programs whose operands name tasks.
pub const TASK_RUNNERS: &str = "make gmake just task rake turbo nx lerna mvn mvnw gradle gradlew";
/// The same, where only the first operand after any `run` does.
pub const PACKAGE_MANAGERS: &str = "npm pnpm yarn bun composer";

/// What a task does, by a part of its name. It counts where the task's own commands do not tell.
pub const TASKS: &[(&str, Kind)] = &[
    ("test tests t spec e2e verify check coverage", Test),
    ("typecheck types type tsc mypy", Types),
    ("lint clippy eslint", Lint),
    ("build compile assemble package all", Build),
];

pub const INTERPRETERS: &str = "python pypy py node tsx ts-node vite-node bun deno ruby perl php bash sh zsh \
    java lua Rscript julia elixir pwsh";

pub const HTTP_CLIENTS: &str = "curl wget http https xh xhs grpcurl";
