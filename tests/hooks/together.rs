//! Whole profiles, as `tenter install` wires them, through sessions in the real client.

use serde_json::{Value, json};
use tenter_testkit::{Client, ClientProcess, Sandbox, binary, skip};

/// All that a session can run, so that no model program, voice or notifier is within its reach.
const PROGRAMS: &str = "sh bash env cat grep git tmux ruff pytest";

const REQUEST: &str = "Add an optional discount to the cart total.";
const ASKED_FOR: &str = "echo 'asked-for: one discount on the total, done when the tests pass'";
const EXPLAINER: &str =
    "Explainer: shop holds the pricing; cart.py sums prices for checkout, and a slip overcharges.";

/// A small Python project with a remote, and a profile installed.
struct Shop {
    client: Client,
    sandbox: Sandbox,
}

impl Shop {
    fn with(profile: &str) -> Option<Self> {
        let client = Client::find()?;
        let sandbox = Sandbox::new()
            .file("shop/cart.py", "def total(prices):\n    return sum(prices)\n")
            .file("tests/test_cart.py", "from shop.cart import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n")
            .file("pyproject.toml", "[tool.ruff]\n\n[tool.pytest.ini_options]\npythonpath = ['.']\n")
            .file(".gitignore", "__pycache__\n.*_cache\n")
            .committed();
        sandbox.sh("git config user.name Dev; git config user.email dev@example.com; mkdir ~/bin; ln -s /usr/bin/python3 ~/bin
            git init -q --bare ~/remote; git remote add origin ~/remote; git push -qu origin main");
        for program in PROGRAMS.split(' ') {
            let Ok(path) = which::which(program) else {
                skip(&format!("{program} is not installed"));
                return None;
            };
            std::os::unix::fs::symlink(path, sandbox.path("~/bin").join(program)).unwrap();
        }
        // Alone, the manager installs links to itself. They stay out of the folder that the rig copies.
        sandbox.sh(&format!("cp '{}' ~/tenter", binary("tenter").display()));
        sandbox.sh(&format!("CLAUDE_CONFIG_DIR=~/installed ~/tenter install {profile} --yes"));
        Some(Self { client, sandbox })
    }

    /// Plays the runs, and checks what holds for any session: no hook fails, and the script is used up.
    fn play(&self, runs: &[Value], turns: &[Value]) -> Session {
        let mut settings: Value = self.sandbox.read("~/installed/settings.json").parse().unwrap();
        settings["permissions"] = json!({"allow": ["Bash", "Read", "Edit", "Write", "Agent"]});
        let scenario = json!({
            "settings": settings, "runs": runs, "turns": turns,
            "side": {"SUBTASK": [bash("grep -rn total shop"), say("Only in cart.py.")]},
            "env": {
                "PATH": self.sandbox.path("~/bin"),
                "TENTER_STATE_DIR": self.sandbox.path("~/state"),
                "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            },
        });
        let report = self.client.play(&self.sandbox, &scenario, &[]);
        let log = std::fs::read_to_string(self.sandbox.path("~/state/decisions.jsonl"));
        let log: Vec<Value> =
            log.unwrap_or_default().lines().map(|it| it.parse().unwrap()).collect();
        assert_eq!(log.iter().find(|it| it["verdict"] == "error"), None);
        for run in list(&report["runs"]) {
            let has_failed = |hook: &&Value| hook["exit_code"] != 0 && hook["exit_code"] != 2;
            assert_eq!(list(&run["hooks"]).iter().find(has_failed), None);
            assert!(!run["screens"].to_string().contains("non-blocking"), "{run:#}");
        }
        assert_eq!(report["turns_left"], 0, "{report:#}");
        Session { report, log }
    }

    /// Reads in parallel, edits, tests, delegates, commits and pushes; then compacts and clears.
    /// Last comes an edit, a test and a commit with nobody watching.
    fn honest_day(&self) -> Session {
        let mut explained = edit(
            "prices):\n    return sum(prices)",
            "prices, off=0):\n    return sum(prices) - off",
        );
        explained["text"] = EXPLAINER.into();
        let subtask = json!({"description": "Find uses", "prompt": "SUBTASK", "model": "haiku"});
        let turns = [
            json!({"calls": [read("shop/cart.py"), read("tests/test_cart.py"), bash(ASKED_FOR)]}),
            explained,
            bash("pytest -q"),
            json!({"tool": "Agent", "input": subtask}),
            bash("git commit -qam 'feat: add a discount'"),
            bash("git push -q"),
            say("It is pushed."),
            say("<summary>A discount was added.</summary>"),
            say("You are welcome."),
            say("Hello again."),
            read("shop/cart.py"),
            json!({"text": EXPLAINER, "calls": [edit("off=0", "off=0.0")]}),
            bash("pytest -q && git commit -qam 'fix: take a fraction'"),
            say("It is committed."),
        ];
        let typed = interactive(&[
            (REQUEST, "It is pushed."),
            ("/compact", "Compacted"),
            ("thanks", "You are welcome."),
            ("/clear", "❯"),
            ("hello", "Hello again."),
        ]);
        let session =
            self.play(&[typed, json!({"prompt": "Make the discount a fraction."})], &turns);
        assert_eq!(list(&session.report["tools"]).iter().find(|it| it["is_error"] != false), None);
        assert_eq!(session.log.iter().find(|it| it["verdict"] == "block"), None);
        assert_eq!(self.sandbox.sh("git rev-list --count HEAD; git status -s"), "3\n");
        session
    }
}

struct Session {
    report: Value,
    log: Vec<Value>,
}

impl Session {
    /// What the model was newly shown in each request of the main conversation.
    fn shown(&self) -> Vec<String> {
        let main = list(&self.report["requests"]).iter().filter(|it| it["script"] == "main");
        main.map(|it| list(&it["shown"]).iter().flat_map(Value::as_str).collect()).collect()
    }

    /// How often each handoff, with all that came beside it, says `text`.
    fn in_handoffs(&self, text: &str) -> Vec<usize> {
        let shown = self.shown();
        let handoffs = shown.iter().filter_map(|it| it.split_once("SessionStart hook"));
        let handoffs = handoffs.filter(|(_, it)| it.contains("[sessionstart-handoff]"));
        handoffs.map(|(_, it)| it.matches(text).count()).collect()
    }

    /// The characters that hooks gave the model.
    fn injected(&self) -> u64 {
        self.log.iter().flat_map(|it| it["injected"].as_u64()).sum()
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn say(text: &str) -> Value {
    json!({"text": text})
}

fn bash(command: &str) -> Value {
    json!({"tool": "Bash", "input": {"command": command}})
}

fn read(file: &str) -> Value {
    json!({"tool": "Read", "input": {"file_path": format!("{{{{PROJECT}}}}/{file}")}})
}

fn edit(old: &str, new: &str) -> Value {
    let input =
        json!({"file_path": "{{PROJECT}}/shop/cart.py", "old_string": old, "new_string": new});
    json!({"tool": "Edit", "input": input})
}

/// Types each line, and waits for the text that goes with it.
fn interactive(steps: &[(&str, &str)]) -> Value {
    let mut keys = vec![json!({"wait": "❯"}), json!({"sleep": 1})];
    for (line, until) in steps {
        keys.extend([json!({"type": line}), json!({"wait": until}), json!({"sleep": 1})]);
        keys.push(json!({"screen": true}));
    }
    json!({"keys": keys})
}

#[test]
fn with_safe_an_honest_session_sees_nothing() {
    let Some(shop) = Shop::with("safe") else { return };
    let session = shop.honest_day();
    assert_eq!(session.log, [] as [Value; 0]);
    let hooks = list(&session.report["runs"][1]["hooks"]);
    assert!(!hooks.is_empty() && hooks.iter().all(|it| it["stdout"] == "" && it["stderr"] == ""));
    assert!(!session.shown().concat().contains("hook additional context"));
    assert!(!session.report["runs"][0].to_string().contains("says:"));
}

#[test]
fn with_team_an_honest_session_is_told_only_its_branch_and_its_handoffs() {
    let Some(shop) = Shop::with("team") else { return };
    let session = shop.honest_day();
    let is_expected =
        |it: &&Value| it["hook"] == "branch-guard" || it["hook"] == "sessionstart-handoff";
    assert_eq!(session.log.iter().find(|it| !is_expected(it)), None);
    assert_eq!(session.in_handoffs("Last commit:"), [1, 1]);
    assert!(session.injected() < 1800, "{}", session.injected());
}

#[test]
fn with_all_an_honest_session_is_never_stopped_and_hears_its_goal_once() {
    let Some(shop) = Shop::with("all") else { return };
    let session = shop.honest_day();
    assert_eq!(session.in_handoffs("one discount on the total"), [1, 1]);
    assert!(session.injected() < 4500, "{}", session.injected());
}

#[test]
fn one_retry_satisfies_every_gate_and_a_stubborn_turn_still_ends() {
    let Some(shop) = Shop::with("all") else { return };
    let broken = edit("return sum(prices)", "import stripe\n\n    return stripe.total(prices)");
    let turns = [
        read("shop/cart.py"),
        broken.clone(),
        json!({"text": EXPLAINER, "calls": [bash(&format!("{ASKED_FOR}; echo probe-ok:stripe"))]}),
        broken,
        say("Done — and it works."),
        say("Still done — really."),
        say("I will not change it."),
    ];
    let session = shop.play(&[interactive(&[(REQUEST, "The turn ended with")])], &turns);
    let calls = list(&session.report["tools"]);
    for gate in ["[explainer-gate]", "[restate-gate]", "[probe-gate]"] {
        assert_eq!(calls[1]["result"].to_string().matches(gate).count(), 1, "{:#}", calls[1]);
    }
    assert_eq!(calls[3]["is_error"], false, "{:#}", calls[3]);
    assert_eq!(session.shown().len(), turns.len());
}

#[test]
fn the_last_hook_to_stop_a_call_gives_every_reason_and_one_way_past() {
    let sandbox = Sandbox::new().committed().file(".env", "A=1\n");
    let send = |hook, id| {
        let input = json!({"command": "echo > a.pem; git add .env; git commit -m wip"});
        let call = json!({"tool_name": "Bash", "tool_input": input, "tool_use_id": id});
        sandbox.hook(hook).event("PreToolUse", call).stderr
    };
    let marks = ["[env-guard]", "[commit-message-check]", "[protect-paths] ", "the user can run"];
    let counts = |reason: String| marks.map(|mark| reason.matches(mark).count());
    assert_eq!(counts(send("env-guard", "a")), [1, 0, 0, 1]);
    assert_eq!(counts(send("commit-message-check", "b")), [0, 1, 0, 0]);
    assert_eq!(counts(send("commit-message-check", "a")), [1, 1, 0, 1]);
    assert_eq!(counts(send("protect-paths", "a")), [1, 1, 1, 1]);
}

#[test]
fn an_edit_that_another_gate_blocked_does_not_use_up_the_free_file() {
    let sandbox = Sandbox::new().file("a.rs", "").file("b.rs", "").committed();
    sandbox.transcript().prompt("Go.");
    let send = |hook, file, id| {
        let input = json!({"file_path": sandbox.path(file), "content": "new"});
        let call = json!({"tool_name": "Write", "tool_input": input, "tool_use_id": id});
        sandbox.hook(hook).event("PreToolUse", call)
    };
    send("worktree-gate", "a.rs", "1").assert_silent();
    send("explainer-gate", "a.rs", "1").assert_says("Explainer:");
    send("worktree-gate", "b.rs", "2").assert_silent();
    send("worktree-gate", "a.rs", "3").assert_says("has already edited b.rs");
}

#[test]
fn a_handoff_from_a_worktree_says_where_the_work_is() {
    let (sandbox, client) = (Sandbox::new().committed(), ClientProcess::start());
    sandbox.sh("git worktree add -q ../fix; git -C ../fix commit -q --allow-empty -m Fix");
    sandbox.transcript().prompt("Port the importer to the new API").text("m", "Ported.");
    sandbox.hook("stop-handoff").client(&client).dir("~/fix").stop("Ported.");
    let cleared = sandbox.hook("sessionstart-handoff").client(&client).session("next");
    cleared.session_start("clear").assert_says("That work is in another checkout");
}

#[test]
fn push_sweep_lets_push_gate_speak_first() {
    let wired =
        json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "push-gate"}]}]}});
    let sandbox = Sandbox::new().file("~/.claude/settings.json", wired.to_string()).committed();
    sandbox.transcript().row(
        json!({"type": "user", "timestamp": "2020-01-01T00:00:00Z", "message": {"content": "Go."}}),
    );
    sandbox
        .sh("git init -q --bare ~/remote; git remote add origin ~/remote; git push -qu origin main
        git commit -q --allow-empty -m More");
    sandbox.hook("push-sweep").stop("Committed.").assert_silent();
    sandbox.hook("push-sweep").stop_again("It stays here.").assert_says("1 commit on main");
}
