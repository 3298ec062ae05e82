use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use tenter::gate::StopGate;
use tenter::prelude::*;
use tenter::text;

use super::checks::changes::Changes;
use super::checks::{self, DID_NOT_RUN, Job, Problem, Project, Tally, check_settings, tree};

hook! {
    /// Stops a turn from ending with the project worse than it was.
    ///
    /// Before the first source edit in a project, it records the type errors and the failing tests.
    /// At the end of a turn that changed source it runs both again, and blocks on what is new. Old
    /// failures never block, and neither does one that has only moved. If the baseline could not be
    /// taken in time, failures block once.
    name: "verify-gate",
    on: &[PreToolUse.of(Tools::EDITORS).with(&["--auto-arm"]), Stop.always()],
    settings: &[Settings::TABLE, checks::CHECKS],
    manual: &[Manual { usage: "--arm", help: "Takes a baseline of the projects in this folder now.", run: arm_by_hand }],
    example: r#"{"last_assistant_message":"Done."}"#,
    self_check: checks::self_check,
    timeout: checks::HOOK_TIMEOUT,
    run: check,
}

check_settings! {
    pub struct Settings in "verify-gate", timeout = 180 {
        /// `false` compares type errors only.
        #[project(Sets)]
        tests: bool = true,
        /// Seconds that a baseline may take, at most 600. `timeout` is for the end of a turn.
        #[project(Sets)]
        arm_timeout: u64 = 60,
        /// Blocks in a row, after which the failures join the baseline.
        #[project(Sets)]
        max_blocks: u32 = 2,
        /// The most lines in a list of failures.
        #[project(Sets)]
        max_lines: usize = 20,
    }
}

impl Settings {
    fn jobs(&self) -> &[Job] {
        if self.tests { &[Job::Types, Job::Test] } else { &[Job::Types] }
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Baselines {
    /// By language and root.
    projects: BTreeMap<String, Baseline>,
}
session_state!(Baselines in "verify-gate", version 1);

#[derive(Clone, Serialize, Deserialize)]
struct Baseline {
    /// A file from which the project is found again.
    file: PathBuf,
    /// The commit from which the source's changes are counted.
    origin: Option<String>,
    /// The state of the source when it was last checked.
    fingerprint: String,
    /// By job. One that is missing is unknown.
    parts: BTreeMap<String, Part>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Part {
    failures: Tally,
    /// How many of them may hide others, as a test file that does not load does.
    blind_spots: usize,
}

/// What a job finds now.
#[derive(Default)]
struct Findings {
    failures: Vec<Problem>,
    part: Part,
    is_partial: bool,
    /// The end of the output, where the failures' names say too little.
    detail: String,
}

fn check(ctx: &Context) -> Result<Verdict> {
    let settings: Settings = ctx.settings();
    if ctx.event.kind() == Some(Stop) {
        return verify(ctx, &settings);
    }
    let project = ctx.event.file().and_then(|file| Project::of(ctx, file));
    let project =
        project.filter(|it| it.language.is_among(&settings.languages) && !ctx.event.is_by_hand());
    let Some(project) = project else { return Ok(Verdict::PASS) };
    if !ctx.session().peek::<Baselines>().projects.contains_key(&key(&project)) {
        // The state stays locked while the baseline is taken, which is what holds back parallel edits.
        let deadline = checks::deadline(settings.arm_timeout);
        ctx.session().update(|all: &mut Baselines| {
            all.projects
                .entry(key(&project))
                .or_insert_with(|| baseline(&project, &settings, deadline));
        })?;
    }
    Ok(Verdict::PASS)
}

fn arm_by_hand(ctx: &Context, _: &str) -> Result<String> {
    let settings: Settings = ctx.settings();
    let mut projects = BTreeMap::new();
    for project in
        tree::walk(&std::env::current_dir()?).filter_map(|it| Project::of(ctx, it.path()))
    {
        if project.language.is_among(&settings.languages) {
            projects.entry(key(&project)).or_insert(project);
        }
    }
    ensure!(!projects.is_empty(), "there is no project here that it can check");
    let mut lines = Vec::new();
    for (key, project) in projects {
        let taken = baseline(&project, &settings, checks::deadline(settings.arm_timeout));
        let describe = |job: &Job| match taken.parts.get(job.name()) {
            Some(part) => {
                format!("{}: {}", job.name(), text::count(part.failures.total(), "failure"))
            }
            None => format!("{}: unknown", job.name()),
        };
        let parts: Vec<_> = settings.jobs().iter().map(describe).collect();
        lines.push(format!(
            "Armed for {} in {} ({}).",
            project.language.name,
            ctx.dirs.show(&project.root),
            parts.join(", ")
        ));
        ctx.session().update(|all: &mut Baselines| drop(all.projects.insert(key, taken)))?;
    }
    Ok(lines.join("\n"))
}

fn key(project: &Project) -> String {
    format!("{} {}", project.language.name, project.root.display())
}

fn baseline(project: &Project, settings: &Settings, deadline: Instant) -> Baseline {
    let known = |job: &Job| {
        let findings = find(project, *job, deadline).ok().filter(|it| !it.is_partial)?;
        Some((job.name().into(), findings.part))
    };
    let parts = settings.jobs().iter().filter_map(known).collect();
    let origin = Changes::origin(project);
    let fingerprint = Changes::since(origin.as_deref(), project).fingerprint();
    Baseline { file: project.file.clone(), origin, fingerprint, parts }
}

fn find(project: &Project, job: Job, deadline: Instant) -> Result<Findings> {
    let Some(check) = project.check(job, &[])? else { return Ok(Findings::default()) };
    let outcome = check.run(deadline)?;
    let failures = outcome.errors();
    let blind_spots = failures.iter().filter(|it| it.code == DID_NOT_RUN).count();
    let detail = if blind_spots > 0 { text::tail(&outcome.readable(), 10) } else { String::new() };
    let part = Part { failures: Tally::of(&failures), blind_spots };
    Ok(Findings { failures, part, is_partial: outcome.is_partial, detail })
}

fn verify(ctx: &Context, settings: &Settings) -> Result<Verdict> {
    let mut baselines = ctx.session().peek::<Baselines>().projects;
    if baselines.is_empty() {
        return Ok(Verdict::PASS);
    }
    let Some(gate) = StopGate::up_to(ctx, &HOOK, settings.max_blocks)? else {
        return Ok(Verdict::PASS);
    };
    let mut review = Review {
        settings,
        deadline: checks::deadline(settings.timeout),
        gives_up: gate.is_at_cap(),
        reports: Vec::new(),
        notices: Vec::new(),
    };
    for (known_as, baseline) in &mut baselines {
        // The project may be gone, or have been split.
        if let Some(project) = Project::of(ctx, &baseline.file).filter(|it| key(it) == *known_as) {
            review.project(&project, baseline);
        }
    }
    ctx.session().update(|all: &mut Baselines| all.projects.extend(baselines))?;

    let list = review.reports.join("\n");
    let mut verdict = Verdict::PASS;
    if !list.is_empty() {
        verdict = gate.block(format!("{list}\nFix what your changes broke, then finish."))?;
        if verdict.is_pass() {
            verdict =
                Verdict::notice(format!("The turn ended with these failures unfixed.\n{list}"));
        }
    }
    Ok(review.notices.into_iter().fold(verdict, Verdict::with_notice))
}

struct Review<'a> {
    settings: &'a Settings,
    deadline: Instant,
    /// The gate has blocked enough, so what is new now is old from here on.
    gives_up: bool,
    reports: Vec<String>,
    notices: Vec<String>,
}

impl Review<'_> {
    fn project(&mut self, project: &Project, baseline: &mut Baseline) {
        let changes = Changes::since(baseline.origin.as_deref(), project);
        if changes.fingerprint() == baseline.fingerprint {
            return;
        }
        let mut is_settled = true;
        let mut parts = baseline.parts.clone();
        for &job in self.settings.jobs() {
            match find(project, job, self.deadline) {
                Ok(findings) => {
                    is_settled &=
                        self.compare(project, job, baseline.parts.get(job.name()), &findings);
                    parts.insert(job.name().into(), findings.part);
                }
                Err(cause) => {
                    self.notices.extend(project.ctx.could_not_run("The verification", cause).notice)
                }
            }
        }
        for (job, part) in parts {
            let known = baseline.parts.entry(job).or_insert(part.clone());
            // A new failure can hide old ones, which must still be old when they show again.
            if is_settled && self.reports.is_empty() && part.blind_spots <= known.blind_spots {
                *known = part;
            } else if is_settled {
                known.failures.absorb(part.failures);
                known.blind_spots = known.blind_spots.min(part.blind_spots);
            }
        }
        if is_settled {
            // Taken again, since the tools may have rewritten some of the files.
            baseline.fingerprint = changes.fingerprint();
        }
    }

    /// Reports what is new. `false` if that should block again while it stays.
    fn compare(
        &mut self,
        project: &Project,
        job: Job,
        before: Option<&Part>,
        now: &Findings,
    ) -> bool {
        let mut known = before.cloned().unwrap_or_default().failures;
        let new: Vec<_> = now.failures.iter().filter(|it| !known.take(it)).collect();
        if new.is_empty() {
            return true;
        }
        let is_certain = before.is_some_and(|it| it.blind_spots <= now.part.blind_spots);
        let what =
            text::count(new.len(), if job == Job::Test { "failing test" } else { "type error" });
        let (dirs, place) = (&project.ctx.dirs, project.ctx.dirs.show(&project.root));
        let list = checks::report(dirs, &new, None, self.settings.max_lines);
        self.reports.push(match is_certain {
            true => format!("{place} has {what} that it did not have before your edits:\n{list}"),
            false => format!("{place} has {what}. There is no baseline to compare with, so this may be old:\n{list}"),
        });
        self.reports
            .extend(new.iter().any(|it| it.code == DID_NOT_RUN).then(|| now.detail.clone()));
        self.gives_up || !is_certain
    }
}
