use serde::{Deserialize, Serialize};
use tenter::prelude::*;

hook! {
    /// Makes one request for brevity last the session.
    ///
    /// Type `/tldr`, or a prompt that is only `tldr`, `tl;dr` or `tldr on`. From then on each prompt
    /// carries a one-line note that asks for short, plain replies, and `register-gate`, if it is
    /// installed, applies its tighter limits. `tldr off` and `/clear` end it; a compaction does not.
    name: "tldr-mode",
    on: &[
        UserPromptSubmit.always().with(&["--prompt"]),
        Stop.always().with(&["--latch"]).in_skill(),
    ],
    skill: Some(Skill {
        name: "tldr",
        description: "Restate the last reply in a few plain sentences, and keep replies short for the rest of the session.",
        body: "Restate your last reply in at most three plain sentences: the answer, any decision that \
            you need from the user, and the next step. Keep errors and warnings whole. If there is no \
            reply yet, confirm in one line.\n\n\
            Keep every later reply as short, unless the user asks for depth or types `tldr off`.\n\n\
            If this was invoked with `off`, do none of that, and confirm in one line that replies are \
            back to their usual length.",
    }),
    example: r#"{"prompt":"tldr"}"#,
    run: check,
}

const NOTE: &str = "Keep this reply short, a few plain sentences, unless the user asks for depth.";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Latch {
    is_on: bool,
    /// The last prompt was `/tldr off`, which runs the skill and so its latch.
    skips_next: bool,
}
session_state!(Latch in "tldr", version 1);

pub fn is_on(ctx: &Context) -> bool {
    ctx.session().peek::<Latch>().is_on
}

fn check(ctx: &Context) -> Result<Verdict> {
    let session = ctx.session();
    let set = |is_on, skips_next| session.update(|latch| *latch = Latch { is_on, skips_next });
    if ctx.event.kind() == Some(Stop) {
        return set(!session.peek::<Latch>().skips_next, false).map(|()| Verdict::PASS);
    }
    let latch: Latch = session.peek();
    if latch.skips_next {
        set(latch.is_on, false)?;
    }
    let Some(prompt) = ctx.typed_prompt() else { return Ok(Verdict::PASS) };
    let is_short = prompt.text().len() < 20 && !prompt.text().contains('`');
    let words = prompt.text().chars().filter(|c| c.is_alphanumeric());
    let switch = if is_short { words.collect::<String>().to_lowercase() } else { String::new() };
    Ok(match &*switch {
        "tldr" | "tldron" => {
            set(true, false)?;
            Verdict::note(NOTE).with_notice("Replies stay short until you type `tldr off`.")
        }
        "tldroff" => {
            set(false, prompt.text().starts_with('/'))?;
            let note = Verdict::note("Replies may be of their usual length again.");
            if latch.is_on { note.with_notice("Short replies are off.") } else { Verdict::PASS }
        }
        _ if latch.is_on => Verdict::note(NOTE),
        _ => Verdict::PASS,
    })
}
