use serde_json::{Value, json};
use tenter_testkit::{Answer, Sandbox};

const PROMPT: &str = "Does the settings page match the mockup?";
const QUERY: &str = "() => document.documentElement.getAttribute('data-theme') ?? 'light'";

fn edit(project: &Sandbox, file: &str) -> Answer {
    project
        .hook("ui-state-gate")
        .call("Write", json!({"file_path": project.path(file), "content": ""}))
}

fn record(project: &Sandbox, tool: &str, input: &Value, text: &str) {
    let response = if tool == "Bash" {
        json!({"stdout": text})
    } else {
        json!([{"type": "text", "text": text}])
    };
    let call = json!({"tool_name": tool, "tool_input": input, "tool_response": response});
    project.hook("ui-state-recorder").event("PostToolUse", call).assert_silent();
}

fn is_reading(tool: &str, input: Value, text: &str) -> bool {
    let project = Sandbox::new().file("look.js", "require('playwright'); getComputedStyle(body)");
    project.hook("ui-state-nudge").prompt(PROMPT);
    record(&project, tool, &input, text);
    !edit(&project, "app.css").blocks()
}

#[test]
fn a_reading_asks_a_live_page_and_gets_a_value() {
    let evaluate =
        |text: &str| is_reading("mcp__any__browser_evaluate", json!({"function": QUERY}), text);
    for value in [
        "### Result\n\"dark\"\n\n### Ran Playwright code\n```js\nawait page.evaluate()\n```",
        "Script ran on page and returned:\n```json\n\"solarized\"\n```",
        "{\"success\": true, \"result\": {\"prefersDark\": false}}",
        "rgb(10, 10, 10)",
        "16px",
    ] {
        assert!(evaluate(value), "{value}");
    }
    for none in [
        QUERY,
        "{\"success\": true, \"result\": null}",
        "{\n  \"isError\": false,\n  \"result\": \"\"\n}\nDone",
        "TypeError: cannot read 'dark'",
        "### Result\nundefined\n\n### Ran Playwright code\nf('light')\n### Page state\n- Page Title: dark",
    ] {
        assert!(!evaluate(none), "{none}");
    }
    let batch = json!({"actions": [{"name": "navigate", "input": {}}, {"name": "javascript_tool", "input": {"text": QUERY}}]});
    assert!(is_reading(
        "mcp__chrome__browser_batch",
        batch,
        "[navigate] Done\n[javascript_tool] dark"
    ));
    assert!(is_reading("Bash", json!({"command": "node look.js"}), "background: #0a0a0a"));
    assert!(!is_reading(
        "Bash",
        json!({"command": "grep -r data-theme playwright/"}),
        "data-theme=\"dark\""
    ));
    assert!(!is_reading("mcp__any__take_screenshot", json!({"selector": "[data-theme]"}), "dark"));
    assert!(!is_reading("mcp__any__browser_evaluate", json!({"function": "() => 1 < 2"}), "true"));
}

#[test]
fn only_a_style_file_after_a_comparison_spends_the_block() {
    let project = Sandbox::new();
    edit(&project, "app.css").assert_silent();
    record(&project, "mcp__any__evaluate", &json!({"script": QUERY}), "dark");
    project.hook("ui-state-nudge").prompt(PROMPT);
    for other in [
        "api.ts",
        "theme/api.ts",
        "tokens/db.js",
        "lexer/tokens.ts",
        "tokens.rs",
        "App.test.tsx",
        "theme.md",
    ] {
        edit(&project, other).assert_silent();
    }
    assert!(edit(&project, "App.tsx").assert_says(PROMPT).assert_says("matchMedia").blocks());
    edit(&project, "App.tsx").assert_silent();
    for file in ["a.scss", "a.vue", "tailwind.config.js", "design-tokens.ts", "darkTheme.ts"] {
        let project = Sandbox::new();
        project.hook("ui-state-nudge").prompt(PROMPT);
        assert!(edit(&project, file).blocks(), "{file}");
    }
}

#[test]
fn alone_it_finds_the_prompt_and_the_reading_in_the_transcript() {
    let project = Sandbox::new();
    let transcript = project.transcript();
    transcript.prompt(PROMPT).prompt("Add a dark mode.");
    edit(&project, "app.css").assert_silent();
    transcript
        .prompt(PROMPT)
        .call("m", "1", "mcp__any__evaluate", json!({"script": QUERY}))
        .result("1", "dark", false);
    edit(&project, "app.css").assert_silent();
    transcript.prompt(PROMPT);
    assert!(edit(&project, "app.css").blocks());
}

#[test]
fn the_user_s_own_query_and_driver_make_a_reading() {
    let (query, driver) = ("queries = ['window.__flags']\n", "commands = ['drive']\n");
    for (settings, counts) in [(query, false), (driver, false), (&[query, driver].concat(), true)] {
        let project =
            Sandbox::new().file(".claude/tenter.toml", format!("[ui-state-recorder]\n{settings}"));
        project.hook("ui-state-nudge").prompt(PROMPT);
        record(&project, "Bash", &json!({"command": "drive eval window.__flags.beta"}), "true");
        assert_eq!(!edit(&project, "app.css").blocks(), counts, "{settings}");
    }
}
