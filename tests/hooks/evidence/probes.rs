use insta::assert_snapshot;
use serde_json::json;
use tenter_testkit::{Answer, Program, Sandbox};

use super::{failed, succeeded};

fn write(gate: &Program, file: &str, content: &str) -> Answer {
    gate.call("Write", json!({"file_path": file, "content": content}))
}

/// What the gate makes of Stripe after a probe.
fn after(probe: impl FnOnce(&Program) -> Answer) -> &'static str {
    let project = Sandbox::new();
    probe(&project.hook("probe-recorder")).assert_silent();
    let said = write(&project.hook("probe-gate"), "pay.py", "import stripe\n").stderr;
    ["not probed", "denied", "failed"]
        .into_iter()
        .find(|it| said.contains(it))
        .unwrap_or("answered")
}

#[test]
fn only_a_real_request_is_a_probe_and_an_error_is_no_answer() {
    const API: &str = "https://api.stripe.com/v1/balance";
    for (command, output, outcome) in [
        ("curl -si API", "HTTP/1.1 100 Continue\n\nHTTP/2 200\n\n{}", "answered"),
        ("curl -s API | jq .", "{\"object\": \"balance\"}", "answered"),
        ("http API limit==1", "HTTP/1.1 404 Not Found", "answered"),
        ("xh API", "{}", "answered"),
        ("stripe balance retrieve", "{}", "answered"),
        ("echo 'probe-ok:stripe in the dashboard'", "", "answered"),
        ("curl -s API", "{\"error\": {\"message\": \"Invalid API Key provided\"}}", "denied"),
        ("curl -so /dev/null -w '%{http_code}' API", "401", "denied"),
        ("curl -sIL API", "HTTP/2 302\nlocation: https://a.com/login\n\nHTTP/2 200", "denied"),
        ("curl -so /dev/null -w 'code %{http_code}' API; true", "code 000", "failed"),
        ("curl API | head", "curl: (6) Could not resolve host", "failed"),
        ("wget API || true", "HTTP request sent, awaiting response... 503 Busy", "failed"),
        ("curl -si localhost:80 API", "HTTP/1.1 200 OK\n\nHTTP/2 500", "failed"),
        ("curl -s API | head", "", "not probed"),
        ("grep -r API .; echo curl API", "200", "not probed"),
        ("stripe --version; stripe config --list", "1.0", "not probed"),
        ("curl https://docs.stripe.com/api", "ok", "not probed"),
        ("curl https://notapi.stripe.com https://api.stripe.com.example.org", "ok", "not probed"),
    ] {
        assert_eq!(
            after(|it| succeeded(it, &command.replace("API", API), output)),
            outcome,
            "{command}"
        );
    }
    assert_eq!(after(|it| failed(it, &format!("curl -s {API}"), "")), "failed");
    let timed_out = json!({"tool_name": "WebFetch", "tool_input": {"url": API}, "error": "timeout of 60000ms exceeded"});
    assert_eq!(after(|it| it.event("PostToolUseFailure", timed_out)), "failed");
    for (tool, response, outcome) in [
        (
            "WebFetch",
            json!({"code": 200, "result": "It explains the Unauthorized error."}),
            "answered",
        ),
        ("WebFetch", json!({"code": 403, "result": ""}), "denied"),
        (
            "mcp__any__browser_navigate",
            json!([{"type": "text", "text": "net::ERR_TIMED_OUT"}]),
            "failed",
        ),
        ("mcp__any__navigate_page", json!([{"type": "text", "text": "Navigated."}]), "answered"),
    ] {
        let call =
            json!({"tool_name": tool, "tool_input": {"url": API}, "tool_response": response});
        assert_eq!(after(|it| it.event("PostToolUse", call)), outcome, "{tool}");
    }
}

#[test]
fn the_best_outcome_is_kept_and_nothing_of_the_request() {
    let project = Sandbox::new();
    let recorder = project.hook("probe-recorder");
    succeeded(
        &recorder,
        "curl -H 'X-Key: hidden' 'https://me:hidden@api.acme.io/hidden?k=hidden'",
        "{}",
    );
    failed(&recorder, "curl https://api.acme.io", "");
    let state = project.read("~/.local/state/tenter/sessions/session-1/probes.jsonl");
    assert!(state.contains("answered") && !state.contains("hidden"), "{state}");
    let code = "fetch('https://api.acme.io/v1')";
    write(&project.hook("probe-gate"), "a.js", code).assert_silent();
    let other = project.hook("probe-gate").session("other");
    assert!(write(&other, "a.js", code).blocks());

    let transcript = project.transcript_of("unrecorded");
    transcript
        .call("m", "1", "Bash", json!({"command": "curl https://api.acme.io"}))
        .result("1", "{}", false);
    write(&other.session("unrecorded"), "a.js", code).assert_silent();
}

#[test]
fn five_services_in_any_part_of_an_edit_cost_one_block() {
    let project = Sandbox::new().file("a.ts", "one\ntwo\n");
    project.write(
        ".claude/tenter.toml",
        "[probe.services.acme]\npackages = ['@acme/sdk']\nprobe = 'acme ping'\n",
    );
    let edits = json!([
        {"old_string": "one", "new_string": "import a from '@acme/sdk'\nconst b = require(\"stripe\")"},
        {"old_string": "two", "new_string": "const h = 'api.figma.com'\naxios.create({ baseURL: 'https://api.b.io' })\nfetch(\n`https://c.io/${id}`)"},
    ]);
    let edit = || {
        project.hook("probe-gate").call("MultiEdit", json!({"file_path": "a.ts", "edits": edits}))
    };
    assert_snapshot!(edit(), @r#"
    block [probe-gate] This edit builds on what has not answered in this session:
    - acme: not probed. Try: acme ping
    - api.b.io: not probed. Try: curl -si -m 10 https://api.b.io/
    - c.io: not probed. Try: curl -si -m 10 https://c.io/
    - figma: not probed. Try: curl -si -H "X-Figma-Token: $TOKEN" https://api.figma.com/v1/me
    - stripe: not probed. Try: curl -si -u "$KEY:" https://api.stripe.com/v1/balance
    Send one harmless request to each, and say what the fallback is if it cannot be reached. Then make the edit again. For a check made another way, run: echo "probe-ok:acme"
    "#);
    edit().assert_silent();
}

#[test]
fn an_integration_is_told_from_a_mention() {
    let project = Sandbox::new()
        .file("old.py", "import twilio\n")
        .file(".claude/tenter.toml", "[probe-gate]\nignore = ['mine.io']\n");
    let gate = |session: &str| project.hook("probe-gate").session(session);
    for (file, code) in [
        ("a.py", "from google.cloud import storage"),
        ("a.py", "BASE_URL = \"https://api.acme.io\""),
        ("a.go", "import (\n\t\"github.com/slack-go/slack\"\n)"),
        ("a.rs", "use octocrab::Octocrab;"),
        ("A.java", "import com.twilio.Twilio;"),
        ("a.ts", "import {\n  WebClient,\n} from '@slack/web-api';"),
        ("a.sh", "curl -fsS https://api.acme.io/x"),
    ] {
        assert!(write(&gate(code), file, code).blocks(), "{code}");
    }
    for (file, code) in [
        (
            "a.py",
            "name = 'Stripe'; label = \"import stripe\"\nimport striped\nfrom . import github",
        ),
        ("a.py", "# import stripe\n\"\"\"\nget('https://api.stripe.com')\n\"\"\""),
        (
            "a.js",
            "f() // fetch('https://api.github.com')\n/*\nimport s from 'stripe'\n*/\nimport g from './github'",
        ),
        (
            "a.js",
            "fetch('http://localhost:3000'); fetch('http://10.0.0.1'); fetch('https://api.example.com'); fetch('https://a.mine.io')",
        ),
        (
            "a.jsx",
            "<a href=\"https://github.com/acme\" /><svg xmlns=\"http://www.w3.org/2000/svg\" />",
        ),
        ("a.html", "<link href=\"https://fonts.googleapis.com/css\">"),
        ("a.js", "params.get('a.b'); throw Error('See https://docs.acme.io')"),
        (
            "a.tsx",
            "<a href=\"https://acme.atlassian.net/browse/X-1\"><img src='https://storage.googleapis.com/b/a.png' /></a>",
        ),
        (
            "a.py",
            "print('Create a webhook at https://acme.io/x')\nraise E('See https://acme.atlassian.net/wiki')",
        ),
        (
            "a.py",
            "home = cfg.get('homepage', 'https://acme.io')\nhelp = m.get(k) or 'https://acme.io/help'",
        ),
        ("a.sh", "echo 'Install curl from https://curl.se/download'"),
        ("a.test.js", "import s from 'stripe'"),
        ("src/__mocks__/a.js", "import s from 'stripe'"),
        ("a.md", "import stripe"),
        ("old.py", "import twilio\nfrom twilio.rest import Client\n"),
    ] {
        write(&gate(code), file, code).assert_silent();
    }
}

#[test]
fn what_gh_prints_after_a_success_is_no_refusal() {
    let project = Sandbox::new();
    super::succeeded(
        &project.hook("probe-recorder"),
        "gh pr view 3",
        "title: Return 403 Forbidden for guests",
    );
    write(&project.hook("probe-gate"), "a.rs", "use octocrab::Octocrab;").assert_silent();
}
