//! The ways a name gets a value: assignments, imports, loops and parameters.

use super::Language;
use super::calls::module;
use super::functions::Function;
use super::reader::Reader;
use super::tokens::Token::{self, Line, Mark, Name, Text};
use super::value::Value;

const DECLARATIONS: &[&str] = &["const", "let", "var", "my", "our", "local"];
/// A condition that only asks this does not narrow a sweep.
const KIND_TESTS: &[&str] = &[
    "is_dir",
    "is_file",
    "isdir",
    "isfile",
    "exists",
    "existsSync",
    "isDirectory",
    "isFile",
    "directory",
    "file_exists",
];

impl<'a> Reader<'a> {
    /// Reads a construct that binds names, if one starts here.
    pub fn binding(&mut self) -> Option<Value> {
        let javascript = self.language == Language::JavaScript;
        let previous = self.at.checked_sub(1).map(|at| &self.tokens[at]);
        let starts_statement = matches!(previous, None | Some(Line(_) | Mark(";")));
        let ahead = self.ahead();
        match ahead {
            [Name(name), Mark(operator @ ("=" | ":=" | "+=" | ".=" | "/=")), ..] => {
                self.at += 2;
                let (before, value) =
                    (self.variables.get(name).unwrap_or_default(), self.assigned());
                let value = match *operator {
                    "+=" | ".=" => self.afford(before.concat(&value)),
                    "/=" => self.afford(before.join(&value, true)),
                    _ => value,
                };
                self.variables.set(name, value.clone());
                return Some(value);
            }
            [
                Name(name),
                Mark("."),
                Name(
                    method @ ("append" | "push" | "extend" | "insert" | "remove" | "pop" | "shift"
                    | "unshift"),
                ),
                Mark("("),
                ..,
            ] => {
                let list =
                    self.variables.get(name).filter(|value| matches!(value, Value::List(_)))?;
                self.at += 4;
                let args = self.sequence(true);
                let grows = ["append", "push", "extend"].contains(method);
                let list =
                    if grows { self.fold(list, &args, Value::concat) } else { Value::Unknown };
                self.variables.set(name, list);
            }
            [Name("if" | "elif" | "elsif" | "unless"), rest @ ..] => {
                self.at += 1;
                let condition =
                    rest.split(|token| matches!(token, Line(_) | Mark(":" | "{" | ";"))).next()?;
                let has = |words: &[&str]| {
                    condition
                        .iter()
                        .any(|token| matches!(token, Name(word) if words.contains(word)))
                };
                if !has(KIND_TESTS) || has(&["and", "not"]) {
                    self.variables.forget_globs();
                }
            }
            [Name("for" | "foreach"), ..] => self.for_loop(),
            [Name("import" | "from"), Name(_) | Mark("{" | "*"), ..] => self.import(),
            [Name(word), rest @ ..] if DECLARATIONS.contains(word) => {
                self.at += 1;
                self.declaration(rest);
            }
            [Name("def" | "function" | "fn" | "sub"), rest @ ..] => {
                let open = rest
                    .iter()
                    .take(4)
                    .take_while(|token| matches!(token, Name(_) | Mark("." | "*")))
                    .count();
                let length =
                    group_length(&rest[open..]).filter(|_| rest[open] == Mark("(")).unwrap_or(0);
                let parameters = &rest[open..open + length];
                self.function(parameters, 1 + open + length);
                // A method's first parameter is not among its arguments, and Perl's are not declared.
                if let [Name(name)] = rest[..open]
                    && !parameters.contains(&Name("self"))
                    && self.language != Language::Perl
                {
                    let function =
                        Function { parameters, start: self.at, indent: self.variables.indent };
                    self.functions.defined.insert(name, function);
                }
            }
            [Name("lambda"), rest @ ..] => {
                let length = rest.iter().position(|token| *token == Mark(":"))?;
                self.function(&rest[..length], length + 2);
            }
            [Name(_), Mark("=>"), ..] if javascript => self.function(&ahead[..1], 2),
            [Mark("("), ..] if javascript => {
                self.function_before("=>", ahead)?;
            }
            [Name("async"), ..] => self.at += 1,
            [Name("except" | "continue" | "next"), ..] => {
                self.variables.forget_globs();
                return None;
            }
            // A method's definition.
            [Name(name), rest @ ..]
                if javascript
                    && matches!(rest, [Mark("("), ..])
                    && !["while", "switch"].contains(name) =>
            {
                self.function_before("{", rest)?;
            }
            [Mark("|"), rest @ ..] if matches!(previous, Some(Name("do") | Mark("{"))) => {
                let length = rest.iter().position(|token| *token == Mark("|"))?;
                self.function(&rest[..length], length + 2);
            }
            [Name(name), Mark("," | ":"), ..]
                if starts_statement
                    && !javascript
                    && !["else", "try", "except", "finally"].contains(name) =>
            {
                let length = ahead.iter().position(|token| {
                    !matches!(token, Name(_) | Mark("," | ":" | "[" | "]" | "|"))
                })?;
                // Anything else is an argument that starts a line.
                (ahead[length] == Mark("=") && self.depth == 1).then_some(())?;
                self.declaration(ahead);
            }
            _ => return None,
        }
        Some(Value::Unknown)
    }

    fn assigned(&mut self) -> Value {
        self.skip_line_break();
        let value = self.expression();
        if self.ahead().first() == Some(&Name("if")) { Value::Unknown } else { value }
    }

    /// `name`, `name: Type`, `a, b`, `(a, b)` or `{a, b: c}`, and perhaps `= value`.
    fn declaration(&mut self, tokens: &'a [Token<'a>]) {
        let lists = !self.syntax.sigils;
        let end = |token: &Token| {
            matches!(token, Line(_) | Mark("=" | ";" | ")")) || !lists && *token == Mark(",")
        };
        let length = group_length(tokens).or_else(|| tokens.iter().position(end)).unwrap_or(0);
        let pattern = &tokens[..length];
        self.at += length;
        let value = if self.eat(Mark("=")) { self.assigned() } else { Value::Unknown };
        match pattern {
            [Name(name)] | [Name(name), Mark(":"), ..] => self.variables.set(name, value),
            [Mark("{"), entries @ .., _] => self.bind_members(entries, &value),
            _ => {
                for (index, name) in names(pattern).enumerate() {
                    let item = value.items().get(index).filter(|_| matches!(value, Value::List(_)));
                    self.variables.set(name, item.cloned().unwrap_or_default());
                }
            }
        }
    }

    /// `a, b as c` or `a, b: c`.
    fn bind_members(&mut self, entries: &'a [Token<'a>], owner: &Value) {
        for entry in entries.split(|token| *token == Mark(",")) {
            if let (Some(key), Some(name)) = (names(entry).next(), names(entry).last()) {
                let value = self.member(owner, key);
                self.variables.set(name, value);
            }
        }
    }

    /// Parameters in brackets, if `opener` follows them, perhaps after a return type.
    fn function_before(&mut self, opener: &str, tokens: &'a [Token<'a>]) -> Option<()> {
        let length = group_length(tokens)?;
        let opens = match tokens[length..] {
            [Mark(":"), Name(_), Mark(mark), ..] => mark == opener || mark == "<",
            [Mark(mark), ..] => mark == opener,
            _ => false,
        };
        opens.then(|| self.function(&tokens[..length], length + 1))
    }

    fn function(&mut self, parameters: &'a [Token<'a>], length: usize) {
        if let [.., Name(name), Mark("=")] | [.., Name(name), Mark("="), Name("async")] =
            self.tokens[..self.at]
            && self.language == Language::JavaScript
        {
            let function =
                Function { parameters, start: self.at + length, indent: self.variables.indent };
            self.functions.defined.insert(name, function);
        }
        self.at += length;
        self.variables.open_function();
        for name in self.parameter_names(parameters) {
            self.variables.set(name, std::mem::take(&mut self.element));
        }
        self.element = Value::Unknown;
    }

    pub fn parameter_names(&self, parameters: &'a [Token<'a>]) -> Vec<&'a str> {
        let is_variable = |name: &&str| !self.syntax.sigils || name.starts_with('$');
        let each = parameters.split(|token| *token == Mark(","));
        each.filter_map(|parameter| names(parameter).find(is_variable)).collect()
    }

    fn for_loop(&mut self) {
        self.at += 1;
        let ahead = self.ahead();
        let perl = self.language == Language::Perl;
        let end = ahead.iter().position(|token| match token {
            Mark("(") => perl,
            _ => matches!(token, Name("in" | "of") | Line(_) | Mark(";" | "{")),
        });
        let Some(end) = end.filter(|end| matches!(ahead[*end], Name(_) | Mark("("))) else {
            return;
        };
        self.at += end + usize::from(!perl);
        let element = self.expression().element();
        let mut variables: Vec<_> =
            names(&ahead[..end]).filter(|name| !DECLARATIONS.contains(name)).collect();
        if variables.is_empty() {
            variables.push("$_");
        }
        // JavaScript's `in` gives keys.
        let keys = self.language == Language::JavaScript && ahead[end] == Name("in");
        let element = if keys { Value::Unknown } else { self.afford(element) };
        for (index, name) in variables.iter().enumerate() {
            let part = |choice: &Value| match choice {
                Value::List(items) => items.values.get(index).cloned().unwrap_or_default(),
                _ => Value::Unknown,
            };
            let value = match element.choices() {
                _ if variables.len() == 1 => element.clone(),
                [only] => part(only),
                _ => Value::Unknown,
            };
            self.variables.set(name, value);
        }
        if self.language == Language::JavaScript {
            self.eat(Mark(")"));
        }
    }

    /// Python's `body for name in list`, whose loop must be read before its body.
    pub fn comprehension(&mut self) -> Option<Value> {
        (self.language == Language::Python && self.depth > 0).then_some(())?;
        let (ahead, mut body) = (self.ahead(), 0);
        while *ahead.get(body)? != Name("for") {
            (!matches!(ahead[body], Mark(")" | "]" | "}" | ","))).then_some(())?;
            body += if ahead[body].nesting() > 0 { group_length(&ahead[body..])? } else { 1 };
        }
        let (start, tokens) = (self.at, self.tokens);
        self.at += body;
        self.for_loop();
        self.depth += 1;
        while !matches!(self.ahead(), [] | [Mark(")" | "]" | "}"), ..]) {
            self.skip_line_break();
            self.eat(Mark(","));
            self.expression();
        }
        let end = tokens.len().min(self.at + 1);
        (self.at, self.tokens) = (start, &tokens[..start + body]);
        let value = self.sequence(true).pop();
        self.depth -= 1;
        (self.at, self.tokens) = (end, tokens);
        Some(value.unwrap_or_default())
    }

    /// `value as name`: a loop in PHP, an alias in Python, a type in TypeScript.
    pub fn alias(&mut self, value: Value) -> Value {
        self.at += 1;
        let bound = if self.language == Language::Php {
            self.afford(value.element())
        } else {
            value.clone()
        };
        if let [Name(key), Mark("=>"), ..] = self.ahead() {
            self.variables.set(key, Value::Unknown);
            self.at += 2;
        }
        if let [Name(name), ..] = self.ahead() {
            self.at += 1;
            if self.language != Language::JavaScript {
                self.variables.set(name, bound);
            }
        }
        value
    }

    /// `from m import a as b` and `import a, {b as c} from "m"`.
    fn import(&mut self) {
        let ahead = self.ahead();
        self.at += 1;
        let Some(middle) =
            ahead[1..].iter().position(|token| matches!(token, Name("import" | "from")))
        else {
            return;
        };
        let (first, second) = (&ahead[1..=middle], &ahead[middle + 2..]);
        if let (Name("from"), [Text(source), ..]) = (&ahead[middle + 1], second) {
            let open = first.iter().position(|token| *token == Mark("{")).unwrap_or(first.len());
            if let Some(name) = names(&first[..open]).last() {
                self.variables.set(name, module(source));
            }
            self.bind_members(&first[open..], &module(source));
            self.at += middle + 2;
        } else if ahead[0] == Name("from")
            && first.iter().all(|token| matches!(token, Name(_) | Mark(".")))
        {
            let end = || second.iter().position(|token| matches!(token, Line(_) | Mark(";")));
            let length = group_length(second).or_else(end).unwrap_or(second.len());
            self.bind_members(
                &second[..length],
                &module(&names(first).collect::<Vec<_>>().join(".")),
            );
            self.at += middle + 1 + length;
        }
    }
}

fn names<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.iter().filter_map(|token| if let Name(name) = token { Some(*name) } else { None })
}

/// The length of the bracketed group that `tokens` start with.
fn group_length(tokens: &[Token]) -> Option<usize> {
    tokens.first().filter(|token| token.nesting() > 0)?;
    let mut depth = 0;
    let end = tokens.iter().position(|token| {
        depth += token.nesting();
        depth == 0
    });
    Some(end? + 1)
}
