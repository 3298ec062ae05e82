use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tenter::gate::StopGate;
use tenter::prelude::*;
use tenter::prose::{self, Prompt, Prose};
use tenter::text;
use tenter::transcript::{Row, Transcript};

hook! {
    /// Keeps a question from vanishing under the work that came with it.
    ///
    /// When a prompt holds both work and a question, the question is pinned and shown in the status
    /// line, and the model is asked to answer it on a line that starts with `Answer:`. A turn that
    /// ends without one is continued, once.
    ///
    /// A prompt that only asks, a polite request ("can you add...?") and a tag ("ok?") pin nothing.
    name: "open-question",
    on: &[UserPromptSubmit.always().with(&["--prompt"]), Stop.always().with(&["--stop"])],
    settings: &[Settings::TABLE],
    status_line: true,
    example: r#"{"prompt":"Fix the failing test. Why was it passing before?"}"#,
    manual: &[
        Manual { usage: "--pin TEXT", help: "Pins a question.", run: pin },
        Manual { usage: "--resolve", help: "Clears the open questions.", run: resolve },
        Manual { usage: "--show", help: "Prints the open questions.", run: show },
    ],
    run: check,
}

settings! {
    pub struct Settings in "open-question" {
        /// The further prompts that an unanswered question stays pinned for.
        #[project(Sets)]
        max_turns: u32 = 6,
        /// The minutes after which a prompt unpins it.
        #[project(Sets)]
        max_minutes: u32 = 30,
    }
}

const PER_PROMPT: usize = 3;
const MAX_OPEN: usize = 9;
const MAX_TEXT: usize = 200;

const LEAD_INS: &[&str] =
    &["and", "also", "then", "so", "now", "but", "oh", "ok", "okay", "hey", "btw"];
const POLITE: &[&str] =
    &["can|could|would|will you|u", "do you mind", "mind", "please", "any chance you"];
/// A request in another guise, and the guess of a compiler whose message was pasted.
const NO_QUESTIONS: &[&str] = &["why dont you [also|just]", "did you mean|forget"];
const ASKS_TO_BE_TOLD: &[&str] =
    &["can|could|would|will you|u * explain|tell|clarify|remind|say|know"];
const ASKING: &[&str] =
    &["why|what|whats|how|when|where|which|who|is|are|does|do|did|should|can|will"];
const TAGS: &[&str] = &[
    "ok|okay|k|right|alright|yes|yeah|no|eh|huh|please|cool|good|understood|clear|agreed|deal",
    "got it",
    "make|makes sense",
    "does that make sense",
    "sound|sounds good|ok|okay",
    "all right",
    "is that ok|okay|clear",
    "will|would|can|could you",
    "you know",
];

#[derive(Serialize, Deserialize)]
pub struct Question {
    pub text: String,
    asked: Timestamp,
    turns: u32,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Pin {
    pub questions: Vec<Question>,
    /// Where in the transcript an answer may start.
    offset: u64,
    has_blocked: bool,
}
session_state!(Pin in "open-question", version 1);

impl Pin {
    fn add(&mut self, ctx: &Context, text: String) {
        self.questions.retain(|open| open.text != text);
        self.questions.push(Question { text, asked: Timestamp::now(), turns: 0 });
        self.questions.drain(..self.questions.len().saturating_sub(MAX_OPEN));
        (self.offset, self.has_blocked) = (ctx.transcript().map_or(0, |it| it.end()), false);
    }

    /// The transcript is asked for only if the closing message has no answer.
    fn is_answered(&self, ctx: &Context, transcript: fn(&Context) -> Option<Transcript>) -> bool {
        let answers = |text: &str| !prose::labelled(text, "Answer").is_empty();
        let in_transcript = || {
            let transcript = transcript(ctx)?;
            let rows = transcript.back_to(self.offset).filter(|row| !row.is_sidechain);
            rows.filter_map(Row::into_part).find(|part| answers(&part.text))
        };
        ctx.event.closing_message().is_some_and(answers) || in_transcript().is_some()
    }

    fn list(&self) -> String {
        self.questions.iter().map(|it| format!("- \"{}\"\n", it.text)).collect()
    }
}

fn check(ctx: &Context) -> Result<Verdict> {
    match ctx.event.kind().filter(|_| ctx.has_audience()) {
        Some(UserPromptSubmit) if let Some(prompt) = ctx.typed_prompt() => on_prompt(ctx, &prompt),
        Some(Stop) => on_stop(ctx),
        _ => Ok(Verdict::PASS),
    }
}

fn on_prompt(ctx: &Context, prompt: &Prompt) -> Result<Verdict> {
    let asked = questions(prompt);
    if asked.is_empty() && ctx.session().read::<Pin>()?.questions.is_empty() {
        return Ok(Verdict::PASS);
    }
    let Settings { max_turns, max_minutes } = ctx.settings();
    ctx.session().update(|pin: &mut Pin| {
        // An interrupted turn has no Stop at which its answer would have been seen.
        if !pin.questions.is_empty() && pin.is_answered(ctx, Context::transcript) {
            pin.questions.clear();
        }
        pin.questions.retain_mut(|open| {
            open.turns += 1;
            let minutes = Timestamp::now().duration_since(open.asked).as_mins();
            open.turns <= max_turns && minutes < max_minutes.into()
        });
        asked.into_iter().for_each(|question| pin.add(ctx, question));
        if pin.questions.is_empty() {
            return Verdict::PASS;
        }
        Verdict::note(format!(
            "The user asked:\n{}Besides doing the work, answer on a line that starts with `Answer:`.",
            pin.list()
        ))
    })
}

fn on_stop(ctx: &Context) -> Result<Verdict> {
    let pin: Pin = ctx.session().read()?;
    if pin.questions.is_empty() {
        return Ok(Verdict::PASS);
    }
    if pin.has_blocked || pin.is_answered(ctx, Context::whole_transcript) {
        return resolve(ctx, "").map(|_| Verdict::PASS);
    }
    let Some(gate) = StopGate::once(ctx, &HOOK) else { return Ok(Verdict::PASS) };
    let verdict = gate.block(format!(
        "The user's question is still open:\n{}Answer on a line that starts with `Answer:`, even if \
        the answer is that you do not know.",
        pin.list()
    ))?;
    ctx.session().update(|pin: &mut Pin| pin.has_blocked = verdict.stop.is_some())?;
    Ok(verdict)
}

/// The prompt's questions, if it also has work that they could vanish under.
fn questions(prompt: &Prompt) -> Vec<String> {
    if !prompt.text().contains(['?', '？']) {
        return Vec::new();
    }
    let (asked, rest): (Vec<_>, Vec<_>) = prompt.prose().sentences().partition(is_question);
    let work = rest.iter().filter(|sentence| !sentence.is(TAGS));
    if work.map(|sentence| sentence.words().len()).sum::<usize>() < 3 {
        return Vec::new();
    }
    // Prose has lost its inline code, which the quotation needs.
    let quote = |question: &Prose| {
        let mut written =
            prose::sentences(prompt.text()).filter(|it| it.contains(['?', '？'])).take(50);
        let whole = written.find(|it| Prose::of(it).words() == question.words());
        text::excerpt(whole.unwrap_or(question.text()), MAX_TEXT)
    };
    asked.iter().take(PER_PROMPT).map(quote).collect()
}

fn is_question(sentence: &Prose) -> bool {
    let text = sentence.text().trim_end_matches(['!', '*', '_']);
    if !text.ends_with(['?', '？']) || sentence.words().is_empty() {
        return false;
    }
    let words = sentence.words().iter().map(String::as_str);
    let core =
        Prose::of(&words.skip_while(|it| LEAD_INS.contains(it)).collect::<Vec<_>>().join(" "));
    if core.opens_with(NO_QUESTIONS) {
        return false;
    }
    let last_clause = Prose::of(text.rsplit([',', '—', ';']).next().unwrap_or(text));
    let is_request = |it: &Prose| it.opens_with(POLITE) && !it.opens_with(ASKS_TO_BE_TOLD);
    let is_code = text.ends_with("()?") || text.contains(" = ") || text.contains("::");
    if is_request(&last_clause) || last_clause.is(TAGS) {
        // "Why is it slow, can you check?" still asks, where "When it builds, can you push?" does not.
        return core.opens_with(&["why|what|whats|how|which|who"]);
    }
    !is_request(&core) && (!is_code || core.opens_with(ASKING))
}

fn pin(ctx: &Context, question: &str) -> Result<String> {
    ctx.session().update(|pin: &mut Pin| pin.add(ctx, text::excerpt(question, MAX_TEXT)))?;
    show(ctx, "")
}

fn resolve(ctx: &Context, _: &str) -> Result<String> {
    let cleared = ctx.session().update(|pin: &mut Pin| std::mem::take(pin).questions.len())?;
    Ok(format!("Cleared {}.", text::count(cleared, "question")))
}

fn show(ctx: &Context, _: &str) -> Result<String> {
    let list = ctx.session().read::<Pin>()?.list();
    Ok(if list.is_empty() { "No question is open.".into() } else { format!("Open:\n{list}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pinned(prompt: &str) -> Vec<String> {
        questions(&Prompt::typed(prompt).unwrap())
    }

    #[test]
    fn a_question_that_comes_with_work_is_quoted_whole() {
        for question in [
            "Why does `parse()` fail?",
            "Also, is the cache shared?",
            "Can you explain why it hung?",
            "Can we drop Node 18?",
            "Why is std::fs slow here?",
            "Is it down, or not?",
            "Why is it slow, can you check?",
            "为什么这么慢？",
        ] {
            assert_eq!(pinned(&format!("Fix the failing test. {question}")), [question]);
        }
        assert_eq!(pinned("Can you add a test? Why was it slow?"), ["Why was it slow?"]);
        assert_eq!(pinned("Do the next step. Why? How? When? Where?").len(), 3);
    }

    #[test]
    fn other_question_marks_pin_nothing() {
        for prompt in [
            "Why is it slow? What changed since Monday?",
            "Thanks. Why is it slow?",
            "The build is broken. Can you add a test?",
            "The build is broken. And could you please fix it?",
            "The build is broken. When you are done, can you push?",
            "Fix the failing test, ok?",
            "The build is broken. Do the migration first, ok?",
            "Fix the failing test. Does that make sense?",
            "Fix the failing test. Sound good?",
            "Fix the call to `load()?` at https://example.com/a?b=1 today",
            "Fix this for me:\nlet text = fs::read(path)?\nand rerun it",
            "Fix this for me:\n```\nwhy?\n```",
            "Fix this for me. ???",
            "Fix the tests. Why don't you also bump the version?",
            "Fix this:\nerror TS2551: Property 'a' does not exist. Did you mean 'b'?",
        ] {
            assert_eq!(pinned(prompt), [""; 0], "{prompt}");
        }
    }
}
