use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::gate::{self, StopGate};
use tenter::marker::{Label, Marker};
use tenter::prelude::*;
use tenter::prose::{COURTESY, GO_AHEADS, Prompt};
use tenter::text;

hook! {
    /// Keeps a session's purpose visible through its digressions.
    ///
    /// The first prompt of four words or more, unless it only says to carry on, is the goal until the
    /// model declares a better one with `echo "goal: ..."`. `echo "detour: ..."` and `echo detour-done`
    /// open and close a side task.
    /// The status line and `tenter sessions` show both, and the model is reminded now and then.
    ///
    /// After you have been away, and after a resume or a compaction, the model gets a recap of the
    /// goal, the detour and the last request. Subagents and headless sessions are left alone.
    name: "goal-pin",
    on: &[
        UserPromptSubmit.always().with(&["--prompt"]),
        PostToolUse.of("Bash").with(&["--record"]),
        PostToolUseFailure.of("Bash").with(&["--record"]),
        PostToolUse.of(BOARD_TOOL).with(&["--posted"]),
        SessionStart.of("resume|compact").with(&["--session"]),
        Stop.always().with(&["--stop"]),
    ],
    settings: &[Settings::TABLE],
    status_line: true,
    example: r#"{"prompt":"Move the importer to the new API"}"#,
    manual: &[Manual { usage: "--show", help: "Prints the recap.", run: show }],
    run: check,
}

settings! {
    pub struct Settings in "goal-pin" {
        /// Minutes after the end of a turn from which the next reply opens with the recap.
        #[project(Sets)]
        idle_minutes: u32 = 30,
        /// The model is reminded of an unchanged goal every this many prompts. 0 is never.
        #[project(Sets)]
        remind_every: u32 = 5,
        /// A shared board on which the model is to update the session's entry after each change.
        #[project(Never)]
        board_url: String = String::new(),
    }
}

const BOARD_TOOL: &str = "ArtifactData";
const MAX_TEXT: usize = 160;
const MAX_DETOURS: usize = 5;
const MARKERS: &str = "New goal: `echo \"goal: <text>\"`. Side task: `echo \"detour: <text>\"`, then `echo detour-done`.";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Goal {
    pub text: Option<String>,
    /// It came from a marker, and not from the first prompt.
    is_declared: bool,
    /// The current one is last.
    pub detours: Vec<String>,
    pub last_request: Option<String>,
    /// When the last turn ended, unless another has begun.
    idle_since: Option<Timestamp>,
    /// Counts the changes of goal and detour.
    revision: u32,
    /// The revision that the model was last reminded of, and the prompts since.
    noted: u32,
    prompts: u32,
    /// The last revision that was put on the board, or that a block asked for.
    posted: u32,
}
session_state!(Goal in "goal", version 1);

impl Goal {
    pub fn detour(&self) -> Option<&str> {
        self.detours.last().map(String::as_str)
    }

    fn recap(&self) -> Option<String> {
        let goal = self.text.as_deref().or(self.detour().map(|_| "not set"))?;
        let [detour, request] =
            [self.detour(), self.last_request.as_deref()].map(|it| it.unwrap_or("none"));
        Some(format!("Goal: {goal}\nDetour: {detour}\nLast request: {request}"))
    }

    fn apply(&mut self, Marker { label, text }: Marker) {
        let (before, text) =
            ((self.text.clone(), self.detours.clone()), text::excerpt(&text, MAX_TEXT));
        match label {
            Label::AskedFor if self.is_declared => {}
            Label::Goal | Label::LegDone | Label::AskedFor => {
                (self.text, self.is_declared) = (Some(text), true);
            }
            Label::Detour if self.detour() != Some(&text) => {
                self.detours.push(text);
                self.detours.drain(..self.detours.len().saturating_sub(MAX_DETOURS));
            }
            Label::DetourDone => drop(self.detours.pop()),
            Label::Detour | Label::ProbeOk => {}
        }
        self.revision += u32::from((&before.0, &before.1) != (&self.text, &self.detours));
    }

    fn on_prompt(&mut self, ctx: &Context, prompt: &Prompt) -> Verdict {
        let settings: Settings = ctx.settings();
        let is_long_ago = |since: &Timestamp| {
            Timestamp::now().duration_since(*since).as_mins() >= settings.idle_minutes.into()
        };
        let absence = self.idle_since.take().filter(is_long_ago).zip(self.recap());
        self.last_request = Some(prompt.excerpt(MAX_TEXT));
        if self.text.is_none() && names_a_goal(ctx, prompt) {
            (self.text, self.revision) = (self.last_request.clone(), self.revision + 1);
        }
        self.prompts += 1;
        let is_due = self.noted != self.revision || self.prompts == settings.remind_every;
        let note = match (absence, &self.text) {
            (Some((since, recap)), _) => format!(
                "The user is back after {}. Open your reply with this recap:\n{recap}",
                text::since(since)
            ),
            (None, Some(goal)) if is_due => {
                let kind = if self.is_declared { "Goal" } else { "Goal (provisional)" };
                let detour = self.detour().map(|it| format!("Detour: {it}\n")).unwrap_or_default();
                format!("{kind}: {goal}\n{detour}{MARKERS}")
            }
            _ => return Verdict::PASS,
        };
        (self.noted, self.prompts) = (self.revision, 0);
        Verdict::note(note)
    }
}

fn names_a_goal(ctx: &Context, prompt: &Prompt) -> bool {
    match prompt.prose().words().len() {
        ..4 => false,
        4..8 if gate::refers_back(ctx, prompt) => false,
        _ => !prompt.prose().is_wholly(GO_AHEADS, COURTESY),
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    let session = ctx.session();
    match ctx.event.kind().filter(|_| ctx.has_audience()) {
        Some(UserPromptSubmit) if let Some(prompt) = ctx.typed_prompt() => {
            return session.update(|goal: &mut Goal| goal.on_prompt(ctx, &prompt));
        }
        Some(SessionStart) => {
            let recap = session.update(|goal: &mut Goal| {
                (goal.noted, goal.prompts) = (goal.revision, 0);
                goal.recap()
            })?;
            return Ok(recap.map_or(Verdict::PASS, |it| Verdict::note(format!("{it}\n{MARKERS}"))));
        }
        Some(Stop) => return stop(ctx),
        Some(PostToolUse) if ctx.event.tool() == Some(BOARD_TOOL) && writes_to_board(ctx) => {
            session.update(|goal: &mut Goal| goal.posted = goal.revision)?;
        }
        Some(PostToolUse | PostToolUseFailure) => {
            let markers = ctx.markers();
            if !markers.is_empty() {
                session
                    .update(|goal: &mut Goal| markers.into_iter().for_each(|it| goal.apply(it)))?;
            }
        }
        _ => {}
    }
    Ok(Verdict::PASS)
}

fn writes_to_board(ctx: &Context) -> bool {
    let board = ctx.settings::<Settings>().board_url;
    !board.is_empty() && ctx.event.may_change_page(&board)
}

fn stop(ctx: &Context) -> Result<Verdict> {
    let board = ctx.settings::<Settings>().board_url;
    let gate = StopGate::once(ctx, &HOOK).filter(|_| !board.is_empty());
    let unposted = ctx.session().update(|goal: &mut Goal| {
        goal.idle_since = Some(Timestamp::now());
        goal.recap().filter(|_| goal.posted != goal.revision).map(|recap| (recap, goal.revision))
    })?;
    let Some((gate, (recap, revision))) = gate.zip(unposted) else { return Ok(Verdict::PASS) };
    let verdict = gate.block(format!(
        "The goal or the detour has changed. Update this session's entry on the board at {board}, \
        then finish. If you cannot, say so: this is asked once for each change.\n{recap}"
    ))?;
    if verdict.stop.is_some() {
        ctx.session().update(|goal: &mut Goal| goal.posted = revision)?;
    }
    Ok(verdict)
}

fn show(ctx: &Context, _: &str) -> Result<String> {
    Ok(ctx.session().read::<Goal>()?.recap().unwrap_or_else(|| "No goal is pinned yet.".into()))
}
