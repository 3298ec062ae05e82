use tenter_testkit::{Client, binary};

use super::*;

fn handler(hook: &str, args: &[&str]) -> Value {
    json!({"type": "command", "command": binary(hook), "args": args})
}

fn write(file: &str, text: &str) -> Value {
    json!({"tool": "Write", "input": {"file_path": format!("{{{{PROJECT}}}}/{file}"), "content": text}})
}

/// What the model was shown before each of its turns.
fn play(project: &Sandbox, hooks: Value, turns: Value) -> Option<(Vec<String>, Value)> {
    let scenario = json!({
        "settings": {"permissions": {"allow": ["Write"]}, "hooks": hooks},
        "env": {"PATH": path().to_str()},
        "turns": turns,
        "prompt": "Go ahead.",
    });
    let report = Client::find()?.play(project, &scenario, &[]);
    let shown = report["requests"].as_array()?.iter().map(|it| it["shown"].to_string());
    Some((shown.collect(), report))
}

#[test]
fn a_type_error_reaches_the_model_once_and_a_file_is_formatted_on_write() {
    let Some(project) = node_project(&["tsc", "biome"]) else { return };
    let project = project.file("tsconfig.json", TSCONFIG);
    let handlers = [
        handler("ts-check", &[]),
        handler("build-check", &[]),
        handler("format-check", &["--fix"]),
    ];
    let hooks = json!({"PostToolUse": [{"matcher": "Write", "hooks": handlers}]});
    let turns = json!([write("a.ts", "export  const a = 1"), write("b.ts", "export const b: string = 1;\n"), {"text": "Oh."}]);
    let Some((shown, report)) = play(&project, hooks, turns) else { return };
    assert!(
        shown[1].contains("a.ts has been reformatted") && !shown[1].contains("fails"),
        "{report:#}"
    );
    assert_eq!(project.read("a.ts"), "export const a = 1;\n");
    assert_eq!(shown[2].matches("b.ts:1: Type 'number'").count(), 1, "{report:#}");
}

#[test]
fn a_regression_is_blocked_up_to_the_cap_and_an_old_failure_never() {
    let Some(project) = node_project(&["tsc"]) else { return };
    let project =
        project.file("tsconfig.json", TSCONFIG).file("old.ts", "export const a: number = '';\n");
    let hooks = json!({
        "PreToolUse": [{"matcher": "Write", "hooks": [handler("verify-gate", &["--auto-arm"])]}],
        "Stop": [{"hooks": [handler("verify-gate", &[])]}],
    });
    let turns = json!([write("new.ts", "export const b: string = 1;\n"), {"text": "One."}, {"text": "Two."}, {"text": "Three."}, {"text": "Unused."}]);
    let Some((shown, report)) = play(&project, hooks, turns) else { return };
    let blocks = shown.iter().filter(|it| it.contains("new.ts:1: Type")).count();
    assert_eq!((blocks, &report["turns_left"]), (2, &json!(1)), "{report:#}");
    assert!(
        !shown.concat().contains("old.ts")
            && report["runs"][0]["notices"].to_string().contains("unfixed"),
        "{report:#}"
    );
}
