//! The engine of the keyword nudges: a table of rules, of which the first to match gives one note.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use tenter::files;
use tenter::prelude::*;
use tenter::prose::{Prompt, Prose};

/// Phrases in the notation of [`Prose`].
pub type Phrases = &'static [&'static str];

/// What people say before they get to the point.
const INTERJECTIONS: &str = "hmm|hm|hmmm|um|uh|ugh|argh|oh|ah|ok|okay|well|wait|hey|sorry|no|nope|\
    nah|actually|but|so|dude|man|bro|claude|lol|wtf|omg|yeah|er|erm|again|please|oops|whoa|thanks";

pub enum When {
    Always,
    Anywhere(Phrases),
    /// At the start of the prompt, or after an interjection.
    Opening(Phrases),
    /// Within one sentence that ends in a question mark.
    Asked(Phrases),
    /// The prompt has these phrases and no other words than those of the second list.
    Whole(Phrases, Phrases),
    /// One phrase of each list, anywhere.
    Both(Phrases, Phrases),
    Test(fn(&Prompt) -> bool),
}

pub struct Rule {
    pub id: &'static str,
    /// Any one of these sets it off.
    pub when: &'static [When],
    /// Other senses of the triggers' words, which do not count as triggers.
    pub not_counting: Phrases,
    /// Any of these keeps it from firing.
    pub unless: Phrases,
    /// It applies only to a prompt within [`Tuning::short_chars`].
    pub is_for_short: bool,
    /// Asked last, since it may read files.
    pub provided: fn(&Context, &Prompt) -> bool,
    pub text: &'static str,
}

impl Rule {
    pub const ALWAYS: Self = Self {
        id: "always",
        when: &[When::Always],
        not_counting: &[],
        unless: &[],
        is_for_short: false,
        provided: |_, _| true,
        text: "",
    };

    fn is_triggered(&self, prompt: &Prompt) -> bool {
        let fires = |said: &Prose| {
            self.when.iter().any(|when| match *when {
                When::Always => true,
                When::Anywhere(phrases) => said.has(phrases),
                When::Opening(phrases) => opens(said, phrases),
                When::Asked(phrases) => {
                    said.has(phrases)
                        && said.sentences().any(|it| it.text().ends_with('?') && it.has(phrases))
                }
                When::Whole(phrases, fillers) => said.is_wholly(phrases, fillers),
                When::Both(these, those) => said.has(these) && said.has(those),
                When::Test(test) => test(prompt),
            })
        };
        // Most prompts set nothing off, and so never pay for the exclusions.
        matches!(self.when, [When::Always])
            || fires(prompt.request())
                && !prompt.request().has(self.unless)
                && (self.not_counting.is_empty()
                    || fires(&prompt.request().except(self.not_counting)))
    }

    /// The user's phrases count where the rule's own do.
    fn is_triggered_by(&self, phrases: &[String], prompt: &Prompt) -> bool {
        !phrases.is_empty()
            && match self.when.first() {
                Some(When::Whole(_, fillers)) => prompt.request().is_wholly(phrases, fillers),
                _ => prompt.request().has(phrases),
            }
    }
}

fn opens(said: &Prose, phrases: Phrases) -> bool {
    said.opens_with(phrases)
        || said.opens_with(&[INTERJECTIONS]) && said.after(INTERJECTIONS).opens_with(phrases)
}

/// The settings that every keyword nudge has. [`nudge_settings!`] declares them.
pub struct Tuning<'a> {
    pub hook: &'static str,
    pub text: &'a str,
    pub phrases: &'a [String],
    pub ignore: &'a [String],
    pub exclude_dirs: &'a [String],
    pub cooldown: u32,
    pub short_chars: usize,
}

/// Declares a nudge's `Settings`: its own, then those that all of them have.
macro_rules! nudge_settings {
    ($hook:literal, cooldown = $cooldown:literal, { $($own:tt)* }) => {
        tenter::settings! {
            pub struct Settings in $hook {
                $($own)*
                /// Replaces the wording of the note.
                #[project(Sets)]
                text: String = String::new(),
                /// Further phrases that set it off.
                #[project(Adds)]
                phrases: Vec<String> = Vec::new(),
                /// Phrases that keep it quiet.
                #[project(Adds)]
                ignore: Vec<String> = Vec::new(),
                /// Globs of folders in and below which it is quiet, such as `~/notes` or `docs`.
                #[project(Adds)]
                exclude_dirs: Vec<String> = Vec::new(),
                /// How many prompts it stays quiet for after a note.
                #[project(Sets)]
                cooldown: u32 = $cooldown,
            }
        }

        impl Settings {
            fn tuning(&self) -> $crate::nudges::keyword::Tuning<'_> {
                $crate::nudges::keyword::Tuning {
                    hook: $hook,
                    text: &self.text,
                    phrases: &self.phrases,
                    ignore: &self.ignore,
                    exclude_dirs: &self.exclude_dirs,
                    cooldown: self.cooldown,
                    short_chars: usize::MAX,
                }
            }
        }
    };
}
pub(crate) use nudge_settings;

/// For each hook, the rules that are cooling down and the prompts that each has left to wait.
#[derive(Default, Serialize, Deserialize)]
struct Cooldowns {
    hooks: BTreeMap<String, BTreeMap<String, u32>>,
}
session_state!(Cooldowns in "cooldowns", version 1);

/// One nudge's look at one typed prompt.
pub struct Nudge<'a> {
    ctx: &'a Context,
    tuning: Tuning<'a>,
    pub prompt: Prompt,
    cooling: Vec<String>,
}

impl<'a> Nudge<'a> {
    /// `None` where no nudge speaks. Otherwise the prompt counts against the cooldowns.
    pub fn of(ctx: &'a Context, tuning: Tuning<'a>) -> Result<Option<Self>> {
        let is_wanted = ctx.has_audience() && !is_within(ctx, tuning.exclude_dirs);
        let Some(prompt) = is_wanted.then(|| ctx.typed_prompt()).flatten() else { return Ok(None) };
        let mut cooling = Vec::new();
        if tuning.cooldown > 0 && ctx.session().peek::<Cooldowns>().hooks.contains_key(tuning.hook)
        {
            cooling = ctx.session().update(|all: &mut Cooldowns| {
                let mut rules = all.hooks.remove(tuning.hook).unwrap_or_default();
                let cooling = rules.keys().cloned().collect();
                rules.values_mut().for_each(|left| *left = left.saturating_sub(1));
                rules.retain(|_, left| *left > 0);
                all.hooks.extend((!rules.is_empty()).then(|| (tuning.hook.into(), rules)));
                cooling
            })?;
        }
        Ok(Some(Self { ctx, tuning, prompt, cooling }))
    }

    /// The first rule that matches. The user's `phrases` extend the first of the table.
    pub fn first<'r>(&self, rules: &'r [Rule]) -> Option<&'r Rule> {
        let (prompt, Tuning { phrases, ignore, short_chars, .. }) = (&self.prompt, &self.tuning);
        let is_short = || prompt.request().text().chars().nth(*short_chars).is_none();
        let matches = |(place, rule): &(usize, &Rule)| {
            (!rule.is_for_short || is_short())
                && (rule.is_triggered(prompt)
                    || *place == 0 && rule.is_triggered_by(phrases, prompt))
                && (rule.provided)(self.ctx, prompt)
        };
        let is_ignored = !ignore.is_empty() && prompt.request().has(ignore);
        rules.iter().enumerate().filter(|_| !is_ignored).find(matches).map(|(_, rule)| rule)
    }

    /// The rule's note, unless it is cooling down.
    pub fn say(&self, rule: &Rule) -> Result<Verdict> {
        self.say_with(rule, &[])
    }

    /// The same with each placeholder filled in, in the user's wording too.
    pub fn say_with(&self, rule: &Rule, fills: &[(&str, &str)]) -> Result<Verdict> {
        let Tuning { hook, cooldown, text: own, .. } = self.tuning;
        if self.cooling.iter().any(|id| id == rule.id) {
            return Ok(Verdict::PASS);
        }
        if cooldown > 0 {
            self.ctx.session().update(|all: &mut Cooldowns| {
                all.hooks.entry(hook.into()).or_default().insert(rule.id.into(), cooldown);
            })?;
        }
        let text = if own.trim().is_empty() { rule.text } else { own };
        let text = fills.iter().fold(text.to_owned(), |text, (name, it)| text.replace(name, it));
        Ok(Verdict::note(text.trim()).by_rule(rule.id))
    }
}

/// The whole of a nudge: `answer` gets the rule that matched, and is often just [`Nudge::say`].
pub fn run<'a>(
    ctx: &'a Context,
    tuning: Tuning<'a>,
    rules: &[Rule],
    answer: impl FnOnce(&Nudge<'a>, &Rule) -> Result<Verdict>,
) -> Result<Verdict> {
    let Some(nudge) = Nudge::of(ctx, tuning)? else { return Ok(Verdict::PASS) };
    nudge.first(rules).map_or(Ok(Verdict::PASS), |rule| answer(&nudge, rule))
}

fn is_within(ctx: &Context, folders: &[String]) -> bool {
    // From the top of the disk too, so that a bare name can be that of the project itself.
    !folders.is_empty()
        && (files::matches_from(ctx.dirs.project(), folders, ctx.cwd())
            || files::matches(folders, ctx.cwd()))
}
