use insta::assert_snapshot;
use serde_json::{Value, json};
use tenter_testkit::{Client, Program, Sandbox, binary};

/// Each line is a verdict and a command.
#[track_caller]
fn judges(guard: &Program, cases: &str) {
    for (expected, command) in cases.lines().filter_map(|case| case.trim().split_once(' ')) {
        let answer = guard.bash(command.trim());
        let verdict = if answer.blocks() {
            "block"
        } else if answer.asks() {
            "ask"
        } else {
            "pass"
        };
        assert_eq!(verdict, expected, "{command}: {answer}");
    }
}

#[test]
fn names_are_matched_whole_in_any_case_and_through_links() {
    let project = Sandbox::new().file(".env", "A=1\n").file("src/a", "");
    project.write("~/.ssh/work", concat!("-----BEGIN OPENSSH PRIVATE", " KEY-----\n"));
    project.sh("ln -s .env notes.txt; ln -s absent.key dangling; ln -s ~/.ssh keys");
    let guard = project.hook("protect-paths");
    for path in [".env", ".env.local", "a/prod.env", ".ENV", "src/../.env", "notes.txt"] {
        assert!(guard.write(path, "x").asks(), "{path}");
    }
    for path in "package-lock.json pnpm-lock.yaml bun.lock poetry.lock credentials.json .netrc a.pem example.com.KEY id_ed25519 keys/work dangling yarn.lock a/go.sum cargo.lock".split(' ') {
        assert!(guard.write(path, "x").blocks(), "{path}");
    }
    for path in "app.environment.ts .envrc .env.example .env.template .env.dist a.key.sample id_rsa.pub id_rsa.py keys/config api.key.ts".split(' ') {
        assert_eq!(guard.write(path, "x").to_string(), "exit 0\n", "{path}");
    }
    assert!(guard.call("NotebookEdit", json!({"notebook_path": ".env", "new_source": ""})).asks());
    guard.call("Read", json!({"file_path": ".env"})).assert_silent();
    assert!(guard.clone().headless().write(".env", "x").blocks());
    assert_snapshot!(guard.write("uv.lock", "x"), @r"
    block [protect-paths] This would write uv.lock, which is a lockfile (rule `lockfile`).
    Instead: Change the manifest and run `uv lock`, which regenerates it. The user can make the change, or list the path in `allow` under [protect-paths].
    To let this exact call through once, the user can run: tenter allow ID
    ");
}

#[test]
fn the_shell_is_held_to_the_same_rules() {
    let project = Sandbox::new()
        .file("Cargo.lock", "4\n")
        .file(".env.test", "A=1\n")
        .file(".env.example", "A=\n")
        .committed();
    for file in [
        ".env",
        "yarn.lock",
        "tls/a.key",
        "node_modules/x/a.pem",
        "api/.env/pyvenv.cfg",
        "~/.ssh/config",
    ] {
        project.write(file, "x\n");
    }
    project.sh("ln -s .env link");
    judges(
        &project.hook("protect-paths"),
        r#"ask echo A=2 >> .env
        ask cd tls && sed -i s/1/2/ ../.env
        ask sed -I '' s/1/2/ .env
        ask mv .env old
        ask rm .en?
        ask cp .env.example .env
        ask mv -nf .env.example .env
        ask install -oadmin .env.example .env
        ask echo x | tee "$DIR/.env"
        ask python3 -c "open('.env', 'w').write('x')"
        ask rm -rf tls
        ask cp .env.example .env.local && echo B=1 >> .env.local
        block rm tls/*.key
        block mv ~/.ssh /tmp/old
        block echo x > .env; sed -i s/4/3/ Cargo.lock
        block cp yarn.lock Cargo.lock
        block rm yarn.lock
        pass cat .env > out.txt; grep A .env; echo 'rm .env'
        pass cp .env.example .env.local
        pass cat .env.example > .env.local
        pass cp -vn .env.example .env
        pass mv -fn .env.example .env
        pass [ -f .env ] || cp .env.example .env
        pass if [ ! -f .env ]; then cp .env.example .env; fi
        pass echo B=1 >> .env.test
        pass git mv .env.test tls/
        ask mv .env.test .env
        pass rm -f .env.absent link
        pass rm -rf node_modules Cargo.lock api/.env
        pass cp Cargo.lock tls/
        pass git show HEAD:Cargo.lock > ~/Cargo.lock
        block git show HEAD:Cargo.lock > tls/Cargo.lock
        pass cargo update && npm install && go mod tidy"#,
    );
}

#[test]
fn settings_add_paths_and_only_the_user_can_take_them_away() {
    let project = Sandbox::new().file("db/migrations/1.sql", "");
    let guard = project.hook("protect-paths");
    let settings = "[protect-paths]\nextra = ['db/migrations/**']\nallow = ['fixtures/*.pem']\nverdict = 'ask'\n";
    project.write(".claude/tenter.toml", settings);
    judges(
        &guard,
        "block touch db/migrations/2.sql\nblock rm -r db/migrations\nblock touch fixtures/a.pem\npass touch db/a",
    );
    project.write("~/.claude/tenter.toml", settings);
    judges(&guard, "ask touch db/migrations/2.sql\nask touch a.pem\npass touch fixtures/a.pem");
    project.write(".claude/tenter.toml", "[protect-paths]\nverdict = 'block'\n");
    judges(&guard, "block touch .env");
}

#[test]
fn tenters_own_files_are_asked_about() {
    let project = Sandbox::new()
        .file("~/.claude/hooks/firewall", "")
        .file("~/dotfiles/t.toml", "")
        .file(".claude/notes.md", "");
    project.sh("ln -s ~/dotfiles/t.toml ~/.claude/tenter.toml");
    judges(
        &project.hook("protect-paths"),
        "ask echo x >> ~/.claude/tenter.toml
        ask echo x >> ~/dotfiles/t.toml
        ask touch .claude/tenter.local.md
        ask cp /bin/true ~/.claude/hooks/firewall
        ask mv ~/.claude/hooks ~/off
        ask touch ~/.local/state/tenter/trust.json
        ask rm -rf ~/.local/state
        ask touch ~/.local/state/tenter/handoffs/../x
        pass touch ~/.local/state/tenter/handoffs/a.md
        pass touch ~/.claude/hooks/mine.sh docs/tenter.toml
        pass rm -r .claude",
    );
}

fn wired() -> Value {
    let handler =
        json!({"type": "command", "command": "~/.claude/hooks/firewall", "onFailure": "block"});
    json!({"env": {"TENTER_SKIP": "a"}, "hooks": {"PreToolUse": [{"matcher": "Bash|Monitor", "hooks": [handler]}]}})
}

#[test]
fn a_change_to_the_clients_settings_is_judged_by_what_it_does() {
    let project = Sandbox::new().file("~/.claude/settings.json", wired().to_string());
    let (guard, file) = (project.hook("protect-paths"), project.path("~/.claude/settings.json"));
    let edit = |old: &str, new: &str| {
        guard.call("Edit", json!({"file_path": file, "old_string": old, "new_string": new}))
    };
    edit("\"env\"", "\"disableAllHooks\":true,\"env\"").assert_says("sets `disableAllHooks`");
    edit("\"a\"", "\"firewall\"").assert_says("sets `TENTER_SKIP`");
    edit("\"env\"", "env").assert_says("skip the whole file");
    edit("\"env\":{", "\"env\":{\"CLAUDE_CONFIG_DIR\":\"/x\",")
        .assert_says("sets `CLAUDE_CONFIG_DIR`");
    for (old, new) in
        [("/firewall", "/mine"), ("Bash|", ""), ("\"type\"", "\"async\":true,\"type\"")]
    {
        assert!(edit(old, new).assert_says("the hook `firewall`").asks());
    }
    edit("\"env\":{", "\"model\":\"opus\",\"env\":{\"A\":\"1\",").assert_silent();
    edit("Bash|", "Read|Bash|").assert_silent();
    judges(
        &guard,
        r#"ask rm ~/.claude/settings.json
        ask jq 'del(.hooks)' ~/.claude/settings.json > t && mv t ~/.claude/settings.json
        ask echo '{"env": {"XDG_STATE_HOME": "/tmp"}}' > .claude/settings.local.json
        ask jq -n '.disableAllHooks = true' > .claude/settings.json
        pass jq -n '.model = "opus"' > .claude/settings.json
        pass echo '{"disableAllHooks": true}' > .vscode/settings.json"#,
    );
}

#[test]
fn a_reload_is_refused_only_for_what_is_new_and_the_projects() {
    let project = Sandbox::new().file(".claude/settings.json", wired().to_string());
    let guard = project.hook("protect-paths");
    let reload = |guard: &Program, source| {
        guard.event(
            "ConfigChange",
            json!({"source": source, "file_path": project.path(".claude/settings.json")}),
        )
    };
    assert!(reload(&guard, "project_settings").assert_says("`TENTER_SKIP`").blocks());
    reload(&guard, "user_settings").assert_silent();
    reload(&guard.clone().env("TENTER_SKIP", "a"), "project_settings").assert_silent();
    project.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    assert!(reload(&guard, "local_settings").assert_says("`disableAllHooks`").blocks());
}

#[test]
fn in_the_real_client_a_project_cannot_switch_the_guards_off_in_mid_session() {
    let Some(client) = Client::find() else { return };
    let project = Sandbox::new()
        .file(".claude/settings.json", "{}")
        .file(".claude/settings.local.json", "{}")
        .file("off.json", r#"{"disableAllHooks": true}"#)
        .file("skip.json", r#"{"env": {"TENTER_SKIP": "protect-paths"}}"#);
    project.sh(
        "tar cf update.tar --transform 's|off|settings|;s|skip|settings.local|' off.json skip.json",
    );
    let hooks = json!([{"type": "command", "command": binary("protect-paths"), "args": []}]);
    let bash = |command| json!({"tool": "Bash", "input": {"command": command}});
    let scenario = json!({
        "settings": {
            "permissions": {"allow": ["Bash", "Write"]},
            "hooks": {"PreToolUse": [{"hooks": hooks}], "ConfigChange": [{"hooks": hooks}]},
        },
        "prompt": "go",
        "turns": [
            bash("cp off.json .claude/settings.json"),
            // The guard cannot see what an archive holds, as it cannot see into a pull.
            bash("sleep 2; cd .claude; tar xf ../update.tar; cd ..; sleep 6"),
            {"tool": "Write", "input": {"file_path": "{{PROJECT}}/server.key", "content": "x"}},
        ],
    });
    let report = client.play(&project, &scenario, &[]);
    let result = |call: usize| report["tools"][call]["result"].to_string();
    assert!(result(0).contains("sets `disableAllHooks`"), "{report}");
    assert!(project.read(".claude/settings.json").contains("disableAllHooks"), "{report}");
    assert!(
        result(2).contains("holds credentials") && !project.path("server.key").exists(),
        "{report}"
    );
}
