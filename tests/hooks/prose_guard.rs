use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::{Answer, Sandbox};

/// `@` stands for an em dash and `%` for an en dash.
fn dashed(text: &str) -> String {
    text.replace('@', "\u{2014}").replace('%', "\u{2013}")
}

fn rewrite(project: &Sandbox, name: &str, old: &str, new: &str) -> Answer {
    project.write(name, dashed(new));
    let input = json!({"file_path": project.path(name), "content": dashed(new)});
    let response = json!({"type": "update", "originalFile": dashed(old)});
    let guard = project.hook("prose-guard").env("LANG", "C");
    guard.event(
        "PostToolUse",
        json!({"tool_name": "Write", "tool_input": input, "tool_response": response}),
    )
}

#[test]
fn a_new_dash_is_shown_with_its_line_in_the_file() {
    let project = Sandbox::new();
    let input = json!({"file_path": project.path("a.md"), "old_string": dashed("old @ one"), "new_string": dashed("old @ one\nnew % two")});
    let response = json!({"originalFile": dashed("# Title\r\n\r\nold @ one\r\n")});
    let answer = project.hook("prose-guard").event(
        "PostToolUse",
        json!({"tool_name": "Edit", "tool_input": input, "tool_response": response}),
    );
    assert_snapshot!(answer.to_string().replace('\u{2013}', "%"), @r#"
    exit 2
    [prose-guard] This edit added 1 dash to a.md:
      line 4: new % two
    Instead: Edit again with a comma, a colon, brackets or a full stop. For a range, write "to".
    "#);
    let many = rewrite(&project, "a.txt", "", &"a @ b @ c\n".repeat(9));
    assert_eq!(many.assert_says("18 dashes").stderr.matches("line ").count(), 5);
}

#[test]
fn a_dash_that_was_there_is_not_new() {
    let project = Sandbox::new();
    let old = "One thing @ and another.\nLast.\n";
    for new in [
        "Last.\nOne thing @ and another.\n",
        "One small thing @ or another.\n",
        "One thing\n@ and another.",
    ] {
        rewrite(&project, "a.md", old, new).assert_silent();
    }
    for new in ["One thing @ and another @ too.\n", "One thing, and another.\nLast @ truly.\n"] {
        rewrite(&project, "a.md", old, new).assert_says("1 dash");
    }
}

#[test]
fn code_addresses_ranges_and_other_files_pass() {
    let project = Sandbox::new();
    rewrite(&project, "a.md", "```\n```\n", "```\na @ b\n```\n`@` 1%2 https://a.dev/b%c\n")
        .assert_silent();
    rewrite(&project, "a.rs", "", "// a @ b").assert_silent();
    project.write(
        ".claude/tenter.toml",
        "[prose-guard]\nextensions = ['.rs']\ncharacters = ['…']\nexclude = ['old']\n",
    );
    rewrite(&project, "a.rs", "", "// a @ b…").assert_says("1 dash");
    rewrite(&project, "old/a.rs", "", "// a…").assert_silent();
}
