//! Reads a justfile.

use std::collections::{HashMap, HashSet};

use super::just_values::{Values, eat, peek, token};
use super::{MAX_DEPTH, logical_lines, unknown};
use crate::shell::{SHELLS, is_among};
use crate::text::quote;

/// The shell texts of `just WORDS`: any `NAME=VALUE`, then recipes with their arguments, without flags.
pub fn just(justfile: &str, words: &[String]) -> Vec<String> {
    let text = justfile.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut file = Justfile::default();
    file.read(&text);
    let mut words = words;
    while let Some((name, value)) = words.first().and_then(|word| word.split_once('=')) {
        file.values.known.insert(name, value.into());
        words = &words[1..];
    }
    if let ([], Some(name)) = (words, file.default) {
        file.run(name, &[], 0);
    }
    while let [name, rest @ ..] = words {
        words = &rest[file.run(name, rest, 0)..];
    }
    file.texts
}

#[derive(Clone, Copy)]
struct Recipe<'a> {
    attributes: &'a str,
    /// What follows the name: parameters, a colon and dependencies.
    header: &'a str,
    body: &'a str,
}

#[derive(Default)]
struct Justfile<'a> {
    values: Values<'a>,
    recipes: HashMap<&'a str, Recipe<'a>>,
    aliases: HashMap<&'a str, &'a str>,
    settings: HashMap<&'a str, &'a str>,
    exported: HashSet<&'a str>,
    default: Option<&'a str>,
    ran: HashSet<(&'a str, Vec<String>)>,
    texts: Vec<String>,
}

impl<'a> Justfile<'a> {
    fn read(&mut self, mut text: &'a str) {
        let mut item_start = text;
        while !text.is_empty() {
            let attributes = &item_start[..item_start.len() - text.len()];
            let mut line = take_line(&mut text);
            if line.trim().is_empty() || line.starts_with(['[', '#']) {
                continue;
            }
            eat(&mut line, "@");
            let (first, header) = (token(&mut line), line);
            if eat(&mut line, ":=") {
                self.values.assignments.insert(first, line);
            } else if let ("set", name) = (first, token(&mut line))
                && (eat(&mut line, ":=") || name == "export")
            {
                self.settings.insert(name, line);
            } else if let ("alias" | "export", Some((name, value))) =
                (first, header.split_once(":="))
            {
                if first == "alias" {
                    self.aliases.insert(name.trim(), peek(value));
                } else {
                    self.exported.insert(name.trim());
                    self.values.assignments.insert(name.trim(), value);
                }
            } else if header.contains(':') {
                let indented = text
                    .split_inclusive('\n')
                    .take_while(|line| line.starts_with([' ', '\t', '\n']));
                let body;
                (body, text) = text.split_at(indented.map(str::len).sum());
                let has = |name| attribute(attributes, name).is_some();
                let systems =
                    ["windows", "linux", "macos"].into_iter().filter(|system| has(system));
                let systems: Vec<_> = systems.collect();
                if systems.is_empty() || has("unix") || systems.contains(&std::env::consts::OS) {
                    self.recipes.insert(first, Recipe { attributes, header, body });
                    self.default = self.default.filter(|_| !has("default")).or(Some(first));
                }
            }
            item_start = text;
        }
    }

    /// Runs a recipe, and gives the number of words that it took as arguments.
    fn run(&mut self, name: &str, words: &[String], depth: usize) -> usize {
        let name = self.aliases.get(name).copied().unwrap_or(name);
        let Some((&name, &recipe)) = self.recipes.get_key_value(name) else { return words.len() };
        if depth > MAX_DEPTH
            || !self
                .values
                .budget
                .spend(recipe.attributes.len() + recipe.header.len() + recipe.body.len())
        {
            self.texts.push(unknown());
            return words.len();
        }
        let outer = std::mem::take(&mut self.values.parameters);
        let mut header = recipe.header;
        let (taken, exported) = self.bind(&mut header, words);
        if self.ran.insert((name, words[..taken].to_vec())) {
            self.dependencies(&mut header, depth);
            self.body(recipe, &exported);
            self.dependencies(&mut header, depth);
        }
        self.values.parameters = outer;
        taken
    }

    /// Gives the parameters their values; returns how many words that took, and the exported names.
    fn bind(&mut self, header: &mut &'a str, words: &[String]) -> (usize, HashSet<&'a str>) {
        let (mut taken, mut exported) = (0, HashSet::new());
        while !eat(header, ":") && !peek(header).is_empty() {
            let variadic = eat(header, "*") || eat(header, "+");
            let (exports, name) = (eat(header, "$"), token(header));
            exported.extend(exports.then_some(name));
            let default = eat(header, "=").then(|| self.values.operand(header));
            let given =
                &words[taken..if variadic { words.len() } else { words.len().min(taken + 1) }];
            taken += given.len();
            let value = match default {
                Some(default) if given.is_empty() => default,
                None if given.is_empty() && !variadic => unknown(),
                _ => given.join(" "),
            };
            self.values.parameters.insert(name, value);
        }
        (taken, exported)
    }

    /// Runs the dependencies up to `&&` or the end.
    fn dependencies(&mut self, header: &mut &'a str, depth: usize) {
        while !eat(header, "&&") && !peek(header).is_empty() {
            let (has_args, name, mut args) = (eat(header, "("), token(header), Vec::new());
            while has_args && !eat(header, ")") && !peek(header).is_empty() {
                args.push(self.values.expression(header));
            }
            self.run(name, &args, depth + 1);
        }
    }

    fn body(&mut self, recipe: Recipe<'a>, exported: &HashSet<&str>) {
        let body = recipe.body.trim_start_matches('\n');
        let indent = &body[..body.len() - body.trim_start().len()];
        let lines = body.trim_end().lines().map(|line| line.strip_prefix(indent).unwrap_or(line));
        let body = lines.map(|line| self.values.interpolate(line)).collect::<Vec<_>>().join("\n");
        let script = attribute(recipe.attributes, "script");
        let commands = if let Some((shebang, code)) =
            body.strip_prefix("#!").and_then(|rest| rest.split_once('\n'))
        {
            vec![as_script(shebang, code)]
        } else if let Some(mut argument) = script {
            let program = if peek(argument) == "(" {
                self.values.operand(&mut argument)
            } else {
                "sh".into()
            };
            vec![as_script(&program, &body)]
        } else {
            let lines = logical_lines(&body).into_iter().map(|line| {
                line.trim_start_matches(['@', '-'])
                    .split("\\\n")
                    .map(str::trim_start)
                    .collect::<String>()
            });
            lines.filter(|line| !line.is_empty() && !line.starts_with('#')).collect()
        };
        let folders = [
            self.settings.get("working-directory").copied(),
            attribute(recipe.attributes, "working-directory"),
        ];
        let mut start = String::new();
        for folder in folders.into_iter().flatten() {
            start += &format!(
                "cd {}\n",
                quote(&self.values.operand(&mut folder.trim_start_matches(':')))
            );
        }
        for command in commands {
            let text = start.clone() + &self.environment(&command, exported) + &command;
            if !self.values.budget.spend(text.len()) {
                return self.texts.push(unknown());
            }
            self.texts.push(text);
        }
    }

    /// Assignments for the exported variables that a command uses.
    fn environment(&mut self, command: &str, parameters: &HashSet<&str>) -> String {
        let all = self.settings.get("export").is_some_and(|value| peek(value) != "false");
        let (mut text, mut seen) = (String::new(), HashSet::new());
        for rest in command.split('$').skip(1) {
            let name = rest
                .trim_start_matches('{')
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
                .unwrap_or("");
            if (all || self.exported.contains(name) || parameters.contains(name))
                && seen.insert(name)
            {
                match self.values.variable(name) {
                    value if value == unknown() => {}
                    value if value.contains('$') => text += &format!("{name}=\"{value}\"\n"),
                    value => text += &format!("{name}={}\n", quote(&value)),
                }
            }
        }
        text
    }
}

/// Takes one line, which runs on inside quotes and brackets and after a backslash.
fn take_line<'a>(text: &mut &'a str) -> &'a str {
    let (start, mut depth) = (*text, 0usize);
    loop {
        *text = text.trim_start_matches([' ', '\t']);
        if text.starts_with('#') {
            *text = text.trim_start_matches(|c| c != '\n');
        }
        if let Some(rest) = text.strip_prefix("\\\n") {
            *text = rest;
        } else if text.is_empty() || depth == 0 && text.starts_with('\n') {
            let line = &start[..start.len() - text.len()];
            *text = text.strip_prefix('\n').unwrap_or(text);
            return line;
        } else {
            match token(text) {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
    }
}

/// What follows the attribute's name.
fn attribute<'a>(mut attributes: &'a str, name: &str) -> Option<&'a str> {
    while !attributes.is_empty() {
        if token(&mut attributes) == name {
            return Some(attributes);
        }
    }
    None
}

/// A script in another language becomes the input of its interpreter.
fn as_script(interpreter: &str, code: &str) -> String {
    let is_shell = interpreter.split([' ', '/']).any(|word| is_among(SHELLS, word));
    if is_shell {
        code.into()
    } else {
        format!("{} <<'END_OF_RECIPE'\n{code}\nEND_OF_RECIPE", interpreter.trim())
    }
}
