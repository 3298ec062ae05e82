use serde_json::json;
use tenter_testkit::Sandbox;

#[test]
fn each_setting_is_shown_with_its_layer() {
    let sandbox = Sandbox::new()
        .file("~/.claude/tenter.toml", "[hook-edit-smoke]\ntimeout = 5\nshadow = true\n")
        .file(".claude/tenter.toml", "[hook-edit-smoke]\ntimeout = 9\ncommand = ['make']\n")
        .file(".claude/tenter.local.md", "---\nhooks:\n  hook-edit-smoke: false\n---\nNotes.\n");
    insta::assert_snapshot!(sandbox.tenter(&["config", "hook-edit-smoke"]), @r"
    exit 0
    [hook-edit-smoke]
    enabled = false                         # local .claude/tenter.local.md:3
    shadow = true                           # user ~/.claude/tenter.toml:3
    command = []                            # default
    paths = []                              # default
    timeout = 9                             # project .claude/tenter.toml:2
    warning: .claude/tenter.toml:3: `hook-edit-smoke.command` counts only after `tenter trust`.
    ");
    let changed = sandbox.tenter(&["config", "--changed", "--json"]).json();
    assert_eq!(changed["hook-edit-smoke"]["timeout"]["layer"], "project");
    assert_eq!(changed["firewall"], json!(null));
    sandbox.tenter(&["config", "firewal"]).assert_says("Did you mean `firewall`?");
}

#[test]
fn each_language_is_shown_and_trusted_on_its_own() {
    let sandbox = Sandbox::new()
        .file("~/.claude/tenter.toml", "[checks.go]\nlint = ['a']\n[checks.rust]\nlint = ['b']\n")
        .file(".claude/tenter.toml", "[checks.go]\nlint = ['c']\n[checks.python]\nlint = ['d']\n");
    insta::assert_snapshot!(sandbox.tenter(&["config", "checks"]), @r#"
    exit 0
    [checks]
    go = { lint = ["a"] }                   # user ~/.claude/tenter.toml:1
    rust = { lint = ["b"] }                 # user ~/.claude/tenter.toml:3
    warning: .claude/tenter.toml:1: `checks.go` counts only after `tenter trust`.
    warning: .claude/tenter.toml:3: `checks.python` counts only after `tenter trust`.
    "#);
    let shown = sandbox.tenter(&["trust"]);
    shown.assert_says("  - go = { lint = [\"a\"] }\n  + go = { lint = [\"c\"] }\n");
    shown.assert_says("  [checks]\n  + python = { lint = [\"d\"] }\n");
    let checks = &sandbox.tenter(&["config", "--json"]).json()["checks"];
    assert_eq!([&checks["go"]["layer"], &checks["rust"]["layer"]], ["project", "user"]);
}

#[test]
fn a_wrong_type_is_named_in_the_files_own_terms() {
    for (line, wanted) in [
        ("keep_days = '3'", "a whole number from 0 to 65535"),
        ("precious = 'notes'", "a list in square brackets"),
        ("shadow = 'yes'", "true or false"),
    ] {
        let sandbox = Sandbox::new().file("~/.claude/tenter.toml", format!("[firewall]\n{line}\n"));
        sandbox.tenter(&["config"]).assert_says(&format!("expected {wanted}."));
    }
}

#[test]
fn the_output_reads_back_as_a_valid_file() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude/tenter.toml", sandbox.tenter(&["config"]).stdout);
    let answer = sandbox.tenter(&["config"]);
    assert_eq!((answer.code, &*answer.stderr), (0, ""));
}

#[test]
fn a_switch_works_as_people_write_it_or_says_why_not() {
    for (text, problem) in [
        ("\u{feff}---\r\nhooks:\r\n  hook-edit-smoke: false\r\n---\r\n", ""),
        (
            "\n---\ntitle: x\nHooks:  # mine\n\n\t\"Hook-Edit-Smoke\" : Off\n---\nhooks:\n  hook-edit-smoke: true\n",
            "",
        ),
        ("hooks:\n  hook-edit-smoke: false\n", "between two `---` lines"),
        ("---\nhooks:\nhook-edit-smoke: false\n---\n", "an indented"),
        ("---\nhooks:\n  hook_edit_smoke: false\n---\n", "Did you mean `hook-edit-smoke`?"),
        ("---\nhooks:\n  smoke: false\n---\n", "tenter has no `smoke`"),
        ("---\nhooks:\n  hook-edit-smoke: flase\n---\n", "a switch is"),
    ] {
        let answer =
            Sandbox::new().file(".claude/tenter.local.md", text).tenter(&["config", "--json"]);
        let is_on = &answer.json()["hook-edit-smoke"]["enabled"]["value"];
        assert_eq!(*is_on, !problem.is_empty(), "{text}");
        assert!(
            answer.stderr.contains(problem) && answer.stderr.is_empty() == problem.is_empty(),
            "{text}: {}",
            answer.stderr
        );
    }
}

#[test]
fn a_hook_under_another_heading_is_a_mistake() {
    let sandbox =
        Sandbox::new().file("~/.claude/tenter.toml", "[hooks.firewall]\nenabled = false\n");
    assert_eq!(sandbox.tenter(&["config"]).assert_says("Write `[firewall]`").code, 1);
}

#[test]
fn the_schema_has_every_setting() {
    let schema = Sandbox::new().tenter(&["config", "--schema"]).json();
    for table in tenter_hooks::all().flat_map(|hook| hook.tables()) {
        for setting in table.settings {
            let whole = &schema["properties"][table.name];
            let described =
                if setting.is_open() { whole } else { &whole["properties"][setting.key] };
            assert_eq!(described["default"], (setting.default)());
            assert!(described["description"].as_str().is_some_and(|text| !text.is_empty()));
        }
    }
}
