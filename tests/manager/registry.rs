//! Rules that hold for every hook, because wiring, help and docs are made from its declaration.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;
use tenter::config::Project;
use tenter::hook::{Hook, Trigger};
use tenter::protocol::EventKind::{PreSkillShellCommand, PreToolUse};
use tenter_hooks::{FAMILIES, all, find};

#[track_caller]
fn every_hook(rule: &str, holds: impl Fn(&Hook) -> bool) {
    let breakers: Vec<_> = all().filter(|hook| !holds(hook)).map(|hook| hook.name).collect();
    assert!(breakers.is_empty(), "every hook {rule}, but not {breakers:?}");
}

fn subjects(trigger: &Trigger) -> impl Iterator<Item = &str> {
    trigger.matcher.split('|')
}

#[test]
fn each_name_means_one_thing() {
    let mut seen = BTreeSet::from(["safe", "team", "all", "tenter", "completion-check"]);
    for name in FAMILIES.iter().map(|family| family.name).chain(all().map(|hook| hook.name)) {
        assert!(seen.insert(name), "{name} is taken");
        assert!(
            name.split('-').all(|word| word.bytes().all(|it| it.is_ascii_lowercase())),
            "{name}"
        );
    }
}

#[test]
fn each_hook_explains_itself() {
    every_hook("has a first line that is a whole sentence", |hook| hook.summary().ends_with('.'));
    every_hook("has an example that is a JSON object", |hook| {
        serde_json::from_str(hook.example).is_ok_and(|example: Value| example.is_object())
    });
    every_hook("names partners that exist", |hook| {
        hook.partners.iter().all(|it| find(it).is_some())
    });
}

#[test]
fn each_trigger_can_be_wired_and_fires_once() {
    let is_word = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    every_hook("matches plain names or stems", |hook| {
        hook.on.iter().flat_map(subjects).all(|name| is_word(name.trim_end_matches(".*")))
    });
    every_hook("has arguments that need no quoting", |hook| {
        hook.on.iter().flat_map(|it| it.args).all(|arg| is_word(arg))
    });
    every_hook("with wiring in a skill has a skill", |hook| {
        hook.skill.is_some() || hook.on.iter().all(|it| !it.is_in_skill)
    });
    every_hook("names each subject of an event once", |hook| {
        let mut seen = BTreeSet::new();
        hook.on.iter().all(|it| subjects(it).all(|name| seen.insert((it.event, it.args, name))))
    });
}

#[test]
fn a_safety_guard_is_waited_for_and_sees_the_commands_of_skills() {
    every_hook("that is a safety guard runs in the foreground", |hook| {
        !hook.is_safety_guard() || hook.on.iter().all(|it| !it.is_async)
    });
    every_hook("that guards Bash takes PreSkillShellCommand", |hook| {
        let sees_bash = |event| {
            hook.on
                .iter()
                .any(|it| it.event == event && subjects(it).any(|name| matches!(name, "Bash" | "")))
        };
        !hook.is_safety_guard() || sees_bash(PreToolUse) == sees_bash(PreSkillShellCommand)
    });
}

#[test]
fn each_setting_has_one_default_and_no_deadline_outlasts_its_hook() {
    let mut defaults = BTreeMap::new();
    for hook in all() {
        for table in hook.tables() {
            for setting in table.settings {
                let (name, default) =
                    (format!("{}.{}", table.name, setting.key), (setting.default)());
                assert!((setting.check)(&default).is_ok(), "{name} refuses its own default");
                assert_eq!(
                    *defaults.entry(name.clone()).or_insert(default.clone()),
                    default,
                    "{name}"
                );
            }
        }
    }
    every_hook("is given more time than its own `timeout`", |hook| {
        let own = defaults.get(&format!("{}.timeout", hook.name)).and_then(Value::as_u64);
        let given = hook.on.iter().map(|it| it.timeout.unwrap_or(hook.timeout)).max();
        // Their deadline is that of a worker which outlives them.
        ["matcha-review", "daydream"].contains(&hook.name)
            || own < Some(given.unwrap_or(hook.timeout).into())
    });
}

#[test]
fn what_sends_or_plays_something_is_set_by_the_user_alone() {
    let whole = "audio coin-rain daydream desktop-notify handoff notify-local-tts voice-queue";
    let single = "goal-pin.board_url precompact-handoff.summary vault-recall.dirs";
    let mut names = BTreeSet::new();
    for table in all().flat_map(|hook| hook.settings) {
        let users = table.settings.iter().filter(|it| matches!(it.project, Project::Never));
        names.extend(users.clone().map(|it| format!("{}.{}", table.name, it.key)));
        names.extend((users.count() == table.settings.len()).then(|| table.name.into()));
    }
    for name in whole.split(' ').chain(single.split(' ')) {
        assert!(names.contains(name), "a project can set {name}");
    }
    assert!(!names.contains("goal-pin.idle_minutes"));
}
