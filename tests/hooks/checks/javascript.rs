use insta::assert_snapshot;

use super::*;

const WRONG: &str = "export const n: number = 'one';\n";
const RIGHT: &str = "export const n: number = 1;\n";

#[test]
fn tsc_checks_the_nearest_package_and_counts_what_it_has_reported() {
    let Some(repo) = node_project(&["tsc"]) else { return };
    let repo =
        repo.file("apps/web app/tsconfig.json", TSCONFIG).file("api/tsconfig.json", TSCONFIG);
    let repo = repo.file("api/broken.ts", WRONG).file("apps/web app/a.ts", WRONG).committed();

    assert_snapshot!(repo.save("ts-check", "apps/web app/z.ts", WRONG), @r"
    exit 2
    [ts-check] `tsc` fails after the edit to apps/web app/z.ts:
    apps/web app/z.ts:1: Type 'string' is not assignable to type 'number'. [TS2322]
    apps/web app/a.ts:1: Type 'string' is not assignable to type 'number'. [TS2322]
    Fix what your edit caused. Errors in other files may be older.
    ");
    repo.save("ts-check", "apps/web app/z.ts", WRONG)
        .blocks_with("Also 1 error in other")
        .omits("a.ts");
    repo.save("ts-check", "apps/web app/z.ts", RIGHT).assert_silent();
    repo.save("ts-check", "apps/web app/a.ts", RIGHT).assert_silent();
    repo.save("ts-check", "apps/web app/b.js", WRONG).assert_silent();
    repo.save("ts-check", "loose.ts", WRONG).assert_silent();
    assert_eq!(repo.sh("git status --short | grep -c -e tsbuildinfo -e 'z.js' || true"), "0\n");

    repo.write("api/tsconfig.json", r#"{"compilerOptions": {"stritc": true}}"#);
    repo.save("build-check", "api/broken.ts", RIGHT)
        .blocks_with("api/tsconfig.json:1: Unknown compiler option");
}

#[test]
fn tsc_follows_references_and_answers_by_hand() {
    let Some(project) = node_project(&["tsc"]) else { return };
    let by_hand = || {
        project
            .program(tenter_testkit::binary("ts-check"))
            .stdin(r#"{"tool_input":{"file_path":"test.ts"}}"#)
    };
    by_hand().assert_silent();
    project.write("tsconfig.json", "\u{feff}{\"files\": [], // none\r\n\"references\": [{\"path\": \"./tsconfig.app.json\"},]}");
    project.write("tsconfig.app.json", TSCONFIG.replace("\"strict\"", "\"noEmit\""));
    project.write("test.ts", WRONG);
    by_hand().blocks_with("test.ts:1: Type 'string'");
    project.write("test.ts", RIGHT);
    by_hand().assert_silent();
}

#[test]
fn tsc_leaves_no_output_beside_the_source() {
    let Some(project) = node_project(&["tsc"]) else { return };
    let config = |option: &str, rest: &str| {
        TSCONFIG.replace("strict", option).replace("}}", &format!("}}, {rest}}}"))
    };
    let own = r#""include": ["src"], "references": [{"path": "tsconfig.node.json"}]"#;
    let project = project
        .file("tsconfig.json", config("noEmit", own))
        .file("tsconfig.node.json", config("composite", r#""include": ["vite.config.ts"]"#))
        .file("vite.config.ts", RIGHT)
        .committed();
    project.save("ts-check", "src/a.ts", WRONG).blocks_with("[TS2322]");
    project.save("ts-check", "src/a.ts", RIGHT).assert_silent();
    assert_eq!(project.sh("git status --short -uall"), "?? src/a.ts\n");
}

#[test]
fn a_tool_that_only_another_package_brought_in_is_not_the_project_s() {
    let Some(project) = node_project(&["prettier"]) else { return };
    project.write("package.json", r#"{"devDependencies": {"@changesets/cli": "2"}}"#);
    project.save("format-check", "a.js", "let  a\n").assert_silent();
    project.write("package.json", r#"{"devDependencies": {"prettier": "3"}}"#);
    project.save("format-check", "a.js", "let  a\n").notes("is not formatted");
}

#[test]
fn the_compiler_on_node_gets_a_larger_heap_when_it_runs_out() {
    let Some(project) = node_project(&["tsc5"]) else { return };
    let project = project.file("tsconfig.json", TSCONFIG);
    project.configure("[build-check]\nheap_mb = [8]");
    project.save("build-check", "a.ts", WRONG).only_notices("ran out of memory");
    project.configure("[build-check]\nheap_mb = [8, 1024]");
    project.save("build-check", "a.ts", WRONG).blocks_with("[TS2322]");
}

#[test]
fn eslint_finds_a_flat_configuration_above_the_package() {
    let Some(repo) = node_project(&["eslint"]) else { return };
    let repo = repo.file("pkg/package.json", "{}");
    repo.save("lint-check", "pkg/a.js", "debugger;\n").assert_silent();
    let rules = "{rules: {'no-debugger': 'error', 'no-var': 'warn'}}";
    repo.write(
        "eslint.config.mjs",
        format!("export default [{{ignores: ['pkg/skip.js']}}, {rules}];"),
    );

    assert_snapshot!(repo.save("lint-check", "pkg/a.js", "var a;\ndebugger;\n"), @r"
    exit 2
    [lint-check] `eslint` found 1 error and 1 warning in pkg/a.js:
    pkg/a.js:2: Unexpected 'debugger' statement. [no-debugger]
    pkg/a.js:1: Unexpected var, use let or const instead. [no-var]
    Fix this before you go on.
    ");
    repo.save("lint-check", "pkg/a.js", "var a = 1;\n").notes("[no-var]");
    assert_eq!(repo.read("pkg/a.js"), "var a = 1;\n");
    for (warnings, code) in [("block", 2), ("ignore", 0)] {
        repo.configure(&format!("[lint-check]\nwarnings = '{warnings}'"));
        let answer = repo.checker("lint-check").event("PostToolUse", call(&repo, "pkg/a.js"));
        assert_eq!((answer.code, &*answer.stdout), (code, ""));
    }
    repo.configure("");
    repo.save("lint-check", "pkg/skip.js", "debugger;\n").assert_silent();
    repo.write("eslint.config.mjs", "throw new Error('bad set-up');");
    repo.save("lint-check", "pkg/a.js", "debugger;\n").only_notices("bad set-up");
}

#[test]
fn eslint_finds_a_legacy_configuration_above_the_package() {
    let Some(repo) = node_project(&["eslint8"]) else { return };
    let repo =
        repo.file("pkg/package.json", "{}").file(".eslintrc.yml", "rules:\n  no-debugger: error\n");
    repo.save("lint-check", "pkg/a.js", "debugger;\n").blocks_with("[no-debugger]");
    repo.write(".eslintignore", "pkg/skip.js\n");
    repo.save("lint-check", "pkg/skip.js", "debugger;\n").assert_silent();
}

#[test]
fn prettier_judges_code_and_data_and_its_remedy_works() {
    let Some(repo) = node_project(&["prettier"]) else { return };
    let repo = repo.file("pkg/package.json", "{}").file("pkg/.prettierrc", "semi: false\n");
    let repo = repo.file(".prettierignore", "skip.md\n");
    let untidy = repo.save("format-check", "pkg/[id] a.ts", "let  a;\n");
    assert_snapshot!(untidy, @"note [format-check] pkg/[id] a.ts is not formatted. To fix it, run: node_modules/.bin/prettier --write 'pkg/[id] a.ts'");
    follow(&repo, &untidy);
    assert_eq!(repo.read("pkg/[id] a.ts"), "let a\n");
    repo.save("format-check", "pkg/b.ts", "let b\n").assert_silent();
    repo.save("format-check", "pkg/c.json", "{\"a\":1}").notes("c.json is not formatted");
    repo.save("format-check", "pkg/skip.md", "*  a\n").assert_silent();
    repo.save("format-check", "pkg/b.ts", "let = = ;\n").assert_silent();
    repo.save("format-check", "pkg/package-lock.json", "{\"a\":1}").assert_silent();

    repo.configure("[format-check]\nfix = true");
    repo.write("pkg/noisy/prettier.config.cjs", "console.log('loading'); module.exports = {};");
    repo.save("format-check", "pkg/noisy/a.ts", "let  a\n").notes("Read it again");
    assert_eq!(repo.read("pkg/noisy/a.ts"), "let a;\n");
    repo.write("pkg/.prettierrc", "{x:[");
    repo.save("format-check", "pkg/b.ts", "let  b\n").only_notices("Invalid configuration");
}

#[test]
fn biome_wins_where_it_is_the_one_configured() {
    let Some(project) = node_project(&["biome", "prettier", "eslint"]) else { return };
    let project = project.file("biome.json", r#"{"files": {"includes": ["**", "!skip.js"]}}"#);
    project
        .save("lint-check", "a b.js", "debugger;\n")
        .blocks_with("a b.js:1: ")
        .assert_says("noDebugger]");
    project.save("lint-check", "a b.js", "export const a = 1;\n").assert_silent();
    project.save("format-check", "a b.js", "export const a = 1;\n").assert_silent();
    follow(&project, &project.save("format-check", "a b.js", "if (a) {b()}\n"));
    assert_eq!(project.read("a b.js"), "if (a) {\n\tb();\n}\n");
    project.save("format-check", "bad.js", "let = = ;\n").assert_silent();
    for hook in ["lint-check", "format-check"] {
        project.save(hook, "skip.js", "debugger  ;\n").assert_silent();
    }
    project.configure("[format-check]\nfix = true");
    project.save("format-check", "c.js", "f( \"✔ ⚠ \u{200d}\" );\n").notes("Read it again");
    assert_eq!(project.read("c.js"), "f(\"✔ ⚠ \u{200d}\");\n");
    project.save("format-check", "bad.js", "let = = ;\n").assert_silent();
    project.write("biome.json", r#"{"nonsense": 1}"#);
    for hook in ["lint-check", "format-check"] {
        project.save(hook, "a b.js", "debugger  ;\n").only_notices("nonsense");
    }
}

fn runs_only_the_paired_tests(project: &Sandbox, import: &str, export: &str, config: &str) {
    project.write(
        "src/__tests__/sum.test.js",
        format!("{import}\ntest('adds up', () => expect(sum(1, 2)).toBe(3));"),
    );
    project.write("src/other.test.js", "test('unrelated', () => expect(1).toBe(2));");
    let save = |file, text: &str| project.save("test-on-save", file, text);
    save("src/sum.js", &format!("{export} (a, b) => a + b;")).assert_silent();
    save("src/sum.js", &format!("{export} (a, b) => a - b;"))
        .notes("adds up\nThe output ends:")
        .omits("unrelated");
    save("src/lonely.js", "").assert_silent();
    save("src/empty.test.js", "").assert_silent();
    project.write(config, "throw new Error('bad set-up');");
    save("src/sum.js", "").only_notices("could not run");
}

#[test]
fn vitest_runs_only_the_paired_tests() {
    let Some(project) = node_project(&["vitest", "jest"]) else { return };
    project.write("vitest.config.mjs", "export default {test: {globals: true}};");
    runs_only_the_paired_tests(
        &project,
        "import sum from '../sum.js';",
        "export default",
        "vitest.config.mjs",
    );
}

#[test]
fn jest_runs_only_the_paired_tests() {
    let Some(project) = node_project(&["vitest", "jest"]) else { return };
    project.write("jest.config.js", "module.exports = {transform: {}, cacheDirectory: '.cache'};");
    runs_only_the_paired_tests(
        &project,
        "const sum = require('../sum');",
        "module.exports =",
        "jest.config.js",
    );
}

#[test]
fn the_test_script_is_used_unless_it_would_run_everything() {
    let Some(project) = tool("npm").and_then(|_| node_project(&[])) else { return };
    let failing = "require('node:test')('my case', () => { throw new Error('no') });";
    let with_script = |script: &str| {
        project.write("package.json", json!({"scripts": {"test": script}}).to_string());
        project.save("test-on-save", "test/a.test.js", failing)
    };
    with_script("node --test").notes(":\nmy case\n");
    for script in
        ["node --test test/", "node --test && true", "echo \"Error: no test specified\" && exit 1"]
    {
        with_script(script).assert_silent();
    }
}

#[test]
fn a_tool_that_is_declared_and_not_installed_gets_one_notice() {
    let project = Sandbox::new().file("package.json", "{}").file("a.ts", WRONG);
    for hook in ["ts-check", "build-check", "lint-check", "format-check", "test-on-save"] {
        project.save(hook, "a.test.ts", "let  a: 1 = 2").assert_silent();
    }
    project.write("package.json", r#"{"devDependencies": {"typescript": "5"}}"#);
    project.write("tsconfig.json", TSCONFIG);
    project.save("ts-check", "a.ts", WRONG).only_notices("`tsc` is not installed");
    project.save("ts-check", "a.ts", WRONG).assert_silent();
}
