//! Walks the tokens and works out each expression. It accepts anything: what it does not follow is
//! unknown, and the calls inside are still found.

use super::apis::{self, Api};
use super::functions::Functions;
use super::syntax::{self, Syntax};
use super::tokens::Token::{self, Line, Mark, Name, Text};
use super::tokens::{COMMAND, TEMPLATE};
use super::value::Value;
use super::variables::Variables;
use super::{Action, Language, Surroundings};

const MAX_DEPTH: usize = 64;
/// No decision looks further ahead than this many tokens.
const LOOKAHEAD: usize = 96;
const MAX_NAME: usize = 100;
const OPERATORS: &[&str] = &[
    "+", ".", "/", "%", "||", "??", "&&", "?", "-", "*", "==", "===", "!=", "!==", "<", ">", "<=",
    ">=", "=~", "!~",
];
/// Methods that hand each element to a function.
const ITERATORS: &[&str] = &["forEach", "map", "each", "then", "on"];

pub struct Reader<'a> {
    pub language: Language,
    pub syntax: &'static Syntax,
    pub around: Surroundings<'a>,
    pub tokens: &'a [Token<'a>],
    pub at: usize,
    pub depth: usize,
    pub budget: usize,
    pub variables: Variables<'a>,
    /// What the next function's first parameter will be given.
    pub element: Value,
    pub functions: Functions<'a>,
    /// Each with the position of its token.
    pub actions: Vec<(usize, Action)>,
}

impl<'a> Reader<'a> {
    pub fn new(
        language: Language,
        tokens: &'a [Token<'a>],
        around: Surroundings<'a>,
        budget: usize,
    ) -> Self {
        Self {
            language,
            syntax: syntax::of(language),
            around,
            tokens,
            at: 0,
            depth: 0,
            budget,
            variables: Variables::default(),
            element: Value::Unknown,
            functions: Functions::default(),
            actions: Vec::new(),
        }
    }

    pub fn read(mut self) -> Vec<Action> {
        while self.at < self.tokens.len() {
            self.sequence(false);
        }
        self.finish()
    }

    pub fn ahead(&self) -> &'a [Token<'a>] {
        &self.tokens[self.at..self.tokens.len().min(self.at + LOOKAHEAD)]
    }

    pub fn eat(&mut self, token: Token) -> bool {
        let found = self.ahead().first() == Some(&token);
        self.at += usize::from(found);
        found
    }

    /// Pays for a value; past the budget it is unknown.
    pub fn afford(&mut self, value: Value) -> Value {
        self.budget = self.budget.saturating_sub(value.size());
        if self.budget == 0 { Value::Unknown } else { value }
    }

    /// Reads through the next closing bracket, and gives the values between the commas.
    pub fn sequence(&mut self, parenthesised: bool) -> Vec<Value> {
        let (mut values, mut item) = (Vec::new(), None);
        let open_functions = self.variables.open_functions();
        if let Some(value) = self.comprehension() {
            return vec![value];
        }
        loop {
            match self.ahead() {
                [] => break,
                [Mark(")" | "]" | "}"), ..] => {
                    self.at += 1;
                    if self.depth > 0 {
                        self.variables.close_functions(open_functions);
                    }
                    break;
                }
                [Mark(","), ..] => values.extend(item.take()),
                [Line(_), ..] if parenthesised => {}
                [Line(indent), ..] => self.variables.start_line(*indent),
                [Mark("*" | "..."), ..] if item.is_none() => {
                    self.at += 1;
                    values.extend_from_slice(self.expression().items());
                    continue;
                }
                [Name(key), Mark("="), ..]
                    if parenthesised && self.language == Language::Python =>
                {
                    self.at += 2;
                    item = Some(Value::pair(key, self.expression()));
                    continue;
                }
                _ => {
                    let value = self.expression();
                    item = Some(if item.is_none() { value } else { Value::Unknown });
                    continue;
                }
            }
            self.at += 1;
        }
        values.extend(item);
        values
    }

    /// Reads at least one token, unless the next one ends the expression.
    pub fn expression(&mut self) -> Value {
        let mut value = self.operand();
        loop {
            let operator = match self.ahead() {
                [Mark(operator), ..] if OPERATORS.contains(operator) => *operator,
                [Line(_), Mark("+" | "/"), ..] => {
                    self.at += 1;
                    continue;
                }
                [Name("as"), ..] => return self.alias(value),
                _ => return value,
            };
            self.at += 1;
            self.skip_line_break();
            if operator == "&&" || operator == "?" {
                self.variables.forget_globs();
            }
            let right = self.operand();
            let result = match (operator, &value) {
                ("+" | ".", _) => value.concat(&right),
                ("/", _) => value.join(&right, true),
                ("%", Value::Text(_)) => self.format(&value, right.items()),
                ("||" | "??", Value::Text(_)) => value,
                _ => Value::Unknown,
            };
            value = self.afford(result);
        }
    }

    pub fn skip_line_break(&mut self) {
        self.at += usize::from(matches!(self.ahead(), [Line(_), ..]));
    }

    fn operand(&mut self) -> Value {
        let (token, rest) = match self.ahead() {
            [] | [Line(_) | Mark(")" | "]" | "}" | ","), ..] => return Value::Unknown,
            [token, rest @ ..] => (token, rest),
        };
        if self.depth >= MAX_DEPTH {
            self.at += 1;
            return Value::Unknown;
        }
        self.depth += 1;
        let value = self.binding().unwrap_or_else(|| {
            self.at += 1;
            match (token, rest) {
                (Name(key), [Mark(":" | "=>"), ..]) if self.language != Language::Python => {
                    self.pair(key)
                }
                (Text(key), [Mark(":" | "=>"), ..]) => self.pair(key),
                (Mark(mark), _) if !["(", "[", TEMPLATE, COMMAND].contains(mark) => {
                    self.marked(mark)
                }
                _ => {
                    let value = self.primary(token);
                    self.postfix(value)
                }
            }
        });
        self.depth -= 1;
        value
    }

    fn pair(&mut self, key: &str) -> Value {
        self.at += 1;
        Value::pair(key, self.expression())
    }

    fn marked(&mut self, mark: &str) -> Value {
        match (mark, self.ahead()) {
            ("{", _) => Value::list(self.sequence(false)),
            ("<", [Name("STDIN"), Mark(">"), ..] | [Mark(">"), ..]) if self.syntax.sigils => {
                self.eat(Name("STDIN"));
                self.at += 1;
                Value::Input
            }
            _ => Value::Unknown,
        }
    }

    fn primary(&mut self, token: &Token<'a>) -> Value {
        match token {
            Name("await" | "new") => self.operand(),
            Name(name) if self.functions.defined.contains_key(name) && self.eat(Mark("(")) => {
                let args = self.sequence(true);
                self.call_own(name, &args);
                Value::Unknown
            }
            Name(name) => match self.variables.get(name) {
                Some(value) => self.afford(value),
                None => self.named(name),
            },
            Text(text) => self.adjacent(Value::text(text)),
            Mark("[") => Value::list(self.sequence(true)),
            Mark("(") => match self.sequence(true) {
                values
                    if values.len() == 1 && self.tokens[self.at.saturating_sub(2)] != Mark(",") =>
                {
                    values[0].clone()
                }
                values => Value::list(values),
            },
            Mark(mark) => {
                let pieces = self.sequence(true);
                let text = self.fold(Value::text(""), &pieces, Value::concat);
                if *mark == TEMPLATE {
                    return self.adjacent(text);
                }
                self.call(Api::RunFirst, &[text])
            }
            Line(_) => Value::Unknown,
        }
    }

    /// Python joins strings that stand side by side.
    fn adjacent(&mut self, text: Value) -> Value {
        let continues = match self.ahead() {
            [Text(_) | Mark(TEMPLATE), ..] => true,
            [Line(indent), Text(_) | Mark(TEMPLATE), ..] => *indent > self.variables.indent,
            _ => false,
        };
        if !continues || self.language != Language::Python {
            return text;
        }
        self.skip_line_break();
        let more = self.operand();
        self.afford(text.concat(&more))
    }

    pub fn fold(
        &mut self,
        first: Value,
        rest: &[Value],
        how: impl Fn(&Value, &Value) -> Value,
    ) -> Value {
        rest.iter().fold(first, |value, next| self.afford(how(&value, next)))
    }

    /// Follows members, calls and indexes.
    fn postfix(&mut self, mut value: Value) -> Value {
        loop {
            let api =
                if let Value::Name(name) = &value { apis::find(self.language, name) } else { None };
            value = match (self.ahead(), api) {
                ([Mark(mark @ ("." | "?." | "::" | "->")), Name(name), ..], _)
                    if *mark != "." || !self.syntax.sigils =>
                {
                    self.at += 2;
                    self.method(value, name)
                }
                ([Mark("("), ..], _) | ([Mark("["), ..], Some(Api::Glob)) => {
                    self.at += 1;
                    let args = self.sequence(true);
                    match api {
                        Some(api) => self.call(api, &args),
                        None if matches!(value, Value::Name(_)) => Value::Unknown,
                        // A constant that is written as a call, like `os.homedir()`.
                        None => value,
                    }
                }
                ([Text(_) | Mark(TEMPLATE), ..], Some(api)) => self.bare_call(api),
                ([Name(word), ..], Some(api))
                    if self.syntax.bare_calls
                        && !["if", "unless", "do", "or", "and", "for"].contains(word) =>
                {
                    self.bare_call(api)
                }
                ([Mark("[" | "*" | "<"), ..], Some(api)) if self.syntax.bare_calls => {
                    self.bare_call(api)
                }
                ([Mark("{"), Name(key), Mark("}"), ..], _) if self.syntax.sigils => {
                    self.at += 3;
                    self.member(&value, key)
                }
                ([Mark("[" | "{"), Text(key), Mark("]" | "}"), ..], _) => {
                    self.at += 3;
                    self.member(&value, key)
                }
                ([Mark("["), Name(index), Mark("]"), ..], _) if matches!(value, Value::List(_)) => {
                    self.at += 3;
                    index
                        .parse()
                        .ok()
                        .and_then(|n: usize| value.items().get(n).cloned())
                        .unwrap_or_default()
                }
                ([Mark("["), ..], _) => {
                    self.at += 1;
                    match &self.sequence(true)[..] {
                        [Value::Text(key)] => self.member(&value, key),
                        _ => Value::Unknown,
                    }
                }
                ([Mark("!"), Mark(")" | "," | ";"), ..], _) => {
                    self.at += 1;
                    value
                }
                _ => return value,
            };
        }
    }

    fn bare_call(&mut self, api: Api) -> Value {
        let mut args = Vec::new();
        loop {
            self.eat(Mark("*"));
            args.push(self.expression());
            if !self.syntax.bare_calls || !self.eat(Mark(",")) {
                return self.call(api, &args);
            }
            self.skip_line_break();
        }
    }

    fn method(&mut self, receiver: Value, name: &str) -> Value {
        if ITERATORS.contains(&name) {
            self.element = receiver.element();
            if let [Mark("("), Name(function), Mark(")"), ..] = self.ahead()
                && let Some(api) = apis::find(self.language, function)
            {
                self.call(api, &[receiver.element()]);
            }
        }
        let api = match receiver {
            Value::Text(_) | Value::Glob(_) | Value::Each(_) | Value::List(_) => {
                apis::find(self.language, &format!(".{name}"))
            }
            _ => None,
        };
        let Some(api) = api else { return self.member(&receiver, name) };
        let mut args = vec![receiver];
        if self.eat(Mark("(")) {
            args.extend(self.sequence(true));
        }
        self.call(api, &args)
    }

    pub fn member(&mut self, owner: &Value, key: &str) -> Value {
        match owner {
            Value::Input | Value::Download => owner.clone(),
            Value::Name(_) if key == "promises" || key == "default" => owner.clone(),
            Value::Name(name) if name.len() < MAX_NAME => self.named(&format!("{name}.{key}")),
            _ => match Value::entry(owner.items(), key) {
                Some(value) => value.clone(),
                None => Value::Name(format!("?.{key}").into()),
            },
        }
    }

    fn named(&mut self, name: &str) -> Value {
        match apis::find(self.language, name) {
            Some(Api::Home) if self.ahead().first() == Some(&Mark("=")) => {
                self.around.home = None;
                Value::Unknown
            }
            Some(
                api @ (Api::Home
                | Api::Cwd
                | Api::Script
                | Api::ScriptDir
                | Api::Args(_)
                | Api::Input),
            ) => self.call(api, &[]),
            _ => Value::Name(name.into()),
        }
    }
}
