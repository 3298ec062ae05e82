//! The model is not blamed for what a file had before its edit.

use super::*;

/// Replaces text in a file and tells a hook, with the text from before as the client gives it.
fn edit(project: &Sandbox, hook: &str, file: &str, old: &str, new: &str) -> Answer {
    let before = project.read(file);
    assert!(before.contains(old), "{old:?} is not in {before:?}");
    project.write(file, before.replacen(old, new, 1));
    let input = json!({"file_path": project.path(file), "old_string": old, "new_string": new});
    let response = json!({"originalFile": before});
    let call = json!({"tool_name": "Edit", "tool_input": input, "tool_response": response});
    project.checker(hook).event("PostToolUse", call)
}

#[test]
fn python_s_linters_report_only_what_the_edit_brought() {
    const SOURCE: &str = "import os\nimport sys\n\nx = sys.argv\ny = 1\n";
    for linter in ["ruff", "flake8"] {
        let Some(project) = python_project(&[linter]) else { return };
        let lint = |file, old, new| edit(&project, "lint-check", file, old, new);
        project.write("a.py", SOURCE);
        lint("a.py", "import os", "import os  # for later").assert_silent();
        lint("a.py", "y = 1", "y = z").blocks_with("found 1 error").assert_says("[F821]");
        lint("a.py", "y = z", "y = (").blocks_with("yntax");
        lint("a.py", "y = (", "y = 2").assert_silent();
        project.write("b.py", SOURCE);
        lint("b.py", "sys.argv", "[]").blocks_with("found 1 error").assert_says("b.py:2: ");
    }
}

#[test]
fn javascript_s_linters_name_the_new_copy_of_an_old_finding() {
    let rules = "export default [{rules: {'no-debugger': 'error'}}];";
    for (linter, config, text) in
        [("eslint", "eslint.config.mjs", rules), ("biome", "biome.json", "{}")]
    {
        let Some(project) = node_project(&[linter]) else { return };
        let project = project.file(config, text).file("a.js", "one();\ntwo();\ndebugger;\n");
        let lint = |old, new| edit(&project, "lint-check", "a.js", old, new);
        lint("two()", "three()").assert_silent();
        lint("one();", "one(); debugger;").blocks_with("found 1 error").assert_says("a.js:1: ");
    }
}

#[test]
fn clippy_is_judged_by_the_changed_lines_and_then_by_its_last_run() {
    let Some(_) = tool("cargo-clippy") else { return };
    let source = "use std::fmt::Write;\npub fn old(a: u8) -> bool { a == a }\n\
        pub fn new() -> u8 {\n    let mut n = 1;\n    n += 1;\n    n\n}\n\
        pub fn show(_: &dyn Write) {}\n";
    let project = Sandbox::new()
        .file("Cargo.toml", "[package]\nname = 'a'\nedition = '2021'\n")
        .file("src/lib.rs", source);
    let lint = |old, new| edit(&project, "lint-check", "src/lib.rs", old, new);
    lint("_: &dyn Write", "").notes("unused import").omits("eq_op");
    lint("    n\n", "    m\n").blocks_with("[E0425]");
    lint("    m\n", "    n\n").assert_silent();
    lint("    n += 1;\n", "").notes("[unused_mut]").omits("eq_op");
}

#[test]
fn an_old_type_error_in_the_edited_file_is_mentioned_once_and_the_model_s_own_each_time() {
    let Some(project) = node_project(&["tsc"]) else { return };
    let source = "export const old: number = 'one';\nexport const a: boolean = true;\n// end\n";
    let project = project.file("tsconfig.json", TSCONFIG).file("a.ts", source);
    let check = |old, new| edit(&project, "ts-check", "a.ts", old, new);
    check("true", "false").blocks_with("lines that it left alone may be older");
    check("false", "true").assert_silent();
    check("= true", "= (").blocks_with("[TS1109]");
    check("= (", "= 1").blocks_with("a.ts:2: ").omits("a.ts:1: ").assert_says("Also 1 error, ");
    check("end", "the end").blocks_with("a.ts:2: ");
    check("'one'", "1").blocks_with("a.ts:2: ");
    check("number = 1", "number = 'one'").blocks_with("a.ts:1: ");
}

#[test]
fn a_finding_of_go_vet_is_still_old_after_a_type_error_has_hidden_it() {
    let Some(_) = tool("go") else { return };
    let source = "package a\n\nfunc A(n int) { n = n }\n\nvar B int = 1\n";
    let project = Sandbox::new().file("go.mod", "module a\n\ngo 1.19\n").file("a.go", source);
    for (hook, mentions_it) in [("ts-check", true), ("lint-check", false)] {
        project.write("a.go", source);
        let check = |old, new| edit(&project, hook, "a.go", old, new);
        assert_eq!(check("= 1", "= 2").blocks(), mentions_it);
        check("= 2", "= true").blocks_with("a.go:5: ");
        check("= true", "= 3").assert_silent();
    }
}

#[test]
fn a_finding_far_from_a_file_s_first_edit_is_new_and_its_neighbour_is_old() {
    let (Some(project), Some(_)) = (node_project(&["biome"]), tool("cargo-clippy").and(tool("go")))
    else {
        return;
    };
    let project = project
        .file("biome.json", r#"{"linter": {"rules": {"style": {"useConst": "error"}}}}"#)
        .file("a.js", "let n = 1;\ndebugger;\nn = 2;\nf(n);\n")
        .file("Cargo.toml", "[package]\nname = 'a'\nedition = '2021'\n")
        .file("src/lib.rs", "pub fn f(a: u8) -> bool {\n    let mut n = a;\n    n += 1;\n    n == n\n}\n")
        .file("go.mod", "module a\n\ngo 1.19\n")
        .file("a.go", "package a\n\nimport \"fmt\"\n\nvar N = 1\n\nfunc A(n int) { fmt.Printf(\"%d\", N); n = n }\n");
    for (file, old, new, found, known) in [
        ("a.js", "n = 2;\n", "", "useConst", "noDebugger"),
        ("src/lib.rs", "    n += 1;\n", "", "unused_mut", "eq_op"),
        ("a.go", "N = 1", "N = \"one\"", "wrong type", "self-assignment"),
    ] {
        project.checker("lint-check").event("PreToolUse", call(&project, file)).assert_silent();
        edit(&project, "lint-check", file, old, new).assert_says(found).omits(known);
    }
}

#[test]
fn a_linter_runs_before_an_edit_only_for_a_text_that_it_has_not_seen() {
    let project = Sandbox::new().file("setup.py", "").file("a.py", "a\n").file("~/runs", "");
    let runs_before = |file| {
        project.write("~/runs", "");
        project.checker("lint-check").event("PreToolUse", call(&project, file)).assert_silent();
        project.read("~/runs").lines().count()
    };
    project.write(".venv/bin/ruff", "#!/bin/sh\necho >>~/runs\n");
    assert_eq!(runs_before("a.py"), 0);
    project.configure("[checks.python]\nlint = ['ruff']");
    assert_eq!(["new.py", "a.py", "a.py"].map(runs_before), [0, 1, 0]);
    edit(&project, "lint-check", "a.py", "a", "b").assert_silent();
    assert_eq!(runs_before("a.py"), 0);
    project.write(".venv/bin/ruff", "#!/bin/sh\necho >>~/runs\nexit 2\n");
    for (text, runs) in [("c\n", 1), ("d\n", 0)] {
        project.write("a.py", text);
        assert_eq!(runs_before("a.py"), runs);
    }
}
