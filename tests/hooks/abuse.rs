//! Every hook in the registry, with bad input and in bad surroundings, keeps to the failure policy.

use std::fs::{self, File};
use std::process::Stdio;

use serde_json::{Value, json};
use tenter::hook::Hook;
use tenter::protocol::{Event, MAX_PAYLOAD};
use tenter_testkit::{Answer, Program, Sandbox, binary, workspace};

/// A repository where git and the shell are the only programs, so that no hook finds a tool to run.
fn bare_machine() -> Sandbox {
    let sandbox = Sandbox::new().file("src/app.py", "port = 80\n").committed();
    sandbox.sh("mkdir ~/bin; for it in git sh rmdir; do ln -s \"$(command -v $it)\" ~/bin/; done");
    sandbox
}

fn hooks() -> impl Iterator<Item = &'static Hook> {
    tenter_hooks::all().filter(|hook| !hook.on.is_empty())
}

fn start<'a>(sandbox: &'a Sandbox, hook: &Hook) -> Program<'a> {
    sandbox.hook(hook.name).env("PATH", sandbox.path("~/bin"))
}

/// What the real client was seen to send, moved into the sandbox's project.
fn captured(sandbox: &Sandbox) -> Vec<Value> {
    let mut files: Vec<_> = fs::read_dir(workspace().join("tests/payloads"))
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    files.retain(|file| tenter::files::name(file).starts_with(char::is_uppercase));
    files.sort();
    let read = |file: &std::path::PathBuf| {
        let text = fs::read_to_string(file).unwrap();
        let event = Event::read(text.as_bytes()).unwrap();
        assert!(tenter::files::name(file).starts_with(event.kind().unwrap().name()));
        let cwd = event.cwd().unwrap().to_str().unwrap();
        serde_json::from_str(&text.replace(cwd, sandbox.project.to_str().unwrap())).unwrap()
    };
    assert!(files.len() > 70);
    files.iter().map(read).collect()
}

/// For each way that a hook is wired, a payload that reaches it.
fn one_for_each_trigger<'a>(
    hook: &Hook,
    payloads: &'a [Value],
) -> Vec<(&'static [&'static str], &'a Value)> {
    let reaching = |trigger: &tenter::hook::Trigger| {
        let takes = |payload: &&Value| {
            let event = Event::from(payload.as_object().unwrap().clone());
            event.kind() == Some(trigger.event) && hook.takes(&event)
        };
        Some((trigger.args, payloads.iter().find(takes)?))
    };
    hook.on.iter().filter_map(reaching).collect()
}

/// The payload with each of its fields left out, and with each of another type.
fn damaged(payload: &Value) -> Vec<Value> {
    let mut variants = Vec::new();
    for (key, value) in
        payload.as_object().into_iter().flatten().filter(|(key, _)| *key != "hook_event_name")
    {
        let inner = if key.starts_with("tool_") { damaged(value) } else { Vec::new() };
        let mistyped = if value.is_string() { json!([7]) } else { json!("text") };
        for replacement in inner.into_iter().chain([mistyped]).map(Some).chain([None]) {
            let mut fields = payload.as_object().unwrap().clone();
            fields.remove(key);
            fields.extend(replacement.map(|it| (key.clone(), it)));
            variants.push(fields.into());
        }
    }
    variants
}

fn has_failed(hook: &Hook, answer: &Answer) -> bool {
    answer.code == 1
        || answer.code > 2
        || answer.stderr.contains("internal error")
        || answer.stops() && hook.is_safety_guard()
}

#[test]
fn no_hook_fails_on_a_captured_payload_or_on_missing_and_mistyped_fields() {
    let sandbox = bare_machine();
    let (payloads, mut faults) = (captured(&sandbox), Vec::new());
    for hook in hooks() {
        let whole = payloads.iter().map(|payload| (&[][..], payload.clone()));
        let broken = one_for_each_trigger(hook, &payloads)
            .into_iter()
            .flat_map(|(args, payload)| damaged(payload).into_iter().map(move |it| (args, it)));
        for (args, payload) in whole.chain(broken) {
            let answer = start(&sandbox, hook).args(args).stdin(payload.to_string());
            faults.extend(
                has_failed(hook, &answer)
                    .then(|| format!("{} on {payload:.300}: {answer}", hook.name)),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn on_unreadable_input_a_safety_guard_blocks_and_any_other_hook_says_one_line() {
    let sandbox = bare_machine();
    let huge = sandbox.path("~/huge");
    File::create(&huge).unwrap().set_len(MAX_PAYLOAD + 1).unwrap();
    for hook in hooks() {
        let too_large =
            start(&sandbox, hook).command().stdin(File::open(&huge).unwrap()).output().unwrap();
        let too_large =
            (too_large.status.code().unwrap(), String::from_utf8(too_large.stderr).unwrap());
        assert!(too_large.1.contains("64 MB"), "{}: {too_large:?}", hook.name);
        let others = ["", "{\"cut\": ", "[]"]
            .map(|input| start(&sandbox, hook).stdin(input))
            .map(|it| (it.code, it.stderr));
        for (code, said) in others.into_iter().chain([too_large]) {
            assert_eq!(
                (code, said.lines().count()),
                (if hook.is_safety_guard() { 2 } else { 1 }, 1),
                "{}: {said}",
                hook.name
            );
        }
    }
}

#[test]
fn bad_surroundings_never_crash_a_hook_or_lift_a_guards_stop() {
    let sandbox = bare_machine();
    let (payloads, mut faults) = (captured(&sandbox), Vec::new());
    let surroundings = [
        ("a deleted directory", "cd \"$GONE\" && rmdir \"$GONE\""),
        ("no HOME", "unset HOME"),
        ("no git", "PATH=/nowhere"),
        ("an unwritable state folder", "export TENTER_STATE_DIR=/dev/null/state"),
        ("a closed stdout", "exec >&-"),
    ];
    for hook in hooks() {
        for (name, setup) in surroundings {
            let run = |args: &[&str], dir: &str, input: &str| {
                fs::create_dir_all(sandbox.path("~/gone")).unwrap();
                let shell = sandbox
                    .program("/bin/sh")
                    .args(["-c", &format!("{setup}; exec \"$0\" \"$@\"")])
                    .dir(dir);
                shell
                    .args([binary(hook.name)])
                    .args(args)
                    .env("PATH", sandbox.path("~/bin"))
                    .env("GONE", sandbox.path("~/gone"))
                    .stdin(input)
            };
            for (args, payload) in one_for_each_trigger(hook, &payloads) {
                let mut payload = payload.clone();
                if setup.contains("GONE") {
                    payload["cwd"] = json!(sandbox.path("~/gone"));
                }
                let answer = run(args, ".", &payload.to_string());
                // An adviser may fail here, with one line, which stops nothing.
                let is_allowed = answer.code == 1
                    && !hook.is_safety_guard()
                    && answer.stderr.lines().count() == 1
                    && !answer.stderr.contains("internal error");
                faults.extend(
                    (has_failed(hook, &answer) && !is_allowed)
                        .then(|| format!("{} with {name}: {answer}", hook.name)),
                );
            }
            if hook.is_safety_guard()
                && hook.drill.is_none()
                && !run(&[], ".", hook.example).blocks()
            {
                faults.push(format!("{} with {name} lets its example through", hook.name));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_ask_that_cannot_be_delivered_is_a_block() {
    let sandbox = bare_machine();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let payload = json!({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "git push -f"}});
    let input = tenter::process::file_holding(payload.to_string().as_bytes()).unwrap();
    let status = sandbox
        .hook("firewall")
        .command()
        .stdin(input)
        .stdout(writer)
        .stderr(Stdio::null())
        .status();
    assert_eq!(status.unwrap().code(), Some(2));
}
