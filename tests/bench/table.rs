//! Times a row at both sizes, once it has been seen to do its work, and judges it by its target.

use std::path::PathBuf;
use std::time::Duration;

use tenter::hook::Trigger;
use tenter_testkit::{Answer, Program};

use crate::race::{Track, race};
use crate::site::Site;
use crate::snapshot::Snapshot;
use crate::spy::{self, Child};
use crate::{hooks, manager};

const PATIENCE: Duration = Duration::from_millis(350);

/// Multiples of the floor, without and with state, and of the commands that a hook runs.
const IDLE: f64 = 1.5;
const WITH_STATE: f64 = 3.0;
const WITH_COMMANDS: f64 = 1.3;

const LEGEND: &str = "\
Each figure is a ratio at the usual size and then at ten times that. `floor` is a program that does \
nothing, and `alone` is the same commands run by themselves, one after another. ✗ misses the target. \
~ misses it only because those commands are so quick: the hook adds less than three floors to them.";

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
    alone: Option<f64>,
    children: usize,
    has_state: bool,
}

pub fn print(track: &Track) {
    let hooks: Vec<_> = hooks::rows().filter(|row| track.wants(row.0)).collect();
    let commands = manager::ROWS.iter().filter(|row| track.wants(&format!("tenter {}", row.0[0])));
    let commands: Vec<_> = commands.collect();
    if hooks.is_empty() && commands.is_empty() {
        return;
    }
    let sites = [1, 10].map(Site::new);
    println!("\n{LEGEND}\n");
    println!("| Hook | Idle | Target | Work | ms | Ratio | Target | Children |");
    println!("|---|--:|---|---|--:|--:|---|--:|");
    for row in hooks {
        let [(idle, work), (large_idle, large_work)] = sites.each_ref().map(|it| hook(it, row));
        let (idle, work) = ([idle, large_idle], [work, large_work]);
        println!(
            "| {} | {} | {} | {} | {} | {} |",
            row.0,
            judged(&idle),
            row.1,
            both(&work, |it| format!("{:.1}", it.ms)),
            judged(&work),
            both(&work, |it| it.children.to_string()),
        );
    }
    println!("\n| Command | On | ms | Ratio | To | Children |\n|---|---|--:|--:|---|--:|");
    for (args, on, proof, set_up) in commands {
        let times = sites.each_ref().map(|site| {
            let input = set_up(site);
            let args = args.iter().map(|it| if *it == manager::MADE { &*input } else { it });
            let time = work(site, site.program("tenter").args(args), input, *proof);
            site.clear();
            time
        });
        println!(
            "| `tenter {}` | {on} | {} | {} | {} | {} |",
            args.join(" "),
            both(&times, |it| format!("{:.1}", it.ms)),
            both(&times, |it| format!("{:.2}", it.ratio())),
            both(&times, |it| it.baseline().into()),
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

/// Two cells: the ratios, and their target.
fn judged(times: &[Timing; 2]) -> String {
    let ratios = times.each_ref().map(|it| format!("{:.2}{}", it.ratio(), it.mark()));
    let target = both(times, |it| format!("{} {}", it.target(), it.baseline()));
    format!("{} | {target}", ratios.join(", "))
}

/// Its idle and its working time.
fn hook(site: &Site, &(name, _, proof, set_up): &Row) -> (Timing, Timing) {
    let payload = set_up(site.under_way());
    let program = |payload: &str| site.hook(name, payload).args(hooks::args(name));
    let working = Timing { has_state: true, ..work(site, program(&payload), payload, proof) };

    // Idle is the worst of its events that, with an ordinary payload, neither speak nor do the work.
    let triggers = tenter_hooks::all().find(|it| it.name == name).unwrap().on;
    let mut payloads: Vec<_> = triggers.iter().map(|it| site.ordinary(&captured(it))).collect();
    let trial = |payload: &String| {
        spy::watch(&site.track, &program(payload), payload);
        let trial = Trial::of(site, &site.snapshot(), program(payload), payload.clone());
        let Answer { stdout, stderr, .. } = &trial.answer;
        (stdout.is_empty() && stderr.is_empty() && !trial.shows(proof)).then_some(trial)
    };
    let time = |payload| Some(trial(payload)?.time(site, &site.snapshot()));
    // One that works on all of its own is idle only on an event that is not.
    payloads.push(site.ordinary("Setup"));
    let (foreign, own) = payloads.split_last().unwrap();
    let excess = |it: &Timing| it.ratio() / it.target();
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

fn work(site: &Site, program: Program, input: String, proof: Proof) -> Timing {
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
    let time = prove().time(site, &snapshot);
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

    fn time(self, site: &Site, snapshot: &Snapshot) -> Timing {
        let ours = site.track.enter(&self.program, &self.input).exiting([self.answer.code; 2]);
        let has_worker = self.children.iter().any(|it| it.is_detached);
        let awaited = self.children.into_iter().filter(|it| !it.is_detached).map(|it| it.entrant);
        // The first floor takes the cold caches that a reset leaves.
        let mut entrants = vec![site.track.floor(), site.track.floor(), ours];
        entrants.extend(awaited);
        let has_state = !self.changed.is_empty();
        let times = race(&mut entrants, PATIENCE, || _ = has_state.then(|| snapshot.restore()));
        let commands = &times[3..];
        Timing {
            ms: times[2],
            floor: times[1],
            alone: (!commands.is_empty()).then(|| commands.iter().sum()),
            children: commands.len() + usize::from(has_worker),
            has_state,
        }
    }
}

impl Timing {
    fn baseline(&self) -> &'static str {
        if self.alone.is_some() { "alone" } else { "floor" }
    }

    fn ratio(&self) -> f64 {
        self.ms / self.alone.unwrap_or(self.floor)
    }

    fn target(&self) -> f64 {
        match self.alone {
            Some(_) => WITH_COMMANDS,
            None if self.has_state => WITH_STATE,
            None => IDLE,
        }
    }

    fn mark(&self) -> &'static str {
        match self.alone {
            _ if self.ratio() <= self.target() => "",
            Some(alone) if self.ms - alone <= WITH_STATE * self.floor => " ~",
            _ => " ✗",
        }
    }
}
