//! `env-guard`, `pre-commit-guard` and `commit-message-check`.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use insta::assert_snapshot;
use tenter::secrets;
use tenter_testkit::Sandbox;

const COMMIT_ALL: &str = "git add . && git commit -m 'feat: x'";

#[test]
fn an_env_file_is_stopped_however_it_would_get_in() {
    let project =
        Sandbox::new().file("a.js", "1\n").committed().file("api/.env", "A=1\n").file("b.js", "");
    project.write("api/c.js", "");
    let guard = project.hook("env-guard");
    assert_snapshot!(guard.bash(COMMIT_ALL), @r"
    block [env-guard] This commit would take in:
      api/.env: an env file
    Instead: List env files in .gitignore, and commit a `.env.example` without values.
    To let this exact call through once, the user can run: tenter allow ID
    ");
    for command in [
        "git add -A",
        "cd api && git add .env",
        "git -C api add .",
        "git add *",
        "sh -c 'git add api'",
        "echo .env >> .gitignore && git add -f api/.env",
        "cp b.js prod.env && git add prod.env",
        "date > .env.local && git add .env.local",
    ] {
        assert!(guard.bash(command).blocks(), "{command}");
    }
    assert!(guard.bash("git add $FILES").asks());
    assert!(guard.bash("git ls-files -mo | grep -v js | xargs git add").asks());
    for command in [
        "git add b.js && git commit -m x",
        "git commit -am x",
        "git add -u",
        "git add -n .",
        "cd api && git add *",
        "git add . ':!api/.env'",
        "git add $(git diff --name-only)",
        "git add $(git diff --name-only | grep js | sort)",
        "git ls-files -m | xargs git add",
        "echo .env >> .gitignore && git add . && git commit -m x",
        "git add . && git reset api/.env && git commit -m x",
        "git add . && git rm --cached api/.env",
        "mv api/.env api/.env.example && git add .",
        "echo 'git add .'",
    ] {
        assert_eq!(guard.bash(command).to_string(), "exit 0\n", "{command}");
    }
}

#[test]
fn a_staged_env_file_stops_only_the_commit_that_holds_it() {
    let project =
        Sandbox::new().file("a.js", "1\n").committed().file(".env", "A=1\n").file("a.js", "2\n");
    project.sh("git add .env");
    let guard = project.hook("env-guard");
    guard.bash("git commit -m x").assert_says("`git rm --cached -- .env`");
    for command in [
        "git add a.js",
        "git commit -m x a.js",
        "git commit --dry-run",
        "git reset",
        "git restore --staged .env && git commit -am x",
        "git rm --cached -- .env && git commit -m x",
    ] {
        assert_eq!(guard.bash(command).to_string(), "exit 0\n", "{command}");
    }
    project.write("~/.claude/tenter.toml", "[env-guard]\nallow = ['.env']\n");
    guard.bash("git commit -m x").assert_silent();
}

#[test]
fn a_first_commit_is_checked_even_before_the_repository_exists() {
    let project = Sandbox::new().file(".env", "A=1\n").file(".env.example", "A=\n");
    let guard = project.hook("env-guard");
    guard.bash(COMMIT_ALL).assert_silent();
    assert!(guard.bash(&format!("git init && {COMMIT_ALL}")).blocks());
    assert!(!project.path(".git").exists());
    project.sh("git init -q");
    assert!(guard.bash(COMMIT_ALL).blocks());
    project.write(".gitignore", ".env\r\n");
    guard.bash(COMMIT_ALL).assert_silent();
    assert!(guard.bash(&format!("echo dist > .gitignore && {COMMIT_ALL}")).blocks());
    assert_eq!(project.sh("git ls-files; git count-objects"), "0 objects, 0 kilobytes\n");
}

#[test]
fn only_a_secret_that_the_commit_adds_is_stopped_and_it_is_never_shown() {
    let key = format!("ghp_{}", secrets::sample("commit", 36));
    let project =
        Sandbox::new().file(".env", "A=1\n").file("old.py", format!("k = '{key}'\n")).committed();
    let guard = project.hook("env-guard");
    project.write("old.py", format!("import os\nkey = '{key}'\napiKey = os.environ['K']\n"));
    project.write("marked.py", format!("k = '{key}'  # tenter:allow\n"));
    project.write("logo.png", [b"\0\x89", key.as_bytes()].concat());
    project.write(".env", "A=2\n");
    guard.bash(COMMIT_ALL).assert_silent();
    guard.bash("git rm -f .env && git commit -m x").assert_silent();

    for name in [&b".env"[..], b".env.example", b"a b/it's \"q\".js", b"new\nline", b"caf\xe9.js"] {
        let name = OsStr::from_bytes(name);
        project.write(name, format!("A=1\r\nTOKEN={key}\r\n"));
        let answer = guard.bash(COMMIT_ALL);
        answer.assert_says(&format!("  {}:2: ", name.to_string_lossy().replace('\n', "\\n")));
        assert!(answer.blocks() && !format!("{answer:?}").contains(&key));
        std::fs::remove_file(project.path(name)).unwrap();
    }
    assert!(guard.bash(&format!("echo 'k = \"{key}\"' > new.py && {COMMIT_ALL}")).blocks());
}

#[test]
fn what_only_running_the_line_would_tell_is_asked_about_only_if_something_is_found() {
    let [key, old] = ["new", "old"].map(|seed| format!("ghp_{}", secrets::sample(seed, 36)));
    let project =
        Sandbox::new().file("a.js", format!("k = '{old}'\n")).file(".gitignore", ".env\n");
    let project = project.committed().file(".env", "A=1\n").file("b.js", "").file(".env.d.ts", "");
    let guard = project.hook("env-guard");
    for command in [
        "git add $FILES && git commit -m x".into(),
        "sed -i s/k/key/ a.js && git commit -am x".into(),
        format!("sed -i 's/{old}/none/' a.js && git commit -am x"),
        format!("sed -i 's/1/{key}/' .env && {COMMIT_ALL}"),
    ] {
        assert_eq!(guard.bash(&command).to_string(), "exit 0\n", "{command}");
    }
    for editor in ["sed -i", "perl -pi -e"] {
        let answer = guard.bash(&format!("{editor} 's/{old}/{key}/' a.js && git commit -am x"));
        assert!(
            answer.assert_says("  a.js: github").asks() && !format!("{answer:?}").contains(&key)
        );
    }
}

#[test]
fn a_statement_that_is_only_indented_formatted_or_moved_is_old() {
    let project = Sandbox::new().file("a.js", "console.log('a')\n// debugger\n").committed();
    let blocks = |a: &str, b: &str| {
        project.write("a.js", a);
        project.write("b.js", b);
        project.hook("pre-commit-guard").bash(COMMIT_ALL).blocks()
    };
    assert!(!blocks("try {\n  console.log(\"a\");\n} finally {}\n", ""));
    assert!(!blocks("run()\n", "function run() {\n  console.log('a')\n}\n"));
    assert!(blocks("  console.log('a')\n", "  console.log('a')\n"));
    assert!(blocks("console.log('b')\n", ""));
    assert!(blocks("debugger\n", ""));
}

#[test]
fn a_committed_env_file_may_move_with_its_folder() {
    let project = Sandbox::new().file("web/.env.development", "PORT=1\n").committed();
    let guard = project.hook("env-guard");
    guard.bash("git mv web app && git commit -m x").assert_silent();
    project.sh("mv web app");
    guard.bash(COMMIT_ALL).assert_silent();
    project.write("app/.env.development", "PORT=1\nA=2\n");
    assert!(guard.bash(COMMIT_ALL).blocks());
}

#[test]
fn an_env_file_that_git_encrypts_may_be_committed() {
    let project = Sandbox::new()
        .file(".gitattributes", ".env filter=git-crypt\n")
        .committed()
        .file(".env", "A=1\n");
    assert!(project.hook("env-guard").bash(COMMIT_ALL).blocks());
    project.sh("git config filter.git-crypt.clean 'git-crypt clean'");
    project.hook("env-guard").bash(COMMIT_ALL).assert_silent();
}

#[test]
fn the_version_being_committed_is_searched_for_new_leftovers() {
    let project = Sandbox::new().file("a.js", "console.log(1)\nrun()\n").committed();
    let guard = project.hook("pre-commit-guard");
    project.write("a.js", "start()\r\nconsole.log(1)\r\nrun()\r\n");
    guard.bash("git commit -am x").assert_silent();
    guard.bash("git mv a.js b.js && git commit -am x").assert_silent();
    project.sh("git add a.js; echo 'debugger;' >> a.js");
    guard.bash("git commit -m x").assert_silent();
    assert_snapshot!(guard.bash("git commit -am x"), @r"
    block [pre-commit-guard] This commit adds 1 debugging statement:
      a.js:4: debugger
    Instead: Remove each and stage the file again. If one is meant to stay, suppress the lint rule for its line.
    ");
    guard.bash("sed -i /debugger/d a.js && git commit -am x").assert_silent();
    project.sh("git add a.js; echo 'run()' > a.js");
    assert!(guard.bash("git commit -m x").blocks());
    guard.bash("git commit -am x").assert_silent();
    project.sh("git rev-parse HEAD > .git/MERGE_HEAD");
    guard.bash("git commit -m x").assert_silent();
}

#[test]
fn each_language_has_its_leftovers_and_its_ways_to_keep_one() {
    // Exactly the lines that end in HIT are leftovers.
    let files = [
        (
            "a.tsx",
            r#"console.log("x") // HIT
            if (a) debugger; // HIT
            const s = `${window.console.debug(1)} console.log(2)` // HIT
            myconsole.log(1); vm.console.log(1); debuggerPort = 1; o = { debugger: 1 }; o.debugger;
            // console.log(1)
            /* debugger;
            console.log(1) */ const r = /["`]/, t = 'console.log(1)', u = `
            console.log(1)`; const logger = console.log;
            <p>Use console.log() or <code>console.log(x)</code></p>
            console.log(1) // eslint-disable-line no-console
            // eslint-disable-next-line -- for the CLI
            console.log(1)
            console.log(1) // eslint-disable-line no-alert // HIT
            /* eslint-disable no-console */
            console.log(1)
            /* eslint-enable no-console */
            p.then(() => console.log(1)) // HIT
            // biome-ignore lint/suspicious/noConsole: a banner
            console.log(1)"#,
        ),
        (
            "a.vue",
            "<p>console.log(it's)</p>\n<!-- {console.log(1)} -->\n<a @click=\"console.log(1)\"> HIT\n<script>\ndebugger // HIT\n</script>",
        ),
        ("a.svelte", "{#if a}debugger;{/if}\n<a on:click={() => console.log(1)}> HIT"),
        (
            "a.rs",
            r##"fn f<'a>(c: &'a str) { let q = '"'; dbg!(q); } // HIT
            let s = r#"" dbg!(1)"#; /* /* */ dbg!(1) */ my_dbg!(1);
            #[allow(clippy::dbg_macro)]
            fn g() {
                dbg!(1);
            }
            std::dbg![1]; // HIT"##,
        ),
        (
            "a.py",
            "breakpoint() # HIT\nimport pdb; pdb.set_trace() # HIT\ndef breakpoint(): self.breakpoint()\n'''\nbreakpoint()\n'''\nbreakpoint()  # noqa: T100\nbreakpoint()  # noqa\nbreakpoint()  # noqa: E501 # HIT",
        ),
        ("a.go", "runtime.Breakpoint() // HIT\ns := `\\`; runtime.Breakpoint() //nolint"),
        ("a.rb", "binding.pry # HIT\n# binding.pry\nbinding.pry_remote"),
        ("scripts/a.js", "console.log(1)"),
        ("bin/a.js", "debugger"),
        ("examples/a.rs", "dbg!(1);"),
        ("src/bin/a.rs", "dbg!(1); // HIT"),
        ("vendor/a.js", "console.log(1)"),
        ("a.min.js", "console.log(1)"),
        ("packed.js", &"console.log(1);".repeat(100)),
        ("a.md", "console.log(1)"),
    ];
    let project = Sandbox::new().committed();
    project.write(".claude/tenter.toml", "[pre-commit-guard]\nextra = { rb = ['binding.pry'] }\n");
    let mut expected = Vec::new();
    for (name, text) in files {
        project.write(name, text);
        let hits = text.lines().zip(1..).filter(|(line, _)| line.ends_with("HIT"));
        expected.extend(hits.map(|(_, number)| format!("{name}:{number}")));
    }
    let answer = project.hook("pre-commit-guard").bash(COMMIT_ALL);
    let listed =
        answer.stderr.lines().filter_map(|line| line.strip_prefix("  ")?.split(": ").next());
    let mut listed: Vec<_> = listed.collect();
    listed.sort();
    expected.sort();
    assert_eq!(listed, expected);

    project.write("many.js", "debugger\n".repeat(30));
    project
        .hook("pre-commit-guard")
        .bash("git add many.js; git commit")
        .assert_says("many.js:20: debugger\n  and 10 more");
}

#[test]
fn a_subject_is_read_from_every_form_of_message() {
    let project = Sandbox::new();
    let guard = project.hook("commit-message-check");
    for form in [
        "git commit -m 'TEXT' -m body",
        "git commit -am 'TEXT'",
        "git commit -m\"TEXT\"",
        "git -C sub commit --message='TEXT'",
        "git commit -F message.txt",
        "git commit -F - <<E\nTEXT\n\nbody\nE",
        "git commit -m \"$(cat <<'EOF'\nTEXT\n\nIt's (mostly) done: $(date)\nEOF\n)\"",
        "git commit -m \"TEXT\n\n$(date)\"",
        "echo 'TEXT' > m && git commit -F m",
        "git commit -m 'fix: a' && git commit -m 'TEXT'",
        "python -m pytest && git tag -m wip v1 && git commit -m 'TEXT'",
    ] {
        for (subject, is_fine) in [("feat(api)!: add it", true), ("Add it", false)] {
            project.write("message.txt", format!("\u{feff}\r\n{subject}\r\n"));
            let command = form.replace("TEXT", subject);
            assert_eq!(guard.bash(&command).code, if is_fine { 0 } else { 2 }, "{command}");
        }
    }
    assert_snapshot!(guard.bash("git commit -m 'feature: add it'"), @r#"
    block [commit-message-check] The subject "feature: add it" has the unknown type `feature`.
    Instead: Commit with `type: text`, or `type(scope): text`, with `!` before the colon for a breaking change. Types: feat, fix, docs, style, refactor, perf, test, build, ci, chore, revert.
    "#);
    for subject in
        ["fix: ", "fix:a", "fix(): a", "fix!(a): b", "Fix: a", "", "Merge the two parsers"]
    {
        assert!(guard.bash(&format!("git commit -m '{subject}'")).blocks(), "{subject}");
    }
    for rest in [
        "",
        "-m \"$MESSAGE\"",
        "-m \"$(./describe)\"",
        "-F absent",
        "--amend --no-edit",
        "-C HEAD",
        "--fixup HEAD -m more",
        "--squash=HEAD -m more",
        "--dry-run -m x",
        "-m \"Merge branch 'a'\"",
        "-m 'Revert \"a\"'",
        "-m 'fixup! a'",
    ] {
        assert_eq!(guard.bash(&format!("git commit {rest}")).to_string(), "exit 0\n", "{rest}");
    }
    project
        .write(".claude/tenter.toml", "[commit-message-check]\ntypes = ['wip']\nmax_subject = 7\n");
    guard.bash("git commit -m 'wip: éé'").assert_silent();
    guard.bash("git commit -m 'wip: abc'").assert_says("the limit is 7");
}

#[test]
fn what_a_patch_or_any_script_of_an_edit_brings_is_looked_at() {
    let key = format!("ghp_{}", secrets::sample("patch", 36));
    let project = Sandbox::new().file("src/a.js", "run()\n").committed();
    let guard = project.hook("env-guard");
    let edit = "--- a/src/a.js\n+++ b/src/a.js\n@@ -1 +1,2 @@\n run()\n+k = 'VALUE'";
    let new = "diff --git a/b.js b/b.js\n--- /dev/null\n+++ b/b.js\n@@ -0,0 +1 @@\n+k = 'VALUE'";
    for (line, found) in [
        (format!("git apply <<'E'\n{edit}\nE\ngit commit -am x"), "src/a.js: github"),
        (format!("patch -p1 <<E\n{edit}\nE\n{COMMIT_ALL}"), "src/a.js: github"),
        (format!("patch src/a.js <<E\n{edit}\nE\n{COMMIT_ALL}"), "src/a.js: github"),
        (format!("git apply --index <<'E'\n{new}\nE\ngit commit -m x"), "b.js:1: github"),
        (
            "sed -i -e '$a k = \"VALUE\"' -e s/a/b/ src/a.js && git commit -am x".into(),
            "src/a.js: github",
        ),
    ] {
        assert!(guard.bash(&line.replace("VALUE", &key)).assert_says(found).stops(), "{line}");
        guard.bash(&line.replace("VALUE", "plain")).assert_silent();
    }
    for start in ["git apply --check", "git apply -R", "cat"] {
        guard
            .bash(&format!("{start} <<E\n{}\nE\n{COMMIT_ALL}", edit.replace("VALUE", &key)))
            .assert_silent();
    }
    let env_file = format!("git apply <<E\n{}\nE\ngit add .", new.replace("b.js", ".env"));
    assert!(guard.bash(&env_file).assert_says(".env: an env file").blocks());
}
