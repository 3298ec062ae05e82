//! Puts one transcript's prompts, calls and results to the guards, as the events that they were.

use std::collections::VecDeque;
use std::hash::Hash;
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;
use tenter::config::Config;
use tenter::context::Context;
use tenter::dirs::Dirs;
use tenter::protocol::{Event, EventKind};
use tenter::secrets::{self, Scanner};
use tenter::text;
use tenter::transcript::{Item, Row, Transcript};
use tenter::verdict::Verdict;
use tenter_hooks::guards::secret_scanner;

use super::Replay;
use super::findings::Example;

/// A call that has waited for its result through this many later calls will not get one.
const MOST_WAITING: usize = 64;

pub fn replay(replay: &Replay, transcript: &Transcript) {
    let (mut offset, mut reported, mut session) = (0, 0, None);
    for row in transcript.after(&mut offset) {
        replay.progress.inc(row.offset - reported);
        reported = row.offset;
        if let Some(cwd) = row.cwd.as_deref().filter(|_| session.is_none()) {
            session = Some(Session::new(replay, &transcript.path, cwd));
        }
        let is_older = row.time.zip(replay.since).is_some_and(|(time, since)| time < since);
        if let Some(session) = session.as_mut().filter(|_| !is_older) {
            session.take(row);
        }
    }
    replay.progress.inc(transcript.end() - reported);
    replay.findings().transcripts += usize::from(session.is_some());
}

struct Session<'a> {
    replay: &'a Replay,
    path: &'a Path,
    /// The project is where the session started.
    dirs: Dirs,
    config: Rc<Config>,
    scanner: Scanner,
    waiting: VecDeque<Event>,
}

impl<'a> Session<'a> {
    fn new(replay: &'a Replay, path: &'a Path, project: &Path) -> Self {
        let dirs = Dirs::of_project(project);
        let config = Rc::new(Config::load(&dirs));
        let scanner = Scanner::new(&config);
        Self { replay, path, dirs, config, scanner, waiting: VecDeque::new() }
    }

    fn take(&mut self, Row { time, cwd, is_sidechain, item, .. }: Row) {
        let cwd = cwd.unwrap_or_else(|| self.dirs.cwd.clone());
        match item {
            Item::Prompt(prompt) if !is_sidechain && self.is_new(time, prompt.text()) => {
                self.replay.findings().prompts += 1;
                self.judge(Event::past_prompt(prompt.text(), &cwd), time);
            }
            Item::Assistant(part) => {
                for call in part.calls {
                    let is_new = self.is_new(time, &call.id);
                    let mut event = Event::past_call(call, &cwd);
                    if is_new {
                        self.replay.findings().calls += 1;
                        event = self.judge(event, time);
                    }
                    self.waiting.truncate(MOST_WAITING);
                    self.waiting.push_front(event);
                }
            }
            Item::Results(results) => {
                for result in results {
                    let at = self.waiting.iter().position(|it| it.call_id() == Some(&result.call));
                    let call = at.and_then(|at| self.waiting.remove(at));
                    if self.is_new(time, ("result", &result.call))
                        && let Some(event) = Event::past_result(call, result, &cwd)
                    {
                        self.judge(event, time);
                    }
                }
            }
            _ => {}
        }
    }

    /// A forked session's transcript repeats the rows that it was forked from, with their times.
    fn is_new(&self, time: Option<Timestamp>, what: impl Hash) -> bool {
        time.is_none() || self.replay.findings().first_sight((time, what))
    }

    fn judge(&self, event: Event, time: Option<Timestamp>) -> Event {
        let ctx = Context::replaying(event, &self.dirs, &self.config);
        let mut has_spoken = false;
        for hook in self.replay.guards.iter().filter(|hook| hook.takes(&ctx.event)) {
            let verdict = (hook.run)(&ctx).unwrap_or_else(|error| {
                Verdict::block(format!("This call could not be checked: {error:#}"))
                    .by_rule("error")
            });
            has_spoken |= !verdict.is_pass();
            if let Some(stop) = &verdict.stop {
                // What to do next is of no use afterwards.
                let advice = ["\nInstead: ", "\n\n"].map(|start| stop.reason.find(start));
                let found =
                    &stop.reason[..advice.into_iter().flatten().min().unwrap_or(stop.reason.len())];
                let example = Example { reason: self.show(found), ..self.example(&ctx, time) };
                self.replay.findings().add_stop(hook.name, &verdict, stop.level, example);
            }
        }
        if has_spoken {
            self.note_secrets(&ctx, time);
        }
        ctx.event
    }

    fn note_secrets(&self, ctx: &Context, time: Option<Timestamp>) {
        for text in ctx.event.past_texts() {
            let found = match ctx.event.kind() {
                Some(EventKind::UserPromptSubmit) => self.scanner.find_wrapped(text),
                Some(EventKind::PreToolUse) => self.scanner.find(text),
                _ => secret_scanner::find_in_output(ctx, &self.scanner, text),
            };
            if !found.is_empty() {
                let example = self.example(ctx, time);
                self.replay.findings().add_secrets(text, found, &example);
            }
        }
    }

    fn example(&self, ctx: &Context, time: Option<Timestamp>) -> Example {
        let event = &ctx.event;
        let tool = event.tool().unwrap_or("a tool");
        let file = event.file().map(|file| format!("{tool} {}", ctx.dirs.show(file)));
        let call = event.command().or(file.as_deref()).unwrap_or(tool);
        let place = match event.kind() {
            Some(EventKind::UserPromptSubmit) => "a prompt".into(),
            Some(EventKind::PreToolUse) => self.show(call),
            _ => format!("output of {}", self.show(call)),
        };
        Example {
            time,
            place,
            reason: String::new(),
            cwd: self.show(&ctx.cwd().to_string_lossy()),
            transcript: text::clean(&self.path.to_string_lossy()),
        }
    }

    /// Cleaning alone would not know the user's own formats of secret.
    fn show(&self, text: &str) -> String {
        let head = &text[..text.floor_char_boundary(16 << 10)];
        text::excerpt(&secrets::replace(head, &self.scanner.find(head)), 300)
    }
}
