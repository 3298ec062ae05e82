//! Reads a Makefile as GNU Make does.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::make_values::{Hidden, Values, Variable, is_decided, split_outside, stem};
use super::{MAX_DEPTH, logical_lines, unknown};

const MAX_INCLUDES: usize = 64;

/// The shell texts of `make GOALS NAME=VALUE…`. `include` reads a file that the Makefile names.
pub fn make(
    makefile: &str,
    goals: &[String],
    overrides: &[(String, String)],
    include: &dyn Fn(&str) -> Option<String>,
) -> Vec<String> {
    let mut file = Makefile::default();
    file.values.bind("MAKECMDGOALS", &goals.join(" "), &mut Hidden::new());
    for (name, value) in overrides {
        file.values
            .variables
            .insert(name.clone(), Variable { text: value.as_str().into(), fixed: true });
    }
    file.read(makefile, include);
    // `$(shell …)` outside a recipe runs whatever the goal is.
    file.texts = std::mem::take(&mut file.values.commands);
    let chosen = file.values.raw(".DEFAULT_GOAL").map(|goal| file.values.expand(&goal));
    let default = chosen.or(file.first_target.take()).filter(|_| goals.is_empty());
    for goal in goals.iter().chain(&default) {
        file.build(goal.trim(), 0, include);
    }
    file.texts
}

#[derive(Default)]
struct Rule {
    /// The pattern that gives `$*`.
    pattern: Option<String>,
    prerequisites: String,
    recipe: Vec<Rc<str>>,
    /// Its recipe runs as well as the target's earlier ones, not instead of them.
    adds: bool,
}

struct Condition {
    /// Whether this branch is read, and whether an earlier one was; `None` if that is undecidable.
    holds: Option<bool>,
    taken: Option<bool>,
}

#[derive(Default)]
struct Makefile {
    values: Values,
    rules: Vec<Rule>,
    rules_of: HashMap<String, Vec<usize>>,
    patterns: Vec<(String, usize)>,
    assignments_of: HashMap<String, Vec<Rc<str>>>,
    first_target: Option<String>,
    conditions: Vec<Condition>,
    included: HashSet<String>,
    built: HashSet<String>,
    texts: Vec<String>,
}

impl Makefile {
    fn read(&mut self, text: &str, include: &dyn Fn(&str) -> Option<String>) {
        let (mut lines, mut in_rule) = (logical_lines(text).into_iter(), false);
        while let Some(line) = lines.next() {
            let skipped = self.conditions.iter().any(|condition| condition.holds == Some(false));
            let prefix = self
                .values
                .raw(".RECIPEPREFIX")
                .and_then(|text| text.chars().next())
                .unwrap_or('\t');
            if in_rule && let Some(command) = line.strip_prefix(prefix) {
                if !skipped && let Some(rule) = self.rules.last_mut() {
                    rule.recipe.push(command.replace(&format!("\n{prefix}"), "\n").into());
                }
                continue;
            }
            let line = line.split("\\\n").map(str::trim).collect::<Vec<_>>().join(" ");
            let code = without_comment(&line);
            let (word, rest) = first_word(without_modifiers(&code));
            if word.is_empty() || self.conditional(word, rest, skipped) {
                continue;
            }
            if word == "define" {
                let body: Vec<_> =
                    lines.by_ref().take_while(|line| first_word(line).0 != "endef").collect();
                if !skipped {
                    self.assign(&format!(
                        "{}={}",
                        rest.trim_end().trim_end_matches('='),
                        body.join("\n")
                    ));
                }
            } else if skipped {
                continue;
            } else if ["include", "-include", "sinclude"].contains(&word) {
                for path in
                    self.values.expand(rest).split_whitespace().filter(|path| is_decided(path))
                {
                    if self.included.len() < MAX_INCLUDES
                        && self.included.insert(path.into())
                        && let Some(text) = include(path)
                    {
                        self.read(&text, include);
                    }
                }
            } else if assignment(&code).is_some() {
                self.assign(&code);
            } else {
                in_rule = self.rule(&code, &line).is_some();
                continue;
            }
            in_rule = false;
        }
    }

    fn conditional(&mut self, word: &str, rest: &str, skipped: bool) -> bool {
        match word {
            "ifeq" | "ifneq" | "ifdef" | "ifndef" if self.conditions.len() < MAX_DEPTH => {
                let holds = if skipped { Some(false) } else { self.decide(word, rest) };
                self.conditions.push(Condition { holds, taken: holds });
            }
            "else" => {
                let (word, rest) = first_word(rest);
                let test = if word.is_empty() { Some(true) } else { self.decide(word, rest) };
                if let Some(condition) = self.conditions.last_mut() {
                    (condition.holds, condition.taken) = match (condition.taken, test) {
                        (Some(true), _) | (_, Some(false)) => (Some(false), condition.taken),
                        (Some(false), _) => (test, test),
                        (None, _) => (None, test),
                    };
                }
            }
            "endif" => drop(self.conditions.pop()),
            _ => return false,
        }
        true
    }

    fn decide(&mut self, word: &str, test: &str) -> Option<bool> {
        let test = test.trim();
        let holds = if word.ends_with("def") {
            let name = self.values.expand(test);
            !self.values.raw(&name).filter(|text| **text != unknown())?.is_empty()
        } else {
            // `$(wildcard …)` asks what is on disk.
            (!test.contains("wildcard")).then_some(())?;
            let sides = match test.strip_prefix('(') {
                Some(inside) => split_outside(inside.strip_suffix(')')?, ",")?,
                None => test.split_once(' ')?,
            };
            let [left, right] = [sides.0, sides.1]
                .map(|side| self.values.expand(side.trim().trim_matches(['"', '\''])));
            (is_decided(&left) && is_decided(&right)).then_some(left == right)?
        };
        Some(holds != word.starts_with("ifn"))
    }

    fn is_undecided(&self) -> bool {
        self.conditions.iter().any(|condition| condition.holds.is_none())
    }

    /// Carries out an assignment, and gives what it replaced.
    fn assign(&mut self, line: &str) -> Option<(String, Option<Variable>)> {
        let (name, operator, value) = assignment(line)?;
        let (name, fixed) = (self.values.expand(name), line.trim_start().starts_with("override "));
        let before = self.values.raw(&name);
        if !fixed && self.values.variables.get(&name).is_some_and(|variable| variable.fixed) {
            return None;
        }
        let text = match (operator, &before) {
            ("?", Some(_)) => return None,
            ("+", Some(before)) if self.values.budget.spend(before.len()) => {
                format!("{before} {value}").trim_start().into()
            }
            ("+", Some(_)) => unknown(),
            ("!", _) => self.values.expand(&format!("$(shell {value})")).replace('$', "$$"),
            (":" | "::" | ":::", _) => self.values.expand(value).replace('$', "$$"),
            _ => value.into(),
        };
        // What may be added is kept, as it may run. A default is the value unless the environment has one.
        let doubtful =
            self.is_undecided() && operator != "+" && before.is_some_and(|before| *before != *text);
        let text = if doubtful { unknown() } else { text }.into();
        Some((name.clone(), self.values.variables.insert(name, Variable { text, fixed })))
    }

    fn rule(&mut self, code: &str, line: &str) -> Option<()> {
        let Some((targets, rest)) = split_outside(code, ":") else {
            self.values.expand(code);
            return None;
        };
        let targets = self.values.expand(targets);
        let adds = rest.starts_with(':') || self.is_undecided();
        let rest = rest.trim_start_matches(':');
        let (head, has_recipe) =
            split_outside(rest, ";").map_or((rest, false), |(head, _)| (head, true));
        if assignment(head).is_some() {
            let line: Rc<str> = rest.into();
            for target in targets.split_whitespace() {
                self.assignments_of.entry(target.into()).or_default().push(line.clone());
            }
            return None;
        }
        let head = self.values.expand(head);
        let (pattern, prerequisites) = head
            .split_once(':')
            .map_or((None, &*head), |(pattern, rest)| (Some(pattern.trim().into()), rest));
        for target in targets.split_whitespace() {
            if target.contains('%') {
                self.patterns.push((target.into(), self.rules.len()));
                continue;
            }
            if self.first_target.is_none() && (!target.starts_with('.') || target.contains('/')) {
                self.first_target = Some(target.into());
            }
            self.rules_of.entry(target.into()).or_default().push(self.rules.len());
        }
        let recipe =
            split_outside(line, ";").filter(|_| has_recipe).map(|(_, command)| command.into());
        self.rules.push(Rule {
            pattern,
            prerequisites: prerequisites.into(),
            recipe: recipe.into_iter().collect(),
            adds,
        });
        Some(())
    }

    /// The rules that apply to a target with their stems, those whose recipes run coming first.
    fn rules_for<'t>(&mut self, target: &'t str, is_goal: bool) -> (Vec<(usize, &'t str)>, usize) {
        let (mut running, mut others) = (Vec::new(), Vec::new());
        for &index in self.rules_of.get(target).into_iter().flatten() {
            let rule = &self.rules[index];
            if !rule.recipe.is_empty() && !rule.adds {
                others.append(&mut running);
            }
            let stem =
                rule.pattern.as_ref().and_then(|pattern| stem(pattern, target)).unwrap_or("");
            if rule.recipe.is_empty() { &mut others } else { &mut running }.push((index, stem));
        }
        // Whether a pattern rule applies to a source file depends on the disk.
        if running.is_empty() && self.values.budget.spend(self.patterns.len()) {
            let usable = self.patterns.iter().filter(|(pattern, index)| {
                !self.rules[*index].recipe.is_empty()
                    && (pattern != "%" || is_goal && others.is_empty())
            });
            let matching =
                usable.filter_map(|(pattern, index)| Some((*index, stem(pattern, target)?)));
            running.extend(matching.min_by_key(|(_, stem)| stem.len()));
        }
        let count = running.len();
        running.append(&mut others);
        (running, count)
    }

    fn build(&mut self, target: &str, depth: usize, read: &dyn Fn(&str) -> Option<String>) {
        if !self.built.insert(target.into()) {
            return;
        }
        if depth > MAX_DEPTH || !self.values.budget.spend(target.len()) {
            return self.texts.push(unknown());
        }
        let assignments = self.assignments_of.remove(target).unwrap_or_default();
        let mut hidden: Hidden = assignments.iter().filter_map(|line| self.assign(line)).collect();
        let (rules, running) = self.rules_for(target, depth == 0);
        let mut listed = String::new();
        for (index, stem) in &rules {
            let text = &self.rules[*index].prerequisites;
            if self.values.budget.spend(text.len() + text.matches('%').count() * stem.len()) {
                listed += &text.replace('%', stem);
                listed.push(' ');
            }
        }
        for prerequisite in listed.split([' ', '\t', '|']).filter(|word| !word.is_empty()) {
            self.build(prerequisite, depth + 1, read);
        }
        let inputs: Vec<_> = listed.split('|').next().unwrap_or("").split_whitespace().collect();
        let (folder, name) = target.rsplit_once('/').unwrap_or((".", target));
        let (all, first) = (inputs.join(" "), inputs.first().copied().unwrap_or(""));
        for (key, value) in [
            ("@", target),
            ("@D", folder),
            ("@F", name),
            ("<", first),
            ("^", &all),
            ("+", &all),
            ("?", &all),
        ] {
            self.values.bind(key, value, &mut hidden);
        }
        // A file that is there and needs nothing is up to date.
        let phony = self
            .rules_of
            .get(".PHONY")
            .into_iter()
            .flatten()
            .map(|&it| &self.rules[it].prerequisites);
        let is_phony = || { phony }.any(|names| names.split_whitespace().any(|it| it == target));
        let is_done = running > 0 && inputs.is_empty() && !is_phony() && read(target).is_some();
        for (index, stem) in rules[..running].iter().filter(|_| !is_done) {
            self.values.bind("*", stem, &mut hidden);
            self.run(*index);
        }
        self.values.restore(hidden);
    }

    fn run(&mut self, rule: usize) {
        let mut commands = Vec::new();
        for line in &self.rules[rule].recipe {
            if !self.values.budget.spend(line.len()) {
                commands.push(unknown());
                break;
            }
            commands.extend(logical_lines(&self.values.expand(line)));
        }
        let commands =
            commands.iter().map(|line| line.trim_start_matches(['@', '-', '+', ' ', '\t']));
        let commands: Vec<String> =
            commands.filter(|line| !line.is_empty()).map(String::from).collect();
        if self.rules_of.contains_key(".ONESHELL") && !commands.is_empty() {
            self.texts.push(commands.join("\n"));
        } else {
            self.texts.extend(commands);
        }
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(text.find([' ', '\t', '(']).unwrap_or(text.len()));
    (word, rest.trim_start())
}

fn without_modifiers(mut text: &str) -> &str {
    while let ("export" | "override" | "private", rest) = first_word(text) {
        text = rest;
    }
    text
}

fn without_comment(line: &str) -> String {
    let start = line.match_indices('#').map(|(at, _)| at).find(|at| !line[..*at].ends_with('\\'));
    line[..start.unwrap_or(line.len())].replace("\\#", "#")
}

/// The name, what stands before the `=`, and the value.
fn assignment(line: &str) -> Option<(&str, &str, &str)> {
    let (left, value) = split_outside(without_modifiers(line), "=")?;
    let name = left.trim_end_matches([':', '?', '+', '!']);
    split_outside(name, ":")
        .is_none()
        .then(|| (name.trim(), &left[name.len()..], value.trim_start()))
}
