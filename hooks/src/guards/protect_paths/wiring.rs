//! Changes to the client's settings that would switch guards off.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use tenter::prelude::*;
use tenter::shell::is_among;
use tenter::verdict::Level;
use tenter::wiring::{Entry, Wiring};
use tenter::writes::Write;
use tenter::{files, text};

use super::Objection;
use super::own::{Places, SETTINGS};

const OFF_SWITCH: &str = "disableAllHooks";
const VARIABLE_PREFIX: &str = "TENTER_";
const VARIABLES: &str = "CLAUDE_CONFIG_DIR XDG_STATE_HOME HOME";

pub fn objection(ctx: &Context, write: &Write, path: &Path, places: &Places) -> Option<Objection> {
    places.is_named(path, SETTINGS).then_some(())?;
    let read = |text| Wiring::parse(path, text, None, &ctx.dirs);
    let before = read(write.before().unwrap_or_default());
    let effect = match write.after().or(write.removes().then_some("")) {
        Some(after) => loosening(&before, &read(after))?,
        None => {
            let said = [ctx.event.command().unwrap_or_default(), write.change().1];
            let words = [OFF_SWITCH, VARIABLE_PREFIX, "CLAUDE_CONFIG_DIR", "XDG_STATE_HOME"];
            let is_named = words.iter().any(|word| said.iter().any(|text| text.contains(word)));
            let is_at_stake =
                is_named || !wires(&before).is_empty() || !plugins(&before).is_empty();
            is_at_stake.then(|| {
                "may switch tenter's hooks off, as the result cannot be known beforehand".into()
            })?
        }
    };
    let advice = "An edit that leaves tenter's hooks and variables as they are passes, if made with the Edit tool.";
    Some(Objection::new("settings", Level::Ask, effect, advice))
}

pub fn has_tenter_hooks(ctx: &Context, file: &Path) -> bool {
    !wires(&Wiring::read(file, None, &ctx.dirs)).is_empty()
}

fn loosening(before: &Wiring, after: &Wiring) -> Option<String> {
    if after.json[OFF_SWITCH] == true && before.json[OFF_SWITCH] != true {
        return Some(format!("sets `{OFF_SWITCH}`"));
    }
    if let Some((name, _)) =
        variables(after).find(|(name, value)| before.json["env"][name] != **value)
    {
        return Some(format!("sets `{}`, a variable that tenter reads", text::excerpt(name, 60)));
    }
    if plugins(before).difference(&plugins(after)).next().is_some() {
        return Some("turns off tenter's plugin".into());
    }
    let kept = wires(after);
    let is_kept =
        |(name, old): &&(&str, &Entry)| kept.iter().any(|(it, new)| it == name && covers(new, old));
    let (name, _) = *wires(before).iter().find(|wire| !is_kept(wire))?;
    Some(match after.is_dropped {
        true => "makes the client skip the whole file, and tenter's hooks with it".into(),
        false => format!("removes or weakens the hook `{name}`"),
    })
}

/// The handlers in force that run one of tenter's hooks, each with its name.
fn wires(wiring: &Wiring) -> Vec<(&'static str, &Entry)> {
    let named = wiring.entries.iter().filter(|_| !wiring.is_dropped).filter_map(|entry| {
        let launch = entry.launch.as_ref()?;
        Some((crate::named_by(&launch.program, &launch.args)?, entry))
    });
    named.collect()
}

/// Whether the new handler does all that the old one did.
fn covers(new: &Entry, old: &Entry) -> bool {
    let is_same = |key| new.fields[key] == old.fields[key];
    let mut tools = old.matcher.split('|');
    new.event == old.event
        && (new.matcher.is_empty()
            || new.matcher == "*"
            || tools.all(|tool| new.matcher.split('|').any(|it| it == tool)))
        && ["command", "args", "if", "async", "asyncRewake"].into_iter().all(is_same)
        && (is_same("onFailure") || new.fields["onFailure"] == "block")
}

fn plugins(wiring: &Wiring) -> BTreeSet<&String> {
    let listed = wiring.json["enabledPlugins"].as_object().into_iter().flatten();
    listed
        .filter(|(name, is_on)| name.starts_with("tenter@") && **is_on == true)
        .map(|(name, _)| name)
        .collect()
}

fn variables(wiring: &Wiring) -> impl Iterator<Item = (&String, &Value)> {
    let all = wiring.json["env"].as_object().into_iter().flatten();
    all.filter(|(name, _)| name.starts_with(VARIABLE_PREFIX) || is_among(VARIABLES, name))
}

/// The client has seen a project's settings change, and takes them on unless this blocks.
pub fn check_reload(ctx: &Context) -> Verdict {
    let Some(file) = ctx.event.changed_file().map(|file| ctx.cwd().join(file)) else {
        return Verdict::PASS;
    };
    let wiring = Wiring::read(&file, None, &ctx.dirs);
    // The settings in force are in this process's environment, so a variable that matches is no change.
    let is_new = |(name, value): &(&String, &Value)| {
        std::env::var(name).ok() != Some(value.as_str().map_or(value.to_string(), Into::into))
    };
    let key = match variables(&wiring).find(is_new) {
        _ if wiring.json[OFF_SWITCH] == true => OFF_SWITCH,
        Some((name, _)) => name,
        None => return Verdict::PASS,
    };
    let (file, key) = (files::one_line(&ctx.dirs.show(&file)), text::excerpt(key, 60));
    Verdict::block(format!("{file} now sets `{key}`, which can switch the guards off, so this session keeps its old settings."))
        .instead("If the user meant it, a new session takes it on. Otherwise take it out of the file.")
        .by_rule("settings")
}
