//! The files that docs/writing-a-hook.md shows are written out and used.

use std::process::Command;

use serde_json::{Value, json};
use tenter_testkit::{Client, Sandbox, tool, workspace};

/// Holds each code block whose paragraph before it starts with a path.
fn with_the_pages_files() -> Sandbox {
    let sandbox = Sandbox::new();
    let page = include_str!("../../docs/writing-a-hook.md");
    let pieces: Vec<_> = page.split("\n```").collect();
    for pair in pieces.chunks_exact(2) {
        let caption = pair[0].trim_end().lines().last().unwrap();
        if let Some((path, _)) = caption.strip_prefix('`').and_then(|it| it.split_once('`')) {
            sandbox.write(path, format!("{}\n", pair[1].split_once('\n').unwrap().1));
        }
    }
    let source = include_str!("../../lib/examples/no-tags.rs");
    assert_eq!(sandbox.read("no-tags/src/main.rs"), source, "the page and the example differ");

    let build = ["build", "--workspace", "--example", "no-tags", "--message-format", "json"];
    let built = Command::new(env!("CARGO")).args(build).current_dir(workspace()).output().unwrap();
    let messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<Value>();
    let binary = messages.flatten().find_map(|it| Some(it["executable"].as_str()?.to_owned()));
    let binary = binary.unwrap_or_else(|| panic!("{}", String::from_utf8_lossy(&built.stderr)));
    std::fs::create_dir(sandbox.path("~/.claude/hooks")).unwrap();
    std::os::unix::fs::symlink(binary, sandbox.path("~/.claude/hooks/no-tags")).unwrap();
    sandbox.committed()
}

#[test]
fn the_rust_example_gets_what_the_page_promises() {
    let sandbox = with_the_pages_files();
    let hook = sandbox.program(sandbox.path("~/.claude/hooks/no-tags"));
    let line = "cd app && sh -c 'git tag v2'";
    assert!(hook.bash(line).blocks());
    hook.bash("echo git tag v2; git tag -l 'v*'; git tag mine").assert_silent();
    hook.clone().args(["--help"]).run().assert_says("prefix = \"v\"");

    let logged = sandbox.tenter(&["log", "--hook", "no-tags", "--json"]).json();
    sandbox.tenter(&["allow", logged["id"].as_str().unwrap()]);
    hook.bash(line).assert_silent();
    sandbox.write("~/.claude/tenter.toml", "[no-tags]\nprefix = 'release-'\n");
    hook.bash(line).assert_silent();
}

#[test]
fn in_the_real_client_each_example_does_its_job() {
    let Some(client) = Client::find() else { return };
    let [Some(node), Some(_)] = ["node", "jq"].map(tool) else { return };
    let sandbox = with_the_pages_files();
    sandbox.tenter(&["doctor"]).assert_says("No faults");
    let write = |name| {
        let input = json!({"file_path": sandbox.path(name), "content": "text\n"});
        json!({"tool": "Write", "input": input})
    };
    let bash = |command| json!({"tool": "Bash", "input": {"command": command}});
    let review = json!({
        "description": "Review",
        "prompt": "REVIEW-IT",
        "subagent_type": "reviewer",
        "run_in_background": false,
    });
    let path = format!("{}:/usr/bin:/bin", node.parent().unwrap().display());
    let scenario = json!({
        "env": {"PATH": path},
        "runs": [
            {"cli": ["plugin", "validate", "schema-plugin"]},
            {"prompt": "go", "args": ["--allowedTools", "Bash,Write,Skill,Agent", "--plugin-dir", "schema-plugin"]},
        ],
        "turns": [
            write("package-lock.json"),
            bash("git tag v1"),
            {"tool": "Skill", "input": {"skill": "release"}},
            bash("git tag v2"),
            {"tool": "Agent", "input": review},
            write("schema.sql"),
        ],
        "side": {"REVIEW-IT": [write("fix.txt"), {"text": "No defects."}]},
    });
    let report = client.play(&sandbox, &scenario, &[]);
    assert_eq!(report["runs"][0]["exit"], 0, "{report:#}");
    for words in ["Run npm install", "needs a migration", "CI makes the", "A reviewer reports"] {
        assert!(report["requests"].to_string().contains(words), "{words}: {report:#}");
    }
    assert_eq!(sandbox.sh("git tag; git status --porcelain"), "v1\n?? schema.sql\n");
}
