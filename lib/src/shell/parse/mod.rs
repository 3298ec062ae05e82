//! Bash's grammar, by recursive descent. It never backtracks, and nesting is counted as it goes.

mod word;

use std::cell::OnceCell;
use std::rc::Rc;

use super::syntax::*;
use super::{MAX_CALLS, MAX_DEPTH};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Error {
    Syntax,
    TooDeep,
    TooMany,
}

type Result<T> = std::result::Result<T, Error>;

/// What precedes an error is returned with it, because the shell would have run that much.
pub fn parse(text: &str, depth: usize) -> (List, Option<Error>) {
    let (mut parser, mut list) = (Parser::new(text, depth), List::new());
    let parsed = parser.pipelines(&mut list).and_then(|()| parser.require(parser.rest.is_empty()));
    (list, parsed.err())
}

const CLOSERS: &[&str] = &["then", "elif", "else", "fi", "do", "done", "esac", "}"];
const REDIRECTIONS: &[&str] =
    &["<<<", "<<-", "&>>", "<<", "<>", "<&", ">>", ">|", ">&", "&>", "<", ">"];

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    commands: usize,
    /// Heredocs whose bodies start at the next line break.
    heredocs: Vec<Heredoc>,
    in_substitution: bool,
}

struct Heredoc {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

fn ends_word(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>')
}

impl<'a> Parser<'a> {
    fn new(rest: &'a str, depth: usize) -> Self {
        Self { rest, depth, commands: 0, heredocs: Vec::new(), in_substitution: false }
    }

    fn require(&self, condition: bool) -> Result<()> {
        if condition { Ok(()) } else { Err(Error::Syntax) }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.rest) = self.rest.split_at(length);
        taken
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !wanted(c)).unwrap_or(self.rest.len()))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn eat_any(&mut self, tokens: &[&'static str]) -> Option<&'static str> {
        tokens.iter().copied().find(|token| self.eat(token))
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.rest
            .strip_prefix(keyword)
            .is_some_and(|rest| rest.chars().next().is_none_or(ends_word))
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.at_keyword(keyword) && self.eat(keyword)
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        self.skip_blanks();
        let found = self.eat(token);
        self.require(found)
    }

    fn skip_blanks(&mut self) {
        while self.eat_any(&[" ", "\t", "\r", "\\\n", "\\\r\n"]).is_some() {}
        if self.rest.starts_with('#') {
            self.take_while(|c| c != '\n');
        }
    }

    fn skip_lines(&mut self) -> Result<()> {
        self.skip_blanks();
        while self.eat("\n") {
            for heredoc in std::mem::take(&mut self.heredocs) {
                self.heredoc_body(&heredoc)?;
            }
            self.skip_blanks();
        }
        Ok(())
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MAX_DEPTH {
            return Err(Error::TooDeep);
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn list(&mut self) -> Result<List> {
        let mut list = List::new();
        self.nested(|parser| parser.pipelines(&mut list))?;
        Ok(list)
    }

    fn list_until(&mut self, closer: &str) -> Result<List> {
        let list = self.list()?;
        self.expect(closer).map(|()| list)
    }

    fn at_end_of_list(&self) -> bool {
        self.rest.is_empty()
            || [")", ";;", ";&"].iter().any(|token| self.rest.starts_with(token))
            || CLOSERS.iter().any(|closer| self.at_keyword(closer))
    }

    fn pipelines(&mut self, list: &mut List) -> Result<()> {
        let mut join = Join::Then;
        loop {
            self.skip_lines()?;
            if self.at_end_of_list() {
                return self.require(join == Join::Then);
            }
            let mut pipeline = self.pipeline(join)?;
            join = match self.eat_any(&["&&", "||"]) {
                Some("&&") => Join::And,
                Some(_) => Join::Or,
                None => Join::Then,
            };
            if join == Join::Then && !self.at_end_of_list() && !self.rest.starts_with('\n') {
                pipeline.background = self.eat_any(&["&", ";"]).ok_or(Error::Syntax)? == "&";
            }
            list.push(pipeline);
        }
    }

    fn pipeline(&mut self, join: Join) -> Result<Pipeline> {
        let mut negated = false;
        loop {
            if self.eat_keyword("!") {
                negated = !negated;
            } else if self.eat_keyword("time") {
                // Its options, whether it is the keyword or the program.
                while ["-p", "-v", "-l", "--"].iter().any(|flag| self.eat_keyword(flag)) {}
            } else if !self.eat_keyword("coproc") {
                break;
            }
        }
        let mut commands = vec![self.command()?];
        while !self.rest.starts_with("||") && self.eat_any(&["|&", "|"]).is_some() {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(Pipeline { join, commands, negated, background: false })
    }

    fn command(&mut self) -> Result<Command> {
        self.commands += 1;
        if self.commands > MAX_CALLS {
            return Err(Error::TooMany);
        }
        let mut redirects = Vec::new();
        let kind = match self.compound()? {
            Some(kind) => kind,
            None => self.simple(&mut redirects)?,
        };
        while let Some(redirect) = self.redirection()? {
            redirects.push(redirect);
        }
        Ok(Command { kind, redirects })
    }

    fn simple(&mut self, redirects: &mut Vec<Redirection>) -> Result<Kind> {
        let mut words = Vec::new();
        loop {
            if let Some(redirect) = self.redirection()? {
                redirects.push(redirect);
            } else if let Some(word) = self.word()? {
                words.push(word);
            } else {
                break;
            }
        }
        match &words[..] {
            [name] if self.rest.starts_with('(') => self.function(name),
            _ => self.require(words.len() + redirects.len() > 0).map(|()| Kind::Simple(words)),
        }
    }

    fn function(&mut self, name: &Word) -> Result<Kind> {
        self.skip_blanks();
        if self.rest.strip_prefix('(').is_some_and(|rest| rest.trim_start().starts_with(')')) {
            self.expect("(")?;
            self.expect(")")?;
        } else {
            self.require(!self.rest.starts_with('('))?;
        }
        self.skip_lines()?;
        Ok(Kind::Function { name: word::literal(name), body: self.nested(Self::command)?.into() })
    }

    fn compound(&mut self) -> Result<Option<Kind>> {
        self.skip_blanks();
        Ok(Some(if let Some(arithmetic) = self.arithmetic("((")? {
            Kind::Test(vec![vec![arithmetic]])
        } else if self.eat("(") {
            Kind::Subshell(self.list_until(")")?)
        } else if self.eat_keyword("{") {
            Kind::Group(self.list_until("}")?)
        } else if self.eat_keyword("if") {
            self.conditional()?
        } else if let Some(keyword) = ["while", "until"].into_iter().find(|it| self.eat_keyword(it))
        {
            Kind::While { condition: self.list()?, until: keyword == "until", body: self.body()? }
        } else if self.eat_keyword("for") || self.eat_keyword("select") {
            self.for_loop()?
        } else if self.eat_keyword("case") {
            self.case()?
        } else if self.eat_keyword("function") {
            let name = self.required_word()?;
            self.function(&name)?
        } else if self.eat_keyword("[[") {
            self.test()?
        } else {
            return Ok(None);
        }))
    }

    fn conditional(&mut self) -> Result<Kind> {
        let mut branches = Vec::new();
        while branches.is_empty() || self.eat_keyword("elif") {
            branches.push((self.list_until("then")?, self.list()?));
        }
        if self.eat_keyword("else") {
            branches.push((List::new(), self.list()?));
        }
        self.expect("fi").map(|()| Kind::If(branches))
    }

    fn body(&mut self) -> Result<List> {
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        if self.eat_keyword("{") {
            return self.list_until("}");
        }
        self.expect("do")?;
        self.list_until("done")
    }

    fn for_loop(&mut self) -> Result<Kind> {
        self.skip_blanks();
        if let Some(arithmetic) = self.arithmetic("((")? {
            let words = Some(vec![vec![arithmetic]]);
            return Ok(Kind::For { name: "_".into(), words, body: self.body()? });
        }
        let name = word::literal(&self.required_word()?);
        self.skip_lines()?;
        let words = self
            .eat_keyword("in")
            .then(|| std::iter::from_fn(|| self.word().transpose()).collect())
            .transpose()?;
        Ok(Kind::For { name, words, body: self.body()? })
    }

    fn case(&mut self) -> Result<Kind> {
        let (subject, mut arms) = (self.required_word()?, Vec::new());
        self.skip_lines()?;
        self.expect("in")?;
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(Kind::Case { subject, arms });
            }
            self.eat("(");
            let mut patterns = vec![self.required_word()?];
            while self.expect("|").is_ok() {
                patterns.push(self.required_word()?);
            }
            self.expect(")")?;
            let body = self.list()?;
            let end = self.eat_any(&[";;&", ";;", ";&"]);
            self.require(end.is_some() || self.at_keyword("esac"))?;
            arms.push(Arm { patterns, body, falls_through: end.is_some_and(|end| end != ";;") });
        }
    }

    /// Inside `[[ ]]`, operators and the punctuation of a regular expression are just more words.
    fn test(&mut self) -> Result<Kind> {
        let mut words = Vec::new();
        loop {
            while self.eat_any(&[" ", "\t", "\r", "\n", "\\\n"]).is_some() {}
            if self.at_keyword("]]") {
                return self.expect("]]").map(|()| Kind::Test(words));
            }
            words.push(match self.word_here()? {
                Some(word) => word,
                None if self.rest.is_empty() => return Err(Error::Syntax),
                None => vec![Part::Quoted(self.take(1).into())],
            });
        }
    }

    fn redirection(&mut self) -> Result<Option<Redirection>> {
        self.skip_blanks();
        let start = self.rest;
        let descriptor = self.take_while(|c| c.is_ascii_digit()).parse().ok();
        let is_process = self.rest.starts_with("<(") || self.rest.starts_with(">(");
        let is_operator =
            |operator: &&str| !is_process && (descriptor.is_none() || !operator.starts_with('&'));
        let Some(operator) = self.eat_any(REDIRECTIONS).filter(is_operator) else {
            self.rest = start;
            return Ok(None);
        };
        self.skip_blanks();
        let start = self.rest;
        let word = self.required_word()?;
        let target = Rc::new(OnceCell::new());
        if matches!(operator, "<<" | "<<-") {
            let written = &start[..start.len() - self.rest.len()];
            self.heredocs.push(Heredoc {
                delimiter: written.replace(['\'', '"', '\\'], ""),
                expands: !written.contains(['\'', '"', '\\']),
                strips_tabs: operator == "<<-",
                body: target.clone(),
            });
        } else {
            target.get_or_init(|| word);
        }
        Ok(Some(Redirection { descriptor, operator, target }))
    }

    fn heredoc_body(&mut self, heredoc: &Heredoc) -> Result<()> {
        let mut body = String::new();
        while !self.rest.is_empty() {
            if heredoc.strips_tabs {
                self.take_while(|c| c == '\t');
            }
            if let Some(after) = self.rest.strip_prefix(&heredoc.delimiter)
                && (after.is_empty()
                    || after.starts_with('\n')
                    || after.starts_with("\r\n")
                    || self.in_substitution && after.starts_with(')'))
            {
                self.rest = after;
                self.eat_any(&["\n", "\r\n"]);
                break;
            }
            body += self.take(self.rest.find('\n').map_or(self.rest.len(), |end| end + 1));
        }
        let word = if heredoc.expands { self.text(&body)? } else { vec![Part::Quoted(body)] };
        heredoc.body.get_or_init(|| word);
        Ok(())
    }
}
