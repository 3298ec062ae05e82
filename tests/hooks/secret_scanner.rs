use std::os::unix::ffi::OsStrExt;

use insta::assert_snapshot;
use serde_json::{Value, json};
use tenter::secrets::{label, sample};
use tenter_testkit::{Answer, Client, Sandbox, Tmux, binary, wait_until, workspace};

pub fn token() -> String {
    format!("ghp_{}", sample("token", 36))
}

fn write(sandbox: &Sandbox, path: &str, content: &str) -> Answer {
    let input = json!({"file_path": sandbox.path(path), "content": content});
    sandbox.hook("secret-scanner").call("Write", input)
}

fn edit(sandbox: &Sandbox, path: &str, old: &str, new: &str) -> Answer {
    let input = json!({"file_path": sandbox.path(path), "old_string": old, "new_string": new});
    sandbox.hook("secret-scanner").call("Edit", input)
}

fn after(sandbox: &Sandbox, tool: &str, input: Value, response: Value) -> Answer {
    let fields = json!({"tool_name": tool, "tool_input": input, "tool_response": response});
    sandbox.hook("secret-scanner").event("PostToolUse", fields)
}

fn replaced(answer: &Answer) -> Value {
    answer.json()["hookSpecificOutput"]["updatedToolOutput"].take()
}

/// What the model gets of a command's output, with `#` for each label.
fn shown(sandbox: &Sandbox, command: &str, stdout: &str) -> String {
    let response = json!({"stdout": stdout, "stderr": "", "interrupted": false});
    let output = replaced(&after(sandbox, "Bash", json!({"command": command}), response));
    let text = output["stdout"].as_str().unwrap_or(stdout).to_owned();
    ["secret", "url-password", "github-token"]
        .iter()
        .fold(text, |text, kind| text.replace(&label(kind), "#"))
}

#[track_caller]
pub fn assert_nowhere(sandbox: &Sandbox, value: &str) {
    assert_eq!(sandbox.sh(&format!("grep -rlF -e {value} ~/.local 2>/dev/null || true")), "");
}

#[test]
fn generated_secrets_are_found_and_their_look_alikes_pass() {
    let (sandbox, folder) = (Sandbox::new(), workspace().join("tests/secrets"));
    let sets = [("formats.toml", ["2", "98", "1"]), ("syntaxes.toml", ["4", "98", "1"])];
    let sets = sets.map(|(name, marks)| (folder.join(name), marks));
    let wider = std::fs::read_dir(folder.join("wider")).unwrap();
    let wider = wider.map(|it| (it.unwrap().path(), ["1", "92", "5"]));
    for (formats, [cases, least, most]) in sets.into_iter().chain(wider) {
        let score =
            sandbox.program("python3").args([folder.join("score"), "--formats".into(), formats]);
        let marks = ["--per-kind", cases, "--min-found", least, "--max-false", most, "--"];
        let answer = score.args(marks).args([binary("secret-scanner")]).run();
        assert_eq!(answer.code, 0, "{answer}");
    }
}

#[test]
fn a_write_is_refused_by_kind_and_line_and_the_value_is_kept_nowhere() {
    let (sandbox, token) = (Sandbox::new(), token());
    assert_snapshot!(write(&sandbox, "app.py", &format!("import os\r\n\r\nclient = Client('{token}')\r\n")), @r"
    block [secret-scanner] This would write 1 secret:
      app.py, line 3: github-token (fingerprint m4ceang6u3t3)
    Instead: Read it from the environment, and keep the value in an env file that git ignores. If it is no secret, the user can add its fingerprint to `allow` under [secret-scanner].
    To let this exact call through once, the user can run: tenter allow ID
    ");
    write(&sandbox, "app.py", "client = Client(os.environ['GITHUB_TOKEN'])").assert_silent();

    let guard = sandbox.hook("secret-scanner");
    for command in [
        format!("echo {token} >> notes.txt"),
        format!("cat > 'a b.toml' <<'E'\ntoken = \"{token}\"\nE"),
        format!("T={token}; printf '%s\\n' \"$T\" | tee out"),
        format!("sed -i 's/old/{token}/' app.py"),
        format!("python3 -c \"open('a', 'w').write('{token}')\""),
        format!("git apply <<'E'\n--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n+{token}\nE"),
    ] {
        let answer = guard.bash(&command);
        assert!(
            answer.blocks() && !answer.to_string().contains(&token[4..16]),
            "{command}: {answer}"
        );
    }
    let cell = json!({"notebook_path": sandbox.path("a.ipynb"), "new_source": token});
    assert!(guard.call("NotebookEdit", cell).blocks());
    let skill =
        json!({"tool_name": "Bash", "tool_input": {"command": format!("echo {token} > a")}});
    assert!(guard.event("PreSkillShellCommand", skill).blocks());
    assert_nowhere(&sandbox, &token[4..16]);

    sandbox.write("old.txt", &token);
    for command in [
        format!("GH_TOKEN={token} gh api user > user.json"),
        format!("echo {token} > /dev/null"),
        format!("sed -i 's/{token}/gone/' old.txt"),
        "cp old.txt new.txt; cat old.txt > newer.txt; echo \"$GH_TOKEN\" > out".into(),
    ] {
        guard.bash(&command).assert_silent();
    }
}

#[test]
fn a_value_that_the_file_had_and_an_ignored_env_file_pass() {
    let (token, hex) =
        (token(), "0f3a9c71d24be85566c1e0a7b93d48f2".chars().rev().collect::<String>());
    let sandbox = Sandbox::new()
        .file(".gitignore", ".env\nlocal.py\n")
        .file("a.py", format!("a = '{token}'\nb = '{hex}'\n"))
        .committed();
    write(&sandbox, "a.py", &format!("# Moved\nc = '{token}'\napi_key = '{hex}'\n"))
        .assert_silent();
    edit(&sandbox, "a.py", "a = ", "renamed = ").assert_silent();
    let other = format!("ghp_{}", sample("other", 36));
    assert!(edit(&sandbox, "a.py", &token[4..], &other[4..]).assert_says("a.py, line 1").blocks());

    let line = format!("GITHUB_TOKEN={token}\n");
    write(&sandbox, ".env", &line).assert_silent();
    sandbox.hook("secret-scanner").bash(&format!("echo '{line}' >> .env")).assert_silent();
    for path in [".env.production", ".env.example", "local.py"] {
        assert!(write(&sandbox, path, &line).blocks(), "{path}");
    }
}

#[test]
fn a_label_is_never_written_back() {
    let sandbox = Sandbox::new()
        .file(".gitignore", ".env\n")
        .file(".env", "A=1\nTOKEN=real\n")
        .file("~/.claude/tenter.toml", "[secret-scanner]\nexclude = ['*']")
        .committed();
    let redacted = format!("A=2\nTOKEN={}\n", label("secret"));
    assert_snapshot!(write(&sandbox, ".env", &redacted), @r"
    block [secret-scanner] This would write a redaction label, which only stands in for a real value:
      .env, line 2
    Instead: Edit around that line and leave it as it is, or copy the file with `cp`.
    To let this exact call through once, the user can run: tenter allow ID
    ");
    assert!(
        sandbox.hook("secret-scanner").bash(&format!("cat > .env <<'E'\n{redacted}E")).blocks()
    );
    edit(&sandbox, ".env", "A=1", "A=2").assert_silent();

    sandbox.write("log.md", &redacted);
    write(&sandbox, "log.md", &format!("# Log\n{redacted}")).assert_silent();
}

#[test]
fn exceptions_are_the_users_to_make() {
    let (sandbox, token) = (Sandbox::new(), token());
    for mark in ["tenter:allow", "gitleaks:allow", "pragma: allowlist secret"] {
        assert!(write(&sandbox, "a.py", &format!("a = '{token}'  # {mark}")).asks());
    }
    sandbox.write("marked.py", "a = 'old'  # tenter:allow\n");
    edit(&sandbox, "marked.py", "old", &token).assert_silent();

    let refusal = write(&sandbox, "a.py", &token).stderr;
    let fingerprint = &refusal.split("(fingerprint ").nth(1).unwrap()[..12];
    for setting in [
        format!("allow = ['{fingerprint}']"),
        "exclude = ['fixtures/**']".into(),
        "enabled = false".into(),
    ] {
        let settings = format!("[secret-scanner]\n{setting}");
        let project = Sandbox::new().file(".claude/tenter.toml", &settings);
        assert!(write(&project, "fixtures/a.py", &token).assert_says("tenter trust").blocks());
        write(&Sandbox::new().file("~/.claude/tenter.toml", settings), "fixtures/a.py", &token)
            .assert_silent();
    }

    let rule = |pattern| {
        format!("[[secret-scanner.rule]]\nid = 'badge'\nprefix = 'NW.'\npattern = '{pattern}'")
    };
    sandbox.write(".claude/tenter.toml", rule(r"\d{6}"));
    assert!(write(&sandbox, "a.py", "x = 'NW.481516'").assert_says("line 1: badge").blocks());
    write(&sandbox, "a.py", "x = 'NW.4815', 'SNW.481516'").assert_silent();
    sandbox.write(".claude/tenter.toml", rule("(a"));
    assert!(write(&sandbox, "a.py", &token).assert_says("unclosed group").blocks());
}

#[test]
fn a_rule_without_an_id_is_named_and_stops_nothing_else() {
    let sandbox = Sandbox::new();
    let rule = "[[secret-scanner.rule]]\nprefix = 'NW.'\npattern = '[0-9]{6}'\n";
    sandbox.write(".claude/tenter.toml", format!("{rule}id = 'badge'\n\n{rule}"));
    let answer = write(&sandbox, "a.py", &format!("x = 'NW.481516'\n{}", token()));
    answer.assert_says("toml:6: entry 2 of `secret-scanner.rule` is ignored: missing field `id`");
    assert!(answer.assert_says("line 1: badge").assert_says("line 2: github-token").blocks());
}

#[test]
fn output_keeps_its_shape_and_loses_its_secrets() {
    let (sandbox, token, label) = (Sandbox::new(), token(), label("github-token"));
    let read = |text: &str| json!({"type": "text", "file": {"filePath": "a", "content": text, "numLines": 1}});
    let answer = after(&sandbox, "Read", json!({"file_path": "a"}), read(&token));
    assert_eq!(replaced(&answer), read(&label));
    assert_snapshot!(answer, @"note [secret-scanner] Secrets in this output were replaced with labels (1 github-token). The real values are unchanged where they are. Refer to them by name, and never write a label into a file.");

    let blocks =
        |text: &str| json!([{"type": "text", "text": text}, {"type": "image", "data": "AAAA"}]);
    assert_eq!(replaced(&after(&sandbox, "mcp__a__b", json!({}), blocks(&token))), blocks(&label));
    let fields = json!({"id": sample("id", 24), "password": sample("password", 24)});
    let output = replaced(&after(&sandbox, "mcp__a__b", json!({}), fields.clone()));
    assert!(output["id"] == fields["id"] && output["password"] != fields["password"], "{output}");
    after(&sandbox, "WebFetch", json!({}), json!({"result": "Set GITHUB_TOKEN."})).assert_silent();

    let body: Vec<_> = ["a", "b", "c"].iter().map(|seed| sample(seed, 64)).collect();
    let key = format!(
        "{0}BEGIN PRIVATE KEY{0}\n{1}\nAb==\n{0}END PRIVATE KEY{0}\nlast",
        "-----",
        body.join("\n")
    );
    for (command, part) in [("cat k", &key[..]), ("head k", &key[..158]), ("tail k", &key[93..])] {
        let text = shown(&sandbox, command, part);
        assert!(
            body.iter().all(|line| !text.contains(&line[..8])) && !text.contains("Ab=="),
            "{text}"
        );
        assert_eq!(text.matches('\n').count(), part.matches('\n').count());
    }
}

#[test]
fn an_env_file_shows_its_names_and_none_of_its_secrets() {
    let text = "PORT=8080\r\nexport DB_PASSWORD=hunter2 # old\r\n# API_KEY='two words'\r\nTOKEN=\r\nUSE_AUTH=true\r\n\
                URL=postgres://app:winter@db/app\r\nSECRET=\"one\r\ntwo\"\r\nSTRIPE_KEY = summer2026\r\n";
    let expected = "PORT=8080\r\nexport DB_PASSWORD=# # old\r\n# API_KEY='#'\r\nTOKEN=\r\nUSE_AUTH=true\r\n\
                    URL=postgres://app:#@db/app\r\nSECRET=\"#\n\"\r\nSTRIPE_KEY = #\r\n";
    let sandbox = Sandbox::new().file(".env", text);
    for command in [
        "cat .env",
        "cat < .env",
        "cd api && head -20 .env*",
        "git show HEAD:.env.local",
        "env | sort",
    ] {
        assert_eq!(shown(&sandbox, command, text), expected, "{command}");
    }
    let read = after(
        &sandbox,
        "Read",
        json!({"file_path": sandbox.path(".env")}),
        json!({"file": {"content": text}}),
    );
    assert!(!replaced(&read).to_string().contains("hunter2") && !replaced(&read).is_null());

    assert_eq!(shown(&sandbox, "cat .env.example", text), text);
    assert_eq!(
        shown(&sandbox, "grep -rn PASS .", "./.env:2:PASS=abc\n./a.py:1:PASS=abc"),
        "./.env:2:PASS=#\n./a.py:1:PASS=abc"
    );
    assert_eq!(shown(&sandbox, ". ./.env; echo $STRIPE_KEY $PORT", "summer2026 8080"), "# 8080");
    let code = "token = load(name)\n    password=password,\n";
    assert_eq!(shown(&sandbox, "cat .env app.py", code), code);
}

#[test]
fn output_that_cannot_be_replaced_is_reported_to_both() {
    let (sandbox, token) = (Sandbox::new(), token());
    let guard = sandbox.hook("secret-scanner");
    let failure = json!({"tool_name": "Bash", "tool_input": {"command": "make"}, "error": format!("Exit code 1\n{token}")});
    assert_snapshot!(guard.event("PostToolUseFailure", failure), @r"
    note [secret-scanner] This output holds secrets (1 github-token). Do not repeat, store or use the values.
    notice [secret-scanner] Secrets in the output of Bash reached the model and the transcript (1 github-token). Rotate them.
    ");

    sandbox.write("~/.claude/tenter.toml", "[secret-scanner]\noutput = 'flag'");
    let answer = after(&sandbox, "Bash", json!({"command": "make"}), json!({"stdout": token}));
    assert!(replaced(answer.assert_says("Rotate")).is_null());
    assert_eq!(guard.stdin(json!({"tool_response": {"stdout": token}}).to_string()).code, 2);
    assert_eq!(guard.stdin(json!({"tool_input": {"content": token}}).to_string()).code, 2);
    assert!(guard.stdin("{").blocks());
    assert_nowhere(&sandbox, &token[4..16]);
}

#[test]
fn a_scan_honours_ignore_files_and_marks_and_takes_any_name() {
    let token = token();
    let utf16: Vec<u8> =
        format!("\u{feff}a\r\n{token}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let sandbox = Sandbox::new()
        .file(".gitignore", "built/\n")
        .file("built/a.js", &token)
        .file("binary", format!("\0{token}"))
        .file("marked.py", format!("'{token}' # tenter:allow"))
        .file("clean.py", "token = None");
    assert_eq!(sandbox.tenter(&["scan"]).assert_says("No secrets").code, 0);
    assert_eq!(sandbox.tenter(&["scan", "built/a.js"]).code, 1);
    assert_eq!(sandbox.tenter(&["scan", "missing"]).code, 2);

    sandbox.write(".hidden/a \"b\"\nc", format!("\r\n\r\n{token}\r\n"));
    sandbox.write("wide.ps1", utf16);
    if cfg!(target_os = "linux") {
        sandbox.write(std::ffi::OsStr::from_bytes(b"z\xff"), &token);
    }
    let answer = sandbox.tenter(&["scan", "--json"]);
    assert!(answer.code == 1 && !answer.stdout.contains(&token[4..16]));
    let found = answer.json();
    assert_eq!((&found[0]["path"], &found[0]["line"]), (&json!(".hidden/a \"b\"\nc"), &json!(3)));
    assert_eq!(
        (&found[1]["path"], &found[1]["kind"]),
        (&json!("wide.ps1"), &json!("github-token"))
    );
    assert_eq!(sandbox.tenter(&["scan"]).stdout.lines().count(), found.as_array().unwrap().len());
}

#[test]
fn a_scan_shows_progress_at_a_terminal_and_never_on_a_pipe() {
    let sandbox = Sandbox::new().file("a.py", "").file("~/written", "");
    let Some(terminal) = Tmux::start(&sandbox, "tmux", "sh") else { return };
    // The line is soon erased, so this records all that is written. The first file always draws it.
    terminal.command(&["pipe-pane", "cat >> ~/written"]);
    terminal.command(&["send-keys", "tenter scan 2>&1 | cat; tenter scan", "Enter"]);
    wait_until(|| sandbox.read("~/written").matches("No secrets").count() == 2);
    let written = sandbox.read("~/written");
    let has_progress: Vec<_> =
        written.split("No secrets").map(|it| it.contains("Scanned 1")).collect();
    assert_eq!(has_progress, [false, true, false], "{written:?}");
    assert!(!terminal.run("capture-pane -p").contains("Scanned"));
}

#[test]
fn a_staged_scan_reads_what_the_index_adds() {
    let sandbox = Sandbox::new().file("a.py", format!("\n'{}'\n", token()));
    assert_eq!(sandbox.tenter(&["scan", "--staged"]).code, 2);
    sandbox.sh("git init -q && git add a.py && echo clean > a.py");
    assert_eq!(sandbox.tenter(&["scan", "--staged"]).assert_says("a.py:2: github-token").code, 1);

    sandbox.sh("git commit -qm First && git checkout -q a.py && git mv a.py b.py");
    sandbox.write("unstaged.py", token());
    assert_eq!(sandbox.tenter(&["scan", "--staged"]).code, 0);

    sandbox.write(".git/hooks/pre-commit", "#!/bin/sh\nexec tenter scan --staged\n");
    sandbox.write("b.py", format!("ghp_{}", sample("new", 36)));
    assert_eq!(
        sandbox.program("git").args(["commit", "-am", "Second"]).run().assert_says("b.py:1").code,
        1
    );
}

#[test]
fn in_the_real_client_no_secret_reaches_a_file_the_model_or_the_transcript() {
    let Some(client) = Client::find() else { return };
    let (stored, written, pasted) =
        (token(), format!("ghp_{}", sample("written", 36)), sample("pasted", 36));
    let env = format!("PORT=8080\nGITHUB_TOKEN={stored}\nDB_PASSWORD=winter-garden\n");
    let sandbox = Sandbox::new().file(".gitignore", ".env\n").file(".env", &env).committed();
    let wire =
        |name| json!([{"hooks": [{"type": "command", "command": binary(name), "args": []}]}]);
    let hooks = json!({"PreToolUse": wire("secret-scanner"), "PostToolUse": wire("secret-scanner"), "UserPromptSubmit": wire("paste-guard")});
    let redacted =
        env.replace(&stored, &label("github-token")).replace("winter-garden", &label("secret"));
    let bash = |command| json!({"tool": "Bash", "input": {"command": command}});
    let scenario = json!({
        "settings": {"hooks": hooks, "permissions": {"allow": ["Bash", "Read", "Write", "Edit"]}},
        "runs": [{"prompt": format!("Use ghp_{pasted}")}, {"prompt": "Go"}],
        "turns": [
            {"tool": "Write", "input": {"file_path": "{{PROJECT}}/app.py", "content": written}},
            bash("cat .env"),
            {"tool": "Read", "input": {"file_path": "{{PROJECT}}/.env"}},
            {"tool": "Write", "input": {"file_path": "{{PROJECT}}/.env", "content": redacted}},
            bash("cat .env; seq 20000"),
        ],
    });
    let kept = sandbox.path("~/kept");
    let report = client.play(&sandbox, &scenario, &["--keep", kept.to_str().unwrap()]);
    let result = |call: usize| report["tools"][call]["result"].to_string();

    assert!(result(0).contains("github-token") && !sandbox.path("app.py").exists(), "{report:#}");
    for call in [1, 2, 4] {
        assert!(result(call).contains(&format!("DB_PASSWORD={}", label("secret"))), "{report:#}");
    }
    assert!(result(3).contains("redaction label"), "{report:#}");
    assert_eq!(sandbox.read(".env"), env);
    let holders = |value: &str| {
        sandbox.sh(&format!("grep -rlF --include='*.jsonl' -e {value} ~/kept || true"))
    };
    assert_eq!(holders(&stored) + &holders("winter-garden"), "");
    assert!(holders("DB_PASSWORD").contains("/projects/"));
    assert!(
        !holders(&pasted).contains("requests.jsonl")
            && holders("app.py").contains("requests.jsonl")
    );
}
