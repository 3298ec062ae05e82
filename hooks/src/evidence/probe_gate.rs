use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use tenter::files::{self, Source};
use tenter::gate::{EditGate, gated_file};
use tenter::prelude::*;
use tenter::shell::is_among;

use super::probe::catalogue::{self, Catalogue};
use super::probe::{self, Outcome, Probe, Probes, uses};

hook! {
    /// Finds out that a service is unreachable before code is built on it.
    ///
    /// Holds back, once for each service, an edit that imports a known SDK, names a known API's
    /// host, or requests another address on the internet, unless the session has had an answer from
    /// that service. Comments, tests, mocks and services that the file already uses are left alone.
    name: "probe-gate",
    on: &[PreToolUse.of(Tools::EDITORS)],
    settings: &[Settings::TABLE, catalogue::Settings::TABLE],
    partners: &["probe-recorder"],
    example: r#"{"tool_input":{"file_path":"pay.py","content":"import stripe\n"}}"#,
    run: check,
}

settings! {
    pub struct Settings in "probe-gate" {
        /// Blocks for each service, after which it passes for the rest of the session.
        #[project(Sets)]
        max_blocks: u32 = 1,
        /// Services and domains that need no probe.
        #[project(Adds)]
        ignore: Vec<String> = Vec::new(),
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let is_code = |file: &Path| {
        matches!(
            files::source_kind(files::name(file).as_ref()),
            Some(Source::Code | Source::Shell | Source::Markup)
        )
    };
    let file = ctx.event.file().filter(|it| is_code(it)).and_then(|_| gated_file(ctx));
    let file = file.map(|it| files::relative(&it, ctx.dirs.project()).unwrap_or(it));
    let (Some(file), [write]) = (file.filter(|it| is_product(it)), &ctx.writes()[..]) else {
        return Ok(Verdict::PASS);
    };
    let (catalogue, (old, new)) = (Catalogue::of(ctx), write.change());
    let added: HashSet<_> = write.added().iter().map(|line| line.number).collect();
    let mut services =
        Vec::from_iter(uses::services(&file, new, |it| added.contains(&it), &catalogue));
    if services.is_empty() {
        return Ok(Verdict::PASS);
    }
    let (settings, used) =
        (ctx.settings::<Settings>(), uses::services(&file, old, |_| true, &catalogue));
    let ignored: Vec<_> = settings.ignore.iter().map(|it| catalogue.named(it)).collect();
    let is_ignored = |service: &String| {
        ignored.iter().any(|it| it == service || service.ends_with(&format!(".{it}")))
    };
    services.retain(|service| !used.contains(service) && !is_ignored(service));
    let probes = probes(ctx, &catalogue)?;
    services.retain(|service| probes.get(service).is_none_or(|it| it.outcome < Outcome::Manual));

    let gate = EditGate { hook: &HOOK, max_blocks: settings.max_blocks, in_text: None };
    let blocked = gate.blocked(ctx, &services)?;
    let describe = |service: &String| {
        let outcome = match probes.get(service).map(|it| it.outcome) {
            Some(Outcome::Denied) => "the last probe was denied",
            Some(_) => "the last probe failed",
            None => "not probed",
        };
        format!("\n- {service}: {outcome}. Try: {}", catalogue.sample(service))
    };
    Ok(match &blocked[..] {
        [] => Verdict::PASS,
        [first, ..] => Verdict::block(format!(
            "This edit builds on what has not answered in this session:{}\n\
             Send one harmless request to each, and say what the fallback is if it cannot be reached. \
             Then make the edit again. For a check made another way, run: echo \"probe-ok:{first}\"",
            blocked.iter().take(20).map(describe).collect::<String>()
        )),
    })
}

fn is_product(file: &Path) -> bool {
    const STAND_INS: &str =
        "mock mocks fixture fixtures fake fakes stub stubs testdata stories e2e cypress";
    let path = file.to_string_lossy().to_lowercase();
    files::is_source(file)
        && !files::is_test(file)
        && !path.split(['/', '.', '_', '-']).any(|it| is_among(STAND_INS, it))
}

/// The recorder's, or else those in the transcript.
fn probes(ctx: &Context, catalogue: &Catalogue) -> Result<BTreeMap<String, Probe>> {
    let known = ctx.session().read::<Probes>()?;
    let Some(transcript) = ctx.transcript().filter(|_| !known.is_recorded) else {
        return Ok(known.best);
    };
    ctx.session().update(|all: &mut Probes| {
        let mut read = std::mem::take(&mut all.read);
        let is_wanted = |tool: &str| is_among("Bash WebFetch", tool) || tool.starts_with("mcp__");
        read.exchanges(transcript, is_wanted, |past| {
            let returned = past.result.as_ref().and_then(|it| it.returned());
            all.take(
                returned.map(|it| probe::probes(&past.ctx, &it, catalogue)).unwrap_or_default(),
            );
        });
        all.read = read;
        all.best.clone()
    })
}
