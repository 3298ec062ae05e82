//! Runs a hook: input and output, switches, the failure policy, releases and the decision log.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read, Write};
use std::time::Instant;
use std::{env, panic};

use crate::context::Context;
use crate::decisions::{self, Decision, Outcome};
use crate::hook::Hook;
use crate::protocol::{Event, EventKind, Reply};
use crate::verdict::{Level, Verdict};
use crate::wiring::Wiring;
use crate::{dirs, help, manual, objections, release, text, worker};

/// Part of what `--version` prints. The manager knows tenter's binaries by finding it in them.
pub const SIGNATURE: &str = " (tenter) ";

/// In `TENTER_SKIP`, this stands for every hook that is not a safety guard.
pub const ADVISERS: &str = "advisers";

/// The whole life of a hook's process, down to its exit code.
pub fn main(hook: &'static Hook, args: impl Iterator<Item = OsString>) -> u8 {
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|at| format!(" at {at}")).unwrap_or_default();
        let reply = failure(
            hook,
            &format!("internal error{place}: {}", panic.payload_as_str().unwrap_or("unknown")),
        );
        // An abort would not give the exit code that the failure policy needs.
        std::process::exit(emit(hook, &reply).into());
    }));
    let args: Vec<String> = args.map(|arg| arg.to_string_lossy().into_owned()).collect();
    let print = |stdout| Reply { stdout, ..Reply::default() };
    let reply = match args.first().map(String::as_str) {
        Some("-V" | "--version") => {
            print(format!("{}{SIGNATURE}{}\n", hook.name, env!("CARGO_PKG_VERSION")))
        }
        Some("-h" | "--help") => print(help::page(hook)),
        Some(worker::FLAG) if let Some(worker) = hook.worker => work(hook, worker),
        Some(flag) if let Some(filter) = hook.filter.filter(|it| it.flag == flag) => {
            filter.answer(io::stdin().lock())
        }
        _ if let Some(reply) = manual::answer(hook, &args) => reply,
        _ if io::stdin().is_terminal() => print(help::page(hook)),
        _ => answer(hook, args, io::stdin().lock()),
    };
    emit(hook, &reply)
}

/// A worker's stdout may be its lock, so it says nothing there.
fn work(hook: &Hook, worker: worker::Worker) -> Reply {
    let started = Instant::now();
    match worker::receive(io::stdin().lock()) {
        Ok((ctx, job)) => worker(&ctx, job).err().map_or_else(Reply::default, |error| {
            Run { hook, ctx: &ctx, shadow: false, started }.fail(&format!("{error:#}"))
        }),
        Err(error) => failure(hook, &format!("{error:#}")),
    }
}

fn emit(hook: &Hook, reply: &Reply) -> u8 {
    if reply.stdout.is_empty() && reply.stderr.is_empty() {
        return reply.code;
    }
    // With its streams closed, the exit code is all that a hook can still say, so no signal may end it.
    let _ = signal_hook::flag::register(signal_hook::consts::SIGPIPE, Default::default());
    let _ = io::stderr().write_all(reply.stderr.as_bytes());
    let mut stdout = io::stdout();
    let delivered = stdout.write_all(reply.stdout.as_bytes()).and_then(|()| stdout.flush()).is_ok();
    if delivered { reply.code } else { reply.code.max(failure(hook, "").code) }
}

/// Whether a value of `TENTER_SKIP` turns the hook off.
pub fn skips(names: &str, hook: &Hook) -> bool {
    let is_its = |name: &str| name == hook.name || name == ADVISERS && !hook.is_safety_guard();
    names.split(',').map(str::trim).any(is_its)
}

/// Whether another hook is wired, in the settings or in this one's plugin, and free to act.
pub fn is_at_work(ctx: &Context, hook: &Hook) -> bool {
    let plugin = dirs::from_env("CLAUDE_PLUGIN_ROOT");
    let in_plugin =
        plugin.map(|root| Wiring::read(&root.join("hooks/hooks.json"), Some(&root), &ctx.dirs));
    let mut wirings = Wiring::of_settings(&ctx.dirs).into_iter().chain(in_plugin);
    let switches = ctx.config().switches(hook);
    switches.enabled
        && !switches.shadow
        && !env::var("TENTER_SKIP").is_ok_and(|names| skips(&names, hook))
        && release::snoozed_until(&ctx.dirs, hook.name).is_none()
        && wirings.any(|it| it.json["hooks"].to_string().contains(hook.name))
}

/// The hook's reply to one payload.
pub fn answer(hook: &Hook, args: Vec<String>, input: impl Read) -> Reply {
    if env::var("TENTER_SKIP").is_ok_and(|names| skips(&names, hook)) {
        return Reply::default();
    }
    let started = Instant::now();
    let (mut event, unreadable) = match Event::read(input) {
        Ok(event) => (event, None),
        Err(error) => (Event::default(), Some(error)),
    };
    if event.is_by_hand() {
        event.infer(hook.on);
    }
    if unreadable.is_none() && !hook.takes(&event) {
        return Reply::default();
    }
    let mut ctx = Context::new(event);
    ctx.args = args;

    let switches = ctx.config().switches(hook);
    let run = Run { hook, ctx: &ctx, shadow: switches.shadow && !ctx.event.is_by_hand(), started };
    let is_on = switches.enabled && release::snoozed_until(&ctx.dirs, hook.name).is_none();
    let verdict = match unreadable {
        _ if !is_on => Ok(Verdict::PASS),
        Some(error) => Err(error),
        None => (hook.run)(&ctx),
    };
    match verdict {
        Ok(Verdict { relayed: Some(reply), .. }) => run.relay(reply),
        Ok(verdict) => run.deliver(run.settle(verdict)),
        Err(error) => run.fail(&format!("{error:#}")),
    }
}

/// A safety guard that cannot decide blocks. Any other hook stops nothing.
fn failure(hook: &Hook, cause: &str) -> Reply {
    let (code, outcome) = if hook.is_safety_guard() {
        (2, "blocked this because it could not check it")
    } else {
        (1, "failed")
    };
    Reply {
        stderr: format!("[{}] {outcome}: {}\n", hook.name, text::excerpt(cause, 500)),
        code,
        ..Reply::default()
    }
}

struct Run<'a> {
    hook: &'a Hook,
    ctx: &'a Context,
    shadow: bool,
    started: Instant,
}

impl Run<'_> {
    fn fail(&self, cause: &str) -> Reply {
        // Stopping a call with a verdict, where there is one to stop, leaves the person a way past.
        if self.hook.is_safety_guard() && self.precedes_call() && !self.ctx.event.is_by_hand() {
            let verdict = Verdict::block(format!(
                "This call could not be checked: {}",
                text::excerpt(cause, 500)
            ));
            return self.deliver(self.settle(verdict.by_rule("error")));
        }
        self.log(Outcome::Error, &Verdict::notice(text::clean(cause)), None);
        if self.shadow { Reply::default() } else { failure(self.hook, cause) }
    }

    fn relay(&self, reply: Reply) -> Reply {
        if reply.code != 0 {
            let outcome = if reply.code == 2 { Outcome::Block } else { Outcome::Error };
            let reason = format!("exit {}: {}", reply.code, text::tail(&reply.stderr, 5));
            self.log(outcome, &Verdict::notice(reason), None);
        }
        if self.shadow { Reply::default() } else { reply }
    }

    fn precedes_call(&self) -> bool {
        self.ctx.event.kind().is_some_and(EventKind::precedes_call)
    }

    /// Turns what the hook found into what is done about it, and logs that.
    fn settle(&self, mut verdict: Verdict) -> Verdict {
        if verdict.is_pass() {
            return if self.shadow { Verdict::PASS } else { verdict };
        }
        verdict.texts_mut().for_each(|text| *text = text::clean(text));
        let mut id = None;
        if let Some(stop) = verdict.stop.as_mut().filter(|_| !self.ctx.event.is_by_hand()) {
            if !release::can_ask(self.ctx) {
                stop.level = Level::Block;
            }
            id = self.precedes_call().then(|| release::call_id(self.ctx));
        }
        let id = id.as_deref();
        let outcome = match &verdict.stop {
            Some(_)
                if !self.shadow && id.is_some_and(|id| release::spend_allowance(self.ctx, id)) =>
            {
                Outcome::Allowed
            }
            Some(stop) if stop.level == Level::Block => Outcome::Block,
            Some(_) => Outcome::Ask,
            None if verdict.output.is_some() => Outcome::Redact,
            None if verdict.note.is_some() => Outcome::Note,
            None => Outcome::Notice,
        };
        self.log(outcome, &verdict, id);
        if self.shadow || outcome == Outcome::Allowed {
            return Verdict::PASS;
        }

        verdict.texts_mut().for_each(|text| *text = format!("[{}] {text}", self.hook.name));
        if let (Some(stop), Some(id), Outcome::Block, true) =
            (&mut verdict.stop, id, outcome, self.hook.is_safety_guard())
        {
            let manager = release::manager_command();
            stop.reason += &format!(
                "\nTo let this exact call through once, the user can run: {manager} allow {id}"
            );
        }
        if let (Some(stop), Some(id)) = (&mut verdict.stop, id) {
            objections::gather(self.ctx, self.hook.name, id, stop);
        }
        verdict
    }

    fn deliver(&self, mut verdict: Verdict) -> Reply {
        let event = &self.ctx.event;
        if event.kind().is_some_and(EventKind::takes_notice) {
            for problem in self.ctx.config().problems().iter().map(ToString::to_string) {
                if self.ctx.session().first_time(&problem) {
                    verdict = verdict.with_notice(format!("[tenter] {}", text::clean(&problem)));
                }
            }
        }
        match event.kind() {
            Some(kind) if !event.is_by_hand() => Reply::to_client(&verdict, kind),
            _ => Reply::to_person(&verdict),
        }
    }

    fn log(&self, outcome: Outcome, verdict: &Verdict, id: Option<&str>) {
        let event = &self.ctx.event;
        if event.is_by_hand() {
            return;
        }
        let file = event.file().map(|file| file.to_string_lossy());
        let for_model = verdict.stop.iter().map(|stop| &stop.reason).chain(&verdict.note);
        let is_delivered = !self.shadow && outcome != Outcome::Allowed;
        let decision = Decision {
            time: jiff::Timestamp::now(),
            hook: self.hook.name.into(),
            verdict: outcome,
            shadow: self.shadow,
            id: id.map(Into::into),
            rule: verdict.rule.clone(),
            reason: verdict
                .texts()
                .next()
                .map(|reason| text::excerpt(reason, 1000))
                .unwrap_or_default(),
            subject: text::excerpt(
                event.command().or(file.as_deref()).or(event.tool()).unwrap_or_default(),
                500,
            ),
            event: event.kind().map_or("", EventKind::name).into(),
            cwd: text::clean(&self.ctx.cwd().to_string_lossy()),
            session: event.session_id().map(|id| text::excerpt(id, 100)),
            micros: self.started.elapsed().as_micros() as u64,
            injected: if is_delivered {
                for_model.map(|text| text.chars().count()).sum()
            } else {
                0
            },
        };
        // A verdict stands whether or not it can be logged.
        let _ = decisions::record(&self.ctx.dirs, &decision);
    }
}
