//! Rust and Go.

use super::*;

fn workspace() -> Option<Sandbox> {
    ["cargo", "cargo-clippy", "rustfmt"].iter().try_for_each(|it| tool(it).map(drop))?;
    let package = |name| format!("[package]\nname = '{name}'\nedition.workspace = true\n");
    let root = package("top") + "[workspace]\nmembers = ['crates/app']\npackage.edition = '2021'\n";
    let sandbox =
        Sandbox::with_home("my home").file("Cargo.toml", root).file("src/lib.rs", "broken");
    Some(
        sandbox
            .file("crates/app/Cargo.toml", package("app"))
            .file(LIB, "pub mod sum;\n")
            .file(SUM, ""),
    )
}

const LIB: &str = "crates/app/src/lib.rs";
const SUM: &str = "crates/app/src/sum.rs";

#[test]
fn cargo_checks_the_nearest_crate_and_two_hooks_report_an_error_once() {
    let Some(repo) = workspace() else { return };
    repo.write(LIB, "pub fn n() -> u8 {\n    \"one\"\n}\n");
    let mut edit = call(&repo, LIB);
    edit["tool_use_id"] = "one-call".into();
    let [types, build, lint] = ["ts-check", "build-check", "lint-check"]
        .map(|it| repo.checker(it).event("PostToolUse", edit.clone()));
    insta::assert_snapshot!(types, @r"
    exit 2
    [ts-check] `cargo check` fails after the edit to crates/app/src/lib.rs:
    crates/app/src/lib.rs:2: mismatched types: expected `u8`, found `&str` [E0308]
    Fix this before you go on.
    ");
    build.assert_silent();
    lint.assert_silent();
    repo.save("build-check", LIB, "pub fn n() -> u8 { println!(\"{}\", m); 1 }")
        .blocks_with("app/src/lib.rs:1: cannot find value");
    for hook in ["ts-check", "build-check"] {
        repo.save(hook, LIB, "fn unused() {}\n").assert_silent();
    }
    repo.write("crates/app/Cargo.toml", "[package]\nname = ");
    repo.save("ts-check", LIB, "").blocks_with("Cargo.toml");
    repo.save("ts-check", LIB, "\n").assert_silent();
    repo.save("lint-check", LIB, "").only_notices("`cargo clippy` failed");
}

#[test]
fn clippy_keeps_the_edited_file_s_findings() {
    let Some(repo) = workspace() else { return };
    repo.save("lint-check", SUM, "pub fn n() -> u8 { return 1; }\n")
        .notes("sum.rs:1: ")
        .assert_says("[clippy::needless_return]");
    repo.save("lint-check", SUM, "pub fn n(a: u8) -> bool { a == a }\n")
        .blocks_with("[clippy::eq_op]");
    repo.save("lint-check", LIB, "pub mod sum;\n").assert_silent();
}

#[test]
fn rustfmt_judges_one_file_in_its_crate_s_edition() {
    let Some(repo) = workspace() else { return };
    repo.write(SUM, "fn  untidy( ) { }");
    repo.save("format-check", LIB, "pub mod sum;\nasync fn f() {}\n").assert_silent();
    repo.save("format-check", LIB, "fn f( {").assert_silent();
    repo.write(LIB, "pub mod sum;\nasync  fn f() {}\n");
    repo.checker("format-check")
        .args(["--fix"])
        .event("PostToolUse", call(&repo, LIB))
        .notes("Read it again");
    assert_eq!(
        [repo.read(LIB), repo.read(SUM)],
        ["pub mod sum;\nasync fn f() {}\n", "fn  untidy( ) { }"]
    );
    follow(&repo, &repo.save("format-check", SUM, "async  fn f() {}"));
    assert_eq!(repo.read(SUM), "async fn f() {}\n");
    repo.write("rustfmt.toml", "max_width = 'wide'");
    repo.save("format-check", SUM, "fn  f() {}").only_notices("`rustfmt` failed");
}

#[test]
fn cargo_tests_only_the_module_or_the_target() {
    let Some(repo) = workspace() else { return };
    repo.write(LIB, "pub mod sum;\n#[test]\nfn unrelated() { panic!() }\n");
    let module = |n| {
        format!("#[cfg(test)]\nmod tests {{ #[test] fn adds() {{ assert_eq!(1 + 1, {n}) }} }}\n")
    };
    repo.save("test-on-save", SUM, &module(2)).assert_silent();
    repo.save("test-on-save", SUM, &module(3)).notes("sum::tests::adds").omits("unrelated");
    repo.save("test-on-save", "crates/app/tests/api.rs", "#[test]\nfn outer() { panic!() }\n")
        .notes("outer")
        .omits("adds");
}

#[test]
fn go_is_vetted_built_formatted_and_tested_by_package() {
    let Some(_) = tool("go").and(tool("gofmt")) else { return };
    let repo = Sandbox::with_home("my home").file("svc/go.mod", "module svc\n\ngo 1.19\n");
    repo.write("svc/main.go", "package main\n\nfunc main() {}\n");
    let source = |body: &str| format!("package calc\n\nfunc N() int {{ return {body} }}\n");
    const FILE: &str = "svc/calc/calc.go";
    for hook in ["ts-check", "build-check", "lint-check"] {
        repo.save(hook, FILE, &source("\"one\"")).blocks_with("svc/calc/calc.go:3: cannot use");
        repo.save(hook, FILE, &source("1")).assert_silent();
    }
    assert_eq!(repo.sh("ls svc"), "calc\ngo.mod\nmain.go\n");

    follow(&repo, &repo.save("format-check", FILE, &source("  1")));
    assert_eq!(repo.read(FILE), source("1"));
    repo.save("format-check", FILE, &source("1")).assert_silent();
    repo.save("format-check", FILE, &source("{")).assert_silent();

    let test = |package, name, fails| {
        format!(
            "package {package}\nimport \"testing\"\nfunc {name}(t *testing.T) {{ if {fails} {{ t.Fail() }} }}\n"
        )
    };
    repo.write("svc/calc/any_test.go", test("calc", "TestN", "N() != 1"));
    repo.write("svc/main_test.go", test("main", "TestUnrelated", "true"));
    repo.save("test-on-save", FILE, &source("1")).assert_silent();
    repo.save("test-on-save", FILE, &source("2")).notes("TestN").omits("Unrelated");

    repo.write("svc/go.mod", "modul svc\n");
    repo.save("build-check", FILE, &source("1")).blocks_with("svc/go.mod:1: unknown directive");
    repo.save("lint-check", FILE, &source("1")).only_notices("go.mod");
}

#[test]
fn a_missing_symbol_is_named_and_a_missing_linker_is_a_notice() {
    let Some(_) = tool("cargo") else { return };
    let project = Sandbox::new().file("Cargo.toml", "[package]\nname = 'a'\nedition = '2021'\n");
    let source = "extern \"C\" { fn nowhere(); }\nfn main() { unsafe { nowhere() } }\n";
    project
        .save("build-check", "src/main.rs", source)
        .blocks_with("linking with")
        .assert_says("nowhere");
    project.write(".cargo/config.toml", "build.rustflags = ['-Clinker=absent']");
    project.save("build-check", "src/main.rs", "fn main() {}").only_notices("could not run");
}

#[test]
fn golangci_lint_is_preferred_and_asked_for_every_finding() {
    let project = Sandbox::new().file("go.mod", "module a\n");
    let lint = |output: &str| {
        project.write(
            "~/bin/golangci-lint",
            format!("#!/bin/sh\necho \"$*\" >~/args\necho '{output}'\nexit 1"),
        );
        project.write("sub/a.go", output);
        let path = format!("{}/bin:/usr/bin:/bin", project.home.display());
        project
            .hook("lint-check")
            .env("PATH", path)
            .event("PostToolUse", call(&project, "sub/a.go"))
    };
    // As version 2 prints them.
    lint("sub/a.go:11:6: func c is unused (unused)\nfunc c() {}\n     ^\n1 issues:\n* unused: 1")
        .blocks_with("1 error in sub/a.go:\nsub/a.go:11: func c is unused (unused)\nFix");
    lint("sub/a.go:1: : # a/sub\nsub/a.go:12:13: undefined: y (typecheck)\npackage sub\n1 issues:")
        .blocks_with("1 error in sub/a.go:\nsub/a.go:12: ");
    assert!(
        project.read("~/args").ends_with("--max-same-issues=0 --max-issues-per-linter=0 ./sub\n")
    );
}
