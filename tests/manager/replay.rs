//! Commands in these transcripts are only text: nothing runs them.

use std::fs;

use serde_json::{Value, json};
use tenter::secrets::sample;
use tenter_testkit::{Sandbox, binary};

use crate::setup::{ok, refused};

const SESSIONS: &str = "~/.claude/projects/-home-project";
const DISCARD: &str = "git reset --hard";

/// Makes the rows of a session in the sandbox's project.
struct Rows<'a>(&'a Sandbox);

impl Rows<'_> {
    fn row(&self, kind: &str, days_ago: i64, content: Value) -> String {
        let now = jiff::Timestamp::now().as_second();
        let time = jiff::Timestamp::from_second(now - days_ago * 86_400).unwrap();
        let message = json!({"role": kind, "content": content});
        format!(
            "{}\n",
            json!({"type": kind, "message": message, "timestamp": time, "cwd": self.0.project})
        )
    }

    fn call(&self, id: &str, days_ago: i64, tool: &str, input: Value) -> String {
        let call = json!({"type": "tool_use", "id": id, "name": tool, "input": input});
        self.row("assistant", days_ago, json!([call]))
    }

    fn bash(&self, id: &str, days_ago: i64, command: &str) -> String {
        self.call(id, days_ago, "Bash", json!({"command": command}))
    }

    fn result(&self, id: &str, text: &str, is_error: bool) -> String {
        let result = json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
        self.row("user", 0, json!([result]))
    }
}

fn replay(sandbox: &Sandbox, args: &[&str]) -> Value {
    ok(&sandbox.program(binary("tenter")).args(["replay", "--json"]), args).json()
}

#[test]
fn each_call_counts_once_across_forks_subagents_and_damage() {
    let sandbox = Sandbox::new();
    let rows = Rows(&sandbox);
    let shared = rows.row("user", 2, "Tidy up.".into()) + &rows.bash("a", 2, DISCARD);
    let torn = rows.bash("torn", 1, DISCARD);
    let damage = format!("{}\n\0\0\n[]\n", &torn[..torn.len() / 2]);
    let session =
        [&*rows.bash("old", 40, DISCARD), &shared, &damage, &rows.bash("b", 1, "ls"), &torn[..99]];
    sandbox.write(format!("{SESSIONS}/one.jsonl"), session.concat());
    sandbox.write(format!("{SESSIONS}/one/subagents/agent-1.jsonl"), rows.bash("c", 1, DISCARD));
    sandbox.write(
        format!("{SESSIONS}/fork.jsonl"),
        shared + &rows.bash("d", 0, "echo git reset --hard"),
    );

    let counts = |args: &[&str]| {
        let report = replay(&sandbox, args);
        let stops = report["stops"][0]["count"].as_u64().unwrap_or(0);
        json!([report["transcripts"], report["prompts"], report["calls"], stops])
    };
    assert_eq!(counts(&[]), json!([3, 1, 4, 2]));
    assert_eq!(counts(&["--since", "36h"]), json!([3, 0, 3, 1]));
    let named = sandbox.path(format!("{SESSIONS}/one.jsonl"));
    assert_eq!(counts(&[named.to_str().unwrap(); 2]), json!([2, 1, 4, 3]));

    let examples = &replay(&sandbox, &[])["stops"][0]["examples"];
    assert_eq!(examples.as_array().unwrap().len(), 1);
    assert!(examples[0]["transcript"].as_str().unwrap().ends_with("agent-1.jsonl"));
    sandbox.tenter(&["replay"]).assert_says("Read 4 calls and 1 prompt in 3 transcripts since");
}

#[test]
fn a_stop_says_whether_it_depends_on_state_that_is_gone() {
    let sandbox = Sandbox::new().committed();
    assert_eq!(sandbox.tenter(&["research", "on"]).code, 0);
    for (command, expected) in [
        ("rm -rf ~", "firewall block"),
        ("terraform destroy", "firewall ask"),
        (DISCARD, "firewall ask, unsure"),
        ("rm -rf drafts", "firewall ask, unsure"),
        ("git add -f .env", "env-guard block, unsure"),
        ("echo >>Cargo.lock", "protect-paths block"),
        ("rm Cargo.lock", "protect-paths block, unsure"),
        ("rm -rf node_modules dist; rm notes.txt; git add .env.example; git checkout main", ""),
    ] {
        sandbox.write(format!("{SESSIONS}/one.jsonl"), Rows(&sandbox).bash("a", 0, command));
        let describe = |stop: &Value| {
            let doubt = if stop["depends_on_state"] == true { ", unsure" } else { "" };
            format!("{} {}{doubt}", stop["hook"], stop["verdict"]).replace('"', "")
        };
        let report = replay(&sandbox, &[]);
        let stops: String = report["stops"].as_array().unwrap().iter().map(describe).collect();
        assert_eq!(stops, expected, "{command}");
    }
}

#[test]
fn it_runs_nothing_and_writes_nothing() {
    let sandbox =
        Sandbox::new().file("app.js", "1").committed().file("app.js", "2").file("new", "");
    let rows = Rows(&sandbox);
    let commands =
        [DISCARD, "rm new app.js", "mkdir made", "git clean -fd", "git add -A", "echo A=1 >.env"];
    let session: String = commands.iter().map(|command| rows.bash(command, 0, command)).collect();
    let paste = rows.row("user", 0, format!("Use ghp_{}", sample("paste", 36)).into());
    sandbox.write(format!("{SESSIONS}/one.jsonl"), session + &paste);
    for program in ["git", "pbcopy"] {
        sandbox.write(format!("~/bin/{program}"), "#!/bin/sh\n: >\"$HOME/it-was-run\"\n");
    }

    let listing = || sandbox.sh("ls -lAR --full-time ~");
    let before = listing();
    let tenter = sandbox.program(binary("tenter")).env("PATH", sandbox.path("~/bin"));
    ok(&tenter, &["replay"]).assert_says(DISCARD);
    assert_eq!(listing(), before);
}

#[test]
fn secrets_are_reported_by_kind_and_place_and_never_by_value() {
    let values = ["written", "pasted", "printed", "own"].map(|seed| sample(seed, 36));
    let [written, pasted, printed, own] = &values;
    let code = format!("token = 'ghp_{written}'\n");
    let sandbox = Sandbox::new().file("app.py", &code).file(
        "~/.claude/tenter.toml",
        "[[secret-scanner.rule]]\nid = 'acme'\nprefix = 'acme_'\npattern = '\\w{36}'\n",
    );
    let rows = Rows(&sandbox);
    let write = |id, file| {
        rows.call(id, 0, "Write", json!({"file_path": sandbox.path(file), "content": code}))
    };
    let session = [
        rows.row("user", 0, format!("Use ghp_{pasted}").into()),
        write("a", "app.py"),
        write("b", ".env"),
        rows.bash("c", 0, "cat .env"),
        rows.bash("d", 0, &format!("deploy acme_{own}")),
        rows.result("d", &format!("Exit code 1\nacme_{own} ghp_{printed}"), true),
        rows.result("c", "PORT=80\nDB_PASSWORD=tulip\n", false),
        rows.bash("e", 0, "cat README"),
        rows.result("e", "Set GITHUB_TOKEN=<your token>", false),
    ];
    sandbox.write(format!("{SESSIONS}/one.jsonl"), session.concat());

    let report =
        replay(&sandbox, &["-n", "9", "--hook", "secret-scanner", "--hook", "paste-guard"]);
    let lines = |list: &str, fields: [&str; 2]| {
        let line = |it: &Value| {
            let places = it["examples"].as_array().unwrap().iter();
            let mut places: Vec<_> = places.map(|it| it["place"].as_str().unwrap()).collect();
            places.sort();
            format!("{} {}: {}\n", it[fields[0]], it[fields[1]], places.join("; "))
        };
        report[list].as_array().unwrap().iter().map(line).collect::<String>()
    };
    insta::assert_snapshot!(lines("stops", ["hook", "depends_on_state"]), @r#"
    "paste-guard" false: a prompt
    "secret-scanner" false: Write app.py
    "secret-scanner" true: Write .env
    "#);
    insta::assert_snapshot!(lines("secrets", ["kind", "values"]).replace(&tenter::secrets::label("acme"), "LABEL"), @r#"
    "github-token" 3: Write .env; Write app.py; a prompt; output of deploy LABEL
    "acme" 1: output of deploy LABEL
    "secret" 1: output of cat .env
    "#);

    let printed = sandbox.tenter(&["replay", "-n", "9"]).stdout + &report.to_string();
    let mut starts = values.iter().map(|value| &value[..8]).chain(["tulip"]);
    assert!(!starts.any(|start| printed.contains(start)), "{printed}");
}

#[test]
fn with_nothing_to_read_it_says_so() {
    let sandbox = Sandbox::new();
    let tenter = sandbox.program(binary("tenter"));
    ok(&tenter, &["replay"]).assert_says("Found no prompt or tool call since");
    refused(&tenter, &["replay", "gone.jsonl"], "cannot read gone.jsonl");
    refused(&tenter, &["replay", "--hook", "shell-hook"], "only safety guards");

    fs::copy(
        tenter_testkit::workspace().join("tests/payloads/transcript.jsonl"),
        sandbox.path("t"),
    )
    .unwrap();
    ok(&tenter, &["replay", "t"]).assert_says("would have stopped nothing");
}
