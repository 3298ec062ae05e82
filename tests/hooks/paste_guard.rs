use std::os::unix::fs::PermissionsExt;

use insta::assert_snapshot;
use serde_json::{Value, json};
use tenter::secrets::{label, sample};
use tenter_testkit::{Program, Sandbox};

use crate::secret_scanner::{assert_nowhere, token};

/// With no clipboard program but the sandbox's own.
fn guard(sandbox: &Sandbox) -> Program<'_> {
    sandbox.hook("paste-guard").env("PATH", sandbox.path("~/bin"))
}

fn sanitized(sandbox: &Sandbox, text: &str) -> String {
    let answer = guard(sandbox).args(["--sanitize"]).stdin(text);
    assert_eq!(answer.code, i32::from(answer.stdout != text));
    answer.stdout
}

#[test]
fn personal_data_is_replaced_and_its_look_alikes_are_not() {
    let sandbox = Sandbox::new().file("~/.gitconfig", "[user]\nemail = Me@northwind.io\n");
    for (kind, value) in [
        ("payment-card", "4012 8888 8888 1881"),
        ("payment-card", "5555-5555-5555-4444"),
        ("payment-card", "378282246310005"),
        ("iban", "DE89 3704 0044 0532 0130 00"),
        ("iban", "GB82WEST12345698765432"),
        ("us-ssn", "536-22-1847"),
        ("uk-nino", "AB 12 34 56 C"),
        ("email-address", "dana.o'neil+ci@mail.northwind.co.uk"),
        ("email-address", "zoë@163.com"),
    ] {
        let clean = sanitized(&sandbox, &format!("Use {value} and ({value})."));
        assert_eq!(clean, format!("Use {0} and ({0}).", label(kind)));
        guard(&sandbox).prompt(&clean).assert_silent();
    }
    for harmless in [
        "4012 8888 8888 1882, 1234567812345670, 0.4012888888881881, id-4012888888881881",
        "DE88 3704 0044 0532 0130 00",
        "000-12-3456 666-12-3456 2026-01-04 536-22-18470 1-536-22-1847",
        "QQ123456C AB123456E",
        "a@example.com, a@mail.example.org, a@shop.test, me@northwind.io",
        "git@github.com:a/b.git, react@18.2.0, a@1.0.0-beta.rc, @types/node@latest, logo@2x.png",
        "ssh -p 22 root@db.northwind.io, scp a app@db.northwind.io:/srv, https://ci@git.northwind.io/a",
    ] {
        assert_eq!(sanitized(&sandbox, harmless), harmless);
    }
}

#[test]
fn a_wrapped_token_and_a_cut_key_go_whole() {
    let (sandbox, token) = (Sandbox::new(), token());
    let long = format!("sk-ant-api03-{}AA", sample("long", 93));
    let key =
        format!("{0}BEGIN RSA PRIVATE KEY{0}\n{1}\n{2}", "-----", sample("a", 64), sample("b", 11));
    let wrap = |text: &str, at: usize, gap: &str| [&text[..at], &text[at..]].join(gap);
    for secret in [
        wrap(&token, 6, "\n"),
        wrap(&token, 22, "\r\n    "),
        wrap(&token, 37, "\n"),
        wrap(&wrap(&long, 90, "\n"), 50, " \\\n"),
        token.clone(),
        key,
    ] {
        let clean = sanitized(&sandbox, &format!("It is\n{secret}\nThanks for looking"));
        let rest = clean.split_once(']').map_or("", |(_, rest)| rest.trim_start());
        assert!(clean.starts_with("It is\n[") && rest == "Thanks for looking", "{secret}: {clean}");
    }
    let huge = format!("{}{token}", "An ordinary line.\n".repeat(100_000));
    assert!(guard(&sandbox).prompt(&huge).blocks());
}

#[test]
fn the_clean_copy_goes_to_a_clipboard_that_works_or_else_to_a_private_file() {
    let (sandbox, token) = (Sandbox::new().file("~/bin/pbcopy", "#!/bin/sh\nexit 1\n"), token());
    let prompt = format!("Mail {token} to dana@northwind.io");
    let clean = format!("Mail {} to {}", label("github-token"), label("email-address"));

    let answer = guard(&sandbox).prompt(&prompt);
    assert_eq!(answer.json()["hookSpecificOutput"]["suppressOriginalPrompt"], true);
    let file = answer.stderr.split_whitespace().find(|word| word.ends_with(".txt.")).unwrap();
    let file = file.trim_end_matches('.');
    assert_eq!(sandbox.read(file), clean);
    assert_eq!(sandbox.path(file).metadata().unwrap().permissions().mode() & 0o077, 0);

    sandbox.write("~/bin/xclip", "#!/bin/sh\n/bin/cat > ~/clipboard\n");
    assert_snapshot!(guard(&sandbox).prompt(&prompt), @r"
    block [paste-guard] This prompt was not sent. It holds 1 email-address, 1 github-token.
    A clean copy is on the clipboard. Send that instead.
    To send it as it is, start it with `raw:`.
    ");
    assert_eq!(sandbox.read("~/clipboard"), clean);
    assert_nowhere(&sandbox, &token[4..16]);
    assert_nowhere(&sandbox, "dana@");

    guard(&sandbox).prompt(&format!("raw: {prompt}")).assert_silent();
    guard(&sandbox).prompt(&format!("<task-notification>{prompt}")).assert_silent();
}

#[test]
fn settings_choose_what_counts() {
    let image = json!({"prompt": "[Image #1]", "attachments": [{"type": "image"}]});
    guard(&Sandbox::new()).event("UserPromptSubmit", image.clone()).assert_silent();
    let sandbox =
        Sandbox::new().file(".claude/tenter.toml", "[paste-guard]\nimages = true\npii = false");
    assert!(guard(&sandbox).event("UserPromptSubmit", image).assert_says("1 image").blocks());
    assert!(guard(&sandbox).prompt("dana@northwind.io").blocks());

    for setting in ["pii = false", "emails = false", "allow_domains = ['Northwind.io']"] {
        let sandbox =
            Sandbox::new().file("~/.claude/tenter.toml", format!("[paste-guard]\n{setting}"));
        guard(&sandbox).prompt("dana@eu.northwind.io").assert_silent();
        assert!(guard(&sandbox).prompt(&token()).blocks());
    }
}

fn audit(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    let lines = sandbox.sh(&format!("cat {folder}/????-??.jsonl"));
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_audit_log_has_one_redacted_line_for_each_prompt() {
    let sandbox =
        Sandbox::new().file(".claude/tenter.toml", "[audit-log]\nredact = false\ndir = '.'");
    let prompt = format!(
        "{} dana@northwind.io\n{{\"user\":\"forged\"}}\n{}",
        token(),
        "long ".repeat(20_000)
    );
    std::thread::scope(|scope| {
        for session in 0..8 {
            let hook = sandbox.hook("audit-log").session(&format!("s{session}"));
            let prompt = &prompt;
            scope.spawn(move || assert_eq!(hook.prompt(prompt).code, 0));
        }
    });
    let records = audit(&sandbox, "~/.local/state/tenter/audit");
    assert_eq!(records.len(), 8);
    for record in &records {
        assert_eq!((&record["redactions"], &record["cwd"]), (&json!(2), &json!(sandbox.project)));
        assert_eq!(record["user"], sandbox.sh("id -un").trim());
        assert!(record["time"].as_str().unwrap().ends_with('Z') && record["session"].is_string());
    }
    assert_nowhere(&sandbox, &token()[4..16]);
    assert_eq!(sandbox.sh("ls -A"), ".claude\n");
}

#[test]
fn the_audit_log_outlasts_the_state_that_is_pruned() {
    let (sandbox, state) = (Sandbox::new(), "~/.local/state/tenter");
    // A notice that is given once leaves a session's folder behind.
    let leave_state = |session| {
        sandbox.write("~/.claude/tenter.toml", "audit-log.dir = '/dev/null/a'");
        sandbox.hook("audit-log").session(session).prompt("a").assert_says("not being recorded");
        sandbox.write("~/.claude/tenter.toml", "");
    };
    leave_state("bygone");
    sandbox.hook("audit-log").session("bygone").prompt("first").assert_silent();
    sandbox.sh(&format!("cd {state}; mv audit/*.jsonl audit/2001-01.jsonl; find . -exec touch -t 200101010000 {{}} +"));
    let bygone = || sandbox.sh(&format!("find {state} -name '*bygone*'"));
    assert_ne!(bygone(), "");

    leave_state("new");
    sandbox.hook("audit-log").session("new").prompt("second").assert_silent();
    assert_eq!(bygone(), "");
    let records = audit(&sandbox, &format!("{state}/audit"));
    assert_eq!(Vec::from_iter(records.iter().map(|it| &it["text"])), ["first", "second"]);
}

#[test]
fn the_audit_log_goes_where_the_user_says_and_tells_of_a_failure_once() {
    let sandbox =
        Sandbox::new().file("~/.claude/tenter.toml", "[audit-log]\nredact = false\ndir = 'logs'");
    let hook = sandbox.hook("audit-log");
    hook.prompt(&token()).assert_silent();
    assert_eq!(audit(&sandbox, "~/logs")[0]["text"], token());

    sandbox.sh("mv ~/logs ~/old && touch ~/logs");
    assert!(!hook.prompt("a").assert_says("not being recorded").stops());
    hook.prompt("b").assert_silent();
}

#[test]
fn each_clipboard_program_is_used_unless_that_is_off_and_the_log_has_counts() {
    for program in ["pbcopy", "wl-copy", "xsel"] {
        let sandbox =
            Sandbox::new().file(format!("~/bin/{program}"), "#!/bin/sh\n/bin/cat > ~/clipboard\n");
        guard(&sandbox).prompt("Mail dana@northwind.io").assert_says("on the clipboard");
        sandbox.write("~/.claude/tenter.toml", "paste-guard.clipboard = false");
        guard(&sandbox).prompt("Ask dana@northwind.io").assert_says(".txt.");
        assert_eq!(sandbox.read("~/clipboard"), format!("Mail {}", label("email-address")));
        assert_eq!(
            sandbox.sh("grep -rh '1 email-address' ~/.local/state/tenter").lines().count(),
            2
        );
    }
}
