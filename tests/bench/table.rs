//! Times a row at both sizes, once it has been seen to do its work, and judges it by its target.

use std::path::PathBuf;
use std::time::Duration;

use tenter::hook::Trigger;
use tenter_testkit::{Answer, Program};

use self::Target::{Adds, Floors, Git, Like};
use crate::race::{Track, race, to_the_end};
use crate::site::Site;
use crate::snapshot::Snapshot;
use crate::spy::{self, Child};
use crate::{hooks, manager};

const PATIENCE: Duration = Duration::from_millis(350);

/// The most that a call may take. `docs/measurements.md` says which calls have which.
#[derive(Clone, Copy)]
pub enum Target {
    Floors(f64),
    /// A multiple of its commands, one of which is `git status`, and then so many milliseconds.
    Git(f64),
    /// The same multiple of a git command that it does not run, with these arguments.
    Like(&'static [&'static str]),
    /// Milliseconds on top of its commands.
    Adds(f64),
}

pub const IDLE: Target = Floors(1.5);
pub const WITH_STATE: Target = Floors(3.0);
const WITH_TOOLS: f64 = 5.0;

/// What shows that the work was done.
#[derive(Debug, Clone, Copy)]
pub enum Proof {
    /// Its answer holds this.
    Says(&'static str),
    /// It changed a file whose path holds this.
    Writes(&'static str),
    /// It, or its worker, ran a command that holds this.
    Runs(&'static str),
}

/// A hook, the work that is timed, its proof, and what sets that work up and returns its payload.
pub type Row = (&'static str, &'static str, Proof, fn(&Site) -> String);

/// One watched run.
struct Trial<'a> {
    program: Program<'a>,
    input: String,
    answer: Answer,
    children: Vec<Child>,
    changed: Vec<PathBuf>,
}

struct Timing {
    ms: f64,
    floor: f64,
    /// Of the commands that it waits for.
    alone: f64,
    target: Target,
    children: usize,
    /// Its peak memory and the most that is allowed, unless a child's peak hides it.
    megabytes: Option<(f64, f64)>,
}

pub fn print(track: &Track) {
    let hooks: Vec<_> = hooks::rows().filter(|row| track.wants(row.0)).collect();
    let commands = manager::ROWS.iter().filter(|row| track.wants(&format!("tenter {}", row.0[0])));
    let commands: Vec<_> = commands.collect();
    if hooks.is_empty() && commands.is_empty() {
        return;
    }
    let sites = [1, 10].map(Site::new);
    println!("\n| Hook | Idle | Target | Work | ms | Figure | Target | Children | MB |");
    println!("|---|--:|---|---|--:|--:|---|--:|--:|");
    for row in hooks {
        let [(idle, work), (large_idle, large_work)] = sites.each_ref().map(|it| hook(it, row));
        let (idle, work) = ([idle, large_idle], [work, large_work]);
        println!(
            "| {} | {} | {} | {} | {} | {} | {} | {} | {} |",
            row.0,
            both(&idle, Timing::figure),
            both(&idle, Timing::goal),
            row.1,
            both(&work, |it| format!("{:.1}", it.ms)),
            both(&work, Timing::figure),
            both(&work, Timing::goal),
            both(&work, |it| it.children.to_string()),
            both(&work, Timing::memory),
        );
    }
    println!("\n| Command | On | ms | Ratio | To | Children |\n|---|---|--:|--:|---|--:|");
    for (args, on, proof, set_up) in commands {
        let times = sites.each_ref().map(|site| {
            let input = set_up(site);
            let args = args.iter().map(|it| if *it == manager::MADE { &*input } else { it });
            let time = work(site, site.program("tenter").args(args), input, *proof, WITH_STATE);
            site.clear();
            time
        });
        println!(
            "| `tenter {}` | {on} | {} | {} | {} | {} |",
            args.join(" "),
            both(&times, |it| format!("{:.1}", it.ms)),
            both(&times, |it| format!("{:.2}", it.ms / it.alone.max(it.floor))),
            both(&times, |it| if it.alone > it.floor { "alone" } else { "floor" }.into()),
            both(&times, |it| it.children.to_string()),
        );
    }
}

/// One value where the two read the same.
fn both(times: &[Timing; 2], show: impl Fn(&Timing) -> String) -> String {
    let mut shown = times.each_ref().map(show).to_vec();
    shown.dedup();
    shown.join(", ")
}

/// Its idle and its working time.
fn hook(site: &Site, &(name, _, proof, set_up): &Row) -> (Timing, Timing) {
    let payload = set_up(site.under_way());
    let program = |payload: &str| site.hook(name, payload).args(hooks::args(name));
    let (when_idle, at_work) = hooks::targets(name);
    let working = work(site, program(&payload), payload, proof, at_work);

    // Idle is the worst of its events that, with an ordinary payload, neither speak nor do the work.
    let triggers = tenter_hooks::all().find(|it| it.name == name).unwrap().on;
    let mut payloads: Vec<_> = triggers.iter().map(|it| site.ordinary(&captured(it))).collect();
    let trial = |payload: &String| {
        spy::watch(&site.track, &program(payload), payload);
        let trial = Trial::of(site, &site.snapshot(), program(payload), payload.clone());
        let Answer { stdout, stderr, .. } = &trial.answer;
        (stdout.is_empty() && stderr.is_empty() && !trial.shows(proof)).then_some(trial)
    };
    let time = |payload| Some(trial(payload)?.time(site, &site.snapshot(), when_idle));
    // One that works on all of its own is idle only on an event that is not.
    payloads.push(site.ordinary("Setup"));
    let (foreign, own) = payloads.split_last().unwrap();
    let excess = |it: &Timing| it.judged().0 / it.judged().1;
    let worst = own.iter().filter_map(time).max_by(|a, b| excess(a).total_cmp(&excess(b)));
    let idle = worst.or_else(|| time(foreign)).unwrap();
    site.clear();
    (idle, working)
}

/// The name of the captured payload for a trigger.
fn captured(trigger: &Trigger) -> String {
    let mut subjects = trigger.matcher.split('|');
    let subject = subjects.clone().find(|it| *it == "Bash").or(subjects.next());
    format!("{}.{}", trigger.event.name(), subject.unwrap_or_default().trim_end_matches("__.*"))
}

fn work(site: &Site, program: Program, input: String, proof: Proof, target: Target) -> Timing {
    let snapshot = site.snapshot();
    let prove = || {
        let trial = Trial::of(site, &snapshot, program.clone(), input.clone());
        let ran: Vec<_> = trial.children.iter().map(|it| it.words.join(" ")).collect();
        assert!(
            trial.shows(proof),
            "{}: no sign of {proof:?}\n{}\nran {ran:#?}\nchanged {:#?}",
            program.command().get_program().display(),
            trial.answer,
            trial.changed
        );
        trial
    };
    let time = prove().time(site, &snapshot, target);
    // Had a round used up what the work needs, the later ones would have been idle.
    prove();
    time
}

impl<'a> Trial<'a> {
    fn of(site: &Site, snapshot: &Snapshot, program: Program<'a>, input: String) -> Self {
        let (answer, children) = spy::watch(&site.track, &program, &input);
        Self { program, input, answer, children, changed: snapshot.restore() }
    }

    fn shows(&self, proof: Proof) -> bool {
        match proof {
            Proof::Says(text) => self.answer.to_string().contains(text),
            Proof::Writes(part) => {
                self.changed.iter().any(|it| it.to_string_lossy().contains(part))
            }
            Proof::Runs(words) => self.children.iter().any(|it| it.words.join(" ").contains(words)),
        }
    }

    /// `target` holds unless it writes state or starts a command.
    fn time(self, site: &Site, snapshot: &Snapshot, target: Target) -> Timing {
        let ours = site.track.enter(&self.program, &self.input).exiting([self.answer.code; 2]);
        let has_state = !self.changed.is_empty();
        let reset = || _ = has_state.then(|| snapshot.restore());
        let children = self.children.len();
        let awaited: Vec<_> = self.children.into_iter().filter(|it| !it.is_detached).collect();
        let scans = awaited.iter().any(|it| it.is_git() && it.words.contains(&"status".into()));
        let target = match target {
            Git(_) => target,
            _ if scans && awaited.iter().all(Child::is_git) => Git(0.0),
            _ if scans => Git(WITH_TOOLS),
            _ if children > 0 => Adds(WITH_TOOLS),
            Floors(_) if has_state => WITH_STATE,
            _ => target,
        };
        // The system gives only the peak of a process and its children together.
        let theirs = awaited.iter().filter_map(|it| it.entrant.memory()).fold(0.0, f64::max);
        let peak = to_the_end(|| ours.memory()).filter(|&peak| peak > theirs * 1.1);
        let megabytes = peak.map(|it| (it, 8.0 + 3.0 * self.input.len() as f64 / 1e6));
        reset();

        let mut entrants = vec![site.track.primer(), site.track.floor(), ours];
        entrants.extend(awaited.into_iter().map(|it| it.entrant));
        if let Like(args) = target {
            entrants.push(site.track.enter(&site.track.any("git".into()).args(args), ""));
        }
        let times = race(&mut entrants, PATIENCE, reset);
        let (ms, floor, alone) = (times[2], times[1], times[3..].iter().sum());
        Timing { ms, floor, alone, target, children, megabytes }
    }
}

impl Timing {
    /// What it comes to, and the most that it may.
    fn judged(&self) -> (f64, f64) {
        match self.target {
            Floors(most) => (self.ms / self.floor, most),
            Git(more) => (self.ms / self.alone, 1.3 + more / self.alone),
            Like(_) => (self.ms / self.alone, 1.3),
            Adds(most) => (self.ms - self.alone, most),
        }
    }

    fn figure(&self) -> String {
        let (figure, most) = self.judged();
        let sign = if matches!(self.target, Adds(_)) { "+" } else { "" };
        format!("{sign}{figure:.2}{}", mark(figure <= most))
    }

    fn memory(&self) -> String {
        self.megabytes.map_or("-".into(), |(peak, most)| format!("{peak:.1}{}", mark(peak <= most)))
    }

    fn goal(&self) -> String {
        match self.target {
            Floors(most) => format!("{most} floor"),
            Git(0.0) | Like(_) => "1.3 git".into(),
            Git(more) => format!("1.3 git +{more} ms"),
            Adds(most) => format!("+{most} ms"),
        }
    }
}

fn mark(is_met: bool) -> &'static str {
    if is_met { "" } else { " ✗" }
}
