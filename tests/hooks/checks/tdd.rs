use super::*;

fn edit(project: &Sandbox, file: &str) -> Answer {
    project.hook("tdd-gate").env("TDD_GATE_BLOCK", "1").event("PreToolUse", call(project, file))
}

#[test]
fn every_language_is_satisfied_by_the_path_that_it_is_told() {
    for (source, test) in [
        ("src/Button.tsx", "src/Button.test.tsx"),
        ("app/latest_news.py", "tests/test_latest_news.py"),
        ("src/parse.rs", "tests/parse.rs"),
        ("calc/calc.go", "calc/calc_test.go"),
        ("src/main/java/x/Contest.java", "src/test/java/x/ContestTest.java"),
        ("src/main/kotlin/Cart.kt", "src/test/kotlin/CartTest.kt"),
        ("App/Cart.cs", "tests/CartTests.cs"),
        ("lib/cart.rb", "test/cart_test.rb"),
        ("src/Cart.php", "tests/CartTest.php"),
        ("Sources/App/Cart.swift", "Tests/CartTests.swift"),
    ] {
        let project = Sandbox::new();
        edit(&project, source).blocks_with(&format!(" {test}, and then"));
        edit(&project, test).assert_silent();
        project.write(test, "");
        edit(&project, source).assert_silent();
    }
}

#[test]
fn a_test_is_found_where_people_put_it_and_nowhere_else() {
    let project = Sandbox::new().file(".gitignore", "tests/old/\nignored/\n").committed();
    for (source, test, serves) in [
        ("src/Button.tsx", "src/Button.test.ts", true),
        ("src/Card/index.tsx", "src/Card/Card.spec.jsx", true),
        ("src/deep/a.ts", "tests/unit/deep/a.test.ts", true),
        ("app/models/user.rb", "spec/models/user_spec.rb", true),
        ("App/Cart.cs", "App.Tests/CartTests.cs", true),
        ("go/b.go", "go/other_test.go", true),
        ("src/main/kotlin/Tax.kt", "src/test/kotlin/TaxSpec.kt", true),
        ("src/main/java/Order.java", "src/test/java/TestOrder.java", true),
        ("src/main/java/Pay.java", "src/test/java/PayIT.java", true),
        ("src/c.ts", "src/abc.test.ts", false),
        ("src/d.ts", "tests/test_d.py", false),
        ("src/e.ts", "tests/old/e.test.ts", false),
        ("src/f.ts", "tests/node_modules/f.test.ts", false),
        ("src/one/g.ts", "src/two/__tests__/g.test.ts", false),
    ] {
        project.write(test, "");
        assert_eq!(!edit(&project, source).blocks(), serves, "{source} and {test}");
    }
    let elsewhere = project.hook("tdd-gate").dir("src/Card");
    elsewhere.event("PreToolUse", call(&project, "src/deep/a.ts")).assert_silent();

    project.configure("[tdd-gate]\nexclude = ['legacy/']");
    let exempt = "a.css a.html a.sh a.sql a.md a.d.ts vite.config.ts x/__init__.py x/migrations/a.py scripts/a.ts \
        examples/a.rs conftest.py app/tests.py src/x/tests.rs a.cy.ts e2e/a.ts src/__mocks__/a.ts legacy/a.ts ignored/a.ts ~/a.ts";
    exempt.split_whitespace().for_each(|file| edit(&project, file).assert_silent());
}

#[test]
fn an_inline_rust_test_counts_from_the_edit_that_adds_it() {
    let project = Sandbox::new().file("src/a.rs", "fn a() {}\n// #[test] is an attribute\n");
    let change = |new: &str| {
        let input = json!({"file_path": project.path("src/a.rs"), "old_string": "fn a() {}", "new_string": new});
        project.hook("tdd-gate").env("TDD_GATE_BLOCK", "1").call("Edit", input)
    };
    change("fn b() {}").blocks_with("#[cfg(test)]");
    change("#[cfg(test)]\nmod tests {}").assert_silent();
    project.write("src/a.rs", "fn a() {}\n#[cfg(test)]\nmod tests;\n");
    change("fn b() {}").assert_silent();
}

#[test]
fn it_notes_once_or_blocks_up_to_its_cap() {
    let project = Sandbox::new();
    let attempt = |file| project.hook("tdd-gate").event("PreToolUse", call(&project, file));
    insta::assert_snapshot!(attempt("a.ts"), @"note [tdd-gate] a.ts has no test. Consider writing one first, in a.test.ts.");
    attempt("a.ts").assert_silent();
    project.configure("[tdd-gate]\nblock = true\nmax_blocks = 2");
    assert!(attempt("b.ts").blocks() && attempt("b.ts").blocks());
    attempt("b.ts").only_notices("now pass");
    attempt("b.ts").assert_silent();
}

#[test]
fn an_ignored_copy_is_no_test_and_a_committed_one_is() {
    let project =
        Sandbox::new().file(".gitignore", "tmp/\n").file("tests/test_a.py", "").committed();
    project.write("tests/tmp/test_b.py", "");
    edit(&project, "a.py").assert_silent();
    edit(&project, "b.py").assert_says("has no test");
}
