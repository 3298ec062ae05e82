//! The three steps: what will run, what it does, and what would be lost.

use std::path::{Path, PathBuf};

use once_cell::unsync::OnceCell;
use tenter::dirs::Dirs;
use tenter::shell::{Call, Gap, Line, Place};
use tenter::text;

use super::effect::Effect;
use super::loss::{AtRisk, Loss, Scene, Weight};
use super::rule::{Action, Rule, flags_of};
use super::settings::{Settings, is_same_call};
use super::{rules, unwrap};

/// The firewall's whole reasoning about one line.
pub struct Report {
    pub line: Line,
    pub steps: Vec<Step>,
    /// The paths in the project that the line deletes, overwrites or moves, whether or not that is a loss.
    pub touched: Vec<PathBuf>,
    home: Option<PathBuf>,
}

/// One effect of one call, and what comes of it.
pub struct Step {
    /// An index into the line's calls. `None` for the line as a whole.
    pub call: Option<usize>,
    pub rule: String,
    pub effect: String,
    /// The call is a past one, and its effect is weighed on state that has changed since.
    pub is_unsure: bool,
    /// Why paths that it touches are no loss.
    pub proofs: Vec<String>,
    pub findings: Vec<Finding>,
}

pub struct Finding {
    pub rule: String,
    /// `Off` for a loss that is too ordinary to stop.
    pub action: Action,
    /// The rule's own action, which an ordinary loss gets where no copy can be kept.
    rule_action: Action,
    /// As in "discards edits to src/app.js".
    pub loss: String,
    pub instead: String,
    pub at_risk: Vec<AtRisk>,
}

/// What is known beyond the line itself.
pub struct Surroundings<'a> {
    pub dirs: &'a Dirs,
    pub settings: &'a Settings,
    /// The line has run, so what it deleted is no longer there to be seen.
    pub is_past: bool,
    pub consults_git: bool,
    /// Whether this session's own calls made a folder.
    pub made: &'a dyn Fn(&Path) -> bool,
}

pub fn inspect(command: &str, around: &Surroundings) -> Report {
    let settings = around.settings;
    let wrapped_at = |call: &Call| settings.wrapped_at(call).or_else(|| unwrap::guess(call));
    let line = Line::read_with(command, around.dirs, &wrapped_at);
    let mut inspector = Inspector {
        line: &line,
        around,
        scene: OnceCell::new(),
        allowed: OnceCell::new(),
        steps: Vec::new(),
    };
    inspector.whole_line();
    (0..line.calls.len()).for_each(|index| inspector.call(index));
    let touched = inspector.scene.take().map(Scene::into_touched).unwrap_or_default();
    Report { steps: inspector.steps, touched, line, home: around.dirs.home.clone() }
}

struct Inspector<'a> {
    line: &'a Line,
    around: &'a Surroundings<'a>,
    scene: OnceCell<Scene<'a>>,
    allowed: OnceCell<Vec<Call>>,
    steps: Vec<Step>,
}

impl<'a> Inspector<'a> {
    fn whole_line(&mut self) {
        let is_unreadable = |gap: &Gap| match gap {
            Gap::Unparsed(text) => text
                .split(|c: char| !(c.is_alphanumeric() || "-_.".contains(c)))
                .any(rules::is_dangerous),
            _ => false,
        };
        let gaps = &self.line.gaps;
        let found = [
            (&rules::FORK_BOMB, self.line.is_fork_bomb),
            (&rules::TOO_LARGE, gaps.iter().any(|gap| !matches!(gap, Gap::Unparsed(_)))),
            (&rules::UNPARSED, gaps.iter().any(is_unreadable)),
        ];
        for (rule, _) in found.into_iter().filter(|(_, is_found)| *is_found) {
            self.record(None, rule, "cannot be followed".into(), vec![Loss::as_the_rule_says()]);
        }
    }

    fn call(&mut self, index: usize) {
        let (line, call) = (self.line, &self.line.calls[index]);
        for (rule, effect, is_redirect) in rules::on_files(call) {
            if call.place != Place::Throwaway {
                self.weigh(index, rule, effect, !is_redirect && self.is_allowed(call));
            }
        }
        if rules::runs_foreign_text(line, call) {
            self.apply(index, &rules::FOREIGN_TEXT, vec![Effect::Destroy]);
        }
        for tool in rules::tools().filter(|tool| tool.is_named(call.program())) {
            let flags = flags_of(call, tool.valued);
            let matched =
                tool.rules.iter().filter_map(|rule| Some((rule, rule.apply(line, index, &flags)?)));
            if let Some((rule, effects)) = { matched }.find(|(_, effects)| !effects.is_empty()) {
                let instead = if rule.instead.is_empty() { tool.instead } else { rule.instead };
                self.apply(index, &rule.instead(instead), effects);
            }
        }
        for own in self.around.settings.rule.iter().filter(|own| own.is_for(call)) {
            own.as_rule(|rule| {
                let effects = rule.apply(line, index, &flags_of(call, ""));
                self.apply(index, rule, effects.unwrap_or_default());
            });
        }
    }

    fn apply(&mut self, index: usize, rule: &Rule, effects: Vec<Effect>) {
        for effect in effects {
            self.weigh(index, rule, effect, self.is_allowed(&self.line.calls[index]));
        }
    }

    /// Whether the user allows this call, or one that led to it.
    fn is_allowed(&self, call: &Call) -> bool {
        let read = |text: &String| {
            // The first call that the entry itself makes, and not one in a substitution.
            let calls = Line::read(text, self.around.dirs).calls;
            calls.into_iter().filter(|it| it.parent.is_none() && !it.is_captured).take(1)
        };
        let allowed =
            self.allowed.get_or_init(|| self.around.settings.allow.iter().flat_map(read).collect());
        let mut lineage = [call].into_iter().chain(self.line.parents(call));
        !allowed.is_empty() && lineage.any(|call| allowed.iter().any(|it| is_same_call(it, call)))
    }

    fn scene(&self) -> &Scene<'a> {
        self.scene.get_or_init(|| Scene::new(self.line, self.around))
    }

    fn weigh(&mut self, index: usize, rule: &Rule, effect: Effect, is_allowed: bool) {
        let mut losses = self.scene().losses(index, &effect);
        losses.iter_mut().filter(|_| is_allowed).for_each(|loss| loss.weight = Weight::Precaution);
        self.record(Some(index), rule, effect.to_string(), losses);
        let is_stateless = matches!(effect, Effect::Destroy | Effect::Statement { file: None, .. })
            || !self.line.calls[index].is_local();
        if let Some(step) = self.steps.last_mut() {
            step.is_unsure = self.around.is_past && !is_stateless;
        }
    }

    fn record(&mut self, call: Option<usize>, rule: &Rule, effect: String, losses: Vec<Loss>) {
        let finding = |loss: Loss| {
            let rule = if loss.weight == Weight::Vital { &rules::VITAL } else { rule };
            let action = if loss.weight == Weight::Precaution {
                Action::Off
            } else {
                self.around.settings.action(rule)
            };
            Finding {
                rule: rule.id.into(),
                action: if loss.weight == Weight::Ordinary { Action::Off } else { action },
                rule_action: if loss.at_risk.iter().any(|it| matches!(it, AtRisk::Path(_))) {
                    action
                } else {
                    Action::Off
                },
                loss: loss.what.unwrap_or_else(|| rule.reason.into()),
                instead: loss.instead.unwrap_or(rule.instead).into(),
                at_risk: loss.at_risk,
            }
        };
        let findings = losses.into_iter().map(finding).collect();
        let proofs = self.scene.get().map(Scene::take_proofs).unwrap_or_default();
        self.steps.push(Step {
            call,
            rule: rule.id.into(),
            effect,
            is_unsure: false,
            proofs,
            findings,
        });
    }
}

impl Report {
    /// What stops the line, the strictest first.
    pub fn stops(&self) -> Vec<(&Step, &Finding)> {
        let all = self.steps.iter().flat_map(|step| step.findings.iter().map(move |it| (step, it)));
        let mut stops: Vec<_> = all.filter(|(_, finding)| finding.action != Action::Off).collect();
        stops.sort_by_key(|(_, finding)| std::cmp::Reverse(finding.action));
        stops
    }

    /// With no copy of a file kept, no loss of it is ordinary.
    pub fn without_copies(&mut self) {
        let findings = self.steps.iter_mut().flat_map(|step| &mut step.findings);
        findings.for_each(|finding| finding.action = finding.action.max(finding.rule_action));
    }

    /// What git could not give back if the line ran.
    pub fn at_risk(&self) -> impl Iterator<Item = &AtRisk> {
        self.steps.iter().flat_map(|step| &step.findings).flat_map(|finding| &finding.at_risk)
    }

    /// A call as a person would write it.
    pub fn show(&self, call: &Call) -> String {
        let home = self.home.as_deref().and_then(Path::to_str).filter(|it| it.len() > 1);
        let quoted = |word: &str| match home.and_then(|home| word.strip_prefix(home)) {
            _ if word.contains(' ') || word.is_empty() => format!("'{word}'"),
            Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("~{rest}"),
            _ => word.into(),
        };
        let redirects = call
            .redirects
            .iter()
            .map(|it| format!("{} {}", if it.appends { ">>" } else { ">" }, quoted(&it.path)));
        let words = [call.command.clone()]
            .into_iter()
            .chain(call.args.iter().take(40).map(|arg| quoted(arg)));
        text::excerpt(&self.line.show(&words.chain(redirects).collect::<Vec<_>>().join(" ")), 100)
    }

    /// "`git clean -fd`, run by `npm run fresh`, deletes notes.md."
    pub fn sentence(&self, step: &Step, finding: &Finding) -> String {
        let subject = match step.call.map(|index| &self.line.calls[index]) {
            None => "This command".into(),
            Some(call) => {
                // What the reader made of `find -delete`, of code or of piped text was typed by nobody.
                let call = self
                    .line
                    .parents(call)
                    .next()
                    .filter(|_| call.is_implied || !tenter::shell::is_known(&call.command))
                    .unwrap_or(call);
                let is_worth_naming = call.is_from_disk || !call.is_local();
                match self.line.parents(call).last().filter(|_| is_worth_naming) {
                    Some(first) => format!("`{}`, run by `{}`,", self.show(call), self.show(first)),
                    None => format!("`{}`", self.show(call)),
                }
            }
        };
        let loss = self.line.show(finding.loss.trim_end_matches('.'));
        // A user's rule may give a sentence of its own.
        let joint = if loss.starts_with(char::is_uppercase) { ":" } else { "" };
        format!("{subject}{joint} {loss}.")
    }
}
