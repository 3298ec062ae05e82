use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::{Answer, Sandbox};

const PACKAGE: &str = r#"{"scripts": {}, "dependencies": {"react": "1"}, "devDependencies": {}}"#;

/// The names that the note lists.
fn names(answer: &Answer) -> String {
    assert_eq!(answer.code, 0, "{answer}");
    let json = answer.json();
    let lines = json["systemMessage"].as_str().unwrap_or_default().lines().skip(1);
    lines.filter_map(|line| line.split_whitespace().next()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_manifest_is_compared_before_and_after_the_edit() {
    let cargo = "[dependencies]\nserde_json = '1'\n";
    let python = "[project]\nname = 'app'\ndependencies = ['Flask_Login']\n";
    let go = "module a.dev/app\nrequire (\n\ta.dev/old v1.0.0 // indirect\n)\n";
    let with = |start: &str, more: &str| format!("{start}{more}");
    for (file, before, after, expected) in [
        ("package.json", PACKAGE, PACKAGE.replace("\"1\"", "\"2\""), ""),
        (
            "package.json",
            PACKAGE,
            r#"{"scripts": {"lint": "x"}, "devDependencies": {"react": "1"}}"#.into(),
            "",
        ),
        (
            "package.json",
            PACKAGE,
            r#"{"dependencies": {"a": "workspace:*", "b": "file:../b", "c": "~1.2"}}"#.into(),
            "c",
        ),
        (
            "package.json",
            PACKAGE,
            r#"{"peerDependencies": {"a": "1"}, "optionalDependencies": {"b": "npm:@s/c@1"}}"#
                .into(),
            "a @s/c",
        ),
        ("package.json", PACKAGE, "{}".into(), ""),
        ("package.json", PACKAGE, r#"{"dependencies": {"a": "1",}"#.into(), ""),
        ("package-lock.json", PACKAGE, PACKAGE.replace("react", "vue"), ""),
        (
            "Cargo.toml",
            cargo,
            with(cargo, "a.workspace = true\nb = { path = 'b' }\n[features]\nc = []"),
            "",
        ),
        (
            "Cargo.toml",
            cargo,
            with(
                cargo,
                "[target.'cfg(unix)'.dev-dependencies.x]\npackage = 'a'\n[workspace.dependencies]\nb = '1'",
            ),
            "b a",
        ),
        (
            "pyproject.toml",
            python,
            python.replace(
                "'Flask_Login'",
                "'flask-login>=2', 'httpx[http2]; os_name==\"nt\"', 'app[x]'",
            ),
            "httpx",
        ),
        (
            "pyproject.toml",
            python,
            with(
                python,
                "[dependency-groups]\ndev = ['a', 'b']\n[tool.uv.sources]\nb.workspace = true",
            ),
            "a",
        ),
        (
            "pyproject.toml",
            python,
            with(python, "[tool.poetry.group.x.dependencies]\npython = '3'\na = '1'\nb.path = 'b'"),
            "a",
        ),
        (
            "requirements-dev.txt",
            "a==1\n",
            "A==2 \\\n  --hash=x\n# c\n-r base.txt\n-e .\n./x\nlibs/y\nb~=1 # why\n".into(),
            "b",
        ),
        (
            "go.mod",
            go,
            go.replace("// indirect", "\n\ta.dev/new v1.0.0\n\ta.dev/far v1.0.0 // indirect"),
            "a.dev/new",
        ),
        (
            "go.mod",
            go,
            with(go, "require a.dev/x v1.0.0\nrequire a.dev/y v1.0.0\nreplace a.dev/y => ../y\n"),
            "a.dev/x",
        ),
    ] {
        for save in [
            |text: &str| text.to_owned(),
            |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        ] {
            let project = Sandbox::new().file(file, save(before));
            let answer = project
                .hook("no-new-dep")
                .call("Write", json!({"file_path": file, "content": save(&after)}));
            assert_eq!(names(&answer), expected, "{after}");
        }
    }
    Sandbox::new()
        .hook("no-new-dep")
        .call("Write", json!({"file_path": "package.json", "content": PACKAGE}))
        .assert_silent();
}

#[test]
fn edits_are_applied_in_order_and_a_move_may_take_two() {
    let project = Sandbox::new().file("package.json", PACKAGE).committed();
    let guard = project.hook("no-new-dep");
    let edits = json!([
        {"old_string": "{}", "new_string": "{\"x\": \"1\"}", "replace_all": true},
        {"old_string": "cies\": {\"x\"", "new_string": "cies\": {\"uuid\""},
    ]);
    assert_snapshot!(guard.call("MultiEdit", json!({"file_path": "package.json", "edits": edits})), @r"
    note [no-new-dep] This adds a new dependency:
      uuid (built in: `crypto.randomUUID`)
    Check whether the standard library, a package that the project has, or a few lines of code would do. If not, say why in your reply.
    notice [no-new-dep] This adds a new dependency:
      uuid (built in: `crypto.randomUUID`)
    ");
    project.write("package.json", "{}");
    guard.call("Write", json!({"file_path": "package.json", "content": PACKAGE})).assert_silent();
}

#[test]
fn a_package_manager_is_read_for_what_it_adds() {
    let project = Sandbox::new()
        .file("package.json", PACKAGE)
        .file("requirements.txt", "")
        .file("packages/ui/package.json", "{}");
    project.write("go.mod", "module a.dev/app\nrequire a.dev/old v1.0.0\n");
    project.sh("mkdir node_modules; ln -s ../packages/ui node_modules/ui");
    for (command, expected) in [
        ("npm i -D a @s/b@2 react@19 ui ./c --registry https://example.com", "a @s/b"),
        ("pnpm --filter web add a && yarn workspace web add b; bun add c", "a b c"),
        ("cargo +nightly add a@1 -F derive; cargo add --path ../b b", "a"),
        ("uv add --group dev 'a>=1' && poetry add -G test b@^2", "a b"),
        ("go get -u a.dev/old/sub@v2 a.dev/new/... a.dev/gone@none ./... go@1.24", "a.dev/new"),
        ("echo a >> requirements.txt", "a"),
        (
            "npm install; npm ci; npm i -g a; npm rm a; yarn; uv add -r r.txt; npm i $X; echo npm i a",
            "",
        ),
    ] {
        assert_eq!(
            names(&project.hook("no-new-dep").session(command).bash(command)),
            expected,
            "{command}"
        );
    }
}

#[test]
fn a_note_or_a_block_comes_once_and_an_ask_repeats() {
    let project = Sandbox::new();
    let guard = project.hook("no-new-dep");
    assert_eq!(names(&guard.bash("npm i a")), "a");
    assert_eq!(names(&guard.bash("npm i a b")), "b");
    project.write(".claude/tenter.toml", "[no-new-dep]\nverdict = 'block'\nallow = ['@types/*']\n");
    guard.bash("npm i @types/node").assert_silent();
    assert!(guard.bash("npm i c").blocks());
    guard.bash("npm i c").assert_silent();
    project.write(".claude/tenter.toml", "[no-new-dep]\nverdict = 'ask'\n");
    assert!(guard.bash("npm i d").asks() && guard.bash("npm i d").asks());
}
