//! Which outside services a session has reached, and how that went.

mod answer;
pub mod catalogue;
pub mod uses;

use std::collections::BTreeMap;

pub use answer::Outcome;
use catalogue::Catalogue;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::marker::Label;
use tenter::prelude::*;
use tenter::protocol::Returned;
use tenter::runs;
use tenter::shell::{Call, Flags, is_among};
use tenter::transcript::Bookmarks;

/// Subcommands with which a service's own program stays at home.
const LOCAL_WORDS: &str =
    "help version config completion alias extension info components plugins autocomplete";
const MAX_SERVICES: usize = 500;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Probes {
    pub best: BTreeMap<String, Probe>,
    pub is_recorded: bool,
    /// How far the gate has looked for probes that no recorder saw.
    pub read: Bookmarks,
}
session_state!(Probes in "probes", version 1);

#[derive(Clone, Serialize, Deserialize)]
pub struct Probe {
    pub outcome: Outcome,
    pub time: Timestamp,
    /// Empty for a service's own program, and for a check by hand.
    pub host: String,
}

impl Probes {
    pub fn take(&mut self, found: Vec<(String, Probe)>) {
        for (service, probe) in found {
            let has_room = self.best.len() < MAX_SERVICES;
            if self.best.get(&service).map_or(has_room, |best| best.outcome <= probe.outcome) {
                self.best.insert(service, probe);
            }
        }
    }
}

/// A quick test that rules out nearly every call.
pub fn may_probe(ctx: &Context) -> bool {
    let is_client = |call: &Call| {
        !runs::requests(call).is_empty() || catalogue::is_built_in_program(call.program())
    };
    ctx.event.fetched().is_some()
        || !ctx.event.visited().is_empty()
        || ctx.line().calls.iter().any(is_client)
        || !ctx.markers().is_empty()
        || !ctx.settings::<catalogue::Settings>().services.is_empty()
}

/// The probes that a call made, by service.
pub fn probes(ctx: &Context, returned: &Returned, catalogue: &Catalogue) -> Vec<(String, Probe)> {
    let mut targets: Vec<(Option<String>, String, Option<&Call>)> = Vec::new();
    for url in ctx.event.fetched().into_iter().chain(ctx.event.visited()) {
        targets.push((catalogue.or_host(&url), url.host, None));
    }
    for call in ctx.line().calls.iter().filter(|call| !call.in_background) {
        targets.extend(
            runs::requests(call)
                .into_iter()
                .map(|url| (catalogue.or_host(&url), url.host, Some(call))),
        );
        let service = catalogue.by_program(call.program()).filter(|_| goes_out(call));
        targets.extend(service.map(|it| (Some(it.into()), String::new(), Some(call))));
    }
    let calls: Vec<_> = targets.iter().map(|(.., call)| *call).collect();
    let probe = |outcome, host| Probe { outcome, time: Timestamp::now(), host };
    let judged = targets.into_iter().zip(answer::outcomes(&calls, returned));
    let made =
        judged.filter_map(|((service, host, _), outcome)| Some((service?, probe(outcome?, host))));
    let markers = ctx.markers().into_iter().filter(|it| it.label == Label::ProbeOk);
    made.chain(markers.map(|it| (catalogue.named(&it.text), probe(Outcome::Manual, String::new()))))
        .collect()
}

fn goes_out(call: &Call) -> bool {
    let flags = Flags::parse(&call.args, "");
    let is_offline_auth = flags.operand(0) == Some("auth")
        && !flags.operand(1).is_some_and(|it| is_among("status test", it));
    flags.operand(0).is_some_and(|word| !is_among(LOCAL_WORDS, word))
        && !is_offline_auth
        && !flags.has("-h --help --version")
}
